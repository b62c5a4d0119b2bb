//! Reads the keys of one table.

use std::cell::RefCell;
use std::fmt::Display;

use physics_core::internal::nearest;
use serde_json::Value;

use super::{Item, Slot, Unfit};
use crate::Document;
use crate::error::{Result, SceneError, brief, hint};
use crate::place::Place;
use crate::text::locate::Move;

/// A table, and the keys that it has been asked for: [`Table::finish`] refuses any other.
pub(crate) struct Table<'a> {
    pub place: Place<'a>,
    entries: &'a Value,
    asked: RefCell<Vec<&'a str>>,
}

impl<'a> Table<'a> {
    pub fn root(document: &'a Document) -> Self {
        Self::new(document.place(), &document.tree)
    }

    pub fn new(place: Place<'a>, entries: &'a Value) -> Self {
        Self { place, entries, asked: RefCell::new(Vec::with_capacity(32)) }
    }

    /// The value as it was written. JSON's `null` counts as leaving the key out.
    fn raw(&self, key: &'a str) -> Option<&'a Value> {
        self.asked.borrow_mut().push(key);
        self.entries.get(key).filter(|value| !value.is_null())
    }

    /// Whether the key is there, with anything but an empty list.
    pub fn has(&self, key: &'static str) -> bool {
        self.raw(key).is_some_and(|value| !value.as_array().is_some_and(Vec::is_empty))
    }

    /// An optional key.
    #[inline(never)]
    pub fn get<T: Item>(&self, key: &'static str) -> Result<Option<T>> {
        let Some(value) = self.raw(key) else { return Ok(None) };
        let slot = Slot { owner: &self.place, key, index: None };
        T::read(value, slot).map(Some).map_err(|unfit| self.refuse(key, unfit, T::expected()))
    }

    #[inline(never)]
    pub fn get_or<T: Item>(&self, key: &'static str, default: T) -> Result<T> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    /// A required key.
    #[inline(never)]
    pub fn need<T: Item>(&self, key: &'static str) -> Result<T> {
        self.get(key)?.ok_or_else(|| self.missing(key, T::expected()))
    }

    /// Takes the keys that nobody has asked for, for a table whose keys are not ours to know.
    pub fn rest(&self) -> Vec<(&'a str, &'a Value)> {
        let rest = Vec::from_iter(self.strays());
        self.asked.borrow_mut().extend(rest.iter().map(|&(key, _)| key));
        rest
    }

    /// The place of the first variant that fits. Each has its word under `tag`, or an empty one that fits any, and
    /// the keys of which the table must have one.
    pub fn variant(&self, tag: &'static str, variants: &[(&str, &[&'static str])]) -> Result<usize> {
        let given = if tag.is_empty() { None } else { self.raw(tag) };
        let word = given.and_then(Value::as_str).unwrap_or_default();
        let fits = |&(own, keys): &(&str, &[&'static str])| {
            (own.is_empty() || own.eq_ignore_ascii_case(word))
                && (keys.is_empty() || keys.iter().any(|key| self.has(key)))
        };
        variants.iter().position(fits).ok_or_else(|| {
            let words = Vec::from_iter(variants.iter().map(|&(word, _)| word).filter(|word| !word.is_empty()));
            let expected = format!("one of {}", words.join(", "));
            match given {
                Some(_) => self.place.invalid(tag, expected + &hint(word, words)),
                None => self.missing(tag, expected),
            }
        })
    }

    /// Refuses the keys that nobody asked for.
    pub fn finish(&self) -> Result<()> {
        self.strays().next().map_or(Ok(()), |(key, _)| Err(self.place.unknown(key, self.asked.borrow().clone())))
    }

    /// Refuses the table for lack of `key`, and points at a key that may be its misspelling.
    pub fn missing(&self, key: &str, expected: impl Display) -> SceneError {
        let Some(stray) = nearest(key, self.strays().map(|(stray, _)| stray)) else {
            return self.place.missing(key, expected);
        };
        self.place
            .error(stray, format!("{key} is missing, and must be {expected} (is `{}` meant for it?)", brief(stray)))
    }

    fn strays(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let entries = self.entries.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
        entries.filter(|(key, value)| !value.is_null() && !self.asked.borrow().contains(key))
    }

    #[cold]
    fn refuse(&self, key: &str, unfit: Unfit, expected: String) -> SceneError {
        match unfit {
            Unfit::Value => self.place.invalid(key, expected),
            Unfit::Word(advice) => self.place.invalid(key, expected + &advice),
            Unfit::Index(index) => {
                let item = brief(&self.entries[key][index]);
                let message = format!("{key} has {item} at index {index}, but must be {expected}");
                self.place.error_at(&[Move::Key(key), Move::Index(index)], message)
            }
            Unfit::Inside(error) => error,
        }
    }
}
