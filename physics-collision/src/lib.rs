//! Shapes, broad phase, contact manifolds, continuous collision and queries.
//!
//! The engine's world keeps its colliders here, but the crate needs no world. There are four things to know:
//!
//! - A [`Shape`] is geometry. It never changes, and clones of it share their memory.
//! - A [`Collider`] describes a use of a shape: its offset, its surface and what it meets.
//! - A [`ColliderSet`] holds colliders in space, and answers questions about them.
//! - A [`ContactSet`] puts colliders on rigid bodies, and keeps their pairs and contacts from step to step.
//!
//! For two shapes alone, [`manifolds`] says where they touch, and [`time_of_impact`] says when.
//!
//! ```
//! use physics_collision::{Collider, ColliderSet, Placement, Pose, QueryFilter, Ray, Shape, ShapeCast};
//!
//! // A floor, and a crate of 1 m that stands on it. Bad sizes would be refused here.
//! let mut set = ColliderSet::new();
//! let floor = set.insert(Collider::plane(), Placement::fixed(Pose::default()))?;
//! let crate_ = set.insert(Collider::cuboid([1.0; 3]), Placement::moving(Pose::at([0.0, 0.5, 0.0])))?;
//!
//! // A ray from above meets the crate's lid.
//! let (down, everything) = (Ray::new([0.0, 5.0, 0.0], [0.0, -1.0, 0.0]), QueryFilter::new());
//! let hit = set.cast_ray(&down, &everything)?.unwrap();
//! assert_eq!((hit.collider, hit.distance, hit.normal.y), (crate_, 4.0, 1.0));
//!
//! // The next query sees an edit, with no update in between.
//! set.set_pose(crate_, Pose::at([3.0, 0.5, 0.0]))?;
//! assert_eq!(set.cast_ray(&down, &everything)?.unwrap().collider, floor);
//!
//! // A ball slides along the floor, which it only grazes, until it touches the crate.
//! let ball = Shape::sphere(0.5)?;
//! let slide = ShapeCast::new(&ball, Pose::at([0.0, 0.5, 0.0]), [1.0, 0.0, 0.0]).graze(0.001);
//! let hit = set.cast_shape(&slide, &everything)?.unwrap();
//! assert!(hit.collider == crate_ && (hit.distance - 2.0).abs() < 1e-5);
//!
//! // Pushed 10 cm too far, it is told the way back out.
//! let hit = set.overlap(&ball, Pose::at([2.1, 0.5, 0.0]), &everything)?.unwrap();
//! assert!(hit.normal.x == -1.0 && (hit.distance + 0.1).abs() < 1e-5);
//! # Ok::<(), physics_collision::Error>(())
//! ```
//!
//! Units are SI. Points in the world are `f64`, and queries work in `f64` throughout, so they are as exact 100 km
//! from the origin as at it. They take `&self`, so any number of threads can ask at once.
//!
//! The feature `mesh-files`, on by default, adds `MeshFile`, which reads OBJ and STL.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod broad_phase;
mod collider;
mod contacts;
mod geometry;
mod lists;
mod manifold;
#[cfg(feature = "mesh-files")]
mod mesh_file;
mod query;
mod set;
mod shape;
mod sweep;
mod two_shapes;

pub use collider::Collider;
pub use contacts::{ContactEvent, ContactPoint, ContactRef, ContactSet, HitEvent, PairRef, PairRule, Touch};
pub use manifold::{Manifold, ManifoldPoint};
#[cfg(feature = "mesh-files")]
pub use mesh_file::MeshFile;
pub use parry3d;
#[doc(no_inline)]
pub use physics_core::{
    BodyId, BodySet, ColliderId, Combine, Error, IntoPoint, IntoRotation, IntoVector, LocalPose, MassProperties,
    Material, Point, Pose, Result, Rotation, Softness, Vector, math, nalgebra,
};
#[cfg(feature = "mesh-files")]
pub use physics_mesh::MeshFileError;
pub use query::{Hit, QueryFilter, Ray, ShapeCast};
pub use set::{ColliderRef, ColliderSet, Placement};
pub use shape::{Geometry, Shape, Voxels};
pub use sweep::{Impact, Motion};
pub use two_shapes::{manifolds, time_of_impact};

/// The description of a rigid body and its colliders. [`physics_core::Body`] lists its methods.
pub type Body = physics_core::Body<Collider>;

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::broad_phase::{BoxTree, StoredProxy};
    pub use crate::contacts::{Begun, CheckedBody, PairFilter};
    pub use crate::geometry::{Facet, Piece, Separation, visit_pieces};
    pub use crate::manifold::{Manifold, ManifoldPoint, PairCache, Scratch, collide, smooth_seam};
    pub use crate::set::Placed;
    pub use crate::shape::convert::{from_glam, from_glam_pose, to_glam, to_glam_pose, to_glam_rotation};
    pub use crate::sweep::{Impact, Motion, Sweep, time_of_impact};
}
