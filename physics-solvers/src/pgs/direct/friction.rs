//! A patch's friction in Newton's method.
//!
//! It wants the impulse `W = λ₀ − w J v`, held to a ball of radius `B`. While it slides, with its impulse along the unit
//! vector `d`, that is `λ = B d + g (1 − d dᵀ) W` to first order, where `g = B / (W · d)`. So it yields freely along the
//! slide, and resists a change of its direction.

use super::contact::FRICTION_ROWS;
use super::rows::{Row, larger};
use crate::blocks::prelude::Token;
use crate::nalgebra::Vector3;

/// It may miss by this share of the largest bound on friction in its part.
const MISS: f64 = 0.1;
/// It may be past its own bound by this share of that one and of its own.
const EXCESS: f64 = 0.045;
/// A factor serves while the direction of a slide stays within this cosine of the one that it was made for.
const SAME_WAY: f64 = 0.97;

#[derive(Clone, Copy, Default)]
pub struct Friction {
    /// Coulomb's coefficient.
    pub coefficient: f64,
    /// `B`, in N s.
    pub bound: f64,
    /// `d` as the factor has it, and as the next one will. It is zero while the patch sticks.
    pub slide: Vector3<f64>,
    pub next_slide: Vector3<f64>,
}

/// How good the impulse is that friction has.
pub struct Fit {
    /// Whether it is no more than the bound allows.
    pub is_allowed: bool,
    /// Whether it is about the one that is wanted.
    pub is_near: bool,
    /// Whether it slides another way than the factor has it.
    pub has_turned: bool,
}

#[inline(always)]
fn vector(rows: &[Row; FRICTION_ROWS], part: impl Fn(&Row) -> f64) -> Vector3<f64> {
    Vector3::new(part(&rows[0]), part(&rows[1]), part(&rows[2]))
}

impl Friction {
    /// Gives its rows their targets and weights. `heaviest` is the largest bound in its part.
    ///
    /// A stiff row's `W` swings far with the least slip. So a step that `is_whole` keeps the direction that the impulse
    /// has, and sticks if the slip has turned against that. One with a line search needs the true gradient.
    #[inline(always)]
    pub fn linearise(&mut self, rows: &mut [Row; FRICTION_ROWS], is_first: bool, is_whole: bool, heaviest: f64) -> Fit {
        let (held, wanted) = (vector(rows, |row| row.impulse), vector(rows, Row::wanted));
        let size = held.norm();
        let direction = if is_whole && size > 0.0 { held / size } else { wanted / larger(wanted.norm(), 1e-300) };
        let along = wanted.dot(&direction);
        let slides = along > self.bound && !(is_first && size < 0.999 * self.bound) || self.bound == 0.0;
        let grip = if slides { self.bound / larger(along, 1e-300) } else { 1.0 };
        let target = if slides { direction * self.bound + (wanted - direction * along) * grip } else { wanted };
        for (row, &target) in rows.iter_mut().zip(&target) {
            (row.target, row.next_weight) = (target, row.weight * grip);
        }
        self.next_slide = if slides && grip > 0.0 { direction } else { Vector3::zeros() };
        Fit {
            is_allowed: size <= self.bound + EXCESS * (self.bound + heaviest),
            is_near: (target - held).amax() <= MISS * heaviest,
            has_turned: self.next_slide != self.slide && self.next_slide.dot(&self.slide).abs() < SAME_WAY,
        }
    }

    /// Whether it slides, as the factor has it.
    #[inline(always)]
    pub fn slides(&self) -> bool {
        self.slide != Vector3::zeros()
    }

    /// What its rows' impulses lose when their speeds change by their slopes.
    #[inline(always)]
    pub fn loss(&self, rows: &[Row; FRICTION_ROWS]) -> Vector3<f64> {
        let slopes = vector(rows, |row| row.slope);
        (slopes - self.slide * self.slide.dot(&slopes)) * rows[0].factored
    }

    /// The row along which it slides, with the weight that takes that direction out of the matrix again.
    #[inline(always)]
    pub fn row_of_slide<S: Token>(&self, token: S, [a, b, c]: &[Row; FRICTION_ROWS]) -> Row {
        let (d, mut row) = (self.slide, Row { factored: -a.factored, ..Row::default() });
        for side in 0..2 {
            let [a, b, c] = [a.jacobian[side].load(token), b.jacobian[side].load(token), c.jacobian[side].load(token)];
            row.jacobian[side].store(a * d.x + b * d.y + c * d.z);
        }
        row
    }
}
