//! Joints over any number of bodies. Each is taken alone, and uses the first lane of an end for each of its bodies.
//! Its rows' terms are worked out side by side.

use physics_solvers::blocks::prelude::*;
use physics_solvers::blocks::{SparseBlock, SparseRow, Twist};
use physics_solvers::{Vector, Workers};

use super::{Job, Pass};
use crate::algebra::Hessian;
use crate::ends::{Colours, End};
use crate::graph::Graph;
use crate::onset::Onset;
use crate::penalty::{GAIN, Row, Substep, TermColumns};

/// The error of a rigid row that is let stand, in m or rad.
const TOLERANCE: f32 = 2e-3;

/// Up to a block's width of one joint's rows.
#[derive(Clone, Default)]
struct Rows {
    terms: TermColumns,
    onset: Onset,
    /// `Jv`, as it was last measured.
    speeds: Column,
    /// What the pass in hand writes to the ends.
    impulses: Column,
}

#[derive(Default)]
pub struct Sparse {
    first_end: usize,
    /// For one joint after another. Their numbers of rows may change from one substep to the next.
    rows: Vec<Rows>,
}

impl Sparse {
    pub(super) fn arrange(&mut self, blocks: &[SparseBlock], graph: &mut Graph, ends: &mut usize) {
        self.first_end = *ends;
        for block in blocks {
            graph.add(block.slots.iter().copied().map(Some), false, *ends, 0);
            *ends += block.slots.len();
        }
    }

    pub(super) fn run(
        &mut self,
        blocks: &mut [SparseBlock],
        velocity: &[Twist],
        ends: &mut [End],
        job: Job<'_>,
        workers: &Workers<'_>,
    ) {
        let count = |block: &SparseBlock| block.rows.len().div_ceil(BLOCK);
        self.rows.resize(blocks.iter().map(count).sum(), Rows::default());
        let (mut ends, mut rows) = (&mut ends[self.first_end..], &mut self.rows[..]);
        in_lanes!(workers.simd(), token => {
            for block in blocks.iter_mut() {
                let ends = ends.split_off_mut(..block.slots.len()).unwrap_or_default();
                let rows = rows.split_off_mut(..count(block)).unwrap_or_default();
                if job.pass.concerns(ends) {
                    run(token, block, rows, velocity, ends, job);
                }
            }
        });
    }
}

#[inline(always)]
fn run<S: Token>(
    token: S,
    block: &mut SparseBlock,
    kept: &mut [Rows],
    velocity: &[Twist],
    ends: &mut [End],
    job: Job<'_>,
) {
    let (lanes, substep) = (Lanes::first_of(token), job.state.substep);
    for index in 0..block.rows.len() {
        kept[index / BLOCK].speeds.0[index % BLOCK] = block.rate(index, velocity);
    }
    for (rows, kept) in block.rows.chunks_mut(BLOCK).zip(&mut *kept) {
        for lanes in Lanes::covering(token, rows.len()) {
            let measured = kept.run(lanes, rows, job.pass, substep);
            job.largest.note(measured.as_slice());
        }
        if let Pass::Update(_) | Pass::Finish = job.pass {
            rows.iter_mut().zip(kept.impulses.0).for_each(|(row, impulse)| row.impulse = impulse);
        }
    }
    let colours = match job.pass {
        Pass::Prepare => Colours::MAX,
        Pass::Push(colours) | Pass::Update(colours) => colours,
        Pass::Finish => return finish(token, block, kept, substep),
    };
    for (rows, kept) in block.rows.chunks(BLOCK).zip(&mut *kept).filter(|_| matches!(job.pass, Pass::Update(_))) {
        for lanes in Lanes::covering(token, rows.len()) {
            kept.run(lanes, rows, Pass::Push(colours), substep);
        }
    }
    for (body, end) in ends.iter_mut().enumerate().filter(|(_, end)| end.colours & colours != 0) {
        let (mut wrench, mut hessian) = ([Vector::zeros(); 2], Hessian::zero(lanes));
        for index in 0..block.rows.len() {
            let ([linear, angular], kept) = (block.jacobian(index)[body], &kept[index / BLOCK]);
            let impulse = kept.impulses.0[index % BLOCK];
            wrench = [wrench[0] + linear * impulse, wrench[1] + angular * impulse];
            if let Pass::Prepare = job.pass {
                hessian.add_row(
                    splat(lanes, linear),
                    splat(lanes, angular),
                    lanes.splat(kept.terms.penalty(index % BLOCK)),
                );
            }
        }
        end.set_wrench(lanes, splat(lanes, wrench[0]), splat(lanes, wrench[1]));
        if let Pass::Prepare = job.pass {
            end.set_hessian(lanes, hessian);
        }
    }
}

/// Counts the impulses, and keeps what lasts of them.
#[inline(always)]
fn finish<S: Token>(token: S, block: &mut SparseBlock, kept: &mut [Rows], substep: Substep) {
    block.count(substep.share);
    for (rows, Rows { onset, speeds, impulses, .. }) in block.rows.chunks_mut(BLOCK).zip(kept) {
        for lanes in Lanes::covering(token, rows.len()) {
            let lasting = onset.lasting(lanes, lanes.load(impulses), lanes.load(speeds));
            lanes.store(impulses, lasting);
        }
        rows.iter_mut().zip(impulses.0).for_each(|(row, impulse)| row.impulse = impulse);
    }
}

impl Rows {
    /// Finds the `impulses` of a register of `rows`. Returns what the pass measures.
    #[inline(always)]
    fn run<S: Token>(&mut self, lanes: Lanes<S>, rows: &[SparseRow], pass: Pass, substep: Substep) -> Wide<S> {
        let [mass, held, low, high] = gather(lanes, rows, |row| {
            let [low, high] = [f32::NEG_INFINITY, f32::INFINITY].map(|most| row.bounded(most, substep.length));
            [row.mass, row.impulse, low, high]
        });
        let (speed, mut impulse, mut measured) = (lanes.load(&self.speeds), held, lanes.splat(0.0));
        if let Pass::Prepare = pass {
            let [stiffness, damping, compliance, error] = gather(lanes, rows, |row| {
                [row.coefficients.stiffness, row.coefficients.damping, row.coefficients.compliance, row.error]
            });
            let [offset, ..] = gather(lanes, rows, |row| [row.curvature * substep.lead() - row.speed; 4]);
            let (coefficients, tolerance) = ([stiffness, damping, compliance], lanes.splat(TOLERANCE));
            let mut row =
                Row { error, speed: speed + offset, offset, mass, held, bounds: [low, high], coefficients, tolerance };
            let ramp = substep.ramp(lanes, GAIN, mass, held.abs(), tolerance);
            measured = self.onset.begin(lanes, &mut row, ramp, substep);
            self.terms.set(lanes, substep.terms(lanes, row, ramp));
        } else {
            impulse = lanes.clamp(self.terms.get(lanes).impulse(held, speed), low, high);
        }
        if let Pass::Finish = pass {
            measured = (impulse - held).abs() * lanes.inverse(mass);
        }
        lanes.store(&mut self.impulses, impulse);
        measured
    }
}

/// Four numbers of each row. Those of the lanes past the last are zero.
#[inline(always)]
fn gather<S: Token>(lanes: Lanes<S>, rows: &[SparseRow], numbers: impl Fn(&SparseRow) -> Quad) -> [Wide<S>; 4] {
    lanes.gather(
        #[inline(always)]
        |lane| rows.get(lane).map_or([0.0; 4], &numbers),
    )
}

#[inline(always)]
fn splat<S: Token>(lanes: Lanes<S>, vector: Vector) -> V3<S> {
    V3([lanes.splat(vector.x), lanes.splat(vector.y), lanes.splat(vector.z)])
}
