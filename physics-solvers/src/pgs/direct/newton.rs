//! Finding which rows of a part are on their bounds, by Newton's method with a line search, as MuJoCo does.
//!
//! At velocities `v`, a row that held `λ₀` wants the impulse `λ(v) = clamp(λ₀ − w (J v + b + c λ₀))`, with its weight `w`,
//! bias `b` and compliance `c`. The bodies have had the impulses `μ`. The answer has `μ = λ(v)`, and is the minimum of a
//! convex function whose gradient is `Jᵀ (μ − λ(v))`. Every step keeps `μ` and `v` in agreement, so momentum is kept
//! wherever the search is cut off.

use super::Direct;
use super::contact::FRICTION_ROWS;
use super::part::{Part, push, speed};
use super::rows::{Constraint, Row};

/// This many steps are taken whole, and may move any number of rows on or off their bounds.
const WHOLE_STEPS: usize = 2;
/// After the usual steps the search goes on only while a row is past its bound by this share of its part's largest impulse.
/// To clamp that row would leave forces that cancel out of balance, and the next substep would begin with a blow.
const USUAL_STEPS: usize = 8;
const MOST_STEPS: usize = 40;
const GROSS: f64 = 0.005;
/// A row that lacks this much speed is as good as met, in m/s or rad/s.
const NOTICEABLE: f64 = 2e-3;
/// A row may be past its bound by this share of the largest impulse in its constraint.
const EXCESS: f64 = 0.02;
/// Friction may miss by this share of the largest bound on friction in its part.
const FRICTION_MISS: f64 = 0.1;
/// It may be past its own bound by this share of that one and of its own.
const FRICTION_EXCESS: f64 = 0.045;
/// Friction that is further past it keeps this share of its weight in the matrix.
const SLIPPING: f64 = 0.02;

impl Row {
    /// `λ(v)` before it is clamped, a share `t` of the way along the step.
    #[inline(always)]
    fn wanted(&self, t: f64) -> f64 {
        self.held - self.weight * (self.residual + self.slope * t)
    }

    #[inline(always)]
    fn clamped(&self, impulse: f64) -> f64 {
        impulse.max(self.bounds[0]).min(self.bounds[1])
    }
}

impl Constraint {
    /// The rows that have bounds of their own, and those of friction, which share one.
    #[inline(always)]
    fn split<'a>(&self, rows: &'a mut [Row]) -> (&'a mut [Row], &'a mut [Row]) {
        rows[self.rows.clone()].split_at_mut(self.rows.len() - if self.is_patch { FRICTION_ROWS } else { 0 })
    }

    /// The share of what friction wants that its bound allows.
    #[inline(always)]
    fn grip(&self, friction: &[Row], t: f64) -> f64 {
        let size = friction.iter().map(|row| row.wanted(t).powi(2)).sum::<f64>().sqrt();
        if size > self.most_friction { self.most_friction / size } else { 1.0 }
    }
}

impl Direct {
    /// Finds the impulses and the velocities, from the rows' residuals.
    #[inline(always)]
    pub(super) fn settle(&mut self, index: usize) {
        let part = self.parts[index].clone();
        for count in 0..MOST_STEPS {
            let Some(is_new) = self.linearise(&part, count) else { break };
            if is_new | !std::mem::replace(&mut self.parts[index].is_factored, true) {
                self.factor_part(&part);
            }
            self.find_step(&part);
            let length = if count < WHOLE_STEPS { 1.0 } else { self.search_line(&part) };
            self.take_step(&part, length);
            if !part.has_bounds || count + 1 >= USUAL_STEPS && !self.is_grossly_out(&part) {
                break;
            }
        }
        self.rows[part.rows].iter_mut().for_each(|row| row.impulse = row.clamped(row.impulse));
    }

    #[inline(always)]
    fn is_grossly_out(&self, part: &Part) -> bool {
        let rows = self.rows[part.rows.clone()].iter();
        let [largest, excess] = rows.fold([0.0f64; 2], |[largest, excess], row| {
            [largest.max(row.clamped(row.impulse).abs()), excess.max((row.impulse - row.clamped(row.impulse)).abs())]
        });
        excess > GROSS * largest
    }

    /// One step for the rows' biases alone, with the factor as it is.
    #[inline(always)]
    pub(super) fn follow_biases(&mut self, part: &Part) {
        self.rows[part.rows.clone()].iter_mut().for_each(|row| row.target = row.impulse - row.factored * row.bias);
        self.find_step(part);
        self.take_step(part, 1.0);
        self.rows[part.rows.clone()].iter_mut().for_each(|row| row.impulse = row.clamped(row.impulse));
    }

    /// Gives each row its `target` impulse and its weight in the matrix. Says whether the matrix has changed, unless
    /// the answer has been found.
    #[inline(always)]
    fn linearise(&mut self, part: &Part, count: usize) -> Option<bool> {
        let (mut is_new, mut is_met) = (false, count > 0);
        let patches = self.constraints[part.constraints.clone()].iter().filter(|it| it.is_patch);
        let heaviest = patches.fold(0.0, |most, it| {
            (it.friction * it.split(&mut self.rows).0.iter().map(|row| row.impulse).sum::<f64>()).max(most)
        });
        for constraint in &mut self.constraints[part.constraints.clone()] {
            let (singles, friction) = constraint.split(&mut self.rows);
            let (largest, load) =
                singles.iter().fold((0.0f64, 0.0), |(most, sum), row| (most.max(row.impulse.abs()), sum + row.impulse));
            for row in singles.iter_mut() {
                let wanted = row.wanted(0.0);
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
                    && lack <= (NOTICEABLE * row.weight).min(EXCESS * (row.bounds[1] - row.bounds[0]));
                (row.target, row.next_weight) = if is_free {
                    (wanted, row.weight)
                } else if count == 0 {
                    (row.impulse, 0.0)
                } else {
                    (bounded, 0.0)
                };
            }
            // The bound lags the load, which keeps the problem convex. After a blow it catches up.
            // Later it may only fall, as when a motor that pressed too hard has reached its cap.
            constraint.most_friction = match count {
                ..=WHOLE_STEPS => constraint.friction * load.max(0.0),
                _ => {
                    let wanted = singles.iter().map(|row| row.target).sum::<f64>();
                    constraint.most_friction.min(constraint.friction * load.max(wanted).max(0.0))
                }
            };
            let size = friction.iter().map(|row| row.impulse * row.impulse).sum::<f64>().sqrt();
            let grip = if count == 0 && size < 0.999 * constraint.most_friction {
                1.0
            } else {
                constraint.grip(friction, 0.0)
            };
            // Friction that holds more than it can must let go, once other contacts have had their chance to take over.
            let slips =
                count > 0 && size > constraint.most_friction + FRICTION_EXCESS * (constraint.most_friction + heaviest);
            is_met &= !slips;
            let stiffness = if slips && count > WHOLE_STEPS { SLIPPING * grip } else { grip };
            for row in friction.iter_mut().filter(|row| row.weight > 0.0) {
                // While it slides, this weight turns it against the sliding, as in reweighted least squares.
                (row.target, row.next_weight) = (row.wanted(0.0) * grip, row.weight * stiffness);
                // What sliding friction still lacks, the next substep makes up.
                is_met &= count > WHOLE_STEPS || (row.target - row.impulse).abs() <= FRICTION_MISS * heaviest;
            }
        }
        if is_met {
            return None;
        }
        let rows = &mut self.rows[part.rows.clone()];
        // A weight that is about right serves as well, and saves the factorisation.
        rows.iter().for_each(|row| is_new |= (row.next_weight - row.factored).abs() > 0.3 * row.factored);
        is_new |= count == 0 && rows.iter().any(|row| row.next_weight != row.factored);
        Some(is_new)
    }

    /// Leaves the step of the velocities in `changes`, and that of each row's speed in its `slope`.
    #[inline(always)]
    fn find_step(&mut self, part: &Part) {
        for constraint in &self.constraints[part.constraints.clone()] {
            for row in self.rows[constraint.rows.clone()].iter().filter(|row| row.target != row.impulse) {
                push(row, constraint, row.target - row.impulse, &mut self.changes);
            }
        }
        self.factor.solve(&self.pattern, part.places.clone(), &mut self.changes);
        for constraint in &self.constraints[part.constraints.clone()] {
            for row in &mut self.rows[constraint.rows.clone()] {
                row.slope = speed(row, &self.changes, constraint.places);
                row.target -= row.factored * row.slope;
            }
        }
    }

    #[inline(always)]
    fn take_step(&mut self, part: &Part, length: f64) {
        for place in part.places.clone() {
            let velocity = &mut self.velocities[self.pattern.slots[place] as usize];
            *velocity = velocity.plus(&std::mem::take(&mut self.changes[place]), length);
        }
        for row in &mut self.rows[part.rows.clone()] {
            row.impulse = if length == 1.0 { row.target } else { row.impulse + (row.target - row.impulse) * length };
            row.residual += row.slope * length;
        }
    }

    /// The share of the step at which the convex function is least: the root of its slope, which never falls.
    #[inline(always)]
    fn search_line(&mut self, part: &Part) -> f64 {
        let mut slope_at = |t: f64| {
            let mut sum = 0.0;
            for constraint in &self.constraints[part.constraints.clone()] {
                let (singles, friction) = constraint.split(&mut self.rows);
                let (grip, had) =
                    (constraint.grip(friction, t), |row: &Row| row.impulse + (row.target - row.impulse) * t);
                let bounded = singles.iter().filter(|row| row.bounds != [f64::NEG_INFINITY, f64::INFINITY]);
                sum += bounded.map(|row| row.slope * (had(row) - row.clamped(row.wanted(t)))).sum::<f64>();
                sum += friction
                    .iter()
                    .filter(|row| row.weight > 0.0)
                    .map(|row| row.slope * (had(row) - row.wanted(t) * grip))
                    .sum::<f64>();
            }
            sum
        };
        let (start, mut low, mut high) = (slope_at(0.0), 0.0, 1.0);
        let (mut below, mut above) = (start, slope_at(1.0));
        if above <= -0.05 * start || start >= 0.0 {
            return 1.0;
        }
        // Secants and halvings take turns. The upper end is returned, so that the row that was reached is in play.
        for turn in 0..24 {
            let t = if turn % 2 == 0 { low + (high - low) * below / (below - above) } else { (low + high) / 2.0 };
            let slope = slope_at(t);
            if slope < 0.0 {
                (low, below) = (t, slope)
            } else {
                (high, above) = (t, slope)
            }
            if above <= -0.05 * start {
                break;
            }
        }
        high
    }
}
