//! Moving freely, among things that move too.
//!
//! Queries see a body where it was at the start of the step. So each one that moves is met in its own frame.

use physics_core::internal::Id;
use smallvec::SmallVec;

use super::slide::{Path, TURNS};
use super::space::Space;
use crate::{BodyId, Hit, Point, Vector};

/// A moving body that a flight may meet.
#[derive(Clone, Copy)]
struct Mover {
    body: BodyId,
    /// How far it has gone, and has still to go in the step, in m.
    gone: Vector,
    left: Vector,
}

pub(super) struct Flight {
    pub path: Path,
    movers: SmallVec<[Mover; 4]>,
    /// The moving ground that ended it. The path then ends on that ground as it lay at the start of the step.
    deck: Option<Hit>,
}

impl Space<'_> {
    /// Extends `path` by a step of flight, and gives the ground that it lands on, which has yet to carry it.
    pub fn take_flight(
        &self,
        path: &mut Path,
        momentum: &mut Vector,
        [climb, gravity]: [f32; 2],
        step: f32,
    ) -> Option<Hit> {
        let up = self.settings.up;
        let travel = (*momentum + up * (climb - gravity * step / 2.0)) * step;
        *momentum += up * (climb - gravity * step);
        let mut flight = self.fly(path.end, travel, momentum, true, step);
        let ground = flight.deck.or_else(|| self.alight(&mut flight, *momentum));
        if climb != 0.0 {
            let is_free = flight.path.hits.iter().all(|hit| self.is_dynamic(hit));
            *momentum = if is_free { *momentum - up * climb } else { self.flat(*momentum) };
        }
        path.end = flight.path.end;
        path.hits.extend(flight.path.hits);
        ground
    }

    /// Moves freely for a `step`, sliding along what it meets and taking that part out of `velocity`. With `lands`, it
    /// stops on walkable ground. Other dynamic bodies in its way are only noted, since the solver decides who yields.
    pub fn fly(&self, from: Point, mut travel: Vector, velocity: &mut Vector, lands: bool, step: f32) -> Flight {
        let (mut path, mut movers) = (Path::at(from), self.movers(from, travel, step));
        let (mut space, mut last) = (self.clone(), None::<Vector>);
        for _ in 0..TURNS {
            let Some(hit) = space.advance_among(&mut movers, &mut path.end, &mut travel) else { break };
            let (normal, surface) = (hit.normal, self.world.surface_velocity(&hit));
            let closing = (surface - *velocity).dot(&normal);
            // It is getting out of the way, as the rim of a turning body may.
            if closing < 0.0 && surface.dot(&normal) < 0.0 {
                space = space.without(&hit);
                continue;
            }
            let mover = movers.iter_mut().find(|mover| hit.body == Some(mover.body));
            let feet = path.end - mover.as_ref().map_or(Vector::zeros(), |mover| mover.gone).cast();
            if let Some(mut ground) = (lands && closing >= 0.0).then(|| self.footing(feet, hit)).flatten() {
                (*velocity, path.end, ground.distance) = (surface, feet, 0.0);
                let deck = mover.map(|_| ground);
                return Flight { path, movers, deck };
            }
            if self.is_dynamic(&hit) {
                path.hits.push(hit);
                space = space.without(&hit);
                continue;
            }
            let mut retreat = 0.0;
            if let Some(mover) = mover {
                // A blow from a body that comes at it is the solver's to deal.
                mover.left -= normal * (mover.left.dot(&normal) - travel.dot(&normal).max(0.0)).max(0.0);
                if travel.dot(&normal) >= 0.0 {
                    continue;
                }
                retreat = mover.left.dot(&normal);
            }
            path.hits.push(hit);
            *velocity += normal * closing.max(0.0);
            travel -= normal * (travel.dot(&normal) - retreat).min(0.0);
            let frame = movers.iter().find(|mover| hit.body == Some(mover.body));
            let (drift, pace) = frame.map_or_else(Default::default, |mover| (mover.left, surface));
            if let Some(other) = last.replace(normal).filter(|other| (travel - drift).dot(other) < 0.0) {
                let crease = normal.cross(&other).try_normalize(1e-4);
                let along = |vector: Vector| crease.map_or(vector, |crease| crease * vector.dot(&crease));
                (travel, *velocity) = (drift + along(travel - drift), pace + along(*velocity - pace));
            }
            if movers.is_empty() && travel.norm() < self.least_move() {
                break;
            }
        }
        Flight { path, movers, deck: None }
    }

    /// The ground right under the end of a flight, unless it is leaving that. The end is moved into that ground's frame.
    fn alight(&self, flight: &mut Flight, velocity: Vector) -> Option<Hit> {
        let (end, depth) = (flight.path.end, self.settings.skin / 10.0);
        let is_landing = |ground: &Hit| self.rise(velocity - self.world.surface_velocity(ground)) <= 0.0;
        self.still(&flight.movers).find_ground(end, depth).filter(is_landing).or_else(|| {
            flight.movers.iter().find_map(|mover| {
                let feet = end - mover.gone.cast();
                let ground = self.find_ground(feet, depth).filter(|ground| ground.body == Some(mover.body));
                ground.filter(is_landing).inspect(|_| flight.path.end = feet)
            })
        })
    }

    /// The moving bodies that may come within reach of a `travel` in this step, in rising order. One that comes from
    /// more than the character's height away is stopped by the solver, and met in the next step.
    fn movers(&self, from: Point, travel: Vector, step: f32) -> SmallVec<[Mover; 4]> {
        let (settings, colliders, mut movers) = (self.settings, self.world.colliders(), SmallVec::<[Mover; 4]>::new());
        let (foot, centre) = (from + (settings.up * settings.radius).cast(), self.pose(from).position);
        let half = settings.up.abs() * (settings.height / 2.0 - settings.radius);
        let half = half.add_scalar(settings.radius + 2.0 * settings.skin + travel.norm());
        let wide = half.add_scalar(settings.height).cast();
        colliders.unfixed_near(centre - wide, centre + wide, |index| {
            let collider = colliders.view(index);
            let Some(id) = collider.body().filter(|id| self.world.bodies[id.index()].is_moving()) else { return };
            if movers.iter().any(|mover| mover.body == id) || !self.filter.accepts(collider) {
                return;
            }
            let (left, (low, high)) = (self.world.bodies[id.index()].velocity_at(foot) * step, collider.bounds());
            let reach = (half + left.abs()).cast().inf(&wide);
            if left != Vector::zeros() && low <= centre + reach && centre - reach <= high {
                movers.push(Mover { body: id, gone: Vector::zeros(), left });
            }
        });
        movers.sort_unstable_by_key(|mover| mover.body.index());
        movers
    }

    fn still(&self, movers: &[Mover]) -> Self {
        movers.iter().fold(self.clone(), |space, mover| space.without_body(mover.body))
    }

    /// As [`advance`](Self::advance), while the `movers` go their own ways.
    fn advance_among(&self, movers: &mut [Mover], position: &mut Point, travel: &mut Vector) -> Option<Hit> {
        let timed = |hit: Hit, way: Vector| (hit, (hit.distance / way.norm()).min(1.0));
        let still = self.still(movers).cast(*position, *travel).map(|hit| timed(hit, *travel));
        let moving = movers.iter().filter_map(|mover| {
            let way = *travel - mover.left;
            self.cast_at(mover.body, *position - mover.gone.cast(), way).map(|hit| timed(hit, way))
        });
        let first = still.into_iter().chain(moving).reduce(|a, b| if b.1 < a.1 { b } else { a });
        let share = first.map_or(1.0, |(_, share)| share);
        *position += (*travel * share).cast();
        *travel -= *travel * share;
        for mover in movers {
            (mover.gone, mover.left) = (mover.gone + mover.left * share, mover.left - mover.left * share);
        }
        first.map(|(hit, _)| hit)
    }
}
