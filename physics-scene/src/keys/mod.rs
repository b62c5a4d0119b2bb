//! Between a tree of values and the typed descriptions. `#[derive(Keys)]` writes the calls for each table.

mod geometry;
mod table;
mod value;

pub(crate) use physics_derive::Keys;
use serde::{Deserializer, de};
use serde_json::{Map, Value};
pub(crate) use table::Table;
pub(crate) use value::{Item, Read, Slot, Unfit, Words, words};

use crate::Document;
use crate::error::{Result, brief};
use crate::text::syntax;

/// A group of keys: a whole table, or a part that stands among the keys of another.
pub(crate) trait Keys: Sized {
    fn read(table: &Table<'_>) -> Result<Self>;
    fn write(&self, entries: &mut Entries);
}

impl<T: Keys> Keys for Box<T> {
    fn read(table: &Table<'_>) -> Result<Self> {
        T::read(table).map(Self::new)
    }

    fn write(&self, entries: &mut Entries) {
        T::write(self, entries);
    }
}

/// Reads a table that may have no other keys.
pub(crate) fn read_whole<T: Keys>(table: &Table<'_>) -> Result<T> {
    let value = T::read(table)?;
    table.finish().map(|()| value)
}

pub(crate) fn write_whole(value: &impl Keys) -> Value {
    let mut entries = Entries::default();
    value.write(&mut entries);
    entries.0.into()
}

/// A table that is being written.
#[derive(Default)]
pub(crate) struct Entries(pub Map<String, Value>);

impl Entries {
    #[inline(never)]
    pub fn put(&mut self, key: &str, value: &impl Item) {
        self.0.insert(key.into(), value.write());
    }

    pub fn word(&mut self, key: &str, word: &str) {
        self.0.insert(key.into(), word.into());
    }

    pub fn maybe(&mut self, key: &str, value: &Option<impl Item>) {
        if let Some(value) = value {
            self.put(key, value);
        }
    }

    /// Leaves out a key that has its default value.
    pub fn unless<T: Item + PartialEq>(&mut self, key: &str, value: &T, default: &T) {
        if value != default {
            self.put(key, value);
        }
    }
}

/// Lets a group of keys be the value of a key, and gives it serde's traits.
macro_rules! as_table {
    ($kind:ty) => {
        impl $crate::keys::Item for $kind {
            const IS_TABLE: bool = true;

            fn expected() -> String {
                "a table".into()
            }

            fn read(value: &serde_json::Value, slot: $crate::keys::Slot<'_>) -> $crate::keys::Read<Self> {
                Ok($crate::keys::read_whole(&slot.table(value)?)?)
            }

            fn write(&self) -> serde_json::Value {
                $crate::keys::write_whole(self)
            }
        }

        impl serde::Serialize for $kind {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serde::Serialize::serialize(&$crate::keys::write_whole(self), serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $kind {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
                $crate::keys::deserialize(source)
            }
        }
    };
}
pub(crate) use as_table;

pub(crate) fn deserialize<'de, T: Keys, D: Deserializer<'de>>(source: D) -> std::result::Result<T, D::Error> {
    let document = Document::of_tree("scene", syntax::tree(source)?);
    if !document.tree.is_object() {
        return Err(de::Error::custom(format!("expected a table, but this is {}", brief(&document.tree))));
    }
    read_whole(&Table::root(&document)).map_err(de::Error::custom)
}
