//! Into how many pieces each world cuts a substep.
//!
//! A world plans that from its speeds and from the *pace* that its last substep asked for. A blow or a new control can
//! prove the plan wrong. So each piece measures its *strain*, the factor by which it was too long, and a world that is
//! overstrained goes back and takes the substep in more pieces.

use std::cmp::Reverse;

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::collide::Touch;
use crate::plan::{Dof, Plan};
use crate::state::State;

/// The most that a joint is planned to turn in one piece, in rad.
const LONGEST_TURN: f32 = 0.25;
/// A piece stands unless it was over so many times as long as a plan would have made it.
const LENIENCE: f32 = 2.0;
/// The count of pieces is a power of two, so that few worlds differ in it, and it seldom changes.
const MOST_PIECES: u32 = 128;
/// A piece that has diverged overstates its strain.
const MOST_STRAIN: f32 = 8.0;
/// The share of the pace that is kept from one piece to the next. Pieces whose length changes in time with a motion pump
/// its energy up or down.
const MEMORY: f32 = 0.99;
/// So a world also keeps its cut until a coarser one would do with this factor to spare.
const HYSTERESIS: f32 = 1.5;
/// A world has run away once a joint turns so many rad in a substep, or slides at so many m/s.
const RUNAWAY_TURN: f32 = 100.0;
const RUNAWAY_SPEED: f32 = 1e6;

/// What a substep changes, as it was before.
pub(super) struct Checkpoint<S: Token> {
    lists: [Vec<Wide<S>>; 6],
    touches: Vec<Touch<S>>,
    numbers: [Wide<S>; 2],
}

impl<S: Token> Checkpoint<S> {
    pub fn new(lanes: Lanes<S>) -> Self {
        Self { lists: Default::default(), touches: Vec::new(), numbers: [lanes.splat(0.0); 2] }
    }
}

/// A dof's greatest speed in one piece, and the speed at which it has run away.
#[inline(always)]
fn speed_limits(dof: &Dof, step: f32) -> [f32; 2] {
    if dof.turns { [LONGEST_TURN / step, RUNAWAY_TURN / step] } else { [RUNAWAY_SPEED; 2] }
}

fn at_least(pieces: f32) -> u32 {
    (pieces.ceil() as u32).min(MOST_PIECES).next_power_of_two()
}

/// How many pieces a world plans for its next substep, or none if it has run away.
fn planned_pieces(plan: &Plan, world: &State, step: f32) -> Option<u32> {
    // Contacts look ahead only as far as the middle of a piece that is twice as long.
    let least = (world.pace * step).max(if world.last_step > 0.0 { 0.5 * step / world.last_step } else { 0.0 });
    let pieces = plan.dofs.iter().zip(&world.motion.velocities).try_fold(least, |most, (dof, speed)| {
        let [calm, runaway] = speed_limits(dof, step);
        (speed.abs() <= runaway).then(|| most.max(speed.abs() / calm))
    });
    pieces.map(at_least)
}

impl<S: Token> Pack<'_, S> {
    /// Takes at most a register's worth of worlds through some substeps.
    pub(super) fn run(&mut self, worlds: &mut [State], mut substeps: u64) {
        let (plan, step) = (self.plan, (self.plan.time_step / f64::from(self.plan.config.substeps)) as f32);
        let mut going = Vec::with_capacity(worlds.len());
        while substeps > 0 {
            for (place, world) in worlds.iter_mut().enumerate().filter(|(_, world)| !world.has_failed) {
                match planned_pieces(plan, world, step) {
                    Some(pieces) => going.push((pieces, place)),
                    None => world.fail(plan),
                }
            }
            if going.is_empty() {
                return;
            }
            // Worlds that need the same cut share the lanes. The coarsest go first, since they may have to join the others.
            while let Some(pieces) = going.iter().map(|&(pieces, _)| pieces).min() {
                going.sort_by_key(|&(pieces, _)| Reverse(pieces));
                let first = going.partition_point(|&(own, _)| own > pieces);
                let places = Vec::from_iter(going.drain(first..).map(|(_, place)| place));
                self.begin_loading(places.len(), step / pieces as f32);
                places.iter().enumerate().for_each(|(lane, &place)| self.load_lane(lane, &mut worlds[place]));
                let loaded = self.live;
                self.attempt(pieces);
                // While no world needs a cut, they stay in the lanes.
                while pieces == 1 && going.is_empty() && substeps > 1 && self.live == loaded && self.is_calm() {
                    self.attempt(1);
                    substeps -= 1;
                }
                let live = self.live;
                let lanes =
                    |stands: bool| places.iter().enumerate().filter(move |(lane, _)| (live >> lane & 1 == 1) == stands);
                lanes(true).for_each(|(lane, &place)| self.store_lane(lane, &mut worlds[place]));
                if live != loaded {
                    self.go_back();
                }
                for (lane, &place) in lanes(false) {
                    self.store_lane(lane, &mut worlds[place]);
                    going.push((at_least(pieces as f32 * self.strain.as_slice()[lane].max(2.0)), place));
                }
            }
            substeps -= 1;
        }
    }

    /// Takes one substep. A world that is overstrained stops being live, unless it can have no more pieces.
    fn attempt(&mut self, pieces: u32) {
        let Self { positions, remainders, velocities, activations, row_forces, momenta, checkpoint, .. } = self;
        let lists = [positions, remainders, velocities, activations, row_forces, momenta];
        checkpoint.lists.iter_mut().zip(lists).for_each(|(kept, list)| kept.clone_from(list));
        checkpoint.touches.clone_from(&self.touches);
        checkpoint.numbers = [self.pace, self.last_step];
        for _ in 0..pieces {
            self.begin_piece();
            self.substep();
            if pieces < MOST_PIECES {
                self.judge_piece();
            }
            if self.live == 0 {
                break;
            }
        }
    }

    fn go_back(&mut self) {
        let Self { positions, remainders, velocities, activations, row_forces, momenta, checkpoint, .. } = self;
        let lists = [positions, remainders, velocities, activations, row_forces, momenta];
        checkpoint.lists.iter_mut().zip(lists).for_each(|(kept, list)| std::mem::swap(kept, list));
        std::mem::swap(&mut checkpoint.touches, &mut self.touches);
        [self.pace, self.last_step] = checkpoint.numbers;
        self.solids.proximities.iter_mut().for_each(Vec::clear);
        self.failed = 0;
    }

    #[inline(never)]
    fn begin_piece(&mut self) {
        stage!(self, {
            self.pace = self.lanes.only(self.pace.simd_gt(self.lanes.splat(1.0)), self.pace * MEMORY);
            self.strain = self.lanes.only(!self.live_mask(), self.strain);
        })
    }

    #[inline(never)]
    fn judge_piece(&mut self) {
        stage!(self, {
            let most = self.lanes.splat(MOST_STRAIN);
            let has_failed = Mask::<S>::from_bitmask(self.lanes.token, self.failed & self.live);
            self.strain = has_failed.select(most, self.lanes.min(self.strain, most));
            self.live &= self.strain.simd_le(self.lanes.splat(1.0)).to_bitmask();
        })
    }

    /// Notes that this piece was so many times as long as it may be.
    #[inline(always)]
    pub(super) fn note_strain(&mut self, strain: Wide<S>) {
        self.strain = self.live_mask().select(self.lanes.max(strain, self.strain), self.strain);
    }

    /// Asks for so many pieces a second, from now on. This one stands within the factor `lenience`.
    #[inline(always)]
    pub(super) fn ask_for_pace(&mut self, pace: Wide<S>, lenience: f32) {
        let (lanes, rate) = (self.lanes, 1.0 / self.step);
        let kept = lanes.min(pace * HYSTERESIS, lanes.splat(MEMORY * rate));
        self.pace = lanes.max(lanes.clamp(pace, kept, lanes.splat(MOST_STRAIN * rate)), self.pace);
        self.note_strain(pace * (self.step / lenience));
    }

    /// Whether every world would plan to take its next substep whole.
    #[inline(never)]
    fn is_calm(&self) -> bool {
        stage!(self, {
            let mut is_calm = self.live_mask() & (self.pace * self.step).simd_le(self.lanes.splat(1.0));
            for (dof, speed) in self.plan.dofs.iter().zip(&self.velocities) {
                is_calm &= speed.abs().simd_le(self.lanes.splat(speed_limits(dof, self.step)[0]));
            }
            is_calm.to_bitmask() == self.live
        })
    }

    /// A world that has run away stops, so that its positions stay finite.
    #[inline(never)]
    pub(super) fn accept_estimate(&mut self) {
        /// Slower speeds become +0, which keeps denormals out, and the signs of zeros that masked rows leave.
        const STILL: f32 = 1e-20;
        stage!(self, {
            let (lanes, mut is_sound, mut fastest) = (self.lanes, self.live_mask(), self.lanes.splat(0.0));
            for (index, dof) in self.plan.dofs.iter().enumerate() {
                let size = self.estimate[index].abs() + self.shifts[index].abs();
                is_sound &= size.simd_le(lanes.splat(speed_limits(dof, self.step)[1]));
                if dof.turns {
                    fastest = lanes.max(size, fastest);
                }
            }
            self.ask_for_pace(fastest * (1.0 / LONGEST_TURN), LENIENCE);
            self.failed |= self.live & !is_sound.to_bitmask();
            self.last_step = lanes.only(is_sound, lanes.splat(self.step));
            for (dof, &speed) in self.estimate.iter().enumerate() {
                self.velocities[dof] = lanes.only(is_sound & speed.abs().simd_gt(lanes.splat(STILL)), speed);
                self.shifts[dof] = lanes.only(is_sound, self.shifts[dof]);
            }
        })
    }
}
