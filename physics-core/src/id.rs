//! Generational ids. One that outlives its item is refused, and never names a later item.

use std::fmt;

use crate::keep::{Fault, Keep, Reader, Writer};

/// What an [`Arena`](crate::internal::Arena) needs of its ids.
pub trait Id: Copy + fmt::Display {
    /// Joins a place in the arena and the number of times that the place was freed.
    fn from_parts(index: u32, generation: u32) -> Self;
    /// The place in the arena.
    fn index(self) -> u32;
    /// How often the place had been freed when the id was given out.
    fn generation(self) -> u32;
}

macro_rules! ids {
    ($($name:ident $noun:literal),*) => {$(
        #[doc = concat!("Names a ", $noun, " for as long as it exists. Converts to and from `u64`.")]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            index: u32,
            generation: u32,
        }

        impl Id for $name {
            #[inline]
            fn from_parts(index: u32, generation: u32) -> Self {
                Self { index, generation }
            }

            #[inline]
            fn index(self) -> u32 {
                self.index
            }

            #[inline]
            fn generation(self) -> u32 {
                self.generation
            }
        }

        impl Keep for $name {
            fn write(&self, writer: &mut Writer) {
                writer.number((*self).into());
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
                reader.number().map(Self::from)
            }
        }

        impl From<$name> for u64 {
            fn from(id: $name) -> u64 {
                u64::from(id.generation) << 32 | u64::from(id.index)
            }
        }

        impl From<u64> for $name {
            fn from(bits: u64) -> Self {
                Self { index: bits as u32, generation: (bits >> 32) as u32 }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.generation {
                    0 => write!(f, "{} {}", $noun, self.index),
                    generation => write!(f, "{} {}v{generation}", $noun, self.index),
                }
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

ids!(BodyId "body", ColliderId "collider", JointId "joint", FieldId "force field", SoftBodyId "soft body");

// What the world builds on bodies and queries.
ids!(CharacterId "character", VehicleId "vehicle", WaterId "water", RobotId "robot");
