//! A hull's answers to the separating-axis tests.

use glamx::{Mat3A, Vec3A, Vec4};

use super::clip;
use super::patch::{Patch, mix};
use super::solid::{Face, Outline, Polyhedron, Solid};
use crate::shape::convert::Frame;
use crate::shape::hull::{Edge, Hull};
use crate::shape::wide::{ArgMax, Edges, Planes, Vectors, set_bits};

/// In rad.
const SLIGHT_TURN: f32 = 0.12;

impl Hull {
    /// How far the hull reaches along `direction`, and with which vertex.
    #[inline(always)]
    pub(super) fn support(&self, direction: Vec3A) -> (f32, usize) {
        let mut best = ArgMax::NONE;
        for (index, block) in self.vertex_blocks.iter().enumerate() {
            best.offer(index, block.along(direction));
        }
        let (reach, vertex) = best.finish();
        (reach, vertex.min(self.vertices.len() - 1))
    }

    #[inline(always)]
    fn best_plane(&self, gaps: impl Fn(&Planes) -> Vec4) -> (f32, usize) {
        let mut best = ArgMax::NONE;
        for (index, planes) in self.plane_blocks.iter().enumerate() {
            best.offer(index, gaps(planes));
        }
        let (gap, face) = best.finish();
        (gap, face.min(self.faces.len() - 1))
    }

    /// No face's gap is more than the height of any point of `other` over it. Two of its nearest rule out nearly all faces.
    fn best_face_by_bounds(&self, other: &impl Solid, frame: &Frame) -> (f32, usize) {
        let lowest = |up: Vec3A| frame.point(other.farthest(frame.local_direction(-up)));
        let first = lowest(frame.origin - self.centre);
        let face = self.best_plane(|planes| planes.heights(first)).1;
        let (normal, offset) = self.plane(face);
        let second = lowest(normal);
        let mut best = (normal.dot(second) - offset, face);
        for (block, planes) in self.plane_blocks.iter().enumerate() {
            let may_lead = planes.heights(first).min(planes.heights(second)).cmpgt(Vec4::splat(best.0)).bitmask();
            for rival in set_bits(may_lead).map(|lane| (4 * block + lane).min(self.faces.len() - 1)) {
                let (normal, offset) = self.plane(rival);
                let gap = normal.dot(frame.origin) - offset - other.reach(frame.local_direction(-normal));
                best = if gap > best.0 { (gap, rival) } else { best };
            }
        }
        best
    }
}

impl Solid for Hull {
    #[inline(always)]
    fn lowest(&self, directions: Vectors) -> Vec4 {
        self.vertices.iter().fold(Vec4::MAX, |lowest, &vertex| lowest.min(directions.along(vertex)))
    }

    #[inline(always)]
    fn reach(&self, direction: Vec3A) -> f32 {
        self.vertex_blocks.iter().fold(Vec4::MIN, |most, block| most.max(block.along(direction))).max_element()
    }

    #[inline(always)]
    fn farthest(&self, direction: Vec3A) -> Vec3A {
        self.vertices[self.support(direction).1]
    }

    #[inline(always)]
    fn has_many_vertices(&self) -> bool {
        self.vertices.len() > 8
    }

    #[inline(always)]
    fn bounds(&self, axes: &Mat3A) -> (Vec3A, Vec3A) {
        self.turned_bounds(axes)
    }
}

impl Polyhedron for Hull {
    #[inline(always)]
    fn best_face(&self, other: &impl Solid, frame: &Frame) -> (f32, usize) {
        if other.has_many_vertices() {
            return self.best_face_by_bounds(other, frame);
        }
        self.best_plane(|planes| planes.heights(frame.origin) + other.lowest(planes.normals.seen_from(&frame.axes)))
    }

    #[inline(always)]
    fn best_face_for(&self, [p, q]: [Vec3A; 2]) -> (f32, usize) {
        self.best_plane(|planes| planes.heights(p).min(planes.heights(q)))
    }

    #[inline(always)]
    fn face_towards(&self, direction: Vec3A) -> (f32, usize) {
        let (reach, vertex) = self.support(direction);
        let mut best = (f32::MIN, 0);
        for &face in self.faces_at_vertex.get(vertex) {
            let alignment = self.faces[face as usize].normal.dot(direction);
            best = if alignment > best.0 { (alignment, face) } else { best };
        }
        (reach, best.1 as usize)
    }

    #[inline(always)]
    fn plane(&self, face: usize) -> (Vec3A, f32) {
        (self.faces[face].normal, self.faces[face].offset)
    }

    #[inline(always)]
    fn face<'a>(&'a self, index: usize, _: &'a mut Option<Outline<4, 1>>) -> Face<'a> {
        let face = &self.faces[index];
        let corners = &self.corners[face.corners.start as usize..face.corners.end as usize];
        let side_planes = &self.side_planes[face.first_side_plane as usize..][..corners.len().div_ceil(4)];
        Face { normal: face.normal, offset: face.offset, id: index as u32, corners, side_planes }
    }

    /// With one facet's points alone, a flat lens would rock its other side through the face.
    #[inline(always)]
    fn add_low_vertices(&self, incident: usize, face: &Face, frame: &Frame, gap: f32, patch: &mut Patch) {
        let (up, height) = (frame.local_direction(face.normal), face.normal.dot(frame.origin) - face.offset);
        let (own, corner) = (&self.faces[incident], self.corners[self.faces[incident].corners.start as usize]);
        // They only fill the places that are left, the lowest first, so that none takes that of a point which bears.
        let mut above = f32::MIN;
        while patch.points().len() < 4 {
            let mut lowest = ArgMax::NONE;
            for (index, block) in self.vertex_blocks.iter().enumerate() {
                let (gaps, offsets) = (block.along(up) + height, *block - Vectors::splat(corner));
                let is_low = ((gaps - gap) * (gaps - gap)).cmplt(offsets.dot(offsets) * (SLIGHT_TURN * SLIGHT_TURN));
                let is_beside = offsets.along(own.normal).cmplt(Vec4::splat(-patch.scale.slack()));
                lowest
                    .offer(index, Vec4::select(is_low & is_beside & gaps.cmpgt(Vec4::splat(above)), -gaps, Vec4::MIN));
            }
            let (depth, number) = lowest.finish();
            if -depth > patch.scale.margin {
                return;
            }
            let point = frame.point(self.vertices[number.min(self.vertices.len() - 1)]);
            if face.covers(point, 0.0) {
                clip::point(face, point, 0.0, mix(!face.id, number as u32), patch);
            }
            above = -depth;
        }
    }

    #[inline(always)]
    fn face_count(&self) -> usize {
        self.faces.len()
    }

    #[inline(always)]
    fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline(always)]
    fn edge(&self, edge: usize) -> Edge {
        self.edges[edge.min(self.edges.len() - 1)]
    }

    #[inline(always)]
    fn edge_block(&self, block: usize) -> Edges {
        self.edge_blocks[block]
    }

    #[inline(always)]
    fn stored_edges(&self) -> Option<&[Edges]> {
        Some(&self.edge_blocks)
    }
}
