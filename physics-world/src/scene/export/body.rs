//! Describes a body, with its colliders, their shapes and their materials.

use physics_core::nalgebra::Matrix3;
use physics_scene::{self as described, Inertia, NamedMaterial, Part};

use super::{Written, body_name, unless};
use crate::{BodyRef, ColliderRef, Geometry, Material, Point, Shape};

/// The materials of meshes' triangles, which a scene gives by name.
#[derive(Clone, Default)]
pub struct Materials(Vec<Material>);

impl Materials {
    fn name(&mut self, material: &Material) -> String {
        let known = self.0.iter().position(|known| known == material);
        self.0.extend(known.is_none().then_some(material));
        material_name(known.unwrap_or(self.0.len() - 1))
    }

    pub fn named(&self) -> Vec<NamedMaterial> {
        let named = |(index, material)| described::Material::from(material).named(material_name(index));
        self.0.iter().copied().enumerate().map(named).collect()
    }
}

fn material_name(index: usize) -> String {
    format!("material {}", index + 1)
}

pub fn describe(body: &BodyRef, materials: &mut Materials) -> Written<described::Body> {
    // A decomposition is written as its parts, which weigh more than the mesh that they came from.
    let is_decomposed = body.colliders().any(|own| own.shape().own_mass().is_some());
    let mass = if is_decomposed && body.mass() > 0.0 { body.mass_properties().into() } else { body.mass_source() };
    let mut described = described::Body::new()
        .name(body_name(body.id()))
        .kind(body.kind())
        .position(body.position())
        .rotation(body.rotation())
        .velocity(body.velocity())
        .angular_velocity(body.angular_velocity())
        .mass(mass.mass.map(|kilograms| kilograms as f32))
        .linear_damping(body.linear_damping())
        .angular_damping(body.angular_damping())
        .linear_factor(body.linear_factor())
        .angular_factor(body.angular_factor())
        .gravity_scale(body.gravity_scale())
        .force(body.constant_force())
        .torque(body.constant_torque())
        .bullet(body.is_bullet())
        .enabled(body.is_enabled())
        .asleep(body.is_asleep())
        .can_sleep(body.can_sleep())
        .user_data(body.user_data());
    described.centre_of_mass = mass.centre.map(Point::from);
    described.inertia = mass.inertia.map(|tensor| match tensor == Matrix3::from_diagonal(&tensor.diagonal()) {
        true => Inertia::Principal(tensor.diagonal().into()),
        false => Inertia::Tensor(tensor.into()),
    });
    described.colliders = body.colliders().map(|own| collider(&own, materials)).collect::<Written<_>>()?;
    Ok(described)
}

pub fn collider(own: &ColliderRef, materials: &mut Materials) -> Written<described::Collider> {
    let (shape, pose) = (shape(own.shape()).ok_or_else(|| format!("the shape of {}", own.id()))?, own.local_pose());
    let mut collider = described::Collider::new(shape)
        .position(pose.translation.vector)
        .rotation(pose.rotation)
        .material(described::Material::from(*own.material()).density(unless(own.density(), 1000.0)))
        .materials(own.materials().iter().map(|material| materials.name(material)))
        .sensor(own.is_sensor())
        .layers(own.layers())
        .mask(own.mask())
        .hit_threshold(own.hit_threshold())
        .enabled(own.is_enabled())
        .user_data(own.user_data());
    let indices = (0..).map_while(|triangle| own.shape().material_index(triangle));
    collider.material_indices = unless(indices.collect(), Vec::new());
    Ok(collider)
}

fn shape(own: &Shape) -> Option<described::Shape> {
    Some(match own.geometry() {
        Geometry::Sphere { radius } => described::Shape::sphere(radius),
        Geometry::Cuboid { size } => described::Shape::cuboid(size),
        Geometry::Capsule { radius, height } => described::Shape::capsule(radius, height),
        Geometry::Cylinder { radius, height } => described::Shape::cylinder(radius, height),
        Geometry::Cone { radius, height } => described::Shape::cone(radius, height),
        Geometry::Plane => described::Shape::Plane,
        Geometry::Hull { vertices } => described::Shape::hull(vertices.iter().copied()),
        Geometry::Mesh { vertices, triangles } => described::Shape::mesh(vertices.iter().copied(), triangles),
        Geometry::Heightfield { heights, size } => {
            described::Shape::Heightfield { heights: heights.iter().map(|row| row.to_vec()).collect(), size }
        }
        Geometry::Voxels { voxels } => {
            described::Shape::Voxels { cell_size: voxels.cell_size(), blocks: voxels.blocks().collect() }
        }
        Geometry::Compound { parts } => {
            let parts = parts.iter().map(|(pose, part)| {
                Some(Part::new(shape(part)?).position(pose.translation.vector).rotation(pose.rotation))
            });
            described::Shape::Compound { parts: parts.collect::<Option<_>>()? }
        }
        _ => return None,
    })
}
