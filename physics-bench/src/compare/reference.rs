//! The error of a run that has no known answer.
//!
//! Two runs of a heap part for good within a second, however fine their steps. So the reference starts afresh from the
//! run's own state in each of a few short windows, and the two are compared at the window's end.

use physics_world::prelude::*;
use physics_world::scene::{Format, Simulation};

use crate::contender::Stage;
use crate::record::judge::Judge;
use crate::record::{Frame, Recording};

const WINDOWS: u64 = 5;
/// Seconds.
const WINDOW: f64 = 0.25;
/// Steps of the reference in one of the scene.
const REFINEMENT: u32 = 8;

#[derive(Default)]
pub(super) struct Windows {
    pub starts: Vec<u64>,
    /// In steps.
    length: u64,
    /// A spring that is given by ERP and CFM changes with the step, so then only the substeps are refined.
    keeps_step: bool,
}

impl Windows {
    pub fn of(stage: &Stage) -> Self {
        let steps = stage.start.last_step();
        // Both ends of a window must be recorded.
        let stride = Recording::begin(&stage.start, steps).stride;
        let length = ((WINDOW * stage.start.rate()) as u64).clamp(1, steps.max(1)).div_ceil(stride) * stride;
        let count = (steps / length).clamp(1, WINDOWS);
        let starts = (0..count).map(|window| window * (steps / count) / stride * stride).collect();
        Self { starts, length, keeps_step: stage.scene.to_text(Format::Json).contains("\"erp\":") }
    }

    /// The root mean square distance in m. `checkpoints` holds the run's own state at each start, if it is known.
    pub fn distance(&self, recording: &Recording, checkpoints: &[Simulation], judge: &mut Judge) -> Option<f64> {
        let frame_at = |step: u64| recording.frames.iter().find(|frame| frame.step >= step).unwrap_or(recording.end());
        let mut squares = Vec::new();
        for (window, &start) in self.starts.iter().enumerate() {
            let mut reference = checkpoints.get(window).or_else(|| judge.pose(frame_at(start)).ok())?.clone();
            let end = frame_at(start + self.length);
            let (solver, parts) = match self.keeps_step {
                true => (SolverConfig::default().substeps(8 * REFINEMENT), 1),
                false => (SolverConfig::default(), REFINEMENT),
            };
            reference.world_mut().set_solver(solver).ok()?;
            while reference.step_count() < end.step {
                reference.step_in_parts(parts).ok()?;
            }
            squares.extend(squared_distances(&reference, end));
        }
        Some((squares.iter().sum::<f64>() / squares.len().max(1) as f64).sqrt().abs()).filter(|mean| mean.is_finite())
    }
}

/// For each moving body. A turn counts as the distance that it moves a point half way to the body's rim.
fn squared_distances(reference: &Simulation, frame: &Frame) -> impl Iterator<Item = f64> {
    reference.bodies().iter().zip(&frame.bodies).filter_map(|((_, id), state)| {
        let (body, state) =
            (reference.world().body(id).ok().filter(|body| body.kind() == BodyKind::Dynamic)?, (*state)?);
        let radii = body.colliders().map(|collider| collider.shape().outer_radius());
        let radius = radii.filter(|radius| radius.is_finite()).fold(0.0, f32::max);
        let turn = (body.rotation().inverse() * state.rotation).imag().norm() * radius;
        Some((body.position() - state.position).norm_squared() + f64::from(turn * turn))
    })
}
