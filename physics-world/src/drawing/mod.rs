//! Debug drawing: the world as plain lines and triangles, for any renderer.

mod items;
mod outline;

use std::sync::Arc;

use self::outline::Segment;
use crate::surfaces::Surfaces;
use crate::{IntoPoint, Point, Shape, World};

/// What a line or a triangle shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Drawn {
    /// A collider of a fixed body.
    Fixed,
    /// A collider of a kinematic body, such as a character.
    Kinematic,
    /// A collider of a dynamic body that is awake.
    Awake,
    /// A collider of a dynamic body that is asleep or frozen.
    Asleep,
    /// A sensor.
    Sensor,
    /// A contact's normal, from each of its points.
    Contact,
    /// A joint's anchors, its axis, and lines to its bodies.
    Joint,
    /// A vehicle's wheel and its suspension.
    Wheel,
    /// A box of water.
    Water,
    /// A soft body.
    Soft,
}

impl Drawn {
    /// A colour that tells it from the others: red, green, blue and opacity, from 0 to 1.
    pub fn colour(self) -> [f32; 4] {
        match self {
            Self::Fixed => [0.55, 0.55, 0.55, 1.0],
            Self::Kinematic => [0.35, 0.7, 0.9, 1.0],
            Self::Awake => [0.9, 0.6, 0.0, 1.0],
            Self::Asleep => [0.5, 0.42, 0.3, 1.0],
            Self::Sensor => [0.95, 0.9, 0.25, 0.3],
            Self::Contact => [0.9, 0.15, 0.1, 1.0],
            Self::Joint => [0.0, 0.62, 0.45, 1.0],
            Self::Wheel => [0.85, 0.85, 0.85, 1.0],
            Self::Water => [0.0, 0.45, 0.7, 0.3],
            Self::Soft => [0.8, 0.47, 0.65, 1.0],
        }
    }
}

/// One line of a [`Drawing`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// In m, from the drawing's origin.
    pub points: [[f32; 3]; 2],
    /// What it shows.
    pub kind: Drawn,
}

/// One triangle of a [`Drawing`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Triangle {
    /// In m, from the drawing's origin, and counter-clockwise seen from outside.
    pub points: [[f32; 3]; 3],
    /// What it shows.
    pub kind: Drawn,
}

/// A picture of a world. Keep it from frame to frame, and it reuses its memory.
///
/// ```
/// # use physics_world::prelude::*;
/// let mut world = World::new(WorldConfig::default())?;
/// world.add_body(Body::dynamic().collider(Collider::cuboid([1.0; 3])))?;
///
/// let mut drawing = Drawing::new();
/// drawing.update(&world, [0.0; 3]);
/// for line in drawing.lines() {
///     println!("{:?} in {:?}", line.points, line.kind.colour());
/// }
/// assert_eq!(drawing.lines().len(), 12);
/// # Ok::<(), physics_world::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Drawing {
    /// A bit for each kind.
    hidden: u32,
    filled: bool,
    marker: f32,
    range: f32,
    origin: Point,
    lines: Vec<Line>,
    triangles: Vec<Triangle>,
    /// By collider index.
    outlines: Vec<Option<(Shape, Arc<[Segment]>)>>,
    surfaces: Surfaces,
}

impl Default for Drawing {
    fn default() -> Self {
        let (origin, lines, triangles, outlines, surfaces) = Default::default();
        Self {
            hidden: 0,
            filled: false,
            marker: 0.1,
            range: f32::INFINITY,
            origin,
            lines,
            triangles,
            outlines,
            surfaces,
        }
    }
}

impl Drawing {
    /// An empty drawing that will show everything, as lines.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows or hides one kind of thing.
    #[must_use]
    pub fn show(self, kind: Drawn, shown: bool) -> Self {
        Self { hidden: self.hidden & !(1 << kind as u32) | u32::from(!shown) << kind as u32, ..self }
    }

    /// Whether surfaces come as triangles, in place of their outlines.
    #[must_use]
    pub fn filled(self, filled: bool) -> Self {
        Self { filled, ..self }
    }

    /// The length of the marks on contacts and joints, in m. The default is 0.1.
    #[must_use]
    pub fn marker(self, marker: f32) -> Self {
        Self { marker, ..self }
    }

    /// Leaves out what lies wholly more than this many metres from the origin. The default is no limit.
    #[must_use]
    pub fn range(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Draws the world afresh. Every point is given from `origin`: pass the camera's place, and far scenes stay sharp.
    pub fn update(&mut self, world: &World, origin: impl IntoPoint) {
        self.origin = origin.into_point();
        self.lines.clear();
        self.triangles.clear();
        self.draw_colliders(world);
        self.draw_contacts(world);
        self.draw_joints(world);
        self.draw_wheels(world);
        self.draw_water(world);
        self.draw_soft_bodies(world);
    }

    /// The lines.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The triangles. There are none unless it is [`filled`](Self::filled).
    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }
}
