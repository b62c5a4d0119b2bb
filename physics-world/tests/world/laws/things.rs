//! Ordinary objects and grounds, drawn at random.

use physics_world::math::rotation_by;

use crate::rigid::*;

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)))
    }

    /// Every order of size is as likely as any other.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low * (high / low).powf(self.0.f32())
    }

    pub fn below(&mut self, count: u32) -> u32 {
        self.0.u32(..count)
    }

    pub fn direction(&mut self) -> Vector {
        let inside = std::iter::repeat_with(|| Vector::from_fn(|_, _| 2.0 * self.0.f32() - 1.0));
        inside.filter(|point| point.norm() <= 1.0).find_map(|point| point.try_normalize(0.1)).unwrap()
    }

    pub fn rotation(&mut self) -> Rotation {
        rotation_by(self.direction() * self.between(0.3, 3.1))
    }

    /// A convex shape that fits in a ball of this diameter, and is up to eight times thinner.
    pub fn shape(&mut self, length: f32) -> Shape {
        let [middle, least] = [3.0, 8.0].map(|most| length / self.between(1.0, most));
        match self.below(5) {
            0 => Shape::sphere(length / 2.0),
            1 => Shape::cuboid(Vector::new(length, least, middle) * 0.57),
            2 => Shape::capsule(0.45 * least, length - 0.9 * least),
            3 => Shape::cylinder(0.35 * length, 0.7 * least),
            _ => {
                let poles = (0..6).map(|pole| Vector::ith(pole / 2, [1.0, -1.0][pole % 2]));
                let corners = poles.chain((0..10).map(|_| self.direction()));
                Shape::hull(
                    corners
                        .map(|corner| corner.component_mul(&Vector::new(length, middle, least)) / 2.0)
                        .collect::<Vec<_>>(),
                )
            }
        }
        .unwrap()
    }

    /// A fixed or a kinematic body at the origin.
    pub fn immovable(&mut self) -> Body {
        if self.below(2) == 0 { Body::fixed() } else { Body::kinematic() }
    }

    /// A world whose ground is level at y = 0, and is built in any of the usual ways.
    pub fn grounded(&mut self, config: WorldConfig, width: f32) -> World {
        let (mut world, ground) = (World::new(config).unwrap(), self.immovable());
        let tile = |i: u8| {
            let [x, z] = [i % 4, i / 4].map(|place| (f32::from(place) - 1.5) * width / 4.0);
            Collider::cuboid([width / 4.0, 0.2, width / 4.0]).at([x, -0.1, z])
        };
        let ground = match self.below(4) {
            0 => ground.collider(Collider::plane()),
            1 => ground.collider(Collider::cuboid([width, 1.0, width]).at([0.0, -0.5, 0.0])),
            2 => ground.collider(Collider::new(Shape::heightfield(vec![vec![0.0; 8]; 8], [width; 2]).unwrap())),
            _ => (0..16).map(tile).fold(ground, Body::collider),
        };
        world.add_body(ground).unwrap();
        world
    }
}

/// The surface of a box, as a closed mesh.
pub fn mesh_box(size: Vector) -> Shape {
    let (vertices, triangles) = Shape::cuboid(size).unwrap().triangles();
    Shape::mesh(vertices, triangles).unwrap()
}

/// How far a turned shape reaches along an axis of the world, down and up.
pub fn extent(shape: &Shape, rotation: Rotation, axis: usize) -> [f32; 2] {
    let (low, high) = shape.bounds(&rotation);
    [low[axis], high[axis]]
}

pub fn point(at: Vector) -> Point {
    at.cast::<f64>().into()
}
