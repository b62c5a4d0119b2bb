//! The time of one step of cloth and of a solid, each in the middle of landing on a ball.

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use physics_world::prelude::*;

const STEP: f32 = 1.0 / 60.0;
/// The steps that are timed together, so that a clone's first step counts for little.
const BURST: usize = 10;

fn landing(solver: &str, soft: SoftBody) -> physics_world::Result<World> {
    let mut world = World::new(WorldConfig::default().solver(SolverConfig::named(solver)).threads(1).sleep(false))?;
    world.add_body(Body::fixed().collider(Collider::plane()))?;
    world.add_body(Body::fixed().at([0.0, 1.5, 0.0]).collider(Collider::sphere(1.0)))?;
    world.add_soft_body(soft)?;
    (0..60).try_for_each(|_| world.step(STEP))?;
    Ok(world)
}

fn steps(criterion: &mut Criterion) {
    let sheet = SoftBody::grid([-2.0, 2.7, 2.0], [4.0, 0.0, 0.0], [0.0, 0.0, -4.0], [63, 63]).unwrap().mass(3.2);
    let bodies = [
        ("edges", sheet.clone()),
        ("self_collision", sheet.clone().self_collision(true)),
        ("membranes_and_hinges", sheet.stiffness(200.0).bending(1e-4)),
        ("tetrahedra", SoftBody::cuboid([0.0, 3.0, 0.0], [1.5, 0.6, 1.5], [12, 5, 12]).unwrap()),
    ];
    for (name, soft) in bodies {
        for solver in ["pgs", "jacobi", "xpbd", "penalty"] {
            let mut start = None;
            criterion.bench_function(&format!("{name}/{solver}/{BURST} steps"), |bencher| {
                let start = start.get_or_insert_with(|| landing(solver, soft.clone()).unwrap());
                let burst = |world: &mut World| (0..BURST).for_each(|_| world.step(STEP).unwrap());
                bencher.iter_batched_ref(|| start.clone(), burst, BatchSize::LargeInput);
            });
        }
    }
}

criterion_group!(name = benches; config = Criterion::default().sample_size(10); targets = steps);
criterion_main!(benches);
