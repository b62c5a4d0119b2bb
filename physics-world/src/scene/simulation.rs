//! A scene that is running.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use physics_core::internal::Stopwatch;
use physics_core::{BodyId, JointId, SoftBodyId};
use physics_scene::internal::Place;

use super::build::Action;
use super::parts::Parts;
use super::{Names, Result};
use crate::world::Settings;
use crate::{SolverConfig, World};

/// A world built from a [`Scene`](super::Scene), with the scene's names, actions and clock.
///
/// A clone goes on with the same bits.
#[derive(Clone, Debug)]
pub struct Simulation {
    pub(super) world: World,
    pub(super) bodies: Names<BodyId>,
    pub(super) joints: Names<JointId>,
    pub(super) soft: Names<SoftBodyId>,
    pub(super) rate: f64,
    pub(super) parts: Parts,
    pub(super) actions: Arc<[Action]>,
    pub(super) step: u64,
    /// What the scene gave the world to begin with.
    pub(super) first: (SolverConfig, Settings),
    pub(super) last_step: u64,
}

impl Simulation {
    /// With no items yet, and a duration of `steps`.
    pub(super) fn new(world: World, rate: f64, steps: u64) -> Self {
        Self {
            first: (world.solver().clone(), *world.dynamics.settings()),
            world,
            bodies: Names::new("body"),
            joints: Names::new("joint"),
            soft: Names::new("soft body"),
            rate,
            parts: Parts::new(),
            actions: Arc::default(),
            step: 0,
            last_step: steps,
        }
    }

    /// The body that `name`, which was read from `key`, refers to. `None` is the fixed frame.
    pub(super) fn body_or_world(&self, at: &Place, key: &str, name: &str) -> Result<Option<BodyId>> {
        (name != "world").then(|| self.bodies.find(at, key, name)).transpose()
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change it between steps.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The world alone, without the names and the actions to come.
    pub fn into_world(self) -> World {
        self.world
    }

    /// The bodies' names.
    pub fn bodies(&self) -> &Names<BodyId> {
        &self.bodies
    }

    /// The joints' names.
    pub fn joints(&self) -> &Names<JointId> {
        &self.joints
    }

    /// The soft bodies' names.
    pub fn soft_bodies(&self) -> &Names<SoftBodyId> {
        &self.soft
    }

    /// A body's name in the scene, or else its id in words.
    pub fn body_name(&self, body: BodyId) -> Cow<'_, str> {
        self.bodies.name(body).map_or_else(|| body.to_string().into(), Cow::from)
    }

    /// Steps a second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// How many steps have been taken.
    pub fn step_count(&self) -> u64 {
        self.step
    }

    /// The step count at the end of the scene's duration.
    pub fn last_step(&self) -> u64 {
        self.last_step
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.step as f64 / self.rate
    }

    /// Whether the scene's duration is over. It can still be stepped further.
    pub fn is_finished(&self) -> bool {
        self.step >= self.last_step
    }

    /// Carries out the actions that are due, and steps the world. Returns the wall time of the world's step alone.
    pub fn step(&mut self) -> physics_core::Result<Duration> {
        self.step_in_parts(1)
    }

    /// Covers one step of the scene with `parts` steps of the world. With none, only the actions are carried out.
    #[doc(hidden)]
    pub fn step_in_parts(&mut self, parts: u32) -> physics_core::Result<Duration> {
        let due = &self.actions[self.actions.partition_point(|action| action.step < self.step)..];
        for action in due.iter().take_while(|action| action.step == self.step) {
            action.deed.carry_out(&mut self.world)?;
        }
        let start = Stopwatch::start();
        for _ in 0..parts {
            self.world.step((self.rate * f64::from(parts)).recip() as f32)?;
        }
        self.step += 1;
        Ok(start.elapsed())
    }
}
