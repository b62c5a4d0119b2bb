//! Joints that tie one motion to another. They hold nothing in place, so each body needs its own hinge or slider.

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::math::offset;
use physics_core::{IntoPoint, IntoVector, Point, Pose, Result};

use super::Describe;
use crate::Axis;
use crate::frames::Frames;
use crate::kernel::{Coordinate, Family};
use crate::recipe::Recipe;

/// Keeps the first body's spin about its axis, plus a ratio times the second's about its own, at zero.
///
/// Spins are taken against the world. Its position is by how much the teeth have slipped, in rad of the first body.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Gear {
    pub(super) frames: Frames,
    /// The second wheel's teeth over the first's. It is negative for a belt or an inner gear.
    pub ratio: f32,
}

impl Gear {
    /// With a world direction for each body's axis.
    pub fn new(first: impl IntoVector, second: impl IntoVector, ratio: f32) -> Self {
        let axes = ([first.into_vector(), second.into_vector()], "axes");
        Self { frames: Frames::World { anchors: [Point::origin(); 2], axes, across: None }, ratio }
    }

    /// About the x axis of a frame on each body.
    pub fn local(first: Pose, second: Pose, ratio: f32) -> Self {
        Self { frames: Frames::Local([first, second]), ratio }
    }

    /// Changes gear.
    pub fn ratio(self, ratio: f32) -> Self {
        Self { ratio, ..self }
    }
}

impl Describe for Gear {
    const MAIN: Coordinate = Coordinate::Mesh;

    fn settle(&mut self, check: Check<&str>, _: [Pose; 2]) -> Result<()> {
        check.finite("ratio", self.ratio).map(drop)
    }

    fn recipe(&self, frames: &mut [Pose; 2]) -> Recipe {
        frames.iter_mut().for_each(|frame| frame.position = Point::origin());
        Recipe::new(Family::Gear, &[Axis::LOCKED]).constant([self.ratio; 4])
    }
}

/// Slides a rack, the first body, past a pinion as that turns. Its position is by how much the teeth have slipped, in m.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct RackAndPinion {
    pub(super) frames: Frames,
    /// How far the rack goes for each rad of the pinion, in m.
    pub radius: f32,
}

impl RackAndPinion {
    /// With the pinion's centre and axle, and the direction in which a right-handed turn sends the rack, all in the
    /// world. The direction is made square to the axle.
    pub fn new(centre: impl IntoPoint, axle: impl IntoVector, direction: impl IntoVector, radius: f32) -> Self {
        let (axle, direction) = ((axle.into_vector(), "axle"), (direction.into_vector(), "axis"));
        Self { frames: Frames::crossed(centre.into_point(), axle, direction), radius }
    }

    /// The pinion turns about the x axis of its frame, and the rack slides along the y axis of its own.
    pub fn local(rack: Pose, pinion: Pose, radius: f32) -> Self {
        Self { frames: Frames::Local([rack, pinion]), radius }
    }
}

impl Describe for RackAndPinion {
    const MAIN: Coordinate = Coordinate::Rack;

    fn settle(&mut self, check: Check<&str>, _: [Pose; 2]) -> Result<()> {
        check.finite("radius", self.radius).map(drop)
    }

    fn recipe(&self, _: &mut [Pose; 2]) -> Recipe {
        Recipe::new(Family::Rack, &[Axis::LOCKED]).constant([self.radius; 4])
    }
}

/// A cord from each body over a fixed pulley. Its position is the first strand plus a ratio times the second.
///
/// Read the values as fields, and set them with the methods of the same names.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Pulley {
    pub(super) frames: Frames,
    /// Where each strand leaves its pulley, in the world.
    pub pulleys: [Point; 2],
    /// By how much the second strand counts. It is 1 at first.
    pub ratio: f32,
    /// What the position is held at, in m. `None` takes it as it is.
    pub length: Option<f32>,
    /// Whether the cord can go slack. At first it can't, and pushes as well as it pulls.
    pub slack: bool,
}

impl Pulley {
    /// From a world point on each body, over these two.
    pub fn new(anchors: [impl IntoPoint; 2], pulleys: [impl IntoPoint; 2]) -> Self {
        Self::with(Frames::at(anchors.map(IntoPoint::into_point)), pulleys.map(IntoPoint::into_point))
    }

    /// From the origin of a frame on each body, over two world points.
    pub fn local(first: Pose, second: Pose, pulleys: [impl IntoPoint; 2]) -> Self {
        Self::with(Frames::Local([first, second]), pulleys.map(IntoPoint::into_point))
    }

    fn with(frames: Frames, pulleys: [Point; 2]) -> Self {
        Self { frames, pulleys, ratio: 1.0, length: None, slack: false }
    }

    /// Makes it a block and tackle, in which the second body is pulled `ratio` times as hard. The length is taken anew.
    pub fn ratio(self, ratio: f32) -> Self {
        Self { ratio, length: self.length.filter(|_| ratio == self.ratio), ..self }
    }

    /// Sets the length, in m.
    pub fn length(self, length: f32) -> Self {
        Self { length: Some(length), ..self }
    }

    /// Lets the cord go slack.
    pub fn slack(self, slack: bool) -> Self {
        Self { slack, ..self }
    }

    pub(crate) fn measure(&self, anchors: [Point; 2]) -> f64 {
        (anchors[0] - self.pulleys[0]).norm() + f64::from(self.ratio) * (anchors[1] - self.pulleys[1]).norm()
    }
}

impl Describe for Pulley {
    const MAIN: Coordinate = Coordinate::Cord;

    fn settle(&mut self, check: Check<&str>, frames: [Pose; 2]) -> Result<()> {
        self.pulleys.iter().try_for_each(|&pulley| check.point("pulleys", pulley).map(drop))?;
        check.positive("ratio", self.ratio)?;
        let now = self.measure(frames.map(|frame| frame.position));
        check.not_negative("length", *self.length.get_or_insert(now as f32)).map(drop)
    }

    fn recipe(&self, _: &mut [Pose; 2]) -> Recipe {
        let length = self.length.unwrap_or(0.0);
        let cord = if self.slack { Axis::FREE.limits(f32::NEG_INFINITY..=length) } else { Axis::LOCKED };
        let mut recipe = Recipe::new(Family::Pulley, &[cord]).constant([length, self.ratio, 0.0, 0.0]);
        recipe.constants[2] = offset(self.pulleys[1], self.pulleys[0]).push(0.0).into();
        recipe
    }
}
