//! A contact patch in an impact. Its points are solved exactly, and its friction acts at the centre of their pressure.
//!
//! As in the lanes, the normal rows see three numbers: the normal velocity at the centre, and its slopes along the two
//! axes. A point at `(u, v)` has the row `(1, u, v)`. Friction sees the sliding along the two axes, and the twist.

use physics_constraints::batch::{Layouts, PatchBlock, lane_of, vector};
use physics_constraints::contact::NO_POINT;
use physics_constraints::lanes::Column;
use physics_core::Vector;
use physics_core::nalgebra::{Matrix3, Vector2, Vector3};

use super::body::{Body, Pair};
use super::friction::{adjugate, most_dissipative};
use super::momentum::{Change, Trend};
use super::{LEEWAY, Timing};

/// Every set of up to three points, by their bits. A fourth adds nothing that three cannot do.
const SUBSETS: [u8; 14] = [1, 2, 4, 8, 3, 5, 6, 9, 10, 12, 7, 11, 13, 14];
/// A patch that is hit more often than this in one substep is chattering, and is left to the substep.
const MOST_EVENTS: u32 = 8;

pub struct Patch {
    pub item: u32,
    /// The places of its bodies.
    pub ends: [usize; 2],
    /// Two in its plane, and the normal.
    axes: [Vector; 3],
    arms: [Vector; 2],
    /// Each point's row, and its gap at the start of the substep in m.
    points: [(Vector, f32); 4],
    len: usize,
    /// What the outside forces add to the normal motion's speed in a second.
    gain: Vector,
    /// The slowest impact that it takes as one, in m/s.
    threshold: f32,
    tolerance: f32,
    restitution: f32,
    is_rigid: bool,
    /// Coulomb's coefficient along each axis.
    friction: Vector2<f32>,
    /// The sliding that friction aims at, in m/s.
    belt: Vector2<f32>,
    timing: Timing,
    events: u32,
    /// Once it has had to push: the inverse effective masses of the normal rows and of friction, and how a pressure
    /// changes the sliding.
    responses: Option<[Matrix3<f32>; 3]>,
    held: Held,
    /// Along the three axes, in N s.
    total: Vector,
}

/// What a patch holds in one wave.
#[derive(Clone, Copy, Default)]
struct Held {
    wave: u32,
    /// A bit for each point that touches.
    touching: u8,
    /// The three parts of each point's row side by side, with zeros for those that do not.
    rows: [[f32; 4]; 3],
    /// Where friction's last search ended, which the next starts from.
    shift: f64,
    /// The points that last pushed.
    active: u8,
    /// Whether it is one of the patches that the wave hits, and whether it will bounce.
    is_hit: bool,
    bounces: bool,
    /// What the outside forces have added to the normal motion's speed by the time of the impact.
    fallen: Vector,
    /// At each point, in N s.
    impulses: [f32; 4],
    /// The impulses of its bounce, which it cannot take back, and which add to the load on its friction.
    rebound: [f32; 4],
    /// Along the two axes, and the moment about the normal through the patch's centre.
    friction: Vector,
    /// Of the points' impulses, and then of friction.
    trends: [Trend; 7],
}

impl Patch {
    pub fn new(layouts: &Layouts, item: u32, ends: [usize; 2], accelerations: [Pair; 2], timing: Timing) -> Self {
        let (block, lane) = layouts.patches.place(item as usize);
        let (normal, tangent, surface) = (lane_of(&block.normal, lane), lane_of(&block.tangent, lane), block.surface());
        let pair = |columns: &[_; 2]| Vector2::from(columns.each_ref().map(|it: &Column| it.0[lane]));
        let (restitution, tolerance) = (block.restitution.0[lane], block.tolerance.0[lane]);
        let mut patch = Self {
            item,
            ends,
            axes: [tangent, normal.cross(&tangent), normal],
            arms: block.arms.each_ref().map(|arm| lane_of(arm, lane)),
            points: Default::default(),
            len: block.points().iter().take_while(|point| point.gap.0[lane] < NO_POINT / 2.0).count(),
            gain: Vector::zeros(),
            threshold: if restitution > 0.0 { timing.bounce_threshold } else { tolerance * timing.blow_rate },
            tolerance,
            restitution,
            is_rigid: surface.is_none_or(|it| it.coefficients[1].0[lane] + it.coefficients[2].0[lane] == 0.0),
            friction: surface.map_or(Vector2::repeat(1.0), |it| pair(&it.friction_scale)) * block.friction.0[lane],
            belt: surface.map_or(Vector2::zeros(), |it| pair(&it.velocity)),
            timing,
            events: 0,
            responses: None,
            held: Held::default(),
            total: Vector::zeros(),
        };
        let slots = block.ends.slots.of(lane);
        let shift = patch.normal_motion(slots.map(|slot| layouts.bodies.shift[slot].map(vector)));
        patch.gain = patch.normal_motion(accelerations);
        for (own, point) in patch.points.iter_mut().zip(&block.points()[..patch.len]) {
            let row = Vector::new(1.0, point.place[0].0[lane], point.place[1].0[lane]);
            *own = (row, point.gap.0[lane] + row.dot(&shift));
        }
        patch
    }

    pub fn is_bouncy(&self) -> bool {
        self.restitution > 0.0
    }

    pub fn count_event(&mut self) {
        self.events += 1;
    }

    #[inline]
    fn relative(&self, [first, second]: [Pair; 2]) -> Pair {
        let linear = (second[0] + second[1].cross(&self.arms[1])) - (first[0] + first[1].cross(&self.arms[0]));
        [linear, second[1] - first[1]]
    }

    #[inline(always)]
    fn normal_motion(&self, twists: [Pair; 2]) -> Vector {
        self.motions(twists)[0]
    }

    /// The normal motion, and the sliding.
    #[inline(always)]
    fn motions(&self, twists: [Pair; 2]) -> [Vector; 2] {
        let ([linear, angular], [tangent, bitangent, normal]) = (self.relative(twists), &self.axes);
        [
            Vector::new(linear.dot(normal), -angular.dot(bitangent), angular.dot(tangent)),
            Vector::new(linear.dot(tangent), linear.dot(bitangent), angular.dot(normal)),
        ]
    }

    #[inline]
    fn velocities(&self, bodies: &[Body]) -> [Pair; 2] {
        self.ends.map(|end| bodies[end].velocity)
    }

    /// The changes of the bodies' velocities that a pressure and a friction make.
    #[inline]
    fn effect(&self, bodies: &[Body], pressure: Vector, friction: Vector) -> [Pair; 2] {
        let [tangent, bitangent, normal] = &self.axes;
        let impulse = tangent * friction.x + bitangent * friction.y + normal * pressure.x;
        let moment = tangent * pressure.z - bitangent * pressure.y + normal * friction.z;
        let on = |side: usize| [impulse, self.arms[side].cross(&impulse) + moment];
        [bodies[self.ends[0]].response(on(0).map(|part| -part)), bodies[self.ends[1]].response(on(1))]
    }

    #[inline]
    fn apply(&mut self, bodies: &mut [Body], pressure: Vector, friction: Vector, time: f32) {
        let effect = self.effect(bodies, pressure, friction);
        (0..2).for_each(|side| bodies[self.ends[side]].accelerate(effect[side], time));
        self.total += Vector::new(friction.x, friction.y, pressure.x);
    }

    /// The normal motion's speeds, their mean over the substep, and how far that motion has got by `time`.
    #[inline]
    fn course(&self, bodies: &[Body], time: f32) -> [Vector; 3] {
        let speeds = self.normal_motion(self.velocities(bodies));
        let mean = speeds + self.gain * self.timing.lead;
        [speeds, mean, self.normal_motion(self.ends.map(|end| bodies[end].backdating)) + mean * time]
    }

    /// Whether any point closes fast enough for an impact. Most do not, and need no look at their gaps.
    #[inline]
    fn closes_fast(&self, bodies: &[Body]) -> bool {
        let speeds = self.normal_motion(self.velocities(bodies));
        largest(self.points.map(|(row, _)| -row.dot(&speeds))) > self.threshold
    }

    /// The time from `now` on at which it is next hit in this substep.
    pub fn next_hit(&self, bodies: &[Body], now: f32, timing: Timing) -> Option<f32> {
        if !self.closes_fast(bodies) {
            return None;
        }
        let [speeds, mean, moved] = self.course(bodies, now);
        let closing = self.points[..self.len]
            .iter()
            .filter(|(row, _)| row.dot(&speeds) < -self.threshold && row.dot(&mean) < 0.0);
        let times = closing.filter_map(|(row, gap)| {
            let (gap, speed) = ((gap + row.dot(&moved)).max(0.0), -row.dot(&mean));
            let leeway =
                if self.is_bouncy() { LEEWAY * self.tolerance.min(speed * timing.substep) + timing.fall } else { 0.0 };
            (gap < speed * (timing.substep - now) + leeway).then_some(now + gap / speed)
        });
        times.reduce(f32::min).filter(|_| self.events < MOST_EVENTS && (self.is_rigid || self.is_bouncy()))
    }

    /// Starts a wave with no impulses. Returns the speed at which its fastest touching point closes, in m/s.
    fn enter(&mut self, bodies: &[Body], wave: u32, time: f32) -> f32 {
        let [speeds, _, moved] = self.course(bodies, time);
        let (mut touching, mut closing, mut least, mut rows) = (0, 0.0f32, f32::MAX, [[0.0; 4]; 3]);
        for (index, (row, gap)) in self.points[..self.len].iter().enumerate() {
            least = least.min(*gap);
            if gap + row.dot(&moved) < 0.5 * self.tolerance {
                (touching, closing) = (touching | 1 << index, closing.max(-row.dot(&speeds)));
                (0..3).for_each(|part| rows[part][index] = row[part]);
            }
        }
        // What touches already has not been falling freely, so it gains no speed before the blow.
        let fall = if least > 0.0 && time > 0.0 { time + self.timing.lead - self.timing.substep / 2.0 } else { 0.0 };
        self.held =
            Held { wave, touching, rows, active: self.held.active, fallen: self.gain * fall, ..Held::default() };
        closing
    }

    /// Joins the wave as one of the patches that it hits, if it closes fast enough, and then returns that speed.
    pub fn try_hit(&mut self, bodies: &[Body], wave: u32, time: f32) -> Option<f32> {
        if self.held.wave == wave || !(self.is_rigid || self.is_bouncy()) || !self.closes_fast(bodies) {
            return None;
        }
        let closing = self.enter(bodies, wave, time);
        self.held.is_hit = closing > self.threshold;
        self.held.bounces = self.held.is_hit && self.is_bouncy();
        self.held.is_hit.then_some(closing)
    }

    /// Stays on in the wave after its bounce, in case its bodies are thrown back together. It then bounces with the rest, as
    /// one that only stopped them would leave the others' bounces unopposed. Returns its speed in m/s, if it is being hit.
    pub fn stay_on(&mut self, bodies: &[Body], wave: u32, time: f32) -> f32 {
        let closing = self.enter(bodies, wave, time);
        (self.held.is_hit, self.held.bounces) = (true, true);
        if closing > self.threshold { closing } else { 0.0 }
    }

    /// As [`solve`](Self::solve), for a patch that the wave has only disturbed. A bouncy one waits for the next wave.
    pub fn support(&mut self, bodies: &mut [Body], wave: u32, time: f32) -> Change {
        if self.is_bouncy() || !self.is_rigid {
            return Change::default();
        }
        if self.held.wave != wave {
            self.enter(bodies, wave, time);
        }
        if self.held.is_hit || self.held.touching == 0 { Change::default() } else { self.solve(bodies, time) }
    }

    /// Whether it has been hit in this wave.
    pub fn is_hit(&self, wave: u32) -> bool {
        self.held.wave == wave && self.held.is_hit
    }

    /// Carries the impulses of this wave on by a `share` of their trends.
    pub fn carry_on(&mut self, bodies: &mut [Body], wave: u32, share: f32, time: f32) {
        let Held { wave: own, impulses, friction, trends, .. } = &mut self.held;
        if *own != wave || *impulses == [0.0; 4] {
            *trends = Default::default();
            return;
        }
        let steps = std::array::from_fn(|index| trends[index].carry(&mut impulses[index], share, [0.0, f32::MAX]));
        let rubbing =
            Vector::from_fn(|axis, _| trends[4 + axis].carry(&mut friction[axis], share, [f32::MIN, f32::MAX]));
        if share > 0.0 {
            self.apply(bodies, self.pressure(steps), rubbing, time);
        }
    }

    /// The share of its impulse that it must give again.
    pub fn restitution(&self) -> f32 {
        if self.held.bounces && self.held.impulses != [0.0; 4] { self.restitution } else { 0.0 }
    }

    /// Gives a `share` of this wave's impulses again. Of that it may later take back all but its restitution.
    pub fn repeat(&mut self, bodies: &mut [Body], wave: u32, share: f32, time: f32) {
        let (Held { impulses, friction, .. }, own) = (self.held, self.restitution());
        if self.held.wave != wave {
            return;
        }
        // Should it close again it bounces again, in the next wave. One with less restitution has to hold the others' first.
        if self.held.bounces && (own == share || own == 0.0) {
            (self.held.touching, self.held.rows) = Default::default();
        }
        self.apply(bodies, self.pressure(impulses) * share, friction * share, time);
        let [rebound, impulses] = [own, share - own].map(|share| impulses.map(|impulse| impulse * share));
        self.held = Held { rebound, impulses, friction: friction * share, trends: Default::default(), ..self.held };
    }

    pub fn has_bounced(&self) -> bool {
        self.held.rebound != [0.0; 4]
    }

    #[inline]
    fn pressure(&self, impulses: [f32; 4]) -> Vector {
        let part = |index: usize| self.points[index].0 * impulses[index];
        (part(0) + part(1)) + (part(2) + part(3))
    }

    /// Stops its touching points, and then its sliding.
    pub fn solve(&mut self, bodies: &mut [Body], time: f32) -> Change {
        let ([speeds, sliding], before) = (self.motions(self.velocities(bodies)), self.pressure(self.held.impulses));
        let speeds = speeds + self.held.fallen;
        if before.x == 0.0 && self.held.rebound == [0.0; 4] && self.worst_closing(speeds) <= 0.0 {
            return Change::default();
        }
        let [normal, tangential, coupling] = self.responses.unwrap_or_else(|| self.find_responses(bodies));
        self.held.impulses = self.stop(&normal, speeds - normal * before);
        let step = self.pressure(self.held.impulses) - before;
        let friction = if self.friction == Vector2::zeros() {
            Vector::zeros()
        } else {
            self.solve_friction(&tangential, sliding + coupling * step)
        };
        self.apply(bodies, step, friction, time);
        let (parting, sliding) = (normal * step, tangential * friction);
        let speed = largest(self.speeds_at_points(parting).map(f32::abs)).max(sliding.xy().norm());
        Change { speed, energy: step.dot(&parting) + friction.dot(&sliding) }
    }

    #[inline(always)]
    fn speeds_at_points(&self, speeds: Vector) -> [f32; 4] {
        let [centre, along, across] = &self.held.rows;
        std::array::from_fn(|index| centre[index] * speeds.x + along[index] * speeds.y + across[index] * speeds.z)
    }

    #[inline(always)]
    fn worst_closing(&self, speeds: Vector) -> f32 {
        largest(self.speeds_at_points(-speeds))
    }

    fn find_responses(&mut self, bodies: &[Body]) -> [Matrix3<f32>; 3] {
        let (mut responses, zero) = ([Matrix3::zeros(); 3], Vector::zeros());
        for axis in 0..3 {
            let unit = Vector::ith(axis, 1.0);
            let [normal, coupling] = self.motions(self.effect(bodies, unit, zero));
            let [_, tangential] = self.motions(self.effect(bodies, zero, unit));
            responses
                .iter_mut()
                .zip([normal, tangential, coupling])
                .for_each(|(to, column)| to.set_column(axis, &column));
        }
        *self.responses.insert(responses)
    }

    /// The impulses that stop the touching points, whose speeds without them are `free`. That is a complementarity
    /// problem small enough to solve by trying each set of points, the last one's first.
    fn stop(&mut self, response: &Matrix3<f32>, free: Vector) -> [f32; 4] {
        let touching = self.held.touching;
        if touching.is_power_of_two() {
            return self.stop_only(touching, response, free).unwrap_or_default();
        }
        let closing = self.worst_closing(free);
        let (noise, mut best) = (1e-5 * closing, (closing, 0, [0.0; 4]));
        for turn in 0..=SUBSETS.len() {
            let subset = turn.checked_sub(1).map_or(self.held.active, |place| SUBSETS[place]);
            if best.0 <= noise {
                break;
            } else if subset == 0 || subset & !touching != 0 {
                continue;
            }
            let Some(impulses) = self.stop_only(subset, response, free) else { continue };
            let miss = self.worst_closing(free + response * self.pressure(impulses));
            if miss < best.0 {
                best = (miss, subset, impulses);
            }
        }
        self.held.active = best.1;
        best.2
    }

    /// The impulses that stop a set of points, unless one would have to pull. The points of a narrow patch have
    /// nearly the same row, so this takes `f64`.
    fn stop_only(&self, subset: u8, response: &Matrix3<f32>, free: Vector) -> Option<[f32; 4]> {
        let (mut impulses, members) = ([0.0; 4], || (0..4).filter(move |index| subset >> index & 1 == 1));
        if subset.is_power_of_two() {
            let (index, row) = (subset.trailing_zeros() as usize, self.points[subset.trailing_zeros() as usize].0);
            impulses[index] = -row.dot(&free) / row.dot(&(response * row));
            return (0.0..f32::MAX).contains(&impulses[index]).then_some(impulses);
        }
        let (response, free) = (response.cast::<f64>(), -free.cast::<f64>());
        let mut members = members().map(|index| (index, self.points[index].0.cast::<f64>()));
        let ((i, first), (j, second)) = (members.next()?, members.next()?);
        let (a, b) = (response * first, response * second);
        let (xx, xy, yy, x, y) = (first.dot(&a), second.dot(&a), second.dot(&b), first.dot(&free), second.dot(&free));
        // With only two points, the third row is that of the identity.
        let (k, [xz, yz, zz, z]) = members.next().map_or((i, [0.0, 0.0, 1.0, 0.0]), |(k, third)| {
            (k, [third.dot(&a), third.dot(&b), third.dot(&(response * third)), third.dot(&free)])
        });
        let (adjugate, determinant) = adjugate([xx, yy, zz], [xy, xz, yz]);
        if determinant <= 1e-13 * xx * yy * zz {
            return None;
        }
        let solution = adjugate * Vector3::new(x, y, z) * determinant.recip();
        for (index, impulse) in [(k, solution.z), (j, solution.y), (i, solution.x)] {
            impulses[index] = impulse.max(0.0) as f32;
        }
        (solution.min() >= -1e-5 * solution.max()).then_some(impulses)
    }

    /// Solves friction at the centre of pressure, and returns the change of its impulse.
    fn solve_friction(&mut self, response: &Matrix3<f32>, sliding: Vector) -> Vector {
        let loads = [0, 1, 2, 3].map(|index| self.held.impulses[index] + self.held.rebound[index]);
        let (pressure, mut after) = (self.pressure(loads), Vector::zeros());
        if pressure.x > 0.0 {
            let centre = pressure.yz() / pressure.x;
            let spread =
                self.points[..self.len].iter().zip(loads).map(|((row, _), load)| (row.yz() - centre).norm() * load);
            let radius = spread.sum::<f32>() / pressure.x;
            // From two forces at the centre of pressure and a twist over the radius, to the patch's own three numbers.
            let lever = Matrix3::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, -centre.y, centre.x, radius);
            let free = lever.tr_mul(&(sliding - self.belt.push(0.0) - response * self.held.friction));
            let limits = self.friction.push(self.friction.mean()) * pressure.x;
            after = lever * most_dissipative(&lever.tr_mul(&(response * lever)), free, limits, &mut self.held.shift);
        }
        after - std::mem::replace(&mut self.held.friction, after)
    }

    /// Adds its impulses to the step's totals, follows its bodies' backdating, and keeps a watch on it if they moved.
    pub fn commit(&self, layouts: &mut Layouts, bodies: &[Body]) {
        let (block, lane) = layouts.patches.place_mut(self.item as usize);
        let moved = self.normal_motion(self.ends.map(|end| bodies[end].backdating));
        for axis in 0..3 {
            block.total[axis].0[lane] += self.total[axis];
            block.normal_shift[axis].0[lane] += moved[axis];
        }
        (block.impact.0[lane], block.awaits_impact) = (PatchBlock::WATCHED, true);
    }
}

/// The largest of four numbers and zero.
#[inline(always)]
fn largest([a, b, c, d]: [f32; 4]) -> f32 {
    let larger = |x: f32, y: f32| if x > y { x } else { y };
    larger(larger(larger(a, c), larger(b, d)), 0.0)
}
