//! A sparse `Uᵀ D U` factorisation, of a matrix with a 6 × 6 block for each body and each coupled pair.

use std::ops::Range;

use super::pattern::Pattern;

/// Six numbers and two zeros, which fill whole registers.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(64))]
pub struct Six(pub [f64; 8]);

/// By rows.
pub type Block = [Six; 6];

impl Six {
    #[inline(always)]
    pub fn of([x, y, z]: [f32; 3], [a, b, c]: [f32; 3]) -> Self {
        Self([x.into(), y.into(), z.into(), a.into(), b.into(), c.into(), 0.0, 0.0])
    }

    /// `self + other · scale`.
    #[inline(always)]
    pub fn plus(mut self, other: &Self, scale: f64) -> Self {
        for index in 0..8 {
            self.0[index] += other.0[index] * scale;
        }
        self
    }

    #[inline(always)]
    pub fn scaled(mut self, scale: f64) -> Self {
        for index in 0..8 {
            self.0[index] *= scale;
        }
        self
    }

    #[inline(always)]
    pub fn dot(&self, Self(b): &Self) -> f64 {
        let a = &self.0;
        (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
    }
}

/// `to += left · rightᵀ`.
#[inline(always)]
pub fn add_outer(to: &mut Block, left: &Six, right: &Six) {
    for row in 0..6 {
        to[row] = to[row].plus(right, left.0[row]);
    }
}

/// The matrix, and in its place the factor.
#[derive(Default)]
pub struct Factor {
    /// By place.
    pub diagonal: Vec<Block>,
    /// In the pattern's order. The rows are the earlier place's.
    pub beside: Vec<Block>,
    inverse_pivots: Vec<[f64; 6]>,
}

impl Factor {
    pub fn fit(&mut self, pattern: &Pattern) {
        self.diagonal.resize(pattern.slots.len(), Block::default());
        self.inverse_pivots.resize(pattern.slots.len(), [0.0; 6]);
        self.beside.resize(pattern.later.len(), Block::default());
    }

    /// Factors one part. A direction whose pivot is not positive is left out, and its answer is zero.
    #[inline(always)]
    pub fn factor(&mut self, pattern: &Pattern, part: Range<usize>) {
        for place in part {
            let (own, mut inverses) = (&mut self.diagonal[place], [0.0; 6]);
            for pivot in 0..6 {
                inverses[pivot] = if own[pivot].0[pivot] > 0.0 { own[pivot].0[pivot].recip() } else { 0.0 };
                let whole = own[pivot];
                own[pivot] = whole.scaled(inverses[pivot]);
                for row in pivot + 1..6 {
                    own[row] = own[row].plus(&whole, -own[pivot].0[row]);
                }
            }
            self.inverse_pivots[place] = inverses;
            let blocks = pattern.blocks_of(place);
            for block in &mut self.beside[blocks.clone()] {
                for pivot in 0..5 {
                    for row in pivot + 1..6 {
                        block[row] = block[row].plus(&block[pivot], -own[pivot].0[row]);
                    }
                }
            }
            for index in blocks.clone() {
                let (whole, target) = (self.beside[index], pattern.later[index] as usize);
                let mut scaled = whole;
                for pivot in 0..6 {
                    scaled[pivot] = whole[pivot].scaled(inverses[pivot]);
                }
                take_product(&mut self.diagonal[target], &scaled, &whole);
                // The rest of this place's neighbours are all among the target's, in the same order.
                let (done, rest) = self.beside.split_at_mut(blocks.end);
                let mut to = pattern.blocks_of(target).start;
                for from in index + 1..blocks.end {
                    while pattern.later[to] != pattern.later[from] {
                        to += 1;
                    }
                    take_product(&mut rest[to - blocks.end], &scaled, &done[from]);
                }
                done[index] = scaled;
            }
        }
    }

    /// Replaces one part of the right-hand side, which is by place, with the solution.
    #[inline(always)]
    pub fn solve(&self, pattern: &Pattern, part: Range<usize>, vector: &mut [Six]) {
        for place in part.clone() {
            let (own, mut value) = (&self.diagonal[place], vector[place]);
            for pivot in 0..5 {
                for row in pivot + 1..6 {
                    value.0[row] -= own[pivot].0[row] * value.0[pivot];
                }
            }
            for index in pattern.blocks_of(place) {
                let target = &mut vector[pattern.later[index] as usize];
                for pivot in 0..6 {
                    *target = target.plus(&self.beside[index][pivot], -value.0[pivot]);
                }
            }
            for pivot in 0..6 {
                vector[place].0[pivot] = value.0[pivot] * self.inverse_pivots[place][pivot];
            }
        }
        for place in part.rev() {
            let (own, mut value) = (&self.diagonal[place], vector[place]);
            for index in pattern.blocks_of(place) {
                for pivot in 0..6 {
                    value.0[pivot] -= self.beside[index][pivot].dot(&vector[pattern.later[index] as usize]);
                }
            }
            for row in (1..6).rev() {
                for pivot in 0..row {
                    value.0[pivot] -= own[pivot].0[row] * value.0[row];
                }
            }
            vector[place] = value;
        }
    }
}

/// `from −= leftᵀ · right`.
#[inline(always)]
fn take_product(from: &mut Block, left: &Block, right: &Block) {
    for row in 0..6 {
        let mut sum = from[row];
        for inner in 0..6 {
            sum = sum.plus(&right[inner], -left[inner].0[row]);
        }
        from[row] = sum;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solves_two_rings_whose_elimination_fills_in() {
        let joints: Vec<_> = (0..14).map(|body| [1 + body, 1 + (body + 2) % 14]).collect();
        let (mut pattern, mut factor) = (Pattern::default(), Factor::default());
        pattern.analyse(1..15, joints.iter().copied());
        factor.fit(&pattern);
        assert_eq!(pattern.parts, [0..7, 7..14]);

        let six =
            |seed: usize| Six(std::array::from_fn(|i| if i < 6 { ((seed + i) * 7 % 11) as f64 - 5.0 } else { 0.0 }));
        let answer: Vec<_> = (0..14).map(six).collect();
        let mut vector = answer.clone();
        factor.diagonal.iter_mut().for_each(|block| (0..6).for_each(|row| block[row].0[row] = 1.0));
        for (index, joint) in joints.iter().enumerate() {
            let [a, b] = joint.map(|slot| pattern.place_of[slot]);
            let (places, row) = ([a.min(b) as usize, a.max(b) as usize], [six(3 * index), six(5 * index + 1)]);
            let speed = row[0].dot(&answer[places[0]]) + row[1].dot(&answer[places[1]]);
            for (place, part) in places.into_iter().zip(&row) {
                add_outer(&mut factor.diagonal[place], part, part);
                vector[place] = vector[place].plus(part, speed);
            }
            add_outer(&mut factor.beside[pattern.block(a.min(b), a.max(b))], &row[0], &row[1]);
        }
        for part in pattern.parts.clone() {
            factor.factor(&pattern, part.clone());
            factor.solve(&pattern, part, &mut vector);
        }
        let misses = vector.iter().zip(&answer).map(|(got, want)| got.plus(want, -1.0));
        assert!(misses.map(|miss| miss.dot(&miss)).sum::<f64>() < 1e-20);
    }
}
