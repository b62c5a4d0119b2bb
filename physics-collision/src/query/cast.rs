//! Shapes that move in a straight line.

use physics_core::internal::Check;
use physics_core::{IntoVector, Pose, Result};

use super::near::check_shape;
use super::{Hit, LocalHit, Query, QueryFilter, checked_direction, checked_limit};
use crate::broad_phase::{Aabb, Traversal};
use crate::geometry::{Frame, V};
use crate::set::Placed;
use crate::shape::convert::pack;
use crate::sweep::{Meeting, Path, Rule, Search};
use crate::{ColliderSet, Shape};

/// A cast stops this far short at most, in m.
const TOLERANCE: f64 = 1e-6;

/// A shape that moves in a straight line without turning.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ShapeCast<'a> {
    shape: &'a Shape,
    start: Pose,
    direction: V,
    max_distance: f64,
    gap: f32,
    graze: Option<f32>,
}

impl<'a> ShapeCast<'a> {
    /// An endless cast of any shape but a plane. The length of `direction` does not matter.
    pub fn new(shape: &'a Shape, start: Pose, direction: impl IntoVector) -> Self {
        Self {
            shape,
            start,
            direction: direction.into_vector().cast(),
            max_distance: f64::INFINITY,
            gap: 0.0,
            graze: None,
        }
    }

    /// Ends the cast after `metres`.
    pub fn max_distance(self, metres: f32) -> Self {
        Self { max_distance: metres.into(), ..self }
    }

    /// Stops the shape `metres` away from what it meets, as if it had a skin of that thickness.
    pub fn gap(self, metres: f32) -> Self {
        Self { gap: metres, ..self }
    }

    /// Passes over every solid and triangle that the whole cast takes the shape no more than `metres` deeper
    /// into than the gap, or than it starts. So a character can leave the floor that it stands on, or slide
    /// along it and over its seams. Without this, what the shape starts touching is hit at distance zero.
    pub fn graze(self, metres: f32) -> Self {
        Self { graze: Some(metres), ..self }
    }

    fn checked(&self) -> Result<Self> {
        let item = "shape cast";
        check_shape(item, self.shape, &self.start)?;
        Check(item).not_negative("gap", self.gap)?;
        Check(item).not_negative("graze", self.graze.unwrap_or(0.0))?;
        let max_distance = checked_limit(item, "max_distance", self.max_distance)?;
        Ok(Self { direction: checked_direction(item, self.direction)?, max_distance, ..*self })
    }
}

impl ColliderSet {
    /// The first collider that a moving shape meets.
    pub fn cast_shape(&self, cast: &ShapeCast, filter: &QueryFilter) -> Result<Option<Hit>> {
        Ok(self.closest_hit(&cast.checked()?, filter))
    }

    /// Where a moving shape first meets each collider in its way, the nearest first.
    pub fn cast_shape_all(&self, cast: &ShapeCast, filter: &QueryFilter) -> Result<Vec<Hit>> {
        Ok(self.all_hits(&cast.checked()?, filter))
    }
}

impl Query for ShapeCast<'_> {
    fn traversal(&self) -> Traversal {
        let aabb = Aabb::of(self.shape, &self.start).padded(self.gap + 2.0 * TOLERANCE as f32);
        Traversal::Cast(aabb, pack(self.direction.cast()))
    }

    fn limit(&self) -> f64 {
        self.max_distance
    }

    fn hit_on(&self, placed: &Placed, frame: &Frame, limit: f64) -> Option<LocalHit> {
        let start = frame.relative(&Frame::of(&self.start));
        let path = Path::straight(start, frame.axes.tr_mul(&self.direction));
        let tolerance = TOLERANCE + 1e-13 * start.origin.amax();
        let rule = self.graze.map_or(Rule::Touch, |depth| Rule::Graze(f64::from(depth) + 2.0 * tolerance));
        let search = Search { gap: self.gap.into(), tolerance, rule, end: self.max_distance };
        let Meeting { time, separation, parts } = search.first(self.shape, &placed.shape, &path, limit)?;
        Some(LocalHit { part: parts[1], point: separation.on_b, normal: separation.normal, distance: time })
    }
}
