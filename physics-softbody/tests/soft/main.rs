//! Soft bodies against known answers, under every solver.

mod contacts;
mod crossings;
mod edits;
mod gliding;
mod inputs;
mod kit;
mod materials;
mod ropes;
mod scenes;
mod shots;
mod surfaces;
mod upkeep;
