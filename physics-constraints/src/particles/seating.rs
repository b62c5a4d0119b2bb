//! Sorting constraints on particles into colours, within which no two share a particle, and colours into blocks.

use std::ops::Range;

use crate::lanes::prelude::*;
use physics_core::Workers;

/// Colours are the bits of a `u128`. A constraint that finds none free gets a block to itself.
const COLOURS: usize = 128;
/// The fewest blocks that are worth handing to another thread.
const GRAIN: usize = 24;

/// The particles of a block's constraints. Slot 0 is a particle that nothing moves, for unused lanes and corners.
#[derive(Clone, Copy, Debug)]
pub struct Seating<const N: usize> {
    pub(super) slots: [Slots; N],
    pub(super) len: usize,
}

impl<const N: usize> Default for Seating<N> {
    fn default() -> Self {
        Self { slots: [Slots::default(); N], len: 0 }
    }
}

impl<const N: usize> Seating<N> {
    /// How many lanes are used.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty, reason = "no block is empty")]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The slot of one corner of one constraint.
    #[inline]
    pub fn slot(&self, corner: usize, lane: usize) -> usize {
        self.slots[corner].get(lane)
    }

    /// The vector and the number in the record of one corner.
    #[inline(always)]
    pub fn read<S: Token>(&self, lanes: Lanes<S>, records: Shared<'_, 1>, corner: usize) -> (V3<S>, Wide<S>) {
        let record = records.read(lanes, &self.slots[corner], 0);
        (V3::of(record), record[3])
    }

    /// The same of every corner.
    #[inline(always)]
    pub fn read_all<S: Token>(&self, lanes: Lanes<S>, records: Shared<'_, 1>) -> ([V3<S>; N], [Wide<S>; N]) {
        let (mut vectors, mut numbers) = ([lanes.zeros(); N], [lanes.splat(0.0); N]);
        for corner in 0..N {
            (vectors[corner], numbers[corner]) = self.read(lanes, records, corner);
        }
        (vectors, numbers)
    }

    /// Writes the record of every corner. Each corner of a used lane must have a particle.
    #[inline(always)]
    pub fn write_all<S: Token>(&self, lanes: Lanes<S>, to: Shared<'_, 1>, vectors: [V3<S>; N], numbers: [Wide<S>; N]) {
        for corner in 0..N {
            let record = vectors[corner].and(numbers[corner]);
            if self.len == BLOCK {
                to.write_every(lanes, &self.slots[corner], record);
            } else {
                to.write_one(lanes, &self.slots[corner], record);
            }
        }
    }
}

/// Blocks in the order of their colours. The storage is kept from one use to the next.
#[derive(Default)]
pub struct Sweepable<B> {
    blocks: Vec<B>,
    colours: Vec<Range<usize>>,
    /// For each constraint, in the order in which they were given: its block times [`BLOCK`], plus its lane.
    seats: Vec<u32>,
    taken: Vec<u128>,
    cursors: Vec<u32>,
}

impl<B: Default + Send> Sweepable<B> {
    /// Finds a seat for each of `items`, which are slots below `slots` and a class below `classes`, and makes the
    /// blocks empty. Classes share no block.
    pub(super) fn arrange<const N: usize>(
        &mut self,
        items: impl Iterator<Item = ([u32; N], usize)>,
        slots: usize,
        classes: usize,
    ) {
        self.colours.clear();
        self.blocks.clear();
        self.colour(items, slots, classes);
        let mut blocks = 0;
        for (colour, counts) in self.cursors.chunks_mut(classes).enumerate() {
            let (first, stride) = (blocks, if colour == COLOURS { BLOCK } else { 1 });
            for count in counts {
                blocks += (std::mem::replace(count, (blocks * BLOCK) as u32) as usize * stride).div_ceil(BLOCK);
            }
            if colour == COLOURS {
                self.colours.extend((first..blocks).map(|block| block..block + 1));
            } else if blocks > first {
                self.colours.push(first..blocks);
            }
        }
        self.blocks.resize_with(blocks, B::default);
        for seat in &mut self.seats {
            let (cursor, alone) = (&mut self.cursors[*seat as usize], *seat as usize >= COLOURS * classes);
            *seat = *cursor;
            *cursor += if alone { BLOCK as u32 } else { 1 };
        }
    }

    /// Gives each item a key of its colour and class for a seat, and counts the items of each key.
    fn colour<const N: usize>(&mut self, items: impl Iterator<Item = ([u32; N], usize)>, slots: usize, classes: usize) {
        self.seats.clear();
        self.cursors.clear();
        self.taken.clear();
        items.for_each(|(corners, class)| {
            if self.seats.is_empty() {
                self.taken.resize(slots, 0);
                self.cursors.resize((COLOURS + 1) * classes, 0);
            }
            let colour = corners.iter().fold(0, |taken, &slot| taken | self.taken[slot as usize]).trailing_ones();
            corners.iter().for_each(|&slot| self.taken[slot as usize] |= 1u128.checked_shl(colour).unwrap_or(0));
            self.taken[0] = 0;
            let key = colour as usize * classes + class;
            self.cursors[key] += 1;
            self.seats.push(key as u32);
        });
    }

    /// The block and the lane of an item.
    #[inline]
    pub fn seat(&self, item: usize) -> (&B, usize) {
        let seat = self.seats[item] as usize;
        (&self.blocks[seat / BLOCK], seat % BLOCK)
    }

    /// The block and the lane of an item.
    #[inline]
    pub fn seat_mut(&mut self, item: usize) -> (&mut B, usize) {
        let seat = self.seats[item] as usize;
        (&mut self.blocks[seat / BLOCK], seat % BLOCK)
    }

    /// How many constraints there are.
    pub fn len(&self) -> usize {
        self.seats.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }

    /// The blocks.
    pub fn blocks(&self) -> &[B] {
        &self.blocks
    }

    /// The blocks.
    pub fn blocks_mut(&mut self) -> &mut [B] {
        &mut self.blocks
    }

    /// Runs `job` over one colour after another, so it may write to the particles.
    #[inline]
    pub fn sweep(&mut self, workers: &Workers<'_>, job: &(dyn Fn(&mut [B]) + Sync)) {
        by_colour(&self.colours, &mut self.blocks, workers, job);
    }

    /// The same over `others`, which are seated as the blocks are.
    #[inline]
    pub fn sweep_alike<T: Send>(&self, others: &mut [T], workers: &Workers<'_>, job: &(dyn Fn(&mut [T]) + Sync)) {
        by_colour(&self.colours, others, workers, job);
    }
}

#[inline]
fn by_colour<T: Send>(
    colours: &[Range<usize>],
    blocks: &mut [T],
    workers: &Workers<'_>,
    job: &(dyn Fn(&mut [T]) + Sync),
) {
    if workers.count() > 1 {
        for colour in colours {
            workers.for_slices(&mut blocks[colour.clone()], GRAIN, |_, blocks| job(blocks));
        }
    } else if !blocks.is_empty() {
        job(blocks);
    }
}
