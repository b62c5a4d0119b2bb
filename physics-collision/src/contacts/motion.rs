//! The motion cache: what a pair needs to know of a body to tell whether its contact still holds.

use physics_core::internal::lanes::{AHEAD, prefetch};
use physics_core::internal::{BODY_GRAIN, Padded, make_room};
use physics_core::{BodySet, Point, RigidBody, Vector, Workers};

use super::reach::BodyColliders;

/// With fewer pairs than this for each body, the cache would save too little to be worth its memory.
const PAIRS_PER_BODY: usize = 3;

/// How a body lies, and how it would move.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct BodyMotion {
    pub centre: Point,
    /// Its quaternion, or half its axis of symmetry. Two of either are apart by half the angle between them, or less.
    pub attitude: [f32; 4],
    pub velocity: Vector,
    /// The part of its spin that moves its surfaces, in rad/s.
    pub surface_spin: f32,
    pub is_moving: bool,
    pub is_stopped: bool,
    /// The round in which it was cached.
    round: u32,
}

impl BodyMotion {
    #[inline(always)]
    fn of(body: &RigidBody, attached: &BodyColliders, round: u32) -> Self {
        let (mut attitude, mut spin) = (body.rotation().coords, body.angular_velocity());
        if attached.has_symmetry_axis() {
            let axis = body.rotation() * attached.symmetry_axis;
            (attitude, spin) = ((axis / 2.0).push(0.0), spin.cross(&axis));
        }
        let (centre, velocity) = (body.centre_of_mass(), body.velocity());
        let (is_moving, is_stopped) = (body.is_moving(), body.is_stopped());
        Self { centre, attitude: attitude.into(), velocity, surface_spin: spin.norm(), is_moving, is_stopped, round }
    }
}

/// The awake bodies' motions by body index. They fit in a core's cache where the bodies do not, and change no result.
#[derive(Clone, Default)]
pub(super) struct MotionCache {
    motions: Vec<BodyMotion>,
    round: u32,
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
    /// Motions that are worked out as they are needed.
    pub fn bypass<'a>(&self, bodies: &'a BodySet, attached: &'a [BodyColliders]) -> Motions<'a> {
        Motions { cached: &[], round: 0, bodies, attached }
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
            return self.bypass(bodies, attached);
        };
        if self.round == u32::MAX {
            *self = Self::default();
        }
        self.round += 1;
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
        Motions { cached: &self.motions, round, bodies, attached }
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
        match self.cached.get(body as usize) {
            Some(motion) if motion.round == self.round => motion,
            _ => room.insert(BodyMotion::of(&self.bodies[body], &self.attached[body as usize], self.round)),
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        match self.cached.get(body as usize) {
            Some(motion) => prefetch(motion),
            None => self.bodies.prefetch(body),
        }
    }
}
