//! Keys that are read once and applied later, so that a new joint and an action share their readers.

use serde_json::Value;

use crate::scene::error::Result;
use crate::scene::table::Table;
use crate::scene::value::FromValue;

type Edit<J> = Box<dyn Fn(&mut J) + Send + Sync>;

/// Changes to a `J`, one for each key that was given.
pub(super) struct Edits<J>(Vec<Edit<J>>);

impl<J: 'static> Edits<J> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// Stores `value`, if there is one.
    pub fn put<T: Copy + Send + Sync + 'static>(mut self, value: Option<T>, store: fn(&mut J, T)) -> Self {
        self.0.extend(value.map(|value| Box::new(move |joint: &mut J| store(joint, value)) as Edit<J>));
        self
    }

    /// Stores the value of an optional key.
    pub fn key<T>(self, table: &Table, key: &'static str, store: fn(&mut J, T)) -> Result<Self>
    where
        T: for<'a> FromValue<'a> + Copy + Send + Sync + 'static,
    {
        Ok(self.put(table.get(key)?, store))
    }

    /// The same for a key whose value `false` takes a setting away.
    pub fn removable<T>(self, table: &Table, key: &'static str, store: fn(&mut J, Option<T>)) -> Result<Self>
    where
        T: for<'a> FromValue<'a> + Copy + Send + Sync + 'static,
    {
        Ok(self.put(removable(table, key, |key| table.get(key))?, store))
    }

    /// Makes `edits` to a part.
    pub fn part<P: 'static>(mut self, edits: Edits<P>, part: fn(&mut J) -> &mut P) -> Self {
        self.0.push(Box::new(move |joint| edits.0.iter().for_each(|edit| edit(part(joint)))));
        self
    }

    pub fn apply(&self, mut joint: J) -> J {
        self.0.iter().for_each(|edit| edit(&mut joint));
        joint
    }
}

/// Nothing if the key is left out, `Some(None)` if it is `false`, and otherwise what `read` makes of it.
pub(super) fn removable<T>(
    table: &Table,
    key: &'static str,
    read: impl FnOnce(&'static str) -> Result<Option<T>>,
) -> Result<Option<Option<T>>> {
    if table.raw(key) == Some(&Value::Bool(false)) { Ok(Some(None)) } else { Ok(read(key)?.map(Some)) }
}

/// What `read` makes of an optional table, which must have no other keys, or `false` in its place.
pub(super) fn inner<T>(
    table: &Table,
    key: &'static str,
    read: impl FnOnce(&Table) -> Result<T>,
) -> Result<Option<Option<T>>> {
    let whole = |inner: Table| read(&inner).and_then(|value| inner.finish().map(|()| value));
    removable(table, key, |key| table.table(key)?.map(whole).transpose())
}
