//! Handing disjoint parts of slices to several threads.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

/// A slice from which threads take parts, or a pair of such, which is as long as the shorter.
pub trait Divisible: Sized {
    /// What the threads share in its place.
    type Whole: Sync;

    /// Gives it up, and says how many items it has.
    fn lend(self) -> (Self::Whole, usize);

    /// The items in `range`.
    ///
    /// # Safety
    /// The range must be in bounds, and overlap no other that is in use.
    unsafe fn part(whole: &Self::Whole, range: Range<usize>) -> Self;
}

/// The start of a slice that is being divided.
pub struct Whole<'a, T>(*mut T, PhantomData<&'a mut [T]>);

// SAFETY: each element is handed to one thread only, which is as good as sending it there.
unsafe impl<T: Send> Sync for Whole<'_, T> {}

impl<'a, T: Send> Divisible for &'a mut [T] {
    type Whole = Whole<'a, T>;

    #[inline]
    fn lend(self) -> (Self::Whole, usize) {
        (Whole(self.as_mut_ptr(), PhantomData), self.len())
    }

    #[inline]
    unsafe fn part(whole: &Self::Whole, range: Range<usize>) -> Self {
        // SAFETY: as the caller promises.
        unsafe { std::slice::from_raw_parts_mut(whole.0.add(range.start), range.len()) }
    }
}

impl<A: Divisible, B: Divisible> Divisible for (A, B) {
    type Whole = (A::Whole, B::Whole);

    #[inline]
    fn lend(self) -> (Self::Whole, usize) {
        let (first, second) = (self.0.lend(), self.1.lend());
        ((first.0, second.0), first.1.min(second.1))
    }

    #[inline]
    unsafe fn part(whole: &Self::Whole, range: Range<usize>) -> Self {
        // SAFETY: as the caller promises, for the shorter of the two and so for both.
        unsafe { (A::part(&whole.0, range.clone()), B::part(&whole.1, range)) }
    }
}

/// A part of a slice, which goes by the indices of the whole.
pub struct Span<'a, T> {
    pub(super) start: u32,
    pub(super) items: &'a mut [T],
}

impl<T> Index<u32> for Span<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.items[index.wrapping_sub(self.start) as usize]
    }
}

impl<T> IndexMut<u32> for Span<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.items[index.wrapping_sub(self.start) as usize]
    }
}
