//! Any convex solid, and the choice of routine for each pair of them.

use glamx::{DVec3, Mat3A, Vec3A, Vec4};
use physics_core::internal::Portable;

use super::cuboid::Cuboid;
use super::lathe::Lathe;
use super::patch::{Axis, CachedAxis, Patch};
use super::round::{self, Round};
use super::solid::{Face, Outline, Polyhedron, Solid};
use super::triangle::Triangle;
use super::{clip, curved, polyhedra};
use crate::Shape;
use crate::shape::Kind;
use crate::shape::convert::Frame;
use crate::shape::hull::Hull;
use crate::shape::wide::Vectors;

#[derive(Clone, Copy)]
pub(super) enum Convex<'a> {
    Triangle(&'a Triangle),
    Cuboid(Cuboid),
    Hull(&'a Hull),
    Lathe(Lathe),
    Round(Round),
}

/// Matches with one arm for all the polyhedra, which is compiled for each.
macro_rules! by_kind {
    ($convex:expr, $polyhedron:ident => $flat:expr, $($other:pat => $result:expr),+ $(,)?) => {
        match $convex {
            &Convex::Triangle($polyhedron) => $flat,
            Convex::Cuboid($polyhedron) => $flat,
            &Convex::Hull($polyhedron) => $flat,
            $($other => $result),+
        }
    };
}
pub(super) use by_kind;

/// The flat face of a solid that looks most nearly in some direction.
#[derive(Clone, Copy)]
pub(super) struct Feature {
    pub face: usize,
    /// The cosine between the two, or -1 if there is no such face.
    pub alignment: f32,
}

#[derive(Default)]
pub(super) struct Store {
    quad: Option<Outline<4, 1>>,
    disc: Option<Outline<12, 3>>,
}

/// Adds the points of `b`, which lies at `frame`, against `a`.
#[inline(always)]
pub(super) fn touch(a: &Convex, b: &Convex, frame: &Frame, last_axis: &mut CachedAxis, patch: &mut Patch) -> Axis {
    let is_reversed = match (a, b) {
        (Convex::Round(a), Convex::Round(b)) => return round::against_round(a, b, frame, patch),
        (Convex::Triangle(_), _) => false,
        (Convex::Round(_), _) | (_, Convex::Triangle(_)) => true,
        _ => false,
    };
    if is_reversed {
        let (back, travel) = (frame.inverse(), patch.travel);
        patch.travel = back.axes * -travel;
        let axis = touch_in_order(b, a, &back, last_axis, patch);
        patch.travel = travel;
        patch.flip(axis, frame)
    } else {
        touch_in_order(a, b, frame, last_axis, patch)
    }
}

fn touch_in_order(a: &Convex, b: &Convex, frame: &Frame, last_axis: &mut CachedAxis, patch: &mut Patch) -> Axis {
    let axis = match (a, b) {
        (Convex::Cuboid(a), Convex::Round(b)) if b.is_sphere() => {
            Some(round::sphere_against_cuboid(a, frame.origin, b.radius, patch))
        }
        (Convex::Lathe(a), Convex::Round(b)) if b.is_sphere() => Some(a.against_sphere(frame.origin, b.radius, patch)),
        (_, Convex::Round(b)) if b.is_sphere() => {
            by_kind!(a, a => Some(round::against_polyhedron::<true>(a, b.ends(frame), b.radius, last_axis, patch)), _ => None)
        }
        (_, Convex::Round(b)) => {
            by_kind!(a, a => Some(round::against_polyhedron::<false>(a, b.ends(frame), b.radius, last_axis, patch)), _ => None)
        }
        _ => {
            let found = match b {
                Convex::Cuboid(b) => by_kind!(a, a => Some(polyhedra::touch(a, b, frame, last_axis, patch)), _ => None),
                &Convex::Hull(b) => by_kind!(a, a => Some(polyhedra::touch(a, b, frame, last_axis, patch)), _ => None),
                _ => None,
            };
            found.map(|it| it.unwrap_or_else(|corner| curved::touch_near_corner(a, b, frame, corner, last_axis, patch)))
        }
    };
    axis.unwrap_or_else(|| curved::touch(a, b, frame, last_axis, patch))
}

impl<'a> Convex<'a> {
    #[inline(always)]
    pub fn of(shape: &'a Shape) -> Option<Self> {
        Some(match *shape.kind() {
            Kind::Round { radius, half_height } => Self::Round(Round { radius, half_height }),
            Kind::Cuboid { half } => Self::Cuboid(Cuboid { half }),
            Kind::Hull(ref hull) => Self::Hull(hull),
            Kind::Cylinder { radius, half_height } => Self::Lathe(Lathe { radius, top_radius: radius, half_height }),
            Kind::Cone { radius, half_height } => Self::Lathe(Lathe { radius, top_radius: 0.0, half_height }),
            Kind::Plane | Kind::Mesh(_) | Kind::Compound(_) | Kind::Other(_) => return None,
        })
    }

    /// A point well inside.
    #[inline(always)]
    pub fn centre(&self) -> Vec3A {
        match self {
            Self::Hull(hull) => hull.centre,
            Self::Triangle(triangle) => triangle.corners.iter().sum::<Vec3A>() / 3.0,
            _ => Vec3A::ZERO,
        }
    }

    /// Half the diagonal of its box.
    pub fn extent(&self) -> f32 {
        let (low, high) = self.bounds(&Mat3A::IDENTITY);
        0.5 * low.distance(high)
    }

    /// How far the surface lies outside the core.
    #[inline]
    pub fn radius(&self) -> f32 {
        if let Self::Round(round) = self { round.radius } else { 0.0 }
    }

    #[inline]
    pub fn core_support(&self, direction: DVec3) -> DVec3 {
        let farther = |a: DVec3, b: DVec3| if b.dot(direction) > a.dot(direction) { b } else { a };
        let farthest =
            |points: &[Vec3A]| points.iter().map(|point| point.as_dvec3()).reduce(farther).unwrap_or_default();
        match self {
            Self::Triangle(triangle) => farthest(&triangle.corners),
            Self::Cuboid(cuboid) => cuboid.half.as_dvec3() * direction.map(f64::sign),
            Self::Hull(hull) => hull.vertices[hull.support(direction.as_vec3a()).1].as_dvec3(),
            Self::Lathe(lathe) => lathe.support(direction),
            Self::Round(round) => DVec3::Y * f64::from(round.half_height).with_sign_of(direction.y),
        }
    }

    /// Of this solid's own normals, a good one to part it from `other`, which lies at `frame`.
    pub fn best_normal(&self, other: &Self, frame: &Frame) -> Vec3A {
        let centre = frame.point(other.centre());
        by_kind!(self,
            solid => solid.plane(solid.best_face(other, frame).1).0,
            Self::Lathe(lathe) => {
                let side = lathe.side_normal(centre);
                let normals = Vectors::new([Vec3A::Y, Vec3A::NEG_Y, side, side]);
                let reach = lathe.lowest(normals * Vec4::NEG_ONE) + other.lowest(normals.seen_from(&frame.axes));
                normals.lane(crate::shape::wide::arg_max_lane(normals.along(frame.origin) + reach).1)
            },
            Self::Round(round) => {
                (centre - Vec3A::Y * centre.y.clamp(-round.half_height, round.half_height)).normalize_or(Vec3A::X)
            },
        )
    }

    /// The normal of the surface that is nearest to `point`, of those that do not look along `first`.
    pub fn second_normal(&self, point: Vec3A, first: Vec3A) -> Vec3A {
        let nearest = |planes: &mut dyn Iterator<Item = (Vec3A, f32)>| {
            let heights = planes
                .filter(|plane| plane.0.dot(first) < 0.98)
                .map(|(normal, offset)| (normal, normal.dot(point) - offset));
            heights.max_by(|a, b| a.1.order(&b.1)).map_or(first, |best| best.0)
        };
        by_kind!(self,
            solid => nearest(&mut (0..solid.face_count()).map(|face| solid.plane(face))),
            Self::Lathe(lathe) => {
                let normals = [Vec3A::Y, Vec3A::NEG_Y, lathe.side_normal(point)];
                nearest(&mut normals.into_iter().map(|normal| (normal, lathe.reach(normal))))
            },
            Self::Round(_) => first,
        )
    }

    /// The normal of the flat face that looks most nearly along `direction`, or zero if it has none.
    #[inline]
    pub fn normal_towards(&self, direction: Vec3A) -> Vec3A {
        by_kind!(self,
            solid => solid.plane(solid.face_towards(direction).1).0,
            Self::Lathe(lathe) => if lathe.has_cap_towards(direction) { Vec3A::Y * direction.y.sign() } else { Vec3A::ZERO },
            Self::Round(_) => Vec3A::ZERO,
        )
    }

    pub fn feature(&self, direction: Vec3A) -> Feature {
        by_kind!(self,
            solid => {
                let face = solid.face_towards(direction).1;
                Feature { face, alignment: solid.plane(face).0.dot(direction) }
            },
            Self::Lathe(lathe) => if lathe.has_cap_towards(direction) {
                Feature { face: usize::from(direction.y < 0.0), alignment: direction.y.abs() }
            } else {
                Feature { face: 0, alignment: -1.0 }
            },
            Self::Round(_) => Feature { face: 0, alignment: -1.0 },
        )
    }

    /// `other` is the centre and the radius of what will be clipped against it.
    pub fn face<'s>(&'s self, feature: Feature, other: (Vec3A, f32), store: &'s mut Store) -> Option<Face<'s>> {
        by_kind!(self,
            solid => Some(solid.face(feature.face, &mut store.quad)),
            Self::Lathe(lathe) => Some(lathe.cap([Vec3A::Y, Vec3A::NEG_Y][feature.face], other, &mut store.disc)),
            Self::Round(_) => None,
        )
    }

    /// The straight line of the core that lies farthest along `direction`.
    pub fn line(&self, direction: Vec3A) -> [Vec3A; 2] {
        by_kind!(self,
            solid => highest_edge(solid.face(solid.face_towards(direction).1, &mut None).corners, direction),
            Self::Lathe(lathe) => lathe.side(direction),
            Self::Round(round) => round.ends(&Frame::IDENTITY),
        )
    }

    /// Adds the points at which this solid, at `frame`, is over a face.
    #[inline]
    pub fn clip(&self, face: &Face, frame: &Frame, patch: &mut Patch) -> Axis {
        by_kind!(self,
            solid => clip::polyhedron(face, solid, frame, patch),
            Self::Lathe(lathe) => lathe.clip(face, frame, patch),
            Self::Round(round) => {
                clip::segment(face, round.ends(frame), round.radius, patch);
                let reach = round.half_height * face.normal.dot(frame.axes.y_axis).abs() + round.radius;
                Axis { normal: face.normal, gap: face.normal.dot(frame.origin) - face.offset - reach }
            },
        )
    }
}

fn highest_edge(corners: &[Vec3A], direction: Vec3A) -> [Vec3A; 2] {
    let edges = (0..corners.len()).map(|first| [corners[first], corners[(first + 1) % corners.len()]]);
    let height = |[from, to]: &[Vec3A; 2]| (from + to).dot(direction);
    edges.max_by(|a, b| height(a).order(&height(b))).unwrap_or_default()
}

impl Solid for Convex<'_> {
    #[inline(always)]
    fn lowest(&self, directions: Vectors) -> Vec4 {
        by_kind!(self,
            solid => solid.lowest(directions),
            Self::Lathe(lathe) => lathe.lowest(directions),
            Self::Round(round) => round.lowest(directions),
        )
    }

    #[inline(always)]
    fn reach(&self, direction: Vec3A) -> f32 {
        by_kind!(self,
            solid => solid.reach(direction),
            Self::Lathe(lathe) => lathe.reach(direction),
            Self::Round(round) => round.reach(direction),
        )
    }

    #[inline(always)]
    fn farthest(&self, direction: Vec3A) -> Vec3A {
        by_kind!(self,
            solid => solid.farthest(direction),
            Self::Lathe(lathe) => lathe.farthest(direction),
            Self::Round(round) => round.farthest(direction),
        )
    }

    #[inline(always)]
    fn has_many_vertices(&self) -> bool {
        matches!(self, Self::Hull(hull) if hull.has_many_vertices())
    }
}
