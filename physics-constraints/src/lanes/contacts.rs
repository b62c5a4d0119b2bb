//! Reaching stored contacts from several threads.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::prefetch;
use crate::contact::{Contact, Patch, PatchLink, PatchState};

/// Every contact, lent to the batches of one solve.
///
/// No two links of a step name the same patch, and each link is in one lane of one batch. So a thread that only uses
/// the links of its own blocks shares no patch with another.
#[derive(Clone, Copy)]
pub struct SharedContacts<'a> {
    contacts: *mut Contact,
    len: usize,
    borrow: PhantomData<&'a mut [Contact]>,
}

// SAFETY: threads only touch the patches of their own links.
unsafe impl Sync for SharedContacts<'_> {}

impl<'a> SharedContacts<'a> {
    /// Lends `contacts`.
    pub fn new(contacts: &'a mut [Contact]) -> Self {
        Self { contacts: contacts.as_mut_ptr(), len: contacts.len(), borrow: PhantomData }
    }

    /// The patch that a link names. It must not be held across a [`store`](Self::store) to it.
    #[inline(always)]
    pub(crate) fn patch(self, link: &PatchLink) -> &'a Patch {
        // SAFETY: the pointer is to a live patch, which only this thread may write.
        unsafe { &*self.locate(link) }
    }

    /// Overwrites the state and the preload of the patch that a link names.
    #[inline(always)]
    pub(crate) fn store(self, link: &PatchLink, state: &PatchState, preload: f32) {
        // SAFETY: the pointer is to a live patch, which no other thread reads or writes.
        let patch = unsafe { &mut *self.locate(link) };
        (patch.state, patch.preload) = (*state, preload);
    }

    /// Starts to fetch as much of the contact that a link names as a [`store`](Self::store) needs.
    #[inline(always)]
    pub(crate) fn prefetch_state(self, link: &PatchLink) {
        prefetch(self.contacts.wrapping_add(link.contact as usize).cast::<[u8; size_of::<PatchState>() + 16]>());
    }

    /// Starts to fetch a patch that lies apart from its contact, once that has arrived.
    #[inline(always)]
    pub(crate) fn prefetch_patch(self, link: &PatchLink) {
        prefetch(self.locate(link));
    }

    #[inline(always)]
    fn locate(self, link: &PatchLink) -> *mut Patch {
        assert!((link.contact as usize) < self.len);
        // SAFETY: the contact is in bounds. Several patches lie on the heap, where they are reached through a list that
        // is only read. A single one lies in the contact itself, which then has one link, and so one thread.
        unsafe {
            let contact = self.contacts.add(link.contact as usize);
            assert!(usize::from(link.patch) < (*contact).len());
            let first = if (*contact).spilled() { (*contact).as_ptr().cast_mut() } else { (*contact).as_mut_ptr() };
            first.add(link.patch.into())
        }
    }
}
