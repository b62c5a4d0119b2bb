//! The report's page, from its conclusion down to its method.

use super::conclusion::{conclusions, scores};
use super::figure::count;
use super::markup::{colour, each, escape, keyed, page};
use super::player::player;
use super::replay::Replay;
use super::scene::section;
use super::tables;
use crate::results::{Machine, Results};

const TITLE: &str = "Solver comparison";

/// One part of the page: its id, its title, what a reader needs to know of it, and its markup.
type Chapter = (&'static str, &'static str, String, String);

pub fn report(results: &Results, replays: &[Replay]) -> String {
    let Results { scenes, laws, solvers, machine, .. } = results;
    let sizes = [(scenes.len(), "scene", "scenes"), (laws.len(), "law", "laws")].into_iter().filter(|size| size.0 > 0);
    let size = Vec::from_iter(sizes.map(|(number, one, many)| count(number, one, many))).join(" and ");
    let summary =
        escape(&format!("{size} under {}, on {}.", count(solvers.len(), "solver", "solvers"), machine.processor));

    let chapters = chapters(results, replays);
    let links = each(&chapters, |(id, title, ..)| format!(r##"<a href="#{id}">{title}</a>"##));
    let chapters = each(chapters, |(id, title, note, markup)| match id {
        // The player has its heading inside it.
        "replay" => markup,
        _ => format!("<h2 id=\"{id}\">{title}</h2>\n<p class=\"note\">{}</p>\n{markup}\n", escape(&note)),
    });
    let (scores, cards) =
        (each(scores(results), |score| format!(r#"<p class="lead">{}</p>"#, escape(&score))), cards(results));
    let methods = each(solvers.iter().zip(&results.methods).enumerate(), |(i, (name, method))| {
        format!("<dt>{}</dt><dd>{}</dd>", keyed(colour(i), name), escape(method))
    });
    let body = format!(
        r#"<h1>{TITLE}</h1>
<p class="note">{summary}</p>
<nav>{links}</nav>
<h2>Which solver to use</h2>
{scores}
<div class="cards">{cards}</div>
<dl class="box solvers">{methods}</dl>
{chapters}"#
    );
    page(TITLE, "report", &body)
}

/// A page with one replay and nothing else.
pub fn replay_page(replay: &Replay) -> String {
    page(&replay.name, "alone", &player(&format!("<h1>{}</h1>", escape(&replay.name)), std::slice::from_ref(replay)))
}

fn chapters(results: &Results, replays: &[Replay]) -> Vec<Chapter> {
    let has_scenes = !results.scenes.is_empty();
    let replay = (!replays.is_empty()).then(|| ("replay", "Replay", String::new(), player("<h2>Replay</h2>", replays)));
    let laws = results.laws.first().map(|law| {
        let note = format!(
            "Each law is tried on {} drawn from the seed “{}”, the same for every solver. A cell says in how many the \
             solver breaks it, and leads to the replay of its worst draw.",
            count(law.draws as usize, "scene", "scenes"),
            results.seed
        );
        ("laws", "Laws", note, tables::laws(results, replays))
    });
    let table = has_scenes.then(|| {
        let note = "Each cell gives the verdict, the time of a step with its spread, and the error. The fastest that \
                    passes is shaded. Times that are within a tenth, or whose rounds overlap, are a tie.";
        ("table", "Scenes by solver", note.into(), tables::scenes(results))
    });
    let sections = has_scenes.then(|| {
        let note = "In the first chart, lower and further left is better, and the green part passes. A ring is the \
                    solver as it is set, and the dots sweep its substeps: point at one for its figures. On a log \
                    axis, zero lies on the lower edge.";
        let sections = each(results.scenes.iter().enumerate(), |(i, scene)| section(i, scene, replays));
        ("scenes", "Each scene", note.into(), sections)
    });
    let method = ("method", "Machine and method", String::new(), method(&results.machine));
    [replay, laws, table, sections, Some(method)].into_iter().flatten().collect()
}

fn cards(results: &Results) -> String {
    each(conclusions(results), |conclusion| {
        let name = |&i: &usize| format!(r#"<b style="color:{}">{}</b> "#, colour(i), escape(&results.solvers[i]));
        let (style, kind, names) = match conclusion.winners[..] {
            [] => (String::new(), "", "<b>none</b>".into()),
            [only] => (format!(r#" style="--solver:{}""#, colour(only)), "", name(&only)),
            _ => (String::new(), " · a tie", each(&conclusion.winners, name)),
        };
        let (subject, reason) = (escape(&conclusion.subject), escape(&conclusion.reason));
        format!(r#"<div class="card"{style}><small>{subject}{kind}</small><div>{names}</div><p>{reason}</p></div>"#)
    })
}

fn method(machine: &Machine) -> String {
    let Machine { processor, cores, system, engine, threads, simd, rounds } = machine;
    let timing = format!(
        "The time inside the world's step alone, as a mean over a run. Each solver ran each scene in {}, taking turns \
         with the others. A very short run is repeated within its round, and the fastest counts. The mean, the worst \
         step, the stages and the charts are all from the median round, and ± is half the range of the rounds.",
        count(*rounds as usize, "round", "rounds")
    );
    let entries = [
        ("Machine", format!("{processor}, {}, {system}", count(*cores, "core", "cores"))),
        ("Engine", format!("{engine}, on {} with {simd} lanes", count(*threads, "thread", "threads"))),
        ("Timing", timing),
        ("Verdicts", "A solver passes if its measure is within the tolerance of the known answer. The tolerance is the same for all. \
          A kind of scene goes to the solver with the most passes, and then to the least geometric mean of its times.".into()),
        ("Laws", "A solver fails a draw if it breaks the law, blows up, refuses the scene or is too slow. The laws go to the solver \
          that fails the fewest, and a difference that chance could explain, by McNemar's test, is a tie.".into()),
        ("Gauges", "Penetration, joint error and energy are worked out afresh from each solver's poses and velocities, by the \
          same code for all. Penetration counts bodies, soft bodies, characters and wheels. Energy is kinetic plus potential, so it \
          leaves out what springs store and counts the work of motors.".into()),
        ("Reference", "With no known answer, the error is the root mean square distance of the moving things from a finely stepped \
          run. That run starts again from the solver's own state in each of several short windows, before chaos can part them.".into()),
    ];
    format!(
        r#"<dl class="box">{}</dl>"#,
        each(entries, |(term, text)| format!("<dt>{term}</dt><dd>{}</dd>", escape(&text)))
    )
}
