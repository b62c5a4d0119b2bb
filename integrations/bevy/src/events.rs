//! What happened. Each event reaches the observers of its entities, and is also written once as a message.

use std::fmt::Display;

use bevy::prelude::*;

/// Two colliders, seen from one of them. A soft body or a character is both a collider and its body.
///
/// At the end of a touch, either may have been despawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Touch {
    /// The collider on this side.
    pub collider: Entity,
    /// Its body, which is the collider itself if that is static and has none.
    pub body: Entity,
    /// The collider on the other side.
    pub other_collider: Entity,
    /// Its body.
    pub other_body: Entity,
}

impl Touch {
    pub(crate) fn reversed(self) -> Self {
        let Self { collider, body, other_collider, other_body } = self;
        Self { collider: other_collider, body: other_body, other_collider: collider, other_body: body }
    }
}

macro_rules! touches {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It is triggered on each collider, and on its body if that is another entity.
        #[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq, Deref)]
        #[non_exhaustive]
        pub struct $name {
            /// The entity that is observed.
            pub entity: Entity,
            /// The pair, from that entity's side.
            #[deref]
            pub touch: Touch,
        }
    )*};
}

touches! {
    /// Two colliders began to touch. Exactly one [`CollisionEnd`] will follow, and sleep does not cause it.
    CollisionStart;
    /// They parted, or one was removed.
    CollisionEnd;
    /// A collider began to overlap a [`Sensor`](crate::Sensor), even if it crossed it within one step.
    /// The message is from the sensor's side.
    SensorEnter;
    /// It left the sensor, or one was removed.
    SensorExit;
}

/// Two colliders met faster than the [`ImpactThreshold`](crate::ImpactThreshold) of either. It is triggered as
/// [`CollisionStart`] is.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Deref)]
#[non_exhaustive]
pub struct Impact {
    /// The entity that is observed.
    pub entity: Entity,
    /// The pair, from that entity's side.
    #[deref]
    pub touch: Touch,
    /// Where, in the space of transforms.
    pub point: Vec3,
    /// The unit vector from the other collider toward this one.
    pub normal: Vec3,
    /// How fast they closed, in m/s.
    pub speed: f32,
    /// In N s.
    pub impulse: f32,
}

/// A joint broke, and has been marked [`Broken`](crate::Broken).
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroken {
    /// The joint.
    pub entity: Entity,
    /// Its mean force in that step, in N.
    pub force: Vec3,
    /// Its mean torque, in N m.
    pub torque: Vec3,
}

/// Cloth tore, or beams broke.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Torn {
    /// The soft body.
    pub entity: Entity,
}

/// A rollback has brought back an entity that had been despawned, under a new id.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Respawned {
    /// What it is now.
    pub entity: Entity,
    /// What it was in the snapshot.
    pub was: Entity,
}

/// A value was refused. It is only a message, and has been logged too.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhysicsError {
    /// Whose it was, unless it was a resource's.
    pub entity: Option<Entity>,
    /// What the log says: the entity's name, the value, and what it must be.
    pub message: String,
}

pub(crate) fn report(world: &mut World, entity: Option<Entity>, error: impl Display) {
    let message = match entity.map(|entity| (entity, world.get::<Name>(entity))) {
        Some((entity, Some(name))) => format!("{name} ({entity}): {error}"),
        Some((entity, None)) => format!("entity {entity}: {error}"),
        None => error.to_string(),
    };
    error!("{message}");
    world.write_message(PhysicsError { entity, message });
}

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<CollisionStart>().add_message::<CollisionEnd>().add_message::<Impact>();
    app.add_message::<SensorEnter>().add_message::<SensorExit>();
    app.add_message::<JointBroken>().add_message::<Torn>().add_message::<Respawned>().add_message::<PhysicsError>();
}

pub(crate) fn announce<E: Message + Copy + for<'a> Event<Trigger<'a>: Default>>(world: &mut World, event: E) {
    world.write_message(event);
    world.trigger(event);
}
