//! Joints that are written outside the engine.

use crate::rig::*;

#[derive(Clone)]
struct Differential;

impl Joint for Differential {
    fn rows(&self, rows: &mut Rows<'_>) {
        rows.add_motor(0.0).angular(0, [2.0, 0.0, 0.0]).angular(1, [-1.0, 0.0, 0.0]).angular(2, [-1.0, 0.0, 0.0]);
    }
}

#[test]
fn a_joint_may_have_three_bodies() {
    for mut rig in weightless_rigs() {
        let parts = [rotor(ORIGIN).constant_torque(X), rotor(ORIGIN), rotor(ORIGIN).inertia([3.0; 3])]
            .map(|body| rig.add(body));
        let joint = rig.join(Differential.joining(parts));
        // Each wheel gets a torque t, with 2 (1 − 2 t) = t + t / 3.
        rig.run(1.0);
        for (part, spin) in parts.into_iter().zip([0.25, 0.375, 0.125]) {
            rig.near("spin", rig.body(part).angular_velocity().x, spin, 3e-3);
        }
        rig.near("torque", rig.joint(joint).torque().x, 0.375, 3e-3);
    }
}

/// Holds a body at the height `speed · time`.
#[derive(Clone)]
struct Lift {
    speed: f32,
}

impl Joint for Lift {
    fn rows(&self, rows: &mut Rows<'_>) {
        let error = rows.body(0).centre_of_mass.y - f64::from(self.speed) * rows.time();
        rows.add(error as f32).linear(0, Y).speed(self.speed);
    }
}

#[test]
fn a_joint_may_depend_on_time_and_is_reached_by_its_type() {
    for mut rig in rigs() {
        let cabin = rig.add(rotor(ORIGIN));
        let lift = rig.join(Lift { speed: 9.0 }.joining([cabin]));
        rig.joint_mut(lift).modify(|_: Lift| Lift { speed: 0.5 }).unwrap();
        rig.run(2.0);
        assert_eq!(rig.joint(lift).get::<Lift>().unwrap().speed, 0.5);
        rig.near("height", rig.body(cabin).position().y, 1.0, 1e-3);
        rig.near("force", rig.joint(lift).force().y, G, 0.05);
    }
}

/// Lets a body rise, and not fall back. It has no row until the body is 1 m up.
#[derive(Clone)]
struct Ratchet;

impl Joint for Ratchet {
    fn rows(&self, rows: &mut Rows<'_>) {
        let height = rows.body(0).centre_of_mass.y;
        let tooth = height.floor().max(rows.state()[0]);
        rows.state()[0] = tooth;
        if tooth > 0.0 {
            rows.add_limit((height - tooth) as f32).linear(0, Y);
        }
    }

    fn initial_state(&self) -> Vec<f64> {
        vec![0.0]
    }
}

#[test]
fn a_joint_may_keep_state_and_change_its_rows() {
    for mut rig in rigs() {
        let pawl = rig.add(rotor(ORIGIN).velocity([0.0, 7.0, 0.0]));
        let ratchet = rig.join(Ratchet.joining([pawl]));
        rig.run(3.0);
        assert_eq!(rig.joint(ratchet).state(), [2.0]);
        rig.near("height", rig.body(pawl).position().y, 2.0, 2e-3);
    }
}

#[derive(Clone)]
struct Hoop;

impl Joint for Hoop {
    fn rows(&self, rows: &mut Rows<'_>) {
        let at: Vector = rows.body(0).centre_of_mass.coords.cast();
        rows.add(at.z).linear(0, Z);
        rows.add(at.norm() - 1.0).linear(0, at.normalize());
        rows.add(f32::NAN).linear(0, X);
    }
}

#[test]
fn a_bead_keeps_to_a_curved_wire_and_a_bad_row_does_nothing() {
    for mut rig in rigs() {
        let bead = rig.add(rotor([1.0, 0.0, 0.0]));
        rig.join(Hoop.joining([bead]));
        rig.run(0.6);
        let (at, speed) = (rig.body(bead).position(), rig.body(bead).velocity().norm());
        rig.near("radius", at.coords.norm(), 1.0, 1e-3);
        rig.near("speed", speed, (2.0 * G).sqrt(), 0.03);
    }
}
