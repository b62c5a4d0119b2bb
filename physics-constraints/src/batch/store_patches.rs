//! Judging contact patches after a solve, and storing their results.
//!
//! Unlike bodies and joints, patches are written straight back while they are still in the cache, because they are
//! most of a step's memory.

use super::{Layouts, PatchBlock, lane_of};
use crate::contact::{NO_POINT, PatchLink, PatchState, touches};
use crate::lanes::prelude::*;
use crate::lanes::{OwnPatches, PatchLinks, SharedContacts};
use physics_core::Workers;

/// An overlap that shrinks by less than this share in a step is held by a load, not being pushed out.
const RECOVERY: f32 = 0.95;
/// The time in s over which a preload takes up a lasting overlap. It has to be long beside a tall stack's sway.
const CREEP_TIME: f32 = 4.0;
/// The overlap that a preload leaves, in tolerances. It is more than lets an island's effort fall, which would undo it.
const LEFT: f32 = 0.2;
/// The most that it creeps up to, in tolerances.
const MOST_PRELOAD: f32 = 10.0;

impl Layouts {
    /// Brings the gaps to the end of the step, and finds each patch's [`error`](PatchBlock::error). The substeps were
    /// doubled `level` times.
    #[doc(hidden)]
    pub fn judge_patches(&mut self, is_exact: bool, level: u8, workers: &Workers<'_>) {
        let (simd, shift) = (workers.simd(), Shared::reading(&self.bodies.shift));
        let (creep, span) = ((self.clock.span / CREEP_TIME).min(0.01), self.clock.span);
        let share = if is_exact { 1.0 } else { ((1u32 << (2 * level)) as f32).recip() };
        self.patches.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for block in blocks.iter_mut() {
                    for lanes in Lanes::covering(token, block.len()) {
                        block.judge(lanes, shift, creep, [span, share], is_exact);
                    }
                }
            });
        });
    }

    /// Stores the judged patches whose links are `accepted`, and lists the contacts that may have begun or ceased to touch.
    #[doc(hidden)]
    pub fn store_patches(
        &mut self,
        links: &mut PatchLinks,
        contacts: SharedContacts<'_>,
        accepted: Option<&(dyn Fn(&PatchLink) -> bool + Sync)>,
        changed_touches: &mut Vec<u32>,
        workers: &Workers<'_>,
    ) {
        let (simd, rate) = (workers.simd(), self.clock.substep.recip());
        contacts.visit(links, &mut self.patches, workers, |blocks, mut patches| {
            in_lanes!(simd, token => {
                let mut states = [PatchState::default(); BLOCK];
                for (index, block) in blocks.iter_mut().enumerate() {
                    for lanes in Lanes::covering(token, block.len()) {
                        patches.prefetch(index + 1, lanes, block.follows);
                        block.unload(lanes, rate, &mut states);
                    }
                    block.store(&states, &mut patches, index, accepted);
                }
            });
        });
        for block in self.patches.blocks().iter().filter(|block| block.changed_touches != 0) {
            let lanes = (0..block.len()).filter(|lane| block.changed_touches >> lane & 1 == 1);
            changed_touches.extend(lanes.map(|lane| links[block.ends.items[lane] as usize].contact));
        }
    }
}

impl PatchBlock {
    #[inline(always)]
    fn judge<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        shift: Shared<'_, 2>,
        creep: f32,
        [span, share]: [f32; 2],
        is_exact: bool,
    ) {
        let moved = self.ends.read(lanes, shift);
        let (zero, normal_shift) =
            (lanes.splat(0.0), self.axes(lanes).normal_motion(moved.relative(lanes, &self.arms)));
        let (mut overlap, mut deepened, mut least) = (zero, zero, lanes.splat(NO_POINT));
        for point in &mut self.points[..self.points_used.min(4)] {
            let before = lanes.load(&point.gap) + lanes.load(&self.preload);
            let after = before + point.at(lanes, normal_shift);
            overlap = lanes.max(lanes.only(after.simd_lt(before * RECOVERY), -after), overlap);
            deepened = lanes.max(lanes.min(before, zero) - after, deepened);
            least = lanes.min(after, least);
            lanes.store(&mut point.gap, after);
        }
        // No solver yields by over half of what the load would move the bodies. The rest was there, and is no error.
        let mut most = lanes.load(&self.total[2]) * lanes.load(&self.response[0]) * (0.5 * span);
        // With shorter substeps it yields by only a `share` of that, unless it is seen to.
        most = lanes.clamp(deepened, most * share, most);
        if let Some(surface) = self.surface() {
            most = lanes.only(lanes.load(&surface.coefficients[2]).simd_eq(zero), most);
        }
        overlap = lanes.min(most, overlap);
        let per_tolerance = lanes.inverse(lanes.load(&self.tolerance));
        lanes.store(&mut self.easing, lanes.max(lanes.min(most, -least) - overlap, zero) * per_tolerance);
        // An exact solve does not yield, and takes an old overlap out at a rate that more substeps would not raise.
        lanes.store(&mut self.error, if is_exact { lanes.min(deepened, overlap) } else { overlap } * per_tolerance);
        lanes.store(&mut self.give, (overlap + lanes.load(&self.preload)) * per_tolerance);
        if self.follows {
            // A patch that stayed clear by more than its error was not felt, and would not have been.
            let clear = lanes.only(lanes.load(&self.total[2]).simd_le(zero), lanes.max(least, zero));
            // After a large turn the straight paths say nothing about that.
            let turned = moved.angular[0].dot(moved.angular[0]) + moved.angular[1].dot(moved.angular[1]);
            let clear = lanes.only(turned.simd_lt(lanes.splat(2.0)), clear);
            let bend = lanes.max(self.finish_following(lanes, moved) - clear, zero);
            lanes.store(&mut self.bend, bend * per_tolerance);
        }
        self.follow_load(lanes, overlap, least, normal_shift.0[0], creep);
    }

    /// Lets the preload creep up while a load holds an overlap still, and fall quickly once the surfaces have parted.
    ///
    /// That is integral control, which would feed the swaying of a tall stack. So it pauses while the patch moves
    /// faster than the creep itself explains.
    #[inline(always)]
    fn follow_load<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        overlap: Wide<S>,
        gap: Wide<S>,
        normal_shift: Wide<S>,
        creep: f32,
    ) {
        let (zero, tolerance) = (lanes.splat(0.0), lanes.load(&self.tolerance));
        let growth = (lanes.min(overlap, tolerance * MOST_PRELOAD) - tolerance * LEFT) * creep;
        let change = lanes.only(normal_shift.abs().simd_lt(growth * 4.0), growth) - lanes.max(gap, zero) * 0.25;
        let before = lanes.load(&self.preload);
        let preload = lanes.clamp(before + change, zero, lanes.max(before, tolerance * MOST_PRELOAD));
        lanes.store(&mut self.preload, preload);
    }

    #[inline(always)]
    fn unload<S: Token>(&self, lanes: Lanes<S>, rate: f32, states: &mut [PatchState; BLOCK]) {
        let zero = lanes.splat(0.0);
        let (mut gaps, mut forces) = ([lanes.splat(NO_POINT); 4], [zero; 4]);
        for (index, point) in self.points.iter().enumerate().take(self.points_used) {
            (gaps[index], forces[index]) = (lanes.load(&point.gap), lanes.load(&point.impulse) * rate);
        }
        let mut resistance = lanes.zeros();
        if let Some(surface) = self.surface() {
            resistance = lanes.v3(&surface.resistance).scaled(lanes.splat(rate));
        }
        let friction = lanes.v3(&self.friction_impulse).scaled(lanes.splat(rate));
        macro_rules! scatter {
            ($($field:ident = $values:expr),*) => {$(
                lanes.scatter($values, #[inline(always)] |lane, quad| states[lane].$field = quad);
            )*};
        }
        let [along, across, about] = resistance.0;
        scatter!(gaps = gaps, forces = forces, friction = friction.and(along));
        scatter!(impulse = lanes.v3(&self.total).and(across), slip = lanes.v3(&self.slip).and(about));
    }

    #[inline(always)]
    fn store(
        &mut self,
        states: &[PatchState; BLOCK],
        patches: &mut OwnPatches<'_>,
        block: usize,
        accepted: Option<&(dyn Fn(&PatchLink) -> bool + Sync)>,
    ) {
        self.changed_touches = 0;
        for (lane, (state, found)) in states.iter().zip(&mut patches.of_block(block)).enumerate() {
            let Some((link, patch)) = found else { break };
            if accepted.is_some_and(|accepted| !accepted(link)) {
                continue;
            }
            if (state.gaps[0] + state.impulse[0] + state.impulse[2]).is_finite() {
                (patch.state, patch.preload) = (*state, self.preload.0[lane]);
                if self.follows && self.geometry.leads.0[lane] >= 0.0 {
                    [patch.first_arm, patch.second_arm, patch.normal, patch.tangent] =
                        self.geometry.vectors.each_ref().map(|vector| lane_of(vector, lane));
                }
                self.changed_touches |=
                    u16::from(touches(state, self.tolerance.0[lane], link.touching) != link.touching) << lane;
            } else {
                (patch.state, patch.preload) = (PatchState { gaps: patch.state.gaps, ..PatchState::default() }, 0.0);
            }
        }
    }
}
