//! The tree of colliders that pair with nothing. Only queries need this tree, so the first query updates it.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Aabb, Bvh};
use physics_core::keep::CloneInPlace;

#[derive(CloneInPlace, Debug, Default)]
struct State {
    tree: Bvh,
    aabbs: Vec<Aabb>,
    /// Whether each collider is in `stale`.
    listed: Vec<bool>,
    stale: Vec<u32>,
}

/// The state lies in `current` from a query until the next edit, and in `waiting` otherwise.
#[derive(Debug)]
pub(super) struct LazyBvh {
    current: OnceLock<State>,
    waiting: Mutex<Option<State>>,
}

impl Clone for LazyBvh {
    fn clone(&self) -> Self {
        // A query on another thread may have taken the state, and is then about to publish it.
        let waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let state = waiting.unwrap_or_else(|| self.current.wait().clone());
        Self { current: OnceLock::new(), waiting: Mutex::new(Some(state)) }
    }

    fn clone_from(&mut self, source: &Self) {
        let waiting = source.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        self.state().clone_from(waiting.as_ref().unwrap_or_else(|| source.current.wait()));
    }
}

impl Default for LazyBvh {
    fn default() -> Self {
        Self { current: OnceLock::new(), waiting: Mutex::new(Some(State::default())) }
    }
}

impl LazyBvh {
    #[inline]
    fn state(&mut self) -> &mut State {
        let waiting = self.waiting.get_mut().unwrap_or_else(PoisonError::into_inner);
        waiting.get_or_insert_with(|| self.current.take().unwrap_or_default())
    }

    pub fn insert(&mut self, collider: u32, aabb: Aabb) {
        let (state, index) = (self.state(), collider as usize);
        if state.aabbs.len() <= index {
            state.aabbs.resize(index + 1, Aabb::EMPTY);
            state.listed.resize(index + 1, false);
        }
        state.aabbs[index] = aabb;
        state.tree.insert(collider, aabb);
    }

    pub fn remove(&mut self, collider: u32) {
        let state = self.state();
        state.aabbs[collider as usize] = Aabb::EMPTY;
        state.tree.remove(collider);
    }

    #[inline]
    pub fn touch(&mut self, collider: u32) {
        let state = self.state();
        if !std::mem::replace(&mut state.listed[collider as usize], true) {
            state.stale.push(collider);
        }
    }

    pub fn get(&self, aabb_of: impl Fn(u32) -> Aabb) -> &Bvh {
        let update = || {
            let mut state = self.waiting.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
            let State { tree, aabbs, listed, stale } = &mut state;
            stale.retain(|&collider| {
                let aabb = &mut aabbs[collider as usize];
                listed[collider as usize] = false;
                *aabb != Aabb::EMPTY && {
                    *aabb = aabb_of(collider).clamped();
                    true
                }
            });
            tree.update_all(stale, |collider| aabbs[collider as usize]);
            stale.clear();
            state
        };
        &self.current.get_or_init(update).tree
    }
}
