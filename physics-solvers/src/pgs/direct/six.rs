//! A body's six numbers in `f64`, as they are stored and as registers hold them. The registers are named outright, since
//! the compiler would deal a block's rows out to them in pieces.

use std::ops::{Add, Mul, Sub};

use crate::Vector;
use crate::blocks::fearless_simd::prelude::*;
use crate::blocks::fearless_simd::{f64x2, f64x4};
use crate::blocks::prelude::Token;
use crate::blocks::{Quad, Twist};

/// Three linear parts, and then three angular ones.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(16))]
pub struct Six(pub [f64; 6]);

/// By rows.
pub type Block = [Six; 6];

#[derive(Clone, Copy)]
pub struct Loaded<S: Token>(f64x4<S>, f64x2<S>);

/// Unrolls a loop from 0 to 5, so that a block can stay in registers.
macro_rules! for_each_of_six {
    ($index:ident => $body:expr) => { for_each_of_six!($index => $body; 0 1 2 3 4 5) };
    ($index:ident => $body:expr; $($value:literal)*) => {{ $({ let $index: usize = $value; $body; })* }};
}
pub(super) use for_each_of_six;

impl Six {
    #[inline(always)]
    pub fn of([x, y, z]: [f32; 3], [a, b, c]: [f32; 3]) -> Self {
        Self([x.into(), y.into(), z.into(), a.into(), b.into(), c.into()])
    }

    #[inline(always)]
    pub fn linear(&self) -> Vector {
        Vector::from_fn(|axis, _| self.0[axis] as f32)
    }

    #[inline(always)]
    pub fn widened([[x, y, z, _], [a, b, c, _]]: Twist) -> Self {
        Self::of([x, y, z], [a, b, c])
    }

    /// Adds it to a twist, but not along the axes in which a body with these inverse masses cannot move.
    #[inline(always)]
    pub fn add_to(&self, twist: &mut Twist, inverses: &[Quad; 3]) {
        let [x, y, z, a, b, c] = self.0.map(|part| part as f32);
        for ((sum, change), inverses) in twist.iter_mut().zip([[x, y, z, 0.0], [a, b, c, 0.0]]).zip(inverses) {
            *sum = std::array::from_fn(|axis| sum[axis] + if inverses[axis] > 0.0 { change[axis] } else { 0.0 });
        }
    }

    #[inline(always)]
    pub fn load<S: Token>(&self, token: S) -> Loaded<S> {
        Loaded(f64x4::from_slice(token, &self.0[..4]), f64x2::from_slice(token, &self.0[4..]))
    }

    #[inline(always)]
    pub fn store<S: Token>(&mut self, value: Loaded<S>) {
        value.0.store_slice(&mut self.0[..4]);
        value.1.store_slice(&mut self.0[4..]);
    }

    #[inline(always)]
    pub fn add<S: Token>(&mut self, value: Loaded<S>) {
        self.store(self.load(value.0.simd) + value);
    }

    /// Leaves zero.
    #[inline(always)]
    pub fn take<S: Token>(&mut self, token: S) -> Loaded<S> {
        let value = self.load(token);
        self.store(Loaded::zero(token));
        value
    }
}

impl<S: Token> Loaded<S> {
    #[inline(always)]
    pub fn zero(token: S) -> Self {
        Self(f64x4::splat(token, 0.0), f64x2::splat(token, 0.0))
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1)
    }

    /// `self + other` in the parts from `first` on. Those before it are left out where that saves a register.
    #[inline(always)]
    pub fn plus_from(self, first: usize, other: Self) -> Self {
        Self(if first < 4 { self.0 + other.0 } else { self.0 }, self.1 + other.1)
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        let (low, high) = self.0.split();
        let pair = (low + self.1) + high;
        pair[0] + pair[1]
    }
}

impl<S: Token> Add for Loaded<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Token> Sub for Loaded<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<S: Token> Mul<f64> for Loaded<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f64) -> Self {
        Self(self.0 * scale, self.1 * scale)
    }
}

#[inline(always)]
pub fn load_block<S: Token>(token: S, block: &Block) -> [Loaded<S>; 6] {
    let mut rows = [Loaded::zero(token); 6];
    for_each_of_six!(row => rows[row] = block[row].load(token));
    rows
}

#[inline(always)]
pub fn store_block<S: Token>(block: &mut Block, rows: [Loaded<S>; 6]) {
    for_each_of_six!(row => block[row].store(rows[row]));
}

/// `to += left · rightᵀ`. If only the `upper` triangle is wanted, the rest may be left out.
#[inline(always)]
pub fn add_outer<S: Token>(to: &mut [Loaded<S>; 6], left: &Six, right: Loaded<S>, upper: bool) {
    for_each_of_six!(row => to[row] = to[row].plus_from(if upper { row } else { 0 }, right * left.0[row]));
}
