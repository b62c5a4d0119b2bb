//! Making, reviewing and dropping pairs.

use crate::ColliderSet;
use physics_constraints::roles::SetContext;
use physics_core::internal::lanes::{AHEAD, prefetch};
use physics_core::internal::{BODY_GRAIN, Id, Padded, Span, make_room};
use physics_core::{BodyKind, BodySet, RigidBody, Vector, Workers};

use super::ContactSet;
use super::motion::BodyMotion;
use super::narrow::{FAST, base_margin};
use super::reach::BodyColliders;
use super::reach::{size_of, swing_of};
use super::recycling::Watch;
use super::{Pair, PairTable, Role};

/// Two bodies that are joined or told to ignore each other keep up to this many pairs for good, at no cost to a step.
const MOST_EXCLUDED: usize = 16;

/// What a run of moving bodies asks of the broad phase.
#[derive(Clone, Default)]
pub(super) struct Prediction {
    /// The colliders whose fat boxes must change, each with its travel and margin.
    outgrown: Vec<(u32, Vector, f32)>,
    runaways: Vec<u32>,
    /// As in [`Continuous`](super::Continuous).
    fast: Vec<(u32, Vector)>,
    /// Where the next body is likely to be among the last step's starts.
    next_start: usize,
}

/// A run's paces and motions.
type Spans<'p, 'm, 'n> = (Span<'p, f32>, Span<'m, BodyMotion>, Span<'n, ()>);

impl ContactSet {
    /// Tells the broad phase where each moving body is headed. Returns the bodies that are too fast to have a path.
    pub(super) fn predict_paths(
        &mut self,
        bodies: &BodySet,
        context: &SetContext<'_>,
        workers: &Workers<'_>,
    ) -> Vec<u32> {
        self.cover(bodies);
        let (mut predictions, mut runaways) = (std::mem::take(&mut self.table.predictions), Vec::new());
        let Self { attached, colliders, continuous, table: PairTable { paces, motion_cache, .. }, .. } = self;
        let (mut motions, round) = motion_cache.begin([bodies.awake(), bodies.driven()]);
        continuous.fast.clear();
        for moving in [bodies.awake(), bodies.driven()] {
            // Returns the body's pace.
            let predict = |index: u32, spin: f32, prediction: &mut Prediction| {
                bodies.prefetch(index + AHEAD as u32);
                let (body, attached) = (&bodies[index], &attached[index as usize]);
                let ahead = prediction.add(index, (body, spin), attached, colliders, context);
                let start = continuous.dynamic_start(bodies.id_at(index), &mut prediction.next_start);
                start.map_or(f32::INFINITY, |start| start.displacement(body, attached).max(ahead))
            };
            if let Some(motions) = motions.as_deref_mut() {
                let job = |run: &[u32], (mut paces, mut motions, _): Spans<'_, '_, '_>, prediction: &mut Prediction| {
                    for &index in run {
                        prefetch(std::ptr::from_ref(&motions[index]).wrapping_add(AHEAD).cast::<u8>());
                        motions[index] = BodyMotion::of(&bodies[index], &attached[index as usize], round);
                        paces[index] = predict(index, motions[index].speeds.w, prediction);
                    }
                };
                // A list of nothings takes no memory.
                let nothing = Vec::leak(vec![(); motions.len()]);
                workers.for_spans((paces, motions, nothing), moving, BODY_GRAIN, &mut predictions, job).for_each(drop);
            } else {
                let job = |index: u32, pace: &mut f32, prediction: &mut Prediction| {
                    *pace = predict(index, attached[index as usize].surface_spin(&bodies[index]), prediction);
                };
                workers.for_indices(paces, moving, BODY_GRAIN, &mut predictions, job).for_each(drop);
            }
            for Padded(prediction) in &mut predictions {
                for (collider, travel, margin) in prediction.outgrown.drain(..) {
                    colliders.reserve_motion(collider, travel, margin);
                }
                runaways.append(&mut prediction.runaways);
                continuous.fast.append(&mut prediction.fast);
            }
        }
        // They will be stopped before their pairs are updated.
        runaways.iter().for_each(|&body| motion_cache.forget(body));
        self.table.predictions = predictions;
        runaways
    }

    /// Takes up the pairs that the broad phase finds to be new.
    pub(super) fn add_new_pairs(&mut self, bodies: &BodySet, workers: &Workers<'_>) {
        let mut found = std::mem::take(&mut self.table.found);
        self.colliders.find_pairs(workers, &mut found);
        let more = found.len().saturating_sub(self.table.free.len());
        make_room(&mut self.table.pairs, more);
        make_room(&mut self.table.patches, more);
        make_room(&mut self.table.watches, more);
        found.iter().for_each(|&colliders| self.add_pair(colliders, bodies));
        self.table.found = found;
    }

    pub(super) fn add_pair(&mut self, colliders: [u32; 2], bodies: &BodySet) {
        let mut pair = self.describe(colliders, bodies);
        let table = &mut self.table;
        table.has_kinematic |= bodies[pair.bodies[0]].kind() == BodyKind::Kinematic;
        let index = table.free.pop().unwrap_or_else(|| {
            table.pairs.push(Pair::default());
            table.patches.push(Default::default());
            table.watches.push(Watch::default());
            table.pairs.len() as u32 - 1
        });
        table.lists.grow(colliders[0].max(colliders[1]) as usize + 1, Default::default);
        for (place, collider) in pair.places.iter_mut().zip(pair.colliders) {
            *place = table.lists[collider as usize].len() as u32;
            table.lists[collider as usize].push(index);
        }
        table.watches[index as usize] = Watch::new(&pair);
        table.pairs[index as usize] = pair;
        table.active.set(index, true);
    }

    /// All about a pair that only an edit can change.
    pub(super) fn describe(&self, [a, b]: [u32; 2], set: &BodySet) -> Pair {
        let rank = |collider: u32| {
            let placed = self.colliders.placed(collider);
            let is_dynamic = placed.owner.is_some_and(|body| set[body.index()].kind() == BodyKind::Dynamic);
            (!placed.sensor, !placed.fixed, is_dynamic, collider)
        };
        let colliders = if rank(a) < rank(b) { [a, b] } else { [b, a] };
        let placed = colliders.map(|collider| self.colliders.placed(collider));
        let bodies = placed.map(|placed| placed.owner.map_or(0, Id::index));
        let states = bodies.map(|body| &set[body]);
        let pushes = states.iter().any(|body| body.kind() == BodyKind::Dynamic);
        let count = |body: u32| self.attached.get(body as usize).map_or(0, |attached| attached.colliders.len());
        let is_excluded = || {
            count(bodies[0]).saturating_mul(count(bodies[1])) <= MOST_EXCLUDED
                && self.table.excluded.0.contains_key(&(set.id_at(bodies[0]), set.id_at(bodies[1])))
        };
        let role = match (placed[0].sensor, pushes) {
            _ if self.ignores(colliders) => {
                if is_excluded() {
                    Role::Excluded
                } else {
                    Role::Ignored
                }
            }
            (true, _) => Role::Sensor,
            (false, true) => Role::Solid,
            (false, false) => Role::Ignored,
        };
        Pair {
            colliders,
            bodies,
            swings: [swing_of(placed[0], states[0]), swing_of(placed[1], states[1])],
            size: size_of(placed[0]).min(size_of(placed[1])),
            outdated: true,
            role,
            waived: placed.iter().any(|placed| placed.hooked).then_some(false),
            reports_hits: placed.iter().any(|placed| placed.reports_hits),
            ..Pair::default()
        }
    }

    /// Brings a collider's pairs up to date after an edit, and wakes what it touched.
    pub(super) fn review_pairs(&mut self, collider: u32, bodies: &mut BodySet) {
        for place in (0..self.table.pairs_of(collider).len()).rev() {
            self.review_pair(self.table.pairs_of(collider)[place], bodies);
        }
    }

    pub(super) fn review_pair(&mut self, index: u32, bodies: &mut BodySet) {
        self.wake_pair(index, bodies);
        let [a, b] = self.table.pairs[index as usize].colliders;
        if !self.colliders.still_near(a, b) || !self.colliders.may_pair(a, b) {
            return self.drop_pair(index, bodies);
        }
        let mut new = self.describe([a, b], bodies);
        if new.role != self.table.pairs[index as usize].role {
            self.end_touch(index, bodies);
        }
        let (old, patches) = (&mut self.table.pairs[index as usize], &mut self.table.patches[index as usize]);
        if new.role != old.role || new.colliders != old.colliders {
            patches.clear();
        }
        (new.touching, new.parts, new.places, new.near) = (old.touching, old.parts, old.places, !patches.is_empty());
        if new.colliders != old.colliders {
            new.parts.reverse();
            new.places.reverse();
        }
        self.table.has_kinematic |= bodies[new.bodies[0]].kind() == BodyKind::Kinematic;
        self.table.watches[index as usize] = Watch::new(&new);
        *old = new;
        self.table.active.set(index, true);
    }

    /// Wakes the bodies of a pair if they may be resting on each other.
    pub(super) fn wake_pair(&self, index: u32, bodies: &mut BodySet) {
        let pair = &self.table.pairs[index as usize];
        if pair.near {
            pair.bodies.into_iter().for_each(|body| bodies.disturb(body));
        }
    }

    pub(super) fn drop_pair(&mut self, index: u32, bodies: &BodySet) {
        self.end_touch(index, bodies);
        let table = &mut self.table;
        let Pair { colliders, places, near, .. } = std::mem::take(&mut table.pairs[index as usize]);
        for (collider, place) in colliders.into_iter().zip(places) {
            let list = &mut table.lists[collider as usize];
            list.swap_remove(place as usize);
            if let Some(moved) = list.get(place as usize).map(|&moved| &mut table.pairs[moved as usize]) {
                moved.places[usize::from(moved.colliders[1] == collider)] = place;
            }
        }
        if near {
            table.patches[index as usize].clear();
        }
        table.active.set(index, false);
        table.free.push(index);
        self.colliders.forget_pair(colliders[0], colliders[1]);
    }
}

impl Prediction {
    /// Returns how far the body's surfaces would move in the step with no forces, in m.
    #[inline]
    fn add(
        &mut self,
        index: u32,
        (body, spin): (&RigidBody, f32),
        attached: &BodyColliders,
        set: &ColliderSet,
        context: &SetContext<'_>,
    ) -> f32 {
        let (gravity, step, limit) = (context.around.gravity, context.around.step, context.speed_limit);
        let velocity = body.velocity() + body.acceleration(gravity) * step;
        if !(0.0..limit * limit).contains(&(velocity.norm_squared() + body.angular_velocity().norm_squared())) {
            self.runaways.push(index);
            return f32::INFINITY;
        }
        let (travel, turn) = (velocity * step, spin * step);
        let margin = base_margin(attached.size) + attached.swing * turn.min(2.0);
        for &collider in attached.colliders.iter().filter(|&&collider| !set.has_room(collider, travel, margin)) {
            self.outgrown.push((collider, travel, margin));
        }
        let ahead = body.velocity().norm() * step + attached.swing * turn;
        if ahead > FAST * attached.size && body.kind() == BodyKind::Dynamic {
            self.fast.push((index, attached.tilting(body)));
        }
        ahead
    }
}
