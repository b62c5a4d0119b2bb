//! Short ways to write the catalogue's scenes and measures. A scene here is the JSON of a scene file.

use physics_world::scene::Scene;
pub use serde_json::{Value, json};

pub use super::{Case, Measure};
pub use crate::record::Recording;

pub const G: f64 = 9.81;

/// `scene` gives the structure of a scene file.
pub fn case(name: &str, about: &str, scene: impl Fn() -> Value + Send + Sync + 'static, measure: Measure) -> Case {
    Case::new(name, move || Scene::from_data("", scene()).expect("a built-in scene is a table"), measure).about(about)
}

/// Sleep is off, because it would hide jitter and creep, and their cost.
pub fn scene(duration: f64, bodies: impl IntoIterator<Item = Value>) -> Value {
    json!({ "format": 1, "world": { "duration": duration, "sleep": false }, "body": Value::from_iter(bodies) })
}

pub fn sleepy(mut scene: Value) -> Value {
    scene["world"]["sleep"] = true.into();
    scene
}

pub fn weightless(mut scene: Value) -> Value {
    scene["world"]["gravity"] = json!([0, 0, 0]);
    scene
}

/// Adds keys to a table: `cube(1.0).with(json!({ "friction": 0 }))`.
pub trait With {
    fn with(self, keys: Value) -> Value;
}

impl With for Value {
    fn with(mut self, keys: Value) -> Value {
        for (key, value) in keys.as_object().into_iter().flatten() {
            self[key] = value.clone();
        }
        self
    }
}

pub fn body(name: impl Into<String>, position: [f64; 3], collider: Value) -> Value {
    json!({ "name": name.into(), "position": position, "collider": [collider] })
}

pub fn fixed(name: impl Into<String>, position: [f64; 3], collider: Value) -> Value {
    body(name, position, collider).with(json!({ "kind": "static" }))
}

pub fn sphere(radius: f64) -> Value {
    json!({ "shape": "sphere", "radius": radius })
}

pub fn cuboid(size: [f64; 3]) -> Value {
    json!({ "shape": "box", "size": size })
}

pub fn cube(edge: f64) -> Value {
    cuboid([edge; 3])
}

pub fn capsule(radius: f64, height: f64) -> Value {
    json!({ "shape": "capsule", "radius": radius, "height": height })
}

pub fn turn(axis: [f64; 3], degrees: f64) -> Value {
    json!({ "axis": axis, "degrees": degrees })
}

pub fn joint(name: impl Into<String>, kind: &str, bodies: [&str; 2], anchor: [f64; 3]) -> Value {
    json!({ "name": name.into(), "kind": kind, "bodies": bodies, "anchor": anchor })
}

pub fn hinge(name: impl Into<String>, bodies: [&str; 2], anchor: [f64; 3], axis: [f64; 3]) -> Value {
    joint(name, "hinge", bodies, anchor).with(json!({ "axis": axis }))
}

pub fn jointed(
    duration: f64,
    bodies: impl IntoIterator<Item = Value>,
    joints: impl IntoIterator<Item = Value>,
) -> Value {
    scene(duration, bodies).with(json!({ "joint": Value::from_iter(joints) }))
}

/// A slab whose top is y = 0.
pub fn floor() -> Value {
    floor_of(json!({}))
}

pub fn floor_of(material: Value) -> Value {
    fixed("floor", [0.0, -0.5, 0.0], cuboid([200.0, 1.0, 200.0]).with(material))
}

/// Four walls around the square that reaches `half` m from the origin.
pub fn walls(half: f64, height: f64, material: &Value) -> [Value; 4] {
    let (thickness, long) = (half / 4.0, 2.5 * half);
    [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].map(|[x, z]: [f64; 2]| {
        let (size, out) =
            (if z == 0.0 { [thickness, height, long] } else { [long, height, thickness] }, half + thickness / 2.0);
        fixed(format!("wall {x} {z}"), [x * out, height / 2.0, z * out], cuboid(size).with(material.clone()))
    })
}

/// The cells of a block, with x counting fastest and y slowest.
pub fn cells([nx, ny, nz]: [usize; 3]) -> impl Iterator<Item = [f64; 3]> {
    (0..nx * ny * nz).map(move |i| [i % nx, i / (nx * nz), i / nx % nz].map(|index| index as f64))
}

/// The same numbers on every platform, from Knuth's linear congruential generator.
pub struct Dice(pub u64);

impl Dice {
    /// From -1 to 1.
    pub fn roll(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }

    pub fn rotation(&mut self) -> Value {
        turn([self.roll(), self.roll(), self.roll()], 180.0 * self.roll())
    }
}

/// Unlike `f64::max`, it lets a NaN through, so that a missing body is a miss.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .reduce(|most, value| if value > most || value.is_nan() { value } else { most })
        .unwrap_or(f64::NAN)
}

/// The farthest that any body ends from where it began, in m.
pub fn farthest_move(run: &Recording) -> f64 {
    largest(run.start().bodies().iter().map(|(name, _)| run.moved(name).norm()))
}
