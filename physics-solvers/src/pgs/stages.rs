//! The projections of patches and joints, taken in stages.
//!
//! A projection is one long chain, in which each instruction waits for the last. Here each stage of it is taken for all the
//! registers of a block in turn, so that the processor works on one while another waits. The bits are those of
//! [`contact::project`] and [`joint::project`].

use crate::blocks::prelude::*;
use crate::blocks::{Exclusive, JointBlock, Largest, PatchBlock, SweepSoftness, Wrench, contact, joint, with_next};

/// What a sweep does besides projecting.
#[derive(Clone, Copy, Default)]
pub struct Duties<'a> {
    /// The bodies' travel, if it is to measure the gaps first.
    pub shift: Option<Shared<'a, 2>>,
    /// If it is to count the impulses, this is told by how much they changed a normal velocity.
    pub residual: Option<&'a Largest>,
}

#[inline(always)]
pub fn sweep_patches<S: Token>(
    token: S,
    blocks: &mut [PatchBlock],
    velocity: Exclusive<'_, 2>,
    softness: SweepSoftness,
    duties: Duties<'_>,
) {
    // Each holds the rows' speeds, and then the change of their impulses.
    let [mut normal, mut tangential] = [[Column::default(); 3]; 2];
    let (mut loads, mut most) = (Column::default(), Lanes::first_of(token).splat(0.0));
    let bytes = |block: &PatchBlock| if softness.friction { block.swept_bytes() } else { block.normal_bytes() };
    for (block, next) in with_next(blocks, bytes) {
        let len = block.len();
        next.fetch_part(0, 3);
        for lanes in Lanes::covering(token, len) {
            if let Some(shift) = duties.shift {
                contact::measure(lanes, block, shift);
            }
            let (axes, relative) = (block.axes(lanes), block.relative(lanes, velocity));
            lanes.store_all(&mut normal, block.normal_speeds(lanes, &axes, relative).0);
            if softness.friction {
                lanes.store_all(&mut tangential, contact::sliding(lanes, block, &axes, relative).0);
            }
        }
        next.fetch_part(1, 3);
        for lanes in Lanes::covering(token, len) {
            let mut speeds = lanes.v3(&normal);
            let (change, load) = contact::solve_normal(lanes, block, &mut speeds, softness);
            if duties.residual.is_some() {
                most = lanes.max((speeds.0[0] - lanes.load(&normal[0])).abs(), most);
            }
            lanes.store_split(&mut normal, &mut loads, change.and(load));
        }
        for lanes in Lanes::covering(token, if softness.friction { len } else { 0 }) {
            let (sliding, load) =
                (lanes.v3(&tangential) + block.sliding_from(lanes, lanes.v3(&normal)), lanes.load(&loads));
            let (change, _) = contact::resist_sliding(lanes, block, sliding, load);
            lanes.store_all(&mut tangential, change.0);
            if duties.residual.is_some() {
                block.count(lanes, load, 1.0);
            }
        }
        next.fetch_part(2, 3);
        for lanes in Lanes::covering(token, len) {
            let axes = block.axes(lanes);
            let mut wrench = axes.normal_wrench(lanes.v3(&normal));
            if softness.friction {
                wrench = wrench + axes.friction_wrench(lanes.v3(&tangential), lanes.load(&block.radius));
            }
            block.ends.push(lanes, velocity, &block.arms, wrench);
        }
        for lanes in Lanes::covering(token, if softness.friction && block.rich { len } else { 0 }) {
            let mut motion = block.ends.read(lanes, velocity);
            contact::solve_rolling(lanes, block, &block.axes(lanes), &mut motion, lanes.load(&loads));
            block.ends.write(lanes, velocity, motion);
        }
    }
    duties.residual.into_iter().for_each(|residual| residual.note(most.as_slice()));
}

/// Projects a block of joints, and returns by how much that changed a row's speed. `room` is for its own use.
#[inline(always)]
pub fn project_joints<S: Token>(
    token: S,
    block: &mut JointBlock,
    velocity: Exclusive<'_, 2>,
    softness: SweepSoftness,
    [linear, angular]: &mut [[Column; 3]; 2],
) -> Wide<S> {
    let (len, mut most) = (block.len(), Lanes::first_of(token).splat(0.0));
    if block.condensed().is_none() {
        for lanes in Lanes::covering(token, len) {
            let mut motion = block.ends.read(lanes, velocity);
            most = lanes.max(joint::project_whole_rows(lanes, block, &mut motion, softness), most);
            block.ends.write(lanes, velocity, motion);
        }
        return most;
    }
    for lanes in Lanes::covering(token, len) {
        let relative = block.ends.read(lanes, velocity).relative(lanes, &block.arms);
        lanes.store_all(linear, relative.0.0);
        lanes.store_all(angular, relative.1.0);
    }
    for lanes in Lanes::covering(token, len) {
        let (wrench, residual) = joint::solve_condensed(lanes, block, (lanes.v3(linear), lanes.v3(angular)), softness);
        lanes.store_all(linear, wrench.linear.0);
        lanes.store_all(angular, wrench.angular.0);
        most = lanes.max(residual, most);
    }
    for lanes in Lanes::covering(token, len) {
        block.ends.push(lanes, velocity, &block.arms, Wrench { linear: lanes.v3(linear), angular: lanes.v3(angular) });
    }
    most
}
