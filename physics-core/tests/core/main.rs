//! The crate's behaviour, with no solver.

mod bodies;
mod mass;
mod softness;
mod tracked;
mod workers;
