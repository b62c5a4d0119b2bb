//! Describes the machine that a comparison runs on.

use std::env::{self, consts};
use std::process::Command;
use std::{fs, thread};

use physics_world::World;

use crate::results::Machine;

pub(super) fn describe(world: &World, rounds: u32) -> Machine {
    let build = if cfg!(debug_assertions) { "debug" } else { "release" };
    Machine {
        processor: processor().unwrap_or_else(|| format!("an unknown {} processor", consts::ARCH)),
        cores: thread::available_parallelism().map_or(1, usize::from),
        system: format!("{} {}", consts::OS, consts::ARCH),
        engine: format!("version {}, {build} build", env!("CARGO_PKG_VERSION")),
        threads: world.threads(),
        simd: world.simd().to_string(),
        rounds: rounds.max(1),
    }
}

fn processor() -> Option<String> {
    let name = match consts::OS {
        "windows" => env::var("PROCESSOR_IDENTIFIER").ok()?,
        "macos" => {
            String::from_utf8(Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]).output().ok()?.stdout)
                .ok()?
        }
        _ => {
            let details = fs::read_to_string("/proc/cpuinfo").ok()?;
            details.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.into()
        }
    };
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}
