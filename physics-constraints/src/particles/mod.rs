//! Particles, and the constraints on them: elements of one to four particles, and links to bodies and to each other.
//!
//! A [`Group`] is what is stored, as plain data. [`SolverParticles`] is the same laid out for the lanes.

mod chain;
mod element;
mod gas;
mod group;
mod hosts;
mod layout;
mod link;
mod load;
mod rows;
mod slack;
mod step_rate;
mod surface;
mod waiting;

pub use chain::{ChainRow, Chains};
pub use element::{
    Edge, Element, ElementBlock, ElementBlocks, Elements, Hinge, Kink, Leash, Membrane, PerRow, Tetrahedron,
};
pub use gas::Gas;
pub use group::Group;
pub use hosts::Hosts;
pub use layout::{SolverParticles, add_vectors};
pub use link::{Link, LinkBlock, Side};
pub use rows::ElementRow;
pub use slack::{EASING, RELEASE, Yielding};
pub use step_rate::StepRate;
pub use surface::{LinkSurface, Round};
