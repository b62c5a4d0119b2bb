//! The projection of joints over any number of bodies. The formulas are those of [`joint`](super::joint).

use physics_constraints::batch::{Layouts, SparseBlock, SparseRow, Twist};
use physics_core::internal::Coefficients;

use super::SweepSoftness;
use super::joint::MAX_PULL_SPEED;

/// The most sweeps that any block gets, where the solver's own number is `usual`.
pub fn rounds(blocks: &[SparseBlock], usual: u32) -> u32 {
    blocks.iter().map(|block| sweeps_of(block, usual)).max().unwrap_or(0)
}

fn sweeps_of(block: &SparseBlock, usual: u32) -> u32 {
    if block.iterations == 0 { usual } else { block.iterations.into() }
}

fn in_round(blocks: &mut [SparseBlock], round: u32, usual: u32) -> impl Iterator<Item = &mut SparseBlock> {
    blocks.iter_mut().filter(move |block| round < sweeps_of(block, usual))
}

/// Applies `share` of the held impulses, and adds `counted` of them to the step's totals.
pub fn warm_start(Layouts { bodies, sparse, .. }: &mut Layouts, share: f32, counted: f32) {
    for block in sparse.iter_mut() {
        (0..block.rows.len()).for_each(|index| block.apply(index, block.rows[index].impulse * share));
        block.hand_over(&mut bodies.velocity);
        block.count(counted);
    }
}

/// Adds the held impulses to the step's totals.
pub fn count(blocks: &mut [SparseBlock]) {
    blocks.iter_mut().for_each(|block| block.count(1.0));
}

/// One sweep over the velocities. Each block reads `old`, or else what the blocks before it have left.
pub fn sweep(
    blocks: &mut [SparseBlock],
    velocity: &mut [Twist],
    old: Option<&[Twist]>,
    softness: SweepSoftness,
    [round, usual]: [u32; 2],
) {
    for block in in_round(blocks, round, usual) {
        project(block, old.unwrap_or(velocity), softness.substep, |block, row| terms(&block.rows[row], softness));
        block.hand_over(velocity);
    }
}

/// One sweep over the `corrections` to poses that were reached at `velocity`.
pub fn correct(
    blocks: &mut [SparseBlock],
    velocity: &[Twist],
    corrections: &mut [Twist],
    substep: f32,
    [round, usual]: [u32; 2],
) {
    for block in in_round(blocks, round, usual) {
        project(block, corrections, substep, |block, index| {
            let row = &block.rows[index];
            let (Coefficients { stiffness, damping, compliance }, speed) =
                (row.coefficients, block.rate(index, velocity) - row.speed);
            let weight = inverse(stiffness * substep + damping);
            let error = (stiffness * row.error + damping * speed) * weight;
            let scale = (compliance * row.mass * weight / substep + 1.0).recip();
            let eased = error.max(speed - MAX_PULL_SPEED).min(speed + MAX_PULL_SPEED);
            Some((if row.is_rigid() && !row.is_slack() { eased } else { error }, scale))
        });
        block.hand_over(corrections);
    }
}

/// One sweep over the `pushes` that take `share` of each rigid row's error out. No impulse is kept.
pub fn push(blocks: &mut [SparseBlock], pushes: &mut [Twist], share: f32) {
    for block in blocks {
        for index in 0..block.rows.len() {
            let row = block.rows[index];
            let push = -row.mass * (block.rate_so_far(index, pushes) + row.error * share);
            if row.is_rigid() && !row.is_slack() && push * row.bounds[usize::from(push > 0.0)] > 0.0 {
                block.apply(index, push);
            }
        }
        block.hand_over(pushes);
    }
}

/// `terms` gives a row's bias and scale, unless it takes no part.
fn project(
    block: &mut SparseBlock,
    twists: &[Twist],
    substep: f32,
    terms: impl Fn(&SparseBlock, usize) -> Option<(f32, f32)>,
) {
    for index in 0..block.rows.len() {
        let (Some((bias, scale)), row) = (terms(block, index), block.rows[index]) else { continue };
        let after = row.bounded(scale * (row.impulse - row.mass * (block.rate_so_far(index, twists) + bias)), substep);
        block.rows[index].impulse = after;
        block.apply(index, after - row.impulse);
    }
}

fn terms(row: &SparseRow, softness: SweepSoftness) -> Option<(f32, f32)> {
    let Coefficients { stiffness, damping, compliance } = row.coefficients;
    let (bias, scale) = if row.is_rigid() && row.is_slack() {
        (row.error / softness.substep, 1.0)
    } else if row.is_rigid() {
        ((row.error * softness.bias_rate).clamp(-MAX_PULL_SPEED, MAX_PULL_SPEED), softness.mass_scale)
    } else if softness.springs || stiffness + compliance == 0.0 {
        let resolved = ((stiffness / (compliance * row.mass)).sqrt() * 4.0 * softness.substep).min(1.0);
        let weight = inverse(stiffness * resolved * softness.substep + damping);
        (stiffness * row.error * weight, (compliance * row.mass * weight / softness.substep + 1.0).recip())
    } else {
        return None;
    };
    Some((bias + row.curvature * softness.lead - row.speed, scale))
}

fn inverse(value: f32) -> f32 {
    if value > 1e-30 { value.recip() } else { 0.0 }
}
