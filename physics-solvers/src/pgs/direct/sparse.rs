//! A sparse LDLᵀ factorisation, for a matrix whose rows come in groups that share their pattern.

use std::ops::Range;

/// `L` by columns, without its unit diagonal, and `D`. Rows are numbered in the order of elimination.
#[derive(Default)]
pub struct Factor {
    /// Where each column starts in `rows` and `values`, and where the last ends.
    starts: Vec<usize>,
    rows: Vec<u32>,
    values: Vec<f64>,
    inverse_pivots: Vec<f64>,
    /// The groups in the order of elimination.
    order: Vec<usize>,
    /// A row of bits for each group: those that it is coupled to, fill included.
    neighbours: Vec<u64>,
    first_rows: Vec<usize>,
}

impl Factor {
    /// Orders `groups` by least degree, which leaves a chain or a tree with no fill, and lays out `L`.
    pub fn analyse(&mut self, groups: usize, size: impl Fn(usize) -> usize, coupled: impl Fn(usize, usize) -> bool) {
        let words = groups.div_ceil(64);
        let of = |group: usize| group * words..(group + 1) * words;
        self.neighbours.clear();
        self.neighbours.resize(groups * words, 0);
        for (a, b) in (0..groups).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| coupled(a, b)) {
            self.neighbours[a * words + b / 64] |= 1 << (b % 64);
            self.neighbours[b * words + a / 64] |= 1 << (a % 64);
        }
        self.order.clear();
        self.order.extend(0..groups);
        self.first_rows.resize(groups, 0);
        let mut row = 0;
        for place in 0..groups {
            let degree = |group: usize| self.neighbours[of(group)].iter().map(|word| word.count_ones()).sum::<u32>();
            let best = (place..groups).min_by_key(|&other| degree(self.order[other])).unwrap_or(place);
            self.order.swap(place, best);
            let group = self.order[place];
            self.first_rows[group] = row;
            row += size(group);
            // Eliminating a group couples all its neighbours to one another.
            for &other in &self.order[place + 1..] {
                if self.neighbours[group * words + other / 64] >> (other % 64) & 1 == 1 {
                    (0..words).for_each(|word| {
                        self.neighbours[other * words + word] |= self.neighbours[group * words + word]
                    });
                    self.neighbours[other * words + other / 64] &= !(1 << (other % 64));
                    self.neighbours[other * words + group / 64] &= !(1 << (group % 64));
                }
            }
        }

        self.starts.clear();
        self.rows.clear();
        for (place, &group) in self.order.iter().enumerate() {
            let rows_of = |group: usize| self.first_rows[group] as u32..(self.first_rows[group] + size(group)) as u32;
            let is_neighbour = |&&other: &&usize| self.neighbours[group * words + other / 64] >> (other % 64) & 1 == 1;
            for column in rows_of(group) {
                self.starts.push(self.rows.len());
                self.rows.extend(column + 1..rows_of(group).end);
                self.rows.extend(self.order[place + 1..].iter().filter(is_neighbour).flat_map(|&other| rows_of(other)));
            }
        }
        self.starts.push(self.rows.len());
        self.values.resize(self.rows.len(), 0.0);
        self.inverse_pivots.resize(row, 0.0);
    }

    /// The groups, in the order in which their rows are numbered.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// Factors the matrix with these entries. A row whose diagonal is zero is left out, and its answer is zero.
    pub fn factor(&mut self, entry: impl Fn(usize, usize) -> f64) {
        let count = self.inverse_pivots.len();
        for column in 0..count {
            self.inverse_pivots[column] = entry(column, column);
            self.column(column).for_each(|at| self.values[at] = entry(self.rows[at] as usize, column));
        }
        for column in 0..count {
            let (pivot, entries) = (self.inverse_pivots[column], self.column(column));
            let inverse = if pivot > 0.0 { pivot.recip() } else { 0.0 };
            self.inverse_pivots[column] = inverse;
            for at in entries.clone() {
                let (target, factor) = (self.rows[at] as usize, self.values[at] * inverse);
                self.inverse_pivots[target] -= factor * self.values[at];
                // The rest of this column's rows are all among the target's, in the same order.
                let mut to = self.starts[target];
                for from in at + 1..entries.end {
                    while self.rows[to] != self.rows[from] {
                        to += 1;
                    }
                    self.values[to] -= factor * self.values[from];
                }
                self.values[at] = factor;
            }
        }
    }

    /// Replaces the right-hand side by the solution.
    pub fn solve(&self, vector: &mut [f64]) {
        for column in 0..vector.len() {
            let value = vector[column];
            self.column(column).for_each(|at| vector[self.rows[at] as usize] -= self.values[at] * value);
        }
        for column in (0..vector.len()).rev() {
            let later: f64 = self.column(column).map(|at| self.values[at] * vector[self.rows[at] as usize]).sum();
            vector[column] = vector[column] * self.inverse_pivots[column] - later;
        }
    }

    fn column(&self, column: usize) -> Range<usize> {
        self.starts[column]..self.starts[column + 1]
    }
}

#[cfg(test)]
mod tests {
    use super::Factor;

    #[test]
    fn solves_a_ring_whose_elimination_fills_in() {
        let (groups, size) = (7, 2);
        let coupled = |a: usize, b: usize| (a + 1) % groups == b || (b + 1) % groups == a;
        let mut factor = Factor::default();
        factor.analyse(groups, |_| size, coupled);
        let group_of: Vec<usize> = factor.order().iter().flat_map(|&group| [group; 2]).collect();
        let entry = |i: usize, j: usize| match (group_of[i], group_of[j]) {
            _ if i == j => 6.0,
            (a, b) if a == b || coupled(a, b) => -1.0,
            _ => 0.0,
        };
        factor.factor(entry);
        let answer: Vec<f64> = (0..groups * size).map(|i| i as f64 - 3.0).collect();
        let mut vector: Vec<f64> =
            (0..answer.len()).map(|i| (0..answer.len()).map(|j| entry(i, j) * answer[j]).sum()).collect();
        factor.solve(&mut vector);
        assert!(vector.iter().zip(&answer).all(|(got, want)| (got - want).abs() < 1e-12));
    }
}
