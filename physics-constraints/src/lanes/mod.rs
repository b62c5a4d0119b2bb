//! What the threads of a solve share: the records of bodies and particles, and the stored contacts.
//!
//! Kernels index these without a test for each lane, and several threads write to them at once. The colourer proves
//! that this is safe, and the views here check its proof once in each call. No use of this module's functions can
//! cause a data race or leave a list: it panics instead.

mod colour;
mod contacts;
mod records;

pub use colour::{Block, Coloured, Item, Order, UNUSED, no_states};
pub(crate) use contacts::OwnPatches;
pub use contacts::{LinkCheck, PatchLinks, SharedContacts};
pub use physics_core::lanes::*;
pub use records::{Exclusive, Records, Shared, Slots};

/// What a file of kernels needs in scope.
pub mod prelude {
    pub use physics_core::lanes::prelude::*;

    pub use super::{Coloured, Exclusive, Records, Shared, Slots};
}

/// The first of `count` numbers that no other call gives. Zero is never among them. They only tie a proof to what it
/// is about, so no result depends on their values.
fn new_stamps(count: usize) -> u64 {
    use std::sync::atomic::{AtomicU64, Ordering};
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(count as u64, Ordering::Relaxed)
}
