//! Every solver gets every known answer right, or keeps to the bound that the catalogue gives it.

use physics_bench::{Verdict, catalogue};
use physics_world::{SolverConfig, solver_names};

fn check(solver: &str) {
    let mut misses = Vec::new();
    for case in catalogue().iter().filter(|case| !case.is_large()) {
        let trial = case.check(SolverConfig::named(solver)).unwrap();
        let is_excused =
            trial.verdict != Verdict::BlewUp && trial.value.is_some_and(|it| case.is_within_limit(solver, it));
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
fn avbd() {
    physics_avbd::register();
    check("avbd");
}

#[test]
fn every_other_solver() {
    let others = solver_names().into_iter().filter(|name| !["pgs", "jacobi", "xpbd", "avbd"].contains(&name.as_str()));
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

#[test]
fn a_workload_follows_its_seed_and_nothing_else() {
    for case in catalogue().into_iter().filter(|case| case.group() == "workloads") {
        let [first, again, other] =
            ["7", "7", "8"].map(|seed| case.clone().seed(seed).scene().to_text(physics_world::scene::Format::Json));
        assert!(first == again && first != other, "{}", case.name());
    }
}
