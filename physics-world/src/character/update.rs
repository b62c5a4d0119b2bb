//! A character's part in a step: its body sets out on the planned way, its legs hold it there, and what the solver
//! makes of that goes into its state.

use physics_core::internal::{Coefficients, Id};
use physics_joints::internal::{Support, SupportRow};

use super::space::Space;
use super::{Character, CharacterState, Stride, upright};
use crate::math::{offset, perpendicular};
use crate::{BodyKind, Pose, Vector, World};

/// A character that is lifted faster than this many m/s has left its ground. A dynamic one is never quite still.
const LIFTED: f32 = 2e-3;
const THROWN: f32 = 1.0;
/// A soft body is its ground while it bears this share of the character's weight.
const BEARING: f32 = 0.1;
/// A character floats as a body of this many kg/m³ does, though its capsule holds far more.
const DENSITY: f32 = 900.0;

/// How water meets a character.
#[derive(Clone, Copy)]
pub(crate) struct Swimmer {
    /// The place of its stride.
    place: usize,
    /// In m/s².
    pub gravity: Vector,
    /// Its own velocity, which water does not resist, in m/s.
    pub stroke: Vector,
    /// The share of its capsule that displaces water.
    pub fullness: f32,
}

impl World {
    pub(crate) fn plan_characters(&mut self, step: f32) {
        self.parts.strides.clear();
        for index in 0..self.parts.characters.places().len() {
            let Some(state) = &self.parts.characters.places()[index] else { continue };
            let (body, mut next) = (&self.bodies[state.body.index()], state.clone());
            if !body.is_enabled() || body.is_frozen() || body.kind() != BodyKind::Dynamic {
                continue;
            }
            if let Some(before) = state.left_with.filter(|_| body.is_moving()) {
                next.launch(body.velocity() - before);
            }
            if let Some(stride) = Space::with(self, state, |space| space.plan(index as u32, next, step)) {
                self.parts.strides.push(stride);
            }
        }
        let strides = std::mem::take(&mut self.parts.strides);
        strides.iter().for_each(|stride| self.set_out(stride));
        self.parts.strides = strides;
    }

    fn set_out(&mut self, stride: &Stride) {
        let (state, next) = (&self.parts.characters[stride.index], &stride.next);
        let (index, up) = (next.body.index(), next.settings.up);
        let is_new = state.ground.map(|hit| hit.collider) != next.ground.map(|hit| hit.collider);
        let is_falling = next.ground.is_none() && self.gravity_of(&next.settings) > 0.0;
        let is_carried = stride.foothold.is_none() && stride.velocity.norm() + stride.spin.abs() > 0.0;
        let is_active = if next.ground.is_none() && state.buoyancy > 0.0 {
            // Afloat it comes to rest as any body does, so only a stroke or a push keeps it from sleep.
            let is_pushed = state.momentum != Vector::zeros() || state.knock != Vector::zeros();
            next.walk != Vector::zeros() || is_pushed && self.bodies[index].is_asleep()
        } else {
            is_falling || is_carried || next.walk + next.knock != Vector::zeros()
        };
        if is_new || is_active || stride.drop > 0.0 {
            self.bodies.disturb(index);
        }
        self.parts.rewind.note_motion(&self.bodies, index);
        self.place_character(index, Pose::new(stride.start, upright(self.bodies[index].rotation(), up)));
        if self.bodies[index].is_moving() {
            self.bodies.set_motion(index, stride.velocity, up * stride.spin);
            let ground = next.ground.and_then(|hit| hit.body).filter(|_| stride.foothold.is_some());
            ground.into_iter().for_each(|ground| _ = self.bodies.wake(ground.index()));
        }
    }

    /// Only a move past the edge of the world can be refused, and then the character stays where it is.
    pub(crate) fn place_character(&mut self, index: u32, pose: Pose) {
        let _ = self.body_mut(self.bodies.id_at(index)).and_then(|mut body| body.set_pose(pose));
    }

    /// Gives each character that stands its legs: a row that bears it, and two that push and grip.
    pub(crate) fn support_characters(&mut self, step: f32) {
        let mut strides = std::mem::take(&mut self.parts.strides);
        for stride in strides.iter_mut().filter(|stride| stride.has_footing) {
            let (next, load) = (&stride.next, stride.next.body.index());
            if !self.bodies[load].is_moving() {
                continue;
            }
            let Character { up, mass, .. } = next.settings;
            let ground = stride.foothold.and(next.ground).and_then(|hit| self.moving_body(&hit));
            let (weight, mut rows) = (mass * stride.gravity.max(0.0), smallvec::SmallVec::new());
            // The plan keeps it on other ground, so there the row bears only what is added to its weight.
            let borne = if ground.is_some() { weight } else { 0.0 };
            if ground.is_some() {
                self.parts.rewind.bear(&mut self.bodies, load, [-up * weight, Vector::zeros()], false);
            }
            if next.ground.is_some() {
                let (error, bounds) = (stride.gap + next.sag, [borne - weight, f32::INFINITY]);
                let warm_start = [next.stance.dot(&up) - (weight - borne), 0.0];
                rows.push(SupportRow { error, speed: stride.climb, bounds, warm_start, ..SupportRow::along(up) });
            }
            let aim = stride.aim - ground.map_or(Vector::zeros(), |_| next.momentum - stride.run);
            rows.extend(stride.axes().map(|direction| SupportRow {
                speed: aim.dot(&direction),
                bounds: [-stride.grip, stride.grip],
                coefficients: Coefficients::MOTOR,
                warm_start: [next.stance.dot(&direction), 0.0],
                ..SupportRow::along(direction)
            }));
            let point = stride.foothold.unwrap_or(stride.start);
            stride.support =
                Some(self.add_support(&Support { ground, load, point, bend: Vector::zeros(), rows }, step));
            stride.foothold = stride.foothold.filter(|_| ground.is_some());
        }
        self.parts.strides = strides;
    }

    pub(crate) fn finish_characters(&mut self, step: f32) {
        let mut strides = std::mem::take(&mut self.parts.strides);
        for mut stride in strides.drain(..) {
            let (index, up) = (stride.next.body.index(), stride.next.settings.up);
            if self.bodies[index].is_frozen() {
                self.parts.characters[stride.index].left_with = Some(self.bodies[index].velocity());
                continue;
            }
            if self.bodies[index].is_moving() {
                self.follow_solve(&mut stride, step);
            } else {
                (stride.next.knock, stride.next.buoyancy) =
                    (Vector::zeros(), self.parts.characters[stride.index].buoyancy);
                stride.next.momentum *= f32::from(stride.next.ground.is_some());
            }
            let Pose { position, rotation } = self.bodies[index].pose();
            if stride.drop > 0.0 {
                self.place_character(index, Pose::new(position - (up * stride.drop).cast(), rotation));
            }
            let (body, mut next) = (&self.bodies[index], stride.next);
            (next.velocity, next.left_with) = (offset(stride.before, body.position()) / step, Some(body.velocity()));
            if let Some(ground) = &mut next.ground {
                ground.point += (next.momentum * step).cast();
            }
            self.parts.characters[stride.index] = next;
        }
        self.parts.strides = strides;
    }

    /// Takes in by how much the solver's velocity differs from the plan's.
    fn follow_solve(&self, stride: &mut Stride, step: f32) {
        let (axes, next) = (stride.axes(), &mut stride.next);
        let (velocity, Character { up, mass, skin, .. }) = (self.bodies[next.body.index()].velocity(), next.settings);
        let (miss, lift) = (velocity - stride.aim, (velocity - stride.velocity).dot(&up));
        next.knock = miss - up * miss.dot(&up);
        let outcome = stride.support.map(|number| self.joints.support_outcome(number, &self.bodies));
        let forces = outcome.unwrap_or_default().warm_start.map(|[force, _]| force);
        let Some(outcome) = outcome.filter(|_| next.ground.is_some()) else {
            (next.momentum, next.stance) = (next.momentum + up * lift, axes[0] * forces[0] + axes[1] * forces[1]);
            return;
        };
        let unborne = if stride.foothold.is_some() { 0.0 } else { mass * stride.gravity.max(0.0) };
        next.stance = up * (forces[0] + unborne) + axes[0] * forces[1] + axes[1] * forces[2];
        let error = stride.gap + next.sag + outcome.travel.dot(&up) - stride.climb * step;
        next.sag = error.clamp(-2.0 * skin, 0.0);
        let least = if stride.foothold.is_some() { THROWN } else { LIFTED };
        if lift > least && error > least * step / 4.0 {
            (next.ground, stride.drop) = (None, 0.0);
            // It may have set out with the speed of a fall, which the body under it has stopped.
            let parting = (velocity + stride.run - next.momentum).dot(&up) - stride.climb;
            next.momentum += up * if stride.foothold.is_some() { parting } else { lift };
        }
    }

    /// How fast a character gains speed in a fall, in m/s².
    pub(super) fn gravity_of(&self, character: &Character) -> f32 {
        character.gravity.unwrap_or(self.gravity().norm())
    }

    pub(super) fn is_on_soft_ground(&self, state: &CharacterState) -> bool {
        let weight = state.settings.mass * self.gravity_of(&state.settings);
        state.ground.is_none() && self.soft.contact_force(state.body).dot(&state.settings.up) > BEARING * weight
    }

    /// `None` unless the body is a character's, in the running step.
    pub(crate) fn swimmer(&self, body: u32) -> Option<Swimmer> {
        let mut strides = self.parts.strides.iter().take_while(|_| self.bodies[body].gravity_scale() == 0.0);
        let place = strides.position(|stride| stride.next.body.index() == body)?;
        let CharacterState { settings, walk, .. } = &self.parts.strides[place].next;
        let (Character { up, radius, height, mass, .. }, gravity) = (*settings, self.gravity_of(settings));
        let volume = std::f32::consts::PI * radius * radius * (height - radius * 2.0 / 3.0);
        let stroke = if gravity == 0.0 { *walk } else { walk - up * walk.dot(&up) };
        Some(Swimmer { place, gravity: -up * gravity, stroke, fullness: mass / (DENSITY * volume) })
    }

    /// Takes the lift of `displaced` kg of water into the swimmer's next plan, which has its weight too. Returns it, in N.
    pub(crate) fn buoy(&mut self, swimmer: Swimmer, displaced: f32) -> Vector {
        let state = &mut self.parts.strides[swimmer.place].next;
        state.buoyancy += displaced / state.settings.mass;
        -swimmer.gravity * displaced
    }
}

impl Stride {
    /// The level directions of its legs' rows. The first is the one in which they have to push.
    fn axes(&self) -> [Vector; 2] {
        let (up, wanted) =
            (self.next.settings.up, self.aim - self.velocity + self.next.stance / self.next.settings.mass * 1e-3);
        let first = (wanted - up * wanted.dot(&up)).try_normalize(1e-4).unwrap_or(perpendicular(up));
        [first, up.cross(&first)]
    }
}
