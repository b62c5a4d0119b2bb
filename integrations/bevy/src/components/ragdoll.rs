//! Ragdolls.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use physics_world::{Muscles, Skeleton};

use crate::ledger::Tracked;

/// Builds a skeleton at the entity's place. Insert another to start again.
///
/// Each bone becomes a child with a `Name`, a [`RagdollBone`], a [`RigidBody`](crate::RigidBody), a
/// [`Collider`](crate::Collider) and a [`Mass`](crate::Mass), which you can edit, dress or despawn. The bones start
/// with the entity's [`LinearVelocity`](crate::LinearVelocity), if it has one. The entity itself stays where it is.
#[derive(Component, Clone, Debug, Deref)]
#[component(immutable)]
#[require(Transform, Tracked)]
pub struct Ragdoll(pub Skeleton);

impl Ragdoll {
    /// A figure of 14 bones that faces −z, `height` m tall and of `mass` kg.
    pub fn humanoid(height: f32, mass: f32) -> Self {
        Self(Skeleton::humanoid(height, mass))
    }
}

/// On a ragdoll's bone, with its place in the skeleton.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
pub struct RagdollBone(pub usize);

/// On a ragdoll that has been built: its bones' entities.
#[derive(Component, Clone, Debug)]
#[component(map_entities)]
pub struct RagdollBones(pub(crate) Vec<(String, Entity)>);

impl RagdollBones {
    /// The bone of this name.
    pub fn get(&self, name: &str) -> Option<Entity> {
        self.iter().find(|&(own, _)| own == name).map(|(_, bone)| bone)
    }

    /// Each name and its bone, in the skeleton's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Entity)> {
        self.0.iter().map(|(name, bone)| (name.as_str(), *bone))
    }
}

impl MapEntities for RagdollBones {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0.iter_mut().for_each(|(_, bone)| bone.map_entities(mapper));
    }
}

/// Pulls a ragdoll toward a pose. Without one it is limp.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct RagdollPose {
    /// For each bone, how it is turned from its rest, in its parent's axes. Bones past the end aim for their rest.
    pub rotations: Vec<Quat>,
    /// The spring in every joint.
    pub muscles: Muscles,
}
