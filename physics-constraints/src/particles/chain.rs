//! A rope's edges as one constraint, whose effective mass is a matrix.
//!
//! Edge by edge, a rope is only as stiff as its light particles allow, and a load stretches it by the sum over all
//! edges. But the response of all its edges together, `K = J M⁻¹ Jᵀ`, is tridiagonal:
//!
//! `Kᵢᵢ = wᵢ + wᵢ₊₁` and `Kᵢ,ᵢ₊₁ = −wᵢ₊₁ dᵢ · dᵢ₊₁`, for inverse masses `w` and directions `d`.
//!
//! So it is inverted in two passes along the rope (Goldenthal et al. 2007), and a pull reaches the far end at once.
//! Each solver says what the rows should achieve, as it does for any other.
//!
//! What remains is the ringing across the rope. Under a tension `T`, a particle between edges of length `l` turns
//! through `2 √G` radians in a small step `h`, where the *tautness* is `G = T h² w / l`. Each edge pulls along
//! the direction that it will have a share `β` of a small step later. That damps what rings too fast to be seen, and is
//! stable while `G (1 + 2β) < 1`. The turning that all edges share is left out, so that the pulls have no net torque.

use std::ops::Range;

use nalgebra::Matrix3;
use physics_core::Vector;

use super::link::lane_of;
use super::slack::Slack;
use super::{ElementBlock, SolverParticles};
use crate::batch::{quad, vector};
use crate::lanes::prelude::*;

/// The share by which the diagonal is raised. A straight rope between two pins would have no inverse without it.
const REGULARISATION: f32 = 1e-4;
/// `β`, for a solver that measures before the move. One that measures after it has 1.
const LEAD: f32 = 0.25;
/// A rope counts as straight while the mean square of its edges' angles to a line is under this, in rad².
const STRAIGHT: f32 = 1e-3;
/// No edge pulls with a greater `G (1 + 2β)` than this, and half of it counts as an error of one.
const MOST_TAUTNESS: f32 = 0.75;
const TAUTNESS: f32 = MOST_TAUTNESS / 2.0;
/// The share of an edge's tolerance by which a rope may stretch as a whole.
const STRETCH: f32 = 0.04;

type EdgeBlocks = Coloured<ElementBlock<2, 1, 3>, 2>;

/// The ropes of a batch, once a solver has [taken them up](SolverParticles::take_up).
#[derive(Default)]
pub struct Chains {
    runs: Vec<Run>,
    segments: Vec<Segment>,
}

/// One rope. Its segment `i` joins the slots `slot + i` and `slot + i + 1`.
struct Run {
    slot: usize,
    /// The place of its first edge among the batch's.
    item: usize,
    segments: Range<usize>,
    /// Its length at rest, and the most by which it has been longer or shorter than its material explains, in m.
    length: f32,
    stretch: f32,
}

#[derive(Clone, Copy, Default)]
struct Segment {
    /// From the first end to the second, at the start of the step.
    span: Vector,
    /// The length at rest is `rest − release · time`.
    rest: f32,
    release: f32,
    /// In m/N.
    compliance: f32,
    /// The greater inverse mass of its ends.
    lightest: f32,
    direction: Vector,
    /// The direction in which it pulls.
    pull: Vector,
    error: f32,
    /// The `G (1 + 2β)` of a unit impulse.
    tautness: f32,
    /// `Kᵢᵢ` and `Kᵢ₋₁,ᵢ`.
    response: [f32; 2],
    /// The entries of `L` and of `D⁻¹` in the factors `L D Lᵀ`.
    factors: [f32; 2],
    impulse: f32,
    before: f32,
    solved: f32,
}

/// One edge of a rope, as [`Chains::solve`] shows it.
#[derive(Clone, Copy)]
pub struct ChainRow {
    /// By how much it is too long, in m.
    pub error: f32,
    /// How fast that grows, in m/s.
    pub speed: f32,
    /// The speed that the impulses which the rope holds give it, `K λ`.
    pub own_speed: f32,
}

/// The sums that give the angular velocity which fits a rope's edges best, each weighted by its tension and its length.
#[derive(Default)]
struct Turning {
    weight: f32,
    moment: Vector,
    spread: Matrix3<f32>,
}

impl Turning {
    /// Counts an edge whose `direction` changes by `swing` in a second.
    #[inline]
    fn add(&mut self, weight: f32, direction: Vector, swing: Vector) {
        let weighted = direction * weight;
        self.weight += weight;
        self.moment += weighted.cross(&swing);
        self.spread += weighted * direction.transpose();
    }

    /// In rad/s. A straight rope has none about its own line.
    fn mean(&self) -> Vector {
        if self.weight < 1e-30 {
            return Vector::zeros();
        }
        let inertia = Matrix3::from_diagonal_element(1.0 + STRAIGHT) - self.spread / self.weight;
        inertia.try_inverse().map_or_else(Vector::zeros, |inverse| inverse * (self.moment / self.weight))
    }
}

impl Chains {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.segments.clear();
    }

    /// Takes a rope's `items` out of the sweeps over the edges. Its first particle is in `slot`.
    pub(super) fn lift(&mut self, slot: usize, items: Range<usize>, edges: &mut EdgeBlocks, slack: &Slack) {
        let (first, mut length) = (self.segments.len(), 0.0);
        for item in items.clone() {
            length -= slack.of(item, edges);
            let (block, lane) = edges.place_mut(item);
            block.lifted = true;
            length += block.shape[0].0[lane];
            self.segments.push(Segment {
                span: lane_of(&block.start[1], lane),
                rest: block.shape[0].0[lane],
                compliance: block.stiffness[0].0[lane].recip(),
                impulse: block.impulse[0].0[lane],
                ..Segment::default()
            });
        }
        self.runs.push(Run { slot, item: items.start, segments: first..self.segments.len(), length, stretch: 0.0 });
    }

    /// Notes the particles' whole inverse masses, which are the last numbers of their `velocity` records.
    pub(super) fn weigh(&mut self, velocity: &[[Quad; 1]]) {
        for run in &self.runs {
            for (segment, ends) in self.segments[run.segments.clone()].iter_mut().zip(velocity[run.slot..].windows(2)) {
                segment.lightest = ends[0][0][3].max(ends[1][0][3]);
            }
        }
    }

    /// Lets the lengths at rest go evenly to those in the `edges`, from the `time` in s for so many `seconds`.
    pub(super) fn aim(&mut self, edges: &EdgeBlocks, time: f32, seconds: f32) {
        for run in &self.runs {
            for (item, it) in (run.item..).zip(&mut self.segments[run.segments.clone()]) {
                let ((block, lane), now) = (edges.place(item), it.rest - it.release * time);
                it.release = (now - block.shape[0].0[lane]) / seconds;
                it.rest = now + it.release * time;
            }
        }
    }

    /// Gives the edges the impulses that were found here.
    pub(super) fn hand_back(&self, edges: &mut EdgeBlocks) {
        for run in &self.runs {
            for (item, segment) in (run.item..).zip(&self.segments[run.segments.clone()]) {
                let (block, lane) = edges.place_mut(item);
                block.impulse[0].0[lane] = segment.impulse;
            }
        }
    }

    /// The error of the rope that begins in `slot`, if it was taken up, where an edge may have a strain of `tolerance`.
    pub(super) fn error(&self, slot: usize, tolerance: f32) -> f32 {
        let Ok(place) = self.runs.binary_search_by_key(&slot, |run| run.slot) else { return 0.0 };
        let run = &self.runs[place];
        let tautness = self.segments[run.segments.clone()].iter().map(|it| it.impulse.abs() * it.tautness);
        tautness.fold(0.0, f32::max).max(TAUTNESS * run.stretch / (STRETCH * tolerance * run.length)) / TAUTNESS
    }

    /// Makes every edge start from zero.
    pub fn forget_impulses(&mut self) {
        self.segments.iter_mut().for_each(|segment| segment.impulse = 0.0);
    }

    /// Finds the impulses `λ = −(K + gain · α / h²)⁻¹ aim`, for the compliances `α` and the `gain` that the rows were
    /// [measured](SolverParticles::measure_chains) with. `aim` returns a speed for each row, at these `velocities`.
    pub fn solve(&mut self, velocities: &[[Quad; 1]], aim: impl Fn(ChainRow) -> f32) {
        for run in &self.runs {
            let (segments, mut earlier) = (&mut self.segments[run.segments.clone()], [0.0; 2]);
            for (index, ends) in velocities[run.slot..].windows(2).take(segments.len()).enumerate() {
                let next = segments.get(index + 1).map_or(0.0, |next| next.response[1] * next.impulse);
                let it = &mut segments[index];
                let own_speed = it.response[1] * earlier[0] + it.response[0] * it.impulse + next;
                let speed = it.direction.dot(&(vector(ends[1][0]) - vector(ends[0][0])));
                it.solved = -aim(ChainRow { error: it.error, speed, own_speed }) - it.factors[0] * earlier[1];
                earlier = [it.impulse, it.solved];
            }
            let (mut later, mut tautness) = (0.0, MOST_TAUTNESS);
            for it in segments.iter_mut().rev() {
                it.solved = it.solved * it.factors[1] - later;
                (later, tautness) = (it.factors[0] * it.solved, tautness.max(it.solved.abs() * it.tautness));
            }
            // All edges yield alike, which keeps the particles between them in balance.
            let share = MOST_TAUTNESS / tautness;
            segments.iter_mut().for_each(|it| (it.before, it.impulse) = (it.impulse, it.solved * share));
        }
    }

    /// Gives the particles' `records` the impulses that the edges hold.
    pub fn push_held(&self, records: &mut [[Quad; 1]]) {
        self.push(records, |segment| segment.impulse);
    }

    /// Gives them `scale` times what the last solve has added.
    pub fn push_change(&self, records: &mut [[Quad; 1]], scale: f32) {
        self.push(records, |segment| (segment.impulse - segment.before) * scale);
    }

    fn push(&self, records: &mut [[Quad; 1]], amount: impl Fn(&Segment) -> f32) {
        for run in &self.runs {
            let pulls = self.segments[run.segments.clone()].iter().map(|it| it.pull * amount(it));
            let mut earlier = Vector::zeros();
            for ([record], pull) in records[run.slot..].iter_mut().zip(pulls.chain([Vector::zeros()])) {
                *record = quad(vector(*record) + (earlier - pull) * record[3], record[3]);
                earlier = pull;
            }
        }
    }
}

impl SolverParticles {
    /// Measures the ropes' edges where the particles are now, and factors their response. `gain` is the share of an
    /// error that the solver's aim takes out in a small step, and `has_moved` says whether that step's move has been made.
    pub fn measure_chains(&mut self, gain: f32, has_moved: bool) {
        let Self { chains: Chains { runs, segments }, shift, velocity, time, step, .. } = self;
        let (ahead, reach) = if has_moved { (0.0, 3.0 * *step) } else { (LEAD * *step, (1.0 + 2.0 * LEAD) * *step) };
        let (softening, rate) = (gain / (*step * *step), step.recip());
        for run in runs {
            let (mut direction, mut pivot, mut stretch) = (Vector::zeros(), 0.0, 0.0);
            let mut turning = Turning::default();
            let ends = shift[run.slot..].windows(2).zip(velocity[run.slot..].windows(2));
            for (it, (ends, speeds)) in segments[run.segments.clone()].iter_mut().zip(ends) {
                let ([from], [to]) = (ends[0], ends[1]);
                let span = it.span + (vector(to) - vector(from));
                let (length, rest) = (span.norm(), it.rest - it.release * *time);
                it.direction = if length > 1e-15 { span * length.recip() } else { Vector::zeros() };
                let (parting, inverse) =
                    (vector(speeds[1][0]) - vector(speeds[0][0]), length.max(rest).max(1e-9).recip());
                let swing = (parting - it.direction * parting.dot(&it.direction)) * inverse;
                it.pull = it.direction + swing * ahead;
                turning.add(it.impulse.abs() * length, it.direction, swing);
                (it.error, it.tautness) = (length - rest, it.lightest * reach * inverse);
                it.response = [from[3] + to[3], -from[3] * direction.dot(&it.direction)];
                let lower = it.response[1] * pivot;
                let diagonal = it.response[0] * (1.0 + REGULARISATION) + it.compliance * softening;
                pivot = if diagonal > 0.0 { (diagonal - lower * it.response[1]).recip() } else { 0.0 };
                (it.factors, direction) = ([lower, pivot], it.direction);
                stretch += if it.lightest > 0.0 { it.error + it.compliance * it.impulse * rate } else { 0.0 };
            }
            run.stretch = run.stretch.max(f32::abs(stretch));
            let shared = turning.mean() * if has_moved { *step } else { ahead };
            segments[run.segments.clone()].iter_mut().for_each(|it| it.pull -= shared.cross(&it.direction));
        }
    }
}
