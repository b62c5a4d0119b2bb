//! `run` and `list`.

use serde_json::{Value, json};

use crate::program::{DROP, Desk};

#[test]
fn a_trace_holds_the_start_and_every_step() {
    let desk = Desk::new();
    desk.run("run drop.toml --trace all.jsonl");
    let lines = desk.lines("all.jsonl");
    assert_eq!(lines.len(), 61);
    assert_eq!(lines[0]["bodies"]["crate"]["position"], json!([0.0, 1.0, 0.0]));
    assert_eq!((&lines[1]["step"], &lines[1]["time"]), (&json!(1), &json!(1.0 / 60.0)));
    let number = |line: usize, path: &str| lines[line].pointer(path).unwrap().as_f64().unwrap();
    assert!((number(60, "/bodies/crate/position/1") - 0.5).abs() < 0.002);
    assert!((number(60, "/bodies/floor/contact_force/1") + 9810.0).abs() < 100.0);
    assert!((number(10, "/energy/kinetic") + number(10, "/energy/potential") - 9810.0).abs() < 1.0);
}

#[test]
fn a_sparse_trace_keeps_the_last_step_and_every_event() {
    let desk = Desk::new();
    desk.run("run drop.toml --trace some.jsonl --every 25 --steps 70");
    let lines = desk.lines("some.jsonl");
    assert_eq!(Value::from_iter(lines.iter().map(|line| line["step"].clone())), json!([0, 25, 50, 70]));
    assert_eq!(lines[1]["events"], json!([{ "kind": "contact_begin", "bodies": ["floor", "crate"] }]));
}

#[test]
fn the_summary_shows_that_options_are_obeyed() {
    let desk = Desk::new();
    let summary =
        |options: &str| serde_json::from_str::<Value>(&desk.run(&format!("run drop.toml --json {options}"))).unwrap();
    let (plain, wide) = (summary("--simd baseline"), summary("--threads 3"));
    // A build with one level of lanes has no other to offer.
    let narrowest = physics_world::Simd::Baseline.available().to_string();
    assert_eq!((&plain["steps"], &plain["simd"], &wide["threads"]), (&json!(60), &json!(narrowest), &json!(3)));
    assert_eq!(plain["state_hash"], wide["state_hash"]);
    let changed = summary("--set solver.kind=jacobi --set world.rate=30 --set solver.kind=XPBD");
    assert_eq!((&changed["steps"], &changed["solver"]), (&json!(30), &json!("xpbd")));
}

#[test]
fn bad_input_exits_with_2_and_says_what_is_wrong() {
    let desk = Desk::new().with("typo.toml", DROP.replace("position", "positon"));
    desk.fails("run typo.toml", 2, &["typo.toml:12", "crate", "positon", "`position`"]);
    desk.fails("run absent.toml", 2, &["absent.toml"]);
    desk.fails("run pyramd", 2, &["`pyramid`"]);
    desk.fails("run drop.toml --set solver.kind=xbpd", 2, &["xbpd", "`xpbd`"]);
    desk.fails("run drop.toml --set world.duration=1e30", 2, &["duration"]);
    desk.fails("run drop.toml --set rate=1", 2, &["world.KEY"]);
    desk.fails("run drop.toml --every 0", 2, &["--every"]);
    desk.fails("run drop.toml --trace absent/trace.jsonl", 2, &["trace.jsonl"]);
    desk.fails("run drop.toml --trace ./drop.toml", 2, &["overwritten"]);
    assert_eq!(desk.read("drop.toml"), DROP);
}

#[test]
fn a_body_that_runs_away_fails_the_run() {
    let desk = Desk::new().with("rocket.toml", format!("{DROP}force = [0, 1e18, 0]\nmass = 1e-9"));
    desk.fails("run rocket.toml", 1, &["rocket.toml", "crate"]);
}

#[test]
fn what_is_listed_can_be_run() {
    let desk = Desk::new();
    let list = desk.run("list");
    assert!(["  pyramid ", "  pgs ", "  xpbd "].iter().all(|word| list.contains(word)), "{list}");
    assert!(desk.run("run pyramid --steps 2").contains("211 bodies"));
}
