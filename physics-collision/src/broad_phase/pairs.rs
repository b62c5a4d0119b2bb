//! Finding the pairs that have come near since the last time.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use physics_core::Workers;
use physics_core::internal::clear_and_trim;

use super::{BroadPhase, ProxyKind};
use crate::lists::sift;

/// With fewer moved colliders than this for each task, a second thread costs more than it saves.
const MOVES_PER_TASK: usize = 64;

/// Hashes by one folded multiplication. The pair set is never iterated, so its order cannot show.
#[derive(Default)]
pub(super) struct PairHasher(u64);

impl Hasher for PairHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(self.0 ^ u64::from(byte)));
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        let product = u128::from(key ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

pub(super) type PairSet = HashSet<u64, BuildHasherDefault<PairHasher>>;

/// One thread's share of the pair search, on a cache line of its own.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(super) struct Task {
    number: usize,
    found: Vec<u64>,
}

#[inline(always)]
fn key(a: u32, b: u32) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}

impl BroadPhase {
    /// Replaces `pairs` by the new pairs in rising order, each with its lower index first.
    pub fn find_pairs(&mut self, workers: &Workers, pairs: &mut Vec<[u32; 2]>) {
        clear_and_trim(pairs);
        self.tasks.iter_mut().for_each(|task| clear_and_trim(&mut task.found));
        self.update_tree();
        if self.move_buffer.is_empty() {
            return;
        }
        self.mark_moved();
        let mut tasks = std::mem::take(&mut self.tasks);
        let most = if workers.count() > 1 { 4 * workers.count() } else { 1 };
        let count = (self.move_buffer.len() / MOVES_PER_TASK).clamp(1, most);
        while tasks.len() < count {
            tasks.push(Task { number: tasks.len(), found: Vec::new() });
        }
        workers.for_each(&mut tasks[..count], |_, task| self.search(task, count));
        let found = tasks.iter().flat_map(|task| task.found.iter().copied());
        pairs.extend(found.filter(|&key| self.known.insert(key)).map(|key| [(key >> 32) as u32, key as u32]));
        pairs.sort_unstable_by_key(|&[a, b]| key(a, b));
        self.tasks = tasks;
        self.moving.unmark(&mut self.marked);
        self.move_buffer.clear();
    }

    /// Keeps a pair from being found, and says whether the pair was new.
    pub fn remember_pair(&mut self, a: u32, b: u32) -> bool {
        self.known.insert(key(a, b))
    }

    /// Lets a pair be found again.
    #[inline]
    pub fn forget_pair(&mut self, a: u32, b: u32) {
        self.known.remove(&key(a, b));
    }

    fn mark_moved(&mut self) {
        let count = |kind: ProxyKind| {
            self.move_buffer.iter().filter(|&&moved| self.proxies[moved as usize].kind == kind).count()
        };
        let (fixed, moving) = (count(ProxyKind::Fixed), count(ProxyKind::Moving));
        self.fixed.rebuild_if_incremental(fixed);
        self.moving.rebuild_if_incremental(moving);
        for &moved in &self.move_buffer {
            let proxy = &mut self.proxies[moved as usize];
            proxy.is_buffered = false;
            if proxy.kind == ProxyKind::Moving {
                self.moving.mark(moved, |node| self.marked.push(node));
            }
        }
    }

    fn search(&self, task: &mut Task, tasks: usize) {
        let mut offer = |a: u32, b: u32| task.found.push(key(a, b));
        for &node in self.marked.iter().skip(task.number).step_by(tasks) {
            self.moving.pairs_at(node, &mut offer);
        }
        let share = |number: usize| self.move_buffer.len() * number / tasks;
        for &moved in &self.move_buffer[share(task.number)..share(task.number + 1)] {
            let (proxy, fat) = (&self.proxies[moved as usize], self.boxes[moved as usize].fat);
            match proxy.kind {
                ProxyKind::Moving => self.fixed.overlapping(fat, &mut |other| offer(moved, other)),
                ProxyKind::Fixed => self.moving.overlapping(fat, &mut |other| offer(moved, other)),
                ProxyKind::Plane => {
                    for tree in [&self.moving, &self.fixed].into_iter().take(if proxy.fixed { 1 } else { 2 }) {
                        tree.overlapping(fat, &mut |other| {
                            if self.still_near(moved, other) {
                                offer(moved, other);
                            }
                        });
                    }
                    continue;
                }
                ProxyKind::QueryOnly | ProxyKind::Disabled => continue,
            }
            self.planes.iter().filter(|plane| plane.reaches(&fat)).for_each(|plane| offer(moved, plane.collider));
        }
        sift(&mut task.found, |key| self.may_pair((key >> 32) as u32, key as u32));
        sift(&mut task.found, |key| !self.known.contains(&key));
    }
}
