//! The elements and links of particles as plain rows.

use physics_constraints::batch::{Layouts, lane_of};
use physics_constraints::each_kind;
use physics_constraints::lanes::prelude::*;
use physics_constraints::particles::{ElementBlock, LinkBlock, SolverParticles};
use physics_core::internal::Coefficients;
use physics_core::math::perpendicular;
use physics_core::{Simd, Vector};

use super::row::Source;
use super::{Constraint, Limit, Row, Term, join};
use crate::rows::each_register;

pub fn read(Layouts { particles, bodies, .. }: &mut Layouts, simd: Simd, constraints: &mut Vec<Constraint>) {
    if particles.is_empty() {
        return;
    }
    particles.hosts.follow(bodies);
    let SolverParticles { shift, elements, links, hosts, step, time, .. } = particles;
    let (shift, first, mut kinds) = (Shared::reading(shift), bodies.movable.end, 0..);
    each_kind!([ref mut blocks = elements] {
        let (kind, blocks) = (kinds.next().unwrap_or_default(), blocks.blocks_mut());
        let errors = evaluate(blocks, shift, *time, simd);
        for (index, (block, errors)) in blocks.iter().zip(&errors).enumerate() {
            for lane in (0..block.len()).filter(|&lane| block.stiffness[0].0[lane] > 0.0) {
                let rows = element_rows(block, errors, lane, first, *step);
                constraints.push(Constraint { rows, source: Source::Element { kind, block: index, lane } });
            }
        }
    });
    let (blocks, [_, host_shift]) = (links.blocks_mut(), hosts.records());
    let mut gaps = vec![Column::default(); blocks.len()];
    each_register!(simd, (blocks, gaps), |lanes, block, gap| {
        lanes.store(gap, block.gap(lanes, block.blend(lanes, shift).0, host_shift, *time));
    });
    for (index, block) in blocks.iter().enumerate() {
        for lane in 0..block.len() {
            let rows = link_rows(block, gaps[index].0[lane], lane, first, hosts.slot(block.hosts.get(0, lane)));
            constraints.push(Constraint { rows, source: Source::Link { block: index, lane } });
        }
    }
}

/// Keeps each row's gradient, and returns the errors by block.
fn evaluate<const N: usize, const R: usize, const P: usize>(
    blocks: &mut [ElementBlock<N, R, P>],
    shift: Shared<'_, 1>,
    time: f32,
    simd: Simd,
) -> Vec<[Column; R]> {
    let mut errors = vec![[Column::default(); R]; blocks.len()];
    each_register!(simd, (blocks, errors), |lanes, block, errors| {
        let rows = block.rows(lanes, &block.slots.read_all(lanes, shift).0, time);
        for index in 0..R {
            lanes.store(&mut errors[index], rows[index].error);
            block.keep_gradient(lanes, index, &rows[index].gradient);
        }
    });
    errors
}

/// The particle in slot 0 has the number `first`.
fn element_rows<const N: usize, const R: usize, const P: usize>(
    block: &ElementBlock<N, R, P>,
    errors: &[Column; R],
    lane: usize,
    first: usize,
    step: f32,
) -> Vec<Row> {
    let shape = |index: usize| block.shape[index].0[lane];
    let row = |index: usize| {
        let term = |corner| Term {
            body: first + block.slots.get(corner, lane),
            jacobian: join(block.gradient_of(index, corner, lane), Vector::zeros()),
        };
        let (error, stiffness) = (errors[index].0[lane], block.stiffness[index].0[lane]);
        let coefficients = if stiffness.is_finite() {
            Coefficients { stiffness, damping: 0.0, compliance: 1.0 }
        } else {
            Coefficients::RIGID
        };
        let swivels = ElementBlock::<N, R, P>::SWIVELS && index == 0;
        let impulse = if swivels { -stiffness * error * step } else { block.impulse[index].0[lane] };
        let most = if N == 2 { shape(1) * step } else { f32::INFINITY };
        let (terms, limit) = ((0..N).map(term).collect(), Limit::Between(-most, most));
        let row = Row { error, target_speed: 0.0, limit, impulse, terms, coefficients };
        if N == 1 { leash(row, Vector::from_fn(|axis, _| shape(3 + axis))) } else { row }
    };
    (0..R).map(row).collect()
}

/// Turns a leash's row round, so that it reads as a contact does: the error is the room that is left.
fn leash(mut row: Row, centre_velocity: Vector) -> Row {
    row.terms[0].jacobian.neg_mut();
    let target_speed = row.terms[0].jacobian.xyz().dot(&centre_velocity);
    Row { error: -row.error, target_speed, limit: Limit::Between(0.0, f32::INFINITY), impulse: -row.impulse, ..row }
}

fn axes(block: &LinkBlock, lane: usize) -> [Vector; 3] {
    let normal = lane_of(&block.normal, lane);
    [normal, perpendicular(normal), normal.cross(&perpendicular(normal))]
}

fn link_rows(block: &LinkBlock, gap: f32, lane: usize, first: usize, host: usize) -> Vec<Row> {
    let ([normal, across, along], arm) = (axes(block, lane), lane_of(&block.arm, lane));
    let row = |axis: Vector, limit: Limit, impulse: f32| {
        let particles = (0..4).filter(|&corner| block.weights[corner].0[lane] != 0.0).map(|corner| Term {
            body: first + block.slots.get(corner, lane),
            jacobian: join(axis * block.weights[corner].0[lane], Vector::zeros()),
        });
        let terms = particles.chain([Term { body: host, jacobian: -join(axis, arm.cross(&axis)) }]).collect();
        let target_speed = axis.dot(&block.surface_velocity(lane));
        Row { error: 0.0, target_speed, limit, impulse, terms, coefficients: Coefficients::MOTOR }
    };
    let normal_impulse = row(normal, Limit::Between(block.least.0[lane], f32::INFINITY), block.normal_impulse.0[lane]);
    let mut rows = vec![Row { error: gap, coefficients: Coefficients::RIGID, ..normal_impulse }];
    if block.friction.0[lane] > 0.0 {
        let limit = Limit::Friction { disc: 0, coefficient: block.friction.0[lane] };
        rows.extend([across, along].map(|axis| row(axis, limit, axis.dot(&lane_of(&block.friction_impulse, lane)))));
    }
    rows
}

pub fn record_element(layouts: &mut Layouts, kind: usize, block: usize, lane: usize, rows: &[Row]) {
    let (step, mut kinds) = (layouts.particles.step, 0..);
    each_kind!([ref mut blocks = layouts.particles.elements] {
        if kinds.next() == Some(kind) && let Some(block) = blocks.blocks_mut().get_mut(block) {
            record_rows(block, lane, rows, step);
        }
    });
}

fn record_rows<const N: usize, const R: usize, const P: usize>(
    block: &mut ElementBlock<N, R, P>,
    lane: usize,
    rows: &[Row],
    step: f32,
) {
    for (column, row) in block.impulse.iter_mut().zip(rows) {
        column.0[lane] = if N == 1 { -row.impulse } else { row.impulse };
    }
    if let (2, [rest, yields, breaks], [row]) = (N, &mut block.shape[..], rows) {
        let stiffness = &mut block.stiffness[0].0[lane];
        if row.impulse.abs() > breaks.0[lane] * step {
            (*stiffness, block.impulse[0].0[lane]) = (0.0, 0.0);
        } else if row.impulse.abs() >= yields.0[lane] * step {
            let elastic = yields.0[lane] / *stiffness;
            rest.0[lane] += (row.error - row.error.clamp(-elastic, elastic)).max(-rest.0[lane] / 2.0);
        }
    }
}

pub fn record_link(layouts: &mut Layouts, block: usize, lane: usize, rows: &[Row]) {
    let Some(block) = layouts.particles.links.blocks_mut().get_mut(block) else { return };
    let axes = axes(block, lane);
    let friction_impulse: Vector = rows.iter().zip(axes).skip(1).map(|(row, axis)| axis * row.impulse).sum();
    block.normal_impulse.0[lane] = rows[0].impulse;
    for axis in 0..3 {
        block.friction_impulse[axis].0[lane] = friction_impulse[axis];
        block.total[axis].0[lane] += friction_impulse[axis] + axes[0][axis] * rows[0].impulse;
    }
}
