//! What a step did, and how long it took.

use std::time::Duration;

use physics_core::keep::CloneInPlace;

use crate::SolveStats;

/// The stages of a step, in order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stage {
    Pairs,
    Contacts,
    Islands,
    Solve,
    Sweep,
    Slices,
    Report,
    Sleep,
}

pub(crate) const NAMES: [&str; 8] = ["pairs", "contacts", "islands", "solve", "sweep", "slices", "report", "sleep"];

/// The figures of one step.
#[derive(CloneInPlace, Debug, Default)]
#[non_exhaustive]
pub struct StepStats {
    /// How many dynamic bodies were awake.
    pub awake_bodies: usize,
    /// How many pairs of colliders were near each other, with a moving body.
    pub pairs: usize,
    /// How many of those had their contact points found anew.
    pub collided_pairs: usize,
    /// How many contact patches were solved.
    pub patches: usize,
    /// What the solver did.
    pub solver: SolveStats,
    pub(crate) times: [Duration; NAMES.len()],
}

impl StepStats {
    /// The name and the wall time of each stage, in the order in which they ran. Each is also a `tracing` span.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        NAMES.into_iter().zip(self.times)
    }

    /// The wall time of all stages.
    pub fn total(&self) -> Duration {
        self.times.iter().sum()
    }
}
