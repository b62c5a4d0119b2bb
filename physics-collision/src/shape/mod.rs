//! Shapes: validated, immutable and cheap to share.

mod adjacency;
mod build;
pub(crate) mod compound;
pub(crate) mod convert;
mod cuts;
mod decompose;
mod geometry;
pub(crate) mod hull;
mod mass;
pub(crate) mod mesh;
mod parry;
pub(crate) mod portable;
mod scale;
mod stored;
mod tessellate;
mod voxels;
pub(crate) mod wide;

use std::fmt;
use std::sync::{Arc, OnceLock};

use glamx::{Mat3A, Vec3A};
use parry3d::shape::SharedShape;
use physics_core::internal::lanes::prefetch;
use physics_core::{Rotation, Vector};

use crate::broad_phase::Aabb;
use compound::Compound;
use convert::{axes_of, unpack};
pub use geometry::Geometry;
use hull::Hull;
use mesh::Mesh;
pub use voxels::Voxels;

/// The geometry of a collider, in metres. A clone shares it, so one shape can serve any number of colliders.
///
/// ```
/// use physics_collision::Shape;
///
/// let barrel = Shape::cylinder(0.3, 0.9)?;
/// assert!(barrel.mass_properties(1000.0).is_some_and(|barrel| barrel.mass() > 254.0));
/// assert!(Shape::sphere(-1.0).is_err());
/// # Ok::<(), physics_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Shape(Arc<Data>);

struct Data {
    kind: Kind,
    outer_radius: f32,
    inner_radius: f32,
    size: f32,
    rounded_box: [f32; 4],
    /// Empty, or a material index for each triangle.
    materials: Box<[u16]>,
    /// The copy that [`Shape::as_parry`] makes when it is first called.
    parry: OnceLock<SharedShape>,
    /// The geometry's hash, once a state hash has needed it.
    hash: OnceLock<u64>,
}

pub(crate) enum Kind {
    /// A capsule, or with no height a sphere.
    Round {
        radius: f32,
        half_height: f32,
    },
    Cuboid {
        half: Vec3A,
    },
    Hull(Box<Hull>),
    Cylinder {
        radius: f32,
        half_height: f32,
    },
    Cone {
        radius: f32,
        half_height: f32,
    },
    Plane,
    Mesh(Arc<Mesh>),
    Compound(Box<Compound>),
    /// A convex shape that only parry knows.
    Other(SharedShape),
}

impl Shape {
    fn new(kind: Kind, outer_radius: f32, inner_radius: f32) -> Self {
        Self::with_materials(kind, outer_radius, inner_radius, Box::default())
    }

    fn with_materials(kind: Kind, outer_radius: f32, inner_radius: f32, materials: Box<[u16]>) -> Self {
        let size = match &kind {
            Kind::Mesh(mesh) => mesh.half_thickness().min(0.25 * outer_radius),
            _ => inner_radius,
        };
        let (half, radius) = match kind {
            Kind::Round { radius, half_height } => (Vec3A::Y * half_height, radius),
            Kind::Cuboid { half } => (half, 0.0),
            Kind::Cylinder { radius, half_height } | Kind::Cone { radius, half_height } => {
                (Vec3A::new(radius, half_height, radius), 0.0)
            }
            Kind::Hull(ref hull) => {
                (hull.vertices.iter().fold(Vec3A::ZERO, |half, vertex| half.max(vertex.abs())), 0.0)
            }
            _ => (Vec3A::ZERO, outer_radius.min(1e18)),
        };
        Self(Arc::new(Data {
            rounded_box: half.extend(radius).into(),
            size,
            kind,
            outer_radius,
            inner_radius,
            materials,
            parry: OnceLock::new(),
            hash: OnceLock::new(),
        }))
    }

    /// Whether the two are one shape, or equal balls, capsules or boxes.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        match (self.kind(), other.kind()) {
            (Kind::Round { radius, half_height }, Kind::Round { radius: other, half_height: height }) => {
                (radius, half_height) == (other, height)
            }
            (Kind::Cuboid { half }, Kind::Cuboid { half: other }) => half == other,
            _ => self.ptr_eq(other),
        }
    }

    #[inline]
    pub(crate) fn kind(&self) -> &Kind {
        &self.0.kind
    }

    /// Starts to fetch its kind and its sizes.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch(&raw const self.0.kind);
    }

    /// The radius of a ball about the shape's origin that holds all of it, in m. Infinite for a plane.
    #[inline]
    pub fn outer_radius(&self) -> f32 {
        self.0.outer_radius
    }

    /// Half the thinnest extent in m, and of a compound that of its thinnest part, or half a voxel.
    /// Zero for a mesh or a heightfield, and infinite for a plane.
    #[inline]
    pub fn inner_radius(&self) -> f32 {
        self.0.inner_radius
    }

    /// The length in m that its tolerances follow: half its thickness, or a share of an open surface's extent.
    #[inline]
    pub(crate) fn size(&self) -> f32 {
        self.0.size
    }

    /// Half of a box about its origin, and then how far it may reach outside that, in m.
    #[inline(always)]
    pub(crate) fn rounded_box(&self) -> [f32; 4] {
        self.0.rounded_box
    }

    /// Whether this is the endless [`plane`](Self::plane).
    #[inline]
    pub fn is_plane(&self) -> bool {
        matches!(self.kind(), Kind::Plane)
    }

    /// Whether this is one bounded convex solid. A plane, a mesh, a compound and voxels never are.
    #[inline]
    pub fn is_convex(&self) -> bool {
        !matches!(self.kind(), Kind::Plane | Kind::Mesh(_) | Kind::Compound(_))
    }

    /// Whether its lowest side has all the points that a slight turn could bring down. A lens has others beyond its lowest facet.
    /// A mesh shows those of all its triangles.
    pub(crate) fn shows_all_corners(&self) -> bool {
        match self.kind() {
            Kind::Round { .. } | Kind::Cuboid { .. } | Kind::Plane | Kind::Mesh(_) => true,
            Kind::Compound(compound) => match &**compound {
                Compound::Listed { parts, .. } => parts.list.iter().all(|(_, part)| part.shows_all_corners()),
                Compound::Voxels(_) => true,
            },
            _ => false,
        }
    }

    /// Whether both are clones of one shape.
    #[inline]
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The material index of a mesh's or a heightfield's triangle, if it was
    /// [given any](Self::with_material_indices).
    #[inline]
    pub fn material_index(&self, part: u32) -> Option<u16> {
        self.0.materials.get(part as usize).copied()
    }

    /// The lowest and highest corner of a box round the turned shape, in m from its origin.
    ///
    /// It is tight, except that a mesh, a heightfield and voxels give their own box, turned. A plane's is infinite.
    #[inline]
    pub fn bounds(&self, rotation: &Rotation) -> (Vector, Vector) {
        let (low, high) = self.rotated_bounds(&axes_of(rotation));
        (unpack(low), unpack(high))
    }

    #[inline]
    pub(crate) fn rotated_bounds(&self, axes: &Mat3A) -> (Vec3A, Vec3A) {
        let centred = |half: Vec3A| (-half, half);
        match *self.kind() {
            Kind::Round { radius, half_height } => centred(axes.y_axis.abs() * half_height + radius),
            Kind::Cuboid { half } => centred(axes.abs() * half),
            Kind::Hull(ref hull) => hull.turned_bounds(axes),
            _ => self.uncommon_bounds(axes),
        }
    }

    fn uncommon_bounds(&self, axes: &Mat3A) -> (Vec3A, Vec3A) {
        let disc = |radius: f32| (axes.x_axis * axes.x_axis + axes.z_axis * axes.z_axis).sqrt() * radius;
        let rotated_box = || {
            let own = self.local_aabb();
            let (middle, half) = (*axes * own.centre(), axes.abs() * (own.size() * 0.5));
            (middle - half, middle + half)
        };
        match *self.kind() {
            Kind::Cylinder { radius, half_height } => {
                let half = axes.y_axis.abs() * half_height + disc(radius);
                (-half, half)
            }
            Kind::Cone { radius, half_height } => {
                let tip = axes.y_axis * half_height;
                (tip.min(-tip - disc(radius)), tip.max(disc(radius) - tip))
            }
            Kind::Plane => (Vec3A::NEG_INFINITY, Vec3A::INFINITY),
            Kind::Compound(ref compound) => match **compound {
                Compound::Listed { ref parts, .. } => {
                    let parts = parts.list.iter().zip(&parts.frames);
                    parts.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), ((_, part), frame)| {
                        let ((from, to), origin) = (part.rotated_bounds(&(*axes * frame.axes)), *axes * frame.origin);
                        (low.min(from + origin), high.max(to + origin))
                    })
                }
                Compound::Voxels(_) => rotated_box(),
            },
            _ => rotated_box(),
        }
    }

    /// The box round the shape in its own frame.
    pub(crate) fn local_aabb(&self) -> Aabb {
        let (min, max) = match self.kind() {
            Kind::Mesh(mesh) => return mesh.bounds(),
            Kind::Compound(compound) => return compound.bounds(),
            Kind::Other(shape) => {
                let own = shape.compute_local_aabb();
                (own.mins.into(), own.maxs.into())
            }
            _ => self.rotated_bounds(&Mat3A::IDENTITY),
        };
        Aabb { min, max }
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.geometry() {
            Geometry::Hull { vertices } => write!(f, "Hull of {} vertices", vertices.len()),
            Geometry::Mesh { triangles, .. } => write!(f, "Mesh of {} triangles", triangles.len()),
            Geometry::Heightfield { heights, .. } => write!(f, "Heightfield of {} rows", heights.len()),
            Geometry::Compound { parts } => write!(f, "Compound of {} parts", parts.len()),
            Geometry::Voxels { voxels } => write!(f, "Voxels: {voxels:?}"),
            small => small.fmt(f),
        }
    }
}
