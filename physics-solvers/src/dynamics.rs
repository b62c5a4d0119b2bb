//! Stepping bodies, joints and soft bodies with no world.

use physics_constraints::ConstraintSet;
use physics_constraints::Lent;
use physics_constraints::batch::StepContext;
use physics_constraints::sparse::Linked;
use physics_core::internal::Check;
use physics_core::{BodySet, Error, IntoVector, Result, Simd, SleepConfig, Vector, Workers};

use crate::stepper::{Constraints, Stepper};
use crate::{SolveStats, SolverConfig};

/// A solver and gravity: all that it takes to step a [`BodySet`] with its joints and soft bodies, on the calling
/// thread. Rigid bodies do not collide with each other, since that takes a world.
///
/// ```
/// use physics_core::{Body, BodySet};
/// use physics_solvers::{Dynamics, SolverConfig};
///
/// let (mut bodies, mut dynamics) = (BodySet::new(), Dynamics::new(SolverConfig::default())?);
/// let stone = bodies.insert(Body::dynamic().mass(1.0))?;
/// for _ in 0..60 {
///     // A joint set and a soft body set would go in the list.
///     dynamics.step(1.0 / 60.0, &mut bodies, &mut [])?;
/// }
/// assert!((bodies.get(stone)?.position().y + 4.905).abs() < 1e-3);
/// # Ok::<(), physics_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Dynamics {
    stepper: Stepper,
    gravity: Vector,
    sleep: SleepConfig,
    time: f64,
}

impl std::fmt::Debug for Dynamics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dynamics")
            .field("solver", self.stepper.config())
            .field("gravity", &self.gravity)
            .finish_non_exhaustive()
    }
}

impl Dynamics {
    /// With the Earth's gravity along −y.
    pub fn new(solver: SolverConfig) -> Result<Self> {
        Ok(Self {
            stepper: Stepper::new(solver)?,
            gravity: Vector::y() * -9.81,
            sleep: SleepConfig::default(),
            time: 0.0,
        })
    }

    /// Sets gravity, in m/s². What sleeps does not notice.
    pub fn gravity(self, gravity: impl IntoVector) -> Result<Self> {
        Ok(Self { gravity: Check("dynamics").vector("gravity", gravity.into_vector())?, ..self })
    }

    /// Sets when islands fall asleep.
    pub fn sleep(self, sleep: impl Into<SleepConfig>) -> Result<Self> {
        let sleep = sleep.into();
        sleep.validate().map(|()| Self { sleep, ..self })
    }

    /// What the solver did in the last step.
    pub fn stats(&self) -> &SolveStats {
        self.stepper.stats()
    }

    /// Carries everything `seconds` forward, under at most one joint set and one soft body set.
    /// A body that runs away is stopped and disabled.
    pub fn step(&mut self, seconds: f32, bodies: &mut BodySet, sets: &mut [&mut dyn ConstraintSet]) -> Result<()> {
        Check("step").that((1e-7..=1e3).contains(&seconds), "length", seconds, "from 1e-7 to 1000 s")?;
        for kind in sets.iter().map(|set| set.kind()) {
            let count = sets.iter().filter(|set| set.kind() == kind).count();
            if count > 1 {
                return Err(Error::invalid("step", format_args!("the number of {kind}"), count, "at most 1"));
            }
        }
        let around = StepContext {
            gravity: self.gravity,
            fields: &[],
            time: self.time,
            step: seconds,
            bounce_threshold: 0.0,
            stiffness_scale: 1.0,
        };
        let workers = &Workers::solo(Simd::default());
        bodies.aim_kinematic(seconds);
        sets.iter_mut().for_each(|set| set.begin(bodies, &around, workers));
        loop {
            let changes = bodies.changes().len();
            sets.iter_mut().for_each(|set| set.follow(bodies, &around, workers));
            if bodies.changes().len() == changes {
                break;
            }
        }
        bodies.clear_changes();

        let mut lent = Lent::default();
        sets.iter_mut().for_each(|set| set.lend(bodies, &mut lent));
        let Lent { joints: Linked { joint_constraints, links: joints, sparse, sparse_links }, groups } = lent;
        let mut constraints =
            Constraints { contacts: &mut [], patches: &[], joint_constraints, joints, sparse, sparse_links, groups };
        bodies.refresh_lists();
        self.stepper.form_islands(bodies, &constraints);
        self.stepper.solve(bodies, &mut constraints, around, &self.sleep, workers)?;

        self.stepper.put_to_sleep(bodies);
        for &body in self.stepper.runaways() {
            bodies.set_motion(body, Vector::zeros(), Vector::zeros());
            bodies.set_enabled(body, false);
        }
        sets.iter_mut().for_each(|set| set.end(bodies));
        self.time += f64::from(seconds);
        Ok(())
    }
}
