//! A character's step.
//!
//! It moves among the others as they stand at the start of the step, and is then carried by its ground. Its body
//! travels to the result during the solve, so whatever it touches feels its velocity.

use physics_core::internal::Id;
use smallvec::SmallVec;

use super::slide::Path;
use super::space::Space;
use super::{CharacterState, upright};
use crate::math::{offset, rotation_by};
use crate::{BodyId, BodyKind, Hit, Point, Pose, Vector, World};

/// A character weighs on a body with at most this many times the body's own mass, or pebbles would shoot away.
const HEAVIEST_LOAD: f32 = 20.0;

/// What a step makes of a character.
struct Outcome {
    path: Path,
    momentum: Vector,
    ground: Option<Hit>,
    /// About its up direction, in radians.
    turn: f32,
    pushes: SmallVec<[Push; 2]>,
}

struct Push {
    body: BodyId,
    point: Point,
    /// In N s.
    impulse: Vector,
    /// Whether that is enough for the body to get out of the way.
    yields: bool,
}

impl World {
    pub(crate) fn move_characters(&mut self, step: f32) {
        if self.parts.characters.is_empty() {
            return;
        }
        for index in 0..self.parts.characters.places().len() {
            let Some(state) = &self.parts.characters.places()[index] else { continue };
            let body = &self.bodies[state.body.index()];
            if body.is_enabled()
                && body.kind() == BodyKind::Kinematic
                && let Some(outcome) = Space::with(self, state, |space| space.take_step(state, step))
            {
                self.finish_step(index as u32, outcome);
            }
        }
        self.bodies.aim_kinematic(step);
    }

    /// Puts each character's weight on the dynamic body under it.
    pub(crate) fn weigh_characters(&mut self) {
        for (_, state) in self.parts.characters.iter() {
            let Some((ground, Some(id))) = state.ground.map(|ground| (ground, ground.body)) else { continue };
            let (Ok(body), true) = (self.bodies.get(id), self.bodies[state.body.index()].is_enabled()) else {
                continue;
            };
            let mass = state.settings.mass.min(HEAVIEST_LOAD * body.mass());
            let weight =
                -state.settings.up * mass * state.settings.gravity.unwrap_or(self.dynamics.settings().gravity.norm());
            let torque = offset(body.centre_of_mass(), ground.point).cross(&weight);
            self.parts.rewind.bear(&mut self.bodies, id.index(), [weight, torque], false);
        }
    }

    pub(super) fn wake_ground(&mut self, ground: Option<Hit>) {
        if let Some(Ok(index)) = ground.and_then(|ground| ground.body).map(|id| self.bodies.index_of(id))
            && self.bodies[index].kind() == BodyKind::Dynamic
        {
            self.bodies.disturb(index);
        }
    }

    fn finish_step(&mut self, index: u32, outcome: Outcome) {
        let Outcome { path, momentum, ground, turn, pushes } = outcome;
        let state = &mut self.parts.characters[index];
        let (id, up, left) = (state.body, state.settings.up, std::mem::replace(&mut state.ground, ground));
        (state.momentum, state.hits) = (momentum, path.hits);
        let body_of = |ground: Option<Hit>| ground.and_then(|ground| ground.body);
        if state.walk != Vector::zeros() || body_of(left) != body_of(ground) {
            self.wake_ground(left);
            self.wake_ground(ground);
        }
        let mut rotation = upright(self.bodies[id.index()].rotation(), up);
        if turn != 0.0 {
            rotation = rotation_by(up * turn) * rotation;
            rotation.renormalize_fast();
        }
        // Only a move past the edge of the world can be refused, and then the character stays where it is.
        let _ = self.bodies.get_mut(id).and_then(|mut body| body.set_target(Pose::new(path.end, rotation)));
        for Push { body, point, impulse, .. } in pushes {
            self.parts.rewind.note_motion(&self.bodies, body.index());
            let _ = self.bodies.get_mut(body).and_then(|mut body| body.apply_impulse_at(impulse, point));
        }
    }
}

impl Space<'_> {
    fn take_step(&self, state: &CharacterState, step: f32) -> Outcome {
        let gravity = self.settings.gravity.unwrap_or(self.world.gravity().norm());
        let (up, from, wish) = (self.settings.up, self.escape(self.start), self.flat(state.walk) * step);
        let climb = if gravity == 0.0 { self.rise(state.walk) } else { 0.0 };
        let standing = state.ground.filter(|_| climb <= 0.0);

        let mut path = self.walk(from, wish);
        let pushes = self.pushes(&path.hits, self.flat(state.walk), state, step);
        if let Some(ground) = standing
            && path.hits.len() > pushes.iter().filter(|push| push.yields).count()
            && let Some(higher) = self.step_up(from, wish, ground.point, &path)
        {
            path = higher;
        }

        // However fast it runs, it keeps to a slope that it could walk up.
        let snap = self.settings.snap_distance.max(wish.norm() * libm::tanf(self.settings.slope_limit).min(2.0));
        let snap = if self.settings.snap_distance > 0.0 { snap } else { 0.0 } + self.settings.skin;
        let mut ground = standing.and_then(|_| self.find_ground(path.end, snap));
        let mut momentum = state.momentum;
        if ground.is_none() {
            let travel = (momentum + up * (climb - gravity * step / 2.0)) * step;
            momentum += up * (climb - gravity * step);
            let flight = self.fly(path.end, travel, &mut momentum, true);
            let is_landing = |ground: &Hit| self.rise(momentum - self.world.surface_velocity(ground)) <= 0.0;
            ground = self.find_ground(flight.end, self.settings.skin / 10.0).filter(is_landing);
            if climb != 0.0 {
                momentum = if flight.hits.is_empty() { momentum - up * climb } else { self.flat(momentum) };
            }
            path.end = flight.end;
            path.hits.extend(flight.hits);
        }

        let mut outcome = Outcome { path, momentum, ground, turn: 0.0, pushes };
        self.ride(&mut outcome, step);
        outcome
    }

    /// Sets the character down on its ground, and carries it as far as that will go in this step.
    fn ride(&self, outcome: &mut Outcome, step: f32) {
        let (Some(ground), end) = (&mut outcome.ground, &mut outcome.path.end) else { return };
        let drop = std::mem::take(&mut ground.distance);
        if drop > self.least_move() {
            *end -= (self.settings.up * drop).cast();
        }
        let (before, surface) = (outcome.momentum, self.world.surface_velocity(ground));
        outcome.momentum = surface;
        let mut carried = self.world.belt_velocity(ground) * step;
        let platform = ground.body.and_then(|id| self.world.bodies.get(id).ok()).filter(|body| body.is_moving());
        let sway = platform.map_or(f32::INFINITY, |body| (body.inverse_mass() * self.settings.mass).recip());
        if sway < 1.0 {
            // What is lighter than the character brings it up to speed only by degrees, or a ball would fling it.
            outcome.momentum = self.flat(before.lerp(&surface, sway)) + self.settings.up * self.rise(surface);
            carried = outcome.momentum * step;
        } else if let Some(platform) = platform {
            // It stays upright over the centre of its round foot, which is what a tilting platform carries.
            let foot = *end + (self.settings.up * (self.settings.radius + self.settings.skin)).cast();
            let (arm, turn) = (offset(platform.centre_of_mass(), foot), platform.angular_velocity() * step);
            carried += platform.velocity() * step + (rotation_by(turn) * arm - arm);
            outcome.turn = self.rise(turn);
        }
        if carried != Vector::zeros() {
            // Things that ride along with a platform will have moved on too, so only what is fixed is in the way.
            let space = if platform.is_some() { self.fixed_only() } else { self.clone() };
            let ride = space.fly(*end, carried, &mut (carried / step), false);
            ground.point += ride.end - *end;
            *end = ride.end;
        }
    }

    /// The impulses that bring the dynamic bodies in its way up to its own speed, as far as its strength goes.
    fn pushes(&self, hits: &[Hit], walk: Vector, state: &CharacterState, step: f32) -> SmallVec<[Push; 2]> {
        let mut pushes = SmallVec::<[Push; 2]>::new();
        let mut strength = self.settings.strength * step;
        for hit in hits {
            let Some((id, Ok(body))) = hit.body.map(|id| (id, self.world.bodies.get(id))) else { continue };
            let Some(direction) = self.flat(-hit.normal).try_normalize(1e-3) else { continue };
            let is_underfoot = state.ground.is_some_and(|ground| ground.body == hit.body);
            let response = body.inverse_mass_at(hit.point, direction);
            if response <= 0.0 || is_underfoot || pushes.iter().any(|push| push.body == id) {
                continue;
            }
            let needed = (walk + state.momentum - body.velocity_at(hit.point)).dot(&direction).max(0.0) / response;
            let given = needed.min(strength);
            strength -= given;
            pushes.push(Push { body: id, point: hit.point, impulse: direction * given, yields: given == needed });
        }
        pushes
    }
}
