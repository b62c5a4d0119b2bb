//! Motors, brakes and joint friction as constraints of position, whose target moves on (Müller et al. 2020).
//!
//! With no warm start, one sweep leaves a chain's rows short of their speeds, and a loaded brake would creep. So each row keeps
//! its *slip*, the distance by which it has missed, and makes that up. It lies in the row's `curvature`, which XPBD does not need.

use crate::blocks::prelude::*;
use crate::blocks::{JointBlock, MAX_PUSH_SPEED, RowColumns};

/// Whether a row asks for a speed, and for nothing else.
#[inline(always)]
fn is_motor<S: Token>(lanes: Lanes<S>, row: &RowColumns) -> Mask<S> {
    let ([stiffness, damping, compliance], zero) = (lanes.load_all(&row.coefficients), lanes.splat(0.0));
    (stiffness + compliance).simd_eq(zero) & damping.simd_gt(zero)
}

/// The speed that would undo a motor's slip in a substep, in m/s or rad/s. It is zero for any other row.
#[inline(always)]
pub fn catching_up<S: Token>(lanes: Lanes<S>, row: &RowColumns, substep: f32) -> Wide<S> {
    lanes.only(is_motor(lanes, row), lanes.load(&row.curvature) * substep.recip())
}

/// Adds a substep at the corrected velocities to the motors' slips. One that gives all the force it may drags its target along.
#[inline(always)]
pub fn add_slips<S: Token>(lanes: Lanes<S>, block: &mut JointBlock, velocity: Shared<'_, 2>, substep: f32) {
    let most = lanes.splat(MAX_PUSH_SPEED * substep);
    for index in usize::from(block.layout.locked)..block.rows.len() {
        let acts = is_motor(lanes, &block.rows[index]);
        if !acts.any_true() {
            continue;
        }
        let speed = block.whole_jacobian(lanes, index).dot(&block.ends.read(lanes, velocity));
        let row = &mut block.rows[index];
        let (before, impulse, [low, high]) =
            (lanes.load(&row.curvature), lanes.load(&row.impulse), lanes.load_all(&row.bounds));
        let after = lanes.clamp(before + (speed - lanes.load(&row.speed)) * substep, -most, most);
        let holds = impulse.simd_gt(low * substep) & impulse.simd_lt(high * substep);
        let kept = lanes.clamp(after, lanes.min(before, lanes.splat(0.0)), lanes.max(before, lanes.splat(0.0)));
        lanes.store(&mut row.curvature, acts.select(holds.select(after, kept), before));
    }
}
