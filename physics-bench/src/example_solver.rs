//! A whole solver in one page, written against the public API alone. Copy it to start your own.
//!
//! It is textbook sequential impulses with Baumgarte's stabilisation. It knows no shape, joint or cloth: each comes
//! as a few plain rows. It takes one row at a time, so it is tens of times slower than the built-in solvers.

use physics_world::solvers::{Constraint, Limit, Problem, Report, Row, Solver, Workers};
use physics_world::{Error, Result, SolverConfig, register_solver};

pub(crate) const NAME: &str = "example";
/// The fastest that an error is taken out, in m/s or rad/s.
const MOST_CORRECTION: f32 = 3.0;

/// Makes the example solver available under the name `example`, unless it already is. It takes part in a
/// comparison only where it is named.
pub fn register_example_solver() {
    // The only possible error is that the name is taken.
    let _ = register_solver(NAME, &["error_share"], Example::new);
}

#[derive(Clone)]
struct Example {
    iterations: u32,
    /// The share of a rigid row's error that is taken out in a substep.
    error_share: f32,
}

impl Example {
    fn new(config: &SolverConfig) -> Result<Self> {
        let error_share = config.positive("error_share")?.unwrap_or(0.2);
        if error_share > 1.0 {
            return Err(Error::invalid("example solver", "error_share", error_share, "at most 1"));
        }
        Ok(Self { iterations: config.iteration_count().unwrap_or(4), error_share })
    }

    /// What a row asks for in this substep.
    fn goal(&self, row: &Row, problem: &Problem<'_>, substep: f32) -> Goal {
        let (correction, give) = match row.erp_and_cfm(substep) {
            _ if is_slack(row) => (row.error / substep, 0.0),
            Some((erp, cfm)) => (erp * row.error / substep, cfm / substep),
            None => ((self.error_share * row.error / substep).clamp(-MOST_CORRECTION, MOST_CORRECTION), 0.0),
        };
        let inverse_mass = row.inverse_mass(problem) + give;
        let mass = if inverse_mass > 0.0 { inverse_mass.recip() } else { 0.0 };
        Goal { speed: row.target_speed - correction, give, mass }
    }
}

/// A row is met when `its speed + give · its impulse = speed`.
struct Goal {
    speed: f32,
    give: f32,
    /// The impulse that changes the left side by one.
    mass: f32,
}

impl Solver for Example {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report> {
        let substeps = problem.substeps(4);
        let substep = problem.cut(substeps, workers);
        let (mut before, mut residual) = (Vec::new(), 0.0);
        for _ in 0..substeps {
            problem.bounce(workers);
            problem.accelerate(workers);

            let mut constraints = problem.constraints(workers);
            let rows = || constraints.iter().flat_map(Constraint::rows);
            let goals: Vec<Goal> = rows().map(|row| self.goal(row, problem, substep)).collect();
            // The warm start: the last substep's impulses are a good first guess.
            rows().for_each(|row| row.push(problem, row.impulse));

            for _ in 0..self.iterations {
                let mut goals = goals.iter();
                residual = 0.0;
                for constraint in &mut constraints {
                    residual = solve_one(constraint, &mut goals, problem, &mut before).max(residual);
                }
            }
            problem.record(&constraints);
            problem.advance(workers);
        }
        Ok(Report::new(substeps, substeps * self.iterations, residual))
    }
}

/// Meets each row's goal in turn, and then keeps the rows within their limits. Returns the largest change of speed.
fn solve_one<'a>(
    constraint: &mut Constraint,
    goals: impl Iterator<Item = &'a Goal>,
    problem: &mut Problem<'_>,
    unlimited: &mut Vec<f32>,
) -> f32 {
    let mut residual = 0.0f32;
    unlimited.clear();
    for (row, goal) in constraint.rows_mut().iter_mut().zip(goals) {
        let mut impulse = row.impulse + goal.mass * (goal.speed - row.speed(problem) - goal.give * row.impulse);
        if let Limit::Between(low, high) = row.limit {
            impulse = impulse.max(low).min(high);
            residual = residual.max((impulse - row.impulse).abs() / goal.mass);
        }
        row.push(problem, impulse - row.impulse);
        row.impulse = impulse;
        unlimited.push(impulse);
    }
    // Friction is a disc, so its rows can only be limited together.
    constraint.project();
    for (row, &unlimited) in constraint.rows().iter().zip(&*unlimited) {
        if row.impulse != unlimited {
            row.push(problem, row.impulse - unlimited);
        }
    }
    residual
}

/// Whether a row that can only push, or only pull, still has room to move.
fn is_slack(row: &Row) -> bool {
    matches!(row.limit, Limit::Between(low, high) if (low == 0.0 && row.error > 0.0) || (high == 0.0 && row.error < 0.0))
}
