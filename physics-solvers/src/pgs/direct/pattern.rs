//! The order in which bodies are eliminated, and which blocks of the factor that fills.

use std::collections::VecDeque;
use std::ops::Range;

/// Marks a slot that is not in the matrix.
pub const OUTSIDE: u32 = u32::MAX;

/// A body in the tail counts as having this many more neighbours. So the plain stretches of a chain go first, with a little
/// fill, and Newton's method is left with only the bodies that bounded rows touch.
const RELUCTANCE: usize = 2;

/// Bodies are eliminated by least degree, which leaves a chain, a tree or a hub with no fill. A body's *place* is its
/// turn. The places of a *part*, a set of bodies that joints connect, follow one another. Its *tail* is the
/// places that bounded rows touch, with all that depend on those, and comes last: nothing before it need be factored twice.
#[derive(Default)]
pub struct Pattern {
    /// By place.
    pub slots: Vec<u32>,
    /// By slot.
    pub place_of: Vec<u32>,
    /// Where each part's places start, where its tail does, and where they end.
    pub parts: Vec<[usize; 3]>,
    /// Where each place's entries start in `later`, and where the last's end.
    starts: Vec<usize>,
    /// For each block beside the diagonal, the later of its two places. They rise within an earlier one.
    pub later: Vec<u32>,
    /// By slot. A body's list stops changing once it is eliminated.
    neighbours: Vec<Vec<u32>>,
    /// By degree: the bodies that have it or once had, each with its ticket of that time. One whose neighbour has just gone
    /// queues again at the back, so a place seldom depends on the one before, and the processor can overlap them.
    waiting: Vec<VecDeque<[u32; 2]>>,
    /// By slot: how often the body has queued.
    tickets: Vec<u32>,
    /// The last body of its part, then whether it is in the tail, then its turn among all; and its slot.
    turns: Vec<(u64, u32)>,
}

impl Pattern {
    /// `joints` are pairs of slots, of which only those in `movable` take part. `in_tail` is by slot, and starts with
    /// the bodies that bounded rows touch.
    pub fn analyse(&mut self, movable: Range<usize>, joints: impl Iterator<Item = [usize; 2]>, in_tail: &mut [bool]) {
        self.neighbours.resize_with(self.neighbours.len().max(movable.end), Vec::new);
        self.neighbours[..movable.end].iter_mut().for_each(Vec::clear);
        self.place_of.clear();
        self.place_of.resize(movable.end, OUTSIDE);
        for [a, b] in joints {
            let is_edge = movable.contains(&a) && movable.contains(&b);
            for [own, other] in [[a, b], [b, a]].into_iter().filter(|[own, _]| movable.contains(own)) {
                self.place_of[own] = 0;
                if is_edge {
                    insert(&mut self.neighbours[own], other as u32);
                }
            }
        }
        self.tickets.clear();
        self.tickets.resize(movable.end, 0);
        for slot in movable {
            if self.place_of[slot] != OUTSIDE {
                self.enqueue(slot as u32, in_tail);
            }
        }
        self.eliminate(in_tail);
        self.number(in_tail);
    }

    /// Returns its degree.
    #[inline(always)]
    fn enqueue(&mut self, slot: u32, in_tail: &[bool]) -> usize {
        let degree = self.neighbours[slot as usize].len() + RELUCTANCE * usize::from(in_tail[slot as usize]);
        if self.waiting.len() <= degree {
            self.waiting.resize_with(degree + 1, VecDeque::new);
        }
        self.tickets[slot as usize] += 1;
        self.waiting[degree].push_back([slot, self.tickets[slot as usize]]);
        degree
    }

    /// Where in [`later`](Self::later) the blocks between a place and those after it are.
    #[inline(always)]
    pub fn blocks_of(&self, place: usize) -> Range<usize> {
        self.starts[place]..self.starts[place + 1]
    }

    /// The same for a run of places.
    #[inline(always)]
    pub fn blocks_of_all(&self, places: Range<usize>) -> Range<usize> {
        self.starts[places.start]..self.starts[places.end]
    }

    /// The first of some `places`, with those after it up to one that depends on any of them.
    #[inline(always)]
    pub fn independent_run(&self, places: Range<usize>) -> Range<usize> {
        let (mut end, mut limit) = (places.start, places.end);
        while end < limit {
            limit = self.later[self.blocks_of(end)].first().map_or(limit, |&later| limit.min(later as usize));
            end += 1;
        }
        places.start..end
    }

    /// The block between two places that are coupled.
    pub fn block(&self, earlier: u32, later: u32) -> usize {
        let blocks = self.blocks_of(earlier as usize);
        blocks.start + self.later[blocks].partition_point(|&place| place < later)
    }

    fn eliminate(&mut self, in_tail: &mut [bool]) {
        self.turns.clear();
        let mut degree = 0;
        while let Some(waiting) = self.waiting.get_mut(degree) {
            let Some([slot, ticket]) = waiting.pop_front() else {
                degree += 1;
                continue;
            };
            if ticket != self.tickets[slot as usize] {
                continue;
            }
            self.place_of[slot as usize] = OUTSIDE;
            self.turns.push((self.turns.len() as u64, slot));
            // Eliminating a body couples all its neighbours to one another.
            let own = std::mem::take(&mut self.neighbours[slot as usize]);
            for &neighbour in &own {
                let theirs = &mut self.neighbours[neighbour as usize];
                theirs.retain(|&other| other != slot);
                own.iter().filter(|&&other| other != neighbour).for_each(|&other| insert(theirs, other));
                in_tail[neighbour as usize] |= in_tail[slot as usize];
                degree = degree.min(self.enqueue(neighbour, in_tail));
            }
            self.neighbours[slot as usize] = own;
        }
    }

    fn number(&mut self, in_tail: &[bool]) {
        for (key, slot) in self.turns.iter_mut().rev() {
            let last = self.neighbours[*slot as usize].first().map_or(*slot, |&later| self.place_of[later as usize]);
            self.place_of[*slot as usize] = last;
            *key |= u64::from(last) << 32 | u64::from(in_tail[*slot as usize]) << 31;
        }
        self.turns.sort_unstable_by_key(|turn| turn.0);
        self.slots.clear();
        self.parts.clear();
        for part in self.turns.chunk_by(|a, b| a.0 >> 32 == b.0 >> 32) {
            let (start, head) = (self.slots.len(), part.partition_point(|turn| !in_tail[turn.1 as usize]));
            self.parts.push([start, start + head, start + part.len()]);
            self.slots.extend(part.iter().map(|turn| turn.1));
        }
        (0..).zip(&self.slots).for_each(|(place, &slot)| self.place_of[slot as usize] = place);
        self.starts.clear();
        self.later.clear();
        for &slot in &self.slots {
            let start = self.later.len();
            self.starts.push(start);
            self.later.extend(self.neighbours[slot as usize].iter().map(|&other| self.place_of[other as usize]));
            self.later[start..].sort_unstable();
        }
        self.starts.push(self.later.len());
    }
}

/// Keeps a list rising, and without repeats.
#[inline(always)]
fn insert(list: &mut Vec<u32>, slot: u32) {
    if list.last().is_none_or(|&last| last < slot) {
        list.push(slot);
    } else if let Err(at) = list.binary_search(&slot) {
        list.insert(at, slot);
    }
}
