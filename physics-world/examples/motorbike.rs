//! A motorbike pulls away through its gears and leans into a bend. Its rider keeps it up by steering alone.

use physics_world::prelude::*;

const WHEELBASE: f32 = 1.4;

fn main() -> physics_world::Result<()> {
    let mut world = World::new(WorldConfig::default())?;
    world.add_body(Body::fixed().collider(Collider::plane().friction(1.0)))?;
    let frame = Body::dynamic().at([0.0, 0.6, 0.0]).mass(280.0).velocity([0.0, 0.0, -4.0]);
    let frame = world.add_body(frame.collider(Collider::cuboid([0.3, 0.6, 1.6])))?;
    let wheel = |z: f32| VehicleWheel::new([0.0, -0.36, z], 0.3).travel(0.18).rolling_resistance(0.015);
    let bike = Vehicle::new(frame)
        .wheel(wheel(-WHEELBASE / 2.0).steered(true))
        .wheel(wheel(WHEELBASE / 2.0).driven(true))
        .engine(Engine::new(50.0, 900.0), Gearbox::new([14.0, 10.0, 8.0, 6.5]));
    let bike = world.add_vehicle(bike)?;

    for (what, throttle, wanted) in [("away", 0.3, 0.0), ("left", 0.15, 0.4), ("right", 0.15, -0.4), ("on", 0.3, 0.0)] {
        let mut lean = 0.0;
        for _ in 0..240 {
            let (body, speed) = (world.body(frame)?, world.vehicle(bike)?.speed());
            lean = (body.rotation() * Vector::x()).y.asin();
            let falling = body.angular_velocity().dot(&(body.rotation() * Vector::z()));
            // To lean farther, a rider steers a little less than the present lean would need.
            let sideways = 9.81 * lean.tan() + 8.0 * (lean - wanted) + 3.0 * falling;
            let mut controls = world.vehicle_mut(bike)?;
            controls.steer((sideways * WHEELBASE / (speed * speed)).clamp(-0.6, 0.6))?;
            controls.throttle(throttle)?;
            world.step(1.0 / 60.0)?;
        }
        let bike = world.vehicle(bike)?;
        println!("{what}: {:.1} m/s in gear {}, leaning {:.0}°", bike.speed(), bike.gear(), lean.to_degrees());
    }
    Ok(())
}
