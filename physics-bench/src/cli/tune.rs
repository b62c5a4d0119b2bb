//! `tune`: the cheapest settings that are good enough.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::options::WorldOptions;
use super::progress::Status;
use super::{say, units};
use crate::report::figure::{count, quantity, round_quantity};
use crate::{Candidate, Case, Error, Limits, Result, Tuned, Tuner};

#[derive(Args)]
pub struct Tune {
    /// A .toml, .json, .urdf or MJCF .xml file, or the name of a built-in scene
    scene: PathBuf,
    /// The deepest overlap of two shapes, such as 2mm
    #[arg(long, value_name = "LENGTH", value_parser = units::length)]
    max_penetration: Option<f64>,
    /// The widest gap in a joint, such as 1mm
    #[arg(long, value_name = "LENGTH", value_parser = units::length)]
    max_joint_error: Option<f64>,
    /// The most that the energy may rise above its start, such as 5J
    #[arg(long, value_name = "ENERGY", value_parser = units::energy)]
    max_energy_gain: Option<f64>,
    /// The mean time of a step, such as 0.5ms. With no other limit, the most accurate setting within it wins
    #[arg(long, value_name = "TIME", value_parser = units::step_time, visible_alias = "budget")]
    max_time: Option<f64>,
    /// The time of the longest step, such as 4ms
    #[arg(long, value_name = "TIME", value_parser = units::step_time)]
    max_worst_step: Option<f64>,
    /// Leave the start of the scene ungauged, as when bodies begin in overlap
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = units::time)]
    after: Duration,
    /// Search only this solver; again for each [default: every solver]
    #[arg(long = "solver", value_name = "NAME", value_delimiter = ',')]
    solvers: Vec<String>,
    /// How long the search may go on
    #[arg(long, value_name = "TIME", default_value = "2min", value_parser = units::time)]
    search_time: Duration,
    #[command(flatten)]
    world: WorldOptions,
}

impl Tune {
    pub fn execute(&self, cases: &[Case]) -> Result<()> {
        let limits = Limits {
            penetration: self.max_penetration,
            joint_error: self.max_joint_error,
            energy_gain: self.max_energy_gain,
            milliseconds: self.max_time,
            worst_step: self.max_worst_step,
            after: self.after.as_secs_f64(),
        };
        let tuner = Tuner::new(self.world.scene(&self.scene, cases)?.1, limits).config(self.world.config());
        let tuner = self.solvers.iter().fold(tuner.search_time(self.search_time), |tuner, name| tuner.solver(name));
        let status = Status::default();
        let Tuned { best, meets_limits, tried, is_complete } =
            tuner.run(|solver| status.show(&format!("trying {}", json!(solver))))?;
        drop(status);

        let cut_short = if is_complete { "" } else { " before --search-time ran out" };
        let tried = format!("{} tried{cut_short}", count(tried, "setting", "settings"));
        // Standard output holds nothing but TOML, so that it can be saved and given to `bench --solver`.
        match best {
            None => Err(Error::failed(format!("of the {tried}, none reached the end of the scene"))),
            Some(best) if meets_limits => {
                say(format_args!("# The best of the {tried}.\n{}{}", self.figures(&best), best.to_toml().trim_end()))
            }
            Some(best) => {
                let table = best.to_toml();
                say(format_args!(
                    "# None of the {tried} meets the limits. This came closest.\n{}{}",
                    self.figures(&best),
                    table.trim_end()
                ))?;
                Err(Error::failed("no setting meets the limits; a higher rate may, as with --set world.rate=240"))
            }
        }
    }

    fn figures(&self, best: &Candidate) -> String {
        let figures = [
            ("penetration", Some(best.penetration), self.max_penetration, "m"),
            ("joint error", best.joint_error, self.max_joint_error, "m"),
            ("energy gain", Some(best.energy_gain), self.max_energy_gain, "J"),
            ("time a step", Some(best.milliseconds / 1000.0), self.max_time.map(|time| time / 1000.0), "s"),
            ("worst step", Some(best.worst_step / 1000.0), self.max_worst_step.map(|time| time / 1000.0), "s"),
        ];
        let line = |(name, figure, limit, unit): (&str, Option<f64>, Option<f64>, &str)| {
            let figure = figure?;
            let side = |limit: f64| if figure <= limit { "within" } else { "over" };
            let limit = limit.map(|limit| format!(", {} the limit of {}", side(limit), round_quantity(limit, unit)));
            Some(format!("# {name}: {}{}\n", quantity(figure, unit), limit.unwrap_or_default()))
        };
        figures.into_iter().filter_map(line).collect()
    }
}
