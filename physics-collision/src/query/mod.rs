//! Spatial queries on a set of colliders. Each takes `&self`, checks its input, and works in `f64`.

mod cast;
mod filter;
mod near;
mod ray;

pub use cast::ShapeCast;
pub use filter::QueryFilter;
use physics_core::internal::{Check, Portable};
use physics_core::keep::Keep;
use physics_core::{BodyId, ColliderId, Point, Result, Vector};
pub use ray::Ray;

use crate::ColliderSet;
use crate::broad_phase::Traversal;
use crate::geometry::{Frame, V};
use crate::set::Placed;

/// The limit of an endless query, in m: more than lies between any two points that are accepted.
const MAX_DISTANCE: f64 = 1e13;

/// What a query has found.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Hit {
    /// The collider.
    pub collider: ColliderId,
    /// The collider's body.
    pub body: Option<BodyId>,
    /// The triangle of a mesh or a heightfield, or the part of a compound. Zero for other shapes.
    pub part: u32,
    /// The collider's user data.
    pub user_data: u64,
    /// The place on the collider's surface. For a ray that starts inside, it is the ray's origin.
    pub point: Point,
    /// The unit vector out of the collider there, on the side that the query came from.
    pub normal: Vector,
    /// In m. For a ray or a cast, how far it went. Otherwise the gap, which is negative in overlap.
    pub distance: f32,
}

/// A hit in its collider's frame.
#[derive(Clone, Copy)]
struct LocalHit {
    part: u32,
    point: V,
    normal: V,
    distance: f64,
}

/// One kind of query, with its input checked.
trait Query {
    fn traversal(&self) -> Traversal;
    fn limit(&self) -> f64;
    /// The best hit within `limit` on one collider, whose frame in the world is `frame`.
    fn hit_on(&self, placed: &Placed, frame: &Frame, limit: f64) -> Option<LocalHit>;
}

fn checked_limit(item: &str, key: &str, metres: f64) -> Result<f64> {
    Check(item).that(metres >= 0.0, key, metres, "zero or more").map(|metres| metres.min(MAX_DISTANCE))
}

fn checked_direction(item: &str, direction: V) -> Result<V> {
    let length = direction.norm();
    let holds = length > 0.0 && length.is_finite();
    Check(item).that(holds, "direction", <[f64; 3]>::from(direction), "three finite numbers, not all zero")?;
    Ok(direction / length)
}

fn sort(hits: &mut [Hit]) {
    hits.sort_unstable_by(|a, b| a.distance.order(&b.distance).then((a.collider, a.part).cmp(&(b.collider, b.part))));
}

impl ColliderSet {
    /// Visits the accepted colliders that may lie within `limit`. Each visit returns the limit from then on.
    fn search(
        &self,
        traversal: Traversal,
        limit: f64,
        filter: &QueryFilter,
        mut visit: impl FnMut(u32, &Placed, &Frame) -> f64,
    ) {
        let rounded_up = |limit: f64| (limit.max(0.0) as f32).next_up();
        let mut limit = rounded_up(limit);
        let mut latest = limit;
        let mut offer = |index: u32| {
            if filter.accepts(self.view(index)) {
                let placed = self.placed(index);
                latest = rounded_up(visit(index, placed, &Frame::of(&placed.pose)));
            }
            latest
        };
        self.broad_phase.planes().for_each(|plane| limit = offer(plane));
        let trees = self.broad_phase.trees(|index| self.placed(index).aabb());
        for (tree, _) in trees.into_iter().zip([filter.fixed, filter.moving, true]).filter(|&(_, wanted)| wanted) {
            tree.nearest_first(traversal, &mut limit, &mut offer);
        }
    }

    fn closest_hit(&self, query: &impl Query, filter: &QueryFilter) -> Option<Hit> {
        let mut best: Option<(u32, Frame, LocalHit)> = None;
        let mut limit = query.limit();
        self.search(query.traversal(), limit, filter, |index, placed, frame| {
            let is_better =
                |hit: &LocalHit| best.is_none_or(|(other, _, best)| (hit.distance, index) < (best.distance, other));
            if let Some(hit) = query.hit_on(placed, frame, limit).filter(is_better) {
                (best, limit) = (Some((index, *frame, hit)), hit.distance.max(0.0));
            }
            limit
        });
        best.map(|(index, frame, hit)| self.hit(index, &frame, hit))
    }

    fn all_hits(&self, query: &impl Query, filter: &QueryFilter) -> Vec<Hit> {
        let (mut hits, limit) = (Vec::new(), query.limit());
        self.search(query.traversal(), limit, filter, |index, placed, frame| {
            hits.extend(query.hit_on(placed, frame, limit).map(|hit| self.hit(index, frame, hit)));
            limit
        });
        sort(&mut hits);
        hits
    }

    fn hit(&self, index: u32, frame: &Frame, local: LocalHit) -> Hit {
        let collider = self.view(index);
        Hit {
            collider: collider.id(),
            body: collider.body(),
            part: local.part,
            user_data: collider.user_data(),
            point: frame.outward(local.point).into(),
            normal: (frame.axes * local.normal).cast(),
            distance: local.distance as f32,
        }
    }
}
