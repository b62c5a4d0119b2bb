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
use crate::blocks::MAX_PUSH_SPEED;
use crate::blocks::prelude::{Quad, Token};

/// This many steps are taken whole, and may move any number of rows on or off their bounds.
const WHOLE_STEPS: usize = 3;
/// After this many, the bounds on friction stay as they are, so that the search ends. Were they to follow each passing fall of
/// their loads, a grip would slip.
const SETTLING_STEPS: usize = 8;
/// A search that is cut off leaves forces that cancel out of balance. The next substep then begins with a blow, and a figure
/// at rest rattles.
const MOST_STEPS: usize = 40;
/// If a body would still be thrown then, the island is iterated in place of this solve. One that cannot be takes these steps.
const MOST_STEPS_ALONE: usize = 1000;
/// A row that lacks this much speed is as good as met, in m/s or rad/s.
const NOTICEABLE: f64 = 2e-3;
/// A row may be past its bound by this share of the largest impulse in its constraint.
const EXCESS: f64 = 0.02;
/// One with two bounds may be past either by only this share of their range. A brake would otherwise hold whatever is small
/// beside the weight on its bearing.
const OVER_CAP: f64 = 1e-4;
/// A bound on friction is far behind its load if it lacks this share of the largest in its part.
const BEHIND: f64 = 0.25;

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
        rows[self.rows.clone()].split_at_mut(self.rows.len() - if self.is_patch { FRICTION_ROWS } else { 0 })
    }

    /// Takes the `changes` of its bodies' velocities into the slopes of its rows, and from there into their targets.
    #[inline(always)]
    pub fn follow<S: Token>(&self, token: S, rows: &mut [Row], changes: &[Six]) {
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
    /// Finds the bounded rows' impulses from their residuals, and leaves the change of the velocities in `progress`. What
    /// the linear rows ask for is in `changes`.
    #[inline(always)]
    pub(super) fn settle<S: Token>(&mut self, token: S, index: usize, mass: &[[Quad; 3]]) {
        let part = self.parts[index].clone();
        let head = part.places.start..part.tail;
        let most_steps = if self.is_only_mode { MOST_STEPS_ALONE } else { MOST_STEPS };
        for count in 0..most_steps {
            let Some(has_changed) = self.linearise(&part, count) else { break };
            if has_changed || self.parts[index].saved.is_none() {
                self.factor_part(token, index);
            }
            if count == 0 {
                self.factor.forward(token, &self.pattern, head.clone(), &mut self.changes);
                self.progress[head.clone()].swap_with_slice(&mut self.changes[head.clone()]);
            }
            self.find_step(token, &part);
            let length = if count < WHOLE_STEPS { 1.0 } else { self.search_line(&part) };
            self.take_step(token, &part, length);
            if part.constraints.is_empty() || count + 1 >= MOST_STEPS && !self.would_throw(&part, mass) {
                break;
            }
            if count + 1 == most_steps && !self.is_only_mode {
                self.geometric_stiffness[self.pattern.slots[part.places.start] as usize] = f32::INFINITY;
            }
        }
        self.factor.backward(token, &self.pattern, head, &mut self.progress);
        self.rows[part.rows].iter_mut().for_each(|row| row.impulse = row.clamped(row.impulse));
    }

    /// Whether clamping a contact's impulses would leave a blow that throws one of its bodies. Where light bodies carry a
    /// heavy one over many contacts, it takes hundreds of steps to find which of them push.
    #[cold]
    fn would_throw(&self, part: &Part, mass: &[[Quad; 3]]) -> bool {
        self.constraints[part.constraints.clone()].iter().filter(|it| it.is_patch).any(|patch| {
            let response =
                patch.slots.iter().flat_map(|&slot| &mass[slot][0][..3]).fold(0.0f32, |most, &it| most.max(it));
            let mut excesses = self.rows[patch.rows.clone()].iter().map(|row| row.clamped(row.impulse) - row.impulse);
            excesses.any(|excess| excess as f32 * response > MAX_PUSH_SPEED)
        })
    }

    /// Gives each bounded row its `target` impulse and its weight in the matrix. Says whether the matrix has changed, unless
    /// the answer has been found.
    #[inline(always)]
    fn linearise(&mut self, part: &Part, count: usize) -> Option<bool> {
        let (mut is_new, mut is_met) = (false, count > 0);
        // A weight that is about right serves as well, and saves the factorisation.
        let slack = if count == 0 { 0.0 } else { 0.3 };
        let differs = |row: &Row| (row.next_weight - row.factored).abs() > slack * row.factored;
        let (constraints, mut heaviest) = (&mut self.constraints[part.constraints.clone()], 0.0);
        for patch in constraints.iter().filter(|it| it.is_patch && count > 0) {
            heaviest = larger(
                patch.friction.coefficient * patch.split(&mut self.rows).0.iter().map(|row| row.impulse).sum::<f64>(),
                heaviest,
            );
        }
        for constraint in constraints {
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
                let range = row.bounds[1] - row.bounds[0];
                is_met &= excess <= lesser(EXCESS * largest, OVER_CAP * range)
                    && lack <= lesser(NOTICEABLE * row.weight, EXCESS * range);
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
            // The bound lags the load, which keeps the problem convex. After a blow it catches up. Later it may fall, as when a
            // motor that pressed too hard has reached its cap, but rises only if it is far behind: a grip would slip on that.
            let friction = &mut constraint.friction;
            let bound = friction.coefficient * larger(load, 0.0);
            let catches_up =
                count <= WHOLE_STEPS || count < SETTLING_STEPS && bound - friction.bound > BEHIND * heaviest;
            friction.bound = if catches_up {
                bound
            } else if count >= SETTLING_STEPS {
                friction.bound
            } else {
                let wanted = singles.iter().map(|row| row.target).sum::<f64>();
                lesser(friction.coefficient * larger(larger(load, wanted), 0.0), friction.bound)
            };
            let fit = friction.linearise(rows, count == 0, count < WHOLE_STEPS, heaviest);
            // What sliding friction still lacks after the first steps, the next substep makes up.
            is_met &= fit.is_allowed && (fit.is_near || !catches_up);
            is_new |= fit.has_turned || differs(&rows[0]);
        }
        (!is_met).then_some(is_new)
    }

    /// Leaves the step of the tail's velocities in `changes`, and that of each bounded row's speed in its `slope`.
    #[inline(always)]
    fn find_step<S: Token>(&mut self, token: S, part: &Part) {
        let constraints = &self.constraints[part.constraints.clone()];
        for constraint in constraints {
            constraint
                .push(token, &self.rows[constraint.rows.clone()], &mut self.changes, |row| row.target - row.impulse);
        }
        self.factor.solve(token, &self.pattern, part.tail..part.places.end, &mut self.changes);
        for constraint in constraints {
            constraint.follow(token, &mut self.rows[constraint.rows.clone()], &self.changes);
        }
    }

    #[inline(always)]
    fn take_step<S: Token>(&mut self, token: S, part: &Part, length: f64) {
        let tail = part.tail..part.places.end;
        for (sum, change) in self.progress[tail.clone()].iter_mut().zip(&mut self.changes[tail]) {
            sum.add(change.take(token) * length);
        }
        for row in &mut self.rows[part.rows.clone()] {
            row.impulse = if length == 1.0 { row.target } else { row.impulse + (row.target - row.impulse) * length };
            row.residual += row.slope * length;
        }
    }
}
