//! Seeded random shapes and poses.

use physics_collision::Shape;
use physics_core::math::rotation_by;
use physics_core::{LocalPose, Point, Pose, Rotation, Vector};

/// SplitMix64.
pub struct Luck(pub u64);

impl Luck {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % count as u64) as usize
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    pub fn vector(&mut self, most: f32) -> Vector {
        Vector::from_fn(|_, _| self.between(-most, most))
    }

    /// One in four is along the axes, where faces are parallel and ties are exact.
    pub fn rotation(&mut self) -> Rotation {
        if self.below(4) == 0 { Rotation::identity() } else { rotation_by(self.vector(3.0)) }
    }

    pub fn pose(&mut self, middle: Point, most: f32) -> Pose {
        Pose::new(middle + self.vector(most).cast(), self.rotation())
    }

    pub fn convex(&mut self, size: f32) -> Shape {
        let [a, b, c] = [(); 3].map(|()| self.between(0.2, 1.0) * size);
        let shape = match self.below(6) {
            0 => Shape::sphere(a),
            1 => Shape::cuboid([2.0 * a, 2.0 * b, 2.0 * c]),
            2 => Shape::capsule(a / 2.0, b),
            3 => Shape::cylinder(a, 2.0 * b),
            4 => Shape::cone(a, 2.0 * b),
            _ => Shape::hull((0..12).map(|_| self.vector(size)).collect::<Vec<_>>()),
        };
        shape.unwrap()
    }

    /// Anything but a plane.
    pub fn shape(&mut self, size: f32) -> Shape {
        let shape = match self.below(9) {
            0 => {
                Shape::compound([(); 3].map(|()| {
                    (LocalPose::from_parts(self.vector(size).into(), self.rotation()), self.convex(size / 2.0))
                }))
            }
            1 => Shape::mesh([(); 18].map(|()| self.vector(size)), (0..6).map(|at| [3 * at, 3 * at + 1, 3 * at + 2])),
            2 => {
                Shape::heightfield([(); 4].map(|()| [(); 6].map(|()| self.between(-0.3, 0.3) * size)), [3.0 * size; 2])
            }
            _ => Ok(self.convex(size)),
        };
        shape.unwrap()
    }
}

/// A level floor of `cells` by `cells` squares of 1 m, as a mesh and as a heightfield.
pub fn tiled_floors(cells: usize) -> [Shape; 2] {
    let field = Shape::heightfield(vec![vec![0.0; cells + 1]; cells + 1], [cells as f32; 2]).unwrap();
    let (vertices, triangles) = field.triangles();
    [Shape::mesh(vertices, triangles).unwrap(), field]
}
