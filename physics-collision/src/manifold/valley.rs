//! The triangles that rise ahead of a solid as it rolls or slides on a mesh.
//!
//! Across a concave edge, a triangle has no point until the solid is over it. The solid would follow its old plane into the
//! new one, and being pushed out again would lift it at no cost. In a bowl that adds energy at every edge. So the planes that
//! it will get to in this step are speculative contacts, and no patch is recycled past the nearest.
//!
//! The solid has sunk into those planes as into its own, so it feels them up to a step early. That costs it a little speed. With
//! their gaps widened to match it would gain some, since the plane behind lets go as late.

use glamx::{Vec3A, Vec4};

use super::Scratch;
use super::mesh::Mover;
use super::patch::{Axis, Patch, Piece, Scale, lesser};
use super::solid::Face;
use super::triangle::Triangle;
use crate::shape::convert::Frame;
use crate::shape::mesh::Mesh;

/// A plane that is turned from the ridden one by under this many radians is the same, but for round-off.
const LEAST_FOLD: f32 = 1e-4;
/// One that is turned by more than this is a wall, which the solid is over before it gets there.
const MOST_FOLD: f32 = 0.5;

/// A triangle whose plane is near the solid, though the solid is not over it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beside {
    pub triangle: u32,
    /// The normal on the solid's side, and the solid's gap to the plane.
    pub plane: Axis,
}

/// Adds the pieces that lie ahead, for a solid whose own pieces start at `first`.
pub(super) fn look_ahead(mesh: &Mesh, mover: &Mover, scale: Scale, travel: Vec3A, first: usize, scratch: &mut Scratch) {
    let Scratch { beside, points, pieces, nearest_valley, .. } = scratch;
    let deepest = pieces[first..].iter().reduce(|best, piece| if piece.gap < best.gap { piece } else { best });
    let Some(ridden) = deepest.map(|piece| Axis { normal: piece.normal, gap: piece.gap }) else { return };
    let (origin, turned) = (mover.frame.origin, Frame { axes: mover.frame.axes, origin: Vec3A::ZERO });
    for &Beside { triangle, plane } in &*beside {
        let (fold, lead) = (ridden.normal - plane.normal, plane.gap - ridden.gap);
        let angle = fold.length();
        // Past a ridge the plane runs over the ridden one.
        if !(LEAST_FOLD..MOST_FOLD).contains(&angle) || lead < -scale.round_off {
            continue;
        }
        *nearest_valley = lesser(lead.max(0.0) / angle, *nearest_valley);
        if fold.dot(travel) <= lead {
            continue;
        }
        let facet = mesh.facet(triangle);
        let corners = Triangle::new(facet.corners().map(|corner| corner - origin), facet.normal.into());
        let face = corners.side(usize::from(corners.normal.dot(plane.normal) < 0.0));
        let [mut fences] = corners.side_planes;
        fences.offsets -= fences.normals.along(travel).min(Vec4::ZERO);
        let mut patch = Patch::new(points, scale);
        mover.solid.clip(&Face { side_planes: &[fences], ..face }, &turned, &mut patch);
        patch.points_mut().iter_mut().for_each(|point| point.position += origin);
        let piece = patch.into_piece(plane.normal, false);
        pieces.extend(piece.map(|piece| Piece { parts: [triangle, 0], is_face: true, is_ahead: true, ..piece }));
    }
}
