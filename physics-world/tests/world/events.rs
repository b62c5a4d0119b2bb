//! What a world reports, and the filters and hooks that decide what touches.

use crate::rigid::*;

#[test]
fn a_hit_is_reported_above_its_threshold_with_its_speed_and_impulse() {
    for solver in RIGID {
        let (mut world, _) = with_floor(config(solver).gravity([0.0; 3]));
        for (x, speed) in [(0.0, 1.0), (5.0, 4.0)] {
            let collider = Collider::sphere(0.5).hit_threshold(2.0).user_data(7);
            let body = Body::dynamic().at([x, 0.51, 0.0]).velocity([0.0, -speed, 0.0]).mass(3.0).collider(collider);
            world.add_body(body).unwrap();
        }
        let events = run(&mut world, 0.5);
        let hits: Vec<_> =
            events.iter().filter_map(|event| if let Event::Hit(hit) = event { Some(hit) } else { None }).collect();
        assert_eq!(hits.len(), 1, "{solver}");
        assert_eq!((hits[0].touch.step, hits[0].touch.collider_data), (1, [0, 7]));
        near(solver, hits[0].speed, 4.0, 1e-4);
        near(solver, hits[0].impulse, 12.0, 0.05);
        near(solver, (hits[0].point - Point::new(5.0, 0.0, 0.0)).norm(), 0.0, 0.02);
        near(solver, hits[0].normal.y, 1.0, 1e-5);
    }
}

#[test]
fn a_life_is_told_in_order() {
    let (mut world, _) = with_floor(config("pgs"));
    world.add_body(Body::fixed().at([0.0, 3.0, 0.0]).collider(Collider::sphere(0.5).sensor(true))).unwrap();
    let body = world.add_body(cube([0.0, 5.0, 0.0])).unwrap();
    let mut events = run(&mut world, 3.0);
    assert_eq!(world.moved_bodies().count(), 0);
    world.body_mut(body).unwrap().set_velocity([0.0, 2.0, 0.0]).unwrap();
    events.extend(run(&mut world, 0.1));
    assert_eq!(world.moved_bodies().map(|body| body.id()).collect::<Vec<_>>(), [body]);
    let kinds: Vec<_> = events.iter().map(|event| format!("{event:?}").split('(').next().unwrap().to_owned()).collect();
    assert_eq!(kinds, ["SensorBegin", "SensorEnd", "ContactBegin", "Sleep", "Wake", "ContactEnd"]);
}

#[test]
fn a_contact_names_its_triangle_and_bears_the_weight() {
    for solver in EVERY {
        let mut world = World::new(config(solver).sleep(false)).unwrap();
        let corners = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [9.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
        world.add_body(Body::fixed().collider(Collider::mesh(corners, [[0, 1, 2], [0, 2, 3]]))).unwrap();
        let body = world.add_body(ball([4.0, 0.5, -4.0]).mass(2.0)).unwrap();
        run(&mut world, 1.0);
        let contacts: Vec<_> = world.contacts().collect();
        assert_eq!((contacts.len(), contacts[0].parts(), contacts[0].bodies()[1]), (1, [1, 0], body));
        near(solver, contacts[0].impulse().y / STEP, 2.0 * G, 0.05);
        near(solver, (contacts[0].points().next().unwrap().position - Point::new(4.0, 0.0, -4.0)).norm(), 0.0, 1e-3);
    }
}

#[test]
fn a_hook_makes_a_one_way_platform() {
    for solver in RIGID {
        let mut world = World::new(config(solver)).unwrap();
        world.add_body(Body::fixed().collider(Collider::cuboid([4.0, 0.1, 4.0]).hooked(true))).unwrap();
        let jumper = world.add_body(ball([0.0, -1.0, 0.0]).velocity([0.0, 7.0, 0.0])).unwrap();
        world.set_contact_hook(|edit| {
            if edit.contact().normal().y < 0.5 || edit.contact().depth() > 0.05 {
                edit.ignore();
            }
        });
        run(&mut world, 2.0);
        near(solver, position(&world, jumper).y, 0.55, 2e-3);
    }
}

#[test]
fn filters_let_chosen_pairs_pass() {
    let (mut world, floor) = with_floor(config("pgs"));
    let [plain, ignored] = [0.0, 3.0].map(|x| world.add_body(ball([x, 0.5, 0.0])).unwrap());
    let ghost = Body::dynamic().at([6.0, 0.5, 0.0]).collider(Collider::sphere(0.5).user_data(1));
    let ghost = world.add_body(ghost).unwrap();
    run(&mut world, 1.0);
    world.set_pair_ignored(floor, ignored, true).unwrap();
    world.set_pair_filter(|first, second| first.user_data() + second.user_data() == 0);
    run(&mut world, 1.0);
    near("plain", position(&world, plain).y, 0.5, 1e-3);
    near("ignored", position(&world, ignored).y, 0.5 - G / 2.0, 0.01);
    near("filtered", position(&world, ghost).y, 0.5 - G / 2.0, 0.01);
}
