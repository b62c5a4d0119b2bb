//! Batches of robots, solved in joint space with one robot to a SIMD lane.
//!
//! A [`World`](physics_world::World) gives each link six freedoms and holds them together with joints. Here a model's
//! joints are its only freedoms (reduced coordinates), so they cannot come apart, and the copies of a model take the
//! same steps side by side. A world of a [`Batch`] holds what its model holds, and nothing else.
//!
//! ```
//! use physics_articulation::{Batch, BatchConfig};
//! use physics_world::{List, Model, RobotView};
//!
//! let text = r#"
//!     <mujoco>
//!       <worldbody>
//!         <body name="arm">
//!           <joint name="shoulder" axis="0 1 0"/>
//!           <geom type="capsule" fromto="0 0 0 0.5 0 0" size="0.02"/>
//!         </body>
//!       </worldbody>
//!       <actuator><position joint="shoulder" kp="400" kv="10"/></actuator>
//!     </mujoco>"#;
//! let mut batch = Batch::new(Model::parse("arm", text)?, 100, BatchConfig::default())?;
//! for world in 0..100 {
//!     batch.set(world, List::Controls, &[world as f64 / 100.0])?;
//! }
//! batch.step(500);
//! assert!((batch.world(70)?.positions()[0] - 0.7).abs() < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The method
//!
//! A step of length `h` is Moreau's midpoint rule, with the velocity-product forces taken by the trapezoid rule:
//!
//! ```text
//! q½ = q + h/2 · v
//! M(q½) (v⁺ − v) = h · (τ + (b(q½, v) + b(q½, v⁺)) / 2) + Jᵀ λ
//! q⁺ = q½ + h/2 · v⁺
//! ```
//!
//! `q` and `v` are the joints' positions and velocities, `M` the mass matrix, `τ` the forces in the joints, `b` those of
//! gravity, drag and the links' own motion, `J` the constraints' Jacobian and `λ` their impulses. It is of the second
//! order while nothing strikes.
//!
//! 1. The articulated-body recursion (Featherstone) factors `M = Lᵀ D L`. Armatures, springs, dampers and servos with
//!    no cap join its pivots, which makes them implicit.
//! 2. Contacts, limits, dry friction, capped servos, tendons and equalities are rows. Each is *whitened* to
//!    `g = D^-½ L⁻ᵀ Jᵀ`, which is as sparse as the path to the root, and in which the mass matrix is the identity.
//! 3. Projected Gauss-Seidel solves the rows from the last step's forces, sped up by nonsmooth conjugate gradients.
//!    Contacts and limits are speculative: they let a gap close, and no more. A contact is taken from where its shapes
//!    would meet, and an equality holds at the next midpoint, to the second order. A line search then scales the
//!    impulses so that they do no work, which sweeps alone are too slow to ensure in a wedge.
//! 4. That is done three times, each with `b` at the latest `v⁺` and with the rows that this `v⁺` brings into play.
//! 5. What overlap is left is taken out of the positions alone, so that it adds no speed.
//!
//! The momentum of a floating robot is handed from step to step, so that its errors do not add up.
//!
//! A world cuts its step into pieces while a joint turns fast, `b` converges slowly, a load would make light links
//! flutter, or a blow glances. If a piece proves too long, the world goes back and takes the step in more.
//!
//! A row exists while any lane needs it, and is masked in the others, as is a lane that has converged. So a world's bits
//! owe nothing to its neighbours, its lane, the width of the lanes or the threads.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod batch;
mod config;
mod pack;
mod plan;
mod proximity;
mod state;
mod sweep;
mod view;

pub use batch::Batch;
pub use config::BatchConfig;
pub use view::WorldRef;
