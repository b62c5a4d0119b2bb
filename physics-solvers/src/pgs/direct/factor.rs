//! A sparse `Uᵀ D U` factorisation, of a matrix with a 6 × 6 block for each body and each coupled pair.

use std::ops::Range;

use super::linear::SPARES;
use super::pattern::Pattern;
use super::six::{Block, Six, add_outer, for_each_of_six, load_block, store_block};
use crate::blocks::prelude::Token;

/// A symmetric matrix of blocks.
#[derive(Default)]
pub struct Matrix {
    /// By place. Only their upper triangles are in use.
    pub diagonal: Vec<Block>,
    /// In the pattern's order. The rows are the earlier place's.
    pub beside: Vec<Block>,
}

impl Matrix {
    pub fn fit(&mut self, pattern: &Pattern) {
        self.diagonal.resize(pattern.slots.len() + SPARES, Block::default());
        self.beside.resize(pattern.later.len() + SPARES, Block::default());
    }

    /// Adds the blocks of a run of places to a list.
    pub fn save(&self, pattern: &Pattern, places: Range<usize>, to: &mut Vec<Block>) {
        to.extend_from_slice(&self.diagonal[places.clone()]);
        to.extend_from_slice(&self.beside[pattern.blocks_of_all(places)]);
    }

    /// Takes them back from the start of a list.
    pub fn restore(&mut self, pattern: &Pattern, places: Range<usize>, from: &[Block]) {
        let (blocks, (diagonal, beside)) = (pattern.blocks_of_all(places.clone()), from.split_at(places.len()));
        self.diagonal[places].copy_from_slice(diagonal);
        self.beside[blocks.clone()].copy_from_slice(&beside[..blocks.len()]);
    }
}

/// The matrix, and in its place the factor, whose entries are negated.
#[derive(Default)]
pub struct Factor {
    pub matrix: Matrix,
    inverse_pivots: Vec<Six>,
    /// A block before it is divided by its pivots.
    whole: Block,
}

impl Factor {
    pub fn fit(&mut self, pattern: &Pattern) {
        self.matrix.fit(pattern);
        self.inverse_pivots.resize(pattern.slots.len(), Six::default());
    }

    /// Eliminates a run of places. A direction whose pivot is not positive is left out, and its answer is zero.
    #[inline(never)]
    pub fn factor<S: Token>(&mut self, token: S, pattern: &Pattern, part: Range<usize>) {
        token.vectorize(
            #[inline(always)]
            || {
                // Each pivot waits for a division by the last. Those of places that do not depend on one another overlap.
                let mut rest = part;
                while !rest.is_empty() {
                    let run = pattern.independent_run(rest.clone());
                    for place in run.clone() {
                        self.factor_diagonal(token, place);
                    }
                    for place in run.clone() {
                        self.eliminate(token, pattern, place);
                    }
                    rest.start = run.end;
                }
            },
        );
    }

    #[inline(always)]
    fn factor_diagonal<S: Token>(&mut self, token: S, place: usize) {
        let (own, inverses) = (&mut self.matrix.diagonal[place], &mut self.inverse_pivots[place]);
        let mut rows = load_block(token, own);
        for_each_of_six!(pivot => {
            let mut whole = Six::default();
            whole.store(rows[pivot]);
            inverses.0[pivot] = if whole.0[pivot] > 0.0 { whole.0[pivot].recip() } else { 0.0 };
            let scaled = rows[pivot] * -inverses.0[pivot];
            own[pivot].store(scaled);
            for row in pivot + 1..6 {
                rows[row] = rows[row].plus_from(row, scaled * whole.0[row]);
            }
        });
    }

    /// Takes a place, whose own block has been factored, out of those after it.
    #[inline(always)]
    fn eliminate<S: Token>(&mut self, token: S, pattern: &Pattern, place: usize) {
        let (Matrix { diagonal, beside }, inverses) = (&mut self.matrix, &self.inverse_pivots[place]);
        let ((earlier, later), blocks) = (diagonal.split_at_mut(place + 1), pattern.blocks_of(place));
        let own = &earlier[place];
        let (done, rest) = beside.split_at_mut(blocks.end);
        for block in &mut done[blocks.clone()] {
            let mut rows = load_block(token, block);
            for_each_of_six!(pivot => for_each_of_six!(row => if row > pivot {
                rows[row] = rows[row] + rows[pivot] * own[pivot].0[row];
            }));
            store_block(block, rows);
        }
        for index in blocks.clone() {
            let (target, whole) = (pattern.later[index] as usize, &mut self.whole);
            for_each_of_six!(pivot => {
                let row = done[index][pivot].load(token);
                whole[pivot].store(row);
                done[index][pivot].store(row * -inverses.0[pivot]);
            });
            add_product(token, &mut later[target - place - 1], &done[index], whole, true);
            // The rest of this place's neighbours are all among the target's, in the same order.
            let mut to = pattern.blocks_of(target).start;
            for from in index + 1..blocks.end {
                while pattern.later[to] != pattern.later[from] {
                    to += 1;
                }
                add_product(token, &mut rest[to - blocks.end], &done[index], &done[from], false);
            }
        }
    }

    /// Replaces one part of the right-hand side, which is by place, with the solution.
    #[inline(always)]
    pub fn solve<S: Token>(&self, token: S, pattern: &Pattern, part: Range<usize>, vector: &mut [Six]) {
        self.forward(token, pattern, part.clone(), vector);
        self.backward(token, pattern, part, vector);
    }

    /// Forward substitution over a run of places, and the division by their pivots.
    #[inline(never)]
    pub fn forward<S: Token>(&self, token: S, pattern: &Pattern, places: Range<usize>, vector: &mut [Six]) {
        let Matrix { diagonal, beside } = &self.matrix;
        let pivots = diagonal[places.clone()].iter().zip(&self.inverse_pivots[places.clone()]);
        token.vectorize(
            #[inline(always)]
            || {
                for (place, (own, inverses)) in places.zip(pivots) {
                    let (mut value, blocks) = (vector[place].0, pattern.blocks_of(place));
                    for_each_of_six!(pivot => for_each_of_six!(row => if row > pivot {
                        value[row] += own[pivot].0[row] * value[pivot];
                    }));
                    for_each_of_six!(pivot => vector[place].0[pivot] = value[pivot] * inverses.0[pivot]);
                    for (block, &later) in beside[blocks.clone()].iter().zip(&pattern.later[blocks]) {
                        // Two sums, so that neither waits for the other.
                        let [a, b, c, d, e, f] = load_block(token, block);
                        let (even, odd) =
                            (a * value[0] + c * value[2] + e * value[4], b * value[1] + d * value[3] + f * value[5]);
                        vector[later as usize].add(even + odd);
                    }
                }
            },
        );
    }

    /// Back substitution over a run of places, once those after it have their answers.
    #[inline(never)]
    pub fn backward<S: Token>(&self, token: S, pattern: &Pattern, places: Range<usize>, vector: &mut [Six]) {
        let Matrix { diagonal, beside } = &self.matrix;
        token.vectorize(
            #[inline(always)]
            || {
                for (place, own) in places.clone().zip(&diagonal[places]).rev() {
                    let (mut value, blocks) = (vector[place].0, pattern.blocks_of(place));
                    for (block, &later) in beside[blocks.clone()].iter().zip(&pattern.later[blocks]) {
                        let later = vector[later as usize].load(token);
                        for_each_of_six!(pivot => value[pivot] += block[pivot].load(token).times(later).sum());
                    }
                    for_each_of_six!(turn => for_each_of_six!(pivot => if pivot < 5 - turn {
                        value[pivot] += own[pivot].0[5 - turn] * value[5 - turn];
                    }));
                    vector[place].store(Six(value).load(token));
                }
            },
        );
    }
}

/// `to += leftᵀ · right`.
#[inline(always)]
fn add_product<S: Token>(token: S, to: &mut Block, left: &Block, right: &Block, upper: bool) {
    let mut sums = load_block(token, to);
    for inner in 0..6 {
        add_outer(&mut sums, &left[inner], right[inner].load(token), upper);
    }
    store_block(to, sums);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blocks::prelude::in_lanes;

    #[test]
    fn solves_two_rings_whose_elimination_fills_in() {
        let joints: Vec<_> = (0..14).map(|body| [1 + body, 1 + (body + 2) % 14]).collect();
        let (mut pattern, mut factor) = (Pattern::default(), Factor::default());
        pattern.analyse(1..15, joints.iter().copied(), &mut [false; 15]);
        factor.fit(&pattern);
        assert_eq!(pattern.parts, [[0, 7, 7], [7, 14, 14]]);

        let six = |seed: usize| Six(std::array::from_fn(|i| ((seed + i) * 7 % 11) as f64 - 5.0));
        let answer: Vec<_> = (0..14).map(six).collect();
        let (mut vector, Matrix { diagonal, beside }) = (answer.clone(), &mut factor.matrix);
        diagonal.iter_mut().for_each(|block| (0..6).for_each(|row| block[row].0[row] = 1.0));
        let add = |to: &mut Block, left: &Six, right: &Six| {
            (0..36).for_each(|i| to[i / 6].0[i % 6] += left.0[i / 6] * right.0[i % 6])
        };
        for (index, joint) in joints.iter().enumerate() {
            let [a, b] = joint.map(|slot| pattern.place_of[slot]);
            let (places, row) = ([a.min(b) as usize, a.max(b) as usize], [six(3 * index), six(5 * index + 1)]);
            let speed: f64 = (0..12).map(|i| row[i / 6].0[i % 6] * answer[places[i / 6]].0[i % 6]).sum();
            for (place, part) in places.into_iter().zip(&row) {
                add(&mut diagonal[place], part, part);
                (0..6).for_each(|i| vector[place].0[i] += part.0[i] * speed);
            }
            add(&mut beside[pattern.block(a.min(b), a.max(b))], &row[0], &row[1]);
        }
        in_lanes!(crate::Simd::Baseline, token => for &[start, _, end] in &pattern.parts {
            factor.factor(token, &pattern, start..end);
            factor.solve(token, &pattern, start..end, &mut vector);
        });
        assert!(vector.iter().zip(&answer).all(|(got, want)| (0..6).all(|i| (got.0[i] - want.0[i]).abs() < 1e-11)));
    }
}
