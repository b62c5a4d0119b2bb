//! Weighted particles against a rigid body or against other particles: contacts and attachments.

use super::surface::{Form, SurfaceColumns};
use crate::contact::WORLD;
use crate::lanes::Block;
use crate::lanes::prelude::*;
use physics_core::Vector;
use physics_core::internal::Portable;
use physics_core::keep::Keep;

/// What is at the far end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
pub enum Side {
    /// A rigid body's index, or [`WORLD`].
    Body(u32),
    /// The particles after the first `own` are those of the group with this index, which may be the same one.
    #[allow(missing_docs)]
    Group { index: u32, own: u8 },
}

/// One row along a normal, with friction across it. It holds for one step.
///
/// Its gap grows by the normal times the weighted sum of the particles' travel, less the body's.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
pub struct Link {
    /// Names the features that meet, so that the next step's link can inherit from this one.
    pub key: [u32; 4],
    /// What the particles meet.
    pub side: Side,
    /// Indices in their groups. No two with a weight are the same particle.
    pub particles: [u32; 4],
    /// Zero for unused corners. The far side's are negative.
    pub weights: [f32; 4],
    /// A unit vector.
    pub normal: Vector,
    /// From the body's centre of mass, in m.
    pub arm: Vector,
    /// At the start of the step, and at its end once that is solved, in m.
    pub gap: f32,
    /// An overlap that no load explains, which is taken out gently, in m.
    pub slack: f32,
    /// How fast the slack is taken out, in m/s.
    pub release: f32,
    /// The overlap beyond that which counts as an error of one, in m.
    pub tolerance: f32,
    /// Coulomb's coefficient.
    pub friction: f32,
    /// Whether it pulls as well as pushes, at a point that turns with the body.
    pub attached: bool,
    /// The place of its far side's other properties among its group's surfaces, or [`Link::PLAIN`].
    pub surface: u32,
    /// On the near side at the end of the last step, in N.
    pub force: Vector,
    /// On the near side, averaged over the step, in N.
    pub mean_force: Vector,
}

impl Link {
    /// The `surface` of a link that is a plane with friction, and no more.
    pub const PLAIN: u32 = u32::MAX;

    /// Whether it is between particles that are apart, and only waits for a touch. Most such links never act.
    #[inline]
    pub(super) fn is_waiting(&self) -> bool {
        matches!(self.side, Side::Group { .. }) && self.gap > self.tolerance && self.force == Vector::zeros()
    }

    /// The rigid body at the far end, or [`WORLD`].
    #[inline]
    pub fn body(&self) -> u32 {
        if let Side::Body(body) = self.side { body } else { WORLD }
    }
}

/// Links side by side.
#[derive(Clone, Default)]
pub struct LinkBlock {
    /// Their particles. Unused corners have slot 0.
    pub slots: Slots<4>,
    /// How many corners are in use: one, or all.
    pub(super) corners: usize,
    /// Whether their bodies move.
    pub(super) hosted: bool,
    /// Whether any link meets a smaller share of its particles than their elements do, and by what part of it each
    /// one's response is greater for that.
    pub(super) is_crowded: bool,
    pub(super) crowding: Column,
    /// For links between particles that began apart and idle: the gap in m within which they have to be swept.
    pub(super) waking_gap: Option<f32>,
    /// Whether all are so far from touching that the sweeps pass them over for now.
    pub(super) is_dormant: bool,
    pub(super) form: Form,
    /// It is only storage in a plain block.
    pub(super) surface: Option<Box<SurfaceColumns>>,
    /// Their places among the [`Hosts`](super::Hosts).
    pub hosts: Slots<1>,
    /// As in [`Link`].
    pub weights: [Column; 4],
    /// As in [`Link`].
    pub normal: [Column; 3],
    pub(super) gap: Column,
    pub(super) slack: Column,
    pub(super) release: Column,
    /// Zero, or minus infinity for a link that can pull.
    pub least: Column,
    /// As in [`Link`].
    pub friction: Column,
    /// The change of speed that a unit impulse gives the link's share of the body: along the normal, and at most
    /// across it.
    pub host_response: [Column; 2],
    /// Along the normal, over one small step.
    pub normal_impulse: Column,
    /// Across the normal, over one small step.
    pub friction_impulse: [Column; 3],
    /// The impulse since the start of the step.
    pub total: [Column; 3],
    /// As in [`Link`].
    pub arm: [Column; 3],
    /// The impulse and the moment that the bodies have yet to get, negated.
    pub(super) owed: [[Column; 3]; 2],
}

impl Block<4> for LinkBlock {
    const COLOURS: usize = 128;
    const GROUNDED_LAST: bool = false;
    const MIXES_CLASSES: bool = false;
    const GRAIN: usize = 24;

    #[inline]
    fn assign(&mut self, slots: &Slots<4>, _: &[u32; BLOCK]) {
        self.slots = *slots;
    }
}

impl LinkBlock {
    /// How many lanes a sweep has to take: those that are used, or none while all are far from touching.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty, reason = "no block is empty")]
    pub fn len(&self) -> usize {
        if self.is_dormant { 0 } else { self.slots.len() }
    }

    /// The weighted sum of the vectors in the particles' records, and that of the numbers with the weights squared.
    #[inline(always)]
    pub fn blend<S: Token>(&self, lanes: Lanes<S>, records: impl Records<1>) -> (V3<S>, Wide<S>) {
        let (mut sum, mut response) = (lanes.zeros(), lanes.splat(0.0));
        for corner in 0..self.corners.min(4) {
            let (weight, (vector, number)) =
                (lanes.load(&self.weights[corner]), self.slots.read(lanes, records, corner));
            sum += vector.scaled(weight);
            response += number * weight * weight;
        }
        (sum, if self.is_crowded { response + response * lanes.load(&self.crowding) } else { response })
    }

    /// Adds `amount`, times each particle's weight and the number in its record, to the vector there.
    #[inline(always)]
    pub fn push<S: Token>(&self, lanes: Lanes<S>, records: Exclusive<'_, 1>, amount: V3<S>) {
        // Most links only wait for a touch that may come, so it pays to take the others one by one.
        let mut busy = (!amount.dot(amount).simd_eq(lanes.splat(0.0))).to_bitmask();
        if busy == 0 {
            return;
        }
        let mut amounts = [[0.0; 4]; BLOCK];
        lanes.scatter(
            amount.and(lanes.splat(0.0)),
            #[inline(always)]
            |lane, quad| amounts[lane] = quad,
        );
        while busy != 0 {
            let lane = (lanes.first() + busy.trailing_zeros() as usize) % BLOCK;
            busy &= busy - 1;
            for corner in 0..self.corners.min(4) {
                records.add(&self.slots, corner, lane, amounts[lane], self.weights[corner].0[lane]);
            }
        }
    }

    /// The gaps, once the particles have `moved` in `time` seconds and the bodies by `host_shift`.
    #[inline(always)]
    pub fn gap<S: Token>(&self, lanes: Lanes<S>, mut moved: V3<S>, host_shift: Shared<'_, 2>, time: f32) -> Wide<S> {
        if self.hosted {
            let turn = V3::of(host_shift.read(lanes, &self.hosts, 0, 1));
            moved -= V3::of(host_shift.read(lanes, &self.hosts, 0, 0)) + turn.cross(lanes.v3(&self.arm));
        }
        let (slack, released) = (lanes.load(&self.slack), lanes.load(&self.release) * time);
        lanes.load(&self.gap) + (slack - lanes.clamp(slack, -released, released)) + lanes.v3(&self.normal).dot(moved)
    }

    /// Raises the hosts' responses to what their inertias and the arms have become. A link that took its body for
    /// heavier than it is would overshoot in every sweep. None is lowered, which would stiffen a link under its load.
    #[inline(always)]
    pub(super) fn weigh_hosts<S: Token>(&mut self, lanes: Lanes<S>, shares: Shared<'_, 3>) {
        let part = |part: usize| V3::of(shares.read(lanes, &self.hosts, 0, part));
        let (mass, diagonal, beside) = (part(0), part(1), part(2));
        let (normal, arm) = (lanes.v3(&self.normal), lanes.v3(&self.arm));
        let (lever, sum) = (arm.cross(normal), |V3([x, y, z]): V3<S>| x + y + z);
        let along = mass.dot(squares(normal)) + diagonal.dot(squares(lever)) + beside.dot(products(lever));
        let all = sum(mass) + sum(diagonal) * arm.dot(arm) - diagonal.dot(squares(arm)) - beside.dot(products(arm));
        let before = lanes.load_all(&self.host_response);
        lanes.store_all(&mut self.host_response, [lanes.max(before[0], along), lanes.max(before[1], all - along)]);
    }

    /// The slack that is left in a lane after `time` seconds, in m.
    #[inline]
    pub(super) fn slack_after(&self, lane: usize, time: f32) -> f32 {
        let (slack, released) = (self.slack.0[lane], self.release.0[lane] * time);
        slack - slack.min(released).max(-released)
    }

    /// Adds to the slack that a lane has after `time` seconds, in m.
    pub(super) fn add_slack(&mut self, lane: usize, more: f32, time: f32) {
        let slack = self.slack_after(lane, time) + more;
        self.slack.0[lane] = slack + (self.release.0[lane] * time).with_sign_of(slack);
    }

    /// The velocity of the bodies' surfaces at the links. `hosts` are the bodies' velocities and shifts.
    #[inline(always)]
    pub fn host_velocity<S: Token>(&self, lanes: Lanes<S>, [velocity, _]: [Shared<'_, 2>; 2]) -> V3<S> {
        let mut sum = match self.surface() {
            Some(surface) if surface.slides => lanes.v3(&surface.velocity),
            _ => lanes.zeros(),
        };
        if self.hosted {
            let spin = V3::of(velocity.read(lanes, &self.hosts, 0, 1));
            sum += V3::of(velocity.read(lanes, &self.hosts, 0, 0)) + spin.cross(lanes.v3(&self.arm));
        }
        sum
    }

    /// Notes that the particles got `impulse` in this sweep, so that [`Hosts::react`](super::Hosts::react) can give
    /// the bodies its opposite. Every sweep must note something for every link.
    #[inline(always)]
    pub fn owe<S: Token>(&mut self, lanes: Lanes<S>, impulse: V3<S>) {
        let total = lanes.v3(&self.total) + impulse;
        lanes.store_all(&mut self.total, total.0);
        if self.hosted {
            let moment = lanes.v3(&self.arm).cross(impulse);
            lanes.store_all(&mut self.owed[0], impulse.0);
            lanes.store_all(&mut self.owed[1], moment.0);
        }
    }

    /// The impulse that the links hold.
    #[inline(always)]
    pub fn held<S: Token>(&self, lanes: Lanes<S>) -> V3<S> {
        lanes.v3(&self.normal).scaled(lanes.load(&self.normal_impulse)) + lanes.v3(&self.friction_impulse)
    }

    /// Makes the links hold `normal_impulse` and `friction_impulse`, as far as they can. Returns the change of the impulse.
    #[inline(always)]
    pub fn hold<S: Token>(&mut self, lanes: Lanes<S>, normal_impulse: Wide<S>, friction_impulse: V3<S>) -> V3<S> {
        let before = self.held(lanes);
        let (normal_impulse, friction_impulse) = self.within_bounds(lanes, normal_impulse, friction_impulse);
        lanes.store(&mut self.normal_impulse, normal_impulse);
        lanes.store_all(&mut self.friction_impulse, friction_impulse.0);
        self.held(lanes) - before
    }

    /// As much of `normal_impulse` and `friction_impulse` as the links could hold.
    #[inline(always)]
    pub fn within_bounds<S: Token>(
        &self,
        lanes: Lanes<S>,
        normal_impulse: Wide<S>,
        friction_impulse: V3<S>,
    ) -> (Wide<S>, V3<S>) {
        let normal = lanes.v3(&self.normal);
        let mut normal_impulse = lanes.max(normal_impulse, lanes.load(&self.least));
        let mut friction_impulse = friction_impulse - normal.scaled(friction_impulse.dot(normal));
        let mut size = friction_impulse.norm();
        if let Some(surface) = self.surface() {
            normal_impulse = lanes.min(normal_impulse, lanes.load(&surface.most));
            if surface.has_grain {
                // The step is taken where the ellipse of friction is a disc, so sliding loses the most that it can.
                let (grain, ratio) = (lanes.v3(&surface.grain), lanes.load(&surface.grain_ratio));
                let (held, asked) = (grain.dot(lanes.v3(&self.friction_impulse)), grain.dot(friction_impulse));
                let (across, along) = (friction_impulse - grain.scaled(asked), held + (asked - held) * ratio * ratio);
                friction_impulse = across + grain.scaled(along);
                size = (across.dot(across) + along * along / (ratio * ratio)).sqrt();
            }
        }
        let most = normal_impulse.abs() * lanes.load(&self.friction);
        let friction_impulse = friction_impulse.scaled(size.simd_gt(most).select(most / size, lanes.splat(1.0)));
        (normal_impulse, friction_impulse)
    }
}

#[inline(always)]
fn squares<S: Token>(V3([x, y, z]): V3<S>) -> V3<S> {
    V3([x * x, y * y, z * z])
}

/// What multiplies the entries beside the diagonal in a quadratic form.
#[inline(always)]
fn products<S: Token>(V3([x, y, z]): V3<S>) -> V3<S> {
    V3([x * (y + y), x * (z + z), y * (z + z)])
}

/// One lane of three columns.
#[inline]
pub(super) fn lane_of(columns: &[Column; 3], lane: usize) -> Vector {
    Vector::new(columns[0].0[lane], columns[1].0[lane], columns[2].0[lane])
}

#[inline]
pub(super) fn set_lane(columns: &mut [Column; 3], lane: usize, value: Vector) {
    (0..3).for_each(|axis| columns[axis].0[lane] = value[axis]);
}
