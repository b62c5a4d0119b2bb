//! Scene files: a world, what happens to it, and for how long, written in TOML or JSON.
//!
//! A [`Scene`] is the description. [`Scene::start`] builds a [`Simulation`] from it, which owns the
//! [`World`](crate::World), knows its items by name and carries out the scene's actions. A [`Trace`] writes the
//! states down.
//!
//! ```
//! use physics_world::scene::{Format, Scene};
//!
//! let text = r#"
//!     [world]
//!     duration = 1
//!
//!     [[body]]
//!     name = "ball"
//!     collider = [{ shape = "sphere", radius = 0.5 }]
//! "#;
//! let mut simulation = Scene::parse("drop", text, Format::Toml)?.start()?;
//! while !simulation.is_finished() {
//!     simulation.step()?;
//! }
//! let ball = simulation.bodies().id("ball").unwrap();
//! assert!((simulation.world().body(ball)?.position().y + 4.905).abs() < 0.001);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// From bytes to a tree.
mod locate;
mod syntax;
mod text;

// Reading the tree.
mod error;
pub mod limits;
mod names;
mod table;
mod value;

// One file for each kind of table. `Simulation::build` calls them in order.
mod action;
mod body;
mod character;
mod collider;
mod field;
mod joint;
mod material;
mod parts;
mod ragdoll;
mod repeat;
mod settings;
mod shape;
mod soft;
mod solver;
mod vehicle;
mod water;

// Writing.
mod export;
mod plain;
mod print;

// Running.
mod gauges;
mod resume;
mod simulation;
mod trace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

use self::error::{Result, brief, hint};
use self::locate::Move;
use crate::{SolverConfig, WorldConfig};

pub use error::SceneError;
pub use names::Names;
pub use simulation::Simulation;
pub use syntax::Format;
pub use trace::Trace;

/// The newest version of the format that this release reads.
const FORMAT: u64 = 1;

/// A scene as it was written. Its syntax is checked when it is read, and its meaning when it is
/// [started](Self::start), after any [overrides](Self::set).
#[derive(Clone, Debug)]
pub struct Scene {
    name: String,
    /// Where the paths of mesh files start from.
    folder: PathBuf,
    document: Map<String, Value>,
    /// Kept to find the line of a mistake.
    source: Option<(Arc<str>, Format)>,
    /// The tables and keys whose values no longer come from the source. No key stands for the whole table.
    overridden: Vec<(&'static str, Option<String>)>,
}

impl Scene {
    /// Reads a `.toml` or `.json` file in UTF-8 or UTF-16.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let refuse = |message: String| SceneError::in_file(&name, None, message);
        let format = Format::of(path).ok_or_else(|| refuse("a scene's name must end in .toml or .json".into()))?;
        let scene = Self::parse(&name, text::read_file(path, format.byte_limit()).map_err(refuse)?, format)?;
        Ok(Self { folder: path.parent().map(Path::to_owned).unwrap_or_default(), ..scene })
    }

    /// Reads text, or the bytes of a file. Errors call it `name`. Mesh files are found from the current folder.
    pub fn parse(name: &str, content: impl AsRef<[u8]>, format: Format) -> Result<Self> {
        if content.as_ref().len() > format.byte_limit() {
            return Err(SceneError::in_file(name, None, text::too_large(format.byte_limit())));
        }
        let text = text::decode(name, content.as_ref())?;
        Self::new(name, syntax::parse(name, &text, format)?, Some((text.into(), format)))
    }

    /// Takes anything that serialises to a scene's structure, such as the result of `serde_json::json!`.
    pub fn from_data(name: &str, data: impl Serialize) -> Result<Self> {
        // JSON's tree has no place for a number that is not finite, and makes it `null`, which means a key left out.
        let tree = serde_json::to_value(data).map_err(|error| SceneError::in_file(name, None, error))?;
        match syntax::null_key(&tree) {
            Some(key) => Err(SceneError::in_file(name, None, format!("{key} is null or not a finite number"))),
            None => Self::new(name, tree, None),
        }
    }

    fn new(name: &str, tree: Value, source: Option<(Arc<str>, Format)>) -> Result<Self> {
        let Value::Object(document) = tree else {
            return Err(SceneError::in_file(name, Some(1), format!("a scene is a table, but this is {}", brief(tree))));
        };
        let scene = Self { name: name.into(), folder: PathBuf::new(), document, source, overridden: Vec::new() };
        let root = table::Table::root(&scene);
        match root.get::<u64>("format")?.unwrap_or(FORMAT) {
            1..=FORMAT => Ok(scene),
            0 => Err(root.invalid("format", FORMAT)),
            _ => Err(root.invalid("format", format!("{FORMAT}: the file needs a newer release"))),
        }
    }

    /// The path that the scene was loaded from, or the name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same scene under another name.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Overrides a key of `[world]` or `[solver]`, as in `set("world.rate", "240")`. The value is written as in
    /// TOML, where a word needs no quotes. A change of `solver.kind` drops the keys that only the old solver has.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        const TABLES: [&str; 2] = ["world", "solver"];
        let (word, inner) = key.trim().split_once('.').unwrap_or((key, ""));
        let Some(name) = TABLES.into_iter().find(|&name| name == word).filter(|_| !inner.is_empty()) else {
            let advice = if inner.is_empty() { String::new() } else { hint(word, TABLES) };
            let message = format!("cannot set `{}`: it must be world.KEY or solver.KEY{advice}", brief(key));
            return Err(SceneError::in_file(&self.name, None, message));
        };
        table::Table::root(self).table(name)?;
        let value = syntax::typed_value(value.trim());
        let table = self.document.entry(name).or_insert(Value::Null);
        if let (("solver", "kind"), Value::Object(table), Some(kind)) = ((name, inner), &mut *table, value.as_str()) {
            solver::keep_keys_for(table, kind);
        }
        table[inner] = value;
        self.overridden.push((name, Some(inner.into())));
        Ok(())
    }

    /// Replaces the whole `[solver]` table.
    pub fn set_solver(&mut self, solver: &SolverConfig) {
        self.document.insert("solver".into(), solver::write(solver));
        self.overridden.push(("solver", None));
    }

    /// Builds the world, with the default threads and lanes.
    pub fn start(&self) -> Result<Simulation> {
        self.start_with(WorldConfig::default())
    }

    /// Builds the world from `config`, in which the scene sets all but the threads and the lanes.
    pub fn start_with(&self, config: WorldConfig) -> Result<Simulation> {
        Simulation::build(&table::Table::root(self), config)
    }

    /// The text of the scene, with its overrides and without its comments.
    pub fn to_text(&self, format: Format) -> String {
        match format {
            Format::Toml => print::toml(&self.document),
            Format::Json => serde_json::to_string(&self.document).unwrap_or_default() + "\n",
        }
    }

    fn line_of(&self, path: &[Move]) -> Option<usize> {
        let is_overridden = self.overridden.iter().any(|(table, key)| match (path, key) {
            ([Move::Key(first), ..], None) => first == table,
            ([Move::Key(first), Move::Key(second), ..], Some(key)) => first == table && second == key,
            _ => false,
        });
        let (text, format) = self.source.as_ref().filter(|_| !is_overridden && !path.is_empty())?;
        locate::line_of(text, *format, path)
    }
}
