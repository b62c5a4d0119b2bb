//! Checking colliders that were read from a file, and putting them back in space.

use physics_core::internal::Id;
use physics_core::keep::require;
use physics_core::{BodyId, ColliderId, Result};

use super::{ColliderSet, Placed, Placement};
use crate::broad_phase::StoredProxy;

#[doc(hidden)]
impl ColliderSet {
    /// What a snapshot keeps of the broad phase, apart from the pairs.
    pub fn stored_proxies(&self) -> Vec<StoredProxy> {
        self.broad_phase.stored_proxies()
    }

    /// A hash of the same, which costs only what has changed since the last.
    pub fn hash_proxies(&self) -> u64 {
        self.broad_phase.hash_proxies()
    }

    /// Checks a set that was read from a file, and rebuilds what was left out. It knows no pairs yet.
    pub fn rebuild(&mut self, proxies: &[StoredProxy], is_disabled: &dyn Fn(BodyId) -> bool) -> Result<()> {
        let places = self.placed.places_mut();
        require(places.len() == self.details.len(), "the colliders")?;
        for (index, (placed, details)) in (0..).zip(places.iter_mut().zip(self.details.iter())) {
            require(placed.is_some() == details.is_some(), "the colliders")?;
            self.broad_phase.insert_disabled(index);
            let (Some(placed), Some(details)) = (placed, details) else { continue };
            let Placed { pose, fixed, owner, .. } = *placed;
            let rebuilt = Placed::new(details.checked_shape()?, details, &Placement { pose, fixed, owner });
            *placed = Placed { pose, suspended: owner.is_some_and(is_disabled), ..rebuilt };
        }
        let ids: Vec<ColliderId> = self.placed.iter().map(|(id, _)| id).collect();
        self.link(&ids);
        self.broad_phase.restore_proxies(proxies);
        Ok(())
    }

    /// The indices of all colliders, in rising order.
    pub fn indices(&self) -> impl Iterator<Item = u32> {
        self.placed.iter().map(|(id, _)| id.index())
    }

    /// The collider at an index that may be anything.
    pub fn at(&self, index: u32) -> Option<&Placed> {
        self.placed.places().get(index as usize)?.as_ref()
    }

    /// Keeps a pair that the caller has already from being found. Says whether it was not known before.
    pub fn remember_pair(&mut self, a: u32, b: u32) -> bool {
        self.broad_phase.remember_pair(a, b)
    }
}
