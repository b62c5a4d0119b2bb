//! Shapes as lines.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use crate::{Geometry, Shape, Vector};

/// The sides of a full circle.
const SIDES: usize = 24;
/// Two triangles whose normals agree to this are one face.
const FLAT: f32 = 0.9999;

pub(super) type Segment = [Vector; 2];

/// The first `quarters` quarters of the circle that starts at `centre + from` and passes `centre + toward`.
pub(super) fn arc(centre: Vector, from: Vector, toward: Vector, quarters: usize) -> impl Iterator<Item = Segment> {
    let at = move |side: usize| {
        let (sin, cos) = libm::sincosf(TAU * side as f32 / SIDES as f32);
        centre + from * cos + toward * sin
    };
    (0..quarters * SIDES / 4).map(move |side| [at(side), at(side + 1)])
}

/// The twelve edges of a box about the origin.
pub(super) fn cuboid(size: Vector) -> impl Iterator<Item = Segment> {
    let corner = move |bits: usize| Vector::from_fn(|axis, _| size[axis] * ((bits >> axis & 1) as f32 - 0.5));
    let from =
        move |bits: usize| [1, 2, 4].into_iter().filter(move |bit| bits & bit == 0).map(move |bit| [bits, bits | bit]);
    (0..8).flat_map(from).map(move |edge| edge.map(corner))
}

/// In the shape's own frame. A plane has none.
pub(super) fn of(shape: &Shape) -> Vec<Segment> {
    match shape.geometry() {
        Geometry::Sphere { radius } => capsule(radius, 0.0),
        Geometry::Capsule { radius, height } => capsule(radius, height),
        Geometry::Cuboid { size } => cuboid(size).collect(),
        Geometry::Compound { parts } => {
            let placed = parts.iter().flat_map(|(pose, part)| {
                of(part).into_iter().map(|line| line.map(|point| pose.rotation * point + pose.translation.vector))
            });
            placed.collect()
        }
        _ => edges(shape),
    }
}

fn capsule(radius: f32, height: f32) -> Vec<Segment> {
    let [x, y, z] = [Vector::x(), Vector::y(), Vector::z()].map(|axis| axis * radius);
    let (top, mut lines) = (Vector::y() * height / 2.0, Vec::new());
    for sign in [1.0, -1.0] {
        lines.extend(arc(top * sign, x, y * sign, 2).chain(arc(top * sign, z, y * sign, 2)));
        lines.extend(arc(top * sign, x, z * sign, if height > 0.0 { 4 } else { 2 }));
    }
    lines.extend([x, z, -x, -z].into_iter().filter(|_| height > 0.0).map(|side| [side - top, side + top]));
    lines
}

/// Every edge once, but for those inside a flat face of a convex shape.
fn edges(shape: &Shape) -> Vec<Segment> {
    let (vertices, triangles) = shape.triangles();
    let mut normals = BTreeMap::<[u32; 2], Vector>::new();
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| vertices[vertex as usize]);
        let normal = (b - a).cross(&(c - a)).normalize();
        for [from, to] in [0, 1, 2].map(|side| [triangle[side], triangle[(side + 1) % 3]]) {
            let edge = [from.min(to), from.max(to)];
            if normals.insert(edge, normal).is_some_and(|other| shape.is_convex() && other.dot(&normal) > FLAT) {
                normals.remove(&edge);
            }
        }
    }
    normals.into_keys().map(|edge| edge.map(|vertex| vertices[vertex as usize])).collect()
}
