//! Asking for memory ahead of its use. It changes no result.

#![allow(unsafe_code)]

use std::ops::Range;

use super::{BLOCK, Lanes, Token};

/// A pass over bodies or colliders asks for each this many turns early. They are too large for the processor to do so.
pub const AHEAD: usize = 8;
const LINE: usize = 64;
/// A kernel asks for the next block in this many goes for each register. All at once, it would wait for the first lines.
const GOES: usize = 3;

/// Starts to bring a value into the cache.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    for line in 0..=(size_of::<T>() - 1).div_ceil(LINE) {
        fetch_line(value.cast::<u8>().wrapping_add((LINE * line).min(size_of::<T>() - 1)));
    }
}

#[inline(always)]
fn fetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// The memory of the block after the one in hand.
#[derive(Clone, Copy)]
pub struct Next {
    start: *const u8,
    lines: usize,
}

impl Next {
    /// Asks for a share of it. Each register should call this with 0, 1 and 2, well apart.
    #[inline(always)]
    pub fn fetch<S: Token>(self, lanes: Lanes<S>, go: usize) {
        self.fetch_part(GOES * lanes.first() / Lanes::<S>::WIDTH + go, GOES * BLOCK / Lanes::<S>::WIDTH);
    }

    /// Asks for one of so many `goes` equal parts of it.
    #[inline(always)]
    pub fn fetch_part(self, go: usize, goes: usize) {
        if self.lines == 0 {
            return;
        }
        // Hidden from the compiler, which would work all this out for every block, and keep it in registers.
        let Self { start, lines } = std::hint::black_box(self);
        let each = lines.div_ceil(goes);
        (each * go..each * (go + 1)).for_each(|line| fetch_line(start.wrapping_add(LINE * line)));
    }
}

/// Each block with the memory of the next. Neighbours are mostly alike, so `bytes` says what is in use of the first.
#[inline(always)]
pub fn with_next<B>(blocks: &mut [B], bytes: impl Fn(&B) -> Range<usize>) -> impl Iterator<Item = (&mut B, Next)> {
    blocks.iter_mut().map(
        #[inline(always)]
        move |block| {
            let used = bytes(block);
            let start = std::ptr::from_ref(block).wrapping_add(1).cast::<u8>().wrapping_add(used.start);
            (block, Next { start, lines: used.len() / LINE })
        },
    )
}
