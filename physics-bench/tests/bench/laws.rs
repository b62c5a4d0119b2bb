//! The laws in a comparison.

use physics_bench::{Comparison, Contender, Results, Verdict, catalogue, laws};
use physics_world::SolverConfig;
use physics_world::scene::Format;

use crate::program::Desk;

#[test]
fn every_draw_is_a_sound_scene_that_its_seed_decides() {
    let names = Vec::from_iter(catalogue().iter().flat_map(|case| [case.name().to_owned(), case.group().to_owned()]));
    for law in laws() {
        assert!(!names.iter().any(|name| name == law.name()), "{} is taken", law.name());
        for number in 1..=25 {
            assert!(law.draw("sound", number).scene().start().unwrap().last_step() > 0, "{law:?}");
        }
        let [first, again, other] = ["a", "a", "b"].map(|seed| law.draw(seed, 1).scene().to_text(Format::Json));
        assert!(first == again && first != other, "{law:?}");
    }
}

/// A law that no run could meet would count against every solver alike.
#[test]
fn every_law_can_be_met() {
    for law in laws() {
        let solvers = || [SolverConfig::pgs(), SolverConfig::penalty()];
        let mut trials = (1..=12).flat_map(|number| solvers().map(|solver| (number, solver)));
        let passes = |(number, solver)| law.draw("fair", number).check(solver).unwrap().verdict == Verdict::Pass;
        assert!(trials.any(passes), "{law:?}");
    }
}

#[test]
fn a_crude_solver_breaks_a_law_and_its_worst_draw_is_kept() {
    let law = laws().into_iter().find(|law| law.name() == "linkage_gap").unwrap();
    let crude = SolverConfig::pgs().substeps(1).iterations(1);
    let comparison = Comparison::new().law(law.clone()).seed(7).draws(8).contender(SolverConfig::pgs());
    let report = comparison.contender(Contender::from(crude.clone()).labelled("crude")).run(|_| ()).unwrap();
    let outcomes = &report.results().laws[0].outcomes;

    let trials = Vec::from_iter((1..=8).map(|number| (number, law.draw("7", number).check(crude.clone()).unwrap())));
    let missed = Vec::from_iter(trials.iter().filter(|(_, trial)| trial.verdict != Verdict::Pass).map(|own| own.0));
    let (number, worst) = trials.iter().max_by(|a, b| a.1.error.unwrap().total_cmp(&b.1.error.unwrap())).unwrap();
    assert!(outcomes[1].broken == missed && missed.len() > outcomes[0].broken.len() + 4, "{outcomes:?}");
    assert_eq!(
        (&outcomes[1].worst_draw, outcomes[1].worst_error),
        (&Some(format!("linkage_gap:7:{number}")), worst.error)
    );
    assert!(report.to_html().contains(&format!("href=\"#replay=linkage_gap:7:{number}\"")));
    assert!(report.results().to_string().contains("laws   pgs   Fails"), "{}", report.results());
}

#[test]
fn the_commands_take_laws_and_their_draws() {
    let desk = Desk::new();
    let bench = "bench linkage_gap bounce --solver pgs --seed x:y --draws 6";
    desk.run(&format!("{bench} --out ."));
    let results: Results = serde_json::from_str(&desk.read("results.json")).unwrap();
    assert_eq!((results.scenes.len(), results.laws.len(), results.seed.as_str()), (0, 2, "x:y"));
    let csv = desk.read("results.csv");
    assert_eq!(Vec::from_iter(csv.lines().map(|line| line.rsplit(',').nth(1).unwrap())), ["draws", "6", "6"]);

    let draw = results.laws[0].outcomes[0].worst_draw.as_ref().unwrap();
    desk.run(&format!("bench {draw} --solver pgs --no-sweep --rounds 1 --out again"));
    let again: Results = serde_json::from_str(&desk.read("again/results.json")).unwrap();
    assert_eq!(again.scenes[0].trials[0].error, results.laws[0].outcomes[0].worst_error);

    desk.fails(
        &format!("{bench} --baseline results.json --set solver.substeps=1"),
        1,
        &["linkage_gap under pgs", "of 6"],
    );
    desk.fails("view bounce", 2, &["bounce:1:1"]);
    desk.fails("bench laws --draws 0", 2, &["--draws 0"]);
    desk.fails("bench bounce --set world.gravity=[0,0,0]", 2, &["world.gravity"]);
}
