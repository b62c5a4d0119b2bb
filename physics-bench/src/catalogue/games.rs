//! Characters, vehicles, ragdolls, water and explosions.

use super::kit::*;

pub fn cases() -> Vec<Case> {
    let characters = [wall_walk(), stair_walk(), carousel(), crate_push()];
    let others = [car_brakes(), car_circles(), ragdoll_stairs(), ragdoll_stands(), raft(), blast()];
    characters.into_iter().chain(others).collect()
}

fn with_hero(scene: Value, position: [f64; 3], walk: [f64; 3]) -> Value {
    scene.with(json!({ "character": { "name": "hero", "position": position, "walk": walk } }))
}

/// They rise toward +x from x = 1, by 0.2 m every 0.4 m.
fn stairs(count: u8, width: f64) -> impl Iterator<Item = Value> {
    let end = 4.0 + 0.4 * f64::from(count);
    (0..count).map(f64::from).map(move |i| {
        let start = 1.0 + 0.4 * i;
        fixed(format!("stair {i}"), [(start + end) / 2.0, 0.1 + 0.2 * i, 0.0], cuboid([end - start, 0.2, width]))
    })
}

fn wall_walk() -> Case {
    let build = || {
        let panels = (0..11).map(|x| fixed(format!("panel {x}"), [f64::from(x), 1.0, -0.41], cuboid([1.0, 2.0, 0.2])));
        with_hero(scene(2.0, panels.chain([floor()])), [0.0; 3], [5.0 * 0.75f64.sqrt(), 0.0, -2.5])
    };
    let measure = Measure::new("way along the wall", "m", |run| run.moved("hero").x).near(8.66, 0.0866);
    case("wall_walk", "A character walks at 30° into a wall of panels, and slides along it.", build, measure)
}

fn stair_walk() -> Case {
    let build = || with_hero(scene(3.0, stairs(8, 3.0).chain([floor()])), [0.0; 3], [2.0, 0.0, 0.0]);
    let measure = Measure::new("height gained", "m", |run| run.moved("hero").y).near(1.6, 0.002);
    case("stair_walk", "A character walks up eight stairs.", build, measure)
}

fn carousel() -> Case {
    let build = || {
        let disc = body("disc", [0.0, -0.1, 0.0], json!({ "shape": "cylinder", "radius": 3, "height": 0.2 }));
        let disc = disc.with(json!({ "kind": "kinematic", "angular_velocity": [0, 1, 0] }));
        with_hero(scene(60.0, [disc]), [2.0, 0.0, 0.0], [0.0; 3])
    };
    let measure = Measure::new("distance from the axis", "m", |run| run.last("hero").position.xz().coords.norm());
    case("carousel", "A character stands on a turning disc for a minute.", build, measure.near(2.0, 0.01))
}

fn crate_push() -> Case {
    let load = || body("crate", [1.31, 0.5, 0.0], cuboid([2.0, 1.0, 2.0])).with(json!({ "mass": 20 }));
    let build = move || with_hero(scene(3.0, [floor(), load()]), [0.0; 3], [1.0, 0.0, 0.0]);
    let measure = Measure::new("crate's way", "m", |run| run.moved("crate").x).near(3.0, 0.18);
    case("crate_push", "A character pushes a crate at its own walking speed.", build, measure)
}

/// It points along −z, has a wheelbase of 2.6 m, and grips with a friction of 0.8.
fn car(duration: f64, speed: f64, controls: Value) -> Value {
    let chassis = body("car", [0.0, 0.68 - 300.0 * G / 30e3, 0.0], cuboid([1.8, 0.5, 4.0]));
    let chassis = chassis.with(json!({ "mass": 1200, "velocity": [0, 0, -speed] }));
    let wheels = [[-0.8, -1.3], [0.8, -1.3], [-0.8, 1.3], [0.8, 1.3]].map(|[x, z]: [f64; 2]| {
        json!({ "position": [x, -0.35, z], "radius": 0.33, "stiffness": 30e3, "friction": 0.8, "steered": z < 0.0 })
    });
    let vehicle = json!({ "chassis": "car", "wheel": wheels }).with(controls);
    scene(duration, [floor_of(json!({ "friction": 0.8 })), chassis]).with(json!({ "vehicle": vehicle }))
}

fn car_brakes() -> Case {
    let (build, answer) = (|| car(4.0, 20.0, json!({ "brake": 40e3 })), 400.0 / (2.0 * 0.8 * G));
    let measure = Measure::new("stopping distance", "m", |run| -run.moved("car").z).near(answer, 0.05 * answer);
    case("car_brakes", "A car locks its wheels at 20 m/s.", build, measure)
}

fn car_circles() -> Case {
    let radius = 2.6 / 0.4f64.tan();
    let error = move |run: &Recording| {
        // It takes a moment to start turning. From then on its centre lies abreast of its rear axle.
        let poses = || run.since(1.0, "car").map(|car| car.pose());
        let centre = poses().next().unwrap_or_default().to_world([-radius, 0.0, 1.3]);
        largest(poses().map(|pose| ((pose.to_world([0.0, 0.0, 1.3]) - centre).xz().norm() - radius).abs()))
    };
    let measure = Measure::new("worst distance from its steering circle", "m", error).below(0.01 * radius);
    case("car_circles", "A car rolls slowly round a circle.", || car(22.0, 2.0, json!({ "steer": 0.4 })), measure)
}

fn ragdoll_stairs() -> Case {
    let build = || {
        let mut dice = Dice(9);
        let dolls = cells([5, 1, 20]).map(|[x, _, z]| {
            json!({ "position": [3.0 + 3.0 * x, 4.2 + 1.5 * x, 3.5 * z - 33.0], "rotation": dice.rotation() })
        });
        let keys = json!({ "world": { "duration": 15 }, "ragdoll": Value::from_iter(dolls) });
        scene(0.0, stairs(40, 80.0).chain([floor()])).with(keys)
    };
    let awake = |run: &Recording| {
        let bones = run.start().bodies().iter().filter(|(name, _)| name.starts_with("ragdoll"));
        bones.filter(|(name, _)| !run.last(name).asleep).count() as f64
    };
    let measure = Measure::new("number of bones still awake", "", awake).below(0.5);
    case("ragdoll_stairs", "A hundred ragdolls fall on a flight of stairs, and come to rest.", build, measure).large()
}

fn ragdoll_stands() -> Case {
    let doll = json!({ "name": "doll", "muscles": { "stiffness": 3000, "damping": 60 } });
    let build = move || scene(3.0, [floor()]).with(json!({ "ragdoll": doll }));
    let measure = Measure::new("head's sinking", "m", |run| -run.moved("doll.head").y).below(0.01);
    case("ragdoll_stands", "A ragdoll stands by the motors in its joints.", build, measure)
}

fn raft() -> Case {
    let build = || {
        let slab = body("slab", [0.0, 1.0, 0.0], cuboid([2.0, 0.25, 1.5]).with(json!({ "density": 600 })));
        let slab = slab.with(json!({ "rotation": turn([1.0, 0.0, 0.0], 25.0) }));
        scene(8.0, [slab]).with(json!({ "water": { "position": [0, -2, 0], "size": [20, 4, 20] } }))
    };
    let measure = Measure::new("draught", "m", |run| 0.125 - run.last("slab").position.y).near(0.15, 0.0015);
    case("raft", "A slab 0.25 m thick, of density 600, falls into water and floats.", build, measure)
}

fn blast() -> Case {
    let build = || {
        let balls = (0..8).map(|i| {
            let (sin, cos) = (f64::from(i) * std::f64::consts::FRAC_PI_4).sin_cos();
            body(format!("ball {i}"), [2.5 * cos, 0.0, 2.5 * sin], sphere(0.5)).with(json!({ "mass": 100 }))
        });
        let action = json!({ "time": 0.5, "do": "explode", "position": [0, 0, 0], "radius": 4, "impulse": 1000 });
        weightless(scene(1.5, balls)).with(json!({ "action": action }))
    };
    let measure = Measure::new("farthest flight", "m", farthest_move).near(1.25 * std::f64::consts::PI, 0.001);
    case("blast", "An explosion throws a ring of balls, each by the area that it shows.", build, measure)
}
