//! What the tests of manifolds share.

use physics_collision::Shape;
use physics_collision::internal::{Manifold, PairCache, Scratch, collide};
use physics_core::math::rotation_by;
use physics_core::{LocalPose, Vector};

pub fn at(position: [f32; 3]) -> LocalPose {
    turned(position, [0.0; 3])
}

pub fn turned(position: impl Into<Vector>, turn: [f32; 3]) -> LocalPose {
    LocalPose::from_parts(position.into().into(), rotation_by(turn))
}

pub fn cube(edge: f32) -> Shape {
    Shape::cuboid([edge; 3]).unwrap()
}

pub fn prism(sides: u32, radius: f32, height: f32) -> Shape {
    let angles = (0..sides).map(|side| std::f32::consts::TAU * side as f32 / sides as f32);
    Shape::hull(angles.flat_map(|a| [-0.5, 0.5].map(|y| [radius * a.cos(), y * height, radius * a.sin()]))).unwrap()
}

/// A square of `cells` by `cells` about the origin.
pub fn terrain(size: f32, cells: u32, height: impl Fn(f32, f32) -> f32) -> Shape {
    let place = |step: u32| size * (step as f32 / cells as f32 - 0.5);
    let rows = (0..=cells).map(|z| (0..=cells).map(|x| height(place(x), place(z))).collect::<Vec<_>>());
    Shape::heightfield(rows, [size; 2]).unwrap()
}

pub fn as_mesh(shape: &Shape) -> Shape {
    let (vertices, triangles) = shape.triangles();
    Shape::mesh(vertices, triangles).unwrap()
}

/// One of each convex kind, about `size` m across.
pub fn solids(size: f32) -> Vec<Shape> {
    let rock =
        [[5, 1, 0], [-4, 2, 1], [0, 5, -2], [1, -4, 2], [0, 1, 5], [-1, -2, -5], [3, -3, -2], [-3, -3, 2], [3, 3, 3]];
    vec![
        Shape::sphere(0.4 * size).unwrap(),
        Shape::capsule(0.25 * size, 0.6 * size).unwrap(),
        Shape::cuboid([0.5 * size, 0.7 * size, size]).unwrap(),
        prism(8, 0.4 * size, 0.6 * size),
        Shape::hull(rock.map(|point| point.map(|x| x as f32 * 0.1 * size))).unwrap(),
        Shape::cylinder(0.35 * size, 0.8 * size).unwrap(),
        Shape::cone(0.45 * size, 0.9 * size).unwrap(),
    ]
}

/// A pair of shapes that keeps its cache.
#[derive(Default)]
pub struct Pair {
    cache: PairCache,
    scratch: Scratch,
    pub distance: f32,
}

impl Pair {
    pub fn collide(&mut self, a: &Shape, b: &Shape, pose: &LocalPose, margin: f32) -> Vec<Manifold> {
        let mut found = Vec::new();
        self.distance = collide(a, b, pose, margin, &mut self.cache, &mut self.scratch, &mut found);
        for manifold in &found {
            assert!((manifold.normal.norm() - 1.0).abs() < 1e-4 && (1..=4).contains(&manifold.len), "{manifold:?}");
            assert!(manifold.points().iter().all(|p| p.gap <= margin && p.position.norm().is_finite()), "{manifold:?}");
        }
        found
    }
}

pub fn manifolds(a: &Shape, b: &Shape, pose: &LocalPose, margin: f32) -> Vec<Manifold> {
    Pair::default().collide(a, b, pose, margin)
}

#[track_caller]
pub fn only(a: &Shape, b: &Shape, pose: &LocalPose, margin: f32) -> Manifold {
    let found = manifolds(a, b, pose, margin);
    assert_eq!(found.len(), 1, "{a:?} and {b:?}: {found:?}");
    found[0]
}

pub fn least_gap(found: &[Manifold]) -> f32 {
    found.iter().flat_map(Manifold::points).map(|point| point.gap).fold(f32::INFINITY, f32::min)
}

/// Seeded numbers (SplitMix64).
pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * (bits >> 40) as f32 / (1 << 24) as f32
    }

    pub fn vector(&mut self, most: f32) -> [f32; 3] {
        [(); 3].map(|()| self.between(-most, most))
    }

    pub fn pose(&mut self, most: f32) -> LocalPose {
        turned(self.vector(most), self.vector(3.0))
    }
}
