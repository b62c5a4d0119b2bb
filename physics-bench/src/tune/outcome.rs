//! What a search asks for, and what it finds.

use std::cmp::Ordering;

use physics_world::SolverConfig;
use physics_world::scene::{Format, Scene};
use serde_json::json;

use crate::results::Reading;
use crate::{Error, Result};

/// What counts as good enough. With limits on accuracy, the fastest setting that meets them wins. With limits on
/// time alone, the most accurate one within them does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Limits {
    pub(crate) penetration: Option<f64>,
    pub(crate) joint_error: Option<f64>,
    pub(crate) energy_gain: Option<f64>,
    pub(crate) milliseconds: Option<f64>,
    pub(crate) worst_step: Option<f64>,
    pub(crate) after: f64,
}

/// One setting, and the worst that it did in a whole run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The solver with its settings.
    pub solver: SolverConfig,
    /// The deepest overlap of two shapes, in m.
    pub penetration: f64,
    /// The widest gap in a joint, in m, if the scene has joints.
    pub joint_error: Option<f64>,
    /// The most that the energy rose above its start, in J.
    pub energy_gain: f64,
    /// The mean time of a step.
    pub milliseconds: f64,
    /// The time of its longest step, in ms.
    pub worst_step: f64,
}

/// What a search found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuned {
    /// The winner, or else what came closest. There is none if no run reached the end of the scene.
    pub best: Option<Candidate>,
    /// Whether `best` meets the limits.
    pub meets_limits: bool,
    /// How many settings were tried.
    pub tried: usize,
    /// Whether the search ended before its time did.
    pub is_complete: bool,
}

impl Limits {
    /// Sets the deepest overlap of two shapes, in m.
    pub fn penetration(self, metres: f64) -> Self {
        Self { penetration: Some(metres), ..self }
    }

    /// Sets the widest gap in a joint, in m.
    pub fn joint_error(self, metres: f64) -> Self {
        Self { joint_error: Some(metres), ..self }
    }

    /// Sets the most that kinetic plus potential energy may rise above its start, in J.
    pub fn energy_gain(self, joules: f64) -> Self {
        Self { energy_gain: Some(joules), ..self }
    }

    /// Sets the mean time of a step.
    pub fn milliseconds(self, milliseconds: f64) -> Self {
        Self { milliseconds: Some(milliseconds), ..self }
    }

    /// Sets the time of the longest step, which is what a frame has to leave room for.
    pub fn worst_step(self, milliseconds: f64) -> Self {
        Self { worst_step: Some(milliseconds), ..self }
    }

    /// Leaves the scene's first `seconds` out of the gauges and of the worst step, as when its bodies start in overlap.
    pub fn after(self, seconds: f64) -> Self {
        Self { after: seconds, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let limits = [self.penetration, self.joint_error, self.energy_gain, self.milliseconds, self.worst_step];
        if limits.iter().all(Option::is_none) {
            return Err(Error::input("there is nothing to aim for: give a limit, such as --max-penetration 2mm"));
        }
        match limits.into_iter().flatten().find(|limit| !(limit.is_finite() && *limit > 0.0)) {
            Some(limit) => Err(Error::input(format!("a limit is {limit}, but must be a finite number above zero"))),
            None => Ok(()),
        }
    }

    pub(super) fn seeks_speed(&self) -> bool {
        self.penetration.or(self.joint_error).or(self.energy_gain).is_some()
    }

    /// The largest share of a limit on accuracy that is used. With no such limit, the larger error in m.
    pub(super) fn inaccuracy(&self, candidate: &Candidate) -> f64 {
        let figures = [candidate.penetration, candidate.joint_error.unwrap_or(0.0), candidate.energy_gain];
        let limits = [self.penetration, self.joint_error, self.energy_gain];
        let shares = figures.into_iter().zip(limits).filter_map(|(figure, limit)| Some(figure / limit?));
        shares.reduce(f64::max).unwrap_or(figures[0].max(figures[1]))
    }

    /// The largest share of any limit that is used.
    fn excess(&self, candidate: &Candidate) -> f64 {
        let time = self.milliseconds.map_or(0.0, |limit| candidate.milliseconds / limit);
        let time = time.max(self.worst_step.map_or(0.0, |limit| candidate.worst_step / limit));
        if self.seeks_speed() { time.max(self.inaccuracy(candidate)) } else { time }
    }

    pub(super) fn are_met_by(&self, candidate: &Candidate) -> bool {
        self.excess(candidate) <= 1.0
    }

    /// The [`inaccuracy`](Self::inaccuracy) beyond which a run cannot beat `best`.
    pub(super) fn bar_set_by(&self, best: &Candidate) -> f64 {
        match (self.seeks_speed(), self.are_met_by(best)) {
            (true, _) => self.excess(best).max(1.0),
            (false, true) => self.inaccuracy(best),
            (false, false) => f64::INFINITY,
        }
    }

    /// The better comes first.
    pub(super) fn rank(&self, a: &Candidate, b: &Candidate) -> Ordering {
        let key = |candidate: &Candidate| {
            let error = if self.seeks_speed() { 0.0 } else { self.inaccuracy(candidate) };
            [self.excess(candidate).max(1.0), error, candidate.milliseconds]
        };
        key(a).iter().zip(&key(b)).fold(Ordering::Equal, |order, (a, b)| order.then(a.total_cmp(b)))
    }
}

impl Candidate {
    pub(super) fn new(solver: SolverConfig) -> Self {
        Self { solver, penetration: 0.0, joint_error: None, energy_gain: 0.0, milliseconds: 0.0, worst_step: 0.0 }
    }

    pub(super) fn take_in(&mut self, reading: Reading, start_energy: f64) {
        self.penetration = self.penetration.max(reading.penetration);
        self.joint_error = self.joint_error.into_iter().chain(reading.joint_error).reduce(f64::max);
        self.energy_gain = self.energy_gain.max(reading.energy - start_energy);
    }

    /// The `[solver]` table, ready to paste into a scene.
    pub fn to_toml(&self) -> String {
        let scene = Scene::from_data("solver", json!({ "solver": self.solver }));
        scene.map(|scene| scene.to_text(Format::Toml)).unwrap_or_default()
    }
}
