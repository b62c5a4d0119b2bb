use physics_core::math::{rotation_by, turn_of};
use physics_core::{Body, BodySet, Point, Pose, Vector};

fn rotor() -> Body {
    Body::dynamic().mass(2.0).inertia([1.0, 2.0, 4.0])
}

#[test]
fn a_stale_id_is_refused_after_its_place_is_reused() {
    let mut bodies = BodySet::new();
    let old = bodies.insert(rotor()).unwrap();
    bodies.remove(old).unwrap();
    let new = bodies.insert(rotor()).unwrap();
    assert!(bodies.get(old).is_err() && bodies.remove(old).is_err());
    assert!(bodies.get(new).is_ok() && bodies.len() == 1);
}

#[test]
fn an_angular_impulse_meets_the_inertia_in_the_worlds_axes() {
    let mut bodies = BodySet::new();
    let id = bodies.insert(rotor().rotated(rotation_by([0.0, std::f32::consts::FRAC_PI_2, 0.0]))).unwrap();
    bodies.get_mut(id).unwrap().apply_angular_impulse([4.0, 4.0, 4.0]).unwrap();
    assert!((bodies.get(id).unwrap().angular_velocity() - Vector::new(1.0, 2.0, 4.0)).norm() < 1e-5);
}

#[test]
fn a_bad_value_is_named_and_changes_nothing() {
    let mut bodies = BodySet::new();
    let id = bodies.insert(rotor().velocity([1.0, 0.0, 0.0])).unwrap();
    let message = bodies.get_mut(id).unwrap().set_velocity([f32::NAN, 0.0, 0.0]).unwrap_err().to_string();
    assert!(message.contains("velocity") && message.contains("NaN"), "{message}");
    assert_eq!(bodies.get(id).unwrap().velocity(), Vector::x());
}

#[test]
fn poses_keep_their_precision_far_from_the_origin() {
    let turn = Vector::new(0.3, -1.1, 0.7);
    let (pose, local) = (Pose::new(Point::new(1e9, 0.0, -1e9), rotation_by(turn)), Vector::new(0.001, 0.002, 0.003));
    assert!((pose.to_local(pose.to_world(local)) - local).norm() < 1e-6);
    assert!((turn_of(pose.rotation) - turn).norm() < 1e-6);
}
