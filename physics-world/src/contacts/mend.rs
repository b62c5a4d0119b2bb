//! Checking pairs that were read from a file, or making those that had begun again if the caches were dropped.

use physics_constraints::contact::{Contact, NO_POINT, Patch, PatchState};
use physics_core::keep::{Keep, require, same_members};
use physics_core::{Result, Vector};

use super::patches::MOST_PATCHES;
use super::{Contacts, Pair, Role};
use crate::World;

/// The lasting part of a pair: that its begin was reported and no end yet, and what a long load has done to it.
#[derive(Keep)]
pub(crate) struct Begun {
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

impl Contacts {
    pub(crate) fn begun(&self) -> Vec<Begun> {
        let begun = |(pair, contact): (&Pair, &Contact)| Begun {
            colliders: pair.colliders,
            parts: pair.parts,
            preloads: contact.iter().filter_map(Preload::of).collect(),
        };
        self.pairs.iter().zip(&self.patches).filter(|(pair, _)| pair.touching).map(begun).collect()
    }

    /// By pair index.
    pub(crate) fn activity(&self) -> Vec<bool> {
        (0..self.pairs.len() as u32).map(|pair| self.active.contains(pair)).collect()
    }

    /// The hook and the filter are code, which no file holds.
    pub(crate) fn take_callbacks(&mut self, from: &mut Self) {
        (self.hook, self.filter) = (from.hook.take(), from.filter.take());
    }
}

impl World {
    /// The bodies and the colliders must have been mended. With no caches, there are no pairs yet.
    pub(crate) fn mend_contacts(&mut self, begun: &[Begun], activity: &[bool]) -> Result<()> {
        if self.contacts.pairs.is_empty() && self.contacts.free.is_empty() && self.contacts.patches.is_empty() {
            return begun.iter().try_for_each(|begun| self.begin_again(begun));
        }
        let count = self.contacts.pairs.len();
        require([self.contacts.patches.len(), activity.len()] == [count; 2], "the pairs")?;
        let (mut free, mut memberships) = (Vec::new(), Vec::new());
        for (index, &active) in (0..).zip(activity) {
            let Pair { role, colliders, places, .. } = self.contacts.pairs[index as usize];
            if role == Role::Free {
                require(!self.contacts.pairs[index as usize].touching, "the pairs")?;
                free.push(index);
                continue;
            }
            self.admit(colliders)?;
            self.check_pair(index)?;
            self.contacts.active.set(index, active);
            memberships.extend([0, 1].map(|side| (colliders[side], places[side], index)));
        }
        memberships.sort_unstable();
        let lists = &mut self.contacts.lists;
        for (collider, place, pair) in memberships {
            lists.resize_with(collider as usize + 1, Default::default);
            require(lists[collider as usize].len() == place as usize, "the pairs of a collider")?;
            lists[collider as usize].push(pair);
        }
        require(same_members(&self.contacts.free, &free), "the pairs")
    }

    fn admit(&mut self, [a, b]: [u32; 2]) -> Result<()> {
        let exist = [a, b].iter().all(|&index| self.colliders.at(index).is_some_and(|placed| placed.is_active()));
        require(exist && self.colliders.may_pair(a, b) && self.colliders.remember_pair(a, b), "a pair's colliders")
    }

    fn check_pair(&self, index: u32) -> Result<()> {
        let (pair, contact) = (&self.contacts.pairs[index as usize], &self.contacts.patches[index as usize]);
        let fresh = self.describe(pair.colliders);
        // A filter, which is not here, may have had the pair ignored.
        let role_fits = pair.role == fresh.role || (pair.role == Role::Ignored && !pair.touching);
        require(role_fits && (pair.colliders, pair.bodies) == (fresh.colliders, fresh.bodies), "a pair's bodies")?;
        let sizes = [pair.size, pair.swings[0], pair.swings[1], pair.friction, pair.restitution];
        require(sizes.iter().all(|size| size.is_finite() && *size >= 0.0) && pair.cache.is_sound(), "a pair")?;
        let sound = contact.iter().all(|patch| (1..=4).contains(&patch.len) && patch.tolerance >= 0.0);
        require(sound && contact.len() <= MOST_PATCHES, "a contact")
    }

    fn begin_again(&mut self, begun: &Begun) -> Result<()> {
        self.admit(begun.colliders)?;
        let index = self.contacts.pairs.len();
        self.add_pair(begun.colliders);
        let pair = &mut self.contacts.pairs[index];
        require(pair.role != Role::Ignored, "the pairs that touch")?;
        // Being near is what makes an edit to one of the two wake the other.
        (pair.touching, pair.parts, pair.near) = (true, begun.parts, pair.role == Role::Solid);
        let preloads = begun.preloads.iter().take(if pair.near { MOST_PATCHES } else { 0 });
        self.contacts.patches[index] = preloads.map(Preload::stand_in).collect();
        Ok(())
    }
}
