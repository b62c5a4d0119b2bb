//! `[solver]`, and the same table in an action.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::error::Result;
use crate::keys::{Entries, Item, Keys, Read, Slot, Table, Unfit};

/// A solver's name and settings.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Solver {
    /// The name that it is registered under. The default is `pgs`.
    pub kind: Option<String>,
    /// Into how many parts a step is cut.
    #[key(default)]
    pub substeps: Substeps,
    /// Sweeps in each substep. The default is the solver's own.
    pub iterations: Option<u32>,
    /// The keys that are the solver's own, which it checks when it is made.
    #[key(flatten, default)]
    pub settings: BTreeMap<String, Setting>,
}

impl Solver {
    /// Sets one of the solver's own keys.
    #[must_use]
    pub fn setting(mut self, key: impl Into<String>, value: impl Into<Setting>) -> Self {
        self.settings.insert(key.into(), value.into());
        self
    }
}

/// Into how many parts a step is cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Substeps {
    /// As many as each island needs.
    #[default]
    Auto,
    /// Exactly this many.
    Count(u32),
}

impl Item for Substeps {
    fn expected() -> String {
        "\"auto\", or a whole number".into()
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        let is_auto = value.as_str().is_some_and(|word| word.eq_ignore_ascii_case("auto"));
        if is_auto { Ok(Self::Auto) } else { u32::read(value, slot).map(Self::Count) }
    }

    fn write(&self) -> Value {
        match *self {
            Self::Auto => "auto".into(),
            Self::Count(count) => count.into(),
        }
    }
}

/// The value of one of a solver's own keys.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// On or off.
    Flag(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Number(f64),
    /// One of several choices.
    Word(String),
}

impl Item for Setting {
    fn expected() -> String {
        "a number, a word, true or false".into()
    }

    fn read(value: &Value, _: Slot<'_>) -> Read<Self> {
        let number = value.as_i64().map(Self::Integer).or(value.as_f64().map(Self::Number));
        number.or(value.as_bool().map(Self::Flag)).or(value.as_str().map(Self::from)).ok_or(Unfit::Value)
    }

    fn write(&self) -> Value {
        match self {
            Self::Flag(flag) => flag.write(),
            Self::Integer(whole) => (*whole).into(),
            Self::Number(number) => number.write(),
            Self::Word(word) => word.write(),
        }
    }
}

impl Keys for BTreeMap<String, Setting> {
    fn read(table: &Table<'_>) -> Result<Self> {
        let slot = Slot { owner: &table.place, key: "", index: None };
        let settings = table.rest().into_iter().map(|(key, value)| match Setting::read(value, slot) {
            Ok(setting) => Ok((key.into(), setting)),
            Err(_) => Err(table.place.invalid(key, Setting::expected())),
        });
        settings.collect()
    }

    fn write(&self, entries: &mut Entries) {
        self.iter().for_each(|(key, setting)| entries.put(key, setting));
    }
}

conversions! {
    Substeps: u32 => Self::Count;
    Setting: bool => Self::Flag, i64 => Self::Integer, f64 => Self::Number, String => Self::Word,
        &str => |word| Self::Word(word.into());
}
