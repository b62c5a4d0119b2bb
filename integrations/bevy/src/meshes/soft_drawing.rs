//! Writing soft bodies into their meshes, eased between steps as transforms are.

use std::f32::consts::TAU;
use std::sync::{Arc, Weak};

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::DVec3;
use bevy::mesh::Indices;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use physics_world::SoftBodyRef;

use super::empty_mesh;
use super::soft_binding::{Binding, SoftMesh, Surface};
use crate::frame::{Frame, Tree};
use crate::interpolation::Easing;
use crate::{NoInterpolation, Physics, Position};

const TUBE_SIDES: u32 = 6;

#[derive(Component, Default)]
pub struct SoftDrawing {
    /// From `anchor`, before the last step and after it.
    before: Vec<[f32; 3]>,
    after: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    anchor: DVec3,
    /// The binding that the mesh was laid out for. Without one, the body is read and laid out anew.
    binding: Weak<Binding>,
    /// The particle of each of the mesh's vertices.
    particles: Vec<u32>,
    /// How many particles there were then. Tears make more.
    particle_count: usize,
    /// The entity's frame when the mesh was last written, if it then showed `after`.
    settled: Option<Frame>,
}

/// Has a soft body that has jumped drawn where it is.
pub fn redraw(world: &mut World, entity: Entity) {
    world.get_mut::<SoftDrawing>(entity).into_iter().for_each(|mut drawing| drawing.binding = Weak::new());
}

pub fn redraw_all(world: &mut World) {
    let mut drawings = world.query_filtered::<&mut SoftDrawing, Allow<Disabled>>();
    drawings.iter_mut(world).for_each(|mut drawing| drawing.binding = Weak::new());
}

fn soft_body(physics: &Physics, entity: Entity) -> Option<SoftBodyRef<'_>> {
    physics.linked(entity)?.1.engine.soft_body(physics.soft_body_id(entity)?).ok()
}

pub fn capture(physics: Res<Physics>, mut bodies: Query<(Entity, &SoftMesh, &mut SoftDrawing)>) {
    for (entity, binding, mut drawing) in &mut bodies {
        let Some(soft) = soft_body(&physics, entity) else { continue };
        if !soft.is_asleep() || drawing.before != drawing.after {
            drawing.read(&soft, binding);
        }
    }
}

impl SoftDrawing {
    fn read(&mut self, soft: &SoftBodyRef<'_>, binding: &Binding) {
        // Whole metres shift the old positions exactly, so a body at rest compares equal.
        let anchor = soft.positions().next().map_or(DVec3::ZERO, |first| DVec3::from(first).round());
        let shift = (std::mem::replace(&mut self.anchor, anchor) - anchor).as_vec3();
        std::mem::swap(&mut self.before, &mut self.after);
        self.before.iter_mut().for_each(|point| *point = (Vec3::from(*point) + shift).into());
        if binding.surface.as_ref().is_some_and(|surface| surface.is_skin) {
            soft.copy_skin(anchor, &mut self.after, &mut self.normals);
        } else {
            soft.copy_mesh(anchor, &mut self.after, &mut self.normals);
        }
        if self.before.len() != self.after.len() {
            self.before.clone_from(&self.after);
        }
        self.settled = None;
    }
}

type Nodes<'w, 's> =
    Query<'w, 's, (Option<&'static Transform>, Option<&'static Position>, Option<&'static ChildOf>), Allow<Disabled>>;

impl Tree for Nodes<'_, '_> {
    fn parent(&self, entity: Entity) -> Option<Entity> {
        self.get(entity).ok()?.2.map(ChildOf::parent)
    }

    fn has_transform(&self, entity: Entity) -> bool {
        self.get(entity).is_ok_and(|(transform, ..)| transform.is_some())
    }

    fn local(&self, entity: Entity) -> (Transform, Option<DVec3>) {
        let (transform, position, _) = self.get(entity).unwrap_or_default();
        (transform.copied().unwrap_or_default(), position.map(|it| it.0))
    }
}

pub fn draw(
    physics: Res<Physics>,
    (time, easing): (Res<Time<Fixed>>, Res<Easing>),
    nodes: Nodes,
    mut bodies: Query<(Entity, &SoftMesh, &mut SoftDrawing, Has<NoInterpolation>)>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    for (entity, binding, drawing, is_plain) in &mut bodies {
        let (drawing, frame) = (drawing.into_inner(), nodes.frame_of(entity, physics.origin));
        let Some(soft) = soft_body(&physics, entity) else { continue };
        let is_new = drawing.binding.as_ptr() != Arc::as_ptr(&binding.0);
        if is_new {
            drawing.after.clear();
            drawing.read(&soft, binding);
            drawing.binding = Arc::downgrade(&binding.0);
        } else if drawing.settled == Some(frame) {
            continue;
        }
        let is_eased = easing.is_enabled && !is_plain && drawing.before != drawing.after;
        let share = if is_eased { time.overstep_fraction() } else { 1.0 };
        drawing.settled = (!is_eased).then_some(frame);

        let (turn, scale) = (frame.rotation.inverse().as_quat(), frame.scale.as_vec3());
        let offset = (drawing.anchor - frame.position).as_vec3();
        let place = |particle: u32| {
            let [from, to] = [&drawing.before, &drawing.after].map(|points| Vec3::from(points[particle as usize]));
            from.lerp(to, share) + offset
        };
        let (mut fresh, mut points, mut normals) = (None, Vec::new(), Vec::new());
        match &binding.surface {
            Some(surface) => {
                if is_new || drawing.particle_count != drawing.after.len() {
                    drawing.particle_count = drawing.after.len();
                    fresh = Some(lay_out(&soft, surface, &mut drawing.particles));
                }
                points.extend(drawing.particles.iter().map(|&particle| place(particle)));
                normals
                    .extend(drawing.particles.iter().map(|&particle| Vec3::from(drawing.normals[particle as usize])));
            }
            None => {
                fresh =
                    Some(tubes(soft.lines().map(|ends| ends.map(place)), soft.thickness(), &mut points, &mut normals))
            }
        }
        points.iter_mut().for_each(|point| *point = turn * *point / scale);
        normals.iter_mut().for_each(|normal| *normal = (turn * *normal * scale).normalize_or(Vec3::Y));
        if let Some(fresh) = fresh {
            meshes.insert(&binding.handle, fresh).ok();
        }
        if let Some(mut mesh) = meshes.get_mut(&binding.handle) {
            mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, points);
            mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, normals);
        }
    }
}

/// A mesh with a vertex for each pair of a template's vertex and a particle, which it lists.
fn lay_out(soft: &SoftBodyRef<'_>, surface: &Surface, particles: &mut Vec<u32>) -> Mesh {
    let root = |particle: u32| std::iter::successors(Some(particle), |&it| soft.source(it)).last();
    let (mut known, mut sources, mut indices) = (HashMap::new(), Vec::new(), Vec::new());
    particles.clear();
    for (triangle, corners) in surface.corners.iter().enumerate() {
        for &source in corners {
            let first = surface.particles[source as usize];
            // A tear hands a corner to a particle that was split from its first one.
            let now = soft.triangles().get(triangle).filter(|_| !surface.is_skin);
            let particle = now.and_then(|now| now.iter().copied().find(|&it| root(it) == Some(first))).unwrap_or(first);
            indices.push(*known.entry((source, particle)).or_insert_with(|| {
                sources.push(source);
                particles.push(particle);
                sources.len() as u32 - 1
            }));
        }
    }
    let mut mesh = empty_mesh();
    for (attribute, values) in
        surface.template.attributes().filter(|(_, values)| values.len() == surface.particles.len())
    {
        mesh.insert_attribute(*attribute, values.clone());
    }
    // That gathers every attribute by the list of sources.
    mesh.with_inserted_indices(Indices::U32(sources))
        .with_duplicated_vertices()
        .with_inserted_indices(Indices::U32(indices))
}

/// A prism around each line. The mesh has only the indices.
fn tubes(
    lines: impl Iterator<Item = [Vec3; 2]>,
    thickness: f32,
    points: &mut Vec<Vec3>,
    normals: &mut Vec<Vec3>,
) -> Mesh {
    let mut indices = Vec::new();
    for [from, to] in lines {
        let (first, (u, v)) = (points.len() as u32, (to - from).normalize_or(Vec3::Y).any_orthonormal_pair());
        for side in 0..TUBE_SIDES {
            let (sin, cos) = ops::sin_cos(TAU * side as f32 / TUBE_SIDES as f32);
            let normal = u * cos + v * sin;
            points.extend([from, to].map(|end| end + normal * thickness / 2.0));
            normals.extend([normal; 2]);
            let [own, next] = [side, (side + 1) % TUBE_SIDES].map(|side| first + 2 * side);
            indices.extend([own, next, next + 1, own, next + 1, own + 1]);
        }
    }
    empty_mesh().with_inserted_indices(Indices::U32(indices))
}
