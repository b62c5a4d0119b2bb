//! Which constraints meet at each vertex, and a colouring of the vertices in which no two of a colour share one.
//!
//! A *vertex* is a rigid body or a particle that can move. A body's number is its slot, and the particles follow.

use physics_solvers::blocks::{BLOCK, Layouts};

use crate::ends::{ANCHORS, Colours, End, PALETTE, Place};

/// The colour of a vertex that has no constraint.
const UNCOLOURED: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Incidence {
    vertex: u32,
    constraint: u32,
    place: Place,
}

/// The end of a constraint whose impulses need not sum to zero over its vertices.
pub struct Anchor {
    pub vertex: u32,
    pub place: Place,
    /// How many vertices the constraint has.
    pub ends: u32,
}

#[derive(Default)]
pub struct Graph {
    /// The number of the particle in slot 0.
    pub first_particle: usize,
    /// By vertex: where its `places` start. One more entry ends the last.
    pub starts: Vec<u32>,
    pub places: Vec<Place>,
    /// By vertex.
    pub colours: Vec<u32>,
    /// How many colours there are.
    pub colour_count: usize,
    pub anchors: Vec<Anchor>,
    /// By vertex.
    is_movable: Vec<bool>,
    /// In the order of the constraints.
    incidences: Vec<Incidence>,
    /// The constraint of each of `places`.
    constraints: Vec<u32>,
    /// By constraint: the colours that its vertices have.
    taken: Vec<Colours>,
}

impl Graph {
    /// Starts again, with the vertices of `layouts` and no constraint.
    pub fn reset(&mut self, Layouts { bodies, particles, .. }: &Layouts) {
        self.first_particle = bodies.movable.end;
        self.is_movable.clear();
        self.is_movable.extend((0..bodies.movable.end).map(|slot| bodies.movable.contains(&slot)));
        if !particles.is_empty() {
            self.is_movable.extend(particles.velocity.iter().map(|[record]| record[3] > 0.0));
        }
        self.incidences.clear();
        self.anchors.clear();
        self.taken.clear();
    }

    /// Adds a constraint that writes to `lane` of the ends from `first_end` on, of which each names a body or a particle
    /// or is unused. It `is_internal` if its impulses on all of those sum to zero.
    #[inline]
    pub fn add(
        &mut self,
        named: impl IntoIterator<Item = Option<usize>>,
        is_internal: bool,
        first_end: usize,
        lane: usize,
    ) {
        let (constraint, first, mut is_anchor) = (self.taken.len() as u32, self.incidences.len(), !is_internal);
        self.taken.push(0);
        for (end, vertex) in (first_end..).zip(named) {
            match vertex {
                Some(vertex) if self.is_movable[vertex] => {
                    let place = (end * BLOCK + lane) as Place;
                    self.incidences.push(Incidence { vertex: vertex as u32, constraint, place });
                }
                _ => is_anchor |= vertex.is_some(),
            }
        }
        if is_anchor {
            let own = &self.incidences[first..];
            let ends = own.len() as u32;
            self.anchors.extend(own.iter().map(|&Incidence { vertex, place, .. }| Anchor { vertex, place, ends }));
        }
    }

    /// How many constraints a body or a particle has, unless it cannot move.
    #[inline]
    pub fn degree(&self, vertex: usize) -> Option<u32> {
        self.is_movable[vertex].then(|| self.starts[vertex + 1] - self.starts[vertex])
    }

    /// The vertices that have constraints.
    pub fn vertices(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.colours).filter(|&(_, &colour)| colour != UNCOLOURED).map(|(vertex, _)| vertex)
    }

    /// Pairs of vertices that share a constraint: enough of them to connect each island.
    pub fn neighbours(&self) -> impl Iterator<Item = [u32; 2]> {
        let pairs = self.incidences.windows(2).filter(|pair| pair[0].constraint == pair[1].constraint);
        pairs.map(|pair| [pair[0].vertex, pair[1].vertex])
    }

    /// Colours the vertices once all constraints are added, and tells the `ends` their colours.
    pub fn finish(&mut self, ends: &mut [End]) {
        self.sort();
        self.colour();
        ends.iter_mut().for_each(|end| end.colours = 0);
        for &Incidence { vertex, place, .. } in &self.incidences {
            ends[place as usize / BLOCK].colours |= bit(self.colours[vertex as usize] as usize);
        }
        self.anchors.iter().for_each(|anchor| ends[anchor.place as usize / BLOCK].colours |= ANCHORS);
    }

    /// Lists the incidences by vertex, with a counting sort.
    fn sort(&mut self) {
        self.starts.clear();
        self.starts.resize(self.is_movable.len() + 1, 0);
        self.incidences.iter().for_each(|incidence| self.starts[incidence.vertex as usize] += 1);
        (1..self.starts.len()).for_each(|vertex| self.starts[vertex] += self.starts[vertex - 1]);
        self.places.resize(self.incidences.len(), 0);
        self.constraints.resize(self.incidences.len(), 0);
        for &Incidence { vertex, constraint, place } in self.incidences.iter().rev() {
            let start = &mut self.starts[vertex as usize];
            *start -= 1;
            (self.places[*start as usize], self.constraints[*start as usize]) = (place, constraint);
        }
    }

    /// Gives each vertex in turn the first colour that its neighbours leave, a palette at a time. So a colour depends
    /// only on the vertex's own island.
    fn colour(&mut self) {
        self.colours.clear();
        self.colours.resize(self.is_movable.len(), UNCOLOURED);
        self.colour_count = 0;
        for first in (0..).step_by(PALETTE as usize) {
            let mut is_done = true;
            for (colour, range) in self.colours.iter_mut().zip(self.starts.windows(2)) {
                let constraints = &self.constraints[range[0] as usize..range[1] as usize];
                if *colour == UNCOLOURED && !constraints.is_empty() {
                    let free = !constraints.iter().fold(ANCHORS, |any, &it| any | self.taken[it as usize]);
                    if free == 0 {
                        is_done = false;
                        continue;
                    }
                    *colour = first + free.trailing_zeros();
                    constraints.iter().for_each(|&it| self.taken[it as usize] |= bit(*colour as usize));
                    self.colour_count = self.colour_count.max(*colour as usize + 1);
                }
            }
            if is_done {
                return;
            }
            self.taken.fill(0);
        }
    }
}

/// The set that holds one colour.
#[inline]
pub fn bit(colour: usize) -> Colours {
    1 << (colour % PALETTE as usize)
}
