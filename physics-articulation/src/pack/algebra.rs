//! Frames and spatial vectors in lanes.

use physics_core::internal::lanes::prelude::*;
use physics_core::{Rotation, Vector};

/// Where a node is.
#[derive(Clone, Copy)]
pub(super) struct Placement<S: Token> {
    pub rotation: Quat<S>,
    pub axes: [V3<S>; 3],
    pub origin: V3<S>,
    /// From its parent's origin. The dynamics use only these, so they are as exact anywhere as at the world's origin.
    pub offset: V3<S>,
    /// Of its dof.
    pub axis: V3<S>,
}

/// A motion, an acceleration or a wrench.
#[derive(Clone, Copy)]
pub(super) struct Spatial<S: Token> {
    pub angular: V3<S>,
    pub linear: V3<S>,
}

/// A body's mass, the arm from its node to its centre, and its inertia about that centre, in the world's axes.
#[derive(Clone, Copy)]
pub(super) struct Rigid<S: Token> {
    pub mass: Wide<S>,
    pub centre: V3<S>,
    pub inertia: Sym3<S>,
}

impl<S: Token> Placement<S> {
    #[inline(always)]
    pub fn identity(lanes: Lanes<S>) -> Self {
        let (rotation, zero) = (quat(lanes, &Rotation::identity()), lanes.zeros());
        Self { rotation, axes: rotation.axes(), origin: zero, offset: zero, axis: zero }
    }

    /// A vector of its frame, in the world's axes.
    #[inline(always)]
    pub fn turn(&self, local: &Vector) -> V3<S> {
        times(self.axes[0], local.x) + times(self.axes[1], local.y) + times(self.axes[2], local.z)
    }
}

impl<S: Token> Spatial<S> {
    #[inline(always)]
    pub fn zero(lanes: Lanes<S>) -> Self {
        Self { angular: lanes.zeros(), linear: lanes.zeros() }
    }

    /// Of a motion: the velocity at the end of an arm.
    #[inline(always)]
    pub fn at(&self, arm: V3<S>) -> V3<S> {
        self.linear + self.angular.cross(arm)
    }

    /// The part that a dof works on.
    #[inline(always)]
    pub fn part(&self, turns: bool) -> V3<S> {
        if turns { self.angular } else { self.linear }
    }
}

#[inline(always)]
pub(super) fn vector<S: Token>(lanes: Lanes<S>, value: &Vector) -> V3<S> {
    V3([lanes.splat(value.x), lanes.splat(value.y), lanes.splat(value.z)])
}

#[inline(always)]
pub(super) fn quat<S: Token>(lanes: Lanes<S>, value: &Rotation) -> Quat<S> {
    Quat { xyz: vector(lanes, &value.imag()), w: lanes.splat(value.w) }
}

#[inline(always)]
pub(super) fn times<S: Token>(V3([x, y, z]): V3<S>, factor: f32) -> V3<S> {
    V3([x * factor, y * factor, z * factor])
}

/// The first three of a list.
#[inline(always)]
pub(super) fn triple<S: Token>(list: &[Wide<S>]) -> V3<S> {
    V3([list[0], list[1], list[2]])
}

/// The quaternion at the front of some positions, which has `w` first.
#[inline(always)]
pub(super) fn quaternion<S: Token>(positions: &[Wide<S>]) -> Quat<S> {
    Quat { xyz: triple(&positions[1..]), w: positions[0] }
}

/// The sum of three axes, each times its part.
#[inline(always)]
pub(super) fn along<S: Token>(axes: &[V3<S>; 3], parts: V3<S>) -> V3<S> {
    axes[0].scaled(parts.0[0]) + axes[1].scaled(parts.0[1]) + axes[2].scaled(parts.0[2])
}

/// A vector's parts along three axes.
#[inline(always)]
pub(super) fn onto<S: Token>(axes: &[V3<S>; 3], vector: V3<S>) -> V3<S> {
    V3([axes[0].dot(vector), axes[1].dot(vector), axes[2].dot(vector)])
}

/// A unit vector and two more, all at right angles (Duff et al. 2017).
#[inline(always)]
pub(super) fn basis<S: Token>(lanes: Lanes<S>, normal: V3<S>) -> [V3<S>; 3] {
    let V3([x, y, z]) = normal;
    let sign = z.simd_ge(lanes.splat(0.0)).select(lanes.splat(1.0), lanes.splat(-1.0));
    let a = lanes.splat(-1.0) / (sign + z);
    let b = x * y * a;
    [normal, V3([sign * x * x * a + 1.0, sign * b, -(sign * x)]), V3([b, sign + y * y * a, -y])]
}

#[inline(always)]
pub(super) fn trace<S: Token>(Sym3([xx, yy, zz, ..]): Sym3<S>) -> Wide<S> {
    xx + yy + zz
}

/// The inverse of a semidefinite matrix with `extra` added to its diagonal.
#[inline(always)]
pub(super) fn invert<S: Token>(lanes: Lanes<S>, matrix: Sym3<S>, extra: Wide<S>) -> Sym3<S> {
    // At unit size, the determinant neither overflows nor vanishes.
    let scale = lanes.inverse(trace(matrix) + extra);
    let Sym3([xx, yy, zz, xy, xz, yz]) = Sym3::new(matrix.diagonal() + V3([extra; 3]), matrix.beside()).scaled(scale);
    let adjugate = [
        yy * zz - yz * yz,
        xx * zz - xz * xz,
        xx * yy - xy * xy,
        xz * yz - xy * zz,
        xy * yz - xz * yy,
        xy * xz - xx * yz,
    ];
    Sym3(adjugate).scaled(scale * lanes.inverse(xx * adjugate[0] + xy * adjugate[3] + xz * adjugate[4]))
}

/// One lane of a vector.
#[inline(always)]
pub(super) fn lane_of<S: Token>(V3([x, y, z]): &V3<S>, lane: usize) -> [f32; 3] {
    [x.as_slice()[lane], y.as_slice()[lane], z.as_slice()[lane]]
}

#[inline(always)]
pub(super) fn set_lane<S: Token>(vector: &mut V3<S>, lane: usize, value: [f32; 3]) {
    for part in 0..3 {
        vector.0[part].as_mut_slice()[lane] = value[part];
    }
}
