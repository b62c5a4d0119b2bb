//! The ball and socket, with what a ragdoll's shoulder needs.

use std::f32::consts::{PI, TAU};
use std::ops::RangeInclusive;

use physics_core::internal::{Check, Portable};
use physics_core::keep::Keep;
use physics_core::math::{rotation_by, turn_of};
use physics_core::{IntoPoint, IntoRotation, IntoVector, Pose, Result, Rotation, Softness, Vector};

use super::Describe;
use crate::frames::Frames;
use crate::kernel::{Coordinate, Family};
use crate::recipe::Recipe;
use crate::{Axis, Motor};

/// Holds a point of each body together, and lets them turn about it. Its position is the angle of the swing.
///
/// Read the values as fields, and set them with the methods of the same names.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Ball {
    pub(super) frames: Frames,
    /// The largest angle between the two bodies' copies of the axis, in rad.
    pub swing_limit: Option<f32>,
    /// The range of the turn about the axis, once the swing is taken out, in rad.
    pub twist_limits: Option<[f32; 2]>,
    /// How both limits yield, if they are not rigid.
    pub limit_softness: Option<Softness>,
    /// The torque that it takes to turn the joint about each of its three axes, in N m.
    pub friction: f32,
    /// What turns it toward an attitude.
    pub motor: Option<PoseMotor>,
    /// The torque against its spin, in N m s.
    #[keep(default)]
    pub damping: f32,
    /// The inertia of a rotor on each of its three axes, in kg m².
    #[keep(default)]
    pub armature: f32,
}

/// Turns a [`Ball`] toward an attitude, by the shortest way. A target beyond the limits counts as on them.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
#[must_use]
pub struct PoseMotor {
    /// How the second body is to be turned from where the joint's angles are zero, in the first body's axes.
    pub target: Rotation,
    /// How hard it pulls.
    pub spring: Softness,
    /// In N m. It may be infinite.
    pub max_torque: f32,
}

impl PoseMotor {
    /// Pulls toward `target` as hard as `spring` says.
    pub fn new(target: impl IntoRotation, spring: Softness) -> Self {
        Self { target: target.into_rotation(), spring, max_torque: f32::INFINITY }
    }

    /// Caps the torque, in N m.
    pub fn max_torque(self, max_torque: f32) -> Self {
        Self { max_torque, ..self }
    }
}

impl Ball {
    /// At a world point. Its axis is the world's x, until [`along`](Self::along) gives another.
    pub fn new(anchor: impl IntoPoint) -> Self {
        Self::with(Frames::at([anchor.into_point(); 2]))
    }

    /// At a world point, with a world direction for the limits to refer to.
    pub fn along(anchor: impl IntoPoint, axis: impl IntoVector) -> Self {
        Self::with(Frames::along(anchor.into_point(), axis.into_vector()))
    }

    /// At a frame on each body, whose x axes the limits refer to.
    pub fn local(first: Pose, second: Pose) -> Self {
        Self::with(Frames::Local([first, second]))
    }

    fn with(frames: Frames) -> Self {
        Self {
            frames,
            swing_limit: None,
            twist_limits: None,
            limit_softness: None,
            friction: 0.0,
            motor: None,
            damping: 0.0,
            armature: 0.0,
        }
    }

    /// Keeps the second body's axis within a cone about the first's, of this half angle in rad.
    pub fn swing_limit(self, angle: impl Into<Option<f32>>) -> Self {
        Self { swing_limit: angle.into(), ..self }
    }

    /// Keeps the turn about the axis within a range, in rad.
    pub fn twist_limits(self, limits: impl Into<Option<RangeInclusive<f32>>>) -> Self {
        Self { twist_limits: limits.into().map(|limits| limits.into_inner().into()), ..self }
    }

    /// Makes the limits yield.
    pub fn limit_softness(self, softness: impl Into<Option<Softness>>) -> Self {
        Self { limit_softness: softness.into(), ..self }
    }

    /// Sets the torque that it takes to turn the joint, in N m.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the torque against its spin, in N m s.
    pub fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Sets the inertia of a rotor on each of its three axes, in kg m².
    pub fn armature(self, armature: f32) -> Self {
        Self { armature, ..self }
    }

    /// Drives the joint, or with `None` stops driving it.
    pub fn motor(self, motor: impl Into<Option<PoseMotor>>) -> Self {
        Self { motor: motor.into(), ..self }
    }

    fn limited(&self, limits: Option<[f32; 2]>) -> Axis {
        Axis { limits, limit_softness: self.limit_softness, ..Axis::FREE }
    }

    fn turning(&self) -> Axis {
        let motor = self.motor.map(|motor| Motor::servo(0.0, motor.spring).max_force(motor.max_torque));
        Axis::FREE.motor(motor).friction(self.friction).damping(self.damping).armature(self.armature)
    }

    /// The attitude nearest to `target` that the limits allow, in the joint's axes.
    fn within_limits(&self, target: Rotation) -> Rotation {
        let twist = libm::remainderf(2.0 * f32::angle_of(target.i, target.w), TAU);
        let swing = turn_of(target * rotation_by(Vector::x() * -twist));
        let twist = self.twist_limits.map_or(twist, |[low, high]| twist.clamp(low, high));
        rotation_by(swing.cap_magnitude(self.swing_limit.unwrap_or(PI))) * rotation_by(Vector::x() * twist)
    }
}

/// Checks a cone's half angle.
pub(super) fn check_cone(check: Check<&str>, angle: Option<f32>) -> Result<()> {
    let angle = angle.unwrap_or(PI);
    check.that((0.0..=PI).contains(&angle), "swing_limit", angle, "from 0 to π").map(drop)
}

impl Describe for Ball {
    const MAIN: Coordinate = Coordinate::Cone;

    fn settle(&mut self, check: Check<&str>, _: [Pose; 2]) -> Result<()> {
        check_cone(check, self.swing_limit)?;
        self.limited(self.twist_limits).validate(check, "twist_limits")?;
        self.motor.map(|motor| check.rotation("target", motor.target)).transpose()?;
        self.turning().validate(check, "")
    }

    fn recipe(&self, [first, _]: &mut [Pose; 2]) -> Recipe {
        let (held, turning) = (Axis::LOCKED, self.turning());
        let (twist, cone) = (self.limited(self.twist_limits), self.limited(self.swing_limit.map(|angle| [0.0, angle])));
        let recipe = Recipe::new(Family::Round, &[held, held, held, turning, turning, turning, twist, cone]);
        let Some(motor) = self.motor else { return recipe };
        recipe.constant(self.within_limits(first.rotation.inverse() * motor.target * first.rotation).coords.into())
    }
}
