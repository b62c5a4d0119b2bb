//! One number that any change of the results, or any dependence on lanes or threads, shows up in.

use super::*;

/// It changes whenever the physics or the stored state does. The failure gives the new one.
const STATE_HASH: u64 = 0xb98c_b3b8_c2bc_37f5;

#[test]
fn a_mixed_scene_has_one_hash_at_every_lane_width_and_thread_count() {
    for simd in [Simd::Baseline, Simd::Avx2, Simd::Avx512] {
        for threads in [1, 2, 8] {
            let mut world = yard(config("pgs").simd(simd).threads(threads), "pgs", 20).into_world();
            // Enough work for a step to use its threads.
            let place = |i: u32| [20.0 + f64::from(i % 20), 0.5 + f64::from(i / 400), f64::from(i / 20 % 20)];
            world.add_bodies((0..500).map(|i| if i % 3 == 0 { ball(place(i)) } else { cube(place(i)) })).unwrap();
            for solver in EVERY {
                world.set_solver(SolverConfig::named(solver)).unwrap();
                run(&mut world, 3.0 * STEP);
            }
            let hash = world.state_hash();
            assert!(hash == STATE_HASH, "the hash is {hash:#018x} with {} lanes on {threads} threads", world.simd());
        }
    }
}
