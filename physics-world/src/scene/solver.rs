//! `[solver]`, and the same table in an action.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::error::Result;
use super::table::Table;
use crate::{Setting, SolverConfig, Substeps, solver_settings};

pub(super) fn read(table: &Table) -> Result<SolverConfig> {
    let kind = table.get::<&str>("kind")?;
    let mut config = kind.map_or(Ok(SolverConfig::default()), |kind| table.accept(kind.parse()))?;
    if let Some(substeps) = table.raw("substeps") {
        let substeps = Setting::deserialize(substeps).map_err(|_| table.invalid("substeps", "a number or \"auto\""))?;
        config = config.substeps(table.accept(Substeps::try_from(substeps))?);
    }
    config = table.apply(config, "iterations", SolverConfig::iterations)?;

    let own = table.accept(solver_settings(config.kind()))?;
    table.finish_with(&own)?;
    for (key, value) in table.entries().iter().filter(|(key, value)| own.contains(key) && !value.is_null()) {
        let setting = Setting::deserialize(value).map_err(|_| table.invalid(key, "a number, a word, true or false"))?;
        config = config.setting(key, setting);
    }
    table.accept(config.validate()).map(|()| config)
}

pub(super) fn write(solver: &SolverConfig) -> Value {
    serde_json::to_value(solver).unwrap_or_default()
}

/// Drops the keys that the table's solver has and the solver `kind` has not. One that neither has stays, to be refused.
pub(super) fn keep_keys_for(table: &mut Map<String, Value>, kind: &str) {
    let default = SolverConfig::default();
    let old = table.get("kind").and_then(Value::as_str).unwrap_or(default.kind());
    if let (Ok(old), Ok(new)) = (solver_settings(old), solver_settings(kind)) {
        table.retain(|key, _| new.contains(key) || !old.contains(key));
    }
}
