//! What steps cost, and that their results depend on nothing but the world.

use crate::rigid::*;

#[test]
fn the_bits_are_the_same_on_any_threads_and_lanes_and_in_a_clone() {
    for solver in EVERY {
        // Large enough for several threads, and so brief that the slowest solver stays quick.
        let hashes = [(1, Simd::Baseline), (2, Simd::Avx2), (5, Simd::Avx512)].map(|(threads, simd)| {
            let (mut world, _) = with_floor(config(solver).threads(threads).simd(simd));
            heap(&mut world, 500);
            run(&mut world, 0.4);
            let mut clone = world.clone();
            assert_eq!(run(&mut world, 0.2), run(&mut clone, 0.2));
            assert_eq!(world.state_hash(), clone.state_hash());
            world.state_hash()
        });
        assert_eq!(hashes, [hashes[0]; 3], "{solver}");
    }
}

#[test]
fn one_large_island_has_the_same_bits_on_several_threads() {
    for solver in RIGID {
        let hashes = [1, 3].map(|threads| {
            let (mut world, _) = with_floor(config(solver).threads(threads));
            pyramid(&mut world, 68);
            run(&mut world, 0.1);
            world.state_hash()
        });
        assert_eq!(hashes[0], hashes[1], "{solver}");
    }
}

#[test]
fn worlds_that_step_together_end_as_they_would_alone() {
    let mut worlds: Vec<World> = (0..7).map(|i| with_floor(config(EVERY[i % 4]).threads(2)).0).collect();
    worlds.iter_mut().zip(10..).for_each(|(world, count)| drop(heap(world, count)));
    let mut alone = worlds.clone();
    for _ in 0..30 {
        assert!(World::step_all(&mut worlds, STEP).iter().all(Result::is_ok));
    }
    for (world, alone) in worlds.iter().zip(&mut alone) {
        run(alone, 0.5);
        assert_eq!(world.state_hash(), alone.state_hash());
    }
}

#[test]
fn a_steady_step_allocates_nothing() {
    for solver in EVERY {
        let (mut world, floor) = with_floor(config(solver).sleep(false));
        heap(&mut world, 40);
        let bob = world.add_body(ball([-9.0, 5.0, 0.0])).unwrap();
        world.add_joint(Hinge::new([-7.0, 5.0, 0.0], [0.0, 0.0, 1.0]).between(floor, bob)).unwrap();
        run(&mut world, 4.0);
        let counted = allocation_counter::measure(|| (0..30).for_each(|_| world.step(STEP).unwrap()));
        assert_eq!(counted.count_total, 0, "{solver}: {counted:?}");
    }
}

#[test]
fn a_pyramid_takes_under_two_kilobytes_a_body() {
    let (mut world, _) = with_floor(config("pgs").sleep(false));
    let counted = allocation_counter::measure(|| {
        let place = |i: u32, row: u32, x: u32| {
            [f64::from(i % 14 * 12 + x) + f64::from(row) / 2.0, f64::from(row) + 0.5, f64::from(i / 14 * 3)]
        };
        let places = (0..196).flat_map(|i| (0..10).flat_map(move |row| (0..10 - row).map(move |x| place(i, row, x))));
        world.add_bodies(places.map(cube)).unwrap();
        run(&mut world, 0.1);
    });
    let each = counted.bytes_current / world.body_count() as i64;
    assert!(each < 2000, "{each} bytes a body");
}

#[test]
fn fixed_and_sleeping_bodies_give_a_step_no_work() {
    let (mut world, _) = with_floor(config("pgs"));
    let places = || (0..900).map(|i| [f64::from(i % 30) * 2.0, 0.5, f64::from(i / 30) * 2.0]);
    world.add_bodies(places().map(cube)).unwrap();
    world.add_bodies(places().map(|[x, _, z]| Body::fixed().at([x, 9.0, z]).collider(Collider::sphere(0.5)))).unwrap();
    run(&mut world, 1.0);
    let stats = world.stats();
    assert_eq!((stats.awake_bodies, stats.pairs, stats.patches, stats.solver.work), (0, 0, 0, 0));
}
