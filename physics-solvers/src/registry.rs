//! Solvers by name. The list is the process's, so a scene file or a command line can name anyone's solver.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use physics_core::internal::Check;
use physics_core::{Error, Result};

use crate::stepper::COMMON_SETTINGS;
use crate::{Solver, SolverConfig};

type Factory = dyn Fn(&SolverConfig) -> Result<Box<dyn Solver>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Entry {
    pub name: String,
    settings: Vec<String>,
    factory: Arc<Factory>,
}

static ENTRIES: LazyLock<RwLock<Vec<Entry>>> = LazyLock::new(|| {
    RwLock::new(vec![
        #[cfg(feature = "pgs")]
        Entry::new("pgs", crate::pgs::SETTINGS, crate::pgs::Pgs::new),
        #[cfg(feature = "jacobi")]
        Entry::new("jacobi", crate::jacobi::SETTINGS, crate::jacobi::Jacobi::new),
        #[cfg(feature = "xpbd")]
        Entry::new("xpbd", crate::xpbd::SETTINGS, crate::xpbd::Xpbd::new),
        #[cfg(feature = "penalty")]
        Entry::new("penalty", crate::penalty::SETTINGS, crate::penalty::Penalty::new),
    ])
});

impl Entry {
    fn new<S: Solver>(
        name: &str,
        settings: &[&str],
        make: impl Fn(&SolverConfig) -> Result<S> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.to_lowercase(),
            settings: COMMON_SETTINGS.iter().chain(settings).map(|&key| key.to_owned()).collect(),
            factory: Arc::new(move |config| Ok(Box::new(make(config)?))),
        }
    }
}

/// Makes a solver available under `name` to every world of this process.
///
/// `settings` are the keys that it reads from a [`SolverConfig`]; any other key is refused before `make` is
/// called. A name can only be taken once.
pub fn register_solver<S: Solver>(
    name: &str,
    settings: &[&str],
    make: impl Fn(&SolverConfig) -> Result<S> + Send + Sync + 'static,
) -> Result<()> {
    let mut entries = ENTRIES.write().unwrap_or_else(PoisonError::into_inner);
    if name.is_empty() || entries.iter().any(|entry| entry.name.eq_ignore_ascii_case(name)) {
        return Err(Error::invalid("solver", "name", name, "one that no other solver has"));
    }
    entries.push(Entry::new(name, settings, make));
    Ok(())
}

/// The names of the built-in solvers, and then those of the registered ones.
pub fn solver_names() -> Vec<String> {
    ENTRIES.read().unwrap_or_else(PoisonError::into_inner).iter().map(|entry| entry.name.clone()).collect()
}

/// The keys that a solver takes besides `kind`, `substeps` and `iterations`.
pub fn solver_settings(name: &str) -> Result<Vec<String>> {
    find(name).map(|entry| entry.settings)
}

pub(crate) fn find(name: &str) -> Result<Entry> {
    let entries = ENTRIES.read().unwrap_or_else(PoisonError::into_inner);
    let names: Vec<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
    Check("solver").choice("kind", name, &names).map(|index| entries[index].clone())
}

pub(crate) fn make(config: &SolverConfig) -> Result<Box<dyn Solver>> {
    let entry = find(config.kind())?;
    let mut keys = vec!["kind", "substeps", "iterations"];
    keys.extend(entry.settings.iter().map(String::as_str));
    for (key, _) in config.settings() {
        let check = Check(format!("{} solver", entry.name));
        let known = keys[check.choice("a key", key, &keys)?];
        check.that(entry.settings.iter().any(|own| own == key), "a key", key, &format!("given as `{known}`"))?;
    }
    config.check_counts()?;
    (entry.factory)(config)
}
