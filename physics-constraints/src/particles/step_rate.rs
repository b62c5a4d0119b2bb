//! How many small steps particles take.
//!
//! An elastic element needs steps that resolve its ringing, which is known beforehand. A rigid one yields in
//! proportion to its load and to the square of the step, so the rate follows the error that was measured.

use physics_core::keep::Keep;

/// The fewest steps a second. Contacts and rigid edges are too soft for common loads below this.
const LEAST_RATE: f32 = 960.0;
/// The error that a new rate aims at, in tolerances.
const TARGET: f32 = 0.9;
/// Under this error the rate sinks, to no less than [`SINKING`] of itself in each step.
const CALM: f32 = 0.75;
const SINKING: f32 = 0.94;
/// The share of the worst error that is remembered after a step. A rate that followed a bouncing load up and down
/// would stiffen the edges whenever they are stretched, and keep it bouncing.
const ERROR_DECAY: f32 = 0.98;
/// Over this error a step is taken again.
const SPOILT: f32 = 3.0;
/// Elastic elements may take this many times the most, since too few steps change the material.
const ELASTIC_ALLOWANCE: f32 = 4.0;

/// The rate of a group's small steps, and its limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub struct StepRate {
    /// What the rigid constraints have called for, in steps a second.
    pub rate: f32,
    /// The most that they get, in steps a second.
    pub most: f32,
    /// The strain that a rigid edge may have.
    pub tolerance: f32,
    /// The worst error of the last few steps, in tolerances.
    pub error: f32,
    /// How many small steps the last step took.
    pub steps: u32,
}

impl StepRate {
    /// The rate to take, if the elastic elements ask for `elastic` steps a second.
    pub(super) fn wanted(&self, elastic: f32) -> f32 {
        self.rate.max(LEAST_RATE).min(self.most).max(elastic.min(ELASTIC_ALLOWANCE * self.most))
    }

    /// Learns from a step at the rate `taken`, and says whether it should be taken again.
    pub(super) fn review(&mut self, taken: f32, error: f32) -> bool {
        // A very long step may have been given fewer small steps than it asked for.
        let asked = self.rate.max(taken);
        let error = if error.is_nan() { f32::MAX } else { error };
        self.error = error.max(self.error.min(1.0) * ERROR_DECAY);
        if error > 1.0 {
            self.rate = (taken * (error / TARGET).sqrt().min(8.0)).min(self.most);
        } else if self.error < CALM {
            // From the rate that was taken, which is rounded up to whole steps: or it would sink too far, and hunt.
            self.rate = (taken * (self.error / CALM).sqrt()).max(self.rate * SINKING).min(self.rate);
        }
        error > SPOILT && self.rate > 1.4 * asked
    }
}
