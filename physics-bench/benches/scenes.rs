//! Times every scene of the catalogue under every solver: `cargo bench -p physics-bench -- pyramid/pgs`.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use physics_bench::catalogue;
use physics_world::scene::Simulation;
use physics_world::{WorldConfig, solver_names};

/// The time inside the world's steps, over the whole scene. A solver that refuses the scene has none.
fn run(start: &Simulation) -> Option<Duration> {
    let mut simulation = start.clone();
    (0..start.last_step()).map(|_| simulation.step().ok()).sum()
}

fn main() {
    physics_avbd::register();
    let mut criterion =
        Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(500)).configure_from_args();
    for case in catalogue() {
        let start = |solver: &str| {
            let mut scene = case.scene();
            scene.set("solver.kind", solver).and_then(|()| scene.start_with(WorldConfig::default().threads(1))).unwrap()
        };
        let mut group = criterion.benchmark_group(case.name());
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(start("pgs").last_step()));
        // A solver that gets a scene wrong is not worth timing on it.
        for solver in solver_names().iter().filter(|solver| case.known_limit(solver).is_none()) {
            let start = LazyCell::new(|| start(solver));
            group.bench_function(solver, |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| run(&start).expect("the solver refused the scene")).sum());
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
