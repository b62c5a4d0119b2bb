//! The worlds themselves, and entities' entering and leaving them.

use bevy::prelude::*;
use physics_world::{self as engine, Result};

use super::{Item, Pass, body, collider, ragdoll};
use crate::changes::Changes;
use crate::components::*;
use crate::events::report;
use crate::frame::Tree;
use crate::ledger::{Link, WorldKey};
use crate::physics::Space;
use crate::plugin::BaseConfig;

/// All that builds an entity's physics from nothing.
pub const EVERYTHING: Changes = Changes::all().difference(Changes::RETRY.union(Changes::MEND).union(Changes::POSITION));

pub fn update_main(pass: &mut Pass<'_>) {
    let (ecs, space) = (&mut *pass.ecs, &mut pass.physics.main);
    let solver = ecs.get_resource_ref::<Solver>().filter(|it| pass.period.has(it.last_changed()));
    if let Some(Err(error)) = solver.map(|solver| set_solver(&mut space.engine, &solver)) {
        report(ecs, None, format_args!("the `Solver` resource: {error}"));
    }
    let gravity = ecs.get_resource_ref::<Gravity>().filter(|it| pass.period.has(it.last_changed()));
    if let Some(Err(error)) = gravity.map(|gravity| space.engine.set_gravity(gravity.0)) {
        report(ecs, None, format_args!("the `Gravity` resource: {error}"));
    }
    space.book.is_paused = ecs.get_resource::<PhysicsPaused>().is_some_and(|paused| paused.0);
}

fn set_solver(world: &mut engine::World, solver: &engine::SolverConfig) -> Result<()> {
    if world.solver() == solver { Ok(()) } else { world.set_solver(solver.clone()) }
}

pub fn update(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let Some(settings) = pass.get::<PhysicsWorld>(item).cloned() else {
        if remove(pass, item.index) {
            pass.mark(item.entity, Changes::STRUCTURE);
        }
        return Ok(());
    };
    if !pass.physics.others.contains_key(&item.index) {
        let engine = engine::World::new(pass.ecs.resource::<BaseConfig>().0.clone())?;
        pass.physics.others.insert(item.index, Space::new(engine));
        pass.mark(item.entity, Changes::STRUCTURE);
    }
    let Some(space) = pass.physics.others.get_mut(&item.index) else { return Ok(()) };
    space.book.is_paused = settings.paused;
    set_solver(&mut space.engine, &settings.solver).and(space.engine.set_gravity(settings.gravity))
}

/// Drops the world of this index, if there is one. Its entities stay, with nothing in any engine.
fn remove(pass: &mut Pass<'_>, index: u32) -> bool {
    let Some(space) = pass.physics.others.remove(&index) else { return false };
    for slot in space.book.slots.iter().filter_map(|(_, slot)| *slot) {
        let Some(index) = slot.index else { continue };
        // No step of this world is left to end its touches.
        pass.ecs.get_mut::<CollidingEntities>(slot.entity).into_iter().for_each(|mut list| list.0.clear());
        ragdoll::remove(pass, index);
        *pass.physics.ledger.links.get_mut(index) = Link::default();
        pass.mark(slot.entity, EVERYTHING);
    }
    true
}

/// Takes out all that these entities had, and gives up their places in the ledger.
pub fn forget(pass: &mut Pass<'_>, mut despawned: Vec<Entity>) {
    // The game may have despawned them in the order of a query.
    despawned.sort_by_cached_key(|&entity| pass.physics.link(entity).and_then(|link| link.slot));
    for entity in despawned {
        let Some(index) = pass.physics.indices.get(&entity).copied() else { continue };
        leave(pass, index);
        remove(pass, index);
        // One that was only stripped of its components may have been given others since.
        if pass.ecs.get::<crate::ledger::Tracked>(entity).is_some() {
            pass.mark(entity, EVERYTHING);
            continue;
        }
        let ledger = &mut pass.physics.ledger;
        *ledger.identities.get_mut(index) = None;
        ledger.waiting.remove(&index);
        ledger.numbers.free.push(index);
        pass.physics.indices.remove(&entity);
    }
}

/// Takes all that an entity has out of its world.
pub fn leave(pass: &mut Pass<'_>, index: u32) {
    let Some(link) = pass.physics.ledger.links.get(index).filter(|link| link.slot.is_some()).cloned() else { return };
    body::remove(pass, index);
    ragdoll::remove(pass, index);
    *pass.physics.ledger.links.get_mut(index) = Link::default();
    let Some(Space { engine, book, .. }) = pass.physics.space_mut(link.world) else { return };
    let holder = link.collider.and_then(|id| engine.collider(id).ok()?.body());
    // Each of these fails only if it has gone with its body already.
    link.collider.map(|id| engine.remove_collider(id));
    link.joint.map(|id| engine.remove_joint(id));
    link.water.map(|id| engine.remove_water(id));
    link.soft.map(|(id, _)| engine.remove_soft_body(id));
    link.slot.into_iter().for_each(|slot| book.retire(slot));
    holder.into_iter().for_each(|body| collider::follow_loss(pass, link.world, body));
}

/// Gives the entity a slot in a world, and takes it out of any other.
pub fn enter(pass: &mut Pass<'_>, item: Item, world: WorldKey) {
    let link = pass.link(item);
    if link.slot.is_some() && link.world == world {
        return;
    } else if link.slot.is_some() {
        leave(pass, item.index);
        pass.mark(item.entity, EVERYTHING);
    }
    let slot = pass.physics.space_mut(world).map(|space| space.book.enter(item.entity, item.index));
    *pass.link_mut(item) = Link { world, slot, ..Link::default() };
}

/// Enters the world that the entity belongs in, and says whether there is one.
pub fn enter_own(pass: &mut Pass<'_>, item: Item) -> bool {
    // An entity's collider is in its body's world, and so is all else that it has.
    let top = if pass.has::<Collider>(item) { super::hierarchy::owner(pass.ecs, item.entity) } else { item.entity };
    let named = pass.ecs.lineage(top).find_map(|entity| {
        let own = pass.ecs.get::<PhysicsWorld>(entity).map(|_| entity);
        pass.ecs.get::<InWorld>(entity).map(|world| world.0).or(own)
    });
    if let Some(world) = named.map_or(Some(None), |world| pass.physics.key_of_world(world)) {
        enter(pass, item, world);
        return true;
    }
    leave(pass, item.index);
    if let Some(world) = named.filter(|&world| pass.ecs.get_entity(world).is_ok()) {
        let is_first = !item.changes.contains(Changes::RETRY) && !pass.physics.ledger.waiting.contains_key(&item.index);
        if is_first {
            pass.report(item, format_args!("its world {world} has no `PhysicsWorld`, so it waits for one"));
        }
        pass.wait(item, EVERYTHING);
    }
    false
}
