//! Rigid bodies: how one is described, what is stored of it, and how it is changed.

mod builder;
mod edit;
mod inertia;
mod set;
mod sleep;
mod state;
mod stored;

pub use builder::{Body, BodyKind};
pub use edit::BodyMut;
pub use inertia::{Inertia, MassSource, RestrainedInertia};
pub use set::Progress;
pub use set::{BODY_GRAIN, BodySet, Change};
pub use sleep::SleepConfig;
pub use sleep::{Rest, RestSetting};
pub use state::{BodyOutcome, Effort, RigidBody};
