//! `list`: the built-in scenes, the laws and the solvers.

use physics_world::{solver_description, solver_names, solver_settings};

use crate::report::text::columns;
use crate::{Case, laws};

pub fn text(cases: &[Case]) -> String {
    let scenes = cases.iter().map(|case| {
        let size = if case.is_large() { " (large)" } else { "" };
        vec![format!("  {}", case.name()), case.group.clone(), format!("{}{size}", case.about)]
    });
    let laws = laws().into_iter().map(|law| vec![format!("  {}", law.name()), law.statement().into()]);
    let solvers = solver_names().into_iter().flat_map(|name| {
        let (method, settings) = (solver_description(&name), solver_settings(&name).unwrap_or_default().join(", "));
        [vec![format!("  {name}"), method.unwrap_or_default()], vec![String::new(), settings]]
    });
    let [scenes, laws, solvers] =
        [scenes.collect(), laws.collect(), solvers.collect()].map(|rows: Vec<_>| columns(&rows));
    format!(
        "Scenes:\n{scenes}\nLaws:\n{laws}\nSolvers, and their own settings beside substeps and iterations:\n{}",
        solvers.trim_end()
    )
}
