//! All the joints and contacts of an island as one block of the Gauss-Seidel sweep, solved exactly in `f64`.
//!
//! Iteration carries a force one joint further in each sweep, and slower still from a heavy body through a light
//! one. Here every row is given a slight compliance `γ`, and the bodies' change of velocity is solved for:
//!
//! `(M + Jᵀ γ⁻¹ J) Δv = −Jᵀ γ⁻¹ r` and `Δλ = −γ⁻¹ (r + J Δv)`, where `r` is each row's residual.
//!
//! That matrix has a block for each body, whatever its joints. So redundant rows cost nothing, and the work for a chain,
//! a tree or a hub is in proportion to its size. Contacts, limits and motors take part while their force is within its
//! bounds, which `newton` settles. Custom joints stay iterative, and take turns with this solve.

mod analysis;
mod body;
mod contact;
mod correction;
mod factor;
mod friction;
mod line;
mod newton;
mod part;
mod pattern;
mod rows;
mod six;

use crate::blocks::prelude::*;
use crate::blocks::{Islands, JointBlock, Layouts, SweepSoftness, Twist, lane_of};
use crate::{Vector, Workers};
use body::Body;
use factor::{Factor, Matrix};
use part::Part;
use pattern::Pattern;
use rows::{Constraint, Row, Terms};
use six::Six;

/// The `h² k / m` of a taut link that counts as one tolerance. From 2 it is damped, which takes energy from a whip.
const TOLERATED_STIFFNESS: f32 = 6.0;
/// Redundant rows that disagree by less than this many m or rad in a substep are taken to fit.
const MISFIT: f64 = 1e-5;

/// The storage of the direct solve.
#[derive(Default)]
pub struct Direct {
    pattern: Pattern,
    /// The masses and the linear rows, which stay the same through a solve.
    linear: Matrix,
    factor: Factor,
    line: line::Line,
    parts: Vec<Part>,
    /// Each constraint's first place, and its number: the joints come first, and then the patches.
    order: Vec<[u32; 2]>,
    /// The groups of bodies that joints alone connect, with all that is immovable as one.
    forest: Islands,
    /// By slot: whether a joint at the body closes a loop.
    closes_loop: Vec<bool>,
    slots: Vec<u32>,
    constraints: Vec<Constraint>,
    /// Those that have bounded rows.
    bounded: Vec<u32>,
    rows: Vec<Row>,
    /// By block.
    terms: Vec<Vec<Terms>>,
    /// By block: each joint's least CFM.
    least_cfm: Vec<Column>,
    /// By place.
    bodies: Vec<Body>,
    /// By place: the impulses that are still to be applied, and then the changes of velocity.
    changes: Vec<Six>,
    /// By place: the sum of a solve's changes so far.
    progress: Vec<Six>,
    /// By slot.
    velocities: Vec<Six>,
    moves: Vec<Twist>,
    /// By slot: the mean `h² k / m` of the springs that the joints' pull makes on each body.
    geometric_stiffness: Vec<f32>,
    /// In s, when the rows were read.
    substep: f32,
    /// Whether the dampers have yet to act at these poses.
    owes_drag: bool,
}

impl Direct {
    /// Reads the Jacobians, after the joints were refreshed, and adds each body's `h² k / m` to its `geometric_stiffness`.
    pub fn read_rows(&mut self, Layouts { bodies, joints, clock, .. }: &Layouts) {
        self.bodies.iter_mut().for_each(|body| body.springs = Default::default());
        for joint in self.constraints.iter_mut().filter(|joint| !joint.is_patch) {
            let block = &joints.blocks()[joint.block];
            joint.read_jacobians(block, &mut self.rows[joint.rows.clone()]);
            stiffen(joint, block, clock.substep, &mut self.bodies);
        }
        for (body, &slot) in self.bodies.iter_mut().zip(&self.pattern.slots) {
            self.geometric_stiffness[slot as usize] +=
                body.update_mass(bodies.mass[slot as usize]) * (clock.substep / clock.span);
        }
        self.bounded.clear();
        for part in &mut self.parts {
            let first = self.bounded.len();
            let numbers = part.constraints.clone().filter(|&number| !self.constraints[number].bounded().is_empty());
            self.bounded.extend(numbers.map(|number| number as u32));
            (part.bounded, part.is_factored) = (first..self.bounded.len(), false);
        }
        (self.owes_drag, self.substep) = (true, clock.substep);
    }

    /// For each slot, how near its body is to shaking under geometric stiffness, in tolerances.
    pub fn errors(&self) -> impl Iterator<Item = (usize, f32)> {
        self.geometric_stiffness.iter().map(|stiffness| stiffness / TOLERATED_STIFFNESS).enumerate()
    }

    /// Solves the rows toward `softness`, whose rigid rows must not be soft. If it takes errors out, the rate is chosen here.
    pub fn solve(&mut self, layouts: &mut Layouts, softness: SweepSoftness, workers: &Workers<'_>) {
        let Layouts { bodies, joints, patches, .. } = &*layouts;
        let drags = softness.springs && std::mem::take(&mut self.owes_drag);
        for ((change, body), &slot) in self.changes.iter_mut().zip(&self.bodies).zip(&self.pattern.slots) {
            *change = if drags { body.drag(bodies.velocity[slot as usize]) } else { Six::default() };
        }
        in_lanes!(workers.simd(), token => {
            for ((block, terms), least) in joints.blocks().iter().zip(&mut self.terms).zip(&self.least_cfm) {
                terms.resize_with(block.layout.total_rows() as usize, Default::default);
                for lanes in Lanes::covering(token, block.len()) {
                    rows::write_terms(lanes, block, softness, self.substep, least, terms);
                }
            }
            for (wide, &velocity) in self.velocities.iter_mut().zip(&bodies.velocity) {
                *wide = widen(velocity);
            }
            for joint in &mut self.constraints {
                let rows = &mut self.rows[joint.rows.clone()];
                match joint.is_patch {
                    true => joint.read_patch_terms(&patches.blocks()[joint.block], softness, rows),
                    false => joint.read_terms(&joints.blocks()[joint.block], &self.terms[joint.block], softness.substep, rows),
                }
                let velocities = [self.velocities[joint.slots[0]].load(token), self.velocities[joint.slots[1]].load(token)];
                for row in rows {
                    row.residual = row.speed(token, velocities) + row.bias + row.compliance * row.impulse;
                    (row.held, row.target, row.next_weight) = (row.impulse, row.impulse, 0.0);
                }
            }
        });
        (0..self.parts.len()).for_each(|part| self.solve_part(part, false, layouts, softness.substep, workers));
        let bodies = &mut layouts.bodies;
        for &slot in &self.pattern.slots {
            let slot = slot as usize;
            bodies.velocity[slot] = narrow(&self.velocities[slot], bodies.mass[slot], bodies.velocity[slot]);
        }
    }

    fn solve_part(
        &mut self,
        index: usize,
        only_biases: bool,
        Layouts { joints, patches, .. }: &mut Layouts,
        substep: f32,
        workers: &Workers<'_>,
    ) {
        let part = self.parts[index].clone();
        in_lanes!(workers.simd(), token => {
            if only_biases { self.follow_biases(token, &part) } else { self.settle(token, index) }
            // The least impulses with the same effect might have a contact pull.
            if part.looped && !part.has_patches {
                self.relieve(token, &part, MISFIT / f64::from(substep));
            }
        });
        for joint in &self.constraints[part.constraints] {
            let rows = &self.rows[joint.rows.clone()];
            if joint.is_patch {
                joint.write_patch_impulses(&mut patches.blocks_mut()[joint.block], rows);
                continue;
            }
            let block = &mut joints.blocks_mut()[joint.block];
            rows.iter().for_each(|row| block.impulse_mut(row.number.into()).0[joint.lane] = row.impulse as f32);
        }
    }
}

#[inline(always)]
fn widen([[x, y, z, _], [a, b, c, _]]: Twist) -> Six {
    Six::of([x, y, z], [a, b, c])
}

/// `wide`, but `locked` along the axes in which a body with these inverse masses cannot move.
#[inline(always)]
fn narrow(wide: &Six, inverses: [Quad; 3], mut locked: Twist) -> Twist {
    for (part, axis) in [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)] {
        if inverses[part][axis] > 0.0 {
            locked[part][axis] = wide.0[3 * part + axis] as f32;
        }
    }
    locked
}

/// Adds the springs that a joint's pull makes on its bodies.
#[inline(always)]
fn stiffen(joint: &Constraint, block: &JointBlock, substep: f32, bodies: &mut [Body]) {
    let layout = block.layout;
    // A weld's bodies turn as one, which is not as light as either.
    if layout.total_rows() - u32::from(layout.rows - layout.locked) == 6 {
        return;
    }
    let point = if layout.point { lane_of(&block.point.impulse, joint.lane) } else { Vector::zeros() };
    let singles = block.rows.iter().map(|row| lane_of(&row.linear[1], joint.lane) * row.impulse.0[joint.lane]);
    let (pull, line) = (singles.fold(point, |sum, part| sum + part) * substep, lane_of(&block.separation, joint.lane));
    // Twice the line's own spring, since its other end may swing the other way.
    let taut = if layout.line { -2.0 * pull.dot(&line) / line.norm_squared().max(1e-6) } else { 0.0 };
    for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
        if let Some(body) = bodies.get_mut(joint.places[side] as usize) {
            let arm = lane_of(&block.arms[side], joint.lane);
            body.stiffen(0, line, taut);
            body.stiffen(1, arm, sign * pull.dot(&arm) + taut.max(0.0) * arm.norm_squared());
        }
    }
}
