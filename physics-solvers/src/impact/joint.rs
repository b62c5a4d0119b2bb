//! The rigid rows and the rotors of a joint, which pass a blow on. Springs, motors and friction have only finite forces, and take no part.

use std::ops::Range;

use physics_constraints::batch::{Layouts, lane_of};
use physics_core::Vector;

use super::body::{Body, Pair};
use super::momentum::{Change, Trend};

/// A row that keeps less than this share of its inverse mass when it is made orthogonal is redundant.
const REDUNDANT: f32 = 1e-6;
/// A limit takes part when it is within this many m or rad.
const AT_LIMIT: f32 = 2e-3;

pub struct Joint {
    pub item: u32,
    /// The places of its bodies.
    pub ends: [usize; 2],
    rows: Range<usize>,
    /// The wave that its rows' impulses belong to.
    wave: u32,
}

/// It is orthogonal to the joint's earlier bilateral rows in the metric of the masses, so one pass solves them as a block.
#[derive(Clone, Copy)]
pub struct Row {
    jacobian: Twelve,
    /// `M⁻¹ Jᵀ`.
    effect: Twelve,
    effective_mass: f32,
    /// The speed that it had to spare before any impact.
    room: f32,
    /// For a rotor: its place among the joint's single rows, and its inverse armature.
    rotor: Option<(usize, f32)>,
    /// Zero or infinite.
    bounds: [f32; 2],
    /// In this wave, and in the whole substep.
    impulse: f32,
    total: f32,
    trend: Trend,
}

/// A linear and an angular part for each of two bodies, as one list that fills three registers.
#[derive(Clone, Copy)]
struct Twelve([f32; 12]);

impl Twelve {
    #[inline(always)]
    fn new([[a, b], [c, d]]: [Pair; 2]) -> Self {
        Self([a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z, d.x, d.y, d.z])
    }

    #[inline(always)]
    fn side(&self, side: usize) -> Pair {
        [Vector::from_column_slice(&self.0[6 * side..][..3]), Vector::from_column_slice(&self.0[6 * side + 3..][..3])]
    }

    #[inline(always)]
    fn dot(&self, other: &Self) -> f32 {
        let (a, b) = (&self.0, &other.0);
        let sums: [f32; 4] = std::array::from_fn(|k| a[k] * b[k] + a[k + 4] * b[k + 4] + a[k + 8] * b[k + 8]);
        (sums[0] + sums[2]) + (sums[1] + sums[3])
    }

    #[inline(always)]
    fn add(&mut self, other: &Self, scale: f32) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other * scale);
    }
}

impl Joint {
    pub fn new(layouts: &Layouts, item: u32, ends: [usize; 2], bodies: &[Body], rows: &mut Vec<Row>) -> Self {
        let ((block, lane), first) = (layouts.joints.place(item as usize), rows.len());
        let effect_of =
            |jacobian: &Twelve| Twelve::new([0, 1].map(|side| bodies[ends[side]].response(jacobian.side(side))));
        let before =
            Twelve::new(ends.map(|end| [0, 1].map(|part| bodies[end].velocity[part] - bodies[end].change[part])));
        for number in 0..block.layout.total_rows() as usize {
            let mass = block.single(number).map_or_else(|| &block.point.mass[number], |single| &single.mass);
            if mass.0[lane] == 0.0 {
                continue;
            }
            let (mut bounds, mut target) = ([f32::NEG_INFINITY, f32::INFINITY], 0.0);
            let rotor = block.single(number).filter(|single| single.is_rotor);
            let rotor =
                rotor.map(|single| (number - 3 * usize::from(block.layout.point), single.inverse_armature.0[lane]));
            if let Some(single) = block.single(number).filter(|_| rotor.is_none()) {
                let (error, [_, damping, compliance]) =
                    (single.error.0[lane], lane_of(&single.coefficients, lane).into());
                bounds = single
                    .bounds
                    .each_ref()
                    .map(|bound| bound.0[lane])
                    .map(|most| if most.is_infinite() { most } else { 0.0 });
                let is_slack = bounds[0] == 0.0 && error > AT_LIMIT || bounds[1] == 0.0 && error < -AT_LIMIT;
                if damping + compliance != 0.0 || bounds == [0.0; 2] || is_slack {
                    continue;
                }
                target = single.speed.0[lane];
            }
            let mut jacobian = Twelve([0.0; 12]);
            (0..2).for_each(|side| jacobian.0[6 * side..][..6].copy_from_slice(&block.jacobian_of(lane, number, side)));
            let speed = jacobian.dot(&before) - target;
            let room = if bounds[0] == 0.0 {
                speed.max(0.0)
            } else if bounds[1] == 0.0 {
                speed.min(0.0)
            } else {
                0.0
            };
            let whole = jacobian.dot(&effect_of(&jacobian));
            for earlier in
                rows[first..].iter().filter(|row| row.bounds[0] < 0.0 && row.bounds[1] > 0.0 && row.rotor.is_none())
            {
                jacobian.add(&earlier.jacobian, -jacobian.dot(&earlier.effect) * earlier.effective_mass);
            }
            let effect = effect_of(&jacobian);
            let left = jacobian.dot(&effect);
            if left > whole * REDUNDANT {
                rows.push(Row {
                    jacobian,
                    effect,
                    effective_mass: (left + rotor.map_or(0.0, |rotor| rotor.1)).recip(),
                    rotor,
                    room,
                    bounds,
                    impulse: 0.0,
                    total: 0.0,
                    trend: Trend::default(),
                });
            }
        }
        Self { item, ends, rows: first..rows.len(), wave: 0 }
    }

    /// Undoes what the impacts have done to its rows' speeds.
    pub fn solve(&mut self, bodies: &mut [Body], rows: &mut [Row], wave: u32, time: f32) -> Change {
        let is_new = std::mem::replace(&mut self.wave, wave) != wave;
        let start = Twelve::new(self.ends.map(|end| bodies[end].change));
        let (mut change, mut worst, mut energy) = (start, 0.0f32, 0.0);
        for row in &mut rows[self.rows.clone()] {
            if is_new {
                (row.impulse, row.trend) = Default::default();
            }
            let before = row.impulse;
            let yielded = row.rotor.map_or(0.0, |(_, inverse_armature)| row.total * inverse_armature);
            let wanted = before - row.effective_mass * (row.jacobian.dot(&change) + row.room + yielded);
            row.impulse = wanted.max(row.bounds[0]).min(row.bounds[1]);
            let step = row.impulse - before;
            change.add(&row.effect, step);
            row.total += step;
            let own = step * step / row.effective_mass;
            (worst, energy) = (worst.max(own), energy + own);
        }
        change.add(&start, -1.0);
        self.apply(bodies, &change, time);
        // This speed has the kinetic energy of a step on the lighter body, whatever the row's units.
        let speed = (worst * self.ends.map(|end| bodies[end].inverse_mass.max()).into_iter().sum::<f32>()).sqrt();
        Change { speed, energy }
    }

    /// Carries the impulses of this wave on by a `share` of their trends.
    pub fn carry_on(&self, bodies: &mut [Body], rows: &mut [Row], wave: u32, share: f32, time: f32) {
        if self.wave != wave {
            return;
        }
        let mut change = Twelve([0.0; 12]);
        for row in &mut rows[self.rows.clone()] {
            let step = row.trend.carry(&mut row.impulse, share, row.bounds);
            change.add(&row.effect, step);
            row.total += step;
        }
        self.apply(bodies, &change, time);
    }

    /// Gives a `share` of this wave's impulses again, which it may later take back.
    pub fn repeat(&self, bodies: &mut [Body], rows: &mut [Row], wave: u32, share: f32, time: f32) {
        if self.wave != wave {
            return;
        }
        let mut change = Twelve([0.0; 12]);
        for row in &mut rows[self.rows.clone()] {
            (row.impulse, row.trend) = (row.impulse * share, Trend::default());
            change.add(&row.effect, row.impulse);
            row.total += row.impulse;
        }
        self.apply(bodies, &change, time);
    }

    #[inline(always)]
    fn apply(&self, bodies: &mut [Body], change: &Twelve, time: f32) {
        for side in 0..2 {
            bodies[self.ends[side]].accelerate(change.side(side), time);
        }
    }

    /// Adds its impulses to the step's totals.
    pub fn commit(&self, layouts: &mut Layouts, rows: &[Row]) {
        let (block, lane) = layouts.joints.place_mut(self.item as usize);
        let sum = |part: usize| {
            rows[self.rows.clone()].iter().map(|row| row.jacobian.side(1)[part] * row.total).sum::<Vector>()
        };
        for row in &rows[self.rows.clone()] {
            row.rotor.into_iter().for_each(|(place, inverse)| block.rows[place].speed.0[lane] -= row.total * inverse);
        }
        let (impulse, arm) = (sum(0), lane_of(&block.arms[1], lane));
        for (total, part) in block.total.iter_mut().zip([impulse, sum(1) - arm.cross(&impulse)]) {
            (0..3).for_each(|axis| total[axis].0[lane] += part[axis]);
        }
    }
}
