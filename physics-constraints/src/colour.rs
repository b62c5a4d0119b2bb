//! Sorting constraints into colours, within which no two share a movable body, and colours into blocks.
//!
//! A constraint's colour depends only on those before it in its own island. So results depend neither on
//! the threads nor on which islands share a batch.

use std::ops::Range;

use crate::lanes::{BLOCK, Lanes, Slots, Token};
use physics_core::Workers;

/// Colours are the bits of a `u64`. A constraint that finds none free gets a block to itself.
const COLOURS: usize = 64;
/// Constraints on something immovable take the colours from here, so that the ground has the last word.
const FIRST_GROUNDED: u32 = 48;
/// From this many constraints, a batch is one island, and may come again unchanged.
const REMEMBERED: usize = 2048;
/// Marks an unused lane.
pub const UNUSED: u32 = u32::MAX;

/// Which constraints share a block.
#[derive(Clone, Copy, Debug)]
pub struct Seats {
    /// The slots of each constraint's bodies.
    pub slots: [Slots; 2],
    /// Each constraint's index in the list that was coloured, or [`UNUSED`].
    pub items: [u32; BLOCK],
    /// How many lanes are used, from the first.
    pub len: usize,
}

impl Default for Seats {
    fn default() -> Self {
        Self { slots: Default::default(), items: [UNUSED; BLOCK], len: 0 }
    }
}

impl Seats {
    /// Those of the coloured `items` that sit in one register.
    #[inline(always)]
    pub fn seated<'a, S: Token, T>(&'a self, lanes: Lanes<S>, items: &'a [T]) -> impl Iterator<Item = &'a T> + Clone {
        self.items[lanes.first()..][..Lanes::<S>::WIDTH].iter().filter_map(|&item| items.get(item as usize))
    }
}

/// A block of constraints.
pub trait Seated: Default + Send {
    /// Who is in it.
    fn seats_mut(&mut self) -> &mut Seats;
}

/// Blocks in the order of their colours. The storage is kept from one use to the next.
#[derive(Default)]
pub struct Coloured<B> {
    blocks: Vec<B>,
    colours: Vec<Range<usize>>,
    taken: Vec<u64>,
    /// For each item: its colour and class while they are sorted, and then its seat.
    keys: Vec<u32>,
    cursors: Vec<u32>,
    /// What was seated last, if it was large. A large island often has the same constraints for many steps.
    seated: (Vec<Item>, Range<usize>, usize, bool),
}

/// What the colouring needs to know of a constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// The slots of its bodies.
    pub slots: [u32; 2],
    /// Constraints of one class are put side by side.
    pub class: u32,
}

impl<B: Seated> Coloured<B> {
    /// Seats `items`, whose movable bodies have the slots in `movable`. Classes share a block only if `mix`.
    pub fn arrange(&mut self, items: &[Item], movable: Range<usize>, classes: usize, mix: bool) {
        let (known, known_movable, known_classes, known_mix) = &mut self.seated;
        let is_large = items.len() >= REMEMBERED;
        if is_large && (&known[..], &*known_movable, *known_classes, *known_mix) == (items, &movable, classes, mix) {
            return;
        }
        known.clear();
        known.extend_from_slice(if is_large { items } else { &[] });
        (*known_movable, *known_classes, *known_mix) = (movable.clone(), classes, mix);

        self.colour(items, movable, classes);
        let mut blocks = 0;
        self.colours.clear();
        for (colour, counts) in self.cursors.chunks_mut(classes).enumerate() {
            let mut seat = (blocks * BLOCK) as u32;
            let stride = if colour == COLOURS { BLOCK as u32 } else { 1 };
            for count in counts {
                let end = seat + std::mem::replace(count, seat) * stride;
                seat = if mix { end } else { end.next_multiple_of(BLOCK as u32) };
            }
            let range = blocks..(seat as usize).div_ceil(BLOCK);
            blocks = range.end;
            if colour == COLOURS {
                self.colours.extend(range.map(|block| block..block + 1));
            } else if !range.is_empty() {
                self.colours.push(range);
            }
        }
        if self.blocks.len() < blocks {
            self.blocks.resize_with(blocks, B::default);
        }
        self.blocks[..blocks].iter_mut().for_each(|block| *block.seats_mut() = Seats::default());
        for ((index, item), key) in (0..).zip(items).zip(&mut self.keys) {
            let cursor = &mut self.cursors[*key as usize];
            let (seats, lane) = (self.blocks[*cursor as usize / BLOCK].seats_mut(), *cursor as usize % BLOCK);
            let stride = if *key as usize >= COLOURS * classes { BLOCK as u32 } else { 1 };
            (*key, *cursor) = (*cursor, *cursor + stride);
            seats.slots[0].set(lane, item.slots[0]);
            seats.slots[1].set(lane, item.slots[1]);
            (seats.items[lane], seats.len) = (index, seats.len + 1);
        }
    }

    /// Gives each item a key of its colour and class, and counts the items of each key.
    fn colour(&mut self, items: &[Item], movable: Range<usize>, classes: usize) {
        self.taken.clear();
        self.taken.resize(movable.end, 0);
        self.cursors.clear();
        self.cursors.resize(if items.is_empty() { 0 } else { (COLOURS + 1) * classes }, 0);
        self.keys.clear();
        self.keys.extend(items.iter().map(|item| {
            let [a, b] = item.slots.map(|slot| slot as usize);
            let moves = [a >= movable.start, b >= movable.start];
            let free = !(self.taken[a] | self.taken[b]);
            let grounded = if moves == [true; 2] { 0 } else { free >> FIRST_GROUNDED << FIRST_GROUNDED };
            let colour = if grounded != 0 { grounded } else { free }.trailing_zeros();
            let bit = 1u64.checked_shl(colour).unwrap_or(0);
            self.taken[a] |= if moves[0] { bit } else { 0 };
            self.taken[b] |= if moves[1] { bit } else { 0 };
            let key = colour * classes as u32 + item.class;
            self.cursors[key as usize] += 1;
            key
        }));
    }

    /// For each item: its block times [`BLOCK`], plus its lane.
    pub fn seats(&self) -> &[u32] {
        &self.keys
    }

    /// The blocks in use.
    pub fn blocks(&self) -> &[B] {
        &self.blocks[..self.colours.last().map_or(0, |last| last.end)]
    }

    /// The blocks in use.
    pub fn blocks_mut(&mut self) -> &mut [B] {
        &mut self.blocks[..self.colours.last().map_or(0, |last| last.end)]
    }

    /// Whether there are no constraints.
    pub fn is_empty(&self) -> bool {
        self.colours.is_empty()
    }

    /// Runs `job` over one colour after another, so it may write to the bodies.
    pub fn sweep(&mut self, workers: &Workers<'_>, job: impl Fn(&mut [B]) + Sync) {
        if workers.count() == 1 {
            return self.visit(workers, job);
        }
        for colour in &self.colours {
            workers.for_slices(&mut self.blocks[colour.clone()], GRAIN, |_, blocks| job(blocks));
        }
    }

    /// The same as [`sweep`](Self::sweep), from the last colour to the first.
    pub fn sweep_back(&mut self, workers: &Workers<'_>, job: impl Fn(&mut [B]) + Sync) {
        for colour in self.colours.iter().rev() {
            workers.for_slices(&mut self.blocks[colour.clone()], GRAIN, |_, blocks| job(blocks));
        }
    }

    /// Runs `job` over all blocks at once, so it may only read the bodies.
    pub fn visit(&mut self, workers: &Workers<'_>, job: impl Fn(&mut [B]) + Sync) {
        workers.for_bands(&mut self.blocks[..], &self.colours, GRAIN, job);
    }

    /// The same as [`visit`](Self::visit), with one of `others` for each block.
    pub fn visit_with<T: Send>(
        &mut self,
        others: &mut [T],
        workers: &Workers<'_>,
        job: impl Fn(&mut [B], &mut [T]) + Sync,
    ) {
        workers.for_bands((&mut self.blocks[..], others), &self.colours, GRAIN, |(blocks, others)| job(blocks, others));
    }
}

/// The fewest blocks that are worth handing to another thread.
const GRAIN: usize = 6;
