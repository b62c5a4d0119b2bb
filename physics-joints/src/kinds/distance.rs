//! Rods, ropes and springs.

use std::ops::RangeInclusive;

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::math::offset;
use physics_core::{IntoPoint, Pose, Result, Softness};

use super::Describe;
use crate::frames::Frames;
use crate::kernel::{Coordinate, Family};
use crate::recipe::Recipe;
use crate::{Axis, Motor};

/// Acts along the line between a point of each body. Its position is their distance.
///
/// It is a rod, or with [softness](crate::JointBuilder::softness) a spring. With limits it is a rope, with softness
/// too a bungee, and with a motor a winch. To have a spring between hard stops, give the length after the limits.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Distance {
    pub(super) frames: Frames,
    /// What it holds while [`span`](Self::span) is locked, in m. `None` takes the distance as it is.
    pub length: Option<f32>,
    /// What acts along the line.
    pub span: Axis,
}

impl Distance {
    /// From a world point on the first body to one on the second.
    pub fn new(first: impl IntoPoint, second: impl IntoPoint) -> Self {
        Self { frames: Frames::at([first.into_point(), second.into_point()]), length: None, span: Axis::LOCKED }
    }

    /// Between the origins of a frame on each body.
    pub fn local(first: Pose, second: Pose) -> Self {
        Self { frames: Frames::Local([first, second]), length: None, span: Axis::LOCKED }
    }

    /// Holds this length, in m.
    pub fn length(self, length: f32) -> Self {
        Self { length: Some(length), span: Axis { locked: true, ..self.span }, ..self }
    }

    /// Lets the distance be anywhere in a range, in m.
    pub fn limits(self, limits: RangeInclusive<f32>) -> Self {
        Self { span: self.span.limits(limits), ..self }
    }

    /// Makes the limits yield.
    pub fn limit_softness(self, softness: impl Into<Option<Softness>>) -> Self {
        Self { span: self.span.limit_softness(softness), ..self }
    }

    /// Drives the distance, or with `None` stops driving it.
    pub fn motor(self, motor: impl Into<Option<Motor>>) -> Self {
        Self { span: self.span.motor(motor), ..self }
    }

    /// Sets the force that it takes to change the distance, in N.
    pub fn friction(self, friction: f32) -> Self {
        Self { span: self.span.friction(friction), ..self }
    }
}

impl Describe for Distance {
    const MAIN: Coordinate = Coordinate::Distance;

    fn settle(&mut self, check: Check<&str>, [first, second]: [Pose; 2]) -> Result<()> {
        check.not_negative("length", *self.length.get_or_insert(offset(first.position, second.position).norm()))?;
        self.span.validate(check, "limits")?;
        let limits = self.span.limits.unwrap_or_default();
        check.that(limits[1] >= 0.0, "limits", limits, "a range that a distance can be in").map(drop)
    }

    fn recipe(&self, _: &mut [Pose; 2]) -> Recipe {
        // A line of no length has no direction, so all three are held.
        if self.length == Some(0.0) && self.span == Axis::LOCKED {
            return Recipe::new(Family::Round, &[Axis::LOCKED; 3]);
        }
        // Points may pass through each other, which a lower limit of zero would stop.
        let limits = self.span.limits.map(|[low, high]| [if low > 0.0 { low } else { f32::NEG_INFINITY }, high]);
        Recipe::new(Family::Distance, &[Axis { limits, ..self.span }]).constant([self.length.unwrap_or(0.0); 4])
    }
}
