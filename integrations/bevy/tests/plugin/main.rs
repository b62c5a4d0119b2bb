//! The plugin in apps with no window, against known answers.

mod bad_input;
mod bodies;
mod churn;
#[cfg(feature = "debug-lines")]
mod debug;
mod events;
mod hierarchy;
mod interpolation;
mod joints;
mod kit;
#[cfg(feature = "meshes")]
mod meshes;
mod parts;
#[cfg(feature = "picking")]
mod picking;
mod queries;
mod rollback;
#[cfg(feature = "meshes")]
mod soft;
mod worlds;
