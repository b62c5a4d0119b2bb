//! Finds the points at which geoms might touch within the step.

use physics_core::Vector;
use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::algebra::{along, onto, times, vector};
use super::rows::{FORESIGHT, NEARLY, is_reached};
use super::segments::{Nearest, Segments};
use crate::plan::{Geom, Test};
use crate::state::SLOTS;
use crate::sweep::{LONGEST_SWING, MOST_ADVANCES};

/// Geoms may close at twice the top speed, and at this many m/s more, which allows for the constraints' own work.
const SPARE_SPEED: f32 = 0.5;
/// Two capsules lie along each other, and touch at both ends of their overlap, within the angle with this cosine.
const PARALLEL: f32 = 0.995;

/// A point of a pair that is near in some lanes. The normal runs from the first geom to the second.
#[derive(Clone, Copy)]
pub(super) struct Candidate<S: Token> {
    /// Its loads are the last step's, to start from.
    pub touch: Touch<S>,
    pub is_near: Mask<S>,
    pub gap: Wide<S>,
    /// Its row if it has no friction, and else its first block, once some lane needs it.
    pub constraint: Option<usize>,
}

/// A pair of solids whose bounds are near. Its points take long to find, so that waits until its speed could close the gap.
#[derive(Clone, Copy)]
pub(super) struct Deferred<S: Token> {
    pair: usize,
    /// A bit for each lane in which it is near, and has no points yet.
    waiting: u64,
    /// Between its bounds, from the first to the second.
    normal: V3<S>,
    gap: Wide<S>,
}

/// A [`Touch`](crate::state::Touch) in lanes. Those with no force have none.
#[derive(Clone, Copy)]
pub(super) struct Touch<S: Token> {
    pub key: usize,
    pub point: V3<S>,
    pub normal: V3<S>,
    pub force: V3<S>,
    pub torque: V3<S>,
}

impl<S: Token> Touch<S> {
    #[inline(always)]
    pub fn empty(lanes: Lanes<S>, key: usize) -> Self {
        Self { key, point: lanes.zeros(), normal: lanes.zeros(), force: lanes.zeros(), torque: lanes.zeros() }
    }
}

/// How far a box reaches from its centre along a unit vector.
#[inline(always)]
fn extent<S: Token>(axes: &[V3<S>; 3], half_edges: &Vector, direction: V3<S>) -> Wide<S> {
    let V3([x, y, z]) = onto(axes, direction);
    x.abs() * half_edges.x + y.abs() * half_edges.y + z.abs() * half_edges.z
}

impl<S: Token> Pack<'_, S> {
    #[inline(never)]
    pub(super) fn collide(&mut self) {
        self.candidates.clear();
        self.deferred.clear();
        self.solids.begin_step();
        stage!(self, {
            let (lanes, plan, live) = (self.lanes, self.plan, self.live_mask());
            for (capsule, geom) in self.capsules.iter_mut().zip(&plan.geoms) {
                let placed = &self.placements[geom.node];
                *capsule = [placed.origin + placed.turn(&geom.centre), placed.turn(&geom.axis)];
            }
            // No gap is below a spare lane's margin.
            let margin = live.select((self.top_speed * 2.0 + SPARE_SPEED) * self.step, lanes.splat(f32::NEG_INFINITY));
            self.margin = margin;
            for (index, pair) in plan.pairs.iter().enumerate() {
                let ([a, b], key) = (pair.geoms, index * SLOTS);
                let (first, second) = (&plan.geoms[a], &plan.geoms[b]);
                let apart = self.capsules[b][0] - self.capsules[a][0];
                if matches!(pair.test, Test::Rounds | Test::Solids | Test::Detailed { .. }) {
                    let reach = margin + (first.size() + second.size());
                    if (apart.dot(apart).simd_lt(reach * reach) & live).any_true() {
                        self.collide_capsules(index, margin);
                    }
                    continue;
                }
                let ([centre, axis], normal) = (self.capsules[b], self.capsules[a][1]);
                let (height, slant) = (apart.dot(normal), axis.dot(normal) * second.half_length);
                let is_near = (height - slant.abs() - second.radius).simd_lt(margin);
                if !is_near.any_true() {
                    continue;
                }
                match pair.test {
                    Test::PlaneRound => {
                        for (slot, side) in
                            [1.0, -1.0].into_iter().take(1 + usize::from(second.half_length > 0.0)).enumerate()
                        {
                            let (end, gap) = (
                                centre + times(axis, side * second.half_length),
                                height + slant * side - second.radius,
                            );
                            let point = end - normal.scaled(gap * 0.5 + second.radius);
                            self.add_candidate(key + slot, gap.simd_lt(margin), point, normal, gap);
                        }
                    }
                    Test::PlaneBox => {
                        let (axes, half) = (self.box_axes(second), second.half_edges);
                        for slot in 0..8 {
                            let corner =
                                Vector::from_fn(|side, _| if slot >> side & 1 == 0 { half[side] } else { -half[side] });
                            let corner = along(&axes, vector(lanes, &corner));
                            let gap = height + corner.dot(normal);
                            let point = centre + corner - normal.scaled(gap * 0.5);
                            self.add_candidate(key + slot, gap.simd_lt(margin), point, normal, gap);
                        }
                    }
                    _ => {
                        let gap = height - extent(&self.box_axes(second), &second.half_edges, normal);
                        self.collide_solids(index, (is_near & gap.simd_lt(margin)).to_bitmask());
                    }
                }
            }
        });
        self.recall_forces(0);
    }

    /// Finds the points of the deferred pairs that the estimated velocities bring within reach.
    #[inline(never)]
    pub(super) fn collide_deferred(&mut self) {
        let known = self.candidates.len();
        stage!(self, {
            for index in 0..self.deferred.len() {
                let Deferred { pair, waiting, normal, gap } = self.deferred[index];
                if waiting == 0 {
                    continue;
                }
                let [a, b] = self.plan.pairs[pair].geoms;
                let (first, second, middle) = (self.plan.geoms[a].node, self.plan.geoms[b].node, self.capsules[b][0]);
                let (own, other) = (&self.motions[first], &self.motions[second]);
                let velocity =
                    other.at(middle - self.placements[second].origin) - own.at(middle - self.placements[first].origin);
                let speed = velocity.dot(normal)
                    - (other.angular - own.angular).cross(normal).norm() * self.plan.geoms[b].size();
                let due = waiting & is_reached(self.lanes, self.step, gap, speed).to_bitmask();
                self.deferred[index].waiting &= !due;
                self.collide_solids(pair, due);
            }
        });
        if self.candidates.len() > known {
            self.recall_forces(known);
            self.candidates.sort_by_key(|candidate| candidate.touch.key / SLOTS);
        }
    }

    #[inline(always)]
    fn box_axes(&self, geom: &Geom) -> [V3<S>; 3] {
        let (placed, [x, y, z]) = (&self.placements[geom.node], &geom.box_axes);
        [placed.turn(x), placed.turn(y), placed.turn(z)]
    }

    /// Takes the greatest of the capsules' gap and those of the boxes along the normals of their faces.
    #[inline(always)]
    fn defer(&mut self, pair: usize, is_near: Mask<S>, apart: V3<S>, mut normal: V3<S>, mut gap: Wide<S>) {
        let geoms = self.plan.pairs[pair].geoms.map(|geom| &self.plan.geoms[geom]);
        let axes = [self.box_axes(geoms[0]), self.box_axes(geoms[1])];
        for (own, other) in [(0, 1), (1, 0)] {
            for (side, &axis) in axes[own].iter().enumerate() {
                let ahead = apart.dot(axis);
                let own_gap =
                    ahead.abs() - extent(&axes[other], &geoms[other].half_edges, axis) - geoms[own].half_edges[side];
                normal = axis.or(ahead.simd_gt(self.lanes.splat(0.0)), -axis).or(own_gap.simd_gt(gap), normal);
                gap = self.lanes.max(own_gap, gap);
            }
        }
        let is_near = is_near & gap.simd_lt(self.margin);
        self.deferred.push(Deferred { pair, waiting: is_near.to_bitmask(), normal, gap });
        if self.last_step.simd_lt(self.lanes.splat(self.step)).any_true() {
            let middle = self.capsules[self.plan.pairs[pair].geoms[1]][0];
            let speed = self.old_velocity(geoms, [middle; 2]).dot(normal);
            self.note_passage(geoms[1], is_near, gap, speed);
        }
    }

    /// Of a point of the second geom, against one of the first.
    #[inline(always)]
    fn old_velocity(&self, [first, second]: [&Geom; 2], [own, other]: [V3<S>; 2]) -> V3<S> {
        self.old_motions[second.node].at(other - self.placements[second.node].origin)
            - self.old_motions[first.node].at(own - self.placements[first.node].origin)
    }

    /// No contact has watched over the start of a substep that is longer than the last. It was too long if geoms that now
    /// part at this speed may have passed through each other in that time.
    #[inline(always)]
    fn note_passage(&mut self, second: &Geom, is_near: Mask<S>, gap: Wide<S>, speed: Wide<S>) {
        let (lanes, zero) = (self.lanes, self.lanes.splat(0.0));
        let travel = speed * lanes.max(-self.last_step + self.step, zero) * 0.5;
        self.note_strain(lanes.only(is_near, travel / (lanes.max(gap, zero) + second.radius)));
    }

    #[inline(always)]
    fn add_candidate(&mut self, key: usize, is_near: Mask<S>, point: V3<S>, normal: V3<S>, gap: Wide<S>) {
        if is_near.any_true() {
            let touch = Touch { point, normal, ..Touch::empty(self.lanes, key) };
            self.candidates.push(Candidate { touch, is_near, gap, constraint: None });
        }
    }

    #[inline(always)]
    fn collide_capsules(&mut self, index: usize, margin: Wide<S>) {
        let (lanes, pair) = (self.lanes, &self.plan.pairs[index]);
        let (first, second) = (&self.plan.geoms[pair.geoms[0]], &self.plan.geoms[pair.geoms[1]]);
        let ([centre, axis], [other_centre, other_axis]) = (self.capsules[pair.geoms[0]], self.capsules[pair.geoms[1]]);
        let halves = [lanes.splat(first.half_length), lanes.splat(second.half_length)];
        let (segments, radii) = (Segments { lanes, axes: [axis, other_axis], halves }, first.radius + second.radius);
        let (apart, cos) = (other_centre - centre, axis.dot(other_axis));
        let mut nearest = segments.nearest(apart, None);
        let mut is_wanted = (nearest.distance - radii).simd_lt(margin) & self.live_mask();
        if !is_wanted.any_true() {
            return;
        } else if !matches!(pair.test, Test::Rounds) {
            return self.defer(index, is_wanted, apart, nearest.normal, nearest.distance - radii);
        }

        // As in `sweep`, the contact is taken from where the second capsule would meet the first.
        let (own, other) = (centre + axis.scaled(nearest.at[0]), other_centre + other_axis.scaled(nearest.at[1]));
        let (velocity, first_normal) = (self.old_velocity([first, second], [own, other]), nearest.normal);
        self.note_passage(second, is_wanted, nearest.distance - radii, velocity.dot(first_normal));
        let (path, mut gone, mut is_going) = (times(velocity, FORESIGHT * self.step), lanes.splat(0.0), is_wanted);
        for _ in 0..MOST_ADVANCES {
            let (gap, closing) = (nearest.distance - radii, -nearest.normal.dot(path));
            is_going &= gap.simd_gt(lanes.splat(NEARLY)) & (closing * (-gone + 1.0)).simd_gt(gap);
            if !is_going.any_true() {
                break;
            }
            gone += lanes.only(is_going, gap / closing);
            nearest = segments.nearest(apart + path.scaled(gone), None);
        }
        let lead = path.scaled(gone);
        let is_hit =
            gone.simd_gt(lanes.splat(0.0)) & (nearest.distance - radii).simd_lt(-nearest.normal.dot(path - lead));
        if is_hit.any_true() {
            let swing = lanes.only(is_hit, first_normal.cross(nearest.normal).norm());
            self.ask_for_pace(swing * (1.0 / (LONGEST_SWING * self.step)), 1.0);
        }
        for slot in 0..3 {
            let Nearest { at: [s, t], normal, distance } = nearest;
            let gap = distance - radii + lanes.max(-normal.dot(lead), lanes.splat(0.0));
            let is_near = gap.simd_lt(margin) & is_wanted;
            // The point stays with the second capsule, unless only the first can move.
            let point = match second.node {
                0 => centre + axis.scaled(s) + normal.scaled(gap * 0.5 + first.radius),
                _ => other_centre + other_axis.scaled(t) - normal.scaled(gap * 0.5 + second.radius),
            };
            self.add_candidate(index * SLOTS + slot, is_near, point, normal, gap);
            if slot == 0 {
                is_wanted = is_near & cos.abs().simd_gt(lanes.splat(PARALLEL));
            }
            if slot == 2 || first.half_length * second.half_length == 0.0 || !is_wanted.any_true() {
                return;
            }
            nearest = segments.nearest(apart + lead, Some(if slot == 0 { halves[1] } else { -halves[1] }));
        }
    }

    /// Hands each of the last step's loads to the same point, or to the nearest where a manifold's have no fixed order.
    /// It passes over the candidates before `first`.
    #[inline(never)]
    fn recall_forces(&mut self, first: usize) {
        stage!(self, {
            let (lanes, mut rest) = (self.lanes, &mut self.candidates[first..]);
            for last in &self.touches {
                let pair = last.key / SLOTS;
                let is_ordered = matches!(self.plan.pairs[pair].test, Test::PlaneRound | Test::PlaneBox | Test::Rounds);
                let keys = if is_ordered { last.key..last.key + 1 } else { pair * SLOTS..(pair + 1) * SLOTS };
                let passed = rest.iter().take_while(|it| it.touch.key < keys.start).count();
                rest = &mut rest[passed..];
                let count = rest.iter().take_while(|it| it.touch.key < keys.end).count();
                let (mut least, mut nearest) = (lanes.splat(f32::MAX), lanes.splat(-1.0));
                for (slot, own) in rest[..count].iter().enumerate() {
                    let apart = own.touch.point - last.point;
                    let is_nearer = own.is_near & apart.dot(apart).simd_lt(least);
                    least = is_nearer.select(apart.dot(apart), least);
                    nearest = is_nearer.select(lanes.splat(slot as f32), nearest);
                }
                for (slot, own) in rest[..count].iter_mut().enumerate() {
                    let is_heir = nearest.simd_eq(lanes.splat(slot as f32));
                    own.touch.force += last.force.or(is_heir, lanes.zeros());
                    own.touch.torque += last.torque.or(is_heir, lanes.zeros());
                }
            }
        })
    }
}
