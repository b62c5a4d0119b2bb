//! Distances between convex pieces, for queries and sweeps.
//!
//! The module works in `f64`. In `f32`, GJK between a ball and a box 10 km wide is off by centimetres.

mod epa;
mod frame;
mod gjk;
mod parts;
mod piece;
mod separation;
mod solid;

pub(crate) use frame::{Frame, V};
pub(crate) use parts::{SearchVolume, local_bounds, visit_parts, whole};
pub use piece::{Facet, Piece, visit_pieces};
pub use separation::Separation;
pub(crate) use separation::separation;
pub(crate) use solid::{Core, Solid};
