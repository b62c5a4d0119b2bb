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
    description: String,
    settings: Vec<String>,
    factory: Arc<Factory>,
}

static ENTRIES: LazyLock<RwLock<Vec<Entry>>> = LazyLock::new(|| {
    RwLock::new(vec![
        #[cfg(feature = "pgs")]
        Entry::new("pgs", crate::pgs::SETTINGS, crate::pgs::Pgs::new)
            .described("Projected Gauss-Seidel: warm-started impulses, one constraint after another."),
        #[cfg(feature = "jacobi")]
        Entry::new("jacobi", crate::jacobi::SETTINGS, crate::jacobi::Jacobi::new)
            .described("Impulses that all read the same velocities, so their order does not matter."),
        #[cfg(feature = "xpbd")]
        Entry::new("xpbd", crate::xpbd::SETTINGS, crate::xpbd::Xpbd::new)
            .described("Position-based dynamics: corrects positions in many short substeps."),
        #[cfg(feature = "penalty")]
        Entry::new("penalty", crate::penalty::SETTINGS, crate::penalty::Penalty::new)
            .described("Stiff springs and dampers, in as many substeps as stability needs."),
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
            description: String::new(),
            settings: COMMON_SETTINGS.iter().chain(settings).map(|&key| key.to_owned()).collect(),
            factory: Arc::new(move |config| Ok(Box::new(make(config)?))),
        }
    }

    fn described(self, description: &str) -> Self {
        Self { description: description.into(), ..self }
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

/// Says in a sentence what method a registered solver is. Reports show it beside the solver's name.
pub fn describe_solver(name: &str, description: &str) -> Result<()> {
    let described = find(name)?.described(description);
    let mut entries = ENTRIES.write().unwrap_or_else(PoisonError::into_inner);
    entries.iter_mut().filter(|entry| entry.name == described.name).for_each(|entry| *entry = described.clone());
    Ok(())
}

/// What method a solver is, in a sentence. It is empty for one that was not [described](describe_solver).
pub fn solver_description(name: &str) -> Result<String> {
    find(name).map(|entry| entry.description)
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
