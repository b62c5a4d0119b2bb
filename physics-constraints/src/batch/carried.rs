//! Flat patches whose bodies turn together, as a crate and its turntable do.
//!
//! With the rows of the start of the step, the crate would leave along the tangent, by `θ² r / 2` in each. So they follow the
//! bodies. Fixed at the middle of the step, they would still ask friction for the whole change of direction in the first substep,
//! and the crate would slip for as long as that takes. On the wall of a drum it would get all of its load then, and none later.
//! So the velocity that the rows aim at goes round with the arms `r`, and the gaps follow its integral:
//!
//! `v(t) = (t − h/2) (ω₁ × (ω₁ × r₁) − ω₂ × (ω₂ × r₂))`, in a step of length `h`.

use super::{Layouts, Motion, PatchAxes, PatchBlock, SurfaceBlock};
use crate::contact::FLAT;
use crate::lanes::prelude::*;

/// The drift that is let stand, in tolerances a second.
const DRIFT: f32 = 0.1;

impl PatchBlock {
    /// Lets the flat patches follow that would otherwise drift, and says which these are.
    #[inline(always)]
    pub(super) fn follow_if_carried<S: Token>(&mut self, lanes: Lanes<S>, velocity: Motion<S>, step: f32) -> Mask<S> {
        let rate = velocity.angular[0].dot(velocity.angular[1]) * (step / (2.0 * DRIFT));
        let (first, second, tolerance) =
            (lanes.v3(&self.arms[0]), lanes.v3(&self.arms[1]), lanes.load(&self.tolerance));
        let drifts =
            (rate * rate.abs() * lanes.max(first.dot(first), second.dot(second))).simd_gt(tolerance * tolerance);
        let leads = lanes.load(&self.geometry.leads);
        let is_carried = drifts & leads.simd_lt(lanes.splat(0.0));
        if is_carried.any_true() {
            self.follows = true;
            lanes.store(&mut self.geometry.leads, is_carried.select(lanes.splat(0.5), leads));
            for (column, radius) in self.geometry.curvature_radii.iter_mut().zip([FLAT, FLAT, 0.0, 0.0]) {
                lanes.store(column, is_carried.select(lanes.splat(radius), lanes.load(column)));
            }
        }
        is_carried
    }

    /// Gives those patches their surfaces' acceleration. The block must be rich.
    #[inline(always)]
    pub(super) fn accelerate_surfaces<S: Token>(&mut self, lanes: Lanes<S>, velocity: Motion<S>, is_carried: Mask<S>) {
        let (arms, [first, second]) = ([lanes.v3(&self.arms[0]), lanes.v3(&self.arms[1])], velocity.angular);
        let parts = self.axes(lanes).parts(first.cross(first.cross(arms[0])) - second.cross(second.cross(arms[1])));
        // Their gaps change within the step, and a patch must get the same bits in any block.
        self.is_deep = true;
        if let Some(surface) = self.surface_mut() {
            lanes.store_all(&mut surface.acceleration, parts.or(is_carried, lanes.zeros()).0);
        }
    }

    /// The normal motion's speeds, less what [carrying](Layouts::aim_surfaces) the surfaces round makes them aim at.
    #[inline(always)]
    pub fn normal_speeds<S: Token>(&self, lanes: Lanes<S>, axes: &PatchAxes<S>, relative: (V3<S>, V3<S>)) -> V3<S> {
        let mut speeds = axes.normal_motion(relative);
        if let Some(surface) = self.surface() {
            speeds.0[0] -= lanes.load(&surface.rising);
        }
        speeds
    }
}

impl SurfaceBlock {
    /// The sliding that friction aims at in the first `elapsed` seconds of the step, in m.
    #[inline(always)]
    pub fn travel<S: Token>(&self, lanes: Lanes<S>, axis: usize, elapsed: f32) -> Wide<S> {
        (lanes.load(&self.velocity[axis]) + lanes.load(&self.acceleration[axis]) * (elapsed / 2.0 - self.time))
            * elapsed
    }
}

impl Layouts {
    /// Makes the velocity that the patches aim at that of `lead` seconds after the poses. Until then it is the step's mean.
    pub fn aim_surfaces(&mut self, lead: f32) {
        let Some(start) = self.carrying_since else { return };
        let time = (self.clock.time - start) as f32 + lead;
        for surface in self.patches.blocks_mut().iter_mut().filter_map(PatchBlock::surface_mut) {
            let since = time - std::mem::replace(&mut surface.time, time);
            let [along, across] = &mut surface.velocity;
            for (speeds, rates) in [along, across, &mut surface.rising].into_iter().zip(&surface.acceleration) {
                (0..BLOCK).for_each(|lane| speeds.0[lane] += rates.0[lane] * since);
            }
        }
    }

    /// Takes the gaps through the move that has just ended, in a step of so many s. At its end they are back where they began.
    pub(super) fn carry_gaps(&mut self, step: f32) {
        let Some(start) = self.carrying_since else { return };
        let (substep, elapsed) = (self.clock.substep, (self.clock.time - start) as f32);
        let travel = (elapsed - substep / 2.0 - step / 2.0) * substep;
        for block in self.patches.blocks_mut() {
            let Some(rates) = block.surface().map(|surface| surface.acceleration[2].0) else { continue };
            for point in &mut block.points {
                point.gap.0.iter_mut().zip(rates).for_each(|(gap, rate)| *gap -= rate * travel);
            }
        }
    }
}
