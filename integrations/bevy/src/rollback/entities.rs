//! Making the tracked entities those of a snapshot.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::Rollback;
use crate::Physics;
use crate::components::*;
use crate::events::Respawned;
use crate::ledger::{Identity, Ledger, Tracked};

/// What each entity of a snapshot is now, where that is another.
pub type Renamed = EntityHashMap<Entity>;

/// Despawns and spawns, and installs the ledger. Those that come back are still bare.
pub fn restore(world: &mut World, saved: &Ledger, taken: Tick, respawned: &mut Vec<Respawned>) -> Renamed {
    let live = world.resource::<Physics>().ledger.identities.clone();
    let both = |index: u32| (index, live.get(index).copied().flatten(), saved.identities.get(index).copied().flatten());
    let differing: Vec<_> =
        live.unshared(&saved.identities).into_iter().map(both).filter(|(_, now, then)| now != then).collect();
    let is_same = |now: Option<Identity>, then: Option<Identity>| now.map(|it| it.first) == then.map(|it| it.first);

    let strangers = differing.iter().filter(|&&(_, now, then)| !is_same(now, then)).filter_map(|(_, now, _)| *now);
    let strangers: Vec<Entity> = strangers.map(|identity| identity.now).collect();
    for entity in &strangers {
        world.resource_mut::<Physics>().indices.remove(entity);
    }
    strangers.into_iter().for_each(|entity| evict(world, entity, taken));

    world.resource_mut::<Physics>().ledger = saved.clone();
    let mut renamed = Renamed::new();
    for (index, now, then) in differing {
        let Some(Identity { first, now: was }) = then else { continue };
        let kept = now.filter(|_| is_same(now, then)).map(|identity| identity.now);
        // One that is older than its physics was only stripped of that.
        let stripped = || Some(was).filter(|&was| world.get_entity(was).is_ok());
        let entity = kept.or_else(stripped).unwrap_or_else(|| {
            let entity = world.spawn_empty().id();
            respawned.push(Respawned { entity, was });
            entity
        });
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert_if_new(Tracked);
        }
        let mut physics = world.resource_mut::<Physics>();
        physics.indices.insert(entity, index);
        if entity != was {
            *physics.ledger.identities.get_mut(index) = Some(Identity { first, now: entity });
            renamed.insert(was, entity);
        }
    }
    renamed
}

/// Takes away an entity that the snapshot does not have, or only its physics if it is older than the snapshot.
fn evict(world: &mut World, entity: Entity, taken: Tick) {
    let now = world.change_tick();
    let is_new = |world: &World, entity: Entity| {
        world.get_entity(entity).is_ok_and(|it| it.spawn_tick().is_newer_than(taken, now))
    };
    if !is_new(world, entity) {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity
                .remove::<(RigidBody, Position, Sleeping, Collider, Joint, CharacterController, Vehicle, WheelVisual)>(
                );
            entity.remove::<(WaterVolume, Deformable, Ragdoll, PhysicsWorld, Rollback, Tracked)>();
        }
        return;
    }
    // What has only been hung below it since must not go with it.
    let mut open = vec![entity];
    while let Some(parent) = open.pop() {
        for child in world.get::<Children>(parent).map(|children| children.to_vec()).unwrap_or_default() {
            if is_new(world, child) && !world.resource::<Physics>().indices.contains_key(&child) {
                open.push(child);
            } else if let Ok(mut child) = world.get_entity_mut(child) {
                child.remove::<ChildOf>();
            }
        }
    }
    world.try_despawn(entity).ok();
}
