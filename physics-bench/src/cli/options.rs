//! What several commands share: finding a scene, and the options that change it.

use std::path::Path;

use clap::Args;
use physics_world::internal::Draft;
use physics_world::prelude::*;
use physics_world::scene::{Format, Scene};

use crate::{Case, Error, Law, Result, laws};

#[derive(Args)]
pub struct WorldOptions {
    /// Override a key of the world or the solver table, as in solver.kind=xpbd or world.rate=240
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub overrides: Vec<(String, String)>,
    /// Threads for the world's step
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// The widest vector level to use: baseline, avx2 or avx512
    #[arg(long, value_name = "LEVEL", default_value_t)]
    simd: Simd,
}

pub fn key_and_value(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, such as solver.kind=xpbd")?;
    Ok((key.trim().into(), value.trim().into()))
}

impl WorldOptions {
    pub fn config(&self) -> WorldConfig {
        WorldConfig::default().threads(usize::from(self.threads)).simd(self.simd)
    }

    /// A file or a built-in scene, with the overrides. A built-in one comes with its case.
    pub fn scene(&self, word: &Path, cases: &[Case]) -> Result<(Option<Case>, Scene)> {
        let (case, mut scene) = find(word, cases)?;
        self.overrides.iter().try_for_each(|(key, value)| scene.set(key, value))?;
        Ok((case, scene))
    }
}

pub fn find(word: &Path, cases: &[Case]) -> Result<(Option<Case>, Scene)> {
    let text = word.to_string_lossy();
    if let Some(case) = cases.iter().find(|case| case.name().eq_ignore_ascii_case(&text)) {
        return Ok((Some(case.clone()), case.scene()));
    }
    if let Some(case) = Law::named_draw(&text) {
        return Ok((Some(case.clone()), case.scene()));
    }
    if laws().iter().any(|law| law.name() == text) && !word.is_file() {
        return Err(Error::input(format!("`{text}` is a law: name one of its draws, such as {text}:1:1")));
    }
    if Format::of(word).is_some() || Model::is_named_by(word) || word.is_file() {
        return Ok((None, Scene::load(word)?));
    }
    let nearest = cases.iter().map(|case| (strsim::osa_distance(case.name(), &text), case.name())).min();
    let hint = nearest
        .filter(|&(distance, name)| distance <= name.len() / 2)
        .map(|(_, name)| format!(" (did you mean `{name}`?)"));
    let advice = "give a .toml, .json, .urdf or MJCF .xml file, or a name that `list` shows";
    Err(Error::input(format!("there is no scene `{text}`{}: {advice}", hint.unwrap_or_default())))
}

/// A file's part in a command, and its path if it was given.
pub type Role<'a> = (&'a str, Option<&'a Path>);

/// Refuses, before any work is done, an output that cannot be written or that is one of the other files.
pub fn check_outputs(outputs: &[Role], inputs: &[Role]) -> Result<()> {
    let mut taken = Vec::from_iter(inputs.iter().filter_map(|&(role, path)| Some((path?.canonicalize().ok()?, role))));
    for (role, path) in outputs.iter().filter_map(|&(role, path)| Some((role, path?))) {
        // Opening a pipe only to close it again would end its reader.
        if path.exists() && !path.is_file() && !path.is_dir() {
            continue;
        }
        let target = Draft::begin(path).and_then(|_| Draft::target(path)).map_err(Error::in_file(path))?;
        if let Some((_, other)) = taken.iter().find(|(known, _)| *known == target) {
            return Err(Error::in_file(path)(format!("this is {other}, which would be overwritten by {role}")));
        }
        taken.push((target, role));
    }
    Ok(())
}
