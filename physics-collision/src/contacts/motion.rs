//! The motion cache: what a pair needs to know of a body to tell whether its contact still holds.

use glamx::{Vec3A, Vec4};
use physics_core::internal::lanes::{AHEAD, prefetch};
use physics_core::internal::{BODY_GRAIN, Padded, make_room};
use physics_core::{BodySet, Point, RigidBody, Workers};

use super::reach::BodyColliders;
use crate::shape::convert::{pack, to_glam_rotation};

/// With fewer pairs than this for each body, the cache would save too little to be worth its memory.
const PAIRS_PER_BODY: usize = 3;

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
    fn of(body: &RigidBody, attached: &BodyColliders, round: u32) -> Self {
        let attitude = match attached.has_symmetry_axis() {
            true => attached.half_axis(body).extend(0.0),
            false => to_glam_rotation(&body.rotation()).into(),
        };
        let (centre, speeds) = (body.centre_of_mass(), pack(body.velocity()).extend(attached.surface_spin(body)));
        Self { centre, attitude, speeds, is_moving: body.is_moving(), is_stopped: body.is_stopped(), round }
    }
}

/// The awake bodies' motions by body index. They fit in a core's cache where the bodies do not, and change no result.
#[derive(Clone, Default)]
pub(super) struct MotionCache {
    motions: Vec<BodyMotion>,
    round: u32,
    is_filled: bool,
    runs: Vec<Padded<()>>,
}

/// Every body's motion, whether it was cached or not.
pub(super) struct Motions<'a> {
    cached: &'a [BodyMotion],
    round: u32,
    bodies: &'a BodySet,
    attached: &'a [BodyColliders],
}

impl MotionCache {
    /// What [`fill`](Self::fill) last gave. No body may have changed since.
    pub fn last_filled<'a>(&'a self, bodies: &'a BodySet, attached: &'a [BodyColliders]) -> Motions<'a> {
        Motions { cached: if self.is_filled { &self.motions } else { &[] }, round: self.round, bodies, attached }
    }

    /// Caches the motions, if there are enough `pairs` to make that pay. The body set's lists must be up to date.
    pub fn fill<'a>(
        &'a mut self,
        bodies: &'a BodySet,
        attached: &'a [BodyColliders],
        pairs: usize,
        workers: &Workers<'_>,
    ) -> Motions<'a> {
        let awake = bodies.awake();
        let Some(&last) = awake.last().filter(|_| pairs >= PAIRS_PER_BODY * awake.len()) else {
            self.is_filled = false;
            return self.last_filled(bodies, attached);
        };
        if self.round == u32::MAX {
            *self = Self::default();
        }
        (self.round, self.is_filled) = (self.round + 1, true);
        let (round, more) = (self.round, (last as usize + 1).saturating_sub(self.motions.len()));
        make_room(&mut self.motions, more);
        self.motions.resize(self.motions.len() + more, BodyMotion::default());
        workers
            .for_indices(&mut self.motions, awake, BODY_GRAIN, &mut self.runs, |index, motion, ()| {
                bodies.prefetch(index + AHEAD as u32);
                // The stand-in of a soft body has nothing attached, and no pairs.
                if let Some(attached) = attached.get(index as usize) {
                    *motion = BodyMotion::of(&bodies[index], attached, round);
                }
            })
            .for_each(drop);
        self.last_filled(bodies, attached)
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
