//! What differs from one platform to the next, in forms that do not.
//!
//! Processors agree on + − × ÷ and the square root, but not on which zero is the lesser of 0 and −0, nor on the sign
//! of a NaN. So no result may depend on either. `clippy.toml` lists the functions that would let one.

use std::cmp::Ordering;
use std::time::{Duration, Instant};

/// The operations that read a number's sign, with −0 taken as 0.
pub trait Portable: Copy {
    /// −1 below zero, and otherwise 1.
    fn sign(self) -> Self;
    /// This size, negative only if `other` is below zero.
    fn with_sign_of(self, other: Self) -> Self;
    /// A total order, with NaN last.
    fn order(&self, other: &Self) -> Ordering;
    /// The angle of the point (`x`, `y`), above −π and up to π: `atan2`.
    fn angle_of(y: Self, x: Self) -> Self;
}

macro_rules! portable {
    ($($float:ty, $atan2:path);*) => {$(
        #[allow(clippy::disallowed_methods, reason = "adding 0 turns −0 into 0")]
        impl Portable for $float {
            #[inline(always)]
            fn sign(self) -> Self {
                (1.0 as Self).with_sign_of(self)
            }

            #[inline(always)]
            fn with_sign_of(self, other: Self) -> Self {
                self.copysign(other + 0.0)
            }

            #[inline(always)]
            fn order(&self, other: &Self) -> Ordering {
                self.partial_cmp(other).unwrap_or_else(|| self.is_nan().cmp(&other.is_nan()))
            }

            #[inline]
            fn angle_of(y: Self, x: Self) -> Self {
                $atan2(y + 0.0, x + 0.0)
            }
        }
    )*};
}

portable!(f32, libm::atan2f; f64, libm::atan2);

/// Measures time for statistics. On the web, where the standard library has no clock, it reads zero.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(Option<Instant>);

impl Stopwatch {
    /// Starts from now.
    #[allow(clippy::disallowed_methods, reason = "only where there is a clock")]
    pub fn start() -> Self {
        Self(cfg!(not(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now))
    }

    /// The time since the start.
    pub fn elapsed(self) -> Duration {
        self.0.map_or(Duration::ZERO, |start| start.elapsed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_zero_nor_nan_has_a_sign() {
        for zero in [0.0f32, -0.0] {
            assert_eq!((zero.sign(), (-2.0).with_sign_of(zero)), (1.0, 2.0));
            assert_eq!(f32::angle_of(zero, -1.0), std::f32::consts::PI);
            assert_eq!(f32::angle_of(0.0, zero), 0.0);
            assert_eq!(zero.order(&-zero), Ordering::Equal);
        }
        for nan in [f64::NAN, -f64::NAN] {
            assert_eq!([nan.order(&f64::INFINITY), nan.order(&-nan)], [Ordering::Greater, Ordering::Equal]);
        }
        assert_eq!(((-1e-30f32).sign(), 2.0.with_sign_of(-3.0f64)), (-1.0, -2.0));
    }
}
