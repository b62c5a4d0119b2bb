//! The pairs that have no kernel in lanes. They are collided a lane at a time.

use physics_collision::Manifold;
use physics_collision::internal::{PairCache, Scratch, collide};
use physics_core::internal::lanes::prelude::*;
use physics_core::nalgebra::Quaternion;
use physics_core::{LocalPose, Rotation, Vector};

use super::Pack;
use super::algebra::{lane_of, set_lane};
use super::collide::{Candidate, Touch};
use super::rows::{FORESIGHT, NEARLY};
use crate::plan::{Geom, Test};
use crate::proximity::Proximity;
use crate::state::SLOTS;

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
        let place = self.proximities[lane].partition_point(|known| known.pair < found.pair);
        self.proximities[lane].insert(place, found);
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
            let ([own, other], margin) = (geoms.map(|geom| self.pose_of(geom, lane)), self.margin.as_slice()[lane]);
            self.solids.points.clear();
            match self.plan.pairs[index].test {
                Test::Detailed { is_polyhedral } => {
                    self.collide_detailed(index, lane, [&own, &other], margin, is_polyhedral)
                }
                _ => self.solids.add_manifolds(geoms, &own.inv_mul(&other), margin),
            }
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

    /// A pair that cannot meet at its estimated speed gets its nearest point alone.
    fn collide_detailed(
        &mut self,
        index: usize,
        lane: usize,
        poses: [&LocalPose; 2],
        margin: f32,
        is_polyhedral: bool,
    ) {
        let places = self.plan.pairs[index].geoms;
        let (geoms @ [first, second], pose) = (places.map(|geom| &self.plan.geoms[geom]), poses[0].inv_mul(poses[1]));
        let Some(alone) = &first.alone else { return };
        let middle = Vector::from(lane_of(&self.capsules[places[1]][0], lane));
        let [own, other] = geoms.map(|geom| {
            let (motion, origin) = (&self.motions[geom.node], &self.placements[geom.node].origin);
            let [spin, velocity, origin] =
                [&motion.angular, &motion.linear, origin].map(|it| Vector::from(lane_of(it, lane)));
            [velocity + spin.cross(&(middle - origin)), spin]
        });
        let speed = (other[0] - own[0]).norm() + (other[1] - own[1]).norm() * second.size();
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
