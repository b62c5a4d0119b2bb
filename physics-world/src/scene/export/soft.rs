//! Describes a soft body.

use physics_scene::{
    self as described, Attachment, Beams, Cloth, Rope, RopeMesh, Solid, SolidMesh, Surface, VertexTarget,
};
use physics_softbody::internal::Settings;

use super::{body_name, unless};
use crate::{Beam, SoftBody, SoftBodyRef, SoftKind};

pub fn describe(own: &SoftBodyRef<'_>) -> described::SoftBody {
    let description = own.to_soft_body();
    let mut soft = described::SoftBody::new(kind(description.clone()));
    let (recipe, default) = (description.0, Settings::default());
    let settings = recipe.settings;
    (soft.start, soft.velocities, soft.masses, soft.wind) =
        (recipe.start, recipe.velocities, recipe.masses, settings.wind);
    soft.attachments =
        recipe.attachments.iter().map(|&(vertex, body)| Attachment::new(vertex, body_name(body))).collect();
    soft.name(own.id().to_string())
        .pins(recipe.pins)
        .targets(own.targets().map(|(vertex, point, distance)| VertexTarget::new(vertex, point).distance(distance)))
        .mass(recipe.mass)
        .damping(unless(settings.damping, default.damping))
        .friction(unless(settings.friction, default.friction))
        .thickness(unless(settings.thickness, default.thickness))
        .self_collision(unless(settings.self_collision, recipe.kind == SoftKind::Cloth))
        .layers(settings.layers)
        .mask(settings.mask)
        .drag(settings.drag)
        .gravity_scale(settings.gravity_scale)
        .stretch_tolerance(unless(settings.stretch_tolerance, default.stretch_tolerance))
        .user_data(settings.user_data)
        .enabled(own.is_enabled())
}

/// The vertices, what joins them, and its material.
pub(in crate::scene) fn kind(SoftBody(recipe): SoftBody) -> described::SoftKind {
    let vertices = recipe.vertices;
    match recipe.kind {
        SoftKind::Rope => {
            Rope::new(RopeMesh::Listed { vertices }).stiffness(recipe.stiffness).bending(recipe.bending).into()
        }
        SoftKind::Cloth => Cloth::new(Surface::Listed { vertices, triangles: recipe.triangles })
            .stiffness(recipe.stiffness)
            .poisson(recipe.poisson)
            .bending(recipe.bending)
            .tear_strain(recipe.tear_strain)
            .pressure(recipe.pressure)
            .into(),
        SoftKind::Solid => {
            let mut solid = Solid::new(SolidMesh::Listed { vertices, tetrahedra: recipe.tetrahedra });
            solid.skin = recipe.skin.map(|(vertices, triangles)| Surface::Listed { vertices, triangles });
            solid.density(recipe.density).young(recipe.young).poisson(recipe.poisson).into()
        }
        _ => {
            let beams = match recipe.beams.iter().all(|beam| *beam == Beam::from(beam.ends)) {
                true => Beams::new(vertices).beams(recipe.beams.iter().map(|beam| beam.ends)),
                false => Beams::new(vertices).special(recipe.beams.iter().map(beam)),
            };
            beams.stiffness(recipe.stiffness).yield_force(recipe.yield_force).break_force(recipe.break_force).into()
        }
    }
}

fn beam(own: &Beam) -> described::Beam {
    let beam = described::Beam::new(own.ends).length(own.length).stiffness(own.stiffness);
    beam.yield_force(own.yield_force).break_force(own.break_force)
}
