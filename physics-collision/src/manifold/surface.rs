//! What a shape's surface is like at a contact: a face, a sharp corner or a curve.

use glamx::Vec3A;
use physics_core::Vector;

use super::convex::{Convex, Store};
use super::seam::leaf;
use crate::Shape;
use crate::shape::Kind;
use crate::shape::convert::{pack, unpack};
use crate::shape::portable::PortableVector;

/// A normal within this cosine of a face's is that face's.
const ALIGNED: f32 = 0.9995;

/// How a surface bends away from its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curvature {
    /// Not at all.
    Flat,
    /// With this radius in m in every direction. A corner or an edge has zero.
    Round(f32),
    /// With this radius in m along one unit vector, and sharply across it, as the rim of a cylinder does.
    Rim(f32, Vector),
}

/// The curvature of a part of a shape where it looks along `outwards`. Both are in the shape's frame.
#[inline]
pub fn curvature(shape: &Shape, part: u32, outwards: Vector) -> Curvature {
    match shape.kind() {
        &Kind::Round { radius, .. } => return Curvature::Round(radius),
        Kind::Mesh(mesh) if (part as usize) < mesh.triangle_count() => {
            let is_flat = Vec3A::from(mesh.facet(part).normal).dot(pack(outwards)).abs() > ALIGNED;
            return if is_flat { Curvature::Flat } else { Curvature::Round(0.0) };
        }
        _ => {}
    }
    let mut store = None;
    let Some((solid, place)) = leaf(shape, part, &mut store) else {
        return if shape.is_plane() { Curvature::Flat } else { Curvature::Round(0.0) };
    };
    let direction = place.local_direction(pack(outwards));
    match solid {
        Convex::Round(round) => Curvature::Round(round.radius),
        _ if solid.feature(direction).alignment > ALIGNED => Curvature::Flat,
        Convex::Lathe(lathe) => {
            let (around, rim) = (Vec3A::Y.crossed(direction), lathe.support(direction.as_dvec3()).as_vec3a());
            // Of the two ends of a cone's side, only the rim rolls.
            let radius = if lathe.side_normal(direction).dot(direction) > ALIGNED {
                lathe.radius
            } else {
                rim.with_y(0.0).length()
            };
            let sine = around.length();
            Curvature::Rim(radius / sine, unpack(place.axes * around / sine))
        }
        _ => Curvature::Round(0.0),
    }
}

#[inline]
pub fn is_polyhedron(shape: &Shape) -> bool {
    matches!(shape.kind(), Kind::Cuboid { .. } | Kind::Hull(_))
}

/// Whether a part of a shape has a face that looks along `outwards`, with `point` over it.
pub fn has_face_under(shape: &Shape, part: u32, outwards: Vector, point: Vector) -> bool {
    let mut store = None;
    let Some((solid, place)) = leaf(shape, part, &mut store) else { return shape.is_plane() };
    let (feature, mut store) = (solid.feature(place.local_direction(pack(outwards))), Store::default());
    let face = (feature.alignment > 1.0 - 1e-6).then(|| solid.face(feature, (Vec3A::ZERO, f32::MAX), &mut store));
    face.flatten().is_some_and(|face| face.covers(place.local_point(pack(point)), 0.0))
}
