//! The results in every form: a table for the terminal, JSON, CSV, and one HTML page with charts and replays.

mod chart;
mod conclusion;
mod csv;
mod explain;
pub(crate) mod figure;
mod film;
pub(crate) mod framing;
mod html;
mod markup;
mod player;
pub(crate) mod replay;
mod scene;
mod tables;
pub(crate) mod text;

use std::fs;
use std::path::{Path, PathBuf};

use physics_world::internal::Draft;

use self::replay::Replay;
use crate::results::{Results, Trial};
use crate::{Error, Result};

pub use film::Film;
pub(crate) use html::replay_page;

/// A name, a unit, and where a trial keeps the figure.
type Gauge = (&'static str, &'static str, fn(&Trial) -> Option<f64>);

const GAUGES: [Gauge; 3] = [
    ("penetration", "m", |trial| trial.penetration),
    ("joint error", "m", |trial| trial.joint_error),
    ("energy gain", "J", |trial| trial.energy_gain),
];

/// What a [`Comparison`](crate::Comparison) found: its figures, and replays of each scene and of each law's
/// worst draws.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) results: Results,
    /// Of the scenes, and then of the laws' worst draws. One that is too large to pack has none.
    pub(crate) replays: Vec<Replay>,
}

impl Report {
    /// The figures. They print as a table.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// One page that opens offline.
    pub fn to_html(&self) -> String {
        html::report(&self.results, &self.replays)
    }

    /// Writes `report.html`, `results.json` and `results.csv` into `folder`, and returns the first one's path.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<PathBuf> {
        let folder = folder.as_ref();
        fs::create_dir_all(folder).map_err(Error::in_file(folder))?;
        let write = |name: &str, text: String| {
            let path = folder.join(name);
            Draft::replace(&path, text).map_err(Error::in_file(&path)).map(|()| path.clone())
        };
        write("results.json", self.results.to_json())?;
        write("results.csv", self.results.to_csv())?;
        write("report.html", self.to_html())
    }
}
