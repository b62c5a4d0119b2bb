use std::panic::{AssertUnwindSafe, catch_unwind};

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
