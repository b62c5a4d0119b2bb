//! The components and resources in which a game describes its physics.

mod body;
mod character;
mod collider;
mod joint;
mod ragdoll;
pub(crate) mod soft;
mod vehicle;
mod world;

pub use body::*;
pub use character::*;
pub use collider::*;
pub use joint::*;
pub use ragdoll::*;
pub use soft::Deformable;
pub use vehicle::*;
pub use world::*;
