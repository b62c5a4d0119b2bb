//! Ropes, cloth, solids and beams.

use super::kit::*;

const NO_SMALL_STEPS: &str = "it gives particles no shorter steps than bodies";

pub fn cases() -> Vec<Case> {
    let small = [catenary(), stalk(), flag(), parachute(), tearing_net(), balloon(), jelly_pile(), beam_car()];
    let drapes =
        [drape("drape", 16, false), drape("cloth", 63, false).large(), drape("folding_cloth", 63, true).large()];
    small.into_iter().chain(drapes).collect()
}

fn with_soft(scene: Value, soft: impl IntoIterator<Item = Value>) -> Value {
    scene.with(json!({ "soft": Value::from_iter(soft) }))
}

/// A level square of cloth about the y axis.
fn sheet(edge: f64, height: f64, cells: u32) -> Value {
    let grid = json!({ "corner": [-edge / 2.0, height, edge / 2.0], "u": [edge, 0, 0], "v": [0, 0, -edge], "cells": [cells, cells] });
    json!({ "name": "sheet", "kind": "cloth", "grid": grid })
}

/// One coordinate of one vertex at the end.
fn last(run: &Recording, name: &str, vertex: usize, axis: usize) -> f64 {
    run.vertices(name, run.end()).get(vertex).map_or(f64::NAN, |point| point[axis])
}

fn catenary() -> Case {
    let build = || {
        let vertices =
            Value::from_iter((0..=40).map(|i: i32| json!([0.2 * f64::from(i), -0.15 * f64::from(i.min(40 - i)), 0])));
        let rope =
            json!({ "name": "rope", "kind": "rope", "vertices": vertices, "mass": 10, "pins": [0, 40], "damping": 4 });
        with_soft(scene(3.0, []), [rope])
    };
    // 2 a sinh(4 / a) = 10 gives a = 3.382, and the sag is a (cosh(4 / a) − 1).
    let sag = Measure::new("sag", "m", |run| -last(run, "rope", 20, 1)).near(2.654, 0.02);
    case("catenary", "A rope of 10 m hangs between pins 8 m apart.", build, sag)
}

fn stalk() -> Case {
    let build = || {
        // The clamp lies midway between the two pins.
        let line = json!({ "from": [-0.05, 0, 0], "to": [1.05, 0, 0], "cells": 11 });
        let keys = json!({ "mass": 0.11, "bending": 3, "pins": [0, 1], "damping": 30 });
        with_soft(scene(0.8, []), [json!({ "name": "stalk", "kind": "rope", "line": line }).with(keys)])
    };
    let answer = 0.1 * G * 1.05f64.powi(4) / (8.0 * 3.0);
    let droop = Measure::new("droop of the tip", "m", |run| -last(run, "stalk", 11, 1)).near(answer, 0.05 * answer);
    case("stalk", "A rope that resists bending sticks out from a clamp, and droops by w L⁴ / 8 E I.", build, droop)
        .limit(&["example"], NO_SMALL_STEPS)
}

fn flag() -> Case {
    let build = || {
        let grid = json!({ "corner": [0, 3, 0], "u": [0, -0.8, 0], "v": [0.3, 0, 1.2], "cells": [8, 12] });
        let keys = json!({ "mass": 0.08, "pins": Value::from_iter(0..=8), "wind": [15, 0, 0] });
        let pole = fixed("pole", [-0.04, 1.5, 0.0], capsule(0.03, 3.0));
        with_soft(scene(2.0, [floor(), pole]), [json!({ "name": "flag", "kind": "cloth", "grid": grid }).with(keys)])
    };
    let length = 0.3f64.hypot(1.2);
    let reach = |run: &Recording| (108..117).map(|vertex| last(run, "flag", vertex, 0)).sum::<f64>() / 9.0;
    let reach = Measure::new("reach downwind", "m", reach).near(length, 0.15 * length);
    case("flag", "A flag is let go across a wind of 15 m/s, and streams out.", build, reach)
}

fn parachute() -> Case {
    let build = || with_soft(scene(1.5, []), [sheet(1.0, 5.0, 4).with(json!({ "mass": 0.3, "wind": [0, 0, 0] }))]);
    let speed = |run: &Recording| -f64::from(run.end().soft.first().map_or(f32::NAN, |sheet| sheet.velocities[12].y));
    let speed = Measure::new("terminal speed", "m/s", speed).near((2.0 * 0.3 * G / (1.2 * 1.2)).sqrt(), 0.02);
    case("parachute", "A level sheet falls through still air.", build, speed)
}

fn drape(name: &str, cells: u32, self_collision: bool) -> Case {
    let build = move || {
        let sheet = sheet(4.0, 2.7, cells).with(json!({ "mass": 3.2, "self_collision": self_collision }));
        with_soft(
            scene(if cells > 16 { 3.0 } else { 1.5 }, [floor(), fixed("globe", [0.0, 1.5, 0.0], sphere(1.0))]),
            [sheet],
        )
    };
    let stretch = |run: &Recording| {
        let (rest, now) = (run.vertices("sheet", &run.frames()[0]), run.vertices("sheet", run.end()));
        let triangles = run.start().world().soft_bodies().flat_map(|sheet| sheet.triangles());
        let edges = triangles.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]].map(|ends| ends.map(|end| end as usize)));
        let strain = |[a, b]: [usize; 2]| {
            now.get(a).map_or(f64::NAN, |_| (now[b] - now[a]).norm() / (rest[b] - rest[a]).norm() - 1.0)
        };
        100.0 * largest(edges.map(strain))
    };
    let about =
        if self_collision { "Cloth falls over a ball, and its folds meet." } else { "Cloth falls over a ball." };
    case(name, about, build, Measure::new("worst stretch", "%", stretch).below(3.0)).limit(&["example"], NO_SMALL_STEPS)
}

fn tearing_net() -> Case {
    let build = || {
        let rim = (0..169).filter(|i| [i % 13, i / 13].iter().any(|place| place % 12 == 0));
        let keys = json!({ "mass": 1.5, "stiffness": 500, "tear_strain": 0.2, "pins": Value::from_iter(rim) });
        let ball = body("ball", [0.02, 1.0, 0.03], sphere(0.15)).with(json!({ "mass": 200 }));
        with_soft(scene(1.0, [ball]), [sheet(2.0, 0.0, 12).with(keys)])
    };
    // The whole net could store only 40 J at that strain, which is 0.4% of what the ball gains.
    let speed = Measure::new("speed of the ball", "m/s", |run| run.last("ball").speed()).near(G, 0.1);
    case("tearing_net", "A ball of 200 kg falls through a light net, and is hardly slowed.", build, speed)
}

fn balloon() -> Case {
    const AROUND: u32 = 24;
    const RINGS: u32 = 11;
    let build = || {
        let vertex = |i: u32| {
            let down = std::f64::consts::PI * f64::from(i / AROUND + 1) / f64::from(RINGS + 1);
            let around = std::f64::consts::TAU * f64::from(i % AROUND) / f64::from(AROUND);
            [down.sin() * around.cos(), down.cos(), down.sin() * around.sin()]
        };
        let vertices = (0..AROUND * RINGS).map(vertex).chain([[0.0, 1.0, 0.0], [0.0, -1.0, 0.0]]);
        let next = |i: u32| i - i % AROUND + (i + 1) % AROUND;
        let bands =
            (0..AROUND * (RINGS - 1)).flat_map(|i| [[i, next(i), i + AROUND], [next(i), next(i) + AROUND, i + AROUND]]);
        let caps = (0..AROUND)
            .flat_map(|i| [(i, 0), (i + AROUND * (RINGS - 1), 1)])
            .map(|(i, pole)| [i, next(i), AROUND * RINGS + pole]);
        let mesh = json!({ "vertices": Vec::from_iter(vertices), "triangles": Vec::from_iter(bands.chain(caps)) });
        let keys = json!({ "name": "balloon", "kind": "cloth", "mass": 10, "stiffness": 2000, "poisson": 0.3, "pressure": 50, "damping": 30 });
        weightless(with_soft(scene(0.6, []), [mesh.with(keys)]))
    };
    let growth = |run: &Recording| {
        let points = run.vertices("balloon", run.end());
        1000.0 * (points.iter().map(|point| point.coords.norm()).sum::<f64>() / points.len() as f64 - 1.0)
    };
    let growth = Measure::new("growth of the radius", "mm", growth).near(8.6, 0.5);
    case("balloon", "A ball of cloth with a radius of 1 m swells by p R² (1 − ν) / 2 E t.", build, growth)
}

fn jelly_pile() -> Case {
    let build = || {
        let jelly = |i: u32| {
            let (level, size) = (f64::from(i), 0.8 - 0.15 * f64::from(i));
            let shape = json!({ "box": { "size": [size, 0.2, size], "cells": [3, 1, 3] }, "position": [0.02 * level, 0.12 + 0.25 * level, 0] });
            shape.with(
                json!({ "kind": "solid", "young": 2e5, "damping": 4, "rotation": turn([0.0, 1.0, 0.0], 25.0 * level) }),
            )
        };
        let lid = body("lid", [0.05, 0.9, 0.0], cube(0.2)).with(json!({ "mass": 8 }));
        with_soft(scene(2.0, [floor(), lid]), (0..3).map(jelly))
    };
    let mass = 8.0 + 200.0 * (0.64 + 0.4225 + 0.25);
    let load = |run: &Recording| -f64::from(run.last("floor").contact_force.y) / G;
    let load = Measure::new("mass that the floor carries", "kg", load).near(mass, 0.02 * mass);
    case("jelly_pile", "Three slabs of jelly and a box land on one another.", build, load)
}

fn beam_car() -> Case {
    let build = || {
        // Four frames of four nodes. Only the bay between the first two can crumple.
        let node = |i: u32| [-f64::from(i / 4), f64::from(i % 2), 1.5 * f64::from(i / 2 % 2)];
        let pairs = (0..16).flat_map(|b| (0..b).map(move |a| [a, b])).filter(|[a, b]| b / 4 - a / 4 < 2);
        let beam = |[a, b]: [u32; 2]| match (a / 4, b / 4) {
            (0, 1) => json!({ "ends": [a, b], "yield_force": if a + 4 == b { 25e3 } else { 100.0 } }),
            _ => json!({ "ends": [a, b] }),
        };
        let frame = json!({ "vertices": Vec::from_iter((0..16).map(node)), "beam": Value::from_iter(pairs.map(beam)) });
        let keys = json!({ "name": "car", "kind": "beams", "mass": 1000, "stiffness": 2e7, "velocity": [10, 0, 0] });
        weightless(with_soft(
            scene(0.4, [fixed("wall", [1.5, 0.5, 0.75], cuboid([1.0, 4.0, 4.0]))]),
            [frame.with(keys)],
        ))
    };
    // The 750 kg behind the front frame spend their energy against four beams that yield at 25 kN.
    let dent =
        |run: &Recording| 1.0 - (0..4).map(|i| last(run, "car", i, 0) - last(run, "car", i + 4, 0)).sum::<f64>() / 4.0;
    let dent = Measure::new("depth of the dent", "m", dent).near(0.5 * 750.0 * 100.0 / 1e5, 0.03);
    case("beam_car", "A car of nodes and beams hits a wall at 10 m/s, and its front stays dented.", build, dent)
        .limit(&["example"], NO_SMALL_STEPS)
}
