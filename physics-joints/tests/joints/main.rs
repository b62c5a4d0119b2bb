//! Joints without a world, against known answers and under every solver.

mod custom;
mod hard;
mod jacobians;
mod kinds;
mod rig;
mod settings;
