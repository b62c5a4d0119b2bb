//! The convex pieces of a shape, for those who collide points and triangles of their own with it.

use glamx::Vec3A;
use physics_core::Pose;

use super::frame::widen;
use super::{Core, Frame, SearchVolume, Separation, Solid, V, separation, visit_parts};
use crate::Shape;
use crate::shape::Kind;
use crate::shape::mesh::{self, Mesh};

/// One convex piece of a shape, or one triangle of a mesh.
pub struct Piece<'a> {
    solid: Solid<'a>,
    /// The piece's adjacency, if it is a triangle of a mesh.
    pub facet: Option<Facet>,
}

/// A triangle among its neighbours. Edge `i` starts at corner `i`.
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    /// Counter-clockwise about the normal.
    pub corners: [V; 3],
    /// A unit vector.
    pub normal: V,
    /// The neighbour's normal across each edge, or `None` on a boundary.
    pub beside: [Option<V>; 3],
}

/// Visits, with their part numbers, the pieces of a shape at `pose` that may reach the box from `low` to `high`.
pub fn visit_pieces(shape: &Shape, pose: &Pose, [low, high]: [V; 2], visit: &mut dyn FnMut(u32, &Piece<'_>)) {
    let frame = Frame::of(pose);
    let half = frame.axes.abs().tr_mul(&((high - low) / 2.0));
    let region = SearchVolume::cast(frame.inward((low + high) / 2.0), half, V::zeros());
    visit_parts(shape, &region, &mut 1.0, &mut |part, solid, _| {
        let facet = if let Kind::Mesh(mesh) = shape.kind() { Some(facet_of(mesh, part, &frame)) } else { None };
        visit(part, &Piece { solid: solid.within(&frame), facet });
    });
}

fn facet_of(mesh: &Mesh, part: u32, frame: &Frame) -> Facet {
    let stored = mesh.facet(part);
    let vertex = |index: u32| (index < mesh::Facet::NON_MANIFOLD).then(|| frame.outward(widen(mesh.vertex(index))));
    let corners = mesh.corners(part).map(|corner| frame.outward(widen(corner)));
    let beside = std::array::from_fn(|edge| {
        let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
        (vertex(stored.opposite[edge])? - from).cross(&(to - from)).try_normalize(0.0)
    });
    let normal = (corners[1] - corners[0]).cross(&(corners[2] - corners[0])).try_normalize(0.0).unwrap_or(V::y());
    Facet { corners, normal, beside }
}

impl Piece<'_> {
    /// The lowest and the highest corner of a box around the piece.
    pub fn bounds(&self) -> [V; 2] {
        let (centre, half) = self.solid.bounds();
        [centre - half, centre + half]
    }

    /// The piece's convex radius in m: zero if it has edges, and infinite for a plane.
    pub fn rounding(&self) -> f64 {
        if matches!(self.solid.core, Core::Plane(_)) { f64::INFINITY } else { self.solid.convex_radius }
    }

    /// If the piece is a ball, or a point is beside its cylindrical side: a point of the axis, the unit axis or zero,
    /// and the radius in m.
    pub fn round_at(&self, point: V) -> Option<(V, V, f64)> {
        let Solid { core, convex_radius, frame } = &self.solid;
        let (radius, [from, to]) = match *core {
            Core::Point => return Some((frame.origin, V::zeros(), *convex_radius)),
            Core::Segment(ends) => (0.0, ends),
            Core::Cylinder { radius, half_height } => (radius, [-half_height, half_height].map(|y| V::y() * y)),
            _ => return None,
        };
        let share = (frame.inward(point) - from).dot(&(to - from)) / (to - from).norm_squared();
        (0.0..=1.0)
            .contains(&share)
            .then(|| (frame.outward(from), frame.axes * (to - from).normalize(), radius + convex_radius))
    }

    /// If turning the piece about an axis leaves its outline as it is: a point of the axis, the unit axis or zero for a
    /// ball, and the greatest radius about it in m.
    pub fn spindle(&self) -> Option<(V, V, f64)> {
        let Solid { core, convex_radius, frame } = &self.solid;
        let (centre, axis, radius) = match *core {
            Core::Point => (V::zeros(), V::zeros(), 0.0),
            Core::Segment([from, to]) => (from, (to - from).try_normalize(0.0).unwrap_or_default(), 0.0),
            Core::Cylinder { radius, .. } | Core::Cone { radius, .. } => (V::zeros(), V::y(), radius),
            _ => return None,
        };
        Some((frame.outward(centre), frame.axes * axis, radius + convex_radius))
    }

    /// The support point along a unit vector, which for a plane must be its normal.
    pub fn farthest(&self, direction: V) -> V {
        self.solid.support(direction) + direction * self.solid.convex_radius
    }

    /// Visits a polyhedron's corners.
    pub fn corners(&self, mut visit: impl FnMut(u32, V)) {
        let mut offer = |index: u32, corner: V| visit(index, self.solid.frame.outward(corner));
        match self.solid.core {
            Core::Cuboid(half) => (0..8).for_each(|index| {
                offer(index, V::from_fn(|axis, _| if index >> axis & 1 == 0 { -half[axis] } else { half[axis] }));
            }),
            Core::Hull(points) => (0..).zip(points).for_each(|(index, &point)| offer(index, widen(point))),
            _ => {}
        }
    }

    /// Visits the points on which the piece may stand along a unit `direction`: a polyhedron's corners, or the ends of
    /// a capsule's or a cylinder's lowest line.
    pub fn feet(&self, direction: V, mut visit: impl FnMut(u32, V)) {
        let Solid { core, convex_radius, frame } = &self.solid;
        let ends = match *core {
            Core::Segment(ends) => ends,
            Core::Cylinder { radius, half_height } => {
                let Some(down) = frame.axes.tr_mul(&direction).xz().try_normalize(0.5) else { return };
                [-half_height, half_height].map(|y| V::new(down.x * radius, y, down.y * radius))
            }
            _ => return self.corners(visit),
        };
        (0..).zip(ends).for_each(|(index, end)| visit(index, frame.outward(end) + direction * *convex_radius));
    }

    /// A point's separation from the piece.
    #[inline]
    pub fn to_point(&self, point: V) -> Separation {
        let Solid { core, convex_radius, frame } = &self.solid;
        let nearest = match *core {
            Core::Point => frame.origin,
            Core::Segment([a, b]) => {
                let share = (frame.inward(point) - a).dot(&(b - a)) / (b - a).norm_squared().max(1e-30);
                frame.outward(a.lerp(&b, share.clamp(0.0, 1.0)))
            }
            _ => return separation(&Solid::point(point), &self.solid),
        };
        let length = (point - nearest).norm();
        let normal = if length > 0.0 { (point - nearest) * length.recip() } else { V::y() };
        Separation { distance: length - convex_radius, normal, on_b: nearest + normal * *convex_radius }
    }

    /// The separation from the piece of a triangle swept by `travel`. The corners may coincide.
    pub fn to_triangle(&self, corners: [V; 3], travel: V) -> Separation {
        let frame = Frame::at(corners[0]);
        let local = corners.map(|corner| corner - frame.origin);
        let prism: [Vec3A; 6] = std::array::from_fn(|index| {
            let corner = local[index / 2] + travel * (index % 2) as f64;
            Vec3A::from_array(corner.cast::<f32>().into())
        });
        let core = if travel == V::zeros() { Core::Triangle(local) } else { Core::Hull(&prism) };
        separation(&Solid { core, convex_radius: 0.0, frame }, &self.solid)
    }
}
