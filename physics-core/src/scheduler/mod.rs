//! Runs the stages of a step on several threads, at a cost of well under a microsecond a stage.
//!
//! A step has hundreds of stages, too many to fork and join each through rayon. So helpers are spawned once
//! and wait at a [`Board`](board::Board), on which the calling thread posts one stage after another.

#![allow(unsafe_code)]

mod board;
mod sync;
mod threads;

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use board::Board;
pub use threads::{Executor, Threads};

use crate::Simd;

/// The threads and lanes that a piece of work may use.
///
/// The results of a job must not depend on which thread runs it or on how a range is cut. A job must not
/// call rayon: a thread that waits there could pick up one of the helpers, and never come back.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    board: Option<&'a Board>,
    count: usize,
    simd: Simd,
    /// Only the thread that owns the board may post on it.
    not_shared: PhantomData<*const ()>,
}

impl std::fmt::Debug for Workers<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Workers").field("count", &self.count).field("simd", &self.simd).finish_non_exhaustive()
    }
}

/// Lets threads take disjoint parts of one slice.
struct Parts<T>(*mut T);

// SAFETY: each element is handed to one thread only, which is as good as sending it there.
unsafe impl<T: Send> Sync for Parts<T> {}

impl<T> Parts<T> {
    fn at(&self, index: usize) -> *mut T {
        self.0.wrapping_add(index)
    }

    /// # Safety
    /// The items from `start` to `last` must be in bounds, and used by nobody else.
    unsafe fn span(&self, start: u32, last: u32) -> Span<'_, T> {
        // SAFETY: as the caller promises.
        let items = unsafe { std::slice::from_raw_parts_mut(self.at(start as usize), (last - start) as usize + 1) };
        Span { start, items }
    }
}

/// A part of a slice, which goes by the indices of the whole.
pub struct Span<'a, T> {
    start: u32,
    items: &'a mut [T],
}

impl<T> Index<u32> for Span<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.items[index.wrapping_sub(self.start) as usize]
    }
}

impl<T> IndexMut<u32> for Span<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.items[index.wrapping_sub(self.start) as usize]
    }
}

/// Keeps a value on cache lines of its own, so that threads that write to their own values do not slow one another.
#[derive(Clone, Debug, Default)]
#[repr(align(128))]
pub struct Padded<T>(pub T);

impl Workers<'_> {
    /// The calling thread alone.
    pub fn solo(simd: Simd) -> Self {
        Self { board: None, count: 1, simd: simd.available(), not_shared: PhantomData }
    }

    /// How many threads there are, counting the caller.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The widest lanes that may be used.
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Calls `job` on ranges that together cover `0..count`, each at least about `grain` long.
    #[inline]
    pub fn for_ranges(&self, count: usize, grain: usize, job: impl Fn(Range<usize>) + Sync) {
        self.for_pieces(count, (count / grain.max(1)).min(4 * self.count), &|_, range| job(range));
    }

    /// Calls `job` on parts of `items`, each at least about `grain` long, with the index of the part's start.
    #[inline]
    pub fn for_slices<T: Send>(&self, items: &mut [T], grain: usize, job: impl Fn(usize, &mut [T]) + Sync) {
        let parts = Parts(items.as_mut_ptr());
        self.for_ranges(items.len(), grain, |range| {
            // SAFETY: the ranges are disjoint and lie within `items`, which is borrowed until all are done.
            job(range.start, unsafe { std::slice::from_raw_parts_mut(parts.at(range.start), range.len()) });
        });
    }

    /// As [`for_slices`](Self::for_slices), on two slices of one length.
    #[doc(hidden)]
    #[inline]
    pub fn for_zipped<A: Send, B: Send>(
        &self,
        first: &mut [A],
        second: &mut [B],
        grain: usize,
        job: impl Fn(usize, &mut [A], &mut [B]) + Sync,
    ) {
        assert_eq!(first.len(), second.len());
        let others = Parts(second.as_mut_ptr());
        self.for_slices(first, grain, |start, part| {
            // SAFETY: the parts of `first` are disjoint, so those of `second` with the same ranges are too.
            let other = unsafe { std::slice::from_raw_parts_mut(others.at(start), part.len()) };
            job(start, part, other);
        });
    }

    /// Calls `job` on each item, with the index of the thread that runs it.
    #[doc(hidden)]
    pub fn for_each<T: Send>(&self, items: &mut [T], job: impl Fn(usize, &mut T) + Sync) {
        let parts = Parts(items.as_mut_ptr());
        self.for_pieces(items.len(), items.len(), &|thread, range| {
            // SAFETY: the ranges are disjoint and lie within `items`, which is borrowed until all are done.
            range.for_each(|index| job(thread, unsafe { &mut *parts.at(index) }));
        });
    }

    /// Calls `job` on runs of `items`, each at least about `grain` long and with an output of its own. The outputs
    /// that were used are returned in the order of the items.
    #[doc(hidden)]
    pub fn for_runs<'o, T: Sync, O: Default + Send>(
        &self,
        items: &[T],
        grain: usize,
        outputs: &'o mut Vec<Padded<O>>,
        job: impl Fn(&[T], &mut O) + Sync,
    ) -> impl Iterator<Item = &'o mut O> {
        let pieces = if self.board.is_some() { (items.len() / grain.max(1)).clamp(1, 8 * self.count) } else { 1 };
        if outputs.len() < pieces {
            outputs.resize_with(pieces, Default::default);
        }
        let used = Parts(outputs.as_mut_ptr());
        self.for_pieces(pieces, pieces, &|_, range| {
            // SAFETY: each piece is run once, and `outputs` has an element for each.
            range.for_each(|piece| job(&items[share(items.len(), pieces, piece)], unsafe { &mut (*used.at(piece)).0 }));
        });
        outputs[..pieces].iter_mut().map(|output| &mut output.0)
    }

    /// As [`for_runs`](Self::for_runs) over rising `indices`. Each run also gets the parts of two slices that it spans.
    #[doc(hidden)]
    pub fn for_spans<'o, A: Send, B: Send, O: Default + Send>(
        &self,
        (first, second): (&mut [A], &mut [B]),
        indices: &[u32],
        grain: usize,
        outputs: &'o mut Vec<Padded<O>>,
        job: impl Fn(&[u32], Span<'_, A>, Span<'_, B>, &mut O) + Sync,
    ) -> impl Iterator<Item = &'o mut O> {
        let rising = indices.iter().zip(indices.iter().skip(1)).fold(true, |all, (a, b)| all & (a < b));
        assert!(rising && indices.last().is_none_or(|&last| (last as usize) < first.len().min(second.len())));
        let (first, second) = (Parts(first.as_mut_ptr()), Parts(second.as_mut_ptr()));
        self.for_runs(indices, grain, outputs, move |run, output| {
            let (Some(&start), Some(&last)) = (run.first(), run.last()) else { return };
            // SAFETY: the indices were checked to rise and to be in bounds, so the runs' spans are disjoint.
            unsafe { job(run, first.span(start, last), second.span(start, last), output) };
        })
    }

    #[inline]
    fn for_pieces(&self, count: usize, pieces: usize, job: &(dyn Fn(usize, Range<usize>) + Sync)) {
        match self.board {
            Some(board) if pieces > 1 => board.run(pieces, &|thread, piece| job(thread, share(count, pieces, piece))),
            _ if count > 0 => job(0, 0..count),
            _ => {}
        }
    }
}

/// The `piece`th of `pieces` nearly equal parts of `0..count`.
fn share(count: usize, pieces: usize, piece: usize) -> Range<usize> {
    count * piece / pieces..count * (piece + 1) / pieces
}
