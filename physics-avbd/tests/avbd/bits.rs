use crate::*;

/// A heap that is large enough for the threads to share, a chain with limits, cloth on a box, and a strip that folds.
fn busy(config: WorldConfig) -> World {
    let (mut world, _) = with_floor(config);
    let piece = |i: u32| {
        let [x, y, z] = [i % 16, i / 256, i / 16 % 16].map(f64::from);
        let shape = if i % 5 == 4 { Collider::sphere(0.5) } else { Collider::cuboid([0.95, 1.0, 0.95]) };
        Body::dynamic().at([x + 0.4 * y, 0.49 + y, z + 0.3 * y]).collider(shape.rolling_friction(0.01 * (i % 2) as f32))
    };
    world.add_bodies((0..1280).map(piece)).unwrap();
    chain(&mut world);
    world.add_body(cube([-10.0, 0.5, 0.0])).unwrap();
    let cloth = SoftBody::grid([-11.0, 1.02, -1.0], [2.0, 0.0, 0.0], [0.0, 0.0, 2.0], [30, 30]).unwrap();
    world.add_soft_body(cloth).unwrap();
    let strip = SoftBody::grid([-20.0, 0.02, 0.0], [0.0, 0.0, 0.2], [0.02, 0.5, 0.0], [4, 20]).unwrap();
    world.add_soft_body(strip.self_collision(true).velocity([0.0, -2.0, 0.0])).unwrap();
    world
}

fn chain(world: &mut World) -> BodyId {
    let mut last = None;
    for link in (0..5).map(f64::from) {
        let body = Body::dynamic().at([link + 0.5, 1.0, -20.0]).collider(Collider::cuboid([0.8, 0.2, 0.2]));
        let body = world.add_body(body).unwrap();
        let hinge = Hinge::new([link, 1.0, -20.0], [0.0, 0.0, 1.0]).limits(-0.05..=0.3);
        world.add_joint(hinge.between(last.replace(body), body)).unwrap();
    }
    last.unwrap()
}

#[test]
fn the_bits_are_the_same_at_every_width_and_on_any_threads() {
    let hashes = [(Simd::Baseline, 1), (Simd::Avx2, 3), (Simd::Avx512, 2)].map(|(simd, threads)| {
        let mut world = busy(config().simd(simd).threads(threads));
        run(&mut world, 0.2);
        world.state_hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn an_island_moves_the_same_whatever_shares_its_batch() {
    let [alone, among] = [0, 7].map(|others: u8| {
        let (mut world, _) = with_floor(config());
        for other in (0..others).map(f64::from) {
            world.add_bodies([0.5, 1.3, 2.3].map(|y| cube([3.0 * other, y, 0.1 * y]))).unwrap();
        }
        let top = world.add_bodies([0.5, 1.6].map(|y| cube([-10.0 + 0.2 * y, y, 0.0]))).unwrap()[1];
        run(&mut world, 0.5);
        (position(&world, top), velocity(&world, top))
    });
    assert_eq!(alone, among);
}

#[test]
fn a_restored_snapshot_goes_on_the_same() {
    let (mut world, _) = with_floor(config());
    chain(&mut world);
    run(&mut world, 0.3);
    let snapshot = world.snapshot();
    let hashes = [0, 1].map(|_| {
        world.restore(&snapshot);
        run(&mut world, 0.5);
        world.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn it_takes_over_a_resting_stack_from_another_solver() {
    let (mut world, _) = with_floor(config().solver(SolverConfig::pgs()));
    let top = world.add_bodies((0..6).map(|level| cube([0.0, f64::from(level) + 0.5, 0.0]))).unwrap()[5];
    run(&mut world, 1.0);
    world.set_solver(avbd()).unwrap();
    for _ in 0..60 {
        world.step(STEP).unwrap();
        near("speed", velocity(&world, top).norm(), 0.0, 0.05);
    }
}
