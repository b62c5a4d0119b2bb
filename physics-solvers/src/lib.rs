//! Constraint solvers that can be swapped by configuration.
//!
//! A [`SolverConfig`] names a solver and its settings. Each solver is a cargo feature:
//!
//! | Name | Method |
//! |---|---|
//! | `pgs` | sequential impulses, with a direct solve for hard joints. The default |
//! | `jacobi` | all rows at once, so that their order does not matter |
//! | `xpbd` | corrections of position, in small steps |
//! | `penalty` | explicit springs and dampers |
//!
//! None knows a joint, a shape or a cloth by name. Each gets a [`Problem`]: a batch of islands whose constraints are
//! plain rows. Implement [`Solver`] and call [`register_solver`] to add your own. The built-in ones use the
//! faster [`blocks`] API, and nothing else that an outside solver could not.
//!
//! `physics-world` takes a `SolverConfig`. With no world, [`Dynamics`] steps bodies under any choice
//! of contacts, joints and soft bodies:
//!
//! ```
//! use physics_solvers::{Body, BodySet, Dynamics, solver_names};
//!
//! for name in solver_names() {
//!     let (mut bodies, mut dynamics) = (BodySet::new(), Dynamics::new(name.parse()?)?);
//!     let stone = bodies.insert(Body::dynamic().mass(1.0).velocity([0.0, 4.905, 0.0]))?;
//!     for _ in 0..60 {
//!         dynamics.step(1.0 / 60.0, &mut bodies, &mut [])?;
//!     }
//!     // After a second it is back where it was thrown from.
//!     assert!(bodies.get(stone)?.position().y.abs() < 1e-3);
//! }
//! # Ok::<(), physics_solvers::Error>(())
//! ```

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

pub mod blocks;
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
mod stats;
mod step;
mod stepper;
mod view;
#[cfg(feature = "xpbd")]
mod xpbd;

pub use config::{Setting, SolverConfig, Substeps};
pub use dynamics::Dynamics;
pub use physics_constraints::ConstraintSet;
#[doc(no_inline)]
pub use physics_core::{Body, BodySet, Error, Result, Simd, SleepConfig, Softness, Vector, Workers, nalgebra};
pub use problem::Problem;
pub use registry::{describe_solver, register_solver, solver_description, solver_names, solver_settings};
pub use solver::{IslandSize, Report, Solver};
pub use stats::StepStats;
pub use stepper::{HardIsland, SolveStats};
pub use view::{Constraint, Limit, Row, Term};

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::dynamics::Settings;
    pub use crate::step::{Owner, Sets, step};
    pub use crate::stepper::{Constraints, RUNAWAY, Stepper};
}
