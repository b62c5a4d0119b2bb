//! What a batch does with its contact patches once it is solved: it judges them, and stores those that will stand.

use physics_constraints::batch::{Layouts, PatchBlock, Sources};
use physics_constraints::contact::PatchLink;
use physics_constraints::island::Islands;
use physics_constraints::lanes::BLOCK;
use physics_core::Workers;
use physics_core::internal::Effort;

use super::batches::Batch;
use super::effort::Verdict;
use super::errors::{Errors, worse};
use super::survey::Island;

impl Batch {
    /// Stores the patches of the islands that were accepted, while they are still in this thread's cache.
    pub(super) fn store_patches(
        &mut self,
        layouts: &mut Layouts,
        sources: &Sources<'_>,
        (forest, islands): (&Islands, &[Island]),
        workers: &Workers<'_>,
    ) {
        let Self { changed_touches, verdicts, members, .. } = self;
        changed_touches.clear();
        let accepted = |link: &PatchLink| {
            verdicts[islands[forest.of_either(link.bodies) as usize].place as usize] == Verdict::Accept
        };
        if !layouts.patches.is_empty() && verdicts.contains(&Verdict::Accept) {
            let filter = verdicts.iter().any(|&verdict| verdict != Verdict::Accept).then_some(&accepted as _);
            layouts.store_patches(&mut members.patches, sources.contacts, filter, changed_touches, workers);
        }
    }

    /// Shrinks the preloads of islands that have just been raised to `level`, as their sag will. A stack would hop otherwise.
    pub(super) fn shed_preloads(&self, layouts: &mut Layouts, islands: &[Island], level: u8) {
        let doublings = |index: u32| level.saturating_sub(islands[index as usize].first_level);
        if level == 0 || self.islands.iter().all(|&index| doublings(index) == 0) {
            return;
        }
        let first = layouts.bodies.movable.start;
        for block in layouts.patches.blocks_mut() {
            for lane in 0..block.len() {
                let [a, b] = block.ends.slots.of(lane);
                let stiffening = 1u32 << (2 * doublings(self.islands[self.places[a.max(b) - first] as usize]));
                let shed = block.preload.0[lane] * (1.0 - (stiffening as f32).recip());
                block.preload.0[lane] -= shed;
                block.points.iter_mut().for_each(|point| point.gap.0[lane] += shed);
            }
        }
    }

    /// Takes the [`relief`](super::errors::Errors::relief) off the forces that a jam will store. They would grow for as
    /// long as it is pressed, and throw whatever slips out. The overlap that they held is then taken out with no speed.
    pub(super) fn relieve_self_stress(&self, layouts: &mut Layouts) {
        if self.errors.iter().all(|errors| errors.relief == 0.0) {
            return;
        }
        let first = layouts.bodies.movable.start;
        for block in layouts.patches.blocks_mut() {
            for lane in 0..block.len() {
                let [a, b] = block.ends.slots.of(lane);
                let place = self.places[a.max(b) - first] as usize;
                let impulses =
                    block.points.iter_mut().map(|point| &mut point.impulse).chain(&mut block.friction_impulse);
                impulses.for_each(|impulse| impulse.0[lane] *= 1.0 - self.errors[place].relief);
            }
        }
    }

    /// After a solve in a stronger mode, the sag that iteration would leave is found too.
    pub(super) fn find_patch_errors(
        &mut self,
        layouts: &mut Layouts,
        (sources, islands): (&Sources<'_>, &[Island]),
        effort: Effort,
        workers: &Workers<'_>,
    ) {
        /// An iterated patch sags by about this share of the distance that its force would move its bodies in a step.
        const YIELD: f32 = 0.1;
        /// An island as a whole may sink by this many tolerances.
        const SINKING: f32 = 4.0;
        if layouts.patches.is_empty() || self.report.is_err() {
            return;
        }
        let is_exact = effort.mode > 0;
        layouts.judge_patches(is_exact, effort.level, workers);
        let (first, places) = (layouts.bodies.movable.start, &self.places);
        let yielding = YIELD * layouts.clock.step.powi(2) / layouts.clock.span;
        let note = |errors: &mut Errors, block: &PatchBlock, lane: usize| {
            let ([a, b], load) = (block.ends.slots.of(lane), block.total[2].0[lane].max(0.0));
            let mut give = block.give.0[lane];
            if is_exact {
                give = load * block.response[0].0[lane] * yielding / block.tolerance.0[lane];
                errors.sag = worse(errors.sag, give);
            }
            if block.follows {
                errors.bend = worse(errors.bend, block.bend.0[lane]);
            }
            errors.contacts = worse(errors.contacts, block.error.0[lane]);
            (errors.pressing, errors.sinking) = (errors.pressing + load, errors.sinking + load * give);
            errors.sunk += load * give * block.tolerance.0[lane];
            errors.rising += load * block.easing.0[lane];
            errors.bearing =
                [errors.bearing[0] + if a.min(b) < first { load } else { 0.0 }, worse(errors.bearing[1], load)];
        };
        if self.is_one_large_island() {
            self.partial_errors.resize(layouts.patches.blocks().len(), Errors::default());
            layouts.patches.visit_with(&mut self.partial_errors, workers, |blocks, parts| {
                for (block, part) in blocks.iter().zip(parts) {
                    let mut errors = Errors::default();
                    (0..block.len()).for_each(|lane| note(&mut errors, block, lane));
                    *part = errors;
                }
            });
            self.partial_errors.iter().for_each(|part| self.errors[0].include(part));
        } else {
            for block in layouts.patches.blocks() {
                let mut owners = [0; BLOCK];
                for (lane, island) in owners.iter_mut().enumerate().take(block.len()) {
                    let [a, b] = block.ends.slots.of(lane);
                    *island = usize::from(places[a.max(b) - first]);
                }
                (0..block.len()).zip(owners).for_each(|(lane, island)| note(&mut self.errors[island], block, lane));
            }
        }
        // By virtual work, the centre of mass sinks by the sum of each load times its give, over the weight.
        for errors in &mut self.errors {
            let weight = SINKING * errors.bearing[0].max(errors.bearing[1]).max(f32::MIN_POSITIVE);
            (errors.sinking, errors.rising) = (errors.sinking / weight, errors.rising / weight);
            errors.sunk *= SINKING / weight;
        }
        self.allow_for_buckling(sources, islands, if is_exact { 0 } else { effort.level });
        for errors in self.errors.iter_mut().filter(|_| is_exact) {
            errors.sag = errors.sag.max(std::mem::take(&mut errors.sinking));
        }
    }
}
