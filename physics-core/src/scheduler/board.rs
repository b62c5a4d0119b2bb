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

pub(super) struct Board {
    /// Each thread's unclaimed pieces: the first in the low half, one past the last in the high half. A thread gets
    /// the same share of every stage, so that data stays with its core. Only then does it take from the others' ends.
    open: Vec<Padded<AtomicU64>>,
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
    pub(super) fn new(threads: usize) -> Self {
        let (unfinished, job, panic, panicked, closed) = Default::default();
        Self { open: (0..threads).map(|_| Padded::default()).collect(), unfinished, job, panic, panicked, closed }
    }

    /// Runs `job` for each piece and returns when all are done. Only one thread may ever call this.
    pub(super) fn run(&self, pieces: usize, job: &Job<'_>) {
        // SAFETY: no stage is running, since jobs cannot reach the `Workers` that post. The borrow is only
        // stretched until every piece is finished, which this function waits for: `work` never unwinds.
        self.job
            .with_mut(|place| unsafe { *place = Some(std::mem::transmute::<&Job<'_>, &'static Job<'static>>(job)) });
        self.unfinished.0.store(pieces, Relaxed);
        let start = |thread: usize| (pieces * thread).div_ceil(self.open.len()) as u64;
        for (thread, open) in self.open.iter().enumerate().rev() {
            open.0.store(start(thread + 1) << 32 | start(thread), Release);
        }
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
            wait_until(|| self.closed.load(Relaxed) || unclaimed(self.open[thread].0.load(Relaxed)));
        }
    }

    pub(super) fn close(&self) {
        self.closed.store(true, Relaxed);
    }

    fn work(&self, thread: usize) {
        (thread..self.open.len()).chain(0..thread).for_each(|owner| self.work_off(owner, thread));
    }

    fn work_off(&self, owner: usize, thread: usize) {
        let mut finished = 0;
        while let Some(piece) = self.claim(owner, owner == thread) {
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

    fn claim(&self, owner: usize, from_front: bool) -> Option<usize> {
        let take = |open: u64| unclaimed(open).then(|| if from_front { open + 1 } else { open - (1 << 32) });
        let open = self.open[owner].0.fetch_update(Acquire, Relaxed, take).ok()?;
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
