//! What happened to contacts, as plain data in a fixed order.

use physics_core::internal::clear_and_trim;
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, ColliderId, Point, Vector};

use super::ContactSet;

/// Something that happened to two colliders in a step, or through an edit just before it.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
pub enum ContactEvent {
    /// Two colliders began to touch. Exactly one [`End`](Self::End) will follow; sleep does not cause it.
    Begin(Touch),
    /// They parted, or one was removed, disabled or filtered out.
    End(Touch),
    /// A collider began to overlap a sensor, which is the first of the two. Exactly one end will follow.
    SensorBegin(Touch),
    /// It left the sensor, or one was removed, disabled or filtered out.
    SensorEnd(Touch),
    /// Two colliders met faster than the hit threshold of one of them.
    Hit(HitEvent),
}

/// Two colliders. They may have been removed since, so their user data is copied here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
#[non_exhaustive]
pub struct Touch {
    /// The number of the step that reported it, counted from 1.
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

#[derive(CloneInPlace, Debug, Default, Keep)]
pub(super) struct Events {
    /// Of the last step.
    reported: Vec<ContactEvent>,
    /// For the step that is running or comes next.
    pub pending: Vec<ContactEvent>,
}

impl Events {
    /// Makes the pending events those of the step with this number.
    pub fn report(&mut self, step: u64) {
        self.number(step);
        std::mem::swap(&mut self.reported, &mut self.pending);
        clear_and_trim(&mut self.pending);
    }

    fn number(&mut self, step: u64) {
        use ContactEvent::{Begin, End, Hit, SensorBegin, SensorEnd};
        for Begin(touch) | End(touch) | SensorBegin(touch) | SensorEnd(touch) | Hit(HitEvent { touch, .. }) in
            &mut self.pending
        {
            touch.step = step;
        }
    }
}

impl ContactSet {
    /// The events of the last step, beginning with those of the edits before it. The next step replaces them.
    pub fn events(&self) -> &[ContactEvent] {
        &self.events.reported
    }

    /// Hands over the events so far of the step with this number, for an owner that lists them among others.
    #[doc(hidden)]
    pub fn drain_events(&mut self, step: u64) -> impl Iterator<Item = ContactEvent> {
        self.events.number(step);
        self.events.pending.drain(..)
    }
}
