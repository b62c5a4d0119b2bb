//! The points at which a polygon or a segment lies over a reference face. All results are in that face's frame.
//!
//! Each edge is cut on its own (Liang and Barsky 1984), and four of them side by side. So there is no polygon to rebuild,
//! faces may have any number of corners, and hardly a branch depends on how they lie.

use glamx::{BVec4A, Vec3A, Vec4};

use super::patch::{Axis, Patch, mix};
use super::solid::{Face, Polyhedron};
use crate::shape::convert::Frame;
use crate::shape::wide::{Vectors, lanes_in_use, set_bits};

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
pub(super) fn polygon(face: &Face, incident: &Face, frame: &Frame, patch: &mut Patch) {
    let (id, count) = (mix(face.id, incident.id), incident.corners.len());
    let mut is_cut = false;
    for first in (0..count).step_by(4) {
        is_cut |= add_edges(face, incident.corners, first, frame, id.wrapping_add(2 * first as u32), patch);
    }
    if is_cut {
        add_covered_corners(face, incident, frame, id.wrapping_add(2 * count as u32), patch);
    }
}

/// Adds the ends of what is over the face of the four edges that lead to the corners from `first` on. Each takes two ids.
/// Says whether the face's border cuts any that is within the margin.
#[inline(always)]
fn add_edges(face: &Face, corners: &[Vec3A], first: usize, frame: &Frame, id: u32, patch: &mut Patch) -> bool {
    /// Moves each of four bits to twice its place.
    const SPREAD: [u8; 16] = [0, 1, 4, 5, 16, 17, 20, 21, 64, 65, 68, 69, 80, 81, 84, 85];
    let (slack, margin) = (patch.scale.slack(), Vec4::splat(patch.scale.margin));
    let to = Vectors::from_list(corners, first).turned_by(&frame.axes) + Vectors::splat(frame.origin);
    let before = frame.point(corners[first.checked_sub(1).unwrap_or(corners.len() - 1)]);
    let shifted = |first: f32, lanes: Vec4| Vec4::new(first, lanes.x, lanes.y, lanes.z);
    let from = Vectors { x: shifted(before.x, to.x), y: shifted(before.y, to.y), z: shifted(before.z, to.z) };
    let [from_gaps, to_gaps] = [from, to].map(|points| points.along(face.normal) - face.offset);
    let near = from_gaps.min(to_gaps).cmple(margin).bitmask() & lanes_in_use(first, corners.len());
    if near == 0 {
        return false;
    }

    let (mut enter, mut leave, mut is_beside) = (Vec4::ZERO, Vec4::ONE, BVec4A::FALSE);
    for side_planes in face.side_planes {
        for lane in 0..4 {
            let (start, end) =
                (side_planes.heights_over(lane, from) - slack, side_planes.heights_over(lane, to) - slack);
            let (starts_out, ends_out, crossing) =
                (start.cmpgt(Vec4::ZERO), end.cmpgt(Vec4::ZERO), start / (start - end));
            is_beside |= starts_out & ends_out;
            enter = enter.max(Vec4::select(starts_out, crossing, Vec4::ZERO));
            leave = leave.min(Vec4::select(ends_out, crossing, Vec4::ONE));
        }
    }
    let (over, leaves) = (near & (!is_beside & enter.cmple(leave)).bitmask(), leave.cmplt(Vec4::ONE).bitmask());
    let at = |fractions: Vec4| {
        let gaps = from_gaps + (to_gaps - from_gaps) * fractions;
        let midway = from + (to - from) * fractions - Vectors::splat(face.normal) * (gaps * 0.5);
        (midway.with(gaps), over & gaps.cmple(margin).bitmask())
    };
    let ((entries, entered), (exits, left)) = (at(enter), at(leave));
    let ends = [entries, exits];
    for end in set_bits((SPREAD[entered as usize & 15] | SPREAD[(left & leaves) as usize & 15] << 1).into()) {
        patch.add_midway(ends[end & 1][end >> 1 & 3], id.wrapping_add(end as u32));
    }
    near & (!over | leaves | enter.cmpgt(Vec4::ZERO).bitmask()) != 0
}

/// Adds the face's own corners that lie under `incident`.
#[inline(always)]
fn add_covered_corners(face: &Face, incident: &Face, frame: &Frame, id: u32, patch: &mut Patch) {
    let facing = frame.axes * incident.normal;
    let slope = facing.dot(face.normal);
    if slope > -0.05 {
        return;
    }
    let (level, per_height) = (incident.offset + facing.dot(frame.origin), 1.0 / slope);
    let (normal, border) = (Vectors::splat(face.normal), Vec4::splat(-0.5 * patch.scale.slack()));
    for first in (0..face.corners.len()).step_by(4) {
        let corners = Vectors::from_list(face.corners, first);
        let gaps = (level - corners.along(facing)) * per_height;
        let on_incident = (corners + normal * gaps - Vectors::splat(frame.origin)).seen_from(&frame.axes);
        let mut is_kept = gaps.cmple(Vec4::splat(patch.scale.margin));
        for side_planes in incident.side_planes {
            (0..4).for_each(|lane| is_kept &= side_planes.heights_over(lane, on_incident).cmple(border));
        }
        let points = (corners + normal * (gaps * 0.5)).with(gaps);
        for lane in set_bits(is_kept.bitmask() & lanes_in_use(first, face.corners.len())) {
            patch.add_midway(points[lane & 3], id.wrapping_add((first + lane) as u32));
        }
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
