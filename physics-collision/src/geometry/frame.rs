//! Rigid frames in `f64`.

use glamx::Vec3A;
use nalgebra::{Matrix3, UnitQuaternion, Vector3};
use physics_core::{Pose, Rotation};

pub(crate) type V = Vector3<f64>;

#[inline(always)]
pub(super) fn widen(vector: impl Into<Vec3A>) -> V {
    let vector: Vec3A = vector.into();
    V::new(vector.x.into(), vector.y.into(), vector.z.into())
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub axes: Matrix3<f64>,
    pub origin: V,
}

impl Frame {
    pub const IDENTITY: Self = Self::at(V::new(0.0, 0.0, 0.0));

    pub const fn at(origin: V) -> Self {
        Self { axes: Matrix3::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0), origin }
    }

    #[inline]
    pub fn new(origin: V, rotation: Rotation) -> Self {
        let rotation = UnitQuaternion::new_normalize(rotation.into_inner().cast::<f64>());
        Self { axes: rotation.to_rotation_matrix().into_inner(), origin }
    }

    #[inline]
    pub fn of(pose: &Pose) -> Self {
        Self::new(pose.position.coords, pose.rotation)
    }

    #[inline(always)]
    pub fn outward(&self, point: V) -> V {
        self.axes * point + self.origin
    }

    #[inline(always)]
    pub fn inward(&self, point: V) -> V {
        self.axes.tr_mul(&(point - self.origin))
    }

    /// The frame that lies at `inner` in this one.
    #[inline]
    pub fn then(&self, inner: &Self) -> Self {
        Self { axes: self.axes * inner.axes, origin: self.outward(inner.origin) }
    }

    /// Where `other` lies in this frame.
    #[inline]
    pub fn relative(&self, other: &Self) -> Self {
        Self { axes: self.axes.transpose() * other.axes, origin: self.inward(other.origin) }
    }
}
