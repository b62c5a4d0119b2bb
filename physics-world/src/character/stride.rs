//! Planning a character's step.
//!
//! It finds its way among the others as they stand at the start of the step, and is then carried by its ground. The way
//! leads around what is fixed or kinematic, and straight at the dynamic bodies that it cannot step on. Its body sets out
//! on that way with its own mass, so the solver decides how far it gets.

use physics_core::internal::Id;
use smallvec::SmallVec;

use super::CharacterState;
use super::slide::Path;
use super::space::Space;
use super::stairs::Way;
use crate::math::{offset, rotation_by};
use crate::{Hit, Point, Vector};

/// A slip of under this many m/s is the solver's rounding.
const LEAST_SLIP: f32 = 1e-4;
/// How often a way is tried anew, each time past more dynamic bodies.
const PASSES: usize = 4;
/// A contact holds a body against a push if the cosine between them is over this.
const BACKING: f32 = 0.7;

/// What a character is to do in the running step.
#[derive(Clone, Debug)]
pub(crate) struct Stride {
    /// The character's place.
    pub(super) index: u32,
    /// Its state after the step, if nothing gets in its way.
    pub(super) next: CharacterState,
    /// Where its feet were, and where they set out from, once it is out of overlaps and up any step.
    pub(super) before: Point,
    pub(super) start: Point,
    /// How far it steps down at the end, in m. A step up or down takes no speed, or it would kick what lies there.
    pub(super) drop: f32,
    /// What it sets out with, and the level velocity that its legs aim at, in m/s.
    pub(super) velocity: Vector,
    pub(super) aim: Vector,
    /// About its up direction, in rad/s.
    pub(super) spin: f32,
    /// Where it stands at the start of the step, if that is on a dynamic body.
    pub(super) foothold: Option<Point>,
    /// The room under its feet in m, and the velocity of its ground that is not that of a dynamic body, in m/s.
    pub(super) gap: f32,
    pub(super) run: Vector,
    /// How fast it rises over its ground, in m/s.
    pub(super) climb: f32,
    /// How fast it would gain speed in a fall, less what water bears, in m/s².
    pub(super) gravity: f32,
    /// The greatest level force of its legs, in N.
    pub(super) grip: f32,
    /// Whether its feet have anything to push on.
    pub(super) has_footing: bool,
    /// The number of its support.
    pub(super) support: Option<u32>,
}

impl Space<'_> {
    /// `next` is the state at the start of the step.
    pub fn plan(&self, index: u32, mut next: CharacterState, step: f32) -> Stride {
        let (up, gravity) = (self.settings.up, self.world.gravity_of(self.settings));
        let climb = if gravity == 0.0 { self.rise(next.walk) } else { 0.0 };
        let gravity = gravity * (1.0 - std::mem::take(&mut next.buoyancy));
        let standing = next.ground.filter(|_| climb <= 0.0 && gravity >= 0.0);
        let is_on_soft = self.world.is_on_soft_ground(&next);
        let was_on_dynamic = standing.is_some_and(|ground| self.is_dynamic(&ground));
        if standing.is_some() || is_on_soft {
            self.regain_footing(&mut next, standing.filter(|_| was_on_dynamic));
        }

        // On a body that can recoil, its legs have to make the change of pace.
        let surge = self.flat(std::mem::take(&mut next.surge)) * f32::from(was_on_dynamic);
        next.knock -= surge;

        let (free, walk) = (self.escape(self.start), self.flat(next.walk));
        let is_pushing = standing.is_some() && self.pushed(free, walk).is_some();
        // What has brought it to under half its pace does not give way, however light it is.
        let is_held = is_pushing && (next.knock + surge).dot(&walk) < -0.5 * walk.norm_squared();
        let over = standing.filter(|_| is_held).and_then(|ground| self.climb(free, walk * step, ground, None));
        next.knock *= f32::from(over.is_none());
        let wish = (walk + next.knock) * step;
        let (space, path, lift) = over.unwrap_or_else(|| self.find_way(free, wish, wish / step, standing, step));
        let ground = standing.and_then(|_| space.find_ground(path.end, self.snap(wish)));
        let whole = Way { space, path, lift, ground };
        let Way { space, mut path, lift, mut ground } =
            standing.and_then(|ground| self.pace(free, wish, ground, &whole, step)).unwrap_or(whole);
        let (strength, friction) = (self.settings.strength, self.settings.mass * gravity);
        let grip = if is_pushing || path.hits.iter().any(|hit| self.is_dynamic(hit)) {
            strength
        } else {
            strength.max(friction) + 2.0 * self.settings.mass * surge.norm() / step
        };
        let (mut start, walked) = (free + (up * lift).cast(), self.flat(offset(free, path.end)) / step);
        let (momentum, is_flying) = (next.momentum, ground.is_none());
        if is_flying {
            ground = space.take_flight(&mut path, &mut next.momentum, [climb, gravity], step);
        }
        let depth = ground.as_mut().map(|ground| std::mem::take(&mut ground.distance));
        let depth = depth.filter(|&depth| depth > self.least_move()).unwrap_or(0.0);
        let mut drop = if depth > walked.norm() * step * self.steepest() + self.settings.skin { depth } else { 0.0 };
        path.end -= (up * (depth - drop)).cast();
        if !is_flying && (depth > 0.0 || path.is_uneven) {
            let rise = space.clearance(start, path.end);
            (start, path.end, drop) = (start + (up * rise).cast(), path.end + (up * rise).cast(), drop + rise);
        }

        // A sag is what the solver has to take back, so it is forgotten once the plan has moved the feet.
        next.sag = if is_flying || depth > 0.0 || start != self.start { 0.0 } else { next.sag };
        (next.ground, next.hits) = (ground, path.hits);
        let velocity = offset(start, path.end) / step;
        let (has_footing, (aim, run, spin, gap, climb, foothold, support)) =
            (ground.is_some() || is_on_soft, Default::default());
        let before = self.start;
        let mut stride = Stride {
            index,
            next,
            before,
            start,
            drop,
            velocity,
            aim,
            spin,
            foothold,
            gap,
            run,
            climb,
            gravity,
            grip,
            has_footing,
            support,
        };
        if let Some(ground) = ground {
            let own = walked + self.flat(momentum);
            stride.next.momentum = self.world.surface_velocity(&ground);
            if self.is_dynamic(&ground) {
                self.stand_on_dynamic(&mut stride, &ground, own, is_flying.then_some(self.rise(momentum)), step);
            } else if was_on_dynamic {
                stride.velocity = own + up * self.rise(stride.velocity + stride.next.momentum);
            } else {
                space.ride(&mut stride, &ground, path.end, step);
            }
            // It keeps its own velocity from one body to another, and its feet make up the difference.
            if was_on_dynamic || stride.foothold.is_some() {
                stride.next.knock += self.flat(momentum - stride.next.momentum);
            }
            if stride.foothold.is_none() {
                stride.climb = self.rise(stride.velocity);
            }
        }
        self.heed_hits(&mut stride, step);
        stride
    }

    /// Makes its knock what it slides by over its ground.
    fn regain_footing(&self, state: &mut CharacterState, dynamic: Option<Hit>) {
        if dynamic.is_some() || state.ground.is_none() {
            let surface = dynamic.map_or(Vector::zeros(), |ground| self.world.surface_velocity(&ground));
            let slip = self.flat(state.momentum - surface);
            (state.knock, state.momentum) = (state.knock + slip, state.momentum - slip);
        }
        state.knock *= f32::from(state.knock.norm() > LEAST_SLIP);
    }

    /// The dynamic body that it stands against and walks at.
    fn pushed(&self, from: Point, walk: Vector) -> Option<Hit> {
        let ahead = walk.try_normalize(0.0)? * self.settings.skin;
        self.cast(from, ahead).filter(|hit| self.is_dynamic(hit) && !self.is_walkable(hit.normal))
    }

    /// The level move, how far it steps up for it, and the space without the dynamic bodies that it walks at.
    pub fn find_way(
        &self,
        from: Point,
        wish: Vector,
        velocity: Vector,
        standing: Option<Hit>,
        step: f32,
    ) -> (Self, Path, f32) {
        let mut path = self.walk(from, wish);
        if let Some(ground) = standing
            && !path.hits.iter().all(|hit| self.gives_way(hit, velocity, step))
            && let Some(higher) = self.climb(from, wish, ground, Some(&path))
        {
            return higher;
        }
        let (mut space, mut met) = (self.clone(), SmallVec::<[Hit; 2]>::new());
        for _ in 0..PASSES {
            let Some(&hit) = path.hits.iter().find(|hit| self.is_dynamic(hit)) else { break };
            met.push(hit);
            space = space.without(&hit);
            path = space.walk(from, wish);
        }
        path.hits.insert_many(0, met);
        (space, path, 0.0)
    }

    /// The same way up a step, if that gets farther than the `plain` one.
    fn climb(&self, from: Point, wish: Vector, ground: Hit, plain: Option<&Path>) -> Option<(Self, Path, f32)> {
        let stuck = Path::at(from);
        let higher = self.step_up(from, wish, ground.point, plain.unwrap_or(&stuck))?;
        let lift = self.rise(offset(from, higher.end)).max(0.0);
        (plain.is_some() || lift > 0.0).then(|| (self.clone(), higher, lift))
    }

    /// Whether its strength can bring what it has hit up to its speed within the step, and nothing is behind that.
    fn gives_way(&self, hit: &Hit, velocity: Vector, step: f32) -> bool {
        let body = hit.body.and_then(|id| self.world.bodies.get(id).ok()).filter(|_| self.is_dynamic(hit));
        body.zip(self.flat(-hit.normal).try_normalize(1e-3)).is_some_and(|(body, direction)| {
            let closing = (velocity - body.velocity_at(hit.point)).dot(&direction);
            closing <= self.settings.strength * step * body.inverse_mass_at(hit.point, direction)
                && !self.is_backed(hit, direction)
        })
    }

    /// Whether the body that it has hit would be pushed along `direction` into one that is fixed, or heavier than itself.
    fn is_backed(&self, hit: &Hit, direction: Vector) -> bool {
        let contacts = hit.body.and_then(|id| self.world.body(id).ok()).into_iter().flat_map(|body| body.contacts());
        contacts.filter(|contact| contact.depth() > -self.settings.skin).any(|contact| {
            let [first, second] = contact.bodies();
            let (other, sign) = if Some(first) == hit.body { (second, 1.0) } else { (first, -1.0) };
            let is_firm = self.world.bodies[other.index()].inverse_mass() * self.settings.mass < 1.0;
            is_firm && sign * contact.normal().dot(&direction) > BACKING
        })
    }

    /// Leaves it to the solver to carry the character, which has the level velocity `own`. It may land with a `fall`.
    fn stand_on_dynamic(&self, stride: &mut Stride, ground: &Hit, own: Vector, fall: Option<f32>, step: f32) {
        let (rise, surface) = (self.rise(stride.velocity), self.rise(stride.next.momentum));
        (stride.foothold, stride.run) = (Some(ground.point), self.world.belt_velocity(ground));
        (stride.gap, stride.climb) = if fall.is_some() { ((-rise * step).max(0.0), 0.0) } else { (0.0, rise) };
        stride.climb += self.rise(stride.run);
        stride.velocity = own + self.settings.up * fall.unwrap_or(rise + surface);
        let platform = ground.body.and_then(|id| self.world.bodies.get(id).ok());
        // What is lighter than the character is turned by it, and not the other way round.
        let platform = platform.filter(|body| body.mass() >= self.settings.mass);
        stride.spin = platform.map_or(0.0, |body| self.rise(body.angular_velocity()));
    }

    /// Carries the character from `end` as far as its fixed or kinematic ground will go in this step.
    fn ride(&self, stride: &mut Stride, ground: &Hit, end: Point, step: f32) {
        let mut carried = self.world.belt_velocity(ground) * step;
        let platform = self.world.moving_body(ground).map(|index| &self.world.bodies[index]);
        if let Some(platform) = platform {
            // It stays upright over the centre of its round foot, which is what a tilting platform carries.
            let foot = end + (self.settings.up * (self.settings.radius + self.settings.skin)).cast();
            let (arm, turn) = (offset(platform.centre_of_mass(), foot), platform.angular_velocity() * step);
            carried += platform.velocity() * step + (rotation_by(turn) * arm - arm);
            stride.spin = self.rise(platform.angular_velocity());
        }
        if carried != Vector::zeros() {
            // Things that ride along with a platform will have moved on too, so only what is fixed is in the way.
            let space = if platform.is_some() { self.fixed_only() } else { self.clone() };
            stride.velocity += offset(end, space.fly(end, carried, &mut (carried / step), false, step).path.end) / step;
        }
    }

    /// Walls take its knock away. At a dynamic body it arrives with no more speed than it had, since more would be a
    /// blow that no strength accounts for.
    fn heed_hits(&self, stride: &mut Stride, step: f32) {
        let (mut held, previous) = (Vector::zeros(), stride.next.left_with.unwrap_or_default());
        for hit in &stride.next.hits {
            let Some(away) = self.flat(hit.normal).try_normalize(1e-3) else { continue };
            if self.is_dynamic(hit) {
                let free = (hit.distance / step).min(stride.velocity.norm()) * -stride.velocity.normalize().dot(&away);
                let allowed = (-previous.dot(&away)).max(free);
                held += away * (-(stride.velocity + held).dot(&away) - allowed).max(0.0);
            } else {
                stride.next.knock -= away * stride.next.knock.dot(&away);
            }
        }
        stride.aim = self.flat(stride.velocity) - stride.next.knock;
        stride.velocity += held;
    }
}
