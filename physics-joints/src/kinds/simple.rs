//! Joints that leave one axis free, or none.

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::{IntoPoint, IntoVector, Pose, Result};

use super::Describe;
use crate::Axis;
use crate::axis::one_axis;
use crate::frames::Frames;
use crate::kernel::{Coordinate, Family};
use crate::recipe::Recipe;

const LOCKED: Axis = Axis::LOCKED;

/// Lets the second body turn about an axis of the first: a door, an axle, an elbow.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Hinge {
    pub(super) frames: Frames,
    /// Right-handed about the axis, in rad, over any number of turns.
    pub angle: Axis,
}

impl Hinge {
    /// Through a world point and along a world direction. The angle starts at zero.
    pub fn new(anchor: impl IntoPoint, axis: impl IntoVector) -> Self {
        Self { frames: Frames::along(anchor.into_point(), axis.into_vector()), angle: Axis::FREE }
    }

    /// About the x axis of a frame on each body.
    pub fn local(first: Pose, second: Pose) -> Self {
        Self { frames: Frames::Local([first, second]), angle: Axis::FREE }
    }
}

one_axis!(Hinge.angle, "rad", "N m");

impl Describe for Hinge {
    const MAIN: Coordinate = Coordinate::Twist;

    fn settle(&mut self, check: Check<&str>, _: [Pose; 2]) -> Result<()> {
        self.angle.validate(check, "limits")
    }

    fn recipe(&self, _: &mut [Pose; 2]) -> Recipe {
        Recipe::new(Family::Axes, &[LOCKED, LOCKED, LOCKED, self.angle, LOCKED, LOCKED])
    }
}

/// Lets the second body slide along an axis of the first, without turning: a drawer, a piston, a lift.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Slider {
    pub(super) frames: Frames,
    /// Along the axis, in m.
    pub offset: Axis,
}

impl Slider {
    /// Through a world point and along a world direction. The offset starts at zero.
    pub fn new(anchor: impl IntoPoint, axis: impl IntoVector) -> Self {
        Self { frames: Frames::along(anchor.into_point(), axis.into_vector()), offset: Axis::FREE }
    }

    /// Along the x axis of a frame on each body.
    pub fn local(first: Pose, second: Pose) -> Self {
        Self { frames: Frames::Local([first, second]), offset: Axis::FREE }
    }
}

one_axis!(Slider.offset, "m", "N");

impl Describe for Slider {
    const MAIN: Coordinate = Coordinate::Offset(0);

    fn settle(&mut self, check: Check<&str>, _: [Pose; 2]) -> Result<()> {
        self.offset.validate(check, "limits")
    }

    fn recipe(&self, _: &mut [Pose; 2]) -> Recipe {
        Recipe::new(Family::Round, &[self.offset, LOCKED, LOCKED, LOCKED, LOCKED, LOCKED])
    }
}

/// Welds two bodies together. Unlike two colliders on one body, it can yield, break, and report its load.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Fixed {
    pub(super) frames: Frames,
}

impl Fixed {
    /// Holds the bodies as they are. The torque is reported about the world point `anchor`.
    pub fn new(anchor: impl IntoPoint) -> Self {
        Self { frames: Frames::at([anchor.into_point(); 2]) }
    }

    /// Holds a frame on each body together.
    pub fn local(first: Pose, second: Pose) -> Self {
        Self { frames: Frames::Local([first, second]) }
    }
}

impl Describe for Fixed {
    const MAIN: Coordinate = Coordinate::Distance;

    fn settle(&mut self, _: Check<&str>, _: [Pose; 2]) -> Result<()> {
        Ok(())
    }

    fn recipe(&self, _: &mut [Pose; 2]) -> Recipe {
        Recipe::new(Family::Round, &[LOCKED; 6])
    }
}
