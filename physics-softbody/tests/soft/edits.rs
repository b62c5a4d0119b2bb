//! Changing soft bodies while they run, their events, and rays.

use physics_world::Partner;

use crate::kit::*;

#[test]
fn a_moved_pin_arrives_in_one_step_and_stops() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        let tie = world.add_soft_body(rope([0.0; 3], [0.0, -1.0, 0.0], 10).pins([0]).damping(6.0)).unwrap();
        for frame in 1..=30 {
            let target = Point::new(0.05 * f64::from(frame), 0.0, 0.0);
            world.soft_body_mut(tie).unwrap().move_pin(0, target).unwrap();
            run(&mut world, STEP);
            near(solver, (at(&world, tie, 0) - target).norm(), 0.0, 1e-6);
            assert!((at(&world, tie, 10) - target).norm() < 1.01, "{solver}");
        }
        run(&mut world, 3.0);
        near(solver, (at(&world, tie, 10) - Point::new(1.5, -1.0, 0.0)).norm(), 0.0, 0.02);
    }
}

#[test]
fn worn_cloth_stays_near_its_targets() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        let cape = world.add_soft_body(sheet(1.0, 0.0, 3)).unwrap();
        let rest = world.soft_body(cape).unwrap().rest_positions().to_vec();
        for frame in 0..40 {
            let places =
                || (0..).zip(rest.iter().map(|point| point + Point::new(0.03 * f64::from(frame), 0.0, 0.0).coords));
            places()
                .for_each(|(vertex, place)| world.soft_body_mut(cape).unwrap().set_target(vertex, place, 0.1).unwrap());
            run(&mut world, STEP);
            assert!(places().all(|(vertex, place)| (at(&world, cape, vertex) - place).norm() < 0.103), "{solver}");
        }
        (0..16).for_each(|vertex| world.soft_body_mut(cape).unwrap().release(vertex).unwrap());
        run(&mut world, 0.5);
        assert!(heights(&world, cape)[1] < -0.5, "{solver}");
    }
}

#[test]
fn a_rope_carries_a_body_until_it_lets_go_and_outlives_it() {
    for solver in SOLVERS {
        let mut world = World::new(config(solver).sleep(false)).unwrap();
        let load = world
            .add_body(
                Body::dynamic().at([0.0, -1.2, 0.0]).mass(20.0).linear_damping(10.0).collider(Collider::sphere(0.2)),
            )
            .unwrap();
        let rope =
            world.add_soft_body(rope([0.0; 3], [0.0, -1.0, 0.0], 5).pins([0]).attach(5, load).damping(5.0)).unwrap();
        run(&mut world, 1.0);
        near(solver, world.body(load).unwrap().position().y, -1.2, 0.01);
        // A body's damping makes the force read high, by half its rate times the substep.
        let mut undamped = world.clone();
        undamped.body_mut(load).unwrap().set_linear_damping(0.0).unwrap();
        near(solver, mean(&mut undamped, |world| world.soft_body(rope).unwrap().attachment_force(5).y), -20.0 * G, 4.0);

        let mut freed = world.clone();
        freed.soft_body_mut(rope).unwrap().release(5).unwrap();
        run(&mut freed, 0.5);
        near(solver, freed.body(load).unwrap().velocity().y, -G / 10.0, 0.01);

        world.remove_body(load).unwrap();
        run(&mut world, 0.5);
        assert_eq!(world.soft_body(rope).unwrap().attachments().count(), 0);
    }
}

#[test]
fn forces_impulses_and_fields_give_their_momentum() {
    let mut world = weightless("pgs");
    let jelly = world.add_soft_body(jelly([0.0; 3], 0.4)).unwrap();
    world.add_field(|probe: &physics_world::Probe| Vector::z() * probe.mass).unwrap();
    world.soft_body_mut(jelly).unwrap().apply_force(3, [600.0, 0.0, 0.0]).unwrap();
    world.soft_body_mut(jelly).unwrap().apply_impulse(7, [0.0, 2.0, 0.0]).unwrap();
    run(&mut world, 0.5);
    near("momentum", (world.soft_body(jelly).unwrap().momentum() - Vector::new(10.0, 2.0, 32.0)).norm(), 0.0, 0.01);
}

#[test]
fn it_sleeps_with_what_lies_on_it_and_wakes_when_disturbed() {
    let (mut world, floor) = with_floor(config("pgs"));
    let soft = world.add_soft_body(jelly([0.0, 0.21, 0.0], 0.4).young(1e6).damping(5.0)).unwrap();
    let lid = world.add_body(Body::dynamic().at([0.0, 0.52, 0.0]).collider(Collider::cuboid([0.2; 3]))).unwrap();
    assert_eq!(run(&mut world, 2.5).iter().filter(|&&kind| kind == SoftEventKind::Sleep).count(), 1);
    assert!(world.soft_body(soft).unwrap().is_asleep() && world.body(lid).unwrap().is_asleep());
    assert_eq!((world.body_count(), world.bodies().count()), (2, 2));
    near("load", world.body(floor).unwrap().contact_force().y, -72.0 * G, 5.0);

    world.soft_body_mut(soft).unwrap().set_damping(5.0).unwrap();
    world.soft_body_mut(soft).unwrap().set_velocity([0.0; 3]).unwrap();
    assert_eq!(run(&mut world, 0.1), []);
    let disturbances: [&dyn Fn(&mut World); 5] = [
        &|world| world.remove_body(floor).unwrap(),
        &|world| world.remove_body(lid).unwrap(),
        &|world| world.set_gravity([0.0, -5.0, 0.0]).unwrap(),
        &|world| {
            _ = world.add_body(
                Body::dynamic().at([1.0, 0.3, 0.0]).velocity([-9.0, 0.0, 0.0]).collider(Collider::sphere(0.05)),
            )
        },
        &|world| _ = world.add_soft_body(jelly([1.0, 0.3, 0.0], 0.2).velocity([-9.0, 0.0, 0.0])),
    ];
    for (index, disturb) in disturbances.into_iter().enumerate() {
        let mut world = world.clone();
        disturb(&mut world);
        assert!(run(&mut world, 0.2).contains(&SoftEventKind::Wake), "{index}");
    }
    world.remove_soft_body(soft).unwrap();
    run(&mut world, 1.0);
    near("lid", world.body(lid).unwrap().position().y, 0.1, 0.005);
    assert!(world.soft_body(soft).is_err());
}

#[test]
fn every_begin_has_its_end() {
    use SoftEventKind::{ContactBegin, ContactEnd, SensorBegin, SensorEnd, Sleep};
    let (mut world, floor) = with_floor(config("pgs"));
    let gate = world.add_body(Body::fixed().at([0.0, 1.0, 0.0]).collider(Collider::sphere(0.1).sensor(true))).unwrap();
    let rug = world.add_soft_body(sheet(1.0, 2.0, 1)).unwrap();
    let mut events = run(&mut world, 2.0);
    world.remove_soft_body(rug).unwrap();
    events.extend(run(&mut world, STEP));
    let [SensorBegin(sensor), SensorEnd(left), ContactBegin(ground), Sleep, ContactEnd(parted)] = events[..] else {
        panic!("{events:?}")
    };
    assert!(matches!(sensor, Partner::Sensor { body, .. } if body == Some(gate)) && left == sensor);
    assert!(matches!(ground, Partner::Collider { body, .. } if body == Some(floor)) && parted == ground);
}

#[test]
fn layers_decide_what_it_meets() {
    let mut world = empty("pgs");
    world.add_body(Body::fixed().collider(Collider::plane().layers(1))).unwrap();
    let [meets, passes] =
        [1, 2].map(|mask| world.add_soft_body(sheet(1.0, 0.1 * mask as f64, 2).layers(4).mask(mask)).unwrap());
    run(&mut world, 0.6);
    assert!(heights(&world, meets)[0] > 0.0 && heights(&world, passes)[1] < -1.0);
}

#[test]
fn rays_follow_steps_teleports_and_filters() {
    let (mut world, _) = with_floor(config("pgs"));
    let rug = world.add_soft_body(sheet(1.0, 3.0, 9).layers(2).user_data(7)).unwrap();
    world.add_soft_body(rope([4.0, 1.0, 0.0], [6.0, 1.0, 0.0], 2).pins(0..3).thickness(0.2)).unwrap();
    let down = |world: &World, x: f64, filter: QueryFilter<'_>| match world
        .cast_ray(&Ray::new([x, 9.0, 0.06], [0.0, -1.0, 0.0]), &filter)
    {
        Ok(Some(RayHit::Soft(hit))) => Some(hit),
        _ => None,
    };
    near("rope", down(&world, 4.3, QueryFilter::new()).unwrap().point.y, 1.08, 1e-5);
    run(&mut world, 0.5);
    let hit = down(&world, 0.2, QueryFilter::new()).unwrap();
    assert_eq!((hit.soft, hit.user_data, hit.normal), (rug, 7, Vector::y()));
    let blend = (0..3).map(|corner| at(&world, rug, hit.vertices[corner]).coords * f64::from(hit.weights[corner]));
    near("point", (blend.fold(-hit.point.coords, |sum, part| sum + part)).norm(), 0.0, 1e-5);
    assert!(down(&world, 0.2, QueryFilter::new().mask(1)).is_none());

    world.soft_body_mut(rug).unwrap().teleport(Pose::default(), Pose::at([1e5, 0.0, 0.0])).unwrap();
    assert!(down(&world, 0.2, QueryFilter::new()).is_none());
    near("moved", down(&world, 1e5 + 0.2, QueryFilter::new()).unwrap().point.y, hit.point.y, 1e-5);
    world.soft_body_mut(rug).unwrap().set_enabled(false);
    assert!(down(&world, 1e5 + 0.2, QueryFilter::new()).is_none());
}

#[test]
fn a_runaway_is_disabled_and_spares_the_rest() {
    let (mut world, _) = with_floor(config("pgs"));
    let [wild, calm] = [0.0, 3.0].map(|x| world.add_soft_body(jelly([x, 1.0, 0.0], 0.4)).unwrap());
    world.soft_body_mut(wild).unwrap().apply_force(0, [0.0, 1e18, 0.0]).unwrap();
    assert_eq!(run(&mut world, 1.0).iter().filter(|&&kind| kind == SoftEventKind::Runaway).count(), 1);
    assert!(!world.soft_body(wild).unwrap().is_enabled());
    near("where it was", heights(&world, wild)[0], 0.8, 1e-5);
    assert!((0.0..0.3).contains(&heights(&world, calm)[0]));
}
