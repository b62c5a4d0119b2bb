//! Reading a soft body.

use physics_constraints::particles::Group;
use physics_core::internal::Check;
use physics_core::math::offset;
use physics_core::{BodyId, BodySet, IntoPoint, Point, Result, SoftBodyId, Vector};

use crate::build::Recipe;
use crate::state::State;
use crate::{Beam, Partner, SoftBody, SoftKind};

/// One beam of a structure, after a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BeamState {
    /// In m. It changes when the beam yields.
    pub rest_length: f32,
    /// In N. It is negative under compression.
    pub tension: f32,
    /// Whether it has broken, and so holds nothing.
    pub broken: bool,
}

/// A view of one soft body.
#[derive(Clone, Copy)]
pub struct SoftBodyRef<'a> {
    pub(super) id: SoftBodyId,
    pub(super) state: &'a State,
    pub(super) group: &'a Group,
    pub(super) bodies: &'a BodySet,
}

impl std::fmt::Debug for SoftBodyRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("SoftBodyRef");
        fields
            .field("id", &self.id)
            .field("kind", &self.kind())
            .field("vertices", &self.vertex_count())
            .finish_non_exhaustive()
    }
}

impl<'a> SoftBodyRef<'a> {
    /// Its id.
    pub fn id(&self) -> SoftBodyId {
        self.id
    }

    /// What it is made of.
    pub fn kind(&self) -> SoftKind {
        self.state.recipe.kind
    }

    /// How many vertices it has. Tearing keeps every index, and puts new vertices after them.
    pub fn vertex_count(&self) -> usize {
        self.group.positions.len()
    }

    /// Where a vertex is, in m.
    pub fn position(&self, vertex: u32) -> Result<Point> {
        self.index(vertex).map(|vertex| self.group.point(vertex))
    }

    /// Where each vertex is, in m.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = Point> + Clone + use<'a> {
        let group = self.group;
        (0..group.positions.len()).map(|vertex| group.point(vertex))
    }

    /// Where each vertex is in the rest shape, in m.
    pub fn rest_positions(&self) -> &'a [Point] {
        &self.state.recipe.vertices
    }

    /// Of each vertex, in m/s.
    pub fn velocities(&self) -> &'a [Vector] {
        &self.group.velocities
    }

    /// Of each vertex, pinned or not, in kg.
    pub fn masses(&self) -> &'a [f32] {
        &self.state.masses
    }

    /// The vertex that a tear split this one from, if it is not one of the first.
    pub fn source(&self, vertex: u32) -> Option<u32> {
        let first = self.vertex_count() - self.state.sources.len();
        self.state.sources.get((vertex as usize).checked_sub(first)?).copied()
    }

    /// The triangles of cloth, or a solid's surface. Closed ones are counter-clockwise seen from outside.
    /// A tear changes their corners, and keeps their order.
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        self.state.triangles()
    }

    /// The segments of a rope, or the beams that have not broken.
    pub fn lines(&self) -> impl Iterator<Item = [u32; 2]> + use<'a> {
        let edges = if self.triangles().is_empty() { &self.group.elements.edges[..] } else { &[] };
        edges.iter().filter(|edge| edge.stiffness[0] > 0.0).map(|edge| edge.particles)
    }

    /// The state of each beam, in the order in which they were given.
    pub fn beams(&self) -> impl Iterator<Item = BeamState> + use<'a> {
        self.group.elements.edges.iter().take(self.state.recipe.beams.len()).map(|edge| {
            let broken = edge.stiffness[0] <= 0.0;
            BeamState { rest_length: edge.shape[0], tension: if broken { 0.0 } else { -edge.force[0] }, broken }
        })
    }

    /// Replaces `positions` by each vertex's place from `origin`, and `normals` by its unit normal, ready to draw.
    /// A vertex of no triangle has a zero normal.
    pub fn copy_mesh(&self, origin: impl IntoPoint, positions: &mut Vec<[f32; 3]>, normals: &mut Vec<[f32; 3]>) {
        self.draw(self.group.positions.iter().copied(), self.triangles(), origin.into_point(), positions, normals);
    }

    /// The triangles of the skin that a solid carries. There are none without one.
    pub fn skin_triangles(&self) -> &'a [[u32; 3]] {
        self.state.recipe.skin.as_ref().map_or(&[], |(_, triangles)| triangles)
    }

    /// As [`copy_mesh`](Self::copy_mesh), for the skin.
    pub fn copy_skin(&self, origin: impl IntoPoint, positions: &mut Vec<[f32; 3]>, normals: &mut Vec<[f32; 3]>) {
        let places = self.state.bindings.iter().map(|binding| binding.position(&self.group.positions));
        self.draw(places, self.skin_triangles(), origin.into_point(), positions, normals);
    }

    /// The pinned vertices, in rising order.
    pub fn pins(&self) -> &'a [u32] {
        &self.state.recipe.pins
    }

    /// The attached vertices in rising order, each with its body.
    pub fn attachments(&self) -> impl Iterator<Item = (u32, BodyId)> + use<'a> {
        self.state.attachments.iter().map(|held| (held.vertex, held.body))
    }

    /// The vertices that have targets in rising order, each with its point and its greatest distance, in m.
    pub fn targets(&self) -> impl Iterator<Item = (u32, Point, f32)> + use<'a> {
        self.state.targets.iter().map(|target| (target.vertex, target.to, target.radius))
    }

    /// The pins that the next step will carry to a point, and the forces in N that it will put on vertices.
    #[doc(hidden)]
    #[allow(clippy::type_complexity)]
    pub fn pending(&self) -> (&'a [(u32, Point)], &'a [(u32, Vector)]) {
        (&self.state.moves, &self.state.forces)
    }

    /// The mean force of the last step on an attached vertex from the bodies that hold it, in N.
    pub fn attachment_force(&self, vertex: u32) -> Vector {
        self.group
            .links
            .iter()
            .filter(|link| link.attached && link.particles[0] == vertex)
            .map(|link| link.mean_force)
            .sum()
    }

    /// The colliders that it touched and the sensors that it was in at the end of the last step, and the soft
    /// bodies for which it does the reporting.
    pub fn touches(&self) -> &'a [Partner] {
        &self.state.touches
    }

    /// The lowest and the highest corner of a box along the world's axes that holds it.
    pub fn bounds(&self) -> (Point, Point) {
        self.state.motion.bounds.corners().map(|corner| self.group.origin + corner.cast()).into()
    }

    /// In kg.
    pub fn mass(&self) -> f32 {
        self.masses().iter().map(|&mass| f64::from(mass)).sum::<f64>() as f32
    }

    /// In m.
    pub fn centre_of_mass(&self) -> Point {
        self.group.origin + self.weighted(&self.group.positions) / f64::from(self.mass())
    }

    /// In kg m/s.
    pub fn momentum(&self) -> Vector {
        self.weighted(self.velocities()).cast()
    }

    /// In J.
    pub fn kinetic_energy(&self) -> f32 {
        let energies =
            self.velocities().iter().zip(self.masses()).map(|(velocity, mass)| mass * velocity.norm_squared());
        (energies.map(f64::from).sum::<f64>() / 2.0) as f32
    }

    /// How many small steps it took in the last step that it was awake, if a built-in solver took them.
    pub fn small_steps(&self) -> u32 {
        self.group.step_rate.steps
    }

    /// Whether steps skip it until something disturbs it.
    pub fn is_asleep(&self) -> bool {
        self.bodies[self.group.proxy].is_asleep()
    }

    /// Whether it takes part in the simulation.
    pub fn is_enabled(&self) -> bool {
        self.bodies[self.group.proxy].is_enabled()
    }

    /// In m.
    pub fn thickness(&self) -> f32 {
        self.state.recipe.settings.thickness
    }

    /// What multiplies gravity.
    pub fn gravity_scale(&self) -> f32 {
        self.state.recipe.settings.gravity_scale
    }

    /// The layers that it is on.
    pub fn layers(&self) -> u64 {
        self.state.recipe.settings.layers
    }

    /// The layers that it meets.
    pub fn mask(&self) -> u64 {
        self.state.recipe.settings.mask
    }

    /// The number that was stored with it.
    pub fn user_data(&self) -> u64 {
        self.state.recipe.settings.user_data
    }

    /// A description of it as it is now, torn and dented, from which a like one can be made. Targets are left out.
    pub fn to_soft_body(&self) -> SoftBody {
        let recipe = &self.state.recipe;
        let dented = |(beam, now): (&Beam, BeamState)| {
            let [a, b] = beam.ends.map(|end| recipe.vertices[end as usize]);
            (!now.broken)
                .then(|| if now.rest_length == (b - a).norm() as f32 { *beam } else { beam.length(now.rest_length) })
        };
        let is_moving = self.velocities().iter().any(|velocity| *velocity != Vector::zeros());
        let is_displaced = self
            .group
            .positions
            .iter()
            .zip(&recipe.vertices)
            .any(|(now, &rest)| *now != offset(self.group.origin, rest));
        let masses = self.masses().iter().map(|&mass| if mass > 0.0 { mass } else { 1.0 });
        SoftBody(Recipe {
            start: is_displaced.then(|| self.positions().collect()),
            velocities: is_moving.then(|| self.velocities().to_vec()),
            masses: recipe.masses.is_some().then(|| masses.collect()),
            beams: recipe.beams.iter().zip(self.beams()).filter_map(dented).collect(),
            attachments: self.attachments().collect(),
            ..recipe.clone()
        })
    }

    pub(super) fn index(&self, vertex: u32) -> Result<usize> {
        Check(self.id).that(
            (vertex as usize) < self.vertex_count(),
            "vertex",
            vertex as usize,
            "the index of one of its vertices",
        )
    }

    fn weighted(&self, vectors: &[Vector]) -> physics_core::nalgebra::Vector3<f64> {
        vectors.iter().zip(self.masses()).map(|(vector, &mass)| vector.cast() * f64::from(mass)).sum()
    }

    fn draw(
        &self,
        places: impl Iterator<Item = Vector>,
        triangles: &[[u32; 3]],
        origin: Point,
        positions: &mut Vec<[f32; 3]>,
        normals: &mut Vec<[f32; 3]>,
    ) {
        positions.clear();
        positions.extend(places.map(<[f32; 3]>::from));
        normals.clear();
        normals.resize(positions.len(), [0.0; 3]);
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| Vector::from(positions[corner as usize]));
            let normal = (b - a).cross(&(c - a));
            corners.iter().for_each(|&at| normals[at as usize] = (Vector::from(normals[at as usize]) + normal).into());
        }
        normals
            .iter_mut()
            .for_each(|normal| *normal = Vector::from(*normal).try_normalize(0.0).unwrap_or_default().into());
        let shift = offset(origin, self.group.origin);
        positions.iter_mut().for_each(|position| *position = (Vector::from(*position) + shift).into());
    }
}
