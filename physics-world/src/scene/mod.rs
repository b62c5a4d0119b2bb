//! Scene files: a world, what happens to it, and for how long, written in TOML or JSON.
//!
//! A [`Scene`] comes from a file, or from the typed tables in [`description`]. [`Scene::start`] builds a [`Simulation`] from it, which owns the
//! [`World`], knows its items by name and carries out the scene's actions. A [`Trace`] writes the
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

mod build;
mod export;
mod extend;
mod gauges;
mod names;
mod parts;
mod plain;
mod recorder;
mod resume;
mod simulation;
mod trace;

use std::path::Path;

use physics_scene::{Description, Document};
use serde::Serialize;

use crate::{SolverConfig, World, WorldConfig, solver_settings};

pub use names::Names;
pub use physics_scene as description;
pub use physics_scene::{Format, SceneError, limits};
pub(crate) use recorder::Recorder;
pub use simulation::Simulation;
pub use trace::Trace;

type Result<T> = std::result::Result<T, SceneError>;

/// A scene as it was written. Its syntax is checked when it is read, and its meaning when it is
/// [started](Self::start), after any [overrides](Self::set).
#[derive(Clone, Debug)]
pub struct Scene {
    document: Document,
}

impl From<Document> for Scene {
    fn from(document: Document) -> Self {
        Self { document }
    }
}

impl Scene {
    /// The paths of all the mesh files and models that it names, and of the files that those name.
    pub fn mesh_files(&self) -> Vec<std::path::PathBuf> {
        self.document.mesh_files()
    }

    /// Takes a description that was made in code. Errors call it `name`. Mesh files are found from the current folder.
    pub fn new(name: &str, description: &Description) -> Self {
        Document::new(name, description).into()
    }

    /// Reads a `.toml` or `.json` file in UTF-8, or in UTF-16 with a byte-order mark.
    ///
    /// A `.urdf` or MJCF `.xml` file becomes a scene of that one robot, with the model's gravity and time step.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Document::load(path).map(Self::from)
    }

    /// Reads text, or the bytes of a file. Errors call it `name`. Mesh files are found from the current folder.
    pub fn parse(name: &str, content: impl AsRef<[u8]>, format: Format) -> Result<Self> {
        Document::parse(name, content, format).map(Self::from)
    }

    /// Takes anything that serialises to a scene's structure, such as the result of `serde_json::json!`.
    pub fn from_data(name: &str, data: impl Serialize) -> Result<Self> {
        Document::from_data(name, data).map(Self::from)
    }

    /// Describes a world as it is now, so that it can be saved with [`to_text`](Self::to_text), compared and tuned.
    ///
    /// Each item is named after its id, as in `body 3`. The rate and the duration are the defaults until they are
    /// [set](Self::set). Contacts and hooks are left out. A robot, a pair rule, and a force field, a joint or a
    /// shape of your own are errors, since no file can hold them.
    pub fn from_world(name: &str, world: &World) -> Result<Self> {
        let refuse = |item: String| SceneError::in_file(name, None, format!("{item} cannot be written in a scene"));
        Ok(Self::new(name, &export::description(world, &mut export::Materials::default()).map_err(refuse)?))
    }

    /// Its typed tables, with the overrides.
    pub fn description(&self) -> Result<Description> {
        self.document.description()
    }

    /// The path that the scene was loaded from, or the name that it was given.
    pub fn name(&self) -> &str {
        self.document.name()
    }

    /// The same scene under another name.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        self.document.named(name).into()
    }

    /// Overrides a key of `[world]` or `[solver]`, as in `set("world.rate", "240")`. The value is written as in
    /// TOML, where a word needs no quotes. A change of `solver.kind` drops the keys that only the old solver has.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let own_keys =
            |scene: &Document| solver_settings(scene.solver_kind().unwrap_or(SolverConfig::default().kind()));
        let old = own_keys(&self.document);
        self.document.set(key, value)?;
        if let (Ok(old), Ok(new)) = (old, own_keys(&self.document)) {
            // A key that neither solver has stays, to be refused.
            self.document.retain_solver_keys(|key| new.contains(key) || !old.contains(key));
        }
        Ok(())
    }

    /// Replaces the whole `[solver]` table.
    pub fn set_solver(&mut self, solver: &SolverConfig) {
        self.document.set_solver(&export::solver(solver));
    }

    /// Builds the world, with the default threads and lanes.
    pub fn start(&self) -> Result<Simulation> {
        self.start_with(WorldConfig::default())
    }

    /// Builds the world from `config`, in which the scene sets all but the threads and the lanes.
    pub fn start_with(&self, config: WorldConfig) -> Result<Simulation> {
        build::simulation(&self.description()?, &self.document.place(), config)
    }

    /// The text of the scene, with its overrides and without its comments.
    pub fn to_text(&self, format: Format) -> String {
        self.document.to_text(format)
    }
}
