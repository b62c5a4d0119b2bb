//! Keeping chosen pairs from colliding, beyond what layers and masks can say.

use std::sync::Arc;

use physics_collision::ColliderRef;
use physics_core::internal::{Check, Id};
use physics_core::{BodyId, Result};

use super::{Contacts, Exclusion, Role};
use crate::World;

impl Contacts {
    /// The pairs whose begin was reported, and no end yet.
    #[cfg(feature = "scene")]
    pub(crate) fn touching(&self) -> impl Iterator<Item = &super::Pair> {
        self.pairs.iter().filter(|pair| pair.touching)
    }

    /// The bodies that `body` was told to ignore.
    #[cfg(feature = "scene")]
    pub(crate) fn ignored_by(&self, body: BodyId) -> impl Iterator<Item = BodyId> {
        let own = self.excluded.0.range((body, BodyId::from_parts(0, 0))..).take_while(move |(pair, _)| pair.0 == body);
        own.filter(|(_, exclusion)| exclusion.by_user).map(|(pair, _)| pair.1)
    }

    pub(crate) fn forget_body(&mut self, body: BodyId) {
        let first = (body, BodyId::from_parts(0, 0));
        while let Some((&(_, other), _)) = self.excluded.0.range(first..).next().filter(|((own, _), _)| *own == body) {
            self.excluded.0.remove(&(body, other));
            self.excluded.0.remove(&(other, body));
        }
    }
}

impl World {
    /// Makes two bodies pass through each other, unseen by each other's sensors, or lets them collide again.
    pub fn set_pair_ignored(&mut self, first: BodyId, second: BodyId, ignored: bool) -> Result<()> {
        self.bodies.index_of(first).and(self.bodies.index_of(second))?;
        Check("ignored pair").that(first != second, "the second body", second, "another than the first")?;
        self.change_exclusion([first, second], |exclusion| exclusion.by_user = ignored);
        Ok(())
    }

    /// Sets a test that two colliders must pass to touch or to sense each other. It is asked when they come near,
    /// and again after an edit to either, so its answer should depend only on what it is shown.
    pub fn set_pair_filter(
        &mut self,
        accepts: impl Fn(ColliderRef<'_>, ColliderRef<'_>) -> bool + Send + Sync + 'static,
    ) {
        self.contacts.filter = Some(Arc::new(accepts));
        self.review_all_pairs();
    }

    /// Removes that test.
    pub fn clear_pair_filter(&mut self) {
        self.contacts.filter = None;
        self.review_all_pairs();
    }

    /// Counts a joint that keeps two bodies from colliding, or takes one off the count.
    pub(crate) fn count_joint(&mut self, bodies: [BodyId; 2], added: bool) {
        self.change_exclusion(bodies, |exclusion| {
            exclusion.joints = exclusion.joints.saturating_add_signed(if added { 1 } else { -1 })
        });
    }

    pub(crate) fn ignores(&self, colliders: [u32; 2]) -> bool {
        let owners = self.colliders.placed(colliders[0]).owner.zip(self.colliders.placed(colliders[1]).owner);
        let refused = |accepts: &Arc<super::PairFilter>| {
            !accepts(self.colliders.view(colliders[0]), self.colliders.view(colliders[1]))
        };
        owners.is_some_and(|owners| self.contacts.excluded.0.contains_key(&owners))
            || self.contacts.filter.as_ref().is_some_and(refused)
    }

    fn change_exclusion(&mut self, [a, b]: [BodyId; 2], change: impl FnOnce(&mut Exclusion)) {
        let before = self.contacts.excluded.0.get(&(a, b)).copied();
        let mut after = before.unwrap_or_default();
        change(&mut after);
        let excluded = after != Exclusion::default();
        for key in [(a, b), (b, a)] {
            if excluded {
                self.contacts.excluded.0.insert(key, after)
            } else {
                self.contacts.excluded.0.remove(&key)
            };
        }
        if excluded == before.is_some() {
            return;
        }
        // The floor may have thousands of pairs, and a body that moves has few.
        let [own, other] =
            if self.bodies[a.index()].kind() == crate::BodyKind::Fixed { [b, a] } else { [a, b] }.map(Id::index);
        let pairs = self.attached[own as usize].colliders.iter().flat_map(|&collider| self.contacts.pairs_of(collider));
        let shared: Vec<u32> =
            pairs.copied().filter(|&pair| self.contacts.pairs[pair as usize].bodies.contains(&other)).collect();
        shared.into_iter().for_each(|pair| self.review_pair(pair));
    }

    fn review_all_pairs(&mut self) {
        for index in 0..self.contacts.pairs.len() as u32 {
            if self.contacts.pairs[index as usize].role != Role::Free {
                self.review_pair(index);
            }
        }
    }
}
