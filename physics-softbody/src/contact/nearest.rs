//! Nearest points of triangles and segments.

use physics_core::Vector;

/// The weights of the corners at a triangle's point that is nearest to the origin. Corners may coincide, and the
/// first of them then gets the weight.
pub fn on_triangle([a, b, c]: [Vector; 3]) -> [f32; 3] {
    let normal = (b - a).cross(&(c - a));
    let areas = [b.cross(&c), c.cross(&a), a.cross(&b)].map(|area| area.dot(&normal));
    let sum: f32 = areas.iter().sum();
    if sum > 0.0 && areas.iter().all(|&area| area >= 0.0) {
        return areas.map(|area| area / sum);
    }
    let (corners, mut best) = ([a, b, c], (f32::INFINITY, [1.0, 0.0, 0.0]));
    for [from, to] in [[0, 1], [0, 2], [1, 2]].into_iter().take(if b == c { 1 } else { 3 }) {
        let span = corners[to] - corners[from];
        let share = (-corners[from].dot(&span) / span.norm_squared().max(1e-30)).clamp(0.0, 1.0);
        let square = (corners[from] + span * share).norm_squared();
        if square < best.0 {
            best = (square, [0.0; 3]);
            (best.1[from], best.1[to]) = (1.0 - share, share);
        }
    }
    best.1
}

/// The shares of `first` and `second` at which two segments are nearest, if the first starts `apart` from the second.
pub fn between_segments(apart: Vector, first: Vector, second: Vector) -> [f32; 2] {
    let (aa, bb, ab) = (first.norm_squared().max(1e-30), second.norm_squared().max(1e-30), first.dot(&second));
    let (along_first, along_second, skew) = (apart.dot(&first), apart.dot(&second), aa * bb - ab * ab);
    let guess = if skew > 1e-6 * aa * bb { (ab * along_second - bb * along_first) / skew } else { 0.5 };
    let other = ((along_second + ab * guess.clamp(0.0, 1.0)) / bb).clamp(0.0, 1.0);
    [((ab * other - along_first) / aa).clamp(0.0, 1.0), other]
}
