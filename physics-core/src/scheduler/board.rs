//! Where one thread posts stages and the others help with them.
//!
//! A stage ends when its pieces are done, never when all threads have arrived. So the poster can finish
//! alone, and a helper that starts late or is descheduled between pieces holds nobody up.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::Padded;
use super::sync::{AtomicBool, AtomicU64, AtomicUsize, Mutex, UnsafeCell, spin_loop, yield_now};

/// Takes the index of the thread and that of the piece.
type Job<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// How often a waiting thread spins before it starts to yield its core.
const SPINS: u32 = 2000;

#[derive(Default)]
pub(super) struct Board {
    /// The unclaimed pieces: the first in the low half, one past the last in the high half. The poster takes
    /// from the front and helpers from the back, so that data tends to stay with the core that last had it.
    open: Padded<AtomicU64>,
    unfinished: Padded<AtomicUsize>,
    job: UnsafeCell<Option<&'static Job<'static>>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    panicked: AtomicBool,
    closed: AtomicBool,
}

// SAFETY: `job` is written only while no piece is open or unfinished, and read only by a thread that holds an
// unfinished piece. The stores and claims of `open`, and the counts of `unfinished`, order the two.
unsafe impl Sync for Board {}

impl Board {
    /// Runs `job` for each piece and returns when all are done. Only one thread may ever call this.
    pub(super) fn run(&self, pieces: usize, job: &Job<'_>) {
        // SAFETY: no stage is running, since jobs cannot reach the `Workers` that post. The borrow is only
        // stretched until every piece is finished, which this function waits for: `work` never unwinds.
        self.job
            .with_mut(|place| unsafe { *place = Some(std::mem::transmute::<&Job<'_>, &'static Job<'static>>(job)) });
        self.unfinished.0.store(pieces, Relaxed);
        self.open.0.store((pieces as u64) << 32, Release);
        self.work(0);
        wait_until(|| self.unfinished.0.load(Acquire) == 0);
        if self.panicked.load(Relaxed) {
            let payload = self.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
            if let Some(payload) = payload {
                resume_unwind(payload);
            }
        }
    }

    /// Helps with every stage until the board is closed.
    pub(super) fn help(&self, thread: usize) {
        while !self.closed.load(Relaxed) {
            self.work(thread);
            wait_until(|| self.closed.load(Relaxed) || unclaimed(self.open.0.load(Relaxed)));
        }
    }

    pub(super) fn close(&self) {
        self.closed.store(true, Relaxed);
    }

    fn work(&self, thread: usize) {
        let mut finished = 0;
        while let Some(piece) = self.claim(thread == 0) {
            // SAFETY: this thread holds an unfinished piece, so the stage's job is posted and alive.
            let job = self.job.with(|job| unsafe { *job });
            if let Some(Err(payload)) = job.map(|job| catch_unwind(AssertUnwindSafe(|| job(thread, piece)))) {
                *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
                self.panicked.store(true, Relaxed);
            }
            finished += 1;
        }
        if finished > 0 {
            self.unfinished.0.fetch_sub(finished, AcqRel);
        }
    }

    fn claim(&self, from_front: bool) -> Option<usize> {
        let take = |open: u64| unclaimed(open).then(|| if from_front { open + 1 } else { open - (1 << 32) });
        let open = self.open.0.fetch_update(Acquire, Relaxed, take).ok()?;
        Some(if from_front { open as u32 as usize } else { (open >> 32) as usize - 1 })
    }
}

fn unclaimed(open: u64) -> bool {
    (open as u32) < (open >> 32) as u32
}

fn wait_until(done: impl Fn() -> bool) {
    let mut spins = 0;
    while !done() {
        if spins < SPINS {
            spins += 1;
            spin_loop();
        } else {
            yield_now();
        }
    }
}
