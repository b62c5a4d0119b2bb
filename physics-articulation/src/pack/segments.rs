//! The nearest points of two segments (Ericson 2005, section 5.1.9).

use physics_core::internal::lanes::prelude::*;

use super::algebra::basis;

/// Their unit axes and their half lengths.
pub(super) struct Segments<S: Token> {
    pub lanes: Lanes<S>,
    pub axes: [V3<S>; 2],
    pub halves: [Wide<S>; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Nearest<S: Token> {
    /// Along each segment, from its middle.
    pub at: [Wide<S>; 2],
    /// From the first to the second.
    pub normal: V3<S>,
    pub distance: Wide<S>,
}

impl<S: Token> Segments<S> {
    /// With the second's middle `apart` from the first's. Of parallel segments, `toward` picks the points that are so far
    /// along the first from the second's middle.
    #[inline(always)]
    pub fn nearest(&self, apart: V3<S>, toward: Option<Wide<S>>) -> Nearest<S> {
        let Self { lanes, axes: [axis, other_axis], halves: [half, other_half] } = *self;
        let (cos, ahead, other_ahead) = (axis.dot(other_axis), axis.dot(apart), other_axis.dot(apart));
        let guess = match toward {
            Some(toward) => ahead + toward,
            None => (ahead - cos * other_ahead) / lanes.max(-(cos * cos) + 1.0, lanes.splat(1e-6)),
        };
        let t = lanes.clamp(cos * lanes.clamp(guess, -half, half) - other_ahead, -other_half, other_half);
        let s = lanes.clamp(cos * t + ahead, -half, half);
        let between = apart + other_axis.scaled(t) - axis.scaled(s);
        let distance = between.norm();
        let (mut normal, is_apart) = (between.scaled(lanes.inverse(distance)), distance.simd_gt(lanes.splat(1e-9)));
        if !is_apart.all_true() {
            normal = normal.or(is_apart, basis(lanes, axis)[1]);
        }
        Nearest { at: [s, t], normal, distance }
    }
}
