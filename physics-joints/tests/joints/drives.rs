//! Rotors, dampers, and transmissions on a moving carrier.

use crate::rig::*;

#[test]
fn a_rotor_adds_to_the_inertia_of_its_own_axis() {
    for armature in [0.2, 3.0, 300.0] {
        for mut rig in weightless_rigs() {
            // An explicit force drags a rotor along through a damper, so the link runs ahead by two substeps of its torque.
            let lead = if rig.dynamics.solver().kind() == "penalty" { 4e-4 * f64::from(armature) } else { 0.0 };
            let wheel = rig.add(rotor(ORIGIN).constant_torque([0.0, 0.0, 1.0 + armature]));
            let axle = rig.join(Hinge::new(ORIGIN, Z).armature(armature).between(None, wheel));
            rig.run(1.0);
            rig.near(&format!("speed with {armature}"), rig.joint(axle).speed(), 1.0, 0.02 + lead);
        }
    }
}

#[test]
fn a_limit_stops_a_heavy_rotor_with_no_extra_effort() {
    for (armature, solver) in
        [3.0, 300.0, 3000.0].into_iter().flat_map(|it| ["pgs", "jacobi"].map(|solver| (it, solver)))
    {
        let mut rig = Rig::new(SolverConfig::named(solver).substeps(4));
        let wheel = rig.add(rotor(ORIGIN).constant_torque([0.0, 0.0, 20.0 * armature]));
        let axle = rig.join(Hinge::new(ORIGIN, Z).armature(armature).limits(-0.5..=0.5).between(None, wheel));
        for _ in 0..90 {
            rig.step(STEP);
            assert!(rig.joint(axle).position() < 0.51, "{solver} with {armature}: {}", rig.joint(axle).position());
        }
        rig.near(&format!("angle with {armature}"), rig.joint(axle).position(), 0.5, 2e-3);
        rig.near(&format!("speed with {armature}"), rig.joint(axle).speed(), 0.0, 0.02);
    }
}

#[test]
fn a_rotor_does_not_resist_the_turning_of_its_parent() {
    for mut rig in weightless_rigs() {
        let bodies = [0, 1].map(|_| rig.add(rotor(ORIGIN).constant_torque(Z)));
        rig.join(Hinge::new(ORIGIN, Z).armature(50.0).between(bodies[0], bodies[1]));
        rig.run(1.0);
        rig.near("spin", rig.body(bodies[1]).angular_velocity().z, 1.0, 1e-3);
    }
}

#[test]
fn damping_slows_an_axis_by_its_time_constant() {
    for mut rig in weightless_rigs() {
        let sled = rig.add(rotor(ORIGIN).velocity([2.0, 0.0, 0.0]));
        let rail = rig.join(Slider::new(ORIGIN, X).damping(3.0).armature(2.0).between(None, sled));
        rig.run(1.0);
        rig.near("speed", rig.joint(rail).speed(), 2.0 * (-1f32).exp(), 0.01);
    }
}

#[test]
fn gears_on_a_carrier_keep_their_ratio_and_the_whole_keeps_its_momentum() {
    for mut rig in weightless_rigs() {
        let [first, second, carrier] = [0, 1, 2].map(|_| rig.add(rotor(ORIGIN).angular_velocity([0.0, 0.0, 3.0])));
        rig.join(Hinge::new(ORIGIN, Z).motor(Motor::speed(8.0, 20.0)).between(carrier, first));
        rig.join(Hinge::new(ORIGIN, Z).between(carrier, second));
        rig.join(Carried::gear(Z, Z, 4.0).joining([first, second, carrier]));
        rig.run(2.0);
        let [first, second, carrier] = [first, second, carrier].map(|body| rig.body(body).angular_velocity().z);
        rig.near("second wheel", second - carrier, -2.0, 0.02);
        rig.near("momentum", first + second + carrier, 9.0, 0.01);
    }
}

#[test]
fn a_pulley_in_a_rising_lift_is_atwoods_machine_in_stronger_gravity() {
    for mut rig in weightless_rigs() {
        let lift = rig.add(rotor(ORIGIN).mass(1e4).inertia([1e8; 3]).constant_force([0.0, 6e4, 0.0]));
        let weights = [(-1.0, 1.0), (1.0, 2.0)].map(|(x, mass)| rig.add(rotor([x, -3.0, 0.0]).mass(mass)));
        let (anchors, pulleys) = ([Vector::zeros(); 2], [-Vector::x(), Vector::x()]);
        let cord = Carried::Pulley { anchors, pulleys, ratio: 1.0, length: 6.0, slack: true };
        rig.join(cord.joining([weights[0], weights[1], lift]));
        rig.run(1.0);
        rig.near("rise", rig.body(weights[0]).position().y - rig.body(lift).position().y, -2.0, 0.01);
    }
}

#[test]
fn a_rack_and_its_pinion_work_on_a_spinning_carrier() {
    for mut rig in weightless_rigs() {
        let [rack, pinion, carrier] = [0, 1, 2].map(|_| rig.add(rotor(ORIGIN).angular_velocity([0.0, 0.0, 0.5])));
        let rail = rig.join(Slider::new(ORIGIN, X).between(carrier, rack));
        let axle = rig.join(Hinge::new(ORIGIN, Z).motor(Motor::speed(2.0, 100.0)).between(carrier, pinion));
        rig.join(RackAndPinion::new(ORIGIN, Z, X, 0.1).between(rack, pinion));
        rig.run(1.0);
        rig.near("travel", rig.joint(rail).position(), 0.1 * rig.joint(axle).position(), 1e-3);
        rig.near("turn", rig.joint(axle).position(), 2.0, 0.05);
    }
}
