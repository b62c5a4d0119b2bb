//! What a simulation has besides its bodies and its sets: a solver, settings and a clock.

use std::sync::Arc;

use physics_constraints::ConstraintSet;
use physics_constraints::batch::StepContext;
use physics_constraints::roles::{Role, SetContext};
use physics_core::internal::{Arena, Check, Executor};
use physics_core::keep::{CloneInPlace, Keep, require};
use physics_core::{
    BodyId, BodySet, Error, FieldId, ForceField, IntoVector, Result, RigidBody, Simd, SleepConfig, Threads, Vector,
};

use crate::step::{Owner, Sets, step};
use crate::stepper::{RUNAWAY, Stepper};
use crate::{SolveStats, SolverConfig, StepStats};

const CHECK: Check<&str> = Check("world");
/// The time in s over which the longest recent step is forgotten, and the longest step that counts as usual.
const STEP_MEMORY: f32 = 0.25;
const LONGEST_USUAL_STEP: f32 = 1.0 / 30.0;

/// A solver and gravity: all that it takes to step a [`BodySet`] under any choice of a contact set, a joint set and
/// a soft body set. A `World` has one, and runs the same step.
///
/// ```
/// use physics_core::{Body, BodySet};
/// use physics_solvers::{Dynamics, SolverConfig};
///
/// let (mut bodies, mut dynamics) = (BodySet::new(), Dynamics::new(SolverConfig::default())?);
/// let stone = bodies.insert(Body::dynamic().mass(1.0))?;
/// for _ in 0..60 {
///     // A contact set, a joint set and a soft body set would go in the list.
///     dynamics.step(1.0 / 60.0, &mut bodies, &mut [])?;
/// }
/// assert!((bodies.get(stone)?.position().y + 4.905).abs() < 1e-3);
/// # Ok::<(), physics_core::Error>(())
/// ```
#[derive(CloneInPlace, Keep)]
pub struct Dynamics {
    pub(crate) stepper: Stepper,
    fields: Arena<FieldId, Arc<dyn ForceField>>,
    /// The fields as the solvers take them.
    #[keep(derived)]
    pub(crate) field_list: Vec<Arc<dyn ForceField>>,
    pub(crate) settings: Settings,
    #[keep(flatten)]
    pub(crate) clock: Clock,
    #[keep(derived = Executor::solo())]
    pub(crate) executor: Executor,
    #[keep(derived)]
    pub(crate) stats: StepStats,
    /// Set while a step runs, so it is found set only after a panic.
    #[keep(derived)]
    pub(crate) interrupted: bool,
}

/// What a user can choose of a step, apart from the solver.
#[derive(Clone, Copy, Debug, Keep)]
pub struct Settings {
    /// In m/s².
    pub gravity: Vector,
    /// When islands fall asleep.
    pub sleep: SleepConfig,
    /// How far shapes may overlap before they are pushed apart, in m.
    pub allowed_penetration: f32,
    /// The slowest impact that bounces, in m/s.
    pub bounce_threshold: f32,
}

impl Default for Settings {
    fn default() -> Self {
        let gravity = Vector::new(0.0, -9.81, 0.0);
        Self { gravity, sleep: SleepConfig::default(), allowed_penetration: 0.0, bounce_threshold: 0.4 }
    }
}

impl Settings {
    fn validate(&self) -> Result<()> {
        self.sleep.validate()?;
        CHECK.vector("gravity", self.gravity)?;
        CHECK.not_negative("allowed_penetration", self.allowed_penetration)?;
        CHECK.not_negative("bounce_threshold", self.bounce_threshold).map(drop)
    }
}

#[derive(Clone, Copy, Debug, Keep)]
pub(crate) struct Clock {
    pub step_count: u64,
    /// In s.
    pub time: f64,
    /// The length of the last step, in s.
    pub last_step: f32,
    /// The length of the longer of the recent steps, in s.
    #[keep(cache)]
    usual_step: f32,
}

impl Clock {
    /// Remembers the length of a step that moved things.
    pub fn note_length(&mut self, step: f32) {
        self.last_step = step;
        self.usual_step = (self.usual_step / (1.0 + step / STEP_MEMORY)).max(step).min(LONGEST_USUAL_STEP);
    }

    /// What the sets and the solver are told of the next step, of `step` s.
    pub fn context<'a>(&self, step: f32, settings: &Settings, fields: &'a [Arc<dyn ForceField>]) -> SetContext<'a> {
        let Settings { gravity, bounce_threshold, allowed_penetration, .. } = *settings;
        // Stiffness rises with the substep rate. If it leapt up for one short step, every sag would throw its load.
        let stiffness_scale = (2.0 * step / self.usual_step.max(step)).min(1.0);
        let around =
            StepContext { gravity, fields, time: self.time, step, whole_step: step, bounce_threshold, stiffness_scale };
        SetContext { around, allowed_penetration, speed_limit: RUNAWAY }
    }
}

impl std::fmt::Debug for Dynamics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dynamics")
            .field("solver", self.stepper.config())
            .field("gravity", &self.settings.gravity)
            .finish_non_exhaustive()
    }
}

impl Dynamics {
    /// With the Earth's gravity along −y, on the calling thread.
    pub fn new(solver: SolverConfig) -> Result<Self> {
        Ok(Self {
            stepper: Stepper::new(solver)?,
            fields: Arena::default(),
            field_list: Vec::new(),
            settings: Settings::default(),
            clock: Clock { step_count: 0, time: 0.0, last_step: 1.0, usual_step: 0.0 },
            executor: Executor::solo(),
            stats: StepStats::default(),
            interrupted: false,
        })
    }

    /// Sets gravity, in m/s². What sleeps does not notice.
    pub fn gravity(mut self, gravity: impl IntoVector) -> Result<Self> {
        self.set_settings(Settings { gravity: gravity.into_vector(), ..self.settings }).map(|()| self)
    }

    /// Sets when islands fall asleep.
    pub fn sleep(mut self, sleep: impl Into<SleepConfig>) -> Result<Self> {
        self.set_settings(Settings { sleep: sleep.into(), ..self.settings }).map(|()| self)
    }

    /// Sets the threads and the widest lanes that a step may use. The results do not depend on either.
    pub fn threads(self, threads: impl Into<Threads>, simd: Simd) -> Result<Self> {
        Ok(Self { executor: Executor::new(threads.into(), simd)?, ..self })
    }

    /// The solver and its settings.
    pub fn solver(&self) -> &SolverConfig {
        self.stepper.config()
    }

    /// Goes on under another solver, which starts from the forces that the last one found.
    pub fn set_solver(&mut self, solver: SolverConfig) -> Result<()> {
        if solver != *self.solver() {
            self.stepper = Stepper::new(solver)?;
        }
        Ok(())
    }

    /// Adds a force field, and wakes every body.
    pub fn add_field(&mut self, field: impl ForceField, bodies: &mut BodySet) -> Result<FieldId> {
        field.validate()?;
        let id = self.fields.insert(Arc::new(field));
        self.list_fields();
        bodies.wake_all();
        Ok(id)
    }

    /// Removes a force field, and wakes every body.
    pub fn remove_field(&mut self, id: FieldId, bodies: &mut BodySet) -> Result<()> {
        self.fields.remove(id)?;
        self.list_fields();
        bodies.wake_all();
        Ok(())
    }

    /// Every force field. One can be cast to `&dyn Any` to reach its own type.
    pub fn fields(&self) -> impl Iterator<Item = (FieldId, &dyn ForceField)> {
        self.fields.iter().map(|(id, field)| (id, &**field))
    }

    /// How many steps have been taken.
    pub fn step_count(&self) -> u64 {
        self.clock.step_count
    }

    /// The sum of their lengths, in s.
    pub fn time(&self) -> f64 {
        self.clock.time
    }

    /// What the solver did in the last step.
    pub fn stats(&self) -> &SolveStats {
        &self.stats.solver
    }

    /// What the whole of the last step did, and how long each stage took.
    pub fn step_stats(&self) -> &StepStats {
        &self.stats
    }

    /// Carries everything `seconds` forward, under at most one contact set, one joint set and one soft body set, in
    /// any order. A body that runs away is stopped and disabled.
    ///
    /// If the solver refuses the scene, that is the error, and nothing has moved. A panic in a filter, a joint, a
    /// field or a solver reaches the caller, and every later step is refused.
    pub fn step(&mut self, seconds: f32, bodies: &mut BodySet, sets: &mut [&mut dyn ConstraintSet]) -> Result<()> {
        let (mut contacts, mut joints, mut soft) = (None, None, None);
        for set in sets {
            let repeated = match set.role() {
                Role::Contacts(set) => contacts.replace(set).map(|_| "the number of contact sets"),
                Role::Joints(set) => joints.replace(set).map(|_| "the number of joint sets"),
                Role::SoftBodies(set) => soft.replace(set).map(|_| "the number of soft body sets"),
            };
            repeated.map_or(Ok(()), |what| Err(Error::invalid("step", what, 2, "at most 1")))?;
        }
        let absent = &mut ((), (), ());
        let mut sets = Sets {
            dynamics: self,
            bodies,
            contacts: contacts.map_or(&mut absent.0, |set| set),
            joints: joints.map_or(&mut absent.1, |set| set),
            soft: soft.map_or(&mut absent.2, |set| set),
        };
        step(&mut sets as &mut dyn Owner, seconds, usize::MAX)
    }

    fn list_fields(&mut self) {
        self.field_list = self.fields.iter().map(|(_, field)| field.clone()).collect();
    }
}

#[doc(hidden)]
impl Dynamics {
    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.validate().map(|()| self.settings = settings)
    }

    /// The length of the last step, in s.
    pub fn last_step(&self) -> f32 {
        self.clock.last_step
    }

    pub fn executor(&self) -> &Executor {
        &self.executor
    }

    pub fn set_executor(&mut self, executor: Executor) {
        self.executor = executor;
    }

    /// Whether a step has panicked.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted
    }

    /// Takes the islands in which no body `is_near` out of the running step, and names each of their bodies.
    pub fn freeze(&mut self, bodies: &mut BodySet, is_near: impl Fn(&RigidBody) -> bool, frozen: impl FnMut(BodyId)) {
        self.stepper.freeze(bodies, is_near, frozen);
    }

    /// Checks what was read from a file, and rebuilds what was left out.
    pub fn rebuild(&mut self) -> Result<()> {
        self.settings.validate()?;
        CHECK.positive("the last step's length", self.clock.last_step)?;
        self.list_fields();
        require(self.clock.step_count < u64::MAX / 2 && (0.0..f64::INFINITY).contains(&self.clock.time), "the clock")
    }
}
