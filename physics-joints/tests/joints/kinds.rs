//! Each kind of joint moves as its mechanism does.

use physics_core::math::rotation_by;

use crate::rig::*;

#[test]
fn a_hinge_rests_on_its_limit_and_reports_the_load() {
    for mut rig in rigs() {
        let bar = rig.add(Body::dynamic().at([0.5, 0.0, 0.0]).mass(1.0).inertia([0.01, 0.1, 0.1]));
        let hinge = rig.join(Hinge::new(ORIGIN, Z).limits(-0.5..=0.0).between(None, bar));
        rig.run(2.0);
        rig.near("angle", rig.joint(hinge).position(), -0.5, 2e-3);
        rig.near("force", rig.joint(hinge).force().y, G, 0.05);
        rig.near("torque", rig.joint(hinge).torque().z, 0.5 * G * 0.5f32.cos(), 0.05);
    }
}

#[test]
fn a_slider_runs_down_its_rail_against_friction() {
    for mut rig in rigs() {
        let cart = rig.add(rotor([0.0, 0.0, 0.5]));
        let rail = rig.join(Slider::new(ORIGIN, [0.8, -0.6, 0.0]).friction(2.0).between(None, cart));
        rig.run(1.0);
        rig.near("speed", rig.joint(rail).speed(), 0.6 * G - 2.0, 0.03);
        rig.near("offset", rig.joint(rail).position(), 0.3 * G - 1.0, 0.03);
    }
}

#[test]
fn a_rope_is_slack_until_it_is_taut() {
    for mut rig in rigs() {
        let bob = rig.add(rotor([0.0, -1.0, 0.0]));
        let rope = rig.join(Distance::new(ORIGIN, [0.0, -1.0, 0.0]).limits(0.0..=3.0).between(None, bob));
        rig.run(0.5);
        rig.near("speed", rig.joint(rope).speed(), G / 2.0, 0.01);
        rig.run(2.5);
        rig.near("length", rig.joint(rope).position(), 3.0, 2e-3);
    }
}

#[test]
fn a_bent_drive_shaft_turns_unevenly() {
    for mut rig in weightless_rigs() {
        let (bend, [input, output]) = (0.5f32, [0; 2].map(|_| rig.add(rotor(ORIGIN))));
        let driven = rig.join(Hinge::new(ORIGIN, X).motor(Motor::speed(1.0, 100.0)).between(None, input));
        let follower = rig.join(Hinge::new(ORIGIN, [bend.cos(), bend.sin(), 0.0]).between(None, output));
        rig.join(Universal::new(ORIGIN, Z, [-bend.sin(), bend.cos(), 0.0]).between(input, output));
        rig.run(0.8);
        let turned = rig.joint(driven).position();
        rig.near("input", turned, 0.8, 0.03);
        rig.near("output", rig.joint(follower).position(), (turned.tan() * bend.cos()).atan(), 3e-3);
    }
}

#[test]
fn a_wheel_is_sprung_steered_and_driven() {
    for mut rig in rigs() {
        let (wheel, steering) = (rig.add(rotor(ORIGIN)), Motor::servo(0.4, Softness::frequency(3.0, 1.0)));
        let mount = Wheel::new(ORIGIN, Y, Z).suspension(Softness::spring(100.0, 20.0)).steer(steering);
        let mount = rig.join(mount.drive(Motor::speed(5.0, 10.0)).between(None, wheel));
        rig.run(2.0);
        rig.near("sag", rig.joint(mount).offsets()[0], -G / 100.0, 1e-3);
        rig.near("steering", rig.joint(mount).angles()[0], 0.4, 2e-3);
        rig.near("spin", rig.joint(mount).speed(), 5.0, 0.01);
        rig.near("turned", rig.joint(mount).position(), 8.75, 0.05);
    }
}

#[test]
fn gears_and_a_rack_share_one_torque() {
    for mut rig in weightless_rigs() {
        let small = rig.add(rotor(ORIGIN).constant_torque(Z));
        let (large, rack) = (rig.add(rotor([3.0, 0.0, 0.0])), rig.add(rotor([3.0, -2.0, 0.0])));
        rig.join(Hinge::new(ORIGIN, Z).between(None, small));
        rig.join(Hinge::new([3.0, 0.0, 0.0], Z).between(None, large));
        rig.join(Slider::new([3.0, -2.0, 0.0], X).between(None, rack));
        rig.join(Gear::new(Z, Z, 2.0).between(small, large));
        rig.join(RackAndPinion::new([3.0, 0.0, 0.0], Z, X, 2.0).between(rack, large));
        // Seen from the small wheel, the inertia is 1 + 1/4 + 1.
        rig.run(4.5);
        rig.near("spin", rig.body(small).angular_velocity().z, 2.0, 0.01);
        rig.near("rack", rig.body(rack).position().x, 3.0 - 4.5, 0.02);
    }
}

#[test]
fn a_block_and_tackle_lifts_twice_its_counterweight_and_more() {
    for mut rig in rigs() {
        let (anchors, pulleys) = ([ORIGIN, [2.0, 0.0, 0.0]], [[0.0, 9.0, 0.0], [2.0, 9.0, 0.0]]);
        let [weight, load] = anchors.map(|at| rig.add(rotor(at)));
        rig.join(Pulley::new(anchors, pulleys).ratio(2.0).between(weight, load));
        rig.run(1.0);
        rig.near("load's speed", rig.body(load).velocity().y, G / 5.0, 0.01);
        rig.near("weight's speed", rig.body(weight).velocity().y, -2.0 * G / 5.0, 0.02);
    }
}

#[test]
fn each_of_six_axes_does_as_it_is_told() {
    for mut rig in rigs() {
        let (body, servo) =
            (rig.add(rotor(ORIGIN).constant_force(Z)), |to| Motor::servo(to, Softness::frequency(2.0, 1.0)));
        let offsets = [Axis::FREE.motor(servo(0.3)), Axis::FREE.limits(-0.2..=1.0), Axis::LOCKED];
        let angles = [Axis::FREE.motor(servo(8.0)), Axis::FREE.motor(servo(-0.3)), Axis::LOCKED];
        let joint = rig.join(SixAxis::new(Pose::default()).offsets(offsets).angles(angles).between(None, body));
        rig.run(2.0);
        let values = rig.joint(joint).offsets().into_iter().chain(rig.joint(joint).angles());
        values.zip([0.3, -0.2, 0.0, 8.0, -0.3, 0.0]).for_each(|(value, answer)| rig.near("axis", value, answer, 3e-3));
    }
}

#[test]
fn a_ball_joint_turns_to_its_target_within_its_cone() {
    for (target, reached) in [([0.3, 0.4, -0.2], [0.3, 0.4, -0.2]), ([0.0, 2.0, 0.0], [0.0, 1.0, 0.0])] {
        for mut rig in weightless_rigs() {
            let (arm, motor) =
                (rig.add(rotor([0.5, 0.0, 0.0])), PoseMotor::new(rotation_by(target), Softness::frequency(2.0, 1.0)));
            rig.join(Ball::along(ORIGIN, X).swing_limit(1.0).motor(motor).between(None, arm));
            rig.run(2.0);
            rig.near("miss", rig.body(arm).rotation().angle_to(&rotation_by(reached)), 0.0, 5e-3);
        }
    }
}

#[test]
fn a_grab_follows_its_target_with_no_more_than_its_force() {
    for mut rig in weightless_rigs() {
        let body = rig.add(rotor(ORIGIN));
        let hand = rig.join(Grab::new(ORIGIN).max_force(4.0).between(None, body));
        rig.joint_mut(hand).modify(|grab: Grab| grab.target([0.3, 0.4, 0.0])).unwrap();
        rig.run(0.1);
        rig.near("force", rig.joint(hand).force().norm(), 4.0, 0.05);
        rig.run(8.0);
        rig.near("miss", (rig.body(body).position() - Point::new(0.3, 0.4, 0.0)).norm(), 0.0, 2e-3);
    }
}
