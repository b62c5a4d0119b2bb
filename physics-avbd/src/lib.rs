//! Augmented Vertex Block Descent (Giles, Diaz and Yuksel, SIGGRAPH 2025), as the solver `avbd`.
//!
//! ```
//! use physics_world::prelude::*;
//!
//! physics_avbd::register();
//! let mut world = World::new(WorldConfig::default().solver("avbd".parse()?))?;
//! world.add_body(Body::fixed().collider(Collider::plane()))?;
//! let ball = world.add_body(Body::dynamic().at([0.0, 1.0, 0.0]).collider(Collider::sphere(0.5)))?;
//! for _ in 0..60 {
//!     world.step(1.0 / 60.0)?;
//! }
//! assert!((world.body(ball)?.position().y - 0.5).abs() < 1e-3);
//! # Ok::<(), physics_world::Error>(())
//! ```
//!
//! The crate uses only what [`physics_solvers`] publishes, so it also shows how to write a solver on the
//! [block API](physics_solvers::blocks).
//!
//! # The method
//!
//! Other solvers go over the constraints, and change two bodies at a time. This one goes over the *vertices*, which are
//! the bodies and the particles, and settles each against all of its constraints at once.
//!
//! A substep looks for the velocities `v` that are nearest to the free ones `v*`, in the metric of the masses `M`, and
//! that the constraints allow. Each row has a Jacobian `J`, a multiplier `λ` and a penalty `ρ`. Its augmented Lagrangian
//! pushes with the impulse `p = clamp(λ − ρ (Jv + b))`, where the bias `b` takes errors of position out. A sweep has two
//! parts:
//!
//! 1. *Primal.* One colour after another, each vertex takes a Newton step: `(M + Σ ρ JᵀJ) Δv = Σ Jᵀp − M (v − v*)`.
//! 2. *Dual.* Each row sets `λ ← p`.
//!
//! The paper's unknown is the displacement `h v` in a step `h`, and its stiffness is `k = ρ / h²`.
//!
//! # Where it departs from the paper
//!
//! | In the paper | Here | Because |
//! |---|---|---|
//! | `k` starts at a constant, and grows by `β` times the error | `ρ` starts at a multiple of the row's effective mass, and grows with its multiplier | those constants have units, so each scene needed its own |
//! | one backward Euler step, with rows evaluated in every sweep | leapfrogged substeps, each linearised once with the rows' curvature | swings keep most of their energy, and hard islands can be given more effort |
//! | the first guess follows a share of gravity | it follows the last multipliers | steady motion is then exact however few the sweeps |
//! | the blocks are single vertices | each island's translation is a block too | unfinished sweeps would change its momentum |
//! | no restitution | the engine's [impacts](physics_solvers::blocks::impact) come before each substep | as under the other solvers |

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod algebra;
mod ends;
mod graph;
mod islands;
mod kinds;
mod onset;
mod penalty;
mod sag;
mod step;
mod vertices;

use physics_solvers::{Problem, Report, Result, Solver, SolverConfig, Workers, describe_solver, register_solver};

const NAME: &str = "avbd";
const DESCRIPTION: &str = "Augmented Vertex Block Descent: settles each body against all its constraints at once.";
/// In each substep. With two, a double pendulum loses nearly twice the energy, for a sixth less time.
const SWEEPS: u32 = 3;

/// Makes the solver available to every world of this process under the name `avbd`, unless it already is.
///
/// It takes `substeps`, `iterations` for the sweeps in each, and the settings that all solvers share.
pub fn register() {
    // The only possible error is that the name is taken.
    let _ = register_solver(NAME, &[], Avbd::new).and_then(|()| describe_solver(NAME, DESCRIPTION));
}

#[derive(Clone)]
struct Avbd {
    sweeps: u32,
}

impl Avbd {
    fn new(config: &SolverConfig) -> Result<Self> {
        Ok(Self { sweeps: config.iteration_count().unwrap_or(SWEEPS) })
    }
}

impl Solver for Avbd {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report> {
        Ok(problem.with_scratch(|problem, scratch| step::take(problem, scratch, self.sweeps, workers)))
    }

    fn follows_effort(&self) -> bool {
        true
    }
}
