//! What happened in a step, as plain data in a fixed order.

use physics_core::internal::clear_and_trim;
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, ColliderId, JointId, Point, Vector};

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

/// Two colliders. They may have been removed since, so their user data is copied here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
#[non_exhaustive]
pub struct Touch {
    /// The [`World::step_count`] after the step that reported it.
    pub step: u64,
    /// The colliders' bodies.
    pub bodies: [BodyId; 2],
    /// The colliders.
    pub colliders: [ColliderId; 2],
    /// The triangle or part of each that touched last, and 0 for a shape of one piece.
    pub parts: [u32; 2],
    /// The bodies' user data.
    pub body_data: [u64; 2],
    /// The colliders' user data.
    pub collider_data: [u64; 2],
}

/// A blow.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct HitEvent {
    /// What met.
    pub touch: Touch,
    /// Where, in m.
    pub point: Point,
    /// From the first collider to the second.
    pub normal: Vector,
    /// How fast they were closing at the start of the step, in m/s.
    pub speed: f32,
    /// Along the normal in that step, in N s.
    pub impulse: f32,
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

    pub(crate) fn body_event(&self, body: u32) -> BodyEvent {
        BodyEvent { step: self.step_count + 1, body: self.bodies.id_at(body), user_data: self.bodies[body].user_data() }
    }

    /// Reports sleeping and waking, and brings the pairs of woken bodies back into the step.
    pub(crate) fn follow_changes(&mut self) {
        self.follow_exclusions();
        // A joint may wake its other end, which adds to the changes.
        for place in 0.. {
            let Some(&change) = self.bodies.changes().get(place) else { break };
            let Ok(body) = self.bodies.index_of(change.body) else { continue };
            self.joints.review_body(body, false, &mut self.bodies);
            if change.by_sleep {
                let kind = if change.moving { Event::Wake } else { Event::Sleep };
                self.events.pending.push(kind(self.body_event(body)));
            }
            if change.moving {
                self.attached[body as usize].colliders.iter().for_each(|&collider| self.contacts.activate(collider));
            }
        }
        self.bodies.clear_changes();
    }
}
