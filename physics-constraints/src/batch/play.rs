//! The play that a joint keeps for a moment when its island is given more effort.
//!
//! An iterated joint is a spring, which a load `F` has stretched by a gap `g`. If it became `n` times as stiff there, it would
//! hold `n F g / 2` of energy, and a taut bridge would throw its load. So the part of the gap that the stiffer spring has no use
//! for becomes play, which holds none and then fades. A joint with a point keeps one length of play, and one angle for its
//! locked rows. Any other keeps one play for all its rigid rows. Each lies along the error that the step begins with.

use super::store_joints::TURNING;
use super::{JointBlock, Layouts, RowColumns};
use crate::lanes::Column;
use crate::lanes::prelude::*;
use physics_core::Workers;

/// The least time in s over which play fades.
const FADING: f32 = 0.08;
/// What fades in a step stretches the spring. So it is no more than this share of the stretch that is there,
const STRETCH_SHARE: f32 = 0.1;
/// and what a body's own weight adds at the usual substeps, which is this many m/s² times the square of the step.
const WEIGHT_STRETCH: f32 = 0.25;
/// In tolerances: the most play, and the least that is kept.
const MOST: f32 = 4.0;
const LEAST: f32 = 0.001;

/// How the play of a register of joints changes in a step.
#[derive(Clone, Copy)]
struct Change<S: Token> {
    /// The share of the stretch that becomes play.
    growth: Wide<S>,
    /// The largest share of the old play that fades, and how many m may where there is no stretch.
    fading: f32,
    unloaded: f32,
}

impl Layouts {
    /// Takes their play off the errors of joints that have just been loaded.
    ///
    /// Iterated joints have the `doublings` of their substeps, and exact ones none.
    /// If any has become stiffer, `growth` has the share of the stretch that becomes play, by the joint's slots.
    #[doc(hidden)]
    pub fn allow_play(
        &mut self,
        doublings: Option<u8>,
        growth: Option<&(dyn Fn([usize; 2]) -> f32 + Sync)>,
        workers: &Workers<'_>,
    ) {
        let has_any = |block: &JointBlock| {
            (block.layout.point || block.layout.keeps_play_apart()) && (growth.is_some() || block.has_play)
        };
        if !self.joints.blocks().iter().any(has_any) {
            return;
        }
        let (shift, rotation) = (Shared::reading(&self.bodies.shift), Shared::reading(&self.bodies.rotation));
        let (simd, clock) = (workers.simd(), self.clock);
        let fading = clock.span / (FADING + clock.span);
        // Each doubling makes the spring four times as stiff, so half of the stretch holds the same energy.
        let unloaded =
            doublings.map_or(f32::MAX, |it| WEIGHT_STRETCH * clock.span * clock.span * 0.5f32.powi(it.into()));
        self.joints.visit(workers, |blocks| {
            in_lanes!(simd, token => for block in blocks.iter_mut().filter(|block| has_any(block)) {
                let mut shares = Column::default();
                if let Some(growth) = growth {
                    (0..block.len()).for_each(|lane| shares.0[lane] = growth(block.ends.slots.of(lane)));
                }
                for lanes in Lanes::covering(token, block.len()) {
                    block.place_frames(lanes, shift, rotation);
                }
                if let Some(kernel) = block.kernel.filter(|_| block.rows_with_play() > 0) {
                    kernel.write_rows(simd, block, clock);
                }
                for lanes in Lanes::covering(token, block.len()) {
                    block.allow_play(lanes, Change { growth: lanes.load(&shares), fading, unloaded });
                }
                block.has_play = true;
            });
        });
    }
}

impl JointBlock {
    #[inline(always)]
    fn allow_play<S: Token>(&mut self, lanes: Lanes<S>, change: Change<S>) {
        if self.layout.point {
            let separation = lanes.v3(&self.separation);
            let share = self.renew_play(lanes, 0, separation.norm(), change);
            let offset = lanes.v3(&self.offset) - separation.scaled(share);
            lanes.store_all(&mut self.offset, offset.0);
        }
        let (count, mut square) = (self.rows_with_play(), lanes.splat(0.0));
        for row in &self.rows[..count] {
            square += stretch(lanes, row) * stretch(lanes, row);
        }
        let length = square.sqrt() * if self.layout.line { 1.0 } else { TURNING.recip() };
        let share = self.renew_play(lanes, 1, length, change);
        for row in &mut self.rows[..count] {
            let play = stretch(lanes, row) * share;
            lanes.store(&mut row.play, play);
        }
    }

    #[inline(always)]
    fn rows_with_play(&self) -> usize {
        if self.layout.point { self.layout.locked.into() } else { self.rows.len() }
    }

    /// Renews one `kind` of play, and returns its share of an `error` in m.
    #[inline(always)]
    fn renew_play<S: Token>(&mut self, lanes: Lanes<S>, kind: usize, error: Wide<S>, change: Change<S>) -> Wide<S> {
        let tolerance = lanes.load(&self.tolerance);
        let mut play = lanes.min(lanes.load(&self.play[kind]), error);
        play -= lanes.min(play * change.fading, (error - play) * STRETCH_SHARE + change.unloaded);
        play = lanes.min(play + (error - play) * change.growth, tolerance * MOST);
        play = lanes.only(play.simd_gt(tolerance * LEAST), play);
        lanes.store(&mut self.play[kind], play);
        play * lanes.inverse(error)
    }

    /// Takes the play off the errors that a kernel has just written.
    #[inline(always)]
    pub(super) fn take_off_play<S: Token>(&mut self, lanes: Lanes<S>) {
        let count = if self.has_play { self.rows_with_play() } else { 0 };
        for row in &mut self.rows[..count] {
            let error = lanes.load(&row.error) - lanes.load(&row.play);
            lanes.store(&mut row.error, error);
        }
    }
}

/// A row's error, if it is rigid and can pull that way without bound.
#[inline(always)]
fn stretch<S: Token>(lanes: Lanes<S>, row: &RowColumns) -> Wide<S> {
    let (zero, error, [low, high]) = (lanes.splat(0.0), lanes.load(&row.error), lanes.load_all(&row.bounds));
    let is_rigid = (lanes.load(&row.coefficients[1]) + lanes.load(&row.coefficients[2])).simd_eq(zero);
    lanes.only(is_rigid & error.simd_gt(zero).select(-low, high).simd_eq(lanes.splat(f32::INFINITY)), error)
}
