//! The native part of the Python package. The classes that users see are in `python/physics`, and wrap these.
//!
//! Descriptions cross as JSON with a scene's keys, so the engine checks them and words the errors. State crosses as flat
//! arrays, which the wrappers give their shapes.

mod batch;
mod joint_space;
mod model;
mod queries;
mod robot;
mod world;

use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::create_exception!(physics, PhysicsError, PyValueError, "The engine has refused something. The message names it.");

fn refusal(error: impl ToString) -> PyErr {
    PhysicsError::new_err(error.to_string())
}

/// Turns the engine's errors into Python's.
trait Raise<T> {
    fn raise(self) -> PyResult<T>;
}

impl<T, E: std::error::Error> Raise<T> for Result<T, E> {
    fn raise(self) -> PyResult<T> {
        self.map_err(refusal)
    }
}

/// Has `take` do `steps` steps without the GIL, in runs between which a signal such as Ctrl-C can stop it.
#[expect(clippy::disallowed_methods, reason = "the clock says when to look for signals, and changes no step")]
fn step_freely(py: Python<'_>, mut steps: u64, mut take: impl FnMut(u64) -> PyResult<()> + Send) -> PyResult<()> {
    /// A run grows until it takes this long.
    const PATIENCE: Duration = Duration::from_millis(20);
    let mut run = 8;
    while steps > 0 {
        let (count, start) = (run.min(steps), Instant::now());
        py.detach(|| take(count))?;
        (steps, run) = (steps - count, if start.elapsed() < PATIENCE { 2 * run } else { run.div_ceil(2) });
        py.check_signals()?;
    }
    Ok(())
}

/// With none, a batch works on the thread that calls it.
fn pool(threads: usize) -> PyResult<Option<rayon::ThreadPool>> {
    (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build()).transpose().raise()
}

#[pyfunction]
fn solver_names() -> Vec<String> {
    physics_world::solver_names()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    physics_avbd::register();
    module.add("PhysicsError", module.py().get_type::<PhysicsError>())?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(solver_names, module)?)?;
    module.add_class::<model::Model>()?;
    module.add_class::<world::World>()?;
    module.add_class::<world::Film>()?;
    module.add_class::<joint_space::JointSpaceBatch>()?;
    module.add_class::<batch::Batch>()
}
