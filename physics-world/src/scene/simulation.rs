//! A scene that is running.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use physics_core::{BodyId, JointId, SoftBodyId};

use super::action::{self, Action};
use super::error::Result;
use super::material::Materials;
use super::parts::Parts;
use super::table::Table;
use super::{Names, body, field, joint, settings, soft, solver};
use super::{character, ragdoll, vehicle, water};
use crate::world::Settings;
use crate::{SolverConfig, World, WorldConfig};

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
    actions: Arc<[Action]>,
    pub(super) step: u64,
    /// What the scene gave the world to begin with.
    pub(super) first: (SolverConfig, Settings),
    last_step: u64,
}

impl Simulation {
    /// Reads the kinds of table in an order in which each names only those before it.
    pub(super) fn build(root: &Table, config: WorldConfig) -> Result<Self> {
        root.raw("format");
        let (settings, solver) = (root.table("world")?, root.table("solver")?);
        let materials = root.tables("material")?;
        let bodies = root.tables("body")?;
        let joints = root.tables("joint")?;
        let soft = root.tables("soft")?;
        let fields = root.tables("field")?;
        let (characters, ragdolls) = (root.tables("character")?, root.tables("ragdoll")?);
        let (vehicles, waters) = (root.tables("vehicle")?, root.tables("water")?);
        let actions = root.tables("action")?;
        root.finish()?;

        let config = match solver {
            Some(table) => config.solver(solver::read(&table)?),
            None => config,
        };
        let settings::Settings { config, rate, steps } = settings::read(settings.as_ref(), config)?;
        let world = settings.as_ref().unwrap_or(root).accept(World::new(config))?;
        let mut simulation = Self {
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
        };
        let materials = Materials::read(&materials)?;
        body::add_all(&bodies, &materials, &mut simulation)?;
        ragdolls.iter().try_for_each(|table| ragdoll::add(table, &materials, &mut simulation))?;
        characters.iter().try_for_each(|table| character::add(table, &mut simulation))?;
        joints.iter().try_for_each(|table| joint::add(table, &mut simulation))?;
        soft.iter().try_for_each(|table| soft::add(table, &mut simulation))?;
        fields.iter().try_for_each(|table| field::add(table, &mut simulation))?;
        vehicles.iter().try_for_each(|table| vehicle::add(table, &mut simulation))?;
        waters.iter().try_for_each(|table| water::add(table, &mut simulation))?;
        simulation.actions = action::read_all(&actions, &simulation)?.into();
        Ok(simulation)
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
        let start = Instant::now();
        for _ in 0..parts {
            self.world.step((self.rate * f64::from(parts)).recip() as f32)?;
        }
        self.step += 1;
        Ok(start.elapsed())
    }
}
