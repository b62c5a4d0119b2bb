//! A seeded game that makes the calls which no scene of the catalogue makes, with every kind of shape.

use fastrand::Rng;
use physics_world::math::rotation_by;
use physics_world::prelude::*;
use physics_world::{Result, SoftBodyId};

use crate::digest::Digest;

pub struct Game {
    dice: Rng,
    frames: FrameLoop,
    things: Vec<BodyId>,
    hero: CharacterId,
    car: VehicleId,
    doll: Ragdoll,
    sheet: SoftBodyId,
    readings: Digest,
}

/// A vector with each part between `-size` and `size`.
pub fn within(dice: &mut Rng, size: f32) -> Vector {
    Vector::from_fn(|_, _| (2.0 * dice.f32() - 1.0) * size)
}

pub fn attitude(dice: &mut Rng) -> Rotation {
    rotation_by(within(dice, 2.0))
}

impl Game {
    pub fn new(world: &mut World, seed: u64) -> Result<Self> {
        let (mut dice, mut readings) = (Rng::with_seed(seed), Digest::default());
        add_ground(world, &mut dice)?;
        let (mut things, mut shapes) = (Vec::new(), shapes(&mut dice)?);
        // It takes seconds under qemu, and no solver has a part in it.
        if world.solver().kind() == "pgs" {
            shapes.push(dented_pyramid(&mut dice)?);
        }
        for (index, shape) in shapes.iter().cycle().take(20).enumerate() {
            let (vertices, _) = shape.triangles();
            vertices.iter().for_each(|vertex| readings.numbers(vertex));
            let place = [(index % 3) as f32 - 1.0, 0.8 + (index / 9) as f32, (index / 3 % 3) as f32 - 1.0];
            // A third stand square, where separating axes tie.
            let rotation = if index % 3 == 0 { Rotation::identity() } else { attitude(&mut dice) };
            let collider = Collider::new(shape.clone()).restitution(0.3 * dice.f32());
            things.push(world.add_body(Body::dynamic().at(place).rotated(rotation).collider(collider))?);
        }
        world.add_water(Water::new([3.0, 1.0, 6.0]).at([2.0, 0.5, 0.0]).flow([0.0, 0.0, 0.3]))?;
        let sheet = SoftBody::grid([-2.0, 2.0, 2.5], [1.5, 0.0, 0.0], [0.0, 0.0, 1.5], [6, 6])?;
        Ok(Self {
            frames: FrameLoop::new(60.0)?,
            things,
            hero: world.add_character(Character::new(0.3, 1.8).at([-3.0, 0.3, 0.0]))?,
            car: add_car(world)?,
            doll: world.add_ragdoll(&Skeleton::humanoid(1.8, 70.0).at([2.0, 0.6, 2.5]))?,
            sheet: world.add_soft_body(sheet.mass(0.5).pins(0..=6).wind([1.0, 0.0, 2.0]))?,
            dice,
            readings,
        })
    }

    /// One frame, of about one step.
    pub fn play(&mut self, world: &mut World) -> Result<()> {
        let dice = &mut self.dice;
        let thing = self.things[dice.u32(..self.things.len() as u32) as usize];
        world.character_mut(self.hero)?.walk(Vector::x() * 2.0 + within(dice, 1.0))?;
        world.vehicle_mut(self.car)?.throttle(dice.f32())?;
        world.vehicle_mut(self.car)?.steer(0.5 * dice.f32())?;
        world.soft_body_mut(self.sheet)?.apply_impulse(dice.u32(7..49), within(dice, 0.01))?;
        let pose: Vec<Rotation> = self.doll.names().map(|_| rotation_by(within(dice, 0.3))).collect();
        self.doll.follow(world, &pose, Muscles::new(50.0, 2.0))?;
        match dice.u32(..40) {
            0 => drop(world.explode(Explosion::new(within(dice, 2.0), 3.0, 500.0))?),
            1 => world.character_mut(self.hero)?.jump(3.0)?,
            2 => world.body_mut(thing)?.set_pose(Pose::new(Vector::y() * 2.0, attitude(dice)))?,
            3 => drop(world.add_joint(Ball::new(world.body(thing)?.position()).between(None, thing).break_force(2e3))?),
            _ => {}
        }
        self.frames.advance(world, 0.012 + 0.01 * dice.f64())?;

        self.readings.word(self.frames.events().len() as u64);
        self.readings.pose(self.frames.pose(world, thing)?);
        self.readings.numbers(&world.body(thing)?.contact_force());
        world.vehicle(self.car)?.wheels().for_each(|wheel| self.readings.pose(wheel.pose()));
        self.doll.pose(world)?.iter().for_each(|rotation| self.readings.numbers(&rotation.coords));
        Ok(())
    }

    /// A hash of all that the game has read.
    pub fn readings(&self) -> u64 {
        self.readings.0
    }
}

fn add_ground(world: &mut World, dice: &mut Rng) -> Result<()> {
    let heights: Vec<Vec<f32>> = (0..17).map(|_| (0..17).map(|_| 0.15 * dice.f32()).collect()).collect();
    let mut wall = Voxels::new([0.5; 3])?;
    wall.fill([-4, 0, -5], [3, 2, -4], true)?;
    let ground = Body::fixed().collider(Collider::heightfield(heights, [16.0, 16.0])).collider(Collider::voxels(&wall));
    world.add_body(ground.collider(Collider::plane().at([0.0, -0.5, 0.0]))).map(drop)
}

fn add_car(world: &mut World) -> Result<VehicleId> {
    let shell = Collider::cuboid([1.8, 0.5, 4.0]);
    let chassis = world.add_body(Body::dynamic().at([5.5, 0.9, 3.0]).mass(1200.0).collider(shell))?;
    let wheels = [[-0.8, -1.3], [0.8, -1.3], [-0.8, 1.3], [0.8, 1.3]]
        .map(|[x, z]| VehicleWheel::new([x, -0.35, z], 0.33).width(0.2).steered(z < 0.0).driven(z > 0.0));
    world.add_vehicle(Vehicle::new(chassis).wheels(wheels).engine(Engine::new(220.0, 650.0), Gearbox::new([13.0, 8.0])))
}

fn shapes(dice: &mut Rng) -> Result<Vec<Shape>> {
    let hull = Shape::hull((0..40).map(|_| within(dice, 0.3)))?;
    let (corners, faces) = hull.triangles();
    let mut cells = Voxels::new([0.2; 3])?;
    cells.fill([-1; 3], [0; 3], true)?;
    cells.set([0; 3], false)?;
    let rod = Shape::capsule(0.1, 0.4)?;
    let aslant = LocalPose::from_parts(within(dice, 0.1).into(), attitude(dice));
    Ok(vec![
        Shape::sphere(0.25)?,
        Shape::cuboid([0.5, 0.3, 0.4])?,
        Shape::cylinder(0.25, 0.4)?,
        Shape::cone(0.3, 0.5)?,
        Shape::sphere(0.2)?.scaled([1.5, 1.0, -0.8])?,
        Shape::mesh(corners, faces)?,
        Shape::voxels(&cells)?,
        Shape::compound([(LocalPose::identity(), rod.clone()), (aslant, hull.clone())])?,
        rod,
        hull,
    ])
}

fn dented_pyramid(dice: &mut Rng) -> Result<Shape> {
    let dented =
        [[0.0, 0.4, 0.0], [0.4, -0.2, 0.0], [-0.2, -0.2, 0.3], [-0.2, -0.2, -0.3], [0.0, 0.1 * dice.f32() - 0.1, 0.0]];
    let sides = [[0, 2, 1], [0, 3, 2], [0, 1, 3], [4, 1, 2], [4, 2, 3], [4, 3, 1]];
    Shape::convex_decomposition(dented, sides)
}
