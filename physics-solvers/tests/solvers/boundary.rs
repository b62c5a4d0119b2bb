//! The built-in solvers, compiled once more as part of an outside crate. That fails if one uses anything private.
//!
//! They name what they use by `crate::`, which `main.rs` makes the public API. Nothing calls them, so no code is made.

#![allow(dead_code)]

#[path = "../../src/jacobi/mod.rs"]
mod jacobi;
#[path = "../../src/penalty/mod.rs"]
mod penalty;
#[path = "../../src/pgs/mod.rs"]
mod pgs;
#[path = "../../src/xpbd/mod.rs"]
mod xpbd;
