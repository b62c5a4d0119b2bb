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
