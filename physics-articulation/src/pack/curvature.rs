//! The curvature of equalities.
//!
//! An equality `C(q) = 0` is to hold at the next midpoint, `q½ + h v⁺`. To the second order that is
//! `J v⁺ + h/2 · J̇ v⁺ = 0`, as in SHAKE (Ryckaert, Ciccotti and Berendsen 1977). Without the second term, which is here
//! called the *bend*, a loop that turns by `θ` in a substep would lose `θ²` of its energy in each.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::algebra::{times, triple};
use crate::plan::Law;

/// A polynomial's value, its slope, and half of its second derivative.
#[inline(always)]
pub(super) fn polynomial<S: Token>(lanes: Lanes<S>, coefficients: &[f32; 5], at: Wide<S>) -> [Wide<S>; 3] {
    let [mut value, mut slope, mut bow] = [lanes.splat(0.0); 3];
    for &coefficient in coefficients.iter().rev() {
        (value, slope, bow) = (value * at + coefficient, slope * at + value, bow * at + slope);
    }
    [value, slope, bow]
}

impl<S: Token> Pack<'_, S> {
    /// Follows [`add_bias`](Self::add_bias), with its `share`. The first is before there are any rows.
    #[inline(never)]
    pub(super) fn bend_equalities(&mut self, share: Option<f32>) {
        stage!(self, {
            let (lanes, plan) = (self.lanes, self.plan);
            for (index, own) in plan.rows.iter().enumerate() {
                let Law::Follow { leader, rests, coefficients } = &own.law else { continue };
                let [lead, speed] = self.length(leader, &self.estimate);
                let bend = polynomial(lanes, coefficients, lead - rests[1])[2] * speed * speed * -self.step;
                let (Some(share), Some(place)) = (share, self.constraints.places[index]) else {
                    self.bends[index] = bend;
                    continue;
                };
                let (row, change) = (&mut self.constraints.rows[place], (bend - self.bends[index]) * share);
                self.bends[index] += change;
                row.bend_by(change);
            }
            for (index, lock) in plan.locks.iter().enumerate() {
                let mut ends = [lanes.zeros(); 2];
                for (side, node) in lock.nodes.into_iter().enumerate() {
                    let (own, spin) = (&self.accelerations[node], self.motions[node].angular);
                    let arm = self.placements[node].turn(&lock.frames[side].translation.vector);
                    ends[side] = if lock.is_angular { own.angular } else { own.at(arm) + spin.cross(spin.cross(arm)) };
                }
                let kept = &mut self.bends[plan.rows.len() + 3 * index..][..3];
                let mut bend = times(ends[1] - ends[0], self.step / 2.0);
                if let Some(share) = share {
                    let change = times(bend - triple(kept), share);
                    self.constraints.blocks[index].bias += change;
                    bend = triple(kept) + change;
                }
                kept.copy_from_slice(&bend.0);
            }
        })
    }
}
