//! Soft bodies against known answers, under every solver.

mod contacts;
mod edits;
mod inputs;
mod kit;
mod materials;
mod scenes;
mod upkeep;
