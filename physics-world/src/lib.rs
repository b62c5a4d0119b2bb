//! A 3D physics world whose solver is chosen by configuration.
//!
//! There is one [`World`]. Descriptions go into it and ids come out. You step it, and then read poses and events.
//!
//! ```
//! use physics_world::prelude::*;
//!
//! let mut world = World::new(WorldConfig::default().solver("xpbd".parse()?))?;
//! world.add_body(Body::fixed().collider(Collider::plane()))?;
//! let ball = world.add_body(Body::dynamic().at([0.0, 5.0, 0.0]).collider(Collider::sphere(0.5)))?;
//!
//! while !world.events().iter().any(|event| matches!(event, Event::ContactBegin(_))) {
//!     world.step(1.0 / 60.0)?;
//! }
//! assert!((world.body(ball)?.position().y - 0.5).abs() < 0.01);
//!
//! // Any solver can take over between two steps.
//! world.set_solver(SolverConfig::pgs())?;
//! # Ok::<(), physics_world::Error>(())
//! ```
//!
//! | For | Start at |
//! |---|---|
//! | rigid bodies | [`Body`], [`Collider`], [`World::body_mut`] |
//! | joints | [`World::add_joint`], [`Hinge`], [`Joint`] |
//! | ropes, cloth and solids | [`World::add_soft_body`] |
//! | what happened | [`World::events`], [`World::contacts`], [`World::stats`] |
//! | rays and overlaps | [`World::colliders`] |
//! | games | [`World::add_character`], [`World::add_vehicle`], [`World::add_ragdoll`], [`World::add_water`] |
//! | URDF and MJCF models | [`World::add_robot`] |
//! | solvers | [`SolverConfig`], [`solvers`] |
//!
//! Units are SI, and angles are radians. A point in the world is `f64`, and everything else is `f32`. Bad input is an
//! [`Error`] at the call, which leaves the world as it was. Results have the same bits on any number of threads and at
//! any lane width.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod batch;
mod bodies;
mod character;
mod config;
mod draft;
mod drawing;
mod edit;
mod event;
mod explosion;
mod frame;
mod hook;
mod joints;
mod journal;
mod parts;
mod ragdoll;
mod region;
mod rewind;
#[cfg(feature = "scene")]
mod robot;
#[cfg(feature = "scene")]
pub mod scene;
mod snapshot;
mod soft;
mod step;
mod surfaces;
mod vehicle;
mod water;
mod world;

pub use bodies::BodyRef;
pub use character::{Character, CharacterMut, CharacterRef};
pub use config::WorldConfig;
pub use drawing::{Drawing, Drawn, Line, Triangle};
pub use edit::BodyMut;
pub use event::{BodyEvent, Event, JointEvent};
pub use explosion::Explosion;
pub use frame::FrameLoop;
pub use hook::ContactEdit;
pub use physics_collision::{Collider, ColliderRef, ColliderSet, Geometry, Hit, QueryFilter, Ray, Shape, ShapeCast};
pub use physics_collision::{ContactPoint, ContactRef, HitEvent, PairRule, Touch, Voxels};
#[cfg(feature = "mesh-files")]
pub use physics_collision::{MeshFile, MeshFileError};
pub use physics_core::{
    Attractor, BodyId, BodyKind, ColliderId, Combine, Error, FieldId, ForceField, IntoPoint, IntoRotation, IntoVector,
    JointId, LocalPose, MassProperties, Material, Point, Pose, Probe, Result, RigidBody, Rotation, Simd, SleepConfig,
    Softness, Threads, Vector, math, nalgebra,
};
pub use physics_core::{CharacterId, RobotId, VehicleId, WaterId};
pub use physics_joints::{
    Axis, Ball, BodyState, Carried, Distance, Fixed, Gear, Grab, Hinge, Joint, JointBuilder, JointMut, JointRef, Motor,
    PoseMotor, Pulley, RackAndPinion, RowMut, Rows, SixAxis, Slider, Universal, Wheel,
};
#[cfg(feature = "scene")]
#[doc(no_inline)]
pub use physics_scene::{Model, model};
pub use physics_softbody::{
    Beam, BeamState, Partner, SoftBody, SoftBodyId, SoftBodyMut, SoftBodyRef, SoftContact, SoftEvent, SoftEventKind,
    SoftHit, SoftKind,
};
pub use physics_solvers::{
    HardIsland, Setting, SolveStats, SolverConfig, StepStats, Substeps, register_solver, solver_names, solver_settings,
};
pub use physics_solvers::{describe_solver, solver_description};
pub use ragdoll::{Bone, Muscles, Ragdoll, Skeleton};
pub use region::ActivityRegion;
#[cfg(feature = "scene")]
#[doc(hidden)]
pub use robot::{ContactFilter, ListCheck, geom_shapes};
#[cfg(feature = "scene")]
pub use robot::{FrameMotion, LinkState, List, Robot, RobotMut, RobotRef, RobotView};
pub use snapshot::{BodySnapshot, Snapshot, register_field, register_joint};
pub use soft::RayHit;
pub use vehicle::{Differential, Engine, Gearbox, Vehicle, VehicleMut, VehicleRef, VehicleWheel, WheelRef};
pub use water::Water;
pub use world::World;
pub use {physics_collision as collision, physics_solvers as solvers};

/// The description of a rigid body and its colliders. [`physics_core::Body`] lists its methods.
pub type Body = physics_core::Body<Collider>;

/// What the command line shares with this crate. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::draft::Draft;
}

/// What most programs need: `use physics_world::prelude::*`.
pub mod prelude {
    pub use crate::{
        Attractor, Body, BodyId, BodyKind, Collider, ColliderId, Combine, Event, LocalPose, MassProperties, Material,
        Point, Pose, QueryFilter, Ray, Rotation, Shape, ShapeCast, Simd, SleepConfig, Snapshot, Softness, SolverConfig,
        Vector, Voxels, World, WorldConfig,
    };
    pub use crate::{
        Axis, Ball, Carried, Distance, Fixed, Gear, Grab, Hinge, Joint, JointId, Motor, PoseMotor, Pulley,
        RackAndPinion, Rows, SixAxis, Slider, Universal, Wheel,
    };
    pub use crate::{Beam, RayHit, SoftBody, SoftBodyId, SoftEventKind};
    pub use crate::{
        Bone, Character, CharacterId, Differential, Drawing, Drawn, Engine, Explosion, FrameLoop, Gearbox, Muscles,
        Ragdoll, Skeleton, Vehicle, VehicleId, VehicleWheel, Water, WaterId,
    };
    #[cfg(feature = "scene")]
    pub use crate::{Model, Robot, RobotId};
}

/// The code in the README and the manual is run with the tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/getting-started.md")]
#[doc = include_str!("../../docs/solvers.md")]
#[doc = include_str!("../../docs/bodies.md")]
#[doc = include_str!("../../docs/shapes.md")]
#[doc = include_str!("../../docs/queries.md")]
#[doc = include_str!("../../docs/joints.md")]
#[doc = include_str!("../../docs/soft-bodies.md")]
#[doc = include_str!("../../docs/characters.md")]
#[doc = include_str!("../../docs/vehicles.md")]
#[doc = include_str!("../../docs/ragdolls.md")]
#[doc = include_str!("../../docs/robots.md")]
#[doc = include_str!("../../docs/water.md")]
#[doc = include_str!("../../docs/game-loop.md")]
#[doc = include_str!("../../docs/scenes.md")]
#[doc = include_str!("../../docs/determinism.md")]
#[doc = include_str!("../../docs/extending.md")]
struct Manual;
