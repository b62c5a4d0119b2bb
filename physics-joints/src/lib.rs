//! Joints, limits and motors, each written once as rows of a Jacobian. No solver knows a joint by name.
//!
//! A joint is described by its kind, tied to its bodies with `between`, and added to a world or a [`JointSet`].
//! Angles and offsets are the second body's against the first's, and `None` stands for the world.
//!
//! ```
//! use physics_core::{Body, BodySet};
//! use physics_joints::{Hinge, JointSet, Motor};
//!
//! let (mut bodies, mut joints) = (BodySet::new(), JointSet::new());
//! let door = bodies.insert(Body::dynamic().at([0.5, 1.0, 0.0]).mass(20.0).inertia([7.0, 2.0, 8.0]))?;
//! let hinge = Hinge::new([0.0, 1.0, 0.0], [0.0, 1.0, 0.0]).limits(0.0..=1.5);
//! let hinge = joints.insert(hinge.between(None, door).break_force(5000.0), &mut bodies)?;
//!
//! joints.get_mut(hinge, &mut bodies)?.edit(|hinge: Hinge| hinge.motor(Motor::speed(1.0, 30.0)))?;
//! assert!(joints.get(hinge, &bodies)?.position().abs() < 1e-6);
//! # Ok::<(), physics_core::Error>(())
//! ```

mod axis;
mod builder;
mod custom;
mod frames;
mod kernel;
mod kinds;
mod readout;
mod recipe;
mod set;

pub use axis::{Axis, Motor};
pub use builder::JointBuilder;
pub use custom::Joint;
pub use kinds::{
    Ball, Distance, Fixed, Gear, Grab, Hinge, PoseMotor, Pulley, RackAndPinion, SixAxis, Slider, Universal, Wheel,
};
pub use physics_core::{BodyState, RowMut, Rows};
pub use set::{JointMut, JointRef, JointSet};
