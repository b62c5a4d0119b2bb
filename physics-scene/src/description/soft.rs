//! `[[soft]]`: ropes, cloth, solids and beams.

use physics_core::{Point, Rotation, Vector};

use crate::keys::Keys;
use crate::{Layers, Scale};

/// A soft body. Its mesh is its rest shape.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct SoftBody {
    /// Unique among soft bodies. The default is one such as `soft body 3`.
    pub name: Option<String>,
    /// Its mesh and its material.
    #[key(flatten)]
    pub kind: SoftKind,
    /// Moves the mesh into the world, in m.
    pub position: Option<Point>,
    /// Turns the mesh about its origin.
    pub rotation: Option<Rotation>,
    /// Where each vertex starts in the world, in m. The default is the rest shape.
    pub start: Option<Vec<Point>>,
    /// Of all vertices, in m/s.
    #[key(default)]
    pub velocity: Vector,
    /// Of each vertex besides, in m/s.
    pub velocities: Option<Vec<Vector>>,
    /// The total in kg, spread by length, area or volume. The default is 1, or follows from a solid's density.
    pub mass: Option<f32>,
    /// Of each vertex, in kg.
    pub masses: Option<Vec<f32>>,
    /// Vertices that stay where they start.
    #[key(default)]
    pub pins: Vec<u32>,
    /// Vertices that stay on a body.
    #[key(each = "attach")]
    pub attachments: Vec<Attachment>,
    /// Vertices that stay near a point.
    #[key(default)]
    pub targets: Vec<VertexTarget>,
    /// In 1/s: speed decays as exp(-c t). The default is 0.
    pub damping: Option<f32>,
    /// Multiplies the world's gravity. The default is 1.
    #[key(default = 1.0)]
    pub gravity_scale: f32,
    /// Coulomb's coefficient, which pairs as a collider's does. The default is 0.5.
    pub friction: Option<f32>,
    /// In m: a vertex rests half of it from a surface. The default is 0.01.
    pub thickness: Option<f32>,
    /// Whether it is kept from passing through itself. The default is true for cloth alone.
    pub self_collision: Option<bool>,
    /// The air's velocity, in m/s.
    pub wind: Option<Vector>,
    /// The drag coefficient. The default is 1.2 with a `wind`, and 0 without.
    pub drag: Option<f32>,
    /// The strain of an inextensible edge beyond which it takes shorter steps. The default is 0.025.
    pub stretch_tolerance: Option<f32>,
    /// The layers that it is on. The default is all.
    #[key(default)]
    pub layers: Layers,
    /// The layers that it meets. The default is all.
    #[key(default)]
    pub mask: Layers,
    /// Whether it takes part in the simulation. By default it does.
    #[key(default = true)]
    pub enabled: bool,
    /// Any number of your own.
    #[key(default)]
    pub user_data: u64,
}

/// What a `set` does to a soft body. A value that is left out stays as it is.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct SoftChange {
    /// The soft body's name.
    pub soft: String,
    /// Vertices that are let go.
    #[key(default)]
    pub release: Vec<u32>,
    /// Vertices that stay where they then are.
    #[key(default)]
    pub pins: Vec<u32>,
    /// Vertices that stay on a body from then on.
    #[key(each = "attach")]
    pub attachments: Vec<Attachment>,
    /// Vertices that stay near a point from then on.
    #[key(default)]
    pub targets: Vec<VertexTarget>,
    /// Of all vertices, in m/s.
    pub velocity: Option<Vector>,
    /// The air's velocity, in m/s.
    pub wind: Option<Vector>,
    /// Of closed cloth, in Pa.
    pub pressure: Option<f32>,
    /// Whether it takes part in the simulation.
    pub enabled: Option<bool>,
    /// Puts every vertex at a new place, in m. One that a tear has added goes with the vertex that it came from.
    pub positions: Option<Vec<Point>>,
    /// Of each vertex, in kg.
    pub masses: Option<Vec<f32>>,
    /// What is done to single vertices.
    #[key(default)]
    pub push: Vec<VertexPush>,
    /// In 1/s.
    pub damping: Option<f32>,
    /// Coulomb's coefficient.
    pub friction: Option<f32>,
    /// The drag coefficient.
    pub drag: Option<f32>,
    /// Multiplies the world's gravity.
    pub gravity_scale: Option<f32>,
    /// Whether it is kept from passing through itself.
    pub self_collision: Option<bool>,
    /// The layers that it is on.
    pub layers: Option<Layers>,
    /// The layers that it meets.
    pub mask: Option<Layers>,
}

/// What a `set` does to one vertex.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct VertexPush {
    /// Its index.
    pub vertex: u32,
    /// In N s.
    pub impulse: Option<Vector>,
    /// For one step, in N.
    pub force: Option<Vector>,
    /// Pins it, and carries it to this point in one step, in m.
    pub to: Option<Point>,
}

/// A soft body's mesh and material.
#[derive(Clone, Debug, PartialEq, Keys)]
#[key(tag = "kind")]
#[non_exhaustive]
pub enum SoftKind {
    /// A chain of vertices.
    Rope(Rope),
    /// Triangles.
    Cloth(Cloth),
    /// Tetrahedra.
    Solid(Solid),
    /// Nodes, and beams between them.
    Beams(Beams),
}

/// A chain of vertices.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Rope {
    /// Its vertices.
    #[key(flatten)]
    pub mesh: RopeMesh,
    /// In N for each unit of strain. The default is inextensible.
    pub stiffness: Option<f32>,
    /// In N m². The default is 0.
    pub bending: Option<f32>,
}

/// Where a rope's vertices come from.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub enum RopeMesh {
    /// A straight line.
    #[key(when = "line")]
    Line {
        /// Its ends and cells.
        line: Line,
    },
    /// The scene itself.
    Listed {
        /// In order, in m.
        vertices: Vec<Point>,
    },
}

/// A straight rope in equal cells.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Line {
    /// The first vertex, in m.
    pub from: Point,
    /// The last vertex, in m.
    pub to: Point,
    /// One fewer than its vertices.
    pub cells: u32,
}

/// A sheet of triangles.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Cloth {
    /// Its triangles.
    #[key(flatten)]
    pub mesh: ClothMesh,
    /// In N/m. The default is inextensible.
    pub stiffness: Option<f32>,
    /// Poisson's ratio. The default is 0.
    pub poisson: Option<f32>,
    /// In N m. The default is 0.
    pub bending: Option<f32>,
    /// The strain at which it tears. By default it never does.
    pub tear_strain: Option<f32>,
    /// If it is closed, the inside exceeds the outside by this × rest volume / volume, in Pa.
    pub pressure: Option<f32>,
}

/// Where a cloth's triangles come from.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub enum ClothMesh {
    /// A parallelogram.
    #[key(when = "grid")]
    Grid {
        /// Its edges and cells.
        grid: Grid,
    },
    /// A file, or the scene itself.
    Surface(Surface),
}

/// A parallelogram of cloth, whose vertices count along `u` first.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Grid {
    /// The first vertex, in m.
    #[key(default)]
    pub corner: Point,
    /// One whole edge, in m.
    pub u: Point,
    /// The other, in m.
    pub v: Point,
    /// Along each edge.
    pub cells: [u32; 2],
}

/// The triangles of cloth, of a solid that is to be filled, or of a skin.
#[derive(Clone, Debug, PartialEq, Keys)]
pub enum Surface {
    /// An OBJ or STL file.
    #[key(when = "file")]
    File {
        /// Its path from the scene's own folder.
        file: String,
        /// From the file's units to m.
        scale: Option<Scale>,
    },
    /// The scene itself.
    Listed {
        /// In m.
        vertices: Vec<Point>,
        /// Indices into `vertices`, counter-clockwise seen from outside.
        triangles: Vec<[u32; 3]>,
    },
}

/// An elastic solid of tetrahedra.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Solid {
    /// Its tetrahedra.
    #[key(flatten)]
    pub mesh: SolidMesh,
    /// A surface that is carried along.
    pub skin: Option<Surface>,
    /// In kg/m³. The default is 1000.
    pub density: Option<f32>,
    /// Young's modulus, in Pa. The default is 1e5.
    pub young: Option<f32>,
    /// Poisson's ratio. The default is 0.3.
    pub poisson: Option<f32>,
}

/// Where a solid's tetrahedra come from.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub enum SolidMesh {
    /// A box.
    #[key(when = "box")]
    Block {
        /// Its size and cells. Files call this key `box`.
        #[key(name = "box")]
        block: Block,
    },
    /// A lattice that is cut to a closed surface.
    #[key(when = "file", when = "spacing")]
    Filled {
        /// What is filled.
        #[key(flatten)]
        surface: Surface,
        /// The size of the tetrahedra, in m.
        spacing: f32,
    },
    /// The scene itself.
    Listed {
        /// In m.
        vertices: Vec<Point>,
        /// Indices into `vertices`.
        tetrahedra: Vec<[u32; 4]>,
    },
}

/// A centred box of tetrahedra.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Block {
    /// The full edges, in m.
    pub size: Point,
    /// Along each edge.
    pub cells: [u32; 3],
}

/// Nodes, and beams between them. It needs at least one of the two lists of beams.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Beams {
    /// The nodes, in m.
    pub vertices: Vec<Point>,
    /// The ends of each beam that has the material below.
    pub beams: Option<Vec<[u32; 2]>>,
    /// More beams, with values of their own. Files call this key `beam`.
    #[key(name = "beam")]
    pub special: Option<Vec<Beam>>,
    /// In N/m. The default is rigid.
    pub stiffness: Option<f32>,
    /// The force past which a beam changes its rest length, in N. By default it never does.
    pub yield_force: Option<f32>,
    /// The force past which a beam breaks, in N. By default it never does.
    pub break_force: Option<f32>,
}

/// One beam. A value that is left out is that of the whole.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Beam {
    /// The indices of its two nodes.
    pub ends: [u32; 2],
    /// At rest, in m. The default is the distance between its nodes.
    pub length: Option<f32>,
    /// In N/m.
    pub stiffness: Option<f32>,
    /// The force past which it changes its rest length, in N.
    pub yield_force: Option<f32>,
    /// The force past which it breaks, in N.
    pub break_force: Option<f32>,
}

/// A vertex that stays at the point of a body where it starts. The body turns freely about it.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Attachment {
    /// Its index.
    pub vertex: u32,
    /// The body's name, or `world`.
    pub body: String,
}

/// A vertex that stays near a point.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct VertexTarget {
    /// Its index.
    pub vertex: u32,
    /// In m.
    pub position: Point,
    /// The farthest that it strays, in m.
    #[key(default)]
    pub distance: f32,
}

conversions! {
    SoftKind: Rope => Self::Rope, Cloth => Self::Cloth, Solid => Self::Solid, Beams => Self::Beams;
    RopeMesh: Line => |line| Self::Line { line };
    ClothMesh: Grid => |grid| Self::Grid { grid }, Surface => Self::Surface;
    SolidMesh: Block => |block| Self::Block { block };
}
