//! Rebuilding after loading: stored pairs are checked, or those that touched are made again if the caches were dropped.

use physics_constraints::contact::{Contact, NO_POINT, Patch, PatchState};
use physics_core::internal::Id;
use physics_core::keep::{Keep, require, same_members};
use physics_core::{BodyKind, BodySet, Result, Vector};
use std::sync::Arc;

use crate::broad_phase::StoredProxy;

use super::ContactSet;
use super::patches::MOST_PATCHES;
use super::{Pair, PairFilter, Role};

/// The lasting part of a pair: that its begin was reported and no end yet, and what a long load has done to it.
#[derive(Keep)]
pub struct Begun {
    colliders: [u32; 2],
    parts: [u32; 2],
    preloads: Vec<Preload>,
}

/// One patch's preload, with what it takes to find the patch again.
#[derive(Clone, Copy, Keep)]
struct Preload {
    normal: Vector,
    /// From the second body's centre of mass, in m.
    arm: Vector,
    /// In m.
    depth: f32,
    /// The force that it bears, in N.
    load: f32,
}

impl Preload {
    fn of(patch: &Patch) -> Option<Self> {
        let (depth, load) = (patch.preload, patch.state.forces.iter().sum());
        (depth > 0.0).then_some(Self { normal: patch.normal, arm: patch.second_arm, depth, load })
    }

    /// A patch that touches nothing, and only hands these values on to the one that is found next.
    fn stand_in(&self) -> Patch {
        let state = PatchState { gaps: [NO_POINT; 4], forces: [self.load, 0.0, 0.0, 0.0], ..PatchState::default() };
        Patch { state, normal: self.normal, second_arm: self.arm, preload: self.depth, len: 1, ..Patch::default() }
    }
}

#[doc(hidden)]
impl ContactSet {
    pub fn begun(&self) -> Vec<Begun> {
        let begun = |(pair, contact): (&Pair, &Contact)| Begun {
            colliders: pair.colliders,
            parts: pair.parts,
            preloads: contact.iter().filter_map(Preload::of).collect(),
        };
        self.table.pairs.iter().zip(&self.table.patches).filter(|(pair, _)| pair.touching).map(begun).collect()
    }

    /// By pair index.
    pub fn activity(&self) -> Vec<bool> {
        (0..self.table.pairs.len() as u32).map(|pair| self.table.active.contains(pair)).collect()
    }

    /// The pair filter is code, which no file holds, so a restore carries it over.
    pub fn pair_filter_mut(&mut self) -> &mut Option<Arc<PairFilter>> {
        &mut self.table.filter
    }

    /// Checks a set that was read from a file, and rebuilds what was left out. The bodies come first.
    pub fn rebuild(
        &mut self,
        proxies: &[StoredProxy],
        begun: &[Begun],
        activity: &[bool],
        bodies: &BodySet,
    ) -> Result<()> {
        require(self.continuous.is_sound() && self.allowed_penetration >= 0.0, "the last step")?;
        self.check_owners(bodies)?;
        self.colliders.rebuild(proxies, &|body| !bodies[body.index()].is_enabled())?;
        self.rebuild_pairs(begun, activity, bodies)
    }
}

impl ContactSet {
    /// Each collider is on one body, which lists it.
    fn check_owners(&self, bodies: &BodySet) -> Result<()> {
        require(self.attached.len() <= bodies.places(), "the bodies' colliders")?;
        let mut owned = vec![Vec::new(); bodies.places()];
        for collider in self.colliders.indices() {
            let placed = self.colliders.placed(collider);
            let owner = placed.owner.and_then(|owner| bodies.get(owner).ok());
            require(owner.is_some_and(|body| placed.fixed == (body.kind() == BodyKind::Fixed)), "a collider's body")?;
            placed.owner.into_iter().for_each(|owner| owned[owner.index() as usize].push(collider));
        }
        for (body, owned) in owned.iter().enumerate() {
            let fits = self.attached.get(body).map_or(owned.is_empty(), |attached| {
                let is_sound = attached.size >= 0.0 && attached.swing >= 0.0 && attached.symmetry_axis.norm() < 1.01;
                same_members(&attached.colliders, owned) && is_sound
            });
            require(fits, "the bodies' colliders")?;
        }
        Ok(())
    }

    /// With no caches, there are no pairs yet.
    fn rebuild_pairs(&mut self, begun: &[Begun], activity: &[bool], bodies: &BodySet) -> Result<()> {
        if self.table.pairs.is_empty()
            && self.table.free.is_empty()
            && self.table.patches.is_empty()
            && self.table.watches.is_empty()
        {
            return begun.iter().try_for_each(|begun| self.begin_again(begun, bodies));
        }
        let count = self.table.pairs.len();
        require([self.table.patches.len(), self.table.watches.len(), activity.len()] == [count; 3], "the pairs")?;
        let (mut free, mut memberships) = (Vec::new(), Vec::new());
        for (index, &active) in (0..).zip(activity) {
            let Pair { role, colliders, places, .. } = self.table.pairs[index as usize];
            if role == Role::Free {
                require(!self.table.pairs[index as usize].touching, "the pairs")?;
                free.push(index);
                continue;
            }
            self.admit(colliders)?;
            self.check_pair(index, bodies)?;
            self.table.active.set(index, active);
            memberships.extend([0, 1].map(|side| (colliders[side], places[side], index)));
        }
        memberships.sort_unstable();
        let lists = &mut self.table.lists;
        for (collider, place, pair) in memberships {
            lists.grow(collider as usize + 1, Default::default);
            require(lists[collider as usize].len() == place as usize, "the pairs of a collider")?;
            lists[collider as usize].push(pair);
        }
        require(same_members(&self.table.free, &free), "the pairs")
    }

    fn admit(&mut self, [a, b]: [u32; 2]) -> Result<()> {
        let exist = [a, b].iter().all(|&index| self.colliders.at(index).is_some_and(|placed| placed.is_active()));
        require(exist && self.colliders.may_pair(a, b) && self.colliders.remember_pair(a, b), "a pair's colliders")
    }

    fn check_pair(&self, index: u32, bodies: &BodySet) -> Result<()> {
        let (pair, contact) = (&self.table.pairs[index as usize], &self.table.patches[index as usize]);
        let fresh = self.describe(pair.colliders, bodies);
        // A filter, which is not here, may have had the pair ignored.
        let role_fits =
            pair.role == fresh.role || (matches!(pair.role, Role::Ignored | Role::Excluded) && !pair.touching);
        require(role_fits && (pair.colliders, pair.bodies) == (fresh.colliders, fresh.bodies), "a pair's bodies")?;
        let sizes = [pair.size, pair.swings[0], pair.swings[1]];
        require(sizes.iter().all(|size| size.is_finite() && *size >= 0.0) && pair.cache.is_sound(), "a pair")?;
        require(self.table.watches[index as usize].bodies == pair.bodies, "a pair's bodies")?;
        let sound = contact.iter().all(|patch| (1..=4).contains(&patch.len) && patch.tolerance >= 0.0);
        require(sound && contact.len() <= MOST_PATCHES, "a contact")
    }

    fn begin_again(&mut self, begun: &Begun, bodies: &BodySet) -> Result<()> {
        self.admit(begun.colliders)?;
        let index = self.table.pairs.len();
        self.add_pair(begun.colliders, bodies);
        let pair = &mut self.table.pairs[index];
        require(matches!(pair.role, Role::Solid | Role::Sensor), "the pairs that touch")?;
        // Being near is what makes an edit to one of the two wake the other.
        (pair.touching, pair.parts, pair.near) = (true, begun.parts, pair.role == Role::Solid);
        self.table.watches[index].touching = true;
        let preloads = begun.preloads.iter().take(if pair.near { MOST_PATCHES } else { 0 });
        self.table.patches[index] = preloads.map(Preload::stand_in).collect();
        Ok(())
    }
}
