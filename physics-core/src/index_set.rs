//! A set of small indices that can be listed in order, whatever order it was filled in.

use crate::keep::CloneInPlace;

/// The awake bodies, for example. Changes are constant in time, and so is the list while nothing changes.
#[derive(CloneInPlace, Debug, Default)]
pub struct IndexSet {
    words: Vec<u64>,
    list: Vec<u32>,
    changed: bool,
}

impl IndexSet {
    /// Whether `index` is a member.
    #[inline]
    pub fn contains(&self, index: u32) -> bool {
        self.words.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// Makes `index` a member or not, and says whether that was a change.
    #[inline]
    pub fn set(&mut self, index: u32, member: bool) -> bool {
        if self.contains(index) == member {
            return false;
        }
        let word = index as usize / 64;
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        self.words[word] ^= 1 << (index % 64);
        self.changed = true;
        true
    }

    /// Brings [`list`](Self::list) up to date.
    pub fn refresh(&mut self) {
        if !std::mem::take(&mut self.changed) {
            return;
        }
        self.list.clear();
        for (first, mut word) in (0..).step_by(64).zip(self.words.iter().copied()) {
            while word != 0 {
                self.list.push(first + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }

    /// The members at the last [`refresh`](Self::refresh), in rising order.
    #[inline]
    pub fn list(&self) -> &[u32] {
        &self.list
    }
}
