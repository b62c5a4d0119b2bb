//! The world, and its settings.

use std::sync::Arc;

use physics_collision::ColliderSet;
use physics_core::internal::{Arena, Check, Executor};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodySet, FieldId, ForceField, IntoVector, Result, Simd, SleepConfig, Vector};
use physics_joints::JointSet;
use physics_softbody::SoftBodySet;
use physics_solvers::SolverConfig;
use physics_solvers::internal::Stepper;

use crate::bodies::Attached;
use crate::contacts::Contacts;
use crate::continuous::Starts;
use crate::event::Events;
use crate::parts::Parts;
use crate::region::Freezer;
use crate::{StepStats, WorldConfig};

const CHECK: Check<&str> = Check("world");

/// Bodies, their colliders and all that acts on them.
///
/// An edit takes effect at once, and wakes whatever it disturbs. A call that returns an error has changed nothing.
/// A clone goes on with the same bits.
#[derive(CloneInPlace, Keep)]
pub struct World {
    pub(crate) bodies: BodySet,
    /// By body index.
    pub(crate) attached: Vec<Attached>,
    pub(crate) colliders: ColliderSet,
    pub(crate) contacts: Contacts,
    pub(crate) joints: JointSet,
    pub(crate) soft: SoftBodySet,
    pub(crate) stepper: Stepper,
    pub(crate) fields: Arena<FieldId, Arc<dyn ForceField>>,
    /// The same, as the solvers take them.
    #[keep(derived)]
    pub(crate) field_list: Vec<Arc<dyn ForceField>>,
    pub(crate) settings: Settings,
    #[keep(derived = Executor::solo())]
    pub(crate) executor: Executor,
    pub(crate) events: Events,
    #[keep(cache)]
    pub(crate) starts: Starts,
    pub(crate) freezer: Freezer,
    pub(crate) parts: Parts,
    #[keep(derived)]
    pub(crate) stats: StepStats,
    pub(crate) step_count: u64,
    /// In s.
    pub(crate) time: f64,
    /// The length of the last step, in s.
    pub(crate) last_step: f32,
    /// The length of the longer of the recent steps, in s.
    #[keep(cache)]
    pub(crate) usual_step: f32,
    /// Set while a step runs, so it is found set only after a panic.
    #[keep(derived)]
    pub(crate) interrupted: bool,
}

#[derive(Clone, Copy, Debug, Keep)]
pub(crate) struct Settings {
    pub gravity: Vector,
    pub sleep: SleepConfig,
    pub allowed_penetration: f32,
    pub bounce_threshold: f32,
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("World");
        fields.field("bodies", &self.bodies.len()).field("solver", self.solver()).field("steps", &self.step_count);
        fields.finish_non_exhaustive()
    }
}

impl World {
    /// An empty world.
    pub fn new(config: WorldConfig) -> Result<Self> {
        config.sleep.validate()?;
        let settings = Settings {
            gravity: CHECK.vector("gravity", config.gravity)?,
            sleep: config.sleep,
            allowed_penetration: CHECK.not_negative("allowed_penetration", config.allowed_penetration)?,
            bounce_threshold: CHECK.not_negative("bounce_threshold", config.bounce_threshold)?,
        };
        Ok(Self {
            bodies: BodySet::new(),
            attached: Vec::new(),
            colliders: ColliderSet::new(),
            contacts: Contacts::default(),
            joints: JointSet::new(),
            soft: SoftBodySet::new(),
            stepper: Stepper::new(config.solver)?,
            fields: Arena::default(),
            field_list: Vec::new(),
            settings,
            executor: Executor::new(config.threads, config.simd)?,
            events: Events::default(),
            starts: Starts::default(),
            freezer: Freezer::default(),
            parts: Parts::default(),
            stats: StepStats::default(),
            step_count: 0,
            time: 0.0,
            last_step: 1.0,
            usual_step: 0.0,
            interrupted: false,
        })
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

    /// In m/s².
    pub fn gravity(&self) -> Vector {
        self.settings.gravity
    }

    /// Sets gravity, in m/s². A change wakes every body.
    pub fn set_gravity(&mut self, gravity: impl IntoVector) -> Result<()> {
        let gravity = CHECK.vector("gravity", gravity.into_vector())?;
        if std::mem::replace(&mut self.settings.gravity, gravity) != gravity {
            self.bodies.wake_all();
        }
        Ok(())
    }

    /// When islands fall asleep.
    pub fn sleep(&self) -> SleepConfig {
        self.settings.sleep
    }

    /// Sets when islands fall asleep. Switching sleep off wakes every body.
    pub fn set_sleep(&mut self, sleep: impl Into<SleepConfig>) -> Result<()> {
        let sleep = sleep.into();
        sleep.validate()?;
        if std::mem::replace(&mut self.settings.sleep, sleep).enabled && !sleep.enabled {
            self.bodies.wake_all();
        }
        Ok(())
    }

    /// How far shapes may overlap before they are pushed apart, in m.
    pub fn allowed_penetration(&self) -> f32 {
        self.settings.allowed_penetration
    }

    /// Sets how far shapes may overlap, in m. A change wakes every body.
    pub fn set_allowed_penetration(&mut self, depth: f32) -> Result<()> {
        let depth = CHECK.not_negative("allowed_penetration", depth)?;
        if std::mem::replace(&mut self.settings.allowed_penetration, depth) != depth {
            self.contacts.outdate_all();
            self.bodies.wake_all();
        }
        Ok(())
    }

    /// The slowest impact that bounces, in m/s.
    pub fn bounce_threshold(&self) -> f32 {
        self.settings.bounce_threshold
    }

    /// Sets the slowest impact that bounces, in m/s.
    pub fn set_bounce_threshold(&mut self, speed: f32) -> Result<()> {
        self.settings.bounce_threshold = CHECK.not_negative("bounce_threshold", speed)?;
        Ok(())
    }

    /// Adds a force field, and wakes every body.
    pub fn add_field(&mut self, field: impl ForceField) -> Result<FieldId> {
        field.validate()?;
        let id = self.fields.insert(Arc::new(field));
        self.list_fields();
        Ok(id)
    }

    /// Removes a force field, and wakes every body.
    pub fn remove_field(&mut self, id: FieldId) -> Result<()> {
        self.fields.remove(id)?;
        self.list_fields();
        Ok(())
    }

    /// Every force field. One can be cast to `&dyn Any` to reach its own type.
    pub fn fields(&self) -> impl Iterator<Item = (FieldId, &dyn ForceField)> {
        self.fields.iter().map(|(id, field)| (id, &**field))
    }

    /// How many steps have been taken.
    pub fn step_count(&self) -> u64 {
        self.step_count
    }

    /// The sum of their lengths, in s.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// What the last step did, and how long it took.
    pub fn stats(&self) -> &StepStats {
        &self.stats
    }

    /// How many threads a step may use.
    pub fn threads(&self) -> usize {
        self.executor.threads()
    }

    /// The lanes in use.
    pub fn simd(&self) -> Simd {
        self.executor.simd()
    }

    fn list_fields(&mut self) {
        self.field_list = self.fields.iter().map(|(_, field)| field.clone()).collect();
        self.bodies.wake_all();
    }
}
