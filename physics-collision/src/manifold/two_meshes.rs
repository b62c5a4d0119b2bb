//! A mesh against a mesh: each triangle of the smaller one is a convex solid against the larger.
//!
//! A margin that is many triangles wide would pair each triangle with a whole district of the other mesh. But of a
//! district that is still far off, it can only meet the place that is nearest, or the one that it faces. So it is
//! carried to those two places and collided there, and the gaps are measured from where it really is.

use glamx::Vec3A;
use parry3d::query::{PointQuery, Ray, RayCast};
use physics_core::internal::Portable;

use super::composite::{Nearby, Part, bounds};
use super::convex::Convex;
use super::mesh::{self, Mover};
use super::patch::{Heading, Scale, lesser};
use super::triangle::Triangle;
use super::{PairCache, Scratch};
use crate::Shape;
use crate::geometry::{SearchVolume, V, visit_parts};
use crate::shape::convert::{Frame, unpack};
use crate::shape::mesh::Mesh;

/// Up to this many triangles around one are all collided.
const FEW: usize = 32;
/// In a crowd, a triangle is collided with what is within this share of its radius.
const CLOSE: f32 = 0.5;
/// A carried triangle stops this share of its radius short of its place.
const SHORT: f32 = 0.1;
/// The least cosine between a carried triangle's way back and a normal that still holds at the end of it.
const FACING: f32 = 0.9;

/// Appends pieces in A's frame. If it appends none, it returns a lower bound on the distance.
pub(super) fn gather(
    (a, ground): (&Shape, &Mesh),
    (b, mesh): (&Shape, &Mesh),
    frame: &Frame,
    scale: Scale,
    cache: &mut PairCache,
    scratch: &mut Scratch,
) -> f32 {
    let (nearby, mut distance) = Nearby::of(b, bounds(a, &frame.inverse()), scale.margin, Vec3A::ZERO, cache);
    let (low, high) = bounds(b, frame);
    let mut passing = PairCache::default();
    for Part { index, cache, .. } in &mut nearby.parts {
        let (triangle, first) = (Triangle::of(mesh, *index), scratch.pieces.len());
        let meeting = Meeting::new((a, ground), &triangle, frame, low.midpoint(high), scale);
        let gap = match meeting.is_crowded() {
            true => meeting.collide_in_crowd(&mut passing, scratch),
            false => meeting.collide(Vec3A::ZERO, scale.margin, cache, scratch),
        };
        distance = lesser(distance, gap);
        scratch.pieces[first..].iter_mut().for_each(|piece| piece.parts[1] = *index);
    }
    distance
}

/// One of B's triangles, and all of A.
struct Meeting<'a> {
    shape: &'a Shape,
    ground: &'a Mesh,
    triangle: &'a Triangle,
    frame: &'a Frame,
    /// Of all of B.
    centre: Vec3A,
    scale: Scale,
    /// The triangle in A's frame, and a ball around it.
    corners: [Vec3A; 3],
    middle: Vec3A,
    radius: f32,
}

impl<'a> Meeting<'a> {
    fn new(
        (shape, ground): (&'a Shape, &'a Mesh),
        triangle: &'a Triangle,
        frame: &'a Frame,
        centre: Vec3A,
        scale: Scale,
    ) -> Self {
        let corners = triangle.corners.map(|corner| frame.point(corner));
        let middle = corners.iter().sum::<Vec3A>() / 3.0;
        let radius = corners.iter().map(|corner| corner.distance(middle)).fold(0.0, f32::max);
        Self { shape, ground, triangle, frame, centre, scale, corners, middle, radius }
    }

    fn bounds(&self, shift: Vec3A) -> (Vec3A, Vec3A) {
        let [p, q, r] = self.corners;
        (p.min(q).min(r) + shift, p.max(q).max(r) + shift)
    }

    /// Collides the triangle as if it had moved by `shift`.
    fn collide(&self, shift: Vec3A, margin: f32, cache: &mut PairCache, scratch: &mut Scratch) -> f32 {
        let (frame, bounds) = (&Frame { origin: self.frame.origin + shift, ..*self.frame }, self.bounds(shift));
        let swing = self.triangle.corners.iter().map(|corner| corner.length()).fold(0.0, f32::max);
        let mover = Mover { solid: Convex::Triangle(self.triangle), frame, centre: self.centre, bounds, swing };
        mesh::gather(
            (self.shape, self.ground),
            &mover,
            Scale { margin, ..self.scale },
            &mut { Heading::ANY },
            cache,
            scratch,
        )
    }

    fn is_crowded(&self) -> bool {
        // A cache lists the triangles up to three margins from the nearest place within the mesh's radius.
        let limit = Vec3A::splat(self.shape.outer_radius());
        let middle = unpack(self.middle.clamp(-limit, limit)).cast();
        let half = V::repeat(f64::from(3.0 * self.scale.margin + self.radius));
        let (volume, mut count) = (SearchVolume::cast(middle, half, V::zeros()), 0);
        visit_parts(self.shape, &volume, &mut 0.0, &mut |_, _, limit| {
            count += 1;
            *limit = if count > FEW { -1.0 } else { *limit };
        });
        count > FEW
    }

    /// `cache` is only storage. Returns a lower bound on the distance.
    fn collide_in_crowd(&self, cache: &mut PairCache, scratch: &mut Scratch) -> f32 {
        let Some(nearest) = self.way_to_nearest() else { return self.scale.margin };
        let distance = nearest.length() - self.radius;
        if distance <= CLOSE * self.radius {
            self.collide_closely(Vec3A::ZERO, cache, scratch);
        }
        if self.scale.margin > CLOSE * self.radius {
            let is_elsewhere = |faced: &Vec3A| faced.normalize_or_zero().dot(nearest.normalize_or_zero()) < FACING;
            let ways = [nearest].into_iter().chain(self.way_to_faced().filter(is_elsewhere));
            ways.for_each(|way| self.carry_and_collide(way, cache, scratch));
        }
        distance
    }

    fn collide_closely(&self, shift: Vec3A, cache: &mut PairCache, scratch: &mut Scratch) {
        let margin = lesser(self.scale.margin, CLOSE * self.radius);
        Nearby::for_one_look(self.shape, self.bounds(shift), margin, cache);
        self.collide(shift, margin, cache, scratch);
    }

    /// Collides the triangle with the part of A that lies at `way` from its middle, unless that is close already.
    fn carry_and_collide(&self, way: Vec3A, cache: &mut PairCache, scratch: &mut Scratch) {
        let (first, direction) = (scratch.pieces.len(), way.normalize_or_zero());
        let lead = self.corners.iter().map(|corner| (corner - self.middle).dot(direction)).fold(0.0, f32::max);
        if way.length() - lead <= (CLOSE - SHORT) * self.radius {
            return;
        }
        let shift = way - direction * (lead + SHORT * self.radius);
        self.collide_closely(shift, cache, scratch);
        let mut kept = first;
        for place in first..scratch.pieces.len() {
            let mut piece = scratch.pieces[place].clone();
            let more = -piece.normal.dot(shift);
            for point in &mut scratch.points[piece.points.clone()] {
                point.position -= shift + piece.normal * (0.5 * more);
                point.gap += more;
            }
            piece.gap += more;
            if -piece.normal.dot(direction) >= FACING && piece.gap <= self.scale.margin {
                scratch.pieces[kept] = piece;
                kept += 1;
            }
        }
        scratch.pieces.truncate(kept);
    }

    fn way_to_nearest(&self) -> Option<Vec3A> {
        self.search(SearchVolume::Distance(unpack(self.middle).cast()), |triangle| {
            Some(Vec3A::from(triangle.project_local_point(self.middle.into(), false).point) - self.middle)
        })
    }

    /// Along the triangle's normal, on the side that is away from B's centre.
    fn way_to_faced(&self) -> Option<Vec3A> {
        let normal = self.frame.axes * self.triangle.normal;
        let normal = normal * normal.dot(self.middle - self.centre).sign();
        let ray = Ray::new(self.middle.into(), normal.into());
        self.search(SearchVolume::cast(unpack(self.middle).cast(), V::zeros(), unpack(normal).cast()), |triangle| {
            triangle.cast_local_ray(&ray, f32::MAX, false).map(|distance| normal * distance)
        })
    }

    /// The shortest of the ways to A's triangles, if it is within the margin.
    fn search(
        &self,
        volume: SearchVolume,
        way_to: impl Fn(parry3d::shape::Triangle) -> Option<Vec3A>,
    ) -> Option<Vec3A> {
        let mut shortest = None;
        visit_parts(self.shape, &volume, &mut f64::from(self.scale.margin + self.radius), &mut |part, _, limit| {
            let way = way_to(self.ground.corners(part).map(Into::into).into());
            if let Some(way) = way.filter(|way| f64::from(way.length()) < *limit) {
                (shortest, *limit) = (Some(way), way.length().into());
            }
        });
        shortest
    }
}
