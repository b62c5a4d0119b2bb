//! The typed tables, and the files that hold them.

mod documents;
mod mistakes;
mod models;
mod tables;

use physics_scene::{Description, Document, Format, SceneError};

fn read(text: &str) -> Result<Description, SceneError> {
    Document::parse("file", text, Format::Toml)?.description()
}
