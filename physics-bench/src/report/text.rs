//! The table for a terminal.

use std::fmt;

use super::conclusion::{conclusions, scores, winners};
use super::figure::{milliseconds, quantity, round_quantity};
use crate::results::{LawOutcome, LawResult, Results, SceneResult, Trial};

impl fmt::Display for Results {
    /// Scenes by solver, laws by solver, and then the conclusions.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.scenes.is_empty() {
            self.write_scenes(f)?;
        }
        if !self.laws.is_empty() {
            self.write_laws(f)?;
        }
        let best = conclusions(self).into_iter().map(|conclusion| {
            let names = Vec::from_iter(conclusion.winners.iter().map(|&winner| self.solvers[winner].as_str()));
            let names = match names[..] {
                [] => "-".into(),
                [only] => only.into(),
                _ => format!("tie: {}", names.join(", ")),
            };
            vec![conclusion.subject, names, conclusion.reason]
        });
        writeln!(f, "{}", columns(&best.collect::<Vec<_>>()))?;
        scores(self).iter().try_for_each(|score| writeln!(f, "{}", plain(score)))
    }
}

impl Results {
    fn heading(&self, subject: &str) -> Vec<String> {
        [subject, "tolerance"].map(String::from).into_iter().chain(self.solvers.clone()).collect()
    }

    fn write_scenes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![self.heading("scene")];
        for scene in self.groups().into_iter().flat_map(|(_, scenes)| scenes) {
            let tolerance = scene.tolerance.map_or("-".into(), |tolerance| round_quantity(tolerance, &scene.unit));
            let winners = winners(scene);
            let mark = if winners.len() == 1 { '*' } else { '=' };
            let cells = scene.trials.iter().enumerate();
            let cells = cells.map(|(i, trial)| cell(scene, trial, if winners.contains(&i) { mark } else { ' ' }));
            rows.push([scene.name.clone(), tolerance].into_iter().chain(cells).collect());
            if scene.answer.is_none() {
                rows.extend(gauges(scene));
            }
        }
        writeln!(f, "{}", columns(&rows))?;
        writeln!(
            f,
            "Each cell: the verdict, the error, and the time of a step. * is the fastest that passes, = a tie."
        )?;
        if self.scenes.iter().any(|scene| scene.answer.is_none()) {
            writeln!(f, "With no known answer, the error is the distance from a finely stepped reference.")?;
        }
        for scene in &self.scenes {
            for trial in scene.trials.iter().filter(|trial| !trial.verdict.finished()) {
                writeln!(f, "{}", plain(&format!("{} under {}: {}", scene.name, trial.solver, trial.note)))?;
            }
        }
        writeln!(f)
    }

    fn write_laws(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.laws.iter().map(|law| {
            let cells = law.outcomes.iter().map(|outcome| law_cell(law, outcome));
            [law.name.clone(), round_quantity(law.tolerance, &law.unit)].into_iter().chain(cells).collect()
        });
        writeln!(f, "{}", columns(&Vec::from_iter([self.heading("law")].into_iter().chain(rows))))?;
        writeln!(f, "Each cell: in how many draws the law is broken, the worst error, and the number of that draw.")?;
        writeln!(f, "{}\n", plain(&format!("To watch one: view LAW:{}:NUMBER", self.seed)))
    }
}

fn cell(scene: &SceneResult, trial: &Trial, mark: char) -> String {
    let error = trial.error.map(|error| quantity(error, &scene.unit)).unwrap_or_default();
    let time = trial.time.map(|time| milliseconds(time.median)).unwrap_or_default();
    format!("{:4} {error:>10} {time:>7}{mark}", trial.verdict)
}

fn law_cell(law: &LawResult, outcome: &LawOutcome) -> String {
    let Some((_, number)) = outcome.worst_draw.as_ref().and_then(|name| name.rsplit_once(':')) else {
        return "not tried".into();
    };
    let worst = outcome.worst_error.map_or("blew up".into(), |error| round_quantity(error, &law.unit));
    format!("{:>2}/{} {worst:>9} #{number}", outcome.broken.len(), law.tried(outcome))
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
