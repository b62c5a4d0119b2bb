//! Telling the rows of a joint that can act from those that only rounding gives any mass.
//!
//! A row may repeat those before it, or lie along an axis that is locked for both bodies. What rounding leaves of it would get
//! a vast mass, and hold the bodies in a direction that is meant to be free.

use super::ldl::Ldl;
use super::{Ends, Jacobian};
use crate::lanes::prelude::*;

/// A row that keeps less than this share of its inverse mass when it is made orthogonal is redundant.
const REDUNDANT: f32 = 1e-9;
/// Where the point holds the anchors along a locked axis it can take a whole freedom of turning, and what it leaves of a row
/// is then its own rounding. There the share is up to this.
const REDUNDANT_IF_PINNED: f32 = 2e-5;
/// But it stays this far under what is left of a row that swings a small body on a long arm.
const UNDER_SWING: f32 = 1e-2;
/// A row lies along locked axes if the square of its sine to them is under this.
pub(super) const ALIGNED: f32 = 1e-6;
/// In a row's effective mass, a locked axis counts as if it had this share of the others' inverse inertia.
const LOCKED_SHARE: f32 = 0.1;
/// An arm of under this many m is rounding.
const NO_ARM: f32 = 1e-5;

/// Along which of the world's axes a register's two bodies can move against each other.
pub(super) struct Mobility<S: Token> {
    lanes: Lanes<S>,
    /// The sums of their inverse masses, and of the diagonals of their inverse inertias.
    linear: V3<S>,
    angular: V3<S>,
    /// Whether any lane has a locked axis. If none has, the tests here change nothing.
    has_locks: bool,
    redundancy: Wide<S>,
}

impl<S: Token> Mobility<S> {
    #[inline(always)]
    pub fn of(lanes: Lanes<S>, ends: &Ends) -> Self {
        let (first, second) = (ends.inverses(lanes, 0), ends.inverses(lanes, 1));
        let (linear, angular) = (first.0 + second.0, first.1.diagonal() + second.1.diagonal());
        let (zero, mut least) = (lanes.splat(0.0), linear.0[0]);
        for axis in 0..3 {
            least = lanes.min(lanes.min(linear.0[axis], angular.0[axis]), least);
        }
        // Unused lanes have no freedom at all, and need no test.
        let has_locks = (least.simd_eq(zero) & sum(linear + angular).simd_gt(zero)).any_true();
        Self { lanes, linear, angular, has_locks, redundancy: lanes.splat(REDUNDANT) }
    }

    /// Factors the point's inverse effective mass. The rows come after it.
    #[inline(always)]
    pub fn factor(&mut self, response: Sym3<S>) -> Ldl<S> {
        let (lanes, zero) = (self.lanes, self.lanes.splat(0.0));
        let factors = Ldl::new(lanes, response, self.linear, sum(self.angular) * (NO_ARM * NO_ARM));
        if self.has_locks {
            let (mut is_pinned, mut slowest) = (zero.simd_lt(zero), sum(response.diagonal()));
            for axis in 0..3 {
                let is_locked = self.linear.0[axis].simd_eq(zero);
                is_pinned |= is_locked & factors.inverse_pivots[axis].simd_gt(zero);
                slowest = is_locked.select(slowest, lanes.min(self.linear.0[axis], slowest));
            }
            let swing = slowest * lanes.inverse(sum(response.diagonal()));
            let share = lanes.clamp(swing * UNDER_SWING, self.redundancy, lanes.splat(REDUNDANT_IF_PINNED));
            self.redundancy = is_pinned.select(share, self.redundancy);
        }
        factors
    }

    /// What a row must keep of its `whole` inverse mass to act. That is infinite along locked axes.
    #[inline(always)]
    pub fn least_left(&self, Jacobian { linear, angular }: &Jacobian<S>, whole: Wide<S>) -> Wide<S> {
        if !self.has_locks {
            return whole * self.redundancy;
        }
        let linear = linear[0].times(linear[0]) + linear[1].times(linear[1]);
        let angular = angular[0].times(angular[0]) + angular[1].times(angular[1]);
        let openness = self.openness(linear, self.linear) + self.openness(angular, self.angular);
        openness.simd_lt(self.lanes.splat(0.0)).select(self.lanes.splat(f32::INFINITY), whole * self.redundancy)
    }

    /// The same for a row that only turns, about the axis `given` and then about the `mixed` one.
    #[inline(always)]
    pub fn least_left_about(&self, given: V3<S>, mixed: V3<S>) -> Wide<S> {
        let squares = given.times(given);
        let least = (squares + mixed.times(mixed)).dot(self.angular) * self.redundancy;
        if !self.has_locks {
            return least;
        }
        self.openness(squares, self.angular)
            .simd_lt(self.lanes.splat(0.0))
            .select(self.lanes.splat(f32::INFINITY), least)
    }

    /// The inverse inertia that stands in for each locked axis, if there is any, in 1/(kg m²).
    ///
    /// A hinge's two rows turn with it, so one may come near a locked axis. With the little freedom that is left to it, it would
    /// take the other's whole load on a vast impulse. This keeps each row to its part, as in damped least squares.
    #[inline(always)]
    pub fn stand_in(&self) -> Option<V3<S>> {
        if !self.has_locks {
            return None;
        }
        let (lanes, zero, V3([x, y, z])) = (self.lanes, self.lanes.splat(0.0), self.angular);
        let share = sum(self.angular) * LOCKED_SHARE;
        Some(V3([
            lanes.only(x.simd_eq(zero), share),
            lanes.only(y.simd_eq(zero), share),
            lanes.only(z.simd_eq(zero), share),
        ]))
    }

    /// Below zero if a direction, given by the `squares` of its parts, lies along the axes that have no `freedom`.
    #[inline(always)]
    fn openness(&self, squares: V3<S>, freedom: V3<S>) -> Wide<S> {
        let (lanes, mut openness) = (self.lanes, self.lanes.splat(0.0));
        for axis in 0..3 {
            let is_locked = freedom.0[axis].simd_eq(lanes.splat(0.0));
            openness += squares.0[axis] * is_locked.select(sum(freedom) * -ALIGNED, freedom.0[axis]);
        }
        openness
    }
}

#[inline(always)]
fn sum<S: Token>(V3([x, y, z]): V3<S>) -> Wide<S> {
    x + y + z
}
