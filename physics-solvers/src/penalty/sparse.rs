//! The forces of joints over any number of bodies. The formulas are those of [`of_joint`](super::forces::of_joint).

use super::forces::{DAMPING, Springs, VISCOSITY};
use crate::blocks::joint::MAX_PULL_SPEED;
use crate::blocks::{Coefficients, SparseBlock, SparseRow, Twist};

/// Sets each row's impulse over a substep, from its error and these velocities.
pub fn find_forces(blocks: &mut [SparseBlock], velocity: &[Twist], springs: Springs) {
    for block in blocks {
        for index in 0..block.rows.len() {
            let (speed, row) = (block.rate(index, velocity), &mut block.rows[index]);
            row.impulse = row.bounded(-resistance(row, speed - row.speed, springs) * springs.substep, springs.substep);
        }
    }
}

fn resistance(row: &SparseRow, speed: f32, Springs { rate, substep, .. }: Springs) -> f32 {
    let Coefficients { stiffness, damping, compliance } = row.coefficients;
    if compliance > 0.0 {
        (stiffness * row.error + damping * speed) / compliance
    } else if damping > 0.0 {
        row.mass * (speed + row.error * stiffness / damping) * (VISCOSITY / substep)
    } else if row.is_slack() {
        0.0
    } else {
        row.mass * rate * ((row.error * rate).clamp(-MAX_PULL_SPEED, MAX_PULL_SPEED) + 2.0 * DAMPING * speed)
    }
}
