//! What happens to soft bodies before and after a solve.

use physics_collision::ColliderSet;
use physics_constraints::batch::StepContext;
use physics_constraints::particles::{Group, Link, Side};
use physics_core::internal::Id;
use physics_core::{BodyId, BodySet, Probe, Rotation, Vector, Workers};

use super::SoftBodySet;
use crate::contact::Key;
use crate::state::State;
use crate::{Partner, SoftEventKind, SoftKind};

#[doc(hidden)]
impl SoftBodySet {
    /// Prepares the awake bodies for a step, and wakes all that they may touch. The colliders' pairs come first.
    pub fn begin_step(
        &mut self,
        bodies: &mut BodySet,
        colliders: &ColliderSet,
        around: &StepContext<'_>,
        workers: &Workers<'_>,
    ) {
        self.groups.iter_mut().for_each(|group| group.active = false);
        self.storage.begin_step();
        self.follow_jumps(bodies, |_, _| {});
        self.wake_approached(bodies, colliders, around, workers);
        self.take_in_woken(bodies, colliders, around, workers);
    }

    /// Tears what was overloaded, and notes what touches. It comes after islands have been put to sleep.
    pub fn end_step(&mut self, bodies: &mut BodySet) {
        for index in 0..self.groups.len() as u32 {
            let Group { active, proxy, .. } = self.groups[index as usize];
            if !active {
                continue;
            }
            let (state, group) = (&mut self.states[index], &mut self.groups[index as usize]);
            if bodies[proxy].is_frozen() {
                // Its pins were given their speeds for a solve that did not come. They move when it resumes.
                state.moves.iter().for_each(|&(pin, _)| group.velocities[pin as usize] = Vector::zeros());
                continue;
            }
            let (count, broken) = (state.rest.len() as u32, state.broken_beams);
            state.finish(group);
            state.place_proxy(group, bodies);
            state.note_holders(bodies);
            let is_soft = group.step_rate.stiffness_share < 1.0 && group.step_rate.steps > 0;
            let has_softened = !std::mem::replace(&mut state.softened, is_soft) && is_soft;
            let (new_vertices, broken_beams) = (state.rest.len() as u32 - count, (state.broken_beams - broken) as u32);
            if new_vertices + broken_beams > 0 {
                bodies.disturb(proxy);
            }
            if !bodies[proxy].is_moving() {
                group.velocities.fill(Vector::zeros());
            }
            if !bodies[proxy].is_enabled() {
                self.end_touches(index);
                self.tell(index, SoftEventKind::Runaway);
                continue;
            }
            if has_softened {
                self.tell(index, SoftEventKind::Softened);
            }
            self.note_touches(index);
            if new_vertices + broken_beams > 0 {
                self.tell(index, SoftEventKind::Torn { first_new: count, new_vertices, broken_beams });
            }
            self.note_sleep(index, bodies);
        }
    }

    /// Makes the events since the last call those of the step that has just ended.
    pub fn report(&mut self) {
        self.events.drain(..self.reported);
        (self.reported, self.steps) = (self.events.len(), self.steps + 1);
    }

    /// Wakes the soft bodies that touch or hang from a body that was edited.
    pub fn review_body(&self, body: BodyId, bodies: &mut BodySet) {
        for (id, state) in self.states.iter() {
            let group = &self.groups[id.index() as usize];
            let senses = |partner: &Partner| matches!(*partner, Partner::Sensor { body: own, .. } if own == Some(body));
            let holds = state.attachments.iter().any(|held| held.body == body);
            if holds || group.ties.binary_search(&body.index()).is_ok() || state.touches.iter().any(senses) {
                bodies.disturb(group.proxy);
            }
        }
    }

    /// Lets go of a body that is being removed.
    pub fn forget_body(&mut self, body: BodyId, bodies: &mut BodySet) {
        self.review_body(body, bodies);
        for (state, group) in self.states.places_mut().iter_mut().zip(&self.groups) {
            let Some(state) = state else { continue };
            state.attachments.retain(|held| held.body != body);
            state.holders.retain(|&(holder, _)| holder != body);
            group.ties.binary_search(&body.index()).into_iter().for_each(|tie| state.pushes[tie] = Vector::zeros());
        }
    }

    /// The mean force of all soft bodies' contacts on a body in the last step, in N.
    pub fn contact_force(&self, body: BodyId) -> Vector {
        let push = |(id, state): (_, &State)| {
            state.pushes.get(self.groups[Id::index(id) as usize].ties.binary_search(&body.index()).ok()?).copied()
        };
        self.states.iter().filter_map(push).sum()
    }
}

impl SoftBodySet {
    pub(super) fn note_sleep(&mut self, index: u32, bodies: &BodySet) {
        let asleep = bodies[self.groups[index as usize].proxy].is_asleep();
        if std::mem::replace(&mut self.states[index].asleep, asleep) != asleep {
            self.tell(index, if asleep { SoftEventKind::Sleep } else { SoftEventKind::Wake });
        }
    }

    fn note_touches(&mut self, index: u32) {
        let (state, mut now) = (&self.states[index], std::mem::take(&mut self.storage.touches));
        now.clear();
        now.extend(
            state
                .nearby
                .iter()
                .map(|&(_, partner)| partner)
                .filter(|partner| matches!(partner, Partner::Sensor { .. })),
        );
        let same_partner = |a: &Link, b: &_| Key::partner_of(a) == Key::partner_of(b);
        for links in self.groups[index as usize].links.chunk_by(same_partner) {
            let partner = match (Key::collider_of(&links[0]), links[0].side) {
                (Some(collider), _) => state.nearby.iter().find(|near| near.0 == collider).map(|near| near.1),
                (_, Side::Group { index: other, .. }) if other != index => {
                    Some(Partner::Soft(self.states.id_at(other)))
                }
                _ => None,
            };
            let Some(partner) = partner else { continue };
            // Parting takes a wider gap than meeting, so that a resting contact does not flicker.
            let reach = if state.touches.contains(&partner) { 2.0 } else { 0.5 };
            let width = |link: &Link| if link.tolerance < f32::MAX { link.tolerance } else { state.radius() / 2.0 };
            if links.iter().any(|link| link.gap < reach * width(link) || link.mean_force != Vector::zeros()) {
                now.push(partner);
            }
        }
        now.sort_unstable();
        now.dedup();
        let before = std::mem::take(&mut self.states[index].touches);
        before
            .iter()
            .filter(|partner| now.binary_search(partner).is_err())
            .for_each(|partner| self.tell(index, partner.event(false)));
        now.iter()
            .filter(|partner| before.binary_search(partner).is_err())
            .for_each(|partner| self.tell(index, partner.event(true)));
        (self.states[index].touches, self.storage.touches) = (now, before);
    }
}

impl State {
    /// Sets all that acts on the particles from outside.
    pub(super) fn load(&mut self, group: &mut Group, around: &StepContext<'_>) {
        let settings = self.recipe.settings;
        group.recentre();
        (group.damping, group.step_rate.tolerance) = (settings.damping, settings.stretch_tolerance);
        group.drags.clear();
        group.accelerations.clear();
        group.accelerations.resize(group.positions.len(), around.gravity * settings.gravity_scale);
        for &(vertex, force) in &self.forces {
            group.accelerations[vertex as usize] += force * group.inverse_masses[vertex as usize];
        }
        for vertex in 0..if around.fields.is_empty() { 0 } else { group.positions.len() } {
            let probe = Probe::new(
                group.point(vertex),
                group.velocities[vertex],
                self.masses[vertex],
                around.time,
                settings.user_data,
            );
            let force: Vector = around.fields.iter().map(|field| field.force(&probe)).sum();
            if group.inverse_masses[vertex] > 0.0 {
                group.accelerations[vertex] += force * group.inverse_masses[vertex];
            }
        }
        self.feel_air(group, around.step);
        self.lead(group, around.step);
    }

    /// Takes the result of a step in.
    fn finish(&mut self, group: &mut Group) {
        self.forces.clear();
        self.targets.iter_mut().for_each(|target| target.from = target.to);
        for (pin, to) in self.moves.drain(..) {
            group.velocities[pin as usize] = Vector::zeros();
            group.positions[pin as usize] = physics_core::math::offset(group.origin, to);
        }
        self.motion.review(group, self.radius());
        for links in group.links.chunk_by(|a, b| (a.side, a.attached) == (b.side, b.attached)) {
            if let (Side::Body(body), false) = (links[0].side, links[0].attached) {
                let push: Vector = links.iter().map(|link| link.mean_force).sum();
                group.ties.binary_search(&body).into_iter().for_each(|tie| self.pushes[tie] -= push);
            }
        }
        if self.recipe.kind == SoftKind::Beams {
            let broken = group.elements.edges.iter().filter(|edge| edge.stiffness[0] == 0.0).count();
            if std::mem::replace(&mut self.broken_beams, broken) != broken {
                self.resurface(group);
            }
        }
        self.tear(group);
    }

    /// The proxy tells where the body is, for the sake of what freezes things that are far away.
    pub(super) fn place_proxy(&self, group: &Group, bodies: &mut BodySet) {
        let [low, high] = self.motion.bounds.corners();
        bodies.place_centre(group.proxy, group.origin + ((low + high) / 2.0).cast(), Rotation::identity());
        bodies.set_reach(group.proxy, (high - low).norm() / 2.0);
    }
}
