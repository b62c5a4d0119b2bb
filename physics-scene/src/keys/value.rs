//! The kinds of value that a key can hold: numbers, words and lists.

use physics_core::internal::LARGEST;
use physics_core::{BodyKind, Combine};
use serde_json::Value;

use super::Table;
use crate::error::hint;
use crate::place::Place;
use crate::text::syntax::number;
use crate::{SceneError, limits};

/// What a key can hold. Whatever is written reads back with the same bits.
pub(crate) trait Item: Sized {
    /// A lone table counts as a list of one.
    const IS_TABLE: bool = false;

    /// Completes "must be …".
    fn expected() -> String;
    fn read(value: &Value, slot: Slot<'_>) -> Read<Self>;
    fn write(&self) -> Value;
}

pub(crate) type Read<T> = Result<T, Unfit>;

/// Why a value was refused. The table that holds it words the message.
pub(crate) enum Unfit {
    Value,
    /// With the nearest of the fixed words.
    Word(String),
    /// The first item that spoils a list, which may be too long to show whole.
    Index(usize),
    /// A mistake in a table of its own.
    Inside(SceneError),
}

impl From<SceneError> for Unfit {
    fn from(error: SceneError) -> Self {
        Self::Inside(error)
    }
}

/// Where a value stands, in case it is a table.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub owner: &'a Place<'a>,
    pub key: &'static str,
    pub index: Option<usize>,
}

impl<'a> Slot<'a> {
    pub fn table(self, value: &'a Value) -> Read<Table<'a>> {
        let place = self.index.map_or_else(|| self.owner.inside(self.key), |index| self.owner.item(self.key, index));
        if value.is_object() { Ok(Table::new(place, value)) } else { Err(Unfit::Value) }
    }

    fn at(self, index: usize) -> Self {
        Self { index: Some(index), ..self }
    }
}

macro_rules! leaves {
    ($($kind:ty: $expected:literal, $read:expr, $write:expr;)*) => {$(
        impl Item for $kind {
            fn expected() -> String {
                $expected.into()
            }

            fn read(value: &Value, _: Slot<'_>) -> Read<Self> {
                let read: fn(&Value) -> Option<Self> = $read;
                read(value).ok_or(Unfit::Value)
            }

            fn write(&self) -> Value {
                $write(self.clone())
            }
        }
    )*};
}

leaves! {
    String: "a word in quotes", |value| value.as_str().map(Into::into), Value::from;
    bool: "true or false", Value::as_bool, Value::from;
    f64: "a finite number", Value::as_f64, number;
    f32: "a finite number, at most 1e18 in size", single, shortest;
    u64: "a whole number, zero or more", whole, Value::from;
    u32: "a whole number from 0 to 4294967295", |value| whole(value)?.try_into().ok(), Value::from;
    i32: "a whole number from -2147483648 to 2147483647", signed, Value::from;
    u16: "a whole number from 0 to 65535", |value| whole(value)?.try_into().ok(), Value::from;
}

fn single(value: &Value) -> Option<f32> {
    Some(value.as_f64()? as f32).filter(|x| x.abs() <= LARGEST)
}

/// `0.1`, not `0.10000000149011612`, wherever the short form reads back the same.
fn shortest(value: f32) -> Value {
    number(value.to_string().parse::<f64>().ok().filter(|&short| short as f32 == value).unwrap_or(value.into()))
}

/// Programs often write 3 as 3.0.
fn whole(value: &Value) -> Option<u64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..=9e15).contains(number);
    value.as_u64().or_else(|| Some(value.as_f64().filter(is_whole)? as u64))
}

fn signed(value: &Value) -> Option<i32> {
    value.as_f64().filter(|&number| f64::from(number as i32) == number).map(|number| number as i32)
}

impl<T: Item + Default, const N: usize> Item for [T; N] {
    fn expected() -> String {
        format!("a list of {N}, each {}", T::expected())
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        let list = value.as_array().filter(|list| list.len() == N).ok_or(Unfit::Value)?;
        let mut items = std::array::from_fn(|_| T::default());
        for (index, value) in list.iter().enumerate() {
            items[index] = T::read(value, slot.at(index))?;
        }
        Ok(items)
    }

    fn write(&self) -> Value {
        self.iter().map(T::write).collect()
    }
}

impl<T: Item> Item for Vec<T> {
    fn expected() -> String {
        match T::IS_TABLE {
            true => format!("a list of at most {} tables", limits::BODIES),
            false => format!("a list of at most {} items, each {}", limits::ELEMENTS, T::expected()),
        }
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        let list = match value {
            Value::Array(list) if list.len() <= if T::IS_TABLE { limits::BODIES } else { limits::ELEMENTS } => {
                &list[..]
            }
            Value::Object(_) if T::IS_TABLE => std::slice::from_ref(value),
            _ => return Err(Unfit::Value),
        };
        let mut items = Self::with_capacity(list.len());
        for (index, value) in list.iter().enumerate() {
            match T::read(value, slot.at(index)) {
                Ok(item) => items.push(item),
                Err(Unfit::Inside(error)) => return Err(error.into()),
                Err(_) => return Err(Unfit::Index(index)),
            }
        }
        Ok(items)
    }

    fn write(&self) -> Value {
        self.iter().map(T::write).collect()
    }
}

/// An enum that is written as one of a set of fixed words, whose capitals don't matter.
pub(crate) trait Words: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    fn from_word(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|(own, _)| own.eq_ignore_ascii_case(word)).map(|&(_, meaning)| meaning)
    }
}

impl<T: Words> Item for T {
    fn expected() -> String {
        format!("one of {}", Vec::from_iter(T::WORDS.iter().map(|&(word, _)| word)).join(", "))
    }

    fn read(value: &Value, _: Slot<'_>) -> Read<Self> {
        let word = value.as_str().unwrap_or_default();
        T::from_word(word).ok_or_else(|| Unfit::Word(hint(word, T::WORDS.iter().map(|&(word, _)| word))))
    }

    fn write(&self) -> Value {
        T::WORDS.iter().find(|(_, meaning)| meaning == self).map(|&(word, _)| word).into()
    }
}

macro_rules! words {
    ($kind:ty { $($variant:ident = $word:literal),* $(,)? }) => {
        impl Words for $kind {
            const WORDS: &[(&str, Self)] = &[$(($word, Self::$variant)),*];
        }
    };
}
pub(crate) use words;

words!(BodyKind { Dynamic = "dynamic", Fixed = "static", Kinematic = "kinematic" });
words!(Combine {
    GeometricMean = "geometric_mean",
    Average = "average",
    Min = "min",
    Multiply = "multiply",
    Max = "max"
});
