//! Searches the solvers and their settings for the cheapest that is good enough for a scene.

mod families;
mod outcome;
mod stopwatch;

use std::time::{Duration, Instant};

use physics_world::prelude::*;
use physics_world::scene::Scene;

use self::families::families;
use self::stopwatch::Stopwatch;
use crate::contender::{Order, Stage, play};
use crate::record::judge::gauge;
use crate::{Error, Result, SoftState};

pub use outcome::{Candidate, Limits, Tuned};

/// A family is given up once it takes this many times as long as the best so far.
const HOPELESS: f64 = 1.3;
/// A worst step that is over its limit by less than this factor is timed once more.
const DOUBTFUL: f64 = 3.0;
/// How many of the best are timed again at the end, and how often.
const FINALISTS: usize = 4;
const ROUNDS: usize = 3;

/// A search for a scene's solver settings.
///
/// Every step of every run is gauged, and runs are deterministic, so an answer meets its limits on accuracy
/// whenever it is run again.
///
/// ```
/// use physics_bench::{Limits, Tuner, catalogue};
///
/// let scene = catalogue().iter().find(|case| case.name() == "plank").unwrap().scene();
/// let tuned = Tuner::new(scene, Limits::default().penetration(0.002)).solver("pgs").run(|_| ())?;
/// assert!(tuned.meets_limits);
/// println!("{}", tuned.best.unwrap().to_toml());
/// # Ok::<(), physics_bench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Tuner {
    scene: Scene,
    limits: Limits,
    solvers: Vec<String>,
    config: WorldConfig,
    search_time: Duration,
}

impl Tuner {
    /// Among every registered solver, on one thread, for up to two minutes.
    pub fn new(scene: Scene, limits: Limits) -> Self {
        let config = WorldConfig::default().threads(1);
        Self { scene, limits, solvers: Vec::new(), config, search_time: Duration::from_secs(120) }
    }

    /// Narrows the search to this solver, and any others that are named.
    pub fn solver(mut self, name: &str) -> Self {
        self.solvers.push(name.into());
        self
    }

    /// Sets the threads and the lanes.
    pub fn config(self, config: WorldConfig) -> Self {
        Self { config, ..self }
    }

    /// Sets how long the search may go on. Cheap settings are tried first.
    pub fn search_time(self, search_time: Duration) -> Self {
        Self { search_time, ..self }
    }

    /// Searches, and tells `progress` of each setting before it is tried.
    pub fn run(&self, mut progress: impl FnMut(&SolverConfig)) -> Result<Tuned> {
        self.limits.validate()?;
        let stage = Stage::new(self.scene.clone(), self.config.clone())?;
        if self.limits.after * stage.start.rate() >= stage.start.last_step() as f64 {
            return Err(Error::input(format!("{} is over before any step is gauged", self.scene.name())));
        }
        let (mut families, began) = (families(&self.solvers, stage.start.world().solver())?, Instant::now());
        let (mut found, mut tried) = (Vec::<Candidate>::new(), 0);
        while let Some(time_left) = self.search_time.checked_sub(began.elapsed())
            && let Some(family) =
                families.iter_mut().filter(|family| !family.is_done()).min_by_key(|family| family.effort())
            && let Some(solver) = family.next()
        {
            progress(&solver);
            tried += 1;
            let (candidate, milliseconds) = self.attempt(&stage, solver, found.first(), time_left);
            let is_met = candidate.as_ref().is_some_and(|candidate| self.limits.are_met_by(candidate));
            found.extend(candidate);
            found.sort_by(|a, b| self.limits.rank(a, b));
            let best_time = found.first().filter(|best| self.limits.seeks_speed() && self.limits.are_met_by(best));
            let worth = best_time
                .map(|best| best.milliseconds)
                .or(self.limits.milliseconds)
                .or(self.limits.worst_step)
                .unwrap_or(f64::INFINITY);
            if is_met && self.limits.seeks_speed() || milliseconds > HOPELESS * worth {
                family.give_up();
            }
        }
        found.truncate(FINALISTS);
        self.retime(&stage, &mut found);
        found.sort_by(|a, b| self.limits.rank(a, b));
        let best = found.into_iter().next();
        let meets_limits = best.as_ref().is_some_and(|best| self.limits.are_met_by(best));
        Ok(Tuned { best, meets_limits, tried, is_complete: families.iter().all(|family| family.is_done()) })
    }

    /// Stops a run as soon as it cannot beat `best`. Also returns the milliseconds of a step, however it ended.
    fn attempt(
        &self,
        stage: &Stage,
        solver: SolverConfig,
        best: Option<&Candidate>,
        time_limit: Duration,
    ) -> (Option<Candidate>, f64) {
        let start_energy = stage.start.kinetic_energy() + stage.start.potential_energy();
        let bar = best.map_or(f64::INFINITY, |best| self.limits.bar_set_by(best));
        let (mut candidate, mut stopwatch) = (Candidate::new(solver.clone()), self.stopwatch(stage));
        let run = play(stage, Some(&solver), &Order::timing(time_limit), |simulation, took| {
            stopwatch.note(simulation, took);
            if simulation.time() >= self.limits.after {
                candidate.take_in(gauge(simulation, &SoftState::all(simulation, &[])).0, start_energy);
            }
            self.limits.inaccuracy(&candidate) <= bar
        });
        if run.failure.is_some() || run.steps < stage.start.last_step() {
            // Part of a run says little about the whole, whose first steps may be its dearest.
            return (None, run.milliseconds() * run.steps as f64 / stage.start.last_step() as f64);
        }
        // The gauges push the world out of the cache, so the time needs a run without them.
        stopwatch.time(stage, &mut candidate);
        if self.limits.worst_step.is_some_and(|limit| (limit..DOUBTFUL * limit).contains(&candidate.worst_step)) {
            stopwatch.time(stage, &mut candidate);
        }
        let milliseconds = candidate.milliseconds;
        (Some(candidate), milliseconds)
    }

    /// The finalists take turns, so that a change in the machine's load falls on all alike.
    fn retime(&self, stage: &Stage, finalists: &mut [Candidate]) {
        let mut stopwatches = vec![self.stopwatch(stage); finalists.len()];
        for _ in 0..ROUNDS {
            stopwatches.iter_mut().zip(&mut *finalists).for_each(|(stopwatch, own)| stopwatch.time(stage, own));
        }
    }

    fn stopwatch(&self, stage: &Stage) -> Stopwatch {
        Stopwatch::new((self.limits.after * stage.start.rate()) as usize)
    }
}
