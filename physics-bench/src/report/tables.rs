//! The report's two tables with a column for each solver: the laws, and the scenes.

use super::conclusion::winners;
use super::explain::{reason, tone};
use super::figure::{milliseconds, quantity, round_quantity};
use super::markup::{badge, colour, each, escape, keyed};
use super::player::link;
use super::replay::Replay;
use crate::results::{LawOutcome, LawResult, Results, SceneResult};

pub fn laws(results: &Results, replays: &[Replay]) -> String {
    let rows = each(&results.laws, |law| {
        let cells =
            each(law.outcomes.iter().enumerate(), |(i, own)| cell(i, &own.solver, "", &outcome(law, own, replays)));
        format!("<tr><th>{}<small>{}</small></th>{cells}</tr>", escape(&law.name), escape(&law.about))
    });
    table(results, &format!("<tbody>{rows}</tbody>"))
}

fn outcome(law: &LawResult, outcome: &LawOutcome, replays: &[Replay]) -> String {
    let Some(draw) = &outcome.worst_draw else { return badge("plain", "not tried") };
    let (tried, broken, untried) = (law.tried(outcome), outcome.broken.len(), outcome.untried.len());
    let bar = format!(r#"<i class="bar"><i style="width:{}%"></i></i>"#, 100 * broken / tried.max(1));
    let verdict =
        if broken == 0 { badge("good", "holds") } else { badge("bad", &format!("{broken} of {tried}")) + &bar };
    let worst = outcome.worst_error.map_or("blew up".into(), |error| round_quantity(error, &law.unit));
    let worst = format!("worst: {}", escape(&worst));
    let untried = if untried > 0 { format!(", {untried} not tried") } else { String::new() };
    format!("{verdict}<small>{}{untried}</small>", link(draw, replays, &worst).unwrap_or(worst))
}

pub fn scenes(results: &Results) -> String {
    let groups = each(results.groups(), |(group, _)| {
        let rows = each(results.scenes.iter().enumerate().filter(|(_, scene)| scene.group == group), scene);
        let (columns, group) = (results.solvers.len() + 1, escape(group));
        format!(r#"<tbody><tr class="group"><th colspan="{columns}">{group}</th></tr>{rows}</tbody>"#)
    });
    table(results, &groups)
}

fn scene((index, scene): (usize, &SceneResult)) -> String {
    let winners = winners(scene);
    let cells = each(scene.trials.iter().enumerate(), |(i, trial)| {
        let (class, mark) = match (winners.contains(&i), winners.len()) {
            (true, 1) => ("best", " · fastest"),
            (true, _) => ("tied", " · tie"),
            (false, _) => ("", ""),
        };
        let time = each(trial.time, |time| {
            let spread = each((time.slowest > time.fastest).then(|| 100.0 * time.spread()), |x| format!(" ±{x:.0}%"));
            format!(
                r#" <span class="time"><b>{}</b><span class="note">{spread}</span></span>"#,
                milliseconds(time.median)
            )
        });
        let error = each(trial.error, |error| format!("off by {}", escape(&quantity(error, &scene.unit))));
        let attributes = format!(r#" class="{class}" title="{}""#, escape(&reason(scene, trial)));
        let verdict = badge(tone(trial.verdict), &trial.verdict.to_string());
        cell(i, &trial.solver, &attributes, &format!("{verdict}{time}<small>{error}{mark}</small>"))
    });
    let tolerance = scene.tolerance.filter(|&tolerance| tolerance > 0.0);
    let tolerance = each(tolerance, |tolerance| format!(", within {}", round_quantity(tolerance, &scene.unit)));
    let (name, measure) = (escape(&scene.name), escape(&format!("{}{tolerance}", scene.measure.trim_end_matches(','))));
    format!(r##"<tr><th><a href="#scene-{index}">{name}</a><small>{measure}</small></th>{cells}</tr>"##)
}

fn table(results: &Results, bodies: &str) -> String {
    let solvers = each(results.solvers.iter().enumerate(), |(i, name)| format!("<th>{}</th>", keyed(colour(i), name)));
    format!(
        r#"<div class="box"><table class="matrix"><thead><tr><th></th>{solvers}</tr></thead>{bodies}</table></div>"#
    )
}

/// A narrow page has no room for columns, so each cell carries its solver's name and colour.
fn cell(place: usize, solver: &str, attributes: &str, markup: &str) -> String {
    format!(r#"<td data-label="{}" style="--solver:{}"{attributes}>{markup}</td>"#, escape(solver), colour(place))
}
