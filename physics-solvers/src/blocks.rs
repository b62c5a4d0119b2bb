//! The block API: a [`Problem`] as the built-in solvers see it, sixteen constraints side by side.
//!
//! **It follows the minor version.** Code that is written against 0.1.0 builds with every 0.1.x, and may need changes for
//! 0.2, since these are the layouts that the engine itself works in. [`Problem::constraints`] gives the same constraints
//! as plain rows, which keep working in every release but are tens of times slower. A misuse of this module, such as
//! a slot that names no body, panics. It cannot cause a data race.
//!
//! # The layouts
//!
//! [`Problem::layouts`] holds the bodies by *slot*, and the constraints in *blocks*. A block has a [`Column`] for each
//! number of a constraint, and a constraint is one *lane* of the columns.
//!
//! | In [`Layouts`] | Holds | Projections to build on |
//! |---|---|---|
//! | `bodies` | [`SolverBodies`]: velocities, travel, inverse masses | |
//! | `patches` | [`PatchBlock`]: up to four contact points with one normal and one friction | [`contact`] |
//! | `joints` | [`JointBlock`]: rows between two bodies, written by [`Layouts::refresh_joints`] | [`joint`] |
//! | `sparse` | [`SparseBlock`]: rows over any number of bodies, one joint at a time | [`sparse`] |
//! | `particles` | [`SolverParticles`], with [`ElementBlock`]s among them and [`LinkBlock`]s to bodies | [`soft`] |
//!
//! # What a solver gets
//!
//! | | Through |
//! |---|---|
//! | lanes | [`each_register!`] or [`in_lanes!`] run a kernel that is generic in its [`Token`] at the processor's width |
//! | colours | [`Coloured::sweep`] takes the blocks so that no two at a time share a body, and lets them write to it |
//! | threads | sweeps and [`Coloured::visit`] use the [`Workers`]. For lists of your own, see [`Workers::for_parts`] |
//! | scratch | [`Problem::with_scratch`] |
//! | state for each row, through a step | [`Coloured::fit`] and [`Coloured::sweep_with`]; [`PerRow`] for elements |
//! | state for each row, between steps | the `impulse` that a row holds at the end comes back as the same force, and a patch's `slip` as it is |
//! | half kicks | [`Problem::integrate_velocities`], [`Problem::extend_last_substep`] |
//! | impacts | [`impact::resolve`] |
//! | the particles' small steps | [`Problem::set_particle_steps`], then [`SolverParticles::begin_substep`] |
//! | a rope as one constraint | [`SolverParticles::take_up`], then [`Chains`] |
//!
//! A solver leaves the bodies moved and the joints' rows written at the last poses. It also *counts* each substep's
//! impulses, as with [`contact::count`] and [`JointBlock::count`]: they are reported as forces, and break joints.
//!
//! # An example
//!
//! Sequential impulses for contacts and joints, with Baumgarte's stabilisation:
//!
//! ```
//! use physics_solvers::blocks::prelude::*;
//! use physics_solvers::blocks::{Largest, Layouts, SweepSoftness, contact, each_register, impact, joint};
//! use physics_solvers::{Error, Problem, Report, Result, Solver, Workers};
//!
//! #[derive(Clone)]
//! struct Sweeper;
//!
//! impl Solver for Sweeper {
//!     fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report> {
//!         if !problem.layouts.particles.is_empty() || !problem.layouts.sparse.is_empty() {
//!             return Err(Error::refused("sweeper", "it takes only contacts, and joints between two bodies"));
//!         }
//!         let (substeps, simd, largest) = (problem.substeps(16), workers.simd(), Largest::default());
//!         let softness = SweepSoftness::firm(problem.cut(substeps, workers), 0.2);
//!         problem.layouts.refresh_joints(false, workers);
//!         for _ in 0..substeps {
//!             impact::resolve(problem, 2, workers);
//!             problem.accelerate(workers);
//!             problem.layouts.forget_impulses(workers);
//!             let Layouts { bodies, patches, joints, .. } = &mut *problem.layouts;
//!             let shift = Shared::reading(&bodies.shift);
//!             joints.sweep(&mut bodies.velocity, workers, |blocks, velocity| {
//!                 each_register!(simd, blocks, |lanes, block| {
//!                     let mut motion = block.ends.read(lanes, velocity);
//!                     joint::project(lanes, block, &mut motion, softness);
//!                     block.ends.write(lanes, velocity, motion);
//!                     block.count(lanes, 1.0);
//!                 });
//!             });
//!             patches.sweep(&mut bodies.velocity, workers, |blocks, velocity| {
//!                 each_register!(simd, blocks => largest, |lanes, block| {
//!                     let mut motion = block.ends.read(lanes, velocity);
//!                     contact::measure(lanes, block, shift);
//!                     let residual = contact::project(lanes, block, &mut motion, softness);
//!                     block.ends.write(lanes, velocity, motion);
//!                     contact::count(lanes, block, 1.0);
//!                     residual
//!                 });
//!             });
//!             problem.advance(workers);
//!             problem.layouts.refresh_joints(true, workers);
//!         }
//!         Ok(Report::new(substeps, substeps, largest.get()))
//!     }
//! }
//!
//! # use physics_collision::{Body, BodySet, Collider, ContactSet};
//! physics_solvers::register_solver("sweeper", &[], |_| Ok(Sweeper))?;
//! let (mut bodies, mut contacts) = (BodySet::new(), ContactSet::new());
//! contacts.insert_body(Body::fixed().collider(Collider::plane()), &mut bodies)?;
//! let ball = contacts.insert_body(Body::dynamic().at([0.0, 1.0, 0.0]).collider(Collider::sphere(0.5)), &mut bodies)?;
//! let mut dynamics = physics_solvers::Dynamics::new("sweeper".parse()?)?;
//! for _ in 0..60 {
//!     dynamics.step(1.0 / 60.0, &mut bodies, &mut [&mut contacts])?;
//! }
//! assert!((bodies.get(ball)?.position().y - 0.5).abs() < 1e-3);
//! # Ok::<(), Error>(())
//! ```
//!
//! # The same bits
//!
//! To get the same bits at every width and on any number of threads, use only + − × ÷, square root, compare and select
//! in a kernel, and let no lane's result depend on its neighbours'. Mark every function and closure that a kernel calls
//! `#[inline(always)]`, or it is compiled for the narrowest lanes and the speed collapses.

#[doc(inline)]
pub use physics_constraints::batch::{
    Condensed, Ends, Jacobian, JointBlock, Layouts, Motion, PatchAxes, PatchBlock, PointColumns, PointRows, RowColumns,
    SolverBodies, SparseBlock, SparseBlocks, SparseRow, StepContext, SurfaceBlock, Twist, Wrench, lane_of, vector,
};
#[doc(inline)]
pub use physics_constraints::contact::NO_POINT;
#[doc(inline)]
pub use physics_constraints::each_kind;
#[doc(inline)]
pub use physics_constraints::island::Islands;
#[doc(inline)]
pub use physics_constraints::joint::{Clock, Layout};
#[doc(inline)]
pub use physics_constraints::lanes::{
    BLOCK, Block, Coloured, Column, Exclusive, Item, Lanes, Mask, Next, Order, Quad, Quat, Records, Shared, Slots,
    Sym3, Token, UNUSED, V3, Wide, no_states, with_next,
};
#[doc(inline)]
pub use physics_constraints::particles::{
    ChainRow, Chains, ElementBlock, ElementBlocks, ElementRow, Hosts, LinkBlock, PerRow, SolverParticles, Yielding,
    add_vectors,
};
#[doc(inline)]
pub use physics_core::in_lanes;
#[doc(inline)]
pub use physics_core::internal::Coefficients;
/// The crate of vector types that the lanes are made of, for kernels that need others than [`Wide`].
pub use physics_core::internal::lanes::fearless_simd;

pub use crate::config::MOST_SUBSTEPS;
pub use crate::rows::*;
#[cfg(doc)]
use crate::{Problem, Workers};
#[doc(inline)]
pub use crate::{each_register, sweep_registers};

/// Impacts, which any solver may have solved before a substep.
pub mod impact {
    pub use crate::impact::resolve;
}

/// What a file of kernels needs in scope: the types of the lanes, and the traits of their arithmetic.
pub mod prelude {
    #[doc(no_inline)]
    pub use physics_constraints::lanes::prelude::*;
}
