//! One joint of a block at a time, as plain rows: for the solvers that do not work in lanes.
//!
//! Rows are numbered with the point's three first, if there is one.

use super::{JointBlock, RowColumns};
use crate::lanes::Column;
use physics_core::Vector;

/// One lane of three columns.
#[inline]
pub fn lane_of(columns: &[Column; 3], lane: usize) -> Vector {
    Vector::new(columns[0].0[lane], columns[1].0[lane], columns[2].0[lane])
}

impl RowColumns {
    /// Whether one lane's row is rigid, and has an error that its bounds let it push against.
    #[inline]
    pub fn is_holding(&self, lane: usize) -> bool {
        let (error, [low, high]) = (self.error.0[lane], self.bounds.each_ref().map(|bound| bound.0[lane]));
        self.coefficients[1].0[lane] + self.coefficients[2].0[lane] == 0.0
            && if error > 0.0 { low < 0.0 } else { high > 0.0 }
    }
}

impl JointBlock {
    /// The row with this number, unless it is one of the point's.
    #[inline]
    pub fn single(&self, row: usize) -> Option<&RowColumns> {
        self.rows.get(row.wrapping_sub(3 * usize::from(self.layout.point)))
    }

    /// One body's part of a row's Jacobian: linear, then angular.
    #[inline]
    pub fn jacobian_of(&self, lane: usize, row: usize, side: usize) -> [f32; 6] {
        let (linear, angular) = match self.single(row) {
            Some(single) if self.is_condensed => {
                (Vector::zeros(), lane_of(&single.angular[1], lane) * [-1.0, 1.0][side])
            }
            Some(single) => (lane_of(&single.linear[side], lane), lane_of(&single.angular[side], lane)),
            None => {
                let direction = Vector::ith(row, [-1.0, 1.0][side]);
                (direction, lane_of(&self.arms[side], lane).cross(&direction))
            }
        };
        [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
    }

    /// A row's errors.
    #[inline]
    pub fn error(&self, row: usize) -> &Column {
        self.single(row).map_or_else(|| &self.separation[row], |single| &single.error)
    }

    /// A row's curvatures.
    #[inline]
    pub fn curvature(&self, row: usize) -> &Column {
        self.single(row).map_or_else(|| &self.point.curvature[row], |single| &single.curvature)
    }

    /// A row's impulses.
    #[inline]
    pub fn impulse(&self, row: usize) -> &Column {
        self.single(row).map_or_else(|| &self.point.impulse[row], |single| &single.impulse)
    }

    /// A row's impulses.
    #[inline]
    pub fn impulse_mut(&mut self, row: usize) -> &mut Column {
        match self.rows.get_mut(row.wrapping_sub(3 * usize::from(self.layout.point))) {
            Some(single) => &mut single.impulse,
            None => &mut self.point.impulse[row],
        }
    }
}
