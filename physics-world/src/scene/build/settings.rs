//! `[world]` and `[solver]`.

use physics_scene::internal::Place;
use physics_scene::{self as described, Setting, Substeps, limits};

use super::Given;
use crate::scene::Result;
use crate::{SleepConfig, SolverConfig, WorldConfig, solver_settings};

pub fn world(world: &described::World, config: WorldConfig) -> WorldConfig {
    let sleep = SleepConfig::from(world.sleep)
        .given(world.sleep_speed, SleepConfig::speed)
        .given(world.sleep_angular_speed, SleepConfig::angular_speed)
        .given(world.sleep_time, SleepConfig::time);
    config
        .sleep(sleep)
        .given(world.gravity, WorldConfig::gravity)
        .given(world.allowed_penetration, WorldConfig::allowed_penetration)
        .given(world.bounce_threshold, WorldConfig::bounce_threshold)
}

/// Steps a second, and steps in the run.
pub fn clock(world: &described::World, at: &Place) -> Result<(f64, u64)> {
    let rate = world.rate.unwrap_or(described::World::RATE);
    let duration = world.duration.unwrap_or(described::World::DURATION);
    if !limits::RATES.contains(&rate) {
        let (slowest, fastest) = limits::RATES.into_inner();
        return Err(at.invalid("rate", format!("from {slowest} to {fastest:e} steps a second")));
    }
    let longest = limits::STEPS as f64 / rate;
    if !(0.0..=longest).contains(&duration) {
        let limit = format!("from 0 to {longest:.0} s, which at this rate is the limit of {} steps", limits::STEPS);
        return Err(at.error("duration", format!("duration is {duration:?}, but must be {limit}")));
    }
    Ok((rate, (duration * rate).round() as u64))
}

pub fn solver(solver: &described::Solver, at: &Place) -> Result<SolverConfig> {
    let mut config = solver.kind.as_ref().map_or(Ok(SolverConfig::default()), |kind| at.accept(kind.parse()))?;
    if let Substeps::Count(count) = solver.substeps {
        config = config.substeps(count);
    }
    let own = at.accept(solver_settings(config.kind()))?;
    for (key, setting) in &solver.settings {
        if !own.contains(key) {
            let known = own.iter().map(String::as_str).chain(["kind", "substeps", "iterations"]);
            return Err(at.unknown(key, known.collect()));
        }
        config = match setting {
            Setting::Flag(flag) => config.setting(key, *flag),
            Setting::Integer(whole) => config.setting(key, *whole),
            Setting::Number(number) => config.setting(key, *number),
            Setting::Word(word) => config.setting(key, word.as_str()),
        };
    }
    let config = config.given(solver.iterations, SolverConfig::iterations);
    at.accept(config.validate()).map(|()| config)
}
