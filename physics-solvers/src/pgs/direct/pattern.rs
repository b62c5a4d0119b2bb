//! The order in which bodies are eliminated, and which blocks of the factor that fills.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Marks a slot that is not in the matrix.
pub const OUTSIDE: u32 = u32::MAX;

/// Bodies are eliminated by least degree, which leaves a chain, a tree or a hub with no fill. A body's *place* is its
/// turn. The places of a *part*, a set of bodies that joints connect, follow one another.
#[derive(Default)]
pub struct Pattern {
    /// By place.
    pub slots: Vec<u32>,
    /// By slot.
    pub place_of: Vec<u32>,
    /// The places of each part.
    pub parts: Vec<Range<usize>>,
    /// Where each place's entries start in `later`, and where the last's end.
    starts: Vec<usize>,
    /// For each block beside the diagonal, the later of its two places. They rise within an earlier one.
    pub later: Vec<u32>,
    /// By slot. A body's list stops changing once it is eliminated.
    neighbours: Vec<Vec<u32>>,
    queue: BinaryHeap<Reverse<(usize, u32)>>,
    /// The last body of its part, its turn among all, and its slot.
    turns: Vec<[u32; 3]>,
}

impl Pattern {
    /// `joints` are pairs of slots, of which only those in `movable` take part.
    pub fn analyse(&mut self, movable: Range<usize>, joints: impl Iterator<Item = [usize; 2]>) {
        self.neighbours.resize_with(self.neighbours.len().max(movable.end), Vec::new);
        self.neighbours[..movable.end].iter_mut().for_each(Vec::clear);
        self.place_of.clear();
        self.place_of.resize(movable.end, OUTSIDE);
        for [a, b] in joints.flat_map(|[a, b]| [[a, b], [b, a]]).filter(|pair| movable.contains(&pair[0])) {
            self.place_of[a] = 0;
            self.neighbours[a].extend(movable.contains(&b).then_some(b as u32));
        }
        for slot in movable.filter(|&slot| self.place_of[slot] != OUTSIDE) {
            self.neighbours[slot].sort_unstable();
            self.neighbours[slot].dedup();
            self.queue.push(Reverse((self.neighbours[slot].len(), slot as u32)));
        }
        self.eliminate();
        self.number();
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

    /// The block between two places that are coupled.
    pub fn block(&self, earlier: u32, later: u32) -> usize {
        let blocks = self.blocks_of(earlier as usize);
        blocks.start + self.later[blocks].partition_point(|&place| place < later)
    }

    fn eliminate(&mut self) {
        self.turns.clear();
        while let Some(Reverse((degree, slot))) = self.queue.pop() {
            if self.place_of[slot as usize] == OUTSIDE || degree != self.neighbours[slot as usize].len() {
                continue;
            }
            self.place_of[slot as usize] = OUTSIDE;
            self.turns.push([slot, self.turns.len() as u32, slot]);
            // Eliminating a body couples all its neighbours to one another.
            let own = std::mem::take(&mut self.neighbours[slot as usize]);
            for &neighbour in &own {
                let theirs = &mut self.neighbours[neighbour as usize];
                theirs.binary_search(&slot).into_iter().for_each(|at| _ = theirs.remove(at));
                for &other in own.iter().filter(|&&other| other != neighbour) {
                    theirs.binary_search(&other).err().into_iter().for_each(|at| theirs.insert(at, other));
                }
                self.queue.push(Reverse((theirs.len(), neighbour)));
            }
            self.neighbours[slot as usize] = own;
        }
    }

    fn number(&mut self) {
        for [last, _, slot] in self.turns.iter_mut().rev() {
            *last = self.neighbours[*slot as usize].first().map_or(*slot, |&later| self.place_of[later as usize]);
            self.place_of[*slot as usize] = *last;
        }
        self.turns.sort_unstable();
        self.slots.clear();
        self.parts.clear();
        for part in self.turns.chunk_by(|a, b| a[0] == b[0]) {
            self.parts.push(self.slots.len()..self.slots.len() + part.len());
            self.slots.extend(part.iter().map(|turn| turn[2]));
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
