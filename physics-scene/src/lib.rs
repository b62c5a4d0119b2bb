//! Typed descriptions of a physics world, and the files that hold them.
//!
//! A [`Description`] is plain data: a world, what happens to it, and for how long. Each of its types is one table of a
//! scene file, with a field for each key, and both reads and writes that table. Items refer to one another by name.
//! Nothing here simulates: `Scene::new` in physics-world makes a world of a description.
//!
//! ```
//! use physics_scene::*;
//!
//! let door = Body::new().name("door").position([0.5, 1.0, 0.0]).collider(Shape::cuboid([1.0, 2.0, 0.05]));
//! let hinge = Joint::hinge(["world", "door"], [0.0, 1.0, 0.0], [0.0, 1.0, 0.0]).limits([0.0, 1.5]).friction(2.0);
//! let scene = Description::new()
//!     .world(World::new().duration(3.0))
//!     .body(Body::fixed().collider(Collider::new(Shape::Plane).friction(0.8)))
//!     .body(door)
//!     .joint(hinge)
//!     .action(Action::new(1.0, Deed::impulse("door", [0.0, 0.0, -40.0])));
//!
//! let text = Document::new("porch", &scene).to_text(Format::Toml);
//! assert!(text.contains("limits = [0.0, 1.5]"));
//! assert_eq!(Document::parse("porch", &text, Format::Toml)?.description()?, scene);
//!
//! let mistake = Document::parse("porch", text.replace("limits", "limts"), Format::Toml)?.description().unwrap_err();
//! assert_eq!(mistake.message(), "unknown key `limts` (did you mean `limits`?)");
//! # Ok::<(), SceneError>(())
//! ```
//!
//! Every struct has `new`, which takes its required keys, and a method for each other key. `None` leaves a value to the
//! engine, and the field's documentation says what it then is. Units are SI, and angles are radians.
//!
//! A [`Model`] is a robot, as a URDF or MJCF file gives it.
//!
//! A [`Document`] is a scene as it was written, and knows the line of each value. The tables also implement serde's
//! traits, with the structure of a scene file, so they can be part of your own files in any format that describes itself.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod description;
mod document;
mod error;
mod keys;
pub mod limits;
pub mod model;
mod place;
mod text;

pub use description::*;
pub use document::Document;
pub use error::SceneError;
#[doc(no_inline)]
pub use model::Model;
#[doc(no_inline)]
pub use physics_core::{BodyKind, Combine, Point, Pose, Rotation, Softness, Vector};
#[doc(no_inline)]
pub use physics_mesh::Mesh;
pub use text::syntax::Format;

/// Plumbing that the engine's crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::error::{brief, hint};
    pub use crate::place::Place;
}
