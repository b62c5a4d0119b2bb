//! Which solver to use and how, as plain data.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::registry;

/// The most substeps in a step, given or chosen.
pub const MOST_SUBSTEPS: u32 = 10_000;
const MOST_ITERATIONS: u32 = 10_000;
const CHECK: Check<&str> = Check("solver");

/// Into how many parts a step is cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Keep)]
#[serde(try_from = "Setting", into = "Setting")]
#[non_exhaustive]
pub enum Substeps {
    /// As many as each island needs to keep its error within the tolerance, within the budget.
    #[default]
    Auto,
    /// Exactly this many, for every island.
    Count(u32),
}

/// The value of one of a solver's own settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Keep)]
#[serde(untagged, expecting = "a number, a word, true or false")]
#[non_exhaustive]
pub enum Setting {
    /// On or off.
    Flag(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Number(f64),
    /// One of several choices.
    Word(String),
}

/// A solver's name and settings: the `[solver]` table of a scene file.
///
/// ```
/// # use physics_solvers::SolverConfig;
/// let by_name: SolverConfig = "xpbd".parse()?;
/// let tuned = SolverConfig::pgs().substeps(8).setting("stabilization", "split-impulse");
/// tuned.validate()?;
/// # Ok::<(), physics_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Keep)]
#[serde(default)]
#[must_use]
pub struct SolverConfig {
    kind: String,
    substeps: Substeps,
    #[serde(skip_serializing_if = "Option::is_none")]
    iterations: Option<u32>,
    #[serde(flatten)]
    settings: BTreeMap<String, Setting>,
}

impl Default for SolverConfig {
    fn default() -> Self {
        Self::pgs()
    }
}

impl SolverConfig {
    /// The solver that is registered under `kind`, at its defaults. The name is checked when the solver is made.
    pub fn named(kind: &str) -> Self {
        Self { kind: kind.to_lowercase(), substeps: Substeps::Auto, iterations: None, settings: BTreeMap::new() }
    }

    /// Projected Gauss-Seidel, the default.
    pub fn pgs() -> Self {
        Self::named("pgs")
    }

    /// Projected Jacobi, whose result does not depend on the order of the rows.
    pub fn jacobi() -> Self {
        Self::named("jacobi")
    }

    /// Extended position-based dynamics.
    pub fn xpbd() -> Self {
        Self::named("xpbd")
    }

    /// Explicit springs and dampers.
    pub fn penalty() -> Self {
        Self::named("penalty")
    }

    /// Sets a number of substeps, or [`Substeps::Auto`].
    pub fn substeps(self, substeps: impl Into<Substeps>) -> Self {
        Self { substeps: substeps.into(), ..self }
    }

    /// Sets the number of sweeps over the constraints in each substep.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { iterations: Some(iterations), ..self }
    }

    /// Sets one of the solver's other keys. [`solver_settings`](crate::solver_settings) lists them.
    pub fn setting(mut self, key: &str, value: impl Into<Setting>) -> Self {
        self.settings.insert(key.to_owned(), value.into());
        self
    }

    /// The solver's name.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The number of substeps, unless it is automatic.
    pub fn substep_count(&self) -> Option<u32> {
        match self.substeps {
            Substeps::Auto => None,
            Substeps::Count(count) => Some(count),
        }
    }

    /// The number of sweeps, unless it is left to the solver.
    pub fn iteration_count(&self) -> Option<u32> {
        self.iterations
    }

    /// The other keys that are set, in alphabetical order.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &Setting)> {
        self.settings.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// Reads a setting that must be true or false.
    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, "true or false", |value| if let Setting::Flag(flag) = value { Some(*flag) } else { None })
    }

    /// Reads a setting that must be a finite number above zero.
    pub fn positive(&self, key: &str) -> Result<Option<f32>> {
        let positive = |value: &Setting| value.number().filter(|x| (1e-18..=1e18).contains(x)).map(|x| x as f32);
        self.read(key, "a finite number above zero", positive)
    }

    /// Reads a setting that must be a whole number from zero to `most`.
    pub fn count(&self, key: &str, most: u32) -> Result<Option<u32>> {
        self.read(key, &format!("a whole number from 0 to {most}"), |value| value.whole().filter(|&n| n <= most))
    }

    /// Reads a setting that must be one of `choices`, as its place among them.
    pub fn choice(&self, key: &str, choices: &[&str]) -> Result<Option<usize>> {
        self.settings.get(key).map(|value| CHECK.choice(key, &value.to_string(), choices)).transpose()
    }

    /// Refuses an unknown solver, an unknown key or a value out of range.
    pub fn validate(&self) -> Result<()> {
        crate::stepper::Stepper::new(self.clone()).map(drop)
    }

    pub(crate) fn check_counts(&self) -> Result<()> {
        let (substeps, iterations) = (self.substep_count().unwrap_or(1), self.iterations.unwrap_or(1));
        CHECK.that((1..=MOST_SUBSTEPS).contains(&substeps), "substeps", substeps, "\"auto\", or from 1 to 10000")?;
        CHECK.that((1..=MOST_ITERATIONS).contains(&iterations), "iterations", iterations, "from 1 to 10000").map(drop)
    }

    fn read<T>(&self, key: &str, expected: &str, convert: impl Fn(&Setting) -> Option<T>) -> Result<Option<T>> {
        let refusal = |value| Error::invalid("solver", key, format_args!("{value}"), expected);
        self.settings.get(key).map(|value| convert(value).ok_or_else(|| refusal(value))).transpose()
    }
}

impl FromStr for SolverConfig {
    type Err = Error;

    /// The solver that is registered under this name, at its defaults.
    fn from_str(name: &str) -> Result<Self> {
        registry::find(name.trim()).map(|entry| Self::named(&entry.name))
    }
}

impl Setting {
    fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(whole) => Some(whole as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    fn whole(&self) -> Option<u32> {
        self.number().filter(|&number| f64::from(number as u32) == number).map(|number| number as u32)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Integer(whole) => whole.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => word.fmt(f),
        }
    }
}

macro_rules! settings_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Setting {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

settings_from!(bool => Flag, i32 => Integer, u32 => Integer, i64 => Integer, f32 => Number, f64 => Number);
settings_from!(&str => Word, String => Word);

impl From<u32> for Substeps {
    fn from(count: u32) -> Self {
        Self::Count(count)
    }
}

impl From<Substeps> for Setting {
    fn from(substeps: Substeps) -> Self {
        match substeps {
            Substeps::Auto => "auto".into(),
            Substeps::Count(count) => count.into(),
        }
    }
}

impl TryFrom<Setting> for Substeps {
    type Error = Error;

    fn try_from(value: Setting) -> Result<Self> {
        match (&value, value.whole()) {
            (_, Some(count)) => Ok(Self::Count(count)),
            (Setting::Word(word), _) if word.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            _ => Err(Error::invalid("solver", "substeps", format_args!("{value}"), "\"auto\", or from 1 to 10000")),
        }
    }
}
