//! Every row of every kind of joint has the Jacobian that differences of its error show.

use physics_constraints::batch::JointBlock;
use physics_constraints::joint::{Clock, JointConstraint};
use physics_constraints::roles::Joints;
use physics_core::Simd;
use physics_core::internal::lanes::Column;
use physics_core::math::{offset, rotation_by};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::*;

/// In m and rad. Smaller would drown in the rounding of `f32`.
const NUDGE: f32 = 2e-3;

/// Each kind, with something acting along every coordinate that it has.
fn every_kind([a, b]: [Pose; 2], [first, second]: [BodyId; 2]) -> Vec<JointBuilder> {
    let (spring, range) = (Softness::spring(10.0, 1.0), || -0.3..=0.4);
    let busy = Axis::FREE.limits(range()).motor(Motor::servo(0.1, spring));
    let pose = PoseMotor::new(rotation_by([0.2, -0.1, 0.3]), spring);
    let pulleys = [[0.0, 6.0, 0.0], [3.0, 7.0, 1.0]];
    vec![
        Ball::local(a, b).swing_limit(0.5).twist_limits(range()).motor(pose).between(first, second),
        Ball::local(a, b).between(first, second).softness(spring),
        Hinge::local(a, b).limits(range()).between(first, second),
        Slider::local(a, b).limits(range()).between(first, second),
        Fixed::local(a, b).between(first, second),
        Distance::local(a, b).between(first, second),
        Distance::local(a, b).limits(0.5..=1.0).between(first, second),
        Universal::local(a, b).angles(busy, busy).between(first, second),
        Wheel::local(a, b).suspension(spring).steer(Motor::servo(0.1, spring)).between(first, second),
        Gear::local(a, b, -2.5).between(first, second),
        RackAndPinion::local(a, b, 0.3).between(first, second),
        Pulley::local(a, b, pulleys).ratio(2.0).between(first, second),
        SixAxis::local(a, b).offsets([busy; 3]).angles([busy; 3]).swing_limit(0.5).between(first, second),
        Grab::local(a, b).between(first, second),
    ]
}

fn fill<const N: usize>(columns: &mut [Column; N], values: impl Into<[f32; N]>) {
    columns.iter_mut().zip(values.into()).for_each(|(column, value)| column.0[0] = value);
}

/// The kernel's rows at `poses`, for bodies that began the step at `start`.
fn rows_at(constraint: &JointConstraint, start: [Pose; 2], poses: [Pose; 2]) -> JointBlock {
    let mut block = JointBlock::default();
    block.layout = constraint.layout;
    block.ends.slots.push([0, 0]);
    block.rows.resize_with(constraint.layout.rows.into(), Default::default);
    block.parameters.resize_with(constraint.parameters.len(), Default::default);
    block.parameters.iter_mut().zip(&constraint.parameters).for_each(|(columns, &quad)| fill(columns, quad));
    let arms = [0, 1].map(|side| poses[side].rotation * constraint.frames[side].anchor.coords.cast::<f32>());
    for side in 0..2 {
        fill(&mut block.arms[side], arms[side]);
        fill(&mut block.rotations[side], (poses[side].rotation * constraint.frames[side].rotation).coords);
    }
    fill(&mut block.separation, offset(poses[0].position, poses[1].position) + arms[1] - arms[0]);
    fill(&mut block.first_shift, offset(start[0].position, poses[0].position));
    let clock = Clock { time: 0.0, step: STEP, span: STEP, substep: STEP };
    constraint.kernel.unwrap().write_rows(Simd::default(), &mut block, clock);
    block
}

fn vector(size: f32) -> impl Strategy<Value = Vector> {
    prop::array::uniform3(-size..size).prop_map(Vector::from)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn jacobians_match_differences_of_the_errors(
        turns in prop::array::uniform3(vector(3.0)),
        anchors in prop::array::uniform2(vector(0.4)),
        apart in vector(0.5),
        // A cone's angle has no gradient where the axes agree.
        bend in vector(0.8).prop_filter("bent", |bend| bend.yz().norm() > 0.2),
    ) {
        let [first, second, frame] = turns.map(rotation_by);
        let start = [Pose::new(ORIGIN, first), Pose::new(Point::from(apart.cast()) + Vector::x().cast() * 2.5, second)];
        let frames = [
            Pose::new(Point::from(anchors[0].cast()), first.inverse() * frame),
            Pose::new(Point::from(anchors[1].cast()), second.inverse() * frame * rotation_by(bend)),
        ];
        let mut rig = Rig::new(SolverConfig::pgs());
        let bodies = start.map(|pose| rig.add(rotor(pose.position.into()).rotated(pose.rotation)));
        let kinds: Vec<_> = every_kind(frames, bodies).into_iter().map(|joint| rig.join(joint)).collect();
        let kinds: Vec<_> = kinds.into_iter().map(|id| rig.joint(id).kind()).collect();

        for (constraint, kind) in rig.joints.lend().joint_constraints.iter().zip(kinds) {
            let now = rows_at(constraint, start, start);
            prop_assert!(!now.rows.is_empty());
            for (side, axis) in (0..2).flat_map(|side| (0..6).map(move |axis| (side, axis))) {
                let [before, after] = [-NUDGE, NUDGE].map(|nudge| {
                    let (mut poses, nudge) = (start, Vector::ith(axis % 3, nudge));
                    match axis < 3 {
                        true => poses[side].position += nudge.cast(),
                        false => poses[side].rotation = rotation_by(nudge) * poses[side].rotation,
                    }
                    rows_at(constraint, start, poses)
                });
                for (index, row) in now.rows.iter().enumerate() {
                    let slope = (after.rows[index].error.0[0] - before.rows[index].error.0[0]) / (2.0 * NUDGE);
                    let row = if row.is_twin { &now.rows[index - 1] } else { row };
                    let given = [&row.linear, &row.angular][axis / 3][side][axis % 3].0[0];
                    prop_assert!((slope - given).abs() < 3e-3, "{kind}, row {index}, body {side}, axis {axis}: {given}, not {slope}");
                }
            }
        }
    }
}
