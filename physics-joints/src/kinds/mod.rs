//! The kinds of joint. Each is plain data that turns into a [`Recipe`].

mod ball;
mod cardan;
mod distance;
mod grab;
mod simple;
mod six_axis;
mod transmission;

use std::any::Any;

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::{BodyId, Pose, Result};

pub use ball::{Ball, PoseMotor};
pub use cardan::{Universal, Wheel};
pub use distance::Distance;
pub use grab::Grab;
pub use simple::{Fixed, Hinge, Slider};
pub use six_axis::SixAxis;
pub use transmission::{Gear, Pulley, RackAndPinion};

use crate::JointBuilder;
use crate::builder::Definition;
use crate::frames::{Frames, in_world};
use crate::kernel::Coordinate;
use crate::recipe::Recipe;

/// What each built-in kind says of itself.
trait Describe {
    /// What it reports as its position.
    const MAIN: Coordinate;

    /// Checks the values, and fills in those that are taken from where the frames are in the world.
    fn settle(&mut self, check: Check<&str>, frames: [Pose; 2]) -> Result<()>;

    /// `frames` are on the bodies, and may be changed.
    fn recipe(&self, frames: &mut [Pose; 2]) -> Recipe;
}

macro_rules! kinds {
    ($($kind:ident $name:literal),*) => {
        /// Any built-in joint.
        #[derive(Debug, PartialEq, Keep)]
        pub enum Kind {
            $($kind(Box<$kind>),)*
        }

        impl Clone for Kind {
            fn clone(&self) -> Self {
                match self { $(Self::$kind(joint) => Self::$kind(joint.clone()),)* }
            }

            fn clone_from(&mut self, source: &Self) {
                match (self, source) {
                    $((Self::$kind(joint), Self::$kind(source)) => joint.clone_from(source),)*
                    (joint, source) => *joint = source.clone(),
                }
            }
        }

        impl Kind {
            /// As in scene files.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$kind(_) => $name,)* }
            }

            pub fn main(&self) -> Coordinate {
                match self { $(Self::$kind(_) => $kind::MAIN,)* }
            }

            pub fn as_any(&self) -> &dyn Any {
                match self { $(Self::$kind(joint) => &**joint,)* }
            }

            pub fn as_any_mut(&mut self) -> &mut dyn Any {
                match self { $(Self::$kind(joint) => &mut **joint,)* }
            }

            /// What acts along each coordinate. Its constants are right only where they do not depend on the frames.
            pub fn outline(&self) -> Recipe {
                match self { $(Self::$kind(joint) => joint.recipe(&mut Default::default()),)* }
            }

            /// Checks the joint and ties it to bodies at these poses. Returns its frames on them, and its recipe.
            pub fn resolve(&mut self, bodies: [Pose; 2]) -> Result<([Pose; 2], Recipe)> {
                match self {
                    $(Self::$kind(joint) => {
                        let mut frames = joint.frames.localize(Check($name), bodies)?;
                        joint.settle(Check($name), [0, 1].map(|side| in_world(frames[side], bodies[side])))?;
                        let recipe = joint.recipe(&mut frames);
                        Ok((frames, recipe))
                    })*
                }
            }
        }

        $(impl $kind {
            /// Ties the joint to its bodies. `None` stands for the world.
            pub fn between(self, first: impl Into<Option<BodyId>>, second: impl Into<Option<BodyId>>) -> JointBuilder {
                JointBuilder::new(Definition::BuiltIn(Kind::$kind(Box::new(self))), [first.into(), second.into()])
            }

            /// Moves the joint to a frame on each body, given from the body's origin and in its axes.
            pub fn frames(self, first: Pose, second: Pose) -> Self {
                let mut joint = self;
                joint.frames = Frames::Local([first, second]);
                joint
            }
        })*
    };
}

impl Kind {
    /// One of the axes of a hinge, a slider or a gimbal, by its slot: the three offsets, and then the three angles.
    pub fn axis_mut(&mut self, slot: usize) -> Option<&mut crate::Axis> {
        match (self, slot) {
            (Self::Hinge(hinge), 3) => Some(&mut hinge.angle),
            (Self::Slider(slider), 0) => Some(&mut slider.offset),
            (Self::SixAxis(six), _) => six.offsets.iter_mut().chain(&mut six.angles).nth(slot).filter(|_| six.gimbal),
            _ => None,
        }
    }
}

kinds!(
    Ball "ball", Hinge "hinge", Slider "slider", Fixed "fixed", Distance "distance", Universal "universal",
    Wheel "wheel", Gear "gear", RackAndPinion "rack", Pulley "pulley", SixAxis "six_axis", Grab "grab"
);
