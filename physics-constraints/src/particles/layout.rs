//! The particles of a batch, and the integrators that every solver borrows for them.

use super::slack::Slack;
use super::surface::Form;
use super::{Chains, ElementBlock, ElementBlocks, Gas, Hosts, LinkBlock, StepRate};
use crate::batch::{SolverBodies, quad, vector};
use crate::each_kind;
use crate::lanes::prelude::*;
use physics_core::{Vector, Workers};

/// The fewest particles that are worth handing to another thread.
const GRAIN: usize = 16_384;
/// No step is cut into more small steps, however long it is.
const MOST_STEPS: f32 = 16_384.0;
/// An element that rings through more radians than this in a small step is softened, so that it stays stable.
const MOST_ANGLE: f32 = 1.2;

/// The particles of one island, by slot. Slot 0 is a particle that nothing moves, and so are those
/// that fill the records up to whole columns.
#[derive(Default)]
pub struct SolverParticles {
    /// In m/s, and then the inverse mass.
    pub velocity: Vec<[Quad; 1]>,
    /// The travel since the start of the step in m, and then the inverse of the mass that each constraint meets.
    pub shift: Vec<[Quad; 1]>,
    /// The constraints within groups.
    pub elements: ElementBlocks,
    /// The ropes' edges, for a solver that has [taken them up](Self::take_up).
    pub chains: Chains,
    /// The contacts and attachments.
    pub links: Coloured<LinkBlock, 4>,
    /// The bodies that those name.
    pub hosts: Hosts,
    /// The length of a small step, in s.
    pub step: f32,
    /// How many of them make a substep.
    pub count: u32,
    /// Whether the solver takes the small steps itself. If not, the particles are moved along with the bodies.
    pub own_steps: bool,
    /// How far the particles have been carried since the start of the step, in s.
    pub time: f32,
    /// In m/s².
    pub(super) acceleration: Vec<[Quad; 1]>,
    /// The share of each part of the velocity that damping takes in a small step. It is empty if there is no damping.
    losses: Vec<[Quad; 1]>,
    /// The slots that a fluid holds back, each with its velocity at the start of the step and then its drag in 1/s.
    pub(super) drags: Vec<(usize, Quad)>,
    /// At the start of the step, each in its own group's frame.
    pub(super) start: Vec<Vector>,
    /// The square of the angular frequency at which each rings.
    pub(super) ringing: Vec<f32>,
    pub(super) groups: Vec<Loaded>,
    /// Those of the groups, each with the slot of its first particle, and then some that are only kept for storage.
    pub(super) gases: Vec<(usize, Gas)>,
    pub(super) gases_used: usize,
    pub(super) positions: Vec<Vector>,
    pub(super) steps: u32,
    pub(super) slack: Slack,
    /// Storage, by slot.
    pub(super) counts: Vec<[f32; 2]>,
    /// Storage, by block of edges.
    pub(super) left_errors: Vec<Column>,
    /// The mass of all that can move in the island, in kg.
    pub(super) mass: f32,
    /// Whether any link has to be laid anew as things move, and whether they have moved since.
    pub(super) links_follow: bool,
    pub(super) has_moved: bool,
    /// Whether the hosts' inertias have changed since the links were weighed.
    has_turned: bool,
    /// When the waiting links are next looked at, in s.
    pub(super) next_watch: f32,
}

/// A group in a batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Loaded {
    pub index: u32,
    /// The slot of its first particle.
    pub first: usize,
    pub len: usize,
    pub damping: f32,
    /// The highest angular frequency of its particles, in rad/s.
    pub frequency: f32,
    pub step_rate: StepRate,
    /// The places of its first edge and its first link among the batch's, and how many of each it has.
    pub first_edge: usize,
    pub edge_count: usize,
    pub first_link: usize,
    /// The same for its leashes.
    pub first_leash: usize,
    pub leash_count: usize,
    pub link_count: usize,
    pub is_chain: bool,
    /// The mass of its lightest particle, in kg.
    pub lightest: f32,
    /// Its whole mass, in kg.
    pub mass: f32,
    /// The share of its edges' slack that is taken out in a second.
    pub easing: f32,
    /// The slack that a steady load makes in its rigid rows, over their stretch.
    pub creep: f32,
    /// What its step rate remembers of this solve, once that is accepted.
    pub compliance: f32,
    pub method: Option<[f32; 2]>,
}

impl Loaded {
    pub fn edges(&self) -> std::ops::Range<usize> {
        self.first_edge..self.first_edge + self.edge_count
    }

    pub fn links(&self) -> std::ops::Range<usize> {
        self.first_link..self.first_link + self.link_count
    }
}

impl SolverParticles {
    /// Whether the batch has none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// The highest angular frequency of any elastic element, in rad/s.
    pub fn frequency(&self) -> f32 {
        self.groups.iter().map(|group| group.frequency).fold(0.0, f32::max)
    }

    /// Cuts each of `substeps` substeps into as many small steps as the particles need, if the stiffest element is to
    /// ring through at most `angle` radians in each. The forces that the constraints hold become impulses.
    pub fn set_small_steps(&mut self, substeps: u32, substep: f32, angle: f32) {
        let rates = self.groups.iter().map(|group| group.step_rate.wanted(group.frequency / angle));
        let count = (rates.fold(0.0, f32::max) * substep - 0.01).ceil();
        self.count = count.min(MOST_STEPS / substeps as f32).max(1.0) as u32;
        (self.steps, self.own_steps) = (self.count * substeps, true);
        self.set_step(substep / self.count as f32);
        self.hosts.each.iter_mut().for_each(|host| host.pushed = host.pushed.map(|force| force * substep));
        for group in &mut self.groups {
            group.step_rate.stiffness_share = (MOST_ANGLE / (group.frequency * self.step)).min(1.0).powi(2);
        }
        if self.frequency() * self.step > MOST_ANGLE {
            let (step, ringing) = (self.step, &self.ringing);
            each_kind!([ref mut kind = self.elements] kind.blocks_mut().iter_mut().for_each(|block| block.soften(step, ringing)));
        }
    }

    /// Sets the small step's length in s. The constraints' impulses are scaled, so that they stay the same forces.
    pub fn set_step(&mut self, step: f32) {
        let scale = step / std::mem::replace(&mut self.step, step);
        self.losses.clear();
        for group in self.groups.iter().filter(|group| group.damping > 0.0) {
            self.losses.resize(self.velocity.len(), Default::default());
            let loss = -libm::expm1f(-group.damping * step);
            for slot in (group.first..group.first + group.len).filter(|&slot| self.velocity[slot][0][3] > 0.0) {
                self.losses[slot] = [[loss; 4]];
            }
        }
        each_kind!([ref mut kind = self.elements] {
            kind.blocks_mut().iter_mut().flat_map(|block| &mut block.impulse).for_each(|impulse| impulse.scale(scale));
        });
        for block in self.links.blocks_mut() {
            block
                .friction_impulse
                .iter_mut()
                .chain([&mut block.normal_impulse])
                .for_each(|impulse| impulse.scale(scale));
        }
    }

    /// Begins the small steps of a substep. [`Hosts::watch`] has come before the bodies' velocities were integrated.
    pub fn begin_substep(&mut self, bodies: &SolverBodies) {
        self.hosts.take_over(bodies, self.count);
        self.ease(self.step * self.count as f32);
        (self.has_moved, self.has_turned) = (true, true);
    }

    /// Ends them. The bodies have yet to be advanced.
    pub fn end_substep(&mut self, bodies: &mut SolverBodies, workers: &Workers<'_>) {
        self.chains.hand_back(&mut self.elements.edges);
        self.hosts.hand_back(bodies, self.step * self.count as f32, workers);
    }

    /// Lays the links' planes anew, if anything has moved. That is the first thing in a small step.
    pub fn follow_links(&mut self, workers: &Workers<'_>) {
        self.watch_links(workers);
        if !std::mem::take(&mut self.has_moved) || !self.links_follow {
            return;
        }
        let (simd, shift, poses, step) = (workers.simd(), Shared::reading(&self.shift), self.hosts.poses(), self.step);
        self.links.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for block in blocks.iter_mut() {
                    for lanes in Lanes::covering(token, if block.follows() { block.len() } else { 0 }) {
                        block.follow(lanes, shift, poses, step);
                    }
                }
            });
        });
    }

    /// Keeps the links' responses true to hosts that have turned, and to arms that have been laid anew.
    fn weigh_links(&mut self, workers: &Workers<'_>) {
        let has_turned = std::mem::take(&mut self.has_turned);
        if !(has_turned || self.links_follow) || !self.hosts.any_movable() || self.hosts.shares.is_empty() {
            return;
        }
        let (simd, shares) = (workers.simd(), Shared::reading(&self.hosts.shares));
        self.links.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for block in blocks.iter_mut() {
                    let has_changed = block.hosted && block.form != Form::Anchor && (has_turned || block.follows());
                    for lanes in Lanes::covering(token, if has_changed { block.len() } else { 0 }) {
                        block.weigh_hosts(lanes, shares);
                    }
                }
            });
        });
    }

    /// [Follows the links](Self::follow_links), and adds a small step of gravity, forces, pressure, drag and damping to
    /// the velocities.
    pub fn integrate_velocities(&mut self, workers: &Workers<'_>) {
        self.follow_links(workers);
        self.weigh_links(workers);
        let step = self.step;
        if !self.losses.is_empty() {
            combine::<true>(&mut self.velocity, &self.losses, 1.0, workers);
        }
        for &(slot, start) in &self.drags {
            let [now] = &mut self.velocity[slot];
            *now = quad(vector(*now).lerp(&vector(start), (start[3] * step).min(1.0)), now[3]);
        }
        add_vectors(&mut self.velocity, &self.acceleration, step, workers);
        for (first, gas) in &self.gases[..self.gases_used] {
            let slots = self.groups.iter().find(|group| group.first == *first).map_or(0, |group| group.len);
            let now = self.start[*first..][..slots].iter().zip(&self.shift[*first..]);
            self.positions.clear();
            self.positions.extend(now.map(|(start, &[shift])| start + vector(shift)));
            let velocities = &mut self.velocity[*first..];
            gas.apply_pressure(&self.positions, |particle, force| {
                let [velocity] = &mut velocities[particle];
                *velocity = quad(vector(*velocity) + force * (velocity[3] * step), velocity[3]);
            });
        }
        self.hosts.integrate_velocities();
    }

    /// Moves the particles and their hosts for a small step at their velocities.
    pub fn drift(&mut self, workers: &Workers<'_>) {
        add_vectors(&mut self.shift, &self.velocity, self.step, workers);
        self.hosts.drift(self.step);
        (self.time, self.has_moved) = (self.time + self.step, true);
        if !self.own_steps {
            self.ease(self.step);
        }
    }
}

impl<const N: usize, const R: usize, const P: usize> ElementBlock<N, R, P> {
    /// Softens the elements whose `ringing` a `step` cannot resolve.
    fn soften(&mut self, step: f32, ringing: &[f32]) {
        for lane in 0..if N > 1 { self.len() } else { 0 } {
            let highest = self.slots.of(lane).iter().map(|&slot| ringing[slot]).fold(0.0, f32::max);
            let share = (MOST_ANGLE * MOST_ANGLE / (highest * step * step)).min(1.0);
            self.stiffness.iter_mut().for_each(|stiffness| stiffness.0[lane] *= share);
        }
    }
}

/// `to += from · scale` for the vector of every record. The number after it stays.
pub fn add_vectors(to: &mut [[Quad; 1]], from: &[[Quad; 1]], scale: f32, workers: &Workers<'_>) {
    combine::<false>(to, from, scale, workers);
}

/// Adds `from · scale` to the vectors of `to`, or takes that share of them away if `RELATIVE`.
fn combine<const RELATIVE: bool>(to: &mut [[Quad; 1]], from: &[[Quad; 1]], scale: f32, workers: &Workers<'_>) {
    let (simd, scales) =
        (workers.simd(), std::array::from_fn::<_, BLOCK, _>(|at| if at % 4 < 3 { scale } else { 0.0 }));
    let from = from.as_flattened().as_flattened().as_chunks::<BLOCK>().0;
    workers.for_slices(to.as_flattened_mut().as_flattened_mut().as_chunks_mut::<BLOCK>().0, GRAIN / 4, |first, to| {
        in_lanes!(simd, token => {
            let scales = Column(scales);
            for (to, from) in to.iter_mut().zip(&from[first..]) {
                let mut column = Column(*to);
                for lanes in Lanes::covering(token, BLOCK) {
                    let (now, change) = (lanes.load(&column), lanes.load(&Column(*from)) * lanes.load(&scales));
                    lanes.store(&mut column, if RELATIVE { now - now * change } else { now + change });
                }
                *to = column.0;
            }
        });
    });
}
