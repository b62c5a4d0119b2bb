//! Copies of the tracked entities' components, one column for each type.
//!
//! A column is brought up to date from change ticks, and a snapshot shares its pages. So saving and restoring cost a
//! scan of the ticks, and otherwise only what has changed.

use std::any::{Any, TypeId};
use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::entities::Renamed;
use crate::Physics;
use crate::changes::{Period, Scan};
use crate::ledger::{Identity, Tracked};
use crate::pages::Pages;

/// A value by its entity's index, with a stamp that no other value of that entity and type has.
type Values<T> = Pages<Option<(u64, T)>>;

/// The [`Values`] of some type.
pub type Saved = Arc<dyn Any + Send + Sync>;

type Writer<T> = fn(&mut EntityWorldMut<'_>, T);

pub fn insert<T: Component>(entity: &mut EntityWorldMut<'_>, value: T) {
    entity.insert(value);
}

/// As [`insert`], but far quicker where the entity has one already.
pub fn assign<T: Component<Mutability = Mutable>>(entity: &mut EntityWorldMut<'_>, value: T) {
    match entity.get_mut::<T>() {
        Some(mut own) => *own = value,
        None => insert(entity, value),
    }
}

#[derive(Resource, Default)]
pub struct Columns {
    all: Vec<(TypeId, Box<dyn AnyColumn>)>,
    /// Who was tracked at the last refresh.
    identities: Pages<Option<Identity>>,
    refreshed: Tick,
    stamp: u64,
}

/// The tracked entities that have lost a component since the last refresh.
#[derive(Resource, Default)]
struct Stripped(EntityHashSet);

struct Column<T: Component> {
    values: Values<T>,
    write: Writer<T>,
    /// Made with the first snapshot, so that a game without any pays nothing.
    scan: Option<Scan<T>>,
    names_entities: bool,
}

/// What has happened since the last refresh.
struct News {
    period: Period,
    /// The indices that must be read whatever their ticks say.
    unknown: Vec<u32>,
    stamp: u64,
}

trait AnyColumn: Send + Sync {
    fn refresh(&mut self, world: &mut World, news: &News);
    fn save(&self) -> Saved;
    fn restore(&mut self, world: &mut World, saved: &Saved, renamed: &Renamed, stamp: u64);
}

impl Columns {
    pub fn add<T: Component + Clone>(&mut self, write: Writer<T>) {
        if self.all.iter().all(|(known, _)| *known != TypeId::of::<T>()) {
            let column = Column { values: Pages::default(), write, scan: None, names_entities: false };
            self.all.push((TypeId::of::<T>(), Box::new(column)));
        }
    }

    pub fn save(world: &mut World) -> Vec<Saved> {
        world.resource_scope(|world, mut columns: Mut<Self>| {
            columns.refresh(world);
            columns.all.iter().map(|(_, column)| column.save()).collect()
        })
    }

    pub fn restore(world: &mut World, saved: &[Saved], renamed: &Renamed) {
        world.resource_scope(|world, mut columns: Mut<Self>| {
            columns.refresh(world);
            columns.stamp += 1;
            let stamp = columns.stamp;
            for ((_, column), saved) in columns.all.iter_mut().zip(saved) {
                column.restore(world, saved, renamed, stamp);
            }
            // Otherwise all that was just written would be stamped anew, and written again by the next restore.
            columns.refreshed = world.increment_change_tick();
            world.resource_mut::<Stripped>().0.clear();
        });
    }

    fn refresh(&mut self, world: &mut World) {
        let stripped = std::mem::take(&mut world.get_resource_or_init::<Stripped>().0);
        let physics = world.resource::<Physics>();
        let known = std::mem::replace(&mut self.identities, physics.ledger.identities.clone());
        let mut unknown = known.unshared(&self.identities);
        unknown.retain(|&index| known.get(index).copied().flatten() != self.identities.get(index).copied().flatten());
        unknown.extend(stripped.iter().filter_map(|entity| physics.indices.get(entity)));
        self.stamp += 1;
        let news = News { period: Period::close(world, self.refreshed), unknown, stamp: self.stamp };
        self.all.iter_mut().for_each(|(_, column)| column.refresh(world, &news));
        self.refreshed = news.period.now;
    }
}

fn note_removal<T: Component>(
    event: On<Remove, T>,
    tracked: Query<Has<Disabled>, With<Tracked>>,
    mut stripped: ResMut<Stripped>,
) {
    // A despawned entity is found by its absence from the ledger, and listing it would leak until the next snapshot.
    if event.trigger().new_archetype.is_some() && tracked.contains(event.entity) {
        stripped.0.insert(event.entity);
    } else {
        stripped.0.remove(&event.entity);
    }
}

/// Renames entities, and notes whether it has seen any and changed any.
struct Mapper<'a> {
    renamed: &'a Renamed,
    has_seen: bool,
    has_changed: bool,
}

impl<'a> Mapper<'a> {
    fn over<T: Component>(value: &mut T, renamed: &'a Renamed) -> Self {
        let mut mapper = Self { renamed, has_seen: false, has_changed: false };
        T::map_entities(value, &mut mapper);
        mapper
    }
}

impl EntityMapper for Mapper<'_> {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        let target = self.renamed.get(&source).copied();
        (self.has_seen, self.has_changed) = (true, self.has_changed || target.is_some());
        target.unwrap_or(source)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

impl<T: Component + Clone> AnyColumn for Column<T> {
    fn refresh(&mut self, world: &mut World, news: &News) {
        let scan = self.scan.get_or_insert_with(|| {
            world.add_observer(note_removal::<T>);
            Scan::new(world)
        });
        let (physics, none) = (world.resource::<Physics>(), Renamed::new());
        let mut store = |index: u32, mut value: Option<T>| {
            self.names_entities |= value.as_mut().is_some_and(|value| Mapper::over(value, &none).has_seen);
            if value.is_some() || self.values.get(index).is_some_and(Option::is_some) {
                *self.values.get_mut(index) = value.map(|value| (news.stamp, value));
            }
        };
        for &index in &news.unknown {
            store(index, physics.ledger.entity(index).and_then(|entity| world.get::<T>(entity)).cloned());
        }
        scan.run(world, news.period, |entity, value| {
            physics.indices.get(&entity).into_iter().for_each(|&index| store(index, Some(value.clone())));
        });
    }

    fn save(&self) -> Saved {
        Arc::new(self.values.clone())
    }

    fn restore(&mut self, world: &mut World, saved: &Saved, renamed: &Renamed, stamp: u64) {
        let Some(saved) = saved.downcast_ref::<Values<T>>() else { return };
        let mut indices = self.values.unshared(saved);
        if self.names_entities && !renamed.is_empty() {
            indices.extend(saved.iter().filter(|(_, value)| value.is_some()).map(|(index, _)| index));
            indices.sort_unstable();
            indices.dedup();
        }
        let live = std::mem::replace(&mut self.values, saved.clone());
        for index in indices {
            let (now, then) = (live.get(index).and_then(Option::as_ref), saved.get(index).and_then(Option::as_ref));
            let is_same = now.map(|(stamp, _)| stamp) == then.map(|(stamp, _)| stamp);
            if is_same && (!self.names_entities || renamed.is_empty()) {
                continue;
            }
            let mut value = then.map(|(_, value)| value.clone());
            if value.as_mut().is_some_and(|value| Mapper::over(value, renamed).has_changed) {
                *self.values.get_mut(index) = value.clone().map(|value| (stamp, value));
            } else if is_same {
                continue;
            }
            let entity = world.resource::<Physics>().ledger.entity(index);
            let Some(mut entity) = entity.and_then(|entity| world.get_entity_mut(entity).ok()) else { continue };
            match value {
                Some(value) => (self.write)(&mut entity, value),
                None => _ = entity.remove::<T>(),
            }
        }
    }
}
