//! Builds a table whose numbers read back with the same bits.

use physics_core::{Point, Rotation, Softness, Vector};
use serde_json::{Map, Value};

#[derive(Clone, Default, PartialEq)]
#[must_use]
pub(super) struct Entries(Map<String, Value>);

impl Entries {
    pub fn set(mut self, key: &str, value: impl ToValue) -> Self {
        self.0.insert(key.into(), value.to_value());
        self
    }

    /// Leaves out a key that has its default value.
    pub fn unless<T: ToValue + PartialEq>(self, key: &str, value: T, default: T) -> Self {
        if value == default { self } else { self.set(key, value) }
    }

    pub fn maybe(self, key: &str, value: Option<impl ToValue>) -> Self {
        value.into_iter().fold(self, |entries, value| entries.set(key, value))
    }

    /// Leaves out an empty list.
    pub fn list(self, key: &str, items: Vec<impl ToValue>) -> Self {
        if items.is_empty() { self } else { self.set(key, items) }
    }

    pub fn softness(self, softness: Option<Softness>) -> Self {
        match softness {
            Some(Softness::Spring { stiffness, damping }) => self.set("stiffness", stiffness).set("damping", damping),
            Some(Softness::Erp { erp, cfm }) => self.set("erp", erp).set("cfm", cfm),
            Some(Softness::Frequency { hertz, damping_ratio }) => {
                self.set("frequency", hertz).set("damping_ratio", damping_ratio)
            }
            _ => self,
        }
    }
}

impl From<Entries> for Value {
    fn from(entries: Entries) -> Self {
        entries.0.into()
    }
}

/// The word that stands for `meaning` among the `choices` that read it.
pub(super) fn word<T: PartialEq>(choices: &[(&'static str, T)], meaning: T) -> Option<&'static str> {
    choices.iter().find(|choice| choice.1 == meaning).map(|choice| choice.0)
}

pub(super) trait ToValue {
    fn to_value(self) -> Value;
}

macro_rules! as_they_are {
    ($($kind:ty),*) => {$(
        impl ToValue for $kind {
            fn to_value(self) -> Value {
                self.into()
            }
        }
    )*};
}

as_they_are!(bool, u16, u32, u64, f64, &str, String, Value, Entries);

impl ToValue for f32 {
    /// `0.1`, not `0.10000000149011612`, wherever the short form reads back the same.
    fn to_value(self) -> Value {
        self.to_string().parse::<f64>().ok().filter(|&short| short as f32 == self).unwrap_or(self.into()).into()
    }
}

impl ToValue for Vector {
    fn to_value(self) -> Value {
        self.as_slice().to_value()
    }
}

impl ToValue for Point {
    fn to_value(self) -> Value {
        self.coords.as_slice().to_value()
    }
}

impl ToValue for Rotation {
    fn to_value(self) -> Value {
        self.coords.as_slice().to_value()
    }
}

impl<T: ToValue + Clone> ToValue for &[T] {
    fn to_value(self) -> Value {
        self.iter().cloned().map(T::to_value).collect()
    }
}

impl<T: ToValue, const N: usize> ToValue for [T; N] {
    fn to_value(self) -> Value {
        self.into_iter().map(T::to_value).collect()
    }
}

impl<T: ToValue> ToValue for Vec<T> {
    fn to_value(self) -> Value {
        self.into_iter().map(T::to_value).collect()
    }
}
