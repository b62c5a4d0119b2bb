//! One convex piece: a core, rounded by a convex radius.

use glamx::{Vec3, Vec3A};
use parry3d::shape::{Shape as ParryShape, SupportMap, TypedShape};
use physics_core::internal::Portable;

use super::frame::widen;
use super::{Frame, V};

#[derive(Clone, Copy)]
pub(crate) enum Core<'a> {
    Point,
    Segment([V; 2]),
    Triangle([V; 3]),
    /// Half sizes.
    Cuboid(V),
    Cylinder {
        radius: f64,
        half_height: f64,
    },
    Cone {
        radius: f64,
        half_height: f64,
    },
    Hull(&'a [Vec3A]),
    /// All that lies behind this unit normal. It has no support points.
    Plane(V),
    Other(&'a dyn SupportMap),
}

#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    pub core: Core<'a>,
    pub convex_radius: f64,
    pub frame: Frame,
}

impl<'a> Solid<'a> {
    #[inline]
    pub fn bare(core: Core<'a>) -> Self {
        Self { core, convex_radius: 0.0, frame: Frame::IDENTITY }
    }

    pub fn point(at: V) -> Self {
        Self { core: Core::Point, convex_radius: 0.0, frame: Frame::at(at) }
    }

    /// One of parry's convex shapes as a piece.
    pub(super) fn of_parry(shape: &'a dyn ParryShape) -> Option<Self> {
        let rounded =
            |inner: &'a dyn ParryShape, convex_radius: f32| Some((Self::of_parry(inner)?.core, convex_radius));
        let (core, convex_radius) = match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => (Core::Cuboid(widen(cuboid.half_extents)), 0.0),
            TypedShape::Segment(segment) => (Core::Segment([segment.a, segment.b].map(widen)), 0.0),
            TypedShape::Triangle(triangle) => (Core::Triangle(triangle.vertices().map(widen)), 0.0),
            TypedShape::Cylinder(it) => {
                (Core::Cylinder { radius: it.radius.into(), half_height: it.half_height.into() }, 0.0)
            }
            TypedShape::Cone(it) => (Core::Cone { radius: it.radius.into(), half_height: it.half_height.into() }, 0.0),
            TypedShape::RoundCuboid(round) => rounded(&round.inner_shape, round.border_radius)?,
            TypedShape::RoundTriangle(round) => rounded(&round.inner_shape, round.border_radius)?,
            TypedShape::RoundCylinder(round) => rounded(&round.inner_shape, round.border_radius)?,
            TypedShape::RoundCone(round) => rounded(&round.inner_shape, round.border_radius)?,
            TypedShape::RoundConvexPolyhedron(round) => rounded(&round.inner_shape, round.border_radius)?,
            _ => (Core::Other(shape.as_support_map()?), 0.0),
        };
        Some(Self { core, convex_radius: convex_radius.into(), frame: Frame::IDENTITY })
    }

    /// The same piece, seen from outside the frame that it is in.
    #[inline]
    pub fn within(&self, frame: &Frame) -> Self {
        Self { frame: frame.then(&self.frame), ..*self }
    }

    /// The point of the core that lies farthest along `direction`.
    #[inline]
    pub fn support(&self, direction: V) -> V {
        self.frame.outward(self.core.support(self.frame.axes.tr_mul(&direction)))
    }

    /// The support distance along a unit vector, which for a plane must be its normal.
    #[inline]
    pub fn reach(&self, direction: V) -> f64 {
        self.support(direction).dot(&direction) + self.convex_radius
    }

    /// The centre and the half sizes of a box around the piece.
    pub fn bounds(&self) -> (V, V) {
        let (centre, half) = match self.core {
            Core::Point => (self.frame.origin, V::zeros()),
            Core::Cuboid(half) => (self.frame.origin, self.frame.axes.abs() * half),
            Core::Plane(_) => (V::zeros(), V::repeat(1e30)),
            _ => {
                let corner = |sign: f64| V::from_fn(|axis, _| self.support(V::ith(axis, sign))[axis]);
                let (min, max) = (corner(-1.0), corner(1.0));
                ((min + max) / 2.0, (max - min) / 2.0)
            }
        };
        (centre, half.add_scalar(self.convex_radius))
    }

    /// An upper bound on the distance from `point` to any point of the core.
    pub fn core_radius_about(&self, point: V) -> f64 {
        let point = self.frame.inward(point);
        let farthest = |corners: &mut dyn Iterator<Item = V>| {
            corners.map(|corner| (corner - point).norm_squared()).fold(0.0, f64::max).sqrt()
        };
        match self.core {
            Core::Point => point.norm(),
            Core::Segment(ends) => farthest(&mut ends.into_iter()),
            Core::Triangle(corners) => farthest(&mut corners.into_iter()),
            Core::Hull(points) => farthest(&mut points.iter().copied().map(widen)),
            Core::Cuboid(half) => (half + point.abs()).norm(),
            Core::Cylinder { radius, half_height } | Core::Cone { radius, half_height } => {
                V::new(radius + point.xz().norm(), half_height + point.y.abs(), 0.0).norm()
            }
            Core::Plane(_) | Core::Other(_) => {
                let (centre, half) = Self::bare(self.core).bounds();
                (half + (point - centre).abs()).norm()
            }
        }
    }
}

impl Core<'_> {
    #[inline(always)]
    fn support(&self, direction: V) -> V {
        let better = |a: V, b: V| if b.dot(&direction) > a.dot(&direction) { b } else { a };
        let rim = |radius: f64, y: f64| {
            let length = direction.xz().norm();
            let scale = if length > 1e-100 { radius / length } else { 0.0 };
            V::new(direction.x * scale, y, direction.z * scale)
        };
        match *self {
            Self::Point | Self::Plane(_) => V::zeros(),
            Self::Segment([a, b]) => better(a, b),
            Self::Triangle([a, b, c]) => better(better(a, b), c),
            Self::Cuboid(half) => half.zip_map(&direction, f64::with_sign_of),
            Self::Cylinder { radius, half_height } => rim(radius, half_height.with_sign_of(direction.y)),
            Self::Cone { radius, half_height } => better(rim(radius, -half_height), V::y() * half_height),
            Self::Hull(points) => {
                let scored = points.iter().map(|&point| (widen(point).dot(&direction), point));
                scored.reduce(|a, b| if b.0 > a.0 { b } else { a }).map_or(V::zeros(), |(_, point)| widen(point))
            }
            Self::Other(shape) => {
                let direction = direction.normalize().map(|x| x as f32);
                widen(shape.local_support_point(Vec3::from_array(direction.into())))
            }
        }
    }
}
