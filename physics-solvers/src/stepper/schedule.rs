//! Which threads solve which batches. Nothing here changes a result.
//!
//! The largest batches are shared by all threads, one after another. The rest go one to a thread, the longest first, with no
//! waiting between stages.

use physics_core::Workers;

use super::batches::Batch;
use super::survey::Island;

/// A batch is not cut for the threads' sake under this much work, since it would leave its lanes empty.
const LEAST_WORK: u32 = 128;
/// Threads that share a batch meet after each colour, and pass its bodies to and fro. For each µs that one meeting takes, all
/// that takes as long as solving this many bodies and constraints.
const MEETINGS: f32 = 3000.0;
/// A meeting of cores that share a cache, in µs.
const SHORTEST_MEETING: f32 = 0.3;
/// The share of a batch's solve that is serial.
const SERIAL: f32 = 0.04;

/// What an island should cost to solve, in contacts.
pub fn work_of(island: &Island) -> u32 {
    let level = island.effort.level.saturating_sub(island.slicing);
    let work = island.work[usize::from(island.effort.mode)].saturating_add(island.bodies / 2);
    work.saturating_mul(1 << level) >> u8::from(island.is_sparing)
}

/// The work at which a batch takes no more islands, so that there is one for each thread.
pub fn most_work(islands: &[Island], threads: usize) -> u32 {
    if threads == 1 {
        return u32::MAX;
    }
    let whole = islands.iter().filter(|island| !island.done).map(work_of).fold(0, u32::saturating_add);
    (whole / threads as u32).max(LEAST_WORK)
}

/// Puts the batches in the order in which they are to be solved, and returns how many of the first are to be shared.
pub fn plan(batches: &mut [Batch], islands: &mut [Island], workers: &Workers<'_>) -> usize {
    if workers.count() == 1 {
        return 0;
    }
    batches.sort_unstable_by_key(|batch| (!batch.work, batch.islands[0]));
    for (number, batch) in (0..).zip(&*batches) {
        batch.islands.iter().for_each(|&island| islands[island as usize].batch = number);
    }
    let (sizes, threads) =
        (batches.iter().map(|batch| [batch.work as f32, batch.size() as f32]), workers.count() as f32);
    match count_shared(sizes.clone(), threads, SHORTEST_MEETING) {
        0 => 0,
        _ => count_shared(sizes, threads, (workers.time_meeting().as_secs_f32() * 1e6).max(SHORTEST_MEETING)),
    }
}

/// How many of the batches, each given by its work and its size, end the solve soonest if they are shared.
/// The threads take `meeting` µs to meet.
fn count_shared(batches: impl Iterator<Item = [f32; 2]> + Clone, threads: f32, meeting: f32) -> usize {
    let (mut shared, mut left) = (0.0, batches.clone().map(|[work, _]| work).sum::<f32>());
    let mut best = (f32::MAX, 0);
    for (count, [work, size]) in batches.chain([[0.0, 1.0]]).enumerate() {
        let time = shared + work.max(left / threads);
        best = if time < best.0 { (time, count) } else { best };
        (shared, left) = (shared + work * (1.0 / threads + MEETINGS * meeting / size + SERIAL), left - work);
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::count_shared;

    #[test]
    fn shares_only_what_would_leave_threads_idle() {
        let count = |sizes: &[f32], threads| count_shared(sizes.iter().map(|&size| [size; 2]), threads, 0.3);
        assert_eq!(count(&[20_000.0, 500.0, 500.0], 2.0), 1);
        assert_eq!(count(&[1500.0], 2.0), 0);
        assert_eq!(count(&[20_000.0; 2], 2.0), 0);
        assert_eq!(count(&[20_000.0; 2], 16.0), 2);
        assert_eq!(count(&[5000.0; 12], 16.0), 0);
    }

    #[test]
    fn threads_that_are_far_apart_share_only_larger_batches() {
        let count = |size: f32, meeting| count_shared([[size; 2]].into_iter(), 2.0, meeting);
        assert_eq!([count(5000.0, 0.3), count(5000.0, 1.2), count(20_000.0, 1.2)], [1, 0, 1]);
    }
}
