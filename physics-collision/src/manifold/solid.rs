//! What the separating-axis tests ask of a convex solid, always in its own frame.

use glamx::{Mat3A, Vec3A, Vec4};

use super::cuboid::Cuboid;
use super::patch::Patch;
use crate::shape::convert::Frame;
use crate::shape::hull::Edge;
use crate::shape::wide::{Edges, Planes, Vectors};

pub(super) trait Solid {
    /// The least that any of its points reaches along each of four unit directions.
    fn lowest(&self, directions: Vectors) -> Vec4;

    /// The most that any of its points reaches along a unit direction.
    fn reach(&self, direction: Vec3A) -> f32;

    /// A point that reaches that far.
    fn farthest(&self, direction: Vec3A) -> Vec3A;

    /// Whether those take a search through many vertices.
    #[inline(always)]
    fn has_many_vertices(&self) -> bool {
        false
    }

    /// Its box, once it is turned.
    #[inline]
    fn bounds(&self, axes: &Mat3A) -> (Vec3A, Vec3A) {
        let rows = Vectors { x: axes.x_axis.extend(1.0), y: axes.y_axis.extend(0.0), z: axes.z_axis.extend(0.0) };
        (Vec3A::from_vec4(self.lowest(rows)), -Vec3A::from_vec4(self.lowest(rows * Vec4::NEG_ONE)))
    }
}

pub(super) trait Polyhedron: Solid {
    /// The face that `other`, which lies at `frame`, is farthest outside of, and how far.
    fn best_face(&self, other: &impl Solid, frame: &Frame) -> (f32, usize);

    /// The face that a segment is farthest outside of, and how far.
    fn best_face_for(&self, ends: [Vec3A; 2]) -> (f32, usize);

    /// The reach along `direction`, and of the faces at the support vertex, the one that looks most that way.
    fn face_towards(&self, direction: Vec3A) -> (f32, usize);

    /// A face's normal, and its distance from the origin.
    fn plane(&self, face: usize) -> (Vec3A, f32);

    fn face<'a>(&'a self, face: usize, store: &'a mut Option<Outline<4, 1>>) -> Face<'a>;

    /// Adds the vertices beside its face `incident` that are over `face`, and would touch that after a slight turn. The
    /// solid lies at `frame`, and is `gap` above the face. Only a hull can have any.
    #[inline(always)]
    fn add_low_vertices(&self, _incident: usize, _face: &Face, _frame: &Frame, _gap: f32, _patch: &mut Patch) {}

    fn face_count(&self) -> usize;

    fn edge_count(&self) -> usize;

    fn edge(&self, edge: usize) -> Edge;

    /// The four edges from `4 * block` on. The last edge fills up the last block.
    fn edge_block(&self, block: usize) -> Edges;

    /// Itself, if it is a box.
    #[inline(always)]
    fn as_cuboid(&self) -> Option<Cuboid> {
        None
    }

    /// All its blocks of edges, if it keeps them. Only a hull does.
    #[inline(always)]
    fn stored_edges(&self) -> Option<&[Edges]> {
        None
    }
}

/// A convex polygon.
#[derive(Clone, Copy)]
pub(super) struct Face<'a> {
    pub normal: Vec3A,
    pub offset: f32,
    pub id: u32,
    /// In order, either way round.
    pub corners: &'a [Vec3A],
    /// The planes that stand on its edges, facing outwards.
    pub side_planes: &'a [Planes],
}

impl Face<'_> {
    /// Whether `point` is over the face, or at most `slack` m past its border.
    #[inline(always)]
    pub fn covers(&self, point: Vec3A, slack: f32) -> bool {
        self.side_planes.iter().all(|side_planes| side_planes.heights(point).cmple(Vec4::splat(slack)).all())
    }
}

/// Storage for a face that its solid does not keep.
#[derive(Clone, Copy)]
pub(super) struct Outline<const CORNERS: usize, const BLOCKS: usize> {
    pub corners: [Vec3A; CORNERS],
    pub side_planes: [Planes; BLOCKS],
}
