//! Finds the item and the line of a mistake. The work is done only once there is one, so a good file pays nothing.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

use super::error::brief;
use super::{Format, text};

/// One move from a table or a list to something that it holds.
#[derive(Clone, Copy)]
pub(super) enum Move<'a> {
    Key(&'a str),
    Index(usize),
}

/// The way from `root` to the very table `target`.
pub(super) fn path_to<'a>(root: &'a Map<String, Value>, target: &Map<String, Value>) -> Vec<Move<'a>> {
    fn in_table<'a>(table: &'a Map<String, Value>, target: &Map<String, Value>) -> Option<Vec<Move<'a>>> {
        if std::ptr::eq(table, target) {
            return Some(Vec::new());
        }
        table.iter().find_map(|(key, value)| through(Move::Key(key), value, target))
    }

    fn through<'a>(first: Move<'a>, value: &'a Value, target: &Map<String, Value>) -> Option<Vec<Move<'a>>> {
        let mut path = match value {
            Value::Object(table) => in_table(table, target),
            Value::Array(list) => list.iter().enumerate().find_map(|(i, item)| through(Move::Index(i), item, target)),
            _ => None,
        }?;
        path.insert(0, first);
        Some(path)
    }

    in_table(root, target).unwrap_or_default()
}

/// What people would call the table at `path`: `body "crate", collider 2`.
pub(super) fn describe(root: &Map<String, Value>, path: &[Move]) -> String {
    let (mut words, mut here) = (String::new(), None::<&Value>);
    for step in path {
        match *step {
            Move::Key(key) => {
                here = here.map_or(root.get(key), |value| value.get(key));
                words += &format!("{}{}", if words.is_empty() { "" } else { ", " }, brief(key));
            }
            Move::Index(index) => {
                here = here.and_then(|value| value.get(index));
                words += &match here.and_then(|value| value.get("name")?.as_str()) {
                    Some(name) => format!(" \"{}\"", brief(name)),
                    None => format!(" {}", index + 1),
                };
            }
        }
    }
    words
}

/// The line on which the value at `path` starts.
pub(super) fn line_of(text: &str, format: Format, path: &[Move]) -> Option<usize> {
    match format {
        Format::Toml => {
            let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
            let (mut here, mut offset) = (&root, None);
            for step in path {
                let found = match *step {
                    Move::Key(key) => here.get(key),
                    Move::Index(index) => here.get(index),
                }?;
                (here, offset) = (found.get_ref(), Some(found.span().start));
            }
            Some(text::line_at(text.as_bytes(), offset?))
        }
        Format::Json => {
            Seek(path).deserialize(&mut serde_json::Deserializer::from_str(text)).err().map(|error| error.line())
        }
    }
}

/// Walks JSON along a path and fails on arrival, since only an error tells the parser's place.
struct Seek<'a>(&'a [Move<'a>]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        if self.0.is_empty() { source.deserialize_unit(self) } else { source.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the next part of the path")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let [Move::Index(index), rest @ ..] = self.0 else { return Err(de::Error::custom("arrived")) };
        for _ in 0..*index {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Seek(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let [Move::Key(wanted), rest @ ..] = self.0 else { return Err(de::Error::custom("arrived")) };
        while let Some(key) = entries.next_key::<String>()? {
            if key == *wanted {
                return entries.next_value_seed(Seek(rest));
            }
            entries.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
