//! A world, whose items go by their names.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use physics_world::prelude::*;
use physics_world::scene::{Format, Names, Scene, Simulation};
use physics_world::{BodyMut, BodyRef, SoftBodyId};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::model::Model;
use crate::{Raise, queries, refusal, robot, step_freely};

pub type Array<'py> = Bound<'py, PyArray1<f64>>;

#[pyclass(module = "physics._native")]
pub struct World {
    pub simulation: Simulation,
    film: Option<Py<Film>>,
}

#[pyclass(module = "physics._native")]
pub struct Film(physics_bench::Film);

#[pymethods]
impl Film {
    fn to_html(&self, title: &str) -> PyResult<String> {
        self.0.to_html(title).raise()
    }

    fn frame_count(&self) -> usize {
        self.0.recording().frames().len()
    }
}

/// A scene from the wrappers, which errors call `world`.
pub fn scene(json: &str) -> PyResult<Scene> {
    let tree: serde_json::Value = serde_json::from_str(json).raise()?;
    Scene::from_data("world", tree).raise()
}

fn find<I: Copy + Eq + std::hash::Hash>(names: &Names<I>, noun: &str, name: &str) -> PyResult<I> {
    names.id(name).ok_or_else(|| refusal(format!("there is no {noun} named \"{name}\"")))
}

impl World {
    fn start(scene: &Scene, threads: Option<usize>) -> PyResult<Self> {
        let config = threads.map_or_else(WorldConfig::default, |threads| WorldConfig::default().threads(threads));
        Ok(Self { simulation: scene.start_with(config).raise()?, film: None })
    }

    fn world(&self) -> &physics_world::World {
        self.simulation.world()
    }

    /// The one with this name, or else all that are in the world.
    fn bodies(&self, name: Option<&str>) -> PyResult<Vec<BodyId>> {
        let all = self.simulation.bodies().iter().map(|(_, id)| id).filter(|&id| self.world().body(id).is_ok());
        name.map_or_else(|| Ok(all.collect()), |name| Ok(vec![find(self.simulation.bodies(), "body", name)?]))
    }

    fn robot(&self, name: &str) -> PyResult<RobotId> {
        find(self.simulation.robots(), "robot", name)
    }

    fn soft(&self, name: &str) -> PyResult<SoftBodyId> {
        find(self.simulation.soft_bodies(), "soft body", name)
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(py: Python<'_>, json: &str, folder: PathBuf, threads: Option<usize>) -> PyResult<Self> {
        py.detach(|| Self::start(&scene(json)?.in_folder(folder), threads))
    }

    /// Also returns the scene as JSON.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, solver: Option<&str>, threads: Option<usize>) -> PyResult<(Self, String)> {
        py.detach(|| {
            let mut loaded = Scene::load(path).raise()?;
            if let Some(json) = solver {
                loaded.set_solver(&scene(json)?.solver().raise()?);
            }
            Ok((Self::start(&loaded, threads)?, loaded.to_text(Format::Json)))
        })
    }

    fn copy(&self) -> Self {
        Self { simulation: self.simulation.clone(), film: None }
    }

    fn rewind(&mut self, to: &Self) {
        self.simulation.rewind(&to.simulation);
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.simulation.to_bytes().raise()?))
    }

    fn restore_bytes(&mut self, bytes: &[u8]) -> PyResult<()> {
        self.simulation.restore_bytes(bytes).raise()
    }

    fn has_actions(&self) -> bool {
        self.simulation.has_actions()
    }

    fn state_hash(&self) -> u64 {
        self.world().state_hash()
    }

    /// Steps a second, steps so far, and the step at which its scene ends.
    fn clock(&self) -> (f64, u64, u64) {
        (self.simulation.rate(), self.simulation.step_count(), self.simulation.last_step())
    }

    fn gravity(&self) -> [f32; 3] {
        self.world().gravity().into()
    }

    fn solver(&self) -> PyResult<String> {
        serde_json::to_string(self.world().solver()).raise()
    }

    /// With `moves` off, only the clock goes on.
    fn step(&mut self, py: Python<'_>, steps: u64, moves: bool) -> PyResult<()> {
        let (simulation, mut film) =
            (&mut self.simulation, self.film.as_ref().map(|film| film.try_borrow_mut(py)).transpose()?);
        let mut film = film.as_mut().map(|film| &mut film.0);
        step_freely(py, steps, |count| {
            (0..count).try_for_each(|_| {
                simulation.step_in_parts(moves.into()).raise()?;
                film.iter_mut().for_each(|film| film.observe(simulation));
                Ok(())
            })
        })
    }

    fn start_film(&mut self, py: Python<'_>) -> PyResult<Py<Film>> {
        Ok(self.film.insert(Py::new(py, Film(physics_bench::Film::new(&self.simulation)))?).clone_ref(py))
    }

    fn is_filming(&self) -> bool {
        self.film.is_some()
    }

    fn stop_film(&mut self) {
        self.film = None;
    }

    fn extend(&mut self, json: &str) -> PyResult<()> {
        self.simulation.extend(&scene(json)?).raise()
    }

    fn add_robot(&mut self, model: &Model, name: Option<&str>, position: [f64; 3], rotation: [f64; 4]) -> PyResult<()> {
        self.simulation.add_robot(&model.0.clone().at(position).rotated(rotation), name).map(drop).raise()
    }

    fn remove_robot(&mut self, name: &str) -> PyResult<()> {
        let id = self.robot(name)?;
        self.simulation.world_mut().remove_robot(id).raise()
    }

    /// Of the items of one kind that are in the world.
    fn names(&self, kind: &str) -> Vec<&str> {
        fn present<I: Copy + Eq + std::hash::Hash>(names: &Names<I>, exists: impl Fn(I) -> bool) -> Vec<&str> {
            names.iter().filter(|&(_, id)| exists(id)).map(|(name, _)| name).collect()
        }
        let (simulation, world) = (&self.simulation, self.world());
        match kind {
            "body" => present(simulation.bodies(), |id| world.body(id).is_ok()),
            "joint" => present(simulation.joints(), |id| world.joint(id).is_ok()),
            "soft" => present(simulation.soft_bodies(), |id| world.soft_body(id).is_ok()),
            _ => world
                .robots()
                .filter_map(|robot| simulation.robots().iter().find(|&(_, id)| id == robot.id()))
                .map(|(name, _)| name)
                .collect(),
        }
    }

    fn has(&self, kind: &str, name: &str) -> bool {
        let (simulation, world) = (&self.simulation, self.world());
        match kind {
            "body" => simulation.bodies().id(name).is_some_and(|id| world.body(id).is_ok()),
            "joint" => simulation.joints().id(name).is_some_and(|id| world.joint(id).is_ok()),
            "soft" => simulation.soft_bodies().id(name).is_some_and(|id| world.soft_body(id).is_ok()),
            _ => simulation.robots().id(name).is_some_and(|id| world.robot(id).is_ok()),
        }
    }

    fn read_bodies<'py>(&self, py: Python<'py>, what: &str, name: Option<&str>) -> PyResult<Array<'py>> {
        let read: fn(BodyRef<'_>, &mut Vec<f64>) = match what {
            "position" => |body, row| row.extend(body.position().iter()),
            "rotation" => |body, row| row.extend(body.rotation().coords.cast::<f64>().iter()),
            "velocity" => |body, row| row.extend(body.velocity().cast::<f64>().iter()),
            "angular_velocity" => |body, row| row.extend(body.angular_velocity().cast::<f64>().iter()),
            "centre_of_mass" => |body, row| row.extend(body.centre_of_mass().iter()),
            "contact_force" => |body, row| row.extend(body.contact_force().cast::<f64>().iter()),
            "inertia" => |body, row| row.extend(body.mass_properties().inertia().iter()),
            "mass" => |body, row| row.push(body.mass().into()),
            "asleep" => |body, row| row.push(body.is_asleep().into()),
            _ => return Err(refusal(format!("a body has no `{what}` to read"))),
        };
        let mut numbers = Vec::new();
        self.bodies(name)?
            .into_iter()
            .try_for_each(|id| self.world().body(id).map(|body| read(body, &mut numbers)))
            .raise()?;
        Ok(numbers.into_pyarray(py))
    }

    /// Every row is tried on a spare body first, so that a bad one changes nothing.
    fn write_bodies(&mut self, what: &str, values: PyReadonlyArray1<'_, f64>) -> PyResult<()> {
        type Write = fn(&mut BodyMut<'_>, &[f64]) -> physics_world::Result<()>;
        let (width, write): (usize, Write) = match what {
            "position" => (3, |body, row| body.set_position([row[0], row[1], row[2]])),
            "rotation" => (4, |body, row| body.set_rotation([row[0], row[1], row[2], row[3]])),
            "velocity" => (3, |body, row| body.set_velocity([row[0], row[1], row[2]])),
            "angular_velocity" => (3, |body, row| body.set_angular_velocity([row[0], row[1], row[2]])),
            "force" => (3, |body, row| body.apply_force([row[0], row[1], row[2]])),
            "torque" => (3, |body, row| body.apply_torque([row[0], row[1], row[2]])),
            _ => return Err(refusal(format!("a body has no `{what}` to set"))),
        };
        let (rows, bodies) = (values.as_slice()?.chunks_exact(width), self.bodies(None)?);
        let mut spare = physics_world::World::new(WorldConfig::default().threads(1)).raise()?;
        let trial = spare.add_body(Body::kinematic()).raise()?;
        for (row, &id) in rows.clone().zip(&bodies) {
            let named = |error| {
                refusal(format!("{error}").replacen(
                    &trial.to_string(),
                    &format!("body \"{}\"", self.simulation.body_name(id)),
                    1,
                ))
            };
            spare.body_mut(trial).and_then(|mut body| write(&mut body, row)).map_err(named)?;
        }
        rows.zip(bodies).try_for_each(|(row, id)| write(&mut self.simulation.world_mut().body_mut(id)?, row)).raise()
    }

    /// Its position, speed, force, torque, gap, and whether it is broken.
    #[expect(clippy::type_complexity, reason = "Python unpacks a tuple")]
    fn read_joint(&self, name: &str) -> PyResult<(f32, f32, [f32; 3], [f32; 3], f32, bool)> {
        let joint = self.world().joint(find(self.simulation.joints(), "joint", name)?).raise()?;
        Ok((
            joint.position(),
            joint.speed(),
            joint.force().into(),
            joint.torque().into(),
            joint.gap(),
            joint.is_broken(),
        ))
    }

    fn read_soft<'py>(&self, py: Python<'py>, what: &str, name: &str) -> PyResult<Array<'py>> {
        let soft = self.world().soft_body(self.soft(name)?).raise()?;
        let numbers: Vec<f64> = match what {
            "positions" => soft.positions().flat_map(<[f64; 3]>::from).collect(),
            "velocities" => soft.velocities().iter().flatten().copied().map(f64::from).collect(),
            "masses" => soft.masses().iter().copied().map(f64::from).collect(),
            _ => soft.triangles().iter().flatten().copied().map(f64::from).collect(),
        };
        Ok(numbers.into_pyarray(py))
    }

    fn model(&self, name: &str) -> PyResult<Model> {
        Robot::new(self.world().robot(self.robot(name)?).raise()?.model().clone()).map(Model).raise()
    }

    fn is_made_from(&self, name: &str, model: &Model) -> PyResult<bool> {
        Ok(std::sync::Arc::ptr_eq(self.world().robot(self.robot(name)?).raise()?.model(), model.0.model()))
    }

    fn read_robot<'py>(&self, py: Python<'py>, what: &str, name: &str) -> PyResult<Array<'py>> {
        let mut numbers = Vec::new();
        robot::reader(what)?(&self.world().robot(self.robot(name)?).raise()?, &mut numbers);
        Ok(numbers.into_pyarray(py))
    }

    fn write_robot(&mut self, what: &str, name: &str, values: PyReadonlyArray1<'_, f64>) -> PyResult<()> {
        let id = self.robot(name)?;
        self.simulation.world_mut().robot_mut(id).raise()?.set(robot::list(what)?, values.as_slice()?).raise()
    }

    fn reset_robot(&mut self, name: &str, keyframe: Option<&str>) -> PyResult<()> {
        let id = self.robot(name)?;
        let mut robot = self.simulation.world_mut().robot_mut(id).raise()?;
        if let Some(keyframe) = keyframe { robot.reset_to(keyframe) } else { robot.reset() }.raise()
    }

    fn events(&self) -> Vec<(&'static str, Vec<String>)> {
        queries::events(&self.simulation)
    }

    fn contacts<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        Ok(queries::contacts(&self.simulation, &self.bodies(None)?).into_pyarray(py))
    }

    fn cast_rays<'py>(
        &self,
        py: Python<'py>,
        rays: PyReadonlyArray1<'_, f64>,
        filter: queries::Filter,
    ) -> PyResult<Array<'py>> {
        let (rays, bodies) = (rays.as_slice()?.to_vec(), self.bodies(None)?);
        Ok(py.detach(|| queries::cast_rays(&self.simulation, &bodies, &rays, &filter))?.into_pyarray(py))
    }

    fn query(&self, question: queries::Question, filter: queries::Filter) -> PyResult<Vec<queries::Answer>> {
        queries::ask(&self.simulation, question, &filter)
    }
}
