//! The world, and its settings.

use physics_collision::ContactSet;
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodySet, FieldId, ForceField, IntoVector, Result, Simd, SleepConfig, Vector};
use physics_joints::JointSet;
use physics_softbody::SoftBodySet;
pub(crate) use physics_solvers::internal::Settings;
use physics_solvers::{Dynamics, SolverConfig};

use crate::event::Events;
use crate::hook::Hooks;
use crate::journal::Journal;
use crate::parts::Parts;
use crate::region::Freezer;
use crate::{StepStats, WorldConfig};

/// Bodies, their colliders and all that acts on them.
///
/// An edit takes effect at once, and wakes whatever it disturbs. A call that returns an error has changed nothing.
/// A clone goes on with the same bits.
#[derive(CloneInPlace, Keep)]
pub struct World {
    pub(crate) bodies: BodySet,
    #[keep(flatten)]
    pub(crate) contacts: ContactSet,
    pub(crate) joints: JointSet,
    pub(crate) soft: SoftBodySet,
    #[keep(flatten)]
    pub(crate) dynamics: Dynamics,
    pub(crate) events: Events,
    pub(crate) freezer: Freezer,
    pub(crate) parts: Parts,
    #[keep(derived)]
    pub(crate) hooks: Hooks,
    #[keep(derived)]
    pub(crate) journal: Journal,
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("World");
        fields.field("bodies", &self.bodies.len()).field("solver", self.solver()).field("steps", &self.step_count());
        fields.finish_non_exhaustive()
    }
}

impl World {
    /// An empty world.
    pub fn new(config: WorldConfig) -> Result<Self> {
        let WorldConfig { gravity, sleep, allowed_penetration, bounce_threshold, solver, threads, simd } = config;
        let mut dynamics = Dynamics::new(solver)?.threads(threads, simd)?;
        dynamics.set_settings(Settings { gravity, sleep, allowed_penetration, bounce_threshold })?;
        Ok(Self {
            bodies: BodySet::new(),
            contacts: ContactSet::new(),
            joints: JointSet::new(),
            soft: SoftBodySet::new(),
            dynamics,
            events: Events::default(),
            freezer: Freezer::default(),
            parts: Parts::default(),
            hooks: Hooks::default(),
            journal: Journal::default(),
        })
    }

    /// The solver and its settings.
    pub fn solver(&self) -> &SolverConfig {
        self.dynamics.solver()
    }

    /// Goes on under another solver, which starts from the forces that the last one found.
    pub fn set_solver(&mut self, solver: SolverConfig) -> Result<()> {
        self.dynamics.set_solver(solver)
    }

    /// In m/s².
    pub fn gravity(&self) -> Vector {
        self.dynamics.settings().gravity
    }

    /// Sets gravity, in m/s². A change wakes every body.
    pub fn set_gravity(&mut self, gravity: impl IntoVector) -> Result<()> {
        self.change_settings(Settings { gravity: gravity.into_vector(), ..*self.dynamics.settings() })
    }

    /// When islands fall asleep.
    pub fn sleep(&self) -> SleepConfig {
        self.dynamics.settings().sleep
    }

    /// Sets when islands fall asleep. Switching sleep off wakes every body.
    pub fn set_sleep(&mut self, sleep: impl Into<SleepConfig>) -> Result<()> {
        self.change_settings(Settings { sleep: sleep.into(), ..*self.dynamics.settings() })
    }

    /// How far shapes may overlap before they are pushed apart, in m.
    pub fn allowed_penetration(&self) -> f32 {
        self.dynamics.settings().allowed_penetration
    }

    /// Sets how far shapes may overlap, in m. A change wakes every body.
    pub fn set_allowed_penetration(&mut self, depth: f32) -> Result<()> {
        self.change_settings(Settings { allowed_penetration: depth, ..*self.dynamics.settings() })
    }

    /// The slowest impact that bounces, in m/s.
    pub fn bounce_threshold(&self) -> f32 {
        self.dynamics.settings().bounce_threshold
    }

    /// Sets the slowest impact that bounces, in m/s.
    pub fn set_bounce_threshold(&mut self, speed: f32) -> Result<()> {
        self.change_settings(Settings { bounce_threshold: speed, ..*self.dynamics.settings() })
    }

    /// Adds a force field, and wakes every body.
    pub fn add_field(&mut self, field: impl ForceField) -> Result<FieldId> {
        self.dynamics.add_field(field, &mut self.bodies)
    }

    /// Removes a force field, and wakes every body.
    pub fn remove_field(&mut self, id: FieldId) -> Result<()> {
        self.dynamics.remove_field(id, &mut self.bodies)
    }

    /// Every force field. One can be cast to `&dyn Any` to reach its own type.
    pub fn fields(&self) -> impl Iterator<Item = (FieldId, &dyn ForceField)> {
        self.dynamics.fields()
    }

    /// How many steps have been taken.
    pub fn step_count(&self) -> u64 {
        self.dynamics.step_count()
    }

    /// The sum of their lengths, in s.
    pub fn time(&self) -> f64 {
        self.dynamics.time()
    }

    /// What the last step did, and how long it took.
    pub fn stats(&self) -> &StepStats {
        self.dynamics.step_stats()
    }

    /// How many threads a step may use.
    pub fn threads(&self) -> usize {
        self.dynamics.executor().threads()
    }

    /// The lanes in use.
    pub fn simd(&self) -> Simd {
        self.dynamics.executor().simd()
    }

    /// Wakes every body if the change could move one that sleeps.
    fn change_settings(&mut self, new: Settings) -> Result<()> {
        let old = *self.dynamics.settings();
        self.dynamics.set_settings(new)?;
        let moves = new.gravity != old.gravity || new.allowed_penetration != old.allowed_penetration;
        if moves || (old.sleep.enabled && !new.sleep.enabled) {
            self.bodies.wake_all();
        }
        Ok(())
    }
}
