//! Arithmetic on several constraints at once, with the same bits at every width.
//!
//! Kernels use only + − × ÷, square root, compare and select. Fused multiply-add and reciprocal estimates differ
//! between levels or processors, and are left out. So do most processors' own `min` and `max`, but those of x86 are
//! exactly a compare and a select.

/// Makes `$body` a function of its own for the level of `$token`, which the compiler inlines because it is small.
///
/// What is `#[inline(always)]` is pasted first and simplified afterwards, once for each use. This is simplified once for all,
/// which shortens the build. Anything longer than a product of quaternions would stay a call, and be slow.
macro_rules! compiled_once {
    ($token:expr, $body:expr) => {
        $token.vectorize(
            #[inline(always)]
            move || $body,
        )
    };
}

mod ahead;
mod algebra;
mod level;
mod transpose;

pub use ahead::{AHEAD, Next, prefetch, with_next};
pub use algebra::{Quat, Sym3, V3, sin_cos};
use fearless_simd::prelude::*;
pub use fearless_simd::{self, Simd as Token};
pub use level::{ONE_LEVEL, Simd};
pub use transpose::{Quad, quad_of, transpose};

/// Constraints are stored sixteen wide on every machine, and run as one, two or four registers.
pub const BLOCK: usize = 16;

/// One number in each lane of a register.
pub type Wide<S> = <S as Token>::f32s;
/// One truth value in each lane of a register.
pub type Mask<S> = <S as Token>::mask32s;

/// One number for each item of a block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Column(pub [f32; BLOCK]);

impl Column {
    /// Multiplies every number.
    #[inline(always)]
    pub fn scale(&mut self, factor: f32) {
        self.0.iter_mut().for_each(|value| *value *= factor);
    }
}

/// One register's share of a block. Its loads and stores need no level, and are only `#[inline]` for a shorter build.
#[derive(Clone, Copy)]
pub struct Lanes<S: Token> {
    /// Proof that the processor has the level.
    pub token: S,
    first: usize,
}

impl<S: Token> Lanes<S> {
    /// How many lanes a register has.
    pub const WIDTH: usize = Wide::<S>::LEN;

    /// The first share of a block.
    #[inline(always)]
    pub fn first_of(token: S) -> Self {
        Self { token, first: 0 }
    }

    /// The shares that cover the first `len` items of a block.
    #[inline(always)]
    pub fn covering(token: S, len: usize) -> impl Iterator<Item = Self> {
        (0..len.min(BLOCK).div_ceil(Self::WIDTH)).map(move |share| Self { token, first: share * Self::WIDTH })
    }

    /// The place in the block of this share's first lane.
    #[inline(always)]
    pub fn first(self) -> usize {
        // The mask changes nothing, but shows the compiler that no access leaves the block.
        self.first & (BLOCK - Self::WIDTH)
    }

    /// The place in the block after this share's last lane.
    #[inline(always)]
    pub fn end(self) -> usize {
        self.first() + Self::WIDTH
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(self, value: f32) -> Wide<S> {
        Wide::<S>::splat(self.token, value)
    }

    /// The zero vector in every lane.
    #[inline(always)]
    pub fn zeros(self) -> V3<S> {
        V3([self.splat(0.0); 3])
    }

    /// This share of a column.
    #[inline]
    pub fn load(self, column: &Column) -> Wide<S> {
        Wide::<S>::from_slice(self.token, &column.0[self.first()..][..Self::WIDTH])
    }

    /// Writes this share of a column.
    #[inline]
    pub fn store(self, column: &mut Column, value: Wide<S>) {
        value.store_slice(&mut column.0[self.first()..][..Self::WIDTH]);
    }

    /// This share of several columns.
    #[inline]
    pub fn load_all<const N: usize>(self, columns: &[Column; N]) -> [Wide<S>; N] {
        let mut values = [self.splat(0.0); N];
        for index in 0..N {
            values[index] = self.load(&columns[index]);
        }
        values
    }

    /// Writes this share of several columns.
    #[inline]
    pub fn store_all<const N: usize>(self, columns: &mut [Column; N], values: [Wide<S>; N]) {
        for index in 0..N {
            self.store(&mut columns[index], values[index]);
        }
    }

    /// Writes the first three of four registers to `vector`, and the last to `number`.
    #[inline]
    pub fn store_split(self, vector: &mut [Column; 3], number: &mut Column, [x, y, z, last]: [Wide<S>; 4]) {
        self.store_all(vector, [x, y, z]);
        self.store(number, last);
    }

    /// This share of three columns, as a vector.
    #[inline]
    pub fn v3(self, columns: &[Column; 3]) -> V3<S> {
        V3(self.load_all(columns))
    }

    /// This share of six columns, as a symmetric matrix.
    #[inline]
    pub fn sym3(self, columns: &[Column; 6]) -> Sym3<S> {
        Sym3(self.load_all(columns))
    }

    /// The larger in each lane, or `b` if either is not a number.
    #[inline(always)]
    pub fn max(self, a: Wide<S>, b: Wide<S>) -> Wide<S> {
        if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
    }

    /// The smaller in each lane, or `b` if either is not a number.
    #[inline(always)]
    pub fn min(self, a: Wide<S>, b: Wide<S>) -> Wide<S> {
        if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
    }

    /// `value`, held between `low` and `high`.
    #[inline(always)]
    pub fn clamp(self, value: Wide<S>, low: Wide<S>, high: Wide<S>) -> Wide<S> {
        compiled_once!(self.token, self.min(self.max(value, low), high))
    }

    /// `value` where `mask` holds, and zero elsewhere.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>, value: Wide<S>) -> Wide<S> {
        mask.select(value, self.splat(0.0))
    }

    /// `1 / value`, or zero where `value` is not above zero: a row that nothing can move gets no mass.
    #[inline(always)]
    pub fn inverse(self, value: Wide<S>) -> Wide<S> {
        compiled_once!(self.token, self.only(value.simd_gt(self.splat(1e-30)), self.splat(1.0) / value))
    }
}

/// What a file of kernels needs in scope.
pub mod prelude {
    pub use fearless_simd::{Select as _, SimdBase as _, SimdFloat as _, SimdMask as _};

    pub use super::{BLOCK, Column, Lanes, Mask, Quad, Quat, Sym3, Token, V3, Wide};
    pub use crate::in_lanes;
}
