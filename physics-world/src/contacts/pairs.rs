//! Making, reviewing and dropping pairs.

use physics_collision::ColliderSet;
use physics_core::internal::lanes::AHEAD;
use physics_core::internal::{BODY_GRAIN, Id, Padded, make_room};
use physics_core::{BodyKind, RigidBody, Vector, Workers};
use physics_solvers::internal::RUNAWAY;

use super::narrow::base_margin;
use super::{Pair, Role};
use crate::World;
use crate::bodies::Attached;
use crate::reach::{size_of, swing_of};

/// What a run of moving bodies asks of the broad phase.
#[derive(Clone, Default)]
pub(super) struct Forecast {
    /// The colliders whose fat boxes must change, each with its travel and margin.
    outgrown: Vec<(u32, Vector, f32)>,
    runaways: Vec<u32>,
}

impl World {
    /// Tells the broad phase where each moving body is headed, and takes up the pairs that are new.
    pub(crate) fn find_pairs(&mut self, step: f32, workers: &Workers<'_>) {
        let (mut forecasts, mut runaways) = (std::mem::take(&mut self.contacts.forecasts), Vec::new());
        for moving in [self.bodies.awake(), self.bodies.driven()] {
            let Self { bodies, attached, colliders, settings, .. } = &*self;
            let foresee = |run: &[u32], forecast: &mut Forecast| {
                for &index in run {
                    bodies.prefetch(index + AHEAD as u32);
                    forecast.add(index, &bodies[index], &attached[index as usize], colliders, settings.gravity, step);
                }
            };
            workers.for_runs(moving, BODY_GRAIN, &mut forecasts, foresee).for_each(drop);
            for Padded(forecast) in &mut forecasts {
                for (collider, travel, margin) in forecast.outgrown.drain(..) {
                    self.colliders.reserve_motion(collider, travel, margin);
                }
                runaways.append(&mut forecast.runaways);
            }
        }
        self.contacts.forecasts = forecasts;
        runaways.into_iter().for_each(|body| self.quarantine(body));

        let mut found = std::mem::take(&mut self.contacts.found);
        self.colliders.find_pairs(workers, &mut found);
        let more = found.len().saturating_sub(self.contacts.free.len());
        make_room(&mut self.contacts.pairs, more);
        make_room(&mut self.contacts.patches, more);
        found.iter().for_each(|&colliders| self.add_pair(colliders));
        self.contacts.found = found;
    }

    pub(super) fn add_pair(&mut self, colliders: [u32; 2]) {
        let mut pair = self.describe(colliders);
        let contacts = &mut self.contacts;
        let index = contacts.free.pop().unwrap_or_else(|| {
            contacts.pairs.push(Pair::default());
            contacts.patches.push(Default::default());
            contacts.pairs.len() as u32 - 1
        });
        let needed = colliders[0].max(colliders[1]) as usize + 1;
        let more = needed.saturating_sub(contacts.lists.len());
        make_room(&mut contacts.lists, more);
        contacts.lists.resize_with(needed.max(contacts.lists.len()), Default::default);
        for (place, collider) in pair.places.iter_mut().zip(pair.colliders) {
            *place = contacts.lists[collider as usize].len() as u32;
            contacts.lists[collider as usize].push(index);
        }
        contacts.pairs[index as usize] = pair;
        contacts.active.set(index, true);
    }

    /// All about a pair that only an edit can change.
    pub(super) fn describe(&self, [a, b]: [u32; 2]) -> Pair {
        let rank = |collider: u32| {
            let placed = self.colliders.placed(collider);
            (!placed.sensor, !placed.fixed, collider)
        };
        let colliders = if rank(a) < rank(b) { [a, b] } else { [b, a] };
        let placed = colliders.map(|collider| self.colliders.placed(collider));
        let bodies = placed.map(|placed| placed.owner.map_or(0, Id::index));
        let states = bodies.map(|body| &self.bodies[body]);
        let pushes = states.iter().any(|body| body.kind() == BodyKind::Dynamic);
        let role = match (placed[0].sensor, pushes) {
            _ if self.ignores(colliders) => Role::Ignored,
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
            hooked: placed.iter().any(|placed| placed.hooked),
            reports_hits: placed.iter().any(|placed| placed.reports_hits),
            ..Pair::default()
        }
    }

    /// Brings a collider's pairs up to date after an edit, and wakes what it touched.
    pub(crate) fn review_pairs(&mut self, collider: u32) {
        for place in (0..self.contacts.pairs_of(collider).len()).rev() {
            self.review_pair(self.contacts.pairs_of(collider)[place]);
        }
    }

    pub(super) fn review_pair(&mut self, index: u32) {
        self.wake_pair(index);
        let [a, b] = self.contacts.pairs[index as usize].colliders;
        if !self.colliders.still_near(a, b) || !self.colliders.may_pair(a, b) {
            return self.drop_pair(index);
        }
        let mut new = self.describe([a, b]);
        if new.role != self.contacts.pairs[index as usize].role {
            self.end_touch(index);
        }
        let (old, patches) = (&mut self.contacts.pairs[index as usize], &mut self.contacts.patches[index as usize]);
        if new.role != old.role || new.colliders != old.colliders {
            patches.clear();
        }
        (new.touching, new.parts, new.places, new.near) = (old.touching, old.parts, old.places, !patches.is_empty());
        if new.colliders != old.colliders {
            new.parts.reverse();
            new.places.reverse();
        }
        *old = new;
        self.contacts.active.set(index, true);
    }

    /// Wakes the bodies of a pair if they may be resting on each other.
    pub(crate) fn wake_pair(&mut self, index: u32) {
        let pair = &self.contacts.pairs[index as usize];
        if pair.near {
            pair.bodies.into_iter().for_each(|body| self.bodies.disturb(body));
        }
    }

    pub(crate) fn drop_pair(&mut self, index: u32) {
        self.end_touch(index);
        let contacts = &mut self.contacts;
        let Pair { colliders, places, near, .. } = std::mem::take(&mut contacts.pairs[index as usize]);
        for (collider, place) in colliders.into_iter().zip(places) {
            let list = &mut contacts.lists[collider as usize];
            list.swap_remove(place as usize);
            if let Some(moved) = list.get(place as usize).map(|&moved| &mut contacts.pairs[moved as usize]) {
                moved.places[usize::from(moved.colliders[1] == collider)] = place;
            }
        }
        if near {
            contacts.patches[index as usize].clear();
        }
        contacts.active.set(index, false);
        contacts.free.push(index);
        self.colliders.forget_pair(colliders[0], colliders[1]);
    }
}

impl Forecast {
    #[inline]
    fn add(
        &mut self,
        index: u32,
        body: &RigidBody,
        attached: &Attached,
        set: &ColliderSet,
        gravity: Vector,
        step: f32,
    ) {
        let velocity = body.velocity() + body.acceleration(gravity) * step;
        if !(0.0..RUNAWAY * RUNAWAY).contains(&(velocity.norm_squared() + body.angular_velocity().norm_squared())) {
            return self.runaways.push(index);
        }
        let (travel, turn) = (velocity * step, (attached.sway(body) * step).min(2.0));
        let margin = base_margin(attached.size) + attached.swing * turn;
        for &collider in attached.colliders.iter().filter(|&&collider| !set.has_room(collider, travel, margin)) {
            self.outgrown.push((collider, travel, margin));
        }
    }
}
