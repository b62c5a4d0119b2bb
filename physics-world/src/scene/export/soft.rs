//! Writing a soft body.

use physics_softbody::internal::Settings;
use physics_softbody::{Beam, SoftBody, SoftBodyRef, SoftKind};

use super::body_name;
use super::collider::bits;
use super::entries::{Entries, word};
use crate::scene::soft::KINDS;

pub(super) fn write(soft: &SoftBodyRef<'_>) -> Entries {
    let description = soft.to_soft_body();
    let (entries, recipe) = (write_mesh(&description), description.0);
    let (settings, default) = (recipe.settings, Settings::default());
    let attachment = |(vertex, body): (u32, _)| Entries::default().set("vertex", vertex).set("body", body_name(body));
    let target = |(vertex, point, distance): (u32, _, f32)| {
        Entries::default().set("vertex", vertex).set("position", point).set("distance", distance)
    };
    entries
        .set("name", soft.id().to_string())
        .maybe("kind", word(&KINDS, recipe.kind))
        .maybe("skin", recipe.skin.map(|skin| Entries::default().set("vertices", skin.0).set("triangles", skin.1)))
        .maybe("start", recipe.start)
        .maybe("velocities", recipe.velocities)
        .list("pins", recipe.pins)
        .list("attach", recipe.attachments.into_iter().map(attachment).collect())
        .list("targets", soft.targets().map(target).collect())
        .maybe("mass", recipe.mass)
        .maybe("masses", recipe.masses)
        .maybe("density", recipe.density)
        .maybe("stiffness", recipe.stiffness)
        .maybe("young", recipe.young)
        .maybe("poisson", recipe.poisson)
        .maybe("bending", recipe.bending)
        .maybe("tear_strain", recipe.tear_strain)
        .maybe("pressure", recipe.pressure)
        .maybe("yield_force", recipe.yield_force)
        .maybe("break_force", recipe.break_force)
        .unless("damping", settings.damping, default.damping)
        .unless("friction", settings.friction, default.friction)
        .unless("thickness", settings.thickness, default.thickness)
        .unless("self_collision", settings.self_collision, default.self_collision)
        .maybe("layers", bits(settings.layers))
        .maybe("mask", bits(settings.mask))
        .maybe("wind", settings.wind)
        .maybe("drag", settings.drag)
        .unless("gravity_scale", settings.gravity_scale, default.gravity_scale)
        .unless("stretch_tolerance", settings.stretch_tolerance, default.stretch_tolerance)
        .unless("user_data", settings.user_data, default.user_data)
        .unless("enabled", soft.is_enabled(), true)
}

/// A table of the vertices and what joins them.
pub(in crate::scene) fn mesh_table(soft: &SoftBody) -> serde_json::Value {
    write_mesh(soft).into()
}

fn write_mesh(SoftBody(recipe): &SoftBody) -> Entries {
    let own = |beam: &Beam| {
        let entries =
            Entries::default().set("ends", beam.ends).maybe("length", beam.length).maybe("stiffness", beam.stiffness);
        entries.maybe("yield_force", beam.yield_force).maybe("break_force", beam.break_force)
    };
    let entries = Entries::default().set("vertices", &recipe.vertices[..]);
    match recipe.kind {
        SoftKind::Cloth => entries.set("triangles", &recipe.triangles[..]),
        SoftKind::Solid => entries.set("tetrahedra", &recipe.tetrahedra[..]),
        SoftKind::Beams if recipe.beams.iter().all(|beam| *beam == Beam::from(beam.ends)) => {
            entries.set("beams", Vec::from_iter(recipe.beams.iter().map(|beam| beam.ends)))
        }
        SoftKind::Beams => entries.list("beam", recipe.beams.iter().map(own).collect()),
        _ => entries,
    }
}
