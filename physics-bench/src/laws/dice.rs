//! Ordinary objects and grounds, drawn at random.

use physics_world::math::rotation_by;
use physics_world::nalgebra::Vector3;
use physics_world::{Rotation, Shape, Vector};

use crate::catalogue::kit::{Value, With, capsule, cells, cuboid, fixed, json, sphere};
use crate::report::figure::quantity;

pub type Triple = Vector3<f64>;

pub struct Dice(fastrand::Rng);

/// A convex object.
pub struct Thing {
    /// As in "box of 300 mm".
    pub name: String,
    pub collider: Value,
    pub shape: Shape,
}

impl Dice {
    /// Seeded by the FNV-1a hash of `word`, which is the same in every release.
    pub fn new(word: &str) -> Self {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(fastrand::Rng::with_seed(word.bytes().fold(0xcbf2_9ce4_8422_2325, mix)))
    }

    pub fn evenly(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// Every order of size is as likely as any other.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.0.f64())
    }

    /// From `low` to `high`, both included.
    pub fn count(&mut self, low: u32, high: u32) -> u32 {
        self.0.u32(low..=high)
    }

    pub fn direction(&mut self) -> Triple {
        loop {
            let point = Triple::from_fn(|_, _| self.evenly(-1.0, 1.0));
            if (0.1..=1.0).contains(&point.norm()) {
                return point.normalize();
            }
        }
    }

    pub fn rotation(&mut self) -> Rotation {
        rotation_by((self.direction() * self.evenly(0.0, std::f64::consts::PI)).cast::<f32>())
    }

    /// It fits in a ball whose diameter is `length`, and is up to eight times thinner.
    pub fn thing(&mut self, length: f64) -> Thing {
        let kind = self.count(0, 4);
        self.thing_of_kind(kind, length)
    }

    /// A box or a hull, which cannot roll away.
    pub fn angular_thing(&mut self, length: f64) -> Thing {
        let kind = self.count(3, 4);
        self.thing_of_kind(kind, length)
    }

    fn thing_of_kind(&mut self, kind: u32, length: f64) -> Thing {
        let size = Triple::new(length, length / self.between(1.0, 8.0), length / self.between(1.0, 3.0));
        let (noun, collider, shape) = match kind {
            0 => ("ball", sphere(length / 2.0), Shape::sphere(length as f32 / 2.0)),
            1 => {
                let (radius, height) = (0.4 * size.y, length - 0.8 * size.y);
                ("capsule", capsule(radius, height), Shape::capsule(radius as f32, height as f32))
            }
            2 => {
                let (radius, height) = (0.35 * size.z, 0.7 * size.y.max(length * f64::from(self.count(0, 1))));
                let collider = json!({ "shape": "cylinder", "radius": radius, "height": height });
                ("cylinder", collider, Shape::cylinder(radius as f32, height as f32))
            }
            3 => ("box", cuboid((0.57 * size).into()), Shape::cuboid((0.57 * size).cast::<f32>())),
            _ => {
                let poles = (0..6).map(|pole| Triple::ith(pole / 2, [1.0, -1.0][pole % 2]));
                let corners = poles.chain((0..10).map(|_| self.direction()));
                let corners: Vec<Vector> = corners.map(|corner| (corner.component_mul(&size) / 2.0).cast()).collect();
                let vertices = Value::from_iter(corners.iter().map(|corner| corner.as_slice()));
                ("hull", json!({ "shape": "hull", "vertices": vertices }), Shape::hull(corners))
            }
        };
        Thing { name: format!("{noun} of {}", metres(length)), collider, shape: shape.expect("the sizes are positive") }
    }

    /// Level at y = 0, and built in one of the usual ways, which the words name.
    pub fn ground(&mut self, width: f64, material: Value) -> (&'static str, Value) {
        let placed =
            |size: [f64; 3], [x, z]: [f64; 2]| cuboid(size).with(json!({ "position": [x, -size[1] / 2.0, z] }));
        let tile = |[x, _, z]: [f64; 3]| {
            placed([width / 4.0, width / 50.0, width / 4.0], [x, z].map(|at| (at - 1.5) * width / 4.0))
        };
        let (name, colliders) = match self.count(0, 3) {
            0 => ("a plane", vec![json!({ "shape": "plane" })]),
            1 => ("a slab", vec![placed([width, width / 50.0, width], [0.0; 2])]),
            2 => (
                "a heightfield",
                vec![json!({ "shape": "heightfield", "heights": vec![[0.0; 8]; 8], "size": [width, width] })],
            ),
            _ => ("tiles", cells([4, 1, 4]).map(tile).collect()),
        };
        let colliders = Value::from_iter(colliders.into_iter().map(|collider| collider.with(material.clone())));
        (name, fixed("ground", [0.0; 3], Value::Null).with(json!({ "collider": colliders })))
    }
}

impl Thing {
    /// How far it reaches from its origin along an axis of the world, down and up, in m.
    pub fn extent(&self, rotation: &Rotation, axis: usize) -> [f64; 2] {
        let (low, high) = self.shape.bounds(rotation);
        [low[axis], high[axis]].map(f64::from)
    }
}

/// The keys that turn a body and set it moving.
pub fn thrown(rotation: Rotation, velocity: Triple, spin: Triple) -> Value {
    json!({ "rotation": rotation.coords.as_slice(), "velocity": velocity.as_slice(), "angular_velocity": spin.as_slice() })
}

pub fn metres(length: f64) -> String {
    quantity(length, "m")
}

pub fn speed(speed: f64) -> String {
    quantity(speed, "m/s")
}
