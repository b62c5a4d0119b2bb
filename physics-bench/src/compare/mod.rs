//! Runs scenes under several solvers, and measures each run.

mod machine;
mod reference;
mod trial;

use std::time::Duration;

use physics_world::prelude::*;
use physics_world::scene::Scene;

use self::trial::{Attempt, Exam};
use crate::catalogue::Case;
use crate::contender::{Contender, Order, Stage};
use crate::report::Report;
use crate::report::replay::{self, Replay};
use crate::results::{self, Results, SceneResult, Timing};
use crate::{Error, Result};

/// The numbers of substeps that a sweep tries, until the runs become too long.
const SWEEP: [u32; 9] = [1, 2, 4, 8, 16, 32, 64, 128, 256];
/// A run that takes less than this is repeated in every round, whatever it is for.
const BRIEF: Duration = Duration::from_millis(20);

/// Scenes, the contenders to run them, and how thoroughly.
///
/// ```
/// use physics_bench::{Comparison, Verdict, catalogue};
/// use physics_world::SolverConfig;
///
/// let projectile = catalogue().into_iter().find(|case| case.name() == "projectile").unwrap();
/// let report = Comparison::new().case(projectile).contender(SolverConfig::pgs()).rounds(1).run(|_| ())?;
/// assert_eq!(report.results().scenes[0].trials[0].verdict, Verdict::Pass);
/// # Ok::<(), physics_bench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Comparison {
    entries: Vec<(Option<Case>, Scene)>,
    contenders: Vec<Contender>,
    config: WorldConfig,
    rounds: u32,
    sweep_time: Duration,
    time_limit: Duration,
}

/// How far a comparison has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// How many scenes are done.
    pub done: usize,
    /// How many there are.
    pub scenes: usize,
    /// The scene that is running.
    pub scene: &'a str,
    /// The contender that is running.
    pub solver: &'a str,
}

impl Default for Comparison {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            contenders: Vec::new(),
            config: WorldConfig::default().threads(1),
            rounds: 3,
            sweep_time: Duration::from_millis(300),
            time_limit: Duration::from_secs(60),
        }
    }
}

impl Comparison {
    /// No scenes yet, on one thread. Unless contenders are added, every registered solver takes part.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a scene with a known answer.
    pub fn case(self, case: Case) -> Self {
        let scene = case.scene();
        self.entry(Some(case), scene)
    }

    /// Adds a scene with no known answer. Its error is the distance from a finely stepped reference.
    pub fn scene(self, scene: Scene) -> Self {
        self.entry(None, scene)
    }

    pub(crate) fn entry(mut self, case: Option<Case>, scene: Scene) -> Self {
        self.entries.push((case, scene));
        self
    }

    /// Adds a solver with its settings, or another [`Contender`].
    pub fn contender(mut self, contender: impl Into<Contender>) -> Self {
        self.contenders.push(contender.into());
        self
    }

    /// Sets the threads and the lanes of every world.
    pub fn config(self, config: WorldConfig) -> Self {
        Self { config, ..self }
    }

    /// Sets how many times each trial is timed. The default is 3. With none, the run that is measured gives the time.
    pub fn rounds(self, rounds: u32) -> Self {
        Self { rounds, ..self }
    }

    /// A sweep doubles its substeps until a run takes this long, and zero turns sweeps off. The default is 0.3 s.
    pub fn sweep_time(self, sweep_time: Duration) -> Self {
        Self { sweep_time, ..self }
    }

    /// A run that takes longer than this is stopped, and is too slow. The default is a minute.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Does it all, and tells `progress` before each run. Every scene is checked before the first is run.
    pub fn run(&self, mut progress: impl FnMut(Progress)) -> Result<Report> {
        let contenders = if self.contenders.is_empty() { Contender::every_solver() } else { self.contenders.clone() };
        let solvers: Vec<String> = contenders.iter().map(|contender| contender.label.clone()).collect();
        if let Some(twice) = (1..solvers.len()).find(|&i| solvers[..i].contains(&solvers[i])) {
            return Err(Error::input(format!("two solvers have the label `{}`", solvers[twice])));
        }
        let stages = self.entries.iter().map(|(_, scene)| Stage::new(scene.clone(), self.config.clone()));
        let stages = stages.collect::<Result<Vec<_>>>()?;
        let machine = machine::describe(&World::new(self.config.clone()).map_err(Error::input)?, self.rounds);

        let results = Results { format: results::FORMAT, machine, solvers, scenes: Vec::new() };
        let (mut report, mut room) = (Report { results, replays: Vec::new() }, replay::REPORT_BYTES);
        for (done, (stage, (case, _))) in stages.into_iter().zip(&self.entries).enumerate() {
            let (exam, scenes) = (Exam::new(&stage, case.as_ref(), self.time_limit), self.entries.len());
            let mut tell =
                |who: &Contender| progress(Progress { done, scenes, scene: stage.scene.name(), solver: &who.label });
            let (result, attempts) = self.examine(&exam, &contenders, &mut tell)?;
            // Most scenes need little, so each may take several times its even share of what is left.
            let allowance = if done + 1 == scenes { room } else { room / ((scenes - done) / 4).max(2) };
            let recordings: Vec<_> = attempts.iter().map(|attempt| attempt.recording.as_ref()).collect();
            let replay = Replay::pack(&result, &stage.start, &recordings, allowance);
            room -= replay.as_ref().map_or(0, |replay| replay.base64.len());
            report.results.scenes.push(result);
            report.replays.push(replay);
        }
        Ok(report)
    }

    fn examine(
        &self,
        exam: &Exam,
        contenders: &[Contender],
        tell: &mut dyn FnMut(&Contender),
    ) -> Result<(SceneResult, Vec<Attempt>)> {
        let mut attempts = Vec::new();
        for contender in contenders {
            tell(contender);
            let mut attempt = exam.attempt(contender)?;
            for substeps in SWEEP.into_iter().take_while(|_| !self.sweep_time.is_zero()) {
                let (point, spent) = exam.sweep_point(contender, substeps)?;
                attempt.trial.sweep.extend(point);
                if spent > self.sweep_time / 2 {
                    break;
                }
            }
            attempts.push(attempt);
        }
        self.time(exam.stage, contenders, &mut attempts, tell)?;
        let trials = attempts.iter().map(|attempt| attempt.trial.clone()).collect();
        Ok((SceneResult { trials, ..exam.describe() }, attempts))
    }

    /// The contenders take turns, so that a change in the machine's load falls on all alike.
    fn time(
        &self,
        stage: &Stage,
        contenders: &[Contender],
        attempts: &mut [Attempt],
        tell: &mut dyn FnMut(&Contender),
    ) -> Result<()> {
        let order = Order::timing(Duration::MAX);
        let mut rounds = vec![Vec::new(); contenders.len()];
        for _ in 0..self.rounds {
            for ((contender, Attempt { trial, .. }), rounds) in contenders.iter().zip(&mut *attempts).zip(&mut rounds) {
                tell(contender);
                if trial.verdict.finished() {
                    let run = contender.play(stage, &order)?;
                    let worst_step = run.worst_step.map(|step| 1000.0 * step.as_secs_f64());
                    rounds.extend(run.failure.is_none().then_some((run.milliseconds(), worst_step)));
                    trial.time = Timing::of(rounds).or(trial.time);
                }
                let brief = 1000.0 * BRIEF.as_secs_f64() / stage.start.last_step() as f64;
                for point in trial.sweep.iter_mut().filter(|point| point.milliseconds < brief) {
                    let run = contender.play(stage, &Order { substeps: Some(point.substeps), ..order })?;
                    if run.failure.is_none() {
                        point.milliseconds = point.milliseconds.min(run.milliseconds());
                    }
                }
            }
        }
        Ok(())
    }
}

impl Case {
    /// Runs the scene once under one solver, with no time limit, and judges it.
    pub fn check(&self, contender: impl Into<Contender>) -> Result<results::Trial> {
        let stage = Stage::new(self.scene(), WorldConfig::default().threads(1))?;
        Ok(Exam::new(&stage, Some(self), Duration::MAX).judge(&contender.into(), None)?.0)
    }
}
