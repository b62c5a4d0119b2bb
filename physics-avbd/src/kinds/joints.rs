//! Joints between two bodies. Their rows are orthogonal, so each can take its penalty from its own effective mass.

use physics_solvers::blocks::joint::MAX_PULL_SPEED;
use physics_solvers::blocks::prelude::*;
use physics_solvers::blocks::{Hosts, Jacobian, JointBlock, Motion, RowColumns};

use super::{Kind, State};
use crate::algebra::{Hessian, diagonal, free_axes};
use crate::ends::End;
use crate::onset::Onset;
use crate::penalty::{self, GAIN, Phase, Row, Substep, TermColumns};

/// A point's penalty in any direction has at least this share of its mean. A small body on a long arm has next to no
/// effective mass across it, and the multipliers along the arm would spin it wildly as the arm turns.
const LEAST_SHARE: f32 = 0.02;

#[derive(Default)]
pub struct Terms {
    point_kept: Column,
    point_penalty: [Column; 6],
    point_bias: [Column; 3],
    rows: Vec<RowTerms>,
}

#[derive(Clone, Default)]
struct RowTerms {
    terms: TermColumns,
    /// Of the impulse.
    bounds: [Column; 2],
    onset: Onset,
}

impl Kind<2> for JointBlock {
    type Terms = Terms;
    type Impulses<S: Token> = Motion<S>;
    type Speeds<S: Token> = Motion<S>;

    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    #[inline]
    fn named(&self, lane: usize, _: usize, _: &Hosts) -> [Option<usize>; 2] {
        [Some(self.ends.slots.get(0, lane)), Some(self.ends.slots.get(1, lane))]
    }

    fn is_internal(&self) -> bool {
        self.layout.is_internal
    }

    fn adopt(&self, terms: &mut Terms, _: &Hosts) {
        terms.rows.resize(terms.rows.len().max(self.rows.len()), RowTerms::default());
    }

    #[inline(always)]
    fn prepare<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        terms: &mut Terms,
        ends: &mut [End; 2],
        state: State<'_>,
    ) -> Wide<S> {
        let (substep, tolerance) = (state.substep, lanes.load(&self.tolerance));
        let mut at_anchors = Hessian::zero(lanes);
        if self.layout.point {
            let (mass, separation) = (lanes.sym3(&self.point.mass), lanes.v3(&self.separation));
            let (mean_mass, load) = ((mass.0[0] + mass.0[1] + mass.0[2]) * (1.0 / 3.0), lanes.v3(&self.point.impulse));
            let ramp = substep.ramp(lanes, GAIN, mean_mass, load.norm(), tolerance);
            let rate = lanes.min(lanes.splat(MAX_PULL_SPEED) / separation.norm(), lanes.splat(substep.mending_rate()));
            let bend = lanes.v3(&self.point.curvature).scaled(lanes.splat(substep.lead()));
            let least = free_axes(lanes, mass).scaled(mean_mass * LEAST_SHARE);
            at_anchors.linear = (mass + diagonal(lanes, least)).scaled(ramp.gain);
            lanes.store(&mut terms.point_kept, substep.kept(ramp));
            lanes.store_all(&mut terms.point_penalty, at_anchors.linear.0);
            lanes.store_all(&mut terms.point_bias, (separation.scaled(rate) + bend).0);
        }
        let (motion, mut stale) = (self.ends.read(lanes, state.velocity), lanes.splat(0.0));
        for (row, terms) in self.rows.iter().zip(&mut terms.rows) {
            stale = lanes.max(prepare_row(lanes, row, terms, &motion, tolerance, substep), stale);
        }
        let load = self.impulses(lanes, terms, None).linear[1].norm();
        for (side, end) in ends.iter_mut().enumerate().filter(|(_, end)| end.colours != 0) {
            let arm = lanes.v3(&self.arms[side]);
            let mut hessian = at_anchors.at_arm(arm);
            hessian.resist_turning(lanes, substep.geometric::<S>(load, arm.norm()));
            for (row, RowTerms { terms, .. }) in self.rows.iter().zip(&terms.rows) {
                hessian.add_row(lanes.v3(&row.linear[side]), lanes.v3(&row.angular[side]), terms.get(lanes).penalty);
            }
            end.set_hessian(lanes, hessian);
        }
        stale
    }

    #[inline(always)]
    fn speeds<S: Token>(&self, lanes: Lanes<S>, _: &Terms, state: State<'_>) -> Motion<S> {
        self.ends.read(lanes, state.velocity)
    }

    #[inline(always)]
    fn update<S: Token>(&mut self, lanes: Lanes<S>, terms: &Terms, motion: Motion<S>) -> Wide<S> {
        let mut residual = lanes.splat(0.0);
        if self.layout.point {
            let (impulse, mass) = (point_impulse(lanes, self, terms, &motion), lanes.load_all(&self.point.mass));
            residual = (impulse - lanes.v3(&self.point.impulse)).norm() * lanes.inverse(mass[0] + mass[1] + mass[2]);
            lanes.store_all(&mut self.point.impulse, impulse.0);
        }
        for (row, terms) in self.rows.iter_mut().zip(&terms.rows) {
            let impulse = terms.impulse(lanes, row, &motion);
            let change = (impulse - lanes.load(&row.impulse)).abs() * lanes.inverse(lanes.load(&row.mass));
            residual = lanes.max(change, residual);
            lanes.store(&mut row.impulse, impulse);
        }
        residual
    }

    #[inline(always)]
    fn impulses<S: Token>(&self, lanes: Lanes<S>, terms: &Terms, motion: Option<Motion<S>>) -> Motion<S> {
        let mut sum = Motion::zero(lanes);
        if self.layout.point {
            let impulse = match &motion {
                Some(motion) => point_impulse(lanes, self, terms, motion),
                None => lanes.v3(&self.point.impulse),
            };
            sum = Jacobian::along(impulse, [lanes.v3(&self.arms[0]), lanes.v3(&self.arms[1])]);
        }
        for (row, terms) in self.rows.iter().zip(&terms.rows) {
            let impulse = match &motion {
                Some(motion) => terms.impulse(lanes, row, motion),
                None => terms.bounded(lanes, lanes.load(&row.impulse)),
            };
            sum = sum.plus(row.jacobian(lanes), impulse);
        }
        sum
    }

    #[inline(always)]
    fn write<S: Token>(&self, lanes: Lanes<S>, _: &Terms, impulses: Motion<S>, side: usize, end: &mut End) {
        end.set_wrench(lanes, impulses.linear[side], impulses.angular[side]);
    }

    #[inline(always)]
    fn finish<S: Token>(&mut self, lanes: Lanes<S>, terms: &Terms, motion: Motion<S>, substep: Substep) {
        self.count(lanes, substep.share);
        for (row, terms) in self.rows.iter_mut().zip(&terms.rows).skip(self.layout.locked.into()) {
            let lasting = terms.onset.lasting(lanes, lanes.load(&row.impulse), row.jacobian(lanes).dot(&motion));
            lanes.store(&mut row.impulse, lasting);
        }
    }
}

/// Returns the row's stale overlap.
#[inline(always)]
fn prepare_row<S: Token>(
    lanes: Lanes<S>,
    row: &RowColumns,
    terms: &mut RowTerms,
    motion: &Motion<S>,
    tolerance: Wide<S>,
    substep: Substep,
) -> Wide<S> {
    let (mass, held) = (lanes.load(&row.mass), lanes.load(&row.impulse));
    // A row that the others make redundant holds nothing.
    let (acts, [low, high]) = (mass.simd_gt(lanes.splat(0.0)), lanes.load_all(&row.bounds));
    let bounds = [lanes.only(acts, low * substep.length), lanes.only(acts, high * substep.length)];
    lanes.store_all(&mut terms.bounds, bounds);
    let offset = lanes.load(&row.curvature) * substep.lead() - lanes.load(&row.speed);
    let (error, speed) = (lanes.load(&row.error), row.jacobian(lanes).dot(motion) + offset);
    let mut own =
        Row { error, speed, offset, mass, held, bounds, coefficients: lanes.load_all(&row.coefficients), tolerance };
    let ramp = substep.ramp(lanes, GAIN, mass, held.abs(), tolerance);
    let stale = terms.onset.begin(lanes, &mut own, ramp, substep);
    if row.is_rotor && substep.phase != Phase::Separate {
        // A rotor is a mass, so it is taken into the matrix whole.
        let penalty = lanes.only(acts, lanes.inverse(lanes.load(&row.inverse_armature) * substep.share));
        terms.terms.set(lanes, penalty::Terms { kept: lanes.splat(0.0), penalty, bias: -lanes.load(&row.speed) });
    } else {
        terms.terms.set(lanes, substep.terms(lanes, own, ramp));
    }
    stale
}

#[inline(always)]
fn point_impulse<S: Token>(lanes: Lanes<S>, block: &JointBlock, terms: &Terms, motion: &Motion<S>) -> V3<S> {
    let speed = motion.relative(lanes, &block.arms).0 + lanes.v3(&terms.point_bias);
    lanes.v3(&block.point.impulse).scaled(lanes.load(&terms.point_kept)) - lanes.sym3(&terms.point_penalty) * speed
}

impl RowTerms {
    #[inline(always)]
    fn impulse<S: Token>(&self, lanes: Lanes<S>, row: &RowColumns, motion: &Motion<S>) -> Wide<S> {
        self.bounded(lanes, self.terms.get(lanes).impulse(lanes.load(&row.impulse), row.jacobian(lanes).dot(motion)))
    }

    #[inline(always)]
    fn bounded<S: Token>(&self, lanes: Lanes<S>, impulse: Wide<S>) -> Wide<S> {
        lanes.clamp(impulse, lanes.load(&self.bounds[0]), lanes.load(&self.bounds[1]))
    }
}
