//! Nesterov's momentum: after a projection has taken a constraint's impulses from `y` to `z`, they go on to
//! `z + carry · (z − z′)`, where `z′` is the result of the round before.
//!
//! A constraint restarts, and carries nothing, when its step `z − y` opposes that momentum. The test is made for
//! each constraint alone, so that islands stay independent.

use crate::blocks::prelude::*;
use crate::blocks::{JointBlock, Layouts, PatchBlock};

/// The impulses `z′`, by block. The first round carries nothing, so what an earlier batch left here has no effect.
#[derive(Default)]
pub struct Earlier {
    pub patches: Vec<PatchImpulses>,
    pub joints: Vec<JointImpulses>,
}

#[derive(Default)]
pub struct PatchImpulses {
    points: [Column; 4],
    friction: [Column; 3],
}

#[derive(Default)]
pub struct JointImpulses {
    point: [Column; 3],
    rows: Vec<Column>,
}

impl Earlier {
    /// Makes room for every row of a batch.
    pub fn fit(&mut self, Layouts { patches, joints, .. }: &Layouts) {
        patches.fit(&mut self.patches);
        joints.fit(&mut self.joints);
        for (earlier, block) in self.joints.iter_mut().zip(joints.blocks()) {
            earlier.rows.resize(block.rows.len(), Column::default());
        }
    }
}

/// The impulses by which a register of patches decides on a restart: those of its points.
#[inline(always)]
pub fn of_patch<S: Token>(lanes: Lanes<S>, block: &PatchBlock) -> [Wide<S>; 4] {
    let mut impulses = [lanes.splat(0.0); 4];
    for (impulse, point) in impulses.iter_mut().zip(block.points()) {
        *impulse = lanes.load(&point.impulse);
    }
    impulses
}

/// The impulses by which a register of joints decides on a restart: those of the point, and of the first single row.
#[inline(always)]
pub fn of_joint<S: Token>(lanes: Lanes<S>, block: &JointBlock) -> [Wide<S>; 4] {
    let point = if block.layout.point { lanes.v3(&block.point.impulse) } else { lanes.zeros() };
    match block.rows.first() {
        Some(row) => point.and(lanes.load(&row.impulse)),
        None => point.and(lanes.splat(0.0)),
    }
}

#[inline(always)]
pub fn carry_patch<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    earlier: &mut PatchImpulses,
    start: [Wide<S>; 4],
    carry: f32,
) {
    let PatchImpulses { points, friction } = earlier;
    let mut agreement = lanes.splat(0.0);
    for ((point, earlier), start) in block.points[..block.points_used.min(4)].iter().zip(&*points).zip(start) {
        agreement += agrees(lanes, &point.impulse, earlier, start);
    }
    let keeps = agreement.simd_gt(lanes.splat(0.0));
    for (point, earlier) in block.points[..block.points_used.min(4)].iter_mut().zip(points) {
        go_on(lanes, &mut point.impulse, earlier, keeps, carry);
    }
    for (impulse, earlier) in block.friction_impulse.iter_mut().zip(friction) {
        go_on(lanes, impulse, earlier, keeps, carry);
    }
}

#[inline(always)]
pub fn carry_joint<S: Token>(
    lanes: Lanes<S>,
    block: &mut JointBlock,
    earlier: &mut JointImpulses,
    start: [Wide<S>; 4],
    carry: f32,
) {
    let (axes, mut agreement) = (if block.layout.point { 3 } else { 0 }, lanes.splat(0.0));
    for axis in 0..axes {
        agreement += agrees(lanes, &block.point.impulse[axis], &earlier.point[axis], start[axis]);
    }
    if let Some(row) = block.rows.first() {
        agreement += agrees(lanes, &row.impulse, &earlier.rows[0], start[3]);
    }
    let keeps = agreement.simd_gt(lanes.splat(0.0));
    for axis in 0..axes {
        go_on(lanes, &mut block.point.impulse[axis], &mut earlier.point[axis], keeps, carry);
    }
    for (row, earlier) in block.rows.iter_mut().zip(&mut earlier.rows) {
        go_on(lanes, &mut row.impulse, earlier, keeps, carry);
    }
}

#[inline(always)]
fn agrees<S: Token>(lanes: Lanes<S>, impulse: &Column, earlier: &Column, start: Wide<S>) -> Wide<S> {
    let now = lanes.load(impulse);
    (now - start) * (now - lanes.load(earlier))
}

#[inline(always)]
fn go_on<S: Token>(lanes: Lanes<S>, impulse: &mut Column, earlier: &mut Column, keeps: Mask<S>, carry: f32) {
    let now = lanes.load(impulse);
    if carry > 0.0 {
        lanes.store(impulse, keeps.select(now + (now - lanes.load(earlier)) * carry, now));
    }
    lanes.store(earlier, now);
}
