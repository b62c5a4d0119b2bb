//! What happened in a step, as plain data in a fixed order.

use physics_collision::{ContactEvent, HitEvent, Touch};
use physics_core::internal::clear_and_trim;
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, JointId, Vector};

use crate::World;

/// Something that happened in a step, or through an edit just before it.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub enum Event {
    /// Two colliders began to touch. Exactly one [`ContactEnd`](Self::ContactEnd) will follow; sleep does not cause it.
    ContactBegin(Touch),
    /// They parted, or one was removed, disabled or filtered out.
    ContactEnd(Touch),
    /// A collider began to overlap a sensor, which is the first of the two. Exactly one end will follow.
    SensorBegin(Touch),
    /// It left the sensor, or one was removed, disabled or filtered out.
    SensorEnd(Touch),
    /// Two colliders met faster than the hit threshold of one of them.
    Hit(HitEvent),
    /// A body fell asleep.
    Sleep(BodyEvent),
    /// A body woke.
    Wake(BodyEvent),
    /// A body ran away or turned non-finite. It was stopped where it had been, and disabled.
    Runaway(BodyEvent),
    /// A joint broke. It stays in the world, and does nothing.
    JointBroken(JointEvent),
    /// A soft body tore, touched something, slept, woke or ran away. These come after all other events.
    Soft(crate::SoftEvent),
}

/// One body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
#[non_exhaustive]
pub struct BodyEvent {
    /// The [`World::step_count`] after the step that reported it.
    pub step: u64,
    /// The body.
    pub body: BodyId,
    /// Its user data.
    pub user_data: u64,
}

/// One joint.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct JointEvent {
    /// The [`World::step_count`] after the step that reported it.
    pub step: u64,
    /// The joint.
    pub joint: JointId,
    /// Its user data.
    pub user_data: u64,
    /// Its mean force in that step, in N.
    pub force: Vector,
    /// Its mean torque, in N m.
    pub torque: Vector,
}

#[derive(CloneInPlace, Debug, Default, Keep)]
pub(crate) struct Events {
    /// Of the last step.
    reported: Vec<Event>,
    /// For the step that is running or comes next.
    pub pending: Vec<Event>,
}

impl Events {
    pub fn report(&mut self) {
        std::mem::swap(&mut self.reported, &mut self.pending);
        clear_and_trim(&mut self.pending);
    }
}

impl World {
    /// The events of the last step, beginning with those of the edits before it. The next step replaces them.
    pub fn events(&self) -> &[Event] {
        &self.events.reported
    }

    /// Lists the contact set's events so far. It comes before any other event is listed, to keep them in order.
    pub(crate) fn take_contact_events(&mut self) {
        self.events.pending.extend(self.contacts.drain_events(self.dynamics.step_count() + 1).map(
            |event| match event {
                ContactEvent::Begin(touch) => Event::ContactBegin(touch),
                ContactEvent::End(touch) => Event::ContactEnd(touch),
                ContactEvent::SensorBegin(touch) => Event::SensorBegin(touch),
                ContactEvent::SensorEnd(touch) => Event::SensorEnd(touch),
                ContactEvent::Hit(hit) => Event::Hit(hit),
            },
        ));
    }

    pub(crate) fn report_sleep(&mut self) {
        self.take_contact_events();
        for change in self.bodies.changes().iter().filter(|change| change.by_sleep) {
            let kind = if change.moving { Event::Wake } else { Event::Sleep };
            self.events.pending.extend(self.body_event(change.body).map(kind));
        }
    }

    pub(crate) fn report_runaway(&mut self, body: u32) {
        self.take_contact_events();
        self.events.pending.extend(self.body_event(self.bodies.id_at(body)).map(Event::Runaway));
    }

    pub(crate) fn report_broken_joints(&mut self) {
        self.take_contact_events();
        for joint in self.joints.broken().iter().filter_map(|&id| self.joints.get(id, &self.bodies).ok()) {
            let (step, user_data) = (self.dynamics.step_count() + 1, joint.user_data());
            let event = JointEvent { step, joint: joint.id(), user_data, force: joint.force(), torque: joint.torque() };
            self.events.pending.push(Event::JointBroken(event));
        }
    }

    /// There is none for a body that was removed, or for a soft body's stand-in, which its own set reports.
    fn body_event(&self, body: BodyId) -> Option<BodyEvent> {
        Some(BodyEvent { step: self.step_count() + 1, body, user_data: self.bodies.get(body).ok()?.user_data() })
    }
}
