//! The kinds of value that a key can hold.

use physics_core::internal::{FARTHEST, LARGEST};
use physics_core::{Point, Vector};
use serde_json::Value;

use super::limits;

/// A type that [`Table::get`](super::table::Table::get) can read.
pub(super) trait FromValue<'a>: Sized {
    /// Completes "must be …".
    fn expected() -> String;
    fn from_value(value: &'a Value) -> Option<Self>;

    /// The place of the first item that spoils a list, which may be too long to show whole.
    fn bad_item(_: &'a Value) -> Option<usize> {
        None
    }
}

macro_rules! kinds {
    ($($kind:ty: $expected:literal, |$value:ident| $read:expr;)*) => {$(
        impl<'a> FromValue<'a> for $kind {
            fn expected() -> String {
                $expected.into()
            }

            fn from_value($value: &'a Value) -> Option<Self> {
                $read
            }
        }
    )*};
}

kinds! {
    &'a Value: "a value", |value| Some(value);
    &'a str: "a word in quotes", |value| value.as_str();
    bool: "true or false", |value| value.as_bool();
    f64: "a finite number", |value| value.as_f64();
    f32: "a finite number, at most 1e18 in size", |value| Some(value.as_f64()? as f32).filter(|x| x.abs() <= LARGEST);
    u64: "a whole number, zero or more", |value| value.as_u64().or_else(|| whole(value.as_f64()?));
    u32: "a whole number from 0 to 4294967295", |value| u64::from_value(value)?.try_into().ok();
    u16: "a whole number from 0 to 65535", |value| u64::from_value(value)?.try_into().ok();
    usize: "a whole number from 0 to 4294967295", |value| u32::from_value(value)?.try_into().ok();
    Vector: "three finite numbers, at most 1e18 in size", |value| <[f32; 3]>::from_value(value).map(Vector::from);
    Point: "three finite numbers, at most 1e12 in size",
        |value| <[f64; 3]>::from_value(value).filter(|p| p.iter().all(|x| x.abs() <= FARTHEST)).map(Point::from);
    Bits: "a 64-bit set: a whole number, or a list of bits from 0 to 63", |value| bits(value).map(Bits);
}

/// Programs often write 3 as 3.0.
fn whole(number: f64) -> Option<u64> {
    (number.fract() == 0.0 && (0.0..=9e15).contains(&number)).then_some(number as u64)
}

/// A set of layers.
pub(super) struct Bits(pub u64);

fn bits(value: &Value) -> Option<u64> {
    match value.as_array() {
        Some(list) => list.iter().try_fold(0, |set, bit| Some(set | 1u64.checked_shl(u32::from_value(bit)?)?)),
        // Many TOML writers have only signed integers, in which a set with the top bit is negative.
        None => u64::from_value(value).or_else(|| value.as_i64().map(i64::cast_unsigned)),
    }
}

impl<'a, T: FromValue<'a> + Copy, const N: usize> FromValue<'a> for [T; N] {
    fn expected() -> String {
        format!("a list of {N}, each {}", T::expected())
    }

    fn from_value(value: &'a Value) -> Option<Self> {
        let list = value.as_array().filter(|list| list.len() == N)?;
        let mut items = [T::from_value(list.first()?)?; N];
        for (item, value) in items.iter_mut().zip(list).skip(1) {
            *item = T::from_value(value)?;
        }
        Some(items)
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn expected() -> String {
        format!("a list of at most {} items, each {}", limits::ELEMENTS, T::expected())
    }

    fn from_value(value: &'a Value) -> Option<Self> {
        value.as_array().filter(|list| list.len() <= limits::ELEMENTS)?.iter().map(T::from_value).collect()
    }

    fn bad_item(value: &'a Value) -> Option<usize> {
        value.as_array()?.iter().position(|item| T::from_value(item).is_none())
    }
}
