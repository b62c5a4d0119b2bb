//! The one kernel behind every built-in joint.
//!
//! A joint has up to eight *coordinates*, such as an offset along an axis or an angle about one, and its [`Family`]
//! says which. Along each, any of four [`Role`]s may act, and each role is one or two rows. Joints share a block
//! only if they have the same family and roles, so the kernel's branches are the same in every lane.

mod angle;
mod coordinates;
mod rows;

use physics_constraints::batch::JointBlock;
use physics_constraints::joint::{Clock, RowKernel};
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
    /// The angles of a Cardan joint: about the first frame's x, about the second's y, and out of square.
    /// The first two count turns.
    Cardan(usize),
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

/// A set of coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// No direction is special to its motors.
    Round,
    Axes,
    Cardan,
    Distance,
    Pulley,
    Gear,
    Rack,
}

impl Family {
    pub fn coordinates(self) -> &'static [Coordinate] {
        use Coordinate::{Cardan, Cone, Cord, Distance, Mesh, Offset, Rack, Swing, Turn, Twist};
        match self {
            Self::Round => &[Offset(0), Offset(1), Offset(2), Turn(0), Turn(1), Turn(2), Twist, Cone],
            Self::Axes => &[Offset(0), Offset(1), Offset(2), Twist, Swing(1), Swing(2), Cone],
            Self::Cardan => &[Offset(0), Offset(1), Offset(2), Cardan(0), Cardan(1), Cardan(2)],
            Self::Distance => &[Distance],
            Self::Pulley => &[Cord],
            Self::Gear => &[Mesh],
            Self::Rack => &[Rack],
        }
    }

    pub fn kernel(self) -> &'static dyn RowKernel {
        [&Self::Round, &Self::Axes, &Self::Cardan, &Self::Distance, &Self::Pulley, &Self::Gear, &Self::Rack]
            [self as usize]
    }

    /// How many quads of state it keeps. Where turns are counted, that is the last angle and the whole turns, twice.
    pub fn state(self, roles: Roles) -> usize {
        match self {
            _ if !roles.any() => 0,
            Self::Round => usize::from(roles.uses(6)),
            Self::Axes | Self::Cardan | Self::Rack => 1,
            Self::Distance | Self::Pulley => 0,
            Self::Gear => 3,
        }
    }

    /// How many quads of constants follow the state.
    pub fn constants(self) -> usize {
        match self {
            Self::Axes | Self::Cardan => 0,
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
}

/// What can act along a coordinate, in the order of the rows. Limits come last, so they have the last word.
#[derive(Clone, Copy)]
pub enum Role {
    Hold,
    Friction,
    Motor,
    Limit,
}

/// A byte for each role, with a bit for each slot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roles(pub u32);

impl Roles {
    pub fn set(&mut self, slot: usize, role: Role, acts: bool) {
        self.0 |= u32::from(acts) << (SLOTS * role as usize + slot);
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
        self.0 & (0x0101_0101 << slot) != 0
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub fn count(self, role: Role) -> usize {
        self.slots(role).count_ones() as usize
    }

    /// A limit is a row for each side, and a cone has only one side.
    pub fn rows(self, coordinates: &[Coordinate]) -> usize {
        let two_sided = |&slot: &usize| self.has(slot, Role::Limit) && coordinates[slot] != Coordinate::Cone;
        self.0.count_ones() as usize + (0..coordinates.len()).filter(two_sided).count()
    }
}
