//! The settings of a batch.

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::{IntoVector, Result, Simd, Vector};

/// The settings of a [`Batch`](crate::Batch).
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct BatchConfig {
    pub(crate) time_step: Option<f64>,
    pub(crate) gravity: Option<Vector>,
    pub(crate) substeps: u32,
    pub(crate) iterations: u32,
    pub(crate) tolerance: f32,
    #[keep(derived)]
    pub(crate) simd: Simd,
}

impl Default for BatchConfig {
    fn default() -> Self {
        Self { time_step: None, gravity: None, substeps: 1, iterations: 200, tolerance: 1e-4, simd: Simd::default() }
    }
}

impl BatchConfig {
    /// In s. The default is the model's.
    pub fn time_step(self, seconds: f64) -> Self {
        Self { time_step: Some(seconds), ..self }
    }

    /// In m/s². The default is the model's.
    pub fn gravity(self, gravity: impl IntoVector) -> Self {
        Self { gravity: Some(gravity.into_vector()), ..self }
    }

    /// The least number of parts that a step is cut into. The default is 1. A world takes more while it needs
    /// them, as when a joint would turn by over a quarter of a radian in one.
    pub fn substeps(self, substeps: u32) -> Self {
        Self { substeps, ..self }
    }

    /// The most sweeps over the constraints in one solve. The default is 200.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { iterations, ..self }
    }

    /// A solve ends once a sweep changes no constraint's speed by more than this, in m/s or rad/s. The default is 1e-4.
    pub fn tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// The widest lanes to use. The results have the same bits at every width.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check("joint_space");
        if let Some(step) = self.time_step {
            check.that((1e-6..=1e3).contains(&step), "time_step", step, "from 1e-6 to 1000 s")?;
        }
        check.vector("gravity", self.gravity.unwrap_or_default())?;
        check.that((1..=1000).contains(&self.substeps), "substeps", self.substeps, "from 1 to 1000")?;
        check.that((1..=10_000).contains(&self.iterations), "iterations", self.iterations, "from 1 to 10000")?;
        check.not_negative("tolerance", self.tolerance).map(drop)
    }
}
