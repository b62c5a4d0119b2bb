//! Sharing a load among redundant rows.
//!
//! They never quite agree, and being so stiff they would fight over their rounding with great forces that cancel. So the
//! least impulses are kept that have the same effect, unless the rows truly disagree.

use super::Direct;
use super::part::Part;
use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::{JointBlock, Layouts};

/// Redundant rows that disagree by less than this many m or rad in a substep are taken to fit.
const MISFIT: f32 = 1e-5;

impl Direct {
    /// Takes the self-stress out of the chosen parts that have loops, and adds what that does to `progress`.
    pub(super) fn relieve(&mut self, layouts: &mut Layouts, substep: f32, workers: &Workers<'_>) {
        // The least impulses with the same effect might have a contact pull.
        if !self.choose(|part| part.is_chosen && part.looped && !part.has_patches) {
            return;
        }
        // The step that gives the bodies these impulses again leaves in the rows just the part of them that does nothing.
        in_lanes!(workers.simd(), token => {
            for (own, block) in self.linear.blocks.iter_mut().zip(layouts.joints.blocks()).filter(|(own, _)| own.is_chosen) {
                for lanes in Lanes::covering(token, own.len) {
                    for (number, row) in own.rows_mut() {
                        let residual = -lanes.load(block.impulse(number)) * lanes.inverse(lanes.load(&row.factored));
                        lanes.store(&mut row.residual, lanes.only(is_rigid(lanes, block, number), residual));
                    }
                }
            }
        });
        for part in self.parts.iter().filter(|part| part.is_chosen) {
            for row in &mut self.rows[part.rows.clone()] {
                row.bias = if row.factored > 0.0 && row.rigid { -row.impulse / row.factored } else { 0.0 };
            }
        }
        self.respond(true, workers);
        in_lanes!(workers.simd(), token => {
            for (own, block) in self.linear.blocks.iter_mut().zip(layouts.joints.blocks()).filter(|(own, _)| own.is_chosen) {
                for lanes in Lanes::covering(token, own.len) {
                    let mut disagreement = lanes.splat(0.0);
                    for (number, row) in own.rows_mut() {
                        let stress = lanes.only(is_rigid(lanes, block, number), lanes.load(&row.change));
                        lanes.store(&mut row.change, stress);
                        disagreement = lanes.max(stress.abs() * lanes.inverse(lanes.load(&row.factored)), disagreement);
                    }
                    lanes.store(&mut own.measure, disagreement);
                }
            }
        });
        self.linear.report(&mut self.parts);
        let share = |part: &Part| -(2.0 - part.measure * substep / MISFIT).clamp(0.0, 1.0) * f32::from(part.is_chosen);
        for part in self.parts.iter_mut().filter(|part| part.is_chosen) {
            let rows = &mut self.rows[part.rows.clone()];
            for row in rows.iter().filter(|row| row.factored > 0.0 && row.rigid) {
                part.measure = part.measure.max(((row.target - row.impulse).abs() / row.factored) as f32);
            }
            for row in rows.iter_mut().filter(|row| row.factored > 0.0 && row.rigid) {
                row.impulse = row.clamped(row.impulse + (row.target - row.impulse) * f64::from(share(part)));
            }
        }
        self.linear.choose(&self.parts, share);
        self.write_impulses(layouts, workers);
        // Compliant rows do not have quite the same effect, so the difference is taken back from the bodies.
        self.keep_changes(share);
    }
}

/// Where a row is no spring or damper.
#[inline(always)]
fn is_rigid<S: Token>(lanes: Lanes<S>, block: &JointBlock, number: usize) -> Mask<S> {
    let zero = lanes.splat(0.0);
    match block.single(number) {
        Some(single) => lanes.load(&single.coefficients[2]).simd_eq(zero),
        None => zero.simd_eq(zero),
    }
}
