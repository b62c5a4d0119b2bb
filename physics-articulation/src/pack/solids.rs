//! The pairs that have no kernel in lanes. They are collided a lane at a time.

use physics_collision::Manifold;
use physics_collision::internal::{PairCache, Scratch, collide};
use physics_core::internal::lanes::prelude::*;
use physics_core::nalgebra::Quaternion;
use physics_core::{LocalPose, Rotation, Vector};

use super::Pack;
use super::algebra::{Spatial, lane_of, set_lane};
use super::collide::{Candidate, Touch};
use super::rows::{FORESIGHT, NEARLY};
use crate::plan::{Geom, Test};
use crate::proximity::Proximity;
use crate::state::SLOTS;
use crate::sweep::{self, Gap};

/// A path that ends less than so many m deep is no blow.
const SHALLOW: f32 = 1e-4;

#[derive(Default)]
pub(super) struct Solids {
    /// By lane, in the order of their pairs: this step's, and what is left of the last step's.
    pub proximities: [Vec<Proximity>; BLOCK],
    earlier: [Vec<Proximity>; BLOCK],
    scratch: Scratch,
    manifolds: Vec<Manifold>,
    /// Of one pair in one lane, in the first shape's frame: each normal, point and gap.
    points: Vec<(Vector, Vector, f32)>,
}

impl Solids {
    /// What this step does not ask for is forgotten.
    pub fn begin_step(&mut self) {
        std::mem::swap(&mut self.proximities, &mut self.earlier);
        self.proximities.iter_mut().for_each(Vec::clear);
    }

    fn recall(&mut self, lane: usize, pair: usize) -> Option<Proximity> {
        let place = self.earlier[lane].binary_search_by_key(&pair, |known| known.pair).ok()?;
        Some(self.earlier[lane].remove(place))
    }

    fn keep(&mut self, lane: usize, found: Proximity) {
        match self.proximities[lane].binary_search_by_key(&found.pair, |known| known.pair) {
            Ok(place) => self.proximities[lane][place] = found,
            Err(place) => self.proximities[lane].insert(place, found),
        }
    }

    fn least_gap(&self) -> Option<Gap> {
        self.points.iter().map(|&(normal, _, gap)| (normal, gap)).reduce(|a, b| if b.1 < a.1 { b } else { a })
    }

    fn add_manifolds(&mut self, [first, second]: [&Geom; 2], pose: &LocalPose, margin: f32) {
        self.manifolds.clear();
        let cache = &mut PairCache::default();
        collide(&first.shape, &second.shape, pose, margin, cache, &mut self.scratch, &mut self.manifolds);
        for manifold in &self.manifolds {
            self.points.extend(manifold.points().iter().map(|point| (manifold.normal, point.position, point.gap)));
        }
    }
}

impl<S: Token> Pack<'_, S> {
    /// Adds a pair's candidates, for each lane whose bit is set.
    #[inline(never)]
    pub(super) fn collide_solids(&mut self, index: usize, near: u64) {
        if near == 0 {
            return;
        }
        let geoms = self.plan.pairs[index].geoms.map(|geom| &self.plan.geoms[geom]);
        let (lanes, first, mut found_in) = (self.lanes, self.candidates.len(), [0; SLOTS]);
        for lane in (0..Lanes::<S>::WIDTH).filter(|lane| near >> lane & 1 == 1) {
            let [own, other] = geoms.map(|geom| self.pose_of(geom, lane));
            self.find_points(index, lane, [&own, &other]);
            for (slot, &(normal, point, gap)) in self.solids.points.iter().take(SLOTS).enumerate() {
                if self.candidates.len() == first + slot {
                    let (touch, is_near) = (Touch::empty(lanes, index * SLOTS + slot), self.live_mask());
                    self.candidates.push(Candidate { touch, is_near, gap: lanes.splat(0.0), constraint: None });
                }
                let candidate = &mut self.candidates[first + slot];
                set_lane(&mut candidate.touch.point, lane, (own.translation.vector + own * point).into());
                set_lane(&mut candidate.touch.normal, lane, (own * normal).into());
                candidate.gap.as_mut_slice()[lane] = gap;
                found_in[slot] |= 1 << lane;
            }
        }
        for (candidate, bits) in self.candidates[first..].iter_mut().zip(found_in) {
            candidate.is_near = Mask::<S>::from_bitmask(lanes.token, bits);
        }
    }

    fn pose_of(&self, geom: &Geom, lane: usize) -> LocalPose {
        let placed = &self.placements[geom.node];
        let turn =
            Quaternion::from_parts(placed.rotation.w.as_slice()[lane], lane_of(&placed.rotation.xyz, lane).into());
        LocalPose::from_parts(lane_of(&placed.origin, lane).into(), Rotation::new_normalize(turn)) * geom.frame
    }

    /// Of the second geom's middle against the first geom, and of its turning, in the world's axes.
    fn relative_motion(&self, index: usize, lane: usize, motions: &[Spatial<S>]) -> [Vector; 2] {
        let places = self.plan.pairs[index].geoms;
        let middle = Vector::from(lane_of(&self.capsules[places[1]][0], lane));
        let [own, other] = places.map(|geom| self.plan.geoms[geom].node).map(|node| {
            let [spin, velocity, origin] =
                [&motions[node].angular, &motions[node].linear, &self.placements[node].origin]
                    .map(|it| Vector::from(lane_of(it, lane)));
            [velocity + spin.cross(&(middle - origin)), spin]
        });
        [other[0] - own[0], other[1] - own[1]]
    }

    /// Whether a pair pressed along about this normal in the last substep.
    fn has_pressed(&self, index: usize, lane: usize, normal: Vector) -> bool {
        let first = self.touches.partition_point(|touch| touch.key / SLOTS < index);
        let mut own = self.touches[first..].iter().take_while(|touch| touch.key / SLOTS == index);
        own.any(|it| lane_of(&it.force, lane) != [0.0; 3] && normal.dot(&Vector::from(lane_of(&it.normal, lane))) > 0.9)
    }

    /// Those of one lane, from where the geoms would meet.
    fn find_points(&mut self, index: usize, lane: usize, [own, other]: [&LocalPose; 2]) {
        let (pair, pose, margin) = (&self.plan.pairs[index], own.inv_mul(other), self.margin.as_slice()[lane]);
        let geoms @ [first, second] = pair.geoms.map(|geom| &self.plan.geoms[geom]);
        self.points_at(index, lane, &pose);
        let Some(now) = self.solids.least_gap() else { return };
        if matches!(pair.test, Test::PlaneSolid) || self.has_pressed(index, lane, own * now.0) {
            return;
        }
        let velocity = own.inverse_transform_vector(&self.relative_motion(index, lane, &self.old_motions)[0]);
        let path = velocity * (FORESIGHT * self.step);
        let moved = |by: Vector| LocalPose::from_parts((pose.translation.vector + by).into(), pose.rotation);
        let kept = std::mem::take(&mut self.solids.points);
        let lead = sweep::lead(now, path, second.size(), |by| match pair.test {
            Test::Detailed { .. } => {
                let found = Proximity::find(index, first.alone.as_ref()?, second, moved(by))?;
                found.points_at(&moved(by)).next().map(|(_, gap)| (found.normal, gap))
            }
            _ => {
                self.solids.points.clear();
                self.solids.add_manifolds(geoms, &moved(by), margin);
                self.solids.least_gap()
            }
        });
        self.solids.points = kept;
        let Some(lead) = lead else { return };
        self.points_at(index, lane, &moved(lead));
        let rest = path - lead;
        if let Some((normal, _)) = self.solids.least_gap().filter(|(normal, gap)| gap + normal.dot(&rest) < -SHALLOW) {
            let mut pace = self.lanes.splat(0.0);
            pace.as_mut_slice()[lane] = normal.cross(&now.0).norm() / (sweep::LONGEST_SWING * self.step);
            self.ask_for_pace(pace, 1.0);
        }
        for (normal, point, gap) in &mut self.solids.points {
            *gap += (-normal.dot(&lead)).max(0.0);
            // The points stay with the second geom, unless only the first can move.
            if second.node > 0 {
                *point -= lead;
            }
        }
    }

    fn points_at(&mut self, index: usize, lane: usize, pose: &LocalPose) {
        let (pair, margin) = (&self.plan.pairs[index], self.margin.as_slice()[lane]);
        self.solids.points.clear();
        match pair.test {
            Test::Detailed { is_polyhedral } => self.collide_detailed(index, lane, *pose, margin, is_polyhedral),
            _ => self.solids.add_manifolds(pair.geoms.map(|geom| &self.plan.geoms[geom]), pose, margin),
        }
    }

    /// A pair that cannot meet at its estimated speed gets its nearest point alone.
    fn collide_detailed(&mut self, index: usize, lane: usize, pose: LocalPose, margin: f32, is_polyhedral: bool) {
        let geoms @ [first, second] = self.plan.pairs[index].geoms.map(|geom| &self.plan.geoms[geom]);
        let Some(alone) = &first.alone else { return };
        let [velocity, spin] = self.relative_motion(index, lane, &self.motions);
        let speed = velocity.norm() + spin.norm() * second.size();
        let reach = speed * FORESIGHT * self.step + NEARLY;

        let is_good = |known: &Proximity| known.clearance(second, &pose) > reach || known.serves(second, &pose);
        let known = self.solids.recall(lane, index).filter(is_good);
        let Some(mut known) = known.or_else(|| Proximity::find(index, alone, second, pose)) else { return };
        let clearance = known.clearance(second, &pose);
        if clearance <= reach && !is_polyhedral {
            self.solids.add_manifolds(geoms, &pose, margin);
        } else if clearance < margin {
            if clearance <= reach && !known.serves(second, &pose) {
                known.outline(alone, second);
            }
            self.solids.points.extend(known.points_at(&pose).map(|(point, gap)| (known.normal, point, gap)));
        }
        self.solids.keep(lane, known);
    }
}
