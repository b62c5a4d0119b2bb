//! Four joints side by side in `f64`, and the way from there to the records of their bodies.

use super::six::Six;
use crate::blocks::fearless_simd::prelude::*;
use crate::blocks::fearless_simd::{f64x2, f64x4};
use crate::blocks::prelude::{BLOCK, Column, Token};

/// One number of each of four joints.
pub type Four<S> = f64x4<S>;

/// Four lanes of a block.
#[derive(Clone, Copy)]
pub struct Quarter<S: Token> {
    pub token: S,
    index: usize,
}

impl<S: Token> Quarter<S> {
    /// Those that cover the first `len` lanes.
    #[inline(always)]
    pub fn covering(token: S, len: usize) -> impl Iterator<Item = Self> {
        (0..len.div_ceil(4)).map(move |index| Self { token, index })
    }

    #[inline(always)]
    pub fn of<T: Copy>(self, lanes: &[T; BLOCK]) -> [T; 4] {
        lanes.as_chunks().0[self.index % (BLOCK / 4)]
    }

    #[inline(always)]
    pub fn zero(self) -> Four<S> {
        Four::splat(self.token, 0.0)
    }

    #[inline(always)]
    pub fn load(self, column: &Column) -> Four<S> {
        let [a, b, c, d] = self.of(&column.0);
        Four::from_slice(self.token, &[a.into(), b.into(), c.into(), d.into()])
    }

    #[inline(always)]
    pub fn v3(self, [x, y, z]: &[Column; 3]) -> [Four<S>; 3] {
        [self.load(x), self.load(y), self.load(z)]
    }

    #[inline(always)]
    pub fn store(self, column: &mut Column, value: Four<S>) {
        column.0.as_chunks_mut().0[self.index % (BLOCK / 4)] =
            [value[0] as f32, value[1] as f32, value[2] as f32, value[3] as f32];
    }

    /// The records at the lanes' places.
    #[inline(always)]
    pub fn gather(self, records: &[Six], places: &[u32; BLOCK]) -> [Four<S>; 6] {
        let (places, mut parts) = (self.of(places), [self.zero(); 6]);
        let (mut pairs, token) = ([[f64x2::splat(self.token, 0.0); 4]; 3], self.token);
        for lane in 0..4 {
            let record = &records[places[lane] as usize].0;
            for pair in 0..3 {
                pairs[pair][lane] = f64x2::from_slice(token, &record[2 * pair..][..2]);
            }
        }
        for pair in 0..3 {
            let [a, b, c, d] = pairs[pair];
            parts[2 * pair] = a.zip_low(b).combine(c.zip_low(d));
            parts[2 * pair + 1] = a.zip_high(b).combine(c.zip_high(d));
        }
        parts
    }

    /// The records at the lanes' places, which must all differ.
    #[inline(always)]
    pub fn records<'a, T>(self, records: &'a mut [T], places: &[u32; BLOCK]) -> [&'a mut T; 4] {
        let [a, b, c, d] = self.of(places);
        let places = [a as usize, b as usize, c as usize, d as usize];
        records.get_disjoint_mut(places).expect("the joints of a colour share no body")
    }
}

/// Adds each lane's `parts` to its own record, from the even part `first` on.
#[inline(always)]
pub fn scatter<S: Token>(records: [&mut Six; 4], parts: &[Four<S>; 6], first: usize) {
    for pair in first / 2..3 {
        let ((a, c), (b, d)) = (parts[2 * pair].split(), parts[2 * pair + 1].split());
        let pairs = [a.zip_low(b), a.zip_high(b), c.zip_low(d), c.zip_high(d)];
        for lane in 0..4 {
            let sum = &mut records[lane].0[2 * pair..][..2];
            (f64x2::from_slice(a.simd, sum) + pairs[lane]).store_slice(sum);
        }
    }
}

#[inline(always)]
pub fn cross<S: Token>(a: [Four<S>; 3], b: [Four<S>; 3]) -> [Four<S>; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
