//! A line search along the impulses of contacts, limits and equalities, which keeps them from doing work.
//!
//! Solved exactly, they do none. But in a wedge the rows nearly cancel, so their impulses `λ` are huge, and sweeps hardly
//! change them. What stopped a blow is then carried into the next substep, and flings the links apart.
//!
//! With `p = Σ g λ` for their whitened sum and `w` for the rows' final speeds, they add the kinetic energy
//! `λ · w − |p|² / 2`. One factor on all of them keeps each within its cone, and `1 − λ · w / |p|²` leaves the least energy.
//! It is below 1 where they do work, and above 1 where they have yet to take up a load.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::rows::{BlockKind, Constraints, Sparse};

/// The greatest factor. Where the impulses cancel, rounding could ask for any.
const MOST_GROWTH: f32 = 4.0;

impl<S: Token> Pack<'_, S> {
    /// Shrinks the impulses of the `solved` lanes where they do work, and grows those of the `unsettled` ones where stops
    /// give way. Returns the lanes in which they had added energy.
    #[inline(never)]
    pub(super) fn rescale_impulses(&mut self, solved: u64, unsettled: u64) -> u64 {
        stage!(self, {
            let (lanes, zero, one) = (self.lanes, self.lanes.splat(0.0), self.lanes.splat(1.0));
            let [mut work, square] = self.sum_impulses();
            let mut is_scaled = Mask::<S>::from_bitmask(lanes.token, solved) & work.simd_gt(zero);
            let gainful = (is_scaled & work.simd_gt(square * 0.5)).to_bitmask();
            if unsettled != 0 {
                // Friction, and gaps that close, take energy by right: they are no reason to grow.
                let lack = lanes.max(self.work_past_stops(), work);
                let is_short = Mask::<S>::from_bitmask(lanes.token, unsettled) & lack.simd_lt(zero);
                work = is_short.select(lack, work);
                is_scaled |= is_short;
            }
            if !is_scaled.any_true() {
                return 0;
            }

            let best = lanes.only(square.simd_gt(work), one - work * lanes.inverse(square));
            let scale = is_scaled.select(lanes.min(best, lanes.splat(MOST_GROWTH)), one);
            for block in &mut self.constraints.blocks {
                block.impulse = block.impulse.scaled(scale);
            }
            for row in &mut self.constraints.rows {
                if row.gaps.is_some() {
                    row.impulse *= scale;
                }
            }
            for (change, &part) in self.change.iter_mut().zip(&self.constraints.before) {
                *change -= lanes.only(is_scaled, part * (one - scale));
            }
            gainful
        })
    }

    /// Leaves `p` in the solver's scratch, and returns `λ · w` and `|p|²`.
    #[inline(always)]
    fn sum_impulses(&mut self) -> [Wide<S>; 2] {
        let Constraints { rows, blocks, row_order, block_order, dofs, entries, before: sum, .. } =
            &mut self.constraints;
        let [mut work, mut square] = [self.lanes.splat(0.0); 2];
        sum.fill(self.lanes.splat(0.0));
        for &place in &*block_order {
            let block = &blocks[place];
            work += block.impulse.dot(block.bias) - block.impulse.0[0] * block.allowance;
            Sparse::<S, 3>::new(block.span, dofs, entries).push(sum, block.impulse.0);
        }
        for &place in &*row_order {
            let row = &rows[place];
            if row.gaps.is_some() {
                work += row.impulse * row.old_speed;
                Sparse::<S, 1>::new(row.span, dofs, entries).push(sum, [row.impulse]);
            }
        }
        for (&part, &change) in sum.iter().zip(&self.change) {
            (work, square) = (work + part * change, square + part * part);
        }
        [work, square]
    }

    /// `λ · w` without friction, and with each speed taken from what its stop allows. It is below zero where stops give way.
    #[inline(always)]
    fn work_past_stops(&self) -> Wide<S> {
        let Constraints { rows, blocks, row_order, block_order, dofs, entries, .. } = &self.constraints;
        let (lanes, zero, mut work) = (self.lanes, self.lanes.splat(0.0), self.lanes.splat(0.0));
        for &place in block_order {
            let block = &blocks[place];
            if block.kind == BlockKind::Cone {
                let [change, ..] = Sparse::<S, 3>::new(block.span, dofs, entries).dot(lanes, &self.change);
                work += block.impulse.0[0] * (block.bias.0[0] + change);
            }
        }
        for &place in row_order {
            let row = &rows[place];
            if row.gaps.is_some() {
                let [change] = Sparse::<S, 1>::new(row.span, dofs, entries).dot(lanes, &self.change);
                let pull = row.impulse.simd_lt(zero).select(row.pulls[1], row.pulls[0]);
                work += lanes.only(!row.impulse.simd_eq(zero), row.impulse * (change - pull * row.inverse_mass));
            }
        }
        work
    }
}
