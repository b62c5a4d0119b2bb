//! Joints among contacts, sleep, events and scene files. `physics-joints` tests each kind alone.

use crate::rigid::*;

const Z: [f32; 3] = [0.0, 0.0, 1.0];

#[test]
fn joined_bodies_collide_only_if_they_are_told_to() {
    for solver in EVERY {
        let (mut world, _) = with_floor(config(solver));
        let [low, high] = [0.5, 1.6].map(|y| world.add_body(cube([0.0, y, 0.0])).unwrap());
        let rail = Slider::new([0.0, 1.0, 0.0], [0.0, 1.0, 0.0]).between(low, high).collide(true);
        let rail = world.add_joint(rail).unwrap();
        run(&mut world, 1.5);
        near(solver, position(&world, high).y, 1.5, 0.01);
        world.joint_mut(rail).unwrap().set_collide(false).unwrap();
        run(&mut world, 1.5);
        near(solver, position(&world, high).y, 0.5, 0.01);
    }
}

#[test]
fn a_joint_that_breaks_is_reported_once() {
    for solver in EVERY {
        let mut world = World::new(config(solver)).unwrap();
        let load = world.add_body(cube([1.0, 0.0, 0.0]).mass(10.0)).unwrap();
        let weld = world.add_joint(Fixed::new([0.0; 3]).between(None, load).break_torque(50.0).user_data(7)).unwrap();
        let broken: Vec<_> = run(&mut world, 1.0)
            .into_iter()
            .filter_map(|event| if let Event::JointBroken(event) = event { Some(event) } else { None })
            .collect();
        assert!(matches!(broken[..], [event] if event.joint == weld && event.user_data == 7 && event.torque.z > 50.0));
        assert!(position(&world, load).y < -4.0, "{solver}");
    }
}

#[test]
fn joints_link_sleep_and_go_with_their_bodies() {
    for solver in RIGID {
        let mut world = World::new(config(solver)).unwrap();
        let [upper, lower] = [-1.0, -3.0].map(|y| world.add_body(ball([0.0, y, 0.0])).unwrap());
        world.add_joint(Ball::new([0.0; 3]).between(None, upper)).unwrap();
        let link = world.add_joint(Ball::new([0.0, -2.0, 0.0]).between(upper, lower)).unwrap();
        run(&mut world, 2.0);
        assert!(world.body(upper).unwrap().is_asleep() && world.body(lower).unwrap().is_asleep(), "{solver}");
        world.remove_body(upper).unwrap();
        assert!(world.joint(link).is_err() && world.joint_count() == 0);
        run(&mut world, 1.0);
        near(solver, velocity(&world, lower).y, -G, 0.01);
    }
}

#[test]
fn a_heavy_cart_drives_on_light_wheels() {
    let (mut world, _) = with_floor(config("pgs"));
    let cart =
        world.add_body(Body::dynamic().at([0.0, 0.7, 0.0]).mass(2000.0).inertia([500.0, 3000.0, 3000.0])).unwrap();
    for at in [[1.4, 0.5, 1.0], [1.4, 0.5, -1.0], [-1.4, 0.5, 1.0], [-1.4, 0.5, -1.0]] {
        let wheel = world.add_body(ball(at).mass(10.0)).unwrap();
        world.add_joint(Hinge::new(at, Z).motor(Motor::speed(-100.0, 250.0)).between(cart, wheel)).unwrap();
    }
    run(&mut world, 2.0);
    near("speed", velocity(&world, cart).x, 2.0 * 2000.0 / (2000.0 + 4.0 * 14.0), 0.04);
    near("height", position(&world, cart).y, 0.7, 0.005);
}

/// About its hinge the bead has up to 600,000 times the inertia that it has about itself, which rounding could hide.
#[test]
fn a_motor_swings_a_small_bead_on_a_long_arm_at_the_right_rate() {
    for solver in ["pgs", "jacobi", "xpbd"] {
        for (radius, sideways) in [(0.1, 1.0), (0.02, 1.0), (0.002, 1.0), (0.1, 0.0), (0.01, 0.0), (0.002, 0.0)] {
            let (mut world, bead) = (weightless(solver), Body::dynamic().linear_factor([1.0, 1.0, sideways]));
            let bead = bead.at([0.6, 0.8, 0.0]).mass(2.0).collider(Collider::sphere(radius));
            let bead = world.add_body(bead).unwrap();
            world.add_joint(Hinge::new([0.0; 3], Z).motor(Motor::speed(1.0, 1.0)).between(None, bead)).unwrap();
            run(&mut world, 1.0);
            near(&format!("{solver} {radius}: while the torque limits it"), velocity(&world, bead).norm(), 0.5, 0.01);
            run(&mut world, 2.0);
            near(&format!("{solver} {radius}: at the motor's speed"), velocity(&world, bead).norm(), 1.0, 0.02);
        }
    }
}

/// A spring that is given by its frequency takes the inertia about the hinge, which must be right for the same bead.
#[test]
fn a_critically_damped_servo_turns_a_small_bead_in_its_time() {
    for solver in ["pgs", "jacobi", "xpbd"] {
        let mut world = weightless(solver);
        let bead = world.add_body(Body::dynamic().at([0.8, 0.6, 0.0]).collider(Collider::sphere(0.003))).unwrap();
        let servo = Motor::servo(0.5, Softness::frequency(0.5, 1.0));
        let hinge = world.add_joint(Hinge::new([0.0; 3], Z).motor(servo).between(None, bead)).unwrap();
        run(&mut world, 0.5);
        let phase = std::f32::consts::FRAC_PI_2;
        near(solver, world.joint(hinge).unwrap().position(), 0.5 * (1.0 - (1.0 + phase) * (-phase).exp()), 0.002);
    }
}

/// At 50:1 the sweeps of `jacobi` and `xpbd` pass the limit's push to the box too late, so it hops unless they are more.
#[test]
fn a_heavy_box_on_a_light_arm_rests_on_the_limit_of_the_arm_s_hinge() {
    let usual = ["pgs", "jacobi", "xpbd"].map(|solver| (SolverConfig::named(solver), solver == "pgs"));
    let thorough =
        [("jacobi", 20), ("xpbd", 4)].map(|(name, count)| (SolverConfig::named(name).iterations(count), true));
    for (solver, converges) in usual.into_iter().chain(thorough) {
        for mass in [3.0, 10.0, 50.0] {
            let bound = if converges || mass < 50.0 { 0.02 } else { 0.12 };
            let mut world = World::new(config("pgs").solver(solver.clone()).sleep(false)).unwrap();
            let arm = Body::dynamic().at([0.5, 0.0, 0.0]).mass(1.0).collider(Collider::cuboid([1.0, 0.05, 0.05]));
            let load = Body::dynamic().at([1.25, 0.0, 0.0]).mass(mass).collider(Collider::cuboid([0.5; 3]));
            let [arm, load] = [arm, load].map(|body| world.add_body(body).unwrap());
            world.add_joint(Hinge::new([0.0; 3], Z).limits(0.0..=1.0).between(None, arm)).unwrap();
            world.add_joint(Fixed::new([1.0, 0.0, 0.0]).between(arm, load)).unwrap();
            for _ in 0..30 {
                run(&mut world, 0.1);
                near(&format!("{solver:?} {mass}: height"), position(&world, load).y, 0.0, bound);
            }
        }
    }
}

/// The locks of a side-on game repeat some of each hinge's rows, which must then hold nothing.
#[test]
fn a_chain_of_hinges_swings_in_a_plane_as_it_does_with_its_other_axes_free() {
    for solver in EVERY {
        let swing = |is_locked: bool, tilt: f32| {
            let (mut world, mut last) = (World::new(config(solver)).unwrap(), None);
            let mut hinges = Vec::new();
            for link in [0.0, 1.0, 2.0] {
                let body = Body::dynamic().at([link + 0.5, 0.1 * link * link, 0.0]).mass(2.0).inertia([0.1, 0.2, 0.2]);
                let body = body.rotated(physics_world::math::rotation_by([0.0, 0.0, tilt * (1.0 + link as f32)]));
                let body = if is_locked { body.linear_factor([1.0, 1.0, 0.0]).angular_factor(Z) } else { body };
                let body = world.add_body(body).unwrap();
                hinges.push(world.add_joint(Hinge::new([link, 0.0, 0.0], Z).between(last, body)).unwrap());
                last = Some(body);
            }
            run(&mut world, 0.8);
            let torque = hinges.iter().map(|&hinge| world.joint(hinge).unwrap().torque().norm()).fold(0.0, f32::max);
            (position(&world, last.unwrap()), torque)
        };
        for tilt in [0.0, 0.3, 1.1] {
            let ((free, _), (locked, torque)) = (swing(false, tilt), swing(true, tilt));
            near(&format!("{solver} {tilt}: distance"), (free - locked).norm(), 0.0, 0.005);
            near(&format!("{solver} {tilt}: torque"), torque, 0.0, 0.01);
        }
    }
}

/// A level arm of rods that are 0.5 m long, on hinges about z. `hinge` is given each anchor, and how many rods hang from it.
fn arm(world: &mut World, masses: &[f32], factor: [f32; 3], hinge: impl Fn([f64; 3], f32) -> Hinge) -> Vec<BodyId> {
    let mut rods = Vec::new();
    for (index, &mass) in masses.iter().enumerate() {
        let start = 0.5 * index as f64;
        let rod = Body::dynamic().at([start + 0.25, 0.0, 0.0]).mass(mass).angular_factor(factor);
        let rod = world.add_body(rod.collider(Collider::cuboid([0.5, 0.05, 0.05]))).unwrap();
        let hinge = hinge([start, 0.0, 0.0], (masses.len() - index) as f32);
        world.add_joint(hinge.between(rods.last().copied(), rod)).unwrap();
        rods.push(rod);
    }
    rods
}

/// Each of a hinge's rows comes to lie along the locked axis twice in a turn.
#[test]
fn a_pendulum_with_one_locked_axis_stays_in_its_plane_and_gains_no_energy() {
    for solver in RIGID {
        for (masses, factor) in [(&[1.0, 5.0][..], [0.0, 1.0, 1.0]), (&[1.0, 5.0, 2.0], [1.0, 0.0, 1.0])] {
            let mut world = World::new(config(solver)).unwrap();
            let rods = arm(&mut world, masses, factor, |anchor, _| Hinge::new(anchor, Z));
            for _ in 0..480 {
                run(&mut world, STEP);
                let states = rods.iter().map(|&rod| world.body(rod).unwrap());
                let energy: f32 = states.map(|it| it.kinetic_energy() + it.mass() * G * it.position().y as f32).sum();
                assert!(energy < 0.1, "{solver}, {masses:?}: {energy} J");
                near(solver, position(&world, rods[1]).z, 0.0, 1e-4);
            }
        }
    }
}

/// Swings a level chain of hinges for 3 s. Returns the most energy that it gains, over all that it has to swing with, and
/// the lowest that its tip comes, in m. Its links lie at unlike depths, so that the locks have a lever.
fn swing_with_locks(solver: &str, rate: f32, factors: [[f32; 3]; 2], axis: [f32; 3]) -> (f32, f64) {
    let (mut world, mut links) = (World::new(config(solver).sleep(false)).unwrap(), Vec::new());
    for (start, mass, depth) in [(0.0, 4.0, -0.13), (0.5, 1.0, 0.1), (1.0, 3.0, 0.0), (1.5, 0.6, 0.2)] {
        let link = Body::dynamic().at([start + 0.25, 0.0, depth]).mass(mass);
        let link = link.collider(Collider::cuboid([0.4, 0.1, 0.1]).mask(0));
        let link = world.add_body(link.linear_factor(factors[0]).angular_factor(factors[1])).unwrap();
        world.add_joint(Hinge::new([start, 0.0, 0.0], axis).between(links.last().copied(), link)).unwrap();
        links.push(link);
    }
    let (mut most, mut lowest) = (0.0f32, 0.0f64);
    while world.time() < 3.0 {
        world.step(rate.recip()).unwrap();
        let states = links.iter().map(|&link| world.body(link).unwrap());
        most = most.max(states.map(|it| it.kinetic_energy() + it.mass() * G * it.position().y as f32).sum());
        lowest = lowest.min(position(&world, links[3]).y);
    }
    (most / (6.55 * G), lowest)
}

/// The locks close a loop by way of the fixed frame, in which most rows are redundant.
#[test]
fn a_chain_of_hinges_that_cannot_leave_its_plane_gains_no_energy() {
    for solver in RIGID {
        for rate in [60.0, 240.0, 480.0] {
            let (gain, lowest) = swing_with_locks(solver, rate, [[1.0, 1.0, 0.0], [1.0; 3]], [0.0, 0.0, 1.0]);
            assert!(gain < 0.02 && lowest < -1.6, "{solver} at {rate} Hz: gains {gain}, and comes down to {lowest} m");
        }
    }
}

#[test]
fn hinges_that_are_askew_to_the_one_free_axis_swing_about_that_axis() {
    for solver in RIGID {
        for (rate, skew) in [(60.0, 0.001), (240.0, 0.0007), (60.0, 0.01), (240.0, 0.03), (120.0, 0.07)] {
            let (gain, lowest) = swing_with_locks(solver, rate, [[1.0, 1.0, 0.0], [0.0, 0.0, 1.0]], [skew, 0.0, 1.0]);
            assert!(gain < 0.02 && lowest < -1.6, "{solver}, {skew} rad: gains {gain}, and comes down to {lowest} m");
        }
    }
}

#[test]
fn a_welded_beam_carries_a_heavy_end_whichever_axes_are_locked() {
    let (all, plane, axle) = ([1.0; 3], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0]);
    for [linear, angular] in [[all, all], [plane, all], [all, axle], [plane, axle]] {
        let (mut world, mut last) = (World::new(config("pgs")).unwrap(), None);
        for index in 0..8 {
            let start = 0.2 * f64::from(index);
            let link = Body::dynamic().at([start + 0.1, 0.0, 0.0]).mass(if index < 7 { 1.0 } else { 100.0 });
            let link =
                link.linear_factor(linear).angular_factor(angular).collider(Collider::cuboid([0.16, 0.03, 0.03]));
            let link = world.add_body(link).unwrap();
            world.add_joint(Fixed::new([start, 0.0, 0.0]).between(last.replace(link), link)).unwrap();
        }
        run(&mut world, 3.0);
        near(&format!("{linear:?}, {angular:?}: sag"), position(&world, last.unwrap()).y, 0.0, 3e-3);
    }
}

#[test]
fn brakes_hold_an_arm_that_they_are_strong_enough_for_and_no_other() {
    for solver in RIGID {
        let tip = |strength: f32| {
            let mut world = World::new(config(solver).sleep(false)).unwrap();
            let brake = |rods: f32| Motor::speed(0.0, strength * G * 0.25 * rods * rods);
            let rods = arm(&mut world, &[1.0; 3], [1.0; 3], |anchor, rods| Hinge::new(anchor, Z).motor(brake(rods)));
            run(&mut world, 3.0);
            position(&world, rods[2]).y
        };
        near(solver, tip(3.0), 0.0, 0.01);
        near(solver, tip(1.5), 0.0, 0.01);
        assert!(tip(0.8) < -0.4, "{solver}: {} m", tip(0.8));
    }
}

#[test]
fn a_wheel_that_cannot_travel_spins_on_a_hinge_through_its_middle() {
    for solver in EVERY {
        let (mut world, axis) = (weightless(solver), Vector::new(0.6, 0.0, 0.8));
        let wheel =
            ball([0.1, 0.2, 0.3]).centre_of_mass([0.3, 0.0, 0.4]).linear_factor([0.0; 3]).angular_velocity(axis);
        let wheel = world.add_body(wheel).unwrap();
        world.add_joint(Hinge::new([0.4, 0.2, 0.7], axis).between(None, wheel)).unwrap();
        run(&mut world, 1.0);
        near(solver, world.body(wheel).unwrap().angular_velocity().dot(&axis), 1.0, 1e-3);
    }
}

/// A body that cannot travel cannot turn about a point beside it either, so the hinge's rows have nothing left to hold.
#[test]
fn a_hinge_beside_a_body_that_cannot_travel_holds_it_with_no_great_load() {
    for solver in ["pgs", "jacobi", "xpbd"] {
        let mut world = weightless(solver);
        let brick =
            Body::dynamic().at([0.6, 0.8, 0.3]).mass(2.0).linear_factor([0.0; 3]).angular_velocity([1.0, 2.0, 3.0]);
        let brick = world.add_body(brick.collider(Collider::cuboid([0.1, 0.4, 0.9]))).unwrap();
        let hinge = world.add_joint(Hinge::new([0.0; 3], Z).between(None, brick)).unwrap();
        run(&mut world, 1.0);
        near("spin", world.body(brick).unwrap().angular_velocity().norm(), 0.0, 1e-3);
        near("torque", world.joint(hinge).unwrap().torque().norm(), 0.0, 1.0);
    }
}

/// Slender links spin fast when they land, and the joints and the contacts must then agree on their inertia.
#[test]
fn a_chain_with_a_heavy_end_lands_and_gains_no_energy() {
    for solver in RIGID {
        let (mut world, _) = with_floor(config(solver));
        let point = |i: f64| [0.15 * i, 0.3 + 0.2 * i, 0.01 * i.sin()];
        let mut last = None;
        for i in (0..=12).map(f64::from) {
            let link = Body::dynamic().at(point(i + 0.5)).rotated(physics_world::math::rotation_by([0.0, 0.0, 0.927]));
            let shape = if i < 12.0 { Collider::cuboid([0.2, 0.04, 0.04]) } else { Collider::sphere(0.12) };
            let link = world.add_body(link.collider(shape).mass(if i < 12.0 { 0.5 } else { 100.0 })).unwrap();
            last.replace(link).map(|last| world.add_joint(Ball::new(point(i)).between(last, link)).unwrap());
        }
        let energy = |world: &World| {
            let moving = world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
            moving.map(|body| body.kinetic_energy() + body.mass() * G * body.position().y as f32).sum::<f32>()
        };
        let start = energy(&world);
        for _ in 0..100 {
            world.step(STEP).unwrap();
            assert!(energy(&world) < 1.01 * start, "{solver}: {} J, from {start}", energy(&world));
        }
    }
}

#[cfg(feature = "scene")]
#[test]
fn every_kind_is_written_to_a_scene_and_goes_on_the_same() {
    use physics_world::scene::{Format, Scene};

    let (mut world, spring, y) =
        (World::new(config("pgs").sleep(false)).unwrap(), Softness::frequency(1.0, 0.5), [0.0, 1.0, 0.0]);
    let (wound, stop) =
        (Axis::FREE.motor(Motor::servo(9.0, spring)), Axis::FREE.limits(-0.3..=f32::INFINITY).friction(0.2));
    let pose = PoseMotor::new(physics_world::math::rotation_by([0.3, 0.2, 0.1]), spring).max_torque(3.0);
    let at = [0.0; 3];
    let joints: [&dyn Fn(BodyId) -> physics_world::JointBuilder; 14] = [
        &|b| Ball::along(at, y).swing_limit(0.6).twist_limits(-0.1..=0.2).motor(pose).between(None, b),
        &|b| Hinge::new(at, Z).motor(wound.motor).between(None, b),
        &|b| Slider::new(at, y).limits(-0.5..=1.0).limit_softness(spring).between(None, b),
        &|b| Fixed::new(at).between(None, b).softness(Softness::erp_cfm(0.2, 0.05)),
        &|b| Fixed::new(at).between(None, b).break_force(1.0),
        &|b| Distance::new([0.0, 1.0, 0.0], at).between(None, b).iterations(3),
        &|b| Distance::new([0.0, 1.0, 0.0], at).limits(0.0..=9.0).motor(Motor::speed(0.5, 50.0)).between(None, b),
        &|b| Universal::new(at, y, Z).angles(wound, stop).between(None, b),
        &|b| Wheel::new(at, y, Z).suspension(spring).drive(wound.motor).between(None, b),
        &|b| Gear::new(Z, y, 2.0).between(None, b),
        &|b| RackAndPinion::new(at, Z, y, 0.3).between(None, b),
        &|b| Pulley::new([at; 2], [[1.0, 3.0, 0.0], [0.5, 3.0, 0.0]]).ratio(2.0).slack(true).between(None, b),
        &|b| SixAxis::new(Pose::default()).offsets([stop; 3]).angles([wound, stop, Axis::LOCKED]).between(None, b),
        &|b| Grab::new(at).target([1.0, 0.0, 0.0]).spring(spring).max_force(30.0).friction(0.1).between(None, b),
    ];
    for joint in joints {
        let body =
            Body::dynamic().at([0.2, -0.1, 0.1]).mass(1.0).inertia([0.3, 0.4, 0.5]).angular_velocity([0.5, 0.0, 0.3]);
        let body = world.add_body(body).unwrap();
        world.add_joint(joint(body)).unwrap();
    }
    run(&mut world, 1.0);
    let scene = Scene::from_world("joints", &world).unwrap();
    let copies =
        [Format::Toml, Format::Json].map(|format| Scene::parse("copy", scene.to_text(format), format).unwrap());
    run(&mut world, 0.5);
    for copy in copies {
        let mut copy = copy.start().unwrap().into_world();
        run(&mut copy, 0.5);
        for ((first, second), joint) in world.bodies().zip(copy.bodies()).zip(world.joints()) {
            near(joint.kind(), (first.position() - second.position()).norm(), 0.0, 3e-3);
            near(joint.kind(), first.rotation().angle_to(&second.rotation()), 0.0, 0.01);
        }
    }
}

#[test]
fn dry_friction_holds_a_lever_and_yields_to_more() {
    for solver in ["pgs", "jacobi", "penalty"] {
        for (mass, share) in [(0.2, 0.5), (50.0, 0.8), (3.0, 1.5)] {
            let mut world = World::new(config(solver)).unwrap();
            let lever = world.add_body(cube([1.0, 0.0, 0.0]).mass(mass).can_sleep(false)).unwrap();
            world.add_joint(Hinge::new([0.0; 3], Z).friction(mass * G / share).between(None, lever)).unwrap();
            run(&mut world, 1.0);
            let settled = position(&world, lever).y;
            if share < 1.0 {
                run(&mut world, 4.0);
                near(solver, settled, 0.0, 0.005);
                near(solver, position(&world, lever).y, settled, 0.001);
            } else {
                assert!(settled < -0.5, "{solver}: {settled}");
            }
        }
    }
}
