use physics_core::math::rotation_by;
use physics_core::nalgebra::Matrix3;
use physics_core::{LocalPose, MassProperties, Vector};

#[test]
fn two_weights_add_by_the_parallel_axis_theorem() {
    let weight = |x| MassProperties::from_moments(3.0, [0.1; 3]).placed(&LocalPose::translation(x, 0.0, 0.0));
    let dumbbell: MassProperties = [weight(1.0), weight(5.0)].into_iter().sum();
    assert_eq!((dumbbell.mass(), dumbbell.centre().x), (6.0, 3.0));
    assert!((dumbbell.inertia() - Matrix3::from_diagonal(&[0.2, 24.2, 24.2].into())).norm() < 1e-9);
}

#[test]
fn principal_axes_undo_a_turn() {
    let turn = rotation_by([0.4, 0.9, -0.2]);
    let turned =
        MassProperties::from_moments(1.0, [2.0, 3.0, 4.0]).placed(&LocalPose::from_parts(Vector::zeros().into(), turn));
    let (moments, axes) = turned.principal();
    let axes = axes.to_rotation_matrix().into_inner();
    assert!((axes * Matrix3::from_diagonal(&moments) * axes.transpose() - turned.inertia().cast()).norm() < 1e-5);
}
