//! Solving one set of bodies that joints and contacts connect. Each is solved alone, so it gets the same bits in any batch.

use std::ops::Range;

use super::Direct;
use super::factor::Matrix;
use super::rows::{Constraint, Row};
use super::six::{Block, Loaded, Six, add_outer, load_block, store_block};
use crate::blocks::prelude::Token;

#[derive(Clone)]
pub struct Part {
    pub places: Range<usize>,
    pub constraints: Range<usize>,
    pub rows: Range<usize>,
    /// Whether its joints close a loop, by way of the fixed frame or not.
    pub looped: bool,
    pub has_patches: bool,
    /// Where its constraints that have bounded rows are listed.
    pub bounded: Range<usize>,
    pub is_factored: bool,
}

impl Direct {
    /// Redundant rows never quite agree, and being so stiff they would fight over their rounding with great forces that
    /// cancel. This keeps the least impulses that have the same effect, unless the rows disagree by more than `noise` m/s.
    #[inline(always)]
    pub(super) fn relieve<S: Token>(&mut self, token: S, part: &Part, noise: f64) {
        let joints = &self.constraints[part.constraints.clone()];
        for joint in joints {
            let held = |row: &Row| if row.factored > 0.0 && row.rigid { row.impulse } else { 0.0 };
            joint.push(token, &self.rows[joint.rows.clone()], &mut self.changes, held);
        }
        self.factor.solve(token, &self.pattern, part.places.clone(), &mut self.changes);
        let mut disagreement = 0.0f64;
        for joint in joints {
            let changes = joint.ends_of(token, &self.changes);
            for row in &mut self.rows[joint.rows.clone()] {
                let speed = row.speed(token, changes);
                row.residual = if row.factored > 0.0 && row.rigid { row.impulse - speed * row.weight } else { 0.0 };
                disagreement = disagreement.max(row.residual.abs() / row.weight);
            }
        }
        let share = (2.0 - disagreement / noise).clamp(0.0, 1.0);
        // Compliant rows do not have quite the same effect, so the difference is taken back from the bodies.
        for place in part.places.clone() {
            self.velocities[self.pattern.slots[place] as usize].add(self.changes[place].take(token) * -share);
        }
        for row in self.rows[part.rows.clone()].iter_mut().filter(|row| row.factored > 0.0) {
            row.impulse = (row.impulse - row.residual * share).max(row.bounds[0]).min(row.bounds[1]);
        }
    }

    /// Puts the masses and the linear rows, at their next weights, into a matrix of their own.
    #[inline(always)]
    pub(super) fn assemble_linear<S: Token>(&mut self, token: S, part: &Part) {
        let matrix = if part.bounded.is_empty() { &mut self.factor.matrix } else { &mut self.linear };
        for place in part.places.clone() {
            store_block(&mut matrix.diagonal[place], load_block(token, &self.bodies[place].mass));
        }
        matrix.beside[self.pattern.blocks_of_all(part.places.clone())].fill(Block::default());
        for joint in self.constraints[part.constraints.clone()].iter().filter(|joint| !joint.is_patch) {
            joint.add_to(token, matrix, &mut self.rows[joint.linear()]);
        }
    }

    /// Adds the bounded rows to those, and factors the sum.
    #[inline(always)]
    pub(super) fn factor_part<S: Token>(&mut self, token: S, part: &Part) {
        if !part.bounded.is_empty() {
            self.factor.matrix.copy_part(&self.linear, &self.pattern, part.places.clone());
        }
        for &number in &self.bounded[part.bounded.clone()] {
            let constraint = &mut self.constraints[number as usize];
            constraint.friction.slide = constraint.friction.next_slide;
            constraint.add_to(token, &mut self.factor.matrix, &mut self.rows[constraint.bounded()]);
        }
        self.factor.factor(token, &self.pattern, part.places.clone());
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

    /// Adds an `impulse` along each of some of its rows to its bodies' `sums`.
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

    /// Adds `w Jᵀ J` of some of its rows, at their next weights.
    #[inline(always)]
    fn add_to<S: Token>(&self, token: S, Matrix { diagonal, beside }: &mut Matrix, rows: &mut [Row]) {
        let mut any = false;
        for row in rows.iter_mut() {
            (row.factored, any) = (row.next_weight, any | (row.next_weight > 0.0));
        }
        if !any {
            return;
        }
        let slide = match rows.last_chunk() {
            Some(friction) if self.friction.slides() => Some(self.friction.row_of_slide(token, friction)),
            _ => None,
        };
        let earlier = usize::from(self.places[1] < self.places[0]);
        add_products(token, &mut diagonal[self.places[earlier] as usize], rows, &slide, [earlier; 2]);
        if let Some(block) = self.beside {
            add_products(token, &mut beside[block], rows, &slide, [earlier, 1 - earlier]);
            add_products(token, &mut diagonal[self.places[1 - earlier] as usize], rows, &slide, [1 - earlier; 2]);
        }
    }
}

#[inline(always)]
fn add_products<S: Token>(token: S, to: &mut Block, rows: &[Row], one_more: &Option<Row>, [left, right]: [usize; 2]) {
    let mut sums = load_block(token, to);
    for row in rows.iter().chain(one_more) {
        if row.factored != 0.0 {
            add_outer(&mut sums, &row.jacobian[left], row.jacobian[right].load(token) * row.factored);
        }
    }
    store_block(to, sums);
}
