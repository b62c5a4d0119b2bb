//! The table for a terminal.

use std::fmt;

use super::conclusion::{conclusions, score, winner};
use super::figure::{milliseconds, quantity, round_quantity};
use crate::results::{Results, SceneResult, Trial};

impl fmt::Display for Results {
    /// Scenes by solver, and then the conclusions.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![["scene", "tolerance"].map(String::from).into_iter().chain(self.solvers.clone()).collect()];
        for scene in self.groups().into_iter().flat_map(|(_, scenes)| scenes) {
            let tolerance = scene.tolerance.map_or("-".into(), |tolerance| round_quantity(tolerance, &scene.unit));
            let cells = scene.trials.iter().enumerate().map(|(i, trial)| cell(scene, trial, winner(scene) == Some(i)));
            rows.push([scene.name.clone(), tolerance].into_iter().chain(cells).collect());
            if scene.answer.is_none() {
                rows.extend(gauges(scene));
            }
        }
        writeln!(f, "{}", columns(&rows))?;
        writeln!(f, "Each cell: the verdict, the error, and the time of a step. * marks the fastest that passes.")?;
        if self.scenes.iter().any(|scene| scene.answer.is_none()) {
            writeln!(f, "With no known answer, the error is the distance from a finely stepped reference.")?;
        }
        for scene in &self.scenes {
            for trial in scene.trials.iter().filter(|trial| !trial.verdict.finished()) {
                writeln!(f, "{}", plain(&format!("{} under {}: {}", scene.name, trial.solver, trial.note)))?;
            }
        }
        let best = conclusions(self).into_iter().map(|conclusion| {
            let winner = conclusion.winner.map_or("-", |winner| &self.solvers[winner]).to_owned();
            vec![conclusion.subject, winner, conclusion.reason]
        });
        write!(f, "\n{}", columns(&best.collect::<Vec<_>>()))?;
        score(self).map_or(Ok(()), |score| writeln!(f, "\n{}", plain(&score)))
    }
}

fn cell(scene: &SceneResult, trial: &Trial, is_best: bool) -> String {
    let error = trial.error.map(|error| quantity(error, &scene.unit)).unwrap_or_default();
    let time = trial.time.map(|time| milliseconds(time.median)).unwrap_or_default();
    format!("{:4} {error:>10} {time:>7}{}", trial.verdict, if is_best { "*" } else { " " })
}

fn gauges(scene: &SceneResult) -> impl Iterator<Item = Vec<String>> {
    super::GAUGES.into_iter().filter_map(|(name, unit, gauge)| {
        let cell = |trial| format!("{:>15}", gauge(trial).map(|value| quantity(value, unit)).unwrap_or_default());
        let row = [format!("  {name}"), String::new()].into_iter().chain(scene.trials.iter().map(cell));
        scene.trials.iter().any(|trial| gauge(trial).is_some()).then(|| row.collect())
    })
}

/// Lines the cells up.
pub fn columns(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().enumerate().map(|(i, cell)| format!("{:1$}   ", plain(cell), width(i))).collect();
        cells.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Without control characters, which a terminal would obey.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
