//! Walking, and stepping up.

use smallvec::SmallVec;

use super::space::Space;
use crate::math::offset;
use crate::{Hit, Point, Vector};

/// How often one move may be turned aside.
pub(super) const TURNS: usize = 6;

/// Where a move ended, and what was in its way.
pub(super) struct Path {
    pub end: Point,
    pub hits: SmallVec<[Hit; 2]>,
    /// Whether it went up or down on the way, so that a straight line to its end may cut through the ground.
    pub is_uneven: bool,
}

impl Path {
    pub fn at(end: Point) -> Self {
        Self { end, hits: SmallVec::new(), is_uneven: false }
    }
}

impl Space<'_> {
    /// Makes a level move, rising with walkable ground and sliding along all else.
    pub fn walk(&self, from: Point, wish: Vector) -> Path {
        let mut path = Path::at(from);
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
                (floor, path.is_uneven) = (hit.normal, true);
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
        (path.end, path.is_uneven) = (path.end - (up * ground.distance).cast(), true);
        (self.rise(offset(support, ground.point)) <= height + skin / 10.0).then_some(path)
    }
}
