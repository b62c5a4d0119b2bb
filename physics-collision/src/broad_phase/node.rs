//! A node of a tree: four boxes that are tested at once.

use glamx::{Mat4, Vec3A, Vec4};

use super::Aabb;

pub(super) const WIDTH: usize = 4;
const LEAF: u32 = 1 << 31;

/// What a slot holds: another node or a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Child(u32);

impl Child {
    #[inline(always)]
    pub fn leaf(collider: u32) -> Self {
        Self(collider | LEAF)
    }

    #[inline(always)]
    pub fn node(node: u32) -> Self {
        Self(node)
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & LEAF != 0
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 & !LEAF
    }
}

/// One slot of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slot(u32);

impl Slot {
    /// The root's parent.
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn new(node: u32, slot: usize) -> Self {
        Self(node << 2 | slot as u32)
    }

    #[inline(always)]
    pub fn node(self) -> u32 {
        self.0 >> 2
    }

    #[inline(always)]
    pub fn slot(self) -> usize {
        self.0 as usize & 3
    }
}

/// The first `len` slots are in use, and the others hold [`Aabb::EMPTY`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub min: [Vec4; 3],
    pub max: [Vec4; 3],
    pub children: [Child; WIDTH],
    pub len: u32,
    pub parent: Slot,
    /// During a refit or a search for pairs, a bit for each slot under which a collider has moved.
    pub moved: u32,
    /// The node's half area before its first refit, or zero if it has had none since it was built.
    pub built_area: f32,
}

const _: () = assert!(size_of::<Node>() == 128);

impl Node {
    pub const EMPTY: Self = Self {
        min: [Vec4::INFINITY; 3],
        max: [Vec4::NEG_INFINITY; 3],
        children: [Child(u32::MAX); WIDTH],
        parent: Slot::NONE,
        len: 0,
        moved: 0,
        built_area: 0.0,
    };

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn aabb(&self, slot: usize) -> Aabb {
        let corner = |axes: &[Vec4; 3]| Vec3A::new(axes[0][slot & 3], axes[1][slot & 3], axes[2][slot & 3]);
        Aabb { min: corner(&self.min), max: corner(&self.max) }
    }

    #[inline(always)]
    pub fn set_aabb(&mut self, slot: usize, aabb: Aabb) {
        for axis in 0..3 {
            self.min[axis].as_mut()[slot & 3] = aabb.min[axis];
            self.max[axis].as_mut()[slot & 3] = aabb.max[axis];
        }
    }

    /// The box around all slots.
    #[inline(always)]
    pub fn union(&self) -> Aabb {
        let [low, high] = [self.min, self.max].map(|[x, y, z]| Mat4::from_cols(x, y, z, z).transpose());
        Aabb {
            min: Vec3A::from_vec4(low.x_axis.min(low.y_axis).min(low.z_axis.min(low.w_axis))),
            max: Vec3A::from_vec4(high.x_axis.max(high.y_axis).max(high.z_axis.max(high.w_axis))),
        }
    }

    /// A bit for each slot that overlaps `probe`.
    #[inline(always)]
    pub fn overlaps(&self, probe: &SplatAabb) -> u32 {
        let along = |axis: usize| self.min[axis].cmple(probe.max[axis]) & probe.min[axis].cmple(self.max[axis]);
        (along(0) & along(1) & along(2)).bitmask()
    }

    /// The box in `slot`, ready to be tested against another node.
    #[inline(always)]
    pub fn probe(&self, slot: usize) -> SplatAabb {
        let spread = |axes: &[Vec4; 3], axis: usize| Vec4::splat(axes[axis].as_ref()[slot & 3]);
        let corner = |axes: &[Vec4; 3]| [spread(axes, 0), spread(axes, 1), spread(axes, 2)];
        SplatAabb { min: corner(&self.min), max: corner(&self.max) }
    }

    /// For each slot, what it costs to put `aabb` under it: the growth in area, and a little of the area itself.
    #[inline(always)]
    pub fn costs(&self, probe: &SplatAabb) -> Vec4 {
        let half_area = |[x, y, z]: [Vec4; 3]| x * y + y * z + z * x;
        let before = half_area([0, 1, 2].map(|axis| self.max[axis] - self.min[axis]));
        let after =
            half_area([0, 1, 2].map(|axis| self.max[axis].max(probe.max[axis]) - self.min[axis].min(probe.min[axis])));
        after - before * 0.98
    }
}

/// One box in all four lanes.
#[derive(Clone, Copy)]
pub(super) struct SplatAabb {
    pub min: [Vec4; 3],
    pub max: [Vec4; 3],
}

impl From<Aabb> for SplatAabb {
    #[inline(always)]
    fn from(aabb: Aabb) -> Self {
        let spread = |corner: Vec3A| [Vec4::splat(corner.x), Vec4::splat(corner.y), Vec4::splat(corner.z)];
        Self { min: spread(aabb.min), max: spread(aabb.max) }
    }
}

/// The slots whose bits are set.
#[inline(always)]
pub(super) fn slots(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then(|| bits.trailing_zeros() as usize & 3)?;
        bits &= bits - 1;
        Some(slot)
    })
}
