//! What a batch does with its contact patches once it is solved: it judges them, and stores those that will stand.

use physics_constraints::batch::{Layouts, Sources};
use physics_constraints::contact::PatchLink;
use physics_constraints::island::Islands;
use physics_core::Workers;

use super::batches::Batch;
use super::effort::Verdict;

/// What a batch has found of its patches.
#[derive(Default)]
pub struct Findings {
    /// The contacts that may have begun or ceased to touch.
    pub changed_touches: Vec<u32>,
    /// By slot: the bits of the worst overlap and bend. They are in the order of the errors' sizes, with NaN the largest.
    worst: Vec<[u32; 2]>,
}

impl Batch {
    /// Stores the patches of the islands that were accepted, while they are still in this thread's cache.
    pub(super) fn store_patches(
        &mut self,
        layouts: &mut Layouts,
        sources: &Sources<'_>,
        forest: &Islands,
        workers: &Workers<'_>,
    ) {
        let Self { findings: Findings { changed_touches, .. }, islands, verdicts, members, .. } = self;
        changed_touches.clear();
        let accepted = |link: &PatchLink| {
            islands.binary_search(&forest.of_either(link.bodies)).is_ok_and(|at| verdicts[at] == Verdict::Accept)
        };
        if !layouts.patches.is_empty() && verdicts.contains(&Verdict::Accept) {
            let filter = verdicts.iter().any(|&verdict| verdict != Verdict::Accept).then_some(&accepted as _);
            layouts.store_patches(&mut members.patches, sources.contacts, filter, changed_touches, workers);
        }
    }

    pub(super) fn find_patch_errors(&mut self, layouts: &mut Layouts, forest: &Islands, workers: &Workers<'_>) {
        if layouts.patches.is_empty() || self.report.is_err() {
            return;
        }
        layouts.judge_patches(workers);
        let (worst, movable) = (&mut self.findings.worst, layouts.bodies.movable.clone());
        worst.clear();
        worst.resize(movable.end, [0; 2]);
        for block in layouts.patches.blocks() {
            for lane in 0..block.len() {
                let worst = &mut worst[block.ends.slots.get(0, lane).max(block.ends.slots.get(1, lane))];
                worst[0] = block.error.0[lane].abs().to_bits().max(worst[0]);
                if block.follows {
                    worst[1] = block.bend.0[lane].abs().to_bits().max(worst[1]);
                }
            }
        }
        let mut place = 0;
        for (&body, &bits) in self.members.bodies.iter().zip(&worst[movable]).filter(|&(_, &bits)| bits != [0; 2]) {
            if self.islands[place] != forest.of(body) {
                place = self.islands.binary_search(&forest.of(body)).unwrap_or(0);
            }
            let (errors, [overlap, bend]) =
                (&mut self.errors[place], bits.map(|bits| f32::from_bits(bits.min(f32::INFINITY.to_bits()))));
            (errors.contacts, errors.bend) = (errors.contacts.max(overlap), errors.bend.max(bend));
        }
    }
}
