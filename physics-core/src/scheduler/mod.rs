//! Runs the stages of a step on several threads, at a cost of well under a microsecond a stage.
//!
//! A step has hundreds of stages, too many to fork and join each through rayon. So helpers are spawned once
//! and wait at a [`Board`](board::Board), on which the calling thread posts one stage after another.

#![allow(unsafe_code)]

mod board;
mod threads;

use std::marker::PhantomData;
use std::ops::Range;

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

/// Lets threads take disjoint parts of one slice.
struct Parts<T>(*mut T);

// SAFETY: each element is handed to one thread only, which is as good as sending it there.
unsafe impl<T: Send> Sync for Parts<T> {}

impl<T> Parts<T> {
    fn at(&self, index: usize) -> *mut T {
        self.0.wrapping_add(index)
    }
}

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

    /// As [`for_listed`](Self::for_listed), on the items at the same indices of two slices of one length.
    #[doc(hidden)]
    pub fn for_listed_pairs<'o, A: Send, B: Send, O: Default + Send>(
        &self,
        (first, second): (&mut [A], &mut [B]),
        indices: &[u32],
        grain: usize,
        outputs: &'o mut Vec<O>,
        job: impl Fn(u32, &mut A, &mut B, &mut O) + Sync,
    ) -> &'o mut [O] {
        assert_eq!(first.len(), second.len());
        let others = Parts(second.as_mut_ptr());
        self.for_listed(first, indices, grain, outputs, |index, item, output| {
            // SAFETY: each index comes once and is within `first`, which is as long as `second`.
            job(index, item, unsafe { &mut *others.at(index as usize) }, output);
        })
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

    /// Calls `job` on the items at the rising `indices`. Each run of about `grain` indices or more has an
    /// output of its own, and the outputs that were used are returned in the order of the indices.
    #[doc(hidden)]
    pub fn for_listed<'o, T: Send, O: Default + Send>(
        &self,
        items: &mut [T],
        indices: &[u32],
        grain: usize,
        outputs: &'o mut Vec<O>,
        job: impl Fn(u32, &mut T, &mut O) + Sync,
    ) -> &'o mut [O] {
        let rising = indices.iter().zip(indices.iter().skip(1)).fold(true, |all, (a, b)| all & (a < b));
        assert!(rising && indices.last().is_none_or(|&last| (last as usize) < items.len()));
        let pieces = if self.board.is_some() { (indices.len() / grain.max(1)).clamp(1, 16 * self.count) } else { 1 };
        if outputs.len() < pieces {
            outputs.resize_with(pieces, O::default);
        }
        let (parts, used) = (Parts(items.as_mut_ptr()), Parts(outputs.as_mut_ptr()));
        self.for_pieces(pieces, pieces, &|_, range| {
            for piece in range {
                // SAFETY: each piece is run once, and `outputs` has an element for each.
                let output = unsafe { &mut *used.at(piece) };
                for &index in &indices[share(indices.len(), pieces, piece)] {
                    // SAFETY: the indices were checked to be distinct and in bounds, and the pieces share none.
                    job(index, unsafe { &mut *parts.at(index as usize) }, output);
                }
            }
        });
        &mut outputs[..pieces]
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
