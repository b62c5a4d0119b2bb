//! The one kernel behind every built-in joint.
//!
//! A joint has up to eight *coordinates*, such as an offset along an axis or an angle about one, and its [`Family`]
//! says which. Along each, any of four [`Role`]s may act, and each role is one or two rows. Joints share a block
//! only if they have the same family and roles, so the kernel's branches are the same in every lane.

mod angle;
mod coordinates;
mod rows;

use physics_constraints::batch::JointBlock;
use physics_constraints::joint::{Clock, Layout, RowKernel};
use physics_core::Simd;
use physics_core::internal::lanes::prelude::*;

/// The most coordinates that a joint has.
pub const SLOTS: usize = 8;
/// Stands for an infinite limit, in m or rad, and stays finite when it is divided by a substep.
pub const NO_LIMIT: f32 = 1e12;

/// A number that says how two frames lie, in m or rad. Axes are the first frame's, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinate {
    /// Of the second anchor, along an axis.
    Offset(usize),
    /// About x, once the swing is taken out. It counts turns.
    Twist,
    /// The y or z part of the shortest turn from one x axis to the other.
    Swing(usize),
    /// The angle between the x axes.
    Cone,
    /// A part of the shortest turn from a target attitude to the second frame. The constant is the target.
    Turn(usize),
    /// Twice the x part of the quaternion from one frame to the other. It is zero where the twist is, but unlike
    /// that it stays smooth where the x axes are opposed.
    Roll,
    /// One of the angles of a Cardan joint, by its axis. Those about the cross's two arms count turns, and the third
    /// is by how much the arms are out of square.
    Cardan(Cross, usize),
    /// Between the anchors. The constant is the length to hold.
    Distance,
    /// The first strand plus a ratio times the second. The constants are the length to hold and the ratio, the
    /// way from the first pulley to the origin of the first arm, and the way from the second pulley to the first.
    Cord,
    /// All that the first frame has turned about its x, plus a ratio times the same of the second. The constant
    /// is the ratio. The state is the sum, and the two attitudes at which it was taken.
    Mesh,
    /// The offset along y, plus a radius times the twist. The constant is the radius.
    Rack,
}

/// The arms of a Cardan joint's cross: an axis of the first frame, and another of the second. One of them is x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cross(pub usize, pub usize);

impl Cross {
    pub const XY: Self = Self(0, 1);
    pub const YX: Self = Self(1, 0);
    pub const ZX: Self = Self(2, 0);

    /// The axis across both arms, and 1 or −1 as the three are right-handed or not.
    #[inline(always)]
    pub fn normal(self) -> (usize, f32) {
        (3 - self.0 - self.1, if self.1 == (self.0 + 1) % 3 { 1.0 } else { -1.0 })
    }
}

impl Coordinate {
    /// Where its last angle and its whole turns are in the first quad of state, if it counts turns.
    #[inline(always)]
    pub fn turns_at(self) -> Option<usize> {
        match self {
            Self::Twist | Self::Cardan(_, 0) => Some(0),
            Self::Cardan(cross, axis) if axis != cross.normal().0 => Some(2),
            _ => None,
        }
    }
}

/// A set of coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// No direction is special to its motors.
    Round,
    Axes,
    Cardan,
    /// Turns about the first frame's y, and then about the second's x.
    CardanYx,
    /// The same with z for y.
    CardanZx,
    /// Swings any way without twisting, as a constant-velocity joint does.
    Homokinetic,
    Distance,
    Pulley,
    Gear,
    Rack,
}

impl Family {
    const ALL: &[Self] = &[
        Self::Round,
        Self::Axes,
        Self::Cardan,
        Self::CardanYx,
        Self::CardanZx,
        Self::Homokinetic,
        Self::Distance,
        Self::Pulley,
        Self::Gear,
        Self::Rack,
    ];

    /// That of a built-in joint's layout.
    pub fn of(layout: Layout) -> Self {
        Self::ALL[usize::from(layout.kind)]
    }

    pub fn coordinates(self) -> &'static [Coordinate] {
        use Coordinate::{Cardan, Cone, Cord, Distance, Mesh, Offset, Rack, Roll, Swing, Turn, Twist};
        const fn cardan(cross: Cross) -> [Coordinate; 6] {
            [Offset(0), Offset(1), Offset(2), Cardan(cross, 0), Cardan(cross, 1), Cardan(cross, 2)]
        }
        match self {
            Self::Round => &[Offset(0), Offset(1), Offset(2), Turn(0), Turn(1), Turn(2), Twist, Cone],
            Self::Axes => &[Offset(0), Offset(1), Offset(2), Twist, Swing(1), Swing(2), Cone],
            Self::Cardan => &const { cardan(Cross::XY) },
            Self::CardanYx => &const { cardan(Cross::YX) },
            Self::CardanZx => &const { cardan(Cross::ZX) },
            Self::Homokinetic => &[Offset(0), Offset(1), Offset(2), Roll, Turn(1), Turn(2), Cone],
            Self::Distance => &[Distance],
            Self::Pulley => &[Cord],
            Self::Gear => &[Mesh],
            Self::Rack => &[Rack],
        }
    }

    /// The three angles that a joint reports.
    pub fn angles(self) -> [Coordinate; 3] {
        let own = if self.is_cardan() || self == Self::Homokinetic { self } else { Self::Axes };
        [3, 4, 5].map(|slot| own.coordinates()[slot])
    }

    #[inline(always)]
    pub fn is_cardan(self) -> bool {
        matches!(self, Self::Cardan | Self::CardanYx | Self::CardanZx)
    }

    pub fn kernel(self) -> &'static dyn RowKernel {
        &Self::ALL[self as usize]
    }

    /// How many quads of state it keeps. Where turns are counted, that is the last angle and the whole turns, twice.
    pub fn state(self, roles: Roles) -> usize {
        match self {
            _ if !roles.any() => 0,
            Self::Round => usize::from(roles.uses(6)),
            Self::Axes | Self::Cardan | Self::CardanYx | Self::CardanZx | Self::Rack => 1,
            Self::Homokinetic | Self::Distance | Self::Pulley => 0,
            Self::Gear => 3,
        }
    }

    /// How many quads of constants follow the state.
    pub fn constants(self) -> usize {
        match self {
            Self::Axes | Self::Cardan | Self::CardanYx | Self::CardanZx => 0,
            Self::Pulley => 3,
            _ => 1,
        }
    }
}

impl RowKernel for Family {
    fn write_rows(&self, simd: Simd, block: &mut JointBlock, clock: Clock) {
        in_lanes!(simd, token => {
            for lanes in Lanes::covering(token, block.len()) {
                rows::write(lanes, *self, block, clock);
            }
        });
    }

    /// The point takes the place of the three offsets, and the families that have those have only angles besides.
    fn only_turns(&self, layout: Layout) -> bool {
        layout.point
    }
}

/// What can act along a coordinate, in the order of the rows. Limits come last, so they have the last word.
#[derive(Clone, Copy)]
pub enum Role {
    Hold,
    Rotor,
    Damper,
    Friction,
    Motor,
    Limit,
}

/// A byte for each role, with a bit for each slot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roles(pub u64);

impl Roles {
    pub fn set(&mut self, slot: usize, role: Role, acts: bool) {
        self.0 |= u64::from(acts) << (SLOTS * role as usize + slot);
    }

    #[inline(always)]
    fn slots(self, role: Role) -> u8 {
        (self.0 >> (SLOTS * role as usize)) as u8
    }

    #[inline(always)]
    pub fn has(self, slot: usize, role: Role) -> bool {
        self.slots(role) >> slot & 1 == 1
    }

    #[inline(always)]
    pub fn uses(self, slot: usize) -> bool {
        self.0 & (0x0101_0101_0101 << slot) != 0
    }

    /// A bit for each slot that has any role.
    #[inline(always)]
    pub fn used(self) -> u8 {
        let halves = self.0 | self.0 >> 24;
        (halves | halves >> 8 | halves >> 16) as u8
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub fn count(self, role: Role) -> usize {
        self.slots(role).count_ones() as usize
    }

    /// How many of the slots before this one have the role.
    pub fn before(self, slot: usize, role: Role) -> usize {
        (self.slots(role) & ((1 << slot) - 1)).count_ones() as usize
    }

    /// A limit is a row for each side, and a cone has only one side.
    pub fn rows(self, coordinates: &[Coordinate]) -> usize {
        let two_sided = |&slot: &usize| self.has(slot, Role::Limit) && coordinates[slot] != Coordinate::Cone;
        self.0.count_ones() as usize + (0..coordinates.len()).filter(two_sided).count()
    }
}
