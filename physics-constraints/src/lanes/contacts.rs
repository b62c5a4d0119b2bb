//! Reaching stored contacts from several threads.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{BLOCK, Block, Coloured, Lanes, Token, new_stamps, prefetch};
use crate::contact::{Contact, Patch, PatchLink, PatchState};
use physics_core::Workers;

/// The links of one batch. Once [`SharedContacts::new`] has checked it, whoever holds the list holds its patches.
#[derive(Debug, Default)]
pub struct PatchLinks {
    links: Vec<PatchLink>,
    /// That of the check which the list has passed unchanged, or zero.
    stamp: u64,
}

impl Deref for PatchLinks {
    type Target = Vec<PatchLink>;

    #[inline(always)]
    fn deref(&self) -> &Vec<PatchLink> {
        &self.links
    }
}

impl DerefMut for PatchLinks {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<PatchLink> {
        self.stamp = 0;
        &mut self.links
    }
}

/// Storage for the check that no two links name the same patch.
#[derive(Debug, Default)]
pub struct LinkCheck {
    /// By contact: a bit for each of its first eight patches that a link has named.
    named: Vec<u8>,
    /// The contact and the patch of the other links.
    others: Vec<(u32, u16)>,
}

/// Every contact, lent to the batches of one solve.
#[derive(Clone, Copy)]
pub struct SharedContacts<'a> {
    contacts: *mut Contact,
    stamp: u64,
    borrow: PhantomData<&'a mut [Contact]>,
}

// SAFETY: a patch is reached only through the one list that names it, which is borrowed as the patch would be.
unsafe impl Sync for SharedContacts<'_> {}

impl<'a> SharedContacts<'a> {
    /// Lends each patch of `contacts` to the one of the `lists` that names it.
    ///
    /// # Panics
    /// If two links name the same patch, or one names none.
    pub fn new<'l>(
        contacts: &'a mut [Contact],
        lists: impl Iterator<Item = &'l mut PatchLinks>,
        LinkCheck { named, others }: &mut LinkCheck,
    ) -> Self {
        let (stamp, mut repeated) = (new_stamps(1), 0);
        named.clear();
        others.clear();
        for list in lists.filter(|list| !list.is_empty()) {
            named.resize(contacts.len(), 0);
            for &PatchLink { contact, patch, .. } in &list.links {
                // A first patch is checked when it is fetched, which saves reading every contact here.
                assert!(patch == 0 || usize::from(patch) < contacts[contact as usize].len());
                let (named, bit) = (&mut named[contact as usize], 1u8.checked_shl(patch.into()).unwrap_or(0));
                repeated |= *named & bit;
                *named |= bit;
                if bit == 0 {
                    others.push((contact, patch));
                }
            }
            list.stamp = stamp;
        }
        others.sort_unstable();
        assert!(repeated == 0 && others.is_sorted_by(|a, b| a < b), "two links name the same patch");
        Self { contacts: contacts.as_mut_ptr(), stamp, borrow: PhantomData }
    }

    /// The patches that `links` name, to be read.
    pub(crate) fn patches<'l>(self, links: &'l PatchLinks) -> Patches<'l>
    where
        'a: 'l,
    {
        assert!(links.is_empty() || links.stamp == self.stamp, "the links were not checked for these contacts");
        Patches { contacts: self, links }
    }

    /// Runs `job` over the `blocks` into which `links` were coloured. It may write to the patches of its own blocks.
    pub(crate) fn visit<B: Block<2>>(
        self,
        links: &mut PatchLinks,
        blocks: &mut Coloured<B, 2>,
        workers: &Workers<'_>,
        job: impl Fn(&mut [B], OwnPatches<'_>) + Sync,
    ) {
        let patches = self.patches(links);
        blocks.visit_items(workers, |blocks, items| job(blocks, OwnPatches { patches, items }));
    }
}

/// The patches of one batch, by their places in its list of links.
#[derive(Clone, Copy)]
pub(crate) struct Patches<'a> {
    contacts: SharedContacts<'a>,
    links: &'a [PatchLink],
}

impl<'a> Patches<'a> {
    /// An item's patch, which it starts to fetch. An unused lane has none.
    #[inline(always)]
    pub fn fetch(self, item: u32) -> Option<&'a Patch> {
        let link = self.links.get(item as usize)?;
        // SAFETY: the link was checked to be in bounds, and its patch is written only while its list is borrowed
        // mutably. A contact that holds its one patch in itself has no other link, and of any other only the head is read.
        let patch = unsafe {
            let contact = &*self.contacts.contacts.add(link.contact as usize);
            assert!(usize::from(link.patch) < contact.len());
            &*contact.as_ptr().add(link.patch.into())
        };
        prefetch(patch);
        Some(patch)
    }

    /// Starts to fetch as much of an item's contact as storing needs. An unused lane has none.
    #[inline(always)]
    pub fn prefetch_state(self, item: u32) {
        if let Some(link) = self.links.get(item as usize) {
            let contact = self.contacts.contacts.wrapping_add(link.contact as usize);
            prefetch(contact.cast::<[u8; size_of::<PatchState>() + 16]>());
        }
    }

    /// The same, as far as the arms and the axes.
    #[inline(always)]
    pub fn prefetch_geometry(self, item: u32) {
        if let Some(link) = self.links.get(item as usize) {
            let contact = self.contacts.contacts.wrapping_add(link.contact as usize);
            prefetch(contact.cast::<[u8; std::mem::offset_of!(Patch, places) + 8]>());
        }
    }
}

/// The patches in the blocks of one job, by the block's place among those.
pub(crate) struct OwnPatches<'a> {
    patches: Patches<'a>,
    items: &'a [[u32; BLOCK]],
}

impl OwnPatches<'_> {
    /// The link and the patch in each lane of a block. All are looked up before any is written, as in `scatter`.
    #[inline(always)]
    pub fn of_block(&mut self, block: usize) -> [Option<(&PatchLink, &mut Patch)>; BLOCK] {
        let mut lanes = [const { None }; BLOCK];
        for (lane, &item) in lanes.iter_mut().zip(&self.items[block]) {
            let Some(link) = self.patches.links.get(item as usize) else { break };
            // SAFETY: no other lane has this item, no other link names its patch, and the list is borrowed mutably. A
            // contact that holds its one patch in itself has no other link. Of any other only the list's head is read.
            *lane = Some(unsafe {
                let contact = self.patches.contacts.contacts.add(link.contact as usize);
                assert!(usize::from(link.patch) < (*contact).len());
                let first = if (*contact).spilled() { (*contact).as_ptr().cast_mut() } else { (*contact).as_mut_ptr() };
                (link, &mut *first.add(link.patch.into()))
            });
        }
        lanes
    }

    /// Starts to fetch what storing one register of a block needs, if there is such a block.
    #[inline(always)]
    pub fn prefetch<S: Token>(&self, block: usize, lanes: Lanes<S>, with_geometry: bool) {
        if let Some(items) = self.items.get(block) {
            for &item in &items[lanes.first()..][..Lanes::<S>::WIDTH] {
                if with_geometry { self.patches.prefetch_geometry(item) } else { self.patches.prefetch_state(item) }
            }
        }
    }
}
