//! The built-in scenes. The tests, the comparison and the criterion benches all run these.
//!
//! Each file is one kind of scene. To add a scene, write a function that returns its [`Case`] and name it in its
//! file's `cases`. To add a kind, copy a file and name it in [`GROUPS`].

mod case;
pub(crate) mod kit;

mod friction;
mod games;
mod impacts;
mod joints;
mod methods;
mod motion;
mod piles;
mod shapes;
mod soft;
mod stacks;
mod workloads;

pub use case::{Case, Measure};

type Cases = fn() -> Vec<Case>;

const GROUPS: &[(&str, Cases)] = &[
    ("motion", motion::cases),
    ("stacks", stacks::cases),
    ("friction", friction::cases),
    ("impacts", impacts::cases),
    ("joints", joints::cases),
    ("shapes", shapes::cases),
    ("piles", piles::cases),
    ("methods", methods::cases),
    ("soft", soft::cases),
    ("games", games::cases),
    ("workloads", workloads::cases),
];

/// Every built-in scene, each with its measure and its known answer.
pub fn catalogue() -> Vec<Case> {
    GROUPS.iter().flat_map(|(group, cases)| cases().into_iter().map(|case| case.in_group(group))).collect()
}
