//! Distances between convex pieces, for queries and sweeps.
//!
//! All of it is `f64`. In `f32`, GJK between a ball and a box 10 km wide is off by centimetres.

mod epa;
mod frame;
mod gjk;
mod parts;
mod separation;
mod solid;

pub(crate) use frame::{Frame, V};
pub(crate) use parts::{Region, local_bounds, visit_parts, whole};
pub(crate) use separation::{Separation, separation};
pub(crate) use solid::{Core, Solid};
