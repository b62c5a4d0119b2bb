//! Many copies of one model.

use std::fmt;
use std::sync::Arc;

use physics_core::internal::lanes::BLOCK;
use physics_core::keep::{self, Keep};
use physics_core::{Error, Result};
use physics_world::{List, ListCheck, Model};
use rayon::prelude::*;

use crate::plan::Plan;
use crate::state::State;
use crate::{BatchConfig, WorldRef, pack};

/// Worlds that each hold one copy of a model, and step together. A clone goes on with the same bits.
///
/// A world's bits depend on its own state and controls alone.
#[derive(Clone)]
pub struct Batch {
    plan: Arc<Plan>,
    worlds: Vec<State>,
}

#[derive(Keep)]
struct Stored {
    model: Arc<Model>,
    config: BatchConfig,
    worlds: Vec<State>,
}

/// A world's name in errors.
struct Name(usize);

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "world {}", self.0)
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("model", &self.model().name).field("len", &self.len()).finish_non_exhaustive()
    }
}

impl Batch {
    /// `size` worlds, each at the model's [start positions](Model::start_positions).
    pub fn new(model: impl Into<Arc<Model>>, size: usize, config: BatchConfig) -> Result<Self> {
        let plan = Plan::new(model.into(), config)?;
        let mut worlds = Vec::new();
        worlds.try_reserve_exact(size).map_err(|_| Error::invalid("batch", "size", size, "one that fits in memory"))?;
        worlds.resize(size, State::new(&plan));
        Ok(Self { plan: plan.into(), worlds })
    }

    /// What it was made from.
    pub fn model(&self) -> &Arc<Model> {
        &self.plan.model
    }

    /// In s.
    pub fn time_step(&self) -> f64 {
        self.plan.time_step
    }

    /// How many worlds it has.
    pub fn len(&self) -> usize {
        self.worlds.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.worlds.is_empty()
    }

    /// Takes some steps on this thread. A world that runs away stops, and is no longer
    /// [whole](physics_world::RobotView::is_whole). The others go on.
    pub fn step(&mut self, steps: u64) {
        pack::advance(&self.plan, &mut self.worlds, steps);
    }

    /// The same, with the same bits, on the threads of the rayon pool that the caller is in.
    pub fn step_in_parallel(&mut self, steps: u64) {
        // Several shares to a thread even out worlds that have more contacts.
        let share = self.len().div_ceil(4 * rayon::current_num_threads()).max(1).next_multiple_of(BLOCK);
        self.worlds.par_chunks_mut(share).for_each(|worlds| pack::advance(&self.plan, worlds, steps));
    }

    /// Reads a world.
    pub fn world(&self, world: usize) -> Result<WorldRef<'_>> {
        self.checker(world).map(|_| WorldRef::new(&self.plan, &self.worlds[world]))
    }

    /// Every world, in order.
    pub fn worlds(&self) -> impl ExactSizeIterator<Item = WorldRef<'_>> {
        self.worlds.iter().map(|state| WorldRef::new(&self.plan, state))
    }

    /// Sets one of a world's lists. Controls and forces hold until they are changed. New positions end its contacts,
    /// and bring back a world that has run away.
    pub fn set(&mut self, world: usize, list: List, values: &[f64]) -> Result<()> {
        self.checker(world)?.list(list, values)?;
        self.worlds[world].set(&self.plan, list, values);
        Ok(())
    }

    /// Takes a world back to the start, at rest and with no controls or forces. It keeps its masses and its friction, and
    /// then moves with the bits of a new one.
    pub fn reset(&mut self, world: usize) -> Result<()> {
        self.checker(world)?;
        self.worlds[world].reset(&self.plan, &self.plan.start);
        Ok(())
    }

    /// The same, but to one of the model's keyframes.
    pub fn reset_to(&mut self, world: usize, keyframe: &str) -> Result<()> {
        self.checker(world)?;
        let keyframe = ListCheck(Name(world), &self.plan.model).keyframe(keyframe)?;
        self.worlds[world].reset(&self.plan, keyframe);
        Ok(())
    }

    /// All of it, the model included, for another process that has the same release.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        keep::to_bytes(&Stored { model: self.model().clone(), config: self.plan.config, worlds: self.worlds.clone() })
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. It goes on with the same bits.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Stored { model, config, mut worlds } = keep::from_bytes(bytes)?;
        let plan = Plan::new(model, config)?;
        worlds.iter_mut().try_for_each(|world| world.rebuild(&plan))?;
        Ok(Self { plan: plan.into(), worlds })
    }

    fn checker(&self, world: usize) -> Result<ListCheck<'_, Name>> {
        if world >= self.len() {
            return Err(Error::invalid("batch", "world", world, format_args!("under {}", self.len())));
        }
        Ok(ListCheck(Name(world), &self.plan.model))
    }
}
