//! What a scene tests and why a solver missed, in words.

use super::figure::{count, quantity, round_quantity};
use crate::results::{SceneResult, Trial, Verdict};

/// What happens, and what counts as right.
pub fn question(scene: &SceneResult) -> String {
    let figure = |value| round_quantity(value, &scene.unit);
    let demand = match scene.answer.zip(scene.tolerance) {
        Some((0.0, 0.0)) => "must be 0".into(),
        Some((0.0, tolerance)) => format!("must stay under {}", figure(tolerance)),
        Some((answer, tolerance)) => format!("must be {} ± {}", figure(answer), figure(tolerance)),
        None if scene.steps == 0 => return String::new(),
        None => return "The scene has no known answer, so each run is set against a finely stepped reference.".into(),
    };
    format!("{} The {} {demand}.", scene.about, scene.measure).trim_start().into()
}

/// Empty for a trial that went well.
pub fn reason(scene: &SceneResult, trial: &Trial) -> String {
    let figure = |value| quantity(value, &scene.unit);
    let finding = match (trial.value, scene.answer) {
        _ if trial.verdict != Verdict::Miss => return sentence(&trial.note),
        (Some(value), Some(0.0)) => format!("The {} is {}.", scene.measure, round_quantity(value, &scene.unit)),
        (Some(value), Some(answer)) => {
            let side = if value > answer { "much" } else { "little" };
            format!(
                "The {} is {}, which is {} too {side}.",
                scene.measure,
                figure(value),
                figure((value - answer).abs())
            )
        }
        _ => format!("The run has no {} to measure.", scene.measure.trim_end_matches(',')),
    };
    let cure = trial.sweep.iter().find(|point| scene.tolerance.is_some_and(|tolerance| point.error <= tolerance));
    let cure = cure.map(|point| format!("It passes with {}.", count(point.substeps as usize, "substep", "substeps")));
    let sentences = [finding, sentence(&trial.note)].into_iter().chain(cure);
    Vec::from_iter(sentences.filter(|sentence| !sentence.is_empty())).join(" ")
}

/// The class that colours a verdict.
pub fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "good",
        Verdict::Miss | Verdict::BlewUp => "bad",
        Verdict::Measured | Verdict::Refused | Verdict::TooSlow => "plain",
    }
}

fn sentence(words: &str) -> String {
    let mut letters = words.trim_end_matches('.').chars();
    letters.next().map_or(String::new(), |first| format!("{}{}.", first.to_uppercase(), letters.as_str()))
}
