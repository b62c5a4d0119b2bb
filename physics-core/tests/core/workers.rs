use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Barrier, Mutex};

use physics_core::Simd;
use physics_core::internal::Executor;

#[test]
fn every_item_is_visited_once_on_any_number_of_threads() {
    for (threads, count) in [(1, 100), (2, 0), (2, 1), (2, 1001), (5, 37)] {
        let mut items = vec![0; count];
        Executor::new(threads.into(), Simd::default()).unwrap().run(threads, |workers| {
            for _ in 0..50 {
                workers.for_slices(&mut items, 4, |first, part| (first..).zip(part).for_each(|(at, item)| *item += at));
            }
        });
        assert!(items.iter().enumerate().all(|(at, &item)| item == 50 * at));
    }
}

#[test]
fn a_panic_reaches_the_caller_and_leaves_the_pool_usable() {
    let executor = Executor::new(2.into(), Simd::default()).unwrap();
    let fails = || executor.run(2, |workers| workers.for_ranges(64, 1, |range| assert!(!range.contains(&63))));
    assert!(catch_unwind(AssertUnwindSafe(fails)).is_err());
    let mut items = [0; 64];
    executor.run(2, |workers| workers.for_slices(&mut items, 1, |_, part| part.fill(1)));
    assert_eq!(items, [1; 64]);
}

/// The pool's threads cannot go on until the runs have returned, so a run that waited for a helper would never end.
#[test]
fn a_run_never_waits_for_a_pool_that_is_blocked() {
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap());
    let shared = Arc::new((Barrier::new(4), Mutex::new(())));
    let held = shared.1.lock().unwrap();
    for shared in [(); 3].map(|()| shared.clone()) {
        pool.spawn(move || {
            shared.0.wait();
            drop(shared.1.lock());
        });
    }
    shared.0.wait();
    let (executor, mut items) = (Executor::new(pool.into(), Simd::default()).unwrap(), [0; 64]);
    let mut count = || {
        executor.run(3, |workers| {
            workers.for_slices(&mut items, 1, |_, part| part.iter_mut().for_each(|item| *item += 1));
            workers.count()
        })
    };
    let counts = Vec::from_iter((0..20_000).map(|_| count()));
    assert_eq!(counts.last(), Some(&1), "helpers pile up in the queue");
    drop(held);
    while count() != counts[0] {
        std::thread::yield_now();
    }
    assert!(items[0] > 20_000 && items == [items[0]; 64]);
}

#[test]
fn a_caller_inside_the_pool_may_use_it_between_stages() {
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    let executor = Executor::new(pool.clone().into(), Simd::default()).unwrap();
    // Both threads are in a run, so each is the only one that can take up its own helper.
    let barrier = Barrier::new(2);
    let sums = pool.broadcast(|_| {
        barrier.wait();
        let mut items = [0; 64];
        executor.run(2, |workers| {
            rayon::yield_local();
            workers.for_slices(&mut items, 1, |_, part| part.fill(1));
        });
        barrier.wait();
        items.iter().sum::<u32>()
    });
    assert_eq!(sums, [64; 2]);
}
