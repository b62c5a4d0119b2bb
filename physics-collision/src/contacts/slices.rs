//! The contacts of bodies that take a step in slices. To everyone else they must look like those of one step.

use physics_constraints::contact::{Patch, PatchState};
use physics_constraints::roles::SetContext;
use physics_core::internal::Portable;
use physics_core::{BodySet, Vector, Workers};

use super::continuous::Starts;
use super::recycling::Watch;
use super::{ContactSet, Role};
use crate::lists::sort_indices;

#[derive(Clone, Default)]
pub(super) struct Slices {
    /// The pairs of the present slice, in rising order.
    pub pairs: Vec<u32>,
    /// For each pair that has pushed in an earlier slice, in rising order.
    tallies: Vec<Tally>,
    /// Those of the whole step, while the slices have their own.
    starts: Starts,
    /// That step's length, in s.
    pub whole_step: f32,
    /// The velocity and the spin with which each of their bodies began it, in rising order. It is empty outside slices.
    pub first_motions: Vec<(u32, [Vector; 2])>,
    /// The bodies that have met another island, and go no farther in this step.
    pub waiting: Vec<u32>,
    /// Whether a slice has been solved since the last tally.
    has_impulses: bool,
}

#[derive(Clone)]
struct Tally {
    pair: u32,
    /// On the second body, in N s.
    impulse: Vector,
    /// The last patch that pushed, which stands for the contact if the shapes have parted since.
    witness: Patch,
}

impl ContactSet {
    pub(super) fn pairs_of_body(&self, body: u32) -> impl Iterator<Item = u32> {
        self.attached[body as usize].colliders.iter().flat_map(|&collider| self.table.pairs_of(collider)).copied()
    }

    pub(super) fn set_step_aside(&mut self, bodies: &BodySet) {
        std::mem::swap(&mut self.slices.starts, &mut self.continuous.starts);
        self.slices.tallies.clear();
        self.slices.has_impulses = false;
        self.place_kinematic(bodies);
        for &body in bodies.awake() {
            let attached = &self.attached[body as usize];
            self.slices.first_motions.push((body, [bodies[body].velocity(), attached.tilting(&bodies[body])]));
            // They were made for the whole step.
            attached.colliders.iter().for_each(|&collider| self.table.outdate(collider));
        }
    }

    pub(super) fn collide_slice(
        &mut self,
        bodies: &mut BodySet,
        context: &SetContext<'_>,
        workers: &Workers<'_>,
    ) -> usize {
        if std::mem::replace(&mut self.slices.has_impulses, true) {
            self.tally_impulses();
        }
        self.slices.whole_step = context.around.whole_step;
        self.predict_paths(bodies, context, workers);
        self.add_new_pairs(bodies, workers);
        let mut pairs = std::mem::take(&mut self.slices.pairs);
        pairs.clear();
        pairs.extend(bodies.awake().iter().flat_map(|&body| self.pairs_of_body(body)).filter(|&pair| {
            let pair = &self.table.pairs[pair as usize];
            pair.role == Role::Solid && pair.bodies.into_iter().all(|body| bodies.keeps_time(body))
        }));
        sort_indices(&mut pairs);
        pairs.dedup();
        self.slices.pairs = pairs;
        self.update_pairs(bodies, context, workers)
    }

    fn tally_impulses(&mut self) {
        let tallies = &mut self.slices.tallies;
        for link in &self.table.links {
            let patch = &self.table.patches[link.contact as usize][usize::from(link.patch)];
            if patch.state.impulse[2] > 0.0 {
                let mut tally =
                    Tally { pair: link.contact, impulse: patch.impulse(), witness: Patch { surface: None, ..*patch } };
                match tallies.binary_search_by_key(&link.contact, |tally| tally.pair) {
                    Ok(place) => {
                        tally.impulse += tallies[place].impulse;
                        tallies[place] = tally;
                    }
                    Err(place) => tallies.insert(place, tally),
                }
            }
        }
    }

    pub(super) fn sum_slices(&mut self, bodies: &BodySet, changed: &mut Vec<u32>) {
        std::mem::swap(&mut self.slices.starts, &mut self.continuous.starts);
        self.slices.first_motions.clear();
        self.slices.waiting.clear();
        self.place_kinematic(bodies);
        for Tally { pair, impulse, mut witness } in self.slices.tallies.drain(..) {
            self.table.watches[pair as usize] = Watch::new(&self.table.pairs[pair as usize]);
            let (pair, contact) = (&mut self.table.pairs[pair as usize], &mut self.table.patches[pair as usize]);
            if contact.is_empty() {
                witness.state = PatchState { gaps: witness.state.gaps, ..Default::default() };
                (pair.near, pair.outdated) = (true, true);
                contact.push(witness);
            }
            let along = |patch: &Patch| patch.normal.dot(&impulse);
            if let Some(patch) = contact.iter_mut().max_by(|a, b| along(a).order(&along(b))) {
                let parts = [patch.tangent, patch.bitangent(), patch.normal].map(|axis| axis.dot(&impulse));
                patch.state.impulse.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
            }
        }
        self.slices.pairs.iter().for_each(|&pair| self.table.watches[pair as usize].stir());
        changed.extend_from_slice(&self.slices.pairs);
    }

    fn place_kinematic(&mut self, bodies: &BodySet) {
        for &body in bodies.driven() {
            let pose = bodies[body].pose();
            self.attached[body as usize].colliders.iter().for_each(|&collider| self.colliders.follow(collider, &pose));
        }
        self.colliders.finish_moves();
    }
}
