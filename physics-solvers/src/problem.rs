//! What a solver is handed.

use std::any::Any;

use physics_constraints::batch::{Layouts, StepContext, Twist};
use physics_constraints::lanes::prelude::*;
use physics_core::Workers;
use physics_core::internal::Effort;

use crate::Report;
use crate::config::MOST_SUBSTEPS;
use crate::impact::Impacts;
use crate::rows::each_register;

/// What a thread keeps from one batch to the next, so that it stays in the cache and is not allocated again.
#[derive(Default)]
pub(crate) struct Workspace {
    /// The solver's own, of a type that only it knows.
    scratch: Option<Box<dyn Any + Send>>,
    /// By slot, for the methods of [`Problem`] that move bodies.
    pub displacements: Vec<Twist>,
    /// By slot: the errors that the solver has reported, in tolerances. Empty if it reported none.
    pub reported_errors: Vec<f32>,
    pub impacts: Impacts,
}

/// A batch of islands, for one step.
pub struct Problem<'a> {
    /// The bodies and constraints in lanes. Like the other fields, it belongs to the [block API](crate::blocks).
    pub layouts: &'a mut Layouts,
    pub(crate) workspace: &'a mut Workspace,
    /// What acts on every body, and for how long.
    pub context: StepContext<'a>,
    pub(crate) effort: Effort,
    pub(crate) is_sparing: bool,
    pub(crate) has_exact_joints: bool,
    /// Whether it is [`cold`](Self::cold), and its islands cannot count on more effort.
    pub is_at_most: bool,
    /// Whether extra work is short in the world, so that islands with more effort should be thrifty with it.
    pub is_busy: bool,
    /// Whether every island that has contacts has joints too.
    pub mixed: bool,
    /// Whether slender bodies may turn far in the step.
    pub(crate) tumbles: bool,
    /// Whether no contact has a force to start from.
    pub cold: bool,
    /// The number of substeps that the configuration asks for, unless it leaves that to the effort.
    pub given_substeps: Option<u32>,
}

impl std::fmt::Debug for Problem<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Problem").field("step_length", &self.step_length()).finish_non_exhaustive()
    }
}

impl Problem<'_> {
    /// The step's length, in s.
    pub fn step_length(&self) -> f32 {
        self.context.step
    }

    /// How many substeps to take: the configured number, or else `usual` times the effort that the batch needs.
    pub fn substeps(&self, usual: u32) -> u32 {
        let needed = usual.saturating_mul(1 << self.effort.level) >> u8::from(self.is_sparing);
        self.given_substeps.unwrap_or(needed).clamp(1, MOST_SUBSTEPS)
    }

    /// Which of the solver's [modes](crate::Solver::work) to use. The usual one is 0.
    pub fn mode(&self) -> u8 {
        self.effort.mode
    }

    /// Whether the joints are to be [solved exactly](crate::Solver::exact_joint_work), in the usual mode. That is asked for
    /// islands with too many contacts for a stronger one.
    pub fn has_exact_joints(&self) -> bool {
        self.has_exact_joints
    }

    /// Lends `solve` the storage that this thread keeps for the solver. It holds whatever an earlier batch left in it.
    pub fn with_scratch<T: Any + Default + Send, R>(&mut self, solve: impl FnOnce(&mut Self, &mut T) -> R) -> R {
        let kept = self.workspace.scratch.take().and_then(|scratch| scratch.downcast().ok());
        let mut scratch: Box<T> = kept.unwrap_or_default();
        let result = solve(self, &mut scratch);
        self.workspace.scratch = Some(scratch);
        result
    }

    /// Reports an error at a body that no overlap or joint gap shows, in tolerances. Over 1, its island gets more effort.
    /// An infinite one says that a stronger mode has found no answer, and the island is solved again in the usual one.
    pub fn report_error(&mut self, body: usize, error: f32) {
        let errors = &mut self.workspace.reported_errors;
        errors.resize(self.layouts.bodies.movable.end, 0.0);
        errors.get_mut(body).into_iter().for_each(|worst| *worst = worst.max(error));
    }

    /// Cuts the step into `count` substeps, and returns their length in s.
    pub fn cut(&mut self, count: u32, workers: &Workers<'_>) -> f32 {
        let substep = self.step_length() / count.max(1) as f32;
        self.layouts.set_substep(substep, workers);
        if self.carries_particles() {
            self.layouts.particles.set_step(substep);
        }
        substep
    }

    /// Moves and turns every body for one substep at its velocity, and keeps its angular momentum.
    pub fn advance(&mut self, workers: &Workers<'_>) {
        self.layouts.advance(&self.context, self.updates_contact_masses(), workers);
        self.carry_particles(workers);
        if self.updates_contact_masses() {
            let (simd, mass) = (workers.simd(), Shared::reading(&self.layouts.bodies.mass));
            let patches = &mut self.layouts.patches;
            patches.visit(workers, |blocks| {
                each_register!(simd, blocks, |lanes, block| block.compute_effective_mass(lanes, mass))
            });
        }
    }

    /// Adds a whole substep of gravity, forces and damping to the velocities.
    pub fn accelerate(&mut self, workers: &Workers<'_>) {
        self.integrate_velocities(2, workers, |_| {});
        if self.carries_particles() {
            self.layouts.particles.integrate_velocities(workers);
        }
    }

    fn carry_particles(&mut self, workers: &Workers<'_>) {
        if self.carries_particles() {
            self.layouts.particles.drift(workers);
            self.layouts.particles.hosts.follow(&self.layouts.bodies);
        }
    }

    /// Whether there are particles that take the bodies' substeps, as they do for a solver that uses the view.
    fn carries_particles(&self) -> bool {
        !self.layouts.particles.is_empty() && !self.layouts.particles.own_steps
    }

    /// Carries bodies that have no constraint through the step, by the leapfrog rule. That is exact under gravity.
    pub(crate) fn integrate_free_bodies(&mut self, workers: &Workers<'_>) -> Report {
        let substeps = self.given_substeps.unwrap_or(4);
        self.cut(substeps, workers);
        self.defer_slow_turns(substeps);
        for substep in 0..substeps {
            self.integrate_velocities(if substep == 0 { 1 } else { 2 }, workers, |_| {});
            self.advance(workers);
        }
        self.integrate_velocities(1, workers, |_| {});
        Report::new(substeps, 0, 0.0)
    }
}

/// These belong to the [block API](crate::blocks), and follow the minor version.
impl Problem<'_> {
    /// Adds `halves` halves of a substep of gravity, forces and damping, and whatever `also` adds, undamped.
    pub fn integrate_velocities(&mut self, halves: u32, workers: &Workers<'_>, also: impl FnOnce(&mut Self)) {
        self.layouts.bodies.damp(halves);
        self.layouts.bodies.integrate_velocities(self.layouts.clock.substep * halves as f32 / 2.0, workers);
        also(self);
        self.layouts.bodies.damp(halves);
    }

    /// As [`advance`](Self::advance), but contacts and joints alike go on with the inertias that they had.
    pub fn advance_with_old_inertias(&mut self, workers: &Workers<'_>) {
        self.layouts.move_bodies(&self.context, false, workers);
        self.carry_particles(workers);
    }

    /// Promises exactly so many `moves`. Where nothing reads their attitudes, slow bodies then turn only in the last.
    pub fn defer_slow_turns(&mut self, moves: u32) {
        let are_unread =
            self.layouts.joints.is_empty() && self.layouts.sparse.is_empty() && self.layouts.particles.is_empty();
        if are_unread && !self.updates_contact_masses() {
            self.layouts.bodies.defer_slow_turns(moves, self.context.step);
        }
    }

    /// After the last half substep of forces, the held impulses have now acted for a substep and a half, and are scaled to match,
    /// so that the last sweeps can take back all that they gave. Returns that time, in s.
    pub fn extend_last_substep(&mut self, workers: &Workers<'_>) -> f32 {
        self.layouts.set_substep(1.5 * self.layouts.clock.substep, workers);
        self.layouts.clock.substep
    }

    /// Cuts the substeps into the particles' small steps, in which no element rings through more than `angle` radians.
    /// Says whether the bodies may be leapfrogged: not if they trade impulses with particles, whose velocities are not.
    pub fn set_particle_steps(&mut self, substeps: u32, angle: f32) -> bool {
        let Layouts { particles, clock, .. } = self.layouts;
        if !particles.is_empty() {
            particles.set_small_steps(substeps, clock.substep, angle);
        }
        !particles.hosts.any_movable()
    }

    /// Comes before the kick of each substep. To `anticipate`, it gives the bodies the particles' last push again.
    pub fn watch_hosts(&mut self, anticipate: bool) {
        self.layouts.particles.hosts.watch(&mut self.layouts.bodies, anticipate);
    }

    /// Whether the contacts take up the bodies' inertias anew after each move, as joints and the direct solve do. If the
    /// two disagreed on a slender body that spins, each turn that they took would add energy. They also do where such a
    /// body turns far in the step.
    pub fn updates_contact_masses(&self) -> bool {
        (self.mixed || self.tumbles || self.effort.mode > 0) && !self.layouts.patches.is_empty()
    }
}
