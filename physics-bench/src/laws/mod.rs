//! Laws of physics, each of which holds in every scene of some kind. A draw of one is a [`Case`] like any other.
//!
//! To add a law, write a function that draws its scene, and name it in its file's `laws`.

mod conservation;
mod contact;
pub(crate) mod dice;
mod machines;
mod rest;

use serde_json::Value;

use self::dice::Dice;
use crate::catalogue::kit::case;
use crate::record::Recording;
use crate::results::LawResult;
use crate::{Case, Measure};

/// What the command line and the report call the laws together.
pub(crate) const GROUP: &str = "laws";

/// A law, and the way to draw scenes that try it.
///
/// ```
/// use physics_bench::{Verdict, laws};
/// use physics_world::SolverConfig;
///
/// let law = laws().into_iter().find(|law| law.name() == "bounce").unwrap();
/// let case = law.draw("any word", 1);
/// assert_eq!(case.name(), "bounce:any word:1");
/// assert_eq!(case.check(SolverConfig::pgs())?.verdict, Verdict::Pass);
/// # Ok::<(), physics_bench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Law {
    name: &'static str,
    statement: &'static str,
    /// What would be zero if the law held exactly, its unit, and the most that counts as holding.
    measure: (&'static str, &'static str, f64),
    draw: fn(&mut Dice) -> Draw,
}

/// One scene that tries a law.
struct Draw {
    /// Says in a sentence what was drawn.
    about: String,
    scene: Value,
    read: Box<dyn Fn(&Recording) -> f64 + Send + Sync>,
}

impl Draw {
    fn new(about: impl Into<String>, scene: Value, read: impl Fn(&Recording) -> f64 + Send + Sync + 'static) -> Self {
        Self { about: about.into(), scene, read: Box::new(read) }
    }
}

/// Every built-in law.
pub fn laws() -> Vec<Law> {
    [conservation::laws(), contact::laws(), rest::laws(), machines::laws()].concat()
}

impl Law {
    /// The name by which the command line knows it.
    pub fn name(&self) -> &str {
        self.name
    }

    /// What it says, in a sentence.
    pub fn statement(&self) -> &str {
        self.statement
    }

    /// One of the scenes that a seed gives, named `LAW:SEED:NUMBER`. The same three always give the same scene.
    pub fn draw(&self, seed: &str, number: u32) -> Case {
        let name = format!("{}:{seed}:{number}", self.name);
        let Draw { about, scene, read } = (self.draw)(&mut Dice::new(&name));
        let (measure, unit, tolerance) = self.measure;
        let measure = Measure::new(measure, unit, read).below(tolerance);
        case(&name, &format!("{} {about}", self.statement), move || scene.clone(), measure).in_group(GROUP)
    }

    /// The draw that has this name, if any law has one.
    pub(crate) fn named_draw(name: &str) -> Option<Case> {
        let (law, rest) = name.split_once(':')?;
        let (seed, number) = rest.rsplit_once(':')?;
        Some(laws().iter().find(|own| own.name.eq_ignore_ascii_case(law))?.draw(seed, number.parse().ok()?))
    }

    /// All of its result but the draws.
    pub(crate) fn describe(&self) -> LawResult {
        let (name, about, (measure, unit, tolerance)) = (self.name.into(), self.statement.into(), self.measure);
        LawResult { name, about, measure: measure.into(), unit: unit.into(), tolerance, ..LawResult::default() }
    }
}

/// The most by which a figure exceeds any earlier one.
fn rise(figures: &[f64]) -> f64 {
    crate::catalogue::kit::largest(figures.iter().scan(f64::INFINITY, |least, &figure| {
        *least = least.min(figure);
        Some(figure - *least)
    }))
}
