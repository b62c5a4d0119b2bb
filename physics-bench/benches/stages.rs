//! Times each stage of a step by itself, and each solver's kernels: `cargo bench -p physics-bench --bench stages`.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use physics_bench::{Case, catalogue};
use physics_world::scene::Simulation;
use physics_world::{Body, Collider, StepStats, World, WorldConfig, solver_names};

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

/// Saving and restoring beside one step, for a pyramid of 1,035 boxes and for 1,000 balls that touch nothing.
fn rollback(criterion: &mut Criterion) {
    let row = |row: u32| (0..45 - row).map(move |i| [f64::from(i) + f64::from(row) / 2.0, f64::from(row) + 0.5, 0.0]);
    let boxes = (0..45).flat_map(row).map(|at| Body::dynamic().at(at).collider(Collider::cuboid([1.0; 3])));
    let ball = |i: u32| Body::dynamic().at([f64::from(i) * 3.0, 9.0, 0.0]).collider(Collider::sphere(0.5));
    let balls = (0..1000).map(|i| ball(i).gravity_scale(0.0).velocity([0.0, 1.0, 0.0]));
    for (name, bodies) in [("pyramid", Vec::from_iter(boxes)), ("flock", Vec::from_iter(balls))] {
        let mut world = World::new(WorldConfig::default().threads(1).sleep(false)).unwrap();
        world.add_bodies(bodies.into_iter().chain([Body::fixed().collider(Collider::plane())])).unwrap();
        let (mut group, mut snapshot) = (criterion.benchmark_group(format!("rollback/{name}")), world.snapshot());
        group.bench_function("step", |bencher| bencher.iter(|| world.step(1.0 / 60.0)));
        group.bench_function("save", |bencher| bencher.iter(|| world.save(&mut snapshot)));
        group.bench_function("restore", |bencher| bencher.iter(|| world.restore(&snapshot)));
        group.bench_function("hash", |bencher| bencher.iter(|| world.state_hash()));
        group.finish();
    }
}

fn main() {
    physics_avbd::register();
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
    rollback(&mut criterion);
    criterion.final_summary();
}
