//! Measuring how well the joints held, and moving their results out of the lanes.

use super::{JointBlock, Layouts, Outcome, vector};
use crate::joint::{Clock, JointConstraint};
use crate::lanes::prelude::*;
use physics_core::{Vector, Workers};

/// The error in rad of a row that only turns, for each m of tolerance.
pub(super) const TURNING: f32 = 2.5;

/// The results of a block of joints.
#[derive(Clone, Debug, Default)]
pub struct JointOutcome {
    /// For each lane, the fields of its [`JointMeasures`].
    errors: Column,
    first_errors: Column,
    plays: Column,
    strains: Column,
    flexing: Column,
    loads: Column,
    conditioning: Column,
    /// The force, the torque, the warm-start cache and the state.
    quads: Vec<[Quad; BLOCK]>,
}

/// How well a joint held.
#[derive(Clone, Copy, Debug)]
pub struct JointMeasures {
    /// Its gap, in tolerances.
    pub error: f32,
    /// The same at the start of the step, or zero if that is not known.
    pub first_error: f32,
    /// Its play, which counts in neither, in tolerances.
    pub play: f32,
    /// The acceleration that its force would give its bodies, in tolerances per s². An iterative solver's error is in
    /// proportion to it.
    pub strain: f32,
    /// The power that a gap of one tolerance takes as the joint's load turns with its bodies, in W.
    pub flexing: f32,
    /// Its force, and its torque over a lever of its tolerances, in N.
    pub load: f32,
    /// How hard it is for iteration in four substeps, in tolerances. Rotors outweigh their links, as a heavy box does a light one,
    /// and stiff springs fight one another.
    pub conditioning: f32,
}

impl Outcome {
    /// Of the joint at one of the `joint_places`.
    #[inline]
    pub fn measures(&self, at: u32) -> JointMeasures {
        let (block, lane) = (&self.joints[at as usize / BLOCK], at as usize % BLOCK);
        let [error, strain, flexing, load, conditioning] =
            [&block.errors, &block.strains, &block.flexing, &block.loads, &block.conditioning]
                .map(|column| column.0[lane]);
        let (first_error, play) = (block.first_errors.0[lane], block.plays.0[lane]);
        JointMeasures { error, first_error, play, strain, flexing, load, conditioning }
    }

    /// The mean force and torque of the joint at one of the `joint_places`.
    #[inline]
    pub fn load(&self, at: u32) -> [Vector; 2] {
        [0, 1].map(|part| vector(self.joints[at as usize / BLOCK].quads[part][at as usize % BLOCK]))
    }

    /// Stores the results of the joint at `place` in [`Members::joints`](super::Members::joints), if they are finite.
    #[inline]
    pub fn commit_joint(&self, place: u32, constraint: &mut JointConstraint) {
        let at = self.joint_places[place as usize] as usize;
        let (JointOutcome { errors, quads, .. }, lane) = (&self.joints[at / BLOCK], at % BLOCK);
        if !errors.0[lane].is_finite() {
            return;
        }
        (constraint.force, constraint.torque) = (vector(quads[0][lane]), vector(quads[1][lane]));
        let (warm_start, state) = quads[2..].split_at(constraint.layout.warm_start());
        constraint.warm_start.iter_mut().zip(warm_start).for_each(|(to, from)| *to = from[lane]);
        constraint.parameters.iter_mut().zip(state).for_each(|(to, from)| *to = from[lane]);
    }
}

impl Layouts {
    /// Notes each joint's [`first_error`](JointBlock::first_error), once the rows have been written for the first time.
    pub fn note_joint_errors(&mut self, workers: &Workers<'_>) {
        let (simd, substep) = (workers.simd(), self.clock.substep);
        self.joints.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for block in blocks.iter_mut() {
                    for lanes in Lanes::covering(token, block.len()) {
                        let error = block.worst_error(lanes, substep);
                        lanes.store(&mut block.first_error, error);
                    }
                }
            });
        });
    }

    pub(super) fn unload_joints(&mut self, outcomes: &mut Vec<JointOutcome>, workers: &Workers<'_>) {
        let (simd, clock) = (workers.simd(), self.clock);
        let velocity = Shared::reading(&self.bodies.velocity);
        outcomes.resize_with(self.joints.blocks().len(), Default::default);
        self.joints.visit_with(outcomes, workers, |blocks, outcomes| {
            in_lanes!(simd, token => {
                for (block, outcome) in blocks.iter().zip(outcomes.iter_mut()) {
                    outcome.quads.resize(2 + block.layout.warm_start() + usize::from(block.layout.state), [[0.0; 4]; BLOCK]);
                    for lanes in Lanes::covering(token, block.len()) {
                        block.unload(lanes, clock, velocity, outcome);
                    }
                }
            });
        });
    }
}

impl JointBlock {
    /// The largest error of each joint's rigid rows, in tolerances. The impulses are over a `substep` of so many s.
    #[inline(always)]
    pub fn worst_error<S: Token>(&self, lanes: Lanes<S>, substep: f32) -> Wide<S> {
        let (zero, rate) = (lanes.splat(0.0), substep.recip());
        let mut error = if self.layout.point { lanes.v3(&self.separation).norm() } else { zero };
        for row in &self.rows {
            let (off, [low, high]) = (lanes.load(&row.last_error), lanes.load_all(&row.bounds));
            let rigid = (lanes.load(&row.coefficients[1]) + lanes.load(&row.coefficients[2])).simd_eq(zero);
            // A row that is slack, or that gives all the force it may, is not in error.
            let force = lanes.load(&row.impulse) * rate;
            let room = off.simd_gt(zero).select(force - low, high - force);
            let counts = rigid & room.simd_gt(zero) & lanes.load(&row.mass).simd_gt(zero);
            error = lanes.max(lanes.only(counts, off.abs() * TURNING.recip()), error);
        }
        error / lanes.load(&self.tolerance)
    }

    #[inline(always)]
    fn unload<S: Token>(&self, lanes: Lanes<S>, clock: Clock, velocity: Shared<'_, 2>, outcome: &mut JointOutcome) {
        let (zero, rate) = (lanes.splat(0.0), clock.substep.recip());
        let (mut quads, motion) = (outcome.quads.iter_mut(), self.ends.read(lanes, velocity));
        macro_rules! put {
            ($values:expr) => {
                if let Some(quads) = quads.next() {
                    lanes.scatter(
                        $values,
                        #[inline(always)]
                        |lane, quad| quads[lane] = quad,
                    );
                }
            };
        }
        for total in &self.total {
            put!(lanes.v3(total).scaled(lanes.splat(clock.span.recip())).and(zero));
        }
        if self.layout.point {
            put!(lanes.v3(&self.point.impulse).scaled(lanes.splat(rate)).and(lanes.load(&self.play[0])));
            put!(lanes.v3(&self.point.curvature).and(lanes.load(&self.play[1])));
        }
        for rows in self.rows.chunks(2) {
            let (a, b) = (&rows[0], &rows[rows.len() - 1]);
            let forces = [lanes.load(&a.impulse) * rate, lanes.load(&b.impulse) * rate];
            put!([forces[0], a.kept_beside_force(lanes, &motion), forces[1], b.kept_beside_force(lanes, &motion)]);
        }
        if self.layout.keeps_play_apart() {
            put!([lanes.load(&self.play[1]), zero, zero, zero]);
        }
        for columns in &self.parameters[..self.layout.state.into()] {
            put!(lanes.load_all(columns));
        }
        let (mut linear, mut angular) = (lanes.zeros(), lanes.zeros());
        for side in 0..2 {
            let (force, torque) = (lanes.v3(&self.total[0]), lanes.v3(&self.total[1]));
            let (mass, inertia) = self.ends.inverses(lanes, side);
            (linear, angular) = (linear + force.times(mass), angular + inertia * torque);
        }
        let strain = (linear.norm() + angular.norm() / TURNING) / (lanes.load(&self.tolerance) * clock.span);
        lanes.store(&mut outcome.strains, strain);
        let (spins, load) =
            (motion.angular, lanes.v3(&self.total[0]).norm() + lanes.v3(&self.total[1]).norm() * TURNING);
        let turning = lanes.min(spins[0].norm(), spins[1].norm()) + (spins[1] - spins[0]).norm() * 0.5;
        lanes.store(&mut outcome.flexing, load * lanes.load(&self.tolerance) * turning / clock.span);
        lanes.store(&mut outcome.loads, load / clock.span);
        let mut conditioning = zero;
        for row in self.rows.iter().filter(|row| row.is_rotor) {
            let ratio = lanes.inverse(lanes.load(&row.inverse_armature) * lanes.load(&row.mass));
            conditioning = lanes.max(ratio * 4.0, conditioning);
        }
        // Once `ω h` passes 1, the force of an iterated spring lags behind all else that acts on its bodies, and feeds their swing.
        for row in self.rows[self.layout.locked.into()..].iter().filter(|row| !row.is_rotor) {
            let ([stiffness, _, compliance], [low, high]) =
                (lanes.load_all(&row.coefficients), lanes.load_all(&row.bounds));
            let is_hold = low.simd_eq(lanes.splat(f32::NEG_INFINITY)) & high.simd_gt(zero);
            let square = stiffness * lanes.inverse(compliance * lanes.load(&row.mass)) * (clock.step / 4.0).powi(2);
            conditioning = lanes.max(lanes.only(is_hold, square), conditioning);
        }
        lanes.store(&mut outcome.conditioning, conditioning);
        let [length, angle] = if self.has_play { lanes.load_all(&self.play) } else { [zero; 2] };
        lanes.store(&mut outcome.plays, lanes.max(length, angle) / lanes.load(&self.tolerance));
        lanes.store(&mut outcome.first_errors, lanes.load(&self.first_error));
        lanes.store(&mut outcome.errors, self.worst_error(lanes, clock.substep));
    }
}
