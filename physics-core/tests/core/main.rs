//! The crate's behaviour, with no solver.

mod bodies;
mod keep;
mod mass;
mod softness;
mod tracked;
mod workers;
