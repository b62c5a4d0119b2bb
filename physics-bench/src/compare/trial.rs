//! One run of one scene, and its verdict.

use std::time::Duration;

use super::reference::Windows;
use crate::Result;
use crate::catalogue::Case;
use crate::contender::{Contender, Order, Run, Stage};
use crate::record::Recording;
use crate::record::judge::Judge;
use crate::results::{Reading, SceneResult, SweepPoint, Trial, Verdict};

/// Points in a chart over time.
const CHART_POINTS: usize = 90;
/// Bodies and vertices, over all the frames that the gauges read. A small scene has every frame read.
const GAUGED_STATES: usize = 60_000;

/// A scene, and the way to judge a run of it.
pub(super) struct Exam<'a> {
    pub stage: &'a Stage,
    case: Option<&'a Case>,
    windows: Windows,
    time_limit: Duration,
}

pub(super) struct Attempt {
    pub trial: Trial,
    pub recording: Option<Recording>,
}

impl<'a> Exam<'a> {
    pub fn new(stage: &'a Stage, case: Option<&'a Case>, time_limit: Duration) -> Self {
        let windows = if case.is_some() { Windows::default() } else { Windows::of(stage) };
        Self { stage, case, windows, time_limit }
    }

    /// All of the scene's result but its trials.
    pub fn describe(&self) -> SceneResult {
        let Stage { scene, start } = self.stage;
        let (name, bodies, steps) = (scene.name().into(), start.bodies().iter().len(), start.last_step());
        let (group, about, measure, unit) = match self.case {
            Some(case) => {
                (case.group.clone(), case.about.clone(), case.measure.name.clone(), case.measure.unit.clone())
            }
            None => ("your scenes".into(), String::new(), "distance from a reference".into(), "m".into()),
        };
        let (answer, tolerance) = self.case.map(|case| (case.measure.answer, case.measure.tolerance)).unzip();
        SceneResult { name, group, about, bodies, steps, measure, unit, answer, tolerance, trials: Vec::new() }
    }

    /// A run at the contender's own settings, with its gauges.
    pub fn attempt(&self, contender: &Contender) -> Result<Attempt> {
        let (mut trial, run) = self.judge(contender, None)?;
        if let Some(recording) = run.recording.as_ref().filter(|recording| recording.frames.len() > 1) {
            let readings = recording.readings((GAUGED_STATES / recording.end().size().max(1)).max(CHART_POINTS / 2));
            let readings: Vec<_> = readings.into_iter().take_while(|reading| reading.energy.is_finite()).collect();
            let worst = |gauge: &dyn Fn(&Reading) -> Option<f64>| readings.iter().filter_map(gauge).reduce(f64::max);
            trial.penetration = worst(&|reading| Some(reading.penetration));
            trial.joint_error = worst(&|reading| reading.joint_error);
            trial.energy_gain = worst(&|reading| Some(reading.energy - readings[0].energy));
            trial.readings = readings.chunks(readings.len().div_ceil(CHART_POINTS).max(1)).map(peak).collect();
        }
        Ok(Attempt { trial, recording: run.recording })
    }

    /// A run at a fixed effort, and the time that its steps took. One that fails gives no point.
    pub fn sweep_point(&self, contender: &Contender, substeps: u32) -> Result<(Option<SweepPoint>, Duration)> {
        let (trial, run) = self.judge(contender, Some(substeps))?;
        Ok((trial.error.map(|error| SweepPoint { substeps, error, milliseconds: run.milliseconds() }), run.spent))
    }

    pub fn judge(&self, contender: &Contender, substeps: Option<u32>) -> Result<(Trial, Run)> {
        let order = Order { substeps, record: true, checkpoints: &self.windows.starts, time_limit: self.time_limit };
        let run = contender.play(self.stage, &order)?;
        let mut trial = Trial { solver: contender.label.clone(), ..Trial::default() };
        let (None, Some(recording)) = (&run.failure, &run.recording) else {
            (trial.verdict, trial.note) = run.failure.clone().unwrap_or_default();
            return Ok((trial, run));
        };
        trial.take_times(std::slice::from_ref(&run));
        match self.case {
            Some(case) => {
                trial.value = Some((case.measure.read)(recording)).filter(|value| value.is_finite());
                trial.error = trial.value.map(|value| (value - case.measure.answer).abs());
                let passes = trial.error.is_some_and(|error| error <= case.measure.tolerance);
                trial.verdict = if passes { Verdict::Pass } else { Verdict::Miss };
                trial.note = case.known_limit(&contender.label).filter(|_| !passes).unwrap_or_default().into();
            }
            None => {
                trial.error = self.windows.distance(recording, &run.checkpoints, &mut Judge::new(&recording.start));
                trial.value = trial.error;
            }
        }
        Ok((trial, run))
    }
}

/// The first of these readings, with the worst errors of them all, so that a chart loses no peak.
fn peak(readings: &[Reading]) -> Reading {
    let penetration = readings.iter().map(|reading| reading.penetration).fold(0.0, f64::max);
    let joint_error = readings.iter().filter_map(|reading| reading.joint_error).reduce(f64::max);
    Reading { penetration, joint_error, ..readings[0] }
}
