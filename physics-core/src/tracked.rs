//! A list that knows which of its pages have changed, so that copying and hashing it cost only those.
//!
//! A change takes a page's version away. The next copy gives it a number that no other contents ever get, so two
//! pages with one version are equal, whichever lists they are in. No result depends on the numbers.

use std::ops::{Deref, Index, IndexMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::arena::make_room;
use crate::keep::{Fault, Keep, Reader, Writer, mix};

/// Items in a page. Smaller pages cost more to look through, and larger ones more to copy for one change.
const PAGE: usize = 64;

/// A `Vec` for lists of which a step changes few items. It reads as a slice.
#[derive(Debug)]
pub struct Tracked<T> {
    items: Vec<T>,
    pages: Vec<Page>,
}

/// Each number is zero until it is needed. Threads that share the list may fill them in at once.
#[derive(Debug, Default)]
struct Page {
    version: AtomicU64,
    hash: AtomicU64,
}

impl Page {
    fn version(&self) -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        if self.version.load(Relaxed) == 0 {
            let _lost_race = self.version.compare_exchange(0, NEXT.fetch_add(1, Relaxed), Relaxed, Relaxed);
        }
        self.version.load(Relaxed)
    }
}

impl Clone for Page {
    fn clone(&self) -> Self {
        Self { version: self.version().into(), hash: self.hash.load(Relaxed).into() }
    }
}

impl<T> Tracked<T> {
    /// Appends an item.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
        self.follow_length(self.items.len() - 1);
    }

    /// Appends items until there are at least `len`, and leaves little room unused.
    #[inline]
    pub fn grow(&mut self, len: usize, item: impl FnMut() -> T) {
        let before = self.items.len();
        if len > before {
            make_room(&mut self.items, len - before);
            self.items.resize_with(len, item);
            self.follow_length(before);
        }
    }

    /// Makes room for `additional` more items.
    pub fn reserve(&mut self, additional: usize) {
        make_room(&mut self.items, additional);
        self.pages.reserve(additional.div_ceil(PAGE));
    }

    /// Does anything to the items, all of which then count as changed.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Vec<T>)) {
        edit(&mut self.items);
        self.follow_length(0);
    }

    /// Every item, all of which then count as changed.
    pub fn all_mut(&mut self) -> &mut [T] {
        self.pages.fill_with(Page::default);
        &mut self.items
    }

    /// Every item, of which only those at `indices` may be changed.
    #[inline]
    pub fn some_mut(&mut self, indices: &[u32]) -> &mut [T] {
        indices.iter().for_each(|&index| self.pages[index as usize / PAGE] = Page::default());
        &mut self.items
    }

    /// A hash of what `write` writes of each item. A list must always be hashed with the same one.
    pub fn hash_by(&self, write: impl Fn(&T, &mut Writer)) -> u64 {
        self.pages.iter().zip(self.items.chunks(PAGE)).fold(self.items.len() as u64, |state, (page, items)| {
            if page.hash.load(Relaxed) == 0 {
                page.hash.store(Writer::hash(&|writer| items.iter().for_each(|item| write(item, writer))), Relaxed);
            }
            mix(state, page.hash.load(Relaxed))
        })
    }

    /// Gives the items from `first` on new pages.
    #[inline]
    fn follow_length(&mut self, first: usize) {
        self.pages.truncate(first / PAGE);
        self.pages.reserve(self.items.capacity().div_ceil(PAGE) - self.pages.len());
        self.pages.resize_with(self.items.len().div_ceil(PAGE), Page::default);
    }
}

impl<T> Default for Tracked<T> {
    fn default() -> Self {
        Self { items: Vec::new(), pages: Vec::new() }
    }
}

impl<T> From<Vec<T>> for Tracked<T> {
    fn from(items: Vec<T>) -> Self {
        let mut list = Self { items, pages: Vec::new() };
        list.follow_length(0);
        list
    }
}

impl<T: Clone> Clone for Tracked<T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), pages: self.pages.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        let shared = self.items.len().min(source.items.len());
        self.items.truncate(shared);
        self.pages.truncate(source.pages.len());
        let items = self.items.chunks_mut(PAGE).zip(source.items.chunks(PAGE));
        for ((page, given), (items, from)) in self.pages.iter_mut().zip(&source.pages).zip(items) {
            if *page.version.get_mut() != given.version() {
                items.clone_from_slice(&from[..items.len()]);
                *page = given.clone();
            }
        }
        self.items.extend_from_slice(&source.items[shared..]);
        self.pages.extend_from_slice(&source.pages[self.pages.len()..]);
    }
}

impl<T> Deref for Tracked<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> Index<usize> for Tracked<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.items[index]
    }
}

impl<T> IndexMut<usize> for Tracked<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.pages[index / PAGE] = Page::default();
        &mut self.items[index]
    }
}

/// It is stored as a `Vec` is.
impl<T: Keep> Keep for Tracked<T> {
    fn write(&self, writer: &mut Writer) {
        if writer.is_hashing() { writer.number(self.hash_by(T::write)) } else { writer.list(self) }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        Vec::read(reader).map(Self::from)
    }
}
