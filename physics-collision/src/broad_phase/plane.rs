//! Planes have no box, so they are kept beside the trees.

use nalgebra::Vector3;
use physics_core::{Pose, Vector};

use super::Aabb;

/// The points `p` with `normal · p ≤ offset + margin`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plane {
    pub collider: u32,
    pub normal: Vector3<f64>,
    pub offset: f64,
    /// In metres.
    pub margin: f64,
}

impl Plane {
    pub fn new(collider: u32, pose: &Pose) -> Self {
        let normal = (pose.rotation * Vector::y()).cast::<f64>();
        Self { collider, normal, offset: normal.dot(&pose.position.coords), margin: 0.0 }
    }

    #[inline]
    pub fn reaches(&self, aabb: &Aabb) -> bool {
        let lowest = |axis: usize| {
            let corner = if self.normal[axis] > 0.0 { aabb.min[axis] } else { aabb.max[axis] };
            self.normal[axis] * f64::from(corner)
        };
        lowest(0) + lowest(1) + lowest(2) <= self.offset + self.margin
    }
}
