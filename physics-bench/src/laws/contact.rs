//! What touches, what does not, and what a touch does.

use super::dice::{Dice, Triple, metres, speed, thrown};
use super::{Draw, Law};
use crate::catalogue::kit::*;

pub fn laws() -> Vec<Law> {
    vec![
        Law {
            name: "near_miss",
            statement: "What does not touch is not felt.",
            measure: ("change of velocity", "%", 0.1),
            draw: near_miss,
        },
        Law {
            name: "closed_box",
            statement: "Nothing leaves a closed box.",
            measure: ("number of things outside", "", 0.0),
            draw: closed_box,
        },
        Law {
            name: "soft_box",
            statement: "Nothing soft leaves a closed box.",
            measure: ("number of vertices outside", "", 0.0),
            draw: soft_box,
        },
        Law {
            name: "dead_blow",
            statement: "With no restitution, a blow stops dead.",
            measure: ("speed of the rebound, over that of the blow,", "%", 10.0),
            draw: dead_blow,
        },
        Law {
            name: "bounce",
            statement: "A ball bounces to the square of its restitution times its fall.",
            measure: ("error in the bounce, over the fall,", "%", 3.0),
            draw: bounce,
        },
        Law {
            name: "coulomb",
            statement: "A block on a slope sticks or slides as its friction says.",
            measure: ("error in its travel", "m", 0.01),
            draw: coulomb,
        },
    ]
}

/// The plane z = 0 lies between the two all the way.
fn near_miss(dice: &mut Dice) -> Draw {
    let (length, pace) = (dice.between(0.05, 2.0), dice.between(1.0, 30.0));
    let (post_length, clearance) = (length * dice.between(0.5, 4.0), length * dice.between(0.003, 0.1));
    let (mover, post, turns) = (dice.thing(length), dice.thing(post_length), [dice.rotation(), dice.rotation()]);
    let about =
        format!("Here a {} passes within {} of a {}, at {}.", mover.name, metres(clearance), post.name, speed(pace));
    let (start, velocity, still) = (3.0 * length + pace * dice.evenly(0.05, 0.1), Triple::x() * pace, Triple::zeros());
    let (near, far) = (clearance - mover.extent(&turns[0], 2)[0], -post.extent(&turns[1], 2)[1]);
    let mover = body("mover", [-start, 0.0, near], mover.collider).with(thrown(turns[0], velocity, still));
    let post = body("post", [0.0, 0.0, far], post.collider).with(thrown(turns[1], still, still));
    let post = post.with(json!({ "kind": if dice.count(0, 2) == 0 { "dynamic" } else { "static" } }));
    Draw::new(about, weightless(scene(2.0 * start / pace, [mover, post])), move |run| {
        100.0 * (run.last("mover").velocity.cast() - velocity).norm() / pace
    })
}

/// Six thin walls around the cube that reaches `half` m from the origin.
fn room(dice: &mut Dice, half: f64) -> Vec<Value> {
    let thickness = half * dice.between(0.01, 0.2);
    let wall = |side: usize| {
        let (axis, mut size) = (side / 2, [2.0 * (half + thickness); 3]);
        size[axis] = thickness;
        let place = Triple::ith(axis, [1.0, -1.0][side % 2] * (half + thickness / 2.0));
        fixed(format!("wall {side}"), place.into(), cuboid(size))
    };
    (0..6).map(wall).collect()
}

fn closed_box(dice: &mut Dice) -> Draw {
    let (half, pace) = (dice.between(0.3, 3.0), dice.between(5.0, 60.0));
    let mut bodies = room(dice, half);
    for (i, cell) in cells([2, 2, 2]).enumerate() {
        let (length, restitution) = (half * dice.between(0.05, 0.5), dice.evenly(0.0, 0.9));
        let collider = dice.thing(length).collider.with(json!({ "restitution": restitution }));
        let (velocity, spin) =
            (dice.direction() * pace * dice.evenly(0.2, 1.0), dice.direction() * dice.between(1.0, 50.0));
        let piece = body(format!("piece {i}"), cell.map(|at| (at - 0.5) * half), collider);
        bodies.push(piece.with(thrown(dice.rotation(), velocity, spin)));
    }
    let about = format!("Here eight things are thrown at up to {} in a box of {}.", speed(pace), metres(2.0 * half));
    Draw::new(about, scene(1.5, bodies), move |run| {
        (0..8).filter(|i| run.last(&format!("piece {i}")).position.coords.amax() > half).count() as f64
    })
}

fn soft_box(dice: &mut Dice) -> Draw {
    const HALF: f64 = 1.2;
    let (cells, pace) = (dice.count(3, 8), dice.between(1.0, 20.0));
    let (noun, piece) = match dice.count(0, 2) {
        0 => {
            ("rope", json!({ "kind": "rope", "line": { "from": [-0.5, 0, 0], "to": [0.5, 0, 0], "cells": 2 * cells } }))
        }
        1 => {
            let grid = json!({ "corner": [-0.5, 0, -0.5], "u": [1, 0, 0], "v": [0, 0, 1], "cells": [cells, cells] });
            ("sheet", json!({ "kind": "cloth", "grid": grid }))
        }
        _ => ("jelly", json!({ "kind": "solid", "box": { "size": [0.5, 0.5, 0.5], "cells": [2, 2, 2] } })),
    };
    let (rotation, velocity) = (dice.rotation(), dice.direction() * pace);
    let piece =
        piece.with(json!({ "name": "piece", "rotation": rotation.coords.as_slice(), "velocity": velocity.as_slice() }));
    let scene = scene(1.5, room(dice, HALF)).with(json!({ "soft": [piece] }));
    Draw::new(format!("Here a {noun} is thrown at {}.", speed(pace)), scene, |run| {
        run.vertices("piece", run.end()).iter().filter(|point| point.coords.amax() > HALF).count() as f64
    })
}

fn dead_blow(dice: &mut Dice) -> Draw {
    let (width, pace, count) = (dice.between(0.1, 2.0), dice.between(1.0, 20.0), dice.count(1, 5));
    let ((ground, floor), fall) = (dice.ground(40.0, json!({})), dice.evenly(0.2, 0.6));
    let mut top = fall;
    let boxes = (0..count).map(|i| {
        let height = width * dice.evenly(0.2, 0.8);
        let collider = cuboid([width, height, width]).with(json!({ "density": dice.between(300.0, 3000.0) }));
        let middle = top + height / 2.0;
        top += height + 0.01 * width * f64::from(dice.count(0, 1));
        body(format!("box {i}"), [0.0, middle, 0.0], collider).with(json!({ "velocity": [0, -pace, 0] }))
    });
    let column = if count == 1 { "a box".into() } else { format!("a column of {count} boxes") };
    let blow = (pace * pace + 2.0 * G * fall).sqrt();
    let about = format!("Here {column} lands flat on {ground} at {}.", speed(blow));
    Draw::new(about, scene(1.5, boxes.chain([floor])), move |run| {
        let states = run.frames().iter().flat_map(|frame| frame.bodies.iter().flatten());
        100.0 * largest(states.map(|state| state.velocity.y.into())) / blow
    })
}

fn bounce(dice: &mut Dice) -> Draw {
    let (radius, fall, restitution) = (dice.between(0.02, 1.0), dice.between(0.5, 5.0), dice.evenly(0.3, 0.95));
    let bouncy = json!({ "restitution": restitution });
    let (ground, floor) = dice.ground(40.0, bouncy.clone());
    let ball = body("ball", [0.3, radius + fall, 0.2], sphere(radius).with(bouncy));
    let (landing, about) =
        ((2.0 * fall / G).sqrt(), format!("Here one of {restitution:.2} falls {} onto {ground}.", metres(fall)));
    Draw::new(about, scene(landing * (1.0 + 2.0 * restitution), [floor, ball]), move |run| {
        let apex = largest(run.since(landing, "ball").map(|ball| ball.position.y)) - radius;
        100.0 * (apex / fall - restitution * restitution).abs()
    })
}

fn coulomb(dice: &mut Dice) -> Draw {
    let (friction, length) = (dice.evenly(0.1, 0.9), dice.between(0.05, 2.0));
    let (angle, rough) = (friction.atan() * dice.evenly(0.5, 1.3), json!({ "friction": friction }));
    let (tilt, (sin, cos)) = (json!({ "rotation": turn([0.0, 0.0, 1.0], -angle.to_degrees()) }), angle.sin_cos());
    let slope = fixed("slope", [-0.5 * sin, -0.5 * cos, 0.0], cuboid([40.0, 1.0, 40.0]).with(rough.clone()));
    let heading = json!({ "rotation": turn([0.0, 1.0, 0.0], dice.evenly(0.0, 90.0)) });
    let shape = cuboid([length, length / 4.0, length * dice.evenly(0.7, 1.0)]).with(rough).with(heading);
    let block = body("block", [length / 8.0 * sin, length / 8.0 * cos, 0.0], shape);
    let travel = Triple::new(cos, -sin, 0.0) * G * (sin - friction * cos).max(0.0) / 2.0;
    let about = format!(
        "Here the slope is {:.1}°, and the angle of friction {:.1}°.",
        angle.to_degrees(),
        friction.atan().to_degrees()
    );
    Draw::new(about, scene(1.0, [slope.with(tilt.clone()), block.with(tilt)]), move |run| {
        (run.moved("block") - travel).norm()
    })
}
