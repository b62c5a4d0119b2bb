//! Rules for single pairs of colliders, and what lets copies of a scene share one set without affecting one another.

use std::collections::BTreeMap;
use std::sync::Arc;

use physics_core::internal::{Check, Id};
use physics_core::keep::Keep;
use physics_core::{BodySet, ColliderId, Material, Result};

use super::ContactSet;
use crate::ColliderSet;

/// What two colliders do when they meet, in place of what their own materials say.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub enum PairRule {
    /// They pass through each other.
    Ignore,
    /// Both have this material.
    Material(Material),
}

/// Under both orders of the two colliders. Snapshots share the map until it changes.
#[derive(Clone, Debug, Default, Keep)]
pub(crate) struct PairRules(Option<Arc<BTreeMap<(ColliderId, ColliderId), PairRule>>>);

impl PairRules {
    fn set(&mut self, [a, b]: [ColliderId; 2], rule: Option<PairRule>) {
        let map = Arc::make_mut(self.0.get_or_insert_default());
        for key in [(a, b), (b, a)] {
            match rule {
                Some(rule) => map.insert(key, rule),
                None => map.remove(&key),
            };
        }
        self.0.take_if(|map| map.is_empty());
    }

    pub fn forget(&mut self, id: ColliderId) {
        let first = (id, ColliderId::from_parts(0, 0));
        while let Some(&(_, other)) =
            self.0.as_ref().and_then(|map| map.range(first..).next()).map(|(key, _)| key).filter(|key| key.0 == id)
        {
            self.set([id, other], None);
        }
    }
}

impl ColliderSet {
    /// The rule of two colliders, by their indices.
    #[inline]
    pub(crate) fn rule(&self, [a, b]: [u32; 2]) -> Option<&PairRule> {
        self.rules.0.as_ref()?.get(&(self.id_at(a), self.id_at(b)))
    }

    /// The material that a rule gives to both of two colliders.
    #[inline]
    pub(crate) fn ruled_material(&self, colliders: [u32; 2]) -> Option<&Material> {
        if let PairRule::Material(material) = self.rule(colliders)? { Some(material) } else { None }
    }

    /// Whether any pair has a [`PairRule`].
    #[doc(hidden)]
    pub fn has_rules(&self) -> bool {
        self.rules.0.is_some()
    }
}

impl ContactSet {
    /// Gives two colliders a rule of their own, or with `None` takes it away. It lasts until either is removed.
    pub fn set_pair_rule(
        &mut self,
        [first, second]: [ColliderId; 2],
        rule: Option<PairRule>,
        bodies: &mut BodySet,
    ) -> Result<()> {
        self.colliders.get(first).and(self.colliders.get(second))?;
        Check("pair rule").that(first != second, "the second collider", second, "another than the first")?;
        if let Some(PairRule::Material(material)) = rule {
            material.validate()?;
        }
        let indices = [first.index(), second.index()];
        if self.colliders.rule(indices) != rule.as_ref() {
            self.colliders.rules.set([first, second], rule);
            let mut pairs = self.table.pairs_of(indices[0]).iter().copied();
            let pair = pairs.find(|&pair| self.table.pairs[pair as usize].colliders.contains(&indices[1]));
            pair.into_iter().for_each(|pair| self.review_pair(pair, bodies));
        }
        Ok(())
    }

    /// Has patches solved in the order of their colliders. Otherwise that order depends on which places were free when
    /// each pair was found, and so on what happened elsewhere in the world.
    #[doc(hidden)]
    pub fn order_by_colliders(&mut self) {
        self.is_ordered = true;
    }

    pub(super) fn order_links(&mut self) {
        if self.is_ordered {
            let pairs = &self.table.pairs;
            self.table.links.sort_unstable_by_key(|link| {
                let [first, second] = pairs[link.contact as usize].colliders;
                (second, first, link.patch)
            });
        }
    }

    /// Drops a body's pairs and fits its boxes anew, so that nothing is left of where it has been.
    #[doc(hidden)]
    pub fn forget_contacts(&mut self, body: u32, bodies: &mut BodySet) {
        for place in 0..self.collider_indices(body).len() {
            let collider = self.collider_indices(body)[place];
            self.drop_pairs_of(collider, bodies);
            self.colliders.broad_phase.refit(collider);
        }
        self.colliders.broad_phase.update_tree();
    }
}
