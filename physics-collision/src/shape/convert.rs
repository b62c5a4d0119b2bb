//! Field copies between nalgebra's types and glam's. None renormalises, so a round trip keeps every bit.

use glamx::{Mat3A, Quat, Vec3, Vec3A};
use nalgebra::Quaternion;
use parry3d::math::Pose as ParryPose;
use physics_core::{LocalPose, Rotation, Vector};

/// A vector as parry takes it.
#[inline]
pub fn to_glam(vector: Vector) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

/// A vector from parry.
#[inline]
pub fn from_glam(vector: Vec3) -> Vector {
    Vector::new(vector.x, vector.y, vector.z)
}

/// A rotation as parry takes it.
#[inline]
pub fn to_glam_rotation(rotation: &Rotation) -> Quat {
    Quat::from_array(rotation.coords.into())
}

/// A pose as parry takes it.
#[inline]
pub fn to_glam_pose(pose: &LocalPose) -> ParryPose {
    ParryPose::from_parts(to_glam(pose.translation.vector), to_glam_rotation(&pose.rotation))
}

/// A pose from parry.
#[inline]
pub fn from_glam_pose(pose: &ParryPose) -> LocalPose {
    let rotation = Rotation::new_unchecked(Quaternion::from(pose.rotation.to_array()));
    LocalPose::from_parts(from_glam(pose.translation).into(), rotation)
}

#[inline]
pub(crate) fn pack(vector: Vector) -> Vec3A {
    Vec3A::new(vector.x, vector.y, vector.z)
}

#[inline]
pub(crate) fn unpack(vector: Vec3A) -> Vector {
    Vector::from(vector.to_array())
}

/// A pose with its rotation as a matrix, which is cheaper to apply many times.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub axes: Mat3A,
    pub origin: Vec3A,
}

impl Frame {
    pub const IDENTITY: Self = Self { axes: Mat3A::IDENTITY, origin: Vec3A::ZERO };

    #[inline]
    pub fn new(pose: &LocalPose) -> Self {
        Self { axes: Mat3A::from_quat(to_glam_rotation(&pose.rotation)), origin: pack(pose.translation.vector) }
    }

    #[inline]
    pub fn point(&self, local: Vec3A) -> Vec3A {
        self.axes * local + self.origin
    }

    #[inline]
    pub fn local_direction(&self, direction: Vec3A) -> Vec3A {
        self.axes.transpose() * direction
    }

    #[inline]
    pub fn local_point(&self, point: Vec3A) -> Vec3A {
        self.local_direction(point - self.origin)
    }

    #[inline]
    pub fn inverse(&self) -> Self {
        let axes = self.axes.transpose();
        Self { axes, origin: -(axes * self.origin) }
    }

    /// The frame that lies at `inner` in this one.
    #[inline]
    pub fn then(&self, inner: &Self) -> Self {
        Self { axes: self.axes * inner.axes, origin: self.point(inner.origin) }
    }

    /// Where `other` lies in this frame.
    #[inline]
    pub fn relative(&self, other: &Self) -> Self {
        let back = self.axes.transpose();
        Self { axes: back * other.axes, origin: back * (other.origin - self.origin) }
    }

    pub fn to_parry(self) -> ParryPose {
        let rotation = Rotation::new_normalize(Quaternion::from(Quat::from_mat3a(&self.axes).to_array()));
        ParryPose::from_parts(self.origin.into(), to_glam_rotation(&rotation))
    }
}
