//! Why a command did not finish.

use std::fmt::Display;
use std::path::Path;

use physics_world::scene::SceneError;

/// The result of anything that this crate does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run, a comparison or a search could not be done. A solver that fails in a comparison is not an error,
/// but one of its results.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene has a mistake.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// An option or a file that was given cannot be used.
    #[error("{0}")]
    Input(String),
    /// The input was sound, and the work failed.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    /// For `map_err`, where a file cannot be read or written.
    pub(crate) fn in_file<E: Display>(path: &Path) -> impl Fn(E) -> Self {
        move |error| Self::Input(format!("{}: {error}", path.display()))
    }

    /// The program's exit status: 2 for bad input, and 1 for a failure.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Scene(_) | Self::Input(_) => 2,
            Self::Failed(_) => 1,
        }
    }
}
