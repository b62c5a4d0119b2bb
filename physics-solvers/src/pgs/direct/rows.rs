//! The rows that have bounds, copied out of the lanes: those of patches, limits, friction and motors with a cap.

use std::ops::Range;

use super::friction::Friction;
use super::linear::LinearBlock;
use super::six::Six;
use crate::blocks::prelude::*;
use crate::blocks::{JointBlock, lane_of};

/// Where a patch, or a joint that has bounded rows, is in the lanes, in the matrix and among the rows.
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
    pub rows: Range<usize>,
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

impl Constraint {
    #[inline(always)]
    pub fn read_jacobians(&self, block: &JointBlock, rows: &mut [Row]) {
        for row in rows {
            let Some(single) = block.single(row.number.into()) else { continue };
            for side in 0..2 {
                let [linear, angular] =
                    [&single.linear[side], &single.angular[side]].map(|part| lane_of(part, self.lane));
                row.jacobian[side] = Six::of(linear.into(), angular.into());
            }
        }
    }

    #[inline(always)]
    pub fn read_terms(&mut self, block: &JointBlock, lanes: &LinearBlock, substep: f32, rows: &mut [Row]) {
        let at = |column: &Column| f64::from(column.0[self.lane]);
        for row in rows {
            let Some(single) = block.single(row.number.into()) else { continue };
            let [bias, compliance, weight] = &lanes.rows[usize::from(row.number)].terms;
            (row.bias, row.compliance, row.weight) = (at(bias), at(compliance), at(weight));
            (row.impulse, row.curvature) = (at(&single.impulse), at(&single.curvature));
            row.rigid = at(&single.coefficients[2]) == 0.0;
            row.bounds = [0, 1].map(|end| f64::from(single.bounds[end].0[self.lane] * substep));
        }
        self.linear_load = at(&lanes.measure);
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
