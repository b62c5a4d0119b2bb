//! Keeping chosen pairs from colliding, beyond what layers and masks can say.

use std::sync::Arc;

use crate::ColliderRef;
use physics_core::internal::{Check, Id};
use physics_core::{BodyId, BodyKind, BodySet, Result};

use super::ContactSet;
use super::{Exclusion, PairFilter, PairTable, Role};

impl PairTable {
    pub(super) fn forget_body(&mut self, body: BodyId) {
        let first = (body, BodyId::from_parts(0, 0));
        while let Some((&(_, other), _)) = self.excluded.0.range(first..).next().filter(|((own, _), _)| *own == body) {
            self.excluded.0.remove(&(body, other));
            self.excluded.0.remove(&(other, body));
        }
    }
}

impl ContactSet {
    /// Makes two bodies pass through each other, unseen by each other's sensors, or lets them collide again.
    pub fn set_pair_ignored(
        &mut self,
        first: BodyId,
        second: BodyId,
        ignored: bool,
        bodies: &mut BodySet,
    ) -> Result<()> {
        bodies.index_of(first).and(bodies.index_of(second))?;
        Check("ignored pair").that(first != second, "the second body", second, "another than the first")?;
        self.change_exclusion([first, second], bodies, |exclusion| exclusion.by_user = ignored);
        Ok(())
    }

    /// The bodies that `body` was told to ignore.
    pub fn ignored_by(&self, body: BodyId) -> impl Iterator<Item = BodyId> {
        let later = self.table.excluded.0.range((body, BodyId::from_parts(0, 0))..);
        later
            .take_while(move |(pair, _)| pair.0 == body)
            .filter(|(_, exclusion)| exclusion.by_user)
            .map(|(pair, _)| pair.1)
    }

    /// Sets a test that two colliders must pass to touch or to sense each other. It is asked when they come near,
    /// and again after an edit to either, so its answer should depend only on what it is shown.
    pub fn set_pair_filter(
        &mut self,
        accepts: impl Fn(ColliderRef<'_>, ColliderRef<'_>) -> bool + Send + Sync + 'static,
        bodies: &mut BodySet,
    ) {
        self.table.filter = Some(Arc::new(accepts));
        self.review_all_pairs(bodies);
    }

    /// Removes the pair filter.
    pub fn clear_pair_filter(&mut self, bodies: &mut BodySet) {
        self.table.filter = None;
        self.review_all_pairs(bodies);
    }

    /// Counts a joint that keeps two bodies from colliding, or takes one off the count.
    pub(super) fn count_joint(&mut self, pair: [BodyId; 2], added: bool, bodies: &mut BodySet) {
        self.change_exclusion(pair, bodies, |exclusion| {
            exclusion.joints = exclusion.joints.saturating_add_signed(if added { 1 } else { -1 })
        });
    }

    /// Whether an ignored pair of bodies, a joint or the pair filter keeps two colliders apart.
    #[doc(hidden)]
    pub fn ignores(&self, colliders: [u32; 2]) -> bool {
        let owners = self.colliders.placed(colliders[0]).owner.zip(self.colliders.placed(colliders[1]).owner);
        let refused =
            |accepts: &Arc<PairFilter>| !accepts(self.colliders.view(colliders[0]), self.colliders.view(colliders[1]));
        owners.is_some_and(|owners| self.table.excluded.0.contains_key(&owners))
            || self.colliders.rule(colliders) == Some(&super::PairRule::Ignore)
            || self.table.filter.as_ref().is_some_and(refused)
    }

    fn change_exclusion(&mut self, [a, b]: [BodyId; 2], bodies: &mut BodySet, change: impl FnOnce(&mut Exclusion)) {
        let before = self.table.excluded.0.get(&(a, b)).copied();
        let mut after = before.unwrap_or_default();
        change(&mut after);
        let excluded = after != Exclusion::default();
        for key in [(a, b), (b, a)] {
            if excluded {
                self.table.excluded.0.insert(key, after)
            } else {
                self.table.excluded.0.remove(&key)
            };
        }
        if excluded == before.is_some() {
            return;
        }
        // The floor may have thousands of pairs, and a body that moves has few.
        let [own, other] = if bodies[a.index()].kind() == BodyKind::Fixed { [b, a] } else { [a, b] }.map(Id::index);
        let pairs = self.collider_indices(own).iter().flat_map(|&collider| self.table.pairs_of(collider));
        let shared: Vec<u32> =
            pairs.copied().filter(|&pair| self.table.pairs[pair as usize].bodies.contains(&other)).collect();
        shared.into_iter().for_each(|pair| self.review_pair(pair, bodies));
    }

    fn review_all_pairs(&mut self, bodies: &mut BodySet) {
        for index in 0..self.table.pairs.len() as u32 {
            if self.table.pairs[index as usize].role != Role::Free {
                self.review_pair(index, bodies);
            }
        }
    }
}
