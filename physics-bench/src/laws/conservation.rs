//! Energy, momentum, and the same physics at any steady speed.

use physics_world::scene::Simulation;

use super::dice::{Dice, Triple, metres, speed, thrown};
use super::{Draw, Law, rise};
use crate::catalogue::kit::*;

pub fn laws() -> Vec<Law> {
    vec![
        Law {
            name: "energy",
            statement: "What tumbles on the ground gains no energy.",
            measure: ("energy gained", "%", 2.0),
            draw: energy,
        },
        Law {
            name: "momentum",
            statement: "Bodies that collide keep their linear and their angular momentum.",
            measure: ("change of momentum", "%", 2.0),
            draw: momentum,
        },
        Law {
            name: "relativity",
            statement: "Steady travel changes nothing.",
            measure: ("difference between the two slides", "m", 0.01),
            draw: relativity,
        },
        Law {
            name: "tether",
            statement: "What swings on a rope rises no higher than it began.",
            measure: ("height gained, over the rope's length,", "%", 2.0),
            draw: tether,
        },
    ]
}

fn energy(dice: &mut Dice) -> Draw {
    let length = dice.between(0.03, 2.0);
    let ((ground, floor), thing, rotation) =
        (dice.ground(80.0 * length, json!({})), dice.thing(length), dice.rotation());
    let height = length * f64::from(dice.count(0, 1)) - thing.extent(&rotation, 1)[0];
    let spin = dice.direction() * dice.between(0.1, 2.0) * (G / length).sqrt();
    let centre = dice.direction() * 0.3 * f64::from(thing.shape.inner_radius());
    let collider = thing.collider.with(json!({ "friction": dice.between(0.1, 1.0) }));
    let toy = body("toy", [0.0, height, 0.0], collider).with(thrown(rotation, Triple::zeros(), spin));
    let toy = toy.with(json!({ "centre_of_mass": centre.as_slice() }));
    Draw::new(format!("Here an unbalanced {} is spun onto {ground}.", thing.name), scene(3.0, [floor, toy]), |run| {
        let energies = run.energies();
        100.0 * rise(&energies) / energies[0]
    })
}

fn momentum(dice: &mut Dice) -> Draw {
    let (length, pace, count) = (dice.between(0.1, 2.0), dice.between(1.0, 15.0), dice.count(2, 8));
    let pieces = cells([2, 2, 2]).take(count as usize).enumerate().map(|(i, cell)| {
        let place = Triple::from(cell).map(|at| 2.0 * at - 1.0);
        let velocity = (dice.direction() * 0.15 - place.normalize()) * pace;
        let collider = dice.thing(length).collider.with(json!({ "restitution": dice.evenly(0.0, 0.8) }));
        let piece = body(format!("piece {i}"), (place * length).into(), collider);
        let piece = piece.with(thrown(dice.rotation(), velocity, dice.direction() * pace / length));
        piece.with(json!({ "mass": dice.between(1.0, 30.0) }))
    });
    let momenta = |scene: &Simulation| {
        scene.world().bodies().fold([Triple::zeros(); 2], |[linear, angular], body| {
            let own: Triple = (body.velocity() * body.mass()).cast();
            [linear + own, angular + body.angular_momentum().cast() + body.centre_of_mass().coords.cross(&own)]
        })
    };
    let about = format!("Here {count} things of {} meet in space at {}.", metres(length), speed(pace));
    Draw::new(about, weightless(scene(4.0 * length / pace + 0.1, pieces)), move |run| {
        let (all, mass) =
            (run.posed(momenta), run.start().world().bodies().map(|body| f64::from(body.mass())).sum::<f64>());
        let change = |now: &[Triple; 2]| f64::max((now[0] - all[0][0]).norm(), (now[1] - all[0][1]).norm() / length);
        100.0 * largest(all.iter().map(change)) / (mass * pace)
    })
}

fn relativity(dice: &mut Dice) -> Draw {
    let (length, travel) = (dice.between(0.1, 1.0), dice.direction() * dice.between(1.0, 60.0));
    let throw = Triple::new(dice.between(0.5, 3.0), 0.0, dice.evenly(-1.0, 1.0));
    // Each pair has a layer of its own, so that the two may pass through each other.
    let pair = |name: &str, layer: u32, z: f64, velocity: Triple| {
        let alone = json!({ "layers": layer, "mask": layer });
        let deck = body(format!("{name} deck"), [0.0, -0.1, z], cuboid([4.0, 0.2, 3.0]).with(alone.clone()));
        let sled =
            body(format!("{name} sled"), [0.0, length / 6.0, z], cuboid([length, length / 3.0, length]).with(alone));
        let deck = deck.with(json!({ "kind": "kinematic", "velocity": velocity.as_slice() }));
        [deck, sled.with(json!({ "velocity": (velocity + throw).as_slice() }))]
    };
    let bodies = [pair("still", 1, -2.0, Triple::zeros()), pair("moving", 2, 2.0, travel)].concat();
    let about =
        format!("Here a sled slides on a still deck, and another on one that moves at {}.", speed(travel.norm()));
    Draw::new(about, scene(1.0, bodies), |run| {
        let slide = |name: &str| run.moved(&format!("{name} sled")) - run.moved(&format!("{name} deck"));
        (slide("still") - slide("moving")).norm()
    })
}

fn tether(dice: &mut Dice) -> Draw {
    let (radius, length, angle) = (dice.between(0.01, 0.2), dice.between(0.5, 3.0), dice.evenly(0.3, 1.5));
    let (along, mass) = (Triple::new(angle.sin(), -angle.cos(), 0.0), dice.between(0.1, 100.0));
    let ball = body("ball", (along * (length + radius)).into(), sphere(radius)).with(json!({ "mass": mass }));
    // A light rope gives the ball next to none of its own energy.
    let (cells, ratio) = (dice.count(4, 16), dice.between(50.0, 1000.0));
    let line = json!({ "from": [0, 0, 0], "to": (along * length).as_slice(), "cells": cells });
    let holds = json!({ "pins": [0], "attach": [{ "vertex": cells, "body": "ball" }], "mask": 0 });
    let rope = json!({ "name": "rope", "kind": "rope", "line": line, "mass": mass / ratio }).with(holds);
    let about = format!("Here a ball swings on {} of rope, and weighs {ratio:.0} times as much.", metres(length));
    Draw::new(about, scene(3.0, [ball]).with(json!({ "soft": [rope] })), move |run| {
        let heights = Vec::from_iter(run.since(0.0, "ball").map(|ball| ball.position.y));
        100.0 * (largest(heights.iter().copied()) - heights[0]) / length
    })
}
