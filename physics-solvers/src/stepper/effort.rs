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
/// A step is cut into at most 32 slices.
pub const MOST_HALVINGS: u8 = 5;
/// The share of a contact's tolerance by which its path may bend within a step or a slice.
const BEND: f32 = 0.5;
/// A constraint's work in a slice, where it is also collided anew.
const SLICE_WORK: u32 = 8;
/// Halving the substeps quadruples the error, so under this many tolerances it would still be met with room to spare.
const CALM: f32 = 0.15;
/// For how many steps an island must be calm before it gets less.
const PATIENCE: u16 = 20;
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

/// What becomes of a try.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Its result stands.
    Accept,
    /// The island is solved again, with this effort.
    Retry(Effort),
    /// The bodies turned too far for their contacts. The step is halved this many times, and taken in slices.
    Slice(u8),
    /// The solver refused more effort, so the island is solved again as it was before.
    FallBack,
    /// The solver refused that too, so the island stays where it is.
    Skip,
}

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    adapts: bool,
    /// Multiplies every constraint's own tolerance.
    tolerance: f32,
    budget: u32,
    /// A slice has at least one substep.
    most_halvings: u8,
}

impl Policy {
    pub fn new(config: &SolverConfig, solver: &dyn Solver) -> Result<Self> {
        Ok(Self {
            adapts: solver.follows_effort() && config.substep_count().is_none(),
            tolerance: config.positive("tolerance")?.unwrap_or(1.0),
            budget: config.count("budget", u32::MAX)?.unwrap_or(BUDGET),
            most_halvings: config.substep_count().map_or(MOST_HALVINGS, |count| count.trailing_zeros() as u8),
        })
    }

    /// Settles the effort of an island's first try, from the most that any of its bodies had.
    pub fn start(&self, island: &mut Island, solver: &dyn Solver) {
        island.work = [0, 1].map(|mode| solver.work(island.size(), mode).unwrap_or(u32::MAX));
        island.impact_work = (2 * self.budget.min(1 << 30)).saturating_sub(4 * island.constraints());
        // Iteration leaves a small error in a loop that drains its energy long before any gap shows.
        let small_loop = (island.loops > 0 || island.ground_joints > 1) && island.joints <= SMALL_LOOP;
        // Along a row of stiff motors it overshoots, and a figure that stands by its muscles would hop and fall.
        let muscled = island.powered >= MUSCLES && island.joints <= SMALL_LOOP;
        let mode = u8::from(self.affords_mode(island) && (island.effort.mode > 0 || small_loop || muscled));
        (island.effort.mode, island.effort.level) = (mode, island.effort.level.min(self.top_level(island, mode)));
    }

    /// An island's error in tolerances.
    pub fn error(&self, island: &Island) -> f32 {
        let contacts = island.errors.contacts / if is_loose_articulation(island) { ARTICULATION_CONTACTS } else { 1.0 };
        (contacts / leeway(island)).max(island.errors.joints / leeway(island).min(WIDEST_GAP)) / self.tolerance
    }

    /// Judges an island's last try. This alone decides whether a result stands.
    pub fn verdict(&self, island: &Island, refused: bool) -> Verdict {
        match (refused, island.capped) {
            (true, false) => return Verdict::FallBack,
            (true, true) => return Verdict::Skip,
            (false, true) => return Verdict::Accept,
            (false, false) => {}
        }
        if let halvings @ 1.. = self.halvings(island) {
            return Verdict::Slice(halvings);
        }
        let (error, Effort { level, mode, .. }) = (self.need(island), island.effort);
        let raised = if mode == 0 && self.wants_mode(island) && self.affords_mode(island) {
            (level.min(self.top_level(island, 1)), 1)
        } else if error <= 1.0 {
            (level, mode)
        } else {
            let doublings = (1..4).find(|&count| error < (1 << (2 * count)) as f32).unwrap_or(4);
            ((level.max(island.slicing) + doublings).min(self.top_level(island, mode)), mode)
        };
        match raised == (level, mode) {
            true => Verdict::Accept,
            false => Verdict::Retry(Effort { level: raised.0, mode: raised.1, calm: 0 }),
        }
    }

    /// The effort that an accepted island's bodies take into the next step.
    pub fn next(&self, island: &Island) -> Effort {
        let Effort { level, mode, calm } = island.effort;
        match self.need(island) < CALM && (level > 0 || mode > 0) {
            false => Effort { level, mode, calm: 0 },
            true if calm < PATIENCE && !is_tumbling(island) => Effort { level, mode, calm: calm + 1 },
            true if level > 0 => Effort { level: level - 1, mode, calm: 0 },
            true if island.errors.strain > SLACK * self.tolerance * leeway(island) => Effort { level, mode, calm },
            true => Effort::default(),
        }
    }

    /// How often an island's step is to be halved. Each halving leaves a quarter of the bend.
    fn halvings(&self, island: &Island) -> u8 {
        let bend = island.errors.bend / (BEND * self.tolerance);
        let wanted = (0..MOST_HALVINGS).take_while(|&count| bend > (1 << (2 * count)) as f32).count() as u8;
        let affordable = self.budget.checked_div(island.work[0].saturating_mul(SLICE_WORK)).unwrap_or(0).max(1).ilog2();
        if island.slicing == 0 && island.groups + island.sparse == 0 {
            wanted.min(affordable as u8).min(self.most_halvings)
        } else {
            0
        }
    }

    /// The measured error, or the one that the solver reported.
    fn need(&self, island: &Island) -> f32 {
        self.error(island).max(island.errors.reported / self.tolerance.max(1.0))
    }

    fn top_level(&self, island: &Island, mode: u8) -> u8 {
        let factor = if self.adapts { self.budget.checked_div(island.work[usize::from(mode)]).unwrap_or(0) } else { 0 };
        (factor.max(1).ilog2() as u8).min(TOP_LEVEL)
    }

    /// Along a structure that is held from outside, the joints' errors add up, and they last as long as its load does.
    fn wants_mode(&self, island: &Island) -> bool {
        let error = if island.ground_joints > 0 { island.errors.stretch } else { island.errors.joints };
        error > self.tolerance * leeway(island).min(WIDEST_GAP)
            && (!is_loose_articulation(island) || island.effort.level >= ARTICULATION_LEVEL)
    }

    fn affords_mode(&self, island: &Island) -> bool {
        self.adapts && island.work[1] < u32::MAX && island.work[1] <= self.budget
    }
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
