//! A scene as it was written.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use physics_mesh::{Mesh, MeshFileError};
use serde::Serialize;
use serde_json::Value;

use crate::description::Version;
use crate::error::{Result, SceneError, brief, hint};
use crate::keys::{Keys, Table, read_whole, write_whole};
use crate::place::Place;
use crate::text::locate::{self, Move};
use crate::text::{self, print, syntax};
use crate::{Description, Format, Model, Robot, Solver, World};

/// A scene as it was written. Its syntax is checked when it is read, and its keys when it is turned into a
/// [`Description`], after any [overrides](Self::set).
#[derive(Clone, Debug)]
pub struct Document {
    name: String,
    /// Where the paths of mesh files start from.
    folder: PathBuf,
    /// Always a table.
    pub(crate) tree: Value,
    /// Kept to find the line of a mistake.
    source: Option<(Arc<str>, Format)>,
    /// The tables and keys whose values no longer come from the source. No key stands for the whole table.
    overridden: Vec<(&'static str, Option<String>)>,
    /// The model that it was made of, under its `file`.
    model: Option<(String, Arc<Model>)>,
}

impl Document {
    /// Writes a description down. Errors call it `name`. Mesh files are found from the current folder.
    pub fn new(name: &str, description: &Description) -> Self {
        Self::of_tree(name, write_whole(description))
    }

    /// Reads a `.toml` or `.json` file in UTF-8, or in UTF-16 with a byte-order mark.
    ///
    /// A `.urdf` or MJCF `.xml` file becomes a scene of that one robot, with the model's gravity and time step.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        if Model::is_named_by(path) {
            return Self::of_model(&name, path);
        }
        let refuse = |message: String| SceneError::in_file(&name, None, message);
        let format = Format::of(path)
            .ok_or_else(|| refuse("a scene's name must end in .toml or .json, or in .urdf or .xml".into()))?;
        let document = Self::parse(&name, text::read_file(path, format.byte_limit()).map_err(refuse)?, format)?;
        Ok(document.in_folder(path.parent().unwrap_or("".as_ref())))
    }

    fn of_model(name: &str, path: &Path) -> Result<Self> {
        let (model, file) = (Model::load(path)?, path.file_name().unwrap_or_default().to_string_lossy());
        let world = World::new().gravity(model.gravity.cast::<f32>()).rate(model.time_step.recip()).sleep(false);
        let mut document = Self::new(name, &Description::new().world(world).robot(Robot::new(&*file)));
        document.model = Some((file.into(), Arc::new(model)));
        Ok(document.in_folder(path.parent().unwrap_or("".as_ref())))
    }

    /// Reads text, or the bytes of a file. Errors call it `name`. Mesh files are found from the current folder.
    pub fn parse(name: &str, content: impl AsRef<[u8]>, format: Format) -> Result<Self> {
        if content.as_ref().len() > format.byte_limit() {
            return Err(SceneError::in_file(name, None, text::too_large(format.byte_limit())));
        }
        let text = text::decode(name, content.as_ref())?;
        let tree = syntax::parse(name, &text, format)?;
        Self { source: Some((text.into(), format)), ..Self::of_tree(name, tree) }.checked()
    }

    /// Takes anything that serialises to a scene's structure, such as the result of `serde_json::json!`.
    pub fn from_data(name: &str, data: impl Serialize) -> Result<Self> {
        // JSON's tree has no place for a number that is not finite, and makes it `null`, which means a key left out.
        let tree = serde_json::to_value(data).map_err(|error| SceneError::in_file(name, None, error))?;
        match syntax::null_key(&tree) {
            Some(key) => Err(SceneError::in_file(name, None, format!("{key} is null or not a finite number"))),
            None => Self::of_tree(name, tree).checked(),
        }
    }

    pub(crate) fn of_tree(name: &str, tree: Value) -> Self {
        Self { name: name.into(), folder: PathBuf::new(), tree, source: None, overridden: Vec::new(), model: None }
    }

    /// Refuses what is no scene at all, or one from a later release.
    fn checked(self) -> Result<Self> {
        if !self.tree.is_object() {
            let message = format!("a scene is a table, but this is {}", brief(&self.tree));
            return Err(SceneError::in_file(&self.name, Some(1), message));
        }
        Version::read(&Table::root(&self))?;
        Ok(self)
    }

    /// Checks every key and the kind of every value. Names and the ranges of values are checked when a world is built.
    pub fn description(&self) -> Result<Description> {
        read_whole(&Table::root(self))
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

    /// The same scene, with its mesh files found from `folder`.
    #[must_use]
    pub fn in_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Reads the OBJ or STL file that a `file` key names. Either kind of slash parts its folders.
    pub fn mesh(&self, file: &str) -> std::result::Result<Mesh, MeshFileError> {
        Mesh::load(self.path_of(file))
    }

    /// Reads the model of a robot, with the changes that its table asks for.
    pub fn model(&self, robot: &Robot) -> Result<Model> {
        let packages = Vec::from_iter(robot.packages.iter().map(|own| (own.name.clone(), self.path_of(&own.folder))));
        let mut model = match self.model.as_ref().filter(|(file, _)| *file == robot.file) {
            Some((_, model)) => Model::clone(model),
            None => Model::load_with(self.path_of(&robot.file), &packages)?,
        };
        if robot.self_collision {
            model = model.with_self_collision();
        }
        if let Some(servos) = robot.servos {
            model = model.with_servos(servos.stiffness, servos.damping);
        }
        if robot.floating { model.floating(0.0) } else { Ok(model) }
    }

    /// The paths of all the mesh files and models that it names, and of the files that those name.
    pub fn mesh_files(&self) -> Vec<PathBuf> {
        let robots = self.tree.get("robot").and_then(|_| self.description().ok()).map(|scene| scene.robots);
        let models = robots.iter().flatten().filter_map(|robot| self.model(robot).ok());
        let (mut paths, mut pending) = (Vec::from_iter(models.flat_map(|model| model.files)), vec![&self.tree]);
        while let Some(value) = pending.pop() {
            paths.extend(value.get("file").and_then(Value::as_str).map(|file| self.path_of(file)));
            pending.extend(value.as_array().into_iter().flatten());
            pending.extend(value.as_object().into_iter().flat_map(|table| table.values()));
        }
        paths
    }

    fn path_of(&self, file: &str) -> PathBuf {
        self.folder.join(file.replace('\\', "/"))
    }

    /// Overrides a key of `[world]` or `[solver]`, as in `set("world.rate", "240")`. The value is written as in
    /// TOML, where a word needs no quotes.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        const TABLES: [&str; 2] = ["world", "solver"];
        let (word, inner) = key.trim().split_once('.').unwrap_or((key, ""));
        let Some(name) = TABLES.into_iter().find(|&name| name == word).filter(|_| !inner.is_empty()) else {
            let advice = if inner.is_empty() { String::new() } else { hint(word, TABLES) };
            let message = format!("cannot set `{}`: it must be world.KEY or solver.KEY{advice}", brief(key));
            return Err(SceneError::in_file(&self.name, None, message));
        };
        if !matches!(self.tree[name], Value::Null | Value::Object(_)) {
            return Err(self.place().invalid(name, "a table"));
        }
        self.tree[name][inner] = syntax::typed_value(value.trim());
        self.overridden.push((name, Some(inner.into())));
        Ok(())
    }

    /// Replaces the whole `[solver]` table.
    pub fn set_solver(&mut self, solver: &Solver) {
        self.tree["solver"] = write_whole(solver);
        self.overridden.push(("solver", None));
    }

    /// The word under `solver.kind`, unchecked.
    #[doc(hidden)]
    pub fn solver_kind(&self) -> Option<&str> {
        self.tree["solver"]["kind"].as_str()
    }

    /// Drops the keys of `[solver]` that `keep` refuses.
    #[doc(hidden)]
    pub fn retain_solver_keys(&mut self, keep: impl Fn(&String) -> bool) {
        if let Some(Value::Object(table)) = self.tree.get_mut("solver") {
            table.retain(|key, _| keep(key));
        }
    }

    /// The text of the scene, with its overrides and without its comments.
    pub fn to_text(&self, format: Format) -> String {
        match format {
            Format::Toml => self.tree.as_object().map(print::toml).unwrap_or_default(),
            Format::Json => serde_json::to_string(&self.tree).unwrap_or_default() + "\n",
        }
    }

    /// The top of the scene, from which to name the place of a mistake.
    #[doc(hidden)]
    pub fn place(&self) -> Place<'_> {
        Place::root(self)
    }

    pub(crate) fn line_of(&self, path: &[Move]) -> Option<usize> {
        let is_overridden = self.overridden.iter().any(|(table, key)| match (path, key) {
            ([Move::Key(first), ..], None) => first == table,
            ([Move::Key(first), Move::Key(second), ..], Some(key)) => first == table && second == key,
            _ => false,
        });
        let (text, format) = self.source.as_ref().filter(|_| !is_overridden && !path.is_empty())?;
        locate::line_of(text, *format, &locate::follow(&self.tree, path).0)
    }
}
