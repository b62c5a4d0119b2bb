//! Split impulses: the overlaps and errors that a step leaves are taken out of the positions, and add no speed.
//!
//! The velocities hold each gap only to first order, so what turns fast ends a little beyond its stop. The same rows
//! are solved once more for a displacement, with no friction.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::algebra::times;
use super::factor::unwhiten;
use super::rows::{BlockKind, Constraints, Sparse};
use crate::plan::Law;

/// An overlap of so many m or rad is left alone, so that what rests stays in touch.
const SLOP: f32 = 2e-5;
/// The share of the rest that is taken out in one substep, and the most in m/s or rad/s.
const SHARE: f32 = 0.8;
const FASTEST: f32 = 3.0;
/// No joint is shifted by more than this many m or rad at once. Beyond that, the rows' first order says little.
const LONGEST_SHIFT: f32 = 0.1;
/// How far a shift may pass a limit, in m or rad, since its few sweeps are not exact.
const LEEWAY: f32 = 5e-4;
const SWEEPS: usize = 4;

/// The least displacement along a row that has this gap. It is below zero where there is room.
#[inline(always)]
fn needed<S: Token>(lanes: Lanes<S>, step: f32, gap: Wide<S>) -> Wide<S> {
    let zero = lanes.splat(0.0);
    lanes.clamp((-gap - SLOP) * SHARE, zero, lanes.splat(FASTEST * step)) - lanes.max(gap, zero)
}

impl<S: Token> Pack<'_, S> {
    /// It uses up the constraints: their pulls and biases become displacements.
    #[inline(never)]
    pub(super) fn separate(&mut self) {
        stage!(self, {
            let (lanes, step, zero, none) = (self.lanes, self.step, self.lanes.splat(0.0), self.lanes.zeros());
            let Constraints { rows, blocks, row_order, block_order, dofs, entries, .. } = &mut self.constraints;
            row_order.retain(|&place| rows[place].gaps.is_some());
            block_order.retain(|&place| blocks[place].kind != BlockKind::Twist);
            let mut is_needed = zero.simd_lt(zero);
            for row in rows.iter_mut() {
                let Some([below, above]) = row.gaps else { continue };
                let travel =
                    (row.old_speed + Sparse::<S, 1>::new(row.span, dofs, entries).dot(lanes, &self.change)[0]) * step;
                let [least, most] = [needed(lanes, step, below + travel), -needed(lanes, step, above - travel)];
                is_needed |= row.is_active & (least.simd_gt(zero) | most.simd_lt(zero));
                (row.impulse, row.pulls) = (zero, [least * row.mass, most * row.mass]);
            }
            for &place in &*block_order {
                let block = &mut blocks[place];
                let speed = block.bias + V3(Sparse::<S, 3>::new(block.span, dofs, entries).dot(lanes, &self.change));
                let gaps = block.gaps + times(speed, step);
                let is_lock = block.kind == BlockKind::Lock;
                let least = needed(lanes, step, if is_lock { -gaps.norm() } else { gaps.0[0] });
                is_needed |= block.is_active & least.simd_gt(zero);
                block.bias = if is_lock { gaps.scaled(least * lanes.inverse(gaps.norm())) } else { V3([-least; 3]) };
                block.impulse = none;
            }
            if !is_needed.any_true() {
                return;
            }

            let shifts = &mut self.shifts[..];
            for _ in 0..SWEEPS {
                for &place in &*block_order {
                    let block = &mut blocks[place];
                    let sparse = Sparse::<S, 3>::new(block.span, dofs, entries);
                    let excess = block.bias + V3(sparse.dot(lanes, shifts));
                    let impulse = match block.kind {
                        BlockKind::Lock => block.impulse - block.mass * excess,
                        _ => {
                            V3([lanes.max(block.impulse.0[0] - excess.0[0] * block.split_masses[0], zero), zero, zero])
                        }
                    };
                    let impulse = impulse.or(is_needed & block.is_active, none);
                    sparse.push(shifts, (impulse - block.impulse).0);
                    block.impulse = impulse;
                }
                for &place in &*row_order {
                    let row = &mut rows[place];
                    let sparse = Sparse::<S, 1>::new(row.span, dofs, entries);
                    let trial = row.impulse - row.mass * sparse.dot(lanes, shifts)[0];
                    let impulse = lanes.max(trial + row.pulls[0], zero) + lanes.min(trial + row.pulls[1], zero);
                    let impulse = lanes.only(is_needed & row.is_active, impulse);
                    sparse.push(shifts, [impulse - row.impulse]);
                    row.impulse = impulse;
                }
            }
            unwhiten::<S>(self.plan, &self.lower, &self.scales, shifts);
            // The shift is shortened as a whole, which keeps the centre of mass. So an overlap that cannot be undone
            // within the joints' ranges stays.
            let mut excess = lanes.splat(1.0);
            for shift in &*shifts {
                excess = lanes.max(shift.abs() * (1.0 / LONGEST_SHIFT), excess);
            }
            for row in &self.plan.rows {
                let Law::Limit([low, high]) = row.law else { continue };
                let [length, speed] = self.length(&row.terms, &self.estimate);
                let (next, shift) = (length + speed * step, self.length(&row.terms, &self.shifts)[1]);
                let room = shift.simd_gt(zero).select(-next + high, next - low) + LEEWAY;
                excess = lanes.max(shift.abs() / lanes.max(room, lanes.splat(f32::MIN_POSITIVE)), excess);
            }
            for shift in &mut self.shifts {
                *shift /= excess;
            }
        })
    }
}
