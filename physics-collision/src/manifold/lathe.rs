//! Cylinders and cones: a straight side turned about y.

use glamx::{DVec3, Vec2, Vec3A, Vec4};
use physics_core::internal::Portable;

use super::clip;
use super::patch::{Axis, Patch, lesser};
use super::solid::{Face, Outline, Solid};
use crate::shape::convert::Frame;
use crate::shape::portable::PortableVector;
use crate::shape::wide::{Planes, Vectors};

/// A cap that is tilted less than this from a contact's normal touches as a polygon, and else with its rim.
pub(super) const CAP_IS_FLAT: f32 = 0.96;
/// The tangents of half the angles of a 12-gon's corners, but for the last, which is infinite.
const HALF_TANGENTS: [f32; 11] = [
    -3.732_051,
    -1.732_050_8,
    -1.0,
    -0.577_350_26,
    -0.267_949_2,
    0.0,
    0.267_949_2,
    0.577_350_26,
    1.0,
    1.732_050_8,
    3.732_051,
];

#[derive(Clone, Copy)]
pub(super) struct Lathe {
    /// At the bottom.
    pub radius: f32,
    /// Equal to `radius`, or zero for a cone.
    pub top_radius: f32,
    pub half_height: f32,
}

/// The unit vector from the axis towards `point`.
#[inline]
fn outwards(point: Vec3A) -> Vec3A {
    (point * Vec3A::new(1.0, 0.0, 1.0)).normalize_or(Vec3A::X)
}

impl Lathe {
    /// The line of the side that lies towards `direction`.
    #[inline]
    pub fn side(&self, direction: Vec3A) -> [Vec3A; 2] {
        let (out, up) = (outwards(direction), Vec3A::Y * self.half_height);
        [out * self.radius - up, out * self.top_radius + up]
    }

    /// The side's normal along that line.
    #[inline]
    pub fn side_normal(&self, direction: Vec3A) -> Vec3A {
        if self.top_radius > 0.0 {
            return outwards(direction);
        }
        (outwards(direction) * (2.0 * self.half_height) + Vec3A::Y * (self.radius - self.top_radius)).unit()
    }

    #[inline]
    pub fn has_cap_towards(&self, direction: Vec3A) -> bool {
        direction.y < -CAP_IS_FLAT || direction.y > CAP_IS_FLAT && self.top_radius > 0.0
    }

    /// A polygon in the cap that lies towards `direction`.
    ///
    /// Its corners are fixed in the solid, unless the other shape, of radius `size` about `near`, is much smaller.
    /// Then they crowd towards it, so that it finds the rim where it really is.
    pub fn cap<'a>(
        &self,
        direction: Vec3A,
        (near, size): (Vec3A, f32),
        store: &'a mut Option<Outline<12, 3>>,
    ) -> Face<'a> {
        let normal = Vec3A::Y * direction.y.sign();
        let spread = (2.0 * size / self.radius).min(1.0);
        let u = if spread < 1.0 { outwards(near) } else { Vec3A::X } * self.radius;
        let (v, middle) = (normal.crossed(u), normal * self.half_height);
        let corners: [Vec3A; 12] = std::array::from_fn(|corner| match HALF_TANGENTS.get(corner).map(|t| t * spread) {
            Some(t) => middle + (u * (1.0 - t * t) + v * (2.0 * t)) * (1.0 / (1.0 + t * t)),
            None => middle - u,
        });
        let four = |first: usize| Vectors::new(std::array::from_fn(|lane| corners[(first + lane) % 12]));
        let side_planes = [0, 4, 8].map(|first| Planes::on_edges(four(first), four(first + 1), normal));
        let outline = store.insert(Outline { corners, side_planes });
        let id = u32::from(direction.y < 0.0);
        Face { normal, offset: self.half_height, id, corners: &outline.corners, side_planes: &outline.side_planes }
    }

    #[inline]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        let across = (direction.x * direction.x + direction.z * direction.z).sqrt();
        let is_top =
            2.0 * f64::from(self.half_height) * direction.y > f64::from(self.radius - self.top_radius) * across;
        let (radius, y) = if is_top { (self.top_radius, self.half_height) } else { (self.radius, -self.half_height) };
        let scale = if across > 0.0 { f64::from(radius) / across } else { 0.0 };
        DVec3::new(direction.x * scale, y.into(), direction.z * scale)
    }

    /// Adds the points at which this solid, at `frame`, is over a face.
    pub fn clip(&self, face: &Face, frame: &Frame, patch: &mut Patch) -> Axis {
        let down = frame.local_direction(-face.normal);
        let axis = Axis { normal: face.normal, gap: face.normal.dot(frame.origin) - face.offset - self.reach(down) };
        if axis.gap > patch.scale.margin {
            return axis;
        }
        if self.has_cap_towards(down) {
            let first = face.corners.first().copied().unwrap_or_default();
            let size = face.corners.iter().map(|corner| corner.distance(first)).reduce(f32::max).unwrap_or(f32::MAX);
            clip::polygon(face, &self.cap(down, (frame.local_point(first), size), &mut None), frame, patch);
            let rim = frame.point(self.support(down.as_dvec3()).as_vec3a());
            if patch.least_gap() > axis.gap + 0.1 * patch.scale.slack() && face.covers(rim, patch.scale.slack()) {
                clip::point(face, rim, 0.0, 0, patch);
            }
        } else {
            clip::segment(face, self.side(down).map(|end| frame.point(end)), 0.0, patch);
        }
        axis
    }

    /// Works in the half-plane through the axis and the sphere's centre.
    pub fn against_sphere(&self, centre: Vec3A, radius: f32, patch: &mut Patch) -> Axis {
        let out = outwards(centre);
        let point = Vec2::new(centre.dot(out), centre.y);
        let (bottom, top) = (Vec2::new(self.radius, -self.half_height), Vec2::new(self.top_radius, self.half_height));
        let side = (top - bottom).normalize();
        let rim = |corner: Vec2| ((point - corner).normalize_or(Vec2::X), point.distance(corner));
        let along = (point - bottom).dot(side);
        let (normal, distance) = if point.x > bottom.x && along < 0.0 {
            rim(bottom)
        } else if point.x >= top.x && (point - top).dot(side) > 0.0 {
            rim(top)
        } else {
            let lid = if self.top_radius > 0.0 { point.y - top.y } else { f32::MIN };
            let planes = [(Vec2::NEG_Y, bottom.y - point.y), (Vec2::Y, lid)];
            let wall = (-side.perp(), (bottom - point).dot(side.perp()));
            planes.into_iter().fold(wall, |best, plane| if plane.1 > best.1 { plane } else { best })
        };
        let normal = out * normal.x + Vec3A::Y * normal.y;
        patch.add(centre - normal * radius, normal, distance - radius, 1);
        Axis { normal, gap: distance - radius }
    }
}

impl Solid for Lathe {
    #[inline]
    fn lowest(&self, directions: Vectors) -> Vec4 {
        let across = (directions.x * directions.x + directions.z * directions.z).sqrt();
        let up = directions.y * self.half_height;
        (up - across * self.top_radius).min(-up - across * self.radius)
    }

    #[inline(always)]
    fn reach(&self, direction: Vec3A) -> f32 {
        let across = (direction.x * direction.x + direction.z * direction.z).sqrt();
        let up = direction.y * self.half_height;
        -lesser(-up - across * self.top_radius, up - across * self.radius)
    }

    #[inline(always)]
    fn farthest(&self, direction: Vec3A) -> Vec3A {
        let [bottom, top] = self.side(direction);
        if (top - bottom).dot(direction) > 0.0 { top } else { bottom }
    }
}
