//! Choosing the width of the lanes while the program runs.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::check::Check;

/// A level of vector instructions. The results have the same bits at every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// What the build may assume: four lanes of SSE2, NEON or WebAssembly SIMD.
    Baseline,
    /// Eight lanes.
    Avx2,
    /// Sixteen lanes.
    #[default]
    Avx512,
}

/// Whether only the AVX2 lanes are compiled, which takes a third of the time: for work on the engine itself.
pub const ONE_LEVEL: bool = option_env!("PHYSICS_ONE_LEVEL").is_some();

const LEVELS: [Simd; 3] = [Simd::Baseline, Simd::Avx2, Simd::Avx512];
const NAMES: [&str; 3] = ["baseline", "avx2", "avx512"];

impl Simd {
    /// The widest level that this processor has, up to `self`.
    #[must_use]
    pub fn available(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            let best = fearless_simd::Level::new();
            if ONE_LEVEL {
                return Self::Avx2;
            } else if best.as_avx512().is_some() {
                return self;
            } else if best.as_avx2().is_some() {
                return self.min(Self::Avx2);
            }
        }
        Self::Baseline
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize])
    }
}

impl FromStr for Simd {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Check("world").choice("simd", name, &NAMES).map(|index| LEVELS[index])
    }
}

/// Runs `$body` with `$token` bound to the token of the [`Simd`] level `$level`, compiled for that level.
///
/// Everything between here and the vector operations must be `#[inline(always)]`, closures too. If it is not,
/// the results stay right and the speed collapses. Another thread must enter the lanes for itself.
#[doc(hidden)]
#[macro_export]
macro_rules! in_lanes {
    ($level:expr, $token:ident => $body:expr) => {{
        use $crate::internal::lanes::fearless_simd::{Level, Simd as _};
        #[cfg(target_arch = "x86_64")]
        macro_rules! enter {
            ($found:ident) => {
                $found.vectorize(
                    #[inline(always)]
                    || {
                        let $token = $found;
                        $body
                    },
                )
            };
        }
        let (level, best): ($crate::Simd, Level) = ($level, Level::new());
        #[cfg(target_arch = "x86_64")]
        let result = if const { $crate::internal::lanes::ONE_LEVEL } {
            let found = best.as_avx2().expect("PHYSICS_ONE_LEVEL needs a processor with AVX2");
            enter!(found)
        } else {
            match (level, best.as_avx512(), best.as_avx2(), best.as_sse2()) {
                ($crate::Simd::Avx512, Some(found), ..) => enter!(found),
                ($crate::Simd::Avx512 | $crate::Simd::Avx2, _, Some(found), _) => enter!(found),
                (.., Some(found)) => enter!(found),
                _ => unreachable!("every x86-64 processor has SSE2"),
            }
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = {
            let _ = level;
            $crate::internal::lanes::fearless_simd::dispatch!(best, $token => $body)
        };
        result
    }};
}
