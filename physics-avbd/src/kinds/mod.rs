//! The constraints' side of the descent. Each kind turns velocities into impulses on its ends.

mod elements;
mod joints;
mod links;
mod patches;
mod sparse;

use std::ops::Range;

use physics_solvers::blocks::prelude::*;
use physics_solvers::blocks::{Hosts, Largest, Layouts, SolverParticles, each_kind};
use physics_solvers::{Simd, Workers};

use crate::ends::{Colours, End};
use crate::graph::Graph;
use crate::penalty::Substep;

/// The fewest blocks that are worth handing to another thread.
const GRAIN: usize = 8;

/// What constraints read of the bodies and particles.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub velocity: Shared<'a, 2>,
    pub shift: Shared<'a, 2>,
    pub particle_velocity: Shared<'a, 1>,
    pub particle_shift: Shared<'a, 1>,
    pub hosts: &'a Hosts,
    /// Since the start of the step, in s.
    pub elapsed: f32,
    pub substep: Substep,
}

/// One pass over the constraints.
#[derive(Clone, Copy)]
pub enum Pass {
    /// Chooses the terms, and writes the Hessians and the multipliers to all ends. It measures the deepest stale overlap.
    Prepare,
    /// Writes the impulses to the ends of these colours.
    Push(Colours),
    /// The dual step, in which each multiplier becomes its row's impulse, and then the same as `Push`.
    Update(Colours),
    /// The last dual step. It counts the impulses, and measures how much they changed.
    Finish,
}

impl Pass {
    /// Whether it has anything to do for constraints with these `ends`.
    #[inline(always)]
    fn concerns(self, ends: &[End]) -> bool {
        !matches!(self, Self::Push(colours) if ends.iter().all(|end| end.colours & colours == 0))
    }
}

/// A block of constraints with `E` ends each.
trait Kind<const E: usize>: Send {
    /// What is kept of a block through a substep.
    type Terms: Default + Send;
    /// The impulses of all the rows of a register of constraints.
    type Impulses<S: Token>: Copy;
    /// What those rows see of the velocities.
    type Speeds<S: Token>: Copy;

    fn len(&self) -> usize;

    /// What each end of the constraint in `lane` names, where the particle in slot 0 is `first_particle`.
    fn named(&self, lane: usize, first_particle: usize, hosts: &Hosts) -> [Option<usize>; E];

    /// Whether the impulses on a constraint's ends sum to zero.
    fn is_internal(&self) -> bool {
        true
    }

    /// Makes `terms` fit the block, once in a step.
    fn adopt(&self, _terms: &mut Self::Terms, _hosts: &Hosts) {}

    /// Chooses the terms for a substep, and writes the Hessians. Returns the deepest stale overlap.
    fn prepare<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        terms: &mut Self::Terms,
        ends: &mut [End; E],
        state: State<'_>,
    ) -> Wide<S>;

    /// Whether no constraint of the block holds an impulse or can get one in this substep. Most links only wait.
    #[inline(always)]
    fn is_idle(&self, _terms: &Self::Terms) -> bool {
        false
    }

    fn speeds<S: Token>(&self, lanes: Lanes<S>, terms: &Self::Terms, state: State<'_>) -> Self::Speeds<S>;

    /// The dual step. Returns the largest change of a multiplier over its effective mass.
    fn update<S: Token>(&mut self, lanes: Lanes<S>, terms: &Self::Terms, speeds: Self::Speeds<S>) -> Wide<S>;

    /// The impulses at these speeds, or with none the multipliers.
    fn impulses<S: Token>(
        &self,
        lanes: Lanes<S>,
        terms: &Self::Terms,
        speeds: Option<Self::Speeds<S>>,
    ) -> Self::Impulses<S>;

    /// Writes what the `impulses` do to the end with this `index`.
    fn write<S: Token>(
        &self,
        lanes: Lanes<S>,
        terms: &Self::Terms,
        impulses: Self::Impulses<S>,
        index: usize,
        end: &mut End,
    );

    /// Adds the multipliers to the step's totals, and keeps what lasts of them for the next substep.
    fn finish<S: Token>(&mut self, lanes: Lanes<S>, terms: &Self::Terms, speeds: Self::Speeds<S>, substep: Substep);
}

/// What is kept of all the blocks of one kind.
#[derive(Default)]
struct Kept<T> {
    terms: Vec<T>,
    ends: Range<usize>,
}

#[derive(Default)]
struct KeptElements {
    leashes: Kept<elements::Terms<1>>,
    kinks: Kept<elements::Terms<1>>,
    hinges: Kept<elements::Terms<1>>,
    membranes: Kept<elements::Terms<3>>,
    tetrahedra: Kept<elements::Terms<2>>,
    edges: Kept<elements::Terms<1>>,
}

/// What is kept of a batch's constraints through a step.
#[derive(Default)]
pub struct Constraints {
    /// Any after those that the kinds name are left over.
    pub ends: Vec<End>,
    patches: Kept<patches::Terms>,
    joints: Kept<joints::Terms>,
    sparse: sparse::Sparse,
    elements: KeptElements,
    links: Kept<links::Terms>,
}

impl Constraints {
    /// Takes on the constraints of a batch, and colours their `graph`.
    pub fn arrange(&mut self, layouts: &Layouts, graph: &mut Graph) {
        let (particles, mut ends) = (&layouts.particles, 0);
        graph.reset(layouts);
        self.patches.arrange(layouts.patches.blocks(), &particles.hosts, graph, &mut ends);
        self.joints.arrange(layouts.joints.blocks(), &particles.hosts, graph, &mut ends);
        self.sparse.arrange(&layouts.sparse, graph, &mut ends);
        if !particles.is_empty() {
            each_kind!([ref kind = particles.elements, ref mut kept = self.elements] {
                kept.arrange(kind.blocks(), &particles.hosts, graph, &mut ends);
            });
            self.links.arrange(particles.links.blocks(), &particles.hosts, graph, &mut ends);
        }
        self.ends.resize_with(self.ends.len().max(ends), End::default);
        graph.finish(&mut self.ends[..ends]);
        for (block, terms) in layouts.patches.blocks().iter().zip(&mut self.patches.terms) {
            terms.share_out(block, graph);
        }
    }

    /// By block: the overlap that each rigid patch's load will settle to, in tolerances.
    pub fn patch_sags(&self) -> impl Iterator<Item = &Column> {
        self.patches.terms.iter().map(|terms| &terms.sag)
    }

    /// Goes over all the constraints. Returns the most that the pass measured.
    pub fn pass(&mut self, pass: Pass, layouts: &mut Layouts, substep: Substep, workers: &Workers<'_>) -> f32 {
        let Layouts { bodies, patches, joints, sparse, particles, .. } = layouts;
        let (has_particles, largest) = (!particles.is_empty(), Largest::default());
        let SolverParticles { velocity, shift, elements, links, hosts, time, .. } = particles;
        let state = State {
            velocity: Shared::reading(&bodies.velocity),
            shift: Shared::reading(&bodies.shift),
            particle_velocity: Shared::reading(velocity),
            particle_shift: Shared::reading(shift),
            hosts,
            elapsed: *time,
            substep,
        };
        let job = Job { pass, state, largest: &largest };
        self.patches.run(patches.blocks_mut(), &mut self.ends, job, workers);
        self.joints.run(joints.blocks_mut(), &mut self.ends, job, workers);
        self.sparse.run(sparse, &bodies.velocity, &mut self.ends, job, workers);
        if has_particles {
            each_kind!([ref mut kind = elements, ref mut kept = self.elements] {
                kept.run(kind.blocks_mut(), &mut self.ends, job, workers);
            });
            self.links.run(links.blocks_mut(), &mut self.ends, job, workers);
        }
        largest.get()
    }
}

#[derive(Clone, Copy)]
struct Job<'a> {
    pass: Pass,
    state: State<'a>,
    /// Of what the pass measures.
    largest: &'a Largest,
}

impl<T: Default + Send> Kept<T> {
    fn arrange<const E: usize>(
        &mut self,
        blocks: &[impl Kind<E, Terms = T>],
        hosts: &Hosts,
        graph: &mut Graph,
        ends: &mut usize,
    ) {
        self.terms.resize_with(self.terms.len().max(blocks.len()), T::default);
        self.ends = *ends..*ends + E * blocks.len();
        for (block, terms) in blocks.iter().zip(&mut self.terms) {
            block.adopt(terms, hosts);
            for lane in 0..block.len() {
                graph.add(block.named(lane, graph.first_particle, hosts), block.is_internal(), *ends, lane);
            }
            *ends += E;
        }
    }

    fn run<const E: usize, K: Kind<E, Terms = T>>(
        &mut self,
        blocks: &mut [K],
        ends: &mut [End],
        job: Job<'_>,
        workers: &Workers<'_>,
    ) {
        let (simd, ends) = (workers.simd(), ends[self.ends.clone()].as_chunks_mut::<E>().0);
        workers.for_parts((blocks, (&mut self.terms[..], ends)), GRAIN, |_, (blocks, (terms, ends))| {
            // Compiled apart, the sweeps keep their values in registers.
            match job.pass {
                Pass::Prepare => job.run_all::<true, E, K>(simd, blocks, terms, ends),
                _ => job.run_all::<false, E, K>(simd, blocks, terms, ends),
            }
        });
    }
}

impl Job<'_> {
    fn run_all<const PREPARES: bool, const E: usize, K: Kind<E>>(
        self,
        simd: Simd,
        blocks: &mut [K],
        terms: &mut [K::Terms],
        ends: &mut [[End; E]],
    ) {
        in_lanes!(simd, token => {
            let mut most = Lanes::first_of(token).splat(0.0);
            for (block, (terms, ends)) in blocks.iter_mut().zip(terms.iter_mut().zip(ends.iter_mut())) {
                if PREPARES || (self.pass.concerns(ends) && !block.is_idle(terms)) {
                    for lanes in Lanes::covering(token, block.len()) {
                        most = lanes.max(self.run::<_, PREPARES, E, K>(lanes, block, terms, ends), most);
                    }
                }
            }
            self.largest.note(most.as_slice());
        });
    }

    /// Returns what the pass measures.
    #[inline(always)]
    fn run<S: Token, const PREPARES: bool, const E: usize, K: Kind<E>>(
        self,
        lanes: Lanes<S>,
        block: &mut K,
        terms: &mut K::Terms,
        ends: &mut [End; E],
    ) -> Wide<S> {
        let mut measured = lanes.splat(0.0);
        let (impulses, colours) = if PREPARES {
            measured = block.prepare(lanes, terms, ends, self.state);
            (block.impulses(lanes, terms, None), Colours::MAX)
        } else {
            let speeds = block.speeds(lanes, terms, self.state);
            if !matches!(self.pass, Pass::Push(_)) {
                measured = block.update(lanes, terms, speeds);
            }
            let (Pass::Push(colours) | Pass::Update(colours)) = self.pass else {
                block.finish(lanes, terms, speeds, self.state.substep);
                return measured;
            };
            (block.impulses(lanes, terms, Some(speeds)), colours)
        };
        for (index, end) in ends.iter_mut().enumerate() {
            if end.colours & colours != 0 {
                block.write(lanes, terms, impulses, index, end);
            }
        }
        measured
    }
}
