//! Telling whether what was found for a pair still holds.
//!
//! A pair that has hardly moved keeps its patches, whose gaps the solver has carried along. That idea is Box3D's
//! contact recycling, with the distance scaled to the shapes. A pair that is apart needs nothing until it has used up its
//! clearance. Either is left with some slack, and is not even examined again until its bodies have moved by that much.

use glamx::{Mat4, Vec3A, Vec3Swizzles, Vec4};
use physics_constraints::contact::PatchKind;
use physics_core::keep::Keep;
use physics_core::math::offset;

use super::motion::ANGLE_PER_CHORD;
use super::narrow::{Narrow, patch_margin};
use super::{Pair, RelativePose, Role};
use crate::manifold::lesser;
use crate::shape::convert::pack;

/// Patches are kept while the surfaces have moved by less than this share of the smaller collider's size, up to this many m.
const RECYCLE: f32 = 0.1;
const MOST_RECYCLED: f32 = 0.025;

/// How far the surfaces of shapes of this size may move before their patches are found anew, in m.
#[inline(always)]
pub(super) fn recycling_distance(size: f32) -> f32 {
    lesser(RECYCLE * size, MOST_RECYCLED)
}

/// All that a step reads of a calm pair. It is kept apart from the rest, since a large table does not fit in the cache.
#[derive(Clone, Copy, Debug, Default, Keep)]
pub(super) struct Watch {
    pub bodies: [u32; 2],
    /// How much farther the surfaces may move before the pair has to be examined, in m.
    pub slack: f32,
    /// As in the pair. The first counts only while there is slack.
    pub near: bool,
    pub touching: bool,
    /// The kind of its only patch, if that is known.
    #[keep(derived)]
    pub kind: Option<PatchKind>,
}

impl Watch {
    /// With no slack.
    #[inline(always)]
    pub fn new(pair: &Pair) -> Self {
        Self { bodies: pair.bodies, slack: 0.0, near: pair.near, touching: pair.touching, kind: None }
    }

    /// Has the pair examined in the next step. Whatever outdates a pair must call this.
    #[inline(always)]
    pub fn stir(&mut self) {
        self.slack = 0.0;
    }

    /// Takes the bodies' `paces` from the slack, and says whether enough is left for a step in which they may `fall` too.
    #[inline(always)]
    pub fn is_calm(&mut self, paces: &[f32], fall: f32) -> bool {
        let pace = paces[self.bodies[0] as usize] + paces[self.bodies[1] as usize];
        self.slack -= pace;
        self.slack > pace + fall
    }
}

/// How the second body would move against the first in this step.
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

/// How a pair's bodies lie and would move, and what follows from that.
#[derive(Clone, Copy, Default)]
pub(super) struct Sighting {
    pub pose: RelativePose,
    pub approach: Approach,
    /// Whether what was found when the pair was last collided is good for this step too.
    pub holds: bool,
    /// Whether it holds, and the pair can go into the step just as it is.
    pub is_routine: bool,
    /// Whether either body moves, and whether either is asleep or frozen.
    pub moves: bool,
    pub has_stopped: bool,
    /// If it is routine, how much farther the surfaces may move before it can cease to be, in m.
    pub slack: f32,
}

impl Narrow<'_> {
    /// It has no branch, since its outcome cannot be predicted.
    #[inline(always)]
    pub fn examine(&self, pair: &Pair) -> Sighting {
        let mut room = [None; 2];
        let [a, b] = self.motions.of(pair.bodies, &mut room);
        let (travel, between) = (Vec3A::from_vec4(b.speeds - a.speeds) * self.step, offset(a.centre, b.centre));
        let pose = RelativePose { offset: between, attitudes: [a.attitude.into(), b.attitude.into()] };
        let [was_a, was_b] = pair.last_pose.attitudes;
        let shift = pack(between) - pack(pair.last_pose.offset);
        let [shift, first, second, length] =
            lengths(shift, [a.attitude - Vec4::from(was_a), b.attitude - Vec4::from(was_b)], travel);
        let extra = (a.speeds.w * pair.swings[0] + b.speeds.w * pair.swings[1]) * self.step + self.fall;
        let approach = Approach { travel, extra, closing: length + extra };

        let moved = shift + ANGLE_PER_CHORD * (first * pair.swings[0] + second * pair.swings[1]);
        let [spare, most] =
            [[0.5 * patch_margin(pair.size), f32::MAX], [0.0, recycling_distance(pair.size)]][usize::from(pair.near)];
        let (room, freshness) = (pair.clearance - spare - moved, most - moved);
        let is_edited = pair.near & ((pair.is_rich == Some(true)) | pair.is_hooked());
        let holds = (room > approach.closing) & (freshness > 0.0) & !(pair.outdated | is_edited);

        let (moves, has_stopped) = (a.is_moving | b.is_moving, a.is_stopped | b.is_stopped);
        let is_plain = (pair.role != Role::Sensor) & (pair.near | !pair.touching) & moves;
        let asks_more = pair.near & (pair.reports_hits | has_stopped);
        let is_routine = holds & is_plain & !asks_more;
        let slack = [0.0, lesser(room, freshness + self.fall)][usize::from(is_routine)];
        Sighting { pose, approach, holds, is_routine, moves, has_stopped, slack }
    }
}

impl Sighting {
    /// Leaves a pair that cannot touch alone until its bodies have moved by their size. It may then be dropped.
    pub fn shelve(&self, pair: &mut Pair) {
        (pair.last_pose, pair.clearance, pair.outdated) =
            (self.pose, 4.0 * pair.size + 2.0 * self.approach.closing, false);
    }
}

#[inline(always)]
fn lengths(shift: Vec3A, [first, second]: [Vec4; 2], travel: Vec3A) -> [f32; 4] {
    let parts = Mat4::from_cols(shift.xyzz(), first, second, travel.xyzz()).transpose();
    let [x, y, z, w] = [parts.x_axis, parts.y_axis, parts.z_axis, parts.w_axis * Vec4::new(0.0, 1.0, 1.0, 0.0)];
    ((x * x + y * y) + (z * z + w * w)).sqrt().to_array()
}
