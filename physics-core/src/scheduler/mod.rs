//! Runs the stages of a step on several threads, at a cost of well under a microsecond a stage.
//!
//! A step has hundreds of stages, too many to fork and join each through rayon. So helpers are spawned once
//! and wait at a [`Board`](board::Board), on which the calling thread posts one stage after another.

#![allow(unsafe_code)]

mod board;
mod meeting;
mod parts;
mod sync;
mod threads;

use std::marker::PhantomData;
use std::ops::Range;

use board::Board;
use parts::Divisible;
pub use parts::Span;
pub use threads::{Executor, Threads};

use crate::Simd;
use crate::lanes::{AHEAD, prefetch};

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
        self.for_pieces(count, self.pieces(count, grain, 4), &|_, range| job(range));
    }

    /// Calls `job` on parts of `items`, each at least about `grain` long, with the index of the part's start.
    #[inline]
    pub fn for_slices<T: Send>(&self, items: &mut [T], grain: usize, job: impl Fn(usize, &mut [T]) + Sync) {
        self.for_parts(items, grain, job);
    }

    /// As [`for_slices`](Self::for_slices), also on nested pairs of slices, which are cut alike.
    #[inline]
    pub fn for_parts<D: Divisible>(&self, items: D, grain: usize, job: impl Fn(usize, D) + Sync) {
        let (whole, len) = items.lend();
        // SAFETY: the ranges are disjoint and lie within the items, which are borrowed until all are done.
        self.for_ranges(len, grain, |range| job(range.start, unsafe { D::part(&whole, range) }));
    }

    /// As [`for_parts`](Self::for_parts), but each thread gets its share of each of the rising `bands`. That is about
    /// what it would get if the bands were run one after another, without the waiting between them.
    #[doc(hidden)]
    pub fn for_bands<D: Divisible>(
        &self,
        items: D,
        bands: &[Range<usize>],
        grain: usize,
        job: impl Fn(usize, D) + Sync,
    ) {
        let (whole, len) = items.lend();
        let mut end = 0;
        assert!(bands.iter().all(|band| std::mem::replace(&mut end, band.end) == band.start && band.start <= end));
        assert!(end <= len);
        // SAFETY: the bands were checked to be disjoint and in bounds, and no two pieces have the same share of one.
        let run = |range: Range<usize>| job(range.start, unsafe { D::part(&whole, range) });
        let pieces = self.pieces(end, grain, 2);
        if pieces == 1 {
            return run(0..end);
        }
        self.for_pieces(pieces, pieces, &|_, piece| {
            for band in bands {
                let own = share(band.len(), pieces, piece.start);
                run(band.start + own.start..band.start + own.end);
            }
        });
    }

    /// Calls `job` on each item, with the index of the thread that runs it.
    #[doc(hidden)]
    pub fn for_each<T: Send>(&self, items: &mut [T], job: impl Fn(usize, &mut T) + Sync) {
        let (whole, len) = items.lend();
        self.for_pieces(len, len, &|thread, range| {
            // SAFETY: the ranges are disjoint and lie within `items`, which is borrowed until all are done.
            unsafe { <&mut [T]>::part(&whole, range) }.iter_mut().for_each(|item| job(thread, item));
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
        let pieces = self.pieces(items.len(), grain, 8);
        if outputs.len() < pieces {
            outputs.resize_with(pieces, Default::default);
        }
        let (whole, _) = outputs.as_mut_slice().lend();
        self.for_pieces(pieces, pieces, &|_, piece| {
            // SAFETY: each piece is run once, and `outputs` has an element for each.
            let output = unsafe { <&mut [Padded<O>]>::part(&whole, piece.clone()) };
            job(&items[share(items.len(), pieces, piece.start)], &mut output[0].0);
        });
        outputs[..pieces].iter_mut().map(|output| &mut output.0)
    }

    /// As [`for_runs`](Self::for_runs) over rising `indices`. Each run also gets the parts of three slices that it spans.
    #[doc(hidden)]
    pub fn for_spans<'o, A: Send, B: Send, C: Send, O: Default + Send>(
        &self,
        (first, second, third): (&mut [A], &mut [B], &mut [C]),
        indices: &[u32],
        grain: usize,
        outputs: &'o mut Vec<Padded<O>>,
        job: impl Fn(&[u32], (Span<'_, A>, Span<'_, B>, Span<'_, C>), &mut O) + Sync,
    ) -> impl Iterator<Item = &'o mut O> {
        let (whole, len) = (first, (second, third)).lend();
        let rising = indices.iter().zip(indices.iter().skip(1)).fold(true, |all, (a, b)| all & (a < b));
        assert!(rising && indices.last().is_none_or(|&last| (last as usize) < len));
        self.for_runs(indices, grain, outputs, move |run, output| {
            let (Some(&start), Some(&last)) = (run.first(), run.last()) else { return };
            // SAFETY: the indices were checked to rise and to be in bounds, so the runs' spans are disjoint.
            let (first, (second, third)) =
                unsafe { <(&mut [A], (&mut [B], &mut [C]))>::part(&whole, start as usize..last as usize + 1) };
            job(
                run,
                (Span { start, items: first }, Span { start, items: second }, Span { start, items: third }),
                output,
            );
        })
    }

    /// As [`for_spans`](Self::for_spans), with a call for each of the `indices` and its item.
    #[doc(hidden)]
    pub fn for_indices<'o, T: Send, O: Default + Send>(
        &self,
        items: &mut [T],
        indices: &[u32],
        grain: usize,
        outputs: &'o mut Vec<Padded<O>>,
        job: impl Fn(u32, &mut T, &mut O) + Sync,
    ) -> impl Iterator<Item = &'o mut O> {
        // A list of nothings takes no memory.
        let [nothing, none] = [(); 2].map(|()| Vec::leak(vec![(); items.len()]));
        self.for_spans((items, nothing, none), indices, grain, outputs, move |run, (mut items, _, _), output| {
            for &index in run {
                prefetch(std::ptr::from_ref(&items[index]).wrapping_add(AHEAD));
                job(index, &mut items[index], output);
            }
        })
    }

    /// Into how many pieces to cut `count` items: the same number for each thread if there are enough, up to `most`.
    #[inline]
    fn pieces(&self, count: usize, grain: usize, most: usize) -> usize {
        match count / grain.max(1) {
            _ if self.board.is_none() => 1,
            few if few < self.count => few.max(1),
            many => (many / self.count).min(most) * self.count,
        }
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
