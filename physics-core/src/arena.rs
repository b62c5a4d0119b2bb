//! Storage with generational ids. Which id comes next depends only on the calls made so far.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::id::Id;
use crate::keep::{CloneInPlace, Fault, Keep, Reader, Writer, same_members};
use crate::tracked::Tracked;
use crate::{Error, Result};

/// Items under ids of type `I`. Hot code goes by the bare index, which stays the same while an item lives.
#[derive(CloneInPlace, Debug)]
pub struct Arena<I, T> {
    items: Tracked<Option<T>>,
    generations: Tracked<u32>,
    free: Vec<u32>,
    id: PhantomData<I>,
}

impl<I, T> Default for Arena<I, T> {
    fn default() -> Self {
        Self { items: Tracked::default(), generations: Tracked::default(), free: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> Arena<I, T> {
    /// Stores `item` in the place that was freed last, or in a new one.
    pub fn insert(&mut self, item: T) -> I {
        let index = self.free.pop().unwrap_or_else(|| {
            self.items.grow(self.items.len() + 1, || None);
            self.generations.push(0);
            self.items.len() as u32 - 1
        });
        self.items[index as usize] = Some(item);
        self.id_at(index)
    }

    /// Makes room for `additional` more items.
    pub fn reserve(&mut self, additional: usize) {
        let new = additional.saturating_sub(self.free.len());
        self.items.reserve(new);
        self.generations.reserve(new);
    }

    /// Takes an item out, which makes its id stale.
    pub fn remove(&mut self, id: I) -> Result<T> {
        let index = self.index_of(id)?;
        self.generations[index as usize] = id.generation().wrapping_add(1);
        self.free.push(index);
        self.items[index as usize].take().ok_or_else(|| Error::stale(id))
    }

    /// Removes the items that `keeps` turns down.
    pub fn retain(&mut self, keeps: impl Fn(&T) -> bool) {
        for index in 0..self.items.len() as u32 {
            if self.items[index as usize].as_ref().is_some_and(|item| !keeps(item)) {
                drop(self.remove(self.id_at(index)));
            }
        }
    }

    /// The index of a living item.
    #[inline]
    pub fn index_of(&self, id: I) -> Result<u32> {
        if self.contains(id) { Ok(id.index()) } else { Err(Error::stale(id)) }
    }

    /// Whether `id` names a living item.
    #[inline]
    pub fn contains(&self, id: I) -> bool {
        let index = id.index() as usize;
        self.generations.get(index) == Some(&id.generation()) && self.items[index].is_some()
    }

    /// The item that `id` names.
    #[inline]
    pub fn get(&self, id: I) -> Result<&T> {
        self.index_of(id).map(|index| &self[index])
    }

    /// The item that `id` names.
    #[inline]
    pub fn get_mut(&mut self, id: I) -> Result<&mut T> {
        self.index_of(id).map(|index| &mut self[index])
    }

    /// The id of the item at `index`.
    #[inline]
    pub fn id_at(&self, index: u32) -> I {
        I::from_parts(index, self.generations[index as usize])
    }

    /// The living items, in the order of their indices.
    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        (0..).zip(self.items.iter()).filter_map(|(index, item)| Some((self.id_at(index), item.as_ref()?)))
    }

    /// How many items live.
    pub fn len(&self) -> usize {
        self.items.len() - self.free.len()
    }

    /// Whether none does.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every place, free ones too.
    pub fn places(&self) -> &[Option<T>] {
        &self.items
    }

    /// Every place, for changing items in parallel. A place must not be filled or emptied through this.
    pub fn places_mut(&mut self) -> &mut [Option<T>] {
        self.items.all_mut()
    }

    /// As [`places_mut`](Self::places_mut), where only the items at `indices` will change.
    #[inline]
    pub fn some_places_mut(&mut self, indices: &[u32]) -> &mut [Option<T>] {
        self.items.some_mut(indices)
    }
}

impl<I, T> Index<u32> for Arena<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.items[index as usize].as_ref().expect("an index is only kept while its item lives")
    }
}

impl<I, T> IndexMut<u32> for Arena<I, T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.items[index as usize].as_mut().expect("an index is only kept while its item lives")
    }
}

/// Grows a list of large items by an eighth at a time, where `Vec` would double it and leave up to half unused.
pub fn make_room<T>(items: &mut Vec<T>, additional: usize) {
    if items.capacity() - items.len() < additional {
        items.reserve_exact(additional.max(items.len() / 8) + 16);
    }
}

/// Empties a list, and lets go of its memory if it has lately been far too large, as after a level's first step.
pub fn clear_and_trim<T>(items: &mut Vec<T>) {
    if size_of::<T>() * items.capacity() > 1 << 16 && items.len() < items.capacity() / 64 {
        *items = Vec::new();
    }
    items.clear();
}

impl<I, T: Keep> Keep for Arena<I, T> {
    fn write(&self, writer: &mut Writer) {
        writer.field("items", &self.items);
        writer.field("generations", &self.generations);
        writer.field("free", &self.free);
        writer.end_record();
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        let record = reader.record()?;
        let items: Vec<Option<T>> = reader.field(record, "items")?;
        let (generations, free): (Vec<u32>, Vec<u32>) =
            (reader.field(record, "generations")?, reader.field(record, "free")?);
        let empty = (0..).zip(&items).filter(|(_, item)| item.is_none()).map(|(index, _)| index);
        let agree = generations.len() == items.len() && same_members(&free, &Vec::from_iter(empty));
        reader.expect(agree, "the free ids are not those of the empty places")?;
        Ok(Self { items: items.into(), generations: generations.into(), free, id: PhantomData })
    }
}
