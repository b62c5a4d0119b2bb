//! Rigid bodies.

use bevy::math::DVec3;
use bevy::prelude::*;

use crate::ledger::Tracked;

/// Makes the entity a rigid body. The [`Collider`](crate::Collider)s on it and on its descendants are its shape.
///
/// Insert another to change its kind. A body that moves gets a [`LinearVelocity`] and an [`AngularVelocity`] at once,
/// and a [`Position`] with its first step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(immutable)]
#[reflect(Component)]
#[require(Transform, Tracked)]
pub enum RigidBody {
    /// Forces, contacts and joints move it, and a change of its `Transform` teleports it. It stays where it is
    /// until a collider or a [`Mass`] gives it a mass.
    #[default]
    Dynamic,
    /// It pushes and is never pushed. Its velocity moves it, and so does a change of its `Transform`, to which it
    /// travels in the next step and there stops.
    Kinematic,
    /// It moves only when its `Transform` is changed.
    Static,
}

/// Where the entity is in the world, in m, whatever its parent and the [origin](crate::PhysicsCommands::move_origin).
///
/// Writing it teleports a body of any kind, and sets the translation of its `Transform`. Give one to anything that is
/// placed too far out for `f32`. It is never interpolated.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component)]
#[require(Transform, Tracked)]
pub struct Position(pub DVec3);

macro_rules! values {
    ($($(#[$doc:meta])* $name:ident($value:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
        #[reflect(Component)]
        pub struct $name(pub $value);
    )*};
}

values! {
    /// The velocity of the centre of mass along the world's axes, in m/s.
    #[derive(Default)]
    LinearVelocity(Vec3);
    /// The spin about the world's axes, in rad/s.
    #[derive(Default)]
    AngularVelocity(Vec3);
    /// The total mass in kg, in place of what the colliders' densities give. The inertia is scaled to match.
    Mass(f32);
    /// The centre of mass along the body's axes, in m, in place of the colliders'.
    CenterOfMass(Vec3);
    /// The moments of inertia about the body's axes, in kg m², in place of the colliders'.
    AngularInertia(Vec3);
    /// Multiplies gravity.
    GravityScale(f32);
    /// The rate at which speed decays, in 1/s.
    LinearDamping(f32);
    /// The rate at which spin decays, in 1/s.
    AngularDamping(f32);
    /// A force at the centre of mass along the world's axes, in N. [`Forces`](crate::Forces) has those that last a step.
    #[derive(Default)]
    ConstantForce(Vec3);
    /// A torque about the world's axes, in N m.
    #[derive(Default)]
    ConstantTorque(Vec3);
}

/// The world's axes along and about which nothing can accelerate a body.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component)]
pub struct LockedAxes {
    /// Along x, y and z.
    pub translation: BVec3,
    /// About x, y and z.
    pub rotation: BVec3,
}

impl LockedAxes {
    /// It never turns.
    pub const ROTATION: Self = Self { translation: BVec3::FALSE, rotation: BVec3::TRUE };
    /// It stays in its place, and turns.
    pub const TRANSLATION: Self = Self { translation: BVec3::TRUE, rotation: BVec3::FALSE };
    /// It stays in a plane across z, as in a 2D game.
    pub const PLANE: Self =
        Self { translation: BVec3::new(false, false, true), rotation: BVec3::new(true, true, false) };
}

/// On a body that sleeps. Insert it to put the body to sleep, and remove it to wake it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[component(storage = "SparseSet")]
#[reflect(Component)]
pub struct Sleeping;

/// The body never sleeps.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct SleepingDisabled;

/// Takes a body or a soft body out of the simulation and of queries, as Bevy's `Disabled` does. It keeps its state.
/// A body that runs away gets one.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct RigidBodyDisabled;

/// When the body is thrown off its path, it is swept against moving bodies too. Other fast motion needs no marker.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct Bullet;

/// The entity's `Transform` or soft mesh is that of the last step, and is not eased between steps.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct NoInterpolation;
