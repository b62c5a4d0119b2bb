//! Random edits of soft bodies, ragdolls, vehicles, characters and regions together, with a file after each step.

use physics_world::math::rotation_by;
use physics_world::{ActivityRegion, Error, Result};

use super::churn::Churn;
use super::*;

/// Edits that [`Churn::edit`] does not make. The world may refuse any.
fn edit(world: &mut World, doll: &Ragdoll, churn: &mut Churn) -> Result<()> {
    let Some(body) = churn.pick(world.bodies().skip(1).map(|body| body.id())) else { return Ok(()) };
    let (soft, vehicle) =
        (churn.pick(world.soft_bodies().map(|it| it.id())), churn.pick(world.vehicles().map(|it| it.id())));
    let character = churn.pick(world.characters().map(|it| it.id()));
    match (churn.dice.u8(0..16), soft, vehicle, character) {
        (0..=4, Some(soft), ..) => edit_soft_body(world, soft, churn),
        (5, _, Some(vehicle), _) => {
            let mut vehicle = world.vehicle_mut(vehicle)?;
            vehicle.steer(churn.between(-0.5, 0.5))?;
            vehicle.drive(churn.between(-300.0, 300.0))?;
            vehicle.brake(churn.between(-300.0, 300.0).max(0.0))
        }
        (6, .., Some(character)) => world.character_mut(character)?.walk(churn.vector(3.0)),
        (7, ..) => doll.hold(world, Muscles::new(churn.between(10.0, 3000.0), 50.0)),
        (8, ..) => doll.relax(world),
        (9, ..) => world.set_activity_region(ActivityRegion::new([[50.0, 0.0, 0.0]], 1.0)),
        (10, ..) => world.set_activity_region(churn.dice.bool().then(|| ActivityRegion::new([churn.point()], 0.5))),
        (11, ..) => {
            let collider = churn.pick(world.bodies().skip(1).flat_map(|body| body.colliders().map(|it| it.id())));
            world.move_colliders(collider, body)
        }
        (12, ..) if churn.dice.u8(0..4) == 0 => {
            let pebble = |_| Collider::sphere(0.05).at(churn.vector(0.3));
            world.add_colliders(body, (0..20).map(pebble)).map(drop)
        }
        // A runaway, or nearly one.
        (13, ..) if churn.dice.u8(0..3) == 0 => {
            let size = 10f32.powi(churn.dice.i32(6..18));
            world.body_mut(body)?.apply_torque(churn.vector(size))
        }
        _ => world.body_mut(body).map(|mut body| body.set_enabled(true)),
    }
}

fn edit_soft_body(world: &mut World, id: SoftBodyId, churn: &mut Churn) -> Result<()> {
    let vertex = churn.dice.u32(0..3);
    let near = world.soft_body(id)?.position(vertex)? + churn.vector(0.05).cast();
    let mut soft = world.soft_body_mut(id)?;
    match churn.dice.u8(0..12) {
        0..=2 => soft.move_pin(vertex, near),
        3 => soft.release(vertex),
        4 => soft.set_target(vertex, near, 0.02),
        5 => soft.apply_force(vertex, churn.vector(5.0)),
        6 => soft.set_vertex_mass(vertex, churn.between(0.01, 1.0)),
        7 => soft.teleport(Pose::at(near), Pose::new(churn.point(), rotation_by(churn.vector(1.0)))),
        8 => soft.set_self_collision(churn.dice.bool()),
        9 => soft.set_wind(churn.vector(5.0)),
        10 => soft.set_velocity(churn.vector(1.0)),
        _ => {
            soft.set_enabled(churn.dice.u8(0..3) > 0);
            Ok(())
        }
    }
}

fn stage(solver: &str) -> Result<(World, Ragdoll)> {
    let (mut world, _) = with_floor(config(solver).sleep(SleepConfig::default().time(0.05)));
    let doll = world.add_ragdoll(&Skeleton::humanoid(1.8, 70.0))?;
    let chassis = world.add_body(Body::dynamic().at([1.5, 0.6, 0.0]).collider(Collider::cuboid([0.8, 0.3, 1.4])))?;
    let wheels =
        [[-0.4, -0.5], [0.4, -0.5], [-0.4, 0.5], [0.4, 0.5]].map(|[x, z]| VehicleWheel::new([x, -0.1, z], 0.2));
    world.add_vehicle(wheels.into_iter().fold(Vehicle::new(chassis), Vehicle::wheel))?;
    world.add_character(Character::new(0.3, 1.8).at([-1.5, 0.0, 0.0]))?;
    world.add_soft_body(SoftBody::grid([-0.5, 2.0, -0.5], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [3, 3])?.pins([0]))?;
    world.add_soft_body(SoftBody::cuboid([0.0, 0.3, 1.2], [0.4; 3], [1; 3])?)?;
    Ok((world, doll))
}

#[test]
fn a_file_always_opens_with_the_same_hash_and_the_same_future() {
    for_seeds(8, |seed| {
        let (mut world, doll) = stage(EVERY[seed as usize % 4]).unwrap();
        let mut loaded = world.clone();
        for round in 0..80 {
            for world in [&mut world, &mut loaded] {
                let mut churn = Churn::new(seed << 32 | round);
                (0..churn.dice.u8(0..2)).for_each(|_| churn.edit(world));
                (0..churn.dice.u8(0..4)).for_each(|_| drop(edit(world, &doll, &mut churn)));
                // Some files are written with edits pending.
                if churn.dice.u8(0..4) > 0 {
                    assert!(matches!(world.step(STEP), Ok(()) | Err(Error::Refused { .. })));
                }
            }
            assert_eq!(loaded.state_hash(), world.state_hash(), "after round {round}");
            loaded.restore(&through_bytes(&world.snapshot()));
            assert_eq!(loaded.state_hash(), world.state_hash(), "loaded after round {round}");
            assert_finite(&world);
            assert!(world.joints().all(|joint| (joint.position() + joint.force().sum()).is_finite()), "round {round}");
        }
    });
}

#[test]
fn a_frozen_soft_body_keeps_its_pins_move_for_when_it_resumes() {
    let mut world = weightless("pgs");
    let rope = world.add_soft_body(SoftBody::rope([[0.0; 3], [1.0, 0.0, 0.0]]).pins([0])).unwrap();
    world.set_activity_region(ActivityRegion::new([[50.0, 0.0, 0.0]], 1.0)).unwrap();
    world.soft_body_mut(rope).unwrap().move_pin(0, [0.0, 0.1, 0.0]).unwrap();
    world.step(STEP).unwrap();
    assert_eq!(through_bytes(&world.snapshot()).world().state_hash(), world.state_hash());
    assert_eq!(world.soft_body(rope).unwrap().velocities()[0], Vector::zeros());
    world.set_activity_region(None).unwrap();
    world.step(STEP).unwrap();
    near("the pin's height", world.soft_body(rope).unwrap().position(0).unwrap().y, 0.1, 1e-6);
}

#[test]
fn a_joint_has_a_position_after_a_runaway_and_its_world_can_be_read_back() {
    let mut runaways = 0;
    for (solver, kind, power) in
        EVERY.into_iter().flat_map(|it| (0..5).flat_map(move |k| (6..19).map(move |p| (it, k, p))))
    {
        let mut world = weightless(solver);
        let [a, b] = [0.0, 2.0].map(|x| world.add_body(cube([x, 0.0, 0.0]).mass(1e-6)).unwrap());
        let (at, x, y) = ([1.0, 0.0, 0.0], Vector::x(), Vector::y());
        let joint = match kind {
            0 => Hinge::new(at, y).between(a, b),
            1 => Hinge::new(at, x).limits(-1.0..=1.0).between(a, b).break_torque(1e17),
            2 => Universal::new(at, x, y).between(a, b),
            3 => Gear::new(x, y, 2.0).between(a, b),
            _ => Ball::new(at).between(a, b).break_force(1e17),
        };
        let joint = world.add_joint(joint).unwrap();
        world.body_mut(b).unwrap().apply_torque(Vector::new(0.5, 0.7, 0.3) * 10f32.powi(power)).unwrap();
        for _ in 0..3 {
            assert!(matches!(world.step(STEP), Ok(()) | Err(Error::Refused { .. })));
            runaways += world.events().iter().filter(|event| matches!(event, Event::Runaway(_))).count();
            let joint = world.joint(joint).unwrap();
            let sum =
                joint.position() + joint.angles().iter().sum::<f32>() + joint.force().sum() + joint.torque().sum();
            assert!(sum.is_finite(), "{joint:?} under {solver}, at 1e{power} N m");
            assert_eq!(through_bytes(&world.snapshot()).world().state_hash(), world.state_hash());
        }
    }
    assert!(runaways > 100, "{runaways}");
}
