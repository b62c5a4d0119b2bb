//! How near the give of its contacts brings a slender stack to buckling under its own weight.
//!
//! Contacts that let a stack sink by `s` also let it bend, with the stiffness of a beam whose section has the radius of gyration
//! `b` of the contact points. Greenhill's (1881) limit for a column of height `L`, `q L³ = 7.84 E I`, then makes its weight
//!
//! `0.38 s L / b²`
//!
//! of the buckling load. So a thin wall topples from a sag that does a heap no harm.

use physics_constraints::batch::{Sources, StepContext};
use physics_core::internal::Effort;
use physics_core::math::{offset, perpendicular};
use physics_core::nalgebra::{Matrix3, Vector2};
use physics_core::{Point, RigidBody, Vector};

use super::batches::Batch;
use super::effort::PATIENCE;
use super::survey::Island;

/// The share of the buckling load that counts as one tolerance. It makes three quarters a grave error.
const TOLERATED: f32 = 1.0 / 16.0;
/// An island is not measured if the tolerances that it sinks by, times its bodies, are under this. A column of dominoes on end
/// then has half of its buckling load. One with raised substeps always is, or it could give them up and need them back without end.
const SLIGHT: f32 = 1.0;
/// One that sways by under this many times `b` in a second has not begun to buckle, and gets no first doubling for it.
const STILL: f32 = 0.05;
/// Buckling takes seconds, so it is looked for in one of this many steps, and before an island gives up effort.
const INTERVAL: u64 = 8;

/// Sums over an island's bodies. Each counts with its mass times the square of its height, so that debris at the foot does not.
#[derive(Clone, Copy, Default)]
pub struct Outline {
    /// The lowest centre of mass.
    foot: Option<Point>,
    /// In kg, whatever the heights.
    mass: f32,
    weight: f32,
    height: f32,
    /// The square of the speed across gravity.
    swaying: f32,
    /// The moments about the foot. Of the second, the diagonal and then `xy`, `xz` and `yz`.
    first: Vector,
    second: [Vector; 2],
}

impl Outline {
    /// One that has a locked axis is left out, since the lock braces it.
    #[inline(always)]
    fn add(&mut self, body: &RigidBody, up: Vector) {
        let (place, inertia) = (offset(self.foot.unwrap_or_default(), body.centre_of_mass()), body.inertia());
        let [first, middle, last]: [f32; 3] = inertia.inverse_moments.map(|it| body.inverse_mass() / it).into();
        if !last.is_finite() || body.angular_factor().min() == 0.0 {
            return;
        }
        let (height, axes) = (place.dot(&up), (body.rotation() * inertia.axes).to_rotation_matrix().into_inner());
        let (weight, axis) = (height * height / body.inverse_mass(), |index: usize| axes.column(index).into_owned());
        // The corners of a box have three times the second moment of its volume, which is `tr I / 2 − I`.
        let mut second = [Vector::repeat(1.5 * (first + last - middle)), Vector::zeros()];
        for (v, scale) in [(place, 1.0), (axis(0), 3.0 * (middle - first)), (axis(2), 3.0 * (middle - last))] {
            second[0] += v.component_mul(&v) * scale;
            second[1] += Vector::new(v.x * v.y, v.x * v.z, v.y * v.z) * scale;
        }
        (self.weight, self.height) = (self.weight + weight, self.height + weight * height);
        self.mass += body.inverse_mass().recip();
        self.swaying += weight * body.velocity().cross(&up).norm_squared();
        self.first += place * weight;
        self.second = [self.second[0] + second[0] * weight, self.second[1] + second[1] * weight];
    }

    /// `b²` in m², in the weakest direction between two axes `across` gravity.
    fn least_spread(&self, across: [Vector; 2]) -> f32 {
        let ([own, beside], mean) = (self.second.map(|part| part / self.weight), self.first / self.weight);
        let second = Matrix3::new(own.x, beside.x, beside.y, beside.x, own.y, beside.z, beside.y, beside.z, own.z);
        let spread =
            |a: usize, b: usize| across[a].dot(&(second * across[b])) - across[a].dot(&mean) * across[b].dot(&mean);
        let (first, last) = (spread(0, 0), spread(1, 1));
        (first + last - Vector2::new(first - last, 2.0 * spread(0, 1)).norm()) / 2.0
    }
}

impl Batch {
    /// Raises the sinking of slender islands to the error that their buckling is. The substeps were doubled `level` times.
    pub(super) fn allow_for_buckling(&mut self, sources: &Sources<'_>, islands: &[Island], level: u8) {
        let StepContext { gravity, time, step, whole_step, .. } = sources.context;
        let Some(up) = (-gravity).try_normalize(0.0) else { return };
        let is_due = ((time / f64::from(whole_step) + 0.5) as u64).is_multiple_of(INTERVAL);
        for (errors, &island) in self.errors.iter_mut().zip(&self.islands) {
            errors.buckling = (is_due || islands[island as usize].effort.calm >= PATIENCE).then_some(0.0);
        }
        let slight = if level == 0 { SLIGHT } else { 0.0 };
        let is_measured = |place: usize| {
            let (errors, island) = (&self.errors[place], &islands[self.islands[place] as usize]);
            errors.buckling.is_some() && errors.sinking * island.bodies as f32 > slight
        };
        if !(0..self.islands.len()).any(is_measured) {
            return;
        }
        self.outlines.clear();
        self.outlines.resize(self.islands.len(), Outline::default());
        let mut rest = &self.members.bodies[..];
        let runs = self.places.chunk_by(|a, b| a == b);
        let runs = runs.filter_map(move |run| Some((usize::from(run[0]), rest.split_off(..run.len())?)));
        let runs = runs.filter(|&(island, _)| is_measured(island));
        let height = |point: &Point| point.coords.dot(&up.cast());
        for (island, members) in runs.clone() {
            let (foot, centres) = (&mut self.outlines[island].foot, members.iter());
            let centres = centres.map(|&body| sources.bodies[body].centre_of_mass());
            *foot = foot.iter().copied().chain(centres).reduce(|a, b| if height(&b) < height(&a) { b } else { a });
        }
        for (island, members) in runs {
            let mut outline = self.outlines[island];
            members.iter().for_each(|&body| outline.add(&sources.bodies[body], up));
            self.outlines[island] = outline;
        }
        let across = [perpendicular(up), up.cross(&perpendicular(up))];
        for ((errors, outline), &island) in self.errors.iter_mut().zip(&self.outlines).zip(&self.islands) {
            let spread = if outline.weight > 0.0 { outline.least_spread(across) } else { 0.0 };
            let is_still = outline.swaying < outline.weight * spread * STILL * STILL;
            let Effort { level, mode, .. } = islands[island as usize].effort;
            if spread > 0.0 && !(is_still && level == 0 && mode == 0) {
                // What a landing adds to the load is gone before anything can buckle.
                let lasting =
                    (outline.mass * gravity.norm() * step / errors.bearing[0].max(errors.bearing[1])).min(1.0);
                // The mean height, weighted so, is three quarters of a column's.
                let share = 0.38 * lasting * errors.sunk * (outline.height / outline.weight / 0.75) / spread;
                let factor = (share / TOLERATED / errors.sinking).max(1.0);
                // Its sinking varies as it sways, and less effort would sway it more. So what is added also counts against that.
                errors.rising = errors.rising * factor + errors.sinking * (factor - 1.0);
                errors.sinking *= factor;
                errors.buckling = Some(share);
            }
        }
    }
}
