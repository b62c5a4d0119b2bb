//! The geometry of a vertex against a face, or of an edge against an edge.
//!
//! Both are a point over a flat patch, spanned by a triangle's two edges or by the two edges that cross.

use std::ops::Sub;

use physics_core::Vector;

use super::Key;
use super::nearest::{between_segments, on_triangle};

/// Edges whose angle has a smaller squared sine than this are parallel, and left to their ends.
const PARALLEL: f32 = 1e-3;

/// Four vertices, of which the first `OWN` are the first party's: a vertex and a face, two edges, or a face and a vertex.
#[derive(Clone, Copy, Default)]
pub struct Four<const OWN: usize> {
    /// Of each party's vertex, edge or face.
    pub ids: [u32; 2],
    pub vertices: [u32; 4],
    /// Whether the patch's rim counts. That of two edges is a vertex against an edge, which a triangle sees to.
    pub has_rim: bool,
}

/// A point, as the sum of a multiple of each of two spans and a height along their normal.
pub struct Patch {
    pub normal: Vector,
    pub height: f32,
    pub point: Vector,
    /// Dotted with a point, each gives the multiple of one span.
    pub duals: [Vector; 2],
}

impl<const OWN: usize> Four<OWN> {
    /// Against the soft body with the index `group`.
    #[inline(always)]
    pub fn key(&self, group: u32) -> Key {
        Key::Soft { group, kind: [0, 2, 1][OWN - 1], own: self.ids[0], other: self.ids[1] }
    }

    /// Whether the two parties name a common vertex.
    #[inline(always)]
    pub fn is_joined(&self) -> bool {
        let [a, b, c, d] = self.vertices;
        match OWN {
            1 => (a == b) | (a == c) | (a == d),
            2 => (a == c) | (a == d) | (b == c) | (b == d),
            _ => (a == d) | (b == d) | (c == d),
        }
    }

    /// The first party's point less the second's, and how that changes with the two shares.
    #[inline(always)]
    pub fn spans<V: Copy + Sub<Output = V>>([a, b, c, d]: [V; 4]) -> [V; 3] {
        match OWN {
            1 => [a - b, c - b, d - b],
            2 => [a - c, a - b, d - c],
            _ => [a - d, a - b, a - c],
        }
    }

    #[inline(always)]
    pub fn weights([s, t]: [f32; 2]) -> [f32; 4] {
        let [s, t] = [s.clamp(0.0, 1.0), t.clamp(0.0, 1.0)];
        let [u, v] = if s + t > 1.0 { [s / (s + t), t / (s + t)] } else { [s, t] };
        let rest = (1.0 - u - v).max(0.0);
        match OWN {
            1 => [1.0, -rest, -u, -v],
            2 => [1.0 - s, s, t - 1.0, -t],
            _ => [rest, u, v, -1.0],
        }
    }

    #[inline(always)]
    pub fn patch(places: [Vector; 4]) -> Option<Patch> {
        let [point, first, second] = Self::spans(places);
        let normal = first.cross(&second);
        let square = normal.norm_squared();
        (square > PARALLEL * first.norm_squared() * second.norm_squared()).then(|| {
            let inverse = square.sqrt().recip();
            let normal = normal * inverse;
            let duals = [second.cross(&normal) * inverse, normal.cross(&first) * inverse];
            Patch { normal, height: point.dot(&normal), point, duals }
        })
    }

    /// The two shares under the point once it has made a `shift`, if it is then over the patch.
    #[inline(always)]
    pub fn shares(patch: &Patch, shift: Vector) -> Option<[f32; 2]> {
        let [s, t] = [patch.duals[0].dot(&(patch.point + shift)), patch.duals[1].dot(&(patch.point + shift))];
        (s >= 0.0 && t >= 0.0 && if OWN == 2 { s <= 1.0 && t <= 1.0 } else { s + t <= 1.0 }).then_some([s, t])
    }

    /// The shares at the patch's nearest place, and the way from there to the point.
    #[inline(always)]
    pub fn nearest([point, first, second]: [Vector; 3]) -> ([f32; 2], Vector) {
        let [s, t] = if OWN == 2 {
            between_segments(point, -first, second)
        } else {
            let [_, s, t] = on_triangle([-point, first - point, second - point]);
            [s, t]
        };
        ([s, t], point - first * s - second * t)
    }
}
