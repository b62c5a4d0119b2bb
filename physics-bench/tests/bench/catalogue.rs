//! Every solver gets every known answer right, but for the limits that the catalogue lists.

use physics_bench::{Verdict, catalogue};
use physics_world::{SolverConfig, solver_names};

fn check(solver: &str) {
    let mut misses = Vec::new();
    for case in catalogue().iter().filter(|case| !case.is_large()) {
        let trial = case.check(SolverConfig::named(solver)).unwrap();
        // A known limit excuses a wrong answer or a refusal, never an explosion.
        let is_excused = case.known_limit(solver).is_some() && trial.verdict != Verdict::BlewUp;
        if trial.verdict != Verdict::Pass && !is_excused {
            misses.push(format!("{case:?}: {}, with {:?} {}", trial.verdict, trial.value, trial.note));
        }
    }
    assert!(misses.is_empty(), "{solver}:\n{}", misses.join("\n"));
}

#[test]
fn pgs() {
    check("pgs");
}

#[test]
fn jacobi() {
    check("jacobi");
}

#[test]
fn xpbd() {
    check("xpbd");
}

#[test]
fn every_other_solver() {
    let others = solver_names().into_iter().filter(|name| !["pgs", "jacobi", "xpbd"].contains(&name.as_str()));
    others.for_each(|name| check(&name));
}

#[test]
fn names_are_unique_and_every_scene_starts() {
    let cases = catalogue();
    for (i, case) in cases.iter().enumerate() {
        let is_taken = cases[..i].iter().any(|other| other.name() == case.name());
        assert!(!is_taken && cases.iter().all(|other| other.group() != case.name()), "{}", case.name());
        assert!(case.scene().start().unwrap().last_step() > 0, "{}", case.name());
    }
}
