//! Ropes, cloth, solids and beam structures, as particles that any solver can run.
//!
//! - A [`SoftBody`] describes one: a rest shape, and a material in physical units.
//! - A [`SoftBodySet`] holds them. It turns each into particles and elements, finds their contacts, and tears them.
//! - [`SoftBodyRef`] reads one, ready to draw, and [`SoftBodyMut`] pins, attaches and pushes it.
//!
//! The engine's world has a set of its own, but the crate needs no world. A solver and a floor will do:
//!
//! ```
//! use physics_collision::{Collider, ColliderSet, Placement};
//! use physics_core::{BodySet, Pose};
//! use physics_softbody::{SoftBody, SoftBodySet};
//! use physics_solvers::{Dynamics, SolverConfig};
//!
//! let (mut bodies, mut soft, mut colliders) = (BodySet::new(), SoftBodySet::new(), ColliderSet::new());
//! colliders.insert(Collider::plane(), Placement::fixed(Pose::default()))?;
//!
//! // A banner of 1 m and 0.2 kg hangs from its top edge. It is as stretchy as knitwear.
//! let banner = SoftBody::grid([0.0, 2.0, 0.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [8, 8])?;
//! let banner = soft.insert(banner.mass(0.2).stiffness(100.0).damping(10.0).pins(0..=8), &mut bodies)?;
//!
//! // Any solver gives the same answer: it grows by half its weight over its stiffness.
//! let mut dynamics = Dynamics::new(SolverConfig::xpbd())?;
//! for _ in 0..90 {
//!     dynamics.step(1.0 / 60.0, &mut bodies, &mut [&mut soft.among(&colliders)])?;
//! }
//! let hem = soft.get(banner, &bodies)?.position(76)?;
//! assert!((1.0 - hem.y - 0.2 * 9.81 / 200.0).abs() < 1e-3);
//!
//! // Let go, it falls on the floor, and rests half its thickness above it.
//! for vertex in 0..=8 {
//!     soft.get_mut(banner, &mut bodies)?.release(vertex)?;
//! }
//! for _ in 0..120 {
//!     dynamics.step(1.0 / 60.0, &mut bodies, &mut [&mut soft.among(&colliders)])?;
//! }
//! let (low, _) = soft.get(banner, &bodies)?.bounds();
//! assert!(low.y.abs() < 1e-3);
//! # Ok::<(), physics_core::Error>(())
//! ```
//!
//! A solver never learns what cloth is. It sees elements, which are rows on one to four particles, and links, which
//! hold weighted particles against a rigid body or each other. Each body takes the small steps that its material needs.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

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
pub use set::{BeamState, SoftBodyMut, SoftBodyRef, SoftBodySet, SoftContact, SoftHit};

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::build::{MOST_VERTICES, Recipe, Settings};
    pub use crate::set::{Foot, Pool, Wear};
}
