//! Finding which rows of a part are on their bounds, by Newton's method with a line search, as MuJoCo does.
//!
//! At velocities `v`, a row that held `λ₀` wants the impulse `λ(v) = clamp(λ₀ − w (J v + b + c λ₀))`, with its weight `w`,
//! bias `b` and compliance `c`. The bodies have had the impulses `μ`. The answer has `μ = λ(v)`, and is the minimum of a
//! convex function whose gradient is `Jᵀ (μ − λ(v))`. Every step keeps `μ` and `v` in agreement, so momentum is kept
//! wherever the search is cut off.

use super::Direct;
use super::contact::FRICTION_ROWS;
use super::part::Part;
use super::rows::{Constraint, Row, larger, lesser};
use super::six::Six;
use crate::blocks::prelude::Token;

/// This many steps are taken whole, and may move any number of rows on or off their bounds.
const WHOLE_STEPS: usize = 3;
/// After the usual steps the search goes on only while a row is past its bound by this share of its part's largest impulse.
/// To clamp that row would leave forces that cancel out of balance, and the next substep would begin with a blow.
const USUAL_STEPS: usize = 8;
const MOST_STEPS: usize = 40;
const GROSS: f64 = 0.005;
/// A row that lacks this much speed is as good as met, in m/s or rad/s.
const NOTICEABLE: f64 = 2e-3;
/// A row may be past its bound by this share of the largest impulse in its constraint.
const EXCESS: f64 = 0.02;

impl Row {
    /// `λ(v)` before it is clamped.
    #[inline(always)]
    pub fn wanted(&self) -> f64 {
        self.held - self.weight * self.residual
    }

    #[inline(always)]
    pub fn clamped(&self, impulse: f64) -> f64 {
        lesser(larger(impulse, self.bounds[0]), self.bounds[1])
    }
}

impl Constraint {
    /// The rows that have bounds of their own, and those of friction, which share one.
    #[inline(always)]
    pub fn split<'a>(&self, rows: &'a mut [Row]) -> (&'a mut [Row], &'a mut [Row]) {
        rows[self.bounded()].split_at_mut(self.bounded().len() - if self.is_patch { FRICTION_ROWS } else { 0 })
    }

    /// Takes the `changes` of its bodies' velocities into the slopes of some rows, which end as its own do, and from there
    /// into their targets.
    #[inline(always)]
    fn follow<S: Token>(&self, token: S, rows: &mut [Row], changes: &[Six]) {
        let changes = self.ends_of(token, changes);
        for row in rows.iter_mut() {
            row.slope = row.speed(token, changes);
        }
        let (singles, friction) = rows.split_at_mut(rows.len() - if self.is_patch { FRICTION_ROWS } else { 0 });
        singles.iter_mut().for_each(|row| row.target -= row.factored * row.slope);
        if let Some(friction) = friction.first_chunk_mut() {
            let loss = self.friction.loss(friction);
            friction.iter_mut().zip(&loss).for_each(|(row, loss)| row.target -= loss);
        }
    }
}

impl Direct {
    /// Finds the impulses and the velocities, from the rows' residuals.
    #[inline(always)]
    pub(super) fn settle<S: Token>(&mut self, token: S, index: usize) {
        let part = self.parts[index].clone();
        let is_new = self.begin_linear(token, &part) | !std::mem::replace(&mut self.parts[index].is_factored, true);
        if is_new {
            self.assemble_linear(token, &part);
        }
        for count in 0..MOST_STEPS {
            let Some(has_changed) = self.linearise(&part, count) else { break };
            if has_changed || is_new && count == 0 {
                self.factor_part(token, &part);
            }
            self.find_step(token, &part);
            let length = if count < WHOLE_STEPS { 1.0 } else { self.search_line(&part) };
            self.take_step(token, &part, length);
            if part.bounded.is_empty() || count + 1 >= USUAL_STEPS && !self.is_grossly_out(&part) {
                break;
            }
        }
        for constraint in &self.constraints[part.constraints] {
            let changes = constraint.ends_of(token, &self.progress);
            for row in &mut self.rows[constraint.linear()] {
                row.impulse = row.target - row.factored * row.speed(token, changes);
            }
            self.rows[constraint.bounded()].iter_mut().for_each(|row| row.impulse = row.clamped(row.impulse));
        }
        for place in part.places {
            self.velocities[self.pattern.slots[place] as usize].add(self.progress[place].take(token));
        }
    }

    /// Gives the linear rows their targets, and the bodies what those lack. Says whether a weight has changed.
    #[inline(always)]
    fn begin_linear<S: Token>(&mut self, token: S, part: &Part) -> bool {
        let mut is_new = false;
        for joint in self.constraints[part.constraints.clone()].iter().filter(|joint| !joint.is_patch) {
            for row in &mut self.rows[joint.linear()] {
                (row.target, row.next_weight) = (row.wanted(), row.weight);
                is_new |= row.weight != row.factored;
            }
            joint.push(token, &self.rows[joint.linear()], &mut self.changes, |row| row.target - row.impulse);
        }
        is_new
    }

    #[inline(always)]
    fn is_grossly_out(&self, part: &Part) -> bool {
        let rows = self.rows[part.rows.clone()].iter();
        let [largest, excess] = rows.fold([0.0f64; 2], |[largest, excess], row| {
            let bounded = row.clamped(row.impulse);
            [larger(bounded.abs(), largest), larger((row.impulse - bounded).abs(), excess)]
        });
        excess > GROSS * largest
    }

    /// One step for the rows' biases alone, with the factor as it is.
    #[inline(always)]
    pub(super) fn follow_biases<S: Token>(&mut self, token: S, part: &Part) {
        for constraint in &self.constraints[part.constraints.clone()] {
            constraint
                .push(token, &self.rows[constraint.rows.clone()], &mut self.changes, |row| -row.factored * row.bias);
        }
        self.factor.solve(token, &self.pattern, part.places.clone(), &mut self.changes);
        for constraint in &self.constraints[part.constraints.clone()] {
            let rows = &mut self.rows[constraint.rows.clone()];
            rows.iter_mut().for_each(|row| row.target = row.impulse - row.factored * row.bias);
            constraint.follow(token, rows, &self.changes);
            rows.iter_mut().for_each(|row| row.impulse = row.clamped(row.target));
        }
        for place in part.places.clone() {
            self.velocities[self.pattern.slots[place] as usize].add(self.changes[place].take(token));
        }
    }

    /// Gives each bounded row its `target` impulse and its weight in the matrix. Says whether the matrix has changed, unless
    /// the answer has been found.
    #[inline(always)]
    fn linearise(&mut self, part: &Part, count: usize) -> Option<bool> {
        let (mut is_new, mut is_met) = (false, count > 0);
        // A weight that is about right serves as well, and saves the factorisation.
        let slack = if count == 0 { 0.0 } else { 0.3 };
        let differs = |row: &Row| (row.next_weight - row.factored).abs() > slack * row.factored;
        let (numbers, mut heaviest) = (&self.bounded[part.bounded.clone()], 0.0);
        for patch in
            numbers.iter().map(|&number| &self.constraints[number as usize]).filter(|it| it.is_patch && count > 0)
        {
            heaviest = larger(
                patch.friction.coefficient * patch.split(&mut self.rows).0.iter().map(|row| row.impulse).sum::<f64>(),
                heaviest,
            );
        }
        for &number in numbers {
            let constraint = &mut self.constraints[number as usize];
            let (singles, friction) = constraint.split(&mut self.rows);
            let (largest, load) = singles.iter().fold((constraint.linear_load, 0.0), |(most, sum), row| {
                (larger(row.impulse.abs(), most), sum + row.impulse)
            });
            for row in singles.iter_mut() {
                let wanted = row.wanted();
                let bounded = row.clamped(wanted);
                // A stiff row would leap from one bound to the other. So in a whole step it first tries in between.
                let was_bound = row.impulse == row.bounds[0] || row.impulse == row.bounds[1];
                let is_free = match count {
                    0 => {
                        !was_bound
                            || (bounded - row.impulse).abs() > 1e-2 * NOTICEABLE * row.weight
                            || bounded != row.impulse && bounded != wanted
                    }
                    1..WHOLE_STEPS => bounded == wanted || was_bound && bounded != row.impulse,
                    _ => bounded == wanted,
                };
                let excess = (row.impulse - row.clamped(row.impulse)).abs();
                let lack = (bounded - row.clamped(row.impulse)).abs();
                is_met &= excess <= EXCESS * largest
                    && lack <= lesser(NOTICEABLE * row.weight, EXCESS * (row.bounds[1] - row.bounds[0]));
                (row.target, row.next_weight) = if is_free {
                    (wanted, row.weight)
                } else if count == 0 {
                    (row.impulse, 0.0)
                } else {
                    (bounded, 0.0)
                };
            }
            is_new |= singles.iter().any(differs);
            let Some(rows) = friction.first_chunk_mut().filter(|rows| rows[0].weight > 0.0) else { continue };
            // The bound lags the load, which keeps the problem convex. After a blow it catches up.
            // Later it may only fall, as when a motor that pressed too hard has reached its cap.
            let friction = &mut constraint.friction;
            friction.bound = if count <= WHOLE_STEPS {
                friction.coefficient * larger(load, 0.0)
            } else {
                let wanted = singles.iter().map(|row| row.target).sum::<f64>();
                lesser(friction.coefficient * larger(larger(load, wanted), 0.0), friction.bound)
            };
            let fit = friction.linearise(rows, count == 0, count < WHOLE_STEPS, heaviest);
            // What sliding friction still lacks after the first steps, the next substep makes up.
            is_met &= fit.is_allowed && (fit.is_near || count > WHOLE_STEPS);
            is_new |= fit.has_turned || differs(&rows[0]);
        }
        (!is_met).then_some(is_new)
    }

    /// Leaves the step of the velocities in `changes`, and that of each bounded row's speed in its `slope`.
    #[inline(always)]
    fn find_step<S: Token>(&mut self, token: S, part: &Part) {
        let constraints =
            || self.bounded[part.bounded.clone()].iter().map(|&number| &self.constraints[number as usize]);
        for constraint in constraints() {
            constraint.push(token, &self.rows[constraint.bounded()], &mut self.changes, |row| row.target - row.impulse);
        }
        self.factor.solve(token, &self.pattern, part.places.clone(), &mut self.changes);
        for constraint in constraints() {
            constraint.follow(token, &mut self.rows[constraint.bounded()], &self.changes);
        }
    }

    #[inline(always)]
    fn take_step<S: Token>(&mut self, token: S, part: &Part, length: f64) {
        for (sum, change) in self.progress[part.places.clone()].iter_mut().zip(&mut self.changes[part.places.clone()]) {
            sum.add(change.take(token) * length);
        }
        for &number in &self.bounded[part.bounded.clone()] {
            for row in &mut self.rows[self.constraints[number as usize].bounded()] {
                row.impulse =
                    if length == 1.0 { row.target } else { row.impulse + (row.target - row.impulse) * length };
                row.residual += row.slope * length;
            }
        }
    }
}
