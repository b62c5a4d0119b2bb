//! One beam of a structure.

use physics_core::keep::Keep;

/// A beam between two nodes. What it does not set, it takes from its [`SoftBody`](crate::SoftBody).
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
#[must_use]
pub struct Beam {
    /// The indices of its nodes.
    pub ends: [u32; 2],
    /// At rest, in m. The default is the distance between its nodes in the rest shape.
    pub length: Option<f32>,
    /// In N/m.
    pub stiffness: Option<f32>,
    /// The force in N at which it takes a new length.
    pub yield_force: Option<f32>,
    /// The force in N at which it breaks.
    pub break_force: Option<f32>,
}

macro_rules! setters {
    ($($field:ident)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        pub fn $field(self, value: f32) -> Self {
            Self { $field: Some(value), ..self }
        }
    )*};
}

impl Beam {
    /// A beam between the nodes with these indices.
    pub fn new(from: u32, to: u32) -> Self {
        Self { ends: [from, to], length: None, stiffness: None, yield_force: None, break_force: None }
    }

    setters!(length stiffness yield_force break_force);
}

impl From<[u32; 2]> for Beam {
    fn from([from, to]: [u32; 2]) -> Self {
        Self::new(from, to)
    }
}
