//! `[world]`: gravity, sleep, and the pace and length of the run.

use physics_core::{SleepConfig, Vector};

use super::error::Result;
use super::limits;
use super::table::Table;
use crate::WorldConfig;

pub(super) const DEFAULT_RATE: f64 = 60.0;
pub(super) const DEFAULT_DURATION: f64 = 10.0;

pub(super) struct Settings {
    pub config: WorldConfig,
    /// Steps a second.
    pub rate: f64,
    pub steps: u64,
}

pub(super) fn read(table: Option<&Table>, mut config: WorldConfig) -> Result<Settings> {
    let Some(table) = table else {
        return Ok(Settings { config, rate: DEFAULT_RATE, steps: (DEFAULT_DURATION * DEFAULT_RATE) as u64 });
    };
    config = table.apply::<_, Vector>(config, "gravity", WorldConfig::gravity)?;
    let mut sleep = SleepConfig::from(table.get("sleep")?.unwrap_or(true));
    sleep = table.apply(sleep, "sleep_speed", SleepConfig::speed)?;
    sleep = table.apply(sleep, "sleep_angular_speed", SleepConfig::angular_speed)?;
    config = config.sleep(table.apply(sleep, "sleep_time", SleepConfig::time)?);
    config = table.apply(config, "allowed_penetration", WorldConfig::allowed_penetration)?;
    config = table.apply(config, "bounce_threshold", WorldConfig::bounce_threshold)?;
    let rate = table.get("rate")?.unwrap_or(DEFAULT_RATE);
    let duration = table.get("duration")?.unwrap_or(DEFAULT_DURATION);
    table.finish()?;

    if !limits::RATES.contains(&rate) {
        return Err(table
            .invalid("rate", format!("from {} to {:e} steps a second", limits::RATES.start(), limits::RATES.end())));
    }
    let longest = limits::STEPS as f64 / rate;
    if !(0.0..=longest).contains(&duration) {
        let limit = format!("from 0 to {longest:.0} s, which at this rate is the limit of {} steps", limits::STEPS);
        return Err(table.error("duration", format!("duration is {duration:?}, but must be {limit}")));
    }
    Ok(Settings { config, rate, steps: (duration * rate).round() as u64 })
}
