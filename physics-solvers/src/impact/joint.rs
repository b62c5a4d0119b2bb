//! A joint that passes a blow on, or is jerked.

use std::ops::Range;

use physics_constraints::batch::{Layouts, lane_of};
use physics_core::Vector;

use super::Timing;
use super::body::Body;
use super::momentum::{Change, Trend};
use super::row::{Row, Twelve};

/// A row that keeps less than this share of its inverse mass when it is made orthogonal is redundant.
const REDUNDANT: f32 = 1e-6;
/// A limit takes part when it is within this many m or rad.
const AT_LIMIT: f32 = 2e-3;
/// Later jerks in the same substep are left to it.
const MOST_JERKS: u8 = 4;

pub struct Joint {
    pub item: u32,
    /// The places of its bodies.
    pub ends: [usize; 2],
    rows: Range<usize>,
    /// The wave that its rows' impulses belong to.
    wave: u32,
    /// Whether its bodies began the step at odds with a row that holds both ways.
    is_struck: bool,
    /// Whether it is that, or has a limit.
    may_be_jerked: bool,
    jerks: u8,
}

impl Joint {
    pub fn new(
        layouts: &Layouts,
        item: u32,
        ends: [usize; 2],
        bodies: &[Body],
        rows: &mut Vec<Row>,
        timing: Timing,
    ) -> Self {
        let ((block, lane), first) = (layouts.joints.place(item as usize), rows.len());
        let effect_of =
            |jacobian: &Twelve| Twelve::new([0, 1].map(|side| bodies[ends[side]].response(jacobian.side(side))));
        let before =
            Twelve::new(ends.map(|end| [0, 1].map(|part| bodies[end].velocity[part] - bodies[end].change[part])));
        let mut is_struck = false;
        for number in 0..block.layout.total_rows() as usize {
            let Some(mut row) = Row::new(block, lane, number, &before, timing) else { continue };
            let whole = row.jacobian.dot(&effect_of(&row.jacobian));
            for earlier in rows[first..].iter().filter(|row| row.is_bilateral()) {
                let overlap = row.jacobian.dot(&earlier.effect) * earlier.effective_mass;
                row.jacobian.add(&earlier.jacobian, -overlap);
                row.room -= overlap * earlier.room;
            }
            row.effect = effect_of(&row.jacobian);
            let left = row.jacobian.dot(&row.effect);
            if left > whole * REDUNDANT {
                row.effective_mass = (left + row.rotor.map_or(0.0, |rotor| rotor.1)).recip();
                is_struck |= timing.is_first && row.is_bilateral() && row.room != 0.0;
                rows.push(row);
            }
        }
        let may_be_jerked = is_struck || rows[first..].iter().any(|row| row.limit.is_some());
        Self { item, ends, rows: first..rows.len(), wave: 0, is_struck, may_be_jerked, jerks: 0 }
    }

    /// The time from `now` on at which it is next jerked in this substep, and by how many m/s.
    pub fn next_jerk(&self, bodies: &[Body], rows: &[Row], now: f32, timing: Timing) -> Option<(f32, f32)> {
        if !self.may_be_jerked {
            return None;
        }
        let [change, backdating] = self.motions(bodies);
        let jerk = |row: &Row| {
            let speed = row.jacobian.dot(&change) + row.room;
            let time = match row.limit {
                Some(limit) => {
                    let (gap, closing) = row.course(limit, [&change, &backdating], now);
                    (closing > limit.slowest && gap < closing * (timing.substep - now))
                        .then(|| now + gap.max(0.0) / closing)
                }
                None => (self.is_struck && self.wave == 0 && row.room != 0.0).then_some(now),
            };
            time.map(|time| (time, self.speed_of(bodies, speed * speed * row.effective_mass)))
        };
        let jerks = rows[self.rows.clone()].iter().filter(|_| self.jerks < MOST_JERKS).filter_map(jerk);
        jerks.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    pub fn count_jerk(&mut self) {
        self.jerks += 1;
    }

    /// What the impacts have added to its bodies' velocities, and to their displacements.
    fn motions(&self, bodies: &[Body]) -> [Twelve; 2] {
        [Twelve::new(self.ends.map(|end| bodies[end].change)), Twelve::new(self.ends.map(|end| bodies[end].backdating))]
    }

    /// The speed in m/s at which the lighter body has a step's `energy`, whatever the row's units.
    fn speed_of(&self, bodies: &[Body], energy: f32) -> f32 {
        (energy * self.ends.map(|end| bodies[end].inverse_mass.max()).into_iter().sum::<f32>()).sqrt()
    }

    /// Undoes what the impacts have done to its rows' speeds, and stops the rows that are jerked.
    pub fn solve(&mut self, bodies: &mut [Body], rows: &mut [Row], wave: u32, time: f32) -> Change {
        let is_new = std::mem::replace(&mut self.wave, wave) != wave;
        let start = Twelve::new(self.ends.map(|end| bodies[end].change));
        let (mut change, mut worst, mut energy) = (start, 0.0f32, 0.0);
        for row in &mut rows[self.rows.clone()] {
            if is_new {
                (row.impulse, row.trend) = Default::default();
                row.is_slack = row
                    .limit
                    .is_some_and(|limit| row.course(limit, self.motions(bodies).each_ref(), time).0 > AT_LIMIT);
            }
            if row.is_slack {
                continue;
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
        Change { speed: self.speed_of(bodies, worst), energy }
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

    /// Adds its impulses to the step's totals, and moves its limits' errors with its bodies.
    pub fn commit(&self, layouts: &mut Layouts, bodies: &[Body], rows: &[Row]) {
        let ((block, lane), [_, backdating]) = (layouts.joints.place_mut(self.item as usize), self.motions(bodies));
        let sum = |part: usize| {
            rows[self.rows.clone()].iter().map(|row| row.jacobian.side(1)[part] * row.total).sum::<Vector>()
        };
        for row in &rows[self.rows.clone()] {
            row.rotor.into_iter().for_each(|(place, inverse)| block.rows[place].speed.0[lane] -= row.total * inverse);
            if let Some(limit) = row.limit {
                block.rows[limit.place].add_to_error(lane, row.jacobian.dot(&backdating));
            }
        }
        let (impulse, arm) = (sum(0), lane_of(&block.arms[1], lane));
        for (total, part) in block.total.iter_mut().zip([impulse, sum(1) - arm.cross(&impulse)]) {
            (0..3).for_each(|axis| total[axis].0[lane] += part[axis]);
        }
    }
}
