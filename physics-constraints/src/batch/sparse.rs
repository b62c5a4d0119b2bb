//! Joints over any number of bodies. Their rows are single numbers, and a batch's are solved one after another.
//!
//! As in the lanes, each row is made orthogonal to the rigid, unbounded rows before it.

use std::sync::Arc;

use nalgebra::Quaternion;

use super::mobility::ALIGNED;
use super::{Layouts, Members, SolverBodies, Sources, Twist, quad, vector};
use crate::joint::Clock;
use crate::sparse::{RowSource, SparseJoint};
use crate::{BodyState, Rows};
use physics_core::internal::Coefficients;
use physics_core::{Point, Pose, Rotation, Softness, Vector};

/// A row that keeps less than this share of its inverse mass when it is made orthogonal is redundant.
const REDUNDANT: f32 = 1e-9;
/// The error of a rigid row that counts as one tolerance.
const TOLERANCE: f32 = 2e-3;

/// A linear and an angular part.
type Pair = [Vector; 2];

/// One row. Its fields mean what those of [`RowColumns`](super::RowColumns) do.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct SparseRow {
    pub error: f32,
    pub speed: f32,
    pub bounds: [f32; 2],
    pub coefficients: Coefficients,
    pub mass: f32,
    pub impulse: f32,
    pub curvature: f32,
    /// The error as the source last gave it, or not a number in a new row.
    last_error: f32,
}

impl Default for SparseRow {
    fn default() -> Self {
        let (coefficients, last_error) = (Coefficients::RIGID, f32::NAN);
        Self {
            error: 0.0,
            speed: 0.0,
            bounds: [0.0; 2],
            coefficients,
            mass: 0.0,
            impulse: 0.0,
            curvature: 0.0,
            last_error,
        }
    }
}

impl SparseRow {
    /// Whether it neither yields nor only keeps a speed.
    pub fn is_rigid(&self) -> bool {
        self.coefficients.damping == 0.0 && self.coefficients.compliance == 0.0
    }

    /// Whether it can only push or only pull, and has room to move.
    pub fn is_slack(&self) -> bool {
        (self.bounds[0] == 0.0 && self.error > 0.0) || (self.bounds[1] == 0.0 && self.error < 0.0)
    }

    /// `impulse`, held to the bounds. A row that nothing can move holds none.
    pub fn bounded(&self, impulse: f32, substep: f32) -> f32 {
        if self.mass > 0.0 { impulse.max(self.bounds[0] * substep).min(self.bounds[1] * substep) } else { 0.0 }
    }

    fn is_locked(&self) -> bool {
        self.is_rigid() && self.bounds == [f32::NEG_INFINITY, f32::INFINITY]
    }
}

/// One joint.
#[derive(Default)]
pub struct SparseBlock {
    /// Its bodies' slots.
    pub slots: Vec<usize>,
    /// Its rows.
    pub rows: Vec<SparseRow>,
    /// Sweeps in each pass, or 0 for the solver's own number.
    pub iterations: u8,
    /// For each row, an entry for each body.
    jacobians: Vec<Pair>,
    /// For each row and body, the change of velocity that a unit impulse makes in the block's share of each body.
    effects: Vec<Pair>,
    shares: Vec<f32>,
    /// What the sweep that is running has done to those shares.
    changes: Vec<Pair>,
    /// The step's impulse on the last body so far.
    total: Pair,
    source: Option<Arc<dyn RowSource>>,
    softness: Option<Softness>,
    bodies: Vec<BodyState>,
    /// Each centre of mass at the start of the step, in the world and on its body.
    centres: Vec<(Point, Vector)>,
    state: Vec<f64>,
}

/// The blocks of a batch. Their storage is kept from one batch to the next.
#[derive(Default)]
pub struct SparseBlocks {
    blocks: Vec<SparseBlock>,
    len: usize,
}

/// The results of one joint.
#[derive(Clone, Debug, Default)]
pub struct SparseOutcome {
    /// In tolerances.
    pub error: f32,
    state: Vec<f64>,
    warm_start: Vec<[f32; 2]>,
    load: Pair,
}

impl SparseOutcome {
    /// Stores the results in their joint.
    pub fn commit(&self, joint: &mut SparseJoint) {
        joint.state.clone_from(&self.state);
        joint.warm_start.clone_from(&self.warm_start);
        joint.load = self.load;
    }
}

impl std::ops::Deref for SparseBlocks {
    type Target = [SparseBlock];

    fn deref(&self) -> &[SparseBlock] {
        &self.blocks[..self.len]
    }
}

impl std::ops::DerefMut for SparseBlocks {
    fn deref_mut(&mut self) -> &mut [SparseBlock] {
        &mut self.blocks[..self.len]
    }
}

impl Layouts {
    pub(super) fn load_sparse(&mut self, members: &Members, sources: &Sources<'_>) {
        let SparseBlocks { blocks, len } = &mut self.sparse;
        *len = members.sparse.len();
        blocks.resize_with(blocks.len().max(*len), SparseBlock::default);
        for (block, &index) in blocks.iter_mut().zip(&members.sparse) {
            let joint = &sources.sparse[index as usize];
            (block.source, block.softness, block.iterations) = (joint.source.clone(), joint.softness, joint.iterations);
            block.total = Pair::default();
            block.state.clone_from(&joint.state);
            let held = |&[impulse, curvature]: &[f32; 2]| SparseRow { impulse, curvature, ..SparseRow::default() };
            replace(&mut block.rows, joint.warm_start.iter().map(held));
            replace(&mut block.slots, joint.bodies.iter().map(|&body| members.slot(body, sources) as usize));
            let bodies = joint.bodies.iter().map(|&body| &sources.bodies[body]);
            replace(
                &mut block.centres,
                bodies.clone().map(|body| (body.centre_of_mass(), body.local_centre_of_mass())),
            );
            let still = bodies.map(|body| BodyState {
                pose: body.pose(),
                centre_of_mass: body.centre_of_mass(),
                ..Default::default()
            });
            replace(&mut block.bodies, still);
        }
    }

    pub(super) fn refresh_sparse(&mut self, just_moved: bool) {
        for block in self.sparse.iter_mut() {
            block.write(&self.bodies, self.clock);
            block.measure_curvature(just_moved, &self.bodies.velocity, self.clock.substep);
            block.compute_effective_mass(&self.bodies, self.clock.substep, just_moved);
        }
    }

    pub(super) fn unload_sparse(&self, outcomes: &mut Vec<SparseOutcome>) {
        outcomes.resize_with(outcomes.len().max(self.sparse.len()), Default::default);
        let Clock { span: step, substep, .. } = self.clock;
        for (block, outcome) in self.sparse.iter().zip(outcomes) {
            outcome.state.clone_from(&block.state);
            outcome.load = block.total.map(|part| part / step);
            replace(&mut outcome.warm_start, block.rows.iter().map(|row| [row.impulse / substep, row.curvature]));
            // A row that is slack, or that gives all the force it may, is not in error.
            let spent = |row: &SparseRow| row.impulse == row.bounds[usize::from(row.last_error < 0.0)] * substep;
            let counted = block.rows.iter().filter(|row| row.is_rigid() && row.mass > 0.0 && !spent(row));
            let worst = counted.fold(0.0, |worst, row| row.last_error.abs().max(worst));
            outcome.error = if outcome.load[0].sum().is_finite() { worst / TOLERANCE } else { f32::NAN };
        }
    }
}

impl SparseBlock {
    /// A row's Jacobian, with an entry for each slot.
    pub fn jacobian(&self, row: usize) -> &[Pair] {
        &self.jacobians[row * self.slots.len()..][..self.slots.len()]
    }

    /// A row's Jacobian times the bodies' twists.
    pub fn rate(&self, row: usize, twists: &[Twist]) -> f32 {
        let parts = self.jacobian(row).iter().zip(&self.slots);
        parts.map(|(part, &slot)| dot(part, &twists[slot].map(vector))).sum()
    }

    /// A row's rate, with all that has been [applied](Self::apply) and not yet [handed over](Self::hand_over).
    pub fn rate_so_far(&self, row: usize, twists: &[Twist]) -> f32 {
        self.rate(row, twists) + product(self.jacobian(row), &self.changes)
    }

    /// Applies an impulse along a row to the block's own shares of the bodies.
    pub fn apply(&mut self, row: usize, impulse: f32) {
        add_scaled(&mut self.changes, &self.effects[row * self.slots.len()..], impulse);
    }

    /// Adds what has been applied to the bodies' twists.
    pub fn hand_over(&mut self, twists: &mut [Twist]) {
        for ((change, &slot), &share) in self.changes.iter_mut().zip(&self.slots).zip(&self.shares) {
            let (before, change) = (twists[slot], std::mem::take(change));
            twists[slot] = [0, 1].map(|part| quad(vector(before[part]) + change[part] * share, 0.0));
        }
    }

    /// Adds `share` of the held impulses to the step's total.
    pub fn count(&mut self, share: f32) {
        for (row, jacobian) in self.rows.iter().zip(self.jacobians.chunks(self.slots.len())) {
            add_scaled(std::slice::from_mut(&mut self.total), &jacobian[jacobian.len() - 1..], row.impulse * share);
        }
    }

    fn write(&mut self, bodies: &SolverBodies, clock: Clock) {
        for ((body, &slot), (start, local)) in self.bodies.iter_mut().zip(&self.slots).zip(&self.centres) {
            if slot != 0 {
                let rotation = Rotation::new_unchecked(Quaternion::from(bodies.rotation[slot][0]));
                body.centre_of_mass = start + vector(bodies.shift[slot][0]).cast();
                body.pose = Pose { position: body.centre_of_mass - (rotation * local).cast(), rotation };
                [body.velocity, body.angular_velocity] = bodies.velocity[slot].map(vector);
            }
        }
        let Self { bodies, state, rows, jacobians, slots, .. } = self;
        jacobians.clear();
        self.source.iter().for_each(|source| source.write_rows(&mut Rows { bodies, state, clock, rows, jacobians }));
        rows.truncate(jacobians.len() / slots.len());
        for (row, jacobian) in rows.iter_mut().zip(jacobians.chunks_mut(slots.len())) {
            let Coefficients { stiffness, damping, compliance } = row.coefficients;
            let finite =
                (product(jacobian, jacobian) + row.error + row.speed + stiffness + damping + compliance).is_finite();
            if !(finite && row.bounds[0] <= row.bounds[1]) || product(jacobian, jacobian) == 0.0 {
                *row = SparseRow::default();
                jacobian.fill(Pair::default());
            } else if let Some(softness) = self.softness.filter(|_| row.is_locked()) {
                row.coefficients = softness.coefficients(clock.step);
            }
            // A soft limit's damper must not act in the open.
            if row.coefficients.stiffness > 0.0 && !row.is_rigid() && row.is_slack() {
                row.bounds = [0.0; 2];
            }
        }
    }

    fn measure_curvature(&mut self, just_moved: bool, velocity: &[Twist], substep: f32) {
        let speeds = self.bodies.iter().map(|body| body.velocity.norm() + body.angular_velocity.norm()).sum::<f32>();
        for index in 0..self.rows.len() {
            let (rate, row) = (self.rate(index, velocity), &mut self.rows[index]);
            let before = std::mem::replace(&mut row.last_error, row.error);
            if just_moved {
                // A row that is new, or whose error has jumped, shows no curvature.
                let bend = rate - row.speed - (row.error - before) / substep;
                let smooth = bend.abs() < 0.25 * (speeds + row.speed.abs()) && row.coefficients.stiffness > 0.0;
                row.curvature = if smooth { 2.0 * bend / substep } else { 0.0 };
            }
        }
    }

    /// A curvature that is not new belongs to an orthogonal row already.
    fn compute_effective_mass(&mut self, bodies: &SolverBodies, substep: f32, new_curvature: bool) {
        let count = self.slots.len();
        replace(&mut self.shares, self.slots.iter().map(|&slot| bodies.mass[slot][0][3]));
        replace(&mut self.changes, self.slots.iter().map(|_| Pair::default()));
        let effect = |(part, &slot): (&Pair, &usize)| {
            bodies.response(slot, part[0], part[1]).map(|change| change / bodies.mass[slot][0][3])
        };
        replace(&mut self.effects, self.jacobians.iter().zip(self.slots.iter().cycle()).map(effect));
        for index in 0..self.rows.len() {
            let (jacobians, jacobian) = self.jacobians[..(index + 1) * count].split_at_mut(index * count);
            let (effects, effect) = self.effects[..(index + 1) * count].split_at_mut(index * count);
            let (mut row, whole) = (self.rows[index], product(jacobian, effect));
            let freest = jacobian.iter().zip(&self.slots).map(|([linear, angular], &slot)| {
                let [mass, inertia, _] = bodies.mass[slot].map(|part| vector(part).sum());
                linear.norm_squared() * mass + angular.norm_squared() * inertia
            });
            let is_along_locks = whole < ALIGNED * freest.sum::<f32>();
            for (place, locked) in self.rows[..index].iter().enumerate().filter(|(_, row)| row.is_locked()) {
                let overlap = product(&jacobians[place * count..], effect) * locked.mass;
                add_scaled(jacobian, &jacobians[place * count..], -overlap);
                add_scaled(effect, &effects[place * count..], -overlap);
                row.speed -= overlap * locked.speed;
                row.error -= if row.is_locked() { overlap * locked.error } else { 0.0 };
                row.curvature -= if new_curvature { overlap * locked.curvature } else { 0.0 };
            }
            let left = product(jacobian, effect);
            row.mass = if left > whole * REDUNDANT && left > 1e-30 && !is_along_locks { left.recip() } else { 0.0 };
            row.coefficients = row
                .coefficients
                .on((0..count).map(|body| dot(&jacobian[body], &effect[body]) * self.shares[body]).sum());
            row.impulse = row.bounded(row.impulse, substep);
            self.rows[index] = row;
        }
    }
}

fn dot(a: &Pair, b: &Pair) -> f32 {
    a[0].dot(&b[0]) + a[1].dot(&b[1])
}

fn product(a: &[Pair], b: &[Pair]) -> f32 {
    a.iter().zip(b).map(|(a, b)| dot(a, b)).sum()
}

fn add_scaled(to: &mut [Pair], from: &[Pair], scale: f32) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = [to[0] + from[0] * scale, to[1] + from[1] * scale]);
}

fn replace<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}
