//! One linear step with the factor as it is, which takes a given speed out of each row of the chosen parts.

use super::Direct;
use super::part::Part;
use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::{Layouts, SolverBodies, Twist};

impl Direct {
    /// Chooses the parts whose `measure` is over `least` once the joints have reported theirs, and says whether there is any.
    pub(super) fn choose_over(&mut self, least: f32) -> bool {
        self.linear.report(&mut self.parts);
        self.choose(|part| part.measure > least)
    }

    /// Chooses parts, and says whether there is any.
    pub(super) fn choose(&mut self, is_chosen: impl Fn(&Part) -> bool) -> bool {
        self.parts.iter_mut().for_each(|part| (part.is_chosen, part.measure) = (is_chosen(part), 0.0));
        let any = self.parts.iter().any(|part| part.is_chosen);
        if any {
            self.linear.choose(&self.parts, |part| f32::from(part.is_chosen));
        }
        any
    }

    /// Takes out the linear rows' `residual` and the bounded rows' `bias`, and leaves the change of the velocities in
    /// `changes`. If the rows `follow`, the former get their `change`, and the latter their `target`.
    pub(super) fn respond(&mut self, follow: bool, workers: &Workers<'_>) {
        in_lanes!(workers.simd(), token => {
            for block in self.linear.in_use().iter_mut().filter(|block| block.is_chosen) {
                for lanes in Lanes::covering(token, block.len) {
                    let is_chosen = lanes.load(&block.measure).simd_gt(lanes.splat(0.0));
                    for (_, row) in block.rows_mut() {
                        let residual = lanes.only(is_chosen, lanes.load(&row.residual));
                        lanes.store(&mut row.residual, residual);
                    }
                }
            }
            self.linear.push(token, &mut self.changes);
            for part in self.parts.iter().filter(|part| part.is_chosen) {
                let constraints = &self.constraints[part.constraints.clone()];
                for constraint in constraints {
                    let rows = &self.rows[constraint.rows.clone()];
                    if rows.iter().any(|row| row.bias != 0.0) {
                        constraint.push(token, rows, &mut self.changes, |row| -row.factored * row.bias);
                    }
                }
                self.factor.solve(token, &self.pattern, part.places.clone(), &mut self.changes);
                for constraint in constraints.iter().filter(|_| follow) {
                    let rows = &mut self.rows[constraint.rows.clone()];
                    rows.iter_mut().for_each(|row| row.target = row.impulse - row.factored * row.bias);
                    if rows.iter().any(|row| row.factored > 0.0) {
                        constraint.follow(token, rows, &self.changes);
                    }
                }
            }
            if follow {
                self.linear.follow(token, &self.changes);
            }
        });
    }

    /// Moves a share of the chosen parts' `changes` to `progress`, and drops the rest.
    pub(super) fn keep_changes(&mut self, share: impl Fn(&Part) -> f32) {
        for part in self.parts.iter().filter(|part| part.is_chosen) {
            let (share, places) = (f64::from(share(part)), part.places.clone());
            for (sum, change) in self.progress[places.clone()].iter_mut().zip(&mut self.changes[places]) {
                sum.0.iter_mut().zip(std::mem::take(change).0).for_each(|(sum, change)| *sum += change * share);
            }
        }
    }

    /// Moves `progress` to some twists, which are by slot.
    pub(super) fn pay_out(&mut self, twists: &mut [Twist], mass: &[[Quad; 3]], workers: &Workers<'_>) {
        self.recoil();
        in_lanes!(workers.simd(), _token => {
            for (progress, &slot) in self.progress.iter_mut().zip(&self.pattern.slots) {
                std::mem::take(progress).add_to(&mut twists[slot as usize], &mass[slot as usize]);
            }
        });
    }

    /// Moves `progress` to the velocities.
    pub(super) fn accelerate(&mut self, SolverBodies { velocity, mass, .. }: &mut SolverBodies, workers: &Workers<'_>) {
        self.pay_out(velocity, mass, workers);
    }

    /// Stores the chosen parts' impulses. Each linear row's gains its `change` times its joint's `measure`.
    pub(super) fn write_impulses(&mut self, Layouts { joints, patches, .. }: &mut Layouts, workers: &Workers<'_>) {
        in_lanes!(workers.simd(), token => {
            for (own, block) in self.linear.blocks.iter_mut().zip(joints.blocks_mut()).filter(|(own, _)| own.is_chosen) {
                for lanes in Lanes::covering(token, own.len) {
                    own.add_changes(lanes, block, lanes.load(&own.measure));
                }
            }
        });
        let chosen = self.parts.iter().filter(|part| part.is_chosen);
        for constraint in chosen.flat_map(|part| &self.constraints[part.constraints.clone()]) {
            let rows = &self.rows[constraint.rows.clone()];
            if constraint.is_patch {
                constraint.write_patch_impulses(&mut patches.blocks_mut()[constraint.block], rows);
                continue;
            }
            let block = &mut joints.blocks_mut()[constraint.block];
            rows.iter().for_each(|row| block.impulse_mut(row.number.into()).0[constraint.lane] = row.impulse as f32);
        }
    }
}
