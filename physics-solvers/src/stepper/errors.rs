//! What a batch measures of each of its islands after a try.

use physics_constraints::batch::{SolverBodies, Sources, StepContext, vector};
use physics_core::Workers;
use physics_core::internal::Effort;

use super::batches::Batch;
use crate::rows::MAX_PUSH_SPEED;

/// An iterated joint yields by about this share of the distance that its force would move its bodies in a step.
const JOINT_YIELD: f32 = 1.0 / 40.0;
/// A chain as a whole may stretch by this many tolerances.
const STRETCHING: f32 = 1.5;
/// Joints that give may take this share of their island's kinetic energy in a second.
const ENERGY_RATE: f32 = 5e-5;
/// They may also take this share of the power that passes through its contacts, which lose far more by themselves.
const CONTACT_SHARE: f32 = 0.02;
/// A stronger mode closes an old gap at no less than this rate, in 1/s.
const CLOSING_RATE: f32 = 30.0;
/// Motion that is slower than this many m/s has no energy worth keeping.
const STILL: f32 = 0.05;
/// Under this many m/s an island hardly swings, and its gaps come from its load.
const SWING: f32 = 0.5;

/// An island's errors, in tolerances.
#[derive(Clone, Copy, Debug, Default)]
pub struct Errors {
    /// The worst overlap that a load holds.
    pub contacts: f32,
    /// How far its centre of mass sinks because contacts give. Along a stack that adds up, and can make it buckle.
    pub sinking: f32,
    /// The same in m, before its slenderness is allowed for.
    pub sunk: f32,
    /// Its weight over its buckling load, if that was looked for in this step.
    pub buckling: Option<f32>,
    /// How far it is sunk in overlaps that are on their way out.
    pub rising: f32,
    /// The worst joint gap.
    pub joints: f32,
    /// The same, of those that are not closing.
    pub lasting: f32,
    /// The most play that a joint has still to close.
    pub play: f32,
    /// How far the joints' gaps, which add up along a chain, let its greatest load move.
    pub stretch: f32,
    /// That load, in N.
    pub pull: f32,
    /// The power that goes into flexing its joints. In a stronger mode, the power that would with iteration.
    pub drain: f32,
    /// The share of the power that it may lose which no contact accounts for, if it swings.
    pub lossless: f32,
    /// Whether its joints flex while it moves at more than [`STILL`].
    pub is_flexing: bool,
    /// How far its contacts' paths bent.
    pub bend: f32,
    /// What the solver has reported itself. It is infinite if a stronger mode has failed.
    pub reported: f32,
    /// The `contacts` or `sinking`, and the `stretch`, that iteration would leave under the present loads. Known in a stronger mode.
    pub sag: f32,
    pub strain: f32,
    /// The greatest load on a joint, over its strength.
    pub overload: f32,
    /// The sum of its contacts' normal impulses, in N s.
    pub pressing: f32,
    /// That of the contacts on immovable things, and the largest of any one.
    pub bearing: [f32; 2],
    /// The impulses that its bodies' weight can account for, and those that their weight and inertia can, in N s.
    pub weight: f32,
    pub loading: f32,
    /// The greatest impulse that a contact may keep for the next step, in N s.
    pub keeping: f32,
    /// The share of its contacts' forces that they do not keep.
    pub relief: f32,
}

/// The larger of two errors. A second that is not a number counts as infinite.
#[inline(always)]
fn worse(a: f32, b: f32) -> f32 {
    if b <= a { a } else { b.min(f32::INFINITY) }
}

impl Errors {
    /// Takes in the sums and the extremes that a `part` of the island's joints has come to.
    fn include(&mut self, part: &Self) {
        *self = Self {
            joints: worse(self.joints, part.joints),
            lasting: worse(self.lasting, part.lasting),
            play: worse(self.play, part.play),
            stretch: self.stretch + part.stretch,
            pull: worse(self.pull, part.pull),
            drain: self.drain + part.drain,
            reported: worse(self.reported, part.reported),
            sag: worse(self.sag, part.sag),
            strain: self.strain + part.strain,
            overload: worse(self.overload, part.overload),
            ..*self
        };
    }

    /// The worst of those that a contact's load may cause.
    fn of_contacts(&self) -> f32 {
        [self.sinking, self.sag, self.reported].into_iter().fold(self.contacts, |a, b| if b > a { b } else { a })
    }

    /// The worst of those that are not overlaps.
    pub fn of_joints(&self) -> f32 {
        self.joints.max(self.stretch).max(self.reported)
    }

    /// The error that iteration would leave at the usual substeps, after a try in a stronger mode.
    pub fn iterated(&self) -> f32 {
        self.sag.max(self.strain).max(self.drain)
    }
}

impl Batch {
    /// Comes after the patches' errors, since the energy that joints may take depends on the contacts.
    pub(super) fn find_joint_errors(&mut self, sources: &Sources<'_>, effort: Effort, workers: &Workers<'_>) {
        /// A large island's joints are summed in parts of this many.
        const PART: usize = 256;
        let (is_exact, shortening) = (effort.mode > 0, 0.25f32.powi(effort.level.into()));
        let step = sources.context.step;
        let (yielding, closing) = (JOINT_YIELD * sources.context.whole_step.powi(2), CLOSING_RATE * step);
        let (links, outcome) = (&self.members.joints, &self.outcome);
        let note = |errors: &mut Errors, joint: usize| {
            let (link, at) = (&links[joint], outcome.joint_places[joint]);
            let measured = outcome.measures(at);
            let error = if measured.error.is_nan() { f32::INFINITY } else { measured.error };
            let expected = measured.strain * yielding;
            // What is left of an old gap is on its way out, and more substeps would not hasten it.
            let lasting =
                if is_exact { (error + (error - measured.first_error) / closing).min(error).max(0.0) } else { error };
            (errors.joints, errors.lasting) = (errors.joints.max(error), errors.lasting.max(lasting));
            (errors.play, errors.stretch) = (errors.play.max(measured.play), errors.stretch + measured.load * lasting);
            (errors.strain, errors.pull) = (errors.strain + measured.load * expected, errors.pull.max(measured.load));
            errors.reported = errors.reported.max(if is_exact { 0.0 } else { measured.conditioning * shortening });
            errors.sag = errors.sag.max(measured.conditioning);
            errors.drain += measured.flexing * if is_exact { expected } else { error };
            if link.layout.breakable {
                let overload = sources.joint_constraints[link.constraint as usize].overload(outcome.load(at));
                errors.overload = errors.overload.max(overload);
            }
        };
        if self.is_one_large_island() {
            self.partial_errors.resize(links.len().div_ceil(PART), Errors::default());
            workers.for_slices(&mut self.partial_errors, 1, |first, parts| {
                for (start, part) in (first * PART..).step_by(PART).zip(parts) {
                    let mut errors = Errors::default();
                    (start..links.len().min(start + PART)).for_each(|joint| note(&mut errors, joint));
                    *part = errors;
                }
            });
            self.partial_errors.iter().for_each(|part| self.errors[0].include(part));
        } else {
            for (joint, link) in links.iter().enumerate() {
                let place = self.place_of(link.bodies, sources.place_of);
                note(&mut self.errors[place], joint);
            }
        }
        for errors in &mut self.errors {
            let pull = (STRETCHING * errors.pull).max(f32::MIN_POSITIVE);
            (errors.stretch, errors.strain) = ((errors.stretch / pull).max(errors.lasting), errors.strain / pull);
        }
        // By island: twice the kinetic energy, and the mass.
        self.motions.clear();
        self.motions.resize(self.islands.len(), [0.0; 2]);
        if self.errors.iter().any(|errors| errors.drain > 0.0) {
            for ((&index, &place), outcome) in self.members.bodies.iter().zip(&self.places).zip(&self.outcome.bodies) {
                let (sums, body) = (&mut self.motions[place as usize], &sources.bodies[index]);
                let mass = if body.is_proxy() { 0.0 } else { body.inverse_mass().recip() };
                let turning = outcome.angular_velocity.norm_squared() / body.inertia().inverse_moments.y;
                *sums = [sums[0] + mass * outcome.velocity.norm_squared() + turning.min(f32::MAX), sums[1] + mass];
            }
        }
        for (errors, &[energy, mass]) in
            self.errors.iter_mut().zip(&self.motions).filter(|(errors, _)| errors.drain > 0.0)
        {
            let squared = energy / mass + STILL * STILL;
            let own = ENERGY_RATE * mass * squared / 2.0;
            let allowed = own + CONTACT_SHARE * errors.pressing / step * squared.sqrt();
            let swinging = (energy / (mass * SWING * SWING)).min(1.0);
            (errors.drain, errors.lossless) = (errors.drain / allowed, swinging * own / allowed);
            errors.is_flexing = energy > mass * STILL * STILL;
        }
    }

    /// Scales down the contacts' errors in a jam, where they only push against each other and no effort can help.
    ///
    /// A true load comes from the bodies' weight and inertia, or from a joint. The rest is self-stress. Of that a jam keeps
    /// enough to grip: what would give its bodies `MAX_PUSH_SPEED` in a step.
    pub(super) fn discount_self_stress(&mut self, bodies: &SolverBodies, sources: &Sources<'_>) {
        /// Wedges and levers may multiply a load by this much.
        const ADVANTAGE: f32 = 8.0;
        let StepContext { gravity, step, fields, .. } = sources.context;
        let is_known = fields.is_empty() && self.members.groups.is_empty() && self.members.sparse.is_empty();
        if !is_known || self.errors.iter().all(|errors| errors.of_contacts() <= 1.0) {
            return;
        }
        // Weight alone accounts for most loads, and the bodies of those islands need not be read.
        for errors in self.errors.iter_mut().filter(|errors| errors.of_contacts() <= 1.0) {
            errors.weight = f32::INFINITY;
        }
        let (first, is_explained) =
            (bodies.movable.start, |errors: &Errors| ADVANTAGE * errors.weight >= errors.bearing[1]);
        for ((&place, [acceleration, _]), [mass, ..]) in
            self.places.iter().zip(&bodies.acceleration[first..]).zip(&bodies.mass[first..])
        {
            let errors = &mut self.errors[place as usize];
            if !is_explained(errors) {
                let weight = vector(*acceleration).norm() / vector(*mass).max();
                errors.weight += if weight.is_finite() { weight * step } else { 0.0 };
            }
        }
        if self.errors.iter().all(is_explained) {
            return;
        }
        for ((&index, &place), outcome) in self.members.bodies.iter().zip(&self.places).zip(&self.outcome.bodies) {
            if is_explained(&self.errors[place as usize]) {
                continue;
            }
            let body = &sources.bodies[index];
            let turning = (outcome.angular_velocity - body.angular_velocity()).norm() * body.reach();
            // Inertia resists only with the speed that a body had. More than that is what the jam itself has given it.
            let had = 2.0 * (body.velocity().norm() + body.angular_velocity().norm() * body.reach());
            let slowing = ((outcome.velocity - body.velocity()).norm() + turning).min(had);
            let torque = if body.is_loaded() { body.applied_torque().norm() } else { 0.0 };
            let driven = torque * step / body.reach().max(f32::EPSILON);
            let (errors, mass) = (&mut self.errors[place as usize], body.inverse_mass().recip());
            let lasting = body.acceleration(gravity).norm() * step * mass + driven;
            errors.loading += slowing * mass + lasting;
            // With the advantage, a jam's own rattling would let it keep more, and so rattle more.
            errors.keeping += (slowing + MAX_PUSH_SPEED) * mass + ADVANTAGE * lasting;
        }
        for errors in self.errors.iter_mut().filter(|errors| errors.of_contacts() > 1.0 && !is_explained(errors)) {
            errors.relief = (1.0 - (errors.keeping + ADVANTAGE * errors.pull * step) / errors.bearing[1]).max(0.0);
            let share = (ADVANTAGE * (errors.loading + errors.pull * step) / errors.bearing[1]).min(1.0);
            (errors.contacts, errors.sinking) = (errors.contacts * share, errors.sinking * share);
            errors.rising *= share;
            if errors.pull == 0.0 {
                errors.sag *= share;
                errors.reported *= if errors.reported.is_finite() { share } else { 1.0 };
            }
        }
    }

    pub(super) fn find_reported_errors(&mut self, by_slot: &[f32]) {
        for (&place, &error) in self.places.iter().rev().zip(by_slot.iter().rev()) {
            let worst = &mut self.errors[place as usize].reported;
            *worst = worst.max(error);
        }
    }
}
