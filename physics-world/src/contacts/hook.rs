//! Changing or dropping a contact before it is solved.

use std::sync::Arc;

use physics_constraints::contact::{Patch, PatchLink, Surface};
use physics_core::internal::Check;
use physics_core::math::perpendicular;
use physics_core::{IntoVector, Result};

use super::{ContactRef, Pair};
use crate::World;

const CHECK: Check<&str> = Check("contact");

/// A contact that is about to be solved. A change lasts for this step.
///
/// Contacts are found ahead of time, so its shapes may still be apart: see [`ContactRef::depth`].
pub struct ContactEdit<'a> {
    world: &'a World,
    pair: &'a Pair,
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
        ContactRef { world: self.world, pair: self.pair, patch: self.patch }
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
    /// Sets what is called before each solve for every contact of a [`hooked`](crate::Collider::hooked) collider.
    /// It runs on the thread that steps, in a fixed order.
    pub fn set_contact_hook(&mut self, hook: impl Fn(&mut ContactEdit<'_>) + Send + Sync + 'static) {
        self.contacts.hook = Some(Arc::new(hook));
    }

    /// Removes that hook.
    pub fn clear_contact_hook(&mut self) {
        self.contacts.hook = None;
    }

    pub(super) fn run_hook(&mut self, index: u32) {
        let Some(hook) = self.contacts.hook.clone() else { return };
        let mut contact = std::mem::take(&mut self.contacts.patches[index as usize]);
        let pair = &self.contacts.pairs[index as usize];
        contact.retain(|patch| {
            let mut edit = ContactEdit { world: self, pair, patch, dropped: false };
            hook(&mut edit);
            !edit.dropped
        });
        let Pair { bodies, touching, .. } = *pair;
        self.contacts.links.extend(
            contact.iter().enumerate().map(|(place, patch)| PatchLink::new(bodies, index, place, patch, touching)),
        );
        if contact.is_empty() {
            self.end_touch(index);
        }
        self.contacts.patches[index as usize] = contact;
    }
}
