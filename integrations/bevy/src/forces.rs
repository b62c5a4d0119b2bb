//! Forces that last a step, and impulses.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use physics_world::{Error, Explosion, Result};

use crate::Physics;
use crate::changes::Pending;

/// Pushes bodies in the next step, also ones that were only just spawned. A collider stands for its body.
///
/// Vectors are along the world's axes, and points are in the space of transforms. A force lasts for one step, so apply
/// it from `FixedUpdate`. Only `apply_impulse` acts on a soft body, as a whole.
#[derive(SystemParam)]
pub struct Forces<'w> {
    pending: ResMut<'w, Pending>,
}

#[derive(Clone, Copy)]
pub enum Push {
    On(Entity, Load),
    Blast(Option<Entity>, Explosion),
}

#[derive(Clone, Copy)]
pub enum Load {
    Force(Vec3, Option<Vec3>),
    Torque(Vec3),
    Impulse(Vec3, Option<Vec3>),
    AngularImpulse(Vec3),
}

impl Forces<'_> {
    /// In N, at the centre of mass.
    pub fn apply_force(&mut self, body: Entity, force: Vec3) {
        self.pending.pushes.push(Push::On(body, Load::Force(force, None)));
    }

    /// In N, at a point.
    pub fn apply_force_at(&mut self, body: Entity, force: Vec3, point: Vec3) {
        self.pending.pushes.push(Push::On(body, Load::Force(force, Some(point))));
    }

    /// In N m.
    pub fn apply_torque(&mut self, body: Entity, torque: Vec3) {
        self.pending.pushes.push(Push::On(body, Load::Torque(torque)));
    }

    /// In N s, at the centre of mass. It knocks a character too.
    pub fn apply_impulse(&mut self, body: Entity, impulse: Vec3) {
        self.pending.pushes.push(Push::On(body, Load::Impulse(impulse, None)));
    }

    /// In N s, at a point.
    pub fn apply_impulse_at(&mut self, body: Entity, impulse: Vec3, point: Vec3) {
        self.pending.pushes.push(Push::On(body, Load::Impulse(impulse, Some(point))));
    }

    /// In N m s.
    pub fn apply_angular_impulse(&mut self, body: Entity, impulse: Vec3) {
        self.pending.pushes.push(Push::On(body, Load::AngularImpulse(impulse)));
    }

    /// A blast in the main world, whose centre is a [`Position`](crate::Position).
    pub fn explode(&mut self, explosion: Explosion) {
        self.pending.pushes.push(Push::Blast(None, explosion));
    }

    /// A blast in a [`PhysicsWorld`](crate::PhysicsWorld).
    pub fn explode_in(&mut self, world: Entity, explosion: Explosion) {
        self.pending.pushes.push(Push::Blast(Some(world), explosion));
    }
}

impl Push {
    pub fn entity(self) -> Option<Entity> {
        match self {
            Self::On(body, _) => Some(body),
            Self::Blast(world, _) => world,
        }
    }

    pub fn apply(self, physics: &mut Physics) -> Result<()> {
        match self {
            Self::On(body, load) => load.apply(body, physics),
            Self::Blast(None, explosion) => physics.world_mut().explode(explosion).map(drop),
            Self::Blast(Some(world), explosion) => {
                let space = physics.key_of_world(world).and_then(|key| physics.space_mut(key));
                space.ok_or_else(|| Error::stale("its world"))?.engine.explode(explosion).map(drop)
            }
        }
    }
}

impl Load {
    fn apply(self, entity: Entity, physics: &mut Physics) -> Result<()> {
        // With no step to use them up, the forces of a whole pause would act at once.
        if matches!(self, Self::Force(..) | Self::Torque(_)) && physics.is_paused_for(entity) {
            return Ok(());
        }
        let lacking = || Error::invalid("forces", "the target", entity, "a body");
        let (origin, body, soft) = (physics.origin, physics.body_id(entity), physics.soft_body_id(entity));
        let character = physics.link(entity).and_then(|link| link.character);
        let world = physics.world_of_mut(entity).ok_or_else(lacking)?;
        match (self, character, soft) {
            (Self::Impulse(impulse, _), Some(id), _) => return world.character_mut(id)?.apply_impulse(impulse),
            (Self::Impulse(impulse, None), _, Some(id)) => {
                let (masses, mass) = world.soft_body(id).map(|soft| (soft.masses().to_vec(), soft.mass()))?;
                let mut soft = world.soft_body_mut(id)?;
                return (0..)
                    .zip(masses)
                    .try_for_each(|(vertex, own)| soft.apply_impulse(vertex, impulse * own / mass));
            }
            _ => {}
        }
        let mut body = world.body_mut(body.ok_or_else(lacking)?)?;
        match self {
            Self::Force(force, None) => body.apply_force(force),
            Self::Force(force, Some(point)) => body.apply_force_at(force, origin + point.as_dvec3()),
            Self::Torque(torque) => body.apply_torque(torque),
            Self::Impulse(impulse, None) => body.apply_impulse(impulse),
            Self::Impulse(impulse, Some(point)) => body.apply_impulse_at(impulse, origin + point.as_dvec3()),
            Self::AngularImpulse(impulse) => body.apply_angular_impulse(impulse),
        }
    }
}
