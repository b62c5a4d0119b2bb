//! Finds the item and the line of a mistake. The work is done only once there is one, so a good file pays nothing.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use crate::error::brief;
use crate::{Format, text};

/// One move from a table or a list to something that it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Move<'a> {
    Key(&'a str),
    Index(usize),
}

/// `path` without the index of each lone table that stands for a list of one, and the value at its end.
pub(crate) fn follow<'a, 'b>(root: &'a Value, path: &[Move<'b>]) -> (Vec<Move<'b>>, &'a Value) {
    let (mut moves, mut here) = (Vec::new(), root);
    for &step in path {
        here = match step {
            Move::Key(key) => &here[key],
            Move::Index(_) if here.is_object() => continue,
            Move::Index(index) => &here[index],
        };
        moves.push(step);
    }
    (moves, here)
}

/// What people would call the table at `path`: `body "crate", collider 2`.
pub(crate) fn describe(root: &Value, path: &[Move]) -> String {
    let mut words = String::new();
    for (depth, step) in path.iter().enumerate() {
        words += &match (*step, follow(root, &path[..=depth]).1["name"].as_str()) {
            (Move::Key(key), _) => format!("{}{}", if words.is_empty() { "" } else { ", " }, brief(key)),
            (Move::Index(_), Some(name)) => format!(" \"{}\"", brief(name)),
            (Move::Index(index), None) => format!(" {}", index + 1),
        };
    }
    words
}

/// The line on which the value at `path` starts.
pub(crate) fn line_of(text: &str, format: Format, path: &[Move]) -> Option<usize> {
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
