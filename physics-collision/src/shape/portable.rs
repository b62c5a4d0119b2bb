//! The operations of glam's `Vec3A` that round one way on x86 and another on Arm, written so that they do not.

use glamx::{Vec3A, Vec3Swizzles};

pub(crate) trait PortableVector {
    /// The cross product. glam's fuses a multiplication and the subtraction where it can.
    fn crossed(self, other: Self) -> Self;
    /// The vector over its length. On Arm, glam's `normalize` multiplies by the inverse.
    fn unit(self) -> Self;
}

impl PortableVector for Vec3A {
    #[inline(always)]
    fn crossed(self, other: Self) -> Self {
        (self.zxy() * other - other.zxy() * self).zxy()
    }

    #[inline(always)]
    fn unit(self) -> Self {
        self / self.length()
    }
}
