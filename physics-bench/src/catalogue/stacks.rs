//! Stacks that must stay put and carry their weight.

use super::kit::*;

pub fn cases() -> Vec<Case> {
    vec![column(), tall_column(), heavy_on_light(), plank(), trapdoor(), pyramid(), great_pyramid(), many_pyramids()]
}

fn stays_put(limit: f64) -> Measure {
    Measure::new("farthest that a box moves", "m", farthest_move).below(limit)
}

/// Metre cubes, each up to `offset` m out of line.
fn column_of(count: u32, offset: f64, duration: f64) -> Value {
    let mut dice = Dice(1);
    let place = |i| [offset * dice.roll(), f64::from(i) + 0.5, offset * dice.roll()];
    let boxes = (0..count).map(place).enumerate().map(|(i, place)| body(format!("box {i}"), place, cube(1.0)));
    scene(duration, boxes.chain([floor()]))
}

fn pyramid_at(base: u32, [x, z]: [f64; 2]) -> impl Iterator<Item = Value> {
    (0..base).flat_map(move |row| {
        (0..base - row).map(move |i| {
            let place = [x + f64::from(i) - f64::from(base - row - 1) / 2.0, f64::from(row) + 0.5, z];
            body(format!("box {place:?}"), place, cube(1.0))
        })
    })
}

fn column() -> Case {
    case(
        "column",
        "Ten boxes stand on one another, a little out of line.",
        || column_of(10, 0.02, 5.0),
        stays_put(0.03),
    )
}

fn tall_column() -> Case {
    case("tall_column", "Forty boxes stand on one another.", || column_of(40, 0.01, 5.0), stays_put(0.1))
}

fn heavy_on_light() -> Case {
    let build = || {
        let light = body("light", [0.0, 0.5, 0.0], cube(1.0)).with(json!({ "mass": 1 }));
        scene(3.0, [floor(), light, body("heavy", [0.1, 1.6, 0.05], cube(1.0)).with(json!({ "mass": 1000 }))])
    };
    let height = Measure::new("height of the heavy box", "m", |run| run.last("heavy").position.y).near(1.5, 0.01);
    case("heavy_on_light", "A box drops onto one that is a thousand times lighter.", build, height).limit_within(
        &["penalty"],
        1.01,
        "Its springs are sized for the light box, and far too soft for the heavy one.",
    )
}

fn plank() -> Case {
    let build = || {
        let post = |name: &str, x| fixed(name, [x, -0.2, 0.0], sphere(0.2));
        let keys = json!({ "mass": 10, "angular_factor": [0, 0, 1] });
        let plank = body("plank", [0.0, 0.1, 0.0], cuboid([4.4, 0.2, 1.0])).with(keys);
        let load = body("load", [1.0, 0.45, 0.0], cube(0.5)).with(json!({ "mass": 20 }));
        scene(3.0, [post("left", -2.0), post("right", 2.0), plank, load])
    };
    let load = Measure::new("load on the nearer post", "N", |run| (-run.last("right").contact_force.y).into());
    case("plank", "A plank on two posts shares out a load by the lever rule.", build, load.near(20.0 * G, 2.0))
}

fn trapdoor() -> Case {
    let build = || {
        let stack = |(name, x): (&'static str, f64)| {
            let shelf = fixed(format!("{name} shelf"), [x, 0.75, 0.0], cuboid([1.4, 0.1, 1.4]));
            let level =
                move |i: u32| body(format!("{name} {i}"), [x, 1.0 + 0.4 * f64::from(i), 0.0], cuboid([0.9, 0.4, 0.9]));
            (0..3).map(level).chain([shelf])
        };
        let open = json!({ "time": 1.5, "do": "set", "body": "right shelf", "enabled": false });
        let bodies = [("left", -1.0), ("right", 1.0)].into_iter().flat_map(stack).chain([floor()]);
        sleepy(scene(5.0, bodies)).with(json!({ "action": open }))
    };
    let wrong = |run: &Recording| {
        let is_right = |name: &str, fall: f64| run.last(name).asleep && (run.moved(name).y + fall).abs() < 0.02;
        let boxes = (0..3).flat_map(|i| [(format!("left {i}"), 0.0), (format!("right {i}"), 0.8)]);
        boxes.filter(|(name, fall)| !is_right(name, *fall)).count() as f64
    };
    let measure = Measure::new("number of boxes that end awake or out of place", "", wrong);
    let about =
        "Two stacks fall asleep on shelves. One shelf is disabled, and its stack wakes, falls and sleeps again.";
    case("trapdoor", about, build, measure)
}

fn pyramid() -> Case {
    let build = || scene(3.0, pyramid_at(20, [0.0; 2]).chain([floor()]));
    case("pyramid", "A pyramid of boxes, twenty wide, stands still.", build, stays_put(0.05))
}

fn great_pyramid() -> Case {
    let build = || scene(3.0, pyramid_at(100, [0.0; 2]).chain([floor()]));
    case("great_pyramid", "A pyramid of boxes, a hundred wide: one great island.", build, stays_put(1.0)).large()
}

fn many_pyramids() -> Case {
    let places = || cells([14, 1, 14]).map(|[i, _, k]| [12.0 * i - 78.0, 12.0 * k - 78.0]);
    let build = move || scene(2.0, places().flat_map(|place| pyramid_at(10, place)).chain([floor()]));
    case("many_pyramids", "196 pyramids, each ten wide: many small islands.", build, stays_put(0.02)).large()
}
