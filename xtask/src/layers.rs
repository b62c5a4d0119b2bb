//! The rules for which crate may depend on which. They keep solvers from naming joints or shapes, and the reverse.

use serde_json::Value;

use crate::{boundary, cargo, root};

/// Each crate, and the crates of the workspace that it may depend on. Tests and examples may use any.
const LAYERS: &[(&str, &[&str])] = &[
    ("physics-derive", &[]),
    ("physics-core", &["physics-derive"]),
    ("physics-constraints", &["physics-core"]),
    ("physics-mesh", &["physics-core"]),
    ("physics-scene", &["physics-derive", "physics-core", "physics-mesh"]),
    ("physics-collision", &["physics-core", "physics-constraints", "physics-mesh"]),
    ("physics-joints", &["physics-core", "physics-constraints"]),
    ("physics-solvers", &["physics-core", "physics-constraints"]),
    ("physics-avbd", &["physics-solvers"]),
    ("physics-softbody", &["physics-core", "physics-constraints", "physics-collision"]),
    (
        "physics-world",
        &[
            "physics-core",
            "physics-constraints",
            "physics-collision",
            "physics-joints",
            "physics-scene",
            "physics-solvers",
            "physics-softbody",
        ],
    ),
    ("physics-articulation", &["physics-core", "physics-collision", "physics-world"]),
    ("physics-bench", &["physics-world", "physics-avbd"]),
    ("physics-probe", &["physics-world", "physics-avbd"]),
    ("xtask", &[]),
];

pub fn check() -> Result<(), String> {
    let output = cargo(&["metadata", "--no-deps", "--format-version", "1"]).current_dir(root()).output();
    let output = output.map_err(|error| format!("cannot run cargo: {error}"))?;
    let metadata = serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    let breaches = [breaches(&metadata), boundary::breaches()?].concat();
    if breaches.is_empty() { Ok(()) } else { Err(breaches.join("; ")) }
}

fn breaches(metadata: &Value) -> Vec<String> {
    let mut breaches = Vec::new();
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let name = package["name"].as_str().unwrap_or_default();
        let Some((_, allowed)) = LAYERS.iter().find(|(layer, _)| *layer == name) else {
            breaches.push(format!("{name} has no rule in xtask/src/layers.rs"));
            continue;
        };
        for dependency in package["dependencies"].as_array().into_iter().flatten() {
            let used = dependency["name"].as_str().unwrap_or_default();
            if dependency["path"].is_string() && dependency["kind"] != "dev" && !allowed.contains(&used) {
                breaches.push(format!("{name} may not depend on {used}"));
            }
        }
    }
    breaches
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::breaches;

    #[test]
    fn solvers_may_use_joints_only_in_their_tests() {
        let workspace = |kind: Option<&str>| {
            let joints = json!({ "name": "physics-joints", "path": "../physics-joints", "kind": kind });
            json!({ "packages": [{ "name": "physics-solvers", "dependencies": [joints, { "name": "serde" }] }] })
        };
        assert_eq!(breaches(&workspace(None)), ["physics-solvers may not depend on physics-joints"]);
        assert!(breaches(&workspace(Some("dev"))).is_empty());
    }

    #[test]
    fn a_new_crate_needs_a_rule() {
        assert_eq!(breaches(&json!({ "packages": [{ "name": "physics-fluids" }] })).len(), 1);
    }
}
