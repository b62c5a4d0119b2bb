//! Spheres and capsules: a point or a segment, with a radius.

use glamx::{Vec3A, Vec4};
use physics_core::internal::Portable;

use super::clip;
use super::cuboid::Cuboid;
use super::patch::{Axis, CachedAxis, Patch, lesser};
use super::polyhedra::NEARLY_FLAT;
use super::segment::{Segment, add_parallel};
use super::solid::{Polyhedron, Solid};
use crate::shape::convert::Frame;
use crate::shape::portable::PortableVector;
use crate::shape::wide::{ArgMax, Vectors};

#[derive(Clone, Copy)]
pub(super) struct Round {
    pub radius: f32,
    pub half_height: f32,
}

impl Round {
    #[inline(always)]
    pub fn ends(&self, frame: &Frame) -> [Vec3A; 2] {
        let half = frame.axes.y_axis * self.half_height;
        [frame.origin - half, frame.origin + half]
    }

    #[inline(always)]
    pub fn is_sphere(&self) -> bool {
        self.half_height == 0.0
    }
}

impl Solid for Round {
    #[inline(always)]
    fn lowest(&self, directions: Vectors) -> Vec4 {
        directions.y.abs() * -self.half_height - self.radius
    }

    #[inline(always)]
    fn reach(&self, direction: Vec3A) -> f32 {
        direction.y.abs() * self.half_height + self.radius
    }

    #[inline(always)]
    fn farthest(&self, direction: Vec3A) -> Vec3A {
        Vec3A::Y * self.half_height.with_sign_of(direction.y) + direction * self.radius
    }
}

#[inline(always)]
pub(super) fn against_round(a: &Round, b: &Round, frame: &Frame, patch: &mut Patch) -> Axis {
    let (first, second) = (Segment::between(a.ends(&Frame::IDENTITY)), Segment::between(b.ends(frame)));
    let (on_a, on_b) = match (a.is_sphere(), b.is_sphere()) {
        (true, true) => (Vec3A::ZERO, frame.origin),
        (true, false) => (Vec3A::ZERO, second.at(second.fraction_nearest(Vec3A::ZERO))),
        (false, true) => (frame.origin.min(-first.start).max(first.start), frame.origin),
        (false, false) => {
            let (along_a, along_b) = first.nearest(&second);
            (first.at(along_a), second.at(along_b))
        }
    };
    let distance = (on_b - on_a).length();
    let normal = if distance > 1e-2 * patch.scale.tolerance {
        (on_b - on_a) * (1.0 / distance)
    } else {
        square_to_both(first.span, second.span)
    };
    let gap = distance - a.radius - b.radius;
    if gap <= patch.scale.margin && add_parallel([&first, &second], [a.radius, b.radius], normal, gap, patch) {
        patch.add(on_b - normal * b.radius, normal, gap, 0);
    }
    Axis { normal, gap }
}

/// The way out for cores that meet.
#[cold]
fn square_to_both(a: Vec3A, b: Vec3A) -> Vec3A {
    let along = a.try_normalize().or(b.try_normalize());
    a.crossed(b).try_normalize().or(along.map(|along| (along + 0.0).any_orthonormal_vector())).unwrap_or(Vec3A::Y)
}

#[inline(always)]
pub(super) fn sphere_against_cuboid(a: &Cuboid, centre: Vec3A, radius: f32, patch: &mut Patch) -> Axis {
    let outside = centre - centre.min(a.half).max(-a.half);
    let distance = outside.length();
    let (normal, distance) = if distance > 1e-15 {
        (outside / distance, distance)
    } else {
        let (depth, face) = a.best_face_for([centre; 2]);
        (a.plane(face).0, depth)
    };
    patch.add(centre - normal * radius, normal, distance - radius, 1);
    Axis { normal, gap: distance - radius }
}

/// A capsule or, with `IS_SPHERE`, a sphere, against a polyhedron.
#[inline]
pub(super) fn against_polyhedron<const IS_SPHERE: bool>(
    a: &impl Polyhedron,
    ends: [Vec3A; 2],
    radius: f32,
    last_axis: &mut CachedAxis,
    patch: &mut Patch,
) -> Axis {
    let (ends, scale) = (if IS_SPHERE { [ends[0]; 2] } else { ends }, patch.scale);
    let core_gap = |normal: Vec3A| lesser(normal.dot(ends[0]), normal.dot(ends[1])) - a.reach(normal);
    if let CachedAxis::Direction(normal) = *last_axis {
        let (normal, gap) = (normal.into(), core_gap(normal.into()) - radius);
        if patch.is_clear(Axis { normal, gap }) {
            return Axis { normal, gap };
        }
        *last_axis = CachedAxis::Nothing;
    }

    let (height, face) = a.best_face_for(ends);
    let flat = Axis { normal: a.plane(face).0, gap: height - radius };
    if patch.is_clear(flat) {
        return flat;
    }
    let mut store = None;
    let face = a.face(face, &mut store);
    if !IS_SPHERE {
        clip::segment(&face, ends, radius, patch);
    } else if height <= 0.0 && a.face_count() > 2 || face.covers(ends[0], scale.slack()) {
        clip::point(&face, ends[0], radius, 1, patch);
    }
    if (IS_SPHERE || height > 0.0) && patch.least_gap() <= flat.gap + scale.slack() {
        return flat;
    }

    let core = Segment { start: ends[0], span: if IS_SPHERE { Vec3A::ZERO } else { ends[1] - ends[0] } };
    let (edge, centre, offset) = nearest_edge::<IS_SPHERE>(a, &core);
    let distance = offset.length();
    let normal = offset * (1.0 / distance);
    let is_outside = distance > 1e-2 * scale.tolerance && (IS_SPHERE || height > 0.0 || core_gap(normal) > 0.0);
    if !is_outside {
        return pierced(a, &core, radius, flat, patch);
    }
    let gap = distance - radius;
    if patch.is_clear(Axis { normal, gap }) {
        patch.clear();
        *last_axis = CachedAxis::Direction(normal.into());
        return Axis { normal, gap };
    }
    let on_b = centre - normal * radius;
    if !IS_SPHERE && !patch.is_empty() && normal.dot(flat.normal) > NEARLY_FLAT {
        // The end that is over the face stays, so that a capsule that lies across an edge does not rock.
        let apart = 0.01 * core.span.length_squared() + 0.1 * radius * radius;
        patch.retain(|point| {
            point.gap >= gap && (point.position - on_b).reject_from_normalized(normal).length_squared() > apart
        });
    } else {
        patch.clear();
    }
    if IS_SPHERE || !patch.is_empty() || add_parallel([&edge, &core], [0.0, radius], normal, gap, patch) {
        patch.add(on_b, normal, gap, u32::from(IS_SPHERE));
    }
    Axis { normal, gap }
}

/// The edge that is nearest to `core`, the point of `core` that is nearest to it, and the offset to that point.
#[inline(always)]
fn nearest_edge<const IS_POINT: bool>(a: &impl Polyhedron, core: &Segment) -> (Segment, Vec3A, Vec3A) {
    let mut best = ArgMax::NONE;
    for block in 0..a.edge_count().div_ceil(4) {
        let edges = a.edge_block(block);
        if IS_POINT {
            let offsets = Vectors::splat(core.start) - edges.starts;
            let along = (offsets.dot(edges.spans) / edges.spans.dot(edges.spans)).max(Vec4::ZERO).min(Vec4::ONE);
            let apart = offsets - edges.spans * along;
            best.offer(block, -apart.dot(apart));
        } else {
            best.offer(block, -core.squared_distances(edges.starts, edges.spans));
        }
    }
    let edge = a.edge(best.finish().1);
    let edge = Segment { start: edge.start, span: edge.span };
    let centre = if IS_POINT { core.start } else { core.at(core.nearest(&edge).0) };
    let along = edge.fraction_nearest(centre);
    let offset = centre - edge.at(along);
    // On a long edge, round-off would tilt the normal along it.
    (edge, centre, if 0.0 < along && along < 1.0 { offset.reject_from(edge.span) } else { offset })
}

/// The core itself overlaps. `patch` holds the points of `flat`, the best face.
#[cold]
fn pierced(a: &impl Polyhedron, core: &Segment, radius: f32, flat: Axis, patch: &mut Patch) -> Axis {
    let (mut best, mut crossed) = (flat, None);
    for edge in (0..a.edge_count()).map(|edge| a.edge(edge)) {
        let Some(square) = edge.span.crossed(core.span).try_normalize() else { continue };
        let normal = if square.dot(edge.wings[0] + edge.wings[1]) > 0.0 { -square } else { square };
        let gap = lesser(normal.dot(core.start), normal.dot(core.at(1.0))) - a.reach(normal) - radius;
        let is_supported = edge.wings.iter().all(|wing| wing.dot(normal) <= 0.0);
        if is_supported && gap > best.gap.max(flat.gap + patch.scale.slack()) {
            (best, crossed) = (Axis { normal, gap }, Some(Segment { start: edge.start, span: edge.span }));
        }
    }
    if crossed.is_some() || patch.is_empty() {
        let deeper_end = f32::from(core.span.dot(best.normal) < 0.0);
        let centre = core.at(crossed.map_or(deeper_end, |edge| core.nearest(&edge).0));
        patch.clear();
        patch.add(centre - best.normal * radius, best.normal, best.gap, 0);
    }
    best
}
