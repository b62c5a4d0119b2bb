//! `<geom>`, `<site>` and the meshes among the assets. A mesh that is only to be looked at is never read.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use physics_mesh::Mesh;

use super::{PLACING, Reader, candidates, quaternion};
use crate::error::Result;
use crate::model::frames::z_toward;
use crate::model::inertia::{Filling, Lump};
use crate::model::tag::Tag;
use crate::model::{Form, Frame, Geom, Site, Surface, Vector};

/// By name.
#[derive(Default)]
pub(super) struct Meshes<'a> {
    named: HashMap<String, Tag<'a>>,
    read: HashMap<&'a str, (Form, Lump)>,
}

impl<'a> Reader<'a> {
    pub(super) fn name_mesh(&mut self, mesh: Tag<'a>) -> Result<()> {
        let file = mesh.text("file").unwrap_or_default().replace('\\', "/");
        let stem = Path::new(&file).file_stem().unwrap_or_default().to_string_lossy();
        let name = if mesh.name().is_empty() { stem.into() } else { mesh.name().into() };
        let mesh = self.with_defaults(mesh, "main", &["mesh"])?;
        self.meshes.named.insert(name, mesh).map_or(Ok(()), |first| Err(first.error("another mesh has this name")))
    }

    /// Returns its mass in the link's frame, if it has any and that is `wanted`.
    pub(super) fn add_geom(&mut self, tag: &Tag<'a>, link: usize, outer: &Frame, wanted: bool) -> Result<Option<Lump>> {
        tag.allow(&[
            "name class type size fromto mesh hfield mass density contype conaffinity condim priority friction group",
            "shellinertia fluidshape material rgba castshadow user margin gap solmix solref solimp",
            PLACING,
        ])?;
        tag.choice("shellinertia", &["false"]).and(tag.choice("fluidshape", &["none"]))?;
        let (mass, density) = (tag.size("mass")?, tag.size("density")?.unwrap_or(1000.0));
        let [first, last] = self.compiler.array("inertiagrouprange")?.unwrap_or([0.0, 5.0]);
        let weighs =
            wanted && mass.unwrap_or(density) > 0.0 && (first..=last).contains(&(tag.whole("group", 0)? as f64));
        let (kind, affinity) = (tag.whole("contype", 1)? as u32, tag.whole("conaffinity", 1)? as u32);
        let collides = kind | affinity != 0 || self.paired.contains(&tag.name());
        let (frame, size) = self.extent(tag, [0.0; 3])?;
        let frame = outer * frame;
        self.marks.push(("geom", tag.name(), link, frame));
        if !collides && !weighs {
            return Ok(None);
        }

        let types = ["sphere", "plane", "capsule", "ellipsoid", "cylinder", "box", "mesh"];
        let (form, lump) = match tag.choice("type", &types)?.unwrap_or("sphere") {
            "mesh" => self.mesh(tag)?,
            _ if tag.text("mesh").is_some() => return Err(tag.unsupported("fitting a primitive to a mesh")),
            kind => primitive(tag, kind, size).map(|form| (form.clone(), Lump::of_form(&form)))?,
        };
        if weighs && lump.mass.is_nan() {
            return Err(
                tag.error("the mass of a mesh's hull is not supported: give the mesh faces, or the body an <inertial>")
            );
        }
        if collides {
            let priority = tag.whole("priority", 0)? as i32;
            let friction = tag.overlay("friction", Surface::default().friction)?;
            let surface = Surface { friction, dimensions: dimensions(tag, 3)?, priority };
            self.model.geoms.push(Geom { kind, affinity, surface, ..Geom::new(tag.name().into(), link, frame, form) });
        }
        Ok(Some(lump.with_mass(mass.unwrap_or(density * lump.mass)).placed(&frame))
            .filter(|lump| weighs && lump.mass > 0.0))
    }

    pub(super) fn add_site(&mut self, tag: &Tag<'_>, link: usize, outer: &Frame) -> Result<()> {
        let (frame, size) = self.extent(tag, [0.005; 3])?;
        let kind = tag.choice("type", &["sphere", "capsule", "ellipsoid", "cylinder", "box"])?.unwrap_or("sphere");
        let form = primitive(tag, kind, size.sup(&Vector::repeat(1e-9)))?;
        self.model.sites.push(Site { name: tag.name().into(), link, frame: outer * frame, form });
        Ok(())
    }

    /// The frame and the sizes, which `fromto` may give.
    fn extent(&self, tag: &Tag<'_>, size: [f64; 3]) -> Result<(Frame, Vector)> {
        let size = Vector::from(tag.overlay("size", size)?);
        let Some(ends) = tag.array::<6>("fromto")? else { return Ok((self.frame(tag)?, size)) };
        let [from, to] = [0, 3].map(|first| Vector::from_column_slice(&ends[first..first + 3]));
        let (rotation, half) = (z_toward(tag.unit("fromto", from - to)?), (to - from).norm() / 2.0);
        let is_round = matches!(tag.text("type"), Some("capsule" | "cylinder"));
        Ok((
            Frame::from_parts(((from + to) / 2.0).into(), rotation),
            Vector::new(size.x, if is_round { half } else { size.x }, half),
        ))
    }

    fn mesh(&mut self, geom: &Tag<'a>) -> Result<(Form, Lump)> {
        let name = geom.required("mesh")?;
        if let Some(read) = self.meshes.read.get(name) {
            return Ok(read.clone());
        }
        let tag =
            self.meshes.named.get(name).ok_or_else(|| geom.invalid("mesh", "the name of a mesh among the assets"))?;
        tag.allow(&["name class file vertex face scale refpos refquat inertia content_type normal texcoord smoothnormal maxhullvert material"])?;
        let mut mesh = match tag.text("file") {
            Some(file) => {
                let is_stripped = self.compiler.flag("strippath")? == Some(true);
                let file = file.rsplit(['/', '\\']).next().filter(|_| is_stripped).unwrap_or(file);
                let folder = self.compiler.text("meshdir").or(self.compiler.text("assetdir")).unwrap_or_default();
                tag.mesh("file", &candidates(tag, folder, file))?
            }
            None => listed(tag)?,
        };
        let (origin, scale) =
            (tag.vector("refpos")?.unwrap_or_default(), tag.vector("scale")?.unwrap_or(Vector::repeat(1.0)));
        let turn = quaternion(tag, "refquat", tag.array("refquat")?.unwrap_or([1.0, 0.0, 0.0, 0.0]))?.inverse();
        mesh.vertices
            .iter_mut()
            .for_each(|vertex| *vertex = (turn * (vertex.cast() - origin)).component_mul(&scale).cast());
        let filling = match tag.choice("inertia", &["legacy", "exact", "shell", "convex"])? {
            Some("exact") => Filling::Exact,
            Some("shell") => Filling::Shell,
            _ => Filling::Outward,
        };
        let form = Form::Hull(Arc::from(&mesh.vertices[..]));
        let needs_hull = mesh.triangles.is_empty() || tag.text("inertia") == Some("convex");
        // It is an error only if a body's mass depends on it.
        let lump =
            if needs_hull { Lump { mass: f64::NAN, ..Lump::of_form(&form) } } else { Lump::of_mesh(&mesh, filling) };
        self.meshes.read.insert(name, (form.clone(), lump));
        Ok((form, lump))
    }
}

fn listed(tag: &Tag<'_>) -> Result<Mesh> {
    let (mut mesh, vertices, faces) = (Mesh::default(), tag.list("vertex")?, tag.list("face")?);
    let (corners @ [_, _, _, _, ..], []) = vertices.as_chunks::<3>() else {
        return Err(tag.invalid("vertex", "at least four points, unless a file is given"));
    };
    if faces.len() % 3 > 0
        || faces.iter().any(|&index| index.fract() != 0.0 || !(0.0..corners.len() as f64).contains(&index))
    {
        return Err(tag.invalid("face", format!("triples of whole numbers under {}", corners.len())));
    }
    mesh.vertices = corners.iter().map(|&corner| Vector::from(corner).cast()).collect();
    mesh.triangles = faces.as_chunks::<3>().0.iter().map(|face| face.map(|index| index as u32)).collect();
    Ok(mesh)
}

fn primitive(tag: &Tag<'_>, kind: &str, size: Vector) -> Result<Form> {
    let (form, count) = match kind {
        "plane" => (Form::Plane, 0),
        "sphere" => (Form::Sphere(size.x), 1),
        "capsule" => (Form::Capsule([size.x, size.y]), 2),
        "cylinder" => (Form::Cylinder([size.x, size.y]), 2),
        "box" => (Form::Box(size), 3),
        _ => (Form::Ellipsoid(size), 3),
    };
    let expected = || tag.invalid("size", format!("above zero in its first {count}, for a {kind}"));
    size.iter().take(count).all(|&size| size > 0.0).then_some(form).ok_or_else(expected)
}

pub(super) fn dimensions(tag: &Tag<'_>, default: u8) -> Result<u8> {
    Ok(tag.choice("condim", &["1", "3", "4", "6"])?.and_then(|word| word.parse().ok()).unwrap_or(default))
}
