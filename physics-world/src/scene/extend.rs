//! What the bindings to other languages need: adding a scene's tables to a running simulation, and moving one whole to
//! another process. It may change in any release.

use physics_core::Error;
use physics_core::keep::{self, Keep};
use physics_scene::{Description, Document};

use super::{Names, Result, Scene, Simulation, build};
use crate::{Robot, RobotId, Snapshot, SolverConfig};

/// A simulation but for its actions.
#[derive(Keep)]
struct Packed {
    snapshot: Vec<u8>,
    rate: f64,
    steps: [u64; 2],
    names: Vec<Vec<(String, u64)>>,
}

#[doc(hidden)]
impl Simulation {
    /// Adds the items of a scene, which may name those that are here, and carries out its actions at once. One
    /// for later is refused, since only the first scene's actions can follow a simulation to another process.
    pub fn extend(&mut self, scene: &Scene) -> Result<()> {
        let (own, at) = (scene.description()?, scene.document.place());
        let is_later = |time: f64| (time * self.rate).round() as u64 > self.step;
        if let Some((_, at)) = at.each("action", &own.actions).find(|(action, _)| is_later(action.time)) {
            return Err(at.invalid("time", "no later than now, since an action that is added is carried out at once"));
        }
        // A name is checked only once its item is in the world, which here must stay as it was.
        let taken = |simulation: &Self| {
            let bodies = own.bodies.iter().flat_map(|it| &it.name).filter(|name| simulation.bodies.id(name).is_some());
            let joints = own.joints.iter().flat_map(|it| &it.name).filter(|name| simulation.joints.id(name).is_some());
            let soft = own.soft_bodies.iter().flat_map(|it| &it.name).filter(|name| simulation.soft.id(name).is_some());
            bodies.chain(joints).chain(soft).next()
        };
        let named = self.bodies.iter().len() + self.joints.iter().len() + self.soft.iter().len();
        let present = self.world.body_count() + self.world.joint_count() + self.world.soft_body_count();
        if named > 4 * present + 64 || taken(self).is_some() {
            self.free_names();
        }
        if let Some(name) = taken(self) {
            return Err(at.error("name", format!("the name \"{name}\" is taken")));
        }
        let materials = build::add_items(&own, &at, self)?;
        at.each("action", &own.actions).try_for_each(|(action, at)| {
            at.accept(build::action::deed(&action.deed, &at, &materials, self)?.carry_out(&mut self.world))
        })
    }

    /// Adds a robot as a scene's `[[robot]]` does.
    pub fn add_robot(&mut self, robot: &Robot, name: Option<&str>) -> Result<RobotId> {
        self.free_names();
        let (own, document) = (robot.model().name.as_str(), Document::new("robot", &Description::new()));
        build::robot::place(robot, name.unwrap_or(own).into(), name.is_some(), &document.place(), self)
    }

    /// Lets the names of removed items be used again.
    fn free_names(&mut self) {
        self.bodies.retain(|id| self.world.body(id).is_ok());
        self.joints.retain(|id| self.world.joint(id).is_ok());
        self.soft.retain(|id| self.world.soft_body(id).is_ok());
        self.parts.robots.retain(|id| self.world.robot(id).is_ok());
    }

    /// Whether any action is still to come.
    pub fn has_actions(&self) -> bool {
        self.actions.last().is_some_and(|action| action.step >= self.step)
    }

    /// All of it but its actions.
    pub fn to_bytes(&self) -> physics_core::Result<Vec<u8>> {
        fn listed<I: Copy + Eq + std::hash::Hash + Into<u64>>(names: &Names<I>) -> Vec<(String, u64)> {
            names.iter().map(|(name, id)| (name.into(), id.into())).collect()
        }
        let parts = &self.parts;
        let names = vec![
            listed(&self.bodies),
            listed(&self.joints),
            listed(&self.soft),
            listed(&parts.robots),
            listed(&parts.characters),
            listed(&parts.vehicles),
            listed(&parts.waters),
        ];
        keep::to_bytes(&Packed {
            snapshot: self.world.snapshot().to_bytes()?,
            rate: self.rate,
            steps: [self.step, self.last_step],
            names,
        })
    }

    /// Takes on what [`to_bytes`](Self::to_bytes) gave. It keeps its own actions, threads and lanes.
    pub fn restore_bytes(&mut self, bytes: &[u8]) -> physics_core::Result<()> {
        fn named<I: Copy + Eq + std::hash::Hash + From<u64>>(
            noun: &'static str,
            list: Vec<(String, u64)>,
        ) -> physics_core::Result<Names<I>> {
            let (mut names, document) = (Names::new(noun), Document::new("names", &Description::new()));
            list.into_iter()
                .try_for_each(|(name, id)| names.insert(&document.place(), name, id.into()))
                .map_err(Error::snapshot)?;
            Ok(names)
        }
        let Packed { snapshot, rate, steps, names } = keep::from_bytes(bytes)?;
        let lists = <[_; 7]>::try_from(names).ok().filter(|_| super::limits::RATES.contains(&rate));
        let [bodies, joints, soft, robots, characters, vehicles, waters] =
            lists.ok_or_else(|| Error::snapshot("it is damaged"))?;
        let snapshot = Snapshot::from_bytes(&snapshot)?;
        let (own, parts) =
            ((named("body", bodies)?, named("joint", joints)?, named("soft body", soft)?), &mut self.parts);
        (parts.robots, parts.characters, parts.vehicles, parts.waters) = (
            named("robot", robots)?,
            named("character", characters)?,
            named("vehicle", vehicles)?,
            named("water", waters)?,
        );
        ((self.bodies, self.joints, self.soft), self.rate, [self.step, self.last_step]) = (own, rate, steps);
        self.world.restore(&snapshot);
        Ok(())
    }

    /// Goes back to a clone of itself. It keeps its own threads and lanes.
    pub fn rewind(&mut self, to: &Self) {
        let executor = self.world.dynamics.executor().clone();
        self.world.clone_from(&to.world);
        self.world.dynamics.set_executor(executor);
        let Self { world: _, bodies, joints, soft, rate, parts, actions, step, first, last_step } = to;
        (self.bodies, self.joints, self.soft, self.parts) =
            (bodies.clone(), joints.clone(), soft.clone(), parts.clone());
        (self.rate, self.actions, self.step, self.first, self.last_step) =
            (*rate, actions.clone(), *step, first.clone(), *last_step);
    }
}

#[doc(hidden)]
impl Scene {
    /// What its `[solver]` table says.
    pub fn solver(&self) -> Result<SolverConfig> {
        let at = self.document.place().inside("solver");
        self.description()?.solver.map_or(Ok(SolverConfig::default()), |solver| build::settings::solver(&solver, &at))
    }

    /// The same scene, with its files found from `folder`.
    #[must_use]
    pub fn in_folder(self, folder: impl Into<std::path::PathBuf>) -> Self {
        self.document.in_folder(folder).into()
    }
}
