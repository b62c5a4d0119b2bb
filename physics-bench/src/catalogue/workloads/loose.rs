//! Workloads with no joints.

use super::scenery::{Site, cloud, cylinder, hills, prop, stone};
use crate::catalogue::kit::{Value, With, body, cells, cube, cuboid, floor, json, scene, sleepy, sphere, walls};
use crate::laws::dice::Dice;

fn in_bin(half: f64, pieces: Vec<Value>) -> Value {
    scene(4.0, [floor()].into_iter().chain(walls(half, 20.0, &json!({}))).chain(pieces))
}

fn dense(collider: Value, density: f64) -> [Value; 1] {
    [collider.with(json!({ "density": density }))]
}

pub fn masonry(dice: &mut Dice) -> Value {
    let mut bodies = vec![floor()];
    for (wall, [x, _, z]) in cells([4, 1, 2]).enumerate() {
        let site = Site::level(dice, [20.0 * x - 30.0, 0.0, 30.0 * z - 15.0]);
        let size = [dice.evenly(0.4, 0.7), dice.evenly(0.2, 0.3), dice.evenly(0.25, 0.4)];
        for [i, row, _] in cells([16, dice.count(10, 14) as usize, 1]) {
            let place = [1.01 * size[0] * (i - 8.0 + row % 2.0 / 2.0), size[1] * (row + 0.5), 0.0];
            bodies.push(site.body(format!("brick {wall} {row} {i}"), place, &dense(cuboid(size), 1800.0)));
        }
        let throw = json!({ "velocity": site.direction([0.0, 3.0, dice.evenly(8.0, 14.0)]) });
        bodies.push(site.body(format!("ball {wall}"), [0.0, 1.0, -6.0], &dense(sphere(0.4), 5000.0)).with(throw));
    }
    scene(3.0, bodies)
}

pub fn rubble(dice: &mut Dice) -> Value {
    let stones = [(); 40].map(|()| {
        let radius = dice.evenly(0.2, 0.5);
        vec![stone(dice, radius)]
    });
    in_bin(6.0, cloud(dice, &stones, 11, [10, 14], 1.05))
}

pub fn hillside(dice: &mut Dice) -> Value {
    let (props, squares) = ([(); 40].map(|()| prop(dice, 0.25, 0.55)), dice.count(70, 120) as usize);
    scene(4.0, [hills(dice, 70.0, squares)].into_iter().chain(cloud(dice, &props, 26, [2, 2], 1.4)))
}

pub fn furniture(dice: &mut Dice) -> Value {
    let pieces = [(); 12].map(|()| {
        let [width, height, board] = [dice.evenly(0.45, 0.8), dice.evenly(0.4, 0.6), dice.evenly(0.05, 0.08)];
        let (edge, part) = ((width - board) / 2.0, |size, at: [f64; 3]| cuboid(size).with(json!({ "position": at })));
        let corners = [[edge, edge], [edge, -edge], [-edge, edge], [-edge, -edge]];
        let legs = corners.map(|[x, z]| part([board, height, board], [x, -height / 2.0, z]));
        let back = (dice.count(0, 1) == 0).then(|| part([width, height, board], [0.0, height / 2.0, edge]));
        [cuboid([width, board, width])].into_iter().chain(legs).chain(back).collect()
    });
    in_bin(6.5, cloud(dice, &pieces, 7, [7, 9], 1.75))
}

pub fn barrels(dice: &mut Dice) -> Value {
    let drums = [(); 6].map(|()| vec![cylinder(dice.evenly(0.2, 0.35), dice.evenly(0.3, 0.8))]);
    in_bin(6.0, cloud(dice, &drums, 10, [8, 12], 1.15))
}

pub fn warehouse(dice: &mut Dice) -> Value {
    let mut bodies = vec![floor()];
    for [x, _, z] in cells([20, 1, 20]) {
        let (mut top, mut width) = (0.0, dice.evenly(0.9, 1.3));
        for level in 0..dice.count(2, 8) {
            let ([across, along], height) =
                ([x, z].map(|at| 2.5 * at - 25.0 + dice.evenly(-0.04, 0.04)), dice.evenly(0.3, 0.7));
            width *= dice.evenly(0.9, 1.0);
            let collider = dense(cuboid([width, height, width]), dice.evenly(100.0, 1000.0));
            let site = Site::level(dice, [across, top, along]);
            bodies.push(site.body(format!("crate {x} {z} {level}"), [0.0, height / 2.0, 0.0], &collider));
            top += height;
        }
    }
    scene(3.0, bodies)
}

pub fn arena(dice: &mut Dice) -> Value {
    let props = [(); 20].map(|()| prop(dice, 0.25, 0.5));
    let pieces = cloud(dice, &props, 4, [2, 5], 1.2);
    let kicks = Value::from_iter((4..80).map(|quarter| {
        let piece = &pieces[dice.count(0, pieces.len() as u32 - 1) as usize]["name"];
        let velocity = [dice.evenly(-4.0, 4.0), 4.0, dice.evenly(-4.0, 4.0)];
        json!({ "time": f64::from(quarter) / 4.0, "do": "set", "body": piece, "velocity": velocity })
    }));
    // The walls reach down into the valleys.
    let walls = walls(5.0, 14.0, &json!({ "position": [0, -2, 0] }));
    scene(20.0, [hills(dice, 14.0, 14)].into_iter().chain(walls).chain(pieces)).with(json!({ "action": kicks }))
}

pub fn town(dice: &mut Dice) -> Value {
    let mut bodies = Vec::from_iter([floor()].into_iter().chain(walls(80.0, 4.0, &json!({}))));
    let (mut throws, [crate_of_wood]) = (Vec::new(), dense(cube(0.8), 300.0));
    for (plot, [x, _, z]) in cells([36, 1, 36]).enumerate() {
        let [x, z] = [x, z].map(|at| 4.0 * at - 70.0);
        let place = |level: u32| [x, 0.4 + 0.8 * f64::from(level), z];
        bodies.extend(
            (0..dice.count(1, 4))
                .map(|level| body(format!("crate {plot} {level}"), place(level), crate_of_wood.clone())),
        );
        if dice.count(0, 31) == 0 {
            let (name, velocity) = (format!("ball {plot}"), [dice.evenly(5.0, 9.0), 2.0, dice.evenly(-1.0, 1.0)]);
            throws.push(
                json!({ "time": 2.0 + 9.5 * plot as f64 / 1296.0, "do": "set", "body": name, "velocity": velocity }),
            );
            bodies.push(body(name, [x - 2.0, 0.4, z], sphere(0.4)));
        }
    }
    sleepy(scene(12.0, bodies)).with(json!({ "action": throws }))
}
