//! The figures of a comparison, as plain data. `results.json` has this structure.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The version of the JSON structure.
pub(crate) const FORMAT: u32 = 1;

/// Everything that a comparison measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The version of this structure.
    pub format: u32,
    /// Where and how the figures were measured.
    pub machine: Machine,
    /// The contenders' labels. Every scene has one trial for each, in this order.
    pub solvers: Vec<String>,
    /// What each contender is, in a sentence.
    #[serde(default)]
    pub methods: Vec<String>,
    /// One for each scene.
    pub scenes: Vec<SceneResult>,
    /// What the laws' scenes were drawn from.
    #[serde(default)]
    pub seed: String,
    /// One for each law.
    #[serde(default)]
    pub laws: Vec<LawResult>,
}

/// One law under every contender.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LawResult {
    /// The law's name.
    pub name: String,
    /// What it says.
    pub about: String,
    /// What is measured in each draw. It would be zero if the law held exactly.
    pub measure: String,
    /// The unit of the measure, the tolerance and the errors.
    pub unit: String,
    /// The largest error at which the law holds.
    pub tolerance: f64,
    /// How many scenes were drawn. Every contender ran the same ones.
    pub draws: u32,
    /// One for each contender.
    pub outcomes: Vec<LawOutcome>,
}

/// One law under one contender.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LawOutcome {
    /// The contender's label.
    pub solver: String,
    /// The numbers of the draws in which it broke the law, or blew up.
    pub broken: Vec<u32>,
    /// The numbers of those that it refused, or was too slow for.
    pub untried: Vec<u32>,
    /// The name of its worst draw, which the commands take as a scene. There is none if it tried none.
    pub worst_draw: Option<String>,
    /// The error in that draw, unless it blew up.
    pub worst_error: Option<f64>,
}

/// Where and how the figures were measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Machine {
    /// The processor's name.
    pub processor: String,
    /// How many threads it can run at once.
    pub cores: usize,
    /// The operating system and the architecture.
    pub system: String,
    /// The engine's version, and whether it was a debug build.
    pub engine: String,
    /// The threads that each world used.
    pub threads: usize,
    /// The level of vector instructions in use.
    pub simd: String,
    /// How many times each trial was timed.
    pub rounds: u32,
}

/// One scene under every contender.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SceneResult {
    /// The scene's name or path.
    pub name: String,
    /// The kind of scene.
    pub group: String,
    /// What happens in it.
    pub about: String,
    /// How many rigid bodies it starts with.
    pub bodies: usize,
    /// How many steps it runs for.
    pub steps: u64,
    /// What is measured.
    pub measure: String,
    /// The unit of the measure, the answer, the tolerance and the errors.
    pub unit: String,
    /// The right value, if it is known.
    pub answer: Option<f64>,
    /// The largest error that passes.
    pub tolerance: Option<f64>,
    /// One for each contender.
    pub trials: Vec<Trial>,
}

/// One scene under one contender. A figure that could not be measured is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Trial {
    /// The contender's label.
    pub solver: String,
    /// How it went.
    pub verdict: Verdict,
    /// Why it failed, or the known limit that explains a miss.
    pub note: String,
    /// The measure.
    pub value: Option<f64>,
    /// How far the measure lies from the answer. With no known answer, it is the distance from the reference.
    pub error: Option<f64>,
    /// The time of a step.
    pub time: Option<Timing>,
    /// The deepest overlap of two shapes, soft bodies, characters and wheels among them, in m.
    pub penetration: Option<f64>,
    /// The widest gap in a joint, in m.
    pub joint_error: Option<f64>,
    /// The most that kinetic plus potential energy rose above its start, in J. Work done by motors counts.
    pub energy_gain: Option<f64>,
    /// The mean milliseconds of each stage of a step, in the median round.
    pub stages: Vec<(String, f64)>,
    /// The same scene at fixed numbers of substeps.
    pub sweep: Vec<SweepPoint>,
    /// The gauges over time.
    pub readings: Vec<Reading>,
}

/// How a trial went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Within the tolerance of the known answer.
    Pass,
    /// It ran to the end, with a wrong answer.
    Miss,
    /// It ran to the end, and the scene has no known answer.
    #[default]
    Measured,
    /// A body ran away or turned non-finite, or the solver panicked.
    BlewUp,
    /// The solver or the peer cannot simulate something in the scene.
    Refused,
    /// It ran past the time limit.
    TooSlow,
}

/// Milliseconds a step. Each round gives the mean over one run of the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timing {
    /// The median round. Of an even number, the faster of the middle two.
    pub median: f64,
    /// The fastest round.
    pub fastest: f64,
    /// The slowest round.
    pub slowest: f64,
    /// The longest single step of the median round.
    pub worst_step: Option<f64>,
}

/// A run at a fixed effort.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// In each step.
    pub substeps: u32,
    /// As [`Trial::error`].
    pub error: f64,
    /// For a step, in the median round. A long run is timed only once.
    pub milliseconds: f64,
}

/// The gauges at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reading {
    /// In s.
    pub time: f64,
    /// Kinetic plus potential energy, in J. What springs store is left out.
    pub energy: f64,
    /// The deepest overlap of two shapes, in m.
    pub penetration: f64,
    /// The widest gap in a joint, in m, if the scene has joints.
    pub joint_error: Option<f64>,
}

impl Results {
    /// Reads a `results.json`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(Error::in_file(path))?;
        let parsed = serde_json::from_slice::<Self>(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes));
        let results =
            parsed.map_err(|error| Error::in_file(path)(format!("not the results of a comparison: {error}")))?;
        if results.format > FORMAT {
            return Err(Error::in_file(path)(format!("format {} needs a newer release", results.format)));
        }
        Ok(results)
    }

    /// The text of `results.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("results are plain data") + "\n"
    }

    /// The kinds of scene, in the order in which they first appear, each with its scenes.
    pub(crate) fn groups(&self) -> Vec<(&str, Vec<&SceneResult>)> {
        let mut groups: Vec<(&str, Vec<_>)> = Vec::new();
        for scene in &self.scenes {
            match groups.iter_mut().find(|(name, _)| *name == scene.group) {
                Some((_, scenes)) => scenes.push(scene),
                None => groups.push((&scene.group, vec![scene])),
            }
        }
        groups
    }
}

impl LawResult {
    /// How many of the draws a contender ran to a verdict.
    pub fn tried(&self, outcome: &LawOutcome) -> usize {
        (self.draws as usize).saturating_sub(outcome.untried.len())
    }
}

impl Verdict {
    /// Whether the run reached the end of the scene.
    pub fn finished(self) -> bool {
        matches!(self, Self::Pass | Self::Miss | Self::Measured)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Miss => "miss",
            Self::Measured => "ran",
            Self::BlewUp => "blew up",
            Self::Refused => "refused",
            Self::TooSlow => "too slow",
        })
    }
}

impl Timing {
    /// Whether it cannot be told from a time that is `faster`: it is within a tenth, or their rounds overlap.
    pub fn ties_with(&self, faster: &Self) -> bool {
        self.median <= 1.1 * faster.median || self.fastest <= faster.slowest
    }

    /// Half the range of the rounds, as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.slowest - self.fastest) / (2.0 * self.median)
    }
}
