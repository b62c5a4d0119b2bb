//! Which solver wins a scene, and a kind of scene.

use super::figure::{count, milliseconds, number, quantity};
use crate::results::{Results, SceneResult, Trial, Verdict};

/// Times within this factor are called alike.
const ALIKE: f64 = 1.1;

/// The best solver for one kind of scene, and why.
pub struct Conclusion {
    pub subject: String,
    /// Its place among the solvers. There is none if no solver got anything right.
    pub winner: Option<usize>,
    pub reason: String,
}

fn time(trial: &Trial) -> f64 {
    trial.time.map_or(f64::INFINITY, |time| time.median)
}

fn least(scene: &SceneResult, verdict: Verdict, figure: fn(&Trial) -> f64) -> Option<usize> {
    let places = (0..scene.trials.len()).filter(|&i| scene.trials[i].verdict == verdict);
    places.min_by(|&a, &b| figure(&scene.trials[a]).total_cmp(&figure(&scene.trials[b])))
}

/// The fastest of the solvers that pass.
pub fn winner(scene: &SceneResult) -> Option<usize> {
    least(scene, Verdict::Pass, time)
}

/// One for each kind of scene with known answers, and one for each scene without.
pub fn conclusions(results: &Results) -> Vec<Conclusion> {
    let mut conclusions = Vec::new();
    for (group, scenes) in results.groups() {
        let (known, unknown): (Vec<_>, Vec<_>) = scenes.into_iter().partition(|scene| scene.answer.is_some());
        conclusions.extend((!known.is_empty()).then(|| of_group(group, &known, &results.solvers)));
        conclusions.extend(unknown.into_iter().map(of_open_scene));
    }
    conclusions
}

/// How many of the scenes with known answers each solver passes.
pub fn score(results: &Results) -> Option<String> {
    let known: Vec<_> = results.scenes.iter().filter(|scene| scene.answer.is_some()).collect();
    let mut order: Vec<_> = results.solvers.iter().enumerate().map(|(i, name)| (passes(&known, i), name)).collect();
    order.sort_by_key(|&(passes, _)| std::cmp::Reverse(passes));
    let ((first, name), rest) = order.split_first().filter(|_| !known.is_empty())?;
    let rest: String = rest.iter().map(|(passes, name)| format!(", {name} {passes}")).collect();
    Some(format!("Of {} with a known answer, {name} gets {first} right{rest}.", count(known.len(), "scene", "scenes")))
}

fn passes(scenes: &[&SceneResult], solver: usize) -> usize {
    scenes.iter().filter(|scene| scene.trials[solver].verdict == Verdict::Pass).count()
}

/// The most right answers win, and time breaks a tie.
fn of_group(group: &str, scenes: &[&SceneResult], solvers: &[String]) -> Conclusion {
    let most = (0..solvers.len()).map(|solver| passes(scenes, solver)).max().unwrap_or(0);
    let mut tied: Vec<usize> = (0..solvers.len()).filter(|&solver| passes(scenes, solver) == most).collect();
    let shared: Vec<_> = scenes.iter().filter(|scene| tied.iter().all(|&i| scene.trials[i].time.is_some())).collect();
    // A busy machine only ever adds time.
    let fastest = |trial: &Trial| trial.time.map_or(f64::INFINITY, |time| time.fastest);
    let pace = |solver: usize| {
        (shared.iter().map(|scene| fastest(&scene.trials[solver]).ln()).sum::<f64>() / shared.len().max(1) as f64).exp()
    };
    tied.sort_by(|&a, &b| pace(a).total_cmp(&pace(b)));
    // Noise must not choose between solvers that are alike, so the one that is listed first leads.
    let alike = tied.iter().take_while(|&&solver| pace(solver) < ALIKE * pace(tied[0])).count();
    tied[..alike].sort_unstable();

    let right = format!("Gets {most} of {} right", scenes.len());
    let reason = match tied[..] {
        _ if most == 0 => "No solver gets any of these right.".into(),
        [_, next, ..] if alike > 1 => {
            format!("{right}. So does {}, about as fast.", solvers[next])
        }
        [best, next, ..] => {
            format!("{right}. So does {}, which takes {}× as long.", solvers[next], number(pace(next) / pace(best)))
        }
        _ => match (0..solvers.len()).filter(|i| !tied.contains(i)).rev().max_by_key(|&i| passes(scenes, i)) {
            Some(next) => format!("{right}. Next is {}, with {}.", solvers[next], passes(scenes, next)),
            None => format!("{right}."),
        },
    };
    Conclusion { subject: group.into(), winner: tied.first().copied().filter(|_| most > 0), reason }
}

/// With no known answer, the one nearest the reference wins.
fn of_open_scene(scene: &SceneResult) -> Conclusion {
    let error = |trial: &Trial| trial.error.unwrap_or(f64::INFINITY);
    let (nearest, fastest) = (least(scene, Verdict::Measured, error), least(scene, Verdict::Measured, time));
    let figures = |trial: &Trial| {
        let distance = trial.error.map(|error| format!("{} off, ", quantity(error, &scene.unit)));
        format!("{}{} a step", distance.unwrap_or_default(), milliseconds(time(trial)))
    };
    let reason = match nearest.zip(fastest).map(|(a, b)| (&scene.trials[a], &scene.trials[b], a == b)) {
        None => "No solver reached the end.".into(),
        Some((best, _, true)) => format!("Nearest the reference, and fastest: {}.", figures(best)),
        Some((best, fast, false)) => {
            format!("Nearest the reference: {}. Fastest is {}: {}.", figures(best), fast.solver, figures(fast))
        }
    };
    Conclusion { subject: scene.name.clone(), winner: nearest, reason }
}
