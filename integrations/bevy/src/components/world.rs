//! Worlds, their settings, and water.

use bevy::prelude::*;
use physics_world::{SolverConfig, Water};

use crate::ledger::Tracked;

/// The main world's solver. Any solver can take over between two steps: `solver.0 = SolverConfig::xpbd()`.
#[derive(Resource, Clone, Debug, Default, PartialEq, Deref, DerefMut)]
pub struct Solver(pub SolverConfig);

/// The main world's gravity, in m/s².
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Resource)]
pub struct Gravity(pub Vec3);

/// Whether the main world stands still. Edits still reach it, and queries see them.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Deref, DerefMut)]
#[reflect(Resource)]
pub struct PhysicsPaused(pub bool);

/// A world beside the main one. What is in one never meets what is in another.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, Tracked)]
pub struct PhysicsWorld {
    /// Its solver, which may change between any two steps.
    pub solver: SolverConfig,
    /// In m/s².
    pub gravity: Vec3,
    /// Whether it stands still.
    pub paused: bool,
}

impl Default for PhysicsWorld {
    fn default() -> Self {
        Self { solver: SolverConfig::default(), gravity: Vec3::new(0.0, -9.81, 0.0), paused: false }
    }
}

/// Puts the entity and its descendants in a [`PhysicsWorld`]. The descendants of that world's own entity are in it
/// without this. A camera that has one picks in that world.
///
/// Insert another to move them, with their velocities. If the world is despawned, they stop where they are.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[reflect(Component)]
pub struct InWorld(#[entities] pub Entity);

/// A box of water whose top is the surface. It follows the entity's `Transform`, scale included.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[require(Transform, Tracked)]
pub struct WaterVolume(pub Water);

impl WaterVolume {
    /// Still, fresh water with these full edges, in m. For other settings, wrap a [`Water`].
    pub fn new(size: Vec3) -> Self {
        Self(Water::new(size))
    }
}
