//! A vehicle's parts: its stops, treads, bars, engine and differentials, and how it takes a bend.

use super::*;

under_every_solver!(
    keeps_its_height_and_its_place_under_a_load,
    keeps_to_its_stops_in_a_loop,
    does_not_spin_out,
    a_wide_wheel_bridges_a_gap_and_rolls_up_a_kerb,
    a_kerb_or_a_brick_is_only_a_bump,
    rolling_resistance_slows_it,
    anti_roll_bars_add_to_its_stiffness_in_roll,
    its_engine_pulls_through_the_gears,
    a_locked_differential_pulls_it_off_ice,
    its_wheels_push_back_on_a_loose_deck,
);

/// A car of 1200 kg at rest on its springs, which drives its rear wheels and points along −z.
fn car(
    world: &mut World,
    speed: f32,
    wheel: impl Fn(VehicleWheel) -> VehicleWheel,
    vehicle: impl Fn(Vehicle) -> Vehicle,
) -> Result<(VehicleId, BodyId)> {
    let chassis = Body::dynamic().at([0.0, 0.57, 0.0]).mass(1200.0).velocity([0.0, 0.0, -speed]);
    let chassis = world.add_body(chassis.collider(Collider::cuboid([1.8, 0.4, 3.2])))?;
    let wheels = [[-0.8, -1.3], [0.8, -1.3], [-0.8, 1.3], [0.8, 1.3]]
        .map(|[x, z]: [f32; 2]| wheel(VehicleWheel::new([x, -0.35, z], 0.33).steered(z < 0.0).driven(z > 0.0)));
    Ok((world.add_vehicle(vehicle(Vehicle::new(chassis).wheels(wheels)))?, chassis))
}

fn road(world: &mut World) -> Result<BodyId> {
    world.add_body(Body::fixed().collider(Collider::plane().friction(1.0)))
}

fn same<T>(it: T) -> T {
    it
}

fn keeps_its_height_and_its_place_under_a_load(empty: World) -> Result<()> {
    for load in [1500.0, 9000.0] {
        let (mut world, slope) = (empty.clone(), 8f32.to_radians());
        world.set_sleep(false)?;
        world.set_gravity(Vector::new(0.0, -slope.cos(), slope.sin()) * 9.81)?;
        road(&mut world)?;
        let stiffness = (1200.0 + load) / 4.0 * 9.81 * slope.cos() / 0.11;
        let (id, chassis) = car(&mut world, 0.0, |wheel| wheel.stiffness(stiffness).damping(stiffness / 10.0), same)?;
        world.vehicle_mut(id)?.brake(10.0 * load)?;
        let cargo = Collider::cuboid([1.2, 0.5, 2.0]).friction(1.0);
        world.add_body(Body::dynamic().at([0.0, 1.02, 0.0]).mass(load).collider(cargo))?;
        run(&mut world, 3.0)?;
        let start = world.body(chassis)?.position();
        run(&mut world, 4.0)?;
        near("the height", world.body(chassis)?.position().y, 0.57, 0.002);
        near("the creep", (world.body(chassis)?.position() - start).norm(), 0.0, 0.001);
    }
    Ok(())
}

fn keeps_to_its_stops_in_a_loop(empty: World) -> Result<()> {
    for (radius, speed) in [(10.0, 25.0), (10.0, 40.0), (20.0, 60.0)] {
        let mut world = empty.clone();
        let bend = (0..=90u8).map(|i| f32::from(i) / 20.0).map(|angle| [1.0 - angle.cos(), -angle.sin()]);
        let line = std::iter::once([0.0, 20.0]).chain(bend.map(|[y, z]| [y * radius, z * radius - 5.0]));
        let quads = (0..91).map(|quad| 2 * quad).flat_map(|a| [[a, a + 1, a + 3], [a, a + 3, a + 2]]);
        let track = Collider::mesh(line.flat_map(|[y, z]| [[-4.0, y, z], [4.0, y, z]]), quads).friction(1.0);
        world.add_body(Body::fixed().collider(track))?;
        let (id, chassis) = car(&mut world, speed, same, same)?;
        let mut top = (0.0, 0.0);
        watch(&mut world, 5.0 * radius / speed, |world| {
            let (height, pace) = world.body(chassis).map(|body| (body.position().y, body.velocity().norm()))?;
            top = if height > top.0 { (height, pace) } else { top };
            Ok(world
                .vehicle(id)?
                .wheels()
                .for_each(|wheel| assert!(wheel.compression() < 0.38, "{} m at {speed} m/s", wheel.compression())))
        })?;
        let answer = (f64::from(speed * speed) - 2.0 * G * (top.0 - 0.57)).sqrt();
        assert!(top.0 > f64::from(2.0 * radius - 1.0));
        near("the speed at the top", top.1, answer, 0.12 * answer);
    }
    Ok(())
}

fn does_not_spin_out(empty: World) -> Result<()> {
    let trials =
        [(30.0, 0.05, 400.0, 0.0), (45.0, 0.03, 800.0, 0.0), (15.0, 0.2, 1200.0, 0.0), (35.0, 0.1, 0.0, 1500.0)];
    for (speed, steering, drive, brake) in trials {
        let mut world = empty.clone();
        road(&mut world)?;
        let (id, chassis) = car(&mut world, speed, same, same)?;
        world.vehicle_mut(id).and_then(|mut car| car.steer(steering).and(car.drive(drive)).and(car.brake(brake)))?;
        watch(&mut world, 5.0, |world| {
            let own = world.body(chassis).map(|body| body.rotation().inverse() * body.velocity())?;
            Ok(near(&format!("the slip angle from {speed} m/s"), own.x.atan2(-own.z), 0.0, 0.15))
        })?;
        let heading = world.body(chassis)?.rotation().angle();
        assert!(heading > 0.5, "from {speed} m/s it has turned by only {heading} rad");
    }
    Ok(())
}

fn a_wide_wheel_bridges_a_gap_and_rolls_up_a_kerb(mut world: World) -> Result<()> {
    // A slot 6 cm wide runs under each row of wheels.
    for (x, width) in [(0.0, 1.54), (-1.83, 2.0), (1.83, 2.0)] {
        block(&mut world, [x, -0.5, 0.0], [width, 1.0, 60.0])?;
    }
    block(&mut world, [0.0, 0.05, -13.0], [6.0, 0.1, 20.0])?;
    let (id, chassis) = car(&mut world, 1.0, |wheel| wheel.width(0.2), same)?;
    run(&mut world, 1.0)?;
    near("the height over the slots", world.body(chassis)?.position().y, 0.57, 0.002);
    world.vehicle_mut(id)?.drive(1500.0)?;
    let mut last = 0.11;
    watch(&mut world, 2.5, |world| {
        let now = world.vehicle(id)?.wheels().next().unwrap().compression();
        Ok(near("the wheel's rise in a step", now - std::mem::replace(&mut last, now), 0.0, 0.06))
    })?;
    near("the height on the kerb", world.body(chassis)?.position().y, 0.67, 0.01);
    Ok(())
}

fn a_kerb_or_a_brick_is_only_a_bump(empty: World) -> Result<()> {
    // The springs of `penalty` store a wheel's load F, and can fling a brick of mass m at F / (m ω): 3 kN, 0.5 kg and 120 Hz.
    let flung: f32 = if empty.solver().kind() == "penalty" { 8.0 } else { 0.0 };
    for (speed, start, width) in
        [(30.0, 3.0, 0.25), (30.0, 3.2, 0.25), (15.0, 3.1, 0.25), (10.0, 3.05, 0.0), (4.0, 2.0, 0.0)]
    {
        let mut world = empty.clone();
        road(&mut world)?;
        let brick = Body::dynamic().at([0.8, 0.05, -start]).mass(0.5).collider(Collider::cuboid([0.2, 0.1, 0.2]));
        let kerb = Body::fixed().at([0.0, 0.05, -start - 50.0]).collider(Collider::cuboid([10.0, 0.1, 100.0]));
        let obstacle = world.add_body(if width > 0.0 { kerb } else { brick })?;
        let (id, chassis) = car(&mut world, speed, |wheel| wheel.width(width), same)?;
        watch(&mut world, 1.5, |world| {
            near(&format!("the height at {speed} m/s"), world.body(chassis)?.position().y, 0.62, 0.15);
            Ok(near("the brick's speed", world.body(obstacle)?.velocity().norm(), 0.0, speed.max(flung).into()))
        })?;
        near("the speed", world.vehicle(id)?.speed(), speed.into(), 0.1 * f64::from(speed));
    }
    Ok(())
}

fn rolling_resistance_slows_it(mut world: World) -> Result<()> {
    road(&mut world)?;
    let (id, _) = car(&mut world, 2.0, |wheel| wheel.rolling_resistance(0.05), same)?;
    run(&mut world, 2.0)?;
    // The wheels' inertia adds a fortieth to its mass.
    near("the speed", world.vehicle(id)?.speed(), 2.0 - 2.0 * 0.05 * G / 1.025, 0.01);
    run(&mut world, 4.0)?;
    near("the speed in the end", world.vehicle(id)?.speed(), 0.0, 1e-3);
    Ok(())
}

fn anti_roll_bars_add_to_its_stiffness_in_roll(empty: World) -> Result<()> {
    for bar in [0.0, 20e3, 200e3] {
        let mut world = empty.clone();
        world.set_sleep(false)?;
        road(&mut world)?;
        let (id, chassis) = car(&mut world, 0.0, |wheel| wheel.stiffness(30e3).anti_roll(bar), same)?;
        world.vehicle_mut(id)?.brake(5000.0)?;
        world.body_mut(chassis)?.set_constant_torque([0.0, 0.0, 1000.0])?;
        run(&mut world, 6.0)?;
        // Its weight, 0.58 m over the tyres, helps it to lean.
        let answer = 1000.0 / (4.0 * 0.64 * f64::from(30e3 + 2.0 * bar) - 1200.0 * G * 0.58);
        near("the roll", world.body(chassis)?.rotation().angle(), answer, 0.05 * answer);
        near("the height", world.body(chassis)?.position().y, 0.68 - 300.0 * G / 30e3, 0.002);
    }
    Ok(())
}

fn its_engine_pulls_through_the_gears(mut world: World) -> Result<()> {
    road(&mut world)?;
    let engine = Engine::new(100.0, 600.0).curve([[0.0, 1.0]]).inertia(0.0);
    let (id, _) = car(&mut world, 0.0, same, |car| car.engine(engine.clone(), Gearbox::new([12.0, 8.0])))?;
    world.vehicle_mut(id)?.throttle(1.0)?;
    run(&mut world, 2.0)?;
    near("the speed in the first gear", world.vehicle(id)?.speed(), 2.0 * 1200.0 / 0.33 / 1230.0, 0.05);
    run(&mut world, 13.0)?;
    assert_eq!(world.vehicle(id)?.gear(), 2);
    near("the top speed", world.vehicle(id)?.speed(), 600.0 / 8.0 * 0.33, 0.1);
    near("the engine's speed", world.vehicle(id)?.engine_speed(), 600.0, 3.0);
    world.vehicle_mut(id).and_then(|mut car| car.throttle(0.0).and(car.brake(3000.0)))?;
    run(&mut world, 5.0)?;
    assert_eq!(world.vehicle(id)?.gear(), 1);
    world.vehicle_mut(id).and_then(|mut car| car.brake(0.0).and(car.shift(-1)).and(car.throttle(0.5)))?;
    run(&mut world, 2.3)?;
    assert!(world.vehicle(id)?.speed() < -2.5);
    assert!(world.vehicle_mut(id)?.shift(3).is_err() && world.vehicle_mut(id)?.throttle(1.5).is_err());
    Ok(())
}

fn a_locked_differential_pulls_it_off_ice(empty: World) -> Result<()> {
    let pulls =
        [(Differential::OPEN, 200.0), (Differential::limited_slip(100.0), 300.0), (Differential::LOCKED, 400.0)];
    for (differential, torque) in pulls {
        let mut world = empty.clone();
        for (x, friction) in [(-5.0, 0.0), (5.0, 1.0)] {
            let lane = Collider::cuboid([10.0, 1.0, 100.0]).friction(friction);
            world.add_body(Body::fixed().at([x, -0.5, 0.0]).collider(lane))?;
        }
        let (id, _) = car(&mut world, 0.0, same, |car| car.differential(differential).top_speed(1e3))?;
        world.vehicle_mut(id)?.drive(400.0)?;
        run(&mut world, 2.0)?;
        let answer = 2.0 * torque / 0.33 / 1220.0;
        near("the speed", world.vehicle(id)?.speed(), answer, 0.04 * answer);
    }
    Ok(())
}

fn its_wheels_push_back_on_a_loose_deck(mut world: World) -> Result<()> {
    world.add_body(Body::fixed().at([0.0, -0.2, 0.0]).collider(Collider::plane().friction(0.0)))?;
    let deck =
        Body::dynamic().at([0.0, -0.1, 0.0]).mass(300.0).collider(Collider::cuboid([4.0, 0.2, 30.0]).friction(1.0));
    let deck = world.add_body(deck)?;
    let (id, chassis) = car(&mut world, 0.0, same, same)?;
    world.vehicle_mut(id)?.drive(400.0)?;
    run(&mut world, 1.5)?;
    let speeds = [chassis, deck].map(|id| world.body(id).unwrap().velocity().z);
    near("the momentum", 1200.0 * speeds[0] + 300.0 * speeds[1], 0.0, 5.0);
    near("the car's speed", -speeds[0], 1.5 * 400.0 / 0.33 / (1200.0 + 5.0 * 30.0), 0.03);
    Ok(())
}
