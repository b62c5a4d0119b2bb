//! `[[action]]`: something done to the world at a set time.

use physics_core::{IntoVector, Point, Vector};

use crate::keys::Keys;
use crate::{
    BodyChange, CharacterChange, Field, JointChange, Layers, RagdollChange, RobotChange, SoftChange, Solver,
    VehicleChange, WaterChange, World,
};

/// A deed and its time. It wakes whatever it affects.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Action {
    /// In s. It is carried out before step number round(`time` × rate), counting from 0.
    pub time: f64,
    /// What is done.
    #[key(flatten)]
    pub deed: Deed,
}

/// What an action does. Each kind of change, a removal, a solver and an explosion convert to one.
#[derive(Clone, Debug, PartialEq, Keys)]
#[key(tag = "do")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "most deeds are a `Set`, which a box would only make harder to match")]
pub enum Deed {
    /// Takes an item out of the world.
    Remove(Removal),
    /// Strikes a body.
    Impulse {
        /// The body's name.
        body: String,
        /// In N s and world axes.
        impulse: Vector,
        /// In the world, in m. The default is the centre of mass.
        point: Option<Point>,
    },
    /// Changes a body's spin at once.
    AngularImpulse {
        /// The body's name.
        body: String,
        /// In N m s and world axes.
        impulse: Vector,
    },
    /// Loads a body for one step.
    Push {
        /// The body's name.
        body: String,
        /// At the centre of mass, in N and world axes.
        force: Option<Vector>,
        /// In N m and world axes.
        torque: Option<Vector>,
    },
    /// Changes an item.
    Set(Change),
    /// Changes the world's gravity.
    Gravity {
        /// In m/s².
        gravity: Vector,
    },
    /// Goes on under another solver.
    Solver {
        /// Its name and settings.
        solver: Solver,
    },
    /// Sets off a blast.
    Explode(Explosion),
    /// Replaces the world's settings.
    World {
        /// With no rate and no duration. A key that is left out goes back to its default.
        world: World,
    },
    /// Replaces every force field.
    Fields {
        /// The new ones.
        #[key(each = "field")]
        fields: Vec<Field>,
    },
    /// Sets the part of the world that is simulated.
    Region {
        /// Its centres, in m.
        #[key(default)]
        points: Vec<Point>,
        /// How far it reaches from each, in m. With none, the whole world is simulated.
        distance: Option<f64>,
    },
}

impl Deed {
    /// Strikes a body at its centre of mass, with an impulse in N s.
    pub fn impulse(body: impl Into<String>, impulse: impl IntoVector) -> Self {
        Self::Impulse { body: body.into(), impulse: impulse.into_vector(), point: None }
    }

    /// Takes a body out of the world.
    pub fn remove_body(body: impl Into<String>) -> Self {
        Self::Remove(Removal::Body { body: body.into() })
    }
}

/// The item that is taken out of the world.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub enum Removal {
    /// A joint.
    #[key(when = "joint")]
    Joint {
        /// Its name.
        joint: String,
    },
    /// A soft body.
    #[key(when = "soft")]
    Soft {
        /// Its name.
        soft: String,
    },
    /// A vehicle, whose chassis stays.
    #[key(when = "vehicle")]
    Vehicle {
        /// Its name.
        vehicle: String,
    },
    /// A box of water.
    #[key(when = "water")]
    Water {
        /// Its name.
        water: String,
    },
    /// A body, or a character.
    Body {
        /// Its name.
        body: String,
    },
}

/// The item that is changed, and how.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub enum Change {
    /// A joint.
    #[key(when = "joint")]
    Joint(Box<JointChange>),
    /// A soft body.
    #[key(when = "soft")]
    Soft(SoftChange),
    /// A character.
    #[key(when = "character")]
    Character(CharacterChange),
    /// A vehicle.
    #[key(when = "vehicle")]
    Vehicle(VehicleChange),
    /// A ragdoll.
    #[key(when = "ragdoll")]
    Ragdoll(RagdollChange),
    /// A robot.
    #[key(when = "robot")]
    Robot(RobotChange),
    /// A box of water.
    #[key(when = "water")]
    Water(WaterChange),
    /// A rigid body.
    Body(BodyChange),
}

/// A blast that pushes on the surfaces that face it.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Explosion {
    /// Of its centre, in m.
    pub position: Point,
    /// How far it reaches, in m.
    pub radius: f32,
    /// At the centre, in N s/m².
    pub impulse: f32,
    /// Whether one thing shelters another. By default it does.
    #[key(default = true)]
    pub shielding: bool,
    /// The layers that it acts on. The default is all.
    #[key(default)]
    pub mask: Layers,
}

conversions! {
    Deed: Removal => Self::Remove, Explosion => Self::Explode, Solver => |solver| Self::Solver { solver },
        BodyChange => |change| Self::Set(Change::Body(change)),
        JointChange => |change| Self::Set(Change::Joint(Box::new(change))),
        RobotChange => |change| Self::Set(Change::Robot(change)),
        SoftChange => |change| Self::Set(Change::Soft(change)),
        CharacterChange => |change| Self::Set(Change::Character(change)),
        VehicleChange => |change| Self::Set(Change::Vehicle(change)),
        RagdollChange => |change| Self::Set(Change::Ragdoll(change)),
        WaterChange => |change| Self::Set(Change::Water(change));
}
