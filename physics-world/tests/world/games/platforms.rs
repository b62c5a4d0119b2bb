//! A character among things that move.

use super::character::{hero, walker};
use super::*;

under_every_solver!(
    rides_a_lift,
    rides_a_turning_disc,
    pushes_what_it_is_strong_enough_for,
    weighs_on_what_it_stands_on,
    stops_a_ball,
    brushes_a_curtain_aside
);

fn rides_a_lift(mut world: World) -> Result<()> {
    let lift = world.add_body(Body::kinematic().at([0.0, -0.1, 0.0]).collider(Collider::cuboid([3.0, 0.2, 3.0])))?;
    let id = world.add_character(hero())?;
    for speed in [2.0, -6.0, 0.0, 8.0, -1.0] {
        world.body_mut(lift)?.set_velocity([0.3 * speed, speed, 0.0])?;
        watch(&mut world, 1.0, |world| {
            assert!(world.character(id)?.is_grounded());
            let from_deck = world.character(id)?.position() - world.body(lift)?.pose().to_world([0.0, 0.1, 0.0]);
            Ok(near("the slip", from_deck.norm(), 0.0, 0.001))
        })?;
    }
    Ok(())
}

fn rides_a_turning_disc(mut world: World) -> Result<()> {
    let disc = Body::kinematic().at([0.0, -0.1, 0.0]).angular_velocity([0.0, 1.0, 0.0]);
    let disc = world.add_body(disc.collider(Collider::cylinder(3.0, 0.2)))?;
    let id = world.add_character(hero().at([2.0, 0.0, 0.0]))?;
    run(&mut world, 60.0)?;
    let (disc, hero) = (world.body(disc)?.pose(), world.character(id)?.pose());
    near("the radius", hero.position.xz().coords.norm(), 2.0, 0.01);
    near("the slip", disc.to_local(hero.position).z, 0.0, 0.01);
    near("the turn against the disc", hero.rotation.angle_to(&disc.rotation), 0.0, 0.01);
    Ok(())
}

fn pushes_what_it_is_strong_enough_for(empty: World) -> Result<()> {
    // Friction holds the crates with 100 N and 2450 N.
    for (mass, way) in [(20.0, 3.0), (500.0, 0.0)] {
        let mut world = empty.clone();
        floor(&mut world)?;
        let load = world
            .add_body(Body::dynamic().at([1.31, 0.5, 0.0]).mass(mass).collider(Collider::cuboid([2.0, 1.0, 2.0])))?;
        let id = walker(&mut world, hero().strength(500.0), [1.0, 0.0, 0.0])?;
        run(&mut world, 3.0)?;
        near("the crate's way", world.body(load)?.position().x - 1.31, way, 0.005 + 0.06 * way);
        near("the gap", world.body(load)?.position().x - world.character(id)?.position().x, 1.31, 0.03);
    }
    Ok(())
}

fn weighs_on_what_it_stands_on(mut world: World) -> Result<()> {
    world.add_water(Water::new([20.0, 4.0, 20.0]).at([0.0, -2.0, 0.0]))?;
    let raft = world.add_body(Body::dynamic().collider(Collider::cuboid([2.0, 0.4, 2.0]).density(500.0)))?;
    let id = world.add_character(hero().mass(80.0).at([0.0, 0.2, 0.0]))?;
    watch(&mut world, 8.0, |world| world.character(id).map(|hero| assert!(hero.is_grounded())))?;
    near("the raft's sinking", world.body(raft)?.position().y, -0.02, 0.002);
    world.remove_character(id)?;
    run(&mut world, 8.0)?;
    near("the raft's height when it is left", world.body(raft)?.position().y, 0.0, 0.002);
    Ok(())
}

fn stops_a_ball(mut world: World) -> Result<()> {
    floor(&mut world)?;
    let id = world.add_character(hero())?;
    let ball = Body::dynamic().at([-2.0, 1.2, 0.0]).velocity([10.0, 0.0, 0.0]).collider(Collider::sphere(0.1));
    let ball = world.add_body(ball)?;
    run(&mut world, 0.5)?;
    assert!(world.body(ball)?.position().x < -0.35);
    near("the character's place", world.character(id)?.position().coords.norm(), 0.0, 0.03);
    Ok(())
}

fn brushes_a_curtain_aside(mut world: World) -> Result<()> {
    floor(&mut world)?;
    let sheet = physics_world::SoftBody::grid([0.6, 2.2, -0.6], [0.0, 0.0, 1.2], [0.0, -1.6, 0.0], [6, 8])?;
    let curtain = world.add_soft_body(sheet.mass(1.0))?;
    (0..7).try_for_each(|vertex| world.soft_body_mut(curtain)?.pin(vertex))?;
    let id = walker(&mut world, hero(), [1.0, 0.0, 0.0])?;
    watch(&mut world, 0.9, |world| {
        let feet = world.character(id)?.position();
        for vertex in world.soft_body(curtain)?.positions().map(|vertex| vertex - feet) {
            let from_spine = vertex.xz().norm().hypot(vertex.y - vertex.y.clamp(0.31, 1.51));
            assert!(from_spine > 0.28, "a vertex is {from_spine} m from the capsule's axis");
        }
        Ok(())
    })?;
    near("the character's way", world.character(id)?.position().x, 0.9, 0.001);
    assert!(world.soft_body(curtain)?.positions().any(|vertex| vertex.x > 1.15));
    Ok(())
}

#[test]
fn is_carried_by_a_belt_and_shoved_by_a_moving_wall() -> Result<()> {
    let mut world = empty();
    let belt = Collider::plane().material(Material::default().surface_velocity([0.0, 0.0, 1.0]));
    world.add_body(Body::fixed().collider(belt))?;
    let wall = Body::kinematic().at([-1.0, 1.5, 0.0]).velocity([1.0, 0.0, 0.0]);
    world.add_body(wall.collider(Collider::cuboid([0.2, 3.0, 20.0])))?;
    let id = world.add_character(hero())?;
    run(&mut world, 3.0)?;
    near("the way along the belt", world.character(id)?.position().z, 3.0, 0.02);
    near("the way before the wall", world.character(id)?.position().x, 2.41, 0.03);
    Ok(())
}
