//! A free body keeps its angular momentum and its energy.

use physics_constraints::batch::{Layouts, Members, Outcome, Sources, StepContext};
use physics_constraints::lanes::{LinkCheck, SharedContacts};
use physics_core::{Body, BodySet, Simd, Vector, Workers};

#[test]
fn a_body_that_tumbles_about_its_middle_axis_keeps_its_momentum() {
    let (moments, spin) = (Vector::new(1.0, 2.0, 2.8), Vector::new(0.1, 5.0, 0.1));
    let mut bodies = BodySet::new();
    let body = Body::dynamic().mass(1.0).inertia(moments).angular_velocity(spin);
    bodies.insert(body).unwrap();
    let (gravity, workers) = (Vector::zeros(), Workers::solo(Simd::default()));
    let context = StepContext {
        gravity,
        fields: &[],
        time: 0.0,
        step: 4.0,
        whole_step: 4.0,
        bounce_threshold: 1.0,
        stiffness_scale: 1.0,
    };
    let contacts = SharedContacts::new(&mut [], [].into_iter(), &mut LinkCheck::default());
    let sources = Sources {
        bodies: &bodies,
        place_of: &[0],
        contacts,
        joint_constraints: &[],
        sparse: &[],
        groups: &[],
        context,
    };

    let (mut layouts, mut outcome, mut has_flipped) = (Layouts::default(), Outcome::default(), false);
    layouts.load(&Members { bodies: vec![0], ..Members::default() }, &sources, &workers);
    layouts.set_substep(1.0 / 240.0, &workers);
    let momentum = moments.component_mul(&spin);
    for _ in 0..960 {
        layouts.advance(&context, false, &workers);
        layouts.unload(&mut outcome, &workers);
        let (rotation, now) = (outcome.bodies[0].rotation, outcome.bodies[0].angular_velocity);
        let own = rotation.inverse() * now;
        assert!((rotation * moments.component_mul(&own) - momentum).norm() < 1e-3 * momentum.norm());
        assert!((own.dot(&moments.component_mul(&own)) / spin.dot(&momentum) - 1.0).abs() < 1e-3);
        has_flipped |= own.y < -4.0;
    }
    assert!(has_flipped);
}
