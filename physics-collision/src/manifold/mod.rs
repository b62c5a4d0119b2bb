//! Contact manifolds between any two shapes.

use physics_core::Vector;

/// One point of a [`Manifold`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ManifoldPoint {
    /// Midway between the surfaces, in A's frame.
    pub position: Vector,
    /// The distance between the surfaces in m. Below zero they overlap.
    pub gap: f32,
    /// Names the features that meet here, and stays the same while they do.
    pub id: u32,
}

/// Up to four points that share a normal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Manifold {
    /// A unit vector from A to B, in A's frame.
    pub normal: Vector,
    /// The first `len` count.
    pub points: [ManifoldPoint; 4],
    /// From 1 to 4.
    pub len: u8,
    /// Whether another collider that lies flush with A could make this a ghost contact.
    pub near_edge: bool,
    /// The triangle or part of A and of B, and 0 for a convex shape.
    pub parts: [u32; 2],
}

impl Manifold {
    /// The points that count.
    #[inline]
    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..usize::from(self.len)]
    }
}

/// What one pair of shapes remembers between calls. It must be reset when either shape changes.
#[derive(Clone, Debug, Default)]
pub struct PairCache {}

/// Buffers that one thread reuses for every pair.
#[derive(Debug, Default)]
pub struct Scratch {}

/// Appends the manifolds whose points have a gap of at most `margin` m.
///
/// If it appends nothing, it returns a lower bound on the distance between the shapes.
pub fn collide(
    a: &crate::Shape,
    b: &crate::Shape,
    b_in_a: &physics_core::LocalPose,
    margin: f32,
    _: &mut PairCache,
    _: &mut Scratch,
    out: &mut Vec<Manifold>,
) -> f32 {
    use crate::shape::convert::{from_glam, to_glam_pose};
    use parry3d::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
    let (pose, mut found) = (to_glam_pose(b_in_a), Vec::<ContactManifold<(), ()>>::new());
    let (a, b) = (&*a.as_parry().0, &*b.as_parry().0);
    DefaultQueryDispatcher.contact_manifolds(&pose, a, b, margin, &mut found, &mut None).ok();
    for given in &found {
        let part = given.subshape_pos1().copied().unwrap_or_default();
        let normal = from_glam(part.rotation * given.local_n1);
        let mut manifold = Manifold { normal, parts: [given.subshape1, given.subshape2], ..Manifold::default() };
        for (slot, point) in manifold.points.iter_mut().zip(given.points.iter().filter(|point| point.dist <= margin)) {
            let position = from_glam(part * point.local_p1) + normal * (point.dist / 2.0);
            *slot = ManifoldPoint { position, gap: point.dist, id: point.fid1.0 ^ point.fid2.0.rotate_left(16) };
            manifold.len += 1;
        }
        out.extend((manifold.len > 0).then_some(manifold));
    }
    0.0
}
