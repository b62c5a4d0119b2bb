//! Filtering and sorting the lists of a step.

/// As `Vec::retain`, but with no branch on a test that cannot be predicted. So the processor fetches what later items need while it waits for earlier ones.
#[inline(always)]
pub(crate) fn sift<T: Copy>(items: &mut Vec<T>, keep: impl Fn(T) -> bool) {
    let (list, mut kept) = (items.as_mut_slice(), 0);
    for place in 0..list.len() {
        let item = list[place];
        list[kept] = item;
        kept += usize::from(keep(item));
    }
    items.truncate(kept);
}

/// Each call of the standard sort would be compiled anew, and it is large.
#[inline(never)]
pub(crate) fn sort_indices(indices: &mut [u32]) {
    indices.sort_unstable();
}
