//! A vehicle that sleeps follows its ground as one that is awake does.

use super::vehicle::car;
use super::*;

under_every_solver!(follows_what_changes_under_its_wheels);

/// Changes the world, given the ground's collider.
type Change = fn(&mut World, ColliderId) -> Result<()>;

/// Its top is 0.1 m over its origin.
fn plate(body: Body) -> Body {
    body.collider(Collider::cuboid([8.0, 0.2, 8.0]))
}

/// A braked car that has fallen asleep, its chassis, and its ground.
fn parked(mut world: World) -> Result<(World, BodyId, ColliderId)> {
    let ground = world.add_body(Body::fixed().at([0.0, -0.5, 0.0]))?;
    let ground = world.add_collider(ground, Collider::cuboid([60.0, 1.0, 60.0]))?;
    let (id, chassis) = car(&mut world, Rotation::identity(), 0.0)?;
    world.vehicle_mut(id)?.brake(8000.0)?;
    run(&mut world, 3.0)?;
    assert!(world.body(chassis)?.is_asleep());
    Ok((world, chassis, ground))
}

fn add(world: &mut World, body: Body) -> Result<()> {
    world.add_body(body).map(drop)
}

fn follows_what_changes_under_its_wheels(empty: World) -> Result<()> {
    let (parked, chassis, ground) = parked(empty)?;
    // What is done, how far the car rises for it in m, and its speed along x in the end in m/s.
    let changes: [(&str, Change, f64, f64); 12] = [
        (
            "a jack",
            |world, _| add(world, plate(Body::kinematic().at([0.0, -0.2, 0.0]).velocity([0.0, 0.08, 0.0]))),
            0.14,
            0.0,
        ),
        (
            "a sliding plate",
            |world, _| add(world, plate(Body::kinematic().at([-5.5, 0.0, 0.0]).velocity([1.5, 0.0, 0.0]))),
            0.1,
            1.5,
        ),
        (
            "a rising plane",
            |world, _| {
                add(
                    world,
                    Body::kinematic().at([0.0, -0.1, 0.0]).velocity([0.0, 0.08, 0.0]).collider(Collider::plane()),
                )
            },
            0.14,
            0.0,
        ),
        (
            "a plate that only wheels meet",
            |world, _| {
                let jack = Body::kinematic().at([0.0, -0.2, 0.0]).velocity([0.0, 0.08, 0.0]);
                add(world, jack.collider(Collider::cuboid([8.0, 0.2, 8.0]).mask(0)))
            },
            0.14,
            0.0,
        ),
        (
            "a plate that arrives in one step",
            |world, _| {
                let plate = world.add_body(plate(Body::kinematic().at([0.0, -0.2, 0.0])))?;
                world.body_mut(plate)?.set_target(Pose::new([0.0, -0.05, 0.0], Rotation::identity()))
            },
            0.05,
            0.0,
        ),
        ("a new plate", |world, _| add(world, plate(Body::fixed())), 0.1, 0.0),
        (
            "a teleported plate",
            |world, _| {
                let plate = world.add_body(plate(Body::fixed().at([20.0, 0.0, 0.0])))?;
                world.body_mut(plate)?.set_position([0.0; 3])
            },
            0.1,
            0.0,
        ),
        (
            "a new collider",
            |world, _| {
                let plate = world.add_body(Body::fixed())?;
                world.add_collider(plate, Collider::cuboid([8.0, 0.2, 8.0])).map(drop)
            },
            0.1,
            0.0,
        ),
        (
            "a collider that is enabled",
            |world, _| {
                let plate = world.add_body(Body::fixed())?;
                let plate = world.add_collider(plate, Collider::cuboid([8.0, 0.2, 8.0]).enabled(false))?;
                world.modify_collider(plate, |plate| plate.enabled(true))
            },
            0.1,
            0.0,
        ),
        ("thinner ground", |world, id| world.modify_collider(id, |_| Collider::cuboid([60.0, 0.6, 60.0])), -0.2, 0.0),
        (
            "a belt",
            |world, id| {
                world.modify_collider(id, |ground| {
                    ground.material(Material::default().surface_velocity([1.0, 0.0, 0.0]))
                })
            },
            0.0,
            1.0,
        ),
        (
            "ground that it no longer meets",
            |world, id| {
                add(world, plate(Body::fixed().at([0.0, -0.2, 0.0])))?;
                let shell = world
                    .vehicles()
                    .flat_map(|car| world.body(car.chassis()).unwrap().colliders())
                    .next()
                    .unwrap()
                    .id();
                world.set_pair_rule([shell, id], physics_world::PairRule::Ignore)
            },
            -0.1,
            0.0,
        ),
    ];
    for (what, change, rise, speed) in changes {
        let mut world = parked.clone();
        change(&mut world, ground)?;
        run(&mut world, 3.0)?;
        let (now, before) = (world.body(chassis)?, parked.body(chassis)?);
        near(&format!("its rise on {what}"), now.position().y - before.position().y, rise, 0.003);
        near(&format!("its speed on {what}"), now.velocity().x, speed, 0.01);
    }
    Ok(())
}

#[test]
fn is_lifted_by_a_heavy_plate_that_slides_under_it() -> Result<()> {
    let (mut world, chassis, _) = parked(empty())?;
    let before = world.body(chassis)?.position().y;
    let sled = Body::dynamic().at([-5.5, 0.0, 0.0]).mass(1e6).velocity([1.5, 0.0, 0.0]).linear_factor([1.0, 0.0, 1.0]);
    world.add_body(sled.angular_factor([0.0; 3]).collider(Collider::cuboid([8.0, 0.08, 8.0]).at([0.0, 0.06, 0.0])))?;
    run(&mut world, 3.0)?;
    Ok(near("its rise", world.body(chassis)?.position().y - before, 0.1, 0.003))
}

#[test]
fn sleeps_on_while_its_wheels_are_left_alone() -> Result<()> {
    let (mut world, chassis, _) = parked(empty())?;
    // One passes between its wheels, and one under the ground.
    let probe = Body::kinematic().at([0.0, 0.1, -4.0]).velocity([0.0, 0.0, 4.0]);
    world.add_body(probe.collider(Collider::cuboid([1.2, 0.1, 0.5])))?;
    world.add_body(plate(Body::kinematic().at([0.0, -0.15, 0.0]).velocity([1.0, 0.0, 0.0])))?;
    block(&mut world, [1.1, 0.05, 1.3], [0.2, 0.1, 0.2])?;
    watch(&mut world, 2.0, |world| world.body(chassis).map(|chassis| assert!(chassis.is_asleep())))
}
