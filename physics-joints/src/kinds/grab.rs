//! Dragging a body by a point.

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::{IntoPoint, Point, Pose, Result, Softness};

use super::Describe;
use crate::frames::Frames;
use crate::kernel::{Coordinate, Family};
use crate::recipe::Recipe;
use crate::{Axis, Motor};

/// Pulls a point of the second body toward a target, as a mouse or a hand does. The first is usually the world.
///
/// Read the values as fields, and set them with the methods of the same names.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Grab {
    pub(super) frames: Frames,
    /// In the first body's frame, or the world's. `None` is where the point was grabbed.
    pub target: Option<Point>,
    /// How hard it pulls. The default is 5 Hz, critically damped.
    pub spring: Softness,
    /// In N. It is infinite at first.
    pub max_force: f32,
    /// The torque in N m with which it resists the body's turning. It is zero at first.
    pub friction: f32,
}

impl Grab {
    /// Grabs the body at a world point.
    pub fn new(point: impl IntoPoint) -> Self {
        Self::with(Frames::at([point.into_point(); 2]))
    }

    /// Pulls the origin of a frame on the second body toward that of one on the first.
    pub fn local(first: Pose, second: Pose) -> Self {
        Self::with(Frames::Local([first, second]))
    }

    fn with(frames: Frames) -> Self {
        Self { frames, target: None, spring: Softness::frequency(5.0, 1.0), max_force: f32::INFINITY, friction: 0.0 }
    }

    /// Moves the target.
    pub fn target(self, target: impl IntoPoint) -> Self {
        Self { target: Some(target.into_point()), ..self }
    }

    /// Sets how hard it pulls.
    pub fn spring(self, spring: Softness) -> Self {
        Self { spring, ..self }
    }

    /// Caps the force, in N.
    pub fn max_force(self, max_force: f32) -> Self {
        Self { max_force, ..self }
    }

    /// Resists the body's turning with this torque, in N m.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    fn pull(&self) -> Axis {
        Axis::FREE.motor(Motor::servo(0.0, self.spring).max_force(self.max_force))
    }
}

impl Describe for Grab {
    const MAIN: Coordinate = Coordinate::Distance;

    fn settle(&mut self, check: Check<&str>, _: [Pose; 2]) -> Result<()> {
        self.target.map(|target| check.point("target", target)).transpose()?;
        self.pull().friction(self.friction).validate(check, "")
    }

    fn recipe(&self, [first, _]: &mut [Pose; 2]) -> Recipe {
        first.position = self.target.unwrap_or(first.position);
        let (pull, grip) = (self.pull(), Axis::FREE.friction(self.friction));
        Recipe::new(Family::Round, &[pull, pull, pull, grip, grip, grip])
    }
}
