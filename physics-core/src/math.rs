//! Units and the few geometric types that every crate shares.
//!
//! All quantities are SI, and angles are radians. A point in world space is `f64`. Everything else is `f32`,
//! relative to such a point, so a body 100 km out behaves as it does at the origin.

use nalgebra::{Isometry3, Point3, Quaternion, UnitQuaternion, Vector3};

use crate::internal::Portable;
use crate::keep::Keep;

/// A direction, offset, velocity or force.
pub type Vector = Vector3<f32>;
/// A place in world space, in metres.
pub type Point = Point3<f64>;
/// An attitude.
pub type Rotation = UnitQuaternion<f32>;
/// One frame inside another that is close by, such as a collider's on its body.
pub type LocalPose = Isometry3<f32>;

/// A frame in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub struct Pose {
    /// Where the frame's origin is, in metres.
    pub position: Point,
    /// Turns the frame's axes into the world's.
    pub rotation: Rotation,
}

impl Pose {
    /// A frame at `position`, turned by `rotation`.
    pub fn new(position: impl IntoPoint, rotation: impl IntoRotation) -> Self {
        Self { position: position.into_point(), rotation: rotation.into_rotation() }
    }

    /// A frame at `position` with the world's axes.
    pub fn at(position: impl IntoPoint) -> Self {
        Self::new(position, Rotation::identity())
    }

    /// The world point that has the coordinates `local` in this frame.
    #[inline]
    pub fn to_world(&self, local: impl IntoVector) -> Point {
        self.position + (self.rotation * local.into_vector()).cast::<f64>()
    }

    /// The coordinates of a world point in this frame.
    #[inline]
    pub fn to_local(&self, point: impl IntoPoint) -> Vector {
        self.rotation.inverse_transform_vector(&offset(self.position, point.into_point()))
    }

    /// The world pose of a frame that lies at `local` in this one.
    #[inline]
    pub fn then(&self, local: &LocalPose) -> Self {
        Self { position: self.to_world(local.translation.vector), rotation: self.rotation * local.rotation }
    }

    /// Where `other` lies in this frame.
    #[inline]
    pub fn relative(&self, other: &Self) -> LocalPose {
        LocalPose::from_parts(self.to_local(other.position).into(), self.rotation.inverse() * other.rotation)
    }
}

/// The vector from one world point to another, subtracted before it is rounded.
#[inline]
pub fn offset(from: Point, to: Point) -> Vector {
    Vector::new((to.x - from.x) as f32, (to.y - from.y) as f32, (to.z - from.z) as f32)
}

/// The turn about `turn` by its length in radians, with the same bits on every platform.
pub fn rotation_by(turn: impl IntoVector) -> Rotation {
    let turn = turn.into_vector().cast::<f64>();
    let angle = turn.norm();
    if angle == 0.0 {
        return Rotation::identity();
    }
    let (sin, cos) = libm::sincos(angle / 2.0);
    Rotation::new_unchecked(Quaternion::from_parts(cos as f32, (turn * (sin / angle)).cast()))
}

/// The shortest turn that gives `rotation`: its axis, times its angle in radians.
pub fn turn_of(rotation: Rotation) -> Vector {
    let sin = rotation.imag().norm();
    if sin == 0.0 {
        return Vector::zeros();
    }
    rotation.imag() * (2.0 * f32::angle_of(sin, rotation.w.abs()) / sin).with_sign_of(rotation.w)
}

/// A unit vector at right angles to the unit vector `normal` (Duff et al. 2017).
#[inline]
pub fn perpendicular(normal: Vector) -> Vector {
    let sign = normal.z.sign();
    let a = -1.0 / (sign + normal.z);
    Vector::new(1.0 + sign * normal.x * normal.x * a, sign * normal.x * normal.y * a, -sign * normal.x)
}

/// Anything that can stand for a [`Vector`]: arrays and nalgebra's vectors, in either precision.
pub trait IntoVector {
    /// Converts, rounding if need be.
    fn into_vector(self) -> Vector;
}

/// Anything that can stand for a [`Point`]: arrays and nalgebra's points and vectors, in either precision.
pub trait IntoPoint {
    /// Converts without loss.
    fn into_point(self) -> Point;
}

/// Anything that can stand for a [`Rotation`]: nalgebra's unit quaternions, or an array `[x, y, z, w]`.
pub trait IntoRotation {
    /// Converts. An array is scaled to unit length, and a zero one is refused by whatever receives it.
    fn into_rotation(self) -> Rotation;
}

macro_rules! from_three_numbers {
    ($($source:ty),*) => {$(
        impl IntoVector for $source {
            #[inline]
            fn into_vector(self) -> Vector {
                Vector::new(self[0] as f32, self[1] as f32, self[2] as f32)
            }
        }

        impl IntoPoint for $source {
            #[inline]
            fn into_point(self) -> Point {
                Point::new(self[0] as f64, self[1] as f64, self[2] as f64)
            }
        }
    )*};
}

from_three_numbers!([f32; 3], [f64; 3], Vector3<f32>, Vector3<f64>, Point3<f32>, Point3<f64>);

impl IntoRotation for Rotation {
    #[inline]
    fn into_rotation(self) -> Rotation {
        self
    }
}

impl IntoRotation for UnitQuaternion<f64> {
    fn into_rotation(self) -> Rotation {
        Rotation::new_unchecked(self.into_inner().cast())
    }
}

impl IntoRotation for [f64; 4] {
    fn into_rotation(self) -> Rotation {
        let given = Quaternion::from(self);
        // A rotation that was read from the engine must come back with the same bits.
        let is_unit = (given.norm_squared() - 1.0).abs() < 1e-6;
        Rotation::new_unchecked(if is_unit { given } else { given.normalize() }.cast())
    }
}

impl IntoRotation for [f32; 4] {
    fn into_rotation(self) -> Rotation {
        self.map(f64::from).into_rotation()
    }
}
