//! The nearest points of segments.

use glamx::{Vec3A, Vec4};

use super::patch::Patch;
use crate::shape::portable::PortableVector;
use crate::shape::wide::Vectors;

/// Keeps a segment of no length from dividing by zero.
const TINY: f32 = 1e-30;
/// The squared sine of the angle below which two segments get two points.
const PARALLEL: f32 = 0.003;

#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub start: Vec3A,
    pub span: Vec3A,
}

/// Clamps to 0..=1, and gives 0 for NaN.
#[inline(always)]
fn unit(fraction: f32) -> f32 {
    super::patch::lesser(if fraction > 0.0 { fraction } else { 0.0 }, 1.0)
}

impl Segment {
    #[inline(always)]
    pub fn between([from, to]: [Vec3A; 2]) -> Self {
        Self { start: from, span: to - from }
    }

    #[inline(always)]
    pub fn at(&self, fraction: f32) -> Vec3A {
        self.start + self.span * fraction
    }

    #[inline(always)]
    pub fn fraction_nearest(&self, point: Vec3A) -> f32 {
        unit((point - self.start).dot(self.span) / self.span.length_squared())
    }

    /// The fractions along both at which they are nearest (Ericson, Real-Time Collision Detection, 5.1.9).
    #[inline(always)]
    pub fn nearest(&self, other: &Self) -> (f32, f32) {
        let cross = self.span.crossed(other.span);
        let free = (other.start - self.start).crossed(other.span).dot(cross) / cross.length_squared();
        let theirs = other.fraction_nearest(self.at(unit(free)));
        (self.fraction_nearest(other.at(theirs)), theirs)
    }

    /// The squared distances to four other segments. A parallel one counts as a hair nearer, so that it wins a tie.
    #[inline(always)]
    pub fn squared_distances(&self, starts: Vectors, spans: Vectors) -> Vec4 {
        let unit = |fractions: Vec4| fractions.max(Vec4::ZERO).min(Vec4::ONE);
        let (span, offsets) = (Vectors::splat(self.span), starts - Vectors::splat(self.start));
        let (own, theirs, both) = (self.span.length_squared() + TINY, spans.dot(spans) + TINY, spans.dot(span));
        let (ahead, behind) = (offsets.dot(span), offsets.dot(spans));
        let free = unit((ahead * theirs - behind * both) / (theirs * own - both * both).max(Vec4::splat(TINY)));
        let along_theirs = unit((both * free - behind) / theirs);
        let along_own = unit((both * along_theirs + ahead) * (1.0 / own));
        let apart = offsets + spans * along_theirs - span * along_own;
        let is_parallel = (both * both).cmpgt(theirs * (own * (1.0 - PARALLEL)));
        apart.dot(apart) * Vec4::select(is_parallel, Vec4::splat(1.0 - 3e-5), Vec4::ONE)
    }
}

/// Where `b` lies nearly parallel beside `a`, adds a point at each end of the stretch that they share.
///
/// Returns whether the nearest point, which has `gap`, is still needed.
#[inline(always)]
pub(super) fn add_parallel(
    [a, b]: [&Segment; 2],
    [radius_a, radius_b]: [f32; 2],
    normal: Vec3A,
    gap: f32,
    patch: &mut Patch,
) -> bool {
    let (both, squared_a) = (a.span.dot(b.span), a.span.length_squared());
    if both * both <= (1.0 - PARALLEL) * squared_a * b.span.length_squared() {
        return true;
    }
    let first = (a.start - b.start).dot(a.span) / both;
    let ends = [unit(first), unit(first + squared_a / both)];
    if (b.span * (ends[1] - ends[0])).length() <= 4.0 * patch.scale.tolerance {
        return true;
    }
    let mut least = f32::INFINITY;
    for (id, fraction) in (3..).zip(ends) {
        let centre = b.at(fraction);
        let offset = centre - a.at(a.fraction_nearest(centre));
        // Lines on a surface may overlap, so their distance has a sign. The cores of round shapes stay apart.
        let distance = if radius_a + radius_b > 0.0 { offset.length() } else { offset.dot(normal) };
        if radius_a + radius_b == 0.0 && (offset - normal * distance).length() > 6.0 * patch.scale.tolerance {
            continue;
        }
        let end_gap = (distance - radius_a - radius_b).max(gap);
        let towards_b = if radius_a + radius_b > 0.0 { offset.normalize_or(normal) } else { normal };
        patch.add(centre - towards_b * radius_b, towards_b, end_gap, id);
        least = least.min(end_gap);
    }
    least > (gap + patch.scale.slack()).min(patch.scale.margin)
}
