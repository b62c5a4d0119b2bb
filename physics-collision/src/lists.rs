//! Filtering and sorting the lists of a step.

use crate::shape::wide::set_bits;

/// A bit for each of up to 32 items that passes a test. With no branch and no store that depends on the outcome, the
/// processor fetches what later items need while it waits for earlier ones.
#[inline(always)]
pub(crate) fn mark<T>(items: impl IntoIterator<Item = T>, mut passes: impl FnMut(T) -> bool) -> u32 {
    (0..u32::BITS).zip(items).fold(0, |bits, (bit, item)| bits | u32::from(passes(item)) << bit)
}

/// As `Vec::retain`, for a test that cannot be predicted.
#[inline(always)]
pub(crate) fn sift<T: Copy>(items: &mut Vec<T>, keep: impl Fn(T) -> bool) {
    let (list, mut kept) = (items.as_mut_slice(), 0);
    for first in (0..list.len()).step_by(32) {
        for bit in set_bits(mark(&list[first..], |&item| keep(item))) {
            list[kept] = list[first + bit];
            kept += 1;
        }
    }
    items.truncate(kept);
}

/// Each call of the standard sort would be compiled anew, and it is large.
#[inline(never)]
pub(crate) fn sort_indices(indices: &mut [u32]) {
    indices.sort_unstable();
}
