//! The ways in which a character moves: walking, stepping up, and flying.

use smallvec::SmallVec;

use super::space::Space;
use crate::math::offset;
use crate::{Hit, Point, Vector};

/// How often one move may be turned aside.
const TURNS: usize = 6;

/// Where a move ended, and what was in its way.
pub(super) struct Path {
    pub end: Point,
    pub hits: SmallVec<[Hit; 2]>,
}

impl Space<'_> {
    /// Makes a level move, rising with walkable ground and sliding along all else.
    pub fn walk(&self, from: Point, wish: Vector) -> Path {
        let mut path = Path { end: from, hits: SmallVec::new() };
        let (up, mut left) = (self.settings.up, wish);
        let (mut floor, mut last_wall) = (up, None::<Vector>);
        for _ in 0..TURNS {
            if left.norm() < self.least_move().min(wish.norm() / 2.0) {
                break;
            }
            let mut travel = left - up * (left.dot(&floor) / self.rise(floor));
            let Some(hit) = self.advance(&mut path.end, &mut travel) else { break };
            left = self.flat(travel);
            if self.is_walkable(hit.normal) {
                floor = hit.normal;
                continue;
            }
            path.hits.push(hit);
            // The wall as it is seen from above, by one who keeps to the floor. So a steep slope lifts nobody.
            let wall = hit.normal - floor * (self.rise(hit.normal) / self.rise(floor));
            let Some(wall) = self.flat(wall).try_normalize(1e-6) else { break };
            left -= wall * left.dot(&wall).min(0.0);
            let is_cornered = last_wall.replace(wall).is_some_and(|last| left.dot(&last) < -1e-4 * left.norm());
            if is_cornered || left.dot(&wish) <= 0.0 {
                break;
            }
        }
        path
    }

    /// Makes the same move a step's height higher, and comes down. It counts only if it lands on walkable ground
    /// within that height of `support`, and gets farther than the `plain` move.
    pub fn step_up(&self, from: Point, wish: Vector, support: Point, plain: &Path) -> Option<Path> {
        let (up, height, skin) = (self.settings.up, self.settings.step_height, self.settings.skin);
        let mut raised = from;
        self.advance(&mut raised, &mut (up * height));
        let mut path = self.walk(raised, wish);
        if offset(plain.end, path.end).dot(&wish) <= 0.01 * wish.norm_squared() {
            return None;
        }
        let ground = self.find_ground(path.end, self.rise(offset(from, path.end)) + skin)?;
        path.end -= (up * ground.distance).cast();
        (self.rise(offset(support, ground.point)) <= height + skin / 10.0).then_some(path)
    }

    /// Moves freely, sliding along what it meets and taking that part out of `velocity`. With `lands`, it stops
    /// on walkable ground. Other dynamic bodies in its way are only noted, since the solver decides who yields.
    pub fn fly(&self, from: Point, mut travel: Vector, velocity: &mut Vector, lands: bool) -> Path {
        let mut path = Path { end: from, hits: SmallVec::new() };
        let (mut space, mut last) = (self.clone(), None::<Vector>);
        for _ in 0..TURNS {
            let Some(hit) = space.advance(&mut path.end, &mut travel) else { break };
            let (normal, surface) = (hit.normal, self.world.surface_velocity(&hit));
            let closing = (surface - *velocity).dot(&normal);
            // It is seen where it was at the start of the step, but is getting out of the way.
            if closing < 0.0 && surface.dot(&normal) < 0.0 {
                space = space.without(&hit);
                continue;
            }
            if lands && closing >= 0.0 && self.footing(path.end, hit).is_some() {
                *velocity = surface;
                break;
            }
            path.hits.push(hit);
            if self.is_dynamic(&hit) {
                space = space.without(&hit);
                continue;
            }
            *velocity += normal * closing.max(0.0);
            travel -= normal * travel.dot(&normal).min(0.0);
            if let Some(other) = last.replace(normal).filter(|other| travel.dot(other) < 0.0) {
                let crease = normal.cross(&other).try_normalize(1e-4);
                let along = |vector: Vector| crease.map_or(vector, |crease| crease * vector.dot(&crease));
                (travel, *velocity) = (along(travel), along(*velocity));
            }
            if travel.norm() < self.least_move() {
                break;
            }
        }
        path
    }
}
