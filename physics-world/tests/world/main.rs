//! The world's behaviour, against known answers.

mod chains;
mod colliders;
mod edits;
mod events;
mod games;
mod joints;
mod laws;
mod motion;
mod overlaps;
mod rigid;
#[cfg(feature = "scene")]
mod robots;
#[cfg(feature = "scene")]
mod scenes;
#[cfg(feature = "scene")]
mod shapes;
mod solvers;
mod stacks;
#[cfg(feature = "scene")]
mod state;
mod surfaces;
mod upkeep;
