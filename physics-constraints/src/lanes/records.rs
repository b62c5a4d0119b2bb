//! The records of bodies or particles, as the blocks of a sweep read and write them.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

use physics_core::lanes::prelude::*;
use physics_core::lanes::{quad_of, transpose};

/// The record that each of the `N` ends of each constraint in a block refers to. Unused lanes refer to record 0.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Slots<const N: usize> {
    indices: [[u32; BLOCK]; N],
    len: usize,
    /// No index is greater.
    highest: u32,
    /// Whether every index names a movable record.
    all_movable: bool,
    /// Whether the colouring's blocks are too many for a core's cache.
    is_streamed: bool,
    /// Names the block of the colouring that these are the slots of, or is zero.
    stamp: u64,
}

impl<const N: usize> Default for Slots<N> {
    fn default() -> Self {
        Self { indices: [[0; BLOCK]; N], len: 0, highest: 0, all_movable: false, is_streamed: false, stamp: 0 }
    }
}

impl<const N: usize> Slots<N> {
    /// How many lanes are used, from the first.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether none is.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The record at one end of the constraint in `lane`.
    #[inline(always)]
    pub fn get(&self, end: usize, lane: usize) -> usize {
        self.indices[end][lane] as usize
    }

    /// The records at every end of the constraint in `lane`.
    #[inline(always)]
    pub fn of(&self, lane: usize) -> [usize; N] {
        std::array::from_fn(|end| self.get(end, lane))
    }

    /// Fills the next lane. Slots that were changed since the colouring can only be read through a [`Shared`].
    #[inline]
    pub fn push(&mut self, slots: [u32; N]) {
        for end in 0..N {
            self.indices[end][self.len] = slots[end];
            self.highest = self.highest.max(slots[end]);
        }
        (self.len, self.stamp) = (self.len + 1, 0);
    }

    /// The slots of one block of a colouring. The lanes after the first `len` must be zero.
    #[inline]
    pub(super) fn sealed(
        indices: [[u32; BLOCK]; N],
        len: usize,
        stamp: u64,
        first_movable: usize,
        is_streamed: bool,
    ) -> Self {
        // No slot is above 2³¹, and signed numbers compare faster.
        let all = || indices.as_flattened().iter().map(|&slot| slot as i32);
        let (highest, all_movable) =
            (all().fold(0, i32::max) as u32, all().fold(true, |all, slot| all & (slot >= first_movable as i32)));
        Self { indices, len, highest, all_movable, is_streamed, stamp }
    }

    /// `bytes` of the next block, if they are worth asking for ahead.
    #[inline(always)]
    pub(crate) fn if_streamed(&self, bytes: Range<usize>) -> Range<usize> {
        if self.is_streamed { bytes } else { 0..0 }
    }

    /// The vector and the number in the particle's record at one end.
    #[inline(always)]
    pub fn read<S: Token>(&self, lanes: Lanes<S>, records: impl Records<1>, end: usize) -> (V3<S>, Wide<S>) {
        let record = records.read(lanes, self, end, 0);
        (V3::of(record), record[3])
    }

    /// The vector and the number of the record at every end.
    #[inline(always)]
    pub fn read_all<S: Token>(&self, lanes: Lanes<S>, records: impl Records<1>) -> ([V3<S>; N], [Wide<S>; N]) {
        let (mut vectors, mut numbers) = ([lanes.zeros(); N], [lanes.splat(0.0); N]);
        for end in 0..N {
            (vectors[end], numbers[end]) = self.read(lanes, records, end);
        }
        (vectors, numbers)
    }

    /// Writes the particle's record at every end, where that is movable.
    #[inline(always)]
    pub fn write_all<S: Token>(
        &self,
        lanes: Lanes<S>,
        to: Exclusive<'_, 1>,
        vectors: [V3<S>; N],
        numbers: [Wide<S>; N],
    ) {
        to.check(self);
        // A full block of elements needs no test for each lane.
        if self.all_movable {
            for end in 0..N {
                // SAFETY: the slots were checked, and all are movable.
                unsafe { to.scatter(lanes, &self.indices[end], vectors[end].and(numbers[end]), 0) };
            }
        } else {
            for end in 0..N {
                // SAFETY: the slots were checked.
                unsafe { to.scatter(lanes, &self.indices[end], vectors[end].and(numbers[end]), to.first_movable) };
            }
        }
    }
}

/// Records of `Q` quads that a kernel can read.
pub trait Records<const Q: usize>: Copy {
    /// One quad of the record at one `end` of each lane's constraint.
    fn read<S: Token, const N: usize>(self, lanes: Lanes<S>, slots: &Slots<N>, end: usize, quad: usize)
    -> [Wide<S>; 4];
}

/// Records that nothing writes, so that every thread may read any of them.
#[derive(Clone, Copy)]
pub struct Shared<'a, const Q: usize>(&'a [[Quad; Q]]);

impl<'a, const Q: usize> Shared<'a, Q> {
    /// Lends `records` to be read.
    #[inline]
    pub fn reading(records: &'a [[Quad; Q]]) -> Self {
        Self(records)
    }
}

impl<const Q: usize> Records<Q> for Shared<'_, Q> {
    #[inline(always)]
    fn read<S: Token, const N: usize>(
        self,
        lanes: Lanes<S>,
        slots: &Slots<N>,
        end: usize,
        quad: usize,
    ) -> [Wide<S>; 4] {
        assert!((slots.highest as usize) < self.0.len());
        lanes.gather(
            #[inline(always)]
            // SAFETY: no slot is greater than the highest, which is in bounds.
            |lane| unsafe { self.0.get_unchecked(slots.get(end, lane))[quad] },
        )
    }
}

/// One job's share of records that a sweep writes: those of the job's own blocks. It stays on its thread.
#[derive(Clone, Copy)]
pub struct Exclusive<'a, const Q: usize> {
    records: *mut [Quad; Q],
    /// The records before this one are never written, so any job may read them.
    first_movable: usize,
    /// The job's blocks have this many stamps, from `first_stamp`.
    blocks: u64,
    first_stamp: u64,
    borrow: PhantomData<&'a mut [[Quad; Q]]>,
}

/// Records that are lent to a sweep, from which each of its jobs gets an [`Exclusive`].
pub(super) struct Lent<'a, const Q: usize>(*mut [Quad; Q], PhantomData<&'a mut [[Quad; Q]]>);

// SAFETY: the records are reached only through `share`, whose caller keeps the threads apart.
unsafe impl<const Q: usize> Sync for Lent<'_, Q> {}

impl<'a, const Q: usize> Lent<'a, Q> {
    pub fn new(records: &'a mut [[Quad; Q]]) -> Self {
        Self(records.as_mut_ptr(), PhantomData)
    }

    /// The view of a job whose blocks have these `stamps`.
    ///
    /// # Safety
    /// The slots with these stamps must have been sealed with `first_movable`, and lie within the records. While the
    /// view is in use, no other thread may have one whose slots name any of the same movable records.
    #[inline]
    pub unsafe fn share(&self, stamps: Range<u64>, first_movable: usize) -> Exclusive<'_, Q> {
        let (first_stamp, blocks) = (stamps.start, stamps.end - stamps.start);
        Exclusive { records: self.0, first_movable, blocks, first_stamp, borrow: PhantomData }
    }
}

impl<const Q: usize> Exclusive<'_, Q> {
    /// Once this has passed, the slots are in bounds, and no other thread touches the movable records that they name.
    #[inline(always)]
    fn check<const N: usize>(self, slots: &Slots<N>) {
        assert!(slots.stamp.wrapping_sub(self.first_stamp) < self.blocks, "the block is not one of this job's");
    }
}

impl<const Q: usize> Records<Q> for Exclusive<'_, Q> {
    #[inline(always)]
    fn read<S: Token, const N: usize>(
        self,
        lanes: Lanes<S>,
        slots: &Slots<N>,
        end: usize,
        quad: usize,
    ) -> [Wide<S>; 4] {
        self.check(slots);
        lanes.gather(
            #[inline(always)]
            // SAFETY: the slots were checked, and no thread writes a record that is not movable.
            |lane| unsafe { (*self.records.add(slots.get(end, lane)))[quad] },
        )
    }
}

impl Exclusive<'_, 1> {
    /// Writes the records from slot `first` on.
    ///
    /// # Safety
    /// The `indices` must be those of checked slots, and movable if they are not below `first`.
    #[inline(always)]
    unsafe fn scatter<S: Token>(self, lanes: Lanes<S>, indices: &[u32; BLOCK], record: [Wide<S>; 4], first: usize) {
        lanes.scatter(
            record,
            #[inline(always)]
            |lane, quad| {
                if indices[lane] as usize >= first {
                    // SAFETY: as the caller promises.
                    unsafe { *self.records.add(indices[lane] as usize) = [quad] };
                }
            },
        );
    }

    /// Adds `amount`, times `weight` and the record's last number, to one record if that is movable.
    #[inline(always)]
    pub(crate) fn add<const N: usize>(self, slots: &Slots<N>, end: usize, lane: usize, amount: Quad, weight: f32) {
        self.check(slots);
        let slot = slots.get(end, lane);
        if slot >= self.first_movable {
            // SAFETY: the slots were checked, and this one is movable.
            let [record] = unsafe { &mut *self.records.add(slot) };
            let factor = weight * record[3];
            *record = std::array::from_fn(|part| record[part] + amount[part] * factor);
        }
    }
}

impl Exclusive<'_, 2> {
    /// Writes the record at one `end` of each lane's constraint, where that is movable.
    #[inline(always)]
    pub fn write<S: Token, const N: usize>(
        self,
        lanes: Lanes<S>,
        slots: &Slots<N>,
        end: usize,
        record: [[Wide<S>; 4]; 2],
    ) {
        self.check(slots);
        let rows = [transpose::<S>(record[0]), transpose::<S>(record[1])];
        for group in 0..Lanes::<S>::WIDTH / 4 {
            for index in 0..4 {
                let slot = slots.get(end, lanes.first() + 4 * group + index);
                if slot >= self.first_movable {
                    let record = [quad_of::<S>(&rows[0][index], group), quad_of::<S>(&rows[1][index], group)];
                    // SAFETY: the slots were checked, and this one is movable.
                    unsafe { *self.records.add(slot) = record };
                }
            }
        }
    }
}
