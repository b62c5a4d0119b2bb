//! The contacts and attachments of particles. The rigid body at a link's far end is its fifth vertex, so it takes part
//! in the same descent as the particles.

use physics_solvers::blocks::prelude::*;
use physics_solvers::blocks::{Hosts, LinkBlock};

use super::{Kind, State};
use crate::algebra::{Hessian, diagonal};
use crate::ends::End;
use crate::onset::Onset;
use crate::penalty::{self, GAIN, Row, Substep, TermColumns};

/// The overlap that is let stand, in m.
const TOLERANCE: f32 = 2e-3;
/// The index of the body's end.
const BODY: usize = 4;

#[derive(Default)]
pub struct Terms {
    /// The slots of the bodies.
    bodies: Slots<1>,
    /// How fast their surfaces slide along them, in m/s.
    belt: [Column; 3],
    normal: TermColumns,
    /// The penalty across the normal.
    friction: Column,
    /// The inverse effective mass along it.
    response: Column,
    onset: Onset,
}

impl Kind<5> for LinkBlock {
    type Terms = Terms;
    type Impulses<S: Token> = V3<S>;
    type Speeds<S: Token> = V3<S>;

    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    #[inline]
    fn named(&self, lane: usize, first_particle: usize, hosts: &Hosts) -> [Option<usize>; 5] {
        let [a, b, c, d] = self.slots.of(lane).map(|slot| (slot > 0).then_some(first_particle + slot));
        // Between particles the weights cancel, and against a body they sum to one.
        let has_body = self.weights.iter().map(|weight| weight.0[lane]).sum::<f32>().abs() > 0.5;
        [a, b, c, d, has_body.then(|| hosts.slot(self.hosts.get(0, lane)))]
    }

    fn adopt(&self, terms: &mut Terms, hosts: &Hosts) {
        terms.bodies = Slots::default();
        (0..self.hosts.len()).for_each(|lane| terms.bodies.push([hosts.slot(self.hosts.get(0, lane)) as u32]));
        for lane in 0..BLOCK {
            terms.belt.iter_mut().zip(&self.surface_velocity(lane)).for_each(|(column, &part)| column.0[lane] = part);
        }
    }

    #[inline(always)]
    fn prepare<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        terms: &mut Terms,
        ends: &mut [End; 5],
        state: State<'_>,
    ) -> Wide<S> {
        let (zero, substep, normal) = (lanes.splat(0.0), state.substep, lanes.v3(&self.normal));
        let ((moved, response), velocity) = (self.blend(lanes, state.particle_shift), self.speeds(lanes, terms, state));
        let [along, across] = lanes.load_all(&self.host_response);
        lanes.store(&mut terms.response, response + along);
        // A link that began in overlap lets it out at a steady speed.
        let host_shift = state.hosts.records()[1];
        let error = self.gap(lanes, moved, host_shift, state.elapsed);
        let offset =
            (self.gap(lanes, moved, host_shift, state.elapsed + substep.length) - error) * substep.length.recip();
        let mut row = Row::<S> {
            error,
            speed: normal.dot(velocity) + offset,
            offset,
            mass: lanes.inverse(response + along),
            held: lanes.load(&self.normal_impulse),
            bounds: [lanes.load(&self.least), lanes.splat(f32::INFINITY)],
            coefficients: penalty::rigid(lanes),
            tolerance: lanes.splat(TOLERANCE),
        };
        let ramp = substep.ramp(lanes, GAIN, row.mass, row.held.abs(), row.tolerance);
        let stale = terms.onset.begin(lanes, &mut row, ramp, substep);
        let own = substep.rigid(lanes, row, ramp);
        terms.normal.set(lanes, own);

        let (mass, friction) = (lanes.inverse(response + across), lanes.load(&self.friction));
        let sliding = (velocity - normal.scaled(normal.dot(velocity))).norm();
        let rubs = own.penalty.simd_gt(zero) & friction.simd_gt(zero);
        let penalty = lanes.only(rubs, ramp.friction(lanes, mass, sliding, friction * row.held.abs()));
        lanes.store(&mut terms.friction, penalty);

        let hessian = Sym3::outer(normal, own.penalty - penalty) + diagonal(lanes, V3([penalty; 3]));
        for (end, weight) in ends.iter_mut().zip(&self.weights).filter(|(end, _)| end.colours != 0) {
            end.set_linear_hessian(lanes, hessian.scaled(lanes.load(weight) * lanes.load(weight)));
        }
        if ends[BODY].colours != 0 {
            let arm = lanes.v3(&self.arm);
            let (mut hessian, is_attached) =
                (Hessian::of_point(lanes, hessian).at_arm(arm), row.bounds[0].simd_lt(zero));
            hessian.resist_turning(lanes, lanes.only(is_attached, substep.geometric::<S>(row.held, arm.norm())));
            ends[BODY].set_hessian(lanes, hessian);
        }
        stale
    }

    #[inline(always)]
    fn is_idle(&self, terms: &Terms) -> bool {
        let mut is_idle = true;
        for lane in 0..BLOCK {
            is_idle &=
                (lane >= self.len()) | ((terms.normal.penalty(lane) == 0.0) & (self.normal_impulse.0[lane] == 0.0));
        }
        is_idle
    }

    #[inline(always)]
    fn speeds<S: Token>(&self, lanes: Lanes<S>, terms: &Terms, state: State<'_>) -> V3<S> {
        let own = self.blend(lanes, state.particle_velocity).0 - lanes.v3(&terms.belt);
        if terms.bodies.is_empty() {
            return own;
        }
        let spin = V3::<S>::of(state.velocity.read(lanes, &terms.bodies, 0, 1));
        own - (V3::of(state.velocity.read(lanes, &terms.bodies, 0, 0)) + spin.cross(lanes.v3(&self.arm)))
    }

    #[inline(always)]
    fn update<S: Token>(&mut self, lanes: Lanes<S>, terms: &Terms, velocity: V3<S>) -> Wide<S> {
        let (before, (normal, friction)) = (lanes.load(&self.normal_impulse), solve(lanes, self, terms, velocity));
        lanes.store(&mut self.normal_impulse, normal);
        lanes.store_all(&mut self.friction_impulse, friction.0);
        (normal - before).abs() * lanes.load(&terms.response)
    }

    #[inline(always)]
    fn impulses<S: Token>(&self, lanes: Lanes<S>, terms: &Terms, velocity: Option<V3<S>>) -> V3<S> {
        let Some(velocity) = velocity else { return self.held(lanes) };
        let (normal, friction) = solve(lanes, self, terms, velocity);
        lanes.v3(&self.normal).scaled(normal) + friction
    }

    #[inline(always)]
    fn write<S: Token>(&self, lanes: Lanes<S>, _: &Terms, impulse: V3<S>, index: usize, end: &mut End) {
        match self.weights.get(index) {
            Some(weight) => end.set_impulse(lanes, impulse.scaled(lanes.load(weight))),
            None => end.set_wrench(lanes, -impulse, impulse.cross(lanes.v3(&self.arm))),
        }
    }

    #[inline(always)]
    fn finish<S: Token>(&mut self, lanes: Lanes<S>, terms: &Terms, velocity: V3<S>, _: Substep) {
        let total = lanes.v3(&self.total) + self.held(lanes);
        lanes.store_all(&mut self.total, total.0);
        let lasting =
            terms.onset.lasting(lanes, lanes.load(&self.normal_impulse), lanes.v3(&self.normal).dot(velocity));
        self.hold(lanes, lasting, lanes.v3(&self.friction_impulse));
    }
}

/// The impulses along the normal and across it, if the two sides part at `velocity`.
#[inline(always)]
fn solve<S: Token>(lanes: Lanes<S>, block: &LinkBlock, terms: &Terms, velocity: V3<S>) -> (Wide<S>, V3<S>) {
    let normal = lanes.v3(&block.normal);
    let pushed = terms.normal.get(lanes).impulse(lanes.load(&block.normal_impulse), normal.dot(velocity));
    let rubbed = lanes.v3(&block.friction_impulse) - velocity.scaled(lanes.load(&terms.friction));
    block.within_bounds(lanes, pushed, rubbed)
}
