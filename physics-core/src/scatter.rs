//! Loops that write to places which they have to look up.
//!
//! Virtual machines and sandboxes often run with speculative store bypass disabled. A load then waits until the address of
//! every earlier store is known, so such a loop pays the whole latency of its look-up for each item: four times the usual
//! time, on an AMD EPYC. Looking up several items before the first write lets the look-ups overlap again.

/// Calls `write` on each item in order, with what `look_up` gives for it. That must not depend on the writes.
#[inline(always)]
pub fn scatter<T, K>(items: &[T], look_up: impl Fn(&T) -> K, mut write: impl FnMut(&T, K)) {
    let (groups, rest) = items.as_chunks();
    for [a, b, c, d] in groups {
        let (first, second, third, fourth) = (look_up(a), look_up(b), look_up(c), look_up(d));
        write(a, first);
        write(b, second);
        write(c, third);
        write(d, fourth);
    }
    rest.iter().for_each(|item| write(item, look_up(item)));
}
