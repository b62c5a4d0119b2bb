//! A box, whose faces and edges are worked out as they are needed.

use glamx::{Mat3A, Vec3A, Vec3Swizzles, Vec4};
use physics_core::internal::Portable;

use super::patch::Axis;
use super::solid::{Face, Outline, Polyhedron, Solid};
use crate::shape::convert::Frame;
use crate::shape::hull::Edge;
use crate::shape::portable::PortableVector;
use crate::shape::wide::{ArgMax, Edges, Planes, Vectors, arg_max_lane};

/// Faces are numbered +x, -x, +y, -y, +z, -z, and edges in fours along x, y and z.
#[derive(Clone, Copy)]
pub(super) struct Cuboid {
    pub half: Vec3A,
}

const NORMALS: [Vec3A; 6] = [Vec3A::X, Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Y, Vec3A::Z, Vec3A::NEG_Z];
/// The signs of a square's corners, in order.
const FIRST: Vec4 = Vec4::new(1.0, -1.0, -1.0, 1.0);
const SECOND: Vec4 = Vec4::new(1.0, 1.0, -1.0, -1.0);

/// The face with the greatest score, where `negative` has a bit for each axis whose lower face is meant.
#[inline(always)]
fn pick(scores: Vec3A, negative: u32) -> (f32, usize) {
    let (score, axis) = arg_max_lane(scores.xyzz());
    let axis = axis.min(2);
    (score, 2 * axis + (negative as usize >> axis & 1))
}

/// Whether any axis of a frame is within a degree of one of its parent's, so that their cross product is inexact.
#[inline(always)]
pub(super) fn has_parallel_axes(Frame { axes, .. }: &Frame) -> bool {
    axes.x_axis.abs().max(axes.y_axis.abs()).max(axes.z_axis.abs()).cmpgt(Vec3A::splat(0.99985)).any()
}

/// Of the edges along an axis, the one that lies farthest in a `direction`.
#[inline(always)]
fn edge_towards(axis: usize, direction: Vec3A) -> usize {
    let below = direction.cmplt(Vec3A::ZERO).bitmask() as usize;
    4 * axis + [0, 1, 3, 2][(below | below << 3) >> (axis + 1) & 3]
}

impl Cuboid {
    #[inline(always)]
    fn best_face_for_box(&self, low: Vec3A, high: Vec3A) -> (f32, usize) {
        pick(low.max(-high) - self.half, low.cmplt(-high).bitmask())
    }

    /// The edges of this box and of `other`, which lies at `frame`, whose axis has the greatest gap, if that is above `least`.
    ///
    /// Each of the nine axes is an axis of one box crossed with one of the other (Gottschalk, Lin and Manocha 1996). No two may be
    /// [nearly parallel](has_parallel_axes).
    #[inline(always)]
    pub fn best_edges(&self, other: &Self, frame: &Frame, least: f32) -> Option<(Axis, [usize; 2])> {
        let (axes, halves) = ([frame.axes.x_axis, frame.axes.y_axis, frame.axes.z_axis], other.half.to_array());
        let mut best = ArgMax::NONE;
        for theirs in 0..3 {
            let (along, [next, last]) = (axes[theirs], [(theirs + 1) % 3, (theirs + 2) % 3]);
            let own = self.half.yzx() * along.abs().zxy() + self.half.zxy() * along.abs().yzx();
            let reach = own + axes[last].abs() * halves[next] + axes[next].abs() * halves[last];
            let squares = (along * along).yzx() + (along * along).zxy();
            let gaps = (along.crossed(frame.origin).abs() - reach) / squares.sqrt();
            best.offer(theirs, gaps.xyzz());
        }
        let (own, theirs) =
            Some(best.finish()).filter(|best| best.0 > least).map(|(_, at)| ((at % 4).min(2), at / 4))?;
        let across = Vec3A::AXES[own].crossed(axes[theirs % 3]).unit();
        let normal = across * across.dot(frame.origin).sign();
        let back = frame.local_direction(-normal);
        let gap = normal.dot(frame.origin) - self.reach(normal) - other.reach(back);
        (gap > least).then(|| (Axis { normal, gap }, [edge_towards(own, normal), edge_towards(theirs % 3, back)]))
    }
}

impl Solid for Cuboid {
    #[inline(always)]
    fn lowest(&self, directions: Vectors) -> Vec4 {
        -Vectors { x: directions.x.abs(), y: directions.y.abs(), z: directions.z.abs() }.along(self.half)
    }

    #[inline(always)]
    fn reach(&self, direction: Vec3A) -> f32 {
        direction.abs().dot(self.half)
    }

    #[inline(always)]
    fn farthest(&self, direction: Vec3A) -> Vec3A {
        Vec3A::select(direction.cmplt(Vec3A::ZERO), -self.half, self.half)
    }

    #[inline(always)]
    fn bounds(&self, axes: &Mat3A) -> (Vec3A, Vec3A) {
        let half = axes.abs() * self.half;
        (-half, half)
    }
}

impl Polyhedron for Cuboid {
    #[inline(always)]
    fn best_face(&self, other: &impl Solid, frame: &Frame) -> (f32, usize) {
        let (low, high) = other.bounds(&frame.axes);
        self.best_face_for_box(low + frame.origin, high + frame.origin)
    }

    #[inline(always)]
    fn best_face_for(&self, [p, q]: [Vec3A; 2]) -> (f32, usize) {
        self.best_face_for_box(p.min(q), p.max(q))
    }

    #[inline(always)]
    fn face_towards(&self, direction: Vec3A) -> (f32, usize) {
        (self.reach(direction), pick(direction.abs(), direction.cmplt(Vec3A::ZERO).bitmask()).1)
    }

    #[inline(always)]
    fn plane(&self, face: usize) -> (Vec3A, f32) {
        (NORMALS[face % 6], NORMALS[face % 6].abs().dot(self.half))
    }

    #[inline(always)]
    fn face<'a>(&'a self, face: usize, store: &'a mut Option<Outline<4, 1>>) -> Face<'a> {
        let (normal, offset) = self.plane(face);
        let (u, v) = (normal.abs().zxy(), normal.abs().yzx());
        let (middle, along, across) = (normal * self.half, u * self.half, v * self.half);
        let (near, far) = (middle + across, middle - across);
        let normals = Vectors::new([u, v, -u, -v]);
        let side_planes = [Planes { normals, offsets: -self.lowest(normals) }];
        let outline =
            store.insert(Outline { corners: [near + along, near - along, far - along, far + along], side_planes });
        Face { normal, offset, id: face as u32, corners: &outline.corners, side_planes: &outline.side_planes }
    }

    #[inline(always)]
    fn as_cuboid(&self) -> Option<Cuboid> {
        Some(*self)
    }

    fn face_count(&self) -> usize {
        6
    }

    #[inline(always)]
    fn edge_count(&self) -> usize {
        12
    }

    #[inline(always)]
    fn edge(&self, edge: usize) -> Edge {
        let along = Vec3A::AXES[edge / 4 % 3];
        let (u, v) = (along.zxy() * FIRST[edge % 4], along.yzx() * SECOND[edge % 4]);
        Edge { start: (u + v - along) * self.half, span: 2.0 * along * self.half, wings: [-u, -v] }
    }

    #[inline(always)]
    fn edge_block(&self, block: usize) -> Edges {
        let along = Vec3A::AXES[block];
        let (u, v) = (along.zxy(), along.yzx());
        let offsets = Vectors::splat(u * self.half) * FIRST + Vectors::splat(v * self.half) * SECOND;
        Edges {
            starts: offsets - Vectors::splat(along * self.half),
            spans: Vectors::splat(2.0 * along * self.half),
            normals: [Vectors::splat(u) * FIRST, Vectors::splat(v) * SECOND],
        }
    }
}
