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
    /// For each vehicle. One that has been removed has none.
    pub(crate) wheels: Vec<Vec<Pose>>,
    pub(crate) waters: Vec<Option<Pose>>,
}

/// Something that has a pose in each frame, by its place in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Body(usize),
    /// The vehicle's place, and the wheel's number.
    Wheel(usize, usize),
    Water(usize),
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
    /// Whether it, or one of its bodies, is switched off.
    #[serde(skip)]
    pub(crate) disabled: bool,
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
    /// The vertices of a solid's skin, in m.
    pub(crate) skin: Vec<Point>,
    pub(crate) asleep: bool,
    pub(crate) disabled: bool,
}

/// What is drawn between a soft body's vertices.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Topology {
    pub triangles: Vec<[u32; 3]>,
    pub lines: Vec<[u32; 2]>,
    /// The triangles of a solid's skin.
    pub skin: Vec<[u32; 3]>,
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
        let world = simulation.world();
        let is_off = |id: &BodyId| world.body(*id).is_ok_and(|body| !body.is_enabled());
        let joints = simulation.joints().iter().map(|(_, id)| {
            world.joint(id).map_or(JointState::GONE, |joint| JointState {
                force: joint.force(),
                torque: joint.torque(),
                broken: joint.is_broken(),
                disabled: !joint.is_enabled() || joint.bodies().iter().flatten().any(is_off),
            })
        });
        let wheels = |id| world.vehicle(id).iter().flat_map(|own| own.wheels()).map(|wheel| wheel.pose()).collect();
        Self {
            step: simulation.step_count(),
            time: simulation.time(),
            bodies: bodies.collect(),
            joints: joints.collect(),
            soft: SoftState::all(simulation, before.map_or(&[], |frame| &frame.soft)),
            wheels: simulation.vehicles().iter().map(|(_, id)| wheels(id)).collect(),
            waters: simulation.waters().iter().map(|(_, id)| world.water(id).ok().map(Water::pose)).collect(),
        }
    }

    /// Everything that it gives a pose for. The bodies come first, so their places are the same here.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> {
        let wheels = self.wheels.iter().enumerate();
        let wheels = wheels.flat_map(|(vehicle, own)| (0..own.len()).map(move |wheel| Node::Wheel(vehicle, wheel)));
        (0..self.bodies.len()).map(Node::Body).chain(wheels).chain((0..self.waters.len()).map(Node::Water))
    }

    /// Nothing, once it has been removed.
    pub(crate) fn pose(&self, node: Node) -> Option<Pose> {
        match node {
            Node::Body(place) => self.bodies.get(place)?.map(|state| state.pose()),
            Node::Wheel(vehicle, wheel) => self.wheels.get(vehicle)?.get(wheel).copied(),
            Node::Water(place) => *self.waters.get(place)?,
        }
    }

    pub(crate) fn is_asleep(&self, node: Node) -> bool {
        matches!(node, Node::Body(place) if self.bodies[place].is_some_and(|state| state.asleep))
    }

    /// How many bodies and vertices it holds.
    pub(crate) fn size(&self) -> usize {
        self.bodies.len() + self.soft.iter().map(|soft| soft.positions.len() + soft.skin.len()).sum::<usize>()
    }
}

impl SoftState {
    /// Each shares its topology with its state `before`, unless it has torn since.
    pub(crate) fn all(simulation: &Simulation, before: &[Self]) -> Vec<Self> {
        let states = simulation.soft_bodies().iter().enumerate().map(|(place, (_, id))| {
            let Ok(soft) = simulation.world().soft_body(id) else { return Self::default() };
            let (triangles, skin) = (soft.triangles().to_vec(), soft.skin_triangles().to_vec());
            let now = Topology { triangles, lines: soft.lines().collect(), skin };
            let earlier = before.get(place).map(|state| &state.topology).filter(|earlier| ***earlier == now);
            let (origin, mut skin) = (soft.bounds().0, Vec::new());
            soft.copy_skin(origin, &mut skin, &mut Vec::new());
            Self {
                positions: soft.positions().collect(),
                velocities: soft.velocities().to_vec(),
                topology: earlier.cloned().unwrap_or_else(|| Arc::new(now)),
                skin: skin.into_iter().map(|place| origin + Vector::from(place).cast()).collect(),
                asleep: soft.is_asleep(),
                disabled: !soft.is_enabled(),
            }
        });
        states.collect()
    }

    /// The vertices that are drawn: those of its skin, if it has one.
    pub(crate) fn drawn(&self) -> &[Point] {
        if self.topology.skin.is_empty() { &self.positions } else { &self.skin }
    }
}

impl Topology {
    /// The triangles between the vertices that are drawn.
    pub fn drawn(&self) -> &[[u32; 3]] {
        if self.skin.is_empty() { &self.triangles } else { &self.skin }
    }
}

impl JointState {
    /// Whether it joins its bodies now.
    pub(crate) fn holds(&self) -> bool {
        !self.broken && !self.disabled
    }

    /// Stands for a joint that has been removed.
    pub(crate) const GONE: Self =
        Self { force: Vector::new(0.0, 0.0, 0.0), torque: Vector::new(0.0, 0.0, 0.0), broken: true, disabled: false };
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
