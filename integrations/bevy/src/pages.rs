//! A growing array whose clones share every page that neither has written to, so that a snapshot costs only what changed.

use std::sync::Arc;

const PAGE: usize = 64;

#[derive(Clone)]
pub struct Pages<T>(Vec<Arc<[T; PAGE]>>);

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone + Default> Pages<T> {
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.0.get(index as usize / PAGE).map(|page| &page[index as usize % PAGE])
    }

    /// Grows as far as `index`.
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        let page = index as usize / PAGE;
        if page >= self.0.len() {
            self.0.resize(page + 1, Arc::new(std::array::from_fn(|_| T::default())));
        }
        &mut Arc::make_mut(&mut self.0[page])[index as usize % PAGE]
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(self.0.iter().flat_map(|page| page.iter()))
    }

    /// The indices of all pages that the two do not share.
    pub fn unshared(&self, other: &Self) -> Vec<u32> {
        let is_shared =
            |page: &usize| self.0.get(*page).zip(other.0.get(*page)).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        let pages = (0..self.0.len().max(other.0.len())).filter(|page| !is_shared(page));
        pages.flat_map(|page| (page * PAGE) as u32..((page + 1) * PAGE) as u32).collect()
    }
}

/// Gives out small numbers, and those that come back first.
#[derive(Clone, Default)]
pub struct Numbers {
    next: u32,
    pub free: Vec<u32>,
}

impl Numbers {
    pub fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.next += 1;
            self.next - 1
        })
    }
}
