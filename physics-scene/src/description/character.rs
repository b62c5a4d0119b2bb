//! `[[character]]`, and the action that steers one.

use physics_core::{Point, Rotation, Vector};

use crate::Layers;
use crate::keys::Keys;

/// A capsule that walks, climbs steps and jumps.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Character {
    /// Also that of its body. The default is one such as `character 3`.
    pub name: Option<String>,
    /// Of its feet, in m.
    #[key(default)]
    pub position: Point,
    /// Which way it faces. It is kept upright.
    pub rotation: Option<Rotation>,
    /// Of its capsule, in m. The default is 0.3.
    #[key(default = 0.3)]
    pub radius: f32,
    /// Of its capsule with the caps, in m. The default is 1.8.
    #[key(default = 1.8)]
    pub height: f32,
    /// From its feet to its head. The default is y.
    pub up: Option<Vector>,
    /// The steepest ground that it stands on, in rad. The default is π/4.
    pub slope_limit: Option<f32>,
    /// The highest step that it walks up, in m. The default is a sixth of its height.
    pub step_height: Option<f32>,
    /// The deepest drop that it walks down without leaving the ground, in m. The default is a sixth of its height.
    pub snap_distance: Option<f32>,
    /// The gap that it keeps from everything, in m. The default is a thirtieth of its radius.
    pub skin: Option<f32>,
    /// In kg. The default is 80.
    pub mass: Option<f32>,
    /// The greatest force with which it pushes, in N. The default is 500.
    pub strength: Option<f32>,
    /// In m/s². With 0 it flies. The default is the size of the world's.
    pub gravity: Option<f32>,
    /// The velocity at which it walks, in m/s.
    #[key(default)]
    pub walk: Vector,
    /// Of a flight that it starts in, in m/s.
    #[key(default)]
    pub velocity: Vector,
    /// The layers that it is on. The default is all.
    #[key(default)]
    pub layers: Layers,
    /// The layers that it meets. The default is all.
    #[key(default)]
    pub mask: Layers,
    /// The names of bodies that it passes through.
    #[key(default)]
    pub ignore: Vec<String>,
    /// Whether it takes part in the simulation. By default it does.
    #[key(default = true)]
    pub enabled: bool,
    /// Any number of your own.
    #[key(default)]
    pub user_data: u64,
}

/// What a `set` does to a character. A value that is left out stays as it is.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct CharacterChange {
    /// The character's name.
    pub character: String,
    /// Of its feet, in m.
    pub position: Option<Point>,
    /// From its feet to its head.
    pub up: Option<Vector>,
    /// In m, if there is room.
    pub height: Option<f32>,
    /// The velocity at which it walks, in m/s.
    pub walk: Option<Vector>,
    /// The speed of a jump, in m/s.
    pub jump: Option<f32>,
    /// A knock, in N s.
    pub impulse: Option<Vector>,
    /// Of its capsule, in m.
    pub radius: Option<f32>,
    /// The steepest ground that it stands on, in rad.
    pub slope_limit: Option<f32>,
    /// The highest step that it walks up, in m.
    pub step_height: Option<f32>,
    /// The deepest drop that it walks down without leaving the ground, in m.
    pub snap_distance: Option<f32>,
    /// The gap that it keeps from everything, in m.
    pub skin: Option<f32>,
    /// In kg.
    pub mass: Option<f32>,
    /// The greatest force with which it pushes, in N.
    pub strength: Option<f32>,
    /// In m/s².
    pub gravity: Option<f32>,
    /// The layers that it is on.
    pub layers: Option<Layers>,
    /// The layers that it meets.
    pub mask: Option<Layers>,
}
