//! Reads the keys of one table. Every error that it makes names the file, the line, the item and the key.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::PathBuf;

use physics_core::internal::nearest;
use physics_core::nalgebra::Quaternion;
use physics_core::{Error, IntoRotation, Rotation, Softness, Vector};
use serde_json::{Map, Value};

use super::error::{Result, SceneError, brief, hint};
use super::locate::{self, Move};
use super::value::FromValue;
use super::{Scene, limits};

/// A table, and the keys that it has been asked for: [`Table::finish`] refuses any other.
pub(super) struct Table<'a> {
    scene: &'a Scene,
    entries: &'a Map<String, Value>,
    asked: RefCell<Vec<&'static str>>,
}

impl<'a> Table<'a> {
    pub fn root(scene: &'a Scene) -> Self {
        Self { scene, entries: &scene.document, asked: RefCell::default() }
    }

    fn child(&self, entries: &'a Map<String, Value>) -> Self {
        Self { scene: self.scene, entries, asked: RefCell::default() }
    }

    /// Every key and value, for a table whose keys are not ours to know.
    pub fn entries(&self) -> &'a Map<String, Value> {
        self.entries
    }

    /// The value as it was written. JSON's `null` counts as leaving the key out.
    pub fn raw(&self, key: &'static str) -> Option<&'a Value> {
        self.asked.borrow_mut().push(key);
        self.entries.get(key).filter(|value| !value.is_null())
    }

    pub fn has(&self, key: &'static str) -> bool {
        self.raw(key).is_some()
    }

    /// An optional key.
    pub fn get<T: FromValue<'a>>(&self, key: &'static str) -> Result<Option<T>> {
        let Some(value) = self.raw(key) else { return Ok(None) };
        T::from_value(value).map(Some).ok_or_else(|| match T::bad_item(value) {
            None => self.invalid(key, T::expected()),
            Some(index) => {
                let message =
                    format!("{key} has {} at index {index}, but must be {}", brief(&value[index]), T::expected());
                self.error_at(&[Move::Key(key), Move::Index(index)], message)
            }
        })
    }

    /// A required key.
    pub fn need<T: FromValue<'a>>(&self, key: &'static str) -> Result<T> {
        self.get(key)?.ok_or_else(|| self.missing(key, T::expected()))
    }

    /// Passes an optional key to a builder's method: `body = table.apply(body, "mass", Body::mass)?`.
    pub fn apply<B, T: FromValue<'a>>(&self, to: B, key: &'static str, set: impl FnOnce(B, T) -> B) -> Result<B> {
        Ok(match self.get(key)? {
            Some(value) => set(to, value),
            None => to,
        })
    }

    /// What an optional fixed word stands for. Capitals don't matter.
    pub fn choice<T: Copy>(&self, key: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.raw(key) else { return Ok(None) };
        let word = value.as_str().unwrap_or_default();
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found
            .map(|&(_, meaning)| Some(meaning))
            .ok_or_else(|| self.invalid(key, one_of(choices) + &hint(word, choices.iter().map(|&(name, _)| name))))
    }

    /// What a required fixed word stands for.
    pub fn need_choice<T: Copy>(&self, key: &'static str, choices: &[(&str, T)]) -> Result<T> {
        self.choice(key, choices)?.ok_or_else(|| self.missing(key, one_of(choices)))
    }

    /// An optional table inside this one.
    pub fn table(&self, key: &'static str) -> Result<Option<Self>> {
        let table = |value: &'a Value| value.as_object().ok_or_else(|| self.invalid(key, "a table"));
        Ok(self.raw(key).map(table).transpose()?.map(|entries| self.child(entries)))
    }

    /// A list of tables, which is empty if the key is left out. A lone table counts as a list of one.
    pub fn tables(&self, key: &'static str) -> Result<Vec<Self>> {
        let items = match self.raw(key) {
            Some(Value::Array(list)) => list.as_slice(),
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        if items.len() > limits::BODIES {
            return Err(self.error(key, format!("{key} has more than the limit of {} items", limits::BODIES)));
        }
        let tables: Option<_> = items.iter().map(|item| Some(self.child(item.as_object()?))).collect();
        tables.ok_or_else(|| self.invalid(key, "a list of tables"))
    }

    /// `[x, y, z, w]` or `{ axis, degrees }`.
    pub fn rotation(&self, key: &'static str) -> Result<Option<Rotation>> {
        let Some(value) = self.raw(key) else { return Ok(None) };
        if let Some(turn) = value.as_object().map(|entries| self.child(entries)) {
            let (axis, degrees) = (turn.need::<Vector>("axis")?.cast::<f64>(), turn.need::<f64>("degrees")?);
            turn.finish()?;
            let axis = axis.try_normalize(0.0).ok_or_else(|| turn.invalid("axis", "a direction, not zero"))?;
            let (sin, cos) = libm::sincos((degrees % 720.0).to_radians() / 2.0);
            return Ok(Some(<[f64; 4]>::from(Quaternion::from_parts(cos, axis * sin).coords).into_rotation()));
        }
        let rotation = <[f64; 4]>::from_value(value).map(IntoRotation::into_rotation);
        let rotation = rotation.filter(|rotation| (rotation.coords.norm_squared() - 1.0).abs() < 1e-3);
        rotation.map(Some).ok_or_else(|| self.invalid(key, "[x, y, z, w], not all zero, or { axis, degrees }"))
    }

    /// `stiffness` and `damping`, `erp` and `cfm`, or `frequency` and `damping_ratio`.
    pub fn softness(&self) -> Result<Option<Softness>> {
        type Form = (&'static str, &'static str, f32, fn(f32, f32) -> Softness);
        let forms: [Form; 3] = [
            ("stiffness", "damping", 0.0, Softness::spring),
            ("erp", "cfm", 0.0, Softness::erp_cfm),
            ("frequency", "damping_ratio", 1.0, Softness::frequency),
        ];
        let mut given = forms.into_iter().filter(|(first, second, ..)| self.has(first) | self.has(second));
        let Some((first, second, default, make)) = given.next() else { return Ok(None) };
        if let Some((third, fourth, ..)) = given.next() {
            return Err(self.error(third, format!("give {first} and {second}, or {third} and {fourth}, but not both")));
        }
        // A damper needs no spring.
        let leading = if first == "stiffness" { self.get(first)?.unwrap_or(0.0) } else { self.need(first)? };
        let softness = make(leading, self.get(second)?.unwrap_or(default));
        self.accept(softness.validate("softness")).map(|()| Some(softness))
    }

    /// The path in an optional key, which starts from the scene's own folder.
    pub fn path(&self, key: &'static str) -> Result<Option<PathBuf>> {
        Ok(self.get::<&str>(key)?.map(|path| self.scene.folder.join(path.replace('\\', "/"))))
    }

    /// Refuses the keys that nobody asked for. Call it before acting on the table, so that a misspelt key is
    /// reported, not what follows from its absence.
    pub fn finish(&self) -> Result<()> {
        self.finish_with(&[])
    }

    /// As [`finish`](Self::finish), for a table that has `more` keys than those that it was asked for.
    pub fn finish_with(&self, more: &[String]) -> Result<()> {
        let asked = self.asked.borrow();
        let known = || asked.iter().copied().chain(more.iter().map(String::as_str));
        let Some(key) = self.entries.keys().find(|key| !known().any(|known| known == *key)) else { return Ok(()) };
        let mut advice = hint(key, known());
        if advice.is_empty() {
            let mut known: Vec<_> = known().collect();
            known.sort_unstable();
            known.dedup();
            advice = format!("; the keys here are {}", known.join(", "));
        }
        Err(self.error(key, format!("unknown key `{}`{advice}", brief(key))))
    }

    /// Places the engine's refusal of something that was read from this table.
    pub fn accept<T>(&self, result: physics_core::Result<T>) -> Result<T> {
        result.map_err(|error| match error {
            Error::Invalid { item, key, value, expected, .. } => {
                // The engine's numbers for its items mean nothing to someone who reads the file.
                let item = if item.contains(|c: char| c.is_ascii_digit()) { "" } else { &item };
                let named = item.is_empty() || self.item(&self.path_here()).starts_with(item);
                let owner = if named { String::new() } else { format!("{item}: ") };
                self.error(&key, format!("{owner}{key} is {}, but must be {expected}", brief(value)))
            }
            other => self.error_at(&[], other),
        })
    }

    /// Refuses the value of `key`.
    pub fn invalid(&self, key: &str, expected: impl Display) -> SceneError {
        let value = brief(self.entries.get(key).unwrap_or(&Value::Null));
        self.error(key, format!("{key} is {value}, but must be {expected}"))
    }

    /// Refuses the table for lack of `key`.
    pub fn missing(&self, key: &str, expected: impl Display) -> SceneError {
        let asked = self.asked.borrow();
        let strays = self.entries.keys().map(String::as_str).filter(|stray| !asked.contains(stray));
        let missing = format!("{key} is missing, and must be {expected}");
        match nearest(key, strays) {
            Some(stray) => self.error(stray, format!("{missing} (is `{}` meant for it?)", brief(stray))),
            None => self.error_at(&[], missing),
        }
    }

    /// Any other mistake, on the line of `key` if the table has it.
    pub fn error(&self, key: &str, message: impl Display) -> SceneError {
        self.error_at(self.entries.contains_key(key).then_some(Move::Key(key)).as_slice(), message)
    }

    fn error_at(&self, inside: &[Move], message: impl Display) -> SceneError {
        let path = self.path_here();
        SceneError::new(&self.scene.name, self.scene.line_of(&[&path, inside].concat()), self.item(&path), message)
    }

    fn path_here(&self) -> Vec<Move<'a>> {
        locate::path_to(&self.scene.document, self.entries)
    }

    fn item(&self, path: &[Move]) -> String {
        locate::describe(&self.scene.document, path)
    }
}

fn one_of<T>(choices: &[(&str, T)]) -> String {
    format!("one of {}", choices.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", "))
}
