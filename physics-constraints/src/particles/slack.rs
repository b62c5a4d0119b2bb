//! Keeping the forces as they are when the stiffness of rigid rows changes.
//!
//! A rigid row is a spring whose stiffness follows from the solver and the small step. If that were raised under a
//! load, the stretch that the load has made would hold as many times the energy, and throw the load. So what the
//! force no longer explains becomes *slack*: an error that the row ignores, and that is taken out gently.
//!
//! A row's damper is sized for its light particles, and hardly calms a heavy load that bounces on it. So under such a
//! load the stretch `e` relaxes into slack `s` all the time: `ṡ = e / τ₁ − s / τ₂`. That is a standard linear solid,
//! which takes energy out of a load of any mass.

use super::layout::Loaded;
use super::link::lane_of;
use super::{ElementBlock, Group, SolverParticles};
use crate::batch::vector;
use crate::lanes::prelude::*;
use physics_core::Vector;

/// How fast slack moves a body's parts at the most, in m/s.
pub const RELEASE: f32 = 0.3;
/// `τ₂` in steps: the last of it goes so slowly that no speed is left.
pub const EASING: f32 = 3.0;
/// `τ₂ / τ₁` under a load that is much heavier than the particles.
const CREEP: f32 = 2.0;
/// The error, in tolerances, from which a group creeps in full. Under it, the dampers are enough.
const LOADED: f32 = 0.25;
/// A body whose slack is all under this strain has none.
const NEGLIGIBLE: f32 = 2e-5;

type EdgeBlocks = Coloured<ElementBlock<2, 1, 3>, 2>;

/// How a solver's rigid rows yield. A row with the response `K` gives by `F h² K` times these under a force `F`.
#[derive(Clone, Copy, Debug)]
pub struct Yielding {
    /// Of an edge. Zero says that a sweep projects each row fully in its turn, with the links last. An edge is then left
    /// with the error that the rows after it make.
    pub edges: f32,
    /// Of a link.
    pub links: f32,
    /// The share of their usual stiffness that both have in this step.
    pub stiffness_scale: f32,
}

/// The slack of a batch's edges, by block. It is empty if none has any.
#[derive(Default)]
pub(super) struct Slack(Vec<SlackBlock>);

#[derive(Clone, Default)]
struct SlackBlock {
    /// In m. It is part of the edges' lengths at rest.
    slack: Column,
    /// `1 / τ₂` and `1 / τ₁`, in 1/s.
    easing: Column,
    relaxation: Column,
}

impl Slack {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn of(&self, item: usize, edges: &EdgeBlocks) -> f32 {
        let place = edges.places()[item] as usize;
        self.0.get(place / BLOCK).map_or(0.0, |block| block.slack.0[place % BLOCK])
    }

    /// Adds to the slack of an edge of a `group`.
    #[inline]
    fn add(&mut self, item: usize, more: f32, group: &Loaded, edges: &mut EdgeBlocks) {
        if self.is_empty() {
            self.0.resize(edges.blocks().len(), SlackBlock::default());
        }
        let place = edges.places()[item] as usize;
        let (own, lane) = (&mut self.0[place / BLOCK], place % BLOCK);
        edges.blocks_mut()[place / BLOCK].shape[0].0[lane] += more;
        own.slack.0[lane] += more;
        own.easing.0[lane] = if group.step_rate.holds_slack { 0.0 } else { group.easing };
        own.relaxation.0[lane] = group.creep * group.easing;
    }

    pub fn load(&mut self, groups: &mut [Loaded], stored: &[Group], step: f32, edges: &mut EdgeBlocks) {
        self.0.clear();
        for loaded in groups {
            let Group { slack, elements, extent, .. } = &stored[loaded.index as usize];
            // Slack adds up along the body, to its extent times the mean strain.
            let parts = slack.iter().zip(&elements.edges).map(|(slack, edge)| [slack.abs(), edge.shape[0]]);
            let [all, length] = parts.fold([0.0, f32::MIN_POSITIVE], |sums, it| [sums[0] + it[0], sums[1] + it[1]]);
            (loaded.easing, loaded.creep) = ((RELEASE / (extent * all / length)).min((EASING * step).recip()), 0.0);
            loaded.edges().zip(slack).for_each(|(item, &slack)| self.add(item, slack, loaded, edges));
        }
    }

    /// Lets `time` s pass, in a small step of `step` s. The particles have these `shifts`.
    pub fn ease(&mut self, [time, step]: [f32; 2], edges: &mut EdgeBlocks, shifts: &[[Quad; 1]]) {
        for (block, own) in edges.blocks_mut().iter_mut().zip(&mut self.0) {
            let mut changes: [f32; BLOCK] = std::array::from_fn(|lane| -own.slack.0[lane] * own.easing.0[lane]);
            if own.relaxation.0 != [0.0; BLOCK] {
                for lane in (0..BLOCK).filter(|&lane| own.relaxation.0[lane] > 0.0) {
                    let [from, to] = block.slots.of(lane).map(|slot| vector(shifts[slot][0]));
                    changes[lane] += block.error(lane, to - from, step) * own.relaxation.0[lane];
                }
            }
            for lane in 0..BLOCK {
                own.slack.0[lane] += changes[lane] * time;
                block.shape[0].0[lane] += changes[lane] * time;
            }
        }
    }

    pub fn store(&self, loaded: &Loaded, group: &mut Group, edges: &EdgeBlocks) {
        group.slack.clear();
        if !self.is_empty() {
            group.slack.extend(loaded.edges().map(|item| self.of(item, edges)));
        }
        if group.slack.iter().zip(&group.elements.edges).all(|(slack, edge)| slack.abs() < NEGLIGIBLE * edge.shape[0]) {
            group.slack.clear();
        }
    }
}

impl ElementBlock<2, 1, 3> {
    /// By how much an edge that has `grown` in this step is longer than its material explains, in m.
    #[inline]
    fn error(&self, lane: usize, grown: Vector, step: f32) -> f32 {
        let length = (lane_of(&self.start[1], lane) + grown).norm();
        length - self.shape[0].0[lane] + self.impulse[0].0[lane] / (step * self.stiffness[0].0[lane])
    }
}

impl SolverParticles {
    /// Comes once before a solver's first small step, after any [`split`](Self::split). The rigid rows go on with the
    /// forces that they had, and the ropes' edges leave their blocks for the [`Chains`](super::Chains).
    pub fn take_up(&mut self, yielding: Yielding) {
        let method = Some([yielding.edges, yielding.links]);
        for place in 0..self.groups.len() {
            let group = &mut self.groups[place];
            let (rate, lightest) = (&mut group.step_rate, group.lightest);
            let compliance = self.step * self.step / (lightest.max(rate.least_mass) * yielding.stiffness_scale);
            // What one solver lets sag another may not. So that the change moves nothing, it waits for other motion.
            let is_new_method = ![method, None].contains(&rate.method);
            rate.holds_slack |= is_new_method;
            if group.edge_count > 0 && !rate.holds_slack {
                let weighed_down = (1.0 - group.mass / self.mass).max(0.0);
                group.creep = CREEP * weighed_down * (rate.error / LOADED).min(1.0);
            }
            let kept = (!is_new_method).then_some((compliance / rate.compliance).min(1.0));
            (group.method, group.compliance) = (method, compliance);
            let group = *group;
            if is_new_method && yielding.edges == 0.0 {
                self.trace_sweep();
            }
            if kept != Some(1.0) || group.creep > 0.0 {
                self.slacken_edges(&group, kept, yielding);
            }
            if kept != Some(1.0) {
                self.slacken_leashes(&group, kept, yielding);
                group.links().for_each(|item| self.slacken_link(item, &group, kept, yielding));
            }
        }
        for group in self.groups.iter().filter(|group| group.is_chain) {
            self.chains.lift(group.first, group.edges(), &mut self.elements.edges, &self.slack);
        }
        self.chains.weigh(&self.velocity);
    }

    /// Finds the error that each edge is left with, if the links and then the edges after it move their particles by
    /// the impulses that they hold. A rope's edges all have their turn at once. Those moves are left in `positions`.
    fn trace_sweep(&mut self) {
        let (moves, step) = (&mut self.positions, self.step);
        moves.clear();
        moves.resize(self.shift.len(), Vector::zeros());
        for (block, lane) in self.links.blocks().iter().flat_map(|block| (0..block.len()).map(move |it| (block, it))) {
            let impulse =
                lane_of(&block.normal, lane) * block.normal_impulse.0[lane] + lane_of(&block.friction_impulse, lane);
            for (slot, weights) in block.slots.of(lane).into_iter().zip(&block.weights) {
                moves[slot] += impulse * (weights.0[lane] * self.shift[slot][0][3] * step);
            }
        }
        let blocks = self.elements.edges.blocks();
        self.left_errors.resize(blocks.len(), Column::default());
        for (block, errors) in blocks.iter().zip(&mut self.left_errors).rev() {
            for lane in 0..block.slots.len() {
                let ([from, to], span) = (block.slots.of(lane), lane_of(&block.start[1], lane));
                let direction = span.try_normalize(0.0).unwrap_or_default();
                errors.0[lane] = direction.dot(&(moves[to] - moves[from]));
                if !self.groups[self.groups.partition_point(|group| group.first <= from) - 1].is_chain {
                    moves[from] -= direction * (block.impulse[0].0[lane] * self.shift[from][0][3] * step);
                    moves[to] += direction * (block.impulse[0].0[lane] * self.shift[to][0][3] * step);
                }
            }
        }
    }

    /// Each row keeps the share `kept` of its error, or with none the error that its force explains.
    fn slacken_edges(&mut self, group: &Loaded, kept: Option<f32>, yielding: Yielding) {
        let edges = &mut self.elements.edges;
        for item in group.edges() {
            let (block, lane) = edges.place(item);
            let (stiffness, impulse) = (block.stiffness[0].0[lane], block.impulse[0].0[lane]);
            let response: f32 = block.slots.of(lane).iter().map(|&slot| self.shift[slot][0][3]).sum();
            let is_rigid = stiffness == f32::INFINITY && block.shape[1].0[lane] == f32::INFINITY;
            if response > 0.0 && (is_rigid || group.is_chain) {
                let error = block.error(lane, Vector::zeros(), self.step);
                let explained = match yielding.edges {
                    _ if kept.is_some() => 0.0,
                    0.0 => self.left_errors[edges.places()[item] as usize / BLOCK].0[lane],
                    _ if group.is_chain => 0.0,
                    factor => -impulse * self.step * response * factor,
                };
                self.slack.add(item, error - kept.map_or(explained, |kept| kept * error), group, edges);
            }
        }
    }

    /// A leash's slack is part of its radius, which shrinks again as its particle comes nearer.
    fn slacken_leashes(&mut self, group: &Loaded, kept: Option<f32>, yielding: Yielding) {
        for item in group.first_leash..group.first_leash + group.leash_count {
            let (block, lane) = self.elements.leashes.place_mut(item);
            let (way, slot, impulse) =
                (lane_of(&block.start[0], lane), block.slots.get(0, lane), block.impulse[0].0[lane]);
            let (error, direction) = (way.norm() - block.shape[6].0[lane], way.try_normalize(0.0).unwrap_or_default());
            let left = match (kept, yielding.edges) {
                _ if impulse == 0.0 => continue,
                (Some(kept), _) => kept * error,
                (None, 0.0) => direction.dot(&self.positions[slot]),
                (None, factor) => -impulse * self.step * self.shift[slot][0][3] * factor,
            };
            block.shape[6].0[lane] += error - left;
        }
    }

    fn slacken_link(&mut self, item: usize, group: &Loaded, kept: Option<f32>, yielding: Yielding) {
        let (block, lane) = self.links.place_mut(item);
        let (error, impulse) = (block.gap.0[lane] + block.slack.0[lane], block.normal_impulse.0[lane]);
        let may_pull = block.least.0[lane] < 0.0;
        if block.is_compliant(lane) || !(may_pull || error < 0.0 || (kept.is_none() && impulse > 0.0)) {
            return;
        }
        let share = |at: usize| block.weights[at].0[lane].powi(2) * self.shift[block.slots.get(at, lane)][0][3];
        let response = (0..4).map(share).sum::<f32>() * (1.0 + block.crowding.0[lane]) + block.host_response[0].0[lane];
        let explained = -impulse * self.step * response * yielding.links;
        let slack = &mut block.slack.0[lane];
        *slack += kept.map_or(explained, |kept| kept * error) - error;
        let release = block.release.0[lane].max(slack.abs() / (EASING * self.step * self.steps as f32));
        block.release.0[lane] = if group.step_rate.holds_slack { 0.0 } else { release };
    }

    /// Lets the slack of the next `time` s come and go.
    pub(super) fn ease(&mut self, time: f32) {
        if !self.slack.is_empty() {
            self.slack.ease([time, self.step], &mut self.elements.edges, &self.shift);
            self.chains.aim(&self.elements.edges, self.time, time);
        }
        for place in (0..self.groups.len()).filter(|&place| self.groups[place].creep > 0.0) {
            let group = &self.groups[place];
            for item in group.links() {
                let (block, lane) = self.links.place(item);
                if block.normal_impulse.0[lane] != 0.0 && !block.is_compliant(lane) {
                    let error = self.gap_of(item) + block.slack_after(lane, self.time);
                    let error = if block.least.0[lane] < 0.0 { error } else { error.min(0.0) };
                    let share = group.creep * time / (EASING * self.step * self.steps as f32);
                    self.links.place_mut(item).0.add_slack(lane, -error * share, self.time);
                }
            }
        }
    }

    /// Whether the edges' lengths at rest change from one substep to the next.
    pub fn is_easing(&self) -> bool {
        !self.slack.is_empty()
    }
}
