//! Ropes, cloth, solids and beam structures.

mod air;
mod build;
mod contact;
mod event;
mod set;
mod skin;
mod state;
mod tear;
mod tethers;
mod topology;

pub use build::{Beam, SoftBody, SoftKind};
pub use event::{Partner, SoftEvent, SoftEventKind};
#[doc(no_inline)]
pub use physics_core::{BodyId, BodySet, Error, Point, Pose, Result, SoftBodyId, Vector};
pub use set::{SoftBodyMut, SoftBodyRef, SoftBodySet, SoftHit};

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::build::{MOST_VERTICES, Recipe, Settings};
    pub use crate::set::Wear;
}
