//! `list`: the built-in scenes and the solvers.

use physics_world::{solver_names, solver_settings};

use crate::Case;
use crate::report::text::columns;

pub fn text(cases: &[Case]) -> String {
    let scenes = cases.iter().map(|case| {
        let size = if case.is_large() { " (large)" } else { "" };
        vec![format!("  {}", case.name()), case.group.clone(), format!("{}{size}", case.about)]
    });
    let solvers = solver_names()
        .into_iter()
        .map(|name| vec![format!("  {name}"), solver_settings(&name).unwrap_or_default().join(", ")]);
    let (scenes, solvers) = (columns(&scenes.collect::<Vec<_>>()), columns(&solvers.collect::<Vec<_>>()));
    format!(
        "Scenes:\n{scenes}\nSolvers, and their own settings beside substeps and iterations:\n{}",
        solvers.trim_end()
    )
}
