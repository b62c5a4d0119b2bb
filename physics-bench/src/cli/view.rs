//! `view`: a page that replays one scene.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use physics_world::internal::Draft;

use super::bench::comparison;
use super::options::{WorldOptions, check_outputs, find};
use super::progress::Status;
use super::solvers::Entrants;
use super::{say, units};
use crate::report::replay_page;
use crate::{Case, Error, Result};

#[derive(Args)]
pub struct View {
    /// A .toml, .json, .urdf or MJCF .xml file, a built-in scene, or a draw of a law such as energy:1:7
    scene: PathBuf,
    #[command(flatten)]
    entrants: Entrants,
    #[command(flatten)]
    world: WorldOptions,
    /// Stop a run that takes longer than this
    #[arg(long, value_name = "TIME", default_value = "2min", value_parser = units::time)]
    time_limit: Duration,
    /// The page to write
    #[arg(long, value_name = "FILE", default_value = "target/bench/view.html")]
    out: PathBuf,
}

impl View {
    pub fn execute(&self, cases: &[Case]) -> Result<()> {
        let comparison = comparison(vec![find(&self.scene, cases)?], &self.entrants, &self.world)?;
        self.out.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::in_file(&self.out))?;
        check_outputs(&[("--out", Some(&self.out))], &[("the scene", Some(&self.scene))])?;

        let (comparison, mut status) = (comparison.rounds(0).sweep_time(Duration::ZERO), Status::default());
        let report = comparison.time_limit(self.time_limit).run(|progress| status.comparison(progress))?;
        drop(status);
        let replay = report.replays.first();
        let replay = replay.ok_or_else(|| Error::failed("the scene is too large for a replay; try `run --gltf`"))?;
        Draft::replace(&self.out, replay_page(replay)).map_err(Error::in_file(&self.out))?;
        say(format_args!("Open {} in a browser.", self.out.display()))
    }
}
