//! What a row that can only push or only pull has to remember of the start of a substep.
//!
//! - The impulse that stops two bodies is needed once. Left in the multiplier, it would be dealt again in the next
//!   substep and part them, and the row could not pull them back.
//! - For the same reason, an overlap that no load explains is not pushed out with speed. It is *stale*, and is left to
//!   [`Phase::Separate`].

use physics_solvers::blocks::prelude::*;

use crate::penalty::{Phase, Ramp, Row, Substep};

/// The overlap that is left where no load explains it, in tolerances.
const LEFT_OVERLAP: f32 = 0.25;

/// How a block of rows began a substep.
#[derive(Clone, Default)]
pub struct Onset {
    held: Column,
    /// `Jv`.
    speed: Column,
    /// The impulse that changes the speed by one in this substep. It is zero unless the row is rigid and one-sided.
    mass: Column,
    /// The part of the error that is stale.
    stale: Column,
}

impl Onset {
    /// Notes how a `row` begins, and returns the size of its stale error. To separate, the row is given that of the last
    /// solve as its whole error. So an island in which none was found does not move, whatever shares its batch.
    #[inline(always)]
    pub fn begin<S: Token>(&mut self, lanes: Lanes<S>, row: &mut Row<S>, ramp: Ramp<S>, substep: Substep) -> Wide<S> {
        let (zero, is_stop) = (lanes.splat(0.0), row.is_rigid(lanes) & row.is_one_sided(lanes));
        if substep.phase == Phase::Separate {
            row.error = row.is_slack(lanes).select(row.error, lanes.load(&self.stale));
            return zero;
        }
        let allowed = substep.explained(lanes, *row, ramp) + row.tolerance * LEFT_OVERLAP;
        let is_pressed = is_stop & !row.is_slack(lanes) & row.mass.simd_gt(zero);
        let stale = lanes.only(is_pressed, row.error - lanes.clamp(row.error, -allowed, allowed));
        lanes.store(&mut self.held, row.held);
        lanes.store(&mut self.speed, row.speed - row.offset);
        lanes.store(&mut self.mass, lanes.only(is_stop, row.mass * substep.share.recip()));
        lanes.store(&mut self.stale, stale);
        stale.abs()
    }

    /// What is left of the substep's `impulse` without the blow that brought the row to `speed`.
    #[inline(always)]
    pub fn lasting<S: Token>(&self, lanes: Lanes<S>, impulse: Wide<S>, speed: Wide<S>) -> Wide<S> {
        let (before, blow) = (lanes.load(&self.held), lanes.load(&self.mass) * (speed - lanes.load(&self.speed)));
        let left = lanes.clamp(impulse - blow, lanes.min(before, impulse), lanes.max(before, impulse));
        impulse.abs().simd_gt(before.abs()).select(left, impulse)
    }
}
