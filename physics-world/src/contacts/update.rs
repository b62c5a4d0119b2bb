//! Bringing every active pair's contact up to date, in parallel.

use physics_core::Workers;
use physics_core::internal::contact::{Contact, PatchLink};

use super::narrow::{Buffers, Narrow};
use super::{Contacts, Pair, Role};
use crate::World;

/// The fewest pairs that are worth handing to another thread.
const GRAIN: usize = 64;
/// Something that is put into a sleeping body wakes it from this many tolerances deep.
const INTRUSION: f32 = 4.0;

/// What a run of pairs asks of the world. The runs are taken in order, so threads change nothing.
#[derive(Clone, Default)]
pub(super) struct Output {
    links: Vec<PatchLink>,
    requests: Vec<(u32, Request)>,
    collided: usize,
    pub buffers: Buffers,
}

#[derive(Clone, Copy)]
enum Request {
    Drop,
    /// Neither body moves.
    Rest,
    Wake,
    /// It touched, and has no contact now.
    Part,
    Sense,
    Hook,
}

impl World {
    pub(crate) fn update_contacts(&mut self, step: f32, workers: &Workers<'_>) {
        self.stats.collided_pairs = 0;
        self.contacts.sensors.clear();
        let mut hooked = Vec::new();
        // A body that is woken brings its own pairs, which may wake others.
        loop {
            self.follow_changes();
            self.contacts.links.clear();
            hooked.clear();
            self.update_active(step, workers, &mut hooked);
            if self.bodies.changes().is_empty() {
                break;
            }
        }
        hooked.into_iter().for_each(|pair| self.run_hook(pair));
        self.contacts.sensors.sort_unstable();
        self.contacts.sensors.dedup();
        (self.stats.pairs, self.stats.patches) = (self.contacts.active.list().len(), self.contacts.links.len());
    }

    fn update_active(&mut self, step: f32, workers: &Workers<'_>, hooked: &mut Vec<u32>) {
        let mut outputs = std::mem::take(&mut self.contacts.outputs);
        let Contacts { pairs, patches, active, hook, .. } = &mut self.contacts;
        let narrow = Narrow::new(&self.bodies, &self.colliders, &self.settings, step, hook.is_some());
        active.refresh();
        let visit = |index, pair: &mut Pair, contact: &mut Contact, output: &mut Output| {
            output.visit(&narrow, index, pair, contact)
        };
        for output in workers.for_listed_pairs((pairs, patches), active.list(), GRAIN, &mut outputs, visit) {
            if self.contacts.links.is_empty() && workers.count() == 1 {
                std::mem::swap(&mut self.contacts.links, &mut output.links);
            }
            self.contacts.links.append(&mut output.links);
            self.stats.collided_pairs += std::mem::take(&mut output.collided);
            for (pair, request) in output.requests.drain(..) {
                match request {
                    Request::Drop => self.drop_pair(pair),
                    Request::Rest => _ = self.contacts.active.set(pair, false),
                    Request::Wake => self.contacts.pairs[pair as usize]
                        .bodies
                        .into_iter()
                        .for_each(|body| _ = self.bodies.wake(body)),
                    Request::Part => self.end_touch(pair),
                    Request::Sense => self.contacts.sensors.push(pair),
                    Request::Hook => hooked.push(pair),
                }
            }
        }
        self.contacts.outputs = outputs;
    }
}

impl Output {
    #[inline]
    fn visit(&mut self, narrow: &Narrow<'_>, index: u32, pair: &mut Pair, contact: &mut Contact) {
        if !pair.near && !narrow.colliders.still_near(pair.colliders[0], pair.colliders[1]) {
            return self.requests.push((index, Request::Drop));
        }
        let bodies = [&narrow.bodies[pair.bodies[0]], &narrow.bodies[pair.bodies[1]]];
        let (moves, edited) = (bodies[0].is_moving() || bodies[1].is_moving(), pair.outdated);
        if !moves {
            self.requests.push((index, Request::Rest));
        }
        if pair.role != Role::Solid || !(moves || edited) {
            if pair.role == Role::Sensor && (moves || edited) {
                self.requests.push((index, Request::Sense));
            }
            return;
        }

        if narrow.update(pair, bodies, contact, &mut self.buffers) {
            self.collided += 1;
            pair.near = !contact.is_empty();
            pair.class = match contact.as_slice() {
                [patch] => Some(PatchLink::new(pair.bodies, index, 0, patch)).map(|link| (link.class, link.bouncy)),
                _ => None,
            };
        }
        if !pair.near {
            return self.requests.extend(pair.touching.then_some((index, Request::Part)));
        }
        let stopped = |body: &physics_core::RigidBody| body.is_asleep() || body.is_frozen();
        if !moves || stopped(bodies[0]) || stopped(bodies[1]) {
            let wakes = moves || contact.iter().any(|patch| patch.gap() < -INTRUSION * patch.tolerance);
            return self.requests.extend(wakes.then_some((index, Request::Wake)));
        }
        if pair.reports_hits {
            pair.closing = super::touches::closing_speed(bodies, contact);
        }
        match pair.class {
            _ if pair.hooked && narrow.has_hook => self.requests.push((index, Request::Hook)),
            Some((class, bouncy)) => {
                self.links.push(PatchLink { bodies: pair.bodies, contact: index, patch: 0, class, bouncy })
            }
            None => self.links.extend(
                contact.iter().enumerate().map(|(place, patch)| PatchLink::new(pair.bodies, index, place, patch)),
            ),
        }
    }
}
