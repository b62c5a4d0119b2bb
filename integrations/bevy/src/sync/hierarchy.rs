//! What a change on one entity means for those above and below it.

use bevy::ecs::entity::EntityHashMap;
use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world::Result;

use super::{Item, Pass};
use crate::changes::{Changes, Pending};
use crate::components::*;
use crate::frame::Tree;
use crate::ledger::Tracked;

/// An ancestor's transform and parent place its descendants, so it must be watched too.
pub fn track_ancestors(world: &mut World) {
    let mut place = 0;
    // Tracking a parent lists it in its turn.
    while let Some(&(entity, changes)) = world.resource::<Pending>().changes.get(place) {
        let parent = changes.contains(Changes::STRUCTURE).then(|| world.parent(entity)).flatten();
        if let Some(mut parent) = parent.and_then(|parent| world.get_entity_mut(parent).ok()) {
            parent.insert_if_new(Tracked);
        }
        place += 1;
    }
}

/// Whether the entity is a body that the colliders below it are part of.
pub fn is_body(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok_and(|it| it.contains::<RigidBody>() || it.contains::<CharacterController>())
}

/// The body that the entity's collider is on: its own if there is none above it.
pub fn owner(world: &World, entity: Entity) -> Entity {
    world.lineage(entity).find(|&it| is_body(world, it)).unwrap_or(entity)
}

/// Turns each `Position` that was written into a translation, parents first.
pub fn follow_positions(pass: &mut Pass<'_>) {
    let mut moved: Vec<Item> =
        pass.work.items.iter().copied().filter(|it| it.changes.contains(Changes::POSITION)).collect();
    moved.sort_by_cached_key(|item| pass.ecs.lineage(item.entity).count());
    for item in moved {
        let Some(&Position(position)) = pass.get(item) else { continue };
        let body = pass.link(item).body.and_then(|_| pass.physics.body(item.entity));
        if body.is_some_and(|body| DVec3::from(body.position()) == position) {
            continue;
        }
        let translation = pass.ecs.parent_frame(item.entity, pass.physics.origin).to_local(position);
        if !position.is_finite() {
            pass.report(item, format_args!("its position is {position}, but must be finite"));
        } else if let Some(mut transform) = pass.ecs.get_mut::<Transform>(item.entity) {
            transform.translation = translation;
        }
        pass.mark(item.entity, Changes::TRANSFORM);
    }
}

/// Hands each entity's inherited changes down to its descendants.
pub fn spread(pass: &mut Pass<'_>) {
    let mut handed: EntityHashMap<Changes> = EntityHashMap::new();
    let mut open: Vec<(Entity, Changes)> = Vec::new();
    for place in 0..pass.work.items.len() {
        let item = pass.work.items[place];
        open.push((item.entity, item.changes & Changes::INHERITED));
        while let Some((entity, changes)) = open.pop() {
            let Some(children) = pass.ecs.get::<Children>(entity) else { continue };
            let before = handed.entry(entity).or_default();
            if !before.contains(changes) {
                *before |= changes;
                let tracked = children.iter().filter(|&child| pass.ecs.get::<Tracked>(child).is_some());
                let first = open.len();
                open.extend(tracked.map(|child| (child, changes)));
                open[first..].iter().for_each(|&(child, _)| pass.mark(child, changes));
            }
        }
    }
}

/// Tells the bodies above a body, water or soft body that they have a rider.
pub fn note_rider(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    if !(is_body(pass.ecs, item.entity) || pass.has::<WaterVolume>(item) || pass.has::<Deformable>(item)) {
        return Ok(());
    }
    for ancestor in pass.ecs.lineage(item.entity).skip(1) {
        let link = pass.physics.link(ancestor).filter(|link| link.body.is_some());
        if let Some((world, slot)) = link.and_then(|link| Some((link.world, link.slot?)))
            && let Some(space) = pass.physics.space_mut(world)
        {
            space.book.slots.get_mut(slot).iter_mut().for_each(|slot| slot.has_riders = true);
        }
    }
    Ok(())
}
