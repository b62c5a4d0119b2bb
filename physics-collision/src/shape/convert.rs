//! Field copies between nalgebra's types and glam's. None renormalises, so a round trip keeps every bit.

use glamx::{Mat3A, Quat, Vec3, Vec3A, Vec3Swizzles, Vec4};
use nalgebra::Quaternion;
use parry3d::math::Pose as ParryPose;
use physics_core::{LocalPose, Rotation, Vector};

use super::portable::PortableVector;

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

/// Where the x, y and z axes point after a rotation. glam's own takes three times as many instructions.
#[inline(always)]
pub(crate) fn axes_of(rotation: &Rotation) -> Mat3A {
    axes_of_quaternion(to_glam_rotation(rotation).into())
}

#[inline(always)]
fn axes_of_quaternion(quaternion: Vec4) -> Mat3A {
    let about = Vec3A::from_vec4(quaternion);
    let (twice, squares) = (about + about, about * (about + about));
    let diagonal = 1.0 - (squares.yxx() + squares.zzy());
    let (even, odd) = (about.xyx() * twice.yzz(), twice.zxy() * quaternion.w);
    let (sums, differences) = (even + odd, even - odd);
    Mat3A::from_cols(
        Vec3A::new(diagonal.x, sums.x, differences.z),
        Vec3A::new(differences.x, diagonal.y, sums.y),
        Vec3A::new(sums.z, differences.y, diagonal.z),
    )
}

/// The axes of the rotation `to`, as the rotation `from` sees them. Equal ones give exactly the identity.
#[inline(always)]
pub(crate) fn relative_axes(from: &Rotation, to: &Rotation) -> Mat3A {
    let (from, to) = (Vec4::from(to_glam_rotation(from)), Vec4::from(to_glam_rotation(to)));
    let (first, second) = (Vec3A::from_vec4(from), Vec3A::from_vec4(to));
    let about = (second * from.w - first * to.w) - first.crossed(second);
    let products = from * to;
    axes_of_quaternion(about.extend((products.x + products.y) + (products.z + products.w)))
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
        Self { axes: axes_of(&pose.rotation), origin: pack(pose.translation.vector) }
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
