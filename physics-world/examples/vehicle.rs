//! A car pulls away, takes a bend, and brakes to a stop.

use physics_world::prelude::*;

fn main() -> physics_world::Result<()> {
    let mut world = World::new(WorldConfig::default())?;
    world.add_body(Body::fixed().collider(Collider::plane().friction(0.9)))?;
    let shell = Collider::cuboid([1.8, 0.5, 4.0]);
    let chassis = world.add_body(Body::dynamic().at([0.0, 0.6, 0.0]).mass(1200.0).collider(shell))?;
    let wheels = [[-0.8, -1.3], [0.8, -1.3], [-0.8, 1.3], [0.8, 1.3]]
        .map(|[x, z]: [f32; 2]| VehicleWheel::new([x, -0.35, z], 0.33).steered(z < 0.0).driven(z > 0.0));
    let car = world.add_vehicle(Vehicle::new(chassis).wheels(wheels))?;

    for (what, drive, steer, brake) in
        [("away", 1400.0, 0.0, 0.0), ("bend", 200.0, 0.1, 0.0), ("stop", 0.0, 0.0, 2400.0)]
    {
        let mut controls = world.vehicle_mut(car)?;
        controls.drive(drive)?;
        controls.steer(steer)?;
        controls.brake(brake)?;
        for _ in 0..180 {
            world.step(1.0 / 60.0)?;
        }
        println!("{what}: {:.1} m/s at {:.1}", world.vehicle(car)?.speed(), world.body(chassis)?.position());
    }
    Ok(())
}
