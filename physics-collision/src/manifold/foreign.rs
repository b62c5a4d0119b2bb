//! Shapes that only parry knows, through parry's own manifolds. This path allocates.

use glamx::Vec3A;
use parry3d::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use parry3d::shape::{Shape as ParryShape, Triangle};

use super::Scratch;
use super::patch::{Patch, Piece, Scale, mix};
use crate::Shape;
use crate::shape::convert::Frame;
use crate::shape::mesh::Mesh;

/// Two convex shapes or a plane. parry gives no distance, so the bound that this returns is zero.
pub(super) fn gather(a: &Shape, b: &Shape, frame: &Frame, scale: Scale, scratch: &mut Scratch) -> f32 {
    add_pieces((&*a.as_parry().0, 0), b, frame, scale, scratch);
    0.0
}

/// Some triangles of a mesh against `b`, one by one, so that parry needs no copy of the mesh.
pub(super) fn against_triangles(
    mesh: &Mesh,
    triangles: impl Iterator<Item = u32>,
    b: &Shape,
    frame: &Frame,
    scale: Scale,
    scratch: &mut Scratch,
) -> f32 {
    for index in triangles {
        let [p, q, r] = mesh.corners(index).map(Into::into);
        add_pieces((&Triangle::new(p, q, r), index), b, frame, scale, scratch);
    }
    0.0
}

fn add_pieces((a, part_of_a): (&dyn ParryShape, u32), b: &Shape, frame: &Frame, scale: Scale, scratch: &mut Scratch) {
    let (b, mut found) = (&*b.as_parry().0, Vec::<ContactManifold<(), ()>>::new());
    // `Shape::from_parry` has refused every shape that parry could call unsupported here.
    DefaultQueryDispatcher
        .contact_manifolds(&frame.to_parry(), a, b, scale.margin.max(0.0), &mut found, &mut None)
        .ok();
    for given in &found {
        let part = given.subshape_pos1().copied().unwrap_or_default();
        let Some(normal) = Vec3A::from(part.rotation * given.local_n1).try_normalize() else { continue };
        let mut patch = Patch::new(&mut scratch.points, scale);
        for point in &given.points {
            let on_b = Vec3A::from(part * point.local_p1) + normal * point.dist;
            patch.add(on_b, normal, point.dist, mix(point.fid1.0, point.fid2.0));
        }
        let parts = [part_of_a, 0];
        scratch.pieces.extend(patch.into_piece(normal, false).map(|piece| Piece { parts, ..piece }));
    }
}
