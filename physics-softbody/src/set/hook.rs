//! The contacts of hooked colliders, as a hook sees and changes them.

use physics_constraints::particles::{Link, LinkSurface};
use physics_core::internal::Check;
use physics_core::{BodyId, ColliderId, IntoVector, Point, Result, SoftBodyId, Vector};

use super::SoftBodySet;
use crate::Partner;
use crate::contact::Key;

const CHECK: Check<&str> = Check("contact");

/// One point at which a soft body is about to meet a collider. A change lasts for this step.
///
/// Contacts are found ahead of time, so the two may still be apart: see [`depth`](Self::depth).
#[derive(Clone, Copy, Debug)]
pub struct SoftContact {
    soft: SoftBodyId,
    collider: ColliderId,
    body: Option<BodyId>,
    point: Point,
    link: Link,
    surface: LinkSurface,
    is_ignored: bool,
}

impl SoftContact {
    /// The soft body.
    pub fn soft_body(&self) -> SoftBodyId {
        self.soft
    }

    /// The collider.
    pub fn collider(&self) -> ColliderId {
        self.collider
    }

    /// The collider's body.
    pub fn body(&self) -> Option<BodyId> {
        self.body
    }

    /// The collider's triangle or part, and 0 for a shape of one piece.
    pub fn part(&self) -> u32 {
        Key::part_of(&self.link)
    }

    /// The one to three vertices that the point lies between, each with its weight.
    pub fn vertices(&self) -> impl Iterator<Item = (u32, f32)> + use<> {
        self.link.particles.into_iter().zip(self.link.weights).filter(|&(_, weight)| weight != 0.0)
    }

    /// The point, in the middle of the soft body's thickness.
    pub fn point(&self) -> Point {
        self.point
    }

    /// The unit vector from the collider to the soft body.
    pub fn normal(&self) -> Vector {
        self.link.normal
    }

    /// How far the surfaces overlap, in m. It is negative where they are still apart.
    pub fn depth(&self) -> f32 {
        -self.link.gap
    }

    /// The coefficient of friction that the pair uses: that for sticking, if the point does not slide.
    pub fn friction(&self) -> f32 {
        self.link.friction
    }

    /// The restitution that the pair uses.
    pub fn restitution(&self) -> f32 {
        self.surface.restitution
    }

    /// Lets the two pass through each other here, with no event.
    pub fn ignore(&mut self) {
        self.is_ignored = true;
    }

    /// Sets the coefficient of friction, both sliding and sticking.
    pub fn set_friction(&mut self, friction: f32) -> Result<()> {
        CHECK.not_negative("friction", friction).map(|friction| self.link.friction = friction)
    }

    /// Sets the restitution, from 0 to 1.
    pub fn set_restitution(&mut self, restitution: f32) -> Result<()> {
        CHECK.fraction("restitution", restitution).map(|restitution| self.surface.restitution = restitution)
    }

    /// Sets the velocity of the soft body over the collider that friction aims at, in m/s and the world's axes.
    pub fn set_surface_velocity(&mut self, velocity: impl IntoVector) -> Result<()> {
        CHECK.vector("surface_velocity", velocity.into_vector()).map(|velocity| self.surface.velocity = velocity)
    }

    /// Sets the direction in which the soft body is pushed. The depth stays as it is.
    pub fn set_normal(&mut self, normal: impl IntoVector) -> Result<()> {
        let (normal, surface) = (CHECK.direction("normal", normal.into_vector())?, &mut self.surface);
        surface.grain = (surface.grain - normal * surface.grain.dot(&normal)).try_normalize(1e-3).unwrap_or_default();
        (self.link.normal, surface.round) = (normal, None);
        Ok(())
    }
}

#[doc(hidden)]
impl SoftBodySet {
    /// The contact in this place among those of hooked colliders.
    pub fn hooked(&self, place: usize) -> Option<SoftContact> {
        let [index, item] = *self.storage.hooked.get(place)?;
        let (state, group) = (&self.states[index], &self.groups[index as usize]);
        let link = group.links[item as usize];
        let partner = state.nearby.iter().find(|near| Some(near.0) == Key::collider_of(&link))?.1;
        let Partner::Collider { collider, body } = partner else { return None };
        let point = group.origin + crate::contact::blend(&link, &group.positions).cast();
        let (soft, surface) = (self.states.id_at(index), group.surfaces[link.surface as usize]);
        Some(SoftContact { soft, collider, body, point, link, surface, is_ignored: false })
    }

    /// Stores what a hook has made of that contact.
    pub fn hand_back(&mut self, place: usize, contact: &SoftContact) {
        let ([index, item], SoftContact { link, surface, is_ignored, .. }) = (self.storage.hooked[place], *contact);
        let group = &mut self.groups[index as usize];
        let weights = if is_ignored { [0.0; 4] } else { link.weights };
        (group.links[item as usize], group.surfaces[link.surface as usize]) = (Link { weights, ..link }, surface);
        self.storage.sweep.passing.ignored.extend(Key::collider_of(&link).filter(|_| is_ignored).map(|it| [index, it]));
    }

    /// Drops the contacts that the hook has ignored. None is shown to it again in this step.
    pub fn end_hooks(&mut self) {
        if !self.storage.hooked.is_empty() {
            self.storage.hooked.clear();
            self.storage.sweep.passing.ignored.dedup();
            for &[index, _] in &self.storage.sweep.passing.ignored {
                self.groups[index as usize].links.retain(|link| link.weights != [0.0; 4]);
            }
        }
    }
}
