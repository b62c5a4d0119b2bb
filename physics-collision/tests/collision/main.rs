//! The crate as its users see it.

mod broad_phase;
mod colliders;
mod luck;
#[cfg(feature = "mesh-files")]
mod mesh_files;
mod queries;
mod query_properties;
mod sweeps;
