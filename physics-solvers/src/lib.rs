//! Constraint solvers that can be swapped by configuration.

mod config;
mod dynamics;
mod impact;
#[cfg(feature = "jacobi")]
mod jacobi;
#[cfg(feature = "penalty")]
mod penalty;
#[cfg(feature = "pgs")]
mod pgs;
mod problem;
mod registry;
mod rows;
mod solver;
mod stepper;
mod view;
#[cfg(feature = "xpbd")]
mod xpbd;

pub use config::{Setting, SolverConfig, Substeps};
pub use dynamics::Dynamics;
pub use physics_core::Workers;
pub use problem::Problem;
pub use registry::{register_solver, solver_names, solver_settings};
pub use solver::{Report, Solver};
pub use stepper::{HardIsland, SolveStats};
pub use view::{Constraint, Limit, Row, Term};

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::stepper::{Constraints, RUNAWAY, Stepper};
}
