//! Joints over any number of bodies as plain rows.

use physics_constraints::batch::{Layouts, SparseBlock};

use super::row::Source;
use super::{Constraint, Limit, Row, Term, join};

pub fn read(layouts: &Layouts, constraints: &mut Vec<Constraint>) {
    constraints.extend(layouts.sparse.iter().enumerate().map(|(index, block)| {
        let rows = (0..block.rows.len()).map(|number| row(block, number, layouts.clock.substep));
        Constraint { rows: rows.collect(), source: Source::Sparse { block: index } }
    }));
}

fn row(block: &SparseBlock, number: usize, substep: f32) -> Row {
    let (own, parts) = (&block.rows[number], block.slots.iter().zip(block.jacobian(number)));
    Row {
        error: own.error,
        target_speed: own.speed,
        limit: Limit::Between(own.bounded(f32::NEG_INFINITY, substep), own.bounded(f32::INFINITY, substep)),
        impulse: own.impulse,
        terms: parts.map(|(&body, &[linear, angular])| Term { body, jacobian: join(linear, angular) }).collect(),
        coefficients: own.coefficients,
    }
}

pub fn record(layouts: &mut Layouts, block: usize, rows: &[Row]) {
    let Some(block) = layouts.sparse.get_mut(block) else { return };
    block.rows.iter_mut().zip(rows).for_each(|(own, row)| own.impulse = row.impulse);
    block.count(1.0);
}
