//! The factors `L D Lᵀ` of a symmetric 3 × 3 matrix in each lane.

use crate::lanes::prelude::*;

/// A pivot under this share of its diagonal is rounding.
const NOISE: f32 = 1e-6;

/// A direction in which nothing can move, as with locked axes, is left out.
#[derive(Clone, Copy)]
pub(super) struct Ldl<S: Token> {
    /// `L₂₁`, `L₃₁` and `L₃₂`.
    lower: [Wide<S>; 3],
    /// `D⁻¹`.
    pub inverse_pivots: [Wide<S>; 3],
}

impl<S: Token> Ldl<S> {
    #[inline(always)]
    pub fn new(lanes: Lanes<S>, Sym3([xx, yy, zz, xy, xz, yz]): Sym3<S>) -> Self {
        let first = lanes.inverse(xx);
        let (a, b) = (xy * first, xz * first);
        let (pivot, beside) = (yy - a * xy, yz - a * xz);
        let second = lanes.only(pivot.simd_gt(yy * NOISE), lanes.inverse(pivot));
        let c = beside * second;
        let pivot = zz - b * xz - c * beside;
        let third = lanes.only(pivot.simd_gt(zz * NOISE), lanes.inverse(pivot));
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
