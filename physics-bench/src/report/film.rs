//! A replay of a simulation that its owner steps.

use physics_world::scene::Simulation;

use super::replay::{REPORT_BYTES, Replay};
use super::replay_page;
use crate::record::Recording;
use crate::results::{SceneResult, Trial};
use crate::{Contender, Error, Result};

/// The frames of a simulation that you step yourself, as for a robot under your own controller.
#[derive(Clone, Debug)]
pub struct Film {
    recording: Recording,
}

impl Film {
    /// Begins with the simulation as it is. It shows the items that are there now.
    pub fn new(start: &Simulation) -> Self {
        Self { recording: Recording::begin(start, 0) }
    }

    /// Takes a frame. Call it after every step: it keeps fewer as the run grows long.
    pub fn observe(&mut self, simulation: &Simulation) {
        let Recording { start, frames, .. } = &self.recording;
        let counts =
            |it: &Simulation| [it.bodies().iter().len(), it.joints().iter().len(), it.soft_bodies().iter().len()];
        if simulation.time() > frames[frames.len() - 1].time && counts(simulation) == counts(start) {
            self.recording.observe(simulation, false);
            self.recording.thin();
        }
    }

    /// The frames so far.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// One page that plays it, and opens offline.
    pub fn to_html(&self, title: &str) -> Result<String> {
        let contender = Contender::from(self.recording.start.world().solver().clone());
        let trials = vec![Trial { solver: self.recording.start.world().solver().kind().into(), ..Trial::default() }];
        let scene = SceneResult { name: title.into(), trials, ..SceneResult::default() };
        let replay = Replay::pack(&scene, &[contender], &[Some(&self.recording)], REPORT_BYTES);
        replay.map(|replay| replay_page(&replay)).ok_or_else(|| Error::failed("the scene is too large for a replay"))
    }
}
