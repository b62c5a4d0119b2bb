//! The records of bodies or particles, as the blocks of a sweep read and write them.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

use physics_core::lanes::prelude::*;
use physics_core::lanes::{quad_of, transpose};

/// Slots are kept times this, which an address can scale to a record's size with no instruction of its own.
const SCALE: u32 = 4;
/// The most records that slots can name.
pub(super) const MOST_RECORDS: usize = (i32::MAX as u32 / SCALE) as usize;

/// The record that each of the `N` ends of each constraint in a block refers to. Unused lanes refer to record 0.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Slots<const N: usize> {
    /// Times [`SCALE`].
    indices: [[u32; BLOCK]; N],
    len: usize,
    /// No slot is greater.
    highest: u32,
    /// For each end: a bit for each lane that names no movable record.
    immovable: [u16; N],
    /// Whether the colouring's blocks are too many for a core's cache.
    is_streamed: bool,
    /// Names the block of the colouring that these are the slots of, or is zero.
    stamp: u64,
}

impl<const N: usize> Default for Slots<N> {
    fn default() -> Self {
        Self { indices: [[0; BLOCK]; N], len: 0, highest: 0, immovable: [u16::MAX; N], is_streamed: false, stamp: 0 }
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
        (self.indices[end][lane] / SCALE) as usize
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
            self.indices[end][self.len] = slots[end].saturating_mul(SCALE) & !(SCALE - 1);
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
        let highest = indices.as_flattened().iter().fold(0, |most, &slot| most.max(slot as i32)) as u32;
        let immovable = indices.each_ref().map(|slots| {
            let bit = |lane: usize| if (slots[lane] as i32) < first_movable as i32 { 1 << lane } else { 0u32 };
            (0..BLOCK).fold(0, |bits, lane| bits | bit(lane)) as u16
        });
        let indices = indices.map(|slots| slots.map(|slot| slot.wrapping_mul(SCALE)));
        Self { indices, len, highest, immovable, is_streamed, stamp }
    }

    /// How many bytes into a list of records of `Q` quads one end of a lane's constraint is.
    #[inline(always)]
    fn offset<const Q: usize>(&self, end: usize, lane: usize) -> usize {
        self.indices[end][lane] as usize * (size_of::<[Quad; Q]>() / SCALE as usize)
    }

    /// A bit for each lane of a register whose record at one `end` must not be written.
    #[inline(always)]
    fn immovable_in<S: Token>(&self, lanes: Lanes<S>, end: usize) -> u32 {
        u32::from(self.immovable[end]) >> lanes.first() & ((1 << Lanes::<S>::WIDTH) - 1)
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
        for end in 0..N {
            to.write(lanes, self, end, [vectors[end].and(numbers[end])]);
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
            |lane| unsafe { (*self.0.as_ptr().byte_add(slots.offset::<Q>(end, lane)))[quad] },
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

    /// Writes the record at one `end` of each lane's constraint, where that is movable.
    #[inline(always)]
    pub fn write<S: Token, const N: usize>(
        self,
        lanes: Lanes<S>,
        slots: &Slots<N>,
        end: usize,
        record: [[Wide<S>; 4]; Q],
    ) {
        self.update(lanes, slots, end, record, |_, new| new);
    }

    /// As [`write`](Self::write), with what `merge` makes of each old quad and the new one.
    #[inline(always)]
    pub(crate) fn update<S: Token, const N: usize>(
        self,
        lanes: Lanes<S>,
        slots: &Slots<N>,
        end: usize,
        mut record: [[Wide<S>; 4]; Q],
        merge: impl Fn(&Quad, Quad) -> Quad,
    ) {
        self.check(slots);
        for quad in &mut record {
            *quad = transpose::<S>(*quad);
        }
        // Most registers need no test for each lane.
        match slots.immovable_in(lanes, end) {
            // SAFETY: the slots were checked, and all are movable.
            0 => unsafe { self.scatter(lanes, slots, end, &record, 0, merge) },
            // SAFETY: the slots were checked, and those that are not movable are skipped.
            skipped => unsafe { self.scatter(lanes, slots, end, &record, skipped, merge) },
        }
    }

    /// Writes transposed records, but for the lanes of the register whose bits are `skipped`.
    ///
    /// # Safety
    /// The slots must have been checked, and the other lanes must name movable records.
    #[inline(always)]
    unsafe fn scatter<S: Token, const N: usize>(
        self,
        lanes: Lanes<S>,
        slots: &Slots<N>,
        end: usize,
        rows: &[[Wide<S>; 4]; Q],
        skipped: u32,
        merge: impl Fn(&Quad, Quad) -> Quad,
    ) {
        for group in 0..Lanes::<S>::WIDTH / 4 {
            for index in 0..4 {
                let lane = 4 * group + index;
                if skipped >> lane & 1 == 0 {
                    // SAFETY: as the caller promises.
                    let place = unsafe { &mut *self.records.byte_add(slots.offset::<Q>(end, lanes.first() + lane)) };
                    let mut record = [[0.0; 4]; Q];
                    for quad in 0..Q {
                        record[quad] = merge(&place[quad], quad_of::<S>(&rows[quad][index], group));
                    }
                    *place = record;
                }
            }
        }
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
            |lane| unsafe { (*self.records.byte_add(slots.offset::<Q>(end, lane)))[quad] },
        )
    }
}

impl Exclusive<'_, 1> {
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
