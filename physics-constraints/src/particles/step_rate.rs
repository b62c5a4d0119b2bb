//! How many small steps particles take.
//!
//! An elastic element needs steps that resolve its ringing, which is known beforehand. A rigid one yields in
//! proportion to its load and to the square of the step, so the rate follows the error that was measured.
//!
//! It also yields in inverse proportion to its particles' masses. So under a load that the highest rate cannot hold, the
//! lightest particles are made heavier, as in the mass scaling of explicit finite elements. What is added is a small
//! share of that load.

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
/// The most that a group's particles weigh after mass scaling, as a share of their island's mass.
const BALLAST: f32 = 0.01;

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
    /// The share of its stiffness that the stiffest element had in them. It is under 1 only if they were too few.
    pub stiffness_share: f32,
    /// No particle is lighter than this in a solve, in kg.
    pub least_mass: f32,
    /// The square of the last small step over the lightest mass, to which the yield of rigid rows is in proportion.
    pub compliance: f32,
    /// How the last solver's edges and links yielded.
    pub method: Option<[f32; 2]>,
    /// Whether slack stays, as it does from a change of solver until the group moves.
    pub holds_slack: bool,
}

impl StepRate {
    /// The rate to take, if the elastic elements ask for `elastic` steps a second.
    pub(super) fn wanted(&self, elastic: f32) -> f32 {
        self.rate.max(LEAST_RATE).min(self.most).max(elastic)
    }

    /// Learns from a step at the rate `taken`, and says whether it should be taken again. The `lightest` particle has
    /// that many kg, and the island `load` kg for each particle.
    pub(super) fn review(&mut self, taken: f32, error: f32, lightest: f32, load: f32) -> bool {
        // A very long step may have been given fewer small steps than it asked for.
        let (asked, mass) = (self.rate.max(taken), self.least_mass.max(lightest));
        let error = if error.is_nan() { f32::MAX } else { error };
        self.error = error.max(self.error.min(1.0) * ERROR_DECAY);
        if error > 1.0 {
            let wanted = taken * (error / TARGET).sqrt().min(8.0);
            self.rate = wanted.min(self.most);
            let shortfall = wanted / self.most.max(taken);
            self.least_mass = if shortfall > 1.0 { mass * shortfall * shortfall } else { self.least_mass };
        } else if self.error >= CALM || self.holds_slack {
            // Softer rows would let a load sag.
        } else if self.least_mass > 0.0 {
            self.least_mass *= (self.error / CALM).max(SINKING * SINKING);
        } else {
            // From the rate that was taken, which is rounded up to whole steps: or it would sink too far, and hunt.
            self.rate = (taken * (self.error / CALM).sqrt()).max(self.rate * SINKING).min(self.rate);
        }
        self.least_mass = Some(self.least_mass.min(BALLAST * load)).filter(|&mass| mass > lightest).unwrap_or(0.0);
        error > SPOILT && (self.rate > 1.4 * asked || self.least_mass > 2.0 * mass)
    }
}
