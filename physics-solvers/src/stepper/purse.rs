//! The extra work that one step may do, and how it is shared among the islands that claim some.
//!
//! The graver an error is, the more of the purse it may draw on. So in a busy world slight errors are let stand, and
//! work is left for the worst. Only joints that are coming apart may overdraw it, in proportion to their island's size, and
//! only a stack that would buckle, or a chain that would tear in a heap, gets more without it.

use super::survey::Island;

/// An error of this many tolerances may draw on the whole purse. A smaller one may draw on a part of it, in proportion to
/// its square.
pub const GRAVE: f32 = 12.0;
/// Any error may draw on this part of it, less twice the usual work.
const PETTY_PART: u32 = 10;
/// Once more than that is spent, islands aim at this share of the least error that would still be granted more.
const AIM: f32 = 0.7;
/// An island keeps its work until this many times the part that it may draw on is spent.
const KEEPING: f32 = 1.5;
/// A world whose usual work takes all of its budget still has this part of it for its hardest islands.
const RESERVE: u32 = 6;
/// Overlaps may draw only on this part, since they show less than a joint that comes apart.
const OVERLAP_RESERVE: u32 = 16;
/// The usual work counts this many times in the world's budget, so the larger a world is, the less it adds to a step.
const UPKEEP: u32 = 27;
/// An island that overdraws the purse takes back this many times its own usual work.
const OVERDRAFT: u32 = 6;
/// Each island that claims more work, past the first few, makes every island's share of the purse smaller, down to a least.
const FEW_CLAIMS: u32 = 12;
/// A budget over this has room for more claims in proportion, so that with the largest no island feels another.
const USUAL_BUDGET: u32 = 1 << 16;
const MOST_SHARES: u32 = 128;
/// From this many tolerances, an island's share grows with its error.
const PRESSING: f32 = 4.0;
/// The lanes that a small island leaves empty once it is solved apart from the others, as work. Others that are raised
/// too fill them.
const IDLE_LANES: u32 = 24;

/// All in units of work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purse {
    pub whole: u32,
    /// What of that an overlap may draw on.
    for_overlaps: u32,
    /// How much has been granted.
    pub spent: u32,
    /// The part that any error may draw on.
    petty_cash: u32,
    /// One island may take no more than one of this many shares for a slight error.
    shares: u32,
    /// The empty lanes that a raised island pays for.
    pub idle: u32,
}

impl Purse {
    pub fn new(world_budget: u32, islands: &[Island]) -> Self {
        let usual = islands.iter().fold(0u32, |sum, island| sum.saturating_add(island.work[0]));
        let left = world_budget.saturating_sub(usual.saturating_mul(UPKEEP));
        let [whole, for_overlaps] = [RESERVE, OVERLAP_RESERVE].map(|part| left.max(world_budget / part));
        let has_claim = |it: &&Island| it.effort.level > 0 || it.effort.mode > 0 || it.effort.wait > 0;
        let claims = islands.iter().filter(has_claim).count() as u32 / (world_budget / USUAL_BUDGET).max(1);
        Self {
            whole,
            for_overlaps,
            spent: 0,
            petty_cash: (whole / PETTY_PART).saturating_sub(usual.saturating_mul(2)),
            shares: (claims.saturating_sub(FEW_CLAIMS) * 3 / 2).clamp(1, MOST_SHARES),
            idle: IDLE_LANES / (1 + claims / FEW_CLAIMS),
        }
    }

    /// The work that an island with this error can be granted, in place of what it has.
    pub fn left(&self, island: &Island, error: f32) -> u32 {
        self.left_for(island, error, island.errors.of_joints())
    }

    fn left_for(&self, island: &Island, error: f32, in_joints: f32) -> u32 {
        let errors = &island.errors;
        let gravity = |own: f32| (own.max(errors.reported).min(error) / GRAVE).max(1.0);
        // No number of slight claims may keep the purse from joints whose gaps add up. A stronger mode does not yield, so
        // there those mean that it has lost track.
        let stretching = gravity(errors.stretch);
        let share =
            (self.whole / self.shares) as f32 * (error.min(GRAVE) / PRESSING).max(1.0) * stretching * stretching;
        let share = if island.effort.mode > 0 && stretching > 1.0 { u32::MAX } else { share as u32 };
        let overdraft = if gravity(errors.lasting) > 1.0 { overdraft(island) } else { 0 };
        self.part(error, in_joints).saturating_add(overdraft).saturating_sub(self.spent - island.paid).min(share)
    }

    /// What is not spent of the part for overlaps. A stack that would buckle takes that, and what it needs beyond is not counted.
    pub fn left_for_overlaps(&self) -> u32 {
        self.for_overlaps.saturating_sub(self.spent)
    }

    /// The work that an island can keep from the last step. Only one whose bodies all had a stronger mode goes on overdrawing.
    pub fn renewable(&self, island: &Island) -> u32 {
        match island.exact_bodies == island.bodies && island.joints > 0 {
            true => self.whole.saturating_add(overdraft(island)).saturating_sub(self.spent),
            false => self.left_for(island, GRAVE, if island.joints > 0 { GRAVE } else { 0.0 }),
        }
    }

    /// Whether an island should give up work that only avoids this error.
    pub fn is_dear(&self, island: &Island, avoided: f32) -> bool {
        let overdraft = if avoided > GRAVE { overdraft(island) } else { 0 };
        let in_joints = if island.effort.mode > 0 { avoided } else { 4.0 * island.errors.of_joints() };
        self.spent as f32 > KEEPING * self.part(avoided, in_joints).saturating_add(overdraft) as f32
    }

    /// Whether the usual work leaves nothing for slight errors.
    pub fn is_short(&self) -> bool {
        self.petty_cash == 0
    }

    /// Whether several islands claim work, so that slight errors may have to wait for it.
    pub fn is_busy(&self) -> bool {
        self.shares > 1 || self.spent >= self.petty_cash
    }

    /// The error that islands aim at, in tolerances. While work is short, none is mended further than another must stay.
    pub fn aim(&self) -> f32 {
        let part = (self.spent as f32 / self.whole as f32).min(1.0);
        if self.spent > self.petty_cash { (AIM * GRAVE * part.sqrt()).max(1.0) } else { 1.0 }
    }

    /// The part that an error may draw on, of which so much is in joints.
    fn part(&self, error: f32, in_joints: f32) -> u32 {
        let of = |work: u32, error: f32| {
            let gravity = (error / GRAVE).min(1.0);
            (work as f32 * gravity * gravity) as u32
        };
        of(self.for_overlaps, error).max(of(self.whole, in_joints.min(error))).max(self.petty_cash)
    }
}

fn overdraft(island: &Island) -> u32 {
    island.work[0].saturating_mul(OVERDRAFT)
}
