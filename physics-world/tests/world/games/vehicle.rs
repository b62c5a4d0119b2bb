//! A car of 1200 kg, with a wheelbase of 2.6 m and springs of 30 kN/m.

use super::*;

under_every_solver!(
    sits_on_its_springs_and_sleeps,
    stops_as_friction_allows,
    follows_its_steering_circle,
    holds_on_a_slope_when_braked,
    crosses_mesh_seams_without_a_kick,
    cannot_pull_or_corner_harder_than_it_grips,
    bears_its_cargo,
    stays_on_a_turntable,
);

const SAG: f64 = 300.0 * G / 30e3;

fn ground(world: &mut World, collider: Collider) -> Result<BodyId> {
    world.add_body(Body::fixed().collider(collider.material(Material::default().friction(0.8))))
}

/// It stands at rest on the plane through the origin that `tilt` makes of the level one, and points along −z.
pub fn car(world: &mut World, tilt: Rotation, speed: f32) -> Result<(VehicleId, BodyId)> {
    let chassis = Body::dynamic().at(tilt * Vector::y() * (0.68 - SAG as f32)).rotated(tilt).mass(1200.0);
    let chassis = chassis.velocity(tilt * Vector::z() * -speed).collider(Collider::cuboid([1.8, 0.5, 4.0]));
    let chassis = world.add_body(chassis)?;
    let wheels = [[-0.8, -1.3], [0.8, -1.3], [-0.8, 1.3], [0.8, 1.3]].map(|[x, z]: [f32; 2]| {
        VehicleWheel::new([x, -0.35, z], 0.33).stiffness(30e3).friction(0.8).steered(z < 0.0).driven(true)
    });
    Ok((world.add_vehicle(Vehicle::new(chassis).wheels(wheels))?, chassis))
}

fn level_car(world: &mut World, speed: f32) -> Result<(VehicleId, BodyId)> {
    ground(world, Collider::plane())?;
    car(world, Rotation::identity(), speed)
}

fn sits_on_its_springs_and_sleeps(mut world: World) -> Result<()> {
    let floor = ground(&mut world, Collider::plane())?;
    let (id, chassis) = car(&mut world, Rotation::identity(), 0.0)?;
    world.body_mut(chassis)?.set_position([0.0, 1.0, 0.0])?;
    run(&mut world, 4.0)?;
    for wheel in world.vehicle(id)?.wheels() {
        near("the compression", wheel.compression(), SAG, 0.01 * SAG);
        near("the load", wheel.load(), 300.0 * G, 30.0);
    }
    assert!(world.body(chassis)?.is_asleep());
    world.remove_body(floor)?;
    run(&mut world, 1.0)?;
    near("the speed of its fall", world.body(chassis)?.velocity().y, -G, 0.2);
    Ok(())
}

fn stops_as_friction_allows(empty: World) -> Result<()> {
    for speed in [10.0, 30.0] {
        let mut world = empty.clone();
        let (id, chassis) = level_car(&mut world, speed)?;
        world.vehicle_mut(id)?.brake(40e3)?;
        run(&mut world, 6.0)?;
        let answer = f64::from(speed * speed) / (2.0 * 0.8 * G);
        near("the stopping distance", -world.body(chassis)?.position().z, answer, 0.05 * answer);
        near("the speed", world.vehicle(id)?.speed(), 0.0, 0.01);
    }
    Ok(())
}

fn follows_its_steering_circle(mut world: World) -> Result<()> {
    let (id, chassis) = level_car(&mut world, 2.0)?;
    world.vehicle_mut(id)?.steer(0.4)?;
    // It takes a moment to start turning. From then on its centre lies abreast of its rear axle.
    run(&mut world, 1.0)?;
    let radius = 2.6 / 0.4f64.tan();
    let centre = world.body(chassis)?.pose().to_world([-radius, 0.0, 1.3]);
    watch(&mut world, 21.0, |world| {
        let rear_axle = world.body(chassis)?.pose().to_world([0.0, 0.0, 1.3]);
        Ok(near("the radius", (rear_axle - centre).xz().norm(), radius, 0.01 * radius))
    })?;
    assert!(world.vehicle(id)?.speed() > 1.5, "{}", world.vehicle(id)?.speed());
    Ok(())
}

fn holds_on_a_slope_when_braked(empty: World) -> Result<()> {
    for tilt in [Vector::x(), Vector::z(), Vector::new(0.6, 0.0, -0.8)].map(|axis| about(axis, 20.0)) {
        let mut world = empty.clone();
        world.set_sleep(false)?;
        ground(&mut world, Collider::plane().rotated(tilt))?;
        let (id, chassis) = car(&mut world, tilt, 0.0)?;
        world.vehicle_mut(id)?.brake(8000.0)?;
        run(&mut world, 3.0)?;
        let start = world.body(chassis)?.position();
        run(&mut world, 10.0)?;
        near("the creep", (world.body(chassis)?.position() - start).norm(), 0.0, 0.001);
    }
    Ok(())
}

fn crosses_mesh_seams_without_a_kick(mut world: World) -> Result<()> {
    let (vertices, triangles) = Shape::heightfield(vec![[0.0; 11]; 301], [8.0, 300.0])?.triangles();
    ground(&mut world, Collider::mesh(vertices, triangles))?;
    let (id, chassis) = car(&mut world, Rotation::identity(), 40.0)?;
    watch(&mut world, 3.0, |world| {
        assert!(world.vehicle(id)?.wheels().all(|wheel| wheel.ground().is_some()));
        near("the speed upward", world.body(chassis)?.velocity().y, 0.0, 0.002);
        Ok(near("the spin", world.body(chassis)?.angular_velocity().norm(), 0.0, 0.002))
    })?;
    near("the speed", world.vehicle(id)?.speed(), 40.0, 0.01);
    Ok(())
}

fn cannot_pull_or_corner_harder_than_it_grips(mut world: World) -> Result<()> {
    let (id, chassis) = level_car(&mut world, 0.0)?;
    world.vehicle_mut(id)?.drive(20e3)?;
    run(&mut world, 3.0)?;
    near("the speed after 3 s of wheelspin", world.vehicle(id)?.speed(), 3.0 * 0.8 * G, 0.5);
    world.vehicle_mut(id).and_then(|mut car| car.drive(0.0).and(car.brake(2000.0)).and(car.steer(0.5)))?;
    let before = world.body(chassis)?.velocity();
    run(&mut world, 2.0)?;
    assert!(f64::from((world.body(chassis)?.velocity() - before).norm()) < 2.02 * 0.8 * G);
    Ok(())
}

fn bears_its_cargo(mut world: World) -> Result<()> {
    let (id, _) = level_car(&mut world, 0.0)?;
    world.add_body(Body::dynamic().at([0.0, 1.1, 0.0]).mass(600.0).collider(Collider::cuboid([1.0, 0.5, 1.0])))?;
    run(&mut world, 5.0)?;
    world.vehicle(id)?.wheels().for_each(|wheel| near("the compression", wheel.compression(), 1.5 * SAG, 0.002));
    Ok(())
}

fn stays_on_a_turntable(mut world: World) -> Result<()> {
    let table = Body::kinematic().at([4.0, -0.5, 0.0]).angular_velocity([0.0, 0.5, 0.0]);
    let table = world.add_body(table.collider(Collider::cylinder(9.0, 1.0)))?;
    let (id, chassis) = car(&mut world, Rotation::identity(), 0.0)?;
    world.vehicle_mut(id)?.brake(8000.0)?;
    let place =
        |world: &World| world.body(table).and_then(|table| Ok(table.pose().to_local(world.body(chassis)?.position())));
    run(&mut world, 3.0)?;
    let start = place(&world)?;
    run(&mut world, 10.0)?;
    near("the creep", (place(&world)? - start).norm(), 0.0, 0.01);
    Ok(())
}

#[test]
fn refuses_bad_input_and_goes_with_its_chassis() -> Result<()> {
    let mut world = empty();
    let (id, chassis) = level_car(&mut world, 0.0)?;
    assert!(world.add_vehicle(Vehicle::new(chassis)).is_err());
    assert!(world.add_vehicle(Vehicle::new(chassis).wheel(VehicleWheel::new([0.0; 3], -1.0))).is_err());
    let mut car = world.vehicle_mut(id)?;
    assert!(car.steer(2.0).is_err() && car.drive(f32::NAN).is_err() && car.brake_wheel(4, 1.0).is_err());
    world.remove_body(chassis)?;
    assert!(world.vehicle(id).is_err());
    world.step(STEP)
}
