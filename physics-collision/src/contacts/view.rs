//! Reading the current pairs and contacts.

use physics_constraints::contact::Patch;
use physics_core::internal::Id;
use physics_core::{BodyId, BodySet, ColliderId, Material, Point, Vector};

use super::ContactSet;
use super::{Pair, Role};
use crate::ColliderRef;

/// One patch in which two colliders touch: up to four points that share a normal.
#[derive(Clone, Copy)]
pub struct ContactRef<'a> {
    pub(super) set: &'a ContactSet,
    pub(super) bodies: &'a BodySet,
    pub(super) pair: &'a Pair,
    pub(super) patch: &'a Patch,
}

/// One point of a contact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// On the first collider's surface, in m.
    pub position: Point,
    /// How far the surfaces overlap, in m. It is negative where they are still apart.
    pub depth: f32,
    /// The point's share of the last step's impulse along the normal, in N s.
    pub impulse: f32,
    /// The second body's velocity there, less the first's, in m/s.
    pub relative_velocity: Vector,
    /// Stays the same while the same features of the two shapes meet.
    pub feature: u32,
}

impl std::fmt::Debug for ContactRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ContactRef")
            .field("colliders", &self.colliders())
            .field("normal", &self.normal())
            .finish_non_exhaustive()
    }
}

impl<'a> ContactRef<'a> {
    fn all_of(set: &'a ContactSet, bodies: &'a BodySet, index: u32) -> impl Iterator<Item = Self> {
        let pair = &set.table.pairs[index as usize];
        let patches = set.table.patches[index as usize].iter();
        let current = move |patch: &&Patch| pair.role == Role::Solid && pair.touching && patch.touches(true);
        patches.filter(current).map(move |patch| Self { set, bodies, pair, patch })
    }

    /// The two bodies. A fixed one comes first.
    pub fn bodies(&self) -> [BodyId; 2] {
        self.pair.bodies.map(|body| self.bodies.id_at(body))
    }

    /// The two colliders.
    pub fn colliders(&self) -> [ColliderId; 2] {
        self.pair.colliders.map(|collider| self.set.colliders.id_at(collider))
    }

    /// The triangle or part of each, and 0 for a shape of one piece.
    pub fn parts(&self) -> [u32; 2] {
        self.patch.parts
    }

    /// The materials of those parts.
    pub fn materials(&self) -> [&'a Material; 2] {
        [0, 1].map(|side| self.set.colliders.part_material(self.pair.colliders[side], self.patch.parts[side]))
    }

    /// The unit vector from the first collider to the second.
    pub fn normal(&self) -> Vector {
        self.patch.normal
    }

    /// The coefficient of sliding friction that the pair uses.
    pub fn friction(&self) -> f32 {
        self.patch.friction
    }

    /// The restitution that the pair uses.
    pub fn restitution(&self) -> f32 {
        self.patch.restitution
    }

    /// The deepest overlap of any point, in m.
    pub fn depth(&self) -> f32 {
        self.set.allowed_penetration - self.patch.gap()
    }

    /// What the last step gave the second body here, friction included, in N s. The first got the opposite.
    pub fn impulse(&self) -> Vector {
        self.patch.impulse()
    }

    /// The points.
    pub fn points(&self) -> impl Iterator<Item = ContactPoint> + use<'a> {
        let Self { set, bodies, pair, patch } = *self;
        let (centre, state) = (set.patch_centre(pair, patch, bodies), &patch.state);
        let load: f32 = state.forces.iter().sum();
        (0..patch.len.into()).map(move |index| {
            let position = centre + patch.point(index).cast();
            let [first, second] = pair.bodies.map(|body| bodies[body].velocity_at(position));
            let share = if load > 0.0 { state.forces[index] / load } else { f32::from(patch.len).recip() };
            ContactPoint {
                position,
                depth: set.allowed_penetration - state.gaps[index],
                impulse: state.impulse[2] * share,
                relative_velocity: second - first,
                feature: patch.ids[index].into(),
            }
        })
    }
}

/// Two colliders that are near each other, and that no filter keeps apart.
#[derive(Clone, Copy)]
pub struct PairRef<'a> {
    set: &'a ContactSet,
    bodies: &'a BodySet,
    index: u32,
}

impl std::fmt::Debug for PairRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PairRef").field("colliders", &self.colliders()).finish_non_exhaustive()
    }
}

impl<'a> PairRef<'a> {
    fn pair(&self) -> &'a Pair {
        &self.set.table.pairs[self.index as usize]
    }

    /// The two colliders. A sensor comes first, and otherwise a fixed one.
    pub fn colliders(&self) -> [ColliderId; 2] {
        self.pair().colliders.map(|collider| self.set.colliders.id_at(collider))
    }

    /// Their bodies.
    pub fn bodies(&self) -> [BodyId; 2] {
        self.pair().bodies.map(|body| self.bodies.id_at(body))
    }

    /// Whether the first collider only senses the second.
    pub fn is_sensor(&self) -> bool {
        self.pair().role == Role::Sensor
    }

    /// Whether a begin was reported for the pair, and no end yet.
    pub fn is_touching(&self) -> bool {
        self.pair().touching
    }

    /// The patches in which the two touch.
    pub fn contacts(&self) -> impl Iterator<Item = ContactRef<'a>> + use<'a> {
        ContactRef::all_of(self.set, self.bodies, self.index)
    }
}

impl ContactSet {
    /// Every pair at the end of the last step, those of sleeping bodies too.
    pub fn pairs<'a>(&'a self, bodies: &'a BodySet) -> impl Iterator<Item = PairRef<'a>> {
        let pairs = (0..self.table.pairs.len() as u32).map(move |index| PairRef { set: self, bodies, index });
        pairs.filter(|view| matches!(view.pair().role, Role::Solid | Role::Sensor))
    }

    /// Every contact at the end of the last step, those of sleeping bodies too.
    pub fn contacts<'a>(&'a self, bodies: &'a BodySet) -> impl Iterator<Item = ContactRef<'a>> {
        self.pairs(bodies).flat_map(|pair| pair.contacts())
    }

    /// The contacts that one body was in at the end of the last step.
    pub fn contacts_of<'a>(&'a self, body: BodyId, bodies: &'a BodySet) -> impl Iterator<Item = ContactRef<'a>> {
        let pairs = self.colliders_of(body).flat_map(|collider| self.table.pairs_of(collider.id().index()));
        pairs.flat_map(move |&pair| ContactRef::all_of(self, bodies, pair))
    }

    /// The colliders of one body, oldest first.
    pub fn colliders_of(&self, body: BodyId) -> impl Iterator<Item = ColliderRef<'_>> {
        let colliders = self.collider_indices(body.index()).iter().map(|&index| self.colliders.view(index));
        colliders.filter(move |collider| collider.body() == Some(body))
    }

    /// The indices of a body's colliders.
    #[doc(hidden)]
    #[inline]
    pub fn collider_indices(&self, body: u32) -> &[u32] {
        self.attached.get(body as usize).map_or(&[], |attached| &attached.colliders)
    }
}
