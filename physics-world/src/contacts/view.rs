//! Reading the current contacts.

use physics_constraints::contact::Patch;
use physics_core::{BodyId, ColliderId, Material, Point, Vector};

use super::{Pair, Role};
use crate::World;

/// One patch in which two colliders touch: up to four points that share a normal.
#[derive(Clone, Copy)]
pub struct ContactRef<'a> {
    pub(super) world: &'a World,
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
    pub(crate) fn all_of(world: &'a World, index: u32) -> impl Iterator<Item = Self> {
        let pair = &world.contacts.pairs[index as usize];
        let patches = world.contacts.patches[index as usize].iter();
        let current = move |patch: &&Patch| pair.role == Role::Solid && pair.touching && patch.touches(true);
        patches.filter(current).map(move |patch| Self { world, pair, patch })
    }

    /// The two bodies. A fixed one comes first.
    pub fn bodies(&self) -> [BodyId; 2] {
        self.pair.bodies.map(|body| self.world.bodies.id_at(body))
    }

    /// The two colliders.
    pub fn colliders(&self) -> [ColliderId; 2] {
        self.pair.colliders.map(|collider| self.world.colliders.id_at(collider))
    }

    /// The triangle or part of each, and 0 for a shape of one piece.
    pub fn parts(&self) -> [u32; 2] {
        self.patch.parts
    }

    /// The materials of those parts.
    pub fn materials(&self) -> [&'a Material; 2] {
        [0, 1].map(|side| self.world.colliders.part_material(self.pair.colliders[side], self.patch.parts[side]))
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
        self.world.settings.allowed_penetration - self.patch.gap()
    }

    /// What the last step gave the second body here, friction included, in N s. The first got the opposite.
    pub fn impulse(&self) -> Vector {
        self.patch.impulse()
    }

    /// The points.
    pub fn points(&self) -> impl Iterator<Item = ContactPoint> + use<'a> {
        let Self { world, pair, patch } = *self;
        let (centre, state) = (world.patch_centre(pair, patch), &patch.state);
        let load: f32 = state.forces.iter().sum();
        (0..patch.len.into()).map(move |index| {
            let position = centre + patch.point(index).cast();
            let [first, second] = pair.bodies.map(|body| world.bodies[body].velocity_at(position));
            let share = if load > 0.0 { state.forces[index] / load } else { f32::from(patch.len).recip() };
            ContactPoint {
                position,
                depth: world.settings.allowed_penetration - state.gaps[index],
                impulse: state.impulse[2] * share,
                relative_velocity: second - first,
                feature: patch.ids[index],
            }
        })
    }
}

impl World {
    /// Every contact at the end of the last step, those of sleeping bodies too.
    pub fn contacts(&self) -> impl Iterator<Item = ContactRef<'_>> {
        (0..self.contacts.pairs.len() as u32).flat_map(|pair| ContactRef::all_of(self, pair))
    }
}
