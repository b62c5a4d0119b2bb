//! What the threads of a solve share: the records of bodies and particles, and the stored contacts.

mod contacts;
mod records;

pub use contacts::SharedContacts;
pub use physics_core::lanes::*;
pub use records::{Shared, Slots};

/// What a file of kernels needs in scope.
pub mod prelude {
    pub use physics_core::lanes::prelude::*;

    pub use super::{Shared, Slots};
}
