//! How long the threads take to meet. Cores on different dies take several times as long as those that share a cache, and
//! the system may move a thread at any time. So it is measured.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::sync::spin_loop;
use super::{Padded, Workers};
use crate::portable::Stopwatch;

/// Helpers that take longer than this have no core at present, and are not waited for.
const PATIENCE: Duration = Duration::from_micros(4);
/// An interrupt can only add time, so the shortest of this many meetings counts.
const TRIES: usize = 3;

impl Workers<'_> {
    /// The time of a stage in which most of the threads take part, with nothing to do. No result may depend on it.
    #[doc(hidden)]
    pub fn time_meeting(&self) -> Duration {
        let count = self.count;
        let meet = |_| {
            let (start, arrived) = (Stopwatch::start(), Padded(AtomicUsize::new(0)));
            self.for_pieces(count, count, &|thread, _| {
                arrived.0.fetch_add(1, Relaxed);
                // The caller would take the others' pieces before they had seen them.
                while thread == 0 && arrived.0.load(Relaxed) <= count / 2 && start.elapsed() < PATIENCE {
                    spin_loop();
                }
            });
            start.elapsed()
        };
        (0..TRIES).map(meet).min().unwrap_or_default()
    }
}
