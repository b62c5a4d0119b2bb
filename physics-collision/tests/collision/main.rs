//! The crate as its users see it.

mod broad_phase;
mod colliders;
mod contact_set;
mod decomposition;
mod hulls;
mod luck;
mod manifold_properties;
mod manifolds;
mod pairs;
mod queries;
mod query_properties;
mod seams;
mod shapes;
mod sweeps;
mod voxels;
