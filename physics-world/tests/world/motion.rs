//! Free bodies, and the forces on them.

use physics_world::Probe;

use crate::rigid::*;

#[test]
fn a_thrown_ball_follows_its_parabola_near_and_far() {
    for solver in EVERY {
        for x in [0.0, 1e5] {
            let mut world = World::new(config(solver)).unwrap();
            let ball = world.add_body(ball([x, 0.0, 0.0]).velocity([3.0, 10.0, 0.0])).unwrap();
            run(&mut world, 2.0);
            near(solver, position(&world, ball).x - x, 6.0, 1e-4);
            near(solver, position(&world, ball).y, 20.0 - 2.0 * G, 1e-3);
        }
    }
}

#[test]
fn a_tumbling_box_keeps_its_momentum_and_energy() {
    let mut world = weightless("pgs");
    let brick = Body::dynamic().angular_velocity([3.0, 4.0, 5.0]).collider(Collider::cuboid([0.1, 0.4, 0.9]));
    let brick = world.add_body(brick).unwrap();
    let state = |world: &World| world.body(brick).map(|body| (body.angular_momentum(), body.kinetic_energy())).unwrap();
    let before = state(&world);
    run(&mut world, 10.0);
    let after = state(&world);
    near("momentum", (after.0 - before.0).norm() / before.0.norm(), 0.0, 1e-3);
    near("energy", after.1 / before.1, 1.0, 1e-3);
}

/// A slow body turns once a step and a fast one in each substep. Free rotation looks the same at any pace.
#[test]
fn a_box_tumbles_alike_at_any_pace() {
    let end = |pace: f32| {
        let mut world = World::new(config("pgs").gravity([0.0; 3]).sleep(false)).unwrap();
        let brick = Body::dynamic().angular_velocity(Vector::new(3.0, 4.0, 5.0) * pace);
        let brick = world.add_body(brick.collider(Collider::cuboid([0.1, 0.4, 0.9]))).unwrap();
        (0..(60.0 / pace).round() as u32).for_each(|_| world.step(1.0 / 60.0).unwrap());
        world.body(brick).map(|body| (body.rotation(), body.angular_momentum() / pace)).unwrap()
    };
    let (rotation, momentum) = end(0.25);
    for pace in [0.04, 0.033_333_335, 0.02] {
        near("attitude", end(pace).0.angle_to(&rotation), 0.0, 2e-3);
        near("momentum", (end(pace).1 - momentum).norm() / momentum.norm(), 0.0, 1e-3);
    }
}

/// Bodies share registers and take their paths together, which must not show.
#[test]
fn a_slow_body_turns_with_the_same_bits_beside_a_fast_one() {
    for moments in [[1.0, 1.0, 1.0], [1.0, 2.0, 2.5]] {
        let end = |with_neighbour: bool| {
            let mut world = weightless("pgs");
            let body = Body::dynamic().mass(1.0).angular_damping(0.7).angular_velocity([0.03, 0.11, -0.07]);
            let slow = world.add_body(body.clone().inertia(moments)).unwrap();
            if with_neighbour {
                world.add_body(body.inertia([1.0, 3.0, 3.5]).angular_velocity([9.0, 2.0, 1.0])).unwrap();
            }
            run(&mut world, 0.4);
            world.body(slow).map(|body| (body.rotation(), body.angular_velocity())).unwrap()
        };
        assert_eq!(end(true), end(false));
    }
}

#[test]
fn a_torque_turns_a_box_by_the_right_angle_as_it_ceases_to_be_slow() {
    let mut world = weightless("pgs");
    let brick = world.add_body(Body::dynamic().mass(1.0).inertia([1.0, 2.0, 2.5])).unwrap();
    for step in 1..=60u8 {
        world.body_mut(brick).unwrap().apply_torque([0.0, 0.0, 2.5]).unwrap();
        world.step(1.0 / 60.0).unwrap();
        let angle = 2.0 * world.body(brick).unwrap().rotation().k.asin();
        near("angle", angle, (f32::from(step) / 60.0).powi(2) / 2.0, 1e-5);
    }
}

#[test]
fn an_applied_force_lasts_one_step_and_a_constant_one_goes_on() {
    let mut world = weightless("pgs");
    let [once, always] = [0.0, 5.0].map(|y| world.add_body(ball([0.0, y, 0.0]).mass(2.0)).unwrap());
    world.body_mut(once).unwrap().apply_force([120.0, 0.0, 0.0]).unwrap();
    world.body_mut(always).unwrap().set_constant_force([120.0, 0.0, 0.0]).unwrap();
    run(&mut world, 1.0);
    near("once", velocity(&world, once).x, 1.0, 1e-5);
    near("always", velocity(&world, always).x, 60.0, 1e-3);
}

#[test]
fn an_impulse_off_centre_gives_speed_and_spin() {
    let mut world = weightless("pgs");
    let body = world.add_body(Body::dynamic().mass(2.0).inertia([0.5; 3])).unwrap();
    world.body_mut(body).unwrap().apply_impulse_at([4.0, 0.0, 0.0], [0.0, 1.0, 0.0]).unwrap();
    assert_eq!(velocity(&world, body), Vector::new(2.0, 0.0, 0.0));
    assert_eq!(world.body(body).unwrap().angular_velocity(), Vector::new(0.0, 0.0, -8.0));
}

#[test]
fn damping_factors_and_gravity_scale_act_as_stated() {
    let mut world = World::new(config("pgs")).unwrap();
    let damped = ball([0.0; 3]).gravity_scale(0.0).velocity([1.0, 0.0, 0.0]).linear_damping(2.0);
    let locked = ball([5.0, 0.0, 0.0]).linear_factor([1.0, 0.0, 1.0]);
    let [damped, locked, light] =
        [damped, locked, ball([9.0, 0.0, 0.0]).gravity_scale(0.5)].map(|body| world.add_body(body).unwrap());
    run(&mut world, 1.0);
    near("damped", velocity(&world, damped).x, (-2.0f32).exp(), 1e-4);
    assert_eq!(position(&world, locked).y, 0.0);
    near("half gravity", velocity(&world, light).y, -G / 2.0, 1e-4);
}

#[test]
fn fields_hold_an_orbit_and_a_spring() {
    let mut world = weightless("pgs");
    let planet = world.add_field(Attractor::new([0.0; 3], 100.0)).unwrap();
    let moon = world.add_body(ball([4.0, 0.0, 0.0]).velocity([0.0, 5.0, 0.0])).unwrap();
    run(&mut world, 20.0);
    near("radius", position(&world, moon).coords.norm(), 4.0, 1e-3);

    world.remove_field(planet).unwrap();
    world.add_field(|body: &Probe| body.position.coords.cast::<f32>() * (-4.0 * body.mass)).unwrap();
    let bob = world.add_body(ball([0.0, 0.0, 30.0])).unwrap();
    run(&mut world, 0.5);
    near("swing", position(&world, bob).z, 30.0 * 1f64.cos(), 1e-3);
}

#[test]
fn a_kinematic_body_reaches_its_target_and_carries_its_load() {
    for solver in RIGID {
        let mut world = World::new(config(solver)).unwrap();
        let lift = world.add_body(Body::kinematic().collider(Collider::cuboid([4.0, 1.0, 4.0]))).unwrap();
        let load = world.add_body(cube([0.0, 1.0, 0.0])).unwrap();
        for step in 1..=120 {
            let height = 0.5 * (f64::from(step) / 60.0).powi(2);
            world.body_mut(lift).unwrap().set_target(Pose::at([0.0, height, 0.0])).unwrap();
            world.step(STEP).unwrap();
        }
        assert_eq!(position(&world, lift).y, 2.0);
        near(solver, position(&world, load).y, 3.0, 0.003);
        run(&mut world, 0.1);
        assert_eq!(position(&world, lift).y, 2.0);
    }
}

/// Friction at its tip sets a rod spinning about its length at thousands of rad/s, while it tumbles by radians in a step.
#[test]
fn a_thin_rod_gains_no_energy_from_hitting_a_wall() {
    for (solver, draw) in RIGID.into_iter().flat_map(|solver| (0..300u16).map(move |draw| (solver, draw))) {
        // Multiples of irrational numbers spread evenly.
        let share = |step: f32| (f32::from(draw) * step).fract();
        let (mut world, length) = (weightless(solver), 0.04 + 0.3 * share(0.618_034));
        world.add_body(Body::fixed().collider(Collider::cuboid([0.2, 100.0, 100.0]))).unwrap();
        let turn = physics_world::math::rotation_by([0.414_214, 0.732_051, 0.236_068].map(|it| 4.0 * share(it) - 2.0));
        let rod = Body::dynamic().at([-0.5 - f64::from(share(0.645_751)), 0.0, 0.0]).rotated(turn);
        let rod = rod.velocity([50.0 + 100.0 * share(0.316_625), 0.0, 0.0]);
        let rod = world.add_body(rod.collider(Collider::cuboid([0.01 * length, length, 0.01 * length]))).unwrap();
        let start = world.body(rod).unwrap().kinetic_energy();
        for _ in 0..6 {
            run(&mut world, STEP);
            let gain = world.body(rod).unwrap().kinetic_energy() / start;
            assert!(gain < 1.001, "{solver}, draw {draw}: {gain} times its energy");
        }
    }
}
