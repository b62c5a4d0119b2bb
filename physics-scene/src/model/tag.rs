//! The files of a model, and the attributes of their elements. Every error made here names the file, the line and the item.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use physics_mesh::Mesh;
use physics_mesh::xml::Element;

use super::Vector;
use crate::error::{Result, SceneError, brief, hint};
use crate::limits::{MODEL_BYTES, MODEL_ITEMS};

pub(super) struct Files {
    /// That of the main file.
    pub folder: PathBuf,
    pub packages: Vec<(String, PathBuf)>,
    /// Of the XML files, by their numbers.
    names: Vec<String>,
    paths: RefCell<Vec<PathBuf>>,
    bytes: usize,
}

impl Files {
    pub fn new(folder: &Path, packages: &[(String, PathBuf)]) -> Self {
        Self {
            folder: folder.into(),
            packages: packages.into(),
            names: Vec::new(),
            paths: RefCell::default(),
            bytes: 0,
        }
    }

    pub fn read(&mut self, path: &Path) -> Result<Element> {
        let name = path.display().to_string();
        let bytes = crate::text::read_file(path, MODEL_BYTES).map_err(|reason| {
            SceneError::in_file(&name, None, reason.split_once("; a JSON").map_or(&*reason, |(start, _)| start))
        })?;
        self.paths.get_mut().push(path.into());
        self.parse(&name, &bytes)
    }

    pub fn parse(&mut self, name: &str, bytes: &[u8]) -> Result<Element> {
        self.bytes += bytes.len();
        if self.bytes > MODEL_BYTES || self.names.len() >= MODEL_ITEMS {
            let limit = format!("the model goes past the limit of {} MiB in {MODEL_ITEMS} files", MODEL_BYTES >> 20);
            return Err(SceneError::in_file(name, None, limit));
        }
        let mut root =
            Element::parse(bytes).map_err(|(line, reason)| SceneError::in_file(name, Some(line), brief(reason)))?;
        let mut pending = vec![&mut root];
        while let Some(element) = pending.pop() {
            element.file = self.names.len();
            pending.extend(&mut element.children);
        }
        self.names.push(name.into());
        Ok(root)
    }

    pub fn name(&self, file: usize) -> &str {
        &self.names[file]
    }

    pub fn tag<'a>(&'a self, element: &'a Element) -> Tag<'a> {
        Tag { files: self, element, defaults: Vec::new() }
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        self.paths.into_inner()
    }
}

/// An element, over the defaults that it inherits.
#[derive(Clone)]
pub(super) struct Tag<'a> {
    pub files: &'a Files,
    pub element: &'a Element,
    /// The most general first.
    pub defaults: Vec<&'a Element>,
}

impl<'a> Tag<'a> {
    pub fn kind(&self) -> &'a str {
        &self.element.name
    }

    /// It is empty if there is none.
    pub fn name(&self) -> &'a str {
        self.element.attribute("name").unwrap_or_default()
    }

    pub fn children(&self) -> impl Iterator<Item = Self> + use<'a> {
        let files = self.files;
        self.element.children.iter().map(move |child| files.tag(child))
    }

    pub fn all(&self, kind: &'a str) -> impl Iterator<Item = Self> + use<'a> {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub fn child(&self, kind: &'a str) -> Option<Self> {
        self.all(kind).next()
    }

    /// Each default alone, and then the element alone.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = Self> {
        self.defaults.iter().chain([&self.element]).map(|layer| self.files.tag(layer))
    }

    pub fn error(&self, message: impl Display) -> SceneError {
        let name = if self.name().is_empty() { String::new() } else { format!(" \"{}\"", brief(self.name())) };
        let item = format!("{}{name}", brief(self.kind()));
        SceneError::new(self.files.name(self.element.file), Some(self.element.line), item, message)
    }

    pub fn invalid(&self, key: &str, expected: impl Display) -> SceneError {
        match self.layers().rfind(|layer| layer.text(key).is_some()) {
            Some(layer) => {
                layer.error(format!("{key} is \"{}\", but must be {expected}", brief(self.text(key).unwrap_or(""))))
            }
            None => self.error(format!("{key} is missing, and must be {expected}")),
        }
    }

    pub fn unsupported(&self, what: impl Display) -> SceneError {
        self.error(format!("{what} is not supported"))
    }

    /// Refuses any attribute but those in the lists, which are parted by spaces.
    pub fn allow(&self, lists: &[&str]) -> Result<()> {
        let known = || lists.iter().flat_map(|list| list.split_whitespace());
        self.layers().try_for_each(|layer| {
            let other = layer.element.attributes.iter().find(|(key, _)| known().all(|own| own != key));
            other.map_or(Ok(()), |(key, _)| {
                Err(layer.error(format!("the attribute `{}` is not supported{}", brief(key), hint(key, known()))))
            })
        })
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.element.attribute(key).or_else(|| self.defaults.iter().rev().find_map(|layer| layer.attribute(key)))
    }

    pub fn required(&self, key: &str) -> Result<&'a str> {
        self.text(key).ok_or_else(|| self.invalid(key, "given"))
    }

    /// The place of the item that `key` names.
    pub fn find<'n>(&self, key: &str, noun: &str, names: impl Iterator<Item = &'n String> + Clone) -> Result<usize> {
        let name = self.required(key)?;
        names.clone().position(|own| own == name && !name.is_empty()).ok_or_else(|| {
            let hint = hint(name, names.map(String::as_str));
            self.error(format!("{key} names \"{}\", but there is no such {noun}{hint}", brief(name)))
        })
    }

    /// Which of the words it is, in capitals or not.
    pub fn choice(&self, key: &str, words: &[&'static str]) -> Result<Option<&'static str>> {
        let Some(text) = self.text(key) else { return Ok(None) };
        let word = words.iter().find(|word| word.eq_ignore_ascii_case(text.trim()));
        word.map(|&word| Some(word))
            .ok_or_else(|| self.invalid(key, format!("one of those supported: {}", words.join(", "))))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        Ok(self.choice(key, &["true", "false"])?.map(|word| word == "true"))
    }

    /// It is empty if there is none.
    pub fn list(&self, key: &str) -> Result<Vec<f64>> {
        let number = |word: &str| word.parse().ok().filter(|number: &f64| number.abs() <= 1e18);
        let numbers: Option<_> = self.text(key).unwrap_or_default().split_whitespace().map(number).collect();
        numbers.ok_or_else(|| self.invalid(key, "finite numbers with decimal points, parted by spaces"))
    }

    pub fn array<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>> {
        let wrong = |_| self.invalid(key, if N == 1 { "one number".into() } else { format!("{N} numbers") });
        Some(self.list(key)?).filter(|list| !list.is_empty()).map(|list| list.try_into().map_err(wrong)).transpose()
    }

    /// Each layer may give only the first few numbers, and leaves the rest as they were.
    pub fn overlay<const N: usize>(&self, key: &str, mut values: [f64; N]) -> Result<[f64; N]> {
        for layer in self.layers() {
            let list = layer.list(key)?;
            let start =
                values.get_mut(..list.len()).ok_or_else(|| layer.invalid(key, format!("at most {N} numbers")))?;
            start.copy_from_slice(&list);
        }
        Ok(values)
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        Ok(self.array(key)?.map(|[number]| number))
    }

    pub fn size(&self, key: &str) -> Result<Option<f64>> {
        let size = self.number(key)?;
        if size.is_some_and(|size| size < 0.0) { Err(self.invalid(key, "zero or more")) } else { Ok(size) }
    }

    pub fn whole(&self, key: &str, default: i64) -> Result<i64> {
        self.text(key).map_or(Ok(default), |text| text.trim().parse().map_err(|_| self.invalid(key, "a whole number")))
    }

    pub fn vector(&self, key: &str) -> Result<Option<Vector>> {
        Ok(self.array(key)?.map(Vector::from))
    }

    pub fn unit(&self, key: &str, vector: Vector) -> Result<Vector> {
        vector.try_normalize(1e-14).ok_or_else(|| self.invalid(key, "a direction, of some length"))
    }

    /// Reads the first of the `candidates` that exists, as the mesh that `key` names.
    pub fn mesh(&self, key: &str, candidates: &[PathBuf]) -> Result<Mesh> {
        let path = candidates.iter().find(|path| path.exists()).or(candidates.first());
        let path = path.ok_or_else(|| self.invalid(key, "the path of a mesh"))?;
        self.files.paths.borrow_mut().push(path.clone());
        Mesh::load(path).map_err(|error| self.error(format!("{key}: {error}")))
    }
}
