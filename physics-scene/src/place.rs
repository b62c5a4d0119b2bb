//! Where a table stands in its document. Every error that is made here names the file, the line, the item and the key.

use std::fmt::Display;

use physics_core::Error;
use physics_mesh::Mesh;
use serde_json::Value;

use crate::Document;
use crate::error::{Result, SceneError, brief, hint};
use crate::text::locate::{self, Move};

/// The way to one table. Lines are looked up only once there is a mistake, so a good file pays nothing for them.
#[derive(Clone, Debug)]
pub struct Place<'a> {
    document: &'a Document,
    path: Vec<Move<'static>>,
}

impl<'a> Place<'a> {
    pub(crate) fn root(document: &'a Document) -> Self {
        Self { document, path: Vec::new() }
    }

    /// The table under `key`.
    pub fn inside(&self, key: &'static str) -> Self {
        Self { document: self.document, path: [&self.path[..], &[Move::Key(key)]].concat() }
    }

    /// One of the list of tables under `key`.
    pub fn item(&self, key: &'static str, index: usize) -> Self {
        Self { document: self.document, path: [&self.path[..], &[Move::Key(key), Move::Index(index)]].concat() }
    }

    /// Each of `items`, which were read from the list under `key`, with its place.
    pub fn each<'b, T>(&self, key: &'static str, items: &'b [T]) -> impl Iterator<Item = (&'b T, Self)> {
        items.iter().enumerate().map(move |(index, item)| (item, self.item(key, index)))
    }

    /// Reads the mesh that the table's `file` names.
    pub fn mesh(&self, file: &str) -> Result<Mesh> {
        self.document.mesh(file).map_err(|error| self.error("file", format!("file: {error}")))
    }

    /// Reads the model of the robot that this table describes.
    pub fn model(&self, robot: &crate::Robot) -> Result<crate::Model> {
        self.document.model(robot).map_err(|error| self.error("file", error))
    }

    /// Places the engine's refusal of something that was read from this table.
    pub fn accept<T>(&self, result: physics_core::Result<T>) -> Result<T> {
        result.map_err(|error| self.refusal(error))
    }

    fn refusal(&self, error: Error) -> SceneError {
        let Error::Invalid { item, key, value, expected, .. } = error else { return self.error_at(&[], error) };
        // The engine's numbers for its items mean nothing to someone who reads the file.
        let item = if item.contains(|c: char| c.is_ascii_digit()) { "" } else { &item };
        let owner = if self.name().starts_with(item) { String::new() } else { format!("{item}: ") };
        self.error(&key, format!("{owner}{key} is {}, but must be {expected}", brief(value)))
    }

    /// Refuses the value of `key`.
    pub fn invalid(&self, key: &str, expected: impl Display) -> SceneError {
        self.error(key, format!("{key} is {}, but must be {expected}", brief(&self.value()[key])))
    }

    /// Refuses the table for lack of `key`.
    pub fn missing(&self, key: &str, expected: impl Display) -> SceneError {
        self.error_at(&[], format!("{key} is missing, and must be {expected}"))
    }

    /// Refuses `key`, which is none of those that are `known`.
    pub fn unknown(&self, key: &str, mut known: Vec<&str>) -> SceneError {
        let mut advice = hint(key, known.iter().copied());
        if advice.is_empty() {
            known.sort_unstable();
            known.dedup();
            advice = format!("; the keys here are {}", known.join(", "));
        }
        self.error(key, format!("unknown key `{}`{advice}", brief(key)))
    }

    /// Refuses a kind of item that is described, but that the caller has no code for.
    pub fn unsupported(&self) -> SceneError {
        self.error_at(&[], "this kind of item cannot be built")
    }

    /// Any other mistake, on the line of `key` if the table has it.
    pub fn error(&self, key: &str, message: impl Display) -> SceneError {
        self.error_at(self.value().get(key).map(|_| Move::Key(key)).as_slice(), message)
    }

    pub(crate) fn error_at(&self, inside: &[Move], message: impl Display) -> SceneError {
        let line = self.document.line_of(&[&self.path, inside].concat());
        SceneError::new(self.document.name(), line, self.name(), message)
    }

    fn value(&self) -> &'a Value {
        locate::follow(&self.document.tree, &self.path).1
    }

    fn name(&self) -> String {
        locate::describe(&self.document.tree, &self.path)
    }
}
