//! Shapes that only parry knows, through parry's own manifolds. This path allocates.

use glamx::Vec3A;
use parry3d::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};

use super::Scratch;
use super::patch::{Patch, Piece, Scale, mix};
use crate::Shape;
use crate::shape::convert::Frame;

/// Parry gives no distance, so the bound that this returns is zero.
pub(super) fn gather(a: &Shape, b: &Shape, frame: &Frame, scale: Scale, scratch: &mut Scratch) -> f32 {
    let (a, b, mut found) = (&*a.as_parry().0, &*b.as_parry().0, Vec::<ContactManifold<(), ()>>::new());
    // A pair that parry does not support has no contacts.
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
        let parts = [given.subshape1, given.subshape2];
        scratch.pieces.extend(patch.into_piece(normal, false).map(|piece| Piece { parts, ..piece }));
    }
    0.0
}
