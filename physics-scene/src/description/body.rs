//! `[[body]]` and its colliders.

use physics_core::{BodyKind, Point, Pose, Rotation, Vector};
use serde_json::Value;

use crate::keys::{Item, Keys, Read, Slot, Unfit};
use crate::{Material, Repeat, Scale, Shape};

/// A rigid body, or rows of copies of one.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Body {
    /// Unique among bodies, and not `world`. The default is one such as `body 3`.
    pub name: Option<String>,
    /// What moves it. The default is dynamic.
    #[key(default = BodyKind::Dynamic)]
    pub kind: BodyKind,
    /// Of its origin, in m.
    #[key(default)]
    pub position: Point,
    /// From its own axes to the world's.
    #[key(default)]
    pub rotation: Rotation,
    /// Of the centre of mass, in m/s and world axes.
    #[key(default)]
    pub velocity: Vector,
    /// In rad/s and world axes.
    #[key(default)]
    pub angular_velocity: Vector,
    /// In kg, with the inertia scaled to match. The default follows from the colliders' densities.
    pub mass: Option<f32>,
    /// About the centre of mass, in kg m². With this and a mass, a body needs no collider.
    pub inertia: Option<Inertia>,
    /// In m and the body's frame. The default follows from the colliders, or with a tensor is the origin.
    pub centre_of_mass: Option<Point>,
    /// In 1/s: speed decays as exp(-c t).
    #[key(default)]
    pub linear_damping: f32,
    /// In 1/s: angular speed decays as exp(-c t).
    #[key(default)]
    pub angular_damping: f32,
    /// Scales every change of velocity along each world axis. The default is 1.
    #[key(default = Vector::repeat(1.0))]
    pub linear_factor: Vector,
    /// Scales every change of angular velocity about each world axis. The default is 1.
    #[key(default = Vector::repeat(1.0))]
    pub angular_factor: Vector,
    /// Multiplies the world's gravity. The default is 1.
    #[key(default = 1.0)]
    pub gravity_scale: f32,
    /// Constant, at the centre of mass, in N and world axes.
    #[key(default)]
    pub force: Vector,
    /// Constant, in N m and world axes.
    #[key(default)]
    pub torque: Vector,
    /// Whether it has continuous collision against moving bodies too.
    #[key(default)]
    pub bullet: bool,
    /// Whether it takes part in the simulation. By default it does.
    #[key(default = true)]
    pub enabled: bool,
    /// Whether it starts asleep.
    #[key(default)]
    pub asleep: bool,
    /// Whether it may fall asleep. By default it may.
    #[key(default = true)]
    pub can_sleep: bool,
    /// Any number of your own.
    #[key(default)]
    pub user_data: u64,
    /// The names of bodies that it passes through.
    #[key(default)]
    pub ignore: Vec<String>,
    /// Rows of copies, of which the first counts fastest.
    #[key(each = "repeat")]
    pub repeats: Vec<Repeat>,
    /// What it collides with, and what gives it mass.
    #[key(each = "collider")]
    pub colliders: Vec<Collider>,
}

impl Body {
    /// A body that nothing moves.
    #[must_use]
    pub fn fixed() -> Self {
        Self::new().kind(BodyKind::Fixed)
    }

    /// A body that only its own velocity moves.
    #[must_use]
    pub fn kinematic() -> Self {
        Self::new().kind(BodyKind::Kinematic)
    }
}

/// What a `set` does to a body. A value that is left out stays as it is.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct BodyChange {
    /// The body's name.
    pub body: String,
    /// What moves it.
    pub kind: Option<BodyKind>,
    /// Whether it takes part in the simulation.
    pub enabled: Option<bool>,
    /// In kg.
    pub mass: Option<f32>,
    /// Of its origin, in m.
    pub position: Option<Point>,
    /// From its own axes to the world's.
    pub rotation: Option<Rotation>,
    /// Of the centre of mass, in m/s and world axes.
    pub velocity: Option<Vector>,
    /// In rad/s and world axes.
    pub angular_velocity: Option<Vector>,
    /// Constant, at the centre of mass, in N and world axes.
    pub force: Option<Vector>,
    /// Constant, in N m and world axes.
    pub torque: Option<Vector>,
    /// Multiplies the world's gravity.
    pub gravity_scale: Option<f32>,
    /// The pose to which a kinematic body travels in the next step.
    pub target: Option<Pose>,
    /// In 1/s.
    pub linear_damping: Option<f32>,
    /// In 1/s.
    pub angular_damping: Option<f32>,
    /// Scales each change of velocity, along the world's axes.
    pub linear_factor: Option<Vector>,
    /// Scales each change of spin, about the world's axes.
    pub angular_factor: Option<Vector>,
    /// Whether it is swept against dynamic bodies.
    pub bullet: Option<bool>,
    /// Whether it may sleep.
    pub can_sleep: Option<bool>,
    /// Puts it to sleep, or wakes it.
    pub asleep: Option<bool>,
    /// About the centre of mass. It needs a `mass` beside it.
    pub inertia: Option<Inertia>,
    /// In m and the body's frame, beside `inertia`. The default is the origin.
    pub centre_of_mass: Option<Point>,
    /// Goes back to the mass, the centre and the inertia of its colliders.
    #[key(default)]
    pub reset_mass: bool,
    /// Replaces all its colliders.
    #[key(name = "collider")]
    pub colliders: Option<Vec<Collider>>,
    /// The names of bodies that it passes through from then on.
    #[key(default)]
    pub ignore: Vec<String>,
    /// The names of bodies that it no longer passes through.
    #[key(default)]
    pub collide: Vec<String>,
}

/// A shape on a body, with its surface and what it meets.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Collider {
    /// Its geometry.
    #[key(flatten)]
    pub shape: Shape,
    /// In m and the body's frame.
    #[key(default)]
    pub position: Vector,
    /// From the shape's axes to the body's.
    #[key(default)]
    pub rotation: Rotation,
    /// Of the shape, along its own axes.
    pub scale: Option<Scale>,
    /// What it is made of.
    #[key(flatten, default)]
    pub material: Material,
    /// For a mesh or a heightfield, the names of its triangles' materials.
    #[key(default)]
    pub materials: Vec<String>,
    /// For each triangle an index into `materials`. The default is an OBJ file's own, in the order of its `usemtl` lines.
    pub material_indices: Option<Vec<u16>>,
    /// Whether it only reports overlaps, and pushes nothing.
    #[key(default)]
    pub sensor: bool,
    /// The layers that it is on. The default is all.
    #[key(default)]
    pub layers: Layers,
    /// The layers that it meets. The default is all.
    #[key(default)]
    pub mask: Layers,
    /// The closing speed from which the world reports hits, in m/s. By default it never does.
    pub hit_threshold: Option<f32>,
    /// Whether it collides. By default it does.
    #[key(default = true)]
    pub enabled: bool,
    /// Any number of your own.
    #[key(default)]
    pub user_data: u64,
}

impl Collider {
    /// Sets its material's density, in kg/m³.
    #[must_use]
    pub fn density(self, density: f32) -> Self {
        Self { material: self.material.density(density), ..self }
    }

    /// Sets its material's coefficient of friction.
    #[must_use]
    pub fn friction(self, friction: f32) -> Self {
        Self { material: self.material.friction(friction), ..self }
    }

    /// Sets its material's parting speed over closing speed.
    #[must_use]
    pub fn restitution(self, restitution: f32) -> Self {
        Self { material: self.material.restitution(restitution), ..self }
    }
}

/// Moments of inertia about the centre of mass, in kg m² and the body's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inertia {
    /// About each axis.
    Principal([f64; 3]),
    /// The rows of a whole tensor, which needs a `mass` beside it.
    Tensor([[f64; 3]; 3]),
}

impl Item for Inertia {
    fn expected() -> String {
        "three finite numbers, or three rows of three".into()
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        match value[0].is_array() {
            true => Item::read(value, slot).map(Self::Tensor),
            false => Item::read(value, slot).map(Self::Principal),
        }
    }

    fn write(&self) -> Value {
        match self {
            Self::Principal(moments) => moments.write(),
            Self::Tensor(rows) => rows.write(),
        }
    }
}

/// A set of the 64 collision layers, one bit each. A pair collides when each one's `layers` meets the other's `mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(pub u64);

impl Default for Layers {
    /// All of them.
    fn default() -> Self {
        Self(u64::MAX)
    }
}

impl Item for Layers {
    fn expected() -> String {
        "a 64-bit set: a whole number, or a list of bits from 0 to 63".into()
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        let with = |set: u64, bit| Some(set | 1u64.checked_shl(u32::read(bit, slot).ok()?)?);
        let bits = match value.as_array() {
            Some(list) => list.iter().try_fold(0, with),
            // Many TOML writers have only signed integers, in which a set with the top bit is negative.
            None => u64::read(value, slot).ok().or_else(|| value.as_i64().map(i64::cast_unsigned)),
        };
        bits.map(Self).ok_or(Unfit::Value)
    }

    /// A large set is a list, since not every TOML or JSON parser can hold it as a number.
    fn write(&self) -> Value {
        u32::try_from(self.0).map_or_else(|_| (0..64).filter(|bit| self.0 >> bit & 1 == 1).collect(), Value::from)
    }
}

conversions! {
    Collider: Shape => Self::new;
    Inertia: [f64; 3] => Self::Principal, [[f64; 3]; 3] => Self::Tensor;
    Layers: u64 => Self;
}
