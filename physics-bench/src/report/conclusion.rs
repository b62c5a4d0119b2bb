//! Which solvers win a scene, a kind of scene, and the laws. What the figures cannot tell apart is a tie.

use std::collections::BTreeSet;

use super::figure::{count, listed, milliseconds, number, quantity};
use crate::results::{Results, SceneResult, Timing, Trial, Verdict};

/// Distances from a reference tie within this factor, or within this many metres.
const ALIKE: f64 = 1.1;
const NEGLIGIBLE: f64 = 1e-6;

/// The best solvers for one kind of scene, and why.
pub struct Conclusion {
    pub subject: String,
    /// Their places among the solvers. Several are a tie, and there is none if no solver got anything right.
    pub winners: Vec<usize>,
    pub reason: String,
}

/// The places of the fastest and of all that tie with it, in the order given.
fn fastest(times: &[(usize, Timing)]) -> Vec<usize> {
    let best = times.iter().map(|(_, time)| time).min_by(|a, b| a.median.total_cmp(&b.median));
    times.iter().filter(|(_, time)| best.is_some_and(|best| time.ties_with(best))).map(|&(place, _)| place).collect()
}

fn times(scene: &SceneResult, verdict: Verdict) -> Vec<(usize, Timing)> {
    let trials = scene.trials.iter().enumerate().filter(|(_, trial)| trial.verdict == verdict);
    trials.filter_map(|(place, trial)| Some((place, trial.time?))).collect()
}

/// The fastest of the solvers that pass.
pub fn winners(scene: &SceneResult) -> Vec<usize> {
    fastest(&times(scene, Verdict::Pass))
}

/// One for the laws, one for each kind of scene with known answers, and one for each scene without.
pub fn conclusions(results: &Results) -> Vec<Conclusion> {
    let mut conclusions = Vec::from_iter((!results.laws.is_empty()).then(|| of_laws(results)));
    for (group, scenes) in results.groups() {
        let (known, unknown): (Vec<_>, Vec<_>) = scenes.into_iter().partition(|scene| scene.answer.is_some());
        conclusions.extend((!known.is_empty()).then(|| of_group(group, &known, &results.solvers)));
        conclusions.extend(unknown.into_iter().map(|scene| of_open_scene(scene, &results.solvers)));
    }
    conclusions
}

/// How many of the scenes with known answers each solver passes, and in how many draws it breaks a law.
pub fn scores(results: &Results) -> Vec<String> {
    let ranked = |figure: &dyn Fn(usize) -> usize, verb: &dyn Fn(usize) -> String, sign: isize| {
        let mut order = Vec::from_iter(results.solvers.iter().enumerate().map(|(i, name)| (figure(i), name)));
        order.sort_by_key(|&(figure, _)| sign * figure as isize);
        let words =
            |(i, (figure, name))| if i == 0 { format!("{name} {}", verb(figure)) } else { format!("{name} {figure}") };
        Vec::from_iter(order.into_iter().enumerate().map(words)).join(", ")
    };
    let known = Vec::from_iter(results.scenes.iter().filter(|scene| scene.answer.is_some()));
    let scenes = (!known.is_empty()).then(|| {
        let list = ranked(&|solver| passes(&known, solver), &|passes| format!("gets {passes} right"), -1);
        format!("Of {} with a known answer, {list}.", count(known.len(), "scene", "scenes"))
    });
    let laws = (!results.laws.is_empty()).then(|| {
        let list = ranked(&|solver| failures(results, solver).len(), &|failures| format!("fails {failures}"), 1);
        let (draws, laws) = (count(draws(results), "scene", "scenes"), count(results.laws.len(), "law", "laws"));
        format!("Of {draws} drawn at random to try {laws}, {list}.")
    });
    scenes.into_iter().chain(laws).collect()
}

fn passes(scenes: &[&SceneResult], solver: usize) -> usize {
    scenes.iter().filter(|scene| scene.trials[solver].verdict == Verdict::Pass).count()
}

fn draws(results: &Results) -> usize {
    results.laws.iter().map(|law| law.draws as usize).sum()
}

/// Each by its law's name and its number. One that is refused counts too, or a solver could win by refusing them all.
fn failures(results: &Results, solver: usize) -> BTreeSet<(&str, u32)> {
    let failed = results.laws.iter().flat_map(|law| {
        let outcome = &law.outcomes[solver];
        outcome.broken.iter().chain(&outcome.untried).map(|&number| (law.name.as_str(), number))
    });
    failed.collect()
}

/// The fewest failures win. By McNemar's test, if n draws are failed by just one of two equally good solvers, their
/// counts differ with a deviation of √n. Within two of those is a tie.
fn of_laws(results: &Results) -> Conclusion {
    let failed = Vec::from_iter((0..results.solvers.len()).map(|solver| failures(results, solver)));
    let (counts, best) = (Vec::from_iter(failed.iter().map(BTreeSet::len)), failed.iter().min_by_key(|own| own.len()));
    let (fewest, draws) = (best.map_or(0, BTreeSet::len), draws(results));
    let (winners, others): (Vec<_>, Vec<_>) = (0..counts.len()).partition(|&solver| {
        best.is_some_and(|best| {
            (counts[solver] - fewest).pow(2) <= 4 * best.symmetric_difference(&failed[solver]).count()
        })
    });
    let most = winners.iter().map(|&solver| counts[solver]).max().unwrap_or(0);
    let own = match winners.len() {
        1 => format!("Fails {fewest} of {draws} draws."),
        _ if most == fewest => format!("Each fails {fewest} of {draws} draws."),
        _ => format!("They fail {fewest} to {most} of {draws} draws, which chance could explain."),
    };
    let next = others.into_iter().min_by_key(|&solver| counts[solver]);
    let next = next.map(|next| format!(" Next is {}, with {}.", results.solvers[next], counts[next]));
    Conclusion { subject: crate::laws::GROUP.into(), winners, reason: own + &next.unwrap_or_default() }
}

/// The most right answers win, and then the least time.
fn of_group(group: &str, scenes: &[&SceneResult], solvers: &[String]) -> Conclusion {
    let most = (0..solvers.len()).map(|solver| passes(scenes, solver)).max().unwrap_or(0);
    if most == 0 {
        return Conclusion {
            subject: group.into(),
            winners: Vec::new(),
            reason: "No solver gets any of these right.".into(),
        };
    }
    let (best, others): (Vec<_>, Vec<_>) = (0..solvers.len()).partition(|&solver| passes(scenes, solver) == most);
    let shared = Vec::from_iter(scenes.iter().filter(|scene| best.iter().all(|&i| scene.trials[i].time.is_some())));
    let pace = |solver: usize| {
        let mean = |figure: fn(Timing) -> f64| {
            let logarithms = shared.iter().filter_map(|scene| scene.trials[solver].time).map(|time| figure(time).ln());
            (logarithms.sum::<f64>() / shared.len().max(1) as f64).exp()
        };
        let (fastest, slowest) = (mean(|time| time.fastest), mean(|time| time.slowest));
        (solver, Timing { median: mean(|time| time.median), fastest, slowest, worst_step: None })
    };
    let paces = Vec::from_iter(best.iter().copied().map(pace));
    let winners = fastest(&paces);
    let least = paces.iter().map(|(_, pace)| pace.median).fold(f64::INFINITY, f64::min);
    let slower =
        paces.iter().filter(|(solver, _)| !winners.contains(solver)).min_by(|a, b| a.1.median.total_cmp(&b.1.median));

    let own = match winners.len() {
        1 => format!("Gets {most} of {} right.", scenes.len()),
        _ => format!("Each gets {most} of {} right, in times too close to call.", scenes.len()),
    };
    let next = match (slower, others.into_iter().rev().max_by_key(|&solver| passes(scenes, solver))) {
        (Some((next, pace)), _) => {
            format!(" So does {}, which takes {}× as long.", solvers[*next], number(pace.median / least))
        }
        (None, Some(next)) => format!(" Next is {}, with {}.", solvers[next], passes(scenes, next)),
        (None, None) => String::new(),
    };
    Conclusion { subject: group.into(), winners, reason: own + &next }
}

/// With no known answer, the nearest to the reference win.
fn of_open_scene(scene: &SceneResult, solvers: &[String]) -> Conclusion {
    let (times, error) = (times(scene, Verdict::Measured), |trial: &Trial| trial.error.unwrap_or(f64::INFINITY));
    let least = times.iter().map(|&(i, _)| error(&scene.trials[i])).fold(f64::INFINITY, f64::min);
    let is_near = |&i: &usize| error(&scene.trials[i]) <= ALIKE * least + NEGLIGIBLE;
    let (winners, quick) = (Vec::from_iter(times.iter().map(|&(i, _)| i).filter(is_near)), fastest(&times));
    let time = milliseconds(times.iter().map(|(_, time)| time.median).fold(f64::INFINITY, f64::min));
    let distance = if least.is_finite() {
        format!("Nearest the reference, at {}. ", quantity(least, &scene.unit))
    } else {
        String::new()
    };
    let reason = match quick[..] {
        [] => "No solver reached the end.".into(),
        [only] => format!("{distance}Fastest is {}, at {time} a step.", solvers[only]),
        _ => format!(
            "{distance}{} tie as fastest, from {time} a step.",
            listed(quick.iter().map(|&i| solvers[i].as_str()))
        ),
    };
    Conclusion { subject: scene.name.clone(), winners, reason }
}
