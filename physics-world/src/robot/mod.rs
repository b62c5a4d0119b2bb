//! Robots: a [`Model`] as bodies and joints, read and driven in joint space.
//!
//! Links that are welded together become one body. The joints of one link become one joint of the engine wherever they
//! form a gimbal, and are otherwise parted by a body of next to no mass. So a robot runs under every solver.

mod actuation;
mod build;
mod coordinates;
mod coupling;
mod edit;
mod lists;
mod loads;
mod mass;
mod rig;
mod sensors;
mod state;
mod surfaces;
mod view;

use std::sync::Arc;

use physics_core::keep::{CloneInPlace, Keep, require};
use physics_scene::Model;

pub(crate) use self::coupling::Coupling;
pub use self::edit::RobotMut;
pub use self::lists::{List, ListCheck};
use self::rig::{Mount, Rig};
pub use self::state::{FrameMotion, RobotView};
pub use self::surfaces::{ContactFilter, geom_shapes};
pub use self::view::{LinkState, RobotRef};
use crate::{BodyId, Collider, ColliderId, IntoPoint, IntoRotation, JointId, Pose, Result, RobotId, Vector, World};

/// A model and where it is to stand, ready to be added to any number of worlds. Clones share their shapes.
///
/// ```
/// use physics_world::prelude::*;
///
/// let text = r#"
///     <mujoco>
///       <worldbody>
///         <body name="arm">
///           <joint name="shoulder" axis="0 1 0"/>
///           <geom type="capsule" fromto="0 0 0 0.5 0 0" size="0.02"/>
///         </body>
///       </worldbody>
///       <actuator><position joint="shoulder" kp="400" kv="10"/></actuator>
///     </mujoco>"#;
/// let mut world = World::new(WorldConfig::default().gravity([0.0, 0.0, -9.81]))?;
/// let arm = world.add_robot(&Robot::new(Model::parse("arm", text)?)?)?;
///
/// world.robot_mut(arm)?.set_controls(&[-1.0])?;
/// for _ in 0..500 {
///     world.step(0.002)?;
/// }
/// assert!((world.robot(arm)?.positions()[0] + 1.0).abs() < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Robot {
    model: Arc<Model>,
    rig: Arc<Rig>,
    /// By geom, each placed on its body.
    colliders: Arc<[Collider]>,
    pose: Pose,
    layers: u64,
    mask: u64,
}

impl Robot {
    /// Checks the model, and builds its shapes.
    pub fn new(model: impl Into<Arc<Model>>) -> Result<Self> {
        let model = model.into();
        let rig = Arc::new(Rig::new(&model)?);
        let colliders = surfaces::colliders(&model, &rig)?.into();
        Ok(Self { model, rig, colliders, pose: Pose::default(), layers: u64::MAX, mask: u64::MAX })
    }

    /// The model.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Puts the origin of the model's frame here, in m.
    pub fn at(self, position: impl IntoPoint) -> Self {
        Self { pose: Pose::new(position, self.pose.rotation), ..self }
    }

    /// Turns the model's frame. Models have z up, so a world with y up needs a quarter turn back about x.
    pub fn rotated(self, rotation: impl IntoRotation) -> Self {
        Self { pose: Pose::new(self.pose.position, rotation), ..self }
    }

    /// Sets the layers that its colliders are on. The default is all of them.
    pub fn layers(self, layers: u64) -> Self {
        Self { layers, ..self }
    }

    /// Sets the layers that its colliders meet, its own too. The default is all of them.
    pub fn mask(self, mask: u64) -> Self {
        Self { mask, ..self }
    }
}

#[derive(CloneInPlace, Debug, Keep)]
pub(crate) struct RobotState {
    model: Arc<Model>,
    #[keep(derived)]
    rig: Arc<Rig>,
    /// By segment.
    pub bodies: Vec<BodyId>,
    joints: Vec<Option<JointId>>,
    /// By geom.
    colliders: Vec<ColliderId>,
    /// By tendon, unless it exerts nothing.
    tendons: Vec<Option<JointId>>,
    /// By equality, unless it is between parts that cannot move against each other.
    equalities: Vec<Option<JointId>>,
    /// By actuator.
    controls: Vec<f64>,
    activations: Vec<f64>,
    /// By velocity: what the user applies.
    forces: Vec<f64>,
    /// By link, in kg.
    masses: Vec<f64>,
    /// By geom, against sliding.
    frictions: Vec<f64>,
    /// By segment: the velocity and the spin before the last step, if a sensor needs accelerations.
    last_motions: Vec<[Vector; 2]>,
    /// By link, if the model has a fluid: the velocity and the spin that its drag alone would have left it with after the
    /// last step, in its principal axes. It is empty once the velocities have been set.
    #[keep(default)]
    coasting: Vec<[Vector; 2]>,
    /// The world's time when it was last reset, in s.
    reset_time: f64,
    /// Whether its actuators' forces must be worked out anew for each step.
    is_restless: bool,
}

impl World {
    /// Adds a robot's bodies and joints, at its model's [start positions](Model::start_positions).
    ///
    /// The world keeps its own gravity, and is stepped as you choose: the model has both, as advice.
    pub fn add_robot(&mut self, robot: &Robot) -> Result<RobotId> {
        let mut state = RobotState::new(robot);
        if let Err(error) = state.build(robot, self) {
            return state.bodies.into_iter().try_for_each(|body| self.remove_body(body)).and(Err(error));
        }
        let id = self.parts.robots.insert(state);
        self.robot_mut(id)?.reset().map(|()| id).inspect_err(|_| drop(self.remove_robot(id)))
    }

    /// Removes a robot with all its bodies. Removing one of those alone leaves the rest as plain bodies and joints.
    pub fn remove_robot(&mut self, id: RobotId) -> Result<()> {
        self.parts.robots.remove(id)?.bodies.into_iter().try_for_each(|body| self.remove_body(body))
    }

    /// Reads a robot.
    pub fn robot(&self, id: RobotId) -> Result<RobotRef<'_>> {
        self.parts.robots.get(id).map(|state| RobotRef { world: self, state, id })
    }

    /// Sets or drives a robot.
    pub fn robot_mut(&mut self, id: RobotId) -> Result<RobotMut<'_>> {
        self.parts.robots.index_of(id).map(|index| RobotMut { world: self, id, index })
    }

    /// Every robot, in an order that depends only on the calls made so far.
    pub fn robots(&self) -> impl Iterator<Item = RobotRef<'_>> {
        self.parts.robots.iter().map(|(id, state)| RobotRef { world: self, state, id })
    }

    /// Checks the robots that were read from a file.
    pub(crate) fn rebuild_robots(&mut self) -> Result<()> {
        for robot in self.parts.robots.places_mut().iter_mut().flatten() {
            robot.rig = Arc::new(Rig::new(&robot.model)?);
            let (model, segments) = (&robot.model, &robot.rig.segments);
            let lengths = [
                (robot.bodies.len(), segments.len()),
                (robot.joints.len(), segments.len()),
                (robot.last_motions.len(), segments.len()),
                (robot.colliders.len(), model.geoms.len()),
                (robot.frictions.len(), model.geoms.len()),
                (robot.tendons.len(), model.tendons.len()),
                (robot.equalities.len(), model.equalities.len()),
                (robot.controls.len(), model.actuators.len()),
                (robot.activations.len(), model.actuators.len()),
                (robot.forces.len(), model.velocity_count()),
                (robot.masses.len(), model.links.len()),
            ];
            require(lengths.iter().all(|(own, wanted)| own == wanted), "a robot's lists")?;
            let numbers = [&robot.controls, &robot.activations, &robot.forces, &robot.masses, &robot.frictions];
            require(numbers.into_iter().flatten().all(|number| number.is_finite()), "a robot's numbers")?;
            robot.bodies.iter().try_for_each(|&body| self.bodies.get(body).map(drop))?;
        }
        Ok(())
    }
}
