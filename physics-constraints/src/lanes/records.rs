//! Records of bodies or particles that the blocks of one colour read and write at the same time.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use physics_core::lanes::prelude::*;
use physics_core::lanes::{quad_of, transpose};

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
