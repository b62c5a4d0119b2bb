//! Times each stage of a step by itself, and each solver's kernels: `cargo bench -p physics-bench --bench stages`.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use physics_bench::{Case, catalogue};
use physics_world::scene::Simulation;
use physics_world::{StepStats, WorldConfig, solver_names};

/// Between them they have every common kind of pair and of constraint.
const SCENES: [&str; 4] = ["pyramid", "mixed_pile", "bridge", "drape"];

/// The scene halfway through, when it is at its busiest.
fn halfway(case: &Case, solver: &str) -> Simulation {
    let mut scene = case.scene();
    scene.set("solver.kind", solver).unwrap();
    let mut simulation = scene.start_with(WorldConfig::default().threads(1)).unwrap();
    (0..simulation.last_step() / 2).for_each(|_| _ = simulation.step().unwrap());
    simulation
}

/// One stage's time over this many steps. They start again from `start` often enough to stay alike.
fn time(start: &Simulation, stage: &str, steps: u64) -> Duration {
    let mut simulation = start.clone();
    let mut step = |count: u64| {
        if count % 30 == 29 {
            simulation.clone_from(start);
        }
        simulation.step().unwrap();
        simulation.world().stats().stages().find(|&(name, _)| name == stage).map(|(_, time)| time)
    };
    (0..steps).filter_map(&mut step).sum()
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    criterion = criterion.measurement_time(Duration::from_secs(1)).configure_from_args();
    for case in catalogue().iter().filter(|case| SCENES.contains(&case.name())) {
        let mut group = criterion.benchmark_group(case.name());
        group.sampling_mode(SamplingMode::Flat);
        for solver in solver_names().iter().filter(|solver| case.known_limit(solver).is_none()) {
            let start = LazyCell::new(|| halfway(case, solver));
            // Only the solve differs from one solver to the next.
            for (stage, _) in StepStats::default().stages().filter(|&(stage, _)| solver == "pgs" || stage == "solve") {
                group.bench_function(format!("{stage}/{solver}"), |bencher| {
                    bencher.iter_custom(|steps| time(&start, stage, steps));
                });
            }
        }
        group.finish();
    }
    criterion.final_summary();
}
