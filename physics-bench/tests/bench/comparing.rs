//! `bench`: its figures, its files and its baseline.

use std::time::Duration;

use physics_bench::results::Trial;
use physics_bench::{Case, Comparison, Contender, Measure, Results, Verdict};
use physics_world::SolverConfig;
use physics_world::scene::{Format, Scene};

use crate::program::{DROP, Desk};

fn scene(name: &str, text: &str) -> Scene {
    Scene::parse(name, text, Format::Toml).unwrap()
}

fn quick() -> Comparison {
    Comparison::new().rounds(1).sweep_time(Duration::ZERO).contender(SolverConfig::pgs())
}

fn first_trial(comparison: Comparison) -> Trial {
    comparison.run(|_| ()).unwrap().results().scenes[0].trials[0].clone()
}

#[test]
fn a_case_passes_or_misses_by_its_tolerance() {
    let verdict = |name: &'static str, answer| {
        let height = Measure::new("height", "m", move |run| run.last(name).position.y).near(answer, 0.01);
        first_trial(quick().case(Case::new("drop", || scene("", DROP), height))).verdict
    };
    assert_eq!(verdict("crate", 0.5), Verdict::Pass);
    assert_eq!(verdict("crate", 0.52), Verdict::Miss);
    assert_eq!(verdict("no such body", 0.5), Verdict::Miss);
}

#[test]
fn the_gauges_find_a_known_overlap_and_a_known_gain() {
    let sunk = first_trial(quick().scene(scene("sunk", &DROP.replace("[0, 1, 0]", "[0, 0.4, 0]"))));
    assert!((sunk.penetration.unwrap() - 0.1).abs() < 1e-4, "{sunk:?}");
    // Twice its weight lifts the crate by g / 2 in a second.
    let lifted = first_trial(quick().scene(scene("lifted", &format!("{DROP}force = [0, 19620, 0]"))));
    assert!((lifted.energy_gain.unwrap() / (19620.0 * 4.905) - 1.0).abs() < 0.001, "{lifted:?}");
    assert!(lifted.error.unwrap() < 1e-4 && lifted.penetration == Some(0.0), "{lifted:?}");
}

#[test]
fn the_reference_tells_a_coarse_run_from_a_fine_one() {
    let tower = format!("{DROP}repeat = {{ count = 12, offset = [0.01, 1, 0] }}");
    let error = |substeps| {
        let solver = SolverConfig::pgs().substeps(substeps);
        first_trial(
            Comparison::new().rounds(0).sweep_time(Duration::ZERO).contender(solver).scene(scene("tower", &tower)),
        )
        .error
        .unwrap()
    };
    assert!(error(1) > 3.0 * error(16), "{} against {}", error(1), error(16));
}

#[test]
fn a_failure_is_a_result() {
    let rocket = scene("rocket", &format!("{DROP}force = [0, 1e18, 0]\nmass = 1e-9"));
    let report = quick().scene(rocket).scene(scene("drop", DROP)).run(|_| ()).unwrap();
    let verdicts: Vec<_> = report.results().scenes.iter().map(|scene| scene.trials[0].verdict).collect();
    assert_eq!(verdicts, [Verdict::BlewUp, Verdict::Measured]);
    assert!(report.to_html().contains("blew up"));
    assert_eq!(first_trial(quick().scene(scene("drop", DROP)).time_limit(Duration::ZERO)).verdict, Verdict::TooSlow);
}

#[test]
fn names_stay_plain_text() {
    let label = Contender::from(SolverConfig::xpbd()).labelled("@SUM(1)</script>");
    let report = quick().contender(label).scene(scene("=1+1;-2,\"<b onclick='x'>", DROP)).run(|_| ()).unwrap();
    let (html, csv) = (report.to_html(), report.results().to_csv());
    assert!(
        !html.contains("<b onclick") && !html.contains(")</script>") && html.contains("&lt;b onclick=&#39;x&#39;&gt;")
    );
    let row = csv.lines().nth(2).unwrap();
    assert!(row.starts_with(r#""'=1+1;'-2,""<b onclick='x'>",your scenes,'@SUM(1)"#), "{row}");
}

#[test]
fn bench_takes_scenes_and_solvers_in_every_form() {
    let desk = Desk::new().with("fine.toml", "[solver]\nkind = \"xpbd\"\nsubsteps = 20");
    let table = desk.run(
        "bench motion drop.toml --solver pgs,jacobi:substeps=2,iterations=3 --solver fine.toml --rounds 2 --out .",
    );
    assert!(table.contains("projectile") && table.contains("penetration"), "{table}");
    let results: Results = serde_json::from_str(&desk.read("results.json")).unwrap();
    assert_eq!(results.solvers, ["pgs", "jacobi substeps=2 iterations=3", "fine"]);
    let trials: Vec<_> = results.scenes.iter().flat_map(|scene| &scene.trials).collect();
    assert!(trials.iter().all(|trial| trial.time.is_some() && !trial.sweep.is_empty() && !trial.stages.is_empty()));
    let rows: usize = trials.iter().map(|trial| 1 + trial.sweep.len()).sum();
    assert_eq!(desk.read("results.csv").lines().count(), 1 + rows);
    desk.fails("bench drop.toml --solver pgs:substep=2", 2, &["`substeps`"]);
    desk.fails("bench drop.toml --solver pgs --solver pgs", 2, &["pgs"]);
}

#[test]
fn a_baseline_catches_lost_answers_and_lost_speed() {
    let desk = Desk::new();
    let bench = "bench column --solver pgs --no-sweep --rounds 1";
    desk.run(&format!("{bench} --out before"));
    let against = format!("{bench} --baseline before/results.json --max-slowdown 1e9");
    assert!(desk.run(&against).contains("Nothing is worse"));
    desk.fails(&format!("{against} --set solver.substeps=1"), 1, &["column under pgs", "\"miss\""]);
    desk.fails("bench orbit --no-sweep --baseline before/results.json", 2, &["none of these scenes"]);
    desk.fails("bench orbit --baseline drop.toml", 2, &["drop.toml"]);

    let timed = |milliseconds: f64, processor: &str| {
        let mut results: Results = serde_json::from_str(&desk.read("before/results.json")).unwrap();
        let time = results.scenes[0].trials[0].time.as_mut().unwrap();
        (time.fastest, time.median, time.slowest) = (0.9 * milliseconds, milliseconds, 1.1 * milliseconds);
        results.machine.processor = processor.into();
        results
    };
    let count = |now: Results| now.regressions(&timed(1.0, "one"), 0.25).unwrap().len();
    assert_eq!([count(timed(1.3, "one")), count(timed(2.0, "one")), count(timed(2.0, "another"))], [0, 1, 0]);
}

#[test]
fn every_figure_of_a_row_is_from_one_round() {
    let report = quick().rounds(4).contender(SolverConfig::xpbd()).scene(scene("drop", DROP)).run(|_| ()).unwrap();
    for trial in &report.results().scenes[0].trials {
        let (time, stages) = (trial.time.unwrap(), trial.stages.iter().map(|stage| stage.1).sum::<f64>());
        assert!(time.fastest <= time.median && time.median <= time.slowest, "{time:?}");
        assert!(stages <= time.median && time.median <= time.worst_step.unwrap(), "{time:?}, {stages} in stages");
    }
}

#[test]
fn times_that_cannot_be_told_apart_are_a_tie() {
    let height = Measure::new("height", "m", |run| run.last("crate").position.y).near(0.5, 0.01);
    let comparison = quick().contender(SolverConfig::xpbd()).case(Case::new("drop", || scene("", DROP), height));
    let mut results = comparison.run(|_| ()).unwrap().results().clone();
    // The marks in the scene's row, and the winner of its kind, when pgs takes from 0.95 to 1.05 ms.
    let mut called = |xpbd: [f64; 3]| {
        for (trial, rounds) in results.scenes[0].trials.iter_mut().zip([[0.95, 1.0, 1.05], xpbd]) {
            let time = trial.time.as_mut().unwrap();
            [time.fastest, time.median, time.slowest] = rounds;
        }
        let table = results.to_string();
        let line = |start: &str| table.lines().find(|line| line.starts_with(start)).unwrap();
        (line("drop").matches(['*', '=']).collect::<String>(), line("other").split("   ").nth(1).unwrap().to_owned())
    };
    assert_eq!(called([1.9, 2.0, 2.1]), ("*".into(), "pgs".into()));
    assert_eq!(called([0.4, 0.5, 0.6]), ("*".into(), "xpbd".into()));
    for alike in [[1.06, 1.07, 1.08], [0.9, 2.0, 15.0], [0.4, 0.5, 7.0]] {
        assert_eq!(called(alike), ("==".into(), "tie: pgs, xpbd".into()), "{alike:?}");
    }
}

#[test]
fn avbd_takes_part_unasked_and_the_example_only_by_name() {
    let desk = Desk::new();
    let table = desk.run("bench drop.toml --rounds 1 --no-sweep --out .");
    assert!(table.contains("avbd") && !table.contains("example"), "{table}");
    assert!(desk.run("bench drop.toml --solver example --rounds 1 --no-sweep --out .").contains("example"));
    assert!(desk.run("run drop.toml --set solver.kind=avbd").contains("under avbd"));
}
