//! The line search of a step of Newton's method.
//!
//! A share `t` of the way along the step, the convex function's slope is `Σ s (μ(t) − λ(t))`, over the rows' slopes `s`,
//! their impulses `μ` and those that they want. It never falls. It is linear in `t` but for the rows that reach or leave
//! a bound and the friction that slides, so only those are looked at for each `t`.

use super::Direct;
use super::part::Part;
use super::rows::{larger, lesser};

/// The search ends once the slope has fallen to this share of that at the start.
const LEVEL: f64 = 0.05;
const MOST_TURNS: usize = 24;

/// `a + b t`.
#[derive(Clone, Copy, Default)]
struct Ramp([f64; 2]);

impl Ramp {
    #[inline(always)]
    fn at(self, t: f64) -> f64 {
        self.0[0] + self.0[1] * t
    }

    #[inline(always)]
    fn add(&mut self, Self([start, rate]): Self, scale: f64) {
        self.0 = [self.0[0] + start * scale, self.0[1] + rate * scale];
    }
}

/// A row that reaches or leaves a bound.
struct Kink {
    slope: f64,
    wanted: Ramp,
    bounds: [f64; 2],
}

/// Friction that is on its bound somewhere along the step.
struct Slide {
    /// `Σ s λ` over its rows, before they are held to the bound.
    power: Ramp,
    wanted: [Ramp; 3],
    bound: f64,
}

impl Slide {
    #[inline(always)]
    fn size(&self, t: f64) -> f64 {
        let [a, b, c] = [self.wanted[0].at(t), self.wanted[1].at(t), self.wanted[2].at(t)];
        (a * a + b * b + c * c).sqrt()
    }
}

#[derive(Default)]
pub struct Line {
    linear: Ramp,
    kinks: Vec<Kink>,
    slides: Vec<Slide>,
}

impl Line {
    #[inline(always)]
    fn slope(&self, t: f64) -> f64 {
        let mut sum = self.linear.at(t);
        for kink in &self.kinks {
            sum -= kink.slope * lesser(larger(kink.wanted.at(t), kink.bounds[0]), kink.bounds[1]);
        }
        for slide in &self.slides {
            sum -= slide.power.at(t) * lesser(slide.bound / slide.size(t), 1.0);
        }
        sum
    }

    /// Secants and halvings take turns. The upper end is returned, so that the row that was reached is in play.
    #[inline(always)]
    fn root(&self) -> f64 {
        let (start, mut low, mut high) = (self.slope(0.0), 0.0, 1.0);
        let (mut below, mut above) = (start, self.slope(1.0));
        for turn in 0..if start < 0.0 { MOST_TURNS } else { 0 } {
            if above <= -LEVEL * start {
                break;
            }
            let t = if turn % 2 == 0 { low + (high - low) * below / (below - above) } else { (low + high) / 2.0 };
            let slope = self.slope(t);
            if slope < 0.0 { (low, below) = (t, slope) } else { (high, above) = (t, slope) }
        }
        high
    }
}

impl Direct {
    /// The share of the step at which the convex function is least.
    #[inline(always)]
    pub(super) fn search_line(&mut self, part: &Part) -> f64 {
        let line = &mut self.line;
        line.linear = Ramp::default();
        line.kinks.clear();
        line.slides.clear();
        for constraint in &self.constraints[part.constraints.clone()] {
            let (singles, friction) = constraint.split(&mut self.rows);
            for row in &*singles {
                let (wanted, [low, high]) = (Ramp([row.wanted(), -row.weight * row.slope]), row.bounds);
                let (least, most) = (lesser(wanted.at(0.0), wanted.at(1.0)), larger(wanted.at(0.0), wanted.at(1.0)));
                line.linear.add(Ramp([row.impulse, row.target - row.impulse]), row.slope);
                if low <= least && most <= high {
                    line.linear.add(wanted, -row.slope);
                } else if most <= low || high <= least {
                    line.linear.add(Ramp([row.clamped(least), 0.0]), -row.slope);
                } else {
                    line.kinks.push(Kink { slope: row.slope, wanted, bounds: row.bounds });
                }
            }
            if friction.first().is_some_and(|row| row.weight > 0.0) {
                let mut slide =
                    Slide { power: Ramp::default(), wanted: Default::default(), bound: constraint.friction.bound };
                for (row, wanted) in friction.iter().zip(&mut slide.wanted) {
                    *wanted = Ramp([row.wanted(), -row.weight * row.slope]);
                    slide.power.add(*wanted, row.slope);
                    line.linear.add(Ramp([row.impulse, row.target - row.impulse]), row.slope);
                }
                if larger(slide.size(0.0), slide.size(1.0)) <= slide.bound {
                    line.linear.add(slide.power, -1.0);
                } else if slide.bound > 0.0 {
                    line.slides.push(slide);
                }
            }
        }
        line.root()
    }
}
