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
mod four;
mod friction;
mod line;
mod linear;
mod newton;
mod part;
mod pattern;
mod recoil;
mod redundancy;
mod response;
mod rows;
mod six;
mod terms;

use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::{Islands, Layouts, SweepSoftness, Twist, each_register, swing};
use body::Body;
use factor::Factor;
use linear::Linear;
use part::{Part, Products};
use pattern::Pattern;
use rows::{Constraint, Row};
use six::{Block, Six};

/// The `h² k / m` of a taut link that counts as one tolerance. From 2 it is damped, which takes energy from a whip.
const TOLERATED_STIFFNESS: f32 = 6.0;

/// The storage of the direct solve.
#[derive(Default)]
pub struct Direct {
    pattern: Pattern,
    factor: Factor,
    /// Each part's tail before the bounded rows are added.
    tails: Vec<Block>,
    line: line::Line,
    parts: Vec<Part>,
    /// By place.
    part_of: Vec<u32>,
    /// Each bounded constraint's part, and its number: the joints come first, and then the patches.
    order: Vec<[u32; 2]>,
    /// The groups of bodies that joints alone connect, with all that is immovable as one.
    forest: Islands,
    /// By slot: whether a joint at the body closes a loop, whether one ties it to something immovable, and whether the body is
    /// in its part's tail.
    closes_loop: Vec<bool>,
    is_tied: Vec<bool>,
    in_tail: Vec<bool>,
    slots: Vec<u32>,
    linear: Linear,
    /// Those that have bounded rows, what each last added to the matrix, and these rows.
    constraints: Vec<Constraint>,
    products: Vec<Products>,
    rows: Vec<Row>,
    /// By place.
    bodies: Vec<Body>,
    /// By place: the impulses that are still to be applied, and then the changes of velocity.
    changes: Vec<Six>,
    /// By place: the sum of a solve's changes so far.
    progress: Vec<Six>,
    /// By slot.
    moves: Vec<Twist>,
    /// By slot: the springs that the joints' pull makes against moving and against turning, and their mean `h² k / m`.
    springs: [Vec<Twist>; 2],
    geometric_stiffness: Vec<f32>,
    /// In s, when the rows were read.
    substep: f32,
    /// Whether springs act in the matrix, if it is that of these poses.
    assembled: Option<bool>,
    /// Whether the dampers have yet to act at these poses, and whether they do so in the next solve whatever its springs.
    owes_drag: bool,
    is_last: bool,
    /// Whether the islands have no other mode to go back to.
    pub is_only_mode: bool,
    /// Whether the contacts take part. If not, they are iterated and take turns with it.
    pub takes_patches: bool,
}

impl Direct {
    /// Reads the Jacobians, after the joints were refreshed, and adds each body's `h² k / m` to its `geometric_stiffness`.
    pub fn read_rows(&mut self, Layouts { bodies, joints, clock, .. }: &mut Layouts, workers: &Workers<'_>) {
        let (simd, substep) = (workers.simd(), clock.substep);
        for (springs, against_turning) in self.springs.iter_mut().zip([false, true]) {
            bodies.zeroed(springs);
            joints.sweep(springs, workers, |blocks, springs| {
                each_register!(simd, blocks, |lanes, block| if body::has_springs(block, against_turning) {
                    let own = body::springs(lanes, block, substep, against_turning);
                    block.ends.write(lanes, springs, block.ends.read(lanes, springs).plus(own, lanes.splat(1.0)));
                });
            });
        }
        in_lanes!(simd, token => {
            for (own, block) in self.linear.blocks.iter_mut().zip(joints.blocks()) {
                for lanes in Lanes::covering(token, own.len) {
                    own.read_jacobians(lanes, block);
                }
            }
            for joint in self.constraints.iter().filter(|joint| !joint.is_patch) {
                joint.read_jacobians(&joints.blocks()[joint.block], &mut self.rows[joint.rows.clone()]);
            }
            for (body, slot) in self.bodies.iter_mut().zip(self.pattern.slots.iter().map(|&slot| slot as usize)) {
                let stiffness = body.stiffen([self.springs[0][slot], self.springs[1][slot]], bodies.mass[slot]);
                self.geometric_stiffness[slot] += stiffness * (substep / clock.span);
            }
        });
        (self.assembled, self.owes_drag, self.substep) = (None, true, substep);
    }

    /// Comes before the first substep. A spring between light links may move the whole of its part.
    pub fn note_swings(&self, Layouts { bodies, joints, clock, .. }: &mut Layouts, workers: &Workers<'_>) {
        /// A mass at the end of a link adds about this many times as much inertia as one that is spread along it.
        const LEVERAGE: f32 = 4.0;
        let velocity = Shared::reading(&bodies.velocity);
        in_lanes!(workers.simd(), token => for (own, block) in self.linear.blocks.iter().zip(joints.blocks_mut()) {
            let mut masses = Column::default();
            (0..own.len).for_each(|lane| masses.0[lane] = self.parts[own.parts[lane] as usize].mass);
            for lanes in Lanes::covering(token, own.len) {
                let V3([x, y, z]) = block.ends.inverses(lanes, 0).0 + block.ends.inverses(lanes, 1).0;
                let load = lanes.max(lanes.load(&masses) * lanes.max(lanes.max(x, y), z) * LEVERAGE, lanes.splat(1.0));
                swing::note_block(lanes, block, velocity, load, clock.substep);
            }
        });
    }

    /// Comes before the step's last half kick. The dampers are in the matrix, so they must resist that kick too. If they did
    /// not, the solve would take back with a heavy link what was given to a light one, and a taut chain would gain energy.
    pub fn resist_last_kick(&mut self, layouts: &Layouts) {
        self.is_last = true;
        for (body, &slot) in self.bodies.iter_mut().zip(&self.pattern.slots) {
            (body.steady, body.spared) = (layouts.bodies.velocity[slot as usize], 1.0);
        }
    }

    /// For each slot, how near its body is to shaking under geometric stiffness, in tolerances. It is infinite for a body
    /// of each part for which no answer was found.
    pub fn errors(&self) -> impl Iterator<Item = (usize, f32)> {
        self.geometric_stiffness.iter().map(|stiffness| stiffness / TOLERATED_STIFFNESS).enumerate()
    }

    /// Solves the rows toward `softness`, whose rigid rows must not be soft. If it takes errors out, the rate is chosen here.
    pub fn solve(&mut self, layouts: &mut Layouts, softness: SweepSoftness, workers: &Workers<'_>) {
        let Layouts { bodies, joints, patches, .. } = &*layouts;
        let drags = (std::mem::take(&mut self.is_last) || softness.springs) && std::mem::take(&mut self.owes_drag);
        let is_new = self.assembled.replace(softness.springs) != Some(softness.springs);
        let velocity = Shared::reading(&bodies.velocity);
        match drags {
            true => self.drag(bodies),
            false => self.changes[..self.bodies.len()].fill(Six::default()),
        }
        in_lanes!(workers.simd(), token => {
            for (own, block) in self.linear.blocks.iter_mut().zip(joints.blocks()) {
                own.is_chosen = true;
                for lanes in Lanes::covering(token, own.len) {
                    own.read_terms(lanes, block, block.ends.read(lanes, velocity), (softness, self.substep), is_new);
                }
            }
            self.parts.iter_mut().for_each(|part| (part.measure, part.is_chosen) = (0.0, true));
            self.linear.report(&mut self.parts);
            for constraint in &mut self.constraints {
                let (rows, block) = (&mut self.rows[constraint.rows.clone()], constraint.block);
                match constraint.is_patch {
                    true => constraint.read_patch_terms(&patches.blocks()[block], (softness, self.substep), rows),
                    false => constraint.read_terms(&joints.blocks()[block], &self.linear.blocks[block], softness.substep, rows),
                }
                let [first, second] = constraint.slots;
                let ends = [Six::widened(bodies.velocity[first]).load(token), Six::widened(bodies.velocity[second]).load(token)];
                for row in rows {
                    row.residual = row.speed(token, ends) + row.bias + row.compliance * row.impulse;
                    (row.held, row.target, row.next_weight) = (row.impulse, row.impulse, 0.0);
                }
            }
            if is_new {
                self.assemble(token, bodies);
            }
            self.linear.push(token, &mut self.changes);
            for index in 0..self.parts.len() {
                self.settle(token, index, &bodies.mass);
            }
            self.linear.follow(token, &self.progress);
        });
        self.linear.in_use().iter_mut().for_each(|block| block.measure = Column([1.0; BLOCK]));
        self.write_impulses(layouts, workers);
        self.relieve(layouts, softness.substep, workers);
        self.accelerate(&mut layouts.bodies, workers);
    }
}
