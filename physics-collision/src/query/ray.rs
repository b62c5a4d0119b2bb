//! Rays.

use physics_core::internal::{Check, Portable};
use physics_core::{IntoPoint, IntoVector, Point, Result};

use super::{Hit, LocalHit, Query, QueryFilter, checked_direction, checked_limit};
use crate::ColliderSet;
use crate::broad_phase::{Aabb, Traversal};
use crate::geometry::{Core, Frame, SearchVolume, Solid, V, separation, visit_parts};
use crate::set::Placed;
use crate::shape::convert::pack;
use crate::sweep::{Approach, Path};

/// How near to a curved surface a ray gets, and how near to any surface counts as on it, in m.
const TOLERANCE: f64 = 1e-7;

/// A half line or a segment in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Ray {
    origin: Point,
    direction: V,
    max_distance: f64,
    skip_start: bool,
}

impl Ray {
    /// An endless ray. The length of `direction` does not matter.
    pub fn new(origin: impl IntoPoint, direction: impl IntoVector) -> Self {
        let (origin, direction) = (origin.into_point(), direction.into_vector().cast());
        Self { origin, direction, max_distance: f64::INFINITY, skip_start: false }
    }

    /// The segment between two points. If they are the same, it finds only what holds that point.
    pub fn between(from: impl IntoPoint, to: impl IntoPoint) -> Self {
        let origin = from.into_point();
        let span = to.into_point() - origin;
        let direction = if span == V::zeros() { V::y() } else { span };
        Self { origin, direction, max_distance: span.norm(), skip_start: false }
    }

    /// Ends the ray after `metres`.
    pub fn max_distance(self, metres: f32) -> Self {
        Self { max_distance: metres.into(), ..self }
    }

    /// Whether to pass over the solids and triangles that the ray starts in or on. By default they are hit at
    /// distance zero.
    pub fn skip_start(self, skip_start: bool) -> Self {
        Self { skip_start, ..self }
    }

    /// The ray's origin, unit direction and length, if they are valid.
    #[doc(hidden)]
    pub fn parts(&self) -> Result<(Point, V, f64)> {
        self.checked().map(|ray| (ray.origin, ray.direction, ray.max_distance))
    }

    fn checked(&self) -> Result<Self> {
        Ok(Self {
            origin: Check("ray").point("origin", self.origin)?,
            direction: checked_direction("ray", self.direction)?,
            max_distance: checked_limit("ray", "max_distance", self.max_distance)?,
            ..*self
        })
    }
}

impl ColliderSet {
    /// The first collider along a ray.
    pub fn cast_ray(&self, ray: &Ray, filter: &QueryFilter) -> Result<Option<Hit>> {
        Ok(self.closest_hit(&ray.checked()?, filter))
    }

    /// Where a ray first meets each collider along it, the nearest first.
    pub fn cast_ray_all(&self, ray: &Ray, filter: &QueryFilter) -> Result<Vec<Hit>> {
        Ok(self.all_hits(&ray.checked()?, filter))
    }
}

impl Query for Ray {
    fn traversal(&self) -> Traversal {
        Traversal::Cast(
            Aabb::between(self.origin, self.origin).inflated(2.0 * TOLERANCE as f32),
            pack(self.direction.cast()),
        )
    }

    fn limit(&self) -> f64 {
        self.max_distance
    }

    fn hit_on(&self, placed: &Placed, frame: &Frame, mut limit: f64) -> Option<LocalHit> {
        let (origin, direction) = (frame.inward(self.origin.coords), frame.axes.tr_mul(&self.direction));
        let mut first = None;
        let volume = SearchVolume::cast(origin, V::repeat(TOLERANCE), direction);
        visit_parts(&placed.shape, &volume, &mut limit, &mut |part, solid, limit| {
            let Some((distance, normal)) = enter(solid, origin, direction, *limit) else { return };
            if distance <= *limit && !(self.skip_start && distance <= TOLERANCE) {
                let point = origin + direction * distance;
                (first, *limit) = (Some(LocalHit { part, point, normal, distance }), distance);
            }
        });
        first
    }
}

/// The distance at which a ray enters a piece, and the normal there.
fn enter(solid: &Solid, origin: V, direction: V, limit: f64) -> Option<(f64, V)> {
    let (from, along) = (solid.frame.inward(origin), solid.frame.axes.tr_mul(&direction));
    let (distance, normal) = match solid.core {
        Core::Point => enter_ball(solid.convex_radius, from, along)?,
        Core::Triangle(corners) if solid.convex_radius == 0.0 => cross_triangle(corners, from, along)?,
        Core::Cuboid(half) if solid.convex_radius == 0.0 => enter_cuboid(half, from, along)?,
        Core::Plane(normal) => {
            let (height, closing) = (from.dot(&normal), -along.dot(&normal));
            (height <= 0.0 || closing > 0.0).then(|| (if height <= 0.0 { 0.0 } else { height / closing }, normal))?
        }
        _ => {
            let (path, tip) = (Path::straight(Frame::at(origin), direction), Solid::bare(Core::Point));
            let tolerance = TOLERANCE + 1e-13 * from.amax();
            let approach =
                Approach { path: &path, a: &tip, start: &Solid::point(origin), b: solid, arm: 0.0, tolerance };
            return approach.first_within(0.0, 0.0, limit).map(|(distance, met)| (distance, met.normal));
        }
    };
    if distance == 0.0 && !matches!(solid.core, Core::Triangle(_)) {
        return Some((0.0, separation(&Solid::point(origin), solid).normal));
    }
    Some((distance, solid.frame.axes * normal))
}

fn enter_ball(radius: f64, origin: V, direction: V) -> Option<(f64, V)> {
    // Measured from the nearest point of the line, which keeps its digits when the ball is small and far away.
    let middle = -origin.dot(&direction);
    let nearest = origin + direction * middle;
    let half_chord = (radius * radius - nearest.norm_squared()).sqrt();
    (middle + half_chord >= 0.0).then(|| ((middle - half_chord).max(0.0), (nearest - direction * half_chord) / radius))
}

fn enter_cuboid(half: V, origin: V, direction: V) -> Option<(f64, V)> {
    let (mut enter, mut leave, mut face) = (0.0, f64::INFINITY, 0);
    for axis in 0..3 {
        if direction[axis] != 0.0 {
            let side = half[axis].with_sign_of(direction[axis]);
            let near = (-side - origin[axis]) / direction[axis];
            (enter, face) = if near > enter { (near, axis) } else { (enter, face) };
            leave = leave.min((side - origin[axis]) / direction[axis]);
        } else if origin[axis].abs() > half[axis] {
            return None;
        }
    }
    (enter <= leave).then(|| (enter, V::ith(face, -direction[face].sign())))
}

/// Two triangles get exactly opposite values for the edge that they share, so no ray slips between them.
fn cross_triangle(corners: [V; 3], origin: V, direction: V) -> Option<(f64, V)> {
    let [a, b, c] = corners.map(|corner| corner - origin);
    let [p, q, r] = [a, b, c].map(|corner| corner - direction * corner.dot(&direction));
    let sides = [(p, q), (q, r), (r, p)].map(|(from, to)| from.cross(&to).dot(&direction));
    let slack = 1e-12 * (sides[0] + sides[1] + sides[2]).abs();
    if sides.iter().any(|&side| side < -slack) && sides.iter().any(|&side| side > slack) {
        return None;
    }
    let normal = (corners[1] - corners[0]).cross(&(corners[2] - corners[0])).normalize();
    let slope = normal.dot(&direction);
    let distance = normal.dot(&a) / slope;
    (slope.abs() > 1e-12 && distance >= -TOLERANCE).then(|| (distance.max(0.0), normal * -slope.sign()))
}
