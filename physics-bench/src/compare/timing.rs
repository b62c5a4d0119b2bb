//! The timed rounds of one scene.

use std::time::Duration;

use crate::Result;
use crate::contender::{Contender, Order, Run, Stage};
use crate::results::{Timing, Trial};

/// A point of a sweep whose run takes less than this is timed in every round too.
const BRIEF: Duration = Duration::from_millis(20);
/// One interruption can take longer than a very short run. So a round repeats it for this long, or this often, and
/// keeps the fastest.
const ROUND: Duration = Duration::from_millis(4);
const MOST_REPEATS: usize = 12;

/// The contenders take turns, so that a change in the machine's load falls on all alike.
pub(super) fn time_rounds(
    stage: &Stage,
    rounds: u32,
    entries: &mut [(&Contender, &mut Trial)],
    tell: &mut dyn FnMut(&Contender),
) -> Result<()> {
    let brief = 1000.0 * BRIEF.as_secs_f64() / stage.start.last_step() as f64;
    // For each trial, the runs at its own settings, and then those at each point of its sweep.
    let mut runs =
        Vec::from_iter(entries.iter().map(|(_, trial)| Vec::from_iter((0..=trial.sweep.len()).map(|_| Vec::new()))));
    for _ in 0..rounds {
        for ((contender, trial), runs) in entries.iter().zip(&mut runs) {
            tell(contender);
            if trial.verdict.finished() {
                runs[0].extend(round(stage, contender, None)?);
            }
            for (point, runs) in trial.sweep.iter().zip(&mut runs[1..]).filter(|(point, _)| point.milliseconds < brief)
            {
                runs.extend(round(stage, contender, Some(point.substeps))?);
            }
        }
    }
    for ((_, trial), runs) in entries.iter_mut().zip(&runs) {
        trial.take_times(&runs[0]);
        for (point, runs) in trial.sweep.iter_mut().zip(&runs[1..]) {
            point.milliseconds = median(runs).map_or(point.milliseconds, Run::milliseconds);
        }
    }
    Ok(())
}

fn round(stage: &Stage, contender: &Contender, substeps: Option<u32>) -> Result<Option<Run>> {
    let (order, mut runs) = (Order { substeps, ..Order::timing(Duration::MAX) }, Vec::<Run>::new());
    while runs.len() < MOST_REPEATS && runs.iter().map(|run| run.spent).sum::<Duration>() < ROUND {
        runs.push(contender.play(stage, &order)?);
    }
    Ok(runs.into_iter().filter(|run| run.failure.is_none()).min_by_key(|run| run.spent))
}

/// Always one of the runs: of the middle two, the faster.
fn median(runs: &[Run]) -> Option<&Run> {
    let mut sorted = Vec::from_iter(runs);
    sorted.sort_by_key(|run| run.spent);
    sorted.get(runs.len().saturating_sub(1) / 2).copied()
}

impl Trial {
    /// The mean step, the worst step and the stages all come from the median run, so that they agree.
    pub(super) fn take_times(&mut self, runs: &[Run]) {
        let Some(run) = median(runs) else { return };
        let (means, milliseconds) = (runs.iter().map(Run::milliseconds), |time: Duration| 1000.0 * time.as_secs_f64());
        self.time = Some(Timing {
            median: run.milliseconds(),
            fastest: means.clone().fold(f64::INFINITY, f64::min),
            slowest: means.fold(0.0, f64::max),
            worst_step: run.worst_step.map(milliseconds),
        });
        self.stages =
            run.stages.iter().map(|&(name, time)| (name.into(), milliseconds(time) / run.steps as f64)).collect();
    }
}
