//! The factors `L D Lᵀ` of a symmetric 3 × 3 matrix in each lane.

use crate::lanes::prelude::*;

/// A direction in which nothing can move, as with locked axes, is left out.
#[derive(Clone, Copy)]
pub(super) struct Ldl<S: Token> {
    /// `L₂₁`, `L₃₁` and `L₃₂`.
    lower: [Wide<S>; 3],
    /// `D⁻¹`.
    pub inverse_pivots: [Wide<S>; 3],
}

impl<S: Token> Ldl<S> {
    /// The matrix is the diagonal `least`, plus one that is positive semidefinite. An axis whose `least` is zero is left out.
    #[inline(always)]
    pub fn new(lanes: Lanes<S>, Sym3([xx, yy, zz, xy, xz, yz]): Sym3<S>, V3(least): V3<S>) -> Self {
        let first = lanes.only(least[0].simd_gt(lanes.splat(0.0)), lanes.inverse(xx));
        let (a, b) = (xy * first, xz * first);
        let (second, beside) = (inverse_pivot(lanes, yy - a * xy, yy, least[1]), yz - a * xz);
        let c = beside * second;
        let third = inverse_pivot(lanes, zz - b * xz - c * beside, zz, least[2]);
        Self { lower: [a, b, c], inverse_pivots: [first, second, third] }
    }

    /// The matrix's inverse.
    #[inline(always)]
    pub fn inverse(self) -> Sym3<S> {
        let ([a, b, c], [first, second, third]) = (self.lower, self.inverse_pivots);
        let d = a * c - b;
        let (a_second, c_third, d_third) = (a * second, c * third, d * third);
        let diagonal = V3([first + a * a_second + d * d_third, second + c * c_third, third]);
        Sym3::new(diagonal, V3([-(a_second + c * d_third), d_third, -c_third]))
    }

    /// The inverse times a vector. Beside a long arm that is far more exact than by way of the [`inverse`](Self::inverse).
    #[inline(always)]
    pub fn solve(self, V3([x, y, z]): V3<S>) -> V3<S> {
        let ([a, b, c], [first, second, third]) = (self.lower, self.inverse_pivots);
        let y = y - x * a;
        let z = (z - x * b - y * c) * third;
        let y = y * second - z * c;
        V3([x * first - y * a - z * b, y, z])
    }

    /// `L⁻¹` times a matrix, by rows.
    #[inline(always)]
    pub fn forward(self, [x, y, z]: [V3<S>; 3]) -> [V3<S>; 3] {
        let [a, b, c] = self.lower;
        let y = y - x.scaled(a);
        [x, y, z - x.scaled(b) - y.scaled(c)]
    }

    /// `L⁻ᵀ D⁻¹` times a matrix, by rows.
    #[inline(always)]
    pub fn backward(self, [x, y, z]: [V3<S>; 3]) -> [V3<S>; 3] {
        let ([a, b, c], [first, second, third]) = (self.lower, self.inverse_pivots);
        let z = z.scaled(third);
        let y = y.scaled(second) - z.scaled(c);
        [x.scaled(first) - y.scaled(a) - z.scaled(b), y, z]
    }
}

#[inline(always)]
fn inverse_pivot<S: Token>(lanes: Lanes<S>, pivot: Wide<S>, diagonal: Wide<S>, least: Wide<S>) -> Wide<S> {
    /// A pivot is never under this share of its diagonal, or its rounding could make it far too small.
    const ROUNDING: f32 = 1e-6;
    let is_real = least.simd_gt(lanes.splat(0.0));
    lanes.only(is_real, lanes.inverse(lanes.max(pivot, lanes.max(least, diagonal * ROUNDING))))
}
