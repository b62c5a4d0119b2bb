//! A tracked vehicle drives off, and turns on the spot. Each track is a row of wheels that are held to one speed.

use physics_world::prelude::*;

const RADIUS: f32 = 0.35;
const WHEELS: usize = 6;
/// The most torque that each wheel gets, and how much it gets for each m/s that it lacks, in N m.
const MOST_TORQUE: f32 = 4000.0;
const GAIN: f32 = 3000.0;

fn main() -> physics_world::Result<()> {
    let mut world = World::new(WorldConfig::default())?;
    world.add_body(Body::fixed().collider(Collider::plane().friction(0.7)))?;
    let hull = Body::dynamic().at([0.0, 0.9, 0.0]).mass(12e3).collider(Collider::cuboid([2.8, 0.8, 5.0]));
    let hull = world.add_body(hull)?;
    let track = |x: f32| {
        let wheel = move |place: usize| VehicleWheel::new([x, -0.67, 0.7 * place as f32 - 1.75], RADIUS);
        (0..WHEELS).map(move |place| wheel(place).width(0.45).inertia(25.0).friction(0.7).rolling_resistance(0.04))
    };
    let tank = world.add_vehicle(Vehicle::new(hull).wheels(track(-1.4)).wheels(track(1.4)))?;

    for (what, speeds) in [("ahead", [5.0, 5.0]), ("stop", [0.0, 0.0]), ("on the spot", [-2.0, 2.0])] {
        for _ in 0..240 {
            let rims: Vec<_> = world.vehicle(tank)?.wheels().map(|wheel| wheel.spin() * RADIUS).collect();
            for (number, rim) in rims.into_iter().enumerate() {
                let torque = (GAIN * (speeds[number / WHEELS] - rim)).clamp(-MOST_TORQUE, MOST_TORQUE);
                world.vehicle_mut(tank)?.drive_wheel(number, torque)?;
            }
            world.step(1.0 / 60.0)?;
        }
        let (speed, turning) = (world.vehicle(tank)?.speed(), world.body(hull)?.angular_velocity().y);
        println!("{what}: {speed:.1} m/s, turning at {turning:.2} rad/s");
    }
    Ok(())
}
