//! Bodies of many colliders, and colliders that change their body.

use physics_world::math::rotation_by;

use crate::rigid::*;

fn ids(world: &World, body: BodyId) -> Vec<ColliderId> {
    world.body(body).unwrap().colliders().map(|collider| collider.id()).collect()
}

/// A body that is made in one call has its mass summed afresh.
#[track_caller]
fn assert_weighs_as_if_new(world: &World, body: BodyId) -> f32 {
    let (mut fresh, body) = (weightless("pgs"), world.body(body).unwrap());
    let twin =
        fresh.add_body(body.colliders().fold(Body::dynamic(), |all, it| all.collider(it.to_collider()))).unwrap();
    let twin = fresh.body(twin).unwrap();
    let (own, right) = (body.mass_properties(), twin.mass_properties());
    near("mass", own.mass() / right.mass(), 1, 1e-9);
    near("centre", (own.centre() - right.centre()).norm(), 0, 1e-8);
    near("inertia", (own.inertia() - right.inertia()).amax() / right.inertia().amax(), 0, 1e-8);
    assert!(body.reach() >= twin.reach() * 0.9999, "{} m does not reach {} m", body.reach(), twin.reach());
    twin.reach()
}

#[test]
fn mass_and_reach_follow_every_edit_of_large_bodies() {
    let (mut world, mut dice) = (weightless("pgs"), fastrand::Rng::with_seed(1));
    let first = world.add_body(cube([0.0; 3])).unwrap();
    let bodies = [first, world.add_body(cube([0.0, 500.0, 0.0]).rotated(rotation_by([0.3, 0.2, 1.0]))).unwrap()];
    for round in 0..1500 {
        let (side, density) = (dice.usize(0..2), if dice.u8(0..40) == 0 { 1e15 } else { 1000.0 });
        let (body, own) = (bodies[side], ids(&world, bodies[side]));
        let (some, at) = (own[dice.usize(0..own.len())], Vector::from_fn(|_, _| 20.0 * dice.f32()));
        match dice.u8(0..10) {
            0 if own.len() > 1 => world.remove_collider(some),
            1 if own.len() > 1 => world.move_collider(some, bodies[1 - side]),
            2 if own.len() > 8 => world.move_colliders(own[1..4].iter().copied(), bodies[1 - side]),
            3 => world.modify_collider(some, |it| it.sensor(dice.bool()).density(density).at(at)),
            4 => world
                .body_mut(body)
                .unwrap()
                .set_kind(BodyKind::Fixed)
                .and(world.add_collider(body, Collider::sphere(0.2)).map(drop)),
            5 | 6 => world.add_collider(body, Collider::cuboid([0.1, 0.2, 0.3]).density(density).at(at)).map(drop),
            _ => own
                .iter()
                .find(|&&id| world.collider(id).unwrap().density() > 1e9)
                .map_or(Ok(()), |&id| world.modify_collider(id, |it| it.density(1.0))),
        }
        .unwrap();
        world.body_mut(body).unwrap().set_kind(BodyKind::Dynamic).unwrap();
        let reaches = bodies.map(|body| assert_weighs_as_if_new(&world, body));
        if round % 50 == 0 {
            let mut stepped = world.clone();
            stepped.step(STEP).unwrap();
            near("reach after a step", stepped.body(first).unwrap().reach() / reaches[0], 1, 1e-5);
        }
    }
    assert!(bodies.iter().all(|&body| ids(&world, body).len() > 50));
}

#[test]
fn a_beam_that_breaks_keeps_its_colliders_ids_and_places_and_both_halves_rest() {
    for (solver, count) in RIGID.into_iter().zip([60, 4, 40]) {
        let (mut world, _) = with_floor(config(solver));
        let brick = |x: u32| Collider::cuboid([0.9, 1.0, 1.0]).at([x as f32, 0.0, 0.0]);
        let beam =
            world.add_body((0..count).map(brick).fold(Body::dynamic().at([0.0, 0.5, 0.0]), Body::collider)).unwrap();
        run(&mut world, 1.5);
        let all = ids(&world, beam);
        let poses = |world: &World| Vec::from_iter(all.iter().map(|&id| world.collider(id).unwrap().pose()));
        let (before, half) = (poses(&world), &all[all.len() / 2..]);
        let piece = world.add_body(Body::fixed().at([3.0, 2.0, 1.0]).rotated(rotation_by([0.1, 0.2, 0.3]))).unwrap();
        world.move_colliders(half.iter().chain(half).copied(), piece).unwrap();
        world.body_mut(piece).unwrap().set_kind(BodyKind::Dynamic).unwrap();
        assert_eq!(ids(&world, piece), half);
        let events = run(&mut world, 1.5);
        let ends = events.iter().filter(|event| matches!(event, Event::ContactEnd(touch) if touch.bodies[1] == beam));
        let begins =
            events.iter().filter(|event| matches!(event, Event::ContactBegin(touch) if touch.bodies[1] == piece));
        assert_eq!([ends.count(), begins.count()], [half.len(); 2], "{solver}");
        for (now, before) in poses(&world).into_iter().zip(before) {
            near(
                solver,
                (now.position - before.position).norm() + f64::from(now.rotation.angle_to(&before.rotation)),
                0,
                3e-3,
            );
        }
        for body in [beam, piece].map(|id| world.body(id).unwrap()) {
            near("mass", body.mass(), 450 * count, 0.1);
        }
    }
}

#[test]
fn a_refused_move_changes_nothing() {
    let mut world = weightless("pgs");
    let [from, to, gone] = [0.0, 5.0, 10.0].map(|x| world.add_body(cube([x, 0.0, 0.0])).unwrap());
    let (own, stale) = (first_collider(&world, from), first_collider(&world, gone));
    world.remove_body(gone).unwrap();
    let wall = world.add_body(Body::fixed()).unwrap();
    let heavy = world.add_collider(wall, Collider::cuboid([100.0; 3]).density(1e18)).unwrap();
    let hash = world.state_hash();
    assert!(world.move_collider(own, gone).is_err() && world.move_colliders([own, stale], to).is_err());
    assert!(world.move_colliders([own, heavy], to).unwrap_err().to_string().contains("mass"));
    world.move_collider(own, from).unwrap();
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn a_dynamic_body_of_an_open_mesh_is_told_where_the_hole_is() {
    let (vertices, triangles) = Shape::cuboid([1.0; 3]).unwrap().triangles();
    let open = Body::dynamic().collider(Collider::new(Shape::mesh(vertices, triangles[1..].to_vec()).unwrap()));
    let message = weightless("pgs").add_body(open.clone()).unwrap_err().to_string();
    assert!(message.contains("mesh is open, with a hole of 3 edges") && !message.contains("mass is 0"), "{message}");
    assert!(weightless("pgs").add_body(open.mass(1.0)).is_ok());
}
