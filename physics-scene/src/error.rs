//! Why a scene was refused, and where.

use std::fmt;

/// A mistake in a scene. It prints as `file:line: item: what is wrong`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file: String,
    line: Option<usize>,
    item: String,
    message: String,
}

pub(crate) type Result<T> = std::result::Result<T, SceneError>;

impl SceneError {
    pub(crate) fn new(file: &str, line: Option<usize>, item: String, message: impl fmt::Display) -> Self {
        Self(Box::new(Details { file: file.into(), line, item, message: message.to_string() }))
    }

    /// A mistake that belongs to no item.
    #[doc(hidden)]
    pub fn in_file(file: &str, line: Option<usize>, message: impl fmt::Display) -> Self {
        Self::new(file, line, String::new(), message)
    }

    /// The scene's path, or the name that it was given.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// Counted from 1. A value that did not come from the scene's text has none.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The table that holds the mistake, such as `body "crate", collider 2`.
    pub fn item(&self) -> Option<&str> {
        Some(self.0.item.as_str()).filter(|item| !item.is_empty())
    }

    /// What is wrong, with the key and its value.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file())?;
        self.line().map_or(Ok(()), |line| write!(f, ":{line}"))?;
        self.item().map_or(Ok(()), |item| write!(f, ": {item}"))?;
        write!(f, ": {}", self.message())
    }
}

impl std::error::Error for SceneError {}

/// The end of a message that suggests the choice nearest to a misspelt `word`, or nothing.
pub fn hint<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let near = physics_core::internal::nearest(word, choices);
    near.map(|near| format!(" (did you mean `{}`?)", brief(near))).unwrap_or_default()
}

/// As much of a value as suits a message, without control characters that a terminal would obey.
pub fn brief(value: impl fmt::Display) -> String {
    struct Clipped(String);

    impl fmt::Write for Clipped {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for letter in text.chars() {
                if self.0.len() >= 100 {
                    self.0.push('…');
                    return Err(fmt::Error);
                }
                self.0.push(if letter.is_control() { ' ' } else { letter });
            }
            Ok(())
        }
    }

    let mut clipped = Clipped(String::new());
    // The only error is the one that cuts a long value short.
    let _ = fmt::write(&mut clipped, format_args!("{value}"));
    clipped.0
}
