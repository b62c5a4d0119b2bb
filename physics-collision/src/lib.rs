//! Shapes, broad phase, contact manifolds, continuous collision and queries.

mod broad_phase;
mod collider;
mod geometry;
mod manifold;
#[cfg(feature = "mesh-files")]
mod mesh_file;
mod query;
mod set;
mod shape;
mod sweep;

pub use collider::Collider;
#[cfg(feature = "mesh-files")]
pub use mesh_file::{MeshFile, MeshFileError};
pub use parry3d;
pub use query::{Hit, QueryFilter, Ray, ShapeCast};
pub use set::{ColliderRef, ColliderSet, Placement};
pub use shape::{Geometry, Shape};

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::manifold::{Manifold, ManifoldPoint, PairCache, Scratch, collide, smooth_seam};
    pub use crate::set::Placed;
    pub use crate::shape::convert::{from_glam, from_glam_pose, to_glam, to_glam_pose, to_glam_rotation};
    pub use crate::sweep::{Impact, Motion, Sweep, time_of_impact};
}
