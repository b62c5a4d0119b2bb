//! Coming to rest, staying there, and sleep.

use super::dice::{Dice, Triple, metres, speed, thrown};
use super::{Draw, Law};
use crate::catalogue::kit::*;

pub fn laws() -> Vec<Law> {
    vec![
        Law {
            name: "resting",
            statement: "What is dropped ends on the ground, and neither in it nor above it.",
            measure: ("distance of its lowest point from the ground", "m", 0.002),
            draw: resting,
        },
        Law {
            name: "settling",
            statement: "What is dropped comes to rest, and falls asleep.",
            measure: ("number of bodies still awake", "", 0.0),
            draw: settling,
        },
        Law {
            name: "sleep",
            statement: "Sleep changes nothing.",
            measure: ("difference from a twin that may not sleep", "m", 0.005),
            draw: sleep,
        },
        Law {
            name: "support",
            statement: "What starts in balance under a load stays there.",
            measure: ("farthest that the load strays", "m", 0.02),
            draw: support,
        },
    ]
}

fn resting(dice: &mut Dice) -> Draw {
    let (length, fall) = (dice.between(0.03, 2.0), dice.between(0.2, 4.0));
    let ((ground, floor), thing) = (dice.ground(60.0, json!({})), dice.angular_thing(length));
    let throw = thrown(dice.rotation(), Triple::zeros(), dice.direction() * dice.evenly(0.0, 10.0));
    let piece = body("piece", [0.3, length / 2.0 + fall, 0.2], thing.collider.clone()).with(throw);
    let about = format!("Here a {} falls {} onto {ground}.", thing.name, metres(fall));
    Draw::new(about, scene(5.0, [floor, piece]), move |run| {
        let end = run.last("piece");
        (end.position.y + thing.extent(&end.rotation, 1)[0]).abs()
    })
}

fn settling(dice: &mut Dice) -> Draw {
    let (length, count) = (dice.between(0.03, 2.0), dice.count(2, 4));
    let (ground, floor) = dice.ground(60.0 * length, json!({}));
    let parts = Value::from_iter((0..count).map(|_| {
        let place = json!({ "position": (dice.direction() * 0.3 * length).as_slice(), "rotation": dice.rotation().coords.as_slice() });
        dice.angular_thing(length).collider.with(place)
    }));
    let piece = body("piece", [0.0, 2.0 * length, 0.0], json!({ "shape": "compound", "parts": parts }));
    let about = format!("Here {count} parts of {}, joined as one, fall onto {ground}.", metres(length));
    Draw::new(about, sleepy(scene(10.0, [floor, piece])), |run| f64::from(!run.last("piece").asleep))
}

/// Two alike, a metre apart along z, each moving more slowly than what would count as rest.
fn sleep(dice: &mut Dice) -> Draw {
    let twins = [("sleeper", 0.0), ("twin", 1.0)];
    let pair = |place: [f64; 2], collider: Value| {
        twins.map(|(name, z)| {
            body(name, [place[0], place[1], z], collider.clone()).with(json!({ "can_sleep": z == 0.0 }))
        })
    };
    let joined = |bodies: [Value; 2], keys: Value| {
        let joints =
            twins.map(|(name, z)| json!({ "bodies": ["world", name], "anchor": [0, 0, z] }).with(keys.clone()));
        scene(8.0, bodies).with(json!({ "joint": joints }))
    };
    let (about, scene) = match dice.count(0, 3) {
        0 => {
            let (length, (sin, cos)) = (dice.between(0.5, 10.0), dice.evenly(1.0, 8.0).to_radians().sin_cos());
            let bobs = pair([length * sin, -length * cos], sphere(0.2));
            (format!("Here a pendulum of {} swings gently.", metres(length)), joined(bobs, json!({ "kind": "ball" })))
        }
        1 => {
            let servo = json!({ "target": dice.evenly(0.05, 0.5), "stiffness": dice.between(5.0, 200.0), "damping": dice.between(1.0, 400.0) });
            let slider = json!({ "kind": "slider", "axis": [1, 0, 0], "motor": servo });
            ("Here a weak spring draws a box along a rail.".into(), joined(pair([0.0; 2], cube(0.3)), slider))
        }
        2 => {
            let pace = dice.between(0.003, 0.1);
            let bodies =
                pair([0.0, 0.2], cube(0.4)).into_iter().chain([floor_of(json!({ "surface_velocity": [pace, 0, 0] }))]);
            (format!("Here a belt carries a box at {}.", speed(pace)), scene(8.0, bodies))
        }
        _ => {
            let degrees = dice.between(0.1, 2.0);
            let mut scene = scene(8.0, pair([0.0, 0.2], sphere(0.2)).into_iter().chain([floor()]));
            scene["world"]["gravity"] = json!([G * degrees.to_radians().sin(), -G * degrees.to_radians().cos(), 0]);
            (format!("Here a ball starts to roll on a slope of {degrees:.1}°."), scene)
        }
    };
    Draw::new(about, sleepy(scene), |run| (run.moved("sleeper") - run.moved("twin")).norm())
}

fn support(dice: &mut Dice) -> Draw {
    let (own, ratio) = (dice.between(2.0, 200.0), dice.between(1.0, 100.0));
    let (load, weighed) = (own * ratio, |body: Value| body.with(json!({ "mass": own })));
    // The support in words, the height of its top, its bodies, and the scene's other lists.
    let (noun, top, bodies, lists): (_, _, Vec<Value>, _) = match dice.count(0, 3) {
        0 => {
            let count = dice.count(1, 10);
            let layer =
                |i| weighed(body(format!("box {i}"), [0.0, 0.4 * f64::from(i) + 0.2, 0.0], cuboid([1.0, 0.4, 1.0])));
            (
                "each box of a column",
                0.4 * f64::from(count),
                (0..count).map(layer).chain([floor()]).collect(),
                json!({}),
            )
        }
        1 => {
            let side = 2.0 + ((own + load) / 250.0).sqrt();
            let top = 0.5 - (own + load) / (1000.0 * side * side);
            let raft = weighed(body("raft", [0.0, top - 0.25, 0.0], cuboid([side, 0.5, side])));
            ("a raft", top, vec![raft], json!({ "water": { "size": [60, 20, 60], "position": [0, -10, 0] } }))
        }
        2 => {
            // Each spring sinks 0.1 m under its share.
            let stiffness = (own + load) * G / 0.4;
            let spring =
                json!({ "radius": 0.3, "stiffness": stiffness, "damping": (stiffness * (own + load) / 4.0).sqrt() });
            let wheels = cells([2, 1, 2])
                .map(|[x, _, z]| json!({ "position": [1.6 * x - 0.8, -0.4, 2.4 * z - 1.2] }).with(spring.clone()));
            let cart = json!({ "chassis": "deck", "wheel": Value::from_iter(wheels), "brake": 10.0 * load });
            let deck = weighed(body("deck", [0.0, 0.6, 0.0], cuboid([1.6, 0.2, 3.0])));
            ("a cart", 0.7, vec![deck, floor()], json!({ "vehicle": cart }))
        }
        _ => {
            let cells = dice.count(5, 30);
            let line = json!({ "from": [0, 3.3, 0], "to": [0, 1.3, 0], "cells": cells });
            let holds = json!({ "pins": [0], "attach": [{ "vertex": cells, "body": "load" }], "mask": 0 });
            (
                "a rope",
                1.0,
                vec![floor()],
                json!({ "soft": weighed(json!({ "kind": "rope", "line": line })).with(holds) }),
            )
        }
    };
    let place = Triple::new(0.0, top + 0.15, 0.0);
    let cargo = body("load", place.into(), cuboid([0.6, 0.3, 0.6])).with(json!({ "mass": load }));
    let about = format!("Here {noun} carries {ratio:.1} times its own mass.");
    Draw::new(about, scene(3.0, bodies.into_iter().chain([cargo])).with(lists), move |run| {
        largest(run.since(0.0, "load").map(|load| (load.position.coords - place).norm()))
    })
}
