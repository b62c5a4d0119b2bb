//! A triangle, as a polyhedron with two faces: 0 is its front and 1 its back.

use glamx::{Vec3A, Vec4, Vec4Swizzles};

use super::patch::lesser;
use super::solid::{Face, Outline, Polyhedron, Solid};
use crate::shape::convert::Frame;
use crate::shape::hull::Edge;
use crate::shape::mesh::Mesh;
use crate::shape::wide::{Edges, Planes, Vectors, arg_max_lane};

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub corners: [Vec3A; 3],
    pub normal: Vec3A,
    pub offset: f32,
    pub side_planes: [Planes; 1],
    starts: Vectors,
    ends: Vectors,
}

impl Triangle {
    #[inline(always)]
    pub fn new(corners: [Vec3A; 3], normal: Vec3A) -> Self {
        let [a, b, c] = corners;
        let starts = Vectors::new([a, b, c, c]);
        let ends = Vectors { x: starts.x.yzxx(), y: starts.y.yzxx(), z: starts.z.yzxx() };
        Self {
            corners,
            normal,
            offset: normal.dot(a),
            side_planes: [Planes::on_edges(starts, ends, normal)],
            starts,
            ends,
        }
    }

    pub fn of(mesh: &Mesh, triangle: u32) -> Self {
        let facet = mesh.facet(triangle);
        Self::new(facet.corners(), facet.normal.into())
    }

    #[inline(always)]
    pub fn side(&self, face: usize) -> Face<'_> {
        let (normal, offset) = self.plane(face);
        Face { normal, offset, id: face as u32, corners: &self.corners, side_planes: &self.side_planes }
    }
}

#[inline(always)]
fn better_side(front: f32, back: f32) -> (f32, usize) {
    if front >= back { (front, 0) } else { (back, 1) }
}

impl Solid for Triangle {
    #[inline(always)]
    fn lowest(&self, directions: Vectors) -> Vec4 {
        let [a, b, c] = self.corners;
        directions.along(a).min(directions.along(b)).min(directions.along(c))
    }

    #[inline(always)]
    fn reach(&self, direction: Vec3A) -> f32 {
        self.starts.along(direction).max_element()
    }

    #[inline(always)]
    fn farthest(&self, direction: Vec3A) -> Vec3A {
        self.corners[arg_max_lane(self.starts.along(direction)).1.min(2)]
    }
}

impl Polyhedron for Triangle {
    #[inline(always)]
    fn best_face(&self, other: &impl Solid, frame: &Frame) -> (f32, usize) {
        let (up, height) = (frame.local_direction(self.normal), self.normal.dot(frame.origin) - self.offset);
        better_side(height - other.reach(-up), -height - other.reach(up))
    }

    #[inline(always)]
    fn best_face_for(&self, [p, q]: [Vec3A; 2]) -> (f32, usize) {
        let (p, q) = (self.normal.dot(p) - self.offset, self.normal.dot(q) - self.offset);
        better_side(lesser(p, q), lesser(-p, -q))
    }

    #[inline(always)]
    fn face_towards(&self, direction: Vec3A) -> (f32, usize) {
        (self.reach(direction), usize::from(self.normal.dot(direction) < 0.0))
    }

    #[inline(always)]
    fn plane(&self, face: usize) -> (Vec3A, f32) {
        if face == 0 { (self.normal, self.offset) } else { (-self.normal, -self.offset) }
    }

    #[inline(always)]
    fn face<'a>(&'a self, face: usize, _: &'a mut Option<Outline<4, 1>>) -> Face<'a> {
        self.side(face)
    }

    fn face_count(&self) -> usize {
        2
    }

    #[inline(always)]
    fn edge_count(&self) -> usize {
        3
    }

    #[inline(always)]
    fn edge(&self, edge: usize) -> Edge {
        let edge = edge.min(2);
        let start = self.corners[edge];
        Edge { start, span: self.corners[(edge + 1) % 3] - start, wings: [-self.side_planes[0].normals.lane(edge); 2] }
    }

    #[inline(always)]
    fn edge_block(&self, _: usize) -> Edges {
        let normals = [Vectors::splat(self.normal), Vectors::splat(-self.normal)];
        Edges { starts: self.starts, spans: self.ends - self.starts, normals }
    }
}
