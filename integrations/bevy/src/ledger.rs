//! Which entity has what in the engine, and the reverse.
//!
//! The engine's user data is a slot of its world's [`Book`], not an `Entity`. Entities differ from one machine to the
//! next and from one rollback to the next, and would show in the state hash.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::prelude::*;
use physics_world::{BodyId, CharacterId, ColliderId, JointId, Partner, SoftBodyId, VehicleId, WaterId};

use crate::Vehicle;
use crate::changes::Changes;
use crate::frame::Frame;
use crate::pages::{Numbers, Pages};

/// Marks an entity that has physics, or is an ancestor of one. Only these are watched and rolled back.
#[derive(Component, Clone, Copy, Default)]
pub struct Tracked;

/// The index of a world's entity in the ledger, or `None` for the main world.
pub type WorldKey = Option<u32>;

/// A tracked entity, which stays the same one when a rollback has to spawn it again.
#[derive(Clone, Copy, PartialEq)]
pub struct Identity {
    pub first: Entity,
    pub now: Entity,
}

/// What an entity has in the engine.
#[derive(Clone, Default)]
pub struct Link {
    pub world: WorldKey,
    pub slot: Option<u32>,
    pub body: Option<BodyId>,
    /// It is stale once the body that held it has gone, and so is `joint`.
    pub collider: Option<ColliderId>,
    pub joint: Option<JointId>,
    pub character: Option<CharacterId>,
    pub vehicle: Option<(VehicleId, Arc<Vehicle>)>,
    pub water: Option<WaterId>,
    /// With where the entity was when it last moved the soft body.
    pub soft: Option<(SoftBodyId, Arc<Frame>)>,
    pub ragdoll: Option<Arc<physics_world::Ragdoll>>,
}

/// Every tracked entity, by an index of its own.
#[derive(Clone, Default)]
pub struct Ledger {
    pub identities: Pages<Option<Identity>>,
    pub links: Pages<Link>,
    pub numbers: Numbers,
    /// What could not be done for want of a body, a world or a mesh, and is tried again before each step.
    pub waiting: BTreeMap<u32, Changes>,
}

impl Ledger {
    pub fn entity(&self, index: u32) -> Option<Entity> {
        self.identities.get(index)?.map(|identity| identity.now)
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub entity: Entity,
    /// In the ledger, unless the entity has left the world.
    pub index: Option<u32>,
    /// Whether bodies, water or soft bodies among its descendants must be told when it moves.
    pub has_riders: bool,
}

/// The entities of one world.
#[derive(Clone, Default)]
pub struct Book {
    pub slots: Pages<Option<Slot>>,
    numbers: Numbers,
    /// Slots that were left since the last step, whose events may still name them.
    retired: Vec<u32>,
    /// The user data of each soft body's partners and of their bodies, which may be gone by the time that they part.
    pub soft_touches: BTreeMap<(u64, Partner), [u64; 2]>,
    /// The kinematic bodies that the last step moved. One that stops is not among the next step's.
    pub driven: Vec<BodyId>,
    /// The kinematic bodies that have a target for the next step, which a later edit must replace.
    pub sent: BTreeSet<BodyId>,
    pub is_paused: bool,
}

/// 0 is left to what was added straight to the engine.
pub fn user_data(slot: u32) -> u64 {
    u64::from(slot) + 1
}

impl Book {
    pub fn enter(&mut self, entity: Entity, index: u32) -> u32 {
        let slot = self.numbers.take();
        *self.slots.get_mut(slot) = Some(Slot { entity, index: Some(index), has_riders: false });
        slot
    }

    pub fn retire(&mut self, slot: u32) {
        self.slots.get_mut(slot).iter_mut().for_each(|slot| slot.index = None);
        self.retired.push(slot);
    }

    /// Call it once a step's events have been read.
    pub fn free_retired(&mut self) {
        for slot in self.retired.drain(..) {
            *self.slots.get_mut(slot) = None;
            self.numbers.free.push(slot);
            self.soft_touches.retain(|&(soft, _), _| soft != user_data(slot));
        }
    }

    #[inline]
    pub fn slot(&self, user_data: u64) -> Option<Slot> {
        *self.slots.get(u32::try_from(user_data.checked_sub(1)?).ok()?)?
    }

    pub fn entity(&self, user_data: u64) -> Option<Entity> {
        self.slot(user_data).map(|slot| slot.entity)
    }
}
