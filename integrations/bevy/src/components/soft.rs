//! Soft bodies.

use std::sync::Arc;

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use physics_world::{Result, SoftBody};

use crate::ledger::Tracked;

/// A rope, cloth, solid or frame of beams, which drives the entity's `Mesh3d`.
///
/// Its vertices are given in the entity's own space. The `Transform` stays as it is while the body moves, and a change
/// of it teleports the body. Insert another to start again. Pins, wind and pressure are changed through
/// [`Physics::soft_body_id`](crate::Physics::soft_body_id).
#[derive(Component, Clone)]
#[component(immutable, map_entities)]
#[require(Transform, Tracked)]
#[must_use]
pub struct Deformable {
    pub(crate) source: Source,
    /// The vertices to hold, each with its body or with `None` for a pin.
    pub(crate) holds: Vec<(Picker, Option<Entity>)>,
}

/// Chooses vertices by their number and their place in the entity.
pub type Picker = Arc<dyn Fn(u32, Vec3) -> bool + Send + Sync>;

#[derive(Clone)]
pub enum Source {
    Given(Arc<Result<SoftBody>>),
    /// Cloth, or a solid if there is a `spacing`.
    #[cfg(feature = "meshes")]
    Mesh {
        spacing: Option<f32>,
        settings: Arc<dyn Fn(SoftBody) -> SoftBody + Send + Sync>,
    },
}

impl From<SoftBody> for Deformable {
    fn from(body: SoftBody) -> Self {
        Ok(body).into()
    }
}

impl From<Result<SoftBody>> for Deformable {
    fn from(body: Result<SoftBody>) -> Self {
        Self { source: Source::Given(Arc::new(body)), holds: Vec::new() }
    }
}

impl Deformable {
    /// Any of the engine's soft bodies, or the result of making one. The entity gets a mesh of its surface, in which
    /// ropes and beams are tubes. If it has a mesh with as many vertices, that one's other attributes are kept.
    pub fn new(body: impl Into<Self>) -> Self {
        body.into()
    }

    /// Cloth of the entity's mesh, joined where the mesh has seams: `Deformable::cloth(|cloth| cloth.mass(0.5))`.
    #[cfg(feature = "meshes")]
    pub fn cloth(settings: impl Fn(SoftBody) -> SoftBody + Send + Sync + 'static) -> Self {
        Self { source: Source::Mesh { spacing: None, settings: Arc::new(settings) }, holds: Vec::new() }
    }

    /// A solid that fills the entity's closed mesh with tetrahedra about `spacing` m wide.
    #[cfg(feature = "meshes")]
    pub fn solid(spacing: f32, settings: impl Fn(SoftBody) -> SoftBody + Send + Sync + 'static) -> Self {
        Self { source: Source::Mesh { spacing: Some(spacing), settings: Arc::new(settings) }, holds: Vec::new() }
    }

    /// Pins the vertices whose places in the entity pass a test.
    pub fn pin_where(self, test: impl Fn(Vec3) -> bool + Send + Sync + 'static) -> Self {
        self.hold(Arc::new(move |_, place| test(place)), None)
    }

    /// Ties those vertices to a body. The soft body waits until there is one.
    pub fn attach_where(self, body: Entity, test: impl Fn(Vec3) -> bool + Send + Sync + 'static) -> Self {
        self.hold(Arc::new(move |_, place| test(place)), Some(body))
    }

    /// Ties one vertex to a body.
    pub fn attach(self, vertex: u32, body: Entity) -> Self {
        self.hold(Arc::new(move |number, _| number == vertex), Some(body))
    }

    fn hold(mut self, picker: Picker, body: Option<Entity>) -> Self {
        self.holds.push((picker, body));
        self
    }
}

impl MapEntities for Deformable {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.holds.iter_mut().for_each(|(_, body)| body.map_entities(mapper));
    }
}
