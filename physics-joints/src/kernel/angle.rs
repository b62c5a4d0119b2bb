//! Angles in lanes.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};

use physics_core::internal::lanes::prelude::*;

/// The angle of the point (`x`, `y`), from −π to π, and zero at the origin.
#[inline(always)]
pub fn atan2<S: Token>(lanes: Lanes<S>, y: Wide<S>, x: Wide<S>) -> Wide<S> {
    /// `atan(t) / t − 1` in powers of t², for t up to tan(π/8). The coefficients are Cephes's.
    const SERIES: [f32; 4] = [8.053_744_5e-2, -1.387_768_6e-1, 1.997_771_1e-1, -3.333_295e-1];
    let (zero, steep) = (lanes.splat(0.0), y.abs().simd_gt(x.abs()));
    let (small, large) = (steep.select(x, y).abs(), steep.select(y, x).abs());
    let diagonal = small.simd_gt(large * (SQRT_2 - 1.0));
    let t = diagonal.select(small - large, small) * lanes.inverse(diagonal.select(small + large, large));
    let (square, mut sum) = (t * t, lanes.splat(SERIES[0]));
    for term in 1..4 {
        sum = sum * square + SERIES[term];
    }
    let angle = (sum * square * t + t) + lanes.only(diagonal, lanes.splat(FRAC_PI_4));
    let angle = steep.select(-angle + FRAC_PI_2, angle);
    let angle = x.simd_lt(zero).select(-angle + PI, angle);
    y.simd_lt(zero).select(-angle, angle)
}

/// The angle of a quaternion's turn about x, from −π to π.
#[inline(always)]
pub fn twist_of<S: Token>(lanes: Lanes<S>, turn: Quat<S>) -> Wide<S> {
    let (x, w) = (turn.xyz.0[0], turn.w);
    atan2(lanes, (x + x) * w, w * w - x * x)
}

/// Counts a turn whenever `angle` has wrapped since it was last seen, where `counts` holds, and returns the whole
/// turns in rad. `state` is the last angle and the count.
#[inline(always)]
pub fn count_turns<S: Token>(lanes: Lanes<S>, angle: Wide<S>, counts: Mask<S>, state: &mut [Column]) -> Wide<S> {
    let (jump, one) = (angle - lanes.load(&state[0]), lanes.splat(1.0));
    let wraps = lanes.only(jump.simd_lt(lanes.splat(-PI)), one) - lanes.only(jump.simd_gt(lanes.splat(PI)), one);
    let turns = lanes.load(&state[1]) + lanes.only(counts, wraps);
    store_if_finite(lanes, &mut state[0], angle);
    lanes.store(&mut state[1], turns);
    turns * TAU
}

/// Stores a joint's lasting state. That outlives a runaway, in whose last step the angles may not be numbers.
#[inline(always)]
pub fn store_if_finite<S: Token>(lanes: Lanes<S>, state: &mut Column, value: Wide<S>) {
    lanes.store(state, value.abs().simd_le(lanes.splat(f32::MAX)).select(value, lanes.load(state)));
}
