//! Contact patches as plain rows.

use physics_constraints::batch::{Layouts, PatchBlock, lane_of};
use physics_core::Vector;
use physics_core::internal::Coefficients;
use smallvec::smallvec;

use super::row::Source;
use super::{Constraint, Limit, Row, Term, join, six};

pub fn read(layouts: &Layouts, constraints: &mut Vec<Constraint>) {
    for (index, block) in layouts.patches.blocks().iter().enumerate() {
        let of_lane =
            |lane| Constraint { rows: rows(layouts, block, lane), source: Source::Patch { block: index, lane } };
        constraints.extend((0..block.len()).map(of_lane));
    }
}

fn rows(layouts: &Layouts, block: &PatchBlock, lane: usize) -> Vec<Row> {
    let (normal, tangent, zero) = (lane_of(&block.normal, lane), lane_of(&block.tangent, lane), Vector::zeros());
    let (axes, surface) = ([tangent, normal.cross(&tangent), normal], block.surface());
    let row = |force: Vector, moment: Vector, limit, impulse: f32| {
        let term = |side: usize, sign: f32| Term {
            body: block.ends.slots.get(side, lane),
            jacobian: join(force, lane_of(&block.arms[side], lane).cross(&force) + moment) * sign,
        };
        Row {
            error: 0.0,
            target_speed: 0.0,
            limit,
            impulse,
            terms: smallvec![term(0, -1.0), term(1, 1.0)],
            coefficients: Coefficients::MOTOR,
        }
    };

    let mut rows = Vec::with_capacity(7);
    for point in block.points().iter().filter(|point| point.mass.0[lane] > 0.0) {
        let place = axes[0] * point.place[0].0[lane] + axes[1] * point.place[1].0[lane];
        let mut row = row(normal, place.cross(&normal), Limit::Between(0.0, f32::INFINITY), point.impulse.0[lane]);
        let normal_shift: f32 =
            row.terms.iter().map(|term| term.jacobian.dot(&six(&layouts.bodies.shift[term.body]))).sum();
        let [stiffness, damping, compliance] =
            surface.map_or([1.0, 0.0, 0.0], |surface| lane_of(&surface.coefficients, lane).into());
        (row.error, row.coefficients) =
            (point.gap.0[lane] + normal_shift, Coefficients { stiffness, damping, compliance });
        rows.push(row);
    }
    let scale = surface.map_or([1.0; 2], |surface| surface.friction_scale.each_ref().map(|scale| scale.0[lane]));
    let sliding = |scale: f32| Limit::Friction { disc: 0, coefficient: block.friction.0[lane] * scale };
    for axis in 0..2 {
        let target_speed = surface.map_or(0.0, |surface| surface.velocity[axis].0[lane]);
        rows.push(Row {
            target_speed,
            ..row(axes[axis], zero, sliding(scale[axis]), block.friction_impulse[axis].0[lane])
        });
    }
    let twist = normal * block.radius.0[lane];
    rows.push(row(zero, twist, sliding((scale[0] + scale[1]) / 2.0), block.friction_impulse[2].0[lane]));
    if let Some(surface) = surface.filter(|surface| surface.levers.iter().any(|lever| lever.0[lane] > 0.0)) {
        for axis in 0..3 {
            let limit = Limit::Friction { disc: 1 + axis as u8 / 2, coefficient: surface.levers[axis / 2].0[lane] };
            rows.push(row(zero, axes[axis], limit, surface.resistance[axis].0[lane]));
        }
    }
    rows
}

pub fn record(layouts: &mut Layouts, block: usize, lane: usize, rows: &[Row]) {
    let Some(block) = layouts.patches.blocks_mut().get_mut(block) else { return };
    let (mut impulses, used) = (rows.iter().map(|row| row.impulse), block.points_used);
    for (point, impulse) in
        block.points.iter_mut().take(used).filter(|point| point.mass.0[lane] > 0.0).zip(&mut impulses)
    {
        point.impulse.0[lane] = impulse;
        block.total[2].0[lane] += impulse;
    }
    block.friction_impulse.iter_mut().zip(&mut impulses).for_each(|(column, impulse)| column.0[lane] = impulse);
    (0..2).for_each(|axis| block.total[axis].0[lane] += block.friction_impulse[axis].0[lane]);
    let resistance = block.surface_mut().into_iter().flat_map(|surface| &mut surface.resistance);
    resistance.zip(impulses).for_each(|(column, impulse)| column.0[lane] = impulse);
}
