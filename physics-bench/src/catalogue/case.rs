//! A scene with a question whose answer is known.

use std::fmt;
use std::sync::Arc;

use physics_world::scene::Scene;

use crate::record::Recording;

/// A scene, what to measure in it, and the right answer.
///
/// ```
/// use physics_bench::{Case, Measure, Verdict};
/// use physics_world::SolverConfig;
/// use physics_world::scene::{Format, Scene};
///
/// let text = "world.duration = 1\nbody = [{ name = 'ball', collider = { shape = 'sphere', radius = 1 } }]";
/// let scene = Scene::parse("drop", text, Format::Toml)?;
/// let fall = Measure::new("fall in 1 s", "m", |run| -run.moved("ball").y).near(4.905, 0.001);
/// let case = Case::new("drop", move || scene.clone(), fall);
/// assert_eq!(case.check(SolverConfig::pgs())?.verdict, Verdict::Pass);
/// # Ok::<(), physics_bench::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Case {
    name: String,
    pub(crate) group: String,
    pub(crate) about: String,
    scene: Arc<dyn Fn(&str) -> Scene + Send + Sync>,
    seed: String,
    pub(crate) measure: Measure,
    is_large: bool,
    limits: Vec<(String, String)>,
    /// How far from the answer each of those solvers may be.
    bounds: Vec<(String, f64)>,
}

/// One number that is read from a run, and the range in which it is right.
#[derive(Clone)]
#[must_use]
pub struct Measure {
    pub(crate) name: String,
    pub(crate) unit: String,
    pub(crate) read: Arc<dyn Fn(&Recording) -> f64 + Send + Sync>,
    pub(crate) answer: f64,
    pub(crate) tolerance: f64,
}

impl Measure {
    /// `name` completes "the measure is the …". Until a range is set, only exactly zero is right.
    pub fn new(name: &str, unit: &str, read: impl Fn(&Recording) -> f64 + Send + Sync + 'static) -> Self {
        Self { name: name.into(), unit: unit.into(), read: Arc::new(read), answer: 0.0, tolerance: 0.0 }
    }

    /// It is right within `tolerance` of `answer`.
    pub fn near(self, answer: f64, tolerance: f64) -> Self {
        Self { answer, tolerance, ..self }
    }

    /// It would be zero in a perfect run, and is right up to `limit`.
    pub fn below(self, limit: f64) -> Self {
        self.near(0.0, limit)
    }
}

impl Case {
    /// `scene` is called only when the case is run.
    pub fn new(name: &str, scene: impl Fn() -> Scene + Send + Sync + 'static, measure: Measure) -> Self {
        Self::drawn(name, move |_| scene(), measure)
    }

    /// A scene that is drawn from a [`seed`](Self::seed).
    pub fn drawn(name: &str, scene: impl Fn(&str) -> Scene + Send + Sync + 'static, measure: Measure) -> Self {
        let (group, about, seed) = ("other".into(), String::new(), "1".into());
        let (limits, bounds) = Default::default();
        Self { name: name.into(), group, about, scene: Arc::new(scene), seed, measure, is_large: false, limits, bounds }
    }

    /// Sets what a [`drawn`](Self::drawn) scene is drawn from: any word or number. The default is `1`.
    pub fn seed(self, seed: impl ToString) -> Self {
        Self { seed: seed.to_string(), ..self }
    }

    /// Sets the kind of scene. A report names the best solver for each kind.
    pub fn in_group(self, group: &str) -> Self {
        Self { group: group.into(), ..self }
    }

    /// Says in a sentence what happens.
    pub fn about(self, about: &str) -> Self {
        Self { about: about.into(), ..self }
    }

    /// Marks a scene that takes seconds. Only `bench --full` and the criterion benches run it unasked.
    pub fn large(self) -> Self {
        Self { is_large: true, ..self }
    }

    /// Records that these solvers miss the answer, and why. A report still shows the miss, with the reason.
    pub fn limit(mut self, solvers: &[&str], reason: &str) -> Self {
        self.limits.extend(solvers.iter().map(|&solver| (solver.into(), reason.into())));
        self
    }

    /// As [`limit`](Self::limit), for solvers that still come within `tolerance` of the answer.
    pub fn limit_within(mut self, solvers: &[&str], tolerance: f64, reason: &str) -> Self {
        self.bounds.extend(solvers.iter().map(|&solver| (solver.into(), tolerance)));
        self.limit(solvers, reason)
    }

    /// Whether `value` is within the tolerance that [`limit_within`](Self::limit_within) has given this solver.
    pub fn is_within_limit(&self, solver: &str, value: f64) -> bool {
        self.bounds.iter().any(|(name, tolerance)| name == solver && (value - self.measure.answer).abs() <= *tolerance)
    }

    /// The name by which the command line knows it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind of scene.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// Whether it is [`large`](Self::large).
    pub fn is_large(&self) -> bool {
        self.is_large
    }

    /// Why this solver is known to miss the answer, if it is.
    pub fn known_limit(&self, solver: &str) -> Option<&str> {
        self.limits.iter().find(|(name, _)| name == solver).map(|(_, reason)| reason.as_str())
    }

    /// Makes the scene, under the case's name.
    pub fn scene(&self) -> Scene {
        (self.scene)(&self.seed).named(&self.name)
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Case").field("name", &self.name).field("measure", &self.measure).finish_non_exhaustive()
    }
}

impl fmt::Debug for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ± {} {}", self.name, self.answer, self.tolerance, self.unit)
    }
}
