//! The errors and gradients of each kind of element. Every solver uses these.

use super::ElementBlock;
use crate::lanes::prelude::*;

/// One row of an element. With stiffness `k`, it pushes each corner with `−k · error · gradient`.
#[derive(Clone, Copy)]
pub struct ElementRow<S: Token, const N: usize> {
    /// Zero at rest.
    pub error: Wide<S>,
    /// Of the error, at each corner.
    pub gradient: [V3<S>; N],
}

impl<S: Token, const N: usize> ElementRow<S, N> {
    /// The change of the error's rate that a unit impulse makes, for these inverse masses.
    #[inline(always)]
    pub fn response(&self, inverse_masses: &[Wide<S>; N]) -> Wide<S> {
        let mut sum = self.gradient[0].dot(self.gradient[0]) * inverse_masses[0];
        for corner in 1..N {
            sum += self.gradient[corner].dot(self.gradient[corner]) * inverse_masses[corner];
        }
        sum
    }

    #[inline(always)]
    fn set(&mut self, error: Wide<S>, gradient: &[V3<S>]) {
        self.error = error;
        self.gradient.copy_from_slice(gradient);
    }
}

impl<const N: usize, const R: usize, const P: usize> ElementBlock<N, R, P> {
    /// How fast the error of a row would fall if its corners stood still. Only a leash's centre moves by itself.
    #[inline(always)]
    pub fn own_speed<S: Token>(&self, lanes: Lanes<S>, row: &ElementRow<S, N>) -> Wide<S> {
        if const { N == 1 } { row.gradient[0].dot(vector(lanes, &self.shape[3..])) } else { lanes.splat(0.0) }
    }

    /// The rows, once the corners have moved by `shifts` in `time` seconds since the start of the step.
    #[inline(always)]
    pub fn rows<S: Token>(&self, lanes: Lanes<S>, shifts: &[V3<S>; N], time: f32) -> [ElementRow<S, N>; R] {
        let mut rows = [ElementRow { error: lanes.splat(0.0), gradient: [lanes.zeros(); N] }; R];
        let mut spans = [lanes.zeros(); N];
        for corner in 1..N {
            spans[corner] = lanes.v3(&self.start[corner]) + (shifts[corner] - shifts[0]);
        }
        let (spans, shape) = (&spans[1..], &self.shape[..]);
        if const { N == 1 } {
            let travel = vector(lanes, &shape[3..]).scaled(lanes.splat(time));
            let (direction, distance) = unit(lanes, lanes.v3(&self.start[0]) + shifts[0] - travel);
            rows[0].set(distance - lanes.load(&shape[6]), &[direction]);
        } else if const { N == 2 } {
            let (direction, length) = unit(lanes, spans[0]);
            rows[0].set(length - lanes.load(&shape[0]), &[-direction, direction]);
        } else if const { N == 3 && R == 1 } {
            kink(lanes, spans, shape, &mut rows[0]);
        } else if const { N == 3 } {
            membrane(lanes, spans, shape, &mut rows);
        } else if const { R == 1 } {
            hinge(lanes, spans, shape, &mut rows[0]);
        } else {
            tetrahedron(lanes, spans, shape, &mut rows);
        }
        rows
    }
}

#[inline(always)]
fn vector<S: Token>(lanes: Lanes<S>, columns: &[Column]) -> V3<S> {
    V3([lanes.load(&columns[0]), lanes.load(&columns[1]), lanes.load(&columns[2])])
}

/// A vector's direction, which is zero if it has none, and its length.
#[inline(always)]
fn unit<S: Token>(lanes: Lanes<S>, vector: V3<S>) -> (V3<S>, Wide<S>) {
    let length = vector.norm();
    (vector.scaled(lanes.only(length.simd_gt(lanes.splat(1e-15)), lanes.splat(1.0) / length)), length)
}

#[inline(always)]
fn kink<S: Token, const N: usize>(lanes: Lanes<S>, spans: &[V3<S>], shape: &[Column], row: &mut ElementRow<S, N>) {
    let ((before, first), (after, second)) = (unit(lanes, spans[0]), unit(lanes, spans[1] - spans[0]));
    let (toward, bend) = unit(lanes, after - before);
    let start = (toward - before.scaled(before.dot(toward))).scaled(lanes.inverse(first));
    let end = (toward - after.scaled(after.dot(toward))).scaled(lanes.inverse(second));
    row.set(bend - lanes.load(&shape[0]), &[start, -(start + end), end]);
}

/// The dihedral angle and its gradient (Bridson, Marino and Fedkiw 2003).
#[inline(always)]
fn hinge<S: Token, const N: usize>(lanes: Lanes<S>, spans: &[V3<S>], shape: &[Column], row: &mut ElementRow<S, N>) {
    /// A wing counts as at least this high over the edge's length, which bounds the gradient of a crushed one.
    const LOWEST: f32 = 0.02;
    let ((axis, length), zero) = (unit(lanes, spans[0]), lanes.splat(0.0));
    let ((left, left_height), (right, right_height)) =
        (unit(lanes, axis.cross(spans[1])), unit(lanes, spans[2].cross(axis)));
    let (cos, sin) = (left.dot(right), right.cross(left).dot(axis));
    let (rest_cos, rest_sin) = (lanes.load(&shape[0]), lanes.load(&shape[1]));
    let (cos, sin) = (cos * rest_cos + sin * rest_sin, sin * rest_cos - cos * rest_sin);
    // The tangent of a quarter of the angle lies within ±1, where a Padé form gives the arc tangent to 1%.
    let half_cos = (lanes.max(cos + 1.0, zero) * 0.5).sqrt();
    let sharp = (lanes.max(-cos + 1.0, zero) * 0.5).sqrt();
    let half_sin = cos.simd_gt(zero).select(sin / (half_cos + half_cos), sin.simd_lt(zero).select(-sharp, sharp));
    let tan = half_sin / (half_cos + 1.0);
    let angle = tan * (tan * tan * 16.0 + 60.0) / (tan * tan * 9.0 + 15.0);

    let lowest = length * LOWEST;
    let left = left.scaled(lanes.inverse(lanes.max(left_height, lowest)));
    let right = right.scaled(lanes.inverse(lanes.max(right_height, lowest)));
    let end = -(left.scaled(spans[1].dot(axis)) + right.scaled(spans[2].dot(axis))).scaled(lanes.inverse(length));
    row.set(angle, &[-(end + left + right), end, left, right]);
}

/// Co-rotated linear elasticity. In the plane, the rotation has a closed form.
#[inline(always)]
fn membrane<S: Token, const N: usize>(
    lanes: Lanes<S>,
    spans: &[V3<S>],
    shape: &[Column],
    rows: &mut [ElementRow<S, N>],
) {
    let V3([u, v, w]) = vector(lanes, shape);
    let (x, y) = (spans[0].scaled(u), spans[0].scaled(v) + spans[1].scaled(w));
    let normal = unit(lanes, x.cross(y)).0;
    let along = unit(lanes, x + y.cross(normal)).0;
    let across = normal.cross(along);
    let pairs = [(along, across, 2.0), (along, -across, 0.0), (across, along, 0.0)];
    for index in 0..3 {
        let (of_x, of_y, rest) = pairs[index];
        let (second, third) = (of_x.scaled(u) + of_y.scaled(v), of_y.scaled(w));
        rows[index].set(of_x.dot(x) + of_y.dot(y) - rest, &[-(second + third), second, third]);
    }
}

/// The stress of Smith, de Goes and Kim (2018) is `μ (F − cof F) + (λ + μ) (J − 1) cof F`, with `J = det F`. Here it
/// is split into `μ G`, where `G = F − (1 − (J − 1) / 3) cof F`, and the rest. Each part is zero at rest, so a single
/// sweep leaves no bias, and for small strains `G` is twice their deviator.
#[inline(always)]
fn tetrahedron<S: Token, const N: usize>(
    lanes: Lanes<S>,
    spans: &[V3<S>],
    shape: &[Column],
    rows: &mut [ElementRow<S, N>],
) {
    /// Under this share of its volume an element resists three times as hard, so that it springs back at any
    /// Poisson's ratio.
    const CRUSHED: f32 = 0.4;
    let slopes = [vector(lanes, shape), vector(lanes, &shape[3..]), vector(lanes, &shape[6..])];
    let mut axes = [lanes.zeros(); 3];
    for axis in 0..3 {
        axes[axis] = combined(spans, V3([slopes[0].0[axis], slopes[1].0[axis], slopes[2].0[axis]]));
    }
    let cofactor = [axes[1].cross(axes[2]), axes[2].cross(axes[0]), axes[0].cross(axes[1])];
    let growth = axes[0].dot(cofactor[0]) - 1.0;
    let share = growth * (-1.0 / 3.0) + 1.0;
    let mut distortion = axes;
    for axis in 0..3 {
        distortion[axis] -= cofactor[axis].scaled(share);
    }
    let size =
        (distortion[0].dot(distortion[0]) + distortion[1].dot(distortion[1]) + distortion[2].dot(distortion[2])).sqrt();
    let inverse = lanes.only(size.simd_gt(lanes.splat(1e-15)), lanes.splat(1.0) / size);
    let crushing = lanes.min(growth + (1.0 - CRUSHED), lanes.splat(0.0));
    let parts = [(size * 0.5, distortion, inverse), (growth + crushing * 2.0, cofactor, lanes.splat(1.0))];
    for index in 0..2 {
        let (error, stress, scale) = parts[index];
        let a = combined(&stress, slopes[0]).scaled(scale);
        let (b, c) = (combined(&stress, slopes[1]).scaled(scale), combined(&stress, slopes[2]).scaled(scale));
        rows[index].set(error, &[-(a + b + c), a, b, c]);
    }
}

/// The matrix of three columns, times a vector.
#[inline(always)]
fn combined<S: Token>(columns: &[V3<S>], V3([x, y, z]): V3<S>) -> V3<S> {
    columns[0].scaled(x) + columns[1].scaled(y) + columns[2].scaled(z)
}
