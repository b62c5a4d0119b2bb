//! From stored bodies and constraints to their state a step later: islands, batches, solves and retries.

mod batches;
mod buckling;
mod census;
mod commit;
mod effort;
mod errors;
mod particles;
mod patches;
mod purse;
mod schedule;
mod slices;
mod sparse;
mod sums;
mod survey;

use std::sync::{Mutex, PoisonError};

use physics_constraints::batch::{Layouts, Sources, StepContext};
use physics_constraints::contact::{Contact, PatchLink};
use physics_constraints::island::Islands;
use physics_constraints::joint::{JointConstraint, JointLink};
use physics_constraints::lanes::{LinkCheck, SharedContacts};
use physics_constraints::particles::Group;
use physics_constraints::sparse::SparseJoint;
use physics_core::internal::{Padded, clear_and_trim};
use physics_core::keep::{CloneInPlace, Fault, Keep, Reader, Writer};
use physics_core::{BodySet, Error, Result, SleepConfig, Workers};

use crate::problem::Workspace;
use crate::{Solver, SolverConfig, registry};
use batches::{Batch, Retries};
use commit::Diagnostics;
pub use commit::RUNAWAY;
pub use effort::MOST_HALVINGS;
use effort::Policy;
use survey::Island;

/// The keys that every solver takes, since they are read here.
pub const COMMON_SETTINGS: &[&str] = &["tolerance", "budget", "world_budget", "shuffle"];

/// The constraints of a step. Each that is linked must have an awake dynamic body, and no sleeping one.
pub struct Constraints<'a> {
    /// Every contact.
    pub contacts: &'a mut [Contact],
    /// The patches to solve.
    pub patches: &'a [PatchLink],
    /// How many contacts expect an impact.
    pub blows: usize,
    /// Every joint between two bodies.
    pub joint_constraints: &'a mut [JointConstraint],
    /// The joints to solve, in the order of their constraints.
    pub joints: &'a [JointLink],
    /// Every joint over any number of bodies.
    pub sparse: &'a mut [SparseJoint],
    /// The indices of those to solve.
    pub sparse_links: &'a [u32],
    /// Every group of particles. The active ones are solved.
    pub groups: &'a mut [Group],
}

impl Constraints<'_> {
    /// Prepares for a step of `step` s after one of `last` s. A force that made up for an error within a short step
    /// would throw things apart if it acted all through a long one, so none starts with over twice its old impulse.
    pub fn follow_step_length(&mut self, last: f32, step: f32) {
        let share = 2.0 * last / step;
        if share >= 1.0 {
            return;
        }
        let fade = |forces: &mut [f32]| forces.iter_mut().for_each(|force| *force *= share);
        for link in self.patches {
            let state = &mut self.contacts[link.contact as usize][usize::from(link.patch)].state;
            let resistance = state.resistance().map(|torque| torque * share);
            [&mut state.forces, &mut state.friction].into_iter().for_each(|forces| fade(forces));
            state.set_resistance(resistance);
        }
        self.joints
            .iter()
            .for_each(|link| fade(self.joint_constraints[link.constraint as usize].warm_start.as_flattened_mut()));
        self.sparse_links.iter().for_each(|&index| fade(self.sparse[index as usize].warm_start.as_flattened_mut()));
        for group in self.groups.iter_mut().filter(|group| group.active) {
            group.links.iter_mut().for_each(|link| link.force *= share);
            physics_constraints::each_kind!([ref mut kind = group.elements] kind.iter_mut().for_each(|it| fade(&mut it.force)));
        }
    }
}

/// What the solver did in a step.
#[derive(CloneInPlace, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SolveStats {
    /// How many islands were awake.
    pub islands: usize,
    /// The most substeps that any island took.
    pub substeps: u32,
    /// Contact patches and joints, times the sweeps over each. Tries that were thrown away are included.
    pub work: u64,
    /// The most by which the last sweep changed a constraint's speed, in m/s.
    pub residual: f32,
    /// The islands that got more than the usual effort, or that missed the tolerance.
    pub hard_islands: Vec<HardIsland>,
    /// The error with which the solver refused an island more effort. The island then took its earlier effort, or
    /// stayed where it was if that was refused too.
    pub refusal: Option<Error>,
}

impl SolveStats {
    /// As `clone_from`, but with no allocation.
    #[doc(hidden)]
    pub fn copy_from(&mut self, other: &Self) {
        let mut hard_islands = std::mem::take(&mut self.hard_islands);
        hard_islands.clone_from(&other.hard_islands);
        *self = Self { hard_islands, refusal: other.refusal.clone(), ..*other };
    }
}

/// An island that the usual effort could not hold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HardIsland {
    /// Its first body.
    pub body: physics_core::BodyId,
    /// How many bodies it has.
    pub bodies: usize,
    /// How many substeps it took.
    pub substeps: u32,
    /// Whether it got more than the usual effort.
    pub raised: bool,
    /// Whether it got the solver's stronger mode, which under `pgs` is the direct solve.
    pub direct: bool,
    /// Its worst overlap or joint gap, in tolerances. Over 1, it missed, for want of budget or with fixed substeps.
    pub error: f32,
}

/// A solver, and the storage that its steps reuse.
pub struct Stepper {
    config: SolverConfig,
    solver: Box<dyn Solver>,
    policy: Policy,
    shuffle: Option<u32>,
    stats: SolveStats,
    storage: Storage,
    slices: slices::Slices,
    /// The joints that have broken in this step, in rising order.
    broken: Vec<u32>,
}

/// Nothing here outlives a step, so a clone starts without it.
#[derive(Default)]
struct Storage {
    forest: Islands,
    census: census::Census,
    islands: Vec<Island>,
    batches: Vec<Batch>,
    /// The batches that can take more islands, each after the key of its class.
    open: Vec<(u64, u32)>,
    retries: Retries,
    link_check: LinkCheck,
    /// By body index: the place in its batch, during a solve.
    place_of: Vec<u32>,
    /// For each linked joint: its place in its batch, if it is in this try.
    joint_places: Vec<u32>,
    /// One for each thread. The locks only let a world be shared between threads.
    workspaces: Vec<Mutex<(Layouts, Workspace)>>,
    sleepers: Vec<(u32, u32)>,
    ring: Vec<u32>,
    /// The islands that ask for more work: the bits of its price for each tolerance of error, and its number.
    requests: Vec<[u32; 2]>,
    runaways: Vec<u32>,
    diagnostics: Vec<Padded<Diagnostics>>,
    changed_touches: Vec<u32>,
}

impl Clone for Stepper {
    fn clone(&self) -> Self {
        let (config, solver, stats) = (self.config.clone(), self.solver.clone_solver(), self.stats.clone());
        Self {
            config,
            solver,
            stats,
            storage: Storage::default(),
            slices: Default::default(),
            broken: Vec::new(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { config, solver, policy, shuffle, stats, storage: _, slices: _, broken: _ } = source;
        if self.config != *config {
            self.config.clone_from(config);
        }
        solver.clone_solver_into(&mut self.solver);
        self.stats.copy_from(stats);
        (self.policy, self.shuffle) = (*policy, *shuffle);
    }
}

impl Keep for Stepper {
    fn write(&self, writer: &mut Writer) {
        writer.field("config", &self.config);
        writer.field("state", &self.solver.save());
        writer.end_record();
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        let record = reader.record()?;
        let (config, state): (_, Vec<u8>) = (reader.field(record, "config")?, reader.field(record, "state")?);
        let mut stepper = reader.accept(Self::new(config))?;
        reader.accept(stepper.solver.restore(&state)).map(|()| stepper)
    }
}

impl Stepper {
    /// Makes the solver that `config` names.
    pub fn new(config: SolverConfig) -> Result<Self> {
        let solver = registry::make(&config)?;
        let (policy, shuffle) = (Policy::new(&config, &*solver)?, config.count("shuffle", u32::MAX)?);
        Ok(Self {
            config,
            solver,
            policy,
            shuffle,
            stats: SolveStats::default(),
            storage: Storage::default(),
            slices: Default::default(),
            broken: Vec::new(),
        })
    }

    /// What it was made from.
    pub fn config(&self) -> &SolverConfig {
        &self.config
    }

    /// Of the last step.
    pub fn stats(&self) -> &SolveStats {
        &self.stats
    }

    /// The work that the last step did beyond the usual, in contacts.
    pub fn extra_work(&self) -> usize {
        self.policy.spent() as usize
    }

    /// The bodies that the last step could not keep finite. They were left where they were, and should be disabled.
    pub fn runaways(&self) -> &[u32] {
        &self.storage.runaways
    }

    /// The contacts that may have begun or ceased to touch in the last step, in rising order.
    pub fn changed_touches(&self) -> &[u32] {
        &self.storage.changed_touches
    }

    /// Carries the awake bodies and the kinematic ones through a step. [`form_islands`](Self::form_islands) comes first.
    ///
    /// After an error nothing has moved, but the gaps of the contacts must be found anew.
    pub fn solve(
        &mut self,
        bodies: &mut BodySet,
        constraints: &mut Constraints<'_>,
        context: StepContext<'_>,
        sleep: &SleepConfig,
        workers: &Workers<'_>,
    ) -> Result<()> {
        self.solver.begin_step(context.step);
        self.solve_islands(bodies, constraints, context, sleep, workers)
    }

    fn solve_islands(
        &mut self,
        bodies: &mut BodySet,
        constraints: &mut Constraints<'_>,
        context: StepContext<'_>,
        sleep: &SleepConfig,
        workers: &Workers<'_>,
    ) -> Result<()> {
        self.storage.workspaces.resize_with(workers.count().max(self.storage.workspaces.len()), Default::default);
        clear_and_trim(&mut self.storage.changed_touches);
        self.storage.retries.clear();
        // In a slice, other islands have moved already.
        let mut first_try = context.step == context.whole_step;
        loop {
            let count = self.fill_batches(bodies, constraints, context.step, workers.count());
            if count == 0 {
                break;
            }
            let Storage { batches, workspaces, place_of, forest, islands, link_check, .. } = &mut self.storage;
            let shared = schedule::plan(&mut batches[..count], islands, workers);
            let links = batches[..count].iter_mut().map(|batch| &mut batch.members.patches);
            let (contacts, joint_constraints) =
                (SharedContacts::new(constraints.contacts, links, link_check), &*constraints.joint_constraints);
            let sources = Sources {
                bodies,
                place_of,
                contacts,
                joint_constraints,
                sparse: constraints.sparse,
                groups: constraints.groups,
                context,
            };
            let (solver, given, forest) = (&*self.solver, self.config.substep_count(), &*forest);
            let solve = |workspace: &mut Mutex<(Layouts, Workspace)>, batch: &mut Batch, workers: &Workers<'_>| {
                let workspace = workspace.get_mut().unwrap_or_else(PoisonError::into_inner);
                batch.solve(solver, (given, self.policy.is_busy()), &sources, (forest, islands), workspace, workers);
                batch.judge(&self.policy, islands);
                batch.store_patches(&mut workspace.0, &sources, (forest, islands), workers);
            };
            let (shared, others) = batches[..count].split_at_mut(shared);
            shared.iter_mut().for_each(|batch| solve(&mut workspaces[0], batch, workers));
            let (simd, threads, queue) =
                (workers.simd(), workers.count().min(others.len()), Mutex::new(others.iter_mut()));
            let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
            workers.for_each(&mut workspaces[..threads], |_, workspace| {
                std::iter::from_fn(next).for_each(|batch| solve(workspace, batch, &Workers::solo(simd)));
            });
            let refusal = batches[..count].iter().find_map(|batch| batch.report.clone().err());
            let refusal = refusal.filter(|_| first_try);
            if refusal.is_none() {
                self.accept(count, bodies, constraints);
                self.commit_joints(constraints, workers);
                self.commit_bodies(bodies, context.step, sleep, workers);
            }
            let Storage { batches, place_of, .. } = &mut self.storage;
            let members = batches[..count].iter().flat_map(|batch| &batch.members.bodies);
            members.for_each(|&body| place_of[body as usize] = u32::MAX);
            refusal.map_or(Ok(()), Err)?;
            first_try = false;
            self.set_aside_retries(count);
            if self.storage.retries.bodies.is_empty() {
                break;
            }
        }
        self.storage.changed_touches.sort_unstable();
        self.storage.changed_touches.dedup();
        bodies.advance_kinematic(context.step);
        Ok(())
    }
}
