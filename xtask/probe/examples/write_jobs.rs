//! Writes the probe's jobs into a folder: `write-jobs FOLDER SEED EFFORT`.
//!
//! The catalogue builds its scenes with the standard library's sines, which differ between platforms. So they are
//! written once, and every platform reads the same text.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs};

use physics_bench::{catalogue, laws};
use physics_world::scene::Format;

/// Each with what divides its steps, since some take far longer under qemu.
const SOLVERS: [(&str, u64); 5] = [("pgs", 1), ("jacobi", 8), ("xpbd", 4), ("penalty", 8), ("avbd", 8)];
/// At an effort of 1, a job has this many steps over its size: 1 for a body or a particle, and 4 for a joint.
const ITEM_STEPS: u64 = 4_000;
const FEWEST_STEPS: u64 = 2;
const GAME_STEPS: u64 = 64;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().collect();
    let [_, folder, seed, effort] = &arguments[..] else { return Err("usage: write-jobs FOLDER SEED EFFORT".into()) };
    let (folder, effort) = (Path::new(folder), effort.parse::<u64>()?);
    let draws = laws().into_iter().map(|law| (format!("law-{}", law.name()), law.draw(seed, 1)));
    for (name, case) in catalogue().into_iter().map(|case| (case.name().to_string(), case)).chain(draws) {
        let scene = case.scene();
        let (simulation, json) = (scene.start()?, scene.to_text(Format::Json));
        let world = simulation.world();
        let particles: usize = world.soft_bodies().map(|soft| soft.vertex_count()).sum();
        let items = world.body_count() + 4 * world.joint_count() + particles;
        let affordable = effort.saturating_mul(ITEM_STEPS) / (items as u64 + 10);
        for (solver, share) in SOLVERS {
            let is_affordable = affordable / share >= FEWEST_STEPS;
            if is_affordable || share == 1 {
                let steps = (affordable / share).max(FEWEST_STEPS).min(simulation.last_step());
                fs::write(folder.join(format!("{name}.{solver}")), format!("scene {solver} {steps}\n{json}"))?;
            }
        }
    }
    for (solver, share) in SOLVERS {
        let mut hasher = DefaultHasher::new();
        (seed, solver).hash(&mut hasher);
        let steps = GAME_STEPS * effort.min(20) / share;
        fs::write(folder.join(format!("calls.{solver}")), format!("calls {solver} {steps}\n{}", hasher.finish()))?;
    }
    Ok(())
}
