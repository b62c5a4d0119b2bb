//! Joints with an axis on each body, which stay at right angles.

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::{IntoPoint, IntoVector, Pose, Result, Softness};

use super::Describe;
use crate::frames::Frames;
use crate::kernel::{Coordinate, Cross, Family};
use crate::recipe::Recipe;
use crate::{Axis, Motor};

const LOCKED: Axis = Axis::LOCKED;

/// A cross that turns about an axis of each body, as in a drive shaft or a gimbal. Its position is the first angle.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Universal {
    pub(super) frames: Frames,
    /// About the first body's axis and about the second's, in rad.
    pub angles: [Axis; 2],
}

impl Universal {
    /// At a world point, with a world direction for each body. The second is made square to the first.
    pub fn new(anchor: impl IntoPoint, first: impl IntoVector, second: impl IntoVector) -> Self {
        let frames =
            Frames::crossed(anchor.into_point(), (first.into_vector(), "axes"), (second.into_vector(), "axes"));
        Self { frames, angles: [Axis::FREE; 2] }
    }

    /// About the x axis of a frame on the first body, and the y axis of one on the second.
    pub fn local(first: Pose, second: Pose) -> Self {
        Self { frames: Frames::Local([first, second]), angles: [Axis::FREE; 2] }
    }

    /// Says what acts about each axis.
    pub fn angles(self, first: Axis, second: Axis) -> Self {
        Self { angles: [first, second], ..self }
    }
}

impl Describe for Universal {
    const MAIN: Coordinate = Coordinate::Cardan(Cross::XY, 0);

    fn settle(&mut self, check: Check<&str>, _: [Pose; 2]) -> Result<()> {
        self.angles.iter().try_for_each(|axis| axis.validate(check, "limits"))
    }

    fn recipe(&self, _: &mut [Pose; 2]) -> Recipe {
        Recipe::new(Family::Cardan, &[LOCKED, LOCKED, LOCKED, self.angles[0], self.angles[1], LOCKED])
    }
}

/// Mounts a wheel, the second body, on a chassis. It slides along a strut, steers about it and spins about its axle.
///
/// Its position is the angle of the spin.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Wheel {
    pub(super) frames: Frames,
    /// The wheel's offset along the strut, in m. It is locked at first.
    pub suspension: Axis,
    /// About the strut, in rad. It is locked at first.
    pub steering: Axis,
    /// About the axle, in rad.
    pub spin: Axis,
}

impl Wheel {
    /// At the wheel's centre, with world directions for the strut and the axle. The axle is made square to the strut.
    pub fn new(centre: impl IntoPoint, strut: impl IntoVector, axle: impl IntoVector) -> Self {
        Self::with(Frames::crossed(centre.into_point(), (strut.into_vector(), "axis"), (axle.into_vector(), "axle")))
    }

    /// The strut is the x axis of a frame on the chassis, and the axle the y axis of one on the wheel.
    pub fn local(chassis: Pose, wheel: Pose) -> Self {
        Self::with(Frames::Local([chassis, wheel]))
    }

    fn with(frames: Frames) -> Self {
        Self { frames, suspension: LOCKED, steering: LOCKED, spin: Axis::FREE }
    }

    /// Carries the wheel on a spring, which is at rest where the offset is zero.
    pub fn suspension(self, spring: Softness) -> Self {
        Self { suspension: self.suspension.motor(Motor::servo(0.0, spring)), ..self }
    }

    /// Keeps the offset along the strut within a range, in m.
    pub fn travel(self, limits: std::ops::RangeInclusive<f32>) -> Self {
        Self { suspension: self.suspension.limits(limits), ..self }
    }

    /// Steers the wheel, usually with a servo.
    pub fn steer(self, motor: Motor) -> Self {
        Self { steering: self.steering.motor(motor), ..self }
    }

    /// Drives the wheel, or with `None` lets it roll.
    pub fn drive(self, motor: impl Into<Option<Motor>>) -> Self {
        Self { spin: self.spin.motor(motor), ..self }
    }

    /// Brakes with this torque, in N m.
    pub fn brake(self, torque: f32) -> Self {
        Self { spin: self.spin.friction(torque), ..self }
    }
}

impl Describe for Wheel {
    const MAIN: Coordinate = Coordinate::Cardan(Cross::XY, 1);

    fn settle(&mut self, check: Check<&str>, _: [Pose; 2]) -> Result<()> {
        [self.suspension, self.steering, self.spin].iter().try_for_each(|axis| axis.validate(check, "limits"))
    }

    fn recipe(&self, _: &mut [Pose; 2]) -> Recipe {
        Recipe::new(Family::Cardan, &[self.suspension, LOCKED, LOCKED, self.steering, self.spin, LOCKED])
    }
}
