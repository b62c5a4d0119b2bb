//! Boxes along the axes.

use physics_core::Vector;
use physics_core::keep::Keep;

/// Each corner has a fourth, unused number, so that it fills a register.
#[derive(Clone, Copy, Debug, Keep)]
pub struct Bounds {
    pub low: [f32; 4],
    pub high: [f32; 4],
}

impl Default for Bounds {
    fn default() -> Self {
        Self { low: [f32::INFINITY; 4], high: [f32::NEG_INFINITY; 4] }
    }
}

#[inline(always)]
fn each(a: [f32; 4], b: [f32; 4], rule: impl Fn(f32, f32) -> f32) -> [f32; 4] {
    [rule(a[0], b[0]), rule(a[1], b[1]), rule(a[2], b[2]), rule(a[3], b[3])]
}

#[inline(always)]
fn quad(vector: Vector) -> [f32; 4] {
    [vector.x, vector.y, vector.z, 0.0]
}

impl Bounds {
    #[inline(always)]
    pub fn between(low: Vector, high: Vector) -> Self {
        Self { low: quad(low), high: quad(high) }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        let low = each(self.low, other.low, |a, b| if a < b { a } else { b });
        Self { low, high: each(self.high, other.high, |a, b| if a > b { a } else { b }) }
    }

    /// Every sum of a point of this box and one of the `other`.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { low: each(self.low, other.low, |a, b| a + b), high: each(self.high, other.high, |a, b| a + b) }
    }

    #[inline(always)]
    pub fn moved(self, by: Vector) -> Self {
        self.plus(Self::between(by, by))
    }

    /// All that it covers on its way.
    #[inline(always)]
    pub fn swept(self, by: Vector) -> Self {
        self.union(self.moved(by))
    }

    #[inline(always)]
    pub fn grown(self, by: f32) -> Self {
        self.plus(Self::between(Vector::repeat(-by), Vector::repeat(by)))
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, axis| all & (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis]))
    }

    pub fn corners(&self) -> [Vector; 2] {
        [self.low, self.high].map(|[x, y, z, _]| Vector::new(x, y, z))
    }
}
