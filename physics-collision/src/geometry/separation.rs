//! The signed distance between two convex pieces.

use super::{Core, Solid, V, epa, gjk};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// Negative where they overlap.
    pub distance: f64,
    /// The unit vector along which `a` leaves `b` fastest.
    pub normal: V,
    pub on_b: V,
}

/// `a` must not be a plane.
pub(crate) fn separation(a: &Solid, b: &Solid) -> Separation {
    let cores = match (a.core, b.core) {
        (_, Core::Plane(normal)) => {
            let normal = b.frame.axes * normal;
            let lowest = a.support(-normal);
            let distance = (lowest - b.frame.origin).dot(&normal);
            Separation { distance, normal, on_b: lowest - normal * distance }
        }
        (Core::Point, Core::Cuboid(half)) => {
            let local = point_and_cuboid(b.frame.inward(a.frame.origin), half);
            Separation { normal: b.frame.axes * local.normal, on_b: b.frame.outward(local.on_b), ..local }
        }
        _ => {
            let guess = (a.frame.origin - b.frame.origin).try_normalize(1e-30).unwrap_or(V::y());
            gjk::distance(a, b, guess).unwrap_or_else(|simplex| epa::depth(a, b, &simplex))
        }
    };
    Separation { distance: cores.distance - a.skin - b.skin, on_b: cores.on_b + cores.normal * b.skin, ..cores }
}

fn point_and_cuboid(point: V, half: V) -> Separation {
    let on_b = point.sup(&-half).inf(&half);
    let distance = (point - on_b).norm();
    if distance > 0.0 {
        return Separation { distance, normal: (point - on_b) / distance, on_b };
    }
    let (axis, distance) = (point.abs() - half).argmax();
    let normal = V::ith(axis, 1.0f64.copysign(point[axis]));
    Separation { distance, normal, on_b: point - normal * distance }
}
