//! Tries a law on its draws, and keeps each solver's worst.

use std::collections::BTreeMap;

use super::Comparison;
use super::trial::Exam;
use crate::contender::{Contender, Stage};
use crate::record::Recording;
use crate::report::replay::Replay;
use crate::results::{LawOutcome, LawResult, SceneResult, Trial, Verdict};
use crate::{Law, Result};

/// One draw under every contender.
struct Draw {
    result: SceneResult,
    recordings: Vec<Option<Recording>>,
}

impl Comparison {
    /// The replays take at most `bytes` together.
    pub(super) fn try_law(
        &self,
        law: &Law,
        contenders: &[Contender],
        bytes: usize,
        tell: &mut dyn FnMut(&Contender),
    ) -> Result<(LawResult, Vec<Replay>)> {
        let outcome = |contender: &Contender| LawOutcome { solver: contender.label.clone(), ..LawOutcome::default() };
        let (mut outcomes, mut kept) = (Vec::from_iter(contenders.iter().map(outcome)), BTreeMap::<u32, Draw>::new());
        let mut worst: Vec<Option<(f64, u32)>> = vec![None; contenders.len()];
        for number in 1..=self.draws {
            let draw = self.try_draw(law, number, contenders, tell)?;
            for ((trial, outcome), worst) in draw.result.trials.iter().zip(&mut outcomes).zip(&mut worst) {
                let Some(badness) = badness(trial) else {
                    outcome.untried.push(number);
                    continue;
                };
                outcome.broken.extend((trial.verdict != Verdict::Pass).then_some(number));
                if worst.is_none_or(|(most, _)| badness > most) {
                    *worst = Some((badness, number));
                    (outcome.worst_draw, outcome.worst_error) = (Some(draw.result.name.clone()), trial.error);
                }
            }
            kept.insert(number, draw);
            kept.retain(|number, _| worst.iter().flatten().any(|(_, own)| own == number));
        }
        let replays = kept.values().filter_map(|Draw { result, recordings }| {
            Replay::pack(result, contenders, &Vec::from_iter(recordings.iter().map(Option::as_ref)), bytes / kept.len())
        });
        Ok((LawResult { draws: self.draws, outcomes, ..law.describe() }, replays.collect()))
    }

    fn try_draw(
        &self,
        law: &Law,
        number: u32,
        contenders: &[Contender],
        tell: &mut dyn FnMut(&Contender),
    ) -> Result<Draw> {
        let case = law.draw(&self.seed, number);
        let mut scene = case.scene();
        self.law_overrides.iter().try_for_each(|(key, value)| scene.set(key, value))?;
        let stage = Stage::new(scene, self.config.clone())?;
        let exam = Exam::new(&stage, Some(&case), self.time_limit);
        let mut draw = Draw { result: exam.describe(), recordings: Vec::new() };
        for contender in contenders {
            tell(contender);
            let (trial, run) = exam.judge(contender, None)?;
            draw.result.trials.push(trial);
            draw.recordings.push(run.recording);
        }
        Ok(draw)
    }
}

/// A run that blew up is worse than any error. One that was refused or stopped says nothing of the law.
fn badness(trial: &Trial) -> Option<f64> {
    (trial.verdict.finished() || trial.verdict == Verdict::BlewUp).then(|| trial.error.unwrap_or(f64::INFINITY))
}
