//! The matrix of each set of bodies that joints and contacts connect. Each is solved alone, so it gets the same bits in any batch.

use std::ops::Range;

use super::Direct;
use super::factor::Matrix;
use super::rows::{Constraint, Row};
use super::six::{Block, Loaded, Six, add_outer, load_block, store_block};
use crate::Vector;
use crate::blocks::SolverBodies;
use crate::blocks::prelude::Token;

#[derive(Clone, Default)]
pub struct Part {
    pub places: Range<usize>,
    /// The first of the places whose factor depends on the bounded rows.
    pub tail: usize,
    /// Those that have bounded rows, and these rows.
    pub constraints: Range<usize>,
    pub rows: Range<usize>,
    /// Of all its bodies, in kg.
    pub mass: f32,
    /// Whether its joints close a loop, by way of the fixed frame, of locked axes or of neither.
    pub looped: bool,
    /// The share of its own inverse mass by which each row yields.
    pub least_cfm: f32,
    pub has_patches: bool,
    /// Whether it can travel as a whole with no strain on a joint, and the impulse of its dampers that is yet to be taken back.
    pub is_loose: bool,
    pub dragged: Vector,
    /// Where its tail is saved, once it has been factored.
    pub saved: Option<usize>,
    /// The size of what a correction would put right, and whether it gets that correction.
    pub measure: f32,
    pub is_chosen: bool,
}

/// A constraint's terms in the matrix: on its earlier body, between the two, and on its later one.
pub type Products = [Block; 3];

impl Direct {
    /// Makes the matrix that of the masses and the linear rows.
    #[inline(always)]
    pub(super) fn assemble<S: Token>(&mut self, token: S, bodies: &SolverBodies) {
        let matrix = &mut self.factor.matrix;
        for ((block, body), &slot) in matrix.diagonal.iter_mut().zip(&self.bodies).zip(&self.pattern.slots) {
            body.write_mass(block, bodies.mass[slot as usize]);
        }
        matrix.beside.fill(Block::default());
        self.linear.assemble(token, matrix);
        self.tails.clear();
        self.parts.iter_mut().for_each(|part| part.saved = None);
    }

    /// Adds a part's bounded rows to that, at their next weights, and factors the sum.
    #[inline(never)]
    pub(super) fn factor_part<S: Token>(&mut self, token: S, index: usize) {
        let part = &mut self.parts[index];
        let (tail, numbers) = (part.tail..part.places.end, part.constraints.clone());
        if let Some(saved) = part.saved {
            self.factor.matrix.restore(&self.pattern, tail.clone(), &self.tails[saved..]);
        } else {
            self.factor.factor(token, &self.pattern, part.places.start..part.tail);
            part.saved = Some(self.tails.len());
            self.factor.matrix.save(&self.pattern, tail.clone(), &mut self.tails);
        }
        token.vectorize(
            #[inline(always)]
            || {
                for (constraint, products) in
                    self.constraints[numbers.clone()].iter_mut().zip(&mut self.products[numbers])
                {
                    let rows = &mut self.rows[constraint.rows.clone()];
                    constraint.add_to(token, &mut self.factor.matrix, rows, products);
                }
            },
        );
        self.factor.factor(token, &self.pattern, tail);
    }
}

impl Row {
    /// `J v`.
    #[inline(always)]
    pub fn speed<S: Token>(&self, token: S, [first, second]: [Loaded<S>; 2]) -> f64 {
        (self.jacobian[0].load(token).times(first) + self.jacobian[1].load(token).times(second)).sum()
    }
}

impl Constraint {
    /// What a list by place has for its two bodies, with zero for one that cannot move.
    #[inline(always)]
    pub fn ends_of<S: Token>(&self, token: S, by_place: &[Six]) -> [Loaded<S>; 2] {
        let at = |side: usize| by_place.get(self.places[side] as usize).unwrap_or(&Six([0.0; 6]));
        [at(0).load(token), at(1).load(token)]
    }

    /// Adds an `impulse` along each of its rows to its bodies' `sums`.
    #[inline(always)]
    pub fn push<S: Token>(&self, token: S, rows: &[Row], sums: &mut [Six], impulse: impl Fn(&Row) -> f64) {
        let mut both = [Loaded::zero(token); 2];
        for row in rows {
            let impulse = impulse(row);
            both = [both[0] + row.jacobian[0].load(token) * impulse, both[1] + row.jacobian[1].load(token) * impulse];
        }
        for side in 0..2 {
            if let Some(sum) = sums.get_mut(self.places[side] as usize) {
                sum.add(both[side]);
            }
        }
    }

    /// Adds `w Jᵀ J` of its rows, at their next weights. A patch's rows last for the step, so its `products` often do too.
    #[inline(always)]
    fn add_to<S: Token>(&mut self, token: S, matrix: &mut Matrix, rows: &mut [Row], products: &mut Products) {
        let (mut any, mut is_new) = (false, !self.is_patch || self.friction.slide != self.friction.next_slide);
        self.friction.slide = self.friction.next_slide;
        for row in rows.iter_mut() {
            (any, is_new) = (any | (row.next_weight > 0.0), is_new | (row.next_weight != row.factored));
            row.factored = row.next_weight;
        }
        if !any {
            return;
        }
        let earlier = usize::from(self.places[1] < self.places[0]);
        if is_new {
            let slide = match rows.last_chunk() {
                Some(friction) if self.friction.slides() => Some(self.friction.row_of_slide(token, friction)),
                _ => None,
            };
            for end in 0..1 + usize::from(self.beside.is_some()) {
                store_block(&mut products[2 * end], product(token, rows, &slide, [earlier ^ end; 2], true));
            }
            if self.beside.is_some() {
                store_block(&mut products[1], product(token, rows, &slide, [earlier, 1 - earlier], false));
            }
        }
        add_block(token, &mut matrix.diagonal[self.places[earlier] as usize], &products[0]);
        if let Some(block) = self.beside {
            add_block(token, &mut matrix.beside[block], &products[1]);
            add_block(token, &mut matrix.diagonal[self.places[1 - earlier] as usize], &products[2]);
        }
    }
}

#[inline(always)]
fn product<S: Token>(
    token: S,
    rows: &[Row],
    one_more: &Option<Row>,
    [left, right]: [usize; 2],
    upper: bool,
) -> [Loaded<S>; 6] {
    let mut sums = [Loaded::zero(token); 6];
    for row in rows.iter().chain(one_more) {
        if row.factored != 0.0 {
            add_outer(&mut sums, &row.jacobian[left], row.jacobian[right].load(token) * row.factored, upper);
        }
    }
    sums
}

#[inline(always)]
fn add_block<S: Token>(token: S, to: &mut Block, from: &Block) {
    for (to, row) in to.iter_mut().zip(load_block(token, from)) {
        to.add(row);
    }
}
