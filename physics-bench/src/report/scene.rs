//! The report's section on one scene: its figures and its charts.

use super::GAUGES;
use super::chart::{Chart, Line, Scale, stage_bars};
use super::explain::{question, reason, tone};
use super::figure::{count, milliseconds, quantity};
use super::markup::{badge, colour, each, escape, keyed};
use super::player::link;
use super::replay::Replay;
use crate::results::{Reading, SceneResult, Trial};

pub fn section(index: usize, scene: &SceneResult, replays: &[Replay]) -> String {
    let link = link(&scene.name, replays, "Watch the replay").unwrap_or_default();
    let about =
        escape(&format!("{} {}, {} steps.", question(scene), count(scene.bodies, "body", "bodies"), scene.steps));
    let (name, figures, charts) = (escape(&scene.name), figures(scene), charts(scene));
    format!(
        r#"<section class="box" id="scene-{index}"><header><h3>{name}</h3>{link}</header><p class="note">{about}</p>
{figures}<div class="charts">{charts}</div></section>
"#
    )
}

fn figures(scene: &SceneResult) -> String {
    let gauges =
        Vec::from_iter(GAUGES.iter().filter(|gauge| scene.trials.iter().any(|trial| gauge.2(trial).is_some())));
    let headings = Vec::from_iter(
        ["error", "a step", "rounds", "worst step"].into_iter().chain(gauges.iter().map(|gauge| gauge.0)),
    );
    let rows = each(scene.trials.iter().enumerate(), |(i, trial)| {
        let times = [
            trial.time.map(|time| milliseconds(time.median)),
            trial.time.map(|time| format!("{} to {}", milliseconds(time.fastest), milliseconds(time.slowest))),
            trial.time.and_then(|time| time.worst_step).map(milliseconds),
        ];
        let gauges = gauges.iter().map(|(_, unit, gauge)| gauge(trial).map(|value| quantity(value, unit)));
        let figures = [trial.error.map(|error| quantity(error, &scene.unit))].into_iter().chain(times).chain(gauges);
        // A narrow page has no room for columns, so each cell carries its heading.
        let cells = each(headings.iter().zip(figures), |(heading, figure)| {
            format!(r#"<td data-label="{heading}">{}</td>"#, escape(figure.as_deref().unwrap_or("–")))
        });
        let remark = each(Some(reason(scene, trial)).filter(|reason| !reason.is_empty()), |reason| {
            format!(r#"<tr class="remark"><td colspan="{}">{}</td></tr>"#, 1 + headings.len(), escape(&reason))
        });
        let (name, verdict) = (keyed(colour(i), &trial.solver), badge(tone(trial.verdict), &trial.verdict.to_string()));
        format!("<tbody><tr><th>{name} {verdict}</th>{cells}</tr>{remark}</tbody>")
    });
    let headings = each(headings, |heading| format!("<th>{heading}</th>"));
    format!(r#"<table class="figures"><thead><tr><th></th>{headings}</tr></thead>{rows}</table>"#)
}

fn charts(scene: &SceneResult) -> String {
    let over_time = |title, scale, unit, gauge: fn(&Reading, &Reading) -> Option<f64>| {
        let lines = lines(scene, |trial| {
            let points = trial.readings.iter().filter_map(|now| Some([now.time, gauge(now, &trial.readings[0])?]));
            (points.collect(), Vec::new())
        });
        let is_flat = scale == Scale::Log && lines.iter().flat_map(|line| &line.points).all(|point| point[1] == 0.0);
        let chart = Chart { title, axes: [(Scale::Linear, "s"), (scale, unit)], lines, tolerance: None };
        if is_flat { String::new() } else { chart.to_html() }
    };
    let staged = scene.trials.iter().filter(|trial| !trial.stages.is_empty());
    let bars: Vec<_> = staged.map(|trial| (trial.solver.as_str(), trial.stages.as_slice())).collect();
    [
        sweep(scene),
        over_time("Change of energy", Scale::Linear, "J", |now, first| Some(now.energy - first.energy)),
        over_time("Deepest penetration", Scale::Log, "m", |now, _| Some(now.penetration)),
        over_time("Joint error", Scale::Log, "m", |now, _| now.joint_error),
        stage_bars("Time by stage", &bars),
    ]
    .concat()
}

fn sweep(scene: &SceneResult) -> String {
    let lines = lines(scene, |trial| {
        let mark = |time: f64, error: f64, effort: String, is_default| {
            let hint =
                format!("{}, {effort}: {} at {}", trial.solver, quantity(error, &scene.unit), milliseconds(time));
            ([time / 1000.0, error], hint, is_default)
        };
        let swept = trial.sweep.iter();
        let mut marks: Vec<_> = swept
            .map(|at| mark(at.milliseconds, at.error, count(at.substeps as usize, "substep", "substeps"), false))
            .collect();
        let points = marks.iter().map(|mark| mark.0).collect();
        marks.extend(trial.time.zip(trial.error).map(|(time, error)| mark(time.median, error, "as set".into(), true)));
        (points, marks)
    });
    let axes = [(Scale::Log, "s"), (Scale::Log, scene.unit.as_str())];
    Chart { title: "Error against time a step", axes, lines, tolerance: scene.tolerance }.to_html()
}

type Curve = (Vec<[f64; 2]>, Vec<([f64; 2], String, bool)>);

fn lines(scene: &SceneResult, curve: impl Fn(&Trial) -> Curve) -> Vec<Line> {
    let curves = scene.trials.iter().map(|trial| (trial.solver.clone(), curve(trial))).enumerate();
    curves.map(|(i, (name, (points, marks)))| Line { name, colour: colour(i), points, marks }).collect()
}
