//! Things that seldom change, each kept once with the time for which it held.

use std::collections::HashMap;
use std::hash::Hash;

/// An item, and when it held, in s.
#[derive(Clone, Debug)]
pub(crate) struct Span<T> {
    pub item: T,
    pub from: f64,
    /// Infinite if it holds to the end.
    pub until: f64,
}

impl<T> Span<T> {
    pub fn holds_at(&self, time: f64) -> bool {
        (self.from..self.until).contains(&time)
    }
}

/// The history of some items, which keys tell apart.
#[derive(Clone, Debug)]
pub(crate) struct Timeline<K, T> {
    pub spans: Vec<Span<T>>,
    /// The places of the spans that still hold.
    open: Vec<(K, usize)>,
}

impl<K: Copy + Eq + Hash, T: PartialEq> Timeline<K, T> {
    pub fn new() -> Self {
        Self { spans: Vec::new(), open: Vec::new() }
    }

    /// Takes all the items that there are at `time`.
    pub fn observe(&mut self, time: f64, now: Vec<(K, T)>) {
        let before = self.open.iter().map(|(key, place)| (key, &self.spans[*place].item));
        if before.eq(now.iter().map(|(key, item)| (key, item))) {
            return;
        }
        let mut ended: HashMap<K, usize> = self.open.drain(..).collect();
        for (key, item) in now {
            let kept = ended.get(&key).copied().filter(|&place| self.spans[place].item == item);
            self.open.push((key, kept.unwrap_or(self.spans.len())));
            match kept {
                Some(_) => _ = ended.remove(&key),
                None => self.spans.push(Span { item, from: time, until: f64::INFINITY }),
            }
        }
        ended.into_values().for_each(|place| self.spans[place].until = time);
    }
}
