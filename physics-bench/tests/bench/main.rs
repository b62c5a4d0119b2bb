//! The catalogue under every solver, and the commands as a user runs them.

mod catalogue;
mod comparing;
mod files;
mod gauges;
mod laws;
mod models;
mod program;
mod recording;
mod running;
mod tuning;
