//! Choosing what collides: ignored pairs, the pair filter, and the hook that edits a contact before it is solved.

use std::sync::Arc;

use physics_constraints::contact::{Patch, Surface};
use physics_core::internal::Check;
use physics_core::math::perpendicular;
use physics_core::{IntoVector, Result};

use crate::journal::Edit;
use crate::{BodyId, ColliderId, ColliderRef, ContactRef, PairRule, SoftContact, World};

type Hook = dyn Fn(&mut ContactEdit<'_>) + Send + Sync;
type SoftHook = dyn Fn(&mut SoftContact, &World) + Send + Sync;

/// What a world calls for the contacts of hooked colliders.
#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub rigid: Option<Arc<Hook>>,
    soft: Option<Arc<SoftHook>>,
}

const CHECK: Check<&str> = Check("contact");

/// A contact that is about to be solved. A change lasts for this step.
///
/// Contacts are found ahead of time, so its shapes may still be apart: see [`ContactRef::depth`].
pub struct ContactEdit<'a> {
    world: &'a World,
    pair: u32,
    patch: &'a mut Patch,
    dropped: bool,
}

impl std::fmt::Debug for ContactEdit<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ContactEdit").field("contact", &self.contact()).finish_non_exhaustive()
    }
}

impl<'a> ContactEdit<'a> {
    /// The contact as it is now.
    pub fn contact(&self) -> ContactRef<'_> {
        self.world.contacts.view(self.pair, self.patch, &self.world.bodies)
    }

    /// The world, at the start of the step.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// Lets the two pass through each other here, with no event.
    pub fn ignore(&mut self) {
        self.dropped = true;
    }

    /// Sets the coefficient of friction, both sliding and sticking.
    pub fn set_friction(&mut self, friction: f32) -> Result<()> {
        self.patch.friction = CHECK.not_negative("friction", friction)?;
        self.patch.surface.iter_mut().for_each(|surface| surface.static_friction = friction);
        Ok(())
    }

    /// Sets the restitution, from 0 to 1.
    pub fn set_restitution(&mut self, restitution: f32) -> Result<()> {
        self.patch.restitution = CHECK.fraction("restitution", restitution)?;
        Ok(())
    }

    /// Sets the velocity of the second body over the first that friction aims at, in m/s and the world's axes.
    pub fn set_surface_velocity(&mut self, velocity: impl IntoVector) -> Result<()> {
        let (velocity, patch) = (CHECK.vector("surface_velocity", velocity.into_vector())?, &mut *self.patch);
        let along = [velocity.dot(&patch.tangent), velocity.dot(&patch.bitangent())];
        patch.surface.get_or_insert_with(|| Box::new(Surface::plain(patch.friction))).velocity = along;
        Ok(())
    }

    /// Sets the direction in which the second body is pushed. The depths stay as they are.
    pub fn set_normal(&mut self, normal: impl IntoVector) -> Result<()> {
        let (normal, patch) = (CHECK.direction("normal", normal.into_vector())?, &mut *self.patch);
        let points = [0, 1, 2, 3].map(|index| patch.point(index));
        let kept = (patch.tangent - normal * patch.tangent.dot(&normal)).try_normalize(1e-3);
        (patch.normal, patch.tangent) = (normal, kept.unwrap_or_else(|| perpendicular(normal)));
        patch.places = [patch.tangent, patch.bitangent()].map(|axis| points.map(|point| point.dot(&axis)));
        Ok(())
    }
}

impl World {
    /// Makes two bodies pass through each other, unseen by each other's sensors, or lets them collide again.
    pub fn set_pair_ignored(&mut self, first: BodyId, second: BodyId, ignored: bool) -> Result<()> {
        self.contacts.set_pair_ignored(first, second, ignored, &mut self.bodies)?;
        self.note(Edit::Pair([first, second], ignored));
        Ok(())
    }

    /// Gives two colliders a rule of their own: to pass through each other, or to meet with another material. `None`
    /// takes it away.
    pub fn set_pair_rule(&mut self, colliders: [ColliderId; 2], rule: impl Into<Option<PairRule>>) -> Result<()> {
        self.contacts
            .set_pair_rule(colliders, rule.into(), &mut self.bodies)
            .map(|()| self.wake_vehicles_over(&colliders))
    }

    /// Sets a test that two colliders must pass to touch or to sense each other. It is asked when they come near,
    /// and again after an edit to either, so its answer should depend only on what it is shown.
    pub fn set_pair_filter(
        &mut self,
        accepts: impl Fn(ColliderRef<'_>, ColliderRef<'_>) -> bool + Send + Sync + 'static,
    ) {
        self.contacts.set_pair_filter(accepts, &mut self.bodies);
    }

    /// Removes the pair filter.
    pub fn clear_pair_filter(&mut self) {
        self.contacts.clear_pair_filter(&mut self.bodies);
    }

    /// Sets what is called before each solve for every contact of a [`hooked`](crate::Collider::hooked) collider.
    /// It runs on the thread that steps, in a fixed order.
    pub fn set_contact_hook(&mut self, hook: impl Fn(&mut ContactEdit<'_>) + Send + Sync + 'static) {
        self.hooks.rigid = Some(Arc::new(hook));
    }

    /// Removes the contact hook.
    pub fn clear_contact_hook(&mut self) {
        self.hooks.rigid = None;
    }

    /// Sets what is called before each solve for every point at which a soft body may meet a
    /// [`hooked`](crate::Collider::hooked) collider. It is shown the world at the start of the step.
    pub fn set_soft_contact_hook(&mut self, hook: impl Fn(&mut SoftContact, &World) + Send + Sync + 'static) {
        self.hooks.soft = Some(Arc::new(hook));
    }

    /// Removes the hook for soft bodies' contacts.
    pub fn clear_soft_contact_hook(&mut self) {
        self.hooks.soft = None;
    }

    fn run_soft_hook(&mut self) {
        let Some(hook) = self.hooks.soft.clone() else { return };
        for place in 0.. {
            let Some(mut contact) = self.soft.hooked(place) else { break };
            hook(&mut contact, self);
            self.soft.hand_back(place, &contact);
        }
        self.soft.end_hooks();
    }

    pub(crate) fn run_hook(&mut self) {
        self.run_soft_hook();
        let Some(hook) = self.hooks.rigid.clone() else { return };
        for place in 0.. {
            let Some((pair, mut contact)) = self.contacts.take_hooked(place) else { break };
            contact.retain(|patch| {
                let mut edit = ContactEdit { world: self, pair, patch, dropped: false };
                hook(&mut edit);
                !edit.dropped
            });
            self.contacts.hand_back(pair, contact, &self.bodies);
        }
    }
}
