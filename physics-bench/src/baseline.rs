//! Finds what has become worse since an earlier comparison.

use std::fmt;

use crate::report::figure::{milliseconds, quantity};
use crate::results::{Results, SceneResult, Trial, Verdict};
use crate::{Error, Result};

/// An error must grow by this factor to count. A change of round-off moves a chaotic scene's error by less.
const ERROR_GROWTH: f64 = 2.0;
/// An error that has grown must also reach this share of the tolerance.
const NOTICEABLE_SHARE: f64 = 0.5;
/// With no known answer, it must reach this many metres.
const NOTICEABLE_LENGTH: f64 = 1e-3;
/// Round-off alone can break a law in one more of this many draws.
const NOTICEABLE_DRAWS: u32 = 20;
/// Milliseconds a step. A smaller change is as likely to come from the clock or the cache.
const NOTICEABLE_TIME: f64 = 0.005;

/// One way in which a trial is worse than it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Regression {
    /// The scene's or the law's name.
    pub scene: String,
    /// The contender's label.
    pub solver: String,
    /// The figures before and after.
    pub change: String,
}

impl fmt::Display for Regression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} under {}: {}", self.scene, self.solver, self.change)
    }
}

impl Results {
    /// Whether the times of two comparisons can be set against each other.
    pub fn is_timed_like(&self, other: &Self) -> bool {
        let (a, b) = (&self.machine, &other.machine);
        (&a.processor, a.threads, &a.simd) == (&b.processor, b.threads, &b.simd)
    }

    /// The trials that no longer pass or finish, whose error has doubled, or whose fastest round is slower than
    /// the baseline's slowest by more than the share `slowdown`. Times count only on a [like](Self::is_timed_like)
    /// machine. Laws count if they were drawn alike, and are broken more often. It is an
    /// error if the two have no trial in common.
    pub fn regressions(&self, baseline: &Self, slowdown: f64) -> Result<Vec<Regression>> {
        let slowdown = self.is_timed_like(baseline).then_some(slowdown);
        let (mut found, mut compared) = (Vec::new(), 0);
        for scene in &self.scenes {
            let Some(earlier) = baseline.scenes.iter().find(|earlier| earlier.name == scene.name) else { continue };
            for now in &scene.trials {
                let Some(before) = earlier.trials.iter().find(|before| before.solver == now.solver) else { continue };
                compared += 1;
                let regression = |change| Regression { scene: scene.name.clone(), solver: now.solver.clone(), change };
                found.extend(changes(scene, before, now, slowdown).into_iter().map(regression));
            }
        }
        for law in self.laws.iter().filter(|_| self.seed == baseline.seed) {
            let earlier = baseline.laws.iter().filter(|earlier| earlier.name == law.name && earlier.draws == law.draws);
            for before in earlier.flat_map(|earlier| &earlier.outcomes) {
                let Some(now) = law.outcomes.iter().find(|now| now.solver == before.solver) else { continue };
                compared += 1;
                let (was, is) = (before.broken.len(), now.broken.len());
                if is > was + law.draws.div_ceil(NOTICEABLE_DRAWS) as usize {
                    let change = format!("was broken in {was} of {} draws, and is in {is}", law.draws);
                    found.push(Regression { scene: law.name.clone(), solver: now.solver.clone(), change });
                }
            }
        }
        if compared == 0 {
            return Err(Error::input("the baseline has none of these scenes under any of these solvers"));
        }
        Ok(found)
    }
}

fn changes(scene: &SceneResult, before: &Trial, now: &Trial, slowdown: Option<f64>) -> Vec<String> {
    let lost_pass = before.verdict == Verdict::Pass && now.verdict != Verdict::Pass;
    if lost_pass || before.verdict.finished() && !now.verdict.finished() {
        return vec![format!("was \"{}\", is \"{}\"", before.verdict, now.verdict)];
    }
    let least_error = scene.tolerance.map_or(NOTICEABLE_LENGTH, |tolerance| NOTICEABLE_SHARE * tolerance);
    let mut figures = vec![("error", before.error, now.error, least_error, scene.unit.as_str())];
    if scene.answer.is_none() {
        figures.push(("penetration", before.penetration, now.penetration, NOTICEABLE_LENGTH, "m"));
        figures.push(("joint error", before.joint_error, now.joint_error, NOTICEABLE_LENGTH, "m"));
    }
    let mut changes = Vec::new();
    for (name, before, now, least, unit) in figures {
        if let Some((before, now)) = before.zip(now).filter(|&(before, now)| now > least.max(ERROR_GROWTH * before)) {
            changes.push(format!("{name} grew from {} to {}", quantity(before, unit), quantity(now, unit)));
        }
    }
    if let (Some(before), Some(now), Some(slowdown)) = (before.time, now.time, slowdown)
        && now.fastest > before.slowest * (1.0 + slowdown) + NOTICEABLE_TIME
    {
        changes.push(format!("a step took {}, and takes {}", milliseconds(before.median), milliseconds(now.median)));
    }
    changes
}
