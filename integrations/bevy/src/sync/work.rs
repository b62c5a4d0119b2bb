//! The entities that a round has to look at.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use crate::changes::Changes;
use crate::ledger::Ledger;

/// An entity that exists for the whole round.
#[derive(Clone, Copy)]
pub struct Item {
    pub entity: Entity,
    /// In the ledger.
    pub index: u32,
    pub changes: Changes,
}

#[derive(Default)]
pub struct Work {
    pub items: Vec<Item>,
    places: EntityHashMap<usize>,
}

impl Work {
    pub fn push(&mut self, item: Item) {
        self.places.insert(item.entity, self.items.len());
        self.items.push(item);
    }

    /// Says whether the entity is listed.
    pub fn add_to(&mut self, entity: Entity, changes: Changes) -> bool {
        self.places.get(&entity).map(|&place| self.items[place].changes |= changes).is_some()
    }

    /// The first from `place` on that has any of these changes.
    pub fn next(&self, place: &mut usize, wanted: Changes) -> Option<Item> {
        *place += self.items[*place..].iter().position(|item| item.changes.intersects(wanted))? + 1;
        Some(self.items[*place - 1])
    }

    /// Scans find entities in the order of Bevy's tables, which differs between machines and after a rollback. So
    /// those in a world go by their slots. New ones follow, in the order in which they were spawned.
    pub fn sort(&mut self, ledger: &Ledger) {
        self.items
            .sort_by_cached_key(|item| ledger.links.get(item.index).and_then(|link| link.slot).unwrap_or(u32::MAX));
        self.places.extend(self.items.iter().enumerate().map(|(place, item)| (item.entity, place)));
    }
}
