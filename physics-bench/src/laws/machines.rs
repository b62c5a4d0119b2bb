//! Bodies on joints.

use physics_world::scene::Simulation;
use physics_world::{Rotation, Vector};

use super::dice::{Dice, Triple, metres};
use super::{Draw, Law};
use crate::catalogue::kit::*;

pub fn laws() -> Vec<Law> {
    vec![
        Law {
            name: "linkage_gap",
            statement: "Joints hold together.",
            measure: ("widest gap, over a link's length,", "%", 1.0),
            draw: linkage_gap,
        },
        Law {
            name: "linkage_energy",
            statement: "Links on smooth joints keep their energy.",
            measure: ("change of energy, over that in play,", "%", 10.0),
            draw: linkage_energy,
        },
        Law {
            name: "idle_joints",
            statement: "A joint that carries no load does no harm.",
            measure: ("further way that the top strays for the joints", "m", 0.005),
            draw: idle_joints,
        },
    ]
}

/// A tree of links that touch nothing hangs from the origin. Gives it in words, the length of a link, and the scene.
fn linkage(dice: &mut Dice) -> (String, f64, Value) {
    let (length, count) = (dice.between(0.2, 1.0), dice.between(2.0, 24.0).round() as u32);
    let (mut ends, mut links, mut joints) = (vec![("world".to_owned(), Triple::zeros())], Vec::new(), Vec::new());
    for i in 1..=count {
        let (parent, start) =
            ends[if i == 1 { 0 } else { dice.count(i.saturating_sub(3).max(1), i - 1) as usize }].clone();
        let (name, along) = (format!("link {i}"), dice.direction());
        let rotation = Rotation::rotation_between(&Vector::x(), &along.cast()).unwrap_or_default();
        let bar = cuboid([length, 0.2 * length, 0.2 * length]).with(json!({ "mask": 0 }));
        let keys = json!({ "rotation": rotation.coords.as_slice(), "mass": dice.between(1.0, 30.0) });
        links.push(body(&name, (start + along * length / 2.0).into(), bar).with(keys));
        let kind = match dice.count(0, 3) {
            0 if i > 1 => json!({ "kind": "fixed" }),
            1 => json!({ "kind": "hinge", "axis": dice.direction().as_slice() }),
            _ => json!({ "kind": "ball" }),
        };
        joints.push(kind.with(json!({ "bodies": [parent, name], "anchor": start.as_slice() })));
        ends.push((name, start + along * length));
    }
    let about = format!("Here a tree of {count} links, each {} long, swings from a point.", metres(length));
    (about, length, scene(2.5, links).with(json!({ "joint": joints })))
}

fn linkage_gap(dice: &mut Dice) -> Draw {
    let (about, length, scene) = linkage(dice);
    let widest = |scene: &Simulation| largest(scene.world().joints().map(|joint| joint.gap().into()));
    Draw::new(about, scene, move |run| 100.0 * largest(run.posed(widest)) / length)
}

fn linkage_energy(dice: &mut Dice) -> Draw {
    let (about, length, scene) = linkage(dice);
    Draw::new(about, scene, move |run| {
        let weight = G * run.start().world().bodies().map(|body| f64::from(body.mass())).sum::<f64>();
        let (in_play, energies) = (largest(run.posed(Simulation::kinetic_energy)).max(weight * length), run.energies());
        100.0 * largest(energies.iter().map(|energy| (energy - energies[0]).abs())) / in_play
    })
}

fn idle_joints(dice: &mut Dice) -> Draw {
    let (count, edge) = (dice.count(4, 20), dice.between(0.3, 1.5));
    let place = move |x: f64, level: u32| [x * edge, edge * (f64::from(level) + 0.5), 0.0];
    let column =
        |name: &'static str, x: f64| (0..count).map(move |i| body(format!("{name} {i}"), place(x, i), cube(edge)));
    let ropes = Value::from_iter((0..dice.count(1, 3)).map(|_| {
        let upper = dice.count(1, count - 1);
        let (bodies, anchors) =
            ([upper - 1, upper].map(|i| format!("tied {i}")), [upper - 1, upper].map(|i| place(2.0, i)));
        json!({ "kind": "distance", "bodies": bodies, "anchors": anchors, "limits": [0, 100], "collide": true })
    }));
    let scene =
        scene(3.0, column("bare", -2.0).chain(column("tied", 2.0)).chain([floor()])).with(json!({ "joint": ropes }));
    Draw::new(format!("Here two columns of {count} boxes stand, one with slack ropes in it."), scene, move |run| {
        let strays = |name: &str| run.moved(&format!("{name} {}", count - 1)).norm();
        (strays("tied") - strays("bare")).max(0.0)
    })
}
