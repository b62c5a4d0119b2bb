//! Times a setting over several runs.

use std::time::Duration;

use physics_world::scene::Simulation;

use super::Candidate;
use crate::contender::{Order, Stage, play};

/// Every run does the same work in each step, and a busy machine only ever adds time. So each step's shortest time
/// stands for it, and an interruption is not taken for the worst step.
#[derive(Clone)]
pub(super) struct Stopwatch {
    shortest: Vec<Duration>,
    /// How many steps at the start cannot be the worst.
    spared: usize,
}

impl Stopwatch {
    pub fn new(spared: usize) -> Self {
        Self { shortest: Vec::new(), spared }
    }

    /// Takes the time of the step that has just ended.
    pub fn note(&mut self, simulation: &Simulation, took: Duration) {
        match self.shortest.get_mut(simulation.step_count() as usize - 1) {
            Some(shortest) => *shortest = took.min(*shortest),
            None => self.shortest.push(took),
        }
    }

    /// Runs the scene once more, and gives the candidate its times from all the runs so far.
    pub fn time(&mut self, stage: &Stage, candidate: &mut Candidate) {
        play(stage, Some(&candidate.solver), &Order::timing(Duration::MAX), |simulation, took| {
            self.note(simulation, took);
            true
        });
        let milliseconds = self.shortest.iter().map(|time| 1000.0 * time.as_secs_f64());
        candidate.milliseconds = milliseconds.clone().sum::<f64>() / self.shortest.len().max(1) as f64;
        candidate.worst_step = milliseconds.skip(self.spared).fold(0.0, f64::max);
    }
}
