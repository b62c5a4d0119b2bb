//! Softness, motors, breaking, edits and bad input.

use std::f32::consts::TAU;

use crate::rig::*;

#[test]
fn three_forms_of_softness_make_the_same_spring() {
    let (spring, mass) = (Softness::spring(400.0, 60.0), 4.0);
    let ((erp, cfm), (hertz, ratio)) = (spring.to_erp_cfm(STEP, mass), spring.to_frequency(STEP, mass));
    for softness in [spring, Softness::erp_cfm(erp, cfm), Softness::frequency(hertz, ratio)] {
        for mut rig in rigs().chain([2, 32].map(|count| Rig::new(SolverConfig::pgs().substeps(count)))) {
            let bob = rig.add(rotor(ORIGIN).mass(mass));
            rig.join(Ball::new(ORIGIN).between(None, bob).softness(softness));
            rig.run(2.0);
            rig.near("sag", rig.body(bob).position().y, -mass * G / 400.0, 2e-4);
        }
    }
}

#[test]
fn the_step_rate_changes_only_a_spring_given_as_erp_and_cfm() {
    for (softness, sag) in [(Softness::spring(120.0, 20.0), G / 120.0), (Softness::erp_cfm(0.1, 0.05), G / 240.0)] {
        for mut rig in rigs() {
            let bob = rig.add(rotor(ORIGIN));
            rig.join(Ball::new(ORIGIN).between(None, bob).softness(softness));
            (0..240).for_each(|_| rig.step(1.0 / 120.0));
            rig.near("sag", rig.body(bob).position().y, -sag, 2e-4);
        }
    }
}

#[test]
fn a_motor_keeps_to_its_torque_and_never_passes_a_limit_of_many_turns() {
    for mut rig in weightless_rigs() {
        let wheel = rig.add(rotor(ORIGIN));
        let axle = Hinge::new(ORIGIN, Z).limits(0.0..=2.0 * TAU).motor(Motor::speed(20.0, 5.0));
        let axle = rig.join(axle.between(None, wheel));
        rig.run(1.0);
        rig.near("spin", rig.joint(axle).speed(), 5.0, 0.02);
        rig.joint_mut(axle).modify(|hinge: Hinge| hinge.motor(Motor::speed(20.0, 1e6))).unwrap();
        for _ in 0..60 {
            rig.step(STEP);
            rig.near("overshoot", (rig.joint(axle).position() - 2.0 * TAU).max(0.0), 0.0, 5e-3);
        }
        rig.near("angle", rig.joint(axle).position(), 2.0 * TAU, 1e-3);
    }
}

#[test]
fn a_joint_breaks_at_its_force_and_can_be_mended() {
    for mut rig in rigs() {
        let bob = rig.add(rotor(ORIGIN));
        let weld = rig.join(Fixed::new(ORIGIN).between(None, bob).break_force(1.5 * G));
        rig.run(0.5);
        assert!(!rig.joint(weld).is_broken());
        rig.bodies.get_mut(bob).unwrap().set_constant_force([0.0, -G, 0.0]).unwrap();
        rig.step(STEP);
        assert_eq!(rig.joints.broken(), [weld]);
        rig.run(0.1);
        rig.near("speed", rig.body(bob).velocity().y, -0.2 * G, 0.1);
        rig.joint_mut(weld).set_break_force(f32::INFINITY).unwrap();
        rig.joint_mut(weld).mend().unwrap();
        rig.run(1.0);
        rig.near("gap", rig.joint(weld).gap(), 0.0, 1e-3);
    }
}

#[test]
fn a_disabled_joint_holds_nothing() {
    for mut rig in rigs() {
        let bob = rig.add(rotor(ORIGIN));
        let weld = rig.join(Fixed::new(ORIGIN).between(None, bob));
        rig.run(0.5);
        rig.joint_mut(weld).set_enabled(false).unwrap();
        rig.run(1.0);
        rig.near("speed", rig.body(bob).velocity().y, -G, 0.01);
        assert_eq!(rig.joint(weld).force(), Vector::zeros());
    }
}

#[test]
fn more_iterations_tighten_a_chain_whether_for_the_world_or_each_joint() {
    let widest = |solver: SolverConfig, iterations| {
        let (mut rig, mut last) = (Rig::new(solver.substeps(4)), None);
        for i in 0..12 {
            let link = rig.add(rotor([0.0, -f64::from(i) - 0.5, 0.0]));
            rig.join(Ball::new([0.0, -f64::from(i), 0.0]).between(last.replace(link), link).iterations(iterations));
        }
        rig.step(STEP);
        rig.joints.iter(&rig.bodies).map(|joint| joint.gap()).sum::<f32>()
    };
    let (few, many) = (widest(SolverConfig::xpbd(), 0), widest(SolverConfig::xpbd(), 100));
    assert!(many < few / 2.0, "{many} against {few}");
    assert_eq!(many, widest(SolverConfig::xpbd().setting("joint_iterations", 100), 0));
}

#[test]
fn impossible_joints_are_refused_by_name() {
    let mut rig = Rig::new(SolverConfig::pgs());
    let [body, gone] = [0; 2].map(|_| rig.add(rotor(ORIGIN)));
    rig.bodies.remove(gone).unwrap();
    let (high, hinge) = (1.0, Hinge::new(ORIGIN, Z));
    let mistakes = [
        (Hinge::new(ORIGIN, [0.0; 3]).between(None, body), "axis".into()),
        (hinge.limits(high..=-high).between(None, body), "limits".into()),
        (hinge.between(body, body), "itself".into()),
        (hinge.between(gone, body), gone.to_string()),
        (hinge.motor(Motor::speed(f32::NAN, 1.0)).between(None, body), "speed".into()),
        (hinge.between(None, body).softness(Softness::spring(-1.0, 0.0)), "stiffness".into()),
    ];
    for (joint, word) in mistakes {
        let message = rig.joints.insert(joint, &mut rig.bodies).unwrap_err().to_string();
        assert!(message.contains::<&str>(&word) && rig.joints.is_empty(), "{message}");
    }
    let id = rig.join(hinge.between(None, body));
    assert!(rig.joint_mut(id).modify(|hinge: Hinge| hinge.friction(-1.0)).is_err());
    assert!(rig.joint_mut(id).modify(|slider: Slider| slider).is_err());
    assert_eq!(rig.joint(id).get::<Hinge>().unwrap().angle, Axis::FREE);
}
