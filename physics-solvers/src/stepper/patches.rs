//! What a batch does with its contact patches once it is solved: it judges them, and stores those that will stand.

use physics_constraints::batch::{Layouts, Sources};
use physics_constraints::contact::PatchLink;
use physics_constraints::island::Islands;
use physics_core::Workers;

use super::batches::Batch;
use super::effort::Policy;
use super::survey::Island;

/// What a batch has found of its patches.
#[derive(Default)]
pub struct Findings {
    /// The contacts that may have begun or ceased to touch.
    pub changed_touches: Vec<u32>,
    /// By slot: the bits of the worst error. They are in the order of the errors' sizes, with NaN the largest.
    worst: Vec<u32>,
    /// For each of the batch's islands.
    accepted: Vec<bool>,
}

/// What decides whether an island's result stands.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub forest: &'a Islands,
    pub islands: &'a [Island],
    pub policy: &'a Policy,
}

impl Batch {
    /// Every other error must be known already.
    pub(super) fn settle_patches(
        &mut self,
        layouts: &mut Layouts,
        sources: &Sources<'_>,
        Judge { forest, islands, policy }: Judge<'_>,
        workers: &Workers<'_>,
    ) {
        self.findings.changed_touches.clear();
        if layouts.patches.is_empty() || self.report.is_err() {
            return;
        }
        layouts.judge_patches(workers);
        self.find_patch_errors(layouts, forest);

        let Findings { changed_touches, accepted, .. } = &mut self.findings;
        let stands = |(&index, &errors): (&u32, _)| !policy.raise(&mut Island { errors, ..islands[index as usize] });
        accepted.clear();
        accepted.extend(self.islands.iter().zip(&self.errors).map(stands));
        let places = &self.islands;
        let some = |link: &PatchLink| places.binary_search(&forest.of_either(link.bodies)).is_ok_and(|at| accepted[at]);
        if accepted.contains(&true) {
            let filter = accepted.contains(&false).then_some(&some as _);
            layouts.store_patches(&self.members.patches, sources.contacts, filter, changed_touches, workers);
        }
    }

    fn find_patch_errors(&mut self, layouts: &Layouts, forest: &Islands) {
        let (worst, movable) = (&mut self.findings.worst, layouts.bodies.movable.clone());
        worst.clear();
        worst.resize(movable.end, 0);
        for block in layouts.patches.blocks() {
            let [first, second] = &block.ends.seats.slots;
            for (lane, error) in block.error().0.iter().enumerate().take(block.len()) {
                let worst = &mut worst[first.get(lane).max(second.get(lane))];
                *worst = error.abs().to_bits().max(*worst);
            }
        }
        let mut place = 0;
        for (&body, &bits) in self.members.bodies.iter().zip(&worst[movable]).filter(|&(_, &bits)| bits != 0) {
            if self.islands[place] != forest.of(body) {
                place = self.islands.binary_search(&forest.of(body)).unwrap_or(0);
            }
            let errors = &mut self.errors[place];
            errors.contacts = errors.contacts.max(f32::from_bits(bits.min(f32::INFINITY.to_bits())));
        }
    }
}
