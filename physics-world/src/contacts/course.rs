//! What a pair needs to know of a body to tell whether its contact still holds.

use physics_core::internal::lanes::{AHEAD, prefetch};
use physics_core::internal::{BODY_GRAIN, Padded, make_room};
use physics_core::{BodySet, Point, RigidBody, Vector, Workers};

use crate::bodies::Attached;

/// With fewer pairs than this for each body, notes would save too little to be worth their memory.
const PAIRS_PER_BODY: usize = 3;

/// How a body lies, and how it would move.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Course {
    pub centre: Point,
    /// Its quaternion, or half its spindle. Two of either are apart by half the angle between them, or less.
    pub attitude: [f32; 4],
    pub velocity: Vector,
    /// The part of its spin that moves its surfaces, in rad/s.
    pub sway: f32,
    pub is_moving: bool,
    pub is_stopped: bool,
    /// The round in which it was noted.
    round: u32,
}

impl Course {
    #[inline(always)]
    fn of(body: &RigidBody, attached: &Attached, round: u32) -> Self {
        let (mut attitude, mut spin) = (body.rotation().coords, body.angular_velocity());
        if attached.has_spindle() {
            let axis = body.rotation() * attached.spindle;
            (attitude, spin) = ((axis / 2.0).push(0.0), spin.cross(&axis));
        }
        let (centre, velocity) = (body.centre_of_mass(), body.velocity());
        let (is_moving, is_stopped) = (body.is_moving(), body.is_stopped());
        Self { centre, attitude: attitude.into(), velocity, sway: spin.norm(), is_moving, is_stopped, round }
    }
}

/// The awake bodies' courses by body index. They fit in a core's cache where the bodies do not, and change no result.
#[derive(Clone, Default)]
pub(super) struct Notes {
    courses: Vec<Course>,
    round: u32,
    runs: Vec<Padded<()>>,
}

/// Every body's course, whether it was noted or not.
pub(super) struct Courses<'a> {
    noted: &'a [Course],
    round: u32,
    bodies: &'a BodySet,
    attached: &'a [Attached],
}

impl Notes {
    /// Notes the courses, if there are enough `pairs` to make that pay. The body set's lists must be up to date.
    pub fn take<'a>(
        &'a mut self,
        bodies: &'a BodySet,
        attached: &'a [Attached],
        pairs: usize,
        workers: &Workers<'_>,
    ) -> Courses<'a> {
        let awake = bodies.awake();
        let Some(&last) = awake.last().filter(|_| pairs >= PAIRS_PER_BODY * awake.len()) else {
            return Courses { noted: &[], round: 0, bodies, attached };
        };
        if self.round == u32::MAX {
            *self = Self::default();
        }
        self.round += 1;
        let (round, more) = (self.round, (last as usize + 1).saturating_sub(self.courses.len()));
        make_room(&mut self.courses, more);
        self.courses.resize(self.courses.len() + more, Course::default());
        workers
            .for_indices(&mut self.courses, awake, BODY_GRAIN, &mut self.runs, |index, course, ()| {
                bodies.prefetch(index + AHEAD as u32);
                // The stand-in of a soft body has nothing attached, and no pairs.
                if let Some(attached) = attached.get(index as usize) {
                    *course = Course::of(&bodies[index], attached, round);
                }
            })
            .for_each(drop);
        Courses { noted: &self.courses, round, bodies, attached }
    }
}

impl Courses<'_> {
    /// Those that were not noted are worked out in `room`.
    #[inline(always)]
    pub fn of<'a>(&'a self, [a, b]: [u32; 2], [first, second]: &'a mut [Option<Course>; 2]) -> [&'a Course; 2] {
        [self.of_one(a, first), self.of_one(b, second)]
    }

    #[inline(always)]
    fn of_one<'a>(&'a self, body: u32, room: &'a mut Option<Course>) -> &'a Course {
        match self.noted.get(body as usize) {
            Some(course) if course.round == self.round => course,
            _ => room.insert(Course::of(&self.bodies[body], &self.attached[body as usize], self.round)),
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        match self.noted.get(body as usize) {
            Some(course) => prefetch(course),
            None => self.bodies.prefetch(body),
        }
    }
}
