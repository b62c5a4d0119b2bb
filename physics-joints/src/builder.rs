//! A joint and its bodies, ready to be added.

use physics_core::internal::Check;
use physics_core::keep::{Fault, Keep, Reader, Writer};
use physics_core::{BodyId, Result, Softness};
use smallvec::SmallVec;

use crate::custom::Custom;
use crate::kinds::Kind;

/// A joint that is tied to its bodies, and the settings that every kind has. Its values are checked when it is added.
#[derive(Clone, Debug)]
#[must_use]
pub struct JointBuilder {
    pub(crate) definition: Definition,
    pub(crate) bodies: SmallVec<[Option<BodyId>; 2]>,
    pub(crate) settings: Settings,
    pub(crate) state: Vec<f64>,
}

#[derive(Debug)]
pub enum Definition {
    BuiltIn(Kind),
    Custom(Custom),
}

#[derive(Clone, Copy, Debug, PartialEq, Keep)]
pub struct Settings {
    pub softness: Option<Softness>,
    /// In N and in N m.
    pub strength: [f32; 2],
    pub collide: bool,
    pub enabled: bool,
    pub iterations: u32,
    pub user_data: u64,
}

impl Clone for Definition {
    fn clone(&self) -> Self {
        match self {
            Self::BuiltIn(kind) => Self::BuiltIn(kind.clone()),
            Self::Custom(joint) => Self::Custom(joint.clone()),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (Self::BuiltIn(kind), Self::BuiltIn(source)) => kind.clone_from(source),
            (definition, source) => *definition = source.clone(),
        }
    }
}

impl Keep for Definition {
    fn write(&self, writer: &mut Writer) {
        match self {
            Self::BuiltIn(kind) => {
                writer.variant(0, "BuiltIn");
                kind.write(writer);
            }
            Self::Custom(joint) => {
                writer.variant(1, "Custom");
                writer.foreign::<Custom>("joint", joint.as_any());
            }
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        match reader.variant(&["BuiltIn", "Custom"])? {
            0 => Kind::read(reader).map(Self::BuiltIn),
            _ => reader.foreign("joint").map(Self::Custom),
        }
    }
}

impl Definition {
    pub fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn(kind) => kind.name(),
            Self::Custom(_) => "custom",
        }
    }
}

impl Settings {
    pub fn validate(&self, item: &str) -> Result<()> {
        let check = Check(item);
        self.softness.map_or(Ok(()), |softness| softness.validate(item))?;
        check.that(self.strength[0] >= 0.0, "break_force", self.strength[0], "zero or more")?;
        check.that(self.strength[1] >= 0.0, "break_torque", self.strength[1], "zero or more")?;
        check.that(self.iterations <= u8::MAX.into(), "iterations", self.iterations, "at most 255").map(drop)
    }

    pub fn can_break(&self) -> bool {
        self.strength != [f32::INFINITY; 2]
    }
}

impl JointBuilder {
    pub(crate) fn new(definition: Definition, bodies: impl IntoIterator<Item = Option<BodyId>>) -> Self {
        let strength = [f32::INFINITY; 2];
        let settings =
            Settings { softness: None, strength, collide: false, enabled: true, iterations: 0, user_data: 0 };
        Self { definition, bodies: bodies.into_iter().collect(), settings, state: Vec::new() }
    }

    /// Makes all that the joint holds yield. In a joint that has only limits, such as a rope, they yield.
    pub fn softness(mut self, softness: impl Into<Option<Softness>>) -> Self {
        self.settings.softness = softness.into();
        self
    }

    /// Makes it break at the end of the first step whose mean force exceeds this, in N.
    pub fn break_force(mut self, force: f32) -> Self {
        self.settings.strength[0] = force;
        self
    }

    /// It breaks when its torque passes this many N m.
    pub fn break_torque(mut self, torque: f32) -> Self {
        self.settings.strength[1] = torque;
        self
    }

    /// Lets its bodies collide with each other, which they otherwise do only once it is broken or disabled.
    pub fn collide(mut self, collide: bool) -> Self {
        self.settings.collide = collide;
        self
    }

    /// With `false`, it does nothing until it is enabled.
    pub fn enabled(mut self, enabled: bool) -> Self {
        self.settings.enabled = enabled;
        self
    }

    /// Gives it this many sweeps in each of the solver's passes, up to 255. With 0, the solver decides.
    pub fn iterations(mut self, iterations: u32) -> Self {
        self.settings.iterations = iterations;
        self
    }

    /// Stores a number of your own.
    pub fn user_data(mut self, data: u64) -> Self {
        self.settings.user_data = data;
        self
    }
}
