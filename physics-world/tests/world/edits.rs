//! Changing a world while it runs.

use physics_world::{ActivityRegion, Error};

use crate::rigid::*;

/// A box asleep on the floor: the world, the floor and the box.
fn sleeper() -> (World, BodyId, BodyId) {
    let (mut world, floor) = with_floor(config("pgs"));
    let body = world.add_body(cube([0.0, 0.5, 0.0])).unwrap();
    run(&mut world, 1.0);
    assert!(world.body(body).unwrap().is_asleep());
    (world, floor, body)
}

#[test]
fn whatever_takes_the_ground_away_wakes_the_sleeper() {
    type Edit = fn(&mut World, BodyId);
    let edits: [Edit; 6] = [
        |world, floor| world.remove_body(floor).unwrap(),
        |world, floor| world.remove_collider(first_collider(world, floor)).unwrap(),
        |world, floor| world.body_mut(floor).unwrap().set_enabled(false),
        |world, floor| world.body_mut(floor).unwrap().set_position([0.0, -50.0, 0.0]).unwrap(),
        |world, floor| world.modify_collider(first_collider(world, floor), |collider| collider.mask(0)).unwrap(),
        |world, floor| world.modify_collider(first_collider(world, floor), |collider| collider.sensor(true)).unwrap(),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let (mut world, floor, body) = sleeper();
        edit(&mut world, floor);
        let events = run(&mut world, 0.5);
        near(&format!("edit {index}"), position(&world, body).y, 0.5 - G / 8.0, 0.01);
        assert_eq!(events.iter().filter(|event| matches!(event, Event::ContactEnd(_))).count(), 1, "edit {index}");
    }
}

#[test]
fn writing_an_unchanged_value_wakes_nothing() {
    let (mut world, floor, body) = sleeper();
    for id in [floor, body] {
        let pose = world.body(id).unwrap().pose();
        world.body_mut(id).unwrap().set_pose(pose).unwrap();
        world.modify_collider(first_collider(&world, id), |collider| collider).unwrap();
    }
    world.body_mut(body).unwrap().set_velocity([0.0; 3]).unwrap();
    world.set_gravity(world.gravity()).unwrap();
    assert!(run(&mut world, 0.1).is_empty());
    assert!(world.body(body).unwrap().is_asleep());
}

#[test]
fn mass_follows_the_colliders() {
    let mut world = weightless("pgs");
    let body = world.add_body(cube([0.0; 3])).unwrap();
    let extra = world.add_collider(body, Collider::cuboid([1.0; 3]).density(3000.0).at([2.0, 0.0, 0.0])).unwrap();
    near("mass", world.body(body).unwrap().mass(), 4000.0, 1e-2);
    near("centre", world.body(body).unwrap().centre_of_mass().x, 1.5, 1e-6);
    world.remove_collider(extra).unwrap();
    near("mass again", world.body(body).unwrap().mass(), 1000.0, 1e-2);
    world.body_mut(body).unwrap().set_mass(6.0).unwrap();
    near("inertia", world.body(body).unwrap().mass_properties().inertia()[(0, 0)], 1.0, 1e-6);
}

#[test]
fn a_body_changes_kind_and_keeps_its_id() {
    let (mut world, _) = with_floor(config("pgs"));
    let body = world.add_body(cube([0.0, 3.0, 0.0])).unwrap();
    world.body_mut(body).unwrap().set_kind(BodyKind::Fixed).unwrap();
    let rider = world.add_body(cube([0.0, 4.0, 0.0])).unwrap();
    run(&mut world, 1.5);
    near("held up", position(&world, rider).y, 4.0, 1e-3);
    world.body_mut(body).unwrap().set_kind(BodyKind::Dynamic).unwrap();
    run(&mut world, 2.0);
    near("fallen", position(&world, rider).y, 1.5, 5e-3);
}

#[test]
fn queries_see_an_edit_at_once() {
    let (mut world, _, body) = sleeper();
    let below = |world: &World| {
        let hit = world.colliders().cast_ray(&Ray::new([7.0, 9.0, 0.0], [0.0, -1.0, 0.0]), &QueryFilter::new());
        hit.unwrap().unwrap().point.y
    };
    near("floor", below(&world), 0.0, 1e-5);
    world.body_mut(body).unwrap().set_position([7.0, 4.0, 0.0]).unwrap();
    near("box", below(&world), 4.5, 1e-3);
    world.body_mut(body).unwrap().set_enabled(false);
    near("floor again", below(&world), 0.0, 1e-5);
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let (mut world, _, body) = sleeper();
    let (before, collider) = (world.state_hash(), first_collider(&world, body));
    let refusals = [
        (world.add_body(ball([f64::NAN, 0.0, 0.0])).map(drop), "position"),
        (world.add_body(ball([0.0; 3]).mass(-2.0)).map(drop), "-2"),
        (world.add_body(Body::dynamic()).map(drop), "mass"),
        (world.add_bodies([ball([0.0; 3]), Body::dynamic().collider(Collider::sphere(0.0))]).map(drop), "radius"),
        (world.body_mut(body).unwrap().apply_impulse([f32::INFINITY, 0.0, 0.0]), "impulse"),
        (world.modify_collider(collider, |collider| collider.friction(-1.0)), "friction"),
        (world.set_solver(SolverConfig::named("pgss")), "pgs"),
        (world.step(f32::NAN), "NaN"),
    ];
    for (result, word) in refusals {
        let message = result.expect_err(word).to_string();
        assert!(message.contains(word), "{message}");
    }
    assert_eq!((world.state_hash(), world.body_count()), (before, 2));

    world.remove_body(body).unwrap();
    world.add_body(cube([0.0; 3])).unwrap();
    assert!(matches!(world.body(body), Err(Error::Stale { .. })));
}

#[test]
fn a_far_island_freezes_and_goes_on_as_if_it_had_not() {
    let (mut world, _) = with_floor(config("pgs"));
    let pieces = heap(&mut world, 20);
    run(&mut world, 0.3);
    let mut twin = world.clone();
    world.set_activity_region(ActivityRegion::new([[500.0, 0.0, 0.0]], 50.0)).unwrap();
    run(&mut world, 1.0);
    assert!(pieces.iter().all(|&piece| position(&world, piece) == position(&twin, piece)));
    world.set_activity_region(None).unwrap();
    run(&mut world, 0.2);
    run(&mut twin, 0.2);
    for piece in pieces {
        near("resumed", (position(&world, piece) - position(&twin, piece)).norm(), 0.0, 1e-4);
    }
}
