//! Joints, limits and motors, each written once as rows of a Jacobian. No solver knows a joint by name.
//!
//! A joint is described by its kind, tied to its bodies with `between`, and added to a world or a [`JointSet`].
//! Angles and offsets are the second body's against the first's, and `None` stands for the world. This door needs no
//! world, only a solver:
//!
//! ```
//! use physics_joints::{Body, BodySet, Hinge, JointSet, Motor};
//! use physics_solvers::{Dynamics, SolverConfig};
//!
//! let (mut bodies, mut joints) = (BodySet::new(), JointSet::new());
//! let door = bodies.insert(Body::dynamic().at([0.5, 1.0, 0.0]).mass(20.0).inertia([7.0, 2.0, 8.0]))?;
//! let hinge = Hinge::new([0.0, 1.0, 0.0], [0.0, 1.0, 0.0]).limits(0.0..=1.5);
//! let hinge = joints.insert(hinge.between(None, door).break_force(5000.0), &mut bodies)?;
//! joints.get_mut(hinge, &mut bodies)?.modify(|hinge: Hinge| hinge.motor(Motor::speed(1.0, 30.0)))?;
//!
//! let mut dynamics = Dynamics::new(SolverConfig::default())?;
//! for _ in 0..120 {
//!     dynamics.step(1.0 / 60.0, &mut bodies, &mut [&mut joints])?;
//! }
//! let hinge = joints.get(hinge, &bodies)?;
//! assert!((hinge.position() - 1.5).abs() < 1e-3, "the door is open as far as its limit");
//! assert!((hinge.force().y - 20.0 * 9.81).abs() < 0.1, "and the hinge carries its weight");
//! # Ok::<(), physics_joints::Error>(())
//! ```
//!
//! # Which joint
//!
//! | For | Use |
//! |---|---|
//! | a door, a piston, a weld | [`Hinge`], [`Slider`], [`Fixed`] |
//! | a shoulder or a chain | [`Ball`] |
//! | a rod, a rope, a spring or a winch | [`Distance`] |
//! | a drive shaft, a car's wheel | [`Universal`], [`Wheel`] |
//! | one motion that drives another | [`Gear`], [`RackAndPinion`], [`Pulley`] |
//! | dragging a body | [`Grab`] |
//! | any other mix of offsets and angles | [`SixAxis`] |
//! | anything else, over any number of bodies | your own [`Joint`] |
//!
//! Each way in which a joint can move is an [`Axis`], which may have limits, a [`Motor`] and friction.
//! [`JointBuilder`] has what all kinds share: softness, breaking, and whether the bodies collide.
//!
//! # Rows
//!
//! A *row* is one condition on the poses: an error `C` that is to be zero, such as how far a slider is off its rail.
//! Its *Jacobian* `J` says how the error changes as the bodies move, `Ċ = J v`, and a force `λ` on the row pushes the
//! bodies by `Jᵀ λ`. A hinge is five rows. A limit is a row whose force has only one sign, a motor is one that asks
//! for a speed and whose force is capped, and a spring is one that yields to its force.
//!
//! That is all that a solver sees, which is why every joint runs under every solver.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod axis;
mod builder;
mod carried;
mod custom;
mod frames;
mod kernel;
mod kinds;
mod readout;
mod recipe;
mod set;
mod support;

pub use axis::{Axis, Motor};
pub use builder::JointBuilder;
pub use carried::Carried;
pub use custom::{Joint, register_joint};
pub use kinds::{
    Ball, Distance, Fixed, Gear, Grab, Hinge, PoseMotor, Pulley, RackAndPinion, SixAxis, Slider, Universal, Wheel,
};
pub use physics_constraints::{BodyState, RowMut, Rows};
#[doc(no_inline)]
pub use physics_core::{Body, BodyId, BodySet, Error, JointId, Point, Pose, Result, Rotation, Softness, Vector};
pub use set::{JointMut, JointRef, JointSet};

/// What the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::recipe::least_damping;
    pub use crate::support::{Support, SupportOutcome, SupportRow};
}
