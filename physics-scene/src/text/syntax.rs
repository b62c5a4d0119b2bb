//! From TOML or JSON text to one kind of tree.

use std::fmt;
use std::path::Path;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::error::{Result, SceneError, brief};
use crate::{limits, text};

/// The two ways to write a scene. They have the same structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people.
    Toml,
    /// For programs, and for large scenes.
    Json,
}

impl Format {
    /// The format that a file's extension names, in capitals or not.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "toml" => Some(Self::Toml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    pub(crate) fn byte_limit(self) -> usize {
        match self {
            Self::Toml => limits::TOML_BYTES,
            Self::Json => limits::FILE_BYTES,
        }
    }
}

pub(crate) fn parse(file: &str, text: &str, format: Format) -> Result<Value> {
    if text.trim().is_empty() {
        return Err(SceneError::in_file(file, None, "the file is empty"));
    }
    check_counts(file, text)?;
    match format {
        Format::Toml => toml::Deserializer::parse(text).and_then(|toml| Tree(0).deserialize(toml)).map_err(|error| {
            let offset = error.span().map(|span| span.start);
            syntax_error(file, text, offset, error.message())
        }),
        Format::Json => {
            let mut json = serde_json::Deserializer::from_str(text);
            Tree(0).deserialize(&mut json).and_then(|tree| json.end().map(|()| tree)).map_err(|error| {
                let start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
                let message = error.to_string();
                let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
                syntax_error(file, text, Some(start + error.column().saturating_sub(1)), message)
            })
        }
    }
}

/// A value as it is typed after `=`. Anything that is not TOML is a word, so `xpbd` needs no quotes.
pub(crate) fn typed_value(text: &str) -> Value {
    let value = toml::de::ValueDeserializer::parse(text).and_then(|toml| Tree(0).deserialize(toml));
    value.ok().or_else(|| text.parse::<f64>().ok().map(number)).unwrap_or_else(|| text.into())
}

/// Counts the punctuation, which refuses an oversized file before any of its tree is built.
fn check_counts(file: &str, text: &str) -> Result<()> {
    for (mark, noun, limit) in [(b',', "values", limits::VALUES), (b'{', "tables", limits::TABLES)] {
        if text.len() > limit && text.bytes().filter(|&byte| byte == mark).count() > limit {
            return Err(SceneError::in_file(file, None, format!("holds more than the limit of {limit} {noun}")));
        }
    }
    Ok(())
}

/// Quotes the text around the mistake, which shows its key, and explains the slips that people make most.
fn syntax_error(file: &str, text: &str, offset: Option<usize>, message: &str) -> SceneError {
    let Some(offset) = offset else { return SceneError::in_file(file, None, message) };
    let offset = (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let before = text[..offset].rsplit('\n').next().unwrap_or_default();
    let before = before.char_indices().nth_back(60).map_or(before, |(at, _)| &before[at..]);
    let after: String = text[offset..].chars().take_while(|&letter| letter != '\n').take(30).collect();
    let quote = format!("{before}{after}");
    let decimal_comma = after.as_bytes().get(..2).is_some_and(|two| two[0] == b',' && two[1].is_ascii_digit());
    let advice = if quote.contains(['“', '”', '‘', '’', '„']) {
        "; use straight quotes"
    } else if quote.contains(['−', '–']) {
        "; use a plain hyphen for minus"
    } else if quote.contains(['\u{a0}', '\u{200b}', '\u{3000}', '\u{feff}']) {
        "; the line holds a special space"
    } else if decimal_comma {
        "; decimals take a point, not a comma"
    } else {
        ""
    };
    let message = format!("{}, in `{}`{advice}", message.trim(), brief(quote.trim()));
    SceneError::in_file(file, Some(text::line_at(text.as_bytes(), offset)), message)
}

/// `nan` and `inf` become words, so that they are refused where their item and key are known.
pub(crate) fn number(value: f64) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().into() }
}

/// Builds a tree at this depth. Unlike `Value`'s own reader, it refuses deep nesting and a key given twice.
#[derive(Clone, Copy)]
struct Tree(usize);

impl Tree {
    fn inside<E: de::Error>(self) -> std::result::Result<Self, E> {
        if self.0 == limits::NESTING {
            return Err(E::custom(format!("nested deeper than the limit of {}", limits::NESTING)));
        }
        Ok(Self(self.0 + 1))
    }
}

impl<'de> DeserializeSeed<'de> for Tree {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> std::result::Result<Value, D::Error> {
        source.deserialize_any(self)
    }
}

macro_rules! leaves {
    ($($method:ident($kind:ty) => $convert:expr;)*) => {$(
        fn $method<E>(self, value: $kind) -> std::result::Result<Value, E> {
            Ok($convert(value))
        }
    )*};
}

impl<'de> Visitor<'de> for Tree {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number of at most 64 bits, a word, a list or a table")
    }

    leaves! {
        visit_bool(bool) => Value::from;
        visit_i64(i64) => Value::from;
        visit_u64(u64) => Value::from;
        visit_f64(f64) => number;
        visit_str(&str) => Value::from;
    }

    fn visit_unit<E>(self) -> std::result::Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Value, A::Error> {
        let (inside, mut list) = (self.inside()?, Vec::new());
        while let Some(item) = items.next_element_seed(inside)? {
            list.push(item);
        }
        Ok(Value::Array(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> std::result::Result<Value, A::Error> {
        let (inside, mut table) = (self.inside()?, Map::new());
        while let Some(key) = entries.next_key::<String>()? {
            if table.contains_key(&key) {
                return Err(de::Error::custom(format!("duplicate key `{}`", brief(key))));
            }
            table.insert(key, entries.next_value_seed(inside)?);
        }
        Ok(Value::Object(table))
    }
}

/// The tree of any format that describes itself.
pub(crate) fn tree<'de, D: Deserializer<'de>>(source: D) -> std::result::Result<Value, D::Error> {
    Tree(0).deserialize(source)
}

/// The first key that holds `null`.
pub(crate) fn null_key(tree: &Value) -> Option<&str> {
    match tree {
        Value::Array(list) => list.iter().find_map(null_key),
        Value::Object(table) => {
            table.iter().find_map(|(key, value)| if value.is_null() { Some(key.as_str()) } else { null_key(value) })
        }
        _ => None,
    }
}
