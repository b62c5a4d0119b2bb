//! The error that every crate of the engine returns.

use std::fmt::{Debug, Display};

/// The result of a call that can refuse its input. A refused call changes nothing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is out of its range, or makes no sense with the others.
    #[error("{item}: {key} is {value}, but must be {expected}")]
    #[non_exhaustive]
    Invalid {
        /// What the value belongs to, such as `sphere` or `body 3`.
        item: String,
        /// The value's name, spelt as in scene files.
        key: String,
        /// The value as it was given.
        value: String,
        /// What would have been accepted.
        expected: String,
    },
    /// The id names something that was removed, or that belongs to another world.
    #[error("{item} does not exist: it was removed, or belongs to another world")]
    #[non_exhaustive]
    Stale {
        /// The id, such as `body 3`.
        item: String,
    },
    /// A solver cannot simulate what it was given.
    #[error("the {solver} solver cannot do this: {reason}")]
    #[non_exhaustive]
    Refused {
        /// The solver's name.
        solver: String,
        /// What it cannot do, and what would help.
        reason: String,
    },
    /// A snapshot cannot be written or read.
    #[error("{file}: {reason}")]
    #[non_exhaustive]
    Snapshot {
        /// The file's path, or else `snapshot`.
        file: String,
        /// What is wrong.
        reason: String,
    },
    /// A panic cut a step short and left the world half changed. It must be restored from a snapshot, or dropped.
    #[error("a panic cut an earlier step short: restore the world from a snapshot, or make a new one")]
    Interrupted,
}

impl Error {
    /// An [`Error::Invalid`].
    #[cold]
    pub fn invalid(item: impl Display, key: impl Display, value: impl Debug, expected: impl Display) -> Self {
        Self::invalid_of(&item, &key, &value, &expected)
    }

    /// It is compiled once, whatever the types.
    fn invalid_of(item: &dyn Display, key: &dyn Display, value: &dyn Debug, expected: &dyn Display) -> Self {
        let (item, key, expected) = (item.to_string(), key.to_string(), expected.to_string());
        Self::Invalid { item, key, value: format!("{value:?}"), expected }
    }

    /// An [`Error::Snapshot`].
    #[cold]
    pub fn snapshot(reason: impl Display) -> Self {
        Self::Snapshot { file: "snapshot".into(), reason: reason.to_string() }
    }

    /// An [`Error::Stale`].
    #[cold]
    #[doc(hidden)]
    pub fn stale(item: impl Display) -> Self {
        Self::Stale { item: item.to_string() }
    }

    /// An [`Error::Refused`].
    #[cold]
    pub fn refused(solver: impl Display, reason: impl Display) -> Self {
        Self::Refused { solver: solver.to_string(), reason: reason.to_string() }
    }
}
