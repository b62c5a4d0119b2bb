//! What a world is made with.

use physics_core::{IntoVector, Simd, SleepConfig, Threads, Vector};
use physics_solvers::SolverConfig;
use physics_solvers::internal::Settings;

/// The settings of a new [`World`](crate::World). All but the threads and the lanes can be changed later.
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldConfig {
    pub(crate) gravity: Vector,
    pub(crate) sleep: SleepConfig,
    pub(crate) allowed_penetration: f32,
    pub(crate) bounce_threshold: f32,
    pub(crate) solver: SolverConfig,
    pub(crate) threads: Threads,
    pub(crate) simd: Simd,
}

impl Default for WorldConfig {
    fn default() -> Self {
        let Settings { gravity, sleep, allowed_penetration, bounce_threshold } = Settings::default();
        Self {
            gravity,
            sleep,
            allowed_penetration,
            bounce_threshold,
            solver: SolverConfig::default(),
            threads: Threads::default(),
            simd: Simd::default(),
        }
    }
}

impl WorldConfig {
    /// In m/s². The default is 9.81 along −y.
    pub fn gravity(self, gravity: impl IntoVector) -> Self {
        Self { gravity: gravity.into_vector(), ..self }
    }

    /// When islands fall asleep: a [`SleepConfig`], or just `true` or `false`.
    pub fn sleep(self, sleep: impl Into<SleepConfig>) -> Self {
        Self { sleep: sleep.into(), ..self }
    }

    /// How far shapes may overlap before they are pushed apart, in m. The default is 0.
    pub fn allowed_penetration(self, allowed_penetration: f32) -> Self {
        Self { allowed_penetration, ..self }
    }

    /// The slowest impact that bounces, in m/s. The default is 0.4.
    pub fn bounce_threshold(self, bounce_threshold: f32) -> Self {
        Self { bounce_threshold, ..self }
    }

    /// The solver and its settings. The default is `pgs`, so a build without that feature must name another.
    pub fn solver(self, solver: SolverConfig) -> Self {
        Self { solver, ..self }
    }

    /// A number of threads, or a rayon pool. The default is the pool that the caller is in.
    pub fn threads(self, threads: impl Into<Threads>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// The widest lanes to use. The default is the widest that the processor has.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }
}
