//! `bench`: the solvers side by side.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use physics_world::scene::Scene;

use super::options::{WorldOptions, find};
use super::progress::Status;
use super::solvers::Entrants;
use super::{say, units};
use crate::report::figure::count;
use crate::{Case, Comparison, Error, Law, Result, Results, laws};

/// A known answer belongs to a scene with these keys as they were.
const SPOILERS: [&str; 2] = ["world.duration", "world.gravity"];

#[derive(Args)]
pub struct Bench {
    /// Scene files, built-in scenes, kinds of built-in scene, laws, or `laws` for all of them [default: every law, and
    /// every built-in scene but the large ones]
    #[arg(value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    entrants: Entrants,
    #[command(flatten)]
    world: WorldOptions,
    /// What the workloads and the laws' scenes are drawn from: any word or number
    #[arg(long, value_name = "SEED", default_value = "1")]
    seed: String,
    /// How many scenes are drawn for each law. With 0 the laws are left out [default: 20, or 100 with --full]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    draws: Option<u32>,
    /// Add the large scenes, sweep further, draw more scenes, and time more rounds
    #[arg(long)]
    full: bool,
    /// How many times each trial is timed [default: 3, or 7 with --full]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    rounds: Option<u32>,
    /// Leave out the sweeps of substeps
    #[arg(long)]
    no_sweep: bool,
    /// Stop a run that takes longer than this [default: 5s for the whole catalogue, else 2min]
    #[arg(long, value_name = "TIME", value_parser = units::time)]
    time_limit: Option<Duration>,
    /// Where to write report.html, results.json and results.csv
    #[arg(long, value_name = "FOLDER", default_value = "target/bench")]
    out: PathBuf,
    /// Compare with an earlier results.json, and exit with status 1 if anything has become worse
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much slower than the baseline counts as worse
    #[arg(long, value_name = "PERCENT", default_value = "25%", value_parser = units::percent, requires = "baseline")]
    max_slowdown: f64,
}

impl Bench {
    pub fn execute(&self, cases: &[Case]) -> Result<()> {
        // It may be the very file that this run replaces.
        let baseline = self.baseline.as_ref().map(Results::load).transpose()?;
        let is_quick = self.scenes.is_empty() && !self.full;
        let sweep_time = match (self.no_sweep, self.full) {
            (true, _) => Duration::ZERO,
            (_, true) => Duration::from_secs(8),
            _ => Duration::from_millis(if is_quick { 300 } else { 2000 }),
        };
        let cases = &Vec::from_iter(cases.iter().map(|case| case.clone().seed(&self.seed)));
        let (entries, laws) = (self.entries(cases)?, self.laws(cases)?);
        let comparison = laws
            .into_iter()
            .fold(comparison(entries, &self.entrants, &self.world)?, Comparison::law)
            .seed(&self.seed)
            .draws(self.draws.unwrap_or(if self.full { 100 } else { 20 }))
            .rounds(self.rounds.unwrap_or(if self.full { 7 } else { 3 }))
            .sweep_time(sweep_time)
            .time_limit(self.time_limit.unwrap_or(Duration::from_secs(if is_quick { 5 } else { 120 })));
        fs::create_dir_all(&self.out).map_err(Error::in_file(&self.out))?;

        let mut status = Status::default();
        let report = comparison.run(|progress| status.comparison(progress))?;
        drop(status);
        say(report.results())?;
        say(format_args!(
            "Report: {}, with results.json and results.csv beside it",
            report.write(&self.out)?.display()
        ))?;
        baseline.map_or(Ok(()), |baseline| self.compare(report.results(), &baseline))
    }

    fn entries(&self, cases: &[Case]) -> Result<Vec<(Option<Case>, Scene)>> {
        let of_kind = |kind: Option<&Path>| {
            let members = || cases.iter().filter(|case| kind.is_none_or(|kind| kind == Path::new(case.group())));
            let takes_large = self.full || members().all(Case::is_large);
            let chosen = members().filter(|case| takes_large || !case.is_large());
            chosen.map(|case| (Some(case.clone()), case.scene())).collect::<Vec<_>>()
        };
        let mut entries = if self.scenes.is_empty() { of_kind(None) } else { Vec::new() };
        for word in self.scenes.iter().filter(|word| laws_named(word, cases).is_empty()) {
            let found = Some(of_kind(Some(word))).filter(|found| !found.is_empty());
            for entry in found.map_or_else(|| find(word, cases).map(|entry| vec![entry]), Ok)? {
                if entries.iter().all(|(_, scene)| scene.name() != entry.1.name()) {
                    entries.push(entry);
                }
            }
        }
        Ok(entries)
    }

    fn laws(&self, cases: &[Case]) -> Result<Vec<Law>> {
        let named = Vec::from_iter(self.scenes.iter().flat_map(|word| laws_named(word, cases)));
        let is_wanted = |law: &Law| self.scenes.is_empty() || named.iter().any(|own| own.name() == law.name());
        let spoiled = self.world.overrides.iter().find(|(key, _)| SPOILERS.contains(&key.as_str()));
        let obstacle =
            spoiled.map(|(key, _)| format!("--set {key}")).or((self.draws == Some(0)).then(|| "--draws 0".into()));
        match obstacle {
            None => Ok(laws().into_iter().filter(is_wanted).collect()),
            Some(_) if named.is_empty() => Ok(Vec::new()),
            Some(option) => Err(Error::input(format!("a law cannot be tried with {option}"))),
        }
    }

    fn compare(&self, results: &Results, baseline: &Results) -> Result<()> {
        let regressions = results.regressions(baseline, self.max_slowdown)?;
        if !results.is_timed_like(baseline) {
            say("The baseline is from another processor, lane width or thread count, so times were not compared.")?;
        }
        if regressions.is_empty() {
            return say("Nothing is worse than in the baseline.");
        }
        let list: String = regressions.iter().map(|regression| format!("\n  {regression}")).collect();
        Err(Error::failed(format!(
            "{} since the baseline:{list}",
            count(regressions.len(), "regression", "regressions")
        )))
    }
}

/// The laws that a word names, unless it names a case.
fn laws_named(word: &Path, cases: &[Case]) -> Vec<Law> {
    let is_named = |name: &str| word.as_os_str().eq_ignore_ascii_case(name);
    let is_case = cases.iter().any(|case| is_named(case.name()) || is_named(case.group()));
    laws().into_iter().filter(|law| !is_case && (is_named(law.name()) || is_named(laws::GROUP))).collect()
}

/// Overrides of the world's table go to the scenes, and those of the solver's to the contenders.
pub fn comparison(
    mut entries: Vec<(Option<Case>, Scene)>,
    entrants: &Entrants,
    world: &WorldOptions,
) -> Result<Comparison> {
    let overrides = Vec::from_iter(world.overrides.iter().filter(|(key, _)| !key.starts_with("solver.")).cloned());
    for (key, value) in &overrides {
        for (case, scene) in &mut entries {
            scene.set(key, value)?;
            if SPOILERS.contains(&key.as_str()) {
                *case = None;
            }
        }
    }
    let files: Vec<_> = entries.iter().filter(|(case, _)| case.is_none()).map(|(_, scene)| scene).collect();
    let contenders = entrants.contenders(&world.overrides, &files)?;
    let mut comparison = contenders.into_iter().fold(Comparison::new().config(world.config()), Comparison::contender);
    comparison.law_overrides = overrides;
    Ok(entries.into_iter().fold(comparison, |comparison, (case, scene)| comparison.entry(case, scene)))
}
