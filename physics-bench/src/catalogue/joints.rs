//! Pendulums, chains, structures and mechanisms.

use std::f64::consts::{FRAC_PI_3, PI};

use super::kit::*;

const Z: [f64; 3] = [0.0, 0.0, 1.0];

pub fn cases() -> Vec<Case> {
    let simple = [pendulum(), double_pendulum(), chain(), bridge(), gear_train(), breakable_tower(), falling_ragdoll()];
    simple.into_iter().chain([hoist(), wrecking_ball(), bricard_loop(), net()]).collect()
}

/// A square bar between two points, which touches nothing.
fn bar(name: impl Into<String>, from: [f64; 3], to: [f64; 3], width: f64, mass: f64) -> Value {
    let [x, y, z] = [0, 1, 2].map(|axis| to[axis] - from[axis]);
    let length = (x * x + y * y + z * z).sqrt();
    let rotation = if y == 0.0 && z == 0.0 { [0.0, 0.0, 0.0, 1.0] } else { [0.0, -z, y, length + x] };
    let collider = cuboid([length, width, width]).with(json!({ "mask": 0 }));
    body(name, [0, 1, 2].map(|axis| (from[axis] + to[axis]) / 2.0), collider)
        .with(json!({ "rotation": rotation, "mass": mass }))
}

/// The name of a chain's link, counting from 1. Before the first and after the last is the world.
fn link(place: usize, count: usize) -> String {
    if (1..=count).contains(&place) { format!("link {place}") } else { "world".into() }
}

/// Bars of 1 kg between the points, hung from the world at the first.
fn chain_through(points: &[[f64; 3]]) -> (Vec<Value>, Vec<Value>) {
    let count = points.len() - 1;
    let links = (1..=count).map(|i| bar(link(i, count), points[i - 1], points[i], 0.06, 1.0));
    let pins = (0..count).map(|i| joint(format!("pin {i}"), "ball", [&link(i, count), &link(i + 1, count)], points[i]));
    (links.collect(), pins.collect())
}

fn level(count: u32, length: f64) -> Vec<[f64; 3]> {
    (0..=count).map(|i| [length * f64::from(i), 0.0, 0.0]).collect()
}

fn energy_drift(limit: f64) -> Measure {
    let drift = |run: &Recording| {
        let readings = run.readings(60);
        largest(readings.iter().map(|now| (now.energy - readings[0].energy).abs()))
    };
    Measure::new("drift of energy", "J", drift).below(limit)
}

fn widest_gap(limit: f64) -> Measure {
    let gap = |run: &Recording| largest(run.readings(60).iter().filter_map(|now| now.joint_error));
    Measure::new("widest gap in a joint", "m", gap).below(limit)
}

fn pendulum() -> Case {
    let build = || {
        let bar = bar("bar", [0.0; 3], [FRAC_PI_3.sin(), -0.5, 0.0], 0.1, 1.0);
        jointed(6.0, [bar], [hinge("pivot", ["world", "bar"], [0.0; 3], Z)])
    };
    let period = |run: &Recording| {
        let offsets: Vec<_> =
            run.frames().iter().map(|frame| (frame.time, run.body("bar", frame).position.x)).collect();
        let rises = offsets.windows(2).filter(|pair| pair[0].1 < 0.0 && pair[1].1 >= 0.0);
        let times: Vec<_> = rises.map(|p| p[0].0 + (p[1].0 - p[0].0) * p[0].1 / (p[0].1 - p[1].1)).collect();
        times.first().zip(times.last()).map_or(f64::NAN, |(first, last)| (last - first) / (times.len() - 1) as f64)
    };
    // 4 K(sin 30°) √(I / m g d), with the complete elliptic integral K.
    let exact = 4.0 * 1.685_750_355 * ((1.01 / 12.0 + 0.25) / (G * 0.5)).sqrt();
    let measure = Measure::new("period", "s", period).near(exact, 0.01);
    case("pendulum", "A bar swings on a hinge from 60 degrees.", build, measure)
}

fn double_pendulum() -> Case {
    let build = || {
        let (links, pins) = chain_through(&level(2, 1.0));
        jointed(5.0, links, pins)
    };
    case("double_pendulum", "Two bars, released level with 20 J to spend, swing in chaos.", build, energy_drift(1.0))
        .limit_within(&["xpbd"], 4.0, "projecting positions takes energy from whatever swings")
}

fn chain() -> Case {
    let build = || {
        let (links, pins) = chain_through(&level(15, 0.25));
        jointed(4.0, links, pins)
    };
    case("chain", "A chain of fifteen links falls from level, and whips.", build, widest_gap(0.005))
}

fn bridge() -> Case {
    const PLANKS: usize = 12;
    let build = || {
        let point = |i: usize| [0.5 * i as f64, -0.1 * i.min(PLANKS - i) as f64, 0.0];
        let damped = json!({ "linear_damping": 2, "angular_damping": 2 });
        let plank = |i| {
            let collider = json!({ "collider": [cuboid([0.48, 0.08, 1.5]).with(json!({ "friction": 1 }))] });
            bar(link(i, PLANKS), point(i - 1), point(i), 0.1, 10.0).with(collider).with(damped.clone())
        };
        let load = body("load", [3.0, -0.1, 0.0], cube(0.6)).with(json!({ "mass": 80 })).with(damped.clone());
        let pin = |i| hinge(format!("pin {i}"), [&link(i, PLANKS), &link(i + 1, PLANKS)], point(i), Z);
        jointed(6.0, (1..=PLANKS).map(plank).chain([load]), (0..=PLANKS).map(pin))
    };
    let carried = |run: &Recording| {
        let lift = |name: &str| f64::from(run.joint(name, run.end()).force.y);
        lift("pin 0") - lift(&format!("pin {PLANKS}"))
    };
    let measure = Measure::new("load on the two banks", "N", carried).near(200.0 * G, 4.0 * G);
    case("bridge", "A crate settles on a bridge of hinged planks.", build, measure)
}

fn gear_train() -> Case {
    let build = || {
        let wheels = [(0.0, 0.2), (0.6, 0.4), (1.8, 0.8), (3.0, 0.4)];
        let name = |i: usize| format!("wheel {i}");
        let bodies = (0..4).map(|i| {
            let (x, radius) = wheels[i];
            let disc = json!({ "shape": "cylinder", "radius": radius, "height": 0.1, "rotation": turn([1.0, 0.0, 0.0], 90.0) });
            body(name(i), [x, 0.0, 0.0], disc).with(json!({ "mass": 2, "torque": [0, 0, if i == 0 { 1 } else { 0 }] }))
        });
        let axles = (0..4).map(|i| hinge(format!("axle {i}"), ["world", &name(i)], [wheels[i].0, 0.0, 0.0], Z));
        let teeth = (1..4).map(|i| {
            json!({ "kind": "gear", "bodies": [name(i - 1), name(i)], "axes": [Z, Z], "ratio": wheels[i].1 / wheels[i - 1].1 })
        });
        jointed(3.0, bodies, axles.chain(teeth))
    };
    // Seen from the first, each disc has the inertia m r₀² / 2 = 0.04 kg m².
    let spin = Measure::new("spin of the last wheel", "rad/s", |run| run.last("wheel 3").angular_velocity.z.into());
    case("gear_train", "A steady torque spins up four gears.", build, spin.near(-0.5 * 3.0 / 0.16, 0.05))
}

/// Atwood's machine.
fn hoist() -> Case {
    let build = || {
        let weight =
            |name, x, y, mass: f64| body(name, [x, y, 0.0], cube(0.2 * mass.cbrt())).with(json!({ "mass": mass }));
        let ends = json!({ "anchors": [[-0.8, 3, 0], [0.8, 1, 0]], "pulleys": [[-0.8, 4, 0], [0.8, 4, 0]] });
        let cord = json!({ "name": "cord", "kind": "pulley", "bodies": ["heavy", "light"] }).with(ends);
        jointed(1.5, [weight("heavy", -0.8, 3.0, 12.0), weight("light", 0.8, 1.0, 8.0), floor()], [cord])
    };
    let fall = Measure::new("fall of the heavier", "m", |run| -run.moved("heavy").y).near(0.2 * G * 2.25 / 2.0, 0.02);
    case("hoist", "Weights of 12 kg and 8 kg hang from a cord over two pulleys.", build, fall)
}

fn breakable_tower() -> Case {
    const BLOCKS: usize = 6;
    let build = || {
        let height = |i: usize| 0.5 * i as f64;
        let block = |i| body(link(i, BLOCKS), [0.0, height(i) - 0.25, 0.0], cube(0.5)).with(json!({ "mass": 20 }));
        let weld = |i| {
            joint(format!("weld {i}"), "fixed", [&link(i, BLOCKS), &link(i + 1, BLOCKS)], [0.0, height(i), 0.0])
                .with(json!({ "break_torque": if i == 3 { 600 } else { 3000 } }))
        };
        // The weak weld is 1.25 m under the push.
        let push =
            |time, force| json!({ "time": time, "do": "set", "body": link(BLOCKS, BLOCKS), "force": [force, 0, 0] });
        let ramp = (1..=30).map(|i| push(0.05 * f64::from(i), 20.0 * f64::from(i))).chain([push(1.55, 0.0)]);
        jointed(3.0, (1..=BLOCKS).map(block).chain([floor()]), (0..BLOCKS).map(weld))
            .with(json!({ "action": Value::from_iter(ramp) }))
    };
    let when = |run: &Recording| {
        let first_break = |i| run.frames().iter().find(|frame| run.joint(&format!("weld {i}"), frame).broken);
        let weak = first_break(3).map_or(f64::NAN, |frame| frame.time);
        let others = (0..BLOCKS).filter(|&i| i != 3).filter_map(first_break).map(|frame| frame.time);
        // A weld that breaks before the top can have landed is wrong by any measure.
        if others.clone().all(|time| time > weak + 0.5) && weak > 0.0 { others.fold(weak, f64::max) } else { f64::NAN }
    };
    let measure = Measure::new("time of the last break, which should be the weak weld's", "s", when).near(1.2, 0.08);
    case("breakable_tower", "A push on a welded tower grows until its weakest weld breaks.", build, measure)
        .limit_within(&["penalty"], 0.9, "no blow is quite dead, so the landing of the top can break a second weld")
}

fn falling_ragdoll() -> Case {
    let build = || {
        // Each limb is its parent, its joint, its far end and its width.
        let mut limbs = vec![(0, [0.0, 0.0], [0.0, 0.6], 0.24), (0, [0.0, 0.6], [0.0, 0.9], 0.18)];
        for side in [1.0, -1.0] {
            let [shoulder, elbow, hand, hip, knee, foot] =
                [[0.15, 0.5], [0.45, 0.4], [0.75, 0.3], [0.1, 0.0], [0.15, -0.45], [0.2, -0.9]]
                    .map(|[x, y]| [side * x, y]);
            let arm = limbs.len();
            limbs.extend([
                (0, shoulder, elbow, 0.1),
                (arm, elbow, hand, 0.09),
                (0, hip, knee, 0.14),
                (arm + 2, knee, foot, 0.12),
            ]);
        }
        let (place, name) = (|[x, y]: [f64; 2]| [x, 1.5 + 0.8 * y, 0.6 * y], |i: usize| format!("limb {i}"));
        let bodies = limbs.iter().enumerate().map(|(i, &(_, from, to, width))| {
            let mut limb = bar(name(i), place(from), place(to), width, 400.0 * width * width);
            limb["collider"][0]["mask"] = json!(u64::MAX);
            limb
        });
        let joints = limbs.iter().enumerate().skip(1).map(|(i, &(parent, from, to, _))| {
            let axis = [0, 1, 2].map(|axis| place(to)[axis] - place(from)[axis]);
            joint(name(i), "ball", [&name(parent), &name(i)], place(from))
                .with(json!({ "axis": axis, "swing_limit": PI / 3.0, "twist_limits": [-0.5, 0.5], "friction": 0.2 }))
        });
        jointed(4.0, bodies.chain([floor()]), joints)
    };
    let gap = |run: &Recording| run.last_reading().joint_error.unwrap_or(f64::NAN);
    let measure = Measure::new("widest gap in a joint at the end", "m", gap).below(0.002);
    case("falling_ragdoll", "Ten limbs on limited ball joints fall to the floor.", build, measure)
}

fn wrecking_ball() -> Case {
    let build = || {
        let (mut links, mut pins) = chain_through(&level(20, 0.5));
        links.push(body("ball", [10.5, 0.0, 0.0], sphere(0.5)).with(json!({ "mass": 1000 })));
        pins.push(joint("shackle", "ball", ["link 20", "ball"], [10.0, 0.0, 0.0]));
        jointed(3.0, links, pins)
    };
    let lowest = |run: &Recording| largest(run.since(0.0, "ball").map(|at| -at.position.y));
    let measure = Measure::new("depth of the ball's swing", "m", lowest).near(10.5, 0.02);
    case("wrecking_ball", "A tonne swings on twenty links of a kilogram each.", build, measure).limit_within(
        &["penalty"],
        16.0,
        "its springs are sized for the links, and far too soft for the ball",
    )
}

/// The rectangular Bricard mechanism of the IFToMM multibody benchmark.
fn bricard_loop() -> Case {
    let build = || {
        let corners = [[0, 0, 0], [1, 0, 0], [1, -1, 0], [1, -1, 1], [0, -1, 1], [0, 0, 1]].map(|at| at.map(f64::from));
        let axes = [[0.0, 1.0, 0.0], Z, [1.0, 0.0, 0.0]];
        let bars = (1..=5).map(|i| bar(link(i, 5), corners[i - 1], corners[i], 0.1, 1.0));
        let pin = |i| hinge(format!("pin {i}"), [&link(i, 5), &link(i + 1, 5)], corners[i], axes[i % 3]);
        jointed(5.0, bars, (0..=5).map(pin))
    };
    case(
        "bricard_loop",
        "Six hinges close a loop that moves only because a row is redundant.",
        build,
        energy_drift(0.5),
    )
}

fn net() -> Case {
    let build = || {
        let name = |i: f64, k: f64| format!("bead {i} {k}");
        let beads = cells([100, 1, 100]).map(|[i, _, k]| {
            let kind = if k == 0.0 { "static" } else { "dynamic" };
            body(name(i, k), [i, 0.0, k], sphere(0.4).with(json!({ "mask": 0 }))).with(json!({ "kind": kind }))
        });
        let knots = cells([100, 1, 100]).flat_map(|[i, _, k]| [[i, k, i - 1.0, k], [i, k, i, k - 1.0]]);
        let knots = knots.filter(|&[_, k, u, _]| k > 0.0 && u >= 0.0).map(|[i, k, u, w]| {
            joint(format!("{i} {k} {u} {w}"), "ball", [&name(u, w), &name(i, k)], [(i + u) / 2.0, 0.0, (k + w) / 2.0])
        });
        jointed(2.0, beads, knots)
    };
    case("net", "A net of 10,000 beads swings down from one edge.", build, widest_gap(0.2)).large()
}
