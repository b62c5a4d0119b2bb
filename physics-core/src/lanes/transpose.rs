//! Moving records into and out of lanes, with plain loads and shuffles. Gather instructions are slower.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::prelude::*;

/// Four numbers that are loaded together. Records that the lanes read are made of these.
pub type Quad = [f32; 4];

impl<S: Token> Lanes<S> {
    /// Four registers, whose lanes hold the quads that `quad` gives for their places in the block.
    #[inline(always)]
    pub fn gather(self, quad: impl Fn(usize) -> Quad) -> [Wide<S>; 4] {
        let mut rows = [self.splat(0.0); 4];
        for (index, row) in rows.iter_mut().enumerate() {
            let mut packed = [0.0; BLOCK];
            for group in 0..Self::WIDTH / 4 {
                packed[4 * group..][..4].copy_from_slice(&quad(self.first() + 4 * group + index));
            }
            *row = Wide::<S>::from_slice(self.token, &packed[..Self::WIDTH]);
        }
        transpose::<S>(rows)
    }

    /// The reverse of [`gather`](Self::gather).
    #[inline(always)]
    pub fn scatter(self, columns: [Wide<S>; 4], mut put: impl FnMut(usize, Quad)) {
        let rows = transpose::<S>(columns);
        for group in 0..Self::WIDTH / 4 {
            for (index, row) in rows.iter().enumerate() {
                put(self.first() + 4 * group + index, quad_of::<S>(row, group));
            }
        }
    }
}

#[inline(always)]
fn quad_of<S: Token>(register: &Wide<S>, group: usize) -> Quad {
    register.as_slice().as_chunks().0[group]
}

/// Transposes each group of four lanes across four registers.
#[inline(always)]
fn transpose<S: Token>(rows: [Wide<S>; 4]) -> [Wide<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;

        macro_rules! with {
            ($register:ty, $low:ident, $high:ident, $shuffle:ident) => {
                // SAFETY: a register of this width only exists where the processor has the instructions for it,
                // and has the size of `$register`, since its token has none.
                return unsafe {
                    let [a, b, c, d]: [$register; 4] = std::mem::transmute_copy(&rows);
                    let (ab0, ab1, cd0, cd1) = ($low(a, b), $high(a, b), $low(c, d), $high(c, d));
                    let (x, y) = ($shuffle::<0x44>(ab0, cd0), $shuffle::<0xEE>(ab0, cd0));
                    std::mem::transmute_copy(&[x, y, $shuffle::<0x44>(ab1, cd1), $shuffle::<0xEE>(ab1, cd1)])
                }
            };
        }
        match size_of::<Wide<S>>() {
            16 => with!(__m128, _mm_unpacklo_ps, _mm_unpackhi_ps, _mm_shuffle_ps),
            32 => with!(__m256, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps),
            64 => with!(__m512, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps),
            _ => {}
        }
    }
    const { assert!(cfg!(target_arch = "x86_64") || Lanes::<S>::WIDTH == 4) };
    let ((ac0, ac1), (bd0, bd1)) = (rows[0].interleave(rows[2]), rows[1].interleave(rows[3]));
    let ((x, y), (z, w)) = (ac0.interleave(bd0), ac1.interleave(bd1));
    [x, y, z, w]
}

/// The record that each item of a block refers to. Unused lanes refer to record 0.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Slots([u32; BLOCK]);

impl Slots {
    /// The record of the item at `lane`.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> usize {
        self.0[lane] as usize
    }

    /// Only the colouring fills slots, since [`Shared`] relies on what it guarantees.
    #[inline]
    pub(crate) fn set(&mut self, lane: usize, slot: u32) {
        self.0[lane] = slot;
    }
}

/// Records of `N` quads that the blocks of one colour read and write at the same time.
///
/// The colouring guarantees that every slot is within the records, and that no two items of a colour share a
/// movable record. The records before the first movable one are never written.
#[derive(Clone, Copy)]
pub struct Shared<'a, const N: usize> {
    records: *mut [Quad; N],
    len: usize,
    first_movable: usize,
    borrow: PhantomData<&'a mut [[Quad; N]]>,
}

// SAFETY: threads only touch records that no other thread writes, as the colouring guarantees.
unsafe impl<const N: usize> Sync for Shared<'_, N> {}

impl<'a, const N: usize> Shared<'a, N> {
    /// Lends `records` to a sweep. There must be one for every slot of the problem.
    pub fn new(records: &'a mut [[Quad; N]], first_movable: usize) -> Self {
        Self { records: records.as_mut_ptr(), len: records.len(), first_movable, borrow: PhantomData }
    }

    /// Lends `records` to be read only.
    pub fn reading(records: &'a [[Quad; N]]) -> Self {
        let len = records.len();
        Self { records: records.as_ptr().cast_mut(), len, first_movable: usize::MAX, borrow: PhantomData }
    }

    /// One quad of each lane's record.
    #[inline(always)]
    pub fn read<S: Token>(self, lanes: Lanes<S>, slots: &Slots, quad: usize) -> [Wide<S>; 4] {
        lanes.gather(
            #[inline(always)]
            |lane| {
                debug_assert!(slots.get(lane) < self.len);
                // SAFETY: the slot is in bounds, and no other thread writes its record in this stage.
                unsafe { (*self.records.add(slots.get(lane)))[quad] }
            },
        )
    }
}

impl Shared<'_, 1> {
    /// Writes each lane's record without a test. The colouring must have given every lane a slot of its own.
    #[inline(always)]
    pub(crate) fn write_every<S: Token>(self, lanes: Lanes<S>, slots: &Slots, record: [Wide<S>; 4]) {
        assert!(self.first_movable <= 1);
        lanes.scatter(
            record,
            #[inline(always)]
            |lane, quad| {
                debug_assert!((1..self.len).contains(&slots.get(lane)));
                // SAFETY: the records were lent for writing, the slot is in bounds, and no other thread touches it.
                unsafe { *self.records.add(slots.get(lane)) = [quad] };
            },
        );
    }

    /// Adds `amount`, times `weight` and the record's last number, to one lane's record if that is movable.
    #[inline(always)]
    pub(crate) fn add(self, slots: &Slots, lane: usize, amount: Quad, weight: f32) {
        let slot = slots.get(lane);
        debug_assert!(slot < self.len);
        if slot >= self.first_movable {
            // SAFETY: the slot is in bounds, and no other thread touches a movable record of this block.
            let [record] = unsafe { &mut *self.records.add(slot) };
            let factor = weight * record[3];
            *record = std::array::from_fn(|part| record[part] + amount[part] * factor);
        }
    }

    /// Writes each lane's record, where that is movable.
    #[inline(always)]
    pub fn write_one<S: Token>(self, lanes: Lanes<S>, slots: &Slots, record: [Wide<S>; 4]) {
        lanes.scatter(
            record,
            #[inline(always)]
            |lane, quad| {
                let slot = slots.get(lane);
                debug_assert!(slot < self.len);
                if slot >= self.first_movable {
                    // SAFETY: the slot is in bounds, and no other thread touches a movable record of this block.
                    unsafe { *self.records.add(slot) = [quad] };
                }
            },
        );
    }
}

impl Shared<'_, 2> {
    /// Writes each lane's record, where that is movable.
    #[inline(always)]
    pub fn write<S: Token>(self, lanes: Lanes<S>, slots: &Slots, [first, second]: [[Wide<S>; 4]; 2]) {
        let rows = [transpose::<S>(first), transpose::<S>(second)];
        for group in 0..Lanes::<S>::WIDTH / 4 {
            for index in 0..4 {
                let slot = slots.get(lanes.first() + 4 * group + index);
                debug_assert!(slot < self.len);
                if slot >= self.first_movable {
                    let record = [quad_of::<S>(&rows[0][index], group), quad_of::<S>(&rows[1][index], group)];
                    // SAFETY: the slot is in bounds, and no other thread touches a movable record of this block.
                    unsafe { *self.records.add(slot) = record };
                }
            }
        }
    }
}
