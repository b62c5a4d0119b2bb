//! Vectors, symmetric matrices and quaternions whose parts are registers.

use std::f32::consts::{FRAC_1_PI, PI};
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use fearless_simd::ExtractToken as _;

use super::prelude::*;

/// A vector in each lane.
#[derive(Clone, Copy)]
pub struct V3<S: Token>(pub [Wide<S>; 3]);

impl<S: Token> V3<S> {
    /// The first three of four registers.
    #[inline(always)]
    pub fn of([x, y, z, _]: [Wide<S>; 4]) -> Self {
        Self([x, y, z])
    }

    /// The three parts, and a fourth.
    #[inline(always)]
    pub fn and(self, last: Wide<S>) -> [Wide<S>; 4] {
        [self.0[0], self.0[1], self.0[2], last]
    }

    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<S> {
        compiled_once!(self.0[0].token(), self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2])
    }

    /// The vector product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        compiled_once!(self.0[0].token(), {
            let (a, b) = (self.0, other.0);
            Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
        })
    }

    /// The length.
    #[inline(always)]
    pub fn norm(self) -> Wide<S> {
        self.dot(self).sqrt()
    }

    /// Every part times `factor`.
    #[inline(always)]
    pub fn scaled(self, factor: Wide<S>) -> Self {
        compiled_once!(self.0[0].token(), Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor]))
    }

    /// Every part times the same part of `other`.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        compiled_once!(
            self.0[0].token(),
            Self([self.0[0] * other.0[0], self.0[1] * other.0[1], self.0[2] * other.0[2]])
        )
    }

    /// `self` where `mask` holds, and `other` elsewhere.
    #[inline(always)]
    pub fn or(self, mask: Mask<S>, other: Self) -> Self {
        compiled_once!(self.0[0].token(), {
            let (a, b) = (self.0, other.0);
            Self([mask.select(a[0], b[0]), mask.select(a[1], b[1]), mask.select(a[2], b[2])])
        })
    }
}

impl<S: Token> Add for V3<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        compiled_once!(
            self.0[0].token(),
            Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
        )
    }
}

impl<S: Token> Sub for V3<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        compiled_once!(
            self.0[0].token(),
            Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
        )
    }
}

impl<S: Token> Neg for V3<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        compiled_once!(self.0[0].token(), Self([-self.0[0], -self.0[1], -self.0[2]]))
    }
}

impl<S: Token> AddAssign for V3<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Token> SubAssign for V3<S> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A symmetric matrix in each lane: xx, yy, zz, xy, xz, yz.
#[derive(Clone, Copy)]
pub struct Sym3<S: Token>(pub [Wide<S>; 6]);

impl<S: Token> Sym3<S> {
    /// From the diagonal and the entries beside it.
    #[inline(always)]
    pub fn new(V3([xx, yy, zz]): V3<S>, V3([xy, xz, yz]): V3<S>) -> Self {
        Self([xx, yy, zz, xy, xz, yz])
    }

    /// xx, yy and zz.
    #[inline(always)]
    pub fn diagonal(self) -> V3<S> {
        V3([self.0[0], self.0[1], self.0[2]])
    }

    /// xy, xz and yz.
    #[inline(always)]
    pub fn beside(self) -> V3<S> {
        V3([self.0[3], self.0[4], self.0[5]])
    }

    /// `weight · v vᵀ`.
    #[inline(always)]
    pub fn outer(v: V3<S>, weight: Wide<S>) -> Self {
        let w = v.scaled(weight);
        Self::new(w.times(v), V3([w.0[0] * v.0[1], w.0[0] * v.0[2], w.0[1] * v.0[2]]))
    }

    /// Every entry times `factor`.
    #[inline(always)]
    pub fn scaled(self, factor: Wide<S>) -> Self {
        Self::new(self.diagonal().scaled(factor), self.beside().scaled(factor))
    }
}

impl<S: Token> Add for Sym3<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.diagonal() + other.diagonal(), self.beside() + other.beside())
    }
}

impl<S: Token> Mul<V3<S>> for Sym3<S> {
    type Output = V3<S>;

    #[inline(always)]
    fn mul(self, v: V3<S>) -> V3<S> {
        compiled_once!(self.0[0].token(), {
            let [xx, yy, zz, xy, xz, yz] = self.0;
            V3([V3([xx, xy, xz]).dot(v), V3([xy, yy, yz]).dot(v), V3([xz, yz, zz]).dot(v)])
        })
    }
}

/// A quaternion in each lane.
#[derive(Clone, Copy)]
pub struct Quat<S: Token> {
    /// The vector part.
    pub xyz: V3<S>,
    /// The scalar part.
    pub w: Wide<S>,
}

impl<S: Token> Quat<S> {
    /// From x, y, z and w.
    #[inline(always)]
    pub fn of(parts: [Wide<S>; 4]) -> Self {
        Self { xyz: V3::of(parts), w: parts[3] }
    }

    /// x, y, z and w.
    #[inline(always)]
    pub fn parts(self) -> [Wide<S>; 4] {
        self.xyz.and(self.w)
    }

    /// The turn about `turn` by its length in radians.
    #[inline(always)]
    pub fn turning(lanes: Lanes<S>, turn: V3<S>) -> Self {
        let square = turn.dot(turn) * 0.25;
        let (mut sinc, mut cos) = small_sinc_cos(square);
        let is_large = square.simd_gt(lanes.splat(SMALL_ANGLE * SMALL_ANGLE));
        if is_large.any_true() {
            let half = square.sqrt();
            let large = large_sin_cos(lanes, half);
            (sinc, cos) = (is_large.select(large.0 / half, sinc), is_large.select(large.1, cos));
        }
        Self { xyz: turn.scaled(sinc * 0.5), w: cos }
    }

    /// The opposite turn.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self { xyz: -self.xyz, w: self.w }
    }

    /// Turns `v`.
    #[inline(always)]
    pub fn rotate(self, v: V3<S>) -> V3<S> {
        compiled_once!(self.w.token(), {
            let half = self.xyz.cross(v);
            let twice = half + half;
            v + twice.scaled(self.w) + self.xyz.cross(twice)
        })
    }

    /// Where the x, y and z axes point after the turn.
    #[inline(always)]
    pub fn axes(self) -> [V3<S>; 3] {
        compiled_once!(self.w.token(), {
            let (V3([x, y, z]), V3([x2, y2, z2])) = (self.xyz, self.xyz + self.xyz);
            let (xx, yy, zz, xy, xz, yz) = (x * x2, y * y2, z * z2, x * y2, x * z2, y * z2);
            let (wx, wy, wz) = (self.w * x2, self.w * y2, self.w * z2);
            [
                V3([-(yy + zz) + 1.0, xy + wz, xz - wy]),
                V3([xy - wz, -(xx + zz) + 1.0, yz + wx]),
                V3([xz + wy, yz - wx, -(xx + yy) + 1.0]),
            ]
        })
    }

    /// Takes out the rounding that has built up in the length.
    #[inline(always)]
    pub fn renormalized(self) -> Self {
        let scale = (self.xyz.dot(self.xyz) + self.w * self.w) * -0.5 + 1.5;
        Self { xyz: self.xyz.scaled(scale), w: self.w * scale }
    }
}

impl<S: Token> Mul for Quat<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        compiled_once!(
            self.w.token(),
            Self {
                xyz: other.xyz.scaled(self.w) + self.xyz.scaled(other.w) + self.xyz.cross(other.xyz),
                w: self.w * other.w - self.xyz.dot(other.xyz),
            }
        )
    }
}

/// Up to this many rad, three terms of their series give a sine and a cosine to the last bit.
const SMALL_ANGLE: f32 = 0.125;

/// `sin(x) / x` and `cos(x)` of a small angle, from its square.
#[inline(always)]
fn small_sinc_cos<S: Token, W: fearless_simd::SimdFloat<S, Element = f32>>(square: W) -> (W, W) {
    // The fourth power of a resting body's turn would be subnormal, which is slow.
    ((square * (1.0 / 120.0) - 1.0 / 6.0) * square + 1.0, (square * (1.0 / 24.0) - 0.5) * square + 1.0)
}

/// Sine and cosine of `angle` less the nearest multiple of π. So both may have the wrong sign, which does not
/// matter to a quaternion.
#[inline(always)]
pub fn sin_cos<S: Token>(lanes: Lanes<S>, angle: Wide<S>) -> (Wide<S>, Wide<S>) {
    let square = angle * angle;
    let ((sinc, cos), is_large) = (small_sinc_cos(square), square.simd_gt(lanes.splat(SMALL_ANGLE * SMALL_ANGLE)));
    if !is_large.any_true() {
        return (sinc * angle, cos);
    }
    let large = large_sin_cos(lanes, angle);
    (is_large.select(large.0, sinc * angle), is_large.select(large.1, cos))
}

#[inline(always)]
fn large_sin_cos<S: Token>(lanes: Lanes<S>, angle: Wide<S>) -> (Wide<S>, Wide<S>) {
    /// Adding and subtracting this rounds to a whole number.
    const ROUNDER: f32 = 12_582_912.0;
    const SIN: [f32; 6] = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    const COS: [f32; 6] = [-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];
    let x = angle - ((angle * FRAC_1_PI + ROUNDER) - ROUNDER) * PI;
    let square = x * x;
    let (mut sin, mut cos) = (lanes.splat(SIN[0]), lanes.splat(COS[0]));
    for term in 1..6 {
        (sin, cos) = (sin * square + SIN[term], cos * square + COS[term]);
    }
    (sin * x, cos)
}
