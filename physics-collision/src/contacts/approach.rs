//! How far the surfaces of two colliders can close in a step.
//!
//! A body's turn `θ` moves a surface by up to `θ` times its swing, in any direction. For a collider at the lever `r` from the
//! centre of mass, most of that is known better: its origin travels by `θ × r`, to within `θ² r / 2`, and only its own extent swings.

use glamx::Vec3A;
use physics_core::math::offset;

use super::Pair;
use super::motion::BodyMotion;
use super::narrow::Narrow;
use crate::manifold::lesser;
use crate::shape::convert::pack;
use crate::shape::portable::PortableVector;

/// Past this many radians in a step, the path of a collider round its body is too far from a straight line.
pub(super) const STRAIGHT_TURN: f32 = 0.5;

/// How the second collider would move against the first in this step.
#[derive(Clone, Copy, Default)]
pub(super) struct Approach {
    pub travel: Vec3A,
    /// What turning and gravity can add to that, in m.
    pub extra: f32,
    /// The most by which the surfaces can close, in m.
    pub closing: f32,
}

impl Approach {
    /// The most by which the surfaces can close along a unit vector from the first to the second, in m.
    #[inline(always)]
    pub fn closing_along(&self, direction: Vec3A) -> f32 {
        self.extra - lesser(self.travel.dot(direction), 0.0)
    }
}

impl Narrow<'_> {
    /// The `travel` and the `extra` of a pair's [`Approach`].
    #[inline(always)]
    pub fn paths(&self, pair: &Pair, [a, b]: [&BodyMotion; 2]) -> (Vec3A, f32) {
        let mut velocity = Vec3A::from_vec4(b.speeds - a.speeds);
        let mut swinging = a.speeds.w * pair.swings[0] + b.speeds.w * pair.swings[1];
        if pair.has_lever {
            let [first, second] = [self.orbit(pair, 0, a), self.orbit(pair, 1, b)];
            (velocity, swinging) = (velocity + (second.0 - first.0), swinging - (first.1 + second.1));
        }
        (velocity * self.step, swinging * self.step + self.fall)
    }

    /// The velocity of one collider's origin round its centre of mass, and how much of its swinging that explains, in m/s.
    #[inline(always)]
    fn orbit(&self, pair: &Pair, side: usize, motion: &BodyMotion) -> (Vec3A, f32) {
        if motion.speeds.w == 0.0 {
            return (Vec3A::ZERO, 0.0);
        }
        let spin = pack(self.bodies[pair.bodies[side]].angular_velocity());
        let lever = pack(offset(motion.centre, self.colliders.placed(pair.colliders[side]).pose.position));
        match spin.length() * self.step {
            turn @ ..STRAIGHT_TURN => {
                (spin.crossed(lever), lesser(lever.length(), pair.swings[side]) * motion.speeds.w * (1.0 - 0.5 * turn))
            }
            _ => (Vec3A::ZERO, 0.0),
        }
    }
}
