//! From any number of points and pieces to few manifolds of at most four points.

use std::hint::select_unpredictable;

use glamx::{Vec3A, Vec4};
use physics_core::internal::Portable;

use super::patch::{Candidate, Piece, Scale};
use super::{Manifold, ManifoldPoint, Scratch};
use crate::shape::Kind;
use crate::shape::convert::{pack, unpack};
use crate::shape::portable::PortableVector;
use crate::{Geometry, Shape};

/// Pieces whose normals are within 2 degrees share a manifold.
const SAME_NORMAL: f32 = 0.9994;
/// A sphere rolls by its normal, so for it they must be within a quarter of a degree.
const SAME_NORMAL_FOR_SPHERE: f32 = 0.99999;
/// A later point must beat an earlier one by this factor, so that round-off never decides between equals.
const CLEARLY: f32 = 1.013;
/// The reach in m that a point must gain to make up for a metre more of gap.
const GAP_PENALTY: f32 = 4.0;
/// The corners of a compound that look one way get up to this many more manifolds.
const MOST_MORE: usize = 2;
/// A direction that no shape is likely to be symmetric about.
const ASKEW: Vec3A = Vec3A::new(0.79, 0.53, 0.31);

#[inline(always)]
pub(super) fn manifold(normal: Vec3A, points: &[Candidate], scale: Scale) -> Manifold {
    let mut manifold = Manifold::default();
    fill(&mut manifold, normal, points, scale);
    manifold
}

/// As [`manifold`], but written in place at the end of a list. A copy of it would wait for the writes of its parts.
#[inline(always)]
pub(super) fn append<'a>(
    normal: Vec3A,
    points: &[Candidate],
    scale: Scale,
    list: &'a mut Vec<Manifold>,
) -> &'a mut Manifold {
    let place = list.len();
    list.push(Manifold::default());
    fill(&mut list[place], normal, points, scale);
    &mut list[place]
}

#[inline(always)]
fn fill(manifold: &mut Manifold, normal: Vec3A, points: &[Candidate], scale: Scale) {
    if points.len() > 4 {
        *manifold = reduced(normal, points, scale);
    } else {
        (manifold.normal, manifold.len) = (unpack(normal), points.len() as u8);
        manifold.points.iter_mut().zip(points).for_each(|(slot, point)| *slot = finished(point));
    }
}

#[inline(always)]
fn finished(point: &Candidate) -> ManifoldPoint {
    ManifoldPoint { position: unpack(point.position), gap: point.gap, id: point.id }
}

/// Keeps a deepest point and those that span the most area with it. Repeated and collinear points go.
fn reduced(normal: Vec3A, points: &[Candidate], scale: Scale) -> Manifold {
    let deepest = leader(points, |point| [-point.gap; 2]).unwrap_or(&points[0]);
    let deep = deepest.gap + (scale.tolerance - scale.round_off).max(0.0);
    let score = |point: &Candidate| {
        let along = (point.position - points[0].position).dot(ASKEW);
        [unless(point.gap > deep, along), along + scale.slack()]
    };
    let mut first = leader(points, score).unwrap_or(&points[0]);
    if first.gap > deepest.gap + scale.slack() && first.position.distance(deepest.position) < 0.1 * scale.size {
        first = deepest;
    }
    let mut manifold = Manifold { normal: unpack(normal), points: [finished(first); 4], len: 1, ..Manifold::default() };
    let mut keep = |point: &Candidate| {
        manifold.points[usize::from(manifold.len)] = finished(point);
        manifold.len += 1;
        point.position - first.position
    };
    let least = 2.0 * scale.tolerance;
    let origin = first.position;
    if let Some(b) = best(points, origin, least, |at| at.crossed(normal).length()).map(&mut keep) {
        let across = normal.crossed(b).unit();
        if let Some(c) = best(points, origin, least, |at| at.dot(across).abs()).map(&mut keep) {
            let up = normal * c.dot(across).sign() / b.length();
            let [ab, bc, ca] = [b.crossed(up), (c - b).crossed(up), up.crossed(c)];
            best(points, origin, least, |at| at.dot(ab).max((at - b).dot(bc)).max(at.dot(ca))).map(keep);
        }
    }
    manifold
}

/// Of the points whose offset from `origin` has a `reach` of over `least` m, the one that reaches farthest.
///
/// A gap counts against a point, so that one on top of a board never stands for the one below it.
#[inline(always)]
fn best(points: &[Candidate], origin: Vec3A, least: f32, reach: impl Fn(Vec3A) -> f32) -> Option<&Candidate> {
    leader(points, |point| {
        let (reach, penalty) = (reach(point.position - origin), GAP_PENALTY * point.gap);
        [unless(reach <= least, reach - penalty), reach * CLEARLY - penalty]
    })
}

/// The last point to take the lead. `scores` gives a point's own, and the one that a later point must then beat.
#[inline(always)]
fn leader(points: &[Candidate], scores: impl Fn(&Candidate) -> [f32; 2]) -> Option<&Candidate> {
    let (mut leader, mut bar) = (usize::MAX, f32::MIN.to_bits());
    for (place, point) in points.iter().enumerate() {
        let [own, next] = scores(point);
        let leads = own > f32::from_bits(bar);
        (leader, bar) = (select_unpredictable(leads, place, leader), select_unpredictable(leads, next.to_bits(), bar));
    }
    points.get(leader)
}

/// A score that cannot lead if it `is_out`.
#[inline(always)]
fn unless(is_out: bool, score: f32) -> f32 {
    f32::from_bits(select_unpredictable(is_out, f32::MIN.to_bits(), score.to_bits()))
}

/// Whether a point could touch while a manifold's three or four do not: it is nearer than one of them, and lies outside or under them.
fn is_overlooked(point: &Candidate, manifold: &Manifold, scale: Scale) -> bool {
    let offsets = manifold.points.map(|kept| pack(kept.position) - point.position);
    let is_outside = |(from, to): (usize, usize)| {
        let across = pack(manifold.normal).crossed(offsets[to] - offsets[from]).normalize_or_zero();
        let heights = Vec4::from(offsets.map(|offset| offset.dot(across)));
        heights.min_element().max(-heights.max_element()) > 4.0 * scale.tolerance
    };
    // Whether three of them lie round it, and no higher than it does on the whole.
    let is_covered_by = |corners: [usize; 3]| {
        let area =
            |from: usize, to: usize| offsets[corners[from]].crossed(offsets[corners[to]]).dot(pack(manifold.normal));
        let areas = Vec3A::new(area(1, 2), area(2, 0), area(0, 1));
        let (shares, gaps) = (areas / (areas.x + areas.y + areas.z), corners.map(|corner| manifold.points[corner].gap));
        shares.cmpge(Vec3A::splat(-0.1)).all() && shares.dot(gaps.into()) <= point.gap + scale.tolerance
    };
    manifold.points.iter().any(|kept| kept.gap > point.gap + scale.slack())
        && ([(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)].into_iter().any(is_outside)
            || ![[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]].into_iter().any(is_covered_by))
}

/// Makes one manifold of each set of pieces that lie in one plane and have the same materials.
pub(super) fn pieces(scratch: &mut Scratch, shapes: [&Shape; 2], scale: Scale, out: &mut Vec<Manifold>) {
    let Scratch { points, pieces, merged, .. } = scratch;
    if let [only] = pieces.as_slice() {
        let (own, salt) = (&mut points[only.points.clone()], only.salt());
        own.iter_mut().for_each(|point| point.id = point.id.wrapping_add(salt));
        if !own.is_empty() {
            let manifold = append(only.normal, own, scale, out);
            (manifold.near_edge, manifold.parts) = (only.near_edge, only.parts);
        }
    }
    if pieces.len() < 2 {
        return;
    }
    let is_sphere = |shape: &&Shape| shape.is_convex() && matches!(shape.geometry(), Geometry::Sphere { .. });
    let same_normal = if shapes.iter().any(is_sphere) { SAME_NORMAL_FOR_SPHERE } else { SAME_NORMAL };
    let materials = |piece: &Piece| [0, 1].map(|side| shapes[side].material_index(piece.parts[side]));
    let place = |piece: &Piece| points[piece.points.start].position;
    for index in 0..pieces.len() {
        let first = pieces[index].clone();
        if first.points.is_empty() {
            continue;
        }
        merged.clear();
        let (mut sum, mut deepest, mut near_edge, mut count) = (Vec3A::ZERO, first.clone(), true, 0);
        for piece in pieces[index..].iter_mut().filter(|piece| !piece.points.is_empty()) {
            let offset = place(piece) - place(&first);
            let is_level = || offset.dot(first.normal).abs() <= scale.margin + 0.1 * (scale.size + offset.length());
            // A plane ahead is only felt by how it differs from the others.
            let is_parallel = match (first.is_ahead, piece.is_ahead) {
                (false, false) => piece.normal.dot(first.normal) >= same_normal,
                (true, true) => piece.normal.dot(first.normal) >= SAME_NORMAL_FOR_SPHERE,
                _ => false,
            };
            let belongs = is_parallel && is_level() && materials(piece) == materials(&first);
            if count > 0 && !belongs {
                continue;
            }
            // Faces decide the normal before edges, and what touches before what is only within the margin.
            let weight = if piece.is_face { 1e4 } else { 1.0 };
            sum += piece.normal * (weight * scale.tolerance / (piece.gap.max(0.0) + scale.tolerance));
            if piece.gap < deepest.gap - scale.slack() {
                deepest = piece.clone();
            }
            let salt = piece.salt();
            let own = points[std::mem::take(&mut piece.points)].iter();
            own.for_each(|point| merged.push(Candidate { id: point.id.wrapping_add(salt), ..*point }));
            near_edge &= piece.near_edge;
            count += 1;
        }
        let whole = if count == 1 { manifold(first.normal, merged, scale) } else { reduced(sum.unit(), merged, scale) };
        out.push(Manifold { near_edge, parts: deepest.parts, ..whole });
        // The corners of several parts lie in no one plane, so four may not stand for the rest.
        if count > 1 && shapes.iter().any(|shape| matches!(shape.kind(), Kind::Compound(_))) {
            let mut last = whole;
            for _ in 0..MOST_MORE {
                merged.retain(|point| last.len > 2 && is_overlooked(point, &last, scale));
                if merged.is_empty() {
                    break;
                }
                last = reduced(pack(whole.normal), merged, scale);
                out.push(Manifold { near_edge, parts: deepest.parts, ..last });
            }
        }
    }
}
