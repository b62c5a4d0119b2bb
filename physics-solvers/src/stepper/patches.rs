//! What a batch does with its contact patches once it is solved: it judges them, and stores those that will stand.

use physics_constraints::batch::{Layouts, Sources};
use physics_constraints::contact::PatchLink;
use physics_constraints::island::Islands;
use physics_core::Workers;
use physics_core::internal::Effort;

use super::batches::Batch;
use super::effort::Verdict;
use super::sums::Sums;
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
        let (simd, yielding) = (workers.simd(), is_exact.then_some(yielding));
        self.patch_sums.clear();
        if self.is_one_large_island() {
            self.patch_sums.resize(layouts.patches.blocks().len(), Sums::default());
            layouts.patches.visit_with(&mut self.patch_sums, workers, |blocks, parts| {
                for (block, part) in blocks.iter().zip(parts) {
                    Sums::add_block(simd, block, (first, yielding), std::slice::from_mut(part), |_| 0);
                }
            });
            let whole = self.patch_sums.drain(..).fold(Sums::default(), Sums::with);
            self.patch_sums.push(whole);
        } else {
            self.patch_sums.resize(self.islands.len(), Sums::default());
            for block in layouts.patches.blocks() {
                Sums::add_block(simd, block, (first, yielding), &mut self.patch_sums, |slot| {
                    places[slot - first].into()
                });
            }
        }
        self.patch_sums.iter().zip(&mut self.errors).for_each(|(sums, errors)| sums.write(errors));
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
