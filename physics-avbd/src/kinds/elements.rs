//! The elements of soft bodies, linearised once in each small step.

use physics_solvers::blocks::prelude::*;
use physics_solvers::blocks::{ElementBlock, Hosts, soft};

use super::{Kind, State};
use crate::algebra::diagonal;
use crate::ends::End;
use crate::onset::Onset;
use crate::penalty::{GAIN, Phase, Row, Substep, TermColumns};

/// The error that is let stand, as a share of an edge's length. With a fifth of it ropes stretch less, but
/// one that swings under a heavy load can blow up.
const EDGE_TOLERANCE: f32 = 0.01;
/// The same for other elements, in m, in rad or as a strain.
const TOLERANCE: f32 = 0.01;

pub struct Terms<const R: usize> {
    rows: [TermColumns; R],
    /// Of the first row's impulse. The others have none.
    bounds: [Column; 2],
    /// Each row's inverse effective mass.
    responses: [Column; R],
    /// In use for leashes.
    onset: Onset,
}

impl<const R: usize> Default for Terms<R> {
    fn default() -> Self {
        let (rows, bounds) = (std::array::from_fn(|_| TermColumns::default()), Default::default());
        Self { rows, bounds, responses: [Column::default(); R], onset: Onset::default() }
    }
}

impl<const N: usize, const R: usize, const P: usize> Kind<N> for ElementBlock<N, R, P> {
    type Terms = Terms<R>;
    type Impulses<S: Token> = [Wide<S>; R];
    type Speeds<S: Token> = [Wide<S>; R];

    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    #[inline]
    fn named(&self, lane: usize, first_particle: usize, _: &Hosts) -> [Option<usize>; N] {
        self.slots.of(lane).map(|slot| Some(first_particle + slot))
    }

    fn is_internal(&self) -> bool {
        N > 1
    }

    #[inline(always)]
    fn prepare<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        terms: &mut Terms<R>,
        ends: &mut [End; N],
        state: State<'_>,
    ) -> Wide<S> {
        let (zero, endless, substep) = (lanes.splat(0.0), lanes.splat(f32::INFINITY), state.substep);
        let (shifts, inverse_masses) = self.slots.read_all(lanes, state.particle_shift);
        let (velocities, rows) =
            (self.slots.read_all(lanes, state.particle_velocity).0, self.rows(lanes, &shifts, state.elapsed));
        let shape = &self.shape[..];
        let (bounds, tolerance) = match N {
            1 => ([-endless, zero], lanes.splat(TOLERANCE)),
            2 => {
                let yields = lanes.load(&shape[1]) * substep.length;
                ([-yields, yields], lanes.load(&shape[0]) * EDGE_TOLERANCE)
            }
            _ => ([-endless, endless], lanes.splat(TOLERANCE)),
        };
        lanes.store_all(&mut terms.bounds, bounds);
        let (mut hessians, mut stale) = ([diagonal(lanes, lanes.zeros()); N], zero);
        for (index, row) in rows.iter().enumerate() {
            let (stiffness, response) = (lanes.load(&self.stiffness[index]), row.response(&inverse_masses));
            if Self::SWIVELS && index == 0 && substep.phase != Phase::Separate {
                lanes.store(&mut self.impulse[0], -(stiffness * row.error * substep.length));
            }
            let (mass, held) = (lanes.inverse(response), lanes.load(&self.impulse[index]));
            let ramp = substep.ramp(lanes, GAIN, mass, held.abs(), tolerance);
            let (is_elastic, rate) = (stiffness.simd_lt(endless), soft::speed(&row.gradient, &velocities));
            let mut offset = -self.own_speed(lanes, row);
            if N == 2 {
                // An edge that turns grows longer than its straight row says, by `|v⊥|² h² / 2l`.
                let (relative, length) = (velocities[N - 1] - velocities[0], row.error + lanes.load(&self.shape[0]));
                let bend = (relative.dot(relative) - rate * rate) * lanes.inverse(length) * substep.lead();
                offset += lanes.only(!is_elastic, bend);
                hessians = [diagonal(lanes, V3([substep.geometric::<S>(held, lanes.inverse(length)); 3])); N];
            }
            // A damper of one small step calms the ringing that those steps barely resolve.
            let coefficients = [
                is_elastic.select(stiffness, lanes.splat(1.0)),
                lanes.only(is_elastic, stiffness * substep.length),
                lanes.only(is_elastic, lanes.splat(1.0)),
            ];
            let error = self.flow(lanes, row.error, lanes.min(stiffness, substep.stiffness(mass, ramp)));
            let speed = rate + offset;
            let mut own = Row { error, speed, offset, mass, held, bounds, coefficients, tolerance };
            if N == 1 {
                stale = terms.onset.begin(lanes, &mut own, ramp, substep);
            }
            let own = substep.terms(lanes, own, ramp);
            terms.rows[index].set(lanes, own);
            lanes.store(&mut terms.responses[index], response);
            self.keep_gradient(lanes, index, &row.gradient);
            for corner in 0..N {
                hessians[corner] = hessians[corner] + Sym3::outer(row.gradient[corner], own.penalty);
            }
        }
        for corner in 0..N {
            ends[corner].set_linear_hessian(lanes, hessians[corner]);
        }
        stale
    }

    #[inline(always)]
    fn speeds<S: Token>(&self, lanes: Lanes<S>, _: &Terms<R>, state: State<'_>) -> [Wide<S>; R] {
        let (velocities, mut speeds) = (self.slots.read_all(lanes, state.particle_velocity).0, [lanes.splat(0.0); R]);
        for row in 0..R {
            speeds[row] = soft::speed(&self.kept_gradient(lanes, row), &velocities);
        }
        speeds
    }

    #[inline(always)]
    fn update<S: Token>(&mut self, lanes: Lanes<S>, terms: &Terms<R>, speeds: [Wide<S>; R]) -> Wide<S> {
        let impulses = self.impulses(lanes, terms, Some(speeds));
        let change = (impulses[0] - lanes.load(&self.impulse[0])).abs() * lanes.load(&terms.responses[0]);
        lanes.store_all(&mut self.impulse, impulses);
        // Only an edge's error is a length.
        if N == 2 { change } else { lanes.splat(0.0) }
    }

    #[inline(always)]
    fn impulses<S: Token>(&self, lanes: Lanes<S>, terms: &Terms<R>, speeds: Option<[Wide<S>; R]>) -> [Wide<S>; R] {
        let mut impulses = lanes.load_all(&self.impulse);
        if let Some(speeds) = speeds {
            for row in 0..R {
                impulses[row] = terms.rows[row].get(lanes).impulse(impulses[row], speeds[row]);
            }
        }
        if N <= 2 {
            impulses[0] = lanes.clamp(impulses[0], lanes.load(&terms.bounds[0]), lanes.load(&terms.bounds[1]));
        }
        impulses
    }

    #[inline(always)]
    fn write<S: Token>(&self, lanes: Lanes<S>, _: &Terms<R>, impulses: [Wide<S>; R], corner: usize, end: &mut End) {
        let mut sum = self.kept_gradient(lanes, 0)[corner].scaled(impulses[0]);
        for row in 1..R {
            sum += self.kept_gradient(lanes, row)[corner].scaled(impulses[row]);
        }
        end.set_impulse(lanes, sum);
    }

    /// Elements report no forces, but an edge that is overloaded breaks.
    #[inline(always)]
    fn finish<S: Token>(&mut self, lanes: Lanes<S>, terms: &Terms<R>, speeds: [Wide<S>; R], substep: Substep) {
        let impulse = self.bound(lanes, lanes.load(&self.impulse[0]), substep.length);
        lanes
            .store(&mut self.impulse[0], if N == 1 { terms.onset.lasting(lanes, impulse, speeds[0]) } else { impulse });
    }
}
