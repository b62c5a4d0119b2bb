//! Contact geometry that follows the bodies.
//!
//! A solve holds a patch's rows fixed. Were they those of the start of the step, every force would lag its body, and a
//! lagging restoring force feeds a swing. So they are moved ahead to the middle of the step, which is the midpoint rule,
//! and afterwards to its end, which keeps a recycled patch true.
//!
//! The normal `n` turns with the body that has a face there, by `θₙ`. A contact point stays where its surface looks along
//! the normal. So on a body that turns by `θ`, whose radii of curvature are `R`, its arm `r` changes by
//!
//! `Δr = θ × r ± R (θₙ − θ) × n`.
//!
//! On a face it goes where the other body's point goes.

use super::{Motion, PatchBlock};
use crate::lanes::prelude::*;

/// The geometry of a block of patches as it is stored.
#[derive(Clone, Default)]
pub struct Geometry {
    /// The share of the step by which a patch's rows are moved ahead, or [`FIXED`](Self::FIXED).
    pub leads: Column,
    pub curvature_radii: [Column; 4],
    /// The two arms, the normal and the tangent.
    pub vectors: [[Column; 3]; 4],
}

impl Geometry {
    /// Marks a patch that does not follow its bodies.
    pub const FIXED: f32 = -1.0;

    /// The vectors, after the bodies have been moved by `by`.
    #[inline(always)]
    pub fn moved<S: Token>(&self, lanes: Lanes<S>, by: Motion<S>) -> [V3<S>; 4] {
        let (zero, radii) = (lanes.splat(0.0), lanes.load_all(&self.curvature_radii));
        let (normal, tangent) = (lanes.v3(&self.vectors[2]), lanes.v3(&self.vectors[3]));
        let (arms, bitangent) = ([lanes.v3(&self.vectors[0]), lanes.v3(&self.vectors[1])], normal.cross(tangent));
        let is_face = [radii[0].simd_lt(zero), radii[2].simd_lt(zero)];
        let turn = by.angular[0].or(is_face[0], by.angular[1].or(is_face[1], lanes.zeros()));
        let mut own = [lanes.zeros(); 2];
        for side in 0..2 {
            let tilt = if side == 0 { turn - by.angular[0] } else { by.angular[1] - turn };
            let roll = tangent.scaled(tilt.dot(bitangent) * radii[2 * side])
                - bitangent.scaled(tilt.dot(tangent) * radii[2 * side + 1]);
            own[side] = by.angular[side].cross(arms[side]) + roll;
        }
        let between = by.linear[1] - by.linear[0];
        // The gap changes too, so a point on a face keeps the height that the face gives it.
        let on_face = [by.angular[0].cross(arms[0]), by.angular[1].cross(arms[1])];
        let slips = [own[1] + between - on_face[0], own[0] - between - on_face[1]];
        let mut moved = [lanes.zeros(); 4];
        for side in 0..2 {
            let carried = on_face[side] + slips[side] - normal.scaled(slips[side].dot(normal));
            moved[side] = arms[side] + carried.or(is_face[side], own[side]);
        }
        // Cayley's rotation by `turn` keeps the axes square, and of unit length.
        let half = turn.scaled(lanes.splat(0.5));
        let scale = lanes.splat(2.0) / (half.dot(half) + 1.0);
        for (place, axis) in [(2, normal), (3, tangent)] {
            let across = half.cross(axis);
            moved[place] = axis + (across + half.cross(across)).scaled(scale);
        }
        let follows = lanes.load(&self.leads).simd_ge(zero);
        [
            moved[0].or(follows, arms[0]),
            moved[1].or(follows, arms[1]),
            moved[2].or(follows, normal),
            moved[3].or(follows, tangent),
        ]
    }
}

impl PatchBlock {
    /// Brings the stored geometry to the end of a step in which the bodies `moved`. Returns how far the points' curved
    /// paths are from the straight ones that the rows took, in m.
    ///
    /// That is the sagitta of their arcs: `|θ| |Δr| / 8` for a turn, and `s² / 8R` for a slide `s` around a curve.
    #[inline(always)]
    pub(super) fn finish_following<S: Token>(&mut self, lanes: Lanes<S>, moved: Motion<S>) -> Wide<S> {
        let (zero, geometry) = (lanes.splat(0.0), &mut self.geometry);
        let (after, radii) = (geometry.moved(lanes, moved), lanes.load_all(&geometry.curvature_radii));
        let mut changes = after;
        for index in 0..4 {
            changes[index] -= lanes.v3(&geometry.vectors[index]);
            lanes.store_all(&mut geometry.vectors[index], after[index].0);
        }
        let is_face = [radii[0].simd_lt(zero), radii[2].simd_lt(zero)];
        let slide = (moved.linear[1] + changes[1]) - (moved.linear[0] + changes[0]);
        let (slides, mut bend) = ([slide.dot(after[3]), slide.dot(after[2].cross(after[3]))], zero);
        for index in 0..2 {
            bend += changes[2].or(is_face[index], moved.angular[index]).norm() * changes[index].norm();
            let around = slides[index] * slides[index] * lanes.inverse(radii[index] + radii[2 + index]);
            bend += lanes.only(!(is_face[0] | is_face[1]), around);
        }
        lanes.only(lanes.load(&geometry.leads).simd_ge(zero), bend * 0.125)
    }

    /// Notes the stored geometry, and moves the rows ahead at the bodies' velocities.
    #[inline(always)]
    pub(super) fn lead<S: Token>(&mut self, lanes: Lanes<S>, velocity: Motion<S>, step: f32) {
        for (kept, own) in
            self.geometry.vectors.iter_mut().zip([&self.arms[0], &self.arms[1], &self.normal, &self.tangent])
        {
            lanes.store_all(kept, lanes.load_all(own));
        }
        let [first, second, normal, tangent] =
            self.geometry.moved(lanes, Motion::zero(lanes).plus(velocity, lanes.load(&self.geometry.leads) * step));
        lanes.store_all(&mut self.arms[0], first.0);
        lanes.store_all(&mut self.arms[1], second.0);
        lanes.store_all(&mut self.normal, normal.0);
        lanes.store_all(&mut self.tangent, tangent.0);
    }

    /// Moves each patch's centre, where its friction acts, to the centre of the pressure that it last held. The lever
    /// against twisting becomes that pressure's radius of gyration.
    #[inline(always)]
    pub(super) fn centre_on_pressure<S: Token>(&mut self, lanes: Lanes<S>) {
        /// The pressure is a step old, so this share of the lever that the touching points give is kept.
        const LEAST_LEVER: f32 = 0.25;
        let (zero, V3([load, along, across])) = (lanes.splat(0.0), self.pressure(lanes));
        let (per_load, mut spread) = (lanes.inverse(load), zero);
        let centre = [along * per_load, across * per_load];
        for point in &mut self.points[..self.points_used.min(4)] {
            let [u, v] = [lanes.load(&point.place[0]) - centre[0], lanes.load(&point.place[1]) - centre[1]];
            lanes.store_all(&mut point.place, [u, v]);
            spread += (u * u + v * v) * lanes.load(&point.impulse);
        }
        let radius = lanes.load(&self.radius);
        lanes.store(
            &mut self.radius,
            load.simd_gt(zero).select(lanes.max((spread * per_load).sqrt(), radius * LEAST_LEVER), radius),
        );
        let axes = self.axes(lanes);
        let offset = axes.tangent.scaled(centre[0]) + axes.bitangent.scaled(centre[1]);
        for arm in &mut self.arms {
            let moved = lanes.v3(arm) + offset;
            lanes.store_all(arm, moved.0);
        }
    }
}
