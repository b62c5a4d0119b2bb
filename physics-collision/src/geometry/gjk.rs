//! The distance between two convex cores (Gilbert, Johnson and Keerthi, 1988).
//!
//! Directions come from cross products of the simplex's edges, and never from a weighted sum of its corners.
//! So they stay accurate a micrometre from a face that is kilometres wide.

use super::{Separation, Solid, V};

const MAX_ITERATIONS: usize = 64;

/// A point of the Minkowski difference `a − b`, and the point of `b` that gave it.
#[derive(Clone, Copy, Default)]
pub(super) struct SupportPoint {
    pub at: V,
    pub on_b: V,
}

impl SupportPoint {
    #[inline]
    pub fn along(a: &Solid, b: &Solid, direction: V) -> Self {
        let on_b = b.support(-direction);
        Self { at: a.support(direction) - on_b, on_b }
    }
}

/// The corners that span the feature nearest to the origin, and that feature's nearest point.
#[derive(Clone, Copy)]
pub(super) struct Simplex {
    pub vertices: [SupportPoint; 4],
    pub len: usize,
    pub nearest: SupportPoint,
}

/// The separation of the cores, or a simplex that holds the origin if they overlap.
#[expect(clippy::result_large_err, reason = "the simplex is a result, and is used at once")]
pub(super) fn distance(a: &Solid, b: &Solid, guess: V) -> Result<Separation, Simplex> {
    let first = SupportPoint::along(a, b, -guess);
    let mut simplex = Simplex::point(first);
    let mut size = first.at.amax();
    for _ in 0..MAX_ITERATIONS {
        let length = simplex.nearest.at.norm();
        if length <= 1e-14 * size {
            return Err(simplex);
        }
        let vertex = SupportPoint::along(a, b, -simplex.nearest.at);
        size = size.max(vertex.at.amax());
        if length - vertex.at.dot(&simplex.nearest.at) / length <= 1e-10 * length + 1e-14 * size {
            break;
        }
        let [p, q, r, _] = simplex.vertices;
        let next = match simplex.len {
            1 => Simplex::segment(vertex, p),
            2 => Simplex::triangle(vertex, p, q),
            _ => Simplex::tetrahedron(vertex, p, q, r),
        };
        if next.len == 4 {
            return Err(next);
        }
        // A larger feature at the same distance is still progress: its direction is better.
        let progress = next.nearest.at.norm() - length;
        if progress >= if next.len > simplex.len { 1e-14 * size } else { 0.0 } {
            break;
        }
        simplex = next;
    }
    let distance = simplex.nearest.at.norm();
    if distance <= 1e-14 * size {
        return Err(simplex);
    }
    Ok(Separation { distance, normal: simplex.nearest.at / distance, on_b: simplex.nearest.on_b })
}

impl Simplex {
    fn point(a: SupportPoint) -> Self {
        Self { vertices: [a; 4], len: 1, nearest: a }
    }

    fn segment(a: SupportPoint, b: SupportPoint) -> Self {
        let edge = b.at - a.at;
        let (along, squared) = (-a.at.dot(&edge), edge.norm_squared());
        if along <= 0.0 {
            return Self::point(a);
        } else if along >= squared {
            return Self::point(b);
        }
        let at = edge.cross(&a.at).cross(&edge) / squared;
        Self {
            vertices: [a, b, a, a],
            len: 2,
            nearest: SupportPoint { at, on_b: a.on_b.lerp(&b.on_b, along / squared) },
        }
    }

    pub fn triangle(a: SupportPoint, b: SupportPoint, c: SupportPoint) -> Self {
        let (ab, ac) = (b.at - a.at, c.at - a.at);
        let normal = ab.cross(&ac);
        let squared = normal.norm_squared();
        let is_flat = squared <= 1e-26 * ab.norm_squared() * ac.norm_squared();
        let (v, w) = (ac.cross(&a.at).dot(&normal) / squared, a.at.cross(&ab).dot(&normal) / squared);
        let outside = [1.0 - v - w, v, w].map(|weight| is_flat || weight < -1e-13);
        let edges = [(b, c), (a, c), (a, b)].into_iter().zip(outside).filter(|&(_, outside)| outside);
        edges.map(|((p, q), _)| Self::segment(p, q)).reduce(Self::nearer).unwrap_or_else(|| {
            let on_b = a.on_b + (b.on_b - a.on_b) * v + (c.on_b - a.on_b) * w;
            Self {
                vertices: [a, b, c, a],
                len: 3,
                nearest: SupportPoint { at: normal * (normal.dot(&a.at) / squared), on_b },
            }
        })
    }

    /// The origin is known to lie on `new`'s side of the other three.
    fn tetrahedron(new: SupportPoint, a: SupportPoint, b: SupportPoint, c: SupportPoint) -> Self {
        let faces_origin = |&(p, q, opposite): &(SupportPoint, SupportPoint, SupportPoint)| {
            let normal = (p.at - new.at).cross(&(q.at - new.at));
            normal.dot(&new.at) * normal.dot(&(opposite.at - new.at)) >= 0.0
        };
        let faces = [(a, b, c), (b, c, a), (c, a, b)].into_iter().filter(faces_origin);
        let nearest = faces.map(|(p, q, _)| Self::triangle(new, p, q)).reduce(Self::nearer);
        nearest.unwrap_or(Self {
            vertices: [new, a, b, c],
            len: 4,
            nearest: SupportPoint { at: V::zeros(), on_b: new.on_b },
        })
    }

    fn nearer(self, other: Self) -> Self {
        if other.nearest.at.norm_squared() < self.nearest.at.norm_squared() { other } else { self }
    }
}
