//! Runs scenes under several solvers, and measures each run.

mod laws;
mod machine;
mod reference;
mod timing;
mod trial;

use std::time::Duration;

use physics_world::prelude::*;
use physics_world::scene::Scene;

use self::trial::{Attempt, Exam};
use crate::catalogue::Case;
use crate::contender::{Contender, Stage};
use crate::report::Report;
use crate::report::replay::{self, Replay};
use crate::results::{self, Results, SceneResult};
use crate::{Error, Law, Result};

/// The numbers of substeps that a sweep tries, until the runs become too long.
const SWEEP: [u32; 9] = [1, 2, 4, 8, 16, 32, 64, 128, 256];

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
    laws: Vec<Law>,
    seed: String,
    draws: u32,
    /// Keys of `[world]` with their values, for every draw.
    pub(crate) law_overrides: Vec<(String, String)>,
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
    /// How many scenes and laws are done.
    pub done: usize,
    /// How many there are.
    pub scenes: usize,
    /// The scene or the law that is running.
    pub scene: &'a str,
    /// The contender that is running.
    pub solver: &'a str,
}

impl Default for Comparison {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            laws: Vec::new(),
            seed: "1".into(),
            draws: 20,
            law_overrides: Vec::new(),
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

    /// Adds a law, which is tried on the same drawn scenes under every contender.
    pub fn law(mut self, law: Law) -> Self {
        self.laws.push(law);
        self
    }

    /// Sets what the laws' scenes are drawn from: any word or number. The default is `1`.
    pub fn seed(self, seed: impl ToString) -> Self {
        Self { seed: seed.to_string(), ..self }
    }

    /// Sets how many scenes are drawn for each law. The default is 20.
    pub fn draws(self, draws: u32) -> Self {
        Self { draws, ..self }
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

        let (methods, seed) = (contenders.iter().map(Contender::method).collect(), self.seed.clone());
        let results = Results { format: results::FORMAT, machine, solvers, methods, seed, ..Results::default() };
        let (mut report, scenes) = (Report { results, replays: Vec::new() }, stages.len() + self.laws.len());
        // Most replays need little, so each may take several times its even share of what is left.
        let allowance = |report: &Report, done: usize| {
            let room = replay::REPORT_BYTES - report.replays.iter().map(|replay| replay.base64.len()).sum::<usize>();
            if done + 1 == scenes { room } else { room / ((scenes - done) / 4).max(2) }
        };
        for (done, (stage, (case, _))) in stages.into_iter().zip(&self.entries).enumerate() {
            let exam = Exam::new(&stage, case.as_ref(), self.time_limit);
            let mut tell =
                |who: &Contender| progress(Progress { done, scenes, scene: stage.scene.name(), solver: &who.label });
            let (result, attempts) = self.examine(&exam, &contenders, &mut tell)?;
            let recordings: Vec<_> = attempts.iter().map(|attempt| attempt.recording.as_ref()).collect();
            report.replays.extend(Replay::pack(&result, &contenders, &recordings, allowance(&report, done)));
            report.results.scenes.push(result);
        }
        for (done, law) in (self.entries.len()..).zip(&self.laws) {
            let mut tell = |who: &Contender| progress(Progress { done, scenes, scene: law.name(), solver: &who.label });
            let (result, replays) = self.try_law(law, &contenders, allowance(&report, done), &mut tell)?;
            report.replays.extend(replays);
            report.results.laws.push(result);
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
        let mut entries = Vec::from_iter(contenders.iter().zip(attempts.iter_mut().map(|attempt| &mut attempt.trial)));
        timing::time_rounds(exam.stage, self.rounds, &mut entries, tell)?;
        let trials = attempts.iter().map(|attempt| attempt.trial.clone()).collect();
        Ok((SceneResult { trials, ..exam.describe() }, attempts))
    }
}

impl Case {
    /// Runs the scene once under one solver, with no time limit, and judges it.
    pub fn check(&self, contender: impl Into<Contender>) -> Result<results::Trial> {
        let stage = Stage::new(self.scene(), WorldConfig::default().threads(1))?;
        Ok(Exam::new(&stage, Some(self), Duration::MAX).judge(&contender.into(), None)?.0)
    }
}
