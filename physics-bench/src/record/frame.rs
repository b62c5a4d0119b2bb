//! The state of a scene at one step, in a form that does not depend on the engine that computed it.

use std::sync::Arc;

use physics_world::IntoRotation;
use physics_world::prelude::*;
use physics_world::scene::Simulation;
use serde::{Deserialize, Deserializer};

/// A scene at one step. Its lists are in the order of the scene.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// How many steps had been taken.
    pub step: u64,
    /// In s.
    pub time: f64,
    /// A body that has been removed is `None`.
    pub bodies: Vec<Option<BodyState>>,
    /// The joints.
    pub joints: Vec<JointState>,
    /// The soft bodies. One that has been removed has no vertices.
    pub soft: Vec<SoftState>,
}

/// One joint at one step, as a trace gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct JointState {
    /// On its second body, in N.
    #[serde(deserialize_with = "from::<_, [f32; 3], _>")]
    pub force: Vector,
    /// On its second body, in N m.
    #[serde(deserialize_with = "from::<_, [f32; 3], _>")]
    pub torque: Vector,
    /// Whether it has let go, or has been removed.
    pub broken: bool,
}

/// One soft body at one step.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SoftState {
    /// Of each vertex, in m.
    pub positions: Vec<Point>,
    /// Of each vertex, in m/s.
    pub velocities: Vec<Vector>,
    /// Frames share it until a tear.
    pub(crate) topology: Arc<Topology>,
}

/// What is drawn between a soft body's vertices.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Topology {
    pub triangles: Vec<[u32; 3]>,
    pub lines: Vec<[u32; 2]>,
}

/// One rigid body at one step, as a trace gives it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct BodyState {
    /// Of its origin, in m.
    #[serde(deserialize_with = "from::<_, [f64; 3], _>")]
    pub position: Point,
    /// Its attitude.
    #[serde(deserialize_with = "rotation")]
    pub rotation: Rotation,
    /// Of its centre of mass, in m/s.
    #[serde(deserialize_with = "from::<_, [f32; 3], _>")]
    pub velocity: Vector,
    /// In rad/s.
    #[serde(deserialize_with = "from::<_, [f32; 3], _>")]
    pub angular_velocity: Vector,
    /// The sum of the contact forces on it, in N.
    #[serde(deserialize_with = "from::<_, [f32; 3], _>")]
    pub contact_force: Vector,
    /// Whether it sleeps.
    pub asleep: bool,
}

fn from<'de, D: Deserializer<'de>, A: Deserialize<'de>, T: From<A>>(source: D) -> Result<T, D::Error> {
    A::deserialize(source).map(T::from)
}

fn rotation<'de, D: Deserializer<'de>>(source: D) -> Result<Rotation, D::Error> {
    <[f64; 4]>::deserialize(source).map(IntoRotation::into_rotation)
}

impl Frame {
    /// Shares what has not changed with the frame `before`.
    pub(crate) fn of(simulation: &Simulation, before: Option<&Self>) -> Self {
        let bodies = simulation.bodies().iter().map(|(_, id)| {
            let body = simulation.world().body(id).ok()?;
            Some(BodyState {
                position: body.position(),
                rotation: body.rotation(),
                velocity: body.velocity(),
                angular_velocity: body.angular_velocity(),
                contact_force: body.contact_force(),
                asleep: body.is_asleep(),
            })
        });
        let joints = simulation.joints().iter().map(|(_, id)| match simulation.world().joint(id) {
            Ok(joint) => JointState { force: joint.force(), torque: joint.torque(), broken: joint.is_broken() },
            Err(_) => JointState::GONE,
        });
        let soft = simulation.soft_bodies().iter().enumerate().map(|(place, (_, id))| {
            let Ok(soft) = simulation.world().soft_body(id) else { return SoftState::default() };
            let now = Topology { triangles: soft.triangles().to_vec(), lines: soft.lines().collect() };
            let earlier = before.and_then(|frame| frame.soft.get(place)).map(|state| &state.topology);
            let topology = earlier.filter(|earlier| ***earlier == now).cloned().unwrap_or_else(|| Arc::new(now));
            SoftState { positions: soft.positions().collect(), velocities: soft.velocities().to_vec(), topology }
        });
        let (step, time) = (simulation.step_count(), simulation.time());
        Self { step, time, bodies: bodies.collect(), soft: soft.collect(), joints: joints.collect() }
    }

    /// How many bodies and vertices it holds.
    pub(crate) fn size(&self) -> usize {
        self.bodies.len() + self.soft.iter().map(|soft| soft.positions.len()).sum::<usize>()
    }
}

impl JointState {
    /// Stands for a joint that has been removed.
    pub(crate) const GONE: Self =
        Self { force: Vector::new(0.0, 0.0, 0.0), torque: Vector::new(0.0, 0.0, 0.0), broken: true };
}

impl BodyState {
    /// Stands for a body that is not there, so that any measure of it misses.
    pub(crate) fn unknown() -> Self {
        let nowhere = Vector::repeat(f32::NAN);
        Self {
            position: nowhere.cast().into(),
            rotation: [f32::NAN; 4].into_rotation(),
            velocity: nowhere,
            angular_velocity: nowhere,
            contact_force: nowhere,
            asleep: false,
        }
    }

    /// Its frame in the world.
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }

    /// In m/s.
    pub fn speed(&self) -> f64 {
        self.velocity.cast::<f64>().norm()
    }
}
