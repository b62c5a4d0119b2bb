//! Reading bodies and colliders.

use std::ops::Deref;

use physics_collision::{ColliderRef, ColliderSet};
use physics_core::internal::Id;
use physics_core::{BodyId, ColliderId, Result, RigidBody, Vector};

use crate::{ContactRef, World};

/// A view of one body of a [`World`]. It has all the methods of [`RigidBody`] too.
#[derive(Clone, Copy)]
pub struct BodyRef<'a> {
    world: &'a World,
    id: BodyId,
}

impl Deref for BodyRef<'_> {
    type Target = RigidBody;

    #[inline]
    fn deref(&self) -> &RigidBody {
        &self.world.bodies[self.id.index()]
    }
}

impl std::fmt::Debug for BodyRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BodyRef").field("id", &self.id).field("pose", &self.pose()).finish_non_exhaustive()
    }
}

impl<'a> BodyRef<'a> {
    /// Its id.
    pub fn id(&self) -> BodyId {
        self.id
    }

    /// Its colliders, oldest first.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderRef<'a>> + use<'a> {
        self.world.contacts.colliders_of(self.id)
    }

    /// The contacts that it was in at the end of the last step.
    pub fn contacts(&self) -> impl Iterator<Item = ContactRef<'a>> + use<'a> {
        self.world.contacts.contacts_of(self.id, &self.world.bodies)
    }

    /// The sum of the contact forces on it, friction and soft bodies included, averaged over the last step that it was awake, in N.
    pub fn contact_force(&self) -> Vector {
        let signed =
            |contact: ContactRef<'_>| contact.impulse() * if contact.bodies()[1] == self.id { 1.0 } else { -1.0 };
        self.contacts().map(signed).sum::<Vector>() / self.world.dynamics.last_step()
            + self.world.soft.contact_force(self.id)
    }
}

impl World {
    /// Reads a body.
    #[inline]
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>> {
        self.bodies.index_of(id).map(|_| BodyRef { world: self, id })
    }

    /// Every body, in an order that depends only on the calls made so far.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.bodies.iter().map(|(id, _)| BodyRef { world: self, id })
    }

    /// How many bodies there are.
    pub fn body_count(&self) -> usize {
        self.bodies.len()
    }

    /// The bodies that the last step moved: the only ones whose poses a renderer has to copy.
    pub fn moved_bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.contacts.moved_bodies().filter_map(|id| self.body(id).ok())
    }

    /// Every contact at the end of the last step, those of sleeping bodies too.
    pub fn contacts(&self) -> impl Iterator<Item = ContactRef<'_>> {
        self.contacts.contacts(&self.bodies)
    }

    /// Reads a collider.
    pub fn collider(&self, id: ColliderId) -> Result<ColliderRef<'_>> {
        self.colliders().get(id)
    }

    /// Every collider, and the queries on them: `world.colliders().cast_ray(&ray, &filter)`.
    ///
    /// Queries are right before the first step and straight after any edit, and many threads can ask at once.
    #[inline]
    pub fn colliders(&self) -> &ColliderSet {
        self.contacts.colliders()
    }
}
