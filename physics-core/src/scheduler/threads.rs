//! Which threads a step runs on.

use std::marker::PhantomData;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Board, Workers};
use crate::check::Check;
use crate::{Error, Result, Simd};

const MOST_THREADS: usize = 1024;
/// How many runs' helpers may wait in a busy pool's queue. Later runs ask for none, so the queue stays short.
const MOST_QUEUED_RUNS: usize = 16;

/// Where a step finds its threads. The results have the same bits whichever is chosen.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Threads {
    /// The rayon pool that the caller is in, or else rayon's global one.
    #[default]
    Ambient,
    /// This many, counting the caller. 1 starts no thread, and more start a private pool.
    Count(usize),
    /// The given pool.
    Pool(Arc<ThreadPool>),
}

impl From<usize> for Threads {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl From<Arc<ThreadPool>> for Threads {
    fn from(pool: Arc<ThreadPool>) -> Self {
        Self::Pool(pool)
    }
}

/// Threads and lanes, ready to run steps.
#[derive(Clone, Debug)]
pub struct Executor {
    pool: Option<Arc<ThreadPool>>,
    /// Unknown for the ambient pool, until a step is called.
    count: Option<usize>,
    cores: usize,
    /// The helpers that have been asked for and have not started.
    queued: Arc<AtomicUsize>,
    simd: Simd,
}

impl Executor {
    /// Starts a private pool if `threads` asks for one.
    pub fn new(threads: Threads, simd: Simd) -> Result<Self> {
        let (count, pool) = match threads {
            Threads::Ambient => (None, None),
            Threads::Pool(pool) => (Some(pool.current_num_threads()), Some(pool)),
            Threads::Count(1) => (Some(1), None),
            Threads::Count(count) => {
                Check("world").that((1..=MOST_THREADS).contains(&count), "threads", count, "from 1 to 1024")?;
                let pool = ThreadPoolBuilder::new().num_threads(count - 1).build();
                let refusal = |error| Error::invalid("world", "threads", count, format!("fewer ({error})"));
                (Some(count), Some(Arc::new(pool.map_err(refusal)?)))
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Self { pool, count, cores, queued: Arc::default(), simd: simd.available() })
    }

    /// The calling thread alone, with the widest lanes.
    pub fn solo() -> Self {
        Self { pool: None, count: Some(1), cores: 1, queued: Arc::default(), simd: Simd::default().available() }
    }

    /// How many threads a step may use.
    pub fn threads(&self) -> usize {
        self.count.unwrap_or_else(rayon::current_num_threads)
    }

    /// The lanes in use.
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Runs `work` on the calling thread, with helpers so that there are up to `wanted` threads in all.
    pub fn run<R>(&self, wanted: usize, work: impl FnOnce(&Workers<'_>) -> R) -> R {
        // Helpers spin, so one without a core of its own only gets in the way.
        let count = if wanted > 1 { wanted.min(self.threads()).min(self.cores) } else { 1 };
        if count == 1 || self.queued.load(Relaxed) >= MOST_QUEUED_RUNS * self.cores {
            return work(&Workers::solo(self.simd));
        }
        let board = Closing(Arc::new(Board::new(count)));
        (1..count).for_each(|thread| self.spawn_helper(board.0.clone(), thread));
        work(&Workers { board: Some(&board.0), count, simd: self.simd, not_shared: PhantomData })
    }

    /// The helper shares the board and is never joined. One that starts after the work is done finds the board closed.
    fn spawn_helper(&self, board: Arc<Board>, index: usize) {
        let (queued, poster) = (self.queued.clone(), thread::current().id());
        queued.fetch_add(1, Relaxed);
        let help = move || {
            queued.fetch_sub(1, Relaxed);
            // A poster that waits in rayon between stages may be handed its own helper, which would wait for it.
            if thread::current().id() != poster {
                board.help(index);
            }
        };
        match &self.pool {
            Some(pool) => pool.spawn(help),
            None => rayon::spawn(help),
        }
    }
}

/// Sends the helpers home even if the work panics.
struct Closing(Arc<Board>);

impl Drop for Closing {
    fn drop(&mut self) {
        self.0.close();
    }
}
