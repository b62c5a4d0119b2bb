//! What lies at or near a point or a shape that stands still.

use physics_core::internal::Check;
use physics_core::{IntoPoint, Point, Pose, Result};

use super::{Hit, LocalHit, Query, QueryFilter, checked_limit, sort};
use crate::broad_phase::{Aabb, Traversal};
use crate::geometry::{Frame, SearchVolume, Separation, Solid, V, separation, visit_parts};
use crate::set::{Placed, check_pose};
use crate::sweep::{Path, visit_pairs};
use crate::{ColliderSet, Shape};

pub(super) fn check_shape(item: &str, shape: &Shape, pose: &Pose) -> Result<()> {
    Check(item).that(!shape.is_plane(), "shape", shape, "any shape but a plane")?;
    check_pose(item, pose)
}

impl ColliderSet {
    /// The collider that a shape overlaps most deeply. Touching counts.
    pub fn overlap(&self, shape: &Shape, pose: Pose, filter: &QueryFilter) -> Result<Option<Hit>> {
        Ok(self.closest_hit(&OverlapQuery::new("overlap", shape, pose, 0.0)?, filter))
    }

    /// Every collider that a shape overlaps, the deepest first.
    pub fn overlap_all(&self, shape: &Shape, pose: Pose, filter: &QueryFilter) -> Result<Vec<Hit>> {
        Ok(self.all_hits(&OverlapQuery::new("overlap", shape, pose, 0.0)?, filter))
    }

    /// Every solid and every triangle within `margin` m of a shape, the deepest first.
    ///
    /// Moving the shape by `-distance` along a hit's normal is the shortest way to just touch that piece.
    pub fn contacts(&self, shape: &Shape, pose: Pose, margin: f32, filter: &QueryFilter) -> Result<Vec<Hit>> {
        let (query, mut hits) = (OverlapQuery::new("contacts", shape, pose, margin)?, Vec::new());
        self.search(query.traversal(), query.margin, filter, |index, placed, frame| {
            query.pieces(placed, frame, query.margin, |hit| hits.push(self.hit(index, frame, hit)));
            query.margin
        });
        sort(&mut hits);
        Ok(hits)
    }

    /// The collider that holds a point most deeply. A mesh is only a surface, and holds no point inside it.
    pub fn at_point(&self, point: impl IntoPoint, filter: &QueryFilter) -> Result<Option<Hit>> {
        self.nearest(point, 0.0, filter)
    }

    /// Every collider that holds a point, the deepest first.
    pub fn at_point_all(&self, point: impl IntoPoint, filter: &QueryFilter) -> Result<Vec<Hit>> {
        self.nearest_all(point, 0.0, filter)
    }

    /// The nearest collider within `max_distance` m of a point, which may be infinite, and the nearest place on its
    /// surface. The distance is negative for a point inside.
    pub fn nearest(&self, point: impl IntoPoint, max_distance: f32, filter: &QueryFilter) -> Result<Option<Hit>> {
        Ok(self.closest_hit(&PointQuery::new(point.into_point(), max_distance)?, filter))
    }

    /// Every collider within `max_distance` m of a point, the nearest first.
    pub fn nearest_all(&self, point: impl IntoPoint, max_distance: f32, filter: &QueryFilter) -> Result<Vec<Hit>> {
        Ok(self.all_hits(&PointQuery::new(point.into_point(), max_distance)?, filter))
    }
}

impl LocalHit {
    fn near(part: u32, separation: Separation) -> Self {
        Self { part, point: separation.on_b, normal: separation.normal, distance: separation.distance }
    }

    fn keep_if_nearer(self, best: &mut Option<Self>) {
        if best.is_none_or(|best| (self.distance, self.part) < (best.distance, best.part)) {
            *best = Some(self);
        }
    }
}

struct PointQuery {
    point: Point,
    max_distance: f64,
}

impl PointQuery {
    fn new(point: Point, max_distance: f32) -> Result<Self> {
        let point = Check("point query").point("point", point)?;
        Ok(Self { point, max_distance: checked_limit("point query", "max_distance", max_distance.into())? })
    }
}

impl Query for PointQuery {
    fn traversal(&self) -> Traversal {
        Traversal::Distance(Aabb::between(self.point, self.point))
    }

    fn limit(&self) -> f64 {
        self.max_distance
    }

    fn hit_on(&self, placed: &Placed, frame: &Frame, mut limit: f64) -> Option<LocalHit> {
        let (point, mut best) = (frame.inward(self.point.coords), None);
        visit_parts(&placed.shape, &SearchVolume::Distance(point), &mut limit, &mut |part, solid, limit| {
            let found = separation(&Solid::point(point), solid);
            if found.distance <= *limit {
                LocalHit::near(part, found).keep_if_nearer(&mut best);
                *limit = found.distance.max(0.0);
            }
        });
        best
    }
}

struct OverlapQuery<'a> {
    shape: &'a Shape,
    pose: Pose,
    margin: f64,
}

impl<'a> OverlapQuery<'a> {
    fn new(item: &str, shape: &'a Shape, pose: Pose, margin: f32) -> Result<Self> {
        check_shape(item, shape, &pose)?;
        Ok(Self { shape, pose, margin: checked_limit(item, "margin", margin.into())? })
    }

    fn pieces(&self, placed: &Placed, frame: &Frame, margin: f64, mut found: impl FnMut(LocalHit)) {
        let path = Path::straight(frame.relative(&Frame::of(&self.pose)), V::zeros());
        visit_pairs(self.shape, &placed.shape, &path, margin, 0.0, &mut 0.0, &mut |approach, parts, _| {
            approach.start_within(margin).into_iter().for_each(|near| found(LocalHit::near(parts[1], near)));
        });
    }
}

impl Query for OverlapQuery<'_> {
    fn traversal(&self) -> Traversal {
        Traversal::Distance(Aabb::of(self.shape, &self.pose))
    }

    fn limit(&self) -> f64 {
        self.margin
    }

    fn hit_on(&self, placed: &Placed, frame: &Frame, limit: f64) -> Option<LocalHit> {
        let mut best = None;
        self.pieces(placed, frame, limit, |hit| hit.keep_if_nearer(&mut best));
        best
    }
}
