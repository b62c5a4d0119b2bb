//! Moving joints into the lanes, keeping their rows at the bodies' poses, and moving their results out.

use super::joints::Refresh;
use super::{JointBlock, Layouts, Members, Outcome, Sources, quad, vector};
use crate::contact::WORLD;
use crate::joint::{Clock, Frame, JointConstraint, Layout};
use crate::lanes::Item;
use crate::lanes::prelude::*;
use crate::lanes::{prefetch, with_next};
use physics_core::math::offset;
use physics_core::{Point, Pose, Rotation, Vector, Workers};

/// The error in rad of a row that only turns, for each m of tolerance.
const TURNING: f32 = 2.5;
/// The most by which a smooth error's speed can differ from its mean over a substep, as a share of the speeds involved.
const MOST_BEND: f32 = 0.25;

/// The results of a block of joints.
#[derive(Clone, Debug, Default)]
pub struct JointOutcome {
    /// For each lane, the fields of its [`JointMeasures`].
    errors: Column,
    first_errors: Column,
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
        JointMeasures { error, first_error: block.first_errors.0[lane], strain, flexing, load, conditioning }
    }

    /// The mean force and torque of the joint at one of the `joint_places`.
    #[inline]
    pub fn load(&self, at: u32) -> [Vector; 2] {
        [0, 1].map(|part| vector(self.joints[at as usize / BLOCK].quads[part][at as usize % BLOCK]))
    }

    /// Stores the results of the joint at `place` in [`Members::joints`], if they are finite.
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

/// A joint's end as the lanes see it. An end that cannot move becomes a point of the fixed frame.
struct End {
    centre: Point,
    arm: Vector,
    rotation: Rotation,
}

impl End {
    #[inline(always)]
    fn of(frame: &Frame, slot: usize, sources: &Sources<'_>) -> Self {
        if slot == 0 {
            let Pose { position, rotation } =
                if frame.body == WORLD { Pose::default() } else { sources.bodies[frame.body].pose() };
            let centre = position + rotation.cast::<f64>() * frame.anchor.coords;
            return Self { centre, arm: Vector::zeros(), rotation: rotation * frame.rotation };
        }
        let body = &sources.bodies[frame.body];
        Self {
            centre: body.centre_of_mass(),
            arm: offset(Point::origin(), frame.anchor) - body.local_centre_of_mass(),
            rotation: frame.rotation,
        }
    }
}

impl Layouts {
    pub(super) fn load_joints(&mut self, members: &Members, sources: &Sources<'_>, workers: &Workers<'_>) {
        self.joint_classes.clear();
        let (mut class, slots_of) = (0, members.slots(sources));
        let items = members.joints.iter().map(|link| {
            if self.joint_classes.get(class) != Some(&link.layout) {
                class = self.joint_classes.iter().position(|&known| known == link.layout).unwrap_or_else(|| {
                    self.joint_classes.push(link.layout);
                    self.joint_classes.len() - 1
                });
            }
            Item { slots: slots_of(link.bodies), class: class as u32 }
        });
        self.joints.arrange_on(items, self.bodies.movable.clone(), workers);

        let simd = workers.simd();
        self.joints.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                let constraint = |item: u32| &sources.joint_constraints[members.joints[item as usize].constraint as usize];
                for index in 0..blocks.len() {
                    let Some((block, later)) = blocks[index..].split_first_mut() else { break };
                    // Unused lanes copy the first joint. Both their ends are the fixed frame, so they do nothing.
                    let mut joint_constraints = [constraint(block.ends.items[0]); BLOCK];
                    for lane in 1..block.len() {
                        joint_constraints[lane] = constraint(block.ends.items[lane]);
                    }
                    block.adopt(joint_constraints[0]);
                    for lanes in Lanes::covering(token, block.len()) {
                        // A colour's joints lie far apart in memory.
                        let ahead = later.iter().take(1).flat_map(|next| next.ends.items_in(lanes));
                        let ahead = ahead.filter_map(|item| members.joints.get(item as usize));
                        ahead.clone().for_each(|link| prefetch(&sources.joint_constraints[link.constraint as usize]));
                        block.load_frames(lanes, &joint_constraints, sources);
                        ahead.flat_map(|link| link.bodies).for_each(|body| sources.bodies.prefetch(body));
                        block.load_warm_start(lanes, &joint_constraints);
                    }
                }
            });
        });
    }

    /// Gives each rotor the speed that its axis has, less the lead that the axis had on it after the last step. That is
    /// stored in the place of the curvature, which a rotor does not have.
    pub(super) fn start_rotors(&mut self, workers: &Workers<'_>) {
        if !self.joint_classes.iter().any(|layout| layout.has_rotors) {
            return;
        }
        let (simd, clock, bodies) = (workers.simd(), self.clock, &self.bodies);
        let (shift, velocity) = (Shared::reading(&bodies.shift), Shared::reading(&bodies.velocity));
        let rotation = Shared::reading(&bodies.rotation);
        self.joints.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for block in blocks.iter_mut().filter(|block| block.layout.has_rotors) {
                    for lanes in Lanes::covering(token, block.len()) {
                        block.place_frames(lanes, shift, rotation);
                    }
                    if let Some(kernel) = block.kernel {
                        kernel.write_rows(simd, block, clock);
                    }
                    for lanes in Lanes::covering(token, block.len()) {
                        let motion = block.ends.read(lanes, velocity);
                        for row in block.rows.iter_mut().filter(|row| row.is_rotor) {
                            let speed = row.jacobian(lanes).dot(&motion) - lanes.load(&row.curvature);
                            lanes.store(&mut row.curvature, lanes.splat(0.0));
                            lanes.store(&mut row.speed, speed);
                        }
                    }
                }
            });
        });
    }

    /// Has the joints that allow it [condensed](super::Condensed) from the next refresh on, which saves most of their work.
    /// The projections, the pushes and the impacts know such blocks. A solver that reads the rows itself must too.
    pub fn condense_joints(&mut self) {
        for block in self.joints.blocks_mut() {
            let Layout { point, has_rotors, .. } = block.layout;
            block.is_condensed = point && !has_rotors && block.kernel.is_some_and(|it| it.only_turns(block.layout));
        }
    }

    /// Writes the joints' rows at the bodies' current poses.
    ///
    /// If the bodies have `just_moved` for one substep at their velocities, the rows also learn their curvature:
    /// the speed at which an error changes now, less its mean speed over that substep, is half a substep of it.
    pub fn refresh_joints(&mut self, just_moved: bool, workers: &Workers<'_>) {
        self.refresh_sparse(just_moved);
        let bodies = &self.bodies;
        let (shift, rotation) = (Shared::reading(&bodies.shift), Shared::reading(&bodies.rotation));
        let (mass, velocity) = (Shared::reading(&bodies.mass), Shared::reading(&bodies.velocity));
        let (simd, clock, anisotropic) = (workers.simd(), self.clock, bodies.any_anisotropic());
        let turned = !just_moved || anisotropic && self.has_new_inertias;
        let refresh = Refresh { substep: clock.substep, has_new_curvature: just_moved, closes_gaps: self.closes_gaps };
        self.joints.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for (block, next) in with_next(blocks, JointBlock::refreshed_bytes) {
                    let before = block.separation;
                    for lanes in Lanes::covering(token, block.len()) {
                        next.fetch(lanes, 0);
                        block.place_frames(lanes, shift, rotation);
                        if turned {
                            block.ends.load_inverse_masses(lanes, mass);
                        }
                    }
                    if let Some(kernel) = block.kernel {
                        kernel.write_rows(simd, block, clock);
                    }
                    for lanes in Lanes::covering(token, block.len()) {
                        next.fetch(lanes, 1);
                        if just_moved {
                            block.measure_curvature(lanes, velocity, &before, clock);
                        }
                        block.note_errors(lanes);
                        next.fetch(lanes, 2);
                        if block.is_condensed {
                            block.condense(lanes, refresh);
                        } else {
                            block.compute_effective_mass(lanes, refresh);
                        }
                    }
                }
            });
        });
    }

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
    fn adopt(&mut self, model: &JointConstraint) {
        (self.layout, self.kernel, self.is_condensed) = (model.layout, model.kernel, false);
        let Layout { rows, parameters, .. } = model.layout;
        self.rows.resize_with(rows.into(), Default::default);
        self.parameters.resize_with(parameters.into(), Default::default);
        self.ends.inspect();
        self.first_error = Column::default();
    }

    #[inline(always)]
    fn load_frames<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        joint_constraints: &[&JointConstraint; BLOCK],
        sources: &Sources<'_>,
    ) {
        let mut quads = [[[0.0; 4]; 5]; BLOCK];
        for lane in lanes.first()..(lanes.first() + Lanes::<S>::WIDTH).min(self.len()) {
            let [first, second] = &joint_constraints[lane].frames;
            let first = End::of(first, self.ends.slots.get(0, lane), sources);
            let second = End::of(second, self.ends.slots.get(1, lane), sources);
            let (offset, turns) =
                (offset(first.centre, second.centre), [first.rotation.coords, second.rotation.coords]);
            quads[lane] =
                [quad(first.arm, 0.0), quad(second.arm, 0.0), quad(offset, 0.0), turns[0].into(), turns[1].into()];
        }
        macro_rules! part {
            ($index:expr) => {
                lanes.gather(
                    #[inline(always)]
                    |lane| quads[lane][$index],
                )
            };
        }
        let (arms, offset) = ([V3::<S>::of(part!(0)), V3::of(part!(1))], V3::<S>::of(part!(2)));
        lanes.store_all(&mut self.offset, offset.0);
        let size = lanes.max(offset.norm(), arms[0].norm() + arms[1].norm());
        lanes.store(&mut self.tolerance, lanes.clamp(size * 0.01, lanes.splat(2e-4), lanes.splat(2e-3)));
        for side in 0..2 {
            lanes.store_all(&mut self.local_arms[side], arms[side].0);
            lanes.store_all(&mut self.total[side], lanes.zeros().0);
            if self.kernel.is_some() {
                lanes.store_all(&mut self.local_rotations[side], part!(3 + side));
            }
        }
    }

    #[inline(always)]
    fn load_warm_start<S: Token>(&mut self, lanes: Lanes<S>, joint_constraints: &[&JointConstraint; BLOCK]) {
        macro_rules! gather {
            ($list:ident[$index:expr]) => {
                lanes.gather(
                    #[inline(always)]
                    |lane| joint_constraints[lane].$list[$index],
                )
            };
        }
        let first = 2 * usize::from(self.layout.point);
        if self.layout.point {
            lanes.store_all(&mut self.point.impulse, V3::<S>::of(gather!(warm_start[0])).0);
            lanes.store_all(&mut self.point.curvature, V3::<S>::of(gather!(warm_start[1])).0);
        }
        for (index, rows) in self.rows.chunks_mut(2).enumerate() {
            for (row, held) in rows.iter_mut().zip(gather!(warm_start[first + index]).chunks(2)) {
                lanes.store(&mut row.impulse, held[0]);
                lanes.store(&mut row.curvature, held[1]);
            }
        }
        for (index, columns) in self.parameters.iter_mut().enumerate() {
            lanes.store_all(columns, gather!(parameters[index]));
        }
    }

    #[inline(always)]
    fn place_frames<S: Token>(&mut self, lanes: Lanes<S>, shift: Shared<'_, 2>, rotation: Shared<'_, 1>) {
        let (mut arms, mut shifts) = ([lanes.zeros(); 2], [lanes.zeros(); 2]);
        for side in 0..2 {
            let slots = &self.ends.slots;
            let turn = Quat::<S>::of(rotation.read(lanes, slots, side, 0));
            (arms[side], shifts[side]) =
                (turn.rotate(lanes.v3(&self.local_arms[side])), V3::of(shift.read(lanes, slots, side, 0)));
            lanes.store_all(&mut self.arms[side], arms[side].0);
            if self.kernel.is_some() {
                let frame = turn * Quat::of(lanes.load_all(&self.local_rotations[side]));
                lanes.store_all(&mut self.rotations[side], frame.parts());
            }
        }
        if self.kernel.is_some() {
            lanes.store_all(&mut self.first_shift, shifts[0].0);
        }
        let separation = (lanes.v3(&self.offset) + (arms[1] - arms[0])) + (shifts[1] - shifts[0]);
        lanes.store_all(&mut self.separation, separation.0);
    }

    #[inline(always)]
    fn measure_curvature<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        velocity: Shared<'_, 2>,
        before: &[Column; 3],
        clock: Clock,
    ) {
        let (motion, rate) = (self.ends.read(lanes, velocity), lanes.splat(clock.substep.recip()));
        if self.layout.point {
            let mean = (lanes.v3(&self.separation) - lanes.v3(before)).scaled(rate);
            let curvature = (motion.relative(lanes, &self.arms).0 - mean).scaled(rate + rate);
            lanes.store_all(&mut self.point.curvature, curvature.0);
        }
        if self.rows.is_empty() {
            return;
        }
        let (mut now, speeds, spin) = (lanes.splat(0.0), sum_of_speeds(&motion), motion.angular[1] - motion.angular[0]);
        for (index, row) in self.rows.iter_mut().enumerate() {
            let mean = (lanes.load(&row.error) - lanes.load(&row.last_error)) * rate;
            if !row.is_twin {
                let speed =
                    if self.is_condensed { row.axis(lanes).dot(spin) } else { row.jacobian(lanes).dot(&motion) };
                now = speed - lanes.load(&row.speed);
            }
            // A limit that changes sides, or a new target, makes an error jump. That is no curvature.
            let smooth = (now - mean).abs().simd_lt((speeds + now.abs()) * MOST_BEND)
                & lanes.load(&row.coefficients[0]).simd_gt(lanes.splat(0.0));
            let curvature = (now - mean) * (rate + rate);
            let locked = index < self.layout.locked.into();
            lanes.store(&mut row.curvature, if locked { curvature } else { lanes.only(smooth, curvature) });
        }
    }

    #[inline(always)]
    fn note_errors<S: Token>(&mut self, lanes: Lanes<S>) {
        for row in &mut self.rows {
            let error = lanes.load(&row.error);
            lanes.store(&mut row.last_error, error);
        }
    }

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
            put!(lanes.v3(&self.point.impulse).scaled(lanes.splat(rate)).and(zero));
            put!(lanes.v3(&self.point.curvature).and(zero));
        }
        for rows in self.rows.chunks(2) {
            let (a, b) = (&rows[0], &rows[rows.len() - 1]);
            let forces = [lanes.load(&a.impulse) * rate, lanes.load(&b.impulse) * rate];
            put!([forces[0], a.kept_beside_force(lanes, &motion), forces[1], b.kept_beside_force(lanes, &motion)]);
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
        // Springs are not made orthogonal to one another. So where they alone hold a joint, they fight once `ω h` passes 1.
        if !self.layout.point && self.layout.locked == 0 && self.rows.len() >= 3 {
            for row in self.rows.iter().filter(|row| !row.is_rotor) {
                let [stiffness, _, compliance] = lanes.load_all(&row.coefficients);
                let square = stiffness * lanes.inverse(compliance * lanes.load(&row.mass)) * (clock.step / 4.0).powi(2);
                let is_hold = lanes.load(&row.bounds[0]).simd_eq(lanes.splat(f32::NEG_INFINITY));
                conditioning =
                    lanes.max(lanes.only(is_hold & lanes.load(&row.bounds[1]).simd_gt(zero), square), conditioning);
            }
        }
        lanes.store(&mut outcome.conditioning, conditioning);
        lanes.store(&mut outcome.first_errors, lanes.load(&self.first_error));
        lanes.store(&mut outcome.errors, self.worst_error(lanes, clock.substep));
    }
}

/// The two bodies' spins, and the speed between them.
#[inline(always)]
fn sum_of_speeds<S: Token>(motion: &super::Motion<S>) -> Wide<S> {
    (motion.linear[1] - motion.linear[0]).norm() + (motion.angular[0].norm() + motion.angular[1].norm())
}
