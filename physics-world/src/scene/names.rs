//! The names that a scene gives to one kind of item.

use std::collections::HashMap;
use std::hash::Hash;

use physics_scene::internal::{Place, brief, hint};

use super::{Result, limits};

/// Names and ids in the order of the file. A name stays after its item has left the world.
#[derive(Clone, Debug)]
pub struct Names<I> {
    noun: &'static str,
    entries: Vec<(String, I)>,
    by_name: HashMap<String, usize>,
    by_id: HashMap<I, usize>,
}

impl<I: Copy + Eq + Hash> Names<I> {
    pub(super) fn new(noun: &'static str) -> Self {
        Self { noun, entries: Vec::new(), by_name: HashMap::new(), by_id: HashMap::new() }
    }

    /// The id of the item with this name.
    pub fn id(&self, name: &str) -> Option<I> {
        self.by_name.get(name).map(|&place| self.entries[place].1)
    }

    /// The name of an item, if it came from the scene.
    pub fn name(&self, id: I) -> Option<&str> {
        self.place(id).map(|place| self.entries[place].0.as_str())
    }

    /// How many items of its kind come before this one in the scene.
    pub fn place(&self, id: I) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    /// Every name with its id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, I)> + Clone {
        self.entries.iter().map(|(name, id)| (name.as_str(), *id))
    }

    /// An item's own name, or else one such as `body 3`.
    pub(super) fn choose(&self, name: &Option<String>, at: &Place) -> Result<String> {
        match name.as_deref() {
            None => Ok(format!("{} {}", self.noun, self.entries.len() + 1)),
            Some("world") => Err(at.invalid("name", "another, since `world` stands for the fixed frame")),
            Some(name) if (1..=limits::NAME_BYTES).contains(&name.len()) => Ok(name.into()),
            Some(_) => Err(at.invalid("name", format!("from 1 to {} bytes long", limits::NAME_BYTES))),
        }
    }

    pub(super) fn insert(&mut self, at: &Place, name: String, id: I) -> Result<()> {
        if self.by_name.contains_key(&name) {
            return Err(at.error("name", format!("another {} has the name \"{}\"", self.noun, brief(name))));
        }
        self.by_name.insert(name.clone(), self.entries.len());
        // The joints of one link of a robot may share an id, which goes by the first of their names.
        self.by_id.entry(id).or_insert(self.entries.len());
        self.entries.push((name, id));
        Ok(())
    }

    /// Frees the names of the items that `exists` refuses.
    pub(super) fn retain(&mut self, exists: impl Fn(I) -> bool) {
        self.entries.retain(|(_, id)| exists(*id));
        self.by_name = self.entries.iter().zip(0..).map(|((name, _), place)| (name.clone(), place)).collect();
        self.by_id = self.entries.iter().enumerate().rev().map(|(place, (_, id))| (*id, place)).collect();
    }

    /// The item that `name`, which was read from the table's `key`, refers to.
    pub(super) fn find(&self, at: &Place, key: &str, name: &str) -> Result<I> {
        self.id(name).ok_or_else(|| {
            let hint = hint(name, self.iter().map(|(name, _)| name));
            at.error(key, format!("{key} names \"{}\", but there is no such {}{hint}", brief(name), self.noun))
        })
    }
}
