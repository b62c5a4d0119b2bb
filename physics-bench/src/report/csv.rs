//! The figures for a spreadsheet.

use crate::results::{Results, Trial};

const HEADING: &str = "scene,group,solver,substeps,verdict,measure,unit,answer,tolerance,value,error,ms_per_step,\
    fastest_ms,slowest_ms,worst_step_ms,penetration_m,joint_error_m,energy_gain_j,note,draws,broken\r\n";

impl Results {
    /// The text of `results.csv`: a row for each trial, and one for each point of its sweep, which has `substeps`.
    /// Then a row for each law and solver, which has `draws` and `broken`, the worst error, and that draw as its note.
    pub fn to_csv(&self) -> String {
        let mut csv = String::from(HEADING);
        for scene in &self.scenes {
            for trial in &scene.trials {
                let mut row = |substeps: String, verdict: String, figures: [Option<f64>; 9], note: &str| {
                    let words =
                        [&scene.name, &scene.group, &trial.solver, &substeps, &verdict, &scene.measure, &scene.unit];
                    let numbers = [scene.answer, scene.tolerance].into_iter().chain(figures);
                    let numbers = numbers.map(|number| number.map(|number| format!("{number:?}")).unwrap_or_default());
                    let cells: Vec<_> =
                        words.into_iter().map(|word| text(word)).chain(numbers).chain([text(note)]).collect();
                    csv += &(cells.join(",") + ",,\r\n");
                };
                row(String::new(), trial.verdict.to_string(), figures(trial), &trial.note);
                for point in &trial.sweep {
                    let mut figures = [None; 9];
                    (figures[1], figures[2]) = (Some(point.error), Some(point.milliseconds));
                    row(point.substeps.to_string(), String::new(), figures, "");
                }
            }
        }
        for (law, outcome) in self.laws.iter().flat_map(|law| law.outcomes.iter().map(move |own| (law, own))) {
            let words =
                [&law.name, crate::laws::GROUP, &outcome.solver, "", "", &law.measure, &law.unit].map(text).join(",");
            let error = outcome.worst_error.map(|error| format!("{error:?}")).unwrap_or_default();
            let (draw, tried) = (text(outcome.worst_draw.as_deref().unwrap_or_default()), law.tried(outcome));
            csv +=
                &format!("{words},0.0,{:?},,{error},,,,,,,,{draw},{tried},{}\r\n", law.tolerance, outcome.broken.len());
        }
        csv
    }
}

fn figures(trial: &Trial) -> [Option<f64>; 9] {
    let [median, fastest, slowest, worst_step] = trial
        .time
        .map_or([None; 4], |time| [Some(time.median), Some(time.fastest), Some(time.slowest), time.worst_step]);
    let Trial { value, error, penetration, joint_error, energy_gain, .. } = *trial;
    [value, error, median, fastest, slowest, worst_step, penetration, joint_error, energy_gain]
}

/// A cell that a spreadsheet shows as text. An apostrophe disarms what would start a formula, also after a
/// semicolon, at which some languages' spreadsheets split a row whatever the quotes.
fn text(word: &str) -> String {
    let (mut safe, mut at_start) = (String::new(), true);
    for letter in word.replace(char::is_control, " ").chars() {
        if at_start && "=+-@＝＋－＠".contains(letter) {
            safe.push('\'');
        }
        at_start = letter == ';' || at_start && (letter.is_whitespace() || letter == '"');
        safe.push(letter);
    }
    if safe.contains([',', '"', ';']) { format!("\"{}\"", safe.replace('"', "\"\"")) } else { safe }
}
