//! Scenes that each show one choice of method. `docs/solvers.md` has the commands.

use super::kit::*;

pub fn cases() -> Vec<Case> {
    vec![overlap(), loaded_column(), even_push()]
}

/// For `stabilization`: Baumgarte's method leaves the speed that took the overlap out.
fn overlap() -> Case {
    let build =
        || weightless(scene(1.5, [body("left", [0.0; 3], cube(1.0)), body("right", [0.7, 0.0, 0.0], cube(1.0))]));
    let speed = Measure::new("speed at which they part", "m/s", |run| {
        (run.last("right").velocity - run.last("left").velocity).norm().into()
    });
    case("overlap", "Two boxes begin 30 cm deep in each other.", build, speed.below(0.01))
}

/// For `warm_start`: without it, each substep has to find the column's whole load again.
fn loaded_column() -> Case {
    let build = || {
        let level = |i: u32| body(format!("box {i}"), [0.0, f64::from(i) + 0.5, 0.0], cuboid([2.0, 1.0, 2.0]));
        scene(2.0, (0..8).map(level).chain([floor()]))
    };
    let sag = Measure::new("sag of the top", "m", |run| -run.moved("box 7").y).below(0.01);
    case("loaded_column", "Eight wide boxes stand squarely on one another.", build, sag)
}

/// For `shuffle`: a sweep that always takes one side first favours it.
fn even_push() -> Case {
    let build = || {
        let slick = || sphere(0.5).with(json!({ "friction": 0 }));
        let rack = (1..5).flat_map(|row| (0..row).map(move |i| (row, i))).map(|(row, i)| {
            let place = [f64::from(row - 1) * 0.75f64.sqrt(), 0.0, f64::from(i) - f64::from(row - 1) / 2.0];
            body(format!("ball {row} {i}"), place, slick())
        });
        let cue = body("cue", [-1.0, 0.0, 0.0], slick()).with(json!({ "velocity": [1, 0, 0] }));
        weightless(scene(0.5, rack.chain([cue])))
    };
    let drift = Measure::new("sideways speed of the first ball", "m/s", |run| run.last("ball 1 0").velocity.z.into());
    case(
        "even_push",
        "A ball pushes squarely into a rack of ten, and nothing should veer.",
        build,
        drift.near(0.0, 0.02),
    )
}
