//! Text as editors and exporters save it.

use std::borrow::Cow;

use physics_core::Vector;
use physics_core::internal::LARGEST;

/// UTF-8, or what a byte-order mark says. Other encodings differ only in names and comments, whose bytes are replaced.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines with their numbers, whichever way they end.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// Byte-order marks, the end marks of old editors and the zero after a C string count as space.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\u{1a}'))
        .map(|word| word.trim_matches('\0'))
        .filter(|word| !word.is_empty())
}

/// A word as an error shows it.
pub(super) fn quoted(word: &str) -> String {
    let start: String = word.chars().take(40).collect();
    format!("`{}{}`", start.escape_debug(), if start.len() < word.len() { "…" } else { "" })
}

/// Takes three coordinates.
pub(super) fn vertex<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<Vector, String> {
    let mut next = |count: usize| {
        coordinate(words.next().ok_or_else(|| format!("a vertex needs 3 numbers, but this has {count}"))?)
    };
    Ok(Vector::new(next(0)?, next(1)?, next(2)?))
}

pub(super) fn coordinate(word: &str) -> Result<f32, String> {
    // Neither format groups digits or lists with commas, so a comma between digits can only be a decimal one.
    let is_decimal_comma =
        || word.split_once(',').is_some_and(|(_, after)| after.starts_with(|it: char| it.is_ascii_digit()));
    let respelt =
        || if is_decimal_comma() { word.replace(',', ".") } else { word.into() }.replace('−', "-").parse::<f32>();
    match word.parse::<f32>().or_else(|_| respelt()) {
        Ok(number) if number.abs() <= LARGEST => Ok(number),
        Ok(_) => Err(format!("{} must be a finite number, at most 1e18 in size", quoted(word))),
        Err(_) => Err(format!("{} is not a number", quoted(word))),
    }
}
