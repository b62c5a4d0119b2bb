//! The points at which a polygon or a segment lies over a reference face. All results are in that face's frame.
//!
//! Each edge is cut on its own, four fences at a time (Liang and Barsky 1984), so there is no polygon to rebuild,
//! faces may have any number of corners, and edges beyond the margin cost nothing.

use glamx::{Vec3A, Vec4};

use super::patch::{Axis, Patch, lesser, mix};
use super::solid::{Face, Polyhedron};
use crate::shape::convert::Frame;

/// The fractions of the way from `from` to `to` between which the segment is over the face.
#[inline(always)]
fn span_over(face: &Face, from: Vec3A, to: Vec3A, slack: f32) -> Option<(f32, f32)> {
    let (mut enter, mut leave) = (Vec4::ZERO, Vec4::ONE);
    for side_planes in face.side_planes {
        let (start, end) = (side_planes.heights(from) - slack, side_planes.heights(to) - slack);
        let (starts_out, ends_out) = (start.cmpgt(Vec4::ZERO), end.cmpgt(Vec4::ZERO));
        if (starts_out & ends_out).any() {
            return None;
        }
        let crossing = start / (start - end);
        enter = enter.max(Vec4::select(starts_out, crossing, Vec4::ZERO));
        leave = leave.min(Vec4::select(ends_out, crossing, Vec4::ONE));
    }
    let (enter, leave) = (enter.max_element(), leave.min_element());
    (enter <= leave).then_some((enter, leave))
}

/// Adds the ends of the part of a segment of some `radius` that is over the face, with ids 1 and 2.
#[inline(always)]
pub(super) fn segment(face: &Face, [from, to]: [Vec3A; 2], radius: f32, patch: &mut Patch) {
    let Some((enter, leave)) = span_over(face, from, to, patch.scale.slack()) else { return };
    let span = to - from;
    point(face, from + span * enter, radius, 1, patch);
    if (span * (leave - enter)).length_squared() > patch.scale.tolerance * patch.scale.tolerance {
        point(face, from + span * leave, radius, 2, patch);
    }
}

/// Adds a ball that is known to be over the face.
#[inline(always)]
pub(super) fn point(face: &Face, centre: Vec3A, radius: f32, id: u32, patch: &mut Patch) {
    patch.add(centre - face.normal * radius, face.normal, face.normal.dot(centre) - face.offset - radius, id);
}

/// Adds the corners of the overlap of two faces. `incident` lies at `frame`.
#[inline(always)]
pub(super) fn polygon(face: &Face, incident: &Face, frame: &Frame, patch: &mut Patch) {
    let Some(&last) = incident.corners.last() else { return };
    let (slack, margin, normal) = (patch.scale.slack(), patch.scale.margin, face.normal);
    let mut id = mix(face.id, incident.id);
    let mut from = frame.point(last);
    let mut from_gap = normal.dot(from) - face.offset;
    let mut is_cut = false;
    for &corner in incident.corners {
        let to = frame.point(corner);
        let to_gap = normal.dot(to) - face.offset;
        if lesser(from_gap, to_gap) <= margin {
            if let Some((enter, leave)) = span_over(face, from, to, slack) {
                let (span, rise) = (to - from, to_gap - from_gap);
                patch.add(from + span * enter, normal, from_gap + rise * enter, id);
                if leave < 1.0 {
                    patch.add(from + span * leave, normal, from_gap + rise * leave, id.wrapping_add(1));
                }
                is_cut |= enter > 0.0 || leave < 1.0;
            } else {
                is_cut = true;
            }
        }
        (from, from_gap, id) = (to, to_gap, id.wrapping_add(2));
    }
    if !is_cut {
        return;
    }

    let facing = frame.axes * incident.normal;
    let slope = facing.dot(normal);
    if slope > -0.05 {
        return;
    }
    let (level, per_height) = (incident.offset + facing.dot(frame.origin), 1.0 / slope);
    for &corner in face.corners {
        let gap = (level - facing.dot(corner)) * per_height;
        let on_incident = corner + normal * gap;
        if gap <= margin && incident.covers(frame.local_point(on_incident), -0.5 * slack) {
            patch.add(on_incident, normal, gap, id);
        }
        id = id.wrapping_add(1);
    }
}

/// Adds the points at which `other`, which lies at `frame`, is over the face.
#[inline(always)]
pub(super) fn polyhedron(face: &Face, other: &impl Polyhedron, frame: &Frame, patch: &mut Patch) -> Axis {
    let (reach, incident) = other.face_towards(frame.local_direction(-face.normal));
    let gap = face.normal.dot(frame.origin) - face.offset - reach;
    if gap <= patch.scale.margin {
        polygon(face, &other.face(incident, &mut None), frame, patch);
        other.add_low_vertices(incident, face, frame, gap, patch);
    }
    Axis { normal: face.normal, gap }
}
