//! The split impulse: errors are taken out by push velocities that move the bodies and are then thrown away.

use physics_constraints::batch::{JointBlock, Layouts, Motion, PatchBlock, Twist};
use physics_constraints::lanes::prelude::*;
use physics_core::Workers;

use super::ERROR_SHARE;
use crate::Problem;
use crate::rows::{MAX_PUSH_SPEED, each_register, joint, sparse};

/// What the pushes of one substep have come to.
#[derive(Default)]
pub struct Pushes {
    /// By slot.
    displacements: Vec<Twist>,
    /// By block of patches.
    patches: Vec<PatchPushes>,
}

#[derive(Default)]
struct PatchPushes {
    /// What each point has pushed so far, in kg m.
    points: [Column; 4],
}

/// Moves the bodies by a share of their errors. The pushes are solved as displacements, from zero.
pub fn push_apart(problem: &mut Problem<'_>, pushes: &mut Pushes, iterations: u32, workers: &Workers<'_>) {
    let Layouts { bodies, patches, joints, sparse, clock, .. } = &mut *problem.layouts;
    let Pushes { displacements: pushes, patches: held } = pushes;
    bodies.zeroed(pushes);
    patches.fit(held);
    let (simd, most) = (workers.simd(), MAX_PUSH_SPEED * clock.substep);
    for round in 0..iterations {
        sparse::push(sparse, pushes, ERROR_SHARE);
        joints.sweep(pushes, workers, |blocks, pushes| {
            each_register!(simd, blocks, |lanes, block| {
                let mut motion = block.ends.read(lanes, pushes);
                push_joint(lanes, block, &mut motion);
                block.ends.write(lanes, pushes, motion);
            });
        });
        patches.sweep_with(held, pushes, workers, |blocks, held, pushes| {
            each_register!(simd, (blocks, held), |lanes, block, held| {
                let mut motion = block.ends.read(lanes, pushes);
                push_patch(lanes, block, held, &mut motion, most, round == 0);
                block.ends.write(lanes, pushes, motion);
            });
        });
    }
    bodies.displace(pushes, workers);
    // The errors that the push takes out must not be mistaken for curvature after the move.
    problem.layouts.refresh_joints(false, workers);
}

#[inline(always)]
fn push_patch<S: Token>(
    lanes: Lanes<S>,
    block: &PatchBlock,
    held: &mut PatchPushes,
    motion: &mut Motion<S>,
    most: f32,
    first: bool,
) {
    let (axes, zero, normal_shift) = (block.axes(lanes), lanes.splat(0.0), lanes.v3(&block.normal_shift));
    let (mut pushed, mut change) = (axes.normal_motion(motion.relative(lanes, &block.arms)), lanes.zeros());
    let rigid = match block.surface() {
        Some(surface) => (lanes.load(&surface.coefficients[1]) + lanes.load(&surface.coefficients[2])).simd_eq(zero),
        None => zero.simd_eq(zero),
    };
    for (point, held) in block.points[..block.points_used.min(4)].iter().zip(&mut held.points) {
        let gap = lanes.load(&point.gap) + point.at(lanes, normal_shift);
        let error = gap.simd_gt(zero).select(gap, lanes.max(gap * ERROR_SHARE, lanes.splat(-most)));
        let before = if first { zero } else { lanes.load(held) };
        let after =
            lanes.only(rigid, lanes.max(before - lanes.load(&point.mass) * (point.at(lanes, pushed) + error), zero));
        lanes.store(held, after);
        pushed += point.effect(lanes, &block.response).scaled(after - before);
        change += point.row_times(lanes, after - before);
    }
    block.apply(lanes, motion, axes.normal_wrench(change));
}

#[inline(always)]
fn push_joint<S: Token>(lanes: Lanes<S>, block: &JointBlock, motion: &mut Motion<S>) {
    if block.layout.point {
        let error =
            motion.relative(lanes, &block.arms).0 + lanes.v3(&block.separation).scaled(lanes.splat(ERROR_SHARE));
        block.apply_at_point(lanes, motion, -(lanes.sym3(&block.point.mass) * error));
    }
    for row in &block.rows {
        let (jacobian, zero) = (row.jacobian(lanes), lanes.splat(0.0));
        let ([_, damping, compliance], [low, high]) = (lanes.load_all(&row.coefficients), lanes.load_all(&row.bounds));
        let push = -lanes.load(&row.mass) * (jacobian.dot(motion) + lanes.load(&row.error) * ERROR_SHARE);
        let allowed = (push.simd_gt(zero) & high.simd_gt(zero)) | (push.simd_lt(zero) & low.simd_lt(zero));
        let acts = (damping + compliance).simd_eq(zero) & allowed & !joint::is_slack(lanes, row);
        *motion = motion.plus(block.ends.effect(lanes, &jacobian), lanes.only(acts, push));
    }
}
