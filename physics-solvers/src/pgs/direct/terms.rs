//! What the direct solve asks of each row of a joint: its bias, its compliance and its weight.

use super::linear::{LinearBlock, RowLanes};
use crate::blocks::prelude::*;
use crate::blocks::{JointBlock, Motion, SweepSoftness, joint};

/// Every row yields by this share of its own inverse mass.
pub const LEAST_CFM: f32 = 1e-7;
/// The least CFM where joints close a loop. Near a singular pose, stiffer rows would turn their rounding into motion.
pub const LOOP_CFM: f32 = 2e-5;
/// The same where only locked axes close one. These have no rounding of their own.
pub const LOCK_CFM: f32 = 4e-6;
/// The rate at which errors are taken out, per second. They are rare, and a jerk would set a chain whipping.
pub const BIAS_RATE: f32 = 30.0;
/// A further bias speed that is too slow to jerk anything, in m/s or rad/s. It is for loops, whose
/// motion near a singular pose hangs on the smallest errors.
const GENTLE: f32 = 0.02;
/// A row that cannot move meets that speed by yielding, with a force of `speed m / (CFM h)` for a substep `h`. That is kept to this
/// many m/s² of its mass `m`. Otherwise a straight bridge would close its gaps as a bowstring does, and shoot its load.
const GENTLE_PULL: f32 = 3e4;
/// Up to this many m or rad of an error is taken out by speed. That shows in the forces, so the rest is by displacement.
pub const SLIGHT: f32 = 5e-5;
/// What is over this many m or rad is taken out by speed again. Joints that are so far apart may contradict each other,
/// and only forces can settle on a compromise.
pub const WIDE: f32 = 0.01;
/// Such a row yields by a further share, which is its pull in a substep over this many m or rad. That keeps its force finite.
const STRAINED: f32 = 1.0;
/// Past this error in m or rad it is an ordinary spring, so that no load can pull it apart for good.
const WIDE_OPEN: f32 = 0.1;
/// The largest share of an error that is taken out in a substep.
pub const MOST_SHARE: f32 = 0.5;

impl LinearBlock {
    /// Writes the terms of all rows, and the residuals of the linear ones. The `measure` becomes the largest impulse that
    /// those hold. The weights are taken only if the matrix `is_new`.
    #[inline(always)]
    pub fn read_terms<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        block: &JointBlock,
        motion: Motion<S>,
        (softness, substep): (SweepSoftness, f32),
        is_new: bool,
    ) {
        write_terms(lanes, block, softness, substep, &self.least_cfm, &mut self.rows);
        let (zero, point) = (lanes.splat(0.0), motion.relative(lanes, &block.arms).0);
        let mut largest = zero;
        for (number, row) in self.rows_mut() {
            let ([bias, compliance, weight], is_linear) =
                (lanes.load_all(&row.terms), lanes.load(&row.is_linear).simd_gt(zero));
            let impulse = lanes.only(is_linear, lanes.load(block.impulse(number)));
            let residual = speed(lanes, block, number, &motion, point) + bias + compliance * impulse;
            lanes.store(&mut row.residual, lanes.only(is_linear, residual));
            lanes.store(&mut row.curvature, lanes.load(block.curvature(number)));
            if is_new {
                lanes.store(&mut row.factored, lanes.only(is_linear, weight));
            }
            largest = lanes.max(impulse.abs(), largest);
        }
        lanes.store(&mut self.measure, largest);
    }
}

/// `J v` of a row, where the anchors move apart at the velocity `point`.
#[inline(always)]
pub fn speed<S: Token>(
    lanes: Lanes<S>,
    block: &JointBlock,
    number: usize,
    motion: &Motion<S>,
    point: V3<S>,
) -> Wide<S> {
    match block.single(number) {
        Some(single) => single.jacobian(lanes).dot(motion),
        None => point.0[number],
    }
}

/// `least` is each joint's least CFM. `substep` is the time between poses, which the last sweep's softness overstates.
#[inline(always)]
fn write_terms<S: Token>(
    lanes: Lanes<S>,
    block: &JointBlock,
    softness: SweepSoftness,
    substep: f32,
    least: &Column,
    rows: &mut [RowLanes],
) {
    let (zero, one, least) = (lanes.splat(0.0), lanes.splat(1.0), lanes.load(least));
    let gentle = lanes.splat(GENTLE.min(GENTLE_PULL * LOOP_CFM * substep));
    let gentle = lanes.only(least.simd_gt(lanes.splat(LEAST_CFM)), gentle);
    let (point, singles) = rows.split_at_mut(rows.len() - block.rows.len());
    let (unbiased, pulls) =
        (SweepSoftness { bias_rate: 0.0, ..softness }, if softness.bias_rate > 0.0 { 1.0 } else { 0.0 });
    if block.layout.point {
        let (V3([x, y, z]), separation) = (lanes.sym3(&block.point.mass).diagonal(), lanes.v3(&block.separation));
        let (rate, strained) = bias_rate(lanes, separation.norm(), gentle, substep);
        let [compliance, weight] = compliance_and_weight(lanes, (x + y + z) / 3.0, least + strained, softness);
        let bias = joint::point_bias(lanes, block, unbiased) + separation.scaled(rate * pulls);
        for (own, bias) in point.iter_mut().zip(bias.0) {
            lanes.store_all(&mut own.terms, [bias, compliance, weight]);
        }
    }
    for (own, row) in singles.iter_mut().zip(&block.rows) {
        let (bias, scale, acts) = joint::row_terms(lanes, row, unbiased);
        let holds = (lanes.load(&row.coefficients[1]) + lanes.load(&row.coefficients[2])).simd_eq(zero)
            & !joint::is_slack(lanes, row);
        let error = lanes.only(holds, lanes.load(&row.error));
        let (rate, strained) = bias_rate(lanes, error.abs(), gentle, substep);
        let [compliance, weight] = compliance_and_weight(
            lanes,
            lanes.load(&row.mass),
            least + strained + (one / scale - 1.0),
            SweepSoftness { springs: softness.springs || row.is_rotor, ..softness },
        );
        lanes.store_all(&mut own.terms, [bias + error * rate * pulls, compliance, lanes.only(acts, weight)]);
    }
}

/// The share of an error of this size that speed takes out per second, and the CFM that comes with it.
#[inline(always)]
fn bias_rate<S: Token>(lanes: Lanes<S>, error: Wide<S>, gentle: Wide<S>, substep: f32) -> (Wide<S>, Wide<S>) {
    let rate = lanes.min(gentle * lanes.inverse(error) + BIAS_RATE, lanes.splat(MOST_SHARE / substep));
    let beyond = lanes.max(error - WIDE, lanes.splat(0.0));
    let speed = lanes.min((lanes.min(error, lanes.splat(SLIGHT)) + beyond) * rate, lanes.splat(joint::MAX_PULL_SPEED));
    (speed * lanes.inverse(error), lanes.min(beyond, lanes.splat(WIDE_OPEN)) * rate * (substep / STRAINED))
}

/// The compliance and the weight of a row that yields by the share `cfm` of its inverse mass.
#[inline(always)]
fn compliance_and_weight<S: Token>(
    lanes: Lanes<S>,
    mass: Wide<S>,
    cfm: Wide<S>,
    softness: SweepSoftness,
) -> [Wide<S>; 2] {
    // After the move nothing yields to its load, and the CFM only steadies the change.
    [if softness.springs { cfm * lanes.inverse(mass) } else { lanes.splat(0.0) }, mass / cfm]
}
