//! Joints whose anchors are held together and whose other rows only turn, by static condensation of the point.
//!
//! Hinges, ball joints and welds are of this kind. Let `K` be the point's inverse effective mass, `A` the sum of the two
//! inverse inertias, and `C` the anchors' relative velocity from a unit angular impulse. Then
//!
//! `T = K⁻¹ C` and `S = A − Cᵀ T`.
//!
//! An angular impulse `τ` keeps the anchors together if an impulse `−T τ` at them goes with it, and the two change the
//! relative spin by `S τ`. So an orthogonal row needs only its axis `a` and `S a`, in place of 24 numbers.

use super::joints::{Mixing, Refresh};
use super::mobility::Mobility;
use super::{Jacobian, JointBlock, Motion, Row, RowColumns, Wrench};
use crate::lanes::prelude::*;

/// `S` is a difference, whose rounding is under this share of `A`. Adding that much keeps every mass from being too large.
const ROUNDING: f32 = 1e-6;

/// What a block of condensed joints has besides. Of its rows' Jacobians and effects, only the [axis](RowColumns::axis) and the
/// [turning](RowColumns::turning) are written.
#[derive(Clone, Default)]
pub struct Condensed {
    /// The rows of `T`, in 1/m.
    transfer: [[Column; 3]; 3],
}

impl Condensed {
    /// The relative spin that would be left if the anchors' relative velocity were stopped: `ω − Tᵀ v`.
    #[inline(always)]
    pub fn spin<S: Token>(&self, lanes: Lanes<S>, (linear, angular): (V3<S>, V3<S>)) -> V3<S> {
        angular - self.transposed_times(lanes, linear)
    }

    /// The wrench at the anchors of an impulse of the point, and of the rows' angular impulse.
    #[inline(always)]
    pub fn wrench<S: Token>(&self, lanes: Lanes<S>, point: V3<S>, angular: V3<S>) -> Wrench<S> {
        let [x, y, z] = &self.transfer;
        let carried = V3([lanes.v3(x).dot(angular), lanes.v3(y).dot(angular), lanes.v3(z).dot(angular)]);
        Wrench { linear: point - carried, angular }
    }

    #[inline(always)]
    fn jacobian<S: Token>(&self, lanes: Lanes<S>, arms: &[[Column; 3]; 2], axis: V3<S>) -> Jacobian<S> {
        let at_anchors = self.wrench(lanes, lanes.zeros(), axis).linear;
        let along = Jacobian::along(at_anchors, [lanes.v3(&arms[0]), lanes.v3(&arms[1])]);
        Jacobian { angular: [along.angular[0] - axis, along.angular[1] + axis], ..along }
    }

    #[inline(always)]
    fn transposed_times<S: Token>(&self, lanes: Lanes<S>, V3([x, y, z]): V3<S>) -> V3<S> {
        let rows = &self.transfer;
        lanes.v3(&rows[0]).scaled(x) + lanes.v3(&rows[1]).scaled(y) + lanes.v3(&rows[2]).scaled(z)
    }
}

impl RowColumns {
    /// The axis `a` of a row that only turns.
    #[inline(always)]
    pub fn axis<S: Token>(&self, lanes: Lanes<S>) -> V3<S> {
        lanes.v3(&self.angular[1])
    }

    /// `S a` of a condensed row, in 1/(kg m²).
    #[inline(always)]
    pub fn turning<S: Token>(&self, lanes: Lanes<S>) -> V3<S> {
        lanes.v3(&self.effect[1][1])
    }
}

impl JointBlock {
    /// What it has besides, if it is [condensed](super::Layouts::condense_joints).
    #[inline(always)]
    pub fn condensed(&self) -> Option<&Condensed> {
        if self.is_condensed { self.condensed.as_deref() } else { None }
    }

    /// Stores as much of a row as the block needs.
    #[inline(always)]
    pub fn write_row<S: Token>(&mut self, lanes: Lanes<S>, index: usize, row: Row<S>) {
        let columns = &mut self.rows[index];
        if self.is_condensed {
            lanes.store_all(&mut columns.angular[1], row.jacobian.angular[1].0);
            columns.write_terms(lanes, row);
        } else {
            columns.write(lanes, row);
        }
    }

    /// Applies an impulse of the point, and the angular impulse of a condensed block's rows.
    #[inline(always)]
    pub fn apply_condensed<S: Token>(&self, lanes: Lanes<S>, motion: &mut Motion<S>, point: V3<S>, angular: V3<S>) {
        if let Some(condensed) = self.condensed() {
            self.ends.apply(lanes, motion, &self.arms, condensed.wrench(lanes, point, angular));
        }
    }

    /// A row's Jacobian with its part at the anchors, whether the block is condensed or not.
    #[inline(always)]
    pub fn whole_jacobian<S: Token>(&self, lanes: Lanes<S>, row: usize) -> Jacobian<S> {
        match self.condensed() {
            Some(condensed) => condensed.jacobian(lanes, &self.arms, self.rows[row].axis(lanes)),
            None => self.rows[row].jacobian(lanes),
        }
    }

    /// The angular impulse that the rows of a condensed block hold.
    #[inline(always)]
    pub(super) fn held_torque<S: Token>(&self, lanes: Lanes<S>) -> V3<S> {
        let mut sum = lanes.zeros();
        for index in (0..self.rows.len()).filter(|&index| !self.rows[index].is_twin) {
            sum += self.rows[index].axis(lanes).scaled(self.impulse_with_twin(lanes, index));
        }
        sum
    }

    /// As [`compute_effective_mass`](Self::compute_effective_mass), for a condensed block.
    #[inline(always)]
    pub(super) fn condense<S: Token>(&mut self, lanes: Lanes<S>, refresh: Refresh) {
        let mut mobility = Mobility::of(lanes, self);
        let (zero, response) = (lanes.splat(0.0), self.eliminate_point(lanes, &mut mobility));
        let Some(condensed) = self.condensed.as_deref() else { return };
        let gap = condensed.transposed_times(lanes, lanes.v3(&self.separation));
        let bend = condensed.transposed_times(lanes, lanes.v3(&self.point.curvature));
        let mut mixing = Mixing { taken: lanes.zeros(), mass: zero, unsplit: zero };
        let (mut axis, mut turning) = (lanes.zeros(), lanes.zeros());
        for index in 0..self.rows.len() {
            let (earlier, [row, ..]) = self.rows.split_at_mut(index) else { break };
            if !row.is_twin {
                let given = row.axis(lanes);
                (axis, mixing.taken) = (given, V3([given.dot(gap), zero, given.dot(bend)]));
                for locked in &earlier[..index.min(self.layout.locked.into())] {
                    let overlap = locked.turning(lanes).dot(given) * lanes.load(&locked.mass);
                    axis -= locked.axis(lanes).scaled(overlap);
                    mixing.taken += locked.targets(lanes).scaled(overlap);
                }
                turning = response * axis;
                let left = axis.dot(turning);
                let least = mobility.least_left_about(given, axis);
                mixing.mass = lanes.only(left.simd_gt(least), lanes.inverse(left));
                if row.has_relative_compliance(lanes) {
                    let jacobian = condensed.jacobian(lanes, &self.arms, axis);
                    let effect = self.ends.effect(lanes, &jacobian);
                    mixing.unsplit = jacobian.dot(&self.ends.on_whole(lanes, effect));
                }
            }
            lanes.store_all(&mut row.angular[1], axis.0);
            lanes.store_all(&mut row.effect[1][1], turning.0);
            row.mix(lanes, mixing, index < self.layout.locked.into(), refresh);
        }
    }

    /// Writes the point's mass and `T`. Returns `S`.
    #[inline(always)]
    fn eliminate_point<S: Token>(&mut self, lanes: Lanes<S>, mobility: &mut Mobility<S>) -> Sym3<S> {
        let ((first, from_first), (second, from_second)) =
            (self.point_response(lanes, 0), self.point_response(lanes, 1));
        let factors = mobility.factor(first + second);
        lanes.store_all(&mut self.point.mass, factors.inverse().0);
        let halfway = factors.forward([
            from_first[0] + from_second[0],
            from_first[1] + from_second[1],
            from_first[2] + from_second[2],
        ]);
        let (transfer, stored) = (factors.backward(halfway), self.condensed.get_or_insert_default());
        for axis in 0..3 {
            lanes.store_all(&mut stored.transfer[axis], transfer[axis].0);
        }

        let inertia = self.ends.inverses(lanes, 0).1 + self.ends.inverses(lanes, 1).1;
        let mut diagonal = inertia.diagonal().scaled(lanes.splat(1.0 + ROUNDING));
        if let Some([_, stand_in]) = mobility.stand_in() {
            diagonal += stand_in;
        }
        let mut response = Sym3::new(diagonal, inertia.beside());
        for axis in 0..3 {
            response = response + Sym3::outer(halfway[axis], -factors.inverse_pivots[axis]);
        }
        response
    }
}
