//! Greedy graph colouring: no two constraints of a colour share a movable body or particle, so a colour can fill the
//! lanes of its blocks, and its blocks can run on several threads.
//!
//! A constraint's colour depends only on those before it in its own island. So results depend neither on
//! the threads nor on which islands share a batch.

#![allow(unsafe_code)]

use std::ops::Range;

use super::records::{Lent, MOST_RECORDS};
use super::{BLOCK, Exclusive, Quad, Slots, new_stamps};
use physics_core::{Simd, Workers};

/// A record's colours are the bits of one or more words.
const WORD: usize = u64::BITS as usize;
/// The first colour of the constraints on something immovable, where [`Block::GROUNDED_LAST`] asks for that.
const FIRST_GROUNDED: u32 = 48;
/// From this many constraints, a batch is one island, which often has the same constraints for many steps.
const REMEMBERED: usize = 2048;
/// Blocks that take more bytes than this in all do not stay in a core's cache.
const CACHED: usize = 600_000;
/// The item in an unused lane.
pub const UNUSED: u32 = u32::MAX;

/// Constraints with `N` ends side by side, one in each lane.
pub trait Block<const N: usize>: Default + Send {
    /// How many colours are searched for a free one, as a multiple of 64. A constraint that finds none gets a later one.
    const COLOURS: usize;
    /// Whether constraints on something immovable are swept last, so that a sweep ends with nothing in the ground.
    const GROUNDED_LAST: bool;
    /// Whether constraints of different classes may share a block.
    const MIXES_CLASSES: bool;
    /// The fewest blocks that are worth handing to another thread.
    const GRAIN: usize;

    /// Takes on constraints: their slots, and for each lane an index into the list that was coloured, or [`UNUSED`].
    fn assign(&mut self, slots: &Slots<N>, items: &[u32; BLOCK]);
}

/// What the colouring needs to know of a constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item<const N: usize> {
    /// The slots of its bodies or particles.
    pub slots: [u32; N],
    /// Constraints of one class are put side by side. Classes are numbered from zero.
    pub class: u32,
}

/// The order in which a sweep takes the colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// From the first to the last.
    Forward,
    /// From the last to the first.
    Backward,
}

/// Blocks in the order of their colours. The storage is kept from one use to the next.
#[derive(Default)]
pub struct Coloured<B, const N: usize> {
    blocks: Vec<B>,
    /// The blocks of each colour.
    colours: Vec<Range<usize>>,
    /// What was coloured last, and the slots of the movable records then.
    items: Vec<Item<N>>,
    movable: Range<usize>,
    /// For each item: its colour and class while they are sorted, and then its block times [`BLOCK`] plus its lane.
    places: Vec<u32>,
    /// By block: the item in each lane.
    lanes: Vec<[u32; BLOCK]>,
    /// That of the first block's slots. The others follow.
    stamp: u64,
    incoming: Vec<Item<N>>,
    /// By word and then by slot: the colours that the record's constraints have.
    taken: Vec<u64>,
    /// By slot: the first of the later colours that comes after all of the record's constraints. Empty until one is needed.
    later: Vec<u32>,
    /// By colour and class: how many items there are, and then where the next one goes.
    cursors: Vec<u32>,
}

impl<B: Block<N>, const N: usize> Coloured<B, N> {
    /// Gives each of `items` a lane. The records in `movable` are written by sweeps, and those before it are not.
    /// Slot 0 must be one of the latter, and no slot may come after them all.
    pub fn arrange(&mut self, items: impl Iterator<Item = Item<N>>, movable: Range<usize>) {
        self.arrange_on(items, movable, &Workers::solo(Simd::Baseline));
    }

    /// As [`arrange`](Self::arrange). Each block is written by the thread that will sweep it.
    pub fn arrange_on(&mut self, items: impl Iterator<Item = Item<N>>, movable: Range<usize>, workers: &Workers<'_>) {
        self.incoming.clear();
        self.incoming.extend(items);
        self.arrange_incoming(movable, workers);
    }

    /// As [`arrange_on`](Self::arrange_on), for the items that the threads make of a `list`.
    pub(crate) fn arrange_list<T: Sync>(
        &mut self,
        list: &[T],
        item_of: impl Fn(&T) -> Item<N> + Sync,
        movable: Range<usize>,
        workers: &Workers<'_>,
    ) {
        const GRAIN: usize = 1024;
        self.incoming.resize(list.len(), Item { slots: [0; N], class: 0 });
        workers.for_slices(&mut self.incoming, GRAIN, |first, items| {
            items.iter_mut().zip(&list[first..]).for_each(|(item, entry)| *item = item_of(entry));
        });
        self.arrange_incoming(movable, workers);
    }

    fn arrange_incoming(&mut self, movable: Range<usize>, workers: &Workers<'_>) {
        assert!(0 < movable.start && movable.start <= movable.end && movable.end <= MOST_RECORDS);
        let is_coloured = !self.colours.is_empty() && self.movable == movable;
        if is_coloured && self.incoming.len() >= REMEMBERED && self.incoming == self.items {
            return;
        }
        // From here until the end no sweep has any blocks, so a panic leaves nothing that could be misused.
        let mut colours = std::mem::take(&mut self.colours);
        colours.clear();
        std::mem::swap(&mut self.items, &mut self.incoming);
        self.movable = movable;
        self.places.clear();
        if let Some(last_class) = self.items.iter().map(|item| item.class).max() {
            assert!(self.items.len() <= u32::MAX as usize / BLOCK && last_class <= u16::MAX.into());
            let classes = last_class as usize + 1;
            self.colour(classes);
            let blocks = self.make_room(classes, &mut colours);
            self.fill(blocks);
            self.assign(&colours, workers);
        }
        self.colours = colours;
    }

    /// Gives each item a key of its colour and class, and counts the items of each key.
    fn colour(&mut self, classes: usize) {
        const { assert!(B::COLOURS.is_multiple_of(WORD) && B::COLOURS <= 16 * WORD) };
        let (first_movable, records) = (self.movable.start, self.movable.end);
        self.taken.clear();
        self.taken.resize(records * (B::COLOURS / WORD), 0);
        self.later.clear();
        self.places.resize(self.items.len(), 0);
        let (taken, mut has_later) = (&mut self.taken[..], false);
        for (item, key) in self.items.iter().zip(&mut self.places) {
            let colour = take_colour::<B, N>(taken, records, item.slots.map(|slot| slot as usize), first_movable);
            *key = (colour * classes) as u32 + item.class;
            has_later |= colour == B::COLOURS;
        }
        let mut colours = B::COLOURS;
        if has_later {
            for (item, key) in
                self.items.iter().zip(&mut self.places).filter(|it| *it.1 as usize >= B::COLOURS * classes)
            {
                let later = later_colour(&mut self.later, item.slots.map(|slot| slot as usize), &self.movable);
                (*key, colours) = (*key + (later * classes) as u32, colours.max(B::COLOURS + later + 1));
            }
        }
        self.cursors.clear();
        self.cursors.resize(colours * classes, 0);
        let counts = &mut self.cursors[..];
        self.places.iter().for_each(|&key| counts[key as usize] += 1);
    }

    /// Turns the count of each key into its first place, and lists the colours. Returns the number of blocks.
    fn make_room(&mut self, classes: usize, colours: &mut Vec<Range<usize>>) -> usize {
        let mut blocks = 0;
        for counts in self.cursors.chunks_mut(classes).filter(|counts| counts.iter().sum::<u32>() > 0) {
            let mut place = (blocks * BLOCK) as u32;
            for count in counts {
                let end = place + std::mem::replace(count, place);
                place = if B::MIXES_CLASSES { end } else { end.next_multiple_of(BLOCK as u32) };
            }
            let range = blocks..(place as usize).div_ceil(BLOCK);
            blocks = range.end;
            if !range.is_empty() {
                colours.push(range);
            }
        }
        blocks
    }

    /// Puts the items into their lanes.
    fn fill(&mut self, blocks: usize) {
        self.lanes.clear();
        self.lanes.resize(blocks, [UNUSED; BLOCK]);
        let (lanes, cursors) = (self.lanes.as_flattened_mut(), &mut self.cursors[..]);
        for place in &mut self.places {
            let cursor = &mut cursors[*place as usize];
            (*place, *cursor) = (*cursor, *cursor + 1);
        }
        (0..).zip(&self.places).for_each(|(index, &place)| lanes[place as usize] = index);
        if self.blocks.len() < blocks {
            self.blocks.resize_with(blocks, B::default);
        }
    }

    /// Hands each block its slots.
    fn assign(&mut self, colours: &[Range<usize>], workers: &Workers<'_>) {
        let Self { blocks, lanes, items, movable, .. } = self;
        let (first_stamp, is_streamed) = (new_stamps(lanes.len()), lanes.len() * size_of::<B>() > CACHED);
        workers.for_bands(&mut blocks[..], colours, B::GRAIN, |first, blocks| {
            for ((block, lanes), stamp) in blocks.iter_mut().zip(&lanes[first..]).zip(first_stamp + first as u64..) {
                let (mut indices, mut len) = ([[0; BLOCK]; N], 0);
                while let Some(item) = lanes.get(len).and_then(|&item| items.get(item as usize)) {
                    (0..N).for_each(|end| indices[end][len] = item.slots[end]);
                    len += 1;
                }
                block.assign(&Slots::sealed(indices, len, stamp, movable.start, is_streamed), lanes);
            }
        });
        self.stamp = first_stamp;
    }

    /// What was coloured.
    pub fn items(&self) -> &[Item<N>] {
        &self.items
    }

    /// For each item: its block times [`BLOCK`], plus its lane.
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// The block and the lane of an item.
    #[inline]
    pub fn place(&self, item: usize) -> (&B, usize) {
        let place = self.places[item] as usize;
        (&self.blocks[place / BLOCK], place % BLOCK)
    }

    /// The block and the lane of an item.
    #[inline]
    pub fn place_mut(&mut self, item: usize) -> (&mut B, usize) {
        let place = self.places[item] as usize;
        (&mut self.blocks[place / BLOCK], place % BLOCK)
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

    /// Makes `states` hold one for each block, with whatever was left in it, for [`sweep_with`](Self::sweep_with) or
    /// [`visit_with`](Self::visit_with). That is how a solver keeps state of its own for each row.
    pub fn reset<T: Default>(&self, states: &mut Vec<T>) {
        states.clear();
        self.fit(states);
    }

    /// As [`reset`](Self::reset), for states that are written before they are read. Old ones are left as they are.
    pub fn fit<T: Default>(&self, states: &mut Vec<T>) {
        states.resize_with(self.blocks().len().max(states.len()), T::default);
    }

    /// Runs `job` over one colour after another, so it may write to the `records` of its blocks.
    #[inline]
    pub fn sweep<const Q: usize>(
        &mut self,
        records: &mut [[Quad; Q]],
        workers: &Workers<'_>,
        job: impl Fn(&mut [B], Exclusive<'_, Q>) + Sync,
    ) {
        self.sweep_in(Order::Forward, no_states(), [records], workers, &|blocks, _, [own]| job(blocks, own));
    }

    /// As [`sweep`](Self::sweep), with one of `states` for each block.
    #[inline]
    pub fn sweep_with<T: Send, const Q: usize>(
        &mut self,
        states: &mut [T],
        records: &mut [[Quad; Q]],
        workers: &Workers<'_>,
        job: impl Fn(&mut [B], &mut [T], Exclusive<'_, Q>) + Sync,
    ) {
        self.sweep_in(Order::Forward, states, [records], workers, &|blocks, states, [own]| job(blocks, states, own));
    }

    /// The sweep in general: in either order, and with any number of lists of records to write.
    #[allow(clippy::type_complexity, reason = "the job's arguments read best where they are")]
    pub fn sweep_in<T: Send, const Q: usize, const K: usize>(
        &mut self,
        order: Order,
        states: &mut [T],
        records: [&mut [[Quad; Q]]; K],
        workers: &Workers<'_>,
        job: &(dyn Fn(&mut [B], &mut [T], [Exclusive<'_, Q>; K]) + Sync),
    ) {
        let Some(all) = self.colours.last().map(|last| 0..last.end) else { return };
        assert!(records.iter().all(|records| self.movable.end <= records.len()));
        let (records, stamp, first_movable) = (records.map(Lent::new), self.stamp, self.movable.start);
        let run = |first: usize, blocks: &mut [B], states: &mut [T]| {
            let stamps = stamp + first as u64..stamp + (first + blocks.len()) as u64;
            // SAFETY: these stamps were given only to the slots of these blocks, which lie within the records. The jobs
            // that run at the same time have other blocks of the same colour, and so other movable records.
            job(blocks, states, records.each_ref().map(|lent| unsafe { lent.share(stamps.clone(), first_movable) }));
        };
        if workers.count() == 1 && order == Order::Forward {
            return run(0, &mut self.blocks[all.clone()], &mut states[all]);
        }
        for index in 0..self.colours.len() {
            let colour = &self.colours[if order == Order::Forward { index } else { self.colours.len() - 1 - index }];
            let (start, parts) = (colour.start, (&mut self.blocks[colour.clone()], &mut states[colour.clone()]));
            workers.for_parts(parts, B::GRAIN, |first, (blocks, states)| run(start + first, blocks, states));
        }
    }

    /// Runs `job` over all blocks at once, so it may only read the records.
    pub fn visit(&mut self, workers: &Workers<'_>, job: impl Fn(&mut [B]) + Sync) {
        workers.for_bands(&mut self.blocks[..], &self.colours, B::GRAIN, |_, blocks| job(blocks));
    }

    /// The same as [`visit`](Self::visit), with one of `states` for each block.
    pub fn visit_with<T: Send>(
        &mut self,
        states: &mut [T],
        workers: &Workers<'_>,
        job: impl Fn(&mut [B], &mut [T]) + Sync,
    ) {
        let parts = (&mut self.blocks[..], states);
        workers.for_bands(parts, &self.colours, B::GRAIN, |_, (blocks, states)| job(blocks, states));
    }

    /// Visits the blocks with the items in each block's lanes. No item is in two.
    pub(super) fn visit_items(&mut self, workers: &Workers<'_>, job: impl Fn(&mut [B], &[[u32; BLOCK]]) + Sync) {
        let parts = (&mut self.blocks[..], &mut self.lanes[..]);
        workers.for_bands(parts, &self.colours, B::GRAIN, |_, (blocks, lanes)| job(blocks, lanes));
    }
}

/// Takes the first colour that none of the `slots` has, or gives [`Block::COLOURS`] if there is none.
#[inline(always)]
fn take_colour<B: Block<N>, const N: usize>(
    taken: &mut [u64],
    records: usize,
    slots: [usize; N],
    first_movable: usize,
) -> usize {
    for word in 0..B::COLOURS / WORD {
        let taken = &mut taken[word * records..][..records];
        let free = !slots.iter().fold(0, |any, &slot| any | taken[slot]);
        if free != 0 {
            let is_grounded = B::GROUNDED_LAST && slots.iter().fold(false, |any, &slot| any | (slot < first_movable));
            let late = free & (u64::from(is_grounded).wrapping_neg() << FIRST_GROUNDED);
            let choices = if late != 0 { late } else { free };
            let bit = choices & choices.wrapping_neg();
            slots.iter().for_each(|&slot| taken[slot] |= if slot >= first_movable { bit } else { 0 });
            return word * WORD + choices.trailing_zeros() as usize;
        }
    }
    B::COLOURS
}

/// The first of the later colours that follows all those which the movable `slots` have. That takes no search, and
/// still fills the lanes where every record has hundreds of constraints.
#[cold]
fn later_colour<const N: usize>(later: &mut Vec<u32>, slots: [usize; N], movable: &Range<usize>) -> usize {
    later.resize(movable.end, 0);
    let colour = slots.iter().fold(0, |last, &slot| later[slot].max(last));
    slots.iter().filter(|slot| movable.contains(slot)).for_each(|&slot| later[slot] = colour + 1);
    colour as usize
}

/// A state of no size for any number of blocks. It takes no memory.
pub fn no_states<'a>() -> &'a mut [()] {
    Box::leak(Box::new([(); u32::MAX as usize]))
}
