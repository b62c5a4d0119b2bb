//! The solver lab: runs scenes, compares solvers on them, and finds the best settings for one.
//!
//! - The [`catalogue`] holds the built-in scenes. Each [`Case`] has a [`Measure`] with a known answer.
//! - Each of the [`laws()`] draws any number of cases from a seed.
//! - A [`Comparison`] runs cases, laws, and scenes with no known answer, under several [`Contender`]s. Its [`Report`] prints
//!   as a table, and is written as JSON, CSV and one HTML page with charts and 3D replays.
//! - A [`Tuner`] searches for the cheapest settings that keep a scene within [`Limits`].
//!
//! A solver of your own takes part once it is registered with [`physics_world::register_solver`], and
//! [`cli::main`] gives your program the whole command line, with your own cases.
//!
//! ```
//! use physics_bench::{Comparison, catalogue};
//!
//! let motion = catalogue().into_iter().filter(|case| case.group() == "motion");
//! let report = motion.fold(Comparison::new().rounds(1), Comparison::case).run(|_| ())?;
//! println!("{}", report.results());
//! # Ok::<(), physics_bench::Error>(())
//! ```

mod baseline;
mod catalogue;
pub mod cli;
mod compare;
mod contender;
mod error;
mod example_solver;
mod gltf;
mod laws;
mod peers;
mod record;
mod report;
pub mod results;
mod tune;

pub use baseline::Regression;
pub use catalogue::{Case, Measure, catalogue};
pub use compare::{Comparison, Progress};
pub use contender::Contender;
pub use error::{Error, Result};
pub use example_solver::register_example_solver;
pub use laws::{Law, laws};
pub use record::{BodyState, Frame, JointState, Recording, SoftState};
pub use report::{Film, Report};
pub use results::{Results, Verdict};
pub use tune::{Candidate, Limits, Tuned, Tuner};

/// The code in the manual's page on comparing is compiled with the tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/comparing.md")]
struct Manual;
