//! The nearest points of two convex sets that are apart (Gilbert, Johnson and Keerthi 1988).
//!
//! It runs in `f64`, because on a curved surface the normal is only as exact as the root of the distance.
//!
//! Queries and sweeps use `geometry::gjk`, which also copes with overlap and with faces that are kilometres wide. With
//! that one here, a heap of a thousand cylinders takes 1.9 times as long a step, so manifolds keep this lean one.

use glamx::DVec3;

const MOST_ITERATIONS: usize = 48;

/// A point of B less a point of A, with the point of B.
#[derive(Clone, Copy)]
pub(super) struct Difference {
    pub offset: DVec3,
    pub on_b: DVec3,
}

impl Difference {
    fn towards(self, other: Self, fraction: f64) -> Self {
        Self {
            offset: self.offset + (other.offset - self.offset) * fraction,
            on_b: self.on_b + (other.on_b - self.on_b) * fraction,
        }
    }
}

/// The corners that hold the nearest point so far.
#[derive(Clone, Copy)]
struct Simplex {
    corners: [Difference; 3],
    len: usize,
    nearest: Difference,
}

impl Simplex {
    fn point(new: Difference) -> Self {
        Self { corners: [new; 3], len: 1, nearest: new }
    }

    fn segment(new: Difference, old: Difference) -> Self {
        let span = old.offset - new.offset;
        let fraction = -new.offset.dot(span) / span.length_squared();
        if fraction > 0.0 {
            Self { corners: [new, old, old], len: 2, nearest: new.towards(old, fraction.min(1.0)) }
        } else {
            Self::point(new)
        }
    }

    /// Gives `None` if the nearest point is on the border.
    fn triangle(new: Difference, b: Difference, c: Difference) -> Option<Self> {
        let (u, v) = (b.offset - new.offset, c.offset - new.offset);
        let normal = u.cross(v);
        let per_area = 1.0 / normal.length_squared();
        let (s, t) = (v.cross(new.offset).dot(normal) * per_area, new.offset.cross(u).dot(normal) * per_area);
        (s > 0.0 && t > 0.0 && s + t <= 1.0).then(|| {
            let offset = normal * (normal.dot(new.offset) * per_area);
            let on_b = new.on_b + (b.on_b - new.on_b) * s + (c.on_b - new.on_b) * t;
            Self { corners: [new, b, c], len: 3, nearest: Difference { offset, on_b } }
        })
    }

    fn squared(&self) -> f64 {
        self.nearest.offset.length_squared()
    }

    /// The sets are apart, so the next nearest point is on an edge or a triangle that has the new corner.
    fn with(&self, new: Difference) -> Self {
        let mut best = Self::point(new);
        for first in 0..self.len {
            let mut offer = |other: Self| {
                if other.squared() < best.squared() {
                    best = other;
                }
            };
            offer(Self::segment(new, self.corners[first]));
            (0..first)
                .filter_map(|second| Self::triangle(new, self.corners[first], self.corners[second]))
                .for_each(offer);
        }
        best
    }
}

/// `least_along` gives the difference that is least along a direction. The search starts along `guess`.
pub(super) fn nearest(guess: DVec3, least_along: impl Fn(DVec3) -> Difference) -> Difference {
    let mut simplex = Simplex::point(least_along(guess));
    for _ in 0..MOST_ITERATIONS {
        let (offset, squared) = (simplex.nearest.offset, simplex.squared());
        let new = least_along(offset);
        if squared - offset.dot(new.offset) <= 1e-6 * squared {
            break;
        }
        let next = simplex.with(new);
        if next.squared() >= squared {
            break;
        }
        simplex = next;
    }
    simplex.nearest
}
