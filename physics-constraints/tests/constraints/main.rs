//! The colourer and the views that it hands out, islands, and the integrators.

mod colouring;
mod islands;
mod rotation;
