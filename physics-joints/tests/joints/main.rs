//! Joints without a world, against known answers and under every solver.

mod custom;
mod drives;
mod hard;
mod jacobians;
mod kinds;
mod rig;
mod settings;
