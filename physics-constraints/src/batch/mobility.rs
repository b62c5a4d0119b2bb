//! Telling the rows of a joint that can act from those that only rounding gives any mass.
//!
//! A row may repeat those before it, or lie along an axis that is locked for both bodies. What rounding leaves of it would get
//! a vast mass, and hold the bodies in a direction that is meant to be free.

use super::ldl::Ldl;
use super::{Jacobian, JointBlock};
use crate::lanes::prelude::*;

/// A row that keeps less than this share of its inverse mass when it is made orthogonal is redundant.
const REDUNDANT: f32 = 1e-9;
/// A row lies along locked axes if the square of its sine to them is under this.
pub(super) const ALIGNED: f32 = 1e-6;
/// A row that only turns does so if that sine is under this. A hinge that is set askew to its bodies' one free axis would
/// otherwise hold them by a lever so short that its forces are vast, and its give is the whole swing.
const ASKEW: f32 = 0.1;
/// In a row's effective mass, a locked axis counts as if it had this share of the others' inverse inertia.
const LOCKED_SHARE: f32 = 0.1;
/// In the point's, one counts as if it had this share of the inverse mass that the other axes and the arms give.
const LEVERED_SHARE: f32 = 0.02;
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
    /// The inverse mass that stands in for each locked axis of travel, in 1/kg.
    linear_stand_in: V3<S>,
    /// The square of [`ASKEW`], widened by the joint's error. A swing tilts the rows by that much, and none may catch hold midway.
    askew: Wide<S>,
}

impl<S: Token> Mobility<S> {
    #[inline(always)]
    pub fn of(lanes: Lanes<S>, block: &JointBlock) -> Self {
        let (first, second) = (block.ends.inverses(lanes, 0), block.ends.inverses(lanes, 1));
        let (linear, angular) = (first.0 + second.0, first.1.diagonal() + second.1.diagonal());
        let (zero, mut least) = (lanes.splat(0.0), linear.0[0]);
        for axis in 0..3 {
            least = lanes.min(lanes.min(linear.0[axis], angular.0[axis]), least);
        }
        // Unused lanes have no freedom at all, and need no test.
        let has_locks = (least.simd_eq(zero) & sum(linear + angular).simd_gt(zero)).any_true();
        let (mut linear_stand_in, mut misfit) = (lanes.zeros(), zero);
        if has_locks {
            linear_stand_in = where_locked(lanes, linear, sum(linear) * LEVERED_SHARE);
            for row in &block.rows[..block.layout.locked.into()] {
                misfit += lanes.load(&row.error) * lanes.load(&row.error);
            }
            misfit = lanes.min(misfit.sqrt(), lanes.splat(2.0 * ASKEW));
        }
        Self { lanes, linear, angular, has_locks, linear_stand_in, askew: (misfit + ASKEW) * (misfit + ASKEW) }
    }

    /// Factors the point's inverse effective mass.
    ///
    /// Along a locked axis the point can only hold the bodies' turning, which a hinge's rows hold too. Made orthogonal to it,
    /// those would be left with their rounding. So a slight inverse mass stands in for that axis.
    #[inline(always)]
    pub fn factor(&mut self, mut response: Sym3<S>) -> Ldl<S> {
        let (lanes, mut least) = (self.lanes, self.linear);
        for axis in 0..if self.has_locks { 3 } else { 0 } {
            let turning = response.0[axis];
            let is_levered =
                least.0[axis].simd_eq(lanes.splat(0.0)) & turning.simd_gt(sum(self.angular) * (NO_ARM * NO_ARM));
            let stand_in = lanes.only(is_levered, (turning + sum(self.linear)) * LEVERED_SHARE);
            self.linear_stand_in.0[axis] = stand_in;
            (least.0[axis], response.0[axis]) = (least.0[axis] + stand_in, turning + stand_in);
        }
        Ldl::new(lanes, response, least)
    }

    /// What a row must keep of its `whole` inverse mass to act. That is infinite along locked axes.
    #[inline(always)]
    pub fn least_left(&self, Jacobian { linear, angular }: &Jacobian<S>, whole: Wide<S>) -> Wide<S> {
        if !self.has_locks {
            return whole * REDUNDANT;
        }
        let linear = linear[0].times(linear[0]) + linear[1].times(linear[1]);
        let angular = angular[0].times(angular[0]) + angular[1].times(angular[1]);
        let aligned = sum(linear).simd_eq(self.lanes.splat(0.0)).select(self.askew, self.lanes.splat(ALIGNED));
        let openness = self.openness(linear, self.linear, aligned) + self.openness(angular, self.angular, aligned);
        openness.simd_lt(self.lanes.splat(0.0)).select(self.lanes.splat(f32::INFINITY), whole * REDUNDANT)
    }

    /// The same for a row that only turns, about the axis `given` and then about the `mixed` one.
    #[inline(always)]
    pub fn least_left_about(&self, given: V3<S>, mixed: V3<S>) -> Wide<S> {
        let squares = given.times(given);
        let least = (squares + mixed.times(mixed)).dot(self.angular) * REDUNDANT;
        if !self.has_locks {
            return least;
        }
        self.openness(squares, self.angular, self.askew)
            .simd_lt(self.lanes.splat(0.0))
            .select(self.lanes.splat(f32::INFINITY), least)
    }

    /// The inverse mass and the inverse inertia that stand in for each locked axis, if there is any.
    ///
    /// A hinge's two rows turn with it, so one may come near a locked axis. With the little freedom that is left to it, it would
    /// take the other's whole load on a vast impulse. This keeps each row to its part, as in damped least squares.
    #[inline(always)]
    pub fn stand_in(&self) -> Option<[V3<S>; 2]> {
        if !self.has_locks {
            return None;
        }
        Some([self.linear_stand_in, where_locked(self.lanes, self.angular, sum(self.angular) * LOCKED_SHARE)])
    }

    /// Below zero if a direction, given by the `squares` of its parts, lies along the axes that have no `freedom`.
    #[inline(always)]
    fn openness(&self, squares: V3<S>, freedom: V3<S>, aligned: Wide<S>) -> Wide<S> {
        let (lanes, mut openness) = (self.lanes, self.lanes.splat(0.0));
        for axis in 0..3 {
            let is_locked = freedom.0[axis].simd_eq(lanes.splat(0.0));
            openness += squares.0[axis] * is_locked.select(sum(freedom) * -aligned, freedom.0[axis]);
        }
        openness
    }
}

/// A `value` along each axis that has no `freedom`, and zero along the others.
#[inline(always)]
fn where_locked<S: Token>(lanes: Lanes<S>, V3([x, y, z]): V3<S>, value: Wide<S>) -> V3<S> {
    let zero = lanes.splat(0.0);
    V3([lanes.only(x.simd_eq(zero), value), lanes.only(y.simd_eq(zero), value), lanes.only(z.simd_eq(zero), value)])
}

#[inline(always)]
fn sum<S: Token>(V3([x, y, z]): V3<S>) -> Wide<S> {
    x + y + z
}
