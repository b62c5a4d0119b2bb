//! `[[water]]`, and the action that changes it.

use physics_core::{Point, Rotation, Vector};

use crate::Layers;
use crate::keys::Keys;

/// A box of water, whose top is the surface.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Water {
    /// Unique among waters. The default is one such as `water 3`.
    pub name: Option<String>,
    /// The full edges, in m.
    pub size: Vector,
    /// Of its centre, in m.
    #[key(default)]
    pub position: Point,
    /// From its own axes to the world's.
    #[key(default)]
    pub rotation: Rotation,
    /// In kg/m³. The default is 1000.
    pub density: Option<f32>,
    /// The current, in m/s.
    #[key(default)]
    pub flow: Vector,
    /// The drag coefficient of a flat face. The default is 1.
    pub drag: Option<f32>,
    /// The rate at which it slows a body as dense as itself, in 1/s. The default is 1.5.
    pub damping: Option<f32>,
    /// The layers that it acts on. The default is all.
    #[key(default)]
    pub mask: Layers,
}

/// What a `set` does to water. A value that is left out stays as it is.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct WaterChange {
    /// The water's name.
    pub water: String,
    /// The full edges, in m.
    pub size: Option<Vector>,
    /// Of its centre, in m.
    pub position: Option<Point>,
    /// From its own axes to the world's.
    pub rotation: Option<Rotation>,
    /// In kg/m³.
    pub density: Option<f32>,
    /// The current, in m/s.
    pub flow: Option<Vector>,
    /// The drag coefficient of a flat face.
    pub drag: Option<f32>,
    /// The rate at which it slows a body as dense as itself, in 1/s.
    pub damping: Option<f32>,
    /// The layers that it acts on.
    pub mask: Option<Layers>,
}
