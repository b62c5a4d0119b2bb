//! The projection of a joint's rows (Catto, "Soft Constraints", GDC 2011).
//!
//! A row with Jacobian `J`, effective mass `m = 1 / (J M⁻¹ Jᵀ)`, error `C` and held impulse `λ` gets
//!
//! `λ' = clamp(s (λ − m (J v + β C + κ t − u)), low · h, high · h)`, and then `v' = v + M⁻¹ Jᵀ (λ' − λ)`.
//!
//! Here `β` is the bias rate, `s` the mass scale, `u` the target speed and `h` the substep. The curvature `κ` is the
//! part of `C̈` that comes from the path's bending, and `t` the time from the poses to the middle of the motion. The
//! point's three rows are one block, with a 3 × 3 effective mass and no bounds.

use physics_constraints::batch::{JointBlock, Motion, RowColumns};
use physics_constraints::lanes::prelude::*;

use super::{SweepSoftness, spring};

/// The fastest that a joint is pulled together, in m/s or rad/s.
pub const MAX_PULL_SPEED: f32 = 30.0;

/// Solves a register of joints against `motion`, and returns by how much that changed a row's speed.
#[inline(always)]
pub fn project<S: Token>(
    lanes: Lanes<S>,
    block: &mut JointBlock,
    motion: &mut Motion<S>,
    softness: SweepSoftness,
) -> Wide<S> {
    let mut residual = lanes.splat(0.0);
    if block.layout.point {
        let speed = motion.relative(lanes, &block.arms).0 + point_bias(lanes, block, softness);
        let before = lanes.v3(&block.point.impulse);
        let after = (before - lanes.sym3(&block.point.mass) * speed).scaled(lanes.splat(softness.mass_scale));
        lanes.store_all(&mut block.point.impulse, after.0);
        block.apply_at_point(lanes, motion, after - before);
        residual = speed.0[0].abs() + speed.0[1].abs() + speed.0[2].abs();
    }
    for row in &mut block.rows {
        let jacobian = row.jacobian(lanes);
        let (before, mass) = (lanes.load(&row.impulse), lanes.load(&row.mass));
        let (bias, scale, acts) = row_terms(lanes, row, softness);
        let wanted = scale * (before - mass * (jacobian.dot(motion) + bias));
        let after = bounded(lanes, row, acts.select(wanted, before), softness.substep);
        lanes.store(&mut row.impulse, after);
        *motion = motion.plus(block.ends.effect(lanes, &jacobian), after - before);
        residual = lanes.max((after - before).abs() * lanes.inverse(mass), residual);
    }
    residual
}

/// What is added to the anchors' relative velocity to make the point's residual.
#[inline(always)]
pub fn point_bias<S: Token>(lanes: Lanes<S>, block: &JointBlock, softness: SweepSoftness) -> V3<S> {
    let bend = lanes.v3(&block.point.curvature).scaled(lanes.splat(softness.lead));
    if softness.bias_rate == 0.0 {
        return bend;
    }
    let separation = lanes.v3(&block.separation);
    bend + separation
        .scaled(lanes.min(lanes.splat(MAX_PULL_SPEED) / separation.norm(), lanes.splat(softness.bias_rate)))
}

/// What is added to a row's speed to make its residual, its scale, and whether it takes part in this sweep.
#[inline(always)]
pub fn row_terms<S: Token>(lanes: Lanes<S>, row: &RowColumns, softness: SweepSoftness) -> (Wide<S>, Wide<S>, Mask<S>) {
    let (zero, one, most) = (lanes.splat(0.0), lanes.splat(1.0), lanes.splat(MAX_PULL_SPEED));
    if row.is_rotor {
        let scale = one / (lanes.load(&row.mass) * lanes.load(&row.inverse_armature) + 1.0);
        return (-lanes.load(&row.speed), scale, zero.simd_eq(zero));
    }
    let (error, coefficients) = (lanes.load(&row.error), lanes.load_all(&row.coefficients));
    let (rigid, slack) = ((coefficients[1] + coefficients[2]).simd_eq(zero), is_slack(lanes, row));
    let firm = slack.select(error / softness.substep, lanes.clamp(error * softness.bias_rate, -most, most));
    let (sprung, yielding) = spring(lanes, coefficients, lanes.load(&row.mass), error, softness.substep);
    let bias = rigid.select(firm, sprung) + (lanes.load(&row.curvature) * softness.lead - lanes.load(&row.speed));
    let scale = rigid.select(slack.select(one, lanes.splat(softness.mass_scale)), yielding);
    let motor = (coefficients[0] + coefficients[2]).simd_eq(zero);
    (bias, scale, if softness.springs { zero.simd_eq(zero) } else { rigid | motor })
}

/// Whether a row that can only push or only pull has room to move.
#[inline(always)]
pub fn is_slack<S: Token>(lanes: Lanes<S>, row: &RowColumns) -> Mask<S> {
    let (zero, error, [low, high]) = (lanes.splat(0.0), lanes.load(&row.error), lanes.load_all(&row.bounds));
    (low.simd_eq(zero) & error.simd_gt(zero)) | (high.simd_eq(zero) & error.simd_lt(zero))
}

/// `impulse`, held to the row's bounds. A row that nothing can move holds none.
#[inline(always)]
pub fn bounded<S: Token>(lanes: Lanes<S>, row: &RowColumns, impulse: Wide<S>, substep: f32) -> Wide<S> {
    let [low, high] = lanes.load_all(&row.bounds);
    lanes.only(lanes.load(&row.mass).simd_gt(lanes.splat(0.0)), lanes.clamp(impulse, low * substep, high * substep))
}

/// How many sweeps the joints of a block get, where the solver's own number is `usual`.
#[inline(always)]
pub fn sweeps_of(block: &JointBlock, usual: u32) -> u32 {
    if block.layout.iterations == 0 { usual } else { block.layout.iterations.into() }
}
