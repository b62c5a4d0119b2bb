//! Soft bodies in water, in a blast and under wheels.

use physics_world::SoftBody;

use super::*;

under_every_solver!(
    a_jelly_floats_at_its_draught_under_a_load,
    cloth_soaks_and_drifts,
    a_cart_drives_and_stops_on_a_mattress
);

fn pool() -> Water {
    Water::new([40.0, 20.0, 40.0]).at([0.0, -10.0, 0.0])
}

fn a_jelly_floats_at_its_draught_under_a_load(empty: World) -> Result<()> {
    for (density, load) in [(600.0, 0.0), (30.0, 0.0), (30.0, 60.0)] {
        let mut world = empty.clone();
        world.add_water(pool())?;
        let jelly = SoftBody::cuboid([0.0, 0.05, 0.0], [1.0, 0.2, 1.0], [3, 1, 3])?.density(density).young(2e5);
        let jelly = world.add_soft_body(jelly)?;
        if load > 0.0 {
            world.add_body(
                Body::dynamic().at([0.0, 0.19, 0.0]).mass(load).collider(Collider::cuboid([0.8, 0.05, 0.8])),
            )?;
        }
        run(&mut world, 5.0)?;
        let draught = f64::from(0.2 * density + load) / 1000.0;
        // The springs of `penalty` are sized for the vertices, so a load of ten times the jelly's mass may slide off.
        let shed = if world.solver().kind() == "penalty" { f64::from(load) / 2000.0 } else { 0.0 };
        near("the height", world.soft_body(jelly)?.centre_of_mass().y, 0.1 - draught + shed, 0.005 + shed);
    }
    Ok(())
}

fn cloth_soaks_and_drifts(mut world: World) -> Result<()> {
    world.add_water(pool().flow([0.0, 0.0, 1.0]))?;
    let sheet = SoftBody::grid([0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [4, 4])?.mass(0.3);
    let sheet = world.add_soft_body(sheet)?;
    run(&mut world, 3.0)?;
    let velocity = world.soft_body(sheet)?.momentum() / 0.3;
    near("the drift", velocity.z, 1.0, 0.03);
    // Edgewise only the damping holds it, and an eleventh of its weight is left.
    assert!((-G / 15.0 - 0.02..0.0).contains(&f64::from(velocity.y)), "{velocity}");
    Ok(())
}

fn a_cart_drives_and_stops_on_a_mattress(mut world: World) -> Result<()> {
    floor(&mut world)?;
    let mattress = SoftBody::cuboid([0.0, 0.21, -1.5], [2.0, 0.4, 6.0], [2, 1, 6])?.density(200.0).young(3e5);
    world.add_soft_body(mattress)?;
    let deck =
        world.add_body(Body::dynamic().at([0.0, 0.85, 0.0]).mass(100.0).collider(Collider::cuboid([1.0, 0.2, 1.4])))?;
    let wheels = [[-0.5, -0.6], [0.5, -0.6], [-0.5, 0.6], [0.5, 0.6]]
        .map(|[x, z]| VehicleWheel::new([x, -0.3, z], 0.2).driven(true));
    let cart = world.add_vehicle(Vehicle::new(deck).wheels(wheels))?;
    run(&mut world, 1.5)?;
    near("the height", world.body(deck)?.position().y, 0.41 + 0.5 - 0.2 / 3.0, 0.015);
    world.vehicle_mut(cart)?.drive(20.0)?;
    run(&mut world, 1.5)?;
    near("the speed", world.vehicle(cart)?.speed(), 1.5 / 1.025, 0.1);
    world.vehicle_mut(cart).and_then(|mut cart| cart.drive(0.0).and(cart.brake(100.0)))?;
    run(&mut world, 1.5)?;
    near("the speed with its brakes on", world.vehicle(cart)?.speed(), 0.0, 0.02);
    Ok(())
}

#[test]
fn a_blast_gives_a_jelly_what_it_gives_a_box_and_a_wall_shelters_it() -> Result<()> {
    let mut world = empty();
    block(&mut world, [-25.0, 0.0, 0.0], [1.0, 10.0, 10.0])?;
    let jelly = |x: f32| SoftBody::cuboid([x, 0.0, 0.0], [1.0; 3], [2, 2, 2]);
    let [open, sheltered] = [world.add_soft_body(jelly(50.5)?)?, world.add_soft_body(jelly(-50.5)?)?];
    world.explode(Explosion::new([0.0; 3], 100.0, 1000.0))?;
    near("the impulse", world.soft_body(open)?.momentum().x, 500.0, 1.0);
    near("the impulse behind the wall", world.soft_body(sheltered)?.momentum().norm(), 0.0, 0.0);
    Ok(())
}
