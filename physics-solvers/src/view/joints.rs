//! Joints between two bodies as plain rows.

use physics_constraints::batch::{JointBlock, Layouts, lane_of};
use physics_core::Vector;
use physics_core::internal::Coefficients;

use super::row::Source;
use super::{Constraint, Limit, Row, Term};

pub fn read(layouts: &Layouts, constraints: &mut Vec<Constraint>) {
    for (index, block) in layouts.joints.blocks().iter().enumerate() {
        for lane in 0..block.len() {
            let rows =
                (0..block.layout.total_rows() as usize).map(|number| row(block, lane, number, layouts.clock.substep));
            constraints.push(Constraint { rows: rows.collect(), source: Source::Joint { block: index, lane } });
        }
    }
}

fn row(block: &JointBlock, lane: usize, number: usize, substep: f32) -> Row {
    let term = |side: usize| Term {
        body: block.ends.slots.get(side, lane),
        jacobian: block.jacobian_of(lane, number, side).into(),
    };
    let mut row = Row {
        error: block.error(number).0[lane],
        target_speed: 0.0,
        limit: Limit::Between(f32::NEG_INFINITY, f32::INFINITY),
        impulse: block.impulse(number).0[lane],
        terms: [term(0), term(1)].into(),
        coefficients: Coefficients::RIGID,
    };
    if let Some(single) = block.single(number) {
        // A row that the others make redundant may do nothing.
        let [low, high] =
            single.bounds.each_ref().map(|bound| if single.mass.0[lane] > 0.0 { bound.0[lane] * substep } else { 0.0 });
        let [stiffness, damping, compliance] = lane_of(&single.coefficients, lane).into();
        (row.target_speed, row.limit, row.coefficients) =
            (single.speed.0[lane], Limit::Between(low, high), Coefficients { stiffness, damping, compliance });
    }
    row
}

pub fn record(layouts: &mut Layouts, block: usize, lane: usize, rows: &[Row]) {
    let Some(block) = layouts.joints.blocks_mut().get_mut(block) else { return };
    for (number, row) in rows.iter().enumerate().take(block.layout.total_rows() as usize) {
        block.impulse_mut(number).0[lane] = row.impulse;
        let [x, y, z, a, b, c] = block.jacobian_of(lane, number, 1).map(|part| part * row.impulse);
        let force = Vector::new(x, y, z);
        let torque = Vector::new(a, b, c) - lane_of(&block.arms[1], lane).cross(&force);
        for axis in 0..3 {
            block.total[0][axis].0[lane] += force[axis];
            block.total[1][axis].0[lane] += torque[axis];
        }
    }
}
