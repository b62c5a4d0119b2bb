//! The world's behaviour, against known answers.

mod games;
#[cfg(feature = "scene")]
mod scenes;
