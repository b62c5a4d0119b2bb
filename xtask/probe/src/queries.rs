//! Every kind of query, asked around a world's bodies.

use fastrand::Rng;
use physics_world::Hit;
use physics_world::prelude::*;

use crate::calls::{attitude, within};
use crate::digest::Digest;

const PLACES: usize = 6;

/// A hash of all the answers.
pub fn ask(world: &World) -> physics_world::Result<u64> {
    let (mut dice, mut digest, filter) = (Rng::with_seed(1), Digest::default(), QueryFilter::new());
    let shapes = [
        Shape::sphere(0.2)?,
        Shape::cuboid([0.4, 0.2, 0.3])?,
        Shape::capsule(0.1, 0.4)?,
        Shape::cylinder(0.2, 0.3)?,
        Shape::cone(0.2, 0.4)?,
        Shape::hull((0..12).map(|_| within(&mut dice, 0.3)))?,
    ];
    let rigid = world.bodies().map(|body| body.position());
    let targets: Vec<Point> = rigid.chain(world.soft_bodies().map(|soft| soft.centre_of_mass())).collect();
    for (place, shape) in shapes.iter().cycle().take(PLACES.min(3 * targets.len())).enumerate() {
        let target = targets[dice.u32(..targets.len() as u32) as usize];
        // Ties, and zeros of either sign, come of queries that lie along an axis.
        let (way, rotation) = match place % 2 {
            0 => (-Vector::y() * 3.0, Rotation::identity()),
            _ => (within(&mut dice, 3.0), attitude(&mut dice)),
        };
        let (start, set) = (target - way.cast(), world.colliders());
        let (ray, near) = (Ray::new(start, way), Pose::new(target - way.cast() * 0.1, rotation));
        let cast = ShapeCast::new(shape, Pose::new(start, rotation), way).max_distance(4.0);
        let hits = [
            set.cast_ray_all(&ray, &filter)?,
            Vec::from_iter(set.cast_shape(&cast, &filter)?),
            set.overlap_all(shape, near, &filter)?,
            set.contacts(shape, near, 0.1, &filter)?,
            set.at_point_all(target, &filter)?,
            Vec::from_iter(set.nearest(start, 10.0, &filter)?),
        ];
        hits.iter().flatten().for_each(|hit| note(hit, &mut digest));
        if let Some(hit) = world.cast_ray(&ray, &filter)? {
            digest.numbers([hit.distance()].iter().chain(&hit.normal()));
        }
    }
    Ok(digest.0)
}

fn note(hit: &Hit, digest: &mut Digest) {
    digest.word(hit.part.into());
    digest.numbers(&hit.point.coords);
    digest.numbers([hit.distance].iter().chain(&hit.normal));
}
