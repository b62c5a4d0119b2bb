use physics_core::internal::Inertia;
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

#[test]
fn a_body_that_is_put_in_another_attitude_keeps_its_momentum_unless_that_takes_energy() {
    let mut kept = 0;
    for moments in [[1.0, 1.2, 1.3], [1.0, 2.3, 2.8], [1.0, 1000.0, 1000.0], [1.0, 1.0, 2.0]] {
        let (inertia, spin) = (Inertia::of(&MassProperties::from_moments(1.0, moments)), Vector::new(9.0, -4.0, 2.0));
        let momentum = |spin: Vector, at: physics_core::Rotation| {
            at * at.inverse_transform_vector(&spin).component_mul(&Vector::from(moments.map(|it| it as f32)))
        };
        for turn in (0..40u8).map(f32::from) {
            let [from, to] = [[0.3 * turn, 1.0, -0.2], [0.5, -0.2 * turn, 0.1 * turn]].map(rotation_by);
            let carried = inertia.carry_spin(spin, from, to);
            let (before, after) = (momentum(spin, from), momentum(carried, to));
            let (energy, lost) = (after.dot(&carried) / before.dot(&spin), (after - before).norm() / before.norm());
            assert!(energy < 1.001 && (lost < 1e-3 || energy > 0.999), "{moments:?} {turn}: {energy} {lost}");
            kept += u32::from(lost < 1e-3);
        }
    }
    assert!(kept > 40, "{kept}");
}
