//! Many of the engine's worlds that step in one call, under any of its solvers.
//!
//! The engine solves sixteen constraints at a time, and one robot cannot fill those lanes. So the copies of a model
//! share engine worlds, called *shards*. They lie in one place, and each has a layer of its own, so none can touch
//! another. An island's bits depend on nothing else in its shard, so neither do they depend on the batch or the threads.

use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1};
use physics_world::prelude::*;
use physics_world::{ListCheck, RobotMut, RobotRef};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;

use crate::world::{Array, scene};
use crate::{Raise, pool, refusal, robot, step_freely};

/// Copies of a model in one shard.
const COPIES: usize = 16;

struct Shard {
    world: World,
    /// For each of the batch's worlds that is in it: its robots.
    members: Vec<Vec<RobotId>>,
}

#[pyclass(module = "physics._native")]
pub struct Batch {
    shards: Vec<Shard>,
    /// What a reset goes back to, if each shard is a copy of a whole world.
    template: Option<Snapshot>,
    /// In s.
    step: f32,
    pool: Option<rayon::ThreadPool>,
}

fn empty_world() -> PyResult<World> {
    World::new(WorldConfig::default().threads(1)).raise()
}

impl Shard {
    /// Its robots are in the order of their worlds, each of which has `each`.
    fn new(world: World, each: usize) -> Self {
        let robots = Vec::from_iter(world.robots().map(|robot| robot.id()));
        Self { members: robots.chunks(each.max(1)).map(Vec::from).collect(), world }
    }

    fn of(snapshot: &Snapshot, each: usize) -> PyResult<Self> {
        let mut world = empty_world()?;
        world.restore(snapshot);
        Ok(Self::new(world, each))
    }

    fn robots(&self, member: usize) -> impl Iterator<Item = RobotRef<'_>> {
        self.members[member].iter().filter_map(|&id| self.world.robot(id).ok())
    }

    /// Hands each of a world's robots its part of a row.
    fn write(
        &mut self,
        member: usize,
        mut row: &[f64],
        widths: &[usize],
        write: impl Fn(&mut RobotMut<'_>, &[f64]) -> physics_world::Result<()>,
    ) -> physics_world::Result<()> {
        let mut robots = self.members[member].iter().zip(widths);
        robots.try_for_each(|(&id, &width)| {
            write(&mut self.world.robot_mut(id)?, row.split_off(..width).unwrap_or_default())
        })
    }

    /// A world keeps its masses and its friction.
    fn reset(
        &mut self,
        member: usize,
        template: Option<&Snapshot>,
        keyframe: Option<&str>,
    ) -> physics_world::Result<()> {
        let kept = Vec::from_iter(
            self.robots(member).filter(|_| template.is_some()).map(|it| [it.masses(), it.frictions().into()]),
        );
        template.into_iter().for_each(|template| self.world.restore(template));
        for (place, &id) in self.members[member].iter().enumerate() {
            let mut robot = self.world.robot_mut(id)?;
            if let Some([masses, frictions]) =
                kept.get(place).filter(|kept| **kept != [&robot.view().masses()[..], robot.view().frictions()])
            {
                robot.set_masses(masses).and(robot.set_frictions(frictions))?;
            }
            match keyframe {
                Some(keyframe) => robot.reset_to(keyframe)?,
                None if template.is_none() => robot.reset()?,
                None => {}
            }
        }
        Ok(())
    }
}

impl Batch {
    fn new(shards: Vec<Shard>, template: Option<Snapshot>, step: f32, threads: usize) -> PyResult<Self> {
        Ok(Self { pool: pool(threads.min(shards.len()))?, shards, template, step })
    }

    /// Gives `work` each shard, with the number of its first world.
    fn each<T: Send>(&mut self, work: impl Fn(&mut Shard, usize) -> T + Sync) -> Vec<T> {
        let full = self.shards[0].members.len();
        let work = |(index, shard): (usize, &mut Shard)| work(shard, index * full);
        match &self.pool {
            Some(pool) => pool.install(|| self.shards.par_iter_mut().enumerate().with_max_len(1).map(work).collect()),
            None => self.shards.iter_mut().enumerate().map(work).collect(),
        }
    }

    /// Gives `work` each of the `chosen` worlds, which rise: its shard, its place in that, and its place among them.
    fn each_chosen(
        &mut self,
        chosen: &[usize],
        work: impl Fn(&mut Shard, usize, usize) -> physics_world::Result<()> + Sync,
    ) -> PyResult<()> {
        let outcomes = self.each(|shard, first| {
            let (start, end) = (chosen.partition_point(|&world| world < first), first + shard.members.len());
            let mut own = chosen.iter().enumerate().skip(start).take_while(|&(_, &world)| world < end);
            own.try_for_each(|(place, &world)| work(shard, world - first, place).map_err(|error| (world, error)))
        });
        outcomes
            .into_iter()
            .try_for_each(|outcome| outcome.map_err(|(world, error)| refusal(format!("world {world}: {error}"))))
    }

    /// How many numbers each of a world's robots has in a list.
    fn widths(&self, what: &str) -> PyResult<Vec<usize>> {
        let list = robot::list(what)?;
        Ok(self.shards[0].robots(0).map(|robot| list.len(robot.model())).collect())
    }
}

#[pymethods]
impl Batch {
    /// `settings` is a scene with no items.
    #[staticmethod]
    fn of_model(
        py: Python<'_>,
        model: &crate::model::Model,
        count: usize,
        settings: &str,
        threads: usize,
    ) -> PyResult<Self> {
        py.detach(|| {
            let empty = scene(settings)?.start_with(WorldConfig::default().threads(1)).raise()?;
            let packed = |copies: usize| -> physics_world::Result<World> {
                let mut world = empty.world().clone();
                // A budget that the copies shared would make each depend on the others.
                world.set_solver(world.solver().clone().setting("world_budget", i64::from(u32::MAX)))?;
                world.isolate_islands();
                (0..copies).try_for_each(|copy| {
                    world.add_robot(&model.0.clone().layers(1 << copy).mask(1 << copy)).map(drop)
                })?;
                Ok(world)
            };
            // `penalty` chooses one number of substeps for all the islands that it solves together.
            let copies = if empty.world().solver().kind() == "penalty" { 1 } else { COPIES };
            let mut worlds = if count >= copies { vec![packed(copies).raise()?; count / copies] } else { Vec::new() };
            if !count.is_multiple_of(copies) {
                worlds.push(packed(count % copies).raise()?);
            }
            Self::new(
                worlds.into_iter().map(|world| Shard::new(world, 1)).collect(),
                None,
                empty.rate().recip() as f32,
                threads,
            )
        })
    }

    #[staticmethod]
    fn of_world(source: &crate::world::World, count: usize, threads: usize) -> PyResult<Self> {
        let (template, each) = (source.simulation.world().snapshot(), source.simulation.world().robots().count());
        let shards = (0..count).map(|_| Shard::of(&template, each)).collect::<PyResult<_>>()?;
        Self::new(shards, Some(template), source.simulation.rate().recip() as f32, threads)
    }

    #[staticmethod]
    fn from_bytes(shards: Vec<Vec<u8>>, template: Option<&[u8]>, step: f32, threads: usize) -> PyResult<Self> {
        let template = template.map(Snapshot::from_bytes).transpose().raise()?;
        let each = template.as_ref().map_or(1, |template| template.world().robots().count());
        let shards = shards.iter().map(|bytes| Shard::of(&Snapshot::from_bytes(bytes).raise()?, each));
        let shards = shards.collect::<PyResult<Vec<_>>>()?;
        if shards.first().is_none_or(|first| first.members.is_empty()) {
            return Err(refusal("the batch is damaged: it has no robot"));
        }
        Self::new(shards, template, step, threads)
    }

    /// The first three arguments of `from_bytes`.
    #[expect(clippy::type_complexity, reason = "it is a tuple for Python")]
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<(Vec<Bound<'py, PyBytes>>, Option<Bound<'py, PyBytes>>, f32)> {
        let bytes = |snapshot: &Snapshot| snapshot.to_bytes().raise().map(|bytes| PyBytes::new(py, &bytes));
        let shards = self.shards.iter().map(|shard| bytes(&shard.world.snapshot())).collect::<PyResult<_>>()?;
        Ok((shards, self.template.as_ref().map(bytes).transpose()?, self.step))
    }

    fn step(&mut self, py: Python<'_>, controls: Option<PyReadonlyArray1<'_, f64>>, steps: u64) -> PyResult<()> {
        let (widths, step) = (self.widths("controls")?, self.step);
        let (mut controls, width) = (controls.map(|array| array.to_vec()).transpose()?, widths.iter().sum::<usize>());
        step_freely(py, steps, |count| {
            let controls = controls.take();
            let outcomes = self.each(|shard, first| {
                for member in 0..shard.members.len() {
                    if let Some(row) = controls.as_ref().and_then(|all| all.get((first + member) * width..)) {
                        shard.write(member, row, &widths, |robot, row| robot.set_controls(row))?;
                    }
                }
                (0..count).try_for_each(|_| shard.world.step(step))
            });
            outcomes.into_iter().try_for_each(Raise::raise)
        })
    }

    fn read<'py>(&mut self, py: Python<'py>, what: &str) -> PyResult<Array<'py>> {
        let rows = py.detach(|| {
            self.each(|shard, _| {
                let (read, mut rows) = (robot::reader(what)?, Vec::new());
                let robots = (0..shard.members.len()).flat_map(|member| shard.robots(member));
                robots.for_each(|robot| read(&robot, &mut rows));
                Ok(rows)
            })
        });
        Ok(rows.into_iter().collect::<PyResult<Vec<_>>>()?.concat().into_pyarray(py))
    }

    /// `values` has a row for each of the `chosen` worlds. A `trial` only refuses what would be refused.
    fn write(
        &mut self,
        py: Python<'_>,
        what: &str,
        chosen: Vec<usize>,
        values: PyReadonlyArray1<'_, f64>,
        trial: bool,
    ) -> PyResult<()> {
        let (list, widths, values) = (robot::list(what)?, self.widths(what)?, values.to_vec()?);
        let write = |robot: &mut RobotMut<'_>, row: &[f64]| {
            if trial {
                ListCheck(robot.view().id(), robot.view().model()).list(list, row)
            } else {
                robot.set(list, row)
            }
        };
        let row = |place: usize| values.get(place * widths.iter().sum::<usize>()..).unwrap_or_default();
        py.detach(|| self.each_chosen(&chosen, |shard, member, place| shard.write(member, row(place), &widths, write)))
    }

    fn reset(&mut self, py: Python<'_>, chosen: Vec<usize>, keyframe: Option<&str>) -> PyResult<()> {
        let template = self.template.take();
        let outcome = py
            .detach(|| self.each_chosen(&chosen, |shard, member, _| shard.reset(member, template.as_ref(), keyframe)));
        self.template = template;
        outcome
    }
}
