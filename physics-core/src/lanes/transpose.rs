//! Moving records into and out of lanes, with plain loads and shuffles. Gather instructions are slower.

#![allow(unsafe_code)]

use super::prelude::*;

/// Four numbers that are loaded together. Records that the lanes read are made of these.
pub type Quad = [f32; 4];

impl<S: Token> Lanes<S> {
    /// Four registers, whose lanes hold the quads that `quad` gives for their places in the block.
    #[inline(always)]
    pub fn gather(self, quad: impl Fn(usize) -> Quad) -> [Wide<S>; 4] {
        let mut rows = [self.splat(0.0); 4];
        for (index, row) in rows.iter_mut().enumerate() {
            let mut packed = [0.0; BLOCK];
            for group in 0..Self::WIDTH / 4 {
                packed.as_chunks_mut().0[group] = quad(self.first() + 4 * group + index);
            }
            *row = Wide::<S>::from_slice(self.token, &packed[..Self::WIDTH]);
        }
        transpose::<S>(rows)
    }

    /// The reverse of [`gather`](Self::gather).
    #[inline(always)]
    pub fn scatter(self, columns: [Wide<S>; 4], mut put: impl FnMut(usize, Quad)) {
        let rows = transpose::<S>(columns);
        for group in 0..Self::WIDTH / 4 {
            for (index, row) in rows.iter().enumerate() {
                put(self.first() + 4 * group + index, quad_of::<S>(row, group));
            }
        }
    }
}

/// One group of four lanes of a register.
#[inline(always)]
pub fn quad_of<S: Token>(register: &Wide<S>, group: usize) -> Quad {
    register.as_slice().as_chunks().0[group]
}

/// Transposes each group of four lanes across four registers.
#[inline(always)]
pub fn transpose<S: Token>(rows: [Wide<S>; 4]) -> [Wide<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;

        macro_rules! with {
            ($register:ty, $low:ident, $high:ident, $shuffle:ident) => {
                // SAFETY: a register of this width only exists where the processor has the instructions for it,
                // and has the size of `$register`, since its token has none.
                return unsafe {
                    let [a, b, c, d]: [$register; 4] = std::mem::transmute_copy(&rows);
                    let (ab0, ab1, cd0, cd1) = ($low(a, b), $high(a, b), $low(c, d), $high(c, d));
                    let (x, y) = ($shuffle::<0x44>(ab0, cd0), $shuffle::<0xEE>(ab0, cd0));
                    std::mem::transmute_copy(&[x, y, $shuffle::<0x44>(ab1, cd1), $shuffle::<0xEE>(ab1, cd1)])
                }
            };
        }
        match size_of::<Wide<S>>() {
            16 => with!(__m128, _mm_unpacklo_ps, _mm_unpackhi_ps, _mm_shuffle_ps),
            32 => with!(__m256, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps),
            64 => with!(__m512, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps),
            _ => {}
        }
    }
    const { assert!(cfg!(target_arch = "x86_64") || Lanes::<S>::WIDTH == 4) };
    let ((ac0, ac1), (bd0, bd1)) = (rows[0].interleave(rows[2]), rows[1].interleave(rows[3]));
    let ((x, y), (z, w)) = (ac0.interleave(bd0), ac1.interleave(bd1));
    [x, y, z, w]
}
