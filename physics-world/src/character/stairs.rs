//! Keeping to uneven ground at a run, when one step of time passes several treads.

use super::slide::Path;
use super::space::Space;
use crate::math::offset;
use crate::{Hit, Point, Vector};

/// A pace is at most this share of the character's radius, so that it meets one tread at a time.
const PACE: f32 = 1.0 / 3.0;
/// One that stumbles is halved, until it is under this share.
const SHORTEST_PACE: f32 = 1.0 / 12.0;
const MOST_PACES: f32 = 32.0;
/// A move that falls short by under this share is as good as whole.
const SHORT: f32 = 1e-3;
/// The share of the skin that the body's straight way may cut into.
const CUT: f32 = 0.5;
/// The least rise over an edge, as a share of the radius, and how often it may be doubled.
const LEAST_RISE: f32 = 1.0 / 32.0;
const DOUBLINGS: usize = 7;

/// A level move over the ground.
pub(super) struct Way<'a> {
    /// The space without the dynamic bodies that it walks at.
    pub space: Space<'a>,
    pub path: Path,
    /// How far it steps up, in m.
    pub lift: f32,
    /// What it snaps down to at the end.
    pub ground: Option<Hit>,
}

impl<'a> Space<'a> {
    /// How far it snaps down after a level move, in m. However fast it runs, it keeps to a slope that it could walk up.
    pub fn snap(&self, wish: Vector) -> f32 {
        let snap = self.settings.snap_distance.max(wish.norm() * self.steepest());
        self.settings.skin + if self.settings.snap_distance > 0.0 { snap } else { 0.0 }
    }

    /// The rise over the run of its slope limit.
    pub fn steepest(&self) -> f32 {
        libm::tanf(self.settings.slope_limit).min(2.0)
    }

    /// The same move in short paces, if the `whole` one is held up or loses the ground and they do better.
    pub fn pace(&self, from: Point, wish: Vector, mut ground: Hit, whole: &Way, step: f32) -> Option<Way<'a>> {
        let gain = |path: &Path| offset(from, path.end).dot(&wish) / wish.norm_squared();
        let pushes = |path: &Path| path.hits.iter().any(|hit| self.is_dynamic(hit));
        let (length, radius) = (wish.norm(), self.settings.radius);
        let to_beat = if whole.ground.is_none() || pushes(&whole.path) { 0.0 } else { gain(&whole.path) + SHORT };
        let shortest = SHORTEST_PACE * radius;
        let is_short = length <= if self.stumbles(&whole.path, &ground) { shortest } else { PACE * radius };
        if is_short || to_beat >= 1.0 {
            return None;
        }
        let (up, usual) = (self.settings.up, length / (length / (PACE * radius)).ceil().min(MOST_PACES));
        let (mut path, mut lift, mut left) = (Path { is_uneven: true, ..Path::at(from) }, 0.0, length);
        for _ in 0..2 * MOST_PACES as usize {
            let take = |pace: f32| {
                let (_, part, rise) = self.find_way(path.end, wish * (pace / length), wish / step, Some(ground), step);
                (pace, part, rise)
            };
            // A wide foot meets the next edge soon after the last, and can step onto only one at a time.
            let first = take(usual.min(left));
            let halves = std::iter::successors(Some(first.0), |pace| (*pace > shortest).then_some(pace / 2.0)).skip(1);
            let is_clear = |(_, part, _): &(f32, Path, f32)| !self.stumbles(part, &ground);
            let (pace, part, rise) =
                if is_clear(&first) { first } else { halves.map(take).find(is_clear).unwrap_or(first) };
            ground = self.find_ground(part.end, self.snap(wish * (pace / length))).filter(|_| !pushes(&part))?;
            let is_stopped = self.flat(offset(path.end, part.end)).norm() < SHORT * pace;
            (path.end, lift) = (part.end - (up * std::mem::take(&mut ground.distance)).cast(), lift + rise);
            path.hits.retain(|old| part.hits.iter().all(|new| new.collider != old.collider));
            path.hits.extend(part.hits);
            left -= pace;
            if is_stopped || left < SHORT * usual {
                break;
            }
        }
        let lift = lift.min(self.rise(offset(from, path.end))).max(0.0);
        let lift = self.cast(from, up * lift).map_or(lift, |ceiling| ceiling.distance);
        (gain(&path) > to_beat).then(|| Way { space: self.clone(), path, lift, ground: Some(ground) })
    }

    /// Whether a move was held up by something that cannot give way, and is low enough to step on from the `ground`.
    fn stumbles(&self, path: &Path, ground: &Hit) -> bool {
        let is_low = |hit: &Hit| self.rise(offset(ground.point, hit.point)) <= self.settings.step_height;
        path.hits.iter().any(|hit| self.rise(hit.normal) > 1e-3 && is_low(hit) && !self.is_dynamic(hit))
    }

    /// How far the straight way from `start` to `end` has to be raised to pass over the edges between them, in m.
    /// The body takes that way, and an edge that it met would throw it or hold it back.
    pub fn clearance(&self, start: Point, end: Point) -> f32 {
        let (up, gap, travel) = (self.settings.up, (1.0 - CUT) * self.settings.skin, offset(start, end));
        let mut rise = 0.0;
        for _ in 0..=DOUBLINGS {
            match self.sweep(start + (up * rise).cast(), travel, gap, &self.filter) {
                None if self.sweep(start, up * rise, gap, &self.filter).is_none() => return rise,
                Some(edge) if self.rise(edge.normal) > 0.0 => {
                    rise = (2.0 * rise).max(LEAST_RISE * self.settings.radius)
                }
                _ => break,
            }
        }
        0.0
    }
}
