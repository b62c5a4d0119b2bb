//! Filtering a list by a test whose outcome cannot be predicted.

/// As `Vec::retain`, but with no branch. So the processor fetches what later items need while it waits for earlier ones.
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
