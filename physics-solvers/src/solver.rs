//! What a solver is.

use std::any::Any;

use physics_core::{Result, Workers};

use crate::Problem;

/// A method for carrying bodies through a step under their constraints.
///
/// The solver owns the substep loop, and borrows the integrators from the [`Problem`]. It must be `Clone`.
pub trait Solver: CloneSolver + Any + Send + Sync {
    /// Takes one batch of islands through the step. Batches are solved at the same time on several threads, and
    /// one may be solved again with more effort, so the result should depend on `problem` alone.
    ///
    /// An error, such as [`Error::refused`](physics_core::Error::refused), ends the step with nothing moved. If it
    /// comes only with more effort, the islands are solved once more as they were before, and that result stands.
    /// [`SolveStats::refusal`](crate::SolveStats::refusal) then has the error.
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report>;

    /// Called once in each step, before any batch is solved. State that outlives a step is changed here.
    fn begin_step(&mut self, step: f32) {
        let _ = step;
    }

    /// The state that outlives a step, for snapshot files and state hashes. Snapshots in memory clone the solver.
    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Takes back what [`save`](Self::save) gave, just after the solver has been made from its settings.
    fn restore(&mut self, state: &[u8]) -> Result<()> {
        let _ = state;
        Ok(())
    }

    /// Whether it takes its substeps from [`Problem::substeps`], so that a hard island gains by another try.
    fn follows_effort(&self) -> bool {
        false
    }

    /// How fast it lets a body creep that friction should hold, in m/s. Sleep takes such motion for rest.
    fn creep(&self) -> f32 {
        0.0
    }

    /// The work of taking an island through a step at the usual substeps, where one iterated constraint counts 1.
    ///
    /// Mode 0 is the solver's usual way. It may have stronger ones, which hard islands are given before more substeps:
    /// see [`Problem::mode`]. `None` says that it has no such mode for this island.
    fn work(&self, island: IslandSize, mode: u8) -> Option<u32> {
        (mode == 0).then(|| island.contacts + island.joints + island.custom_joints)
    }

    /// The work of solving this many joints exactly among iterated contacts, if it can: see [`Problem::has_exact_joints`].
    fn exact_joint_work(&self, joints: u32) -> Option<u32> {
        let _ = joints;
        None
    }

    /// The mode that every island gets if it can have it, whatever its errors and the budgets.
    fn least_mode(&self) -> u8 {
        0
    }
}

/// What an island is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct IslandSize {
    /// Dynamic bodies.
    pub bodies: u32,
    /// Contact patches.
    pub contacts: u32,
    /// Built-in joints.
    pub joints: u32,
    /// Joints that implement the `Joint` trait.
    pub custom_joints: u32,
    /// The loops that built-in joints and contacts close, leaving out those by way of the fixed frame.
    pub loops: u32,
}

/// Lets a boxed solver be cloned. Every solver that is `Clone` has it.
pub trait CloneSolver {
    fn clone_solver(&self) -> Box<dyn Solver>;
    fn clone_solver_into(&self, target: &mut Box<dyn Solver>);
}

impl<S: Solver + Clone> CloneSolver for S {
    fn clone_solver(&self) -> Box<dyn Solver> {
        Box::new(self.clone())
    }

    fn clone_solver_into(&self, target: &mut Box<dyn Solver>) {
        match (&mut **target as &mut dyn Any).downcast_mut::<S>() {
            Some(same) => same.clone_from(self),
            None => *target = self.clone_solver(),
        }
    }
}

/// What a solver did with one batch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Into how many parts it cut the step.
    pub substeps: u32,
    /// How often it went over the constraints, in all.
    pub sweeps: u32,
    /// The most by which its last sweep changed a constraint's speed, in m/s.
    pub residual: f32,
}

impl Report {
    /// `residual` is in m/s.
    pub fn new(substeps: u32, sweeps: u32, residual: f32) -> Self {
        Self { substeps, sweeps, residual }
    }
}
