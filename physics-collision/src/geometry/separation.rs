//! The signed distance between two convex pieces.

use nalgebra::Vector2;
use physics_core::internal::Portable;

use super::{Core, Solid, V, epa, gjk};

/// The signed distance from a convex piece `a` to another, `b`, with its normal and witness point.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// In m, and negative where the pieces overlap.
    pub distance: f64,
    /// The unit vector along which `a` leaves `b` fastest.
    pub normal: V,
    /// The nearest point of `b`.
    pub on_b: V,
}

impl Separation {
    fn reversed(self) -> Self {
        Self { normal: -self.normal, on_b: self.on_b + self.normal * self.distance, ..self }
    }
}

/// The separation of two pieces, of which `a` must not be a plane.
pub(crate) fn separation(a: &Solid, b: &Solid) -> Separation {
    let cores = match (a.core, b.core) {
        (_, Core::Plane(normal)) => {
            let normal = b.frame.axes * normal;
            let lowest = a.support(-normal);
            let distance = (lowest - b.frame.origin).dot(&normal);
            Separation { distance, normal, on_b: lowest - normal * distance }
        }
        _ => from_point(a, b).or_else(|| from_point(b, a).map(Separation::reversed)).unwrap_or_else(|| {
            let guess = (a.frame.origin - b.frame.origin).try_normalize(1e-30).unwrap_or(V::y());
            gjk::distance(a, b, guess).unwrap_or_else(|simplex| epa::penetration(a, b, &simplex))
        }),
    };
    Separation {
        distance: cores.distance - a.convex_radius - b.convex_radius,
        on_b: cores.on_b + cores.normal * b.convex_radius,
        ..cores
    }
}

/// The cores' separation, if `a`'s is a point and there is a formula for `b`'s.
#[inline]
fn from_point(a: &Solid, b: &Solid) -> Option<Separation> {
    let Core::Point = a.core else { return None };
    let point = b.frame.inward(a.frame.origin);
    let local = match b.core {
        Core::Cuboid(half) => point_and_cuboid(point, half),
        Core::Cylinder { radius, half_height: top } => {
            point_and_revolved(point, &[[0.0, -top], [radius, -top], [radius, top], [0.0, top]])
        }
        Core::Cone { radius, half_height: top } => {
            point_and_revolved(point, &[[0.0, -top], [radius, -top], [0.0, top]])
        }
        _ => return None,
    };
    Some(Separation { normal: b.frame.axes * local.normal, on_b: b.frame.outward(local.on_b), ..local })
}

/// A point's separation from a solid of revolution, whose convex `outline` runs up the y axis from bottom to top.
fn point_and_revolved(point: V, outline: &[[f64; 2]]) -> Separation {
    let flat = Vector2::new(point.xz().norm(), point.y);
    let (mut distance, mut normal) = (f64::NEG_INFINITY, Vector2::y());
    // The signed distance is the greatest clearance, which is along a side's normal or straight from a corner.
    let sides = outline.windows(2).map(|side| Vector2::new(side[1][1] - side[0][1], side[0][0] - side[1][0]));
    let from_corners = outline.iter().map(|&corner| flat - Vector2::from(corner)).filter(|away| away.x >= 0.0);
    for direction in sides.chain(from_corners).filter_map(|direction| direction.try_normalize(1e-100)) {
        let clearances = outline.iter().map(|&corner| (flat - Vector2::from(corner)).dot(&direction));
        let clearance = clearances.fold(f64::INFINITY, f64::min);
        (distance, normal) = if clearance > distance { (clearance, direction) } else { (distance, normal) };
    }
    let outwards = V::new(point.x, 0.0, point.z).try_normalize(1e-100).unwrap_or(V::x());
    let normal = outwards * normal.x + V::y() * normal.y;
    Separation { distance, normal, on_b: point - normal * distance }
}

fn point_and_cuboid(point: V, half: V) -> Separation {
    let on_b = point.sup(&-half).inf(&half);
    let distance = (point - on_b).norm();
    if distance > 0.0 {
        return Separation { distance, normal: (point - on_b) / distance, on_b };
    }
    let (axis, distance) = (point.abs() - half).argmax();
    let normal = V::ith(axis, point[axis].sign());
    Separation { distance, normal, on_b: point - normal * distance }
}
