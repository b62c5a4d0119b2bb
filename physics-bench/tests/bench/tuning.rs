//! `tune`.

use crate::program::{DROP, Desk};

/// A crate under one that is fifty times as heavy.
fn loaded() -> Desk {
    let load = "[[body]]\nname = 'load'\nposition = [0, 1.5, 0]\nmass = 50000\ncollider = { shape = 'box', size = [1, 1, 1] }\n";
    Desk::new().with("load.toml", DROP.replace("[0, 1, 0]", "[0, 0.5, 0]") + load)
}

/// From the trace alone: how far either crate sinks into what is under it.
fn deepest(desk: &Desk, options: &str) -> f64 {
    desk.run(&format!("run {options} --trace trace.jsonl"));
    let depths = desk.lines("trace.jsonl").into_iter().map(|line| {
        let [low, high] = ["crate", "load"].map(|name| line["bodies"][name]["position"][1].as_f64().unwrap());
        (0.5 - low).max(1.0 - (high - low))
    });
    depths.fold(0.0, f64::max)
}

#[test]
fn the_answer_meets_its_limit_when_it_is_pasted_in_and_run() {
    let desk = loaded();
    assert!(deepest(&desk, "load.toml --set solver.substeps=1") > 0.002, "the limit would ask for nothing");
    let pasted = desk.read("load.toml") + &desk.run("tune load.toml --max-penetration 2mm");
    assert!(pasted.contains("[solver]"), "{pasted}");
    assert!(deepest(&desk.with("tuned.toml", &pasted), "tuned.toml") <= 0.002, "{pasted}");
}

#[test]
fn limits_out_of_reach_give_what_came_closest() {
    let done = loaded().try_run("tune load.toml --max-penetration 2mm --max-time 0.0001us --solver pgs");
    assert_eq!(done.status, 1);
    assert!(
        ["came closest", "over the limit", "kind = \"pgs\""].iter().all(|word| done.out.contains(word)),
        "{}",
        done.out
    );
}

#[test]
fn a_time_budget_alone_buys_accuracy() {
    let desk = loaded();
    let pasted =
        desk.read("load.toml") + &desk.run("tune load.toml --max-time 1s --solver pgs --set world.duration=0.2");
    assert!(deepest(&desk.with("tuned.toml", &pasted), "tuned.toml --steps 12") < 0.0005, "{pasted}");
}

#[test]
fn a_search_needs_a_sound_limit() {
    let desk = Desk::new();
    desk.fails("tune drop.toml", 2, &["--max-penetration"]);
    desk.fails("tune drop.toml --max-penetration 2kg", 2, &["mm"]);
    desk.fails("tune drop.toml --max-penetration 0", 2, &["above zero"]);
    desk.fails("tune drop.toml --max-penetration 1mm --solver xbpd", 2, &["`xpbd`"]);
}

#[test]
fn a_limit_on_the_worst_step_is_one_of_its_own() {
    let desk = Desk::new();
    let tune = "tune drop.toml --max-penetration 50mm --max-time 10s --solver pgs --search-time 5s --max-worst-step";
    let met = desk.run(&format!("{tune} 10s"));
    assert!(met.lines().any(|line| line.starts_with("# worst step") && line.contains("within")), "{met}");
    let missed = desk.try_run(&format!("{tune} 0.0001us"));
    let over = Vec::from_iter(missed.out.lines().filter(|line| line.contains("over the limit")));
    assert!(missed.status == 1 && over.len() == 1 && over[0].starts_with("# worst step"), "{}", missed.out);
}

#[test]
fn a_jelly_in_the_floor_meets_no_limit_on_penetration() {
    let jelly = "[[soft]]\nkind = 'solid'\nposition = [5, 0.2, 0]\nbox = { size = [1, 1, 1], cells = [1, 1, 1] }\n";
    let desk = Desk::new().with("jelly.toml", DROP.replace("duration = 1", "duration = 0.05") + jelly);
    desk.fails("tune jelly.toml --max-penetration 1mm --solver pgs --search-time 2s", 1, &["no setting"]);
}
