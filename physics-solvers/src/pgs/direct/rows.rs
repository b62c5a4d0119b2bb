//! The joints' rows, copied out of the lanes.

use std::ops::Range;

use super::friction::Friction;
use super::six::Six;
use crate::blocks::prelude::*;
use crate::blocks::{JointBlock, SweepSoftness, joint, lane_of};

/// Every row yields by this share of its own inverse mass.
pub const LEAST_CFM: f32 = 1e-7;
/// The least CFM where joints close a loop. Near a singular pose, stiffer rows would turn their rounding into motion.
pub const LOOP_CFM: f32 = 2e-5;
/// The rate at which errors are taken out, per second. They are rare, and a jerk would set a chain whipping.
pub const BIAS_RATE: f32 = 30.0;
/// A further bias speed that is too slow to jerk anything, in m/s or rad/s. It is for loops, whose
/// motion near a singular pose hangs on the smallest errors.
const GENTLE: f32 = 0.02;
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

/// Where a joint or a patch is in the lanes, in the matrix and among the rows.
#[derive(Clone)]
pub struct Constraint {
    pub is_patch: bool,
    /// For a patch.
    pub friction: Friction,
    /// For a patch: the mass of all the bodies in its part, in kg.
    pub part_mass: f32,
    pub block: usize,
    pub lane: usize,
    pub slots: [usize; 2],
    pub places: [u32; 2],
    /// The block of the matrix between its bodies, if both are in it.
    pub beside: Option<usize>,
    /// The linear rows come first, and of those the locked ones. They have no bounds, so Newton's method meets them in its
    /// first step, and need not look at them again.
    pub rows: Range<usize>,
    pub first_bounded: usize,
    /// The largest impulse that a linear row held before the solve.
    pub linear_load: f64,
}

/// It asks that `J v + bias + compliance · impulse` be zero, unless its impulse is on a bound.
#[derive(Clone, Copy, Default)]
pub struct Row {
    pub jacobian: [Six; 2],
    pub bias: f64,
    pub compliance: f64,
    pub impulse: f64,
    pub bounds: [f64; 2],
    /// `1 / γ`, or zero if the row takes no part.
    pub weight: f64,
    /// Its weight in the factor, which is zero while it is on a bound.
    pub factored: f64,
    /// The one that its bias reckons with.
    pub curvature: f64,
    /// Whether it is no spring or damper.
    pub rigid: bool,
    /// Which of its joint's rows it is, with the point's three first.
    pub number: u8,
    /// The impulse that it had before the solve.
    pub held: f64,
    /// What it asks for at the present velocities, with that impulse.
    pub residual: f64,
    /// Where a step of Newton's method takes its impulse, and how much that step changes its speed.
    pub target: f64,
    pub slope: f64,
    /// Its weight in the next factor.
    pub next_weight: f64,
}

/// The bias, the compliance and the weight of one row of each joint in a block.
pub type Terms = [Column; 3];

impl Constraint {
    #[inline(always)]
    pub fn linear(&self) -> Range<usize> {
        self.rows.start..self.first_bounded
    }

    #[inline(always)]
    pub fn bounded(&self) -> Range<usize> {
        self.first_bounded..self.rows.end
    }

    #[inline(always)]
    pub fn read_jacobians(&mut self, block: &JointBlock, rows: &mut [Row]) {
        let (lane, first_single) = (self.lane, rows.len() - block.rows.len());
        if let [along_x, along_y, along_z] = &mut rows[..first_single] {
            for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
                let [x, y, z] = (lane_of(&block.arms[side], lane) * sign).into();
                along_x.jacobian[side] = Six::of([sign, 0.0, 0.0], [0.0, z, -y]);
                along_y.jacobian[side] = Six::of([0.0, sign, 0.0], [-z, 0.0, x]);
                along_z.jacobian[side] = Six::of([0.0, 0.0, sign], [y, -x, 0.0]);
            }
            [along_x.number, along_y.number, along_z.number] = [0, 1, 2];
        }
        let (mut linear, mut bounded) = (first_single, rows.len());
        for (number, single) in (first_single as u8..).zip(&block.rows) {
            let is_linear = single.bounds[0].0[lane] == f32::NEG_INFINITY && single.bounds[1].0[lane] == f32::INFINITY;
            (linear, bounded) = if is_linear { (linear + 1, bounded) } else { (linear, bounded - 1) };
            let row = &mut rows[if is_linear { linear - 1 } else { bounded }];
            for side in 0..2 {
                row.jacobian[side] =
                    Six::of(lane_of(&single.linear[side], lane).into(), lane_of(&single.angular[side], lane).into());
            }
            row.number = number;
        }
        self.first_bounded = self.rows.start + linear;
    }

    #[inline(always)]
    pub fn read_terms(&mut self, block: &JointBlock, terms: &[Terms], substep: f32, rows: &mut [Row]) {
        let at = |column: &Column| f64::from(column.0[self.lane]);
        for row in rows.iter_mut() {
            let number = usize::from(row.number);
            let [bias, compliance, weight] = &terms[number];
            (row.bias, row.compliance, row.weight) = (at(bias), at(compliance), at(weight));
            (row.impulse, row.curvature) = (at(block.impulse(number)), at(block.curvature(number)));
            (row.rigid, row.bounds) = match block.single(number) {
                Some(single) => (
                    at(&single.coefficients[2]) == 0.0,
                    [0, 1].map(|end| f64::from(single.bounds[end].0[self.lane] * substep)),
                ),
                None => (true, [f64::NEG_INFINITY, f64::INFINITY]),
            };
        }
        self.linear_load = rows[..self.linear().len()].iter().fold(0.0, |most, row| larger(row.impulse.abs(), most));
    }
}

/// `f64::max` without its care for NaN, which costs three instructions.
#[inline(always)]
pub fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// `least` is each joint's least CFM. `substep` is the time between poses, which the last sweep's softness overstates.
#[inline(always)]
pub fn write_terms<S: Token>(
    lanes: Lanes<S>,
    block: &JointBlock,
    softness: SweepSoftness,
    substep: f32,
    least: &Column,
    terms: &mut [Terms],
) {
    let (zero, one, least) = (lanes.splat(0.0), lanes.splat(1.0), lanes.load(least));
    let gentle = lanes.only(least.simd_gt(lanes.splat(LEAST_CFM)), lanes.splat(GENTLE));
    let (point, singles) = terms.split_at_mut(terms.len() - block.rows.len());
    let (unbiased, pulls) =
        (SweepSoftness { bias_rate: 0.0, ..softness }, if softness.bias_rate > 0.0 { 1.0 } else { 0.0 });
    if block.layout.point {
        let (V3([x, y, z]), separation) = (lanes.sym3(&block.point.mass).diagonal(), lanes.v3(&block.separation));
        let (rate, strained) = bias_rate(lanes, separation.norm(), gentle, substep);
        let [compliance, weight] = compliance_and_weight(lanes, (x + y + z) / 3.0, least + strained, softness);
        let bias = joint::point_bias(lanes, block, unbiased) + separation.scaled(rate * pulls);
        for (terms, bias) in point.iter_mut().zip(bias.0) {
            lanes.store_all(terms, [bias, compliance, weight]);
        }
    }
    for (terms, row) in singles.iter_mut().zip(&block.rows) {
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
        lanes.store_all(terms, [bias + error * rate * pulls, compliance, lanes.only(acts, weight)]);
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
