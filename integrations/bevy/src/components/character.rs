//! Characters.

use bevy::prelude::*;
use physics_world::Character;

use crate::ledger::Tracked;

/// An upright capsule that walks, climbs steps and rides platforms. The entity's origin is at its feet, and its
/// `Transform` says which way it faces.
///
/// It needs no `RigidBody` or `Collider`. Colliders among its descendants, such as sensors, go with it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[require(Transform, Tracked, CharacterInput, CharacterState)]
pub struct CharacterController(pub Character);

impl CharacterController {
    /// A capsule of this `radius` and whole `height`, in m. For other settings, wrap a [`Character`].
    pub fn new(radius: f32, height: f32) -> Self {
        Self(Character::new(radius, height))
    }
}

/// What a character is told to do.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component)]
pub struct CharacterInput {
    /// Its velocity over the ground along the world's axes, in m/s.
    pub walk: Vec3,
    /// A jump at this many m/s. The next step takes it away, and jumps if the character is on the ground.
    pub jump: Option<f32>,
    /// The height to crouch to, in m. With `None` it stands up as soon as there is room.
    pub crouch: Option<f32>,
}

/// How a character is after the last step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component)]
#[non_exhaustive]
pub struct CharacterState {
    /// Whether it stands on ground that is within its slope limit, or on a soft body.
    pub is_grounded: bool,
    /// The collider that it stands on.
    #[entities]
    pub ground: Option<Entity>,
    /// That collider's normal, or zero.
    pub ground_normal: Vec3,
    /// How fast it really moved, in m/s.
    pub velocity: Vec3,
    /// Its whole height now, in m.
    pub height: f32,
}
