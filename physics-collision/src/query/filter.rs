//! Which colliders a query may find.

use std::fmt;

use physics_core::{BodyId, ColliderId};
use smallvec::SmallVec;

use crate::ColliderRef;

/// Which colliders a query may find. The default is every enabled one that is not a sensor.
///
/// ```
/// # use physics_collision::{ColliderRef, QueryFilter};
/// let is_wall = |collider: ColliderRef| collider.user_data() == 7;
/// let filter = QueryFilter::new().mask(0b0110).moving(false).predicate(&is_wall);
/// ```
#[derive(Clone)]
#[must_use]
pub struct QueryFilter<'a> {
    mask: Option<u64>,
    layers: Option<u64>,
    bodies: SmallVec<[BodyId; 2]>,
    colliders: SmallVec<[ColliderId; 2]>,
    sensors: bool,
    solids: bool,
    pub(super) fixed: bool,
    pub(super) moving: bool,
    predicate: Option<&'a (dyn Fn(ColliderRef<'_>) -> bool + Sync)>,
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        let (mask, layers, bodies, colliders, predicate) = Default::default();
        Self { mask, layers, bodies, colliders, sensors: false, solids: true, fixed: true, moving: true, predicate }
    }
}

impl<'a> QueryFilter<'a> {
    /// Every enabled collider that is not a sensor, whatever its layers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds only colliders that are on one of these layers.
    pub fn mask(self, mask: u64) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Finds only colliders whose own mask has one of these layers. Together with [`mask`](Self::mask), the query
    /// finds what a collider with the same two values would touch.
    pub fn layers(self, layers: u64) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Passes over this body's colliders, as well as those excluded so far.
    pub fn exclude_body(mut self, body: BodyId) -> Self {
        self.bodies.push(body);
        self
    }

    /// Passes over this collider, as well as those excluded so far.
    pub fn exclude_collider(mut self, collider: ColliderId) -> Self {
        self.colliders.push(collider);
        self
    }

    /// Whether to find sensors. The default is not to.
    pub fn sensors(self, sensors: bool) -> Self {
        Self { sensors, ..self }
    }

    /// Whether to find colliders that are not sensors.
    pub fn solids(self, solids: bool) -> Self {
        Self { solids, ..self }
    }

    /// Whether to find fixed colliders.
    pub fn fixed(self, fixed: bool) -> Self {
        Self { fixed, ..self }
    }

    /// Whether to find moving colliders: those of dynamic and kinematic bodies, asleep or awake.
    pub fn moving(self, moving: bool) -> Self {
        Self { moving, ..self }
    }

    /// Finds only colliders for which `accepts` is true. It is asked last, and before any geometry is tested.
    pub fn predicate(self, accepts: &'a (dyn Fn(ColliderRef<'_>) -> bool + Sync)) -> Self {
        Self { predicate: Some(accepts), ..self }
    }

    /// Whether the filter accepts something solid that moves, is no collider, and has these layers and this mask.
    #[doc(hidden)]
    pub fn accepts_moving(&self, layers: u64, mask: u64) -> bool {
        let (wanted, own) =
            (self.mask.is_none_or(|own| own & layers != 0), self.layers.is_none_or(|own| own & mask != 0));
        self.solids && self.moving && wanted && own
    }

    /// Whether a query with this filter may find `collider`, if it is enabled.
    #[inline]
    pub fn accepts(&self, collider: ColliderRef<'_>) -> bool {
        let is_wanted = if collider.is_sensor() { self.sensors } else { self.solids };
        is_wanted
            && if collider.is_fixed() { self.fixed } else { self.moving }
            && self.mask.is_none_or(|mask| mask & collider.layers() != 0)
            && self.layers.is_none_or(|layers| layers & collider.mask() != 0)
            && collider.body().is_none_or(|body| !self.bodies.contains(&body))
            && self.colliders.iter().all(|&excluded| excluded != collider.id())
            && self.predicate.is_none_or(|accepts| accepts(collider))
    }
}

impl fmt::Debug for QueryFilter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("QueryFilter");
        fields.field("mask", &self.mask).field("layers", &self.layers);
        fields.field("excluded_bodies", &self.bodies).field("excluded_colliders", &self.colliders);
        fields.field("sensors", &self.sensors).field("solids", &self.solids);
        fields.field("fixed", &self.fixed).field("moving", &self.moving).finish_non_exhaustive()
    }
}
