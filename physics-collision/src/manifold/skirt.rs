//! The corners that a flat hull is about to roll onto.
//!
//! Its facets meet at slight angles, so a slight turn brings down a corner far from those of the lowest facet. With no
//! point there, that corner would sink in and be pushed out, and a lens would rock for ever or work its way through the ground.

use glamx::Vec3A;

use super::patch::mix;
use super::{Manifold, ManifoldPoint, has_face_under};
use crate::Shape;
use crate::shape::Kind;
use crate::shape::convert::{Frame, pack, unpack};
use crate::shape::portable::PortableVector;

/// A hull is flat from this ratio of its outer radius to its inner one. A squatter one sinks by little beside its thickness.
const FLAT: f32 = 5.0;
/// The greatest turn that is looked ahead for, in rad.
const MOST_TILT: f32 = 0.5;

/// Whether a shape may need a [`skirt`].
#[inline(always)]
pub fn is_flat_hull(shape: &Shape) -> bool {
    matches!(shape.kind(), Kind::Hull(_)) && shape.outer_radius() > FLAT * shape.size()
}

/// A second manifold, of the corners of the hull on one `side` that would be lowest after a `turn`, or one as large in
/// another direction, since a blow may change it. `turn` is in rad, and the second shape lies at `frame`, both in the first's frame.
pub fn skirt(shapes: [&Shape; 2], side: usize, frame: &Frame, manifold: &Manifold, turn: Vec3A) -> Option<Manifold> {
    let Kind::Hull(hull) = shapes[side].kind() else { return None };
    let (normal, known) = (pack(manifold.normal), &manifold.points[0]);
    let (down, along) = (if side == 0 { normal } else { -normal }, turn.crossed(normal).clamp_length_max(MOST_TILT));
    let face = pack(known.position) + down * (0.5 * known.gap);
    let mut skirt = Manifold { len: 0, ..*manifold };
    for tilt in [along, along.crossed(normal), -along, normal.crossed(along)] {
        let number = hull.support(if side == 0 { down + tilt } else { frame.local_direction(down + tilt) }).1;
        let corner = if side == 0 { hull.vertices[number] } else { frame.point(hull.vertices[number]) };
        let gap = (face - corner).dot(down);
        let position = corner + down * (0.5 * gap);
        let is_near = |point: &ManifoldPoint| pack(point.position).distance(position) < 0.1 * shapes[side].size();
        let (up, place) =
            if side == 0 { (frame.local_direction(-down), frame.local_point(corner)) } else { (-down, corner) };
        if !manifold.points().iter().chain(skirt.points()).any(is_near)
            && gap >= manifold.gap()
            && has_face_under(shapes[1 - side], manifold.parts[1 - side], up, place)
        {
            skirt.points[usize::from(skirt.len)] =
                ManifoldPoint { position: unpack(position), gap, id: mix(0, number as u32) };
            skirt.len += 1;
        }
    }
    (skirt.len > 0).then_some(skirt)
}
