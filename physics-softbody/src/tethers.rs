//! Long range attachments (Kim, Chentanez and Müller 2012): no vertex of an inextensible cloth can be farther from a
//! pin than the way there through the material. Saying so directly spares a long chain of edges the whole load.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use physics_core::Point;

use crate::topology::Lists;

#[derive(Clone, Copy, Debug)]
pub struct Tether {
    pub vertex: u32,
    pub pin: u32,
    /// In m.
    pub length: f32,
}

/// Ties each vertex to its nearest pin.
pub fn find(vertices: &[Point], faces: &[[u32; 3]], pins: &[u32]) -> Vec<Tether> {
    let users = Lists::users(vertices.len(), faces);
    let (mut nearest, mut done) = (vec![(f64::INFINITY, 0); vertices.len()], vec![false; vertices.len()]);
    pins.iter().for_each(|&pin| nearest[pin as usize] = (0.0, pin));
    // The bits of numbers that are not negative are in the order of their sizes.
    let mut front: BinaryHeap<_> = pins.iter().map(|&pin| Reverse((0, pin))).collect();
    while let Some(Reverse((_, from))) = front.pop() {
        if std::mem::replace(&mut done[from as usize], true) {
            continue;
        }
        let ((way, pin), at) = (nearest[from as usize], vertices[from as usize]);
        for face in users.of(from).iter().map(|&face| faces[face as usize]) {
            for to in face.into_iter().filter(|&to| !done[to as usize]) {
                let goal = vertices[to as usize];
                let third = face
                    .into_iter()
                    .find(|&third| third != from && done[third as usize] && nearest[third as usize].1 == pin);
                let straight = third
                    .and_then(|third| across([at, vertices[third as usize]], [way, nearest[third as usize].0], goal));
                let way = straight.unwrap_or(way + (goal - at).norm()).max((goal - vertices[pin as usize]).norm());
                if way < nearest[to as usize].0 {
                    nearest[to as usize] = (way, pin);
                    front.push(Reverse((way.to_bits(), to)));
                }
            }
        }
    }
    let tethers = (0..).zip(nearest).map(|(vertex, (way, pin))| Tether { vertex, pin, length: way as f32 });
    tethers.filter(|tether| tether.length > 0.0 && tether.length.is_finite()).collect()
}

/// The way to `goal`, if it leads straight across an edge whose ends have these `ways`. The mesh is unfolded flat.
fn across([a, b]: [Point; 2], ways: [f64; 2], goal: Point) -> Option<f64> {
    let (axis, length) = ((b - a).normalize(), (b - a).norm());
    let (goal_along, goal_height) = (axis.dot(&(goal - a)), axis.cross(&(goal - a)).norm());
    let along = (ways[0] * ways[0] - ways[1] * ways[1] + length * length) / (2.0 * length);
    let depth = (ways[0] * ways[0] - along * along).sqrt();
    let crossing = along + (goal_along - along) * depth / (depth + goal_height);
    let (run, rise) = (goal_along - along, goal_height + depth);
    (0.0..=length).contains(&crossing).then(|| (run * run + rise * rise).sqrt())
}
