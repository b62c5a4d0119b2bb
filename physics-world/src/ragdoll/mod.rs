//! Ragdolls: ordinary bodies and joints, built from a list of bones and driven as one.

mod build;
mod humanoid;
mod skeleton;

use std::f32::consts::TAU;

use physics_core::internal::{Check, Portable};
pub use skeleton::{Bone, Skeleton};

use crate::{Ball, BodyId, BodyRef, Hinge, JointId, Motor, Pose, PoseMotor, Result, Rotation, Softness, Vector, World};

/// The names and ids of the bodies and joints that were made from a [`Skeleton`]. The world holds all their state.
///
/// A *pose* is a rotation for each bone, in the skeleton's order: how the bone is turned from its rest, in its
/// parent's axes. At rest every bone has the skeleton's axes. The rotation of a bone with no parent is not used.
///
/// ```
/// # use physics_world::prelude::*;
/// let mut world = World::new(WorldConfig::default().gravity([0.0; 3]))?;
/// let doll = world.add_ragdoll(&Skeleton::humanoid(1.8, 70.0))?;
///
/// let (mut pose, elbow) = (doll.pose(&world)?, doll.bone("left_forearm").unwrap());
/// pose[elbow] = Rotation::from_axis_angle(&Vector::x_axis(), 1.5);
/// doll.follow(&mut world, &pose, Muscles::new(500.0, 30.0))?;
/// for _ in 0..60 {
///     world.step(1.0 / 60.0)?;
/// }
/// assert!(doll.pose(&world)?[elbow].angle_to(&pose[elbow]) < 0.02);
/// # Ok::<(), physics_world::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ragdoll {
    limbs: Vec<Limb>,
}

#[derive(Clone, Debug, PartialEq)]
struct Limb {
    name: String,
    body: BodyId,
    drive: Option<Drive>,
    /// In its parent's frame, in m.
    anchor: Vector,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Drive {
    /// `tilt` turns the bone from its rest to the middle of its cone, where the joint's angles are zero.
    Ball {
        joint: JointId,
        tilt: Rotation,
    },
    Hinge {
        joint: JointId,
        axis: Vector,
    },
}

/// How hard a ragdoll's joints pull toward a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Muscles {
    spring: Softness,
    max_torque: f32,
}

impl Muscles {
    /// A spring of `stiffness` N m/rad and a damper of `damping` N m s/rad in every joint.
    pub fn new(stiffness: f32, damping: f32) -> Self {
        Softness::spring(stiffness, damping).into()
    }

    /// Caps each joint's torque, in N m, so that a blow or a load can overcome it.
    pub fn max_torque(self, max_torque: f32) -> Self {
        Self { max_torque, ..self }
    }

    fn validate(&self) -> Result<()> {
        self.spring.validate("muscles")?;
        Check("muscles").that(self.max_torque >= 0.0, "max_torque", self.max_torque, "zero or more").map(drop)
    }
}

impl From<Softness> for Muscles {
    fn from(spring: Softness) -> Self {
        Self { spring, max_torque: f32::INFINITY }
    }
}

impl Ragdoll {
    /// The place of the bone with this name.
    pub fn bone(&self, name: &str) -> Option<usize> {
        self.limbs.iter().position(|limb| limb.name == name)
    }

    /// The body of the bone with this name. Its origin is the bone's anchor.
    pub fn body(&self, name: &str) -> Option<BodyId> {
        self.bone(name).map(|place| self.limbs[place].body)
    }

    /// The [`Ball`] or [`Hinge`] that ties the bone with this name to its parent.
    pub fn joint(&self, name: &str) -> Option<JointId> {
        self.limbs[self.bone(name)?].drive.map(Drive::joint)
    }

    /// Each bone's name.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.limbs.iter().map(|limb| limb.name.as_str())
    }

    /// Each bone's body.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.limbs.iter().map(|limb| limb.body)
    }

    /// Each bone's joint, if it has a parent.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = Option<JointId>> {
        self.limbs.iter().map(|limb| limb.drive.map(Drive::joint))
    }

    /// The pose that it is in. A bone with no parent, or whose joint was removed, gives its rotation in the world.
    pub fn pose(&self, world: &World) -> Result<Vec<Rotation>> {
        self.limbs
            .iter()
            .map(|limb| world.body(limb.body).map(|body| limb.turn(world).unwrap_or(body.rotation())))
            .collect()
    }

    /// Pulls every joint toward `pose`, as far as its limits let it. Call it at each step to follow an animation.
    /// Joints that were removed are passed over.
    pub fn follow(&self, world: &mut World, pose: &[Rotation], muscles: Muscles) -> Result<()> {
        self.follow_each(world, pose, |_| Some(muscles))
    }

    /// As [`follow`](Self::follow), with the muscles that `muscles` gives for each bone's name. With `None` it is limp.
    pub fn follow_each(
        &self,
        world: &mut World,
        pose: &[Rotation],
        muscles: impl Fn(&str) -> Option<Muscles>,
    ) -> Result<()> {
        self.check_pose(pose)?;
        self.names().filter_map(&muscles).try_for_each(|muscles| muscles.validate())?;
        let mut limbs = self.limbs.iter().zip(pose);
        limbs.try_for_each(|(limb, &turn)| limb.pull(world, muscles(&limb.name).map(|muscles| (turn, muscles))))
    }

    /// Takes `pose` at once, as when an animated figure is handed over to the physics. Bones with no parent stay where
    /// they are, so place those first. Every other bone then moves as one with its parent.
    pub fn set_pose(&self, world: &mut World, pose: &[Rotation]) -> Result<()> {
        self.check_pose(pose)?;
        self.bodies().try_for_each(|body| world.body(body).map(drop))?;
        self.limbs.iter().zip(pose).try_for_each(|(limb, &turn)| limb.place(world, turn))
    }

    fn check_pose(&self, pose: &[Rotation]) -> Result<()> {
        let check = Check("ragdoll");
        check.that(pose.len() == self.limbs.len(), "the pose's length", pose.len(), "the number of bones")?;
        pose.iter().try_for_each(|&turn| check.rotation("pose", turn).map(drop))
    }

    /// Holds the pose that it is in.
    pub fn hold(&self, world: &mut World, muscles: Muscles) -> Result<()> {
        muscles.validate()?;
        self.limbs.iter().try_for_each(|limb| limb.pull(world, limb.turn(world).map(|turn| (turn, muscles))))
    }

    /// Goes limp.
    pub fn relax(&self, world: &mut World) -> Result<()> {
        self.limbs.iter().try_for_each(|limb| limb.pull(world, None))
    }
}

impl Drive {
    fn joint(self) -> JointId {
        let (Self::Ball { joint, .. } | Self::Hinge { joint, .. }) = self;
        joint
    }
}

impl Limb {
    fn parent<'a>(&self, world: &'a World) -> Option<BodyRef<'a>> {
        world.body(world.joint(self.drive?.joint()).ok()?.bodies()[0]?).ok()
    }

    /// From its rest, in its parent's axes.
    fn turn(&self, world: &World) -> Option<Rotation> {
        Some(self.parent(world)?.rotation().inverse() * world.body(self.body).ok()?.rotation())
    }

    fn place(&self, world: &mut World, turn: Rotation) -> Result<()> {
        let Some(parent) = self.parent(world) else { return Ok(()) };
        let pose = Pose::new(parent.pose().to_world(self.anchor), parent.rotation() * turn);
        let centre = pose.to_world(world.body(self.body)?.local_centre_of_mass());
        let (velocity, spin) = (parent.velocity_at(centre), parent.angular_velocity());
        let mut body = world.body_mut(self.body)?;
        body.set_pose(pose)?;
        body.set_velocity(velocity).and(body.set_angular_velocity(spin))
    }

    fn pull(&self, world: &mut World, aim: Option<(Rotation, Muscles)>) -> Result<()> {
        let Some((drive, Ok(mut joint))) = self.drive.map(|drive| (drive, world.joint_mut(drive.joint()))) else {
            return Ok(());
        };
        match drive {
            Drive::Ball { tilt, .. } => joint.modify(|ball: Ball| {
                ball.motor(
                    aim.map(|(turn, by)| PoseMotor::new(turn * tilt.inverse(), by.spring).max_torque(by.max_torque)),
                )
            }),
            Drive::Hinge { axis, .. } => joint.modify(|hinge: Hinge| {
                // Of the angles that give this turn, the one nearest to the middle of the limits.
                let middle = hinge.angle.limits.map(|[low, high]| (low + high) / 2.0).filter(|angle| angle.is_finite());
                let middle = middle.unwrap_or(0.0);
                let angle = |turn: Rotation| {
                    middle + libm::remainderf(2.0 * f32::angle_of(turn.imag().dot(&axis), turn.w) - middle, TAU)
                };
                hinge.motor(aim.map(|(turn, by)| Motor::servo(angle(turn), by.spring).max_force(by.max_torque)))
            }),
        }
    }
}
