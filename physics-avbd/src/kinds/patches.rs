//! Contact patches. Friction is bounded by the normal impulse at the same velocities, as in the paper.

use physics_solvers::blocks::prelude::*;
use physics_solvers::blocks::{Hosts, PatchAxes, PatchBlock, Wrench, contact};

use super::{Kind, State};
use crate::algebra::{ENTRIES, Hessian, diagonal, rows, transposed_times};
use crate::ends::End;
use crate::graph::Graph;
use crate::onset::Onset;
use crate::penalty::{self, PATCH_GAIN, Ramp, Row, Substep, TermColumns};

#[derive(Default)]
pub struct Terms {
    points: [TermColumns; 4],
    /// The penalties against sliding, rolling and spinning.
    friction: [Column; 3],
    onsets: [Onset; 4],
    /// The share of its bodies' masses that each patch takes its penalties from.
    share: Column,
    /// The overlap at which the load would rest, in tolerances.
    pub sag: Column,
}

impl Terms {
    /// Two compounds can meet in dozens of patches, each of which has their whole effective mass. Together the penalties
    /// would dwarf the bodies, which then rattle. So patches share the mass once both bodies have many.
    pub fn share_out(&mut self, block: &PatchBlock, graph: &Graph) {
        /// A body in a stack or a heap rests on and under about this many others.
        const USUAL: u32 = 8;
        self.share = Column([1.0; BLOCK]);
        for (lane, share) in self.share.0.iter_mut().enumerate().take(block.len()) {
            let degree = |side: usize| graph.degree(block.ends.slots.get(side, lane)).unwrap_or(u32::MAX);
            *share = USUAL as f32 / degree(0).min(degree(1)).max(USUAL) as f32;
        }
    }
}

/// The speeds or the impulses of a patch's rows.
#[derive(Clone, Copy)]
pub struct Rows<S: Token> {
    points: [Wide<S>; 4],
    friction: V3<S>,
    /// About the patch's axes, if the block has rich surfaces.
    rolling: V3<S>,
}

impl Kind<2> for PatchBlock {
    type Terms = Terms;
    type Impulses<S: Token> = Wrench<S>;
    type Speeds<S: Token> = Rows<S>;

    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    #[inline]
    fn named(&self, lane: usize, _: usize, _: &Hosts) -> [Option<usize>; 2] {
        [Some(self.ends.slots.get(0, lane)), Some(self.ends.slots.get(1, lane))]
    }

    #[inline(always)]
    fn prepare<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        terms: &mut Terms,
        ends: &mut [End; 2],
        state: State<'_>,
    ) -> Wide<S> {
        contact::measure(lanes, self, state.shift);
        let (zero, speeds) = (lanes.splat(0.0), self.speeds(lanes, terms, state));
        let (mut load, mut mass) = (zero, zero);
        for point in self.points() {
            (load, mass) = (load + lanes.load(&point.impulse), mass + lanes.load(&point.mass));
        }
        let share = lanes.load(&terms.share);
        mass *= share;
        let ramp = state.substep.ramp(lanes, PATCH_GAIN, mass, load, lanes.load(&self.tolerance));
        let (normal, stale) = prepare_points(lanes, self, terms, speeds, ramp, state);

        let mut sag = state.substep.sag(lanes, mass, load, ramp) * lanes.inverse(lanes.load(&self.tolerance));
        if let Some(surface) = self.surface() {
            sag = lanes.only(lanes.load(&surface.coefficients[2]).simd_eq(zero), sag);
        }
        lanes.store(&mut terms.sag, sag);

        let (is_near, mut penalties) = (normal.0[0].simd_gt(zero), [zero; 3]);
        let (mass, most) = (lanes.load(&self.friction_mass) * share, lanes.load(&self.friction) * load);
        let rubs = is_near & lanes.load(&self.friction).simd_gt(zero);
        penalties[0] = lanes.only(rubs, ramp.friction(lanes, mass, speeds.friction.norm(), most));
        if let Some(surface) = self.surface() {
            let V3([along, across, about]) = speeds.rolling;
            let speeds = [(along * along + across * across).sqrt(), about];
            for index in 0..2 {
                let (inertia, lever) = (lanes.load(&surface.inertia[index]), lanes.load(&surface.levers[index]));
                let penalty = ramp.friction(lanes, inertia * share, speeds[index], lever * load);
                penalties[1 + index] = lanes.only(is_near & lever.simd_gt(zero), penalty);
            }
        }
        lanes.store_all(&mut terms.friction, penalties);

        let hessian = hessian(lanes, self.axes(lanes), normal, penalties, lanes.load(&self.radius));
        for (end, arm) in ends.iter_mut().zip(&self.arms).filter(|(end, _)| end.colours != 0) {
            end.set_hessian(lanes, hessian.at_arm(lanes.v3(arm)));
        }
        stale
    }

    #[inline(always)]
    fn speeds<S: Token>(&self, lanes: Lanes<S>, _: &Terms, state: State<'_>) -> Rows<S> {
        let (axes, relative) = (self.axes(lanes), self.relative(lanes, state.velocity));
        let (normal, mut points) = (self.normal_speeds(lanes, &axes, relative), [lanes.splat(0.0); 4]);
        for index in 0..4 {
            if index < self.points_used {
                points[index] = self.points[index].at(lanes, normal);
            }
        }
        let rolling = if self.rich { axes.parts(relative.1) } else { lanes.zeros() };
        Rows { points, friction: contact::sliding(lanes, self, &axes, relative), rolling }
    }

    #[inline(always)]
    fn update<S: Token>(&mut self, lanes: Lanes<S>, terms: &Terms, speeds: Rows<S>) -> Wide<S> {
        let (impulses, mut change) = (solve(lanes, self, terms, speeds), lanes.splat(0.0));
        for index in 0..4 {
            if index < self.points_used {
                change += impulses.points[index] - lanes.load(&self.points[index].impulse);
                lanes.store(&mut self.points[index].impulse, impulses.points[index]);
            }
        }
        lanes.store_all(&mut self.friction_impulse, impulses.friction.0);
        if let Some(surface) = self.surface_mut() {
            lanes.store_all(&mut surface.resistance, impulses.rolling.0);
        }
        change.abs() * lanes.load(&self.response[0])
    }

    #[inline(always)]
    fn impulses<S: Token>(&self, lanes: Lanes<S>, terms: &Terms, speeds: Option<Rows<S>>) -> Wrench<S> {
        let axes = self.axes(lanes);
        let Some(speeds) = speeds else { return self.held(lanes, &axes) };
        let (impulses, mut pressure) = (solve(lanes, self, terms, speeds), lanes.zeros());
        for index in 0..4 {
            if index < self.points_used {
                pressure += self.points[index].row_times(lanes, impulses.points[index]);
            }
        }
        let (normal, friction) =
            (axes.normal_wrench(pressure), axes.friction_wrench(impulses.friction, lanes.load(&self.radius)));
        let mut angular = normal.angular + friction.angular;
        if self.rich {
            angular += axes.vector(impulses.rolling);
        }
        Wrench { linear: normal.linear + friction.linear, angular }
    }

    #[inline(always)]
    fn write<S: Token>(&self, lanes: Lanes<S>, _: &Terms, wrench: Wrench<S>, side: usize, end: &mut End) {
        let (sign, arm) = (lanes.splat([-1.0, 1.0][side]), lanes.v3(&self.arms[side]));
        end.set_wrench(lanes, wrench.linear.scaled(sign), (arm.cross(wrench.linear) + wrench.angular).scaled(sign));
    }

    #[inline(always)]
    fn finish<S: Token>(&mut self, lanes: Lanes<S>, terms: &Terms, speeds: Rows<S>, substep: Substep) {
        let (mut load, mut lasting) = (lanes.splat(0.0), lanes.splat(0.0));
        for index in 0..self.points_used.min(4) {
            let impulse = lanes.load(&self.points[index].impulse);
            let left = terms.onsets[index].lasting(lanes, impulse, speeds.points[index]);
            lanes.store(&mut self.points[index].impulse, left);
            (load, lasting) = (load + impulse, lasting + left);
        }
        self.count(lanes, load, substep.share);
        let (friction, _) =
            contact::within_friction(lanes, self, lanes.v3(&self.friction_impulse), lanes.zeros(), lasting);
        lanes.store_all(&mut self.friction_impulse, friction.0);
    }
}

/// Chooses the points' terms. Returns `Σ ρ (1, u, v)ᵀ (1, u, v)`, their Hessian in the patch's normal motion, and
/// their deepest stale overlap.
#[inline(always)]
fn prepare_points<S: Token>(
    lanes: Lanes<S>,
    block: &PatchBlock,
    terms: &mut Terms,
    speeds: Rows<S>,
    ramp: Ramp<S>,
    State { substep, .. }: State<'_>,
) -> (Sym3<S>, Wide<S>) {
    let zero = lanes.splat(0.0);
    let (mut sum, mut stale) = (diagonal(lanes, lanes.zeros()), zero);
    for (index, point) in block.points().iter().enumerate() {
        let mut row = Row::<S> {
            error: lanes.load(&point.gap) + point.at(lanes, lanes.v3(&block.normal_shift)),
            speed: speeds.points[index],
            offset: zero,
            mass: lanes.load(&point.mass) * lanes.load(&terms.share),
            held: lanes.load(&point.impulse),
            bounds: [zero, lanes.splat(f32::INFINITY)],
            coefficients: match block.surface() {
                Some(surface) => lanes.load_all(&surface.coefficients),
                None => penalty::rigid(lanes),
            },
            tolerance: lanes.load(&block.tolerance),
        };
        stale = lanes.max(terms.onsets[index].begin(lanes, &mut row, ramp, substep), stale);
        let own = if block.rich {
            // A soft surface's damper must not act in the open.
            let acts = row.is_rigid(lanes) | (row.error + (row.speed - substep.fall) * substep.length).simd_lt(zero);
            let own = substep.terms(lanes, row, ramp);
            penalty::Terms { kept: lanes.only(acts, own.kept), penalty: lanes.only(acts, own.penalty), ..own }
        } else {
            substep.rigid(lanes, row, ramp)
        };
        terms.points[index].set(lanes, own);
        sum = sum + Sym3::outer(point.row_times(lanes, lanes.splat(1.0)), own.penalty);
    }
    (sum, stale)
}

/// About the patch's centre, from the Hessian in the `normal` motion and the penalties of friction.
#[inline(always)]
fn hessian<S: Token>(
    lanes: Lanes<S>,
    axes: PatchAxes<S>,
    normal: Sym3<S>,
    [sliding, rolling, spinning]: [Wide<S>; 3],
    radius: Wide<S>,
) -> Hessian<S> {
    let PatchAxes { normal: n, tangent: t, bitangent: b } = axes;
    let tilts = [lanes.zeros(), -b, t];
    let [push, along, across] = rows(normal);
    let (lever, along, across) =
        (transposed_times(tilts, push), transposed_times(tilts, along), transposed_times(tilts, across));
    let mut angular =
        Sym3::outer(n, sliding * radius * radius + spinning - rolling) + diagonal(lanes, V3([rolling; 3]));
    for (entry, (row, column)) in ENTRIES.into_iter().enumerate() {
        angular.0[entry] += t.0[row] * across.0[column] - b.0[row] * along.0[column];
    }
    Hessian {
        linear: Sym3::outer(n, push.0[0] - sliding) + diagonal(lanes, V3([sliding; 3])),
        coupling: [lever.scaled(n.0[0]), lever.scaled(n.0[1]), lever.scaled(n.0[2])],
        angular,
    }
}

/// The impulses at these speeds.
#[inline(always)]
fn solve<S: Token>(lanes: Lanes<S>, block: &PatchBlock, terms: &Terms, speeds: Rows<S>) -> Rows<S> {
    let zero = lanes.splat(0.0);
    let (mut points, mut load, mut rolling) = ([zero; 4], zero, lanes.zeros());
    for index in 0..4 {
        if index < block.points_used {
            let held = lanes.load(&block.points[index].impulse);
            points[index] = lanes.max(terms.points[index].get(lanes).impulse(held, speeds.points[index]), zero);
            load += points[index];
        }
    }
    let step = speeds.friction.scaled(lanes.load(&terms.friction[0]));
    let (friction, _) = contact::within_friction(lanes, block, lanes.v3(&block.friction_impulse), step, load);
    if let Some(surface) = block.surface() {
        let ([_, roll, spin], [most_roll, most_spin]) =
            (lanes.load_all(&terms.friction), lanes.load_all(&surface.levers));
        let V3([along, across, about]) = lanes.v3(&surface.resistance) - speeds.rolling.times(V3([roll, roll, spin]));
        let share = lanes.min(most_roll * load / (along * along + across * across).sqrt(), lanes.splat(1.0));
        rolling = V3([along * share, across * share, lanes.clamp(about, -(most_spin * load), most_spin * load)]);
    }
    Rows { points, friction, rolling }
}
