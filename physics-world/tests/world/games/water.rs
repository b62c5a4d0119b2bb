//! Buoyancy and drag.

use super::*;

under_every_solver!(
    a_slab_floats_at_its_draught,
    every_shape_displaces_its_weight,
    sinks_at_its_terminal_speed,
    drifts_with_the_current,
    a_light_raft_bears_what_archimedes_allows,
    a_moored_float_pulls_with_all_its_lift,
);

fn pool() -> Water {
    Water::new([100.0, 100.0, 100.0]).at([0.0, -50.0, 0.0])
}

fn a_slab_floats_at_its_draught(mut world: World) -> Result<()> {
    let water = world.add_water(pool())?;
    let slab = Body::dynamic().at([0.0, 1.0, 0.0]).rotated(about(Vector::x(), 25.0));
    let slab = world.add_body(slab.collider(Collider::cuboid([2.0, 0.25, 1.5]).density(600.0)))?;
    for level in [0.0, 0.5] {
        world.modify_water(water, |water| water.at([0.0, level - 50.0, 0.0]))?;
        run(&mut world, 10.0)?;
        near("the draught", level + 0.125 - world.body(slab)?.position().y, 0.15, 0.0015);
        near("the tilt", (world.body(slab)?.rotation() * Vector::y()).xz().norm(), 0.0, 0.005);
        assert!(world.body(slab)?.is_asleep());
    }
    Ok(())
}

fn every_shape_displaces_its_weight(mut world: World) -> Result<()> {
    world.add_water(pool())?;
    let lying = about(Vector::z(), 90.0);
    let (vertices, _) = Shape::cuboid([1.0, 0.3, 1.0])?.triangles();
    // At half the water's density each floats with its centre on the surface. The beach ball sinks in by 8.3 mm.
    let floats = [
        (Collider::sphere(0.3).density(500.0), 0.0),
        (Collider::capsule(0.2, 1.0).rotated(lying).density(500.0), 0.0),
        (Collider::cylinder(0.5, 0.2).density(500.0), 0.0),
        (Collider::hull(vertices).density(500.0), 0.0),
        (Collider::sphere(0.1).density(5.0), 0.1 - 0.00828),
    ];
    let mut bodies = Vec::new();
    for (x, (collider, height)) in (0..).zip(floats) {
        bodies.push((world.add_body(Body::dynamic().at([3.0 * f64::from(x), -0.5, 0.0]).collider(collider))?, height));
    }
    run(&mut world, 12.0)?;
    bodies
        .into_iter()
        .try_for_each(|(id, height)| world.body(id).map(|body| near("the height", body.position().y, height, 0.003)))
}

fn sinks_at_its_terminal_speed(mut world: World) -> Result<()> {
    world.add_water(pool().damping(0.0).drag(1.0))?;
    let cube =
        world.add_body(Body::dynamic().at([0.0, -2.0, 0.0]).collider(Collider::cuboid([0.5; 3]).density(2000.0)))?;
    run(&mut world, 4.0)?;
    near("the speed", -world.body(cube)?.velocity().y, (2.0 * 0.5 * G).sqrt(), 0.01);
    Ok(())
}

fn drifts_with_the_current(mut world: World) -> Result<()> {
    world.add_water(pool().flow([1.0, 0.0, 0.0]))?;
    let log = world.add_body(Body::dynamic().collider(Collider::cuboid([1.0, 0.2, 1.0]).density(500.0)))?;
    let dry = world.add_body(Body::dynamic().at([60.0, -1.0, 0.0]).collider(Collider::sphere(1.0).density(10.0)))?;
    run(&mut world, 5.0)?;
    near("the drift", world.body(log)?.velocity().x, 1.0, 0.01);
    near("the fall beside the water", -world.body(dry)?.velocity().y, 5.0 * G, 0.01);
    Ok(())
}

fn a_light_raft_bears_what_archimedes_allows(empty: World) -> Result<()> {
    for load in [80.0, 400.0, 700.0] {
        let (mut world, draught) = (empty.clone(), (24.0 + load) / 4000.0);
        world.add_water(pool())?;
        let raft = Body::dynamic().at([0.0, 0.1 - draught, 0.0]).mass(24.0).collider(Collider::cuboid([2.0, 0.2, 2.0]));
        let raft = world.add_body(raft)?;
        let cargo = Collider::cuboid([1.0, 0.1, 1.0]);
        world.add_body(Body::dynamic().at([0.0, 0.25 - draught, 0.0]).mass(load).collider(cargo))?;
        watch(&mut world, 3.0, |world| {
            world.body(raft).map(|raft| near("the draught", 0.1 - raft.position().y, draught.into(), 0.002))
        })?;
    }
    Ok(())
}

fn a_moored_float_pulls_with_all_its_lift(empty: World) -> Result<()> {
    for density in [5.0, 50.0, 500.0] {
        let mut world = empty.clone();
        world.add_water(pool())?;
        let float = Body::dynamic().at([0.0, -2.0, 0.0]).collider(Collider::cuboid([0.5; 3]).density(density));
        let float = world.add_body(float)?;
        let line = world.add_joint(Ball::new([0.0, -3.0, 0.0]).between(None, float))?;
        run(&mut world, 2.0)?;
        let lift = 0.125 * f64::from(1000.0 - density) * G;
        near("the pull", -world.joint(line)?.force().y, lift, 0.01 * lift);
    }
    Ok(())
}

#[test]
fn each_of_many_waters_holds_its_own_body_and_wakes_only_that_one() -> Result<()> {
    let mut world = World::new(WorldConfig::default())?;
    let (mut waters, mut floats) = (Vec::new(), Vec::new());
    for index in 0..60 {
        let top = Point::new(1e4 + 3.0 * f64::from(index % 8), f64::from(index), 3.0 * f64::from(index / 8));
        let pond = Water::new([2.5, 2.0, 1.2]).at([top.x, top.y - 1.0, top.z]);
        waters.push(world.add_water(pond.rotated(about(Vector::y(), 17.0 * index as f32)))?);
        // A collider that meets nothing still floats.
        let raft = Collider::cuboid([0.5, 0.1, 0.5]).density(500.0).mask(u64::from(index % 2 == 1));
        floats.push(world.add_body(Body::dynamic().at(top).collider(raft))?);
    }
    run(&mut world, 3.0)?;
    world.remove_water(waters[10])?;
    world.remove_water(waters[11])?;
    for (index, &raft) in floats.iter().enumerate() {
        near("the height", world.body(raft)?.position().y, index as f64, 0.001);
        assert_eq!(world.body(raft)?.is_asleep(), ![10, 11].contains(&index), "{index}");
    }
    run(&mut world, 0.5)?;
    near("the fall", -world.body(floats[10])?.velocity().y, 0.5 * G, 0.01);
    Ok(())
}
