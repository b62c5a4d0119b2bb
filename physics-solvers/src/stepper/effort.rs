//! How much work each island gets. That follows from its measured errors and from what more work would cost, and from
//! nothing else.
//!
//! A rigid row yields in proportion to its load and to the square of the substep. So an island whose error is over the
//! tolerance is solved again, in the same step, in the cheapest way that should meet it: with its substeps doubled, or in
//! the solver's stronger mode. All such work comes out of one [`Purse`] for the world.

use physics_core::Result;
use physics_core::internal::Effort;

use super::errors::Errors;
use super::purse::{GRAVE, Purse};
use super::survey::Island;
use crate::{Solver, SolverConfig};

/// An island's work times the factor by which its substeps are raised.
const BUDGET: u32 = 4096;
/// The world's budget, and an island's for a stronger mode, over that.
const WORLD_SHARE: u32 = 16;
/// At most 64 times the usual substeps.
const TOP_LEVEL: u8 = 6;
/// A step is cut into at most 32 slices.
pub const MOST_HALVINGS: u8 = 5;
/// A contact's path may bend by this share of its tolerance. A blow there has a false lever, which changes angular momentum.
const BEND: f32 = 0.4;
/// An island that nothing holds keeps such a change for good, so its bend counts this many times, while work is to spare.
const ADRIFT: f32 = 8.0;
/// An island gets less effort once the error that this would leave is under so many tolerances.
const CALM: f32 = 0.6;
/// It must have been so for this many steps, in which a load has time to show.
pub const PATIENCE: u8 = 3;
/// While work is to spare, joints that swing wait longer. Their load sags with each loss of effort and is lifted with each gain,
/// which would pump the swing up.
const SWINGING_PATIENCE: u8 = 60;
/// It keeps its substeps while a joint has so many tolerances of play. A bouncing load would otherwise lose them whenever it is
/// light, and gain more play each time that it has them back.
const HOLDING_PLAY: f32 = 0.005;
/// Play fades slowly at many substeps. So an island at rest gives up those that this many times its load would not need.
const RESTING_MARGIN: f32 = 16.0;
/// A doubling should leave a quarter of an overlap. It has not helped if it leaves this share.
const STUCK: f32 = 0.9;
/// An island that the purse could not pay for waits this many steps before it asks again, unless its error nears a grave one.
const WAIT: u8 = 6;
/// Joints with an error of this many tolerances are strained.
const STRAINED: f32 = 2.0;
/// An impact takes some dozen visits to each constraint. With fewer to spend, it is left to the substeps.
const VISITS: u32 = 12;

/// The mode that bodies carry while their island has the stronger mode at half of the usual substeps.
pub const SPARING: u8 = 2;
/// That makes its errors four times as large, and a margin keeps it from going to and fro.
const SPARING_ERROR: f32 = 5.0;
/// It may miss what other islands aim at by this factor, since it always has its substeps back before it must ask for more.
const SPARING_LEEWAY: f32 = 2.0;

/// The mode that bodies carry while their island would buckle or tear with fewer substeps.
pub const BRACED: u8 = 3;
/// From this share of its buckling load, an island has up to so many doublings whatever the purse holds. It would fall otherwise.
const BUCKLING: f32 = 0.7;
const BRACING: u8 = 2;
/// An island with this many contacts for each joint is a small assembly that leans on a large heap.
const CONTACTS_PER_JOINT: u32 = 8;

/// What becomes of a try.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Its result stands.
    Accept,
    /// The island is solved again, with this effort.
    Retry(Effort),
    /// The same, to keep it from buckling or tearing. That cannot be refused.
    Brace(Effort),
    /// Its joints are coming apart, and it has too many contacts for the stronger mode. It is solved again with exact joints.
    ExactJoints,
    /// Half of the usual substeps would not do, so the island is solved again with all. They were paid for.
    Restore,
    /// The stronger mode has found no answer. The island is solved in the usual one, with this effort, and asks for no more.
    Iterate(Effort),
    /// The bodies turned too far for their contacts. The step is halved this many times, and taken in slices.
    Slice(u8),
    /// The joints that are loaded past this many times their strength break, and the island is solved without them.
    Break(f32),
    /// The solver refused more effort, or the purse could not pay for it. The island is solved again as it was before.
    FallBack,
    /// The solver refused that too, so the island stays where it is.
    Skip,
}

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    adapts: bool,
    least_mode: u8,
    /// Multiplies every constraint's own tolerance.
    tolerance: f32,
    budget: u32,
    world_budget: u32,
    /// A slice has at least one substep.
    most_halvings: u8,
    purse: Purse,
    /// How many visits to constraints each island's impacts may make in this step, and its joints' jerks.
    impact_work: u32,
    jerk_work: u32,
}

impl Policy {
    pub fn new(config: &SolverConfig, solver: &dyn Solver) -> Result<Self> {
        let budget = config.count("budget", u32::MAX)?.unwrap_or(BUDGET);
        Ok(Self {
            adapts: solver.follows_effort() && config.substep_count().is_none(),
            least_mode: solver.least_mode().min(1),
            tolerance: config.positive("tolerance")?.unwrap_or(1.0),
            budget,
            world_budget: config
                .count("world_budget", u32::MAX)?
                .unwrap_or(budget.max(BUDGET).saturating_mul(WORLD_SHARE)),
            most_halvings: config.substep_count().map_or(MOST_HALVINGS, |count| count.trailing_zeros().min(5) as u8),
            purse: Purse::default(),
            impact_work: 0,
            jerk_work: 0,
        })
    }

    /// Fills the purse for a step in which `blows` contacts expect an impact.
    pub fn open_purse(&mut self, islands: &[Island], blows: usize) {
        self.purse = Purse::new(self.world_budget, islands);
        // An impact that does not converge takes all that it is allowed, so no purse may lift its island's own budget.
        let most = self.budget.max(BUDGET).saturating_mul(WORLD_SHARE) / 8;
        let share = |islands: usize| (self.purse.whole / 8 / islands.max(1) as u32).min(most);
        self.impact_work = share(blows.min(islands.len()));
        self.jerk_work = share(islands.iter().filter(|island| island.joints > 0).count());
    }

    /// Settles the effort of each island's first try, from the most that any of its bodies had, and pays for it.
    pub fn start(&mut self, islands: &mut [Island]) {
        for island in islands.iter_mut() {
            self.renew(island);
            let Effort { level, mode, .. } = island.effort;
            island.first_level = level;
            let top = |mode: u8| self.top_level(island, mode, self.purse.whole);
            let is_at_most = || self.purse.is_short() || top(0).unwrap_or(0) == 0 && top(1).is_none();
            island.is_at_most = !island.is_warm && island.patches > 0 && is_at_most();
            island.is_sparing &= mode > 0 && level == 0 && island.slicing == 0 && self.adapts;
            if island.constraints() > 0 && island.work[usize::from(self.least_mode)] < u32::MAX {
                island.effort.mode = mode.max(self.least_mode);
            }
        }
        // An exact solve spreads a dead blow by itself, and for less.
        if self.least_mode > 0 || self.purse.aim() > 1.0 {
            islands.iter_mut().filter(|island| island.effort.mode > 0).for_each(|island| island.impact_work = 0);
        }
    }

    fn renew(&mut self, island: &mut Island) {
        island.idle = self.purse.idle;
        [island.impact_work, island.jerk_work] =
            [self.impact_work, self.jerk_work].map(|work| if work >= VISITS * island.constraints() { work } else { 0 });
        if island.effort.level == 0 && island.effort.mode == 0 {
            return;
        }
        // The slices were paid for when they were granted.
        let purse = if island.slicing > 0 { u32::MAX } else { self.purse.renewable(island) };
        let Effort { level, mode, .. } = island.effort;
        // Where islands have merged, the stronger mode has no use for the substeps that iteration took.
        let levels = [level, island.exact_level];
        let choices =
            [mode, 0].map(|mode| Some((self.top_level(island, mode, purse)?.min(levels[usize::from(mode)]), mode)));
        (island.effort.level, island.effort.mode) = choices[0].or(choices[1]).unwrap_or_default();
        island.has_exact_joints = island.may_have_exact_joints && island.effort.mode < mode && self.adapts;
        if island.is_braced && island.effort.mode == 0 {
            island.effort.level = island.effort.level.max(level.min(self.most_bracing(island)));
        }
        if island.slicing == 0 {
            island.paid = cost(island, island.effort).saturating_sub(island.work[0]);
            if island.is_braced && island.effort.mode == 0 && island.effort.level <= self.most_bracing(island) {
                island.paid = island.paid.min(self.purse.left_for_overlaps());
            }
            self.purse.spent += island.paid;
        }
    }

    /// Whether several islands claim extra work, or the usual work leaves little.
    pub fn is_busy(&self) -> bool {
        self.purse.is_busy()
    }

    /// The extra work that has been granted in this step.
    pub fn spent(&self) -> u32 {
        self.purse.spent
    }

    /// An island's worst overlap or joint gap, in tolerances.
    pub fn error(&self, island: &Island) -> f32 {
        island.errors.contacts.max(island.errors.joints) / self.tolerance
    }

    /// Whether an island's joints are well past their tolerance while work is short.
    pub fn is_strained(&self, island: &Island) -> bool {
        island.errors.joints > STRAINED * self.tolerance && self.purse.is_busy()
    }

    /// Whether a try's errors are so slight that its [`verdict`](Self::verdict) can only be to accept it, as most are.
    #[inline]
    pub fn is_beyond_doubt(&self, island: &Island, errors: &Errors) -> bool {
        let bend = errors.bend * if island.supported { 1.0 / BEND } else { ADRIFT / BEND };
        let all =
            [errors.contacts, errors.sinking, errors.stretch, errors.drain, errors.reported, errors.overload, bend];
        let most = 0.99 * if self.tolerance < 1.0 { self.tolerance } else { 1.0 };
        all.into_iter().fold(island.effort.mode == 0, |all, error| all & (error < most))
    }

    /// Judges an island's last try. This alone decides whether a result stands.
    pub fn verdict(&self, island: &Island, refused: bool) -> Verdict {
        if refused {
            return if island.capped { Verdict::Skip } else { Verdict::FallBack };
        }
        if island.errors.reported == f32::INFINITY && island.effort.mode > self.least_mode {
            let level = self.top_level(island, 0, self.purse.whole).unwrap_or(0);
            return Verdict::Iterate(Effort { level, wait: WAIT, ..Effort::default() });
        }
        if island.is_sparing {
            let holds = self.urgency(island) <= self.purse.aim() * SPARING_LEEWAY && island.errors.overload <= 1.0;
            return if holds { Verdict::Accept } else { Verdict::Restore };
        }
        if let Some(effort) = self.braced(island) {
            return Verdict::Brace(effort);
        }
        if self.needs_exact_joints(island) {
            return Verdict::ExactJoints;
        }
        if let Some(effort) = self.held_together(island) {
            return Verdict::Brace(effort);
        }
        if !island.capped && (island.effort.wait == 0 || self.need(island) > GRAVE / 2.0) {
            if let halvings @ 1.. = self.halvings(island) {
                return Verdict::Slice(halvings);
            }
            if let Some(effort) = self.raised(island) {
                return Verdict::Retry(effort);
            }
        }
        // Iterated forces swing about the true ones, so a joint breaks only on the word of a stronger mode, if there is one.
        let may_check = !island.capped && island.effort.mode == 0 && island.effort.wait == 0;
        if island.errors.overload > 1.0
            && may_check
            && self.top_level(island, 1, self.purse.left(island, 1.0)).is_some()
        {
            return Verdict::Retry(Effort { mode: 1, ..Effort::default() });
        }
        // Once the weakest joint is gone the others may hold, so it goes alone. Later tries take more at once.
        match (island.errors.overload, island.breakages) {
            (..=1.0, _) | (_, 4..) => Verdict::Accept,
            (worst, count) => Verdict::Break((worst * [0.999, 0.5, 0.25, 0.0][usize::from(count)]).max(1.0)),
        }
    }

    /// What a verdict asks of the purse.
    pub fn price(&self, island: &Island, verdict: Verdict) -> u32 {
        match verdict {
            Verdict::Retry(effort) => cost(island, effort),
            Verdict::Slice(halvings) => slice_cost(island, halvings),
            _ => 0,
        }
    }

    /// When the `demand` of all islands is more than is left, one doubling for many mends more than all of it for a few.
    pub fn rationed(&self, island: &Island, verdict: Verdict, demand: u64) -> Verdict {
        let Effort { level, mode, .. } = island.effort;
        let doubled = Effort { level: level.max(island.slicing) + 1, mode, ..Effort::default() };
        let is_short = demand > u64::from(self.purse.whole.saturating_sub(self.purse.spent));
        let helps = self.need(island) > 1.0 && self.top_level(island, mode, self.purse.whole) >= Some(doubled.level);
        match is_short && helps && cost(island, doubled) < self.price(island, verdict) {
            true => Verdict::Retry(doubled),
            false => verdict,
        }
    }

    /// Pays for a verdict if the purse can, and says whether it could. If not, the island waits.
    pub fn pay(&mut self, island: &mut Island, verdict: Verdict) -> bool {
        let price = self.price(island, verdict);
        let is_paid = price <= self.purse.left(island, self.urgency(island));
        if is_paid {
            let more = price.saturating_sub(island.paid);
            (self.purse.spent, island.paid) = (self.purse.spent + more, island.paid + more);
        } else {
            (island.effort.wait, island.last_effort) = (WAIT, Effort { wait: WAIT, ..island.effort });
        }
        is_paid
    }

    /// The worst of the errors that more work of any kind would mend, in tolerances.
    pub fn urgency(&self, island: &Island) -> f32 {
        self.need(island).max(self.bend(island))
    }

    /// The effort that an accepted island's bodies take into the next step.
    pub fn next(&self, island: &Island) -> Effort {
        let (next, Effort { level, mode, .. }) = (self.affordable_next(island), island.effort);
        // The margin keeps it from going to and fro.
        let needed = island.errors.buckling.map(|share| doubled(level, share / (0.8 * BUCKLING)));
        let bracing = needed.unwrap_or(if island.is_braced { level } else { 0 }).min(level).min(BRACING);
        let holding = if island.is_braced { doubled(level, self.tearing(island) / CALM).min(level) } else { 0 };
        let bracing = bracing.max(holding);
        match (mode, next.mode, bracing) {
            (0, 0, 1..) => Effort { level: next.level.max(bracing), mode: BRACED, ..next },
            _ => next,
        }
    }

    /// The same, by its errors and the purse alone.
    fn affordable_next(&self, island: &Island) -> Effort {
        let effort = Effort { wait: island.effort.wait.saturating_sub(1), ..island.effort };
        if effort.level == 0 && effort.mode == 0 {
            return Effort { calm: 0, ..effort };
        }
        let level = effort.level.max(island.slicing);
        // The work goes on only while the error that its last part avoids would still be granted it.
        let (avoided, less) = match effort.mode {
            0 => ((4.0 * self.need(island)).min(GRAVE), effort.level - 1),
            _ => ((self.need(island) * (1u32 << (2 * level)) as f32).max(island.errors.iterated() / self.tolerance), 0),
        };
        let is_dear = self.purse.is_dear(island, avoided);
        if is_dear && effort.calm >= PATIENCE {
            return Effort { level: less, wait: WAIT, ..Effort::default() };
        }
        let calm = CALM * self.purse.aim();
        // A stack that is still rising from its sag has not shown yet how far it gives.
        let rising =
            if effort.mode == 0 { (island.errors.sinking + island.errors.rising) / self.tolerance } else { 0.0 };
        // Joints that are softened under a load drop it, which overshoots to twice their stretch.
        let dropping =
            if effort.mode == 0 && !self.purse.is_busy() { 2.0 * island.errors.stretch / self.tolerance } else { 0.0 };
        let expected = self.need(island).max(rising).max(dropping);
        let mut lower = Effort { level: doubled(level, expected / calm).min(effort.level), calm: 0, ..effort };
        if effort.mode == 0 && island.errors.play > HOLDING_PLAY * self.tolerance * self.purse.aim() {
            let held = if island.errors.is_flexing {
                level
            } else {
                doubled(level, RESTING_MARGIN * self.need(island) / calm)
            };
            lower.level = lower.level.max(held.min(effort.level));
        }
        if effort.mode > self.least_mode {
            let iterated =
                Effort { level: doubled(0, island.errors.iterated() / self.tolerance / calm), mode: 0, ..lower };
            // Iterated joints yield before they hold, which is a jolt unless their loads are light.
            let is_light = doubled(0, island.errors.strain / self.tolerance / calm) <= 1;
            lower = if is_light && iterated.level < TOP_LEVEL && cost(island, iterated) < cost(island, lower) {
                iterated
            } else {
                lower
            };
        }
        let is_same = (lower.level, lower.mode) == (effort.level, effort.mode);
        if is_same && !is_dear && self.may_spare(island) {
            let is_due = island.is_sparing || effort.calm >= PATIENCE;
            return if is_due { Effort { mode: SPARING, ..lower } } else { Effort { calm: effort.calm + 1, ..effort } };
        }
        let is_swinging = island.errors.is_flexing && !is_dear && !self.purse.is_busy();
        let patience = if is_swinging { SWINGING_PATIENCE } else { PATIENCE };
        if (is_dear || !is_same) && effort.calm < patience { Effort { calm: effort.calm + 1, ..effort } } else { lower }
    }

    /// Whether an island could do with half of the usual substeps. The stronger mode does not need them to hold a load, only to
    /// follow a motion, so while work is short a calm island gives them up.
    fn may_spare(&self, island: &Island) -> bool {
        let error = self.urgency(island) * if island.is_sparing { 1.0 } else { SPARING_ERROR };
        let is_plain = island.effort.level == 0 && island.slicing == 0 && island.groups + island.sparse == 0;
        island.effort.mode > self.least_mode
            && is_plain
            && self.purse.aim() > 1.0
            && error <= self.purse.aim() * SPARING_LEEWAY
    }

    /// The error that more substeps would mend, in tolerances.
    pub fn need(&self, island: &Island) -> f32 {
        let errors = &island.errors;
        // Substeps hardly mend the drain, and rounding adds to it, so it counts only where a stronger mode could.
        let is_iterated = island.effort.mode == 0 && !island.has_exact_joints;
        let drain = if is_iterated && island.work[1] < u32::MAX { errors.drain } else { 0.0 };
        // A stronger mode does not yield. In a swing its gaps mean that it has lost track, and closing them takes energy.
        // That shows the more, the less its contacts take.
        let weight = if island.effort.mode > 0 { errors.drain.min(4.0 + 12.0 * errors.lossless).max(1.0) } else { 1.0 };
        let stretch = weight * errors.stretch;
        let measured = errors.contacts.max(errors.sinking).max(stretch).max(drain) / self.tolerance;
        measured.max(errors.reported / self.tolerance.max(1.0))
    }

    /// Whether an island's joints are far past their tolerance, and the stronger mode is out of its reach.
    fn needs_exact_joints(&self, island: &Island) -> bool {
        let may = island.may_have_exact_joints && !island.has_exact_joints && island.effort.mode == 0 && self.adapts;
        let is_out_of_reach =
            || island.capped || self.top_level(island, 1, self.purse.left(island, self.need(island))).is_none();
        may && island.errors.stretch > GRAVE / 2.0 * self.tolerance && is_out_of_reach()
    }

    /// Whether an island's exact joints could not go back to iteration. One of its bodies then carries the stronger mode.
    pub fn keeps_exact_joints(&self, island: &Island) -> bool {
        let is_usual = matches!(island.effort.mode, 0 | BRACED);
        island.has_exact_joints && is_usual && island.errors.strain.max(island.errors.stretch) > CALM * self.tolerance
    }

    /// One more doubling, for an island that is near to buckling.
    fn braced(&self, island: &Island) -> Option<Effort> {
        let (level, share) = (island.effort.level + 1, island.errors.buckling?);
        let may = !island.capped && island.effort.mode == 0 && island.slicing == 0;
        // Past its own budget, no work is spent on a stack that would buckle all the same.
        let top = self.most_bracing(island);
        let is_worth = doubled(island.effort.level, share) <= top || self.top_level(island, 0, u32::MAX) >= Some(level);
        (share > BUCKLING && may && level <= top && is_worth).then_some(Effort { level, ..Effort::default() })
    }

    /// Over 1 if the joints of a small assembly in a large heap are coming apart.
    fn tearing(&self, island: &Island) -> f32 {
        let error = island.errors.stretch.max(island.errors.reported);
        if leans_on_heap(island) { error / (GRAVE / 2.0 * self.tolerance) } else { 0.0 }
    }

    /// More doublings for such joints, where the heap's size denies them. A taut chain would flutter and fly apart.
    fn held_together(&self, island: &Island) -> Option<Effort> {
        let (Effort { level, mode, .. }, tearing) = (island.effort, self.tearing(island));
        let wanted = doubled(level, tearing).min(self.most_bracing(island));
        let may = mode == 0 && island.slicing == 0 && !island.capped;
        (tearing > 1.0 && may && wanted > level && self.raised(island).is_none())
            .then_some(Effort { level: wanted, ..Effort::default() })
    }

    /// The most doublings that a braced island may have. It has the budget of a stronger mode for them.
    fn most_bracing(&self, island: &Island) -> u8 {
        let factor = self.budget.saturating_mul(WORLD_SHARE).checked_div(island.work[0]).filter(|_| self.adapts);
        let top = factor.map_or(0, |factor| factor.checked_ilog2().unwrap_or(0) as u8);
        if leans_on_heap(island) && factor.is_some() { top.clamp(BRACING, TOP_LEVEL) } else { top.min(BRACING) }
    }

    /// The cheapest effort that should meet the tolerance, or else the most that can be paid for, if that is more.
    fn raised(&self, island: &Island) -> Option<Effort> {
        let Effort { level, mode, .. } = island.effort;
        // A stronger mode's contacts do not yield. Unless it is grave, what overlap it leaves is not for substeps to mend.
        let need = match mode {
            0 => self.need(island),
            _ => self.need(&Island {
                errors: Errors { contacts: island.errors.contacts / GRAVE, ..island.errors },
                ..*island
            }),
        };
        if need <= 1.0 {
            return None;
        }
        let level = level.max(island.slicing);
        let wanted =
            Effort { level: doubled(level, need / self.purse.aim()).max(level + 1), mode, ..Effort::default() };
        let left = self.purse.left(island, need);
        let top = self.top_level(island, mode, left).unwrap_or(0);
        let stronger = Effort { mode: 1, ..Effort::default() };
        // An overlap that the last doubling has hardly lessened would take many more, each with a try of its own.
        let is_stuck =
            island.errors.contacts > (STUCK * island.last_overlap).max(self.tolerance) && island.last_overlap > 0.0;
        let is_better = is_stuck || wanted.level > top || cost(island, stronger) <= cost(island, wanted);
        if mode == 0 && is_better && self.top_level(island, 1, left).is_some() {
            return Some(stronger);
        }
        (top > level).then_some(Effort { level: wanted.level.min(top), ..wanted })
    }

    /// All of an island's bodies pay for its slices, so its bend is taken as a mean over them.
    fn bend(&self, island: &Island) -> f32 {
        island.errors.bend / (BEND * self.tolerance * island.bodies as f32)
    }

    /// How often an island's step is to be halved. Each halving leaves a quarter of the bend.
    fn halvings(&self, island: &Island) -> u8 {
        let bend = self.bend(island);
        // Where a solver's own springs take a blow, each cut through it costs energy, so only a plain bend is worth one.
        let is_strict = self.adapts && !island.supported && !self.purse.is_busy();
        let felt = if is_strict { ADRIFT * bend } else { bend };
        if felt <= 1.0 || island.slicing > 0 || island.groups + island.sparse > 0 {
            return 0;
        }
        let most = self.purse.left(island, bend).min(self.budget.max(cost(island, island.effort)));
        let wanted = doubled(0, felt).min(self.most_halvings);
        (1..=wanted).rev().find(|&count| slice_cost(island, count) <= most).unwrap_or(0)
    }

    /// The most doublings of its substeps that an island may have in a mode, unless it may not have the mode at all.
    fn top_level(&self, island: &Island, mode: u8, purse: u32) -> Option<u8> {
        let budget = if mode > 0 { self.budget.saturating_mul(WORLD_SHARE) } else { self.budget };
        let work = island.work[usize::from(mode)];
        let factor = budget.checked_div(work).filter(|_| self.adapts && work < u32::MAX)?;
        let top = (factor.checked_ilog2()? as u8).min(TOP_LEVEL);
        (0..=top).rev().find(|&level| cost(island, Effort { level, mode, ..Effort::default() }) <= purse)
    }
}

/// The level at which an error that was measured at `level` would be 1 or less. It rises by four at most, since a large
/// error is no longer in proportion to anything.
fn doubled(level: u8, error: f32) -> u8 {
    let meets = |&other: &u8| error * (1u32 << (2 * level)) as f32 <= (1u32 << (2 * other)) as f32;
    (0..level + 4).find(meets).unwrap_or(if level == 0 && error > 1024.0 { TOP_LEVEL } else { level + 4 })
}

fn leans_on_heap(island: &Island) -> bool {
    island.joints > 0 && island.patches / CONTACTS_PER_JOINT >= island.joints
}

fn cost(island: &Island, effort: Effort) -> u32 {
    let idle = if effort.level > 0 { island.idle } else { 0 };
    island.work[usize::from(effort.mode)].saturating_add(idle).saturating_mul(1 << effort.level)
}

/// Each slice collides the island anew, and solves it with at least the usual substeps.
fn slice_cost(island: &Island, halvings: u8) -> u32 {
    /// The work of colliding a patch, and of moving a body, in a slice.
    const COLLIDING: u32 = 6;
    let solving = cost(island, Effort { level: island.effort.level.max(halvings), ..island.effort });
    solving.saturating_add((island.patches + island.bodies).saturating_mul(COLLIDING << halvings))
}
