//! What the crates of the physics engine have in common: units, ids, rigid bodies, mass, materials and softness.
//!
//! Most programs want `physics-world`, which re-exports all of this. Use this crate when you put the others together
//! yourself. Its habits are those of the whole engine:
//!
//! - A description such as [`Body`] goes into a set, and an id comes out. A stale id is an error.
//! - Bad input is refused at the call, by an [`Error`] that names the item and the value.
//! - Units are SI. A [`Point`] in the world is `f64`, and a [`Vector`] is `f32`. Arrays serve for either.
//!
//! ```
//! use physics_core::{Body, BodySet};
//!
//! let mut bodies = BodySet::new();
//! let bat = bodies.insert(Body::dynamic().at([0.0, 1.0, 0.0]).mass(2.0).inertia([0.5; 3]))?;
//!
//! // A blow 1 m above the centre gives both speed and spin.
//! bodies.get_mut(bat)?.apply_impulse_at([4.0, 0.0, 0.0], [0.0, 2.0, 0.0])?;
//! assert_eq!((bodies.get(bat)?.velocity().x, bodies.get(bat)?.angular_velocity().z), (2.0, -8.0));
//!
//! let refusal = bodies.insert(Body::dynamic().mass(-1.0)).unwrap_err();
//! assert!(refusal.to_string().contains("mass"));
//! # Ok::<(), physics_core::Error>(())
//! ```
//!
//! A [`BodySet`] only stores bodies. `physics-solvers` moves them.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

// The derives name this crate as the others do.
extern crate self as physics_core;

mod arena;
mod body;
mod check;
mod error;
mod field;
mod id;
mod index_set;
mod interop;
#[doc(hidden)]
pub mod keep;
#[doc(hidden)]
pub mod lanes;
mod mass;
mod material;
pub mod math;
mod portable;
mod scatter;
mod scheduler;
mod softness;
mod tracked;

pub use body::{Body, BodyKind, BodyMut, BodySet, RigidBody, SleepConfig};
pub use error::{Error, Result};
pub use field::{Attractor, ForceField, Probe, register_field};
pub use id::{BodyId, CharacterId, ColliderId, FieldId, JointId, RobotId, SoftBodyId, VehicleId, WaterId};
pub use lanes::Simd;
pub use mass::MassProperties;
pub use material::{Combine, Material};
pub use math::{IntoPoint, IntoRotation, IntoVector, LocalPose, Point, Pose, Rotation, Vector};
pub use nalgebra;
pub use scheduler::{Threads, Workers};
pub use softness::Softness;

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::arena::{Arena, clear_and_trim, make_room};
    pub use crate::body::{
        BODY_GRAIN, BodyOutcome, Change, Effort, Inertia, MassSource, Progress, Rest, RestSetting, RestrainedInertia,
    };
    pub use crate::check::{Check, FARTHEST, LARGEST, nearest};
    pub use crate::id::Id;
    pub use crate::index_set::IndexSet;
    pub use crate::lanes;
    pub use crate::portable::{Portable, Stopwatch};
    pub use crate::scatter::scatter;
    pub use crate::scheduler::{Executor, Padded, Span};
    pub use crate::softness::Coefficients;
    pub use crate::tracked::Tracked;
}
