//! The grounds, props and arrangements that the workloads share.

use physics_world::math::rotation_by;
use physics_world::nalgebra::UnitQuaternion;

use crate::catalogue::kit::{Value, With, capsule, cells, cuboid, fixed, json, sphere};
use crate::laws::dice::{Dice, Triple};

/// No ground lies this many metres under zero.
pub const DEEPEST: f64 = 1.5;

/// Where an assembly of bodies stands.
#[derive(Clone, Copy)]
pub struct Site {
    pub origin: Triple,
    pub rotation: UnitQuaternion<f64>,
}

impl Site {
    /// Upright, and facing any way.
    pub fn level(dice: &mut Dice, origin: [f64; 3]) -> Self {
        let heading = dice.evenly(0.0, std::f64::consts::TAU) as f32;
        Self { origin: origin.into(), rotation: rotation_by([0.0, heading, 0.0]).cast() }
    }

    pub fn tumbled(dice: &mut Dice, origin: [f64; 3]) -> Self {
        Self { origin: origin.into(), rotation: dice.rotation().cast() }
    }

    pub fn point(&self, local: impl Into<Triple>) -> [f64; 3] {
        (self.origin + self.rotation * local.into()).into()
    }

    pub fn direction(&self, local: impl Into<Triple>) -> [f64; 3] {
        (self.rotation * local.into()).into()
    }

    pub fn body(&self, name: impl Into<String>, local: [f64; 3], colliders: &[Value]) -> Value {
        let (name, rotation) = (name.into(), self.rotation.coords.as_slice());
        json!({ "name": name, "position": self.point(local), "rotation": rotation, "collider": colliders })
    }
}

pub fn cylinder(radius: f64, height: f64) -> Value {
    json!({ "shape": "cylinder", "radius": radius, "height": height })
}

pub fn stone(dice: &mut Dice, radius: f64) -> Value {
    let half = Triple::from_fn(|_, _| radius * dice.evenly(0.6, 1.0));
    let corners = (0..dice.count(10, 24)).map(|_| dice.direction().component_mul(&half).into());
    json!({ "shape": "hull", "vertices": corners.collect::<Vec<[f64; 3]>>() })
}

/// Any common shape that fits in a ball whose radius is from `least` to `most`.
pub fn prop(dice: &mut Dice, least: f64, most: f64) -> Vec<Value> {
    let radius = dice.evenly(least, most);
    let [a, b, c] = [(); 3].map(|()| radius * dice.evenly(0.6, 1.1));
    vec![match dice.count(0, 5) {
        0 => sphere(0.8 * a),
        1 => capsule(0.4 * a, b),
        2 => cylinder(0.6 * a, b),
        3 => stone(dice, radius),
        _ => cuboid([a, b, c]),
    }]
}

/// A square mesh of rolling hills, whose tops are at y = 0.
pub fn hills(dice: &mut Dice, width: f64, squares: usize) -> Value {
    let (height, waves) = (dice.evenly(0.2, 0.5), [dice.evenly(0.3, 0.7), dice.evenly(0.3, 0.7)]);
    let vertices = cells([squares + 1, 1, squares + 1]).map(|[x, _, z]| {
        let [x, z] = [x, z].map(|at| width * (at / squares as f64 - 0.5));
        [x, height * ((waves[0] * x).sin() * (waves[1] * z).cos() - 1.0), z]
    });
    let row = squares + 1;
    let corners = (0..squares * squares).map(|square| square + square / squares);
    let triangles = corners.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]);
    let mesh = json!({ "vertices": Vec::from_iter(vertices), "triangles": Vec::from_iter(triangles) });
    fixed("ground", [0.0; 3], mesh.with(json!({ "shape": "mesh" })))
}

/// A loose block of bodies above the origin. Each is one of `kinds`, and is turned at random.
pub fn cloud(dice: &mut Dice, kinds: &[Vec<Value>], side: usize, layers: [u32; 2], spacing: f64) -> Vec<Value> {
    let (middle, layers) = ((side - 1) as f64 / 2.0, dice.count(layers[0], layers[1]) as usize);
    let piece = |(number, [x, y, z]): (usize, [f64; 3])| {
        let place = [x - middle + dice.evenly(-0.03, 0.03), y + 0.7, z - middle].map(|at| at * spacing);
        let kind = &kinds[dice.count(0, kinds.len() as u32 - 1) as usize];
        Site::tumbled(dice, place).body(format!("piece {number}"), [0.0; 3], kind)
    };
    cells([side, layers, side]).enumerate().map(piece).collect()
}
