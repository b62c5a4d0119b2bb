//! The physics engine as a Bevy plugin. The manual's page, `docs/bevy.md`, is the guide.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use physics_bevy::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, PhysicsPlugin::default()))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         commands.spawn(Collider::plane());
//!         commands.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 5.0, 0.0)));
//!     })
//!     .run();
//! ```
//!
//! # How it works
//!
//! The [`Physics`] resource owns the engine's worlds, and a ledger of what each entity has in them. Observers and a
//! scan of change ticks find the entities that were edited. Then each fixed step runs the [`PhysicsSystems`]:
//! `sync` copies those edits in, the engine steps, and `output` copies out what moved and what happened.
//! Between steps, `interpolation` eases the transforms, and it puts them back before the next.

#![warn(clippy::disallowed_methods)]

mod changes;
mod commands;
mod components;
#[cfg(feature = "debug-lines")]
mod debug;
mod events;
mod forces;
mod frame;
mod interpolation;
mod ledger;
#[cfg(feature = "meshes")]
mod meshes;
mod output;
mod pages;
mod physics;
#[cfg(feature = "picking")]
mod picking;
mod plugin;
mod rollback;
mod spatial;
mod sync;

pub use commands::{PhysicsCommands, PhysicsWorldExt};
pub use components::*;
#[cfg(feature = "debug-lines")]
pub use debug::{PhysicsDebug, PhysicsDebugPlugin, PhysicsGizmos};
pub use events::{
    CollisionEnd, CollisionStart, Impact, JointBroken, PhysicsError, Respawned, SensorEnter, SensorExit, Torn, Touch,
};
pub use forces::Forces;
#[cfg(feature = "meshes")]
pub use meshes::{ColliderFromMesh, CollidersFromScene};
pub use physics::{Contact, Physics};
/// The engine itself, for all that has no component.
pub use physics_world as engine;
#[cfg(feature = "picking")]
pub use picking::{PhysicsPicking, PhysicsPickingPlugin};
pub use plugin::{PhysicsPlugin, PhysicsSystems};
pub use rollback::{PhysicsSnapshot, Rollback, RollbackApp};
pub use spatial::{SpatialFilter, SpatialHit, SpatialQuery};

/// What most games need: `use physics_bevy::prelude::*`. No name in it clashes with Bevy's prelude.
pub mod prelude {
    pub use physics_world::{
        Ball, Bone, Character, Differential, Distance, Engine, Explosion, Fixed as Weld, Gear, Gearbox, Grab, Hinge,
        Motor, Muscles, Pose, PoseMotor, Pulley, RackAndPinion, Shape, SixAxis, Skeleton, Slider, SoftBody, Softness,
        SolverConfig, Universal, VehicleWheel, Water, Wheel, WorldConfig,
    };

    pub use crate::components::*;
    #[cfg(feature = "meshes")]
    pub use crate::{ColliderFromMesh, CollidersFromScene};
    pub use crate::{
        CollisionEnd, CollisionStart, Forces, Impact, JointBroken, Physics, PhysicsCommands, PhysicsError,
        PhysicsPlugin, PhysicsSnapshot, PhysicsSystems, PhysicsWorldExt, Respawned, Rollback, RollbackApp, SensorEnter,
        SensorExit, SpatialFilter, SpatialHit, SpatialQuery, Torn,
    };
    #[cfg(feature = "debug-lines")]
    pub use crate::{PhysicsDebug, PhysicsDebugPlugin};
    #[cfg(feature = "picking")]
    pub use crate::{PhysicsPicking, PhysicsPickingPlugin};
}

/// The code in the manual's page is compiled with the tests.
#[cfg(all(doctest, feature = "meshes"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
