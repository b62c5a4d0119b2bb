//! URDF, the format of ROS.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use physics_core::math::perpendicular;
use physics_core::nalgebra::Matrix3;

use super::frames::euler;
use super::inertia::Lump;
use super::tag::Tag;
use super::{Actuator, Equality, Form, Frame, Geom, Joint, JointKind, Length, Link, Model, Transmission, Vector};
use crate::error::{Result, brief};
use crate::limits::MODEL_ITEMS;

/// URDF has no time step. This is PyBullet's, in s.
const TIME_STEP: f64 = 1.0 / 240.0;

/// Files round their tensors, which can leave a small part a moment this far below zero, in kg m².
const ROUNDED: f64 = 1e-6;

struct Reader<'a> {
    model: Model,
    /// By file name and the bits of the scale.
    hulls: HashMap<(&'a str, [u64; 3]), Arc<[physics_core::Vector]>>,
    /// Each follower's place, and its `mimic`.
    mimics: Vec<(usize, Tag<'a>)>,
}

pub(super) fn read(robot: Tag<'_>) -> Result<Model> {
    if let Some(macros) = robot.children().find(|child| child.kind().starts_with("xacro:")) {
        return Err(macros.error("this is a Xacro file: expand it to URDF with `xacro` first"));
    }
    let (links, joints) = (Vec::from_iter(robot.all("link")), Vec::from_iter(robot.all("joint")));
    if links.len().max(joints.len()) > MODEL_ITEMS {
        return Err(robot.error(format!("it has over {MODEL_ITEMS} links or joints")));
    }
    let names = links.iter().map(|link| link.required("name").map(String::from)).collect::<Result<Vec<_>>>()?;
    if let Some(place) = (0..names.len()).find(|&place| names[..place].contains(&names[place])) {
        return Err(links[place].error("another link has this name"));
    }
    let (mut below, mut is_child) = (vec![Vec::new(); links.len()], vec![false; links.len()]);
    for joint in &joints {
        let end = |kind| {
            joint.child(kind).ok_or_else(|| joint.error(format!("it has no <{kind}>")))?.find(
                "link",
                "link",
                names.iter(),
            )
        };
        let (parent, child) = (end("parent")?, end("child")?);
        if std::mem::replace(&mut is_child[child], true) {
            return Err(joint.error(format!("link \"{}\" has a parent already", brief(&names[child]))));
        }
        below[parent].push((child, joint));
    }
    let roots = Vec::from_iter((0..links.len()).filter(|&link| !is_child[link]));
    let [root] = roots[..] else {
        let names = brief(Vec::from_iter(roots.iter().map(|&root| names[root].as_str())).join(", "));
        return Err(robot.error(format!("one link must have no parent, and {} have none: {names}", roots.len())));
    };

    let model = Model { time_step: TIME_STEP, ..Model::empty(robot.name()) };
    let (mut reader, mut pending, mut count) =
        (Reader { model, hulls: HashMap::new(), mimics: Vec::new() }, vec![(root, None, 0)], 0);
    while let Some((link, joint, parent)) = pending.pop() {
        let is_world = joint.is_none() && names[link] == "world";
        let place = if is_world { 0 } else { reader.model.links.len() };
        if !is_world {
            reader.model.links.push(Link::new(
                names[link].clone(),
                parent,
                joint.map_or(Ok(Frame::identity()), origin)?,
            ));
        }
        reader.fill_link(&links[link], place)?;
        joint.map_or(Ok(()), |joint| reader.add_joint(joint, place))?;
        pending.extend(below[link].iter().rev().map(|&(child, joint)| (child, Some(joint), place)));
        count += 1;
    }
    if count < links.len() {
        return Err(robot.error("some of its joints form a loop"));
    }
    reader.add_mimics()?;
    Ok(reader.model)
}

fn origin(owner: &Tag<'_>) -> Result<Frame> {
    let Some(origin) = owner.child("origin") else { return Ok(Frame::identity()) };
    origin.allow(&["xyz rpy"])?;
    let rotation = euler(origin.array("rpy")?.unwrap_or_default(), *b"XYZ");
    Ok(Frame::from_parts(origin.vector("xyz")?.unwrap_or_default().into(), rotation))
}

/// The `value` of a child, if there is one.
fn value<'a>(owner: Option<&Tag<'a>>, kind: &'a str) -> Result<Option<f64>> {
    owner.and_then(|owner| owner.child(kind)).map_or(Ok(None), |child| child.size("value"))
}

impl<'a> Reader<'a> {
    fn fill_link(&mut self, link: &Tag<'a>, place: usize) -> Result<()> {
        let (contact, first) = (link.child("contact"), self.model.geoms.len());
        for collision in link.all("collision") {
            let shape = collision.child("geometry").and_then(|geometry| geometry.children().next());
            let form = self.form(&shape.ok_or_else(|| collision.error("it has no shape in a <geometry>"))?)?;
            let mut geom = Geom { affinity: 0, ..Geom::new(collision.name().into(), place, origin(&collision)?, form) };
            geom.surface.friction[0] = value(contact.as_ref(), "lateral_friction")?.unwrap_or(1.0);
            self.model.geoms.push(geom);
        }
        let Some(inertial) = link.child("inertial") else { return Ok(()) };
        let (mass, frame) = (value(Some(&inertial), "mass")?.unwrap_or(0.0), origin(&inertial)?);
        let entry = |key| {
            inertial.child("inertia").map_or(Ok(0.0), |inertia| inertia.number(key).map(Option::unwrap_or_default))
        };
        let [xx, yy, zz, xy, xz, yz] = ["ixx", "iyy", "izz", "ixy", "ixz", "iyz"].map(entry);
        let (xy, xz, yz) = (xy?, xz?, yz?);
        let mut lump = Lump::of_tensor(mass, Vector::zeros(), Matrix3::new(xx?, xy, xz, xy, yy?, yz, xz, yz, zz?));
        if lump.moments.min() < -ROUNDED {
            return Err(link.error(format!("its inertia has the negative principal moment {:e}", lump.moments.min())));
        }
        lump = Lump { moments: lump.moments.sup(&Vector::zeros()), ..lump.placed(&frame) };
        // Files that were written for PyBullet leave the tensor empty, since it takes the shapes' instead.
        if lump.moments == Vector::zeros() {
            let shapes = self.model.geoms[first..].iter().map(|geom| Lump::of_form(&geom.form).placed(&geom.frame));
            let solid = Lump::sum(&Vec::from_iter(shapes)).with_mass(mass);
            (lump.moments, lump.frame.rotation) = (solid.moments, solid.frame.rotation);
        }
        self.model.links[place].set_mass(lump);
        Ok(())
    }

    fn form(&mut self, shape: &Tag<'a>) -> Result<Form> {
        let size = |key| shape.size(key)?.ok_or_else(|| shape.invalid(key, "a number"));
        Ok(match shape.kind() {
            "sphere" => Form::Sphere(size("radius")?),
            "box" => Form::Box(shape.vector("size")?.ok_or_else(|| shape.invalid("size", "3 numbers"))? / 2.0),
            "cylinder" => Form::Cylinder([size("radius")?, size("length")? / 2.0]),
            "capsule" => Form::Capsule([size("radius")?, size("length")? / 2.0]),
            "plane" if shape.vector("normal")?.is_none_or(|normal| normal == Vector::z()) => Form::Plane,
            "mesh" => {
                let scale = match shape.list("scale")?[..] {
                    [factor] => [factor; 3],
                    _ => shape.array("scale")?.unwrap_or([1.0; 3]),
                };
                let key = (shape.required("filename")?, scale.map(f64::to_bits));
                if let Some(points) = self.hulls.get(&key) {
                    return Ok(Form::Hull(points.clone()));
                }
                let (mesh, scale) =
                    (shape.mesh("filename", &candidates(shape, key.0)?)?, Vector::from(scale).cast::<f32>());
                let points = mesh.vertices.iter().map(|vertex| vertex.component_mul(&scale)).collect();
                Form::Hull(self.hulls.entry(key).or_insert(points).clone())
            }
            _ => return Err(shape.unsupported("this shape")),
        })
    }

    fn add_joint(&mut self, tag: &Tag<'a>, link: usize) -> Result<()> {
        let kinds = ["fixed", "revolute", "continuous", "prismatic", "planar", "floating", "spherical"];
        let kind =
            tag.choice("type", &kinds)?.ok_or_else(|| tag.invalid("type", format!("one of {}", kinds.join(", "))))?;
        let (limit, dynamics, name) = (tag.child("limit"), tag.child("dynamics"), tag.required("name")?);
        let number = |owner: &Option<Tag<'_>>, key| owner.as_ref().map_or(Ok(None), |owner| owner.number(key));
        let axis = match tag.child("axis").filter(|_| ["revolute", "continuous", "prismatic", "planar"].contains(&kind))
        {
            Some(axis) => axis.unit("xyz", axis.vector("xyz")?.unwrap_or(Vector::x()))?,
            None => Vector::x(),
        };
        let [damping, friction] =
            [number(&dynamics, "damping")?, number(&dynamics, "friction")?].map(Option::unwrap_or_default);
        let joint = |suffix: &str, kind, axis| Joint {
            axis,
            damping,
            friction,
            ..Joint::new(format!("{name}{suffix}"), link, kind)
        };
        let joints = &mut self.model.joints;
        match kind {
            "fixed" => {}
            "floating" => joints.push(Joint::new(name.into(), link, JointKind::Free)),
            "spherical" => joints.push(joint("", JointKind::Ball, axis)),
            "planar" => {
                let x = perpendicular(axis.cast()).cast::<f64>();
                let x = (x - axis * axis.dot(&x)).normalize();
                joints.extend([joint("_x", JointKind::Slide, x), joint("_y", JointKind::Slide, axis.cross(&x))]);
                joints.push(joint("", JointKind::Hinge, axis));
            }
            _ => {
                let range = match (number(&limit, "lower")?, number(&limit, "upper")?) {
                    (None, None) => None,
                    (lower, upper) => Some([lower, upper].map(Option::unwrap_or_default)),
                };
                // A range that is the wrong way round is PyBullet's way to say that there is none.
                let range = range.filter(|[lower, upper]| kind != "continuous" && lower <= upper);
                let (place, kind) =
                    (joints.len(), if kind == "prismatic" { JointKind::Slide } else { JointKind::Hinge });
                joints.push(Joint { range, ..joint("", kind, axis) });
                if let Some(mimic) = tag.child("mimic") {
                    self.mimics.push((place, mimic));
                } else {
                    let range =
                        number(&limit, "effort")?.filter(|&effort| effort > 0.0).map(|effort| [-effort, effort]);
                    let motor = Actuator::new(name.into(), Transmission::Length(Length::Joint(place)));
                    self.model.actuators.push(Actuator { control_range: range, force_range: range, ..motor });
                }
            }
        }
        Ok(())
    }

    fn add_mimics(&mut self) -> Result<()> {
        for (follower, mimic) in &self.mimics {
            let leader = mimic.find("joint", "joint that moves", self.model.joints.iter().map(|joint| &joint.name))?;
            let (offset, multiplier) =
                (mimic.number("offset")?.unwrap_or(0.0), mimic.number("multiplier")?.unwrap_or(1.0));
            self.model.equalities.push(Equality::Follow {
                name: format!("{}_mimic", self.model.joints[*follower].name),
                follower: Length::Joint(*follower),
                leader: Some(Length::Joint(leader)),
                coefficients: [offset, multiplier, 0.0, 0.0, 0.0],
                is_active: true,
            });
        }
        Ok(())
    }
}

/// Where a mesh may be. Without ROS, a package is one of the folders above the file, or lies in one of them.
fn candidates(shape: &Tag<'_>, file: &str) -> Result<Vec<PathBuf>> {
    let (folder, file) = (&shape.files.folder, file.trim().replace('\\', "/"));
    let Some(path) = file.strip_prefix("package://").or_else(|| file.strip_prefix("model://")) else {
        return Ok(vec![folder.join(file.strip_prefix("file://").unwrap_or(&file))]);
    };
    let (package, inside) = path.split_once('/').unwrap_or(("", path));
    if let Some((_, known)) = shape.files.packages.iter().find(|(name, _)| name == package) {
        return Ok(vec![known.join(inside)]);
    }
    let folder = folder.join(".").canonicalize().unwrap_or_default();
    let within = |tail| folder.ancestors().map(move |above: &Path| above.join(tail));
    let found = within(path).chain(within(inside)).find(|path| path.is_file());
    let advice = format!(
        "a file that exists: no folder above the model has it, so give that of the package `{}`",
        brief(package)
    );
    found.map(|path| vec![path]).ok_or_else(|| shape.invalid("filename", advice))
}
