//! Shapes, broad phase, contact manifolds, continuous collision and queries.

mod manifold;
mod shape;

pub use parry3d;
pub use shape::{Geometry, Shape};

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::manifold::{Manifold, ManifoldPoint, PairCache, Scratch, collide};
    pub use crate::shape::convert::{from_glam, from_glam_pose, to_glam, to_glam_pose, to_glam_rotation};
}
