//! Split impulses: the overlaps and errors that a step leaves are taken out of the positions, and add no speed.
//!
//! The velocities hold each gap only to first order, so what turns fast ends a little beyond its stop. The same rows
//! are solved once more for a displacement, with no friction.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::algebra::times;
use super::factor::unwhiten;
use super::rows::{BlockKind, Constraints, Sparse};
use crate::plan::{JointRow, Law};

/// An overlap of so many m or rad is left alone, so that what rests stays in touch.
const SLOP: f32 = 2e-5;
/// The share of the rest that is taken out in one substep, and the most in m/s or rad/s.
const SHARE: f32 = 0.8;
const FASTEST: f32 = 3.0;
/// No joint is shifted by more than this many m or rad at once. Beyond that, the rows' first order says little.
const LONGEST_SHIFT: f32 = 0.1;
/// How far a shift may pass a limit, in m or rad, since its few sweeps are not exact.
const LEEWAY: f32 = 5e-4;
/// The greatest factor by which a limit shortens the whole shift.
const MOST_SHORTENING: f32 = 4.0;
const SWEEPS: usize = 4;
/// The joints' own rows can always be met, so they get up to so many sweeps more, until one moves none by so many m or rad.
const JOINT_SWEEPS: usize = 60;
const SETTLED: f32 = 2e-5;
/// A substep is too long if its first half carries something this many m or rad past its stop. That happens where it is
/// longer than the last, which let the gap close.
const OVERSHOOT: f32 = 1e-3;

/// The least displacement along a row that has this gap. It is below zero where there is room.
#[inline(always)]
fn needed<S: Token>(lanes: Lanes<S>, step: f32, gap: Wide<S>) -> Wide<S> {
    let zero = lanes.splat(0.0);
    lanes.clamp((-gap - SLOP) * SHARE, zero, lanes.splat(FASTEST * step)) - lanes.max(gap, zero)
}

/// By what factor the first half of a substep, with this `travel` toward a stop, was too long for the gap that is left.
#[inline(always)]
fn overshoot<S: Token>(lanes: Lanes<S>, gap: Wide<S>, travel: Wide<S>) -> Wide<S> {
    travel / (lanes.max(travel + gap, lanes.splat(0.0)) + OVERSHOOT)
}

impl<S: Token> Pack<'_, S> {
    /// It uses up the constraints: their pulls and biases become displacements.
    #[inline(never)]
    pub(super) fn separate(&mut self) {
        stage!(self, {
            let (lanes, step, zero, none) = (self.lanes, self.step, self.lanes.splat(0.0), self.lanes.zeros());
            let Constraints { rows, blocks, row_order, block_order, dofs, entries, places, .. } = &mut self.constraints;
            row_order.retain(|&place| rows[place].gaps.is_some());
            block_order.retain(|&place| blocks[place].kind != BlockKind::Twist);
            let (mut is_needed, mut strain) = (zero.simd_lt(zero), zero);
            for row in rows.iter_mut() {
                let Some([below, above]) = row.gaps else { continue };
                let drift = row.old_speed * (step / 2.0);
                let own = lanes.max(overshoot(lanes, below, -drift), overshoot(lanes, above, drift));
                strain = lanes.max(lanes.only(row.is_active, own), strain);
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
                if !is_lock {
                    let own = overshoot(lanes, block.gaps.0[0], block.bias.0[0] * (-step / 2.0));
                    let is_past = block.is_active & block.gaps.0[0].simd_lt(zero);
                    strain = lanes.max(lanes.only(is_past, own), strain);
                }
                let least = needed(lanes, step, if is_lock { -gaps.norm() } else { gaps.0[0] });
                is_needed |= block.is_active & least.simd_gt(zero);
                block.bias = if is_lock { gaps.scaled(least * lanes.inverse(gaps.norm())) } else { V3([-least; 3]) };
                block.impulse = none;
            }
            if !is_needed.any_true() {
                return self.note_strain(strain);
            }

            let shifts = &mut self.shifts[..];
            // The contacts' rows come first.
            let contacts =
                row_order.len() - places.iter().flatten().filter(|&&place| rows[place].gaps.is_some()).count();
            for sweep in 0..SWEEPS + JOINT_SWEEPS {
                let (blocks_end, first_row) = if sweep < SWEEPS { (block_order.len(), 0) } else { (0, contacts) };
                let mut moved = zero;
                for &place in &block_order[..blocks_end] {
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
                for &place in &row_order[first_row..] {
                    let row = &mut rows[place];
                    let sparse = Sparse::<S, 1>::new(row.span, dofs, entries);
                    let trial = row.impulse - row.mass * sparse.dot(lanes, shifts)[0];
                    let impulse = lanes.max(trial + row.pulls[0], zero) + lanes.min(trial + row.pulls[1], zero);
                    let impulse = (is_needed & row.is_active).select(impulse, row.impulse);
                    moved = lanes.max((impulse - row.impulse).abs() * row.inverse_mass, moved);
                    sparse.push(shifts, [impulse - row.impulse]);
                    row.impulse = impulse;
                }
                if sweep + 1 >= SWEEPS {
                    is_needed &= moved.simd_gt(lanes.splat(SETTLED));
                    if !is_needed.any_true() {
                        break;
                    }
                }
            }
            unwhiten::<S>(self.plan, &self.lower, &self.scales, shifts);
            // The shift is shortened as a whole, which keeps the centre of mass. But a limit that the sweeps have left
            // unmet must not stall all the rest, so what would still pass one is cut from its own joints.
            let mut excess = lanes.splat(1.0);
            for shift in &*shifts {
                excess = lanes.max(shift.abs() * (1.0 / LONGEST_SHIFT), excess);
            }
            for row in &self.plan.rows {
                let Some([shift, room]) = self.room_for_shift(row) else { continue };
                excess = lanes.max(lanes.min(shift.abs() / room, lanes.splat(MOST_SHORTENING)), excess);
            }
            for shift in &mut self.shifts {
                *shift /= excess;
            }
            for row in &self.plan.rows {
                let Some([shift, room]) = self.room_for_shift(row) else { continue };
                let square: f32 = row.terms.iter().map(|term| term.weight * term.weight).sum();
                let beyond = (shift - lanes.clamp(shift, -room, room)) * (1.0 / square.max(f32::MIN_POSITIVE));
                for term in &row.terms {
                    self.shifts[term.dof] -= beyond * term.weight;
                }
            }
            self.note_strain(strain);
        })
    }

    /// Of a limit: the shift along it, and how large that may be.
    #[inline(always)]
    fn room_for_shift(&self, row: &JointRow) -> Option<[Wide<S>; 2]> {
        let Law::Limit([low, high]) = row.law else { return None };
        let [length, speed] = self.length(&row.terms, &self.estimate);
        let (next, shift) = (length + speed * self.step, self.length(&row.terms, &self.shifts)[1]);
        let room = shift.simd_gt(self.lanes.splat(0.0)).select(-next + high, next - low) + LEEWAY;
        Some([shift, self.lanes.max(room, self.lanes.splat(f32::MIN_POSITIVE))])
    }
}
