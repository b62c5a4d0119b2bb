//! The tables of a scene, one file for each kind of item.

/// Implements `From` for each source of a type, so that builders take the source as it is.
macro_rules! conversions {
    ($($target:ty: $($source:ty => $convert:expr),+;)*) => {$($(
        impl From<$source> for $target {
            fn from(source: $source) -> Self {
                let convert: fn($source) -> Self = $convert;
                convert(source)
            }
        }
    )+)*};
}

mod action;
mod body;
mod character;
mod joint;
mod joint_settings;
mod material;
mod ragdoll;
mod repeat;
mod robot;
mod shape;
mod soft;
mod solver;
mod vehicle;
mod water;
mod world;

pub use action::{Action, Change, Deed, Explosion, Removal};
pub use body::{Body, BodyChange, Collider, Inertia, Layers};
pub use character::{Character, CharacterChange};
pub use joint::{Joint, JointChange, JointKind, Placement};
pub use joint_settings::{Axis, Freedom, JointSettings, Motor, MotorTarget, Switch};
pub use material::{Material, NamedMaterial};
pub use ragdoll::{Bone, BoneJoint, BonePose, Muscles, Ragdoll, RagdollChange, Skeleton};
pub use repeat::Repeat;
pub use robot::{Package, Robot, RobotChange, RobotState, Servos};
pub use shape::{Part, Points, Scale, Shape, Triangles};
pub use soft::{
    Attachment, Beam, Beams, Block, Cloth, ClothMesh, Grid, Line, Rope, RopeMesh, SoftBody, SoftChange, SoftKind,
    Solid, SolidMesh, Surface, VertexPush, VertexTarget,
};
pub use solver::{Setting, Solver, Substeps};
pub use vehicle::{Controls, Engine, Vehicle, VehicleChange, Wheel, WheelChange};
pub use water::{Water, WaterChange};
pub use world::{Field, World};

use crate::error::Result;
use crate::keys::{Entries, Keys, Table};

/// A whole scene: a world, what happens to it, and for how long.
#[derive(Clone, Debug, PartialEq, Keys)]
pub struct Description {
    #[key(flatten, default = Version)]
    format: Version,
    /// Gravity, sleep, and the pace and length of the run.
    #[key(default)]
    pub world: World,
    /// The solver and its settings. The default is the engine's.
    pub solver: Option<Solver>,
    /// Materials for colliders to name.
    #[key(each = "material")]
    pub materials: Vec<NamedMaterial>,
    /// Rigid bodies.
    #[key(each = "body")]
    pub bodies: Vec<Body>,
    /// Ragdolls, whose bones are bodies that joints can name.
    #[key(each = "ragdoll")]
    pub ragdolls: Vec<Ragdoll>,
    /// URDF and MJCF models, whose links are bodies that joints can name.
    #[key(each = "robot")]
    pub robots: Vec<Robot>,
    /// Characters, each with a body that joints can name.
    #[key(each = "character")]
    pub characters: Vec<Character>,
    /// Joints between two bodies, or a body and the world.
    #[key(each = "joint")]
    pub joints: Vec<Joint>,
    /// Ropes, cloth, solids and beams.
    #[key(each = "soft")]
    pub soft_bodies: Vec<SoftBody>,
    /// Forces that depend on where a body is.
    #[key(each = "field")]
    pub fields: Vec<Field>,
    /// Vehicles, each on one of the bodies.
    #[key(each = "vehicle")]
    pub vehicles: Vec<Vehicle>,
    /// Boxes of water.
    #[key(each = "water")]
    pub waters: Vec<Water>,
    /// What is done at set times. Actions of one step keep their order.
    #[key(each = "action")]
    pub actions: Vec<Action>,
}

/// The key `format`. Any version up to the newest is read, and the newest is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Version;

impl Version {
    const NEWEST: u64 = 1;
}

impl Keys for Version {
    fn read(table: &Table<'_>) -> Result<Self> {
        match table.get_or("format", Self::NEWEST)? {
            1..=Self::NEWEST => Ok(Self),
            0 => Err(table.place.invalid("format", Self::NEWEST)),
            _ => Err(table.place.invalid("format", format!("{}: the file needs a newer release", Self::NEWEST))),
        }
    }

    fn write(&self, entries: &mut Entries) {
        entries.put("format", &Self::NEWEST);
    }
}
