//! Copies a step's results out of the engine.

mod bodies;
mod events;
mod parts;

pub use bodies::write_bodies;
pub use events::send_events;
pub use parts::write_parts;
