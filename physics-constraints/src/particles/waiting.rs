//! Keeping the links that only wait for a touch from taking the others' time and their shares of the particles.

use physics_core::Workers;

use super::{LinkBlock, SolverParticles};
use crate::each_kind;
use crate::lanes::prelude::*;

/// How often the links that only wait for a touch are looked at, in s.
const WATCH: f32 = 1.5e-3;
/// The share of a particle that such a link gets, over that of any other.
const WAITING_SHARE: f32 = 0.125;

impl SolverParticles {
    /// Gives each constraint an equal share of each of its particles. But a particle's links, most of which only wait for
    /// a touch, take no more than half of it between them, so that a crowd of them does not weaken its elements.
    pub fn split(&mut self) {
        fn count<const N: usize>(slots: &Slots<N>, counts: &mut [[f32; 2]], kind: usize, share: f32) {
            (0..BLOCK).flat_map(|lane| slots.of(lane)).for_each(|slot| counts[slot][kind] += share);
        }
        let counts = &mut self.counts;
        counts.clear();
        counts.resize(self.shift.len(), [0.0; 2]);
        each_kind!([ref kind = self.elements] kind.blocks().iter().for_each(|block| count(&block.slots, counts, 0, 1.0)));
        let share = |block: &LinkBlock| if block.waking_gap.is_some() { WAITING_SHARE } else { 1.0 };
        self.links.blocks().iter().for_each(|block| count(&block.slots, counts, 1, share(block)));
        for (([shift], [velocity]), [elements, links]) in self.shift.iter_mut().zip(&self.velocity).zip(&mut *counts) {
            let parts = links.ceil().min(elements.max(1.0));
            (shift[3], *links) = (velocity[3] * (*elements + parts), *links / parts.max(1.0));
        }
        for block in self.links.blocks_mut() {
            for lane in 0..block.len() {
                let mut responses = [0.0, f32::MIN_POSITIVE];
                for (slot, weights) in block.slots.of(lane).into_iter().zip(&block.weights) {
                    let response = weights.0[lane] * weights.0[lane] * self.shift[slot][0][3];
                    responses =
                        [responses[0] + response * (counts[slot][1] / share(block) - 1.0), responses[1] + response];
                }
                block.crowding.0[lane] = responses[0] / responses[1];
            }
            block.is_crowded = block.crowding.0 != [0.0; BLOCK];
        }
    }

    /// Lets the sweeps pass over the blocks of waiting links that cannot act before the next look, even at twice their speed.
    pub(super) fn watch_links(&mut self, workers: &Workers<'_>) {
        /// A link begins to act this many small steps before it touches.
        const LEAD: f32 = 4.0;
        if !self.own_steps || self.time < self.next_watch || 2.0 * self.step >= WATCH {
            return;
        }
        let (simd, time, ahead) = (workers.simd(), self.time, 2.0 * (WATCH + LEAD * self.step));
        let ([shift, velocity], [_, hosts]) =
            ([&self.shift, &self.velocity].map(|it| Shared::reading(it)), self.hosts.records());
        self.next_watch = time + WATCH - self.step;
        self.links.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for block in blocks.iter_mut() {
                    let Some(waking_gap) = block.waking_gap else { continue };
                    let (mut may_act, zero) = (block.normal_impulse.0 != [0.0; BLOCK], Lanes::first_of(token).splat(0.0));
                    for lanes in Lanes::covering(token, if may_act { 0 } else { block.slots.len() }) {
                        let gap = block.gap(lanes, block.blend(lanes, shift).0, hosts, time);
                        let parting = lanes.v3(&block.normal).dot(block.blend(lanes, velocity).0);
                        let is_used = lanes.v3(&block.normal).norm().simd_gt(zero);
                        may_act |= (is_used & (gap + lanes.min(parting, zero) * ahead).simd_lt(lanes.splat(waking_gap))).any_true();
                    }
                    block.is_dormant = !may_act;
                }
            });
        });
    }
}
