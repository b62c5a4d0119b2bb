//! The joints' rows that have no bounds. Newton's method meets them in its first step and need not look at them again, so
//! they stay in lanes: in `f32` for their terms, and in `f64` wherever they meet the matrix.
//!
//! Their two sides are kept in the order of the bodies' places. An end that cannot move has a spare place after the last.

use super::factor::Matrix;
use super::four::{Four, Quarter, cross, scatter};
use super::part::Part;
use super::six::{Block, Six, for_each_of_six};
use crate::blocks::JointBlock;
use crate::blocks::prelude::*;

/// There is a spare place, and a spare block beside the diagonal, for each lane of a [`Quarter`].
pub const SPARES: usize = 4;

/// One row of each joint in a block. The point's three come first.
#[derive(Clone, Default)]
pub struct RowLanes {
    /// The bias, the compliance and the weight, which bounded rows take from here too.
    pub terms: [Column; 3],
    /// 1 where it has no bounds, and else 0.
    pub is_linear: Column,
    pub any_linear: bool,
    /// Its weight `w` in the matrix, which is zero where it has bounds.
    pub factored: Column,
    /// The speed `r` that is to be taken out.
    pub residual: Column,
    /// The change of its impulse, `−w (r + J Δv)`.
    pub change: Column,
    /// The one that its bias reckons with.
    pub curvature: Column,
    /// By side: the linear part, and then the angular one. Not for the point.
    jacobian: [[[Column; 3]; 2]; 2],
}

#[derive(Clone, Default)]
pub struct LinearBlock {
    pub len: usize,
    pub has_point: bool,
    pub rows: Vec<RowLanes>,
    pub places: [[u32; BLOCK]; 2],
    /// The block of the matrix between the two bodies.
    pub beside: [u32; BLOCK],
    pub parts: [u32; BLOCK],
    /// −1 where the sides are the other way round than in the joint, and else 1.
    pub sense: Column,
    pub least_cfm: Column,
    /// A size for each joint on its way to its part, or back from there.
    pub measure: Column,
    /// Whether any joint is in a part that is being solved.
    pub is_chosen: bool,
    arms: [[Column; 3]; 2],
}

/// By side: a row's Jacobian, and then the same times its weight.
type Widened = [[[[f64; 4]; 6]; 2]; 2];

#[derive(Default)]
pub struct Linear {
    /// One for each block of joints, and then some that are left over.
    pub blocks: Vec<LinearBlock>,
    pub count: usize,
    widened: Vec<Widened>,
}

impl LinearBlock {
    /// The rows that are linear in any lane, with their numbers.
    #[inline(always)]
    pub fn rows_mut(&mut self) -> impl Iterator<Item = (usize, &mut RowLanes)> {
        self.rows.iter_mut().enumerate().filter(|(_, row)| row.any_linear)
    }

    #[inline(always)]
    fn singles(&self) -> impl Iterator<Item = &RowLanes> {
        self.rows[3 * usize::from(self.has_point)..].iter().filter(|row| row.any_linear)
    }

    /// Copies the Jacobians, since they must stay those of the factor when the joints are refreshed.
    #[inline(always)]
    pub fn read_jacobians<S: Token>(&mut self, lanes: Lanes<S>, block: &JointBlock) {
        let swapped = lanes.load(&self.sense).simd_lt(lanes.splat(0.0));
        for side in 0..2 {
            let arm = lanes.v3(&block.arms[1 - side]).or(swapped, lanes.v3(&block.arms[side]));
            lanes.store_all(&mut self.arms[side], arm.0);
        }
        for (row, single) in self.rows[3 * usize::from(self.has_point)..].iter_mut().zip(&block.rows) {
            for side in 0..if row.any_linear { 2 } else { 0 } {
                for (to, from) in row.jacobian[side].iter_mut().zip([&single.linear, &single.angular]) {
                    lanes.store_all(to, lanes.v3(&from[1 - side]).or(swapped, lanes.v3(&from[side])).0);
                }
            }
        }
    }

    /// Adds the rows' `change` to their impulses, times a `share`.
    #[inline(always)]
    pub fn add_changes<S: Token>(&mut self, lanes: Lanes<S>, block: &mut JointBlock, share: Wide<S>) {
        for (number, row) in self.rows_mut() {
            let impulse = lanes.load(block.impulse(number));
            let acts = lanes.load(&row.factored).simd_gt(lanes.splat(0.0)) & share.simd_ne(lanes.splat(0.0));
            lanes.store(block.impulse_mut(number), acts.select(impulse + lanes.load(&row.change) * share, impulse));
        }
    }

    #[inline(always)]
    fn push<S: Token>(&self, quarter: Quarter<S>, sums: &mut [Six]) {
        let mut force = [quarter.zero(); 3];
        if self.has_point {
            let weight = quarter.load(&self.rows[0].factored) * quarter.load(&self.sense);
            for axis in 0..3 {
                force[axis] = weight * quarter.load(&self.rows[axis].residual);
            }
        }
        for side in 0..2 {
            let [x, y, z] = cross(quarter.v3(&self.arms[side]), force);
            let mut sum = [force[0], force[1], force[2], x, y, z];
            for row in self.singles() {
                let impulse = quarter.load(&row.factored) * quarter.load(&row.residual);
                for_each_of_six!(part => sum[part] -= quarter.load(&row.jacobian[side][part / 3][part % 3]) * impulse);
            }
            scatter(quarter.records(sums, &self.places[side]), &sum, 0);
            force = [-force[0], -force[1], -force[2]];
        }
    }

    #[inline(always)]
    fn follow<S: Token>(&mut self, quarter: Quarter<S>, changes: &[Six]) {
        let ends = [quarter.gather(changes, &self.places[0]), quarter.gather(changes, &self.places[1])];
        let (point, singles) = self.rows.split_at_mut(3 * usize::from(self.has_point));
        if let [_, _, _] = point {
            let first = cross([ends[0][3], ends[0][4], ends[0][5]], quarter.v3(&self.arms[0]));
            let second = cross([ends[1][3], ends[1][4], ends[1][5]], quarter.v3(&self.arms[1]));
            for axis in 0..3 {
                let speed = (ends[1][axis] + second[axis]) - (ends[0][axis] + first[axis]);
                point[axis].follow(quarter, speed * quarter.load(&self.sense));
            }
        }
        for row in singles.iter_mut().filter(|row| row.any_linear) {
            let mut speeds = [quarter.zero(); 2];
            for_each_of_six!(part => for side in 0..2 {
                speeds[side] += quarter.load(&row.jacobian[side][part / 3][part % 3]) * ends[side][part];
            });
            row.follow(quarter, speeds[0] + speeds[1]);
        }
    }

    #[inline(always)]
    fn assemble<S: Token>(&self, quarter: Quarter<S>, matrix: &mut Matrix, widened: &mut [Widened]) {
        let mut count = 0;
        for (row, wide) in self.singles().zip(&mut *widened) {
            let weight = quarter.load(&row.factored);
            for (wide, jacobian) in wide.iter_mut().zip(&row.jacobian) {
                for_each_of_six!(part => {
                    let entry = quarter.load(&jacobian[part / 3][part % 3]);
                    entry.store_slice(&mut wide[0][part]);
                    (entry * weight).store_slice(&mut wide[1][part]);
                });
            }
            count += 1;
        }
        let weight = if self.has_point { quarter.load(&self.rows[0].factored) } else { quarter.zero() };
        for side in 0..2 {
            let blocks = quarter.records(&mut matrix.diagonal, &self.places[side]);
            self.add_products::<S, true>(quarter, blocks, weight, &widened[..count], [side; 2]);
        }
        let blocks = quarter.records(&mut matrix.beside, &self.beside);
        self.add_products::<S, false>(quarter, blocks, -weight, &widened[..count], [0, 1]);
    }

    /// Adds `Σ w Jᵀ J` between two sides. With the arms `a` and `b`, the point's part of that is
    /// `w [1, −[b]×; [a]×, (a · b) − b aᵀ]`. Of a block on the diagonal, only the upper triangle is used.
    #[inline(always)]
    fn add_products<S: Token, const UPPER: bool>(
        &self,
        quarter: Quarter<S>,
        [first, second, third, fourth]: [&mut Block; 4],
        weight: Four<S>,
        singles: &[Widened],
        [left, right]: [usize; 2],
    ) {
        let (zero, a, b) = (quarter.zero(), quarter.v3(&self.arms[left]), quarter.v3(&self.arms[right]));
        let (wa, wb) = ([a[0] * weight, a[1] * weight, a[2] * weight], [b[0] * weight, b[1] * weight, b[2] * weight]);
        let along = [wa[0] * b[0], wa[1] * b[1], wa[2] * b[2]];
        for_each_of_six!(row => {
            let mut sums = match row {
                0 => [weight, zero, zero, zero, wb[2], -wb[1]],
                1 => [zero, weight, zero, -wb[2], zero, wb[0]],
                2 => [zero, zero, weight, wb[1], -wb[0], zero],
                3 => [zero, -wa[2], wa[1], along[1] + along[2], -(b[0] * wa[1]), -(b[0] * wa[2])],
                4 => [wa[2], zero, -wa[0], -(b[1] * wa[0]), along[0] + along[2], -(b[1] * wa[2])],
                _ => [-wa[1], wa[0], zero, -(b[2] * wa[0]), -(b[2] * wa[1]), along[0] + along[1]],
            };
            for single in singles {
                let scale = Four::from_slice(quarter.token, &single[left][1][row]);
                for_each_of_six!(column => if !UPPER || column >= row {
                    sums[column] += Four::from_slice(quarter.token, &single[right][0][column]) * scale;
                });
            }
            scatter([&mut first[row], &mut second[row], &mut third[row], &mut fourth[row]], &sums, if UPPER { row } else { 0 });
        });
    }
}

impl RowLanes {
    #[inline(always)]
    fn follow<S: Token>(&mut self, quarter: Quarter<S>, speed: Four<S>) {
        let change = -(quarter.load(&self.factored) * (quarter.load(&self.residual) + speed));
        quarter.store(&mut self.change, change);
    }
}

impl Linear {
    #[inline(always)]
    pub fn in_use(&mut self) -> &mut [LinearBlock] {
        &mut self.blocks[..self.count]
    }

    /// Raises each part's `measure` to those of its joints.
    pub fn report(&self, parts: &mut [Part]) {
        for block in self.blocks[..self.count].iter().filter(|block| block.is_chosen) {
            for (&part, &measure) in block.parts.iter().zip(&block.measure.0).take(block.len) {
                let most = &mut parts[part as usize].measure;
                *most = if measure > *most { measure } else { *most };
            }
        }
    }

    /// Gives each joint the `measure` that its part asks for. The blocks in which any is not zero are chosen.
    pub fn choose(&mut self, parts: &[Part], measure: impl Fn(&Part) -> f32) {
        for block in self.in_use() {
            block.measure = Column::default();
            for (&part, own) in block.parts.iter().zip(&mut block.measure.0).take(block.len) {
                *own = measure(&parts[part as usize]);
            }
            block.is_chosen = block.measure.0.iter().fold(false, |any, &own| any | (own != 0.0));
        }
    }

    /// Adds the impulses `−w r` of the chosen blocks to their bodies' `sums`.
    #[inline(never)]
    pub fn push<S: Token>(&self, token: S, sums: &mut [Six]) {
        token.vectorize(
            #[inline(always)]
            || {
                for block in self.blocks[..self.count].iter().filter(|block| block.is_chosen) {
                    for quarter in Quarter::covering(token, block.len) {
                        block.push(quarter, sums);
                    }
                }
            },
        );
        sums.iter_mut().rev().take(SPARES).for_each(|spare| *spare = Six::default());
    }

    /// Finds the `change` of each row in the chosen blocks, from those of the bodies' velocities.
    #[inline(never)]
    pub fn follow<S: Token>(&mut self, token: S, changes: &[Six]) {
        token.vectorize(
            #[inline(always)]
            || {
                for block in self.in_use().iter_mut().filter(|block| block.is_chosen) {
                    for quarter in Quarter::covering(token, block.len) {
                        block.follow(quarter, changes);
                    }
                }
            },
        );
    }

    /// Adds every row's `w Jᵀ J` to the matrix.
    #[inline(never)]
    pub fn assemble<S: Token>(&mut self, token: S, matrix: &mut Matrix) {
        let Self { blocks, count, widened } = self;
        token.vectorize(
            #[inline(always)]
            || {
                for block in &blocks[..*count] {
                    widened.resize(block.rows.len().max(widened.len()), Widened::default());
                    for quarter in Quarter::covering(token, block.len) {
                        block.assemble(quarter, matrix, widened);
                    }
                }
            },
        );
    }
}
