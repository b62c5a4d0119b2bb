//! How much work each island gets.
//!
//! A rigid row yields in proportion to its load and to the square of the substep. So an island whose error is over
//! the tolerance is solved again, in the same step, with its substeps doubled as often as that error calls for.
//! Once it has been well under the tolerance for a while, they are halved again.

use physics_core::Result;
use physics_core::internal::Effort;

use super::survey::Island;
use crate::{Solver, SolverConfig};

/// Constraints times the factor by which the substeps are raised.
const BUDGET: u32 = 4096;
/// At most 64 times the usual substeps.
const TOP_LEVEL: u8 = 6;
/// Halving the substeps quadruples the error, so under this many tolerances it would still be met with room to spare.
const CALM: f32 = 0.15;
/// For how many steps an island must be calm before it gets less.
const PATIENCE: u16 = 20;
/// The most joint rows that are solved directly, for each unit of the budget.
const DIRECT_ROWS: f32 = 0.125;
/// A body with more joints than this makes the matrix too dense to factor in every substep.
const BUSIEST_BODY: u32 = 12;
/// A loop of up to this many joints is solved directly from the start.
const SMALL_LOOP: u32 = 24;
/// Iterated joints yield by about a fortieth of their strain, so under this they would be well within the tolerance.
const SLACK: f32 = 10.0;

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    adapts: bool,
    direct: bool,
    /// Multiplies every constraint's own tolerance.
    tolerance: f32,
    budget: u32,
}

impl Policy {
    pub fn new(config: &SolverConfig, solver: &dyn Solver) -> Result<Self> {
        let adapts = solver.follows_effort() && config.substep_count().is_none();
        Ok(Self {
            adapts,
            direct: adapts && solver.solves_directly(),
            tolerance: config.positive("tolerance")?.unwrap_or(1.0),
            budget: config.count("budget", u32::MAX)?.unwrap_or(BUDGET),
        })
    }

    /// Settles the effort of an island's first try, from the most that any of its bodies had.
    pub fn start(&self, island: &mut Island) {
        island.effort.level = island.effort.level.min(self.top_level(island));
        // Iteration leaves a small error in a loop that drains its energy long before any gap shows.
        island.effort.direct =
            self.affords_direct(island) && (island.effort.direct || (island.looped && island.joints <= SMALL_LOOP));
    }

    /// An island's error in tolerances.
    pub fn error(&self, island: &Island) -> f32 {
        island.errors.contacts.max(island.errors.joints) / self.tolerance
    }

    /// Raises the effort if the last try was not good enough and more can be had. Says whether it did.
    pub fn raise(&self, island: &mut Island) -> bool {
        let (error, before) = (self.error(island), island.effort);
        if error <= 1.0 {
            return false;
        }
        if island.errors.joints > self.tolerance && !before.direct && self.affords_direct(island) {
            island.effort.direct = true;
        } else {
            let doublings = (1..4).find(|&count| error < (1 << (2 * count)) as f32).unwrap_or(4);
            island.effort.level = (before.level + doublings).min(self.top_level(island));
        }
        island.effort.calm = 0;
        (island.effort.level, island.effort.direct) != (before.level, before.direct)
    }

    /// The effort that an accepted island's bodies take into the next step.
    pub fn next(&self, island: &Island) -> Effort {
        let Effort { level, direct, calm } = island.effort;
        match self.error(island) < CALM && (level > 0 || direct) {
            false => Effort { level, direct, calm: 0 },
            true if calm < PATIENCE => Effort { level, direct, calm: calm + 1 },
            true if level > 0 => Effort { level: level - 1, direct, calm: 0 },
            true if island.errors.strain > SLACK * self.tolerance => Effort { level, direct, calm },
            true => Effort::default(),
        }
    }

    fn top_level(&self, island: &Island) -> u8 {
        let factor = if self.adapts { self.budget.checked_div(island.constraints()).unwrap_or(0) } else { 0 };
        (factor.max(1).ilog2() as u8).min(TOP_LEVEL)
    }

    fn affords_direct(&self, island: &Island) -> bool {
        self.direct
            && island.joints > 1
            && island.most_joints <= BUSIEST_BODY
            && island.joint_rows as f32 <= DIRECT_ROWS * self.budget as f32
    }
}
