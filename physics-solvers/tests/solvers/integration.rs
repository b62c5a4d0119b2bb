use physics_core::Vector;

use super::*;

#[test]
fn free_flight_is_a_parabola() {
    for (solver, mut rig) in rigs() {
        let stone = rig.add(Body::dynamic().mass(1.0).inertia([1.0; 3]).velocity([3.0, 5.0, 0.0]));
        rig.run(120);
        let miss = rig.body(stone).position().coords.cast::<f32>() - Vector::new(6.0, 10.0 - 2.0 * G, 0.0);
        assert!(miss.norm() < 1e-3, "{solver}: {miss}");
    }
}

#[test]
fn a_tumbling_body_keeps_its_angular_momentum() {
    for (solver, mut rig) in rigs() {
        let moments = Vector::new(2.0, 3.0, 4.0);
        let book = rig.add(Body::dynamic().mass(1.0).inertia(moments).angular_velocity([0.1, 8.0, 0.1]));
        let momentum = |body: &RigidBody| {
            body.rotation() * body.rotation().inverse_transform_vector(&body.angular_velocity()).component_mul(&moments)
        };
        let before = momentum(rig.body(book));
        rig.run(300);
        assert!((momentum(rig.body(book)) - before).norm() < 1e-3 * before.norm(), "{solver}");
    }
}

#[test]
fn the_floor_bears_a_columns_weight() {
    for (solver, mut rig) in rigs() {
        rig.column(&[10.0, 20.0, 5.0]);
        rig.run(120);
        let floor = rig.bodies.iter().next().unwrap().0;
        let load: f32 = rig.contacts.contacts_of(floor, &rig.bodies).map(|contact| contact.impulse().y / STEP).sum();
        assert!((load / (35.0 * G) - 1.0).abs() < 0.01, "{solver}: {load}");
    }
}
