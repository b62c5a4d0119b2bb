//! Copies of a model that are solved in joint space. It has the methods of [`Batch`](crate::batch::Batch).

use numpy::{IntoPyArray, PyReadonlyArray1};
use physics_articulation::{Batch, BatchConfig};
use physics_world::{List, ListCheck};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;

use crate::world::Array;
use crate::{Raise, pool, robot, step_freely};

/// A thread is worth waking for so many worlds.
const SHARE: usize = 16;

#[pyclass(module = "physics._native")]
pub struct JointSpaceBatch {
    batch: Batch,
    pool: Option<rayon::ThreadPool>,
}

impl JointSpaceBatch {
    fn with(batch: Batch, threads: usize) -> PyResult<Self> {
        Ok(Self { pool: pool(threads.min(batch.len().div_ceil(SHARE)))?, batch })
    }

    /// Pairs each of some worlds with its row.
    fn rows<'a>(&self, list: List, worlds: impl Iterator<Item = usize>, values: &'a [f64]) -> Vec<(usize, &'a [f64])> {
        let (width, mut rest) = (list.len(self.batch.model()), values);
        worlds.map(|world| (world, rest.split_off(..width).unwrap_or_default())).collect()
    }
}

#[pymethods]
impl JointSpaceBatch {
    /// `effort` has the substeps, the iterations and the tolerance.
    #[new]
    fn new(
        py: Python<'_>,
        model: &crate::model::Model,
        count: usize,
        time_step: f64,
        gravity: [f32; 3],
        effort: (Option<u32>, Option<u32>, Option<f32>),
        threads: usize,
    ) -> PyResult<Self> {
        let config = BatchConfig::default().time_step(time_step).gravity(gravity);
        let config = effort.0.map_or(config, |substeps| config.substeps(substeps));
        let config = effort.1.map_or(config, |iterations| config.iterations(iterations));
        let config = effort.2.map_or(config, |tolerance| config.tolerance(tolerance));
        py.detach(|| Self::with(Batch::new(model.0.model().clone(), count, config).raise()?, threads))
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8], threads: usize) -> PyResult<Self> {
        Self::with(Batch::from_bytes(bytes).raise()?, threads)
    }

    /// The first argument of `from_bytes`.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        Ok((PyBytes::new(py, &self.batch.to_bytes().raise()?),))
    }

    fn step(&mut self, py: Python<'_>, controls: Option<PyReadonlyArray1<'_, f64>>, steps: u64) -> PyResult<()> {
        if let Some(controls) = controls {
            for (world, row) in self.rows(List::Controls, 0..self.batch.len(), controls.as_slice()?) {
                self.batch.set(world, List::Controls, row).raise()?;
            }
        }
        step_freely(py, steps, |count| {
            match &self.pool {
                Some(pool) => pool.install(|| self.batch.step_in_parallel(count)),
                None => self.batch.step(count),
            }
            Ok(())
        })
    }

    fn read<'py>(&self, py: Python<'py>, what: &str) -> PyResult<Array<'py>> {
        let (batch, read) = (&self.batch, robot::reader(what)?);
        let rows_of = |worlds: std::ops::Range<usize>| {
            let mut rows = Vec::new();
            worlds.filter_map(|world| batch.world(world).ok()).for_each(|world| read(&world, &mut rows));
            rows
        };
        // A list that is only copied takes less time than waking a thread.
        let rows = py.detach(|| match self.pool.as_ref().filter(|_| robot::list(what).is_err() && what != "failed") {
            Some(pool) => pool.install(|| {
                let firsts = (0..batch.len()).into_par_iter().step_by(SHARE);
                firsts.map(|first| rows_of(first..batch.len().min(first + SHARE))).collect::<Vec<_>>().concat()
            }),
            None => rows_of(0..batch.len()),
        });
        Ok(rows.into_pyarray(py))
    }

    /// `values` has a row for each of the `chosen` worlds. A `trial` only refuses what would be refused.
    fn write(
        &mut self,
        what: &str,
        chosen: Vec<usize>,
        values: PyReadonlyArray1<'_, f64>,
        trial: bool,
    ) -> PyResult<()> {
        let list = robot::list(what)?;
        for (world, row) in self.rows(list, chosen.into_iter(), values.as_slice()?) {
            if trial {
                ListCheck(format_args!("world {world}"), self.batch.model()).list(list, row).raise()?;
            } else {
                self.batch.set(world, list, row).raise()?;
            }
        }
        Ok(())
    }

    fn reset(&mut self, chosen: Vec<usize>, keyframe: Option<&str>) -> PyResult<()> {
        let reset = |world| match keyframe {
            Some(keyframe) => self.batch.reset_to(world, keyframe),
            None => self.batch.reset(world),
        };
        chosen.into_iter().try_for_each(reset).raise()
    }
}
