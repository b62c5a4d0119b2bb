//! Where two convex shapes would meet within a step, by conservative advancement (Mirtich 1996).
//!
//! A speculative contact is a plane between two shapes. The plane across their present gap would also stop a shape that
//! only passes by, or that slides from one tile onto the next. So the second shape is moved along its path until it
//! touches, or is clear of the plane that it then has, and the contact is taken from there.

use physics_core::Vector;

/// An overlap of so many m on the way is no hit.
const GRAZE: f32 = 5e-5;
/// A hit is looked at from so many m further on, so that the side of a lower ledge is passed over.
const LEDGE: f32 = 2e-4;
/// Either is at most this share of the second shape's size.
const SMALL: f32 = 0.02;
pub(crate) const MOST_ADVANCES: usize = 8;
/// A contact lets its gap close in one substep, and stops the approach in the next. A glancing blow would be over by then,
/// so a substep is too long if the normal turns by more than this many rad on the way to a hit.
pub(crate) const LONGEST_SWING: f32 = 0.15;
/// Normals are the same within the angle with this cosine.
const ALIKE: f32 = 0.9999;

/// The normal from the first shape to the second, and their gap in m.
pub(crate) type Gap = (Vector, f32);

/// How far to move the second shape before its contact is taken, if that gives another normal than it has `now`.
///
/// `path` is its travel, `size` its radius, and `measure` the gap once it has been moved by some vector.
pub(crate) fn lead(
    now: Gap,
    path: Vector,
    size: f32,
    mut measure: impl FnMut(Vector) -> Option<Gap>,
) -> Option<Vector> {
    let [graze, ledge] = [GRAZE, LEDGE].map(|depth| depth.min(SMALL * size));
    let (heading, length) = (path.try_normalize(1e-9).filter(|_| now.1 > -ledge)?, path.norm());
    let ((mut normal, mut gap), mut gone) = (now, 0.0);
    for _ in 0..MOST_ADVANCES {
        let closing = -normal.dot(&heading);
        if closing <= 0.0 || gap >= closing * (length - gone) {
            break;
        }
        let further = (gone + (gap + graze).max(0.0) / closing).min(length) + ledge;
        let next = measure(heading * further)?;
        let is_settled = next.1 < -graze || further > length;
        ((normal, gap), gone) = (next, further);
        if is_settled {
            break;
        }
    }
    (normal.dot(&now.0) < ALIKE).then(|| heading * gone)
}
