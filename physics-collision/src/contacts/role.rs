//! The contact set's part in a step, and what its owner needs to run a contact hook.

use std::any::Any;

use physics_constraints::ConstraintSet;
use physics_constraints::contact::{Contact, Patch, PatchLink};
use physics_constraints::roles::{ContactCounts, Contacts, Joints, Role, SetContext};
use physics_core::{BodyId, BodySet, Workers};

use super::{ContactRef, ContactSet, Pair};
use crate::lists::sort_indices;

impl ConstraintSet for ContactSet {
    fn role(&mut self) -> Role<'_> {
        Role::Contacts(self)
    }
}

impl Contacts for ContactSet {
    fn colliders(&self) -> &dyn Any {
        &self.colliders
    }

    fn predict(&mut self, bodies: &BodySet, context: &SetContext<'_>, workers: &Workers<'_>) -> Vec<u32> {
        if std::mem::replace(&mut self.allowed_penetration, context.allowed_penetration) != context.allowed_penetration
        {
            self.table.outdate_all();
        }
        self.table.sensors.clear();
        self.continuous.gravity = context.around.gravity;
        self.predict_paths(bodies, context, workers)
    }

    fn find_pairs(&mut self, bodies: &BodySet, workers: &Workers<'_>) {
        self.add_new_pairs(bodies, workers);
    }

    fn update(&mut self, bodies: &mut BodySet, context: &SetContext<'_>, workers: &Workers<'_>) -> usize {
        self.follow_reshaped(bodies);
        self.table.watched.clear();
        self.table.active.refresh();
        self.update_pairs(bodies, context, workers)
    }

    fn neighbours(&self, body: u32, found: &mut Vec<u32>) {
        found.extend(self.pairs_of_body(body).flat_map(|pair| self.table.pairs[pair as usize].bodies));
    }

    fn begin_slices(&mut self, bodies: &BodySet) {
        self.set_step_aside(bodies);
    }

    fn update_slice(&mut self, bodies: &mut BodySet, context: &SetContext<'_>, workers: &Workers<'_>) -> usize {
        self.collide_slice(bodies, context, workers)
    }

    fn end_slices(&mut self, bodies: &BodySet, changed: &mut Vec<u32>) {
        self.sum_slices(bodies, changed);
    }

    fn finish_update(&mut self) {
        sort_indices(&mut self.table.sensors);
        self.table.sensors.dedup();
    }

    fn counts(&self) -> ContactCounts {
        ContactCounts {
            pairs: self.table.active.list().len(),
            patches: self.table.links.len(),
            blows: self.table.blows,
        }
    }

    fn lend(&mut self) -> (&mut [Contact], &[PatchLink]) {
        self.order_links();
        (&mut self.table.patches, &self.table.links)
    }

    fn record_starts(&mut self, bodies: &BodySet, workers: &Workers<'_>) {
        self.continuous.record_starts(bodies, &self.attached, workers);
        // An island that was frozen a moment ago is still in the lists.
        if !bodies.changes().is_empty() {
            self.continuous.drop_stopped(bodies);
        }
    }

    fn outdate(&mut self) {
        self.table.outdate_all();
    }

    fn sweep(&mut self, bodies: &mut BodySet, joints: &dyn Joints, step: f32, workers: &Workers<'_>) {
        self.sweep_and_follow(bodies, joints, step, workers);
    }

    fn find_touches(&mut self, changed: &[u32], step: f32, bodies: &BodySet) {
        self.find_events(changed, step, bodies);
    }

    fn report(&mut self, step_number: u64) {
        self.events.report(step_number);
    }

    fn follow_change(&mut self, body: u32, moves: bool) {
        let colliders = self.attached.get(body as usize).into_iter().flat_map(|attached| &attached.colliders);
        colliders.for_each(|&collider| self.table.examine(collider, moves));
        self.table.paces.get_mut(body as usize).into_iter().for_each(|pace| *pace = 0.0);
    }

    fn follow_joint(&mut self, pair: [BodyId; 2], separates: bool, bodies: &mut BodySet) {
        self.count_joint(pair, separates, bodies);
    }

    fn follow_edit(&mut self, body: u32, bodies: &mut BodySet) {
        self.review_body(body, bodies);
    }
}

#[doc(hidden)]
impl ContactSet {
    /// With a hook, the contacts of hooked colliders are not solved until they are [handed back](Self::hand_back).
    pub fn set_has_hook(&mut self, has_hook: bool) {
        self.table.has_hook = has_hook;
    }

    /// The `place`th pair of this step that waits for the hook, and its contact.
    pub fn take_hooked(&mut self, place: usize) -> Option<(u32, Contact)> {
        let &pair = self.table.hooked.get(place)?;
        Some((pair, std::mem::take(&mut self.table.patches[pair as usize])))
    }

    /// A view of a patch that was taken from a pair.
    pub fn view<'a>(&'a self, pair: u32, patch: &'a Patch, bodies: &'a BodySet) -> ContactRef<'a> {
        ContactRef { set: self, bodies, pair: &self.table.pairs[pair as usize], patch }
    }

    /// Takes what the hook has left of a pair's contact into the step.
    pub fn hand_back(&mut self, pair: u32, contact: Contact, bodies: &BodySet) {
        let Pair { bodies: ends, touching, .. } = self.table.pairs[pair as usize];
        let link = |(place, patch)| PatchLink::new(ends, pair, place, patch, touching);
        self.table.links.extend(contact.iter().enumerate().map(link));
        self.table.pairs[pair as usize].waived = Some(contact.is_empty());
        if contact.is_empty() {
            self.end_touch(pair, bodies);
        }
        self.table.patches[pair as usize] = contact;
    }
}
