//! The split impulse: errors are taken out by push velocities that move the bodies and are then thrown away.

use super::ERROR_SHARE;
use crate::blocks::prelude::*;
use crate::blocks::{
    JointBlock, Layouts, MAX_PUSH_SPEED, Motion, NO_POINT, PatchBlock, SweepSoftness, Twist, contact, each_register,
    joint, sparse,
};
use crate::{Problem, Workers};

/// In m/s. One sweep carries a push only one joint further, so a faster one would open the next.
const JOINTED_PUSH_SPEED: f32 = 0.5;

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
    /// The overlap that is left alone, in m.
    allowed: Column,
    /// Whether any patch is deeper.
    is_deep: bool,
    /// What each point has pushed so far, in kg m.
    points: [Column; 4],
}

/// How a push takes errors out.
#[derive(Clone, Copy)]
struct Shares {
    contacts: f32,
    /// In m.
    most: f32,
    joints: f32,
}

/// Moves the bodies by a share of their errors.
pub fn push_apart(problem: &mut Problem<'_>, pushes: &mut Pushes, iterations: u32, workers: &Workers<'_>) {
    let layouts = &mut *problem.layouts;
    pushes.patches.clear();
    layouts.patches.fit(&mut pushes.patches);
    layouts.bodies.zeroed(&mut pushes.displacements);
    let shares = Shares { contacts: ERROR_SHARE, most: MAX_PUSH_SPEED * layouts.clock.substep, joints: ERROR_SHARE };
    push(layouts, pushes, shares, iterations, workers);
    // The errors that the push takes out must not be mistaken for curvature after the move.
    layouts.refresh_joints(false, workers);
}

/// At the end of a step, moves the bodies out of the overlap that no load explains: what they were created with, or what came
/// unforeseen. Through a soft contact that would take speed, which one relaxing sweep cannot get back out of a heap.
pub fn take_out_stale(problem: &mut Problem<'_>, pushes: &mut Pushes, softness: SweepSoftness, workers: &Workers<'_>) {
    let (layouts, simd) = (&mut *problem.layouts, workers.simd());
    if !layouts.patches.blocks().iter().any(|block| block.is_deep) {
        return;
    }
    pushes.patches.clear();
    layouts.patches.fit(&mut pushes.patches);
    layouts.patches.visit_with(&mut pushes.patches, workers, |blocks, held| {
        each_register!(simd, (blocks, held), |lanes, block, held| {
            let allowed = contact::explained_overlap(lanes, block, softness);
            let is_deep = (block.least_gap(lanes) - lanes.load(&block.preload)).simd_lt(-allowed);
            lanes.store(&mut held.allowed, is_deep.select(allowed, lanes.splat(NO_POINT)));
            held.is_deep |= is_deep.any_true();
        });
    });
    if pushes.patches.iter().any(|held| held.is_deep) {
        let speed = if problem.mixed { JOINTED_PUSH_SPEED } else { MAX_PUSH_SPEED };
        let shares = Shares { contacts: 0.5, most: speed * layouts.clock.span, joints: 0.0 };
        // The deep patches go first, so that one sweep lets their neighbours make room.
        let Pushes { displacements, patches: held } = &mut *pushes;
        layouts.bodies.zeroed(displacements);
        layouts.patches.sweep_with(held, displacements, workers, |blocks, held, displacements| {
            each_register!(simd, (blocks, held), |lanes, block, held| {
                if held.is_deep {
                    let mut motion = block.ends.read(lanes, displacements);
                    push_patch(lanes, block, held, &mut motion, shares, NO_POINT);
                    block.ends.write(lanes, displacements, motion);
                }
            });
        });
        push(layouts, pushes, shares, 1, workers);
    }
}

/// The pushes are solved as displacements.
fn push(layouts: &mut Layouts, pushes: &mut Pushes, shares: Shares, iterations: u32, workers: &Workers<'_>) {
    let Layouts { bodies, patches, joints, sparse, .. } = layouts;
    let (Pushes { displacements: pushes, patches: held }, simd) = (pushes, workers.simd());
    for _ in 0..iterations {
        patches.sweep_with(held, pushes, workers, |blocks, held, pushes| {
            each_register!(simd, (blocks, held), |lanes, block, held| {
                let mut motion = block.ends.read(lanes, pushes);
                push_patch(lanes, block, held, &mut motion, shares, f32::INFINITY);
                block.ends.write(lanes, pushes, motion);
            });
        });
        sparse::push(sparse, pushes, shares.joints);
        joints.sweep(pushes, workers, |blocks, pushes| {
            each_register!(simd, blocks, |lanes, block| {
                let mut motion = block.ends.read(lanes, pushes);
                push_joint(lanes, block, &mut motion, shares.joints);
                block.ends.write(lanes, pushes, motion);
            });
        });
    }
    bodies.displace(pushes, workers);
}

/// Only the patches that are allowed less overlap than `under` act.
#[inline(always)]
fn push_patch<S: Token>(
    lanes: Lanes<S>,
    block: &PatchBlock,
    held: &mut PatchPushes,
    motion: &mut Motion<S>,
    shares: Shares,
    under: f32,
) {
    let (axes, zero, normal_shift) = (block.axes(lanes), lanes.splat(0.0), lanes.v3(&block.normal_shift));
    let (mut pushed, mut change) = (axes.normal_motion(motion.relative(lanes, &block.arms)), lanes.zeros());
    let rigid = match block.surface() {
        Some(surface) => (lanes.load(&surface.coefficients[1]) + lanes.load(&surface.coefficients[2])).simd_eq(zero),
        None => zero.simd_eq(zero),
    };
    let allowed = lanes.load(&held.allowed);
    let rigid = rigid & allowed.simd_lt(lanes.splat(under));
    for (point, held) in block.points[..block.points_used.min(4)].iter().zip(&mut held.points) {
        let gap = lanes.load(&point.gap) + point.at(lanes, normal_shift);
        let error = gap
            .simd_gt(zero)
            .select(gap, lanes.clamp((gap + allowed) * shares.contacts, lanes.splat(-shares.most), zero));
        let before = lanes.load(held);
        let after =
            lanes.only(rigid, lanes.max(before - lanes.load(&point.mass) * (point.at(lanes, pushed) + error), zero));
        lanes.store(held, after);
        pushed += point.effect(lanes, &block.response).scaled(after - before);
        change += point.row_times(lanes, after - before);
    }
    block.apply(lanes, motion, axes.normal_wrench(change));
}

#[inline(always)]
fn push_joint<S: Token>(lanes: Lanes<S>, block: &JointBlock, motion: &mut Motion<S>, share: f32) {
    if block.layout.point {
        let error = motion.relative(lanes, &block.arms).0 + lanes.v3(&block.separation).scaled(lanes.splat(share));
        block.apply_at_point(lanes, motion, -(lanes.sym3(&block.point.mass) * error));
    }
    for row in &block.rows {
        let (jacobian, zero) = (row.jacobian(lanes), lanes.splat(0.0));
        let ([_, damping, compliance], [low, high]) = (lanes.load_all(&row.coefficients), lanes.load_all(&row.bounds));
        let push = -lanes.load(&row.mass) * (jacobian.dot(motion) + lanes.load(&row.error) * share);
        let allowed = (push.simd_gt(zero) & high.simd_gt(zero)) | (push.simd_lt(zero) & low.simd_lt(zero));
        let acts = (damping + compliance).simd_eq(zero) & allowed & !joint::is_slack(lanes, row);
        *motion = motion.plus(block.ends.effect(lanes, &jacobian), lanes.only(acts, push));
    }
}
