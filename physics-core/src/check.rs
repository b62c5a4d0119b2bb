//! Checks on input, each of which returns the value that it has accepted.

use std::fmt::{Debug, Display};

use crate::{Error, Point, Result, Rotation, Vector};

/// Metres from the origin, beyond which an `f64` position no longer resolves a tenth of a millimetre.
pub const FARTHEST: f64 = 1e12;
/// The largest magnitude of any `f32` input, so that its square is still finite.
pub const LARGEST: f32 = 1e18;

/// Checks the values of one item, and names it in every error.
#[derive(Clone, Copy)]
pub struct Check<I>(pub I);

impl<I: Display> Check<I> {
    /// Accepts `value` if `holds`.
    #[inline]
    pub fn that<T: Debug>(&self, holds: bool, key: &str, value: T, expected: &str) -> Result<T> {
        if holds { Ok(value) } else { Err(Error::invalid(&self.0, key, value, expected)) }
    }

    /// Any finite number.
    pub fn finite(&self, key: &str, value: f32) -> Result<f32> {
        self.that(value.abs() <= LARGEST, key, value, "a finite number, at most 1e18 in size")
    }

    /// A finite number above zero.
    pub fn positive(&self, key: &str, value: f32) -> Result<f32> {
        self.that(value > 0.0 && value <= LARGEST, key, value, "a finite number above zero")
    }

    /// A finite number that is zero or more.
    pub fn not_negative(&self, key: &str, value: f32) -> Result<f32> {
        self.that((0.0..=LARGEST).contains(&value), key, value, "a finite number, zero or more")
    }

    /// A number from zero to one.
    pub fn fraction(&self, key: &str, value: f32) -> Result<f32> {
        self.that((0.0..=1.0).contains(&value), key, value, "from 0 to 1")
    }

    /// A finite vector.
    pub fn vector(&self, key: &str, value: Vector) -> Result<Vector> {
        let holds = value.iter().all(|x| x.abs() <= LARGEST);
        self.that(holds, key, <[f32; 3]>::from(value), "three finite numbers").map(Vector::from)
    }

    /// A finite vector with no negative part.
    pub fn factors(&self, key: &str, value: Vector) -> Result<Vector> {
        let holds = value.iter().all(|x| (0.0..=LARGEST).contains(x));
        self.that(holds, key, <[f32; 3]>::from(value), "three finite numbers, each zero or more").map(Vector::from)
    }

    /// A vector that has a direction, which is returned with unit length.
    pub fn direction(&self, key: &str, value: Vector) -> Result<Vector> {
        let length = self.vector(key, value)?.cast::<f64>().norm();
        self.that(length > 0.0, key, <[f32; 3]>::from(value), "a direction, not zero")?;
        Ok((value.cast::<f64>() / length).cast())
    }

    /// A point within [`FARTHEST`] of the origin along each axis.
    pub fn point(&self, key: &str, value: Point) -> Result<Point> {
        let holds = value.iter().all(|x| x.abs() <= FARTHEST);
        self.that(holds, key, <[f64; 3]>::from(value), "three finite numbers, at most 1e12 in size").map(Point::from)
    }

    /// A quaternion of unit length.
    pub fn rotation(&self, key: &str, value: Rotation) -> Result<Rotation> {
        let holds = (value.coords.norm_squared() - 1.0).abs() < 1e-3;
        self.that(holds, key, <[f32; 4]>::from(value.coords), "a finite quaternion of unit length").map(|_| value)
    }

    /// The place of `word` among `choices`, ignoring capitals. The error suggests the nearest choice.
    pub fn choice(&self, key: &str, word: &str, choices: &[&str]) -> Result<usize> {
        choices.iter().position(|choice| choice.eq_ignore_ascii_case(word)).ok_or_else(|| {
            let hint = nearest(word, choices.iter().copied()).map(|near| format!(" (did you mean `{near}`?)"));
            Error::invalid(&self.0, key, word, format!("one of {}{}", choices.join(", "), hint.unwrap_or_default()))
        })
    }
}

/// The choice that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(100).collect::<String>().to_lowercase();
    let scored = choices.into_iter().map(|choice| (strsim::osa_distance(&word, &choice.to_lowercase()), choice));
    let (distance, choice) = scored.min_by_key(|&(distance, _)| distance)?;
    (distance <= choice.len().max(word.len()).div_ceil(2)).then_some(choice)
}
