//! `--solver` and `--peers`: who takes part.

use std::path::Path;

use clap::Args;
use physics_world::scene::{Format, Scene};
use physics_world::{SolverConfig, solver_settings};

use super::options::key_and_value;
use crate::contender::compared_solvers;
use crate::{Contender, Error, Result};

#[derive(Args)]
pub struct Entrants {
    /// A solver to compare, again for each: a name, a name with settings as in pgs:substeps=8,iterations=2, or a
    /// file with a solver table [default: every solver]
    #[arg(long = "solver", value_name = "SOLVER")]
    solvers: Vec<String>,
    /// Add Rapier and Box3D. Their first build takes minutes, and needs a C compiler
    #[arg(long)]
    peers: bool,
}

/// A label, and a scene that holds only the `[solver]` table.
type Entrant = (String, Scene);

impl Entrants {
    /// An override of the solver's table goes to every solver that has its key.
    pub fn contenders(&self, overrides: &[(String, String)], scenes: &[&Scene]) -> Result<Vec<Contender>> {
        let overrides: Vec<_> =
            overrides.iter().filter_map(|(key, value)| Some((key.strip_prefix("solver.")?, value))).collect();
        let kind = overrides.iter().rfind(|(key, _)| *key == "kind").map(|&(_, kind)| kind.clone());
        let words = match (kind, self.solvers.is_empty()) {
            (None, true) => compared_solvers(),
            (None, false) => self.solvers.iter().flat_map(|words| split(words)).collect(),
            (Some(kind), true) => vec![kind],
            (Some(_), false) => return Err(Error::input("give either --solver or --set solver.kind")),
        };
        let mut entrants = words.iter().map(|word| entrant(word)).collect::<Result<Vec<_>>>()?;
        let kinds =
            entrants.iter().map(|(_, table)| Ok(solver(table)?.kind().to_owned())).collect::<Result<Vec<_>>>()?;
        for (key, value) in overrides.iter().filter(|(key, _)| *key != "kind") {
            let has_key = |kind: &String| solver_settings(kind).unwrap_or_default().iter().any(|own| own == key);
            // A key that is nobody's own is either common to all, or a mistake for them to report.
            let is_own = kinds.iter().any(has_key);
            for ((_, table), _) in entrants.iter_mut().zip(&kinds).filter(|(_, kind)| !is_own || has_key(kind)) {
                table.set(&format!("solver.{key}"), value)?;
            }
        }

        let mut contenders = Vec::new();
        for (label, table) in &entrants {
            contenders.push(Contender::from(solver(table)?).labelled(label));
        }
        if self.solvers.is_empty() && overrides.is_empty() {
            let own = scenes.iter().map(|scene| solver(scene)).collect::<Result<Vec<_>>>()?;
            let is_default =
                |own: &SolverConfig| own.kind().parse::<SolverConfig>().is_ok_and(|default| default == *own);
            contenders.extend((!own.iter().all(is_default)).then(Contender::as_written));
        }
        if self.peers {
            contenders.extend(Contender::peers()?);
        }
        Ok(contenders)
    }
}

fn solver(scene: &Scene) -> Result<SolverConfig> {
    Ok(scene.start()?.world().solver().clone())
}

/// `pgs,xpbd:substeps=4,iterations=2` names two solvers: a setting belongs to the solver before it.
fn split(text: &str) -> Vec<String> {
    if Format::of(text).is_some() {
        return vec![text.into()];
    }
    let mut words: Vec<String> = Vec::new();
    for piece in text.split(',').map(str::trim) {
        match words.last_mut().filter(|_| piece.contains('=') && !piece.contains(':')) {
            Some(word) => *word += &format!("{}{piece}", if word.contains(':') { ',' } else { ':' }),
            None => words.push(piece.into()),
        }
    }
    words
}

fn entrant(word: &str) -> Result<Entrant> {
    if Format::of(word).is_some() {
        return Ok((Path::new(word).with_extension("").display().to_string(), Scene::load(word)?));
    }
    let (kind, settings) = word.split_once(':').unwrap_or((word, ""));
    let mut table = Scene::parse(&format!("--solver {word}"), "[solver]", Format::Toml)?;
    table.set("solver.kind", kind)?;
    for setting in settings.split(',').filter(|setting| !setting.is_empty()) {
        let (key, value) = key_and_value(setting)
            .map_err(|_| Error::input(format!("--solver {word}: `{setting}` is not KEY=VALUE")))?;
        table.set(&format!("solver.{key}"), &value)?;
    }
    Ok((word.replace([':', ','], " ").to_lowercase(), table))
}
