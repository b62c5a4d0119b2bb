//! The report's section on one scene: its figures and its charts.

use super::GAUGES;
use super::chart::{Chart, Line, Scale, stage_bars};
use super::figure::{count, milliseconds, quantity, round_quantity};
use super::markup::{colour, each, escape, keyed};
use crate::results::{Reading, SceneResult, Trial, Verdict};

pub fn section(index: usize, scene: &SceneResult, has_replay: bool) -> String {
    let link = each(has_replay.then_some(index), |i| {
        format!(r##"<a href="#replay" data-replay="replay-{i}">Watch the replay</a>"##)
    });
    let answer = match scene.answer.zip(scene.tolerance) {
        Some((0.0, tolerance)) => format!("which must stay under {}", round_quantity(tolerance, &scene.unit)),
        Some((answer, tolerance)) => {
            format!(
                "which must be {} ± {}",
                round_quantity(answer, &scene.unit),
                round_quantity(tolerance, &scene.unit)
            )
        }
        None => "since there is no known answer".into(),
    };
    let size = format!("{}, {} steps", count(scene.bodies, "body", "bodies"), scene.steps);
    let about = escape(&format!("{} {size}. The measure is the {}, {answer}.", scene.about, scene.measure));
    let (name, figures, charts) = (escape(&scene.name), figures(scene), charts(scene));
    format!(
        r#"<section class="box" id="scene-{index}"><header><h3>{name}</h3>{link}</header><p class="note">{about}</p>
<div class="scroll">{figures}</div><div class="charts">{charts}</div></section>
"#
    )
}

pub fn badge(verdict: Verdict) -> String {
    let tone = match verdict {
        Verdict::Pass => " good",
        Verdict::Miss | Verdict::BlewUp => " bad",
        Verdict::Measured | Verdict::Refused | Verdict::TooSlow => "",
    };
    format!(r#"<span class="verdict{tone}">{verdict}</span>"#)
}

fn figures(scene: &SceneResult) -> String {
    let gauges: Vec<_> =
        GAUGES.iter().filter(|gauge| scene.trials.iter().any(|trial| gauge.2(trial).is_some())).collect();
    let cell = |value: Option<f64>, unit: &str| {
        format!("<td>{}</td>", escape(&value.map_or("–".into(), |x| quantity(x, unit))))
    };
    let rows = each(scene.trials.iter().enumerate(), |(i, trial)| {
        let head = format!("<tr><th>{}</th><td>{}</td>", keyed(colour(i), &trial.solver), badge(trial.verdict));
        let remark =
            |columns: usize| format!(r#"<td class="remark note" colspan="{columns}">{}</td>"#, escape(&trial.note));
        let Some(time) = trial.time else { return format!("{head}{}</tr>", remark(6 + gauges.len())) };
        let rounds = format!("{} to {}", milliseconds(time.fastest), milliseconds(time.slowest));
        let times = format!("<td>{}</td><td>{rounds}</td>", milliseconds(time.median));
        let worst_step = cell(time.worst_step.map(|time| time / 1000.0), "s");
        let gauges = each(&gauges, |(_, unit, gauge)| cell(gauge(trial), unit));
        format!("{head}{}{times}{worst_step}{gauges}{}</tr>", cell(trial.error, &scene.unit), remark(2))
    });
    let headings =
        ["", "", "error", "a step", "rounds", "worst step"].into_iter().chain(gauges.iter().map(|gauge| gauge.0));
    let headings = each(headings, |heading| format!("<th>{heading}</th>"));
    format!(
        r#"<table class="figures"><thead><tr>{headings}<th colspan="2"></th></tr></thead><tbody>{rows}</tbody></table>"#
    )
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
        marks.extend(trial.time.zip(trial.error).map(|(time, error)| mark(time.fastest, error, "as set".into(), true)));
        (points, marks)
    });
    let axes = [(Scale::Log, "s"), (Scale::Log, scene.unit.as_str())];
    Chart { title: "Error against time a step", axes, lines, tolerance: scene.tolerance }.to_html()
}

type Curve = (Vec<[f64; 2]>, Vec<([f64; 2], String, bool)>);

fn lines(scene: &SceneResult, curve: impl Fn(&Trial) -> Curve) -> Vec<Line> {
    let curves = scene.trials.iter().map(curve).enumerate();
    curves.map(|(i, (points, marks))| Line { colour: colour(i), points, marks }).collect()
}
