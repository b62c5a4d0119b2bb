//! Rigid bodies and their colliders.

use std::collections::BTreeMap;

use rapier3d::math::{Pose, Rotation, Vector};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Triple;
use crate::failure::{Failure, Outcome, refuse};

#[derive(Deserialize, Clone, Copy)]
#[serde(untagged)]
pub enum Turn {
    Quaternion([f32; 4]),
    About { axis: Triple, degrees: f32 },
}

impl Turn {
    pub fn rotation(self) -> Rotation {
        match self {
            Self::Quaternion(q) => Rotation::from_array(q).normalize(),
            Self::About { axis, degrees } => {
                Rotation::from_axis_angle(Vector::from(axis).normalize(), degrees.to_radians())
            }
        }
    }
}

fn pose(position: Triple, turn: Option<Turn>) -> Pose {
    Pose::from_parts(position.into(), turn.map_or(Rotation::IDENTITY, Turn::rotation))
}

#[derive(Deserialize, Default, PartialEq, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum BodyKind {
    #[default]
    Dynamic,
    Static,
    Kinematic,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Body {
    pub name: String,
    pub kind: BodyKind,
    position: Triple,
    rotation: Option<Turn>,
    pub velocity: Triple,
    pub angular_velocity: Triple,
    pub mass: Option<f32>,
    pub inertia: Option<Triple>,
    pub linear_damping: f32,
    pub angular_damping: f32,
    linear_factor: Option<Triple>,
    angular_factor: Option<Triple>,
    pub force: Triple,
    pub torque: Triple,
    pub bullet: bool,
    pub collider: Vec<Collider>,
}

impl Body {
    pub fn pose(&self) -> Pose {
        pose(self.position, self.rotation)
    }

    /// Locked linear and angular axes. Neither engine has a factor between 0 and 1.
    pub fn locks(&self) -> Outcome<[[bool; 3]; 2]> {
        let factors = [self.linear_factor, self.angular_factor].map(|f| f.unwrap_or([1.0; 3]));
        let partial = |f: Triple| f.iter().any(|&x| x != 0.0 && x != 1.0);
        refuse(&[("linear_factor", partial(factors[0])), ("angular_factor", partial(factors[1]))])?;
        Ok(factors.map(|f| f.map(|x| x == 0.0)))
    }
}

#[derive(Deserialize)]
#[serde(tag = "shape", rename_all = "snake_case")]
pub enum Shape {
    Sphere { radius: f32 },
    Box { size: Triple },
    Capsule { radius: f32, height: f32 },
    Cylinder { radius: f32, height: f32 },
    Cone { radius: f32, height: f32 },
    Hull { vertices: Vec<Triple> },
    Mesh { vertices: Vec<Triple>, triangles: Vec<[u32; 3]> },
    Heightfield { heights: Vec<Vec<f32>>, size: [f32; 2] },
    Plane {},
}

#[derive(Deserialize)]
pub struct Collider {
    #[serde(flatten)]
    pub shape: Shape,
    #[serde(flatten)]
    pub keys: ColliderKeys,
}

#[derive(Deserialize)]
#[serde(default)]
pub struct ColliderKeys {
    position: Triple,
    rotation: Option<Turn>,
    pub density: f32,
    pub friction: f32,
    static_friction: Option<f32>,
    friction_scale: Option<Triple>,
    pub rolling_friction: f32,
    spinning_friction: f32,
    pub restitution: f32,
    stiffness: Option<f32>,
    pub sensor: bool,
    pub layers: u32,
    pub mask: u32,
    /// Keys that have no mapping here. Ignoring one would run another scene than the one that was asked for.
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

impl Default for ColliderKeys {
    fn default() -> Self {
        Self {
            position: [0.0; 3],
            rotation: None,
            density: 1000.0,
            friction: 0.5,
            static_friction: None,
            friction_scale: None,
            rolling_friction: 0.0,
            spinning_friction: 0.0,
            restitution: 0.0,
            stiffness: None,
            sensor: false,
            layers: u32::MAX,
            mask: u32::MAX,
            others: BTreeMap::new(),
        }
    }
}

impl ColliderKeys {
    pub fn pose(&self) -> Pose {
        pose(self.position, self.rotation)
    }

    pub fn refuse_what_neither_engine_has(&self) -> Outcome<()> {
        const SHAPE_KEYS: [&str; 7] = ["shape", "radius", "size", "height", "vertices", "triangles", "heights"];
        if let Some(key) = self.others.keys().find(|key| !SHAPE_KEYS.contains(&key.as_str())) {
            return Err(Failure::Input(format!("unsupported: {key}")));
        }
        refuse(&[
            ("static_friction", self.static_friction.is_some_and(|f| f != self.friction)),
            ("friction_scale", self.friction_scale.is_some_and(|s| s != [1.0; 3])),
            ("spinning_friction", self.spinning_friction > 0.0),
            ("collider.stiffness", self.stiffness.is_some()),
        ])
    }
}
