//! The rule that solvers use only the published API: nothing under `internal`, and nothing hidden from rustdoc.
//!
//! The compiler keeps them from what is private, for the built-in ones by way of a test in physics-solvers. What is
//! merely hidden can only be found in the text.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::root;

const SOLVERS: [&str; 5] = [
    "physics-avbd/src",
    "physics-solvers/src/pgs",
    "physics-solvers/src/jacobi",
    "physics-solvers/src/xpbd",
    "physics-solvers/src/penalty",
];
/// Where the types that solvers are handed come from.
const ENGINE: [&str; 3] = ["physics-core/src", "physics-constraints/src", "physics-solvers/src"];
/// Paths that lead round `physics_solvers`' public modules.
const DETOURS: [&str; 3] = ["internal::", "physics_core::", "physics_constraints::"];
/// A hidden method that shares its name with another is known by one of these receivers.
const RECEIVERS: [&str; 3] = ["workers", "layouts", "particles"];

pub fn breaches() -> Result<Vec<String>, String> {
    let (engine, solvers, mut breaches) = (sources(&ENGINE)?, sources(&SOLVERS)?, Vec::new());
    let texts: Vec<&str> = engine.iter().chain(&solvers).map(|(_, text)| text.as_str()).collect();
    let banned = banned(&texts.concat());
    for (path, text) in solvers {
        breaches.extend(uses(&text, &banned).map(|word| format!("{} may not use `{word}`", path.display())));
    }
    Ok(breaches)
}

/// What may not appear in a solver's code, given all the code whose functions it could call.
fn banned(code: &str) -> Vec<String> {
    let (mut hidden, mut shown, mut is_hidden) = (BTreeSet::new(), BTreeSet::from(["for_each"]), false);
    for line in code.lines().map(str::trim) {
        if let Some(name) =
            line.trim_start_matches("pub ").strip_prefix("fn ").and_then(|rest| rest.split(['(', '<']).next())
        {
            if is_hidden { &mut hidden } else { &mut shown }.insert(name);
        }
        is_hidden = line == "#[doc(hidden)]" || (is_hidden && line.starts_with("#["));
    }
    let calls = hidden.iter().flat_map(|name| {
        let receivers = if shown.contains(name) { &RECEIVERS[..] } else { &[""] };
        receivers.iter().map(move |receiver| format!("{receiver}.{name}("))
    });
    calls.chain(DETOURS.map(String::from)).collect()
}

fn uses<'a>(text: &str, banned: &'a [String]) -> impl Iterator<Item = &'a String> {
    let code: String = text.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect();
    banned.iter().filter(move |word| code.contains(word.as_str()))
}

/// Every file in some folders, and its text.
fn sources(folders: &[&str]) -> Result<Vec<(PathBuf, String)>, String> {
    let (mut files, mut paths): (_, Vec<PathBuf>) = (Vec::new(), folders.iter().map(PathBuf::from).collect());
    while let Some(path) = paths.pop() {
        let (whole, unreadable) = (root().join(&path), |error| format!("{}: {error}", path.display()));
        if whole.is_dir() {
            for entry in whole.read_dir().map_err(unreadable)? {
                paths.push(path.join(entry.map_err(unreadable)?.file_name()));
            }
        } else {
            files.push((path.clone(), std::fs::read_to_string(whole).map_err(unreadable)?));
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::{banned, uses};

    #[test]
    fn hidden_methods_and_internal_modules_are_found() {
        let engine =
            "#[doc(hidden)]\n#[inline]\npub fn unload(\n#[doc(hidden)]\npub fn load<T>(\npub fn load(\npub fn cut(";
        let banned = banned(engine);
        let found = |text: &str| uses(text, &banned).cloned().collect::<Vec<_>>();
        assert_eq!(found("batch.unload(x);\nproblem.layouts\n    .load(y)"), ["layouts.load(", ".unload("]);
        assert_eq!(found("use physics_solvers::internal::Stepper;"), ["internal::"]);
        assert!(found("problem.cut(4);\nlanes.load(&column);\n// not by way of physics_core::lanes").is_empty());
    }
}
