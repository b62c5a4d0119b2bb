//! The report's page, from its conclusion down to its method.

use super::conclusion::{conclusions, score, winner};
use super::figure::{count, milliseconds, quantity, round_quantity};
use super::markup::{colour, each, escape, keyed, page};
use super::replay::Replay;
use super::scene::{badge, section};
use crate::results::{Machine, Results, SceneResult};

const VIEWER: [&str; 6] = [
    include_str!("../../viewer/geometry.js"),
    include_str!("../../viewer/replay.js"),
    include_str!("../../viewer/painter.js"),
    include_str!("../../viewer/stage.js"),
    include_str!("../../viewer/camera.js"),
    include_str!("../../viewer/player.js"),
];

/// `replays` has a place for each scene.
pub fn report(results: &Results, replays: &[Option<Replay>]) -> String {
    let playable: Vec<_> = replays.iter().enumerate().filter_map(|(i, replay)| Some((i, replay.as_ref()?))).collect();
    let size = [count(results.scenes.len(), "scene", "scenes"), count(results.solvers.len(), "solver", "solvers")];
    let summary = escape(&format!("{} under {}, on {}.", size[0], size[1], results.machine.processor));
    let replay_link = if playable.is_empty() { "" } else { r##"<a href="#replay">Replay</a>"## };
    let (score, cards) = (escape(&score(results).unwrap_or_default()), cards(results));
    let (table, player, method) = (table(results), player(&playable), method(&results.machine));
    let sections = each(results.scenes.iter().enumerate(), |(i, scene)| section(i, scene, replays[i].is_some()));
    let body = format!(
        r##"<p class="note">{summary}</p>
<nav><a href="#table">Scenes by solver</a>{replay_link}<a href="#scenes">Each scene</a><a href="#method">Machine and method</a></nav>
<h2>Which solver to use</h2>
<p class="lead">{score}</p>
<div class="cards">{cards}</div>
<h2 id="table">Scenes by solver</h2>
<p class="note">Each cell gives the verdict, the time of a step with its spread, and the error. The fastest that passes is shaded.</p>
<div class="box scroll">{table}</div>
{player}
<h2 id="scenes">Each scene</h2>
<p class="note">In the first chart, lower and further left is better, and the green part passes. A ring is the solver as it is set,
and the dots sweep its substeps: point at one for its figures. On a log axis, zero lies on the lower edge.</p>
{sections}
<h2 id="method">Machine and method</h2>
<div class="box">{method}</div>"##
    );
    page("Solver comparison", &body)
}

/// A page with one replay and nothing else.
pub fn replay_page(replay: &Replay) -> String {
    page(&replay.name, &format!(r#"<div class="alone">{}</div>"#, player(&[(0, replay)])))
}

fn cards(results: &Results) -> String {
    each(conclusions(results), |conclusion| {
        let (style, name) = match conclusion.winner {
            Some(i) => (format!(r#" style="--solver:{}""#, colour(i)), escape(&results.solvers[i])),
            None => (String::new(), "none".into()),
        };
        let (subject, reason) = (escape(&conclusion.subject), escape(&conclusion.reason));
        format!(r#"<div class="card"{style}><small>{subject}</small><b>{name}</b><p>{reason}</p></div>"#)
    })
}

fn table(results: &Results) -> String {
    let solvers = each(results.solvers.iter().enumerate(), |(i, name)| format!("<th>{}</th>", keyed(colour(i), name)));
    let groups = each(results.groups(), |(group, _)| {
        let rows = each(results.scenes.iter().enumerate().filter(|(_, scene)| scene.group == group), row);
        let (columns, group) = (results.solvers.len() + 1, escape(group));
        format!(r#"<tbody><tr class="group"><th colspan="{columns}">{group}</th></tr>{rows}</tbody>"#)
    });
    format!("<table><thead><tr><th></th>{solvers}</tr></thead>{groups}</table>")
}

fn row((index, scene): (usize, &SceneResult)) -> String {
    let cells = each(scene.trials.iter().enumerate(), |(i, trial)| {
        let class = if winner(scene) == Some(i) { r#" class="best""# } else { "" };
        let time = each(trial.time, |time| {
            let spread = each((time.slowest > time.fastest).then(|| 100.0 * time.spread()), |x| format!(" ±{x:.0}%"));
            format!(r#" <span class="time">{}</span><span class="note">{spread}</span>"#, milliseconds(time.median))
        });
        let error = each(trial.error, |error| format!("off by {}", escape(&quantity(error, &scene.unit))));
        format!(
            r#"<td{class} title="{}">{}{time}<small>{error}</small></td>"#,
            escape(&trial.note),
            badge(trial.verdict)
        )
    });
    let tolerance = each(scene.tolerance, |tolerance| format!(", within {}", round_quantity(tolerance, &scene.unit)));
    let (name, measure) = (escape(&scene.name), escape(&format!("{}{tolerance}", scene.measure)));
    format!(r##"<tr><th><a href="#scene-{index}">{name}</a><small>{measure}</small></th>{cells}</tr>"##)
}

fn player(replays: &[(usize, &Replay)]) -> String {
    // The page opens on the scene in which the most happens.
    let Some((first, _)) = replays.iter().max_by_key(|(_, replay)| replay.liveliness) else { return String::new() };
    let options = each(replays, |(i, replay)| {
        let selected = if i == first { " selected" } else { "" };
        format!(r#"<option value="replay-{i}"{selected}>{}</option>"#, escape(&replay.name))
    });
    let data = each(replays, |(i, replay)| {
        format!("<script type=\"text/plain\" id=\"replay-{i}\">{}</script>\n", replay.base64)
    });
    let (controls, script) = (include_str!("../../viewer/player.html"), VIEWER.join("\n"));
    format!(
        r#"<div class="heading"><h2 id="replay">Replay</h2><select id="scene" aria-label="Scene">{options}</select></div>
<div class="box" id="player">{controls}</div>
{data}<script type="module">{script}</script>"#
    )
}

fn method(machine: &Machine) -> String {
    let Machine { processor, cores, system, engine, threads, simd, rounds } = machine;
    let timing = format!(
        "The time inside the world's step alone, as a mean over a run. Each solver ran each scene {}, taking turns with \
         the others. The tables give the median round, and ± is half the range. The first chart gives the fastest round.",
        count(*rounds as usize, "time", "times")
    );
    let entries = [
        ("Machine", format!("{processor}, {}, {system}", count(*cores, "core", "cores"))),
        ("Engine", format!("{engine}, on {} with {simd} lanes", count(*threads, "thread", "threads"))),
        ("Timing", timing),
        ("Verdicts", "A solver passes if its measure is within the tolerance of the known answer. The tolerance is the same for all. \
          A kind of scene goes to the solver with the most passes, and a tie to the least geometric mean of the fastest rounds.".into()),
        ("Gauges", "Penetration, joint error and energy are worked out afresh from each solver's poses and velocities, by the \
          same code for all. Energy is kinetic plus potential, so it leaves out what springs store and counts the work of motors.".into()),
        ("Reference", "With no known answer, the error is the root mean square distance of the moving things from a finely stepped \
          run. That run starts again from the solver's own state in each of several short windows, before chaos can part them.".into()),
    ];
    format!("<dl>{}</dl>", each(entries, |(term, text)| format!("<dt>{term}</dt><dd>{}</dd>", escape(&text))))
}
