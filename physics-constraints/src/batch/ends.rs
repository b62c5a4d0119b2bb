//! The two bodies of each constraint in a block.

use std::mem::offset_of;
use std::ops::{Add, Range};

use crate::lanes::prelude::*;

/// Who is at each end of a block's constraints, and how they answer an impulse.
///
/// A large island waits for memory, so the columns that are needed least come first, and a sweep starts after them.
#[derive(Clone, Default)]
#[repr(C)]
pub struct Ends {
    /// The share of each body that the masses are of: 1, unless a solver has split the bodies.
    share: [Column; 2],
    /// Along the world's y and z, in 1/kg.
    other_masses: [[Column; 2]; 2],
    /// The entries after the first, in the world's axes and 1/(kg m²).
    other_inertias: [[Column; 5]; 2],
    /// The inverse mass along x, and the inverse inertia about it.
    first_entries: [[Column; 2]; 2],
    /// By lane: the constraint's place in the batch's list, or [`UNUSED`](crate::lanes::UNUSED).
    pub items: [u32; BLOCK],
    /// The slots of the constraints' bodies.
    pub slots: Slots<2>,
    /// Whether every first body is the fixed frame, so that half of the work can be left out.
    pub grounded: bool,
    /// Whether no body has an axis locked, so that it has one mass.
    free: bool,
    /// Whether each also has one moment of inertia, as a ball or a cube does.
    round: bool,
}

/// A twist of each of the two bodies.
#[derive(Clone, Copy)]
pub struct Motion<S: Token> {
    /// Of the centres of mass.
    pub linear: [V3<S>; 2],
    /// About them.
    pub angular: [V3<S>; 2],
}

/// An impulse and a moment about some point.
#[derive(Clone, Copy)]
pub struct Wrench<S: Token> {
    /// In N s.
    pub linear: V3<S>,
    /// In N m s.
    pub angular: V3<S>,
}

impl<S: Token> Add for Wrench<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Ends {
    /// Notes whether the block is grounded, once its lanes are filled.
    #[inline]
    pub fn inspect(&mut self) {
        self.grounded = (0..BLOCK).fold(0, |any, lane| any | self.slots.get(0, lane)) == 0;
    }

    /// The places in the batch's list of the constraints in one register.
    #[inline(always)]
    pub fn items_in<S: Token>(&self, lanes: Lanes<S>) -> impl Iterator<Item = u32> + Clone {
        self.items[lanes.first()..][..Lanes::<S>::WIDTH].iter().copied()
    }

    /// Copies the bodies' masses in. The registers of a block must come in their order.
    #[inline(always)]
    pub fn load_inverse_masses<S: Token>(&mut self, lanes: Lanes<S>, mass: Shared<'_, 3>) {
        if lanes.first() == 0 {
            (self.free, self.round) = (true, true);
        }
        for side in 0..2 {
            let slots = &self.slots;
            let linear = mass.read(lanes, slots, side, 0);
            let inertia =
                Sym3::<S>::new(V3::of(mass.read(lanes, slots, side, 1)), V3::of(mass.read(lanes, slots, side, 2)));
            let (mut masses, mut inertia) = (V3::<S>::of(linear), inertia);
            if !linear[3].simd_eq(lanes.splat(1.0)).all_true() {
                let parts = lanes.splat(1.0) / linear[3];
                (masses, inertia) = (masses.scaled(parts), inertia.scaled(parts));
            }
            let (V3([x, y, z]), Sym3([xx, yy, zz, xy, xz, yz])) = (masses, inertia);
            lanes.store(&mut self.share[side], linear[3]);
            lanes.store_all(&mut self.first_entries[side], [x, xx]);
            lanes.store_all(&mut self.other_masses[side], [y, z]);
            lanes.store_all(&mut self.other_inertias[side], [yy, zz, xy, xz, yz]);
            self.free &= (x.simd_eq(y) & x.simd_eq(z)).all_true();
            if self.round {
                let is_diagonal = (xy.abs() + xz.abs() + yz.abs()).simd_eq(lanes.splat(0.0));
                self.round = self.free & (xx.simd_eq(yy) & xx.simd_eq(zz) & is_diagonal).all_true();
            }
        }
    }

    /// One body's inverse masses along the world's axes, and its inverse inertia.
    #[inline(always)]
    pub fn inverses<S: Token>(&self, lanes: Lanes<S>, side: usize) -> (V3<S>, Sym3<S>) {
        let [x, xx] = lanes.load_all(&self.first_entries[side]);
        if self.round {
            return (V3([x; 3]), Sym3::new(V3([xx; 3]), lanes.zeros()));
        }
        let [y, z] = if self.free { [x; 2] } else { lanes.load_all(&self.other_masses[side]) };
        let [yy, zz, xy, xz, yz] = lanes.load_all(&self.other_inertias[side]);
        (V3([x, y, z]), Sym3([xx, yy, zz, xy, xz, yz]))
    }

    /// Where the columns lie that a sweep reads up to `end`, if they are worth fetching ahead.
    #[inline(always)]
    pub(super) fn bytes_up_to(&self, end: usize) -> Range<usize> {
        let start = if self.round { offset_of!(Self, first_entries) } else { offset_of!(Self, other_inertias) };
        self.slots.if_streamed(start..end)
    }

    /// Where no impulse moves the first body.
    #[inline(always)]
    pub fn is_first_immovable<S: Token>(&self, lanes: Lanes<S>) -> Mask<S> {
        let ([x, about_x], [y, z]) = (lanes.load_all(&self.first_entries[0]), lanes.load_all(&self.other_masses[0]));
        (x + y + z + about_x).simd_eq(lanes.splat(0.0))
    }

    /// The larger of the two shares of their bodies that these constraints hold.
    #[inline(always)]
    pub fn larger_share<S: Token>(&self, lanes: Lanes<S>) -> Wide<S> {
        lanes.max(lanes.load(&self.share[0]), lanes.load(&self.share[1]))
    }

    /// What a change of the shares that these constraints hold does to the whole bodies.
    #[inline(always)]
    pub fn on_whole<S: Token>(&self, lanes: Lanes<S>, Motion { linear, angular }: Motion<S>) -> Motion<S> {
        let [first, second] = lanes.load_all(&self.share);
        Motion {
            linear: [linear[0].scaled(first), linear[1].scaled(second)],
            angular: [angular[0].scaled(first), angular[1].scaled(second)],
        }
    }

    /// The bodies' twists in `records`.
    #[inline(always)]
    pub fn read<S: Token>(&self, lanes: Lanes<S>, records: impl Records<2>) -> Motion<S> {
        let slots = &self.slots;
        let (linear, angular) = match self.grounded {
            true => (lanes.zeros(), lanes.zeros()),
            false => (V3::of(records.read(lanes, slots, 0, 0)), V3::of(records.read(lanes, slots, 0, 1))),
        };
        Motion {
            linear: [linear, V3::of(records.read(lanes, slots, 1, 0))],
            angular: [angular, V3::of(records.read(lanes, slots, 1, 1))],
        }
    }

    /// Writes the bodies' twists back.
    #[inline(always)]
    pub fn write<S: Token>(&self, lanes: Lanes<S>, records: Exclusive<'_, 2>, motion: Motion<S>) {
        let (slots, zero) = (&self.slots, lanes.splat(0.0));
        if !self.grounded {
            records.write(lanes, slots, 0, [motion.linear[0].and(zero), motion.angular[0].and(zero)]);
        }
        records.write(lanes, slots, 1, [motion.linear[1].and(zero), motion.angular[1].and(zero)]);
    }

    /// The change of one body's velocity from an impulse and a moment about its centre of mass.
    #[inline(always)]
    pub fn response<S: Token>(&self, lanes: Lanes<S>, side: usize, linear: V3<S>, angular: V3<S>) -> (V3<S>, V3<S>) {
        if self.round {
            let [mass, moment] = lanes.load_all(&self.first_entries[side]);
            return (linear.scaled(mass), angular.scaled(moment));
        }
        let (mass, inertia) = self.inverses(lanes, side);
        (linear.times(mass), inertia * angular)
    }

    /// Gives `wrench` to the second body and takes it from the first, at the ends of their `arms`.
    #[inline(always)]
    pub fn apply<S: Token>(&self, lanes: Lanes<S>, motion: &mut Motion<S>, arms: &[[Column; 3]; 2], wrench: Wrench<S>) {
        let Wrench { linear, angular } = wrench;
        if !self.grounded {
            let change = self.response(lanes, 0, linear, lanes.v3(&arms[0]).cross(linear) + angular);
            motion.linear[0] -= change.0;
            motion.angular[0] -= change.1;
        }
        let change = self.response(lanes, 1, linear, lanes.v3(&arms[1]).cross(linear) + angular);
        motion.linear[1] += change.0;
        motion.angular[1] += change.1;
    }

    /// As [`apply`](Self::apply), straight to the twists in `records`.
    #[inline(always)]
    pub fn push<S: Token>(
        &self,
        lanes: Lanes<S>,
        records: Exclusive<'_, 2>,
        arms: &[[Column; 3]; 2],
        wrench: Wrench<S>,
    ) {
        let (Wrench { linear, angular }, zero) = (wrench, lanes.splat(0.0));
        if !self.grounded {
            let change = self.response(lanes, 0, linear, lanes.v3(&arms[0]).cross(linear) + angular);
            records.update(lanes, &self.slots, 0, [change.0.and(zero), change.1.and(zero)], |old, by| {
                [old[0] - by[0], old[1] - by[1], old[2] - by[2], old[3] - by[3]]
            });
        }
        let change = self.response(lanes, 1, linear, lanes.v3(&arms[1]).cross(linear) + angular);
        records.update(lanes, &self.slots, 1, [change.0.and(zero), change.1.and(zero)], |old, by| {
            [old[0] + by[0], old[1] + by[1], old[2] + by[2], old[3] + by[3]]
        });
    }
}

impl<S: Token> Motion<S> {
    /// Both bodies at rest.
    #[inline(always)]
    pub fn zero(lanes: Lanes<S>) -> Self {
        Self { linear: [lanes.zeros(); 2], angular: [lanes.zeros(); 2] }
    }

    /// The second body's motion against the first's at the ends of their `arms`: linear, then angular.
    #[inline(always)]
    pub fn relative(&self, lanes: Lanes<S>, arms: &[[Column; 3]; 2]) -> (V3<S>, V3<S>) {
        let first = self.linear[0] + self.angular[0].cross(lanes.v3(&arms[0]));
        let second = self.linear[1] + self.angular[1].cross(lanes.v3(&arms[1]));
        (second - first, self.angular[1] - self.angular[0])
    }

    /// `self + other · scale`.
    #[inline(always)]
    pub fn plus(self, other: Self, scale: Wide<S>) -> Self {
        Self {
            linear: [self.linear[0] + other.linear[0].scaled(scale), self.linear[1] + other.linear[1].scaled(scale)],
            angular: [
                self.angular[0] + other.angular[0].scaled(scale),
                self.angular[1] + other.angular[1].scaled(scale),
            ],
        }
    }
}
