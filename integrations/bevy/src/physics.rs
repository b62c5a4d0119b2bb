//! The resource that owns the engine's worlds.

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashMap;
use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world::{self as engine, BodyId, BodyRef, ColliderId, JointId, SoftBodyId};

use crate::ledger::{Book, Identity, Ledger, Link, WorldKey};

/// The engine's worlds, and what each entity has in them.
///
/// Components cover what most games need. For the rest, such as hooks, force fields and joints of your own, take an
/// entity's ids from here and call the engine. What you add that way is simulated and rolled back, but has no entity:
/// leave its user data at 0. An entity has its ids from the first step after it was spawned.
#[derive(Resource)]
pub struct Physics {
    pub(crate) main: Space,
    pub(crate) others: BTreeMap<u32, Space>,
    pub(crate) ledger: Ledger,
    /// Each tracked entity's index in the ledger.
    pub(crate) indices: EntityHashMap<u32>,
    pub(crate) origin: DVec3,
}

/// One world and its entities.
pub(crate) struct Space {
    pub engine: engine::World,
    pub book: Book,
    /// Whether the last fixed tick took a step.
    pub has_stepped: bool,
    /// Why it did not, so that the reason is logged once.
    pub refusal: Option<engine::Error>,
}

impl Space {
    pub fn new(engine: engine::World) -> Self {
        Self { engine, book: Book::default(), has_stepped: false, refusal: None }
    }
}

/// Where a body touches another, as the last step left it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The body's own collider.
    pub collider: Entity,
    /// The collider that it touches.
    pub other_collider: Entity,
    /// That collider's body.
    pub other_body: Entity,
    /// The unit vector from the other collider toward this one.
    pub normal: Vec3,
    /// What this body got from the contact in the last step that it was awake, in N s.
    pub impulse: Vec3,
    /// Up to four points, in the space of transforms.
    pub points: Vec<Vec3>,
}

impl Physics {
    pub(crate) fn new(main: engine::World) -> Self {
        let (others, ledger, indices, origin) = Default::default();
        Self { main: Space::new(main), others, ledger, indices, origin }
    }

    /// The main world.
    pub fn world(&self) -> &engine::World {
        &self.main.engine
    }

    /// The main world, to call the engine directly. A component overrides such a change when it next changes itself.
    pub fn world_mut(&mut self) -> &mut engine::World {
        &mut self.main.engine
    }

    /// The world that an entity is in, or else that it stands for as a [`PhysicsWorld`](crate::PhysicsWorld).
    pub fn world_of(&self, entity: Entity) -> Option<&engine::World> {
        Some(&self.space(self.key_of(entity)?)?.engine)
    }

    /// As [`world_of`](Self::world_of), to change it.
    pub fn world_of_mut(&mut self, entity: Entity) -> Option<&mut engine::World> {
        Some(&mut self.space_mut(self.key_of(entity)?)?.engine)
    }

    /// The [`Position`](crate::Position) of a `Transform` at zero, in m.
    /// [`move_origin`](crate::PhysicsCommands::move_origin) sets it.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The body that an entity is, or that its collider is on.
    pub fn body_id(&self, entity: Entity) -> Option<BodyId> {
        let (link, space) = self.linked(entity)?;
        link.body.or_else(|| space.engine.collider(link.collider?).ok()?.body())
    }

    /// All that the engine knows of that body, such as its mass and its energy.
    pub fn body(&self, entity: Entity) -> Option<BodyRef<'_>> {
        self.linked(entity)?.1.engine.body(self.body_id(entity)?).ok()
    }

    /// An entity's collider.
    pub fn collider_id(&self, entity: Entity) -> Option<ColliderId> {
        let (link, space) = self.linked(entity)?;
        link.collider.filter(|&id| space.engine.collider(id).is_ok())
    }

    /// An entity's joint.
    pub fn joint_id(&self, entity: Entity) -> Option<JointId> {
        let (link, space) = self.linked(entity)?;
        link.joint.filter(|&id| space.engine.joint(id).is_ok())
    }

    /// An entity's soft body.
    pub fn soft_body_id(&self, entity: Entity) -> Option<SoftBodyId> {
        self.link(entity)?.soft.as_ref().map(|&(id, _)| id)
    }

    /// The entity that something in the main world belongs to, given its user data.
    pub fn entity(&self, user_data: u64) -> Option<Entity> {
        self.main.book.entity(user_data)
    }

    /// The contacts of the body that an entity is, or that its collider is on.
    pub fn contacts(&self, entity: Entity) -> impl Iterator<Item = Contact> {
        let found = self.linked(entity).map(|(_, space)| space).zip(self.body(entity));
        found.into_iter().flat_map(move |(space, body)| {
            body.contacts().filter_map(move |contact| {
                // The engine's normal and impulse are those of the second body.
                let (own, sign) = if contact.bodies()[1] == body.id() { (1, 1.0) } else { (0, -1.0) };
                let collider = |side: usize| space.engine.collider(contact.colliders()[side]).ok();
                Some(Contact {
                    collider: space.book.entity(collider(own)?.user_data())?,
                    other_collider: space.book.entity(collider(1 - own)?.user_data())?,
                    other_body: space.book.entity(space.engine.body(contact.bodies()[1 - own]).ok()?.user_data())?,
                    normal: Vec3::from(contact.normal()) * sign,
                    impulse: Vec3::from(contact.impulse()) * sign,
                    points: contact.points().map(|point| self.to_local(point.position)).collect(),
                })
            })
        })
    }

    /// How many entities the plugin keeps track of: those with physics, and their ancestors.
    pub fn tracked_count(&self) -> usize {
        self.indices.len()
    }

    pub(crate) fn to_local(&self, point: engine::Point) -> Vec3 {
        (DVec3::from(point) - self.origin).as_vec3()
    }

    pub(crate) fn to_position(&self, point: Vec3) -> DVec3 {
        self.origin + point.as_dvec3()
    }

    /// The entity's index in the ledger, which is new if it had none.
    pub(crate) fn track(&mut self, entity: Entity) -> u32 {
        *self.indices.entry(entity).or_insert_with(|| {
            let index = self.ledger.numbers.take();
            *self.ledger.identities.get_mut(index) = Some(Identity { first: entity, now: entity });
            index
        })
    }

    pub(crate) fn link(&self, entity: Entity) -> Option<&Link> {
        self.ledger.links.get(*self.indices.get(&entity)?)
    }

    /// The link of an entity that is in a world, and that world.
    pub(crate) fn linked(&self, entity: Entity) -> Option<(&Link, &Space)> {
        let link = self.link(entity).filter(|link| link.slot.is_some())?;
        Some((link, self.space(link.world)?))
    }

    pub(crate) fn is_paused_for(&self, entity: Entity) -> bool {
        self.linked(entity).is_some_and(|(_, space)| space.book.is_paused)
    }

    fn key_of(&self, entity: Entity) -> Option<WorldKey> {
        self.linked(entity).map(|(link, _)| link.world).or_else(|| self.key_of_world(entity))
    }

    /// The key of the world that `entity` stands for.
    pub(crate) fn key_of_world(&self, entity: Entity) -> Option<WorldKey> {
        self.indices.get(&entity).filter(|index| self.others.contains_key(index)).map(|&index| Some(index))
    }

    /// The main world for `None`.
    pub(crate) fn space_named(&self, world: Option<Entity>) -> Option<&Space> {
        self.space(world.map_or(Some(None), |world| self.key_of_world(world))?)
    }

    pub(crate) fn space(&self, key: WorldKey) -> Option<&Space> {
        key.map_or(Some(&self.main), |index| self.others.get(&index))
    }

    pub(crate) fn space_mut(&mut self, key: WorldKey) -> Option<&mut Space> {
        key.map_or(Some(&mut self.main), |index| self.others.get_mut(&index))
    }

    #[cfg(feature = "debug-lines")]
    pub(crate) fn spaces(&self) -> impl Iterator<Item = &Space> {
        [&self.main].into_iter().chain(self.others.values())
    }

    pub(crate) fn spaces_mut(&mut self) -> impl Iterator<Item = &mut Space> {
        [&mut self.main].into_iter().chain(self.others.values_mut())
    }
}
