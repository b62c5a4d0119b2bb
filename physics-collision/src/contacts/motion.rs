//! The motion cache: what a pair needs to know of a body to tell whether its contact still holds.

use glamx::{Vec3A, Vec4};
use physics_core::internal::lanes::prefetch;
use physics_core::internal::make_room;
use physics_core::{BodySet, Point, RigidBody};

use super::reach::BodyColliders;
use crate::shape::convert::pack;

/// The demand for the cache is a mean over about this many steps.
const MEMORY: f32 = 16.0;

/// Up to about a third of a turn, the angle between two attitudes is at most this times their quaternions' distance.
pub(super) const ANGLE_PER_CHORD: f32 = 2.2;

/// How a body lies, and how it would move.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct BodyMotion {
    pub centre: Point,
    /// Its quaternion, or half its axis of symmetry. Two of either are apart by half the angle between them, or less.
    pub attitude: Vec4,
    /// Its velocity, and then the part of its spin that moves its surfaces, in rad/s.
    pub speeds: Vec4,
    pub is_moving: bool,
    pub is_stopped: bool,
    /// The round in which it was cached.
    round: u32,
}

impl BodyMotion {
    #[inline(always)]
    pub fn of(body: &RigidBody, attached: &BodyColliders, round: u32) -> Self {
        let (attitude, spin) = attached.attitude_and_spin(body);
        let (centre, speeds) = (body.centre_of_mass(), pack(body.velocity()).extend(spin));
        Self { centre, attitude, speeds, is_moving: body.is_moving(), is_stopped: body.is_stopped(), round }
    }
}

/// The moving bodies' motions by body index. They fit in a core's cache where the bodies do not, and change no result.
#[derive(Clone, Default)]
pub(super) struct MotionCache {
    motions: Vec<BodyMotion>,
    round: u32,
    /// How many pairs have lately been examined in a step.
    demand: f32,
}

/// Every body's motion, whether it was cached or not.
pub(super) struct Motions<'a> {
    cached: &'a [BodyMotion],
    round: u32,
    bodies: &'a BodySet,
    attached: &'a [BodyColliders],
}

impl MotionCache {
    /// What was noted since the last [`begin`](Self::begin). No body may have changed since, but by waking.
    pub fn motions<'a>(&'a self, bodies: &'a BodySet, attached: &'a [BodyColliders]) -> Motions<'a> {
        Motions { cached: &self.motions, round: self.round, bodies, attached }
    }

    /// For a body that has changed.
    pub fn forget(&mut self, body: u32) {
        self.motions.get_mut(body as usize).into_iter().for_each(|motion| *motion = BodyMotion::default());
    }

    /// Notes how many pairs a step has examined.
    pub fn note_demand(&mut self, examined: usize) {
        self.demand += (examined as f32 - self.demand) / MEMORY;
    }

    /// Forgets all motions. Returns the round that new ones must bear, and places for those of the `moving` bodies if there
    /// is demand for them. A world at rest examines few pairs, and is spared the time and the memory.
    pub fn begin(&mut self, moving: [&[u32]; 2]) -> (Option<&mut [BodyMotion]>, u32) {
        if self.round == u32::MAX {
            *self = Self::default();
        }
        self.round += 1;
        if self.demand < 0.75 * moving[0].len() as f32 {
            return (None, self.round);
        }
        let last = moving[0].last().max(moving[1].last()).map_or(0, |&last| last as usize);
        let more = (last + 1).saturating_sub(self.motions.len());
        make_room(&mut self.motions, more);
        self.motions.resize(self.motions.len() + more, BodyMotion::default());
        (Some(&mut self.motions), self.round)
    }
}

impl Motions<'_> {
    /// Motions that were not cached are worked out in `room`.
    #[inline(always)]
    pub fn of<'a>(&'a self, [a, b]: [u32; 2], [first, second]: &'a mut [Option<BodyMotion>; 2]) -> [&'a BodyMotion; 2] {
        [self.of_one(a, first), self.of_one(b, second)]
    }

    #[inline(always)]
    fn of_one<'a>(&'a self, body: u32, room: &'a mut Option<BodyMotion>) -> &'a BodyMotion {
        match self.cached(body) {
            Some(motion) => motion,
            None => room.insert(BodyMotion::of(&self.bodies[body], &self.attached[body as usize], self.round)),
        }
    }

    #[inline(always)]
    fn cached(&self, body: u32) -> Option<&BodyMotion> {
        self.cached.get(body as usize).filter(|motion| motion.round == self.round)
    }

    #[inline(always)]
    pub fn centre(&self, body: u32) -> Point {
        self.cached(body).map_or_else(|| self.bodies[body].centre_of_mass(), |motion| motion.centre)
    }

    #[inline(always)]
    pub fn velocity(&self, body: u32) -> Vec3A {
        self.cached(body).map_or_else(|| pack(self.bodies[body].velocity()), |motion| Vec3A::from_vec4(motion.speeds))
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        match self.cached.get(body as usize) {
            Some(motion) => prefetch(std::ptr::from_ref(motion).cast::<u8>()),
            None => {
                self.bodies.prefetch(body);
                prefetch(self.attached.as_ptr().wrapping_add(body as usize));
            }
        }
    }
}
