//! Which threads a step runs on.

use std::marker::PhantomData;
use std::num::NonZero;
use std::sync::Arc;

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

use super::{Board, Workers};
use crate::check::Check;
use crate::{Error, Result, Simd};

const MOST_THREADS: usize = 1024;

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
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Self { pool, count, cores, simd: simd.available() })
    }

    /// The calling thread alone, with the widest lanes.
    pub fn solo() -> Self {
        Self { pool: None, count: Some(1), cores: 1, simd: Simd::default().available() }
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
        if count == 1 {
            return work(&Workers::solo(self.simd));
        }
        let board = Board::new(count);
        let workers = Workers { board: Some(&board), count, simd: self.simd, not_shared: PhantomData };
        match &self.pool {
            Some(pool) => pool.in_place_scope(|scope| lead(scope, &board, &workers, work)),
            None => rayon::in_place_scope(|scope| lead(scope, &board, &workers, work)),
        }
    }
}

fn lead<'s, R>(scope: &Scope<'s>, board: &'s Board, workers: &Workers<'_>, work: impl FnOnce(&Workers<'_>) -> R) -> R {
    /// Sends the helpers home even if `work` panics.
    struct Closing<'a>(&'a Board);

    impl Drop for Closing<'_> {
        fn drop(&mut self) {
            self.0.close();
        }
    }

    let _closing = Closing(board);
    for thread in 1..workers.count {
        scope.spawn(move |_| board.help(thread));
    }
    work(workers)
}
