//! All the joint rows of an island as one block of the Gauss-Seidel sweep, solved exactly in `f64`.
//!
//! Iteration carries a force one joint further in each sweep, and slower still from a heavy body through a light
//! one. Here `(J W Jᵀ + γ) Δλ = −(Jv + bias + γ λ)` is factored instead. Limits and motors take part while their
//! force is within its bounds; the ordinary sweep, which runs first, is what brings them in. Contacts stay iterative.

mod sparse;

use physics_core::Workers;
use physics_core::internal::lanes::prelude::*;
use physics_core::internal::problem::{JointBlock, Layouts, SolverBodies};

use crate::rows::{Aim, joint};
use sparse::Factor;

/// Every row yields by this share of its own inverse mass, so that redundant rows share their load.
const LEAST_GIVE: f64 = 1e-7;
/// A row yields more the farther it is from being met: by the square of its error over this many m or rad. So joints
/// that contradict each other, or a chain that the budget cannot hold, get soft and do not explode.
const STRAINED: f64 = 0.03;
const MOST_GIVE: f64 = 0.5;
/// How often the rows that reach a bound are taken out and the rest solved again.
const MOST_TRIES: usize = 4;

type Six = [f64; 6];

/// Where a row is in the lanes.
#[derive(Clone, Copy)]
struct Place {
    block: usize,
    lane: usize,
    /// The point's three rows come first, if there is one.
    row: usize,
}

#[derive(Clone, Copy, Default)]
struct Row {
    slots: [usize; 2],
    jacobian: [Six; 2],
    /// The change of each body's velocity from a unit impulse.
    effect: [Six; 2],
    inverse_mass: f64,
    bias: f64,
    impulse: f64,
    bounds: [f64; 2],
    /// The `γ` in the factor, or `None` if the row is left out of it.
    give: Option<f64>,
}

/// The storage of the direct solve.
#[derive(Default)]
pub struct Direct {
    joints: Vec<(u32, Place)>,
    places: Vec<Place>,
    rows: Vec<Row>,
    /// The bias, the scale and whether it acts, for each row of each block.
    terms: Vec<Vec<[Column; 3]>>,
    factor: Factor,
    is_factored: bool,
    changes: Vec<f64>,
    velocities: Vec<Six>,
}

impl Direct {
    /// Finds the order in which the joints are eliminated.
    pub fn analyse(&mut self, layouts: &Layouts) {
        let blocks = layouts.joints.blocks();
        self.joints.clear();
        for (index, block) in blocks.iter().enumerate() {
            self.joints.extend(
                (0..block.len()).map(|lane| (block.ends.seats.items[lane], Place { block: index, lane, row: 0 })),
            );
        }
        self.joints.sort_unstable_by_key(|&(item, _)| item);
        let place = |joint: usize| self.joints[joint].1;
        let size = |joint: usize| blocks[place(joint).block].layout.total_rows() as usize;
        let slots = |joint: usize| {
            blocks[place(joint).block].ends.seats.slots.each_ref().map(|slots| slots.get(place(joint).lane))
        };
        let coupled =
            |a, b| slots(a).iter().any(|slot| layouts.bodies.movable.contains(slot) && slots(b).contains(slot));
        self.factor.analyse(self.joints.len(), size, coupled);
        self.places.clear();
        self.places.extend(
            self.factor
                .order()
                .iter()
                .flat_map(|&joint| (0..size(joint)).map(move |row| (joint, row)))
                .map(|(joint, row)| Place { row, ..place(joint) }),
        );
        self.rows.resize(self.places.len(), Row::default());
        self.terms.resize_with(blocks.len().max(self.terms.len()), Vec::new);
    }

    /// Reads the Jacobians, after the joints were refreshed.
    pub fn read_rows(&mut self, Layouts { bodies, joints, .. }: &Layouts) {
        for (row, &Place { block, lane, row: index }) in self.rows.iter_mut().zip(&self.places) {
            let block = &joints.blocks()[block];
            row.slots = block.ends.seats.slots.each_ref().map(|slots| slots.get(lane));
            row.jacobian = [0, 1].map(|side| block.jacobian_of(lane, index, side).map(f64::from));
            row.effect = [0, 1].map(|side| response(bodies, row.slots[side], &row.jacobian[side]));
            row.inverse_mass = dot(&row.jacobian[0], &row.effect[0]) + dot(&row.jacobian[1], &row.effect[1]);
        }
        self.is_factored = false;
    }

    /// Solves the rows toward `aim`, whose rigid rows must not be soft.
    pub fn solve(&mut self, Layouts { bodies, joints, .. }: &mut Layouts, aim: Aim, workers: &Workers<'_>) {
        self.read_targets(joints.blocks(), aim, workers);
        self.velocities.clear();
        let widen = |[[x, y, z, _], [a, b, c, _]]: [Quad; 2]| [x, y, z, a, b, c].map(f64::from);
        self.velocities.extend(bodies.velocity[..bodies.movable.end].iter().copied().map(widen));
        for _ in 0..MOST_TRIES {
            if !self.step() {
                break;
            }
        }
        for slot in bodies.movable.clone() {
            let [x, y, z, a, b, c] = self.velocities[slot].map(|part| part as f32);
            bodies.velocity[slot] = [[x, y, z, 0.0], [a, b, c, 0.0]];
        }
        for (row, place) in self.rows.iter().zip(&self.places) {
            joints.blocks_mut()[place.block].impulse_mut(place.row).0[place.lane] = row.impulse as f32;
        }
    }

    fn read_targets(&mut self, blocks: &[JointBlock], aim: Aim, workers: &Workers<'_>) {
        in_lanes!(workers.simd(), token => {
            for (block, terms) in blocks.iter().zip(&mut self.terms) {
                terms.resize_with(block.layout.total_rows() as usize, Default::default);
                for lanes in Lanes::covering(token, block.len()) {
                    write_terms(lanes, block, aim, terms);
                }
            }
        });
        for (row, &Place { block, lane, row: index }) in self.rows.iter_mut().zip(&self.places) {
            let [bias, scale, acts] = self.terms[block][index].each_ref().map(|column| f64::from(column.0[lane]));
            let block = &blocks[block];
            (row.bias, row.impulse) = (bias, block.impulse(index).0[lane].into());
            row.bounds = block.single(index).map_or([f64::MIN, f64::MAX], |single| {
                single.bounds.each_ref().map(|bound| f64::from(bound.0[lane] * aim.substep))
            });
            let error = f64::from(block.error(index).0[lane]) / STRAINED;
            let share = if scale < 1.0 { scale.recip() - 1.0 } else { (error * error * (acts - 1.0)).min(MOST_GIVE) };
            let free = acts > 0.0 && scale > 0.0 && row.bounds[0] < row.impulse && row.impulse < row.bounds[1];
            let give = free.then_some((share + LEAST_GIVE) * row.inverse_mass);
            self.is_factored &= std::mem::replace(&mut row.give, give) == give;
        }
    }

    /// Goes toward the solution as far as the bounds allow. Says whether a row reached one, and was taken out.
    fn step(&mut self) -> bool {
        let rows = &mut self.rows;
        if !std::mem::replace(&mut self.is_factored, true) {
            self.factor.factor(|i, j| match (rows[i].give, rows[j].give) {
                (Some(give), _) if i == j => rows[i].inverse_mass + give,
                (Some(_), Some(_)) => coupling(&rows[i], &rows[j]),
                _ => 0.0,
            });
        }
        self.changes.clear();
        self.changes.extend(rows.iter().map(|row| {
            let speed = dot(&row.jacobian[0], &self.velocities[row.slots[0]])
                + dot(&row.jacobian[1], &self.velocities[row.slots[1]]);
            row.give.map_or(0.0, |give| -(speed + row.bias + give * row.impulse))
        }));
        self.factor.solve(&mut self.changes);

        let room = |row: &Row, change: f64| {
            if change == 0.0 { 1.0 } else { (row.bounds[usize::from(change > 0.0)] - row.impulse) / change }
        };
        let share = rows.iter().zip(&self.changes).map(|(row, &change)| room(row, change)).fold(1.0, f64::min);
        for (row, &change) in rows.iter_mut().zip(&self.changes) {
            if share < 1.0 && room(row, change) <= share {
                (row.give, self.is_factored) = (None, false);
            }
            row.impulse += change * share;
            for (&slot, effect) in row.slots.iter().zip(&row.effect) {
                self.velocities[slot]
                    .iter_mut()
                    .zip(effect)
                    .for_each(|(part, effect)| *part += effect * (change * share));
            }
        }
        share < 1.0
    }
}

/// The last of a row's terms is 0 if it does not act, 2 if it is rigid and holds its error, and 1 otherwise.
#[inline(always)]
fn write_terms<S: Token>(lanes: Lanes<S>, block: &JointBlock, aim: Aim, terms: &mut [[Column; 3]]) {
    let (zero, one, two) = (lanes.splat(0.0), lanes.splat(1.0), lanes.splat(2.0));
    let (point, singles) = terms.split_at_mut(terms.len() - block.rows.len());
    for (terms, bias) in point.iter_mut().zip(joint::point_bias(lanes, block, aim).0) {
        lanes.store_all(terms, [bias, one, two]);
    }
    for (terms, row) in singles.iter_mut().zip(&block.rows) {
        let (bias, scale, acts) = joint::row_terms(lanes, row, aim);
        let holds = lanes.load(&row.law[1]).simd_eq(zero) & !joint::is_slack(lanes, row);
        lanes.store_all(
            terms,
            [bias, scale, lanes.only(acts & lanes.load(&row.mass).simd_gt(zero), holds.select(two, one))],
        );
    }
}

fn response(bodies: &SolverBodies, slot: usize, &[x, y, z, a, b, c]: &Six) -> Six {
    let [[mx, my, mz, _], [xx, yy, zz, _], [xy, xz, yz, _]] = bodies.mass[slot].map(|quad| quad.map(f64::from));
    [mx * x, my * y, mz * z, xx * a + xy * b + xz * c, xy * a + yy * b + yz * c, xz * a + yz * b + zz * c]
}

fn coupling(a: &Row, b: &Row) -> f64 {
    let mut sum = 0.0;
    for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        if a.slots[i] == b.slots[j] {
            sum += dot(&a.jacobian[i], &b.effect[j]);
        }
    }
    sum
}

fn dot(a: &Six, b: &Six) -> f64 {
    (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) + (a[3] * b[3] + a[4] * b[4] + a[5] * b[5])
}
