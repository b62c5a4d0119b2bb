//! What a shape's surface is like at a contact: a face, a sharp corner or a curve.

use glamx::{Vec3A, Vec4};

use super::convex::Store;
use super::lathe::Lathe;
use super::seam::leaf;
use super::solid::Solid;
use crate::Shape;
use crate::shape::Kind;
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
    Rim(f32, Vec3A),
}

/// The curvature of a part of a shape where it looks along `outwards`. Both are in the shape's frame.
#[inline]
pub fn curvature(shape: &Shape, part: u32, outwards: Vec3A) -> Curvature {
    match *shape.kind() {
        Kind::Round { radius, .. } => Curvature::Round(radius),
        Kind::Cuboid { .. } => flat_or_sharp(outwards.abs().max_element()),
        _ => uncommon_curvature(shape, part, outwards),
    }
}

fn uncommon_curvature(shape: &Shape, part: u32, outwards: Vec3A) -> Curvature {
    match *shape.kind() {
        Kind::Hull(ref hull) => {
            let alignments = hull.plane_blocks.iter().map(|planes| planes.normals.along(outwards));
            flat_or_sharp(alignments.fold(Vec4::MIN, Vec4::max).max_element())
        }
        Kind::Cylinder { radius, .. } if outwards.y.abs() <= ALIGNED => rim(radius, outwards),
        Kind::Cone { radius, half_height } if outwards.y >= -ALIGNED => {
            // Of the two ends of a cone's side, only the rim rolls.
            let cone = Lathe { radius, top_radius: 0.0, half_height };
            let rolls = cone.side_normal(outwards).dot(outwards) > ALIGNED || cone.farthest(outwards).y < 0.0;
            if rolls { rim(radius, outwards) } else { Curvature::Round(0.0) }
        }
        Kind::Cylinder { .. } | Kind::Cone { .. } | Kind::Plane => Curvature::Flat,
        Kind::Mesh(ref mesh) if (part as usize) < mesh.triangle_count() => {
            flat_or_sharp(Vec3A::from(mesh.facet(part).normal).dot(outwards).abs())
        }
        Kind::Compound(ref compound) if (part as usize) < compound.part_count() => {
            let (shape, place) = compound.part(part);
            match curvature(shape, 0, place.local_direction(outwards)) {
                Curvature::Rim(radius, along) => Curvature::Rim(radius, place.axes * along),
                other => other,
            }
        }
        _ => Curvature::Round(0.0),
    }
}

/// `alignment` is the cosine between the normal and the nearest face's.
#[inline(always)]
fn flat_or_sharp(alignment: f32) -> Curvature {
    if alignment > ALIGNED { Curvature::Flat } else { Curvature::Round(0.0) }
}

/// Of a circle about the y axis.
fn rim(radius: f32, outwards: Vec3A) -> Curvature {
    let around = Vec3A::Y.crossed(outwards);
    let per_sine = 1.0 / around.length();
    Curvature::Rim(radius * per_sine, around * per_sine)
}

#[inline]
pub fn is_polyhedron(shape: &Shape) -> bool {
    matches!(shape.kind(), Kind::Cuboid { .. } | Kind::Hull(_))
}

/// Whether a part of a shape has a face that looks along `outwards`, with `point` over it.
pub fn has_face_under(shape: &Shape, part: u32, outwards: Vec3A, point: Vec3A) -> bool {
    let mut store = None;
    let Some((solid, place)) = leaf(shape, part, &mut store) else { return shape.is_plane() };
    let (feature, mut store) = (solid.feature(place.local_direction(outwards)), Store::default());
    let face = (feature.alignment > 1.0 - 1e-6).then(|| solid.face(feature, (Vec3A::ZERO, f32::MAX), &mut store));
    face.flatten().is_some_and(|face| face.covers(place.local_point(point), 0.0))
}
