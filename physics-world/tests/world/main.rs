//! The world's behaviour, against known answers.

#[cfg(feature = "scene")]
mod scenes;
