//! A collider's `shape`, and the keys that go with each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use physics_collision::{MeshFile, Shape};
use physics_core::{LocalPose, Vector};

use super::error::Result;
use super::table::Table;

/// Vertices and triangles.
type Surface = (Vec<Vector>, Vec<[u32; 3]>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Sphere,
    Box,
    Capsule,
    Cylinder,
    Cone,
    Plane,
    Hull,
    Mesh,
    Decomposition,
    Heightfield,
    Compound,
}

const KINDS: [(&str, Kind); 11] = [
    ("sphere", Kind::Sphere),
    ("box", Kind::Box),
    ("capsule", Kind::Capsule),
    ("cylinder", Kind::Cylinder),
    ("cone", Kind::Cone),
    ("plane", Kind::Plane),
    ("hull", Kind::Hull),
    ("mesh", Kind::Mesh),
    ("decomposition", Kind::Decomposition),
    ("heightfield", Kind::Heightfield),
    ("compound", Kind::Compound),
];

#[derive(PartialEq, Eq, Hash)]
enum Source {
    File(PathBuf),
    /// The bits of a primitive's sizes, or of the vertices and triangles.
    Numbers(Vec<u32>, Vec<[u32; 3]>),
}

/// The shapes built so far. Equal ones are built once and shared, which saves time and keeps them in the cache.
#[derive(Default)]
pub(super) struct Shapes(HashMap<(Kind, Source), Shape>);

impl Shapes {
    pub fn read(&mut self, table: &Table) -> Result<Shape> {
        let kind = table.need_choice("shape", &KINDS)?;
        match kind {
            Kind::Sphere => self.primitive(table, kind, [table.need("radius")?], |[radius]| Shape::sphere(radius)),
            Kind::Box => self.primitive(table, kind, table.need::<Vector>("size")?.into(), Shape::cuboid),
            Kind::Capsule => self.round(table, kind, Shape::capsule),
            Kind::Cylinder => self.round(table, kind, Shape::cylinder),
            Kind::Cone => self.round(table, kind, Shape::cone),
            Kind::Plane => Ok(Shape::plane()),
            Kind::Hull => self.listed(table, kind, |(vertices, _)| Shape::hull(vertices)),
            Kind::Mesh => self.listed(table, kind, |(vertices, triangles)| Shape::mesh(vertices, triangles)),
            Kind::Decomposition => {
                self.listed(table, kind, |surface| Shape::convex_decomposition(surface.0, surface.1))
            }
            Kind::Heightfield => {
                table.accept(Shape::heightfield(table.need::<Vec<Vec<f32>>>("heights")?, table.need("size")?))
            }
            Kind::Compound => {
                table.raw("parts").ok_or_else(|| table.missing("parts", "a list of shapes"))?;
                let parts = table.tables("parts")?.iter().map(|part| self.part(part)).collect::<Result<Vec<_>>>()?;
                table.accept(Shape::compound(parts))
            }
        }
    }

    fn part(&mut self, table: &Table) -> Result<(LocalPose, Shape)> {
        let (shape, scale) = (self.read(table)?, read_scale(table)?);
        let position = table.get::<Vector>("position")?.unwrap_or_default();
        let pose = LocalPose::from_parts(position.into(), table.rotation("rotation")?.unwrap_or_default());
        table.finish()?;
        Ok((pose, scale.map_or(Ok(shape.clone()), |scale| table.accept(shape.scaled(scale)))?))
    }

    fn round(
        &mut self,
        table: &Table,
        kind: Kind,
        build: fn(f32, f32) -> physics_core::Result<Shape>,
    ) -> Result<Shape> {
        let sizes = [table.need("radius")?, table.need("height")?];
        self.primitive(table, kind, sizes, |[radius, height]| build(radius, height))
    }

    fn primitive<const N: usize>(
        &mut self,
        table: &Table,
        kind: Kind,
        sizes: [f32; N],
        build: impl FnOnce([f32; N]) -> physics_core::Result<Shape>,
    ) -> Result<Shape> {
        self.shared((kind, Source::Numbers(sizes.map(f32::to_bits).into(), Vec::new())), || table.accept(build(sizes)))
    }

    /// A shape made from `vertices` and `triangles`, or from a `file`.
    fn listed(
        &mut self,
        table: &Table,
        kind: Kind,
        build: fn(Surface) -> physics_core::Result<Shape>,
    ) -> Result<Shape> {
        if let Some(path) = table.path("file")? {
            return self.shared((kind, Source::File(path.clone())), || {
                let file = read_mesh_file(table, &path)?;
                // Only a mesh keeps the file's material indices.
                table.accept(if kind == Kind::Mesh { file.to_shape() } else { build((file.vertices, file.triangles)) })
            });
        }
        let vertices: Vec<Vector> = table.need("vertices")?;
        let triangles = if kind == Kind::Hull { Vec::new() } else { table.need("triangles")? };
        let source = Source::Numbers(vertices.iter().flatten().map(|x| x.to_bits()).collect(), triangles.clone());
        self.shared((kind, source), || table.accept(build((vertices, triangles))))
    }

    fn shared(&mut self, key: (Kind, Source), build: impl FnOnce() -> Result<Shape>) -> Result<Shape> {
        if let Some(shape) = self.0.get(&key) {
            return Ok(shape.clone());
        }
        Ok(self.0.entry(key).or_insert(build()?).clone())
    }
}

/// `scale`: one factor, or one for each axis.
pub(super) fn read_scale(table: &Table) -> Result<Option<Vector>> {
    match table.raw("scale") {
        Some(value) if value.is_number() => Ok(table.get("scale")?.map(Vector::repeat)),
        _ => table.get("scale"),
    }
}

/// The OBJ or STL file that the table's `file` names.
pub(super) fn read_mesh_file(table: &Table, path: &Path) -> Result<MeshFile> {
    MeshFile::load(path).map_err(|error| table.error("file", format!("file: {error}")))
}
