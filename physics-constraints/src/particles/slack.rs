//! Keeping the forces as they are when the stiffness of rigid rows changes.
//!
//! A rigid row is a spring whose stiffness follows from the solver and the small step. If that were raised under a
//! load, the stretch that the load has made would hold as many times the energy, and throw the load. So what the
//! force no longer explains becomes *slack*: an error that the row ignores, and that is taken out gently.

use super::layout::Loaded;
use super::link::lane_of;
use super::{ElementBlock, Group, SolverParticles};
use crate::lanes::prelude::*;

/// How fast slack moves a body's parts at the most, in m/s.
pub const RELEASE: f32 = 0.3;
/// The last of a link's slack goes with a time constant of this many steps, so that no speed is left.
pub const EASING: f32 = 3.0;
/// The same for an edge, whose slack adds up along the body.
const EDGE_EASING: f32 = 6.0;
/// A body whose slack is all under this strain has none.
const NEGLIGIBLE: f32 = 2e-5;

type EdgeBlocks = Coloured<ElementBlock<2, 1, 3>, 2>;

/// How a solver's rigid rows yield. A row with the response `K` gives by `F h² K` times these under a force `F`.
#[derive(Clone, Copy, Debug)]
pub struct Yielding {
    /// Of an edge.
    pub edges: f32,
    /// Of a link.
    pub links: f32,
    /// The share of their usual stiffness that both have in this step.
    pub stiffness_scale: f32,
}

/// The slack of a batch's edges. The lists are empty if none has any.
#[derive(Default)]
pub(super) struct Slack {
    /// For each edge: by how much it is too long at the start of the step, in m.
    each: Vec<f32>,
    /// By block: how fast that is taken out, in m/s.
    release: Vec<Column>,
    /// For how long it has been, in s.
    time: f32,
}

impl Slack {
    pub fn is_empty(&self) -> bool {
        self.each.is_empty()
    }

    pub fn at_start(&self, item: usize) -> f32 {
        self.each.get(item).copied().unwrap_or(0.0)
    }

    /// Of the edge in this place among the lanes.
    pub fn release(&self, place: u32) -> f32 {
        self.release.get(place as usize / BLOCK).map_or(0.0, |column| column.0[place as usize % BLOCK])
    }

    pub fn now(&self, item: usize, edges: &EdgeBlocks) -> f32 {
        self.at_start(item) - self.release(edges.places()[item]) * self.time
    }

    /// Adds to the slack of an edge of a `group`, for a step of `step` s.
    #[inline]
    fn add(&mut self, item: usize, more: f32, group: &Loaded, step: f32, edges: &mut EdgeBlocks) {
        if self.each.is_empty() {
            self.each.resize(edges.places().len(), 0.0);
            self.release.resize(edges.blocks().len(), Column::default());
        }
        let place = edges.places()[item] as usize;
        let length = &mut edges.blocks_mut()[place / BLOCK].shape[0].0[place % BLOCK];
        let most = if group.step_rate.holds_slack { 0.0 } else { (*length - self.each[item]) * RELEASE / group.extent };
        *length += more;
        self.each[item] += more;
        self.release[place / BLOCK].0[place % BLOCK] = (self.each[item] / (EDGE_EASING * step)).min(most).max(-most);
    }

    pub fn load(&mut self, groups: &[Loaded], stored: &[Group], step: f32, edges: &mut EdgeBlocks) {
        self.each.clear();
        self.release.clear();
        self.time = 0.0;
        for loaded in groups {
            for (item, &slack) in loaded.edges().zip(&stored[loaded.index as usize].slack) {
                self.add(item, slack, loaded, step, edges);
            }
        }
    }

    /// Brings the edges' lengths to what they are `time` s into the step.
    pub fn ease(&mut self, time: f32, edges: &mut EdgeBlocks) {
        let passed = time - std::mem::replace(&mut self.time, time);
        for (block, release) in edges.blocks_mut().iter_mut().zip(&self.release) {
            block.shape[0].0.iter_mut().zip(release.0).for_each(|(length, release)| *length -= release * passed);
        }
    }

    pub fn store(&self, loaded: &Loaded, group: &mut Group, edges: &EdgeBlocks) {
        group.slack.clear();
        if !self.is_empty() {
            group.slack.extend(loaded.edges().map(|item| self.now(item, edges)));
        }
        if group.slack.iter().zip(&group.elements.edges).all(|(slack, edge)| slack.abs() < NEGLIGIBLE * edge.shape[0]) {
            group.slack.clear();
        }
    }
}

impl SolverParticles {
    /// Comes once before a solver's first small step, after any [`split`](Self::split). The rigid rows go on with the
    /// forces that they had, and the ropes' edges leave their blocks for the [`Chains`](super::Chains).
    pub fn take_up(&mut self, yielding: Yielding) {
        let (method, mut link) = ([yielding.edges, yielding.links], 0);
        for place in 0..self.groups.len() {
            let group = &mut self.groups[place];
            let lightest = group.lightest.max(group.step_rate.least_mass);
            (group.method, group.compliance) = (method, self.step * self.step / (lightest * yielding.stiffness_scale));
            // What one solver lets sag another may not. So that the change moves nothing, it waits for other motion.
            let is_new_method = ![method, [0.0; 2]].contains(&group.step_rate.method);
            group.step_rate.holds_slack |= is_new_method;
            let (group, kept) = (*group, group.compliance / group.step_rate.compliance);
            if is_new_method || kept < 1.0 {
                let kept = (!is_new_method).then_some(kept);
                self.slacken_edges(&group, kept, yielding);
                (link..link + group.links).for_each(|item| self.slacken_link(item, &group, kept, yielding));
            }
            link += group.links;
        }
        for group in self.groups.iter().filter(|group| group.is_chain) {
            self.chains.lift(group.first, group.edges(), &mut self.elements.edges, &self.slack);
        }
        self.chains.weigh(&self.velocity);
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
                let length = lane_of(&block.start[1], lane).norm();
                let error = length - block.shape[0].0[lane] + impulse / (self.step * stiffness);
                let explained = if group.is_chain { 0.0 } else { -impulse * self.step * response * yielding.edges };
                let more = error - kept.map_or(explained, |kept| kept * error);
                self.slack.add(item, more, group, self.step * self.steps as f32, edges);
            }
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
        let response = (0..4).map(share).sum::<f32>() + block.host_response[0].0[lane];
        let explained = -impulse * self.step * response * yielding.links;
        let slack = &mut block.slack.0[lane];
        *slack += kept.map_or(explained, |kept| kept * error) - error;
        let release = block.release.0[lane].max(slack.abs() / (EASING * self.step * self.steps as f32));
        block.release.0[lane] = if group.step_rate.holds_slack { 0.0 } else { release };
    }

    /// Whether the edges' lengths at rest change from one substep to the next.
    pub fn is_easing(&self) -> bool {
        !self.slack.is_empty()
    }
}
