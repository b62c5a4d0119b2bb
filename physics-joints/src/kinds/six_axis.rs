//! The general joint.

use std::f32::consts::PI;

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::{Pose, Result, Vector};

use super::Describe;
use super::ball::check_cone;
use crate::Axis;
use crate::frames::Frames;
use crate::kernel::{Coordinate, Family};
use crate::recipe::Recipe;

/// A joint whose three offsets and three angles are each locked, limited, free or driven. All are locked at first.
///
/// The angle about x is a twist, and is the joint's position. Those about y and z are the parts of the swing, the
/// shortest turn from one x axis to the other. Any angle can spin without end. The twist counts its turns, and so does
/// the angle about y or z if the other of the two is locked.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct SixAxis {
    pub(super) frames: Frames,
    /// Along the first frame's x, y and z, in m.
    pub offsets: [Axis; 3],
    /// About x, y and z, in rad.
    pub angles: [Axis; 3],
    /// The largest angle between the two x axes, in rad.
    pub swing_limit: Option<f32>,
    /// Whether the angles are those of three hinges in series: about x, then about z, and then about y. The middle
    /// one must stay within a quarter turn, where a gimbal locks.
    #[keep(default)]
    pub gimbal: bool,
}

impl SixAxis {
    /// At a frame in the world.
    pub fn new(frame: Pose) -> Self {
        let [x, y] = [Vector::x(), Vector::y()].map(|axis| (frame.rotation * axis, "rotation"));
        Self::with(Frames::crossed(frame.position, x, y))
    }

    /// At a frame on each body.
    pub fn local(first: Pose, second: Pose) -> Self {
        Self::with(Frames::Local([first, second]))
    }

    fn with(frames: Frames) -> Self {
        Self { frames, offsets: [Axis::LOCKED; 3], angles: [Axis::LOCKED; 3], swing_limit: None, gimbal: false }
    }

    /// Says what acts along x, y and z.
    pub fn offsets(self, offsets: [Axis; 3]) -> Self {
        Self { offsets, ..self }
    }

    /// Says what acts about x, y and z.
    pub fn angles(self, angles: [Axis; 3]) -> Self {
        Self { angles, ..self }
    }

    /// Keeps the second x axis within a cone about the first, of this half angle in rad.
    pub fn swing_limit(self, angle: impl Into<Option<f32>>) -> Self {
        Self { swing_limit: angle.into(), ..self }
    }

    /// Makes the angles those of three hinges in series: about x, then about z, and then about y.
    pub fn gimbal(self, gimbal: bool) -> Self {
        Self { gimbal, ..self }
    }
}

impl Describe for SixAxis {
    const MAIN: Coordinate = Coordinate::Twist;

    fn settle(&mut self, check: Check<&str>, _: [Pose; 2]) -> Result<()> {
        check_cone(check, self.swing_limit)?;
        let cone = self.swing_limit.filter(|_| self.gimbal);
        check.that(cone.is_none(), "swing_limit", cone.unwrap_or(0.0), "left out of a gimbal")?;
        self.offsets.iter().chain(&self.angles).try_for_each(|axis| axis.validate(check, "limits"))
    }

    fn recipe(&self, _: &mut [Pose; 2]) -> Recipe {
        let ([x, y, z], [twist, about_y, about_z]) = (self.offsets, self.angles);
        let cone = Axis { limits: self.swing_limit.map(|angle| [0.0, angle]), ..Axis::FREE };
        // Twist and swing are singular where the x axes are opposed. With an angle locked, other coordinates have
        // the same values and no singular pose.
        match (about_y.locked, about_z.locked, self.within_cone(about_y), self.within_cone(about_z)) {
            _ if self.gimbal => Recipe::new(Family::Cardan, &[x, y, z, twist, about_y, about_z]),
            (false, true, Some(about_y), _) => Recipe::new(Family::CardanYx, &[x, y, z, twist, about_y, about_z]),
            (true, false, _, Some(about_z)) => Recipe::new(Family::CardanZx, &[x, y, z, twist, about_y, about_z]),
            (false, false, ..) if twist.locked => {
                Recipe::new(Family::Homokinetic, &[x, y, z, twist, about_y, about_z, cone])
            }
            _ => Recipe::new(Family::Axes, &[x, y, z, twist, about_y, about_z, cone]),
        }
    }
}

impl SixAxis {
    /// The only axis of the swing, with the cone as its limits. Soft limits and the rigid cone cannot be merged.
    fn within_cone(&self, axis: Axis) -> Option<Axis> {
        let Some(cone) = self.swing_limit.filter(|&angle| angle < PI) else { return Some(axis) };
        let limits = axis.limits.unwrap_or([-cone, cone]).map(|limit| limit.clamp(-cone, cone));
        axis.limit_softness.is_none().then_some(Axis { limits: Some(limits), ..axis })
    }
}
