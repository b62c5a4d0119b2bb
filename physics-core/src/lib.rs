//! What the crates of the physics engine have in common.

mod arena;
mod body;
mod check;
#[doc(hidden)]
pub mod colour;
mod constraint_set;
#[doc(hidden)]
pub mod contact;
#[doc(hidden)]
pub mod coupling;
mod error;
mod field;
mod id;
mod index_set;
mod interop;
mod island;
#[doc(hidden)]
pub mod lanes;
mod mass;
mod material;
pub mod math;
#[doc(hidden)]
pub mod particles;
#[doc(hidden)]
pub mod problem;
mod rows;
mod scheduler;
mod softness;
#[doc(hidden)]
pub mod sparse;

pub use body::{Body, BodyKind, BodyMut, BodySet, RigidBody, SleepConfig};
pub use constraint_set::ConstraintSet;
pub use error::{Error, Result};
pub use field::{Attractor, ForceField, Probe};
pub use id::{BodyId, CharacterId, ColliderId, FieldId, JointId, SoftBodyId, VehicleId, WaterId};
pub use lanes::Simd;
pub use mass::MassProperties;
pub use material::{Combine, Material};
pub use math::{IntoPoint, IntoRotation, IntoVector, LocalPose, Point, Pose, Rotation, Vector};
pub use nalgebra;
pub use rows::{BodyState, RowMut, Rows};
pub use scheduler::{Threads, Workers};
pub use softness::Softness;

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::arena::{Arena, clear_and_trim, make_room};
    pub use crate::body::{BODY_GRAIN, Change, Effort, MassSource};
    pub use crate::check::{Check, FARTHEST, LARGEST, nearest};
    pub use crate::constraint_set::Lent;
    pub use crate::id::Id;
    pub use crate::index_set::IndexSet;
    pub use crate::island::{Islands, NO_ISLAND};
    pub use crate::scheduler::{Executor, Padded, Span};
    pub use crate::softness::Law;
    pub use crate::{colour, contact, coupling, lanes, particles, problem, sparse};
}
