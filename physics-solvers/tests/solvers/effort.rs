use physics_core::{Error, Result, Workers};
use physics_solvers::{Problem, Report, Solver, register_solver};

use super::*;

#[test]
fn only_a_hard_island_gets_more_effort() {
    for (top_mass, is_hard) in [(1.0, false), (1000.0, true)] {
        let mut rig = Rig::new(SolverConfig::pgs());
        let top = rig.column(&[1.0, top_mass]);
        rig.run(60);
        assert_eq!(rig.dynamics.stats().hard_islands.iter().any(|island| island.raised), is_hard);
        assert!((rig.body(top).position().y - 1.5).abs() < 0.005);
    }
}

#[test]
fn an_island_past_its_budget_reports_its_error() {
    let mut rig = Rig::new(SolverConfig::pgs().setting("budget", 0));
    let top = rig.column(&[1.0, 100.0]);
    // A stack that is at rest would start with the preloads that bear it.
    rig.bodies.get_mut(top).unwrap().set_velocity([0.0, -0.01, 0.0]).unwrap();
    rig.run(10);
    let island = rig.dynamics.stats().hard_islands[0];
    assert!(!island.raised && island.error > 1.0, "{island:?}");
}

/// Moves nothing, always asks for more effort, and refuses it when it comes.
#[derive(Clone)]
struct Reluctant;

impl Solver for Reluctant {
    fn solve(&self, problem: &mut Problem<'_>, _: &Workers<'_>) -> Result<Report> {
        if problem.substeps(1) > 1 {
            return Err(Error::refused("reluctant", "one substep is all there is"));
        }
        problem.report_error(1, 10.0);
        Ok(Report::new(1, 1, 0.0))
    }

    fn follows_effort(&self) -> bool {
        true
    }
}

#[test]
fn a_refused_retry_is_reported_and_the_earlier_effort_stands() {
    register_solver("reluctant", &[], |_| Ok(Reluctant)).unwrap();
    let mut rig = Rig::new(SolverConfig::named("reluctant"));
    let top = rig.column(&[1.0]);
    rig.run(2);
    let stats = rig.dynamics.stats();
    assert!(stats.refusal.as_ref().is_some_and(|error| error.to_string().contains("one substep")));
    assert_eq!((stats.substeps, rig.body(top).position().y), (1, 0.5));
}
