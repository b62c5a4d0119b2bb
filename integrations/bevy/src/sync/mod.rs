//! Copies what the game has changed into the engine.
//!
//! Each stage compares an entity's components with its [`Link`], and adds, changes or removes what differs. So the
//! order of the game's own edits within a tick never matters.

mod body;
mod collider;
mod hierarchy;
mod joint;
mod parts;
mod ragdoll;
mod soft;
mod work;
mod worlds;

use std::fmt::Display;
use std::mem::take;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use physics_world::{self as engine, Result};

use crate::Physics;
use crate::changes::{Changes, Pending, Period, Scanners};
use crate::events::report;
use crate::frame::{Frame, Tree};
use crate::ledger::{Link, user_data};
use work::{Item, Work};

/// A round may spawn and despawn, and so may the game's observers of that. What is left then waits for the next step.
const MOST_ROUNDS: usize = 8;

type Stage = fn(&mut Pass<'_>, Item) -> Result<()>;

/// In their order, each with the changes that call for it.
const STAGES: [(Stage, Changes); 14] = {
    use Changes as C;
    [
        (body::place, C::PLACE),
        (hierarchy::note_rider, C::STRUCTURE.union(C::WATER).union(C::SOFT)),
        (collider::update, C::PLACE.union(C::COLLIDER)),
        (body::set_mass_and_kind, C::MASS),
        (body::set_settings, C::SETTINGS),
        (body::set_velocities, C::VELOCITY.union(C::SPIN)),
        (parts::update_character, C::CHARACTER),
        (parts::update_vehicle, C::VEHICLE.union(C::MASS)),
        (parts::update_water, C::PLACE.union(C::WATER)),
        (ragdoll::update, C::PLACE.union(C::RAGDOLL)),
        (joint::update, C::JOINT.union(C::MEND)),
        (soft::update, C::PLACE.union(C::SOFT).union(C::SETTINGS)),
        (parts::apply_input, C::INPUT),
        (body::set_sleep, C::SLEEP),
    ]
};

/// One round of the stages.
pub struct Pass<'a> {
    /// Only values are written in place. Anything that could reach an observer goes to `later`.
    pub ecs: &'a mut World,
    pub physics: &'a mut Physics,
    work: Work,
    period: Period,
    later: Vec<(Entity, Box<dyn FnOnce(EntityWorldMut<'_>)>)>,
}

pub fn sync(world: &mut World) {
    let mut waiting = take(&mut world.resource_mut::<Physics>().ledger.waiting);
    for _ in 0..MOST_ROUNDS {
        #[cfg(feature = "meshes")]
        crate::meshes::make_colliders(world);
        hierarchy::track_ancestors(world);
        let period = Scanners::run(world);
        let later = world.resource_scope(|ecs, mut physics: Mut<Physics>| {
            let mut pass = Pass { ecs, physics: &mut physics, work: Work::default(), period, later: Vec::new() };
            for (index, changes) in take(&mut waiting) {
                pass.physics
                    .ledger
                    .entity(index)
                    .into_iter()
                    .for_each(|entity| pass.mark(entity, changes | Changes::RETRY));
            }
            pass.run();
            pass.later
        });
        // What the stages have written is not the game's doing.
        world.resource_mut::<Scanners>().last_run = world.increment_change_tick();
        for (entity, edit) in later {
            world.get_entity_mut(entity).map(edit).ok();
        }
        world.flush();
        let pending = world.resource::<Pending>();
        if pending.changes.is_empty() && pending.despawned.is_empty() {
            break;
        }
    }
}

impl Pass<'_> {
    fn run(&mut self) {
        let mut pending = self.ecs.resource_mut::<Pending>();
        let (despawned, changes) = (take(&mut pending.despawned), take(&mut pending.changes));
        let pushes = take(&mut pending.pushes);
        worlds::forget(self, despawned);
        changes.into_iter().for_each(|(entity, changes)| self.mark(entity, changes));

        worlds::update_main(self);
        self.stage(worlds::update, Changes::WORLD);
        hierarchy::follow_positions(self);
        hierarchy::spread(self);
        self.work.sort(&self.physics.ledger);
        STAGES.into_iter().for_each(|(stage, changes)| self.stage(stage, changes));
        for push in pushes {
            // A push on what has just been despawned is no mistake.
            if push.entity().is_none_or(|entity| self.ecs.get_entity(entity).is_ok()) {
                push.apply(self.physics).unwrap_or_else(|error| report(self.ecs, push.entity(), error));
            }
        }
    }

    /// The list may grow meanwhile.
    fn stage(&mut self, stage: Stage, wanted: Changes) {
        let mut place = 0;
        while let Some(item) = self.work.next(&mut place, wanted) {
            stage(self, item).unwrap_or_else(|error| self.report(item, error));
        }
    }

    fn report(&mut self, item: Item, error: impl Display) {
        report(self.ecs, Some(item.entity), error);
    }

    /// Has the stages that are still to come look at an entity.
    fn mark(&mut self, entity: Entity, changes: Changes) {
        if !self.work.add_to(entity, changes) && self.ecs.get::<crate::ledger::Tracked>(entity).is_some() {
            self.work.push(Item { entity, index: self.physics.track(entity), changes });
        }
    }

    /// Has the next sync try again.
    fn wait(&mut self, item: Item, changes: Changes) {
        *self.physics.ledger.waiting.entry(item.index).or_default() |= changes;
    }

    fn later(&mut self, entity: Entity, edit: impl FnOnce(EntityWorldMut<'_>) + 'static) {
        self.later.push((entity, Box::new(edit)));
    }

    fn insert_later(&mut self, entity: Entity, bundle: impl Bundle) {
        self.later(entity, |mut entity| _ = entity.insert(bundle));
    }

    fn remove_later<B: Bundle>(&mut self, entity: Entity) {
        self.later(entity, |mut entity| _ = entity.remove::<B>());
    }

    fn get<T: Component>(&self, item: Item) -> Option<&T> {
        self.ecs.get(item.entity)
    }

    fn has<T: Component>(&self, item: Item) -> bool {
        self.get::<T>(item).is_some()
    }

    /// Sets a component that the entity has already.
    fn overwrite<T: Component<Mutability = Mutable> + PartialEq>(&mut self, item: Item, value: T) {
        if let Some(mut own) = self.ecs.get_mut::<T>(item.entity) {
            own.set_if_neq(value);
        }
    }

    fn frame(&self, item: Item) -> Frame {
        self.ecs.frame_of(item.entity, self.physics.origin)
    }

    fn link(&self, item: Item) -> Link {
        self.physics.ledger.links.get(item.index).cloned().unwrap_or_default()
    }

    fn link_mut(&mut self, item: Item) -> &mut Link {
        self.physics.ledger.links.get_mut(item.index)
    }

    /// The world that the entity has entered. That of one which has entered none is the main one.
    fn engine(&mut self, item: Item) -> &mut engine::World {
        self.split(item).1
    }

    fn split(&mut self, item: Item) -> (EntityRef<'_>, &mut engine::World) {
        let key = self.physics.ledger.links.get(item.index).and_then(|link| link.world);
        let Physics { main, others, .. } = self.physics;
        (self.ecs.entity(item.entity), &mut key.and_then(|key| others.get_mut(&key)).unwrap_or(main).engine)
    }

    fn user_data(&self, item: Item) -> u64 {
        self.physics.ledger.links.get(item.index).and_then(|link| link.slot).map_or(0, user_data)
    }
}
