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
/// The `h² k / m` of a taut link that counts as one tolerance. From 2 the direct solve damps it, and takes energy.
const GEOMETRIC_STIFFNESS: f32 = 1.5;
/// A loose jointed figure, such as a ragdoll, has no parts whose masses differ by more than this factor.
const EVEN_MASSES: f32 = 32.0;
/// The tolerances that such a figure is allowed besides, for each m/s that it tumbles at.
const TUMBLING: f32 = 4.0;
/// Its joints are allowed no more tolerances than this, however fast it is.
const WIDEST_GAP: f32 = 8.0;
/// Under this speed in m/s it is coming to rest, and a change of effort would stir it.
const SETTLING: f32 = 0.3;
/// Its contacts are allowed this many times as much again, since they are on slender limbs and carry little.
const ARTICULATION_CONTACTS: f32 = 3.0;
/// It gets this many doublings of its substeps, which it shares lanes for, before it is solved directly.
const ARTICULATION_LEVEL: u8 = 2;
/// A loop of up to this many joints is solved directly from the start.
const SMALL_LOOP: u32 = 24;
/// So is an island of that size with this many motors.
const MUSCLES: u32 = 6;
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
        // Iteration leaves a small error in a loop that drains its energy long before any gap shows.
        let small_loop = (island.loops > 0 || island.ground_joints > 1) && island.joints <= SMALL_LOOP;
        // Along a row of stiff motors it overshoots, and a figure that stands by its muscles would hop and fall.
        let muscled = island.powered >= MUSCLES && island.joints <= SMALL_LOOP;
        island.effort.direct = self.affords_direct(island) && (island.effort.direct || small_loop || muscled);
        island.effort.level = island.effort.level.min(self.top_level(island));
    }

    /// An island's error in tolerances.
    pub fn error(&self, island: &Island) -> f32 {
        let contacts = island.errors.contacts / if is_loose_articulation(island) { ARTICULATION_CONTACTS } else { 1.0 };
        (contacts / leeway(island)).max(island.errors.joints / leeway(island).min(WIDEST_GAP)) / self.tolerance
    }

    /// Raises the effort if the last try was not good enough and more can be had. Says whether it did.
    pub fn raise(&self, island: &mut Island) -> bool {
        let (error, before) = (self.need(island), island.effort);
        island.last_effort = before;
        if island.capped {
            return false;
        } else if !before.direct && self.wants_direct(island) && self.affords_direct(island) {
            island.effort.direct = true;
            island.effort.level = before.level.min(self.top_level(island));
        } else if error <= 1.0 {
            return false;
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
        match self.need(island) < CALM && (level > 0 || direct) {
            false => Effort { level, direct, calm: 0 },
            true if calm < PATIENCE && !is_tumbling(island) => Effort { level, direct, calm: calm + 1 },
            true if level > 0 => Effort { level: level - 1, direct, calm: 0 },
            true if island.errors.strain > SLACK * self.tolerance * leeway(island) => Effort { level, direct, calm },
            true => Effort::default(),
        }
    }

    /// The error, or how near a taut link is to fluttering, which would soon make one.
    fn need(&self, island: &Island) -> f32 {
        self.error(island).max(island.errors.geometric_stiffness / (GEOMETRIC_STIFFNESS * self.tolerance.max(1.0)))
    }

    fn top_level(&self, island: &Island) -> u8 {
        let factor =
            if self.adapts { self.budget.checked_div(cost(island, island.effort.direct)).unwrap_or(0) } else { 0 };
        (factor.max(1).ilog2() as u8).min(TOP_LEVEL)
    }

    /// Along a structure that is held from outside, the joints' errors add up, and they last as long as its load does.
    fn wants_direct(&self, island: &Island) -> bool {
        let error = if island.ground_joints > 0 { island.errors.stretch } else { island.errors.joints };
        error > self.tolerance * leeway(island).min(WIDEST_GAP)
            && (!is_loose_articulation(island) || island.effort.level >= ARTICULATION_LEVEL)
    }

    fn affords_direct(&self, island: &Island) -> bool {
        self.direct && island.joints > 1 && cost(island, true) <= self.budget
    }
}

/// The work of the usual substeps, in the budget's units. A joint that is solved directly counts twice, and loops fill
/// the factor in as those of a flat net do.
fn cost(island: &Island, direct: bool) -> u32 {
    let factoring = island.loops.saturating_mul(island.loops.isqrt()).saturating_add(island.joints);
    island.constraints().saturating_add(if direct { factoring } else { 0 })
}

/// Whether it is a tree of joints between like masses that no joint holds up.
fn is_loose_articulation(island: &Island) -> bool {
    let [least, most] = island.inverse_masses;
    island.joints > 0 && island.loops + island.ground_joints == 0 && most <= least * EVEN_MASSES
}

/// A tumbling figure's errors come from blows. They pass in a few steps, and are small beside its travel in one.
fn leeway(island: &Island) -> f32 {
    if is_loose_articulation(island) && island.patches > 0 { 1.0 + TUMBLING * island.fastest.sqrt() } else { 1.0 }
}

/// The effort of such a figure falls as soon as it can.
fn is_tumbling(island: &Island) -> bool {
    is_loose_articulation(island) && island.fastest > SETTLING * SETTLING
}
