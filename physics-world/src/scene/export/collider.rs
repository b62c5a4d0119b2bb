//! Writes a collider, with its shape and its materials.

use physics_collision::{ColliderRef, Geometry, Shape};
use physics_core::{LocalPose, Material, Rotation, Vector};

use super::Written;
use super::entries::{Entries, word};
use crate::scene::material::RULES;

/// The materials of meshes' triangles, which a scene gives by name.
#[derive(Default)]
pub(super) struct Materials(Vec<Material>);

impl Materials {
    fn name(&mut self, material: &Material) -> String {
        let known = self.0.iter().position(|known| known == material);
        self.0.extend(known.is_none().then_some(material));
        material_name(known.unwrap_or(self.0.len() - 1))
    }

    pub fn into_tables(self) -> Vec<Entries> {
        let table = |(i, material)| with_material(Entries::default().set("name", material_name(i)), material);
        self.0.iter().enumerate().map(table).collect()
    }
}

fn material_name(index: usize) -> String {
    format!("material {}", index + 1)
}

pub(super) fn write(collider: &ColliderRef, materials: &mut Materials) -> Written<Entries> {
    let shape = placed_shape(collider.shape(), &collider.local_pose())
        .ok_or_else(|| format!("the shape of {}", collider.id()))?;
    let indices = (0..).map_while(|triangle| collider.shape().material_index(triangle));
    Ok(with_material(shape, collider.material())
        .list("materials", collider.materials().iter().map(|material| materials.name(material)).collect())
        .list("material_indices", indices.collect())
        .unless("density", collider.density(), 1000.0)
        .unless("sensor", collider.is_sensor(), false)
        .maybe("layers", bits(collider.layers()))
        .maybe("mask", bits(collider.mask()))
        .maybe("hit_threshold", collider.hit_threshold())
        .unless("enabled", collider.is_enabled(), true)
        .unless("user_data", collider.user_data(), 0))
}

/// Nothing for the default, which is all of them. A list can be read by any TOML parser, and the top bit cannot.
pub(super) fn bits(set: u64) -> Option<Vec<u32>> {
    (set != u64::MAX).then(|| (0..64).filter(|bit| set >> bit & 1 == 1).collect())
}

fn placed_shape(shape: &Shape, pose: &LocalPose) -> Option<Entries> {
    let of = |kind: &str| Entries::default().set("shape", kind);
    let round = |kind, radius: f32, height: f32| of(kind).set("radius", radius).set("height", height);
    let entries = match shape.geometry() {
        Geometry::Sphere { radius } => of("sphere").set("radius", radius),
        Geometry::Cuboid { size } => of("box").set("size", size),
        Geometry::Capsule { radius, height } => round("capsule", radius, height),
        Geometry::Cylinder { radius, height } => round("cylinder", radius, height),
        Geometry::Cone { radius, height } => round("cone", radius, height),
        Geometry::Plane => of("plane"),
        Geometry::Hull { vertices } => of("hull").set("vertices", vertices),
        Geometry::Mesh { vertices, triangles } => of("mesh").set("vertices", vertices).set("triangles", triangles),
        Geometry::Heightfield { heights, size } => of("heightfield").set("heights", heights).set("size", size),
        Geometry::Compound { parts } => of("compound")
            .set("parts", parts.iter().map(|(pose, part)| placed_shape(part, pose)).collect::<Option<Vec<_>>>()?),
        _ => return None,
    };
    Some(entries.unless("position", pose.translation.vector, Vector::zeros()).unless(
        "rotation",
        pose.rotation,
        Rotation::identity(),
    ))
}

fn with_material(entries: Entries, material: &Material) -> Entries {
    let default = Material::default();
    entries
        .unless("friction", material.friction, default.friction)
        .maybe("static_friction", material.static_friction)
        .unless("friction_scale", material.friction_scale, default.friction_scale)
        .unless("rolling_friction", material.rolling_friction, default.rolling_friction)
        .unless("spinning_friction", material.spinning_friction, default.spinning_friction)
        .unless("restitution", material.restitution, default.restitution)
        .unless("surface_velocity", material.surface_velocity, default.surface_velocity)
        .maybe("friction_rule", material.friction_rule.and_then(|rule| word(&RULES, rule)))
        .maybe("restitution_rule", material.restitution_rule.and_then(|rule| word(&RULES, rule)))
        .softness(material.softness)
}
