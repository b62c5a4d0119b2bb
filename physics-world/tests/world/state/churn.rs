//! Random edits of every kind. They depend only on the dice and the world, so they can be replayed after a restore.

use fastrand::Rng;
use physics_world::math::rotation_by;
use physics_world::{ActivityRegion, Result};

use crate::rigid::*;

pub struct Churn {
    pub dice: Rng,
    /// The most bodies that it lets a world have.
    pub crowd: usize,
}

impl Churn {
    pub fn new(seed: u64) -> Self {
        Self { dice: Rng::with_seed(seed), crowd: 24 }
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.dice.f32()
    }

    pub fn vector(&mut self, size: f32) -> Vector {
        Vector::from_fn(|_, _| self.between(-size, size))
    }

    /// Above the floor, in a space small enough for things to meet.
    pub fn point(&mut self) -> Point {
        Point::from([0.0, 1.6, 0.0]) + self.vector(1.3).cast()
    }

    pub fn pick<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        self.dice.choice(Vec::from_iter(items))
    }

    pub fn solid(&mut self) -> Collider {
        let [a, b, c] = [(); 3].map(|()| self.between(0.2, 0.45));
        match self.dice.u8(0..6) {
            0 => Collider::sphere(a),
            1 => Collider::capsule(a * 0.6, b),
            2 => Collider::cylinder(a, 1.5 * b),
            3 => Collider::cone(a, 1.5 * b),
            4 => Collider::hull([[a, 0.0, 0.0], [-b, 0.0, c], [-c, 0.0, -a], [0.0, b, 0.0], [0.0, -c, 0.0]]),
            _ => Collider::cuboid([a, b, c].map(|half| 1.5 * half)),
        }
    }

    fn collider(&mut self) -> Collider {
        let collider = self.solid().friction(self.dice.f32());
        match self.dice.u8(0..12) {
            0 => collider.sensor(true),
            1 => collider.restitution(self.dice.f32()).hit_threshold(0.5),
            2 => collider.rolling_friction(0.02).at(self.vector(0.3)),
            3 => collider.mask(self.dice.u64(0..3)),
            4 => collider.scale([1.0, -1.2, 1.0]),
            _ => collider,
        }
    }

    fn kind(&mut self) -> BodyKind {
        [BodyKind::Fixed, BodyKind::Kinematic].get(self.dice.usize(0..10)).copied().unwrap_or(BodyKind::Dynamic)
    }

    /// Makes one edit, which the world may refuse. It leaves the first body, which is the floor, where it is.
    pub fn edit(&mut self, world: &mut World) {
        let [first, second] = [(); 2].map(|()| self.pick(world.bodies().skip(1).map(|body| body.id())));
        let _refused = match (first, second, self.dice.u8(0..16)) {
            (Some(body), _, 0..=4) if world.body_count() >= self.crowd => world.remove_body(body),
            (Some(body), Some(other), 5..=9) => self.change_body(world, body, other),
            (Some(body), Some(other), 10..=11) => self.change_joints(world, body, other),
            (Some(body), _, 12) => self.change_soft_bodies(world, body),
            (Some(body), _, 13) => self.change_world(world, body),
            (Some(body), _, 14..) => world.remove_body(body),
            _ => {
                let body = Body::new(self.kind()).at(self.point()).rotated(rotation_by(self.vector(2.0)));
                let body =
                    body.velocity(self.vector(2.0)).bullet(self.dice.u8(0..8) == 0).asleep(self.dice.u8(0..8) == 0);
                world.add_body(body.collider(self.collider())).map(drop)
            }
        };
    }

    fn change_body(&mut self, world: &mut World, id: BodyId, other: BodyId) -> Result<()> {
        let (collider, count) =
            (self.pick(world.body(id)?.colliders().map(|it| it.id())), world.body(id)?.colliders().count());
        let copied = world.body(other)?.snapshot();
        let mut body = world.body_mut(id)?;
        match (self.dice.u8(0..15), collider) {
            (0, _) => body.set_position(self.point()),
            (1, _) => body.set_velocity(self.vector(20.0)),
            (2, _) => body.set_angular_velocity(self.vector(10.0)),
            (3, _) => body.apply_force(self.vector(2000.0)),
            (4, _) => body.set_kind(self.kind()),
            (5, _) => body.set_mass(self.between(5.0, 500.0)),
            (6, _) => body.set_target(Pose::at(body.position() + self.vector(0.05).cast())),
            (7, _) => body.restore(&copied),
            (8, _) => world.set_pair_ignored(id, other, self.dice.bool()),
            (9, Some(collider)) => world.remove_collider(collider).map(drop),
            (10, Some(collider)) => {
                world.modify_collider(collider, |it| it.sensor(self.dice.bool()).enabled(self.dice.bool()))
            }
            (11, _) if count < 3 => world.add_collider(id, self.collider()).map(drop),
            (12, _) => {
                body.sleep();
                Ok(())
            }
            _ => {
                body.set_enabled(self.dice.u8(0..3) > 0);
                Ok(())
            }
        }
    }

    fn change_joints(&mut self, world: &mut World, first: BodyId, second: BodyId) -> Result<()> {
        let (at, far, axis) = (world.body(first)?.position(), world.body(second)?.position(), self.vector(1.0));
        let joint = match (self.dice.u8(0..8), self.pick(world.joints().map(|joint| joint.id()))) {
            (0, Some(joint)) => return world.remove_joint(joint),
            (1, Some(joint)) => return world.joint_mut(joint)?.set_enabled(self.dice.bool()),
            (2, Some(joint)) => return world.joint_mut(joint)?.mend(),
            (3, _) => Hinge::new(at, axis).limits(-1.0..=9.0).motor(Motor::speed(3.0, 50.0)).between(first, second),
            (4, _) => Slider::new(at, axis).limits(-0.5..=0.5).between(None, first),
            (5, _) => Distance::new(at, far).between(first, second),
            (6, _) => Fixed::new(at).between(first, second).break_force(3000.0),
            _ => Ball::new(at).between(first, second).collide(self.dice.bool()),
        };
        world.add_joint(joint).map(drop)
    }

    fn change_soft_bodies(&mut self, world: &mut World, body: BodyId) -> Result<()> {
        let (at, soft) = (self.point(), self.pick(world.soft_bodies().map(|soft| soft.id())));
        let corner = |i: u32| at + Point::from([f64::from(i % 3), 0.0, f64::from(i / 3)]).coords * 0.3;
        match (self.dice.u8(0..7), soft) {
            (0, Some(soft)) => world.soft_body_mut(soft)?.attach(1, body),
            (1, Some(soft)) => world.soft_body_mut(soft)?.apply_impulse(2, self.vector(1.0)),
            (2, Some(soft)) => world.soft_body_mut(soft)?.release(self.dice.u32(0..2)),
            (_, Some(soft)) if world.soft_body_count() > 1 => world.remove_soft_body(soft),
            (3, _) => world.add_soft_body(SoftBody::rope((0..3).map(corner)).pins([0])).map(drop),
            _ => {
                let triangles = [0, 1, 3, 4].into_iter().flat_map(|i| [[i, i + 3, i + 1], [i + 1, i + 3, i + 4]]);
                let cloth = SoftBody::cloth((0..9).map(corner), triangles).stiffness(500.0).tear_strain(0.3);
                world.add_soft_body(cloth.pins([0])).map(drop)
            }
        }
    }

    fn change_world(&mut self, world: &mut World, body: BodyId) -> Result<()> {
        let water = self.pick(world.waters().map(|(id, _)| id));
        match (self.dice.u8(0..7), water) {
            (0, _) => world.set_gravity(self.vector(1.0) - Vector::y() * G),
            (1, _) => world.set_activity_region(self.dice.bool().then(|| ActivityRegion::new([self.point()], 1.0))),
            (2, _) if world.characters().count() < 2 => {
                world.add_character(Character::new(0.3, 1.8).at(self.point())).map(drop)
            }
            (3, _) if world.vehicles().count() < 2 => {
                let wheel = |x: f32| VehicleWheel::new([x, -0.3, 0.0], 0.2);
                world.add_vehicle(Vehicle::new(body).wheel(wheel(-0.4)).wheel(wheel(0.4))).map(drop)
            }
            (4, Some(water)) => world.remove_water(water),
            (4, None) => world.add_water(Water::new([2.0; 3]).at(self.point())).map(drop),
            _ => world.explode(Explosion::new(self.point(), 2.0, 300.0)).map(drop),
        }
    }
}

/// Removes all but the floor, and returns the events of the step after.
pub fn clear(world: &mut World) -> Vec<Event> {
    Vec::from_iter(world.soft_bodies().map(|it| it.id()))
        .into_iter()
        .for_each(|id| world.remove_soft_body(id).unwrap());
    Vec::from_iter(world.bodies().skip(1).map(|it| it.id())).into_iter().for_each(|id| world.remove_body(id).unwrap());
    run(world, STEP)
}
