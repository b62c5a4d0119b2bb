//! The layouts in which constraints meet solvers, and the integrators that every solver borrows.
//!
//! Contacts, joints and soft bodies each write a few kinds of plain data, and solvers read only those. So neither side
//! names the other, and the work is joints + solvers where it would be joints × solvers.
//!
//! | Between steps | In the lanes, for one solve | Holds |
//! |---|---|---|
//! | `contact` | `batch::PatchBlock` | up to four points that share a normal |
//! | `joint` | `batch::JointBlock` | rows between two rigid bodies |
//! | `sparse` | `batch::SparseBlock` | rows over any number of rigid bodies |
//! | `particles::Group` | `particles::SolverParticles` | elements among particles, and their links to bodies |
//!
//! Those modules are the engine's own, and may change in any release. What a solver needs of them is published as
//! `physics_solvers::blocks`. Here programs meet only [`Rows`], in which a custom joint writes itself, and
//! [`ConstraintSet`].

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

#[doc(hidden)]
pub mod batch;
#[doc(hidden)]
pub mod contact;
#[doc(hidden)]
pub mod island;
#[doc(hidden)]
pub mod joint;
#[doc(hidden)]
pub mod lanes;
#[doc(hidden)]
pub mod particles;
#[doc(hidden)]
pub mod roles;
mod rows;
#[doc(hidden)]
pub mod sparse;

pub use roles::ConstraintSet;
pub use rows::{BodyState, RowMut, Rows};
