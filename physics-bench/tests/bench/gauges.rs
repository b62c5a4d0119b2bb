//! Penetration counts everything that can be pushed into something.

use physics_bench::{Case, Measure};
use physics_world::SolverConfig;
use physics_world::scene::{Format, Scene};

const FLOORS: [&str; 4] = [
    "{ shape = 'plane' }",
    "{ shape = 'box', size = [20, 2, 20], position = [0, -1, 0] }",
    "{ shape = 'heightfield', heights = [[0, 0], [0, 0]], size = [20, 20] }",
    "{ shape = 'mesh', vertices = [[-20, 0, 20], [20, 0, 20], [0, 0, -20]], triangles = [[0, 1, 2]] }",
];
const JELLY: &str = "kind = 'solid', box = { size = [1, 1, 1], cells = [1, 1, 1] }";

/// The penetration in m at the start of a scene, or at the end of one that has a duration.
fn depth(text: &str) -> f64 {
    let text = if text.contains("duration") { text.into() } else { format!("world.duration = 0\n{text}") };
    let scene = Scene::parse("overlap", text, Format::Toml).unwrap();
    let measure = Measure::new("depth", "m", |run| run.last_reading().penetration);
    Case::new("overlap", move || scene.clone(), measure).check(SolverConfig::pgs()).unwrap().value.unwrap()
}

#[track_caller]
fn assert_depth(text: &str, answer: f64) {
    let depth = depth(text);
    assert!((depth - answer).abs() < 1e-3, "{depth} m, not {answer}, in {text}");
}

fn on(floor: &str, rest: &str) -> String {
    format!("{rest}\n[[body]]\nkind = 'static'\ncollider = {floor}")
}

#[test]
fn a_soft_body_in_any_floor() {
    for floor in FLOORS {
        assert_depth(&on(floor, &format!("soft = {{ {JELLY}, position = [0, 0.2, 0] }}")), 0.3);
        assert_depth(&on(floor, &format!("soft = {{ {JELLY}, position = [0, 0.505, 0] }}")), 0.0);
        assert_depth(&on(floor, "soft = { kind = 'rope', vertices = [[1, 1, 0], [1, -0.2, 0]] }"), 0.2);
    }
}

#[test]
fn what_is_held_masked_or_disabled_may_lie_anywhere() {
    for keys in ["mask = 0", "enabled = false", "pins = [0, 1, 2, 3, 4, 5, 6, 7]"] {
        assert_depth(&on(FLOORS[1], &format!("soft = {{ {JELLY}, position = [0, 0.2, 0], {keys} }}")), 0.0);
    }
}

#[test]
fn a_shape_between_a_soft_bodys_vertices() {
    let ball = "{ shape = 'sphere', radius = 0.2, position = [0.4, -0.15, 0.1] }";
    let sheet =
        "soft = { kind = 'cloth', grid = { corner = [-2, 0, -2], u = [4, 0, 0], v = [0, 0, 4], cells = [1, 1] } }";
    assert_depth(&on(ball, sheet), 0.05);
    assert_depth(&on(ball, "soft = { kind = 'rope', vertices = [[-2, 0, 0.1], [2, 0, 0.1]] }"), 0.05);
    // The jelly holds the whole ball, whose centre is 0.25 m from its nearest face.
    assert_depth(&on(ball, &format!("soft = {{ {JELLY}, position = [0.15, -0.15, 0.1] }}")), 0.25);
}

#[test]
fn one_soft_body_in_another() {
    let small = "kind = 'solid', box = { size = [0.2, 0.2, 0.2], cells = [1, 1, 1] }";
    for (height, answer) in [(0.7, 0.0), (0.55, 0.05), (0.3, 0.3)] {
        assert_depth(&format!("soft = [{{ {JELLY} }}, {{ {small}, position = [0.02, {height}, 0.05] }}]"), answer);
    }
}

#[test]
fn a_character_in_a_wall_or_in_another() {
    let wall = "{ shape = 'box', size = [2, 9, 9], position = [1.1, 0, 0] }";
    let (walled, crowded) =
        (depth(&on(wall, "character = { radius = 0.3 }")), depth("character = [{}, { position = [0.4, 0, 0] }]"));
    // Its capsule may be thinner than its radius by its skin, which is 10 mm.
    assert!([walled, crowded].iter().all(|depth| (0.179..0.201).contains(depth)), "{walled}, {crowded}");
}

#[test]
fn a_wheel_past_its_stop() {
    let cart = |height: f64| {
        let wheel = "{ position = [0, -1, 0], radius = 0.4, travel = 0.1 }";
        let chassis =
            format!("name = 'cart'\nposition = [0, {height}, 0]\ncollider = {{ shape = 'sphere', radius = 0.2 }}");
        format!("vehicle = {{ chassis = 'cart', wheel = [{wheel}] }}\n[[body]]\n{chassis}")
    };
    for floor in FLOORS {
        assert_depth(&on(floor, &cart(1.35)), 0.0);
        assert_depth(&on(floor, &cart(1.15)), 0.15);
    }
}
