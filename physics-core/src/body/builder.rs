//! The description from which a body is made.

use std::convert::Infallible;

use super::MassSource;
use crate::check::Check;
use crate::keep::Keep;
use crate::{IntoPoint, IntoRotation, IntoVector, MassProperties, Pose, Result, Vector};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keep)]
#[non_exhaustive]
pub enum BodyKind {
    /// Forces, contacts and joints.
    Dynamic,
    /// Nothing. Scene files call it `static`.
    Fixed,
    /// Only its own velocity or target pose. It pushes dynamic bodies and is never pushed.
    Kinematic,
}

/// The description of a rigid body, with colliders of type `C`. Its values are checked when it is added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Body<C = Infallible> {
    pub(super) kind: BodyKind,
    pub(super) pose: Pose,
    pub(super) velocity: Vector,
    pub(super) angular_velocity: Vector,
    pub(super) mass: MassSource,
    pub(super) damping: [f32; 2],
    pub(super) factors: [Vector; 2],
    pub(super) gravity_scale: f32,
    pub(super) load: [Vector; 2],
    pub(super) bullet: bool,
    pub(super) enabled: bool,
    pub(super) asleep: bool,
    pub(super) can_sleep: bool,
    pub(super) user_data: u64,
    colliders: Vec<C>,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($value:ident: $kind:ty) => |$body:ident| $store:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $value: $kind) -> Self {
            let $body = &mut self;
            $store;
            self
        }
    )*};
}

impl<C> Body<C> {
    /// A body of this kind, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            pose: Pose::default(),
            velocity: Vector::zeros(),
            angular_velocity: Vector::zeros(),
            mass: MassSource::default(),
            damping: [0.0; 2],
            factors: [Vector::repeat(1.0); 2],
            gravity_scale: 1.0,
            load: [Vector::zeros(); 2],
            bullet: false,
            enabled: true,
            asleep: false,
            can_sleep: true,
            user_data: 0,
            colliders: Vec::new(),
        }
    }

    /// A body that forces move.
    pub fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// A body that never moves.
    pub fn fixed() -> Self {
        Self::new(BodyKind::Fixed)
    }

    /// A body that the program moves.
    pub fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    setters! {
        /// Puts the body's origin here, in m.
        at(position: impl IntoPoint) => |body| body.pose.position = position.into_point();
        /// Turns the body about its origin.
        rotated(rotation: impl IntoRotation) => |body| body.pose.rotation = rotation.into_rotation();
        /// Sets the position and the rotation.
        pose(pose: Pose) => |body| body.pose = pose;
        /// The velocity of the centre of mass, in m/s.
        velocity(velocity: impl IntoVector) => |body| body.velocity = velocity.into_vector();
        /// In rad/s, about the world's axes.
        angular_velocity(spin: impl IntoVector) => |body| body.angular_velocity = spin.into_vector();
        /// The total mass in kg, in place of the colliders'. Their inertia is scaled to match. With no collider
        /// and no inertia, the body turns as a ball of water of this mass would.
        mass(mass: f32) => |body| body.mass.mass = Some(mass.into());
        /// The moments about the body's own axes through its centre of mass, in kg m².
        inertia(moments: impl IntoPoint) => |body| body.mass.set_moments(moments);
        /// The centre of mass in the body's frame, in m, in place of the colliders'.
        centre_of_mass(centre: impl IntoPoint) => |body| body.mass.centre = Some(centre.into_point().coords);
        /// Mass, centre and inertia at once, in place of the colliders'.
        mass_properties(properties: MassProperties) => |body| body.mass = properties.into();
        /// Speed decays as `exp(-rate · t)`, with the rate in 1/s.
        linear_damping(rate: f32) => |body| body.damping[0] = rate;
        /// Spin decays as `exp(-rate · t)`, with the rate in 1/s.
        angular_damping(rate: f32) => |body| body.damping[1] = rate;
        /// Scales every change of velocity along each world axis, gravity's too. 0 locks an axis.
        linear_factor(factor: impl IntoVector) => |body| body.factors[0] = factor.into_vector();
        /// Scales every change of spin about each world axis. 0 locks an axis. A body with any factor other
        /// than 1 does not precess or tumble by itself.
        angular_factor(factor: impl IntoVector) => |body| body.factors[1] = factor.into_vector();
        /// Multiplies gravity for this body.
        gravity_scale(scale: f32) => |body| body.gravity_scale = scale;
        /// A force in N at the centre of mass that acts until it is changed.
        constant_force(force: impl IntoVector) => |body| body.load[0] = force.into_vector();
        /// A torque in N m that acts until it is changed.
        constant_torque(torque: impl IntoVector) => |body| body.load[1] = torque.into_vector();
        /// Asks for continuous collision against moving bodies too. Against fixed ones it is always on.
        bullet(bullet: bool) => |body| body.bullet = bullet;
        /// A disabled body keeps its id and its state, but neither moves nor touches anything.
        enabled(enabled: bool) => |body| body.enabled = enabled;
        /// Starts the body asleep.
        asleep(asleep: bool) => |body| body.asleep = asleep;
        /// With `false`, the body keeps itself and its island awake.
        can_sleep(can_sleep: bool) => |body| body.can_sleep = can_sleep;
        /// A number of your own, which events carry.
        user_data(data: u64) => |body| body.user_data = data;
        /// Adds a collider.
        collider(collider: C) => |body| body.colliders.push(collider);
        /// Adds several colliders.
        colliders(colliders: impl IntoIterator<Item = C>) => |body| body.colliders.extend(colliders);
    }

    #[doc(hidden)]
    pub fn take_colliders(&mut self) -> Vec<C> {
        std::mem::take(&mut self.colliders)
    }

    pub(super) fn validate(&self) -> Result<()> {
        let check = Check("body");
        check.point("position", self.pose.position)?;
        check.rotation("rotation", self.pose.rotation)?;
        check.vector("velocity", self.velocity)?;
        check.vector("angular_velocity", self.angular_velocity)?;
        check.not_negative("linear_damping", self.damping[0])?;
        check.not_negative("angular_damping", self.damping[1])?;
        check.factors("linear_factor", self.factors[0])?;
        check.factors("angular_factor", self.factors[1])?;
        check.finite("gravity_scale", self.gravity_scale)?;
        check.vector("force", self.load[0])?;
        check.vector("torque", self.load[1]).map(drop)
    }
}
