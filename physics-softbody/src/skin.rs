//! A mesh that a solid carries along. Each of its vertices keeps its place in one tetrahedron.

use std::collections::BTreeMap;

use physics_core::internal::Portable;
use physics_core::nalgebra::{Matrix3, Vector3};
use physics_core::{Point, Vector};

use crate::topology::{extent, volume};

/// A point as a weighted sum of four particles. Outside their tetrahedron, some weights are negative.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    particles: [u32; 4],
    /// Of the last three.
    weights: Vector,
}

impl Binding {
    pub fn position(&self, positions: &[Vector]) -> Vector {
        let [a, b, c, d] = self.particles.map(|particle| positions[particle as usize]);
        a + (b - a) * self.weights.x + (c - a) * self.weights.y + (d - a) * self.weights.z
    }
}

/// Binds each of `points` to the tetrahedron that holds it, or that it is least far outside.
pub fn bind(points: &[Point], vertices: &[Point], tetrahedra: &[[u32; 4]]) -> Vec<Binding> {
    /// Cubes are about as many as tetrahedra, and no more than this along any axis.
    const MOST_CUBES: f64 = 64.0;
    let [low, high] = extent(vertices);
    let mean = tetrahedra.iter().map(|&corners| volume(vertices, corners).abs()).sum::<f64>() / tetrahedra.len() as f64;
    let mut size = (high - low).max() / MOST_CUBES;
    while size * size * size < 6.0 * mean {
        size *= 1.25;
    }
    let cube_of = |point: Point| -> [i32; 3] { (point - low).map(|x| (x / size) as i32).into() };
    let cubes_in = |[from, to]: [[i32; 3]; 2]| {
        let along = move |axis: usize| from[axis]..=to[axis];
        along(0).flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])))
    };
    let mut cubes: BTreeMap<[i32; 3], Vec<[u32; 4]>> = BTreeMap::new();
    for corners in tetrahedra {
        let ends = extent(&corners.map(|corner| vertices[corner as usize])).map(cube_of);
        cubes_in(ends).for_each(|cube| cubes.entry(cube).or_default().push(*corners));
    }
    let bind_one = |point: &Point| {
        let best = |candidates: &mut dyn Iterator<Item = &[u32; 4]>| {
            candidates.map(|&corners| fit(*point, vertices, corners)).max_by(|a, b| a.0.order(&b.0))
        };
        let home = cube_of(point.sup(&low).inf(&high));
        let within = |reach: i32| {
            let near = cubes_in([-reach, reach].map(|step| home.map(|place| place + step)));
            best(&mut near.filter_map(|cube| cubes.get(&cube)).flatten())
        };
        let found = within(0).filter(|&(least, _)| least >= 0.0).or_else(|| within(1));
        found.or_else(|| best(&mut tetrahedra.iter())).map(|(_, binding)| binding)
    };
    points.iter().filter_map(bind_one).collect()
}

/// The least of the four weights, and the binding.
fn fit(point: Point, vertices: &[Point], particles: [u32; 4]) -> (f64, Binding) {
    let [a, b, c, d] = particles.map(|particle| vertices[particle as usize]);
    let weights: Vector3<f64> =
        Matrix3::from_columns(&[b - a, c - a, d - a]).try_inverse().unwrap_or_default() * (point - a);
    (weights.min().min(1.0 - weights.sum()), Binding { particles, weights: weights.cast() })
}
