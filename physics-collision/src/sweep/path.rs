//! The motion of one shape through a step, as another shape sees it.

use nalgebra::{Matrix3, Quaternion, UnitQuaternion};

use super::Motion;
use crate::geometry::{Frame, SearchVolume, V};

/// Time runs from 0 to 1. Vectors are in the frame that `b` has at the start.
pub(crate) struct Path {
    start: Frame,
    /// The centres of rotation, each in its own shape's frame.
    pub centre_a: V,
    centre_b: V,
    /// From `b`'s centre to `a`'s at the start, and how that changes.
    offset: V,
    travel: V,
    turn_a: V,
    turn_b: V,
    angle_a: f64,
    angle_b: f64,
}

pub(super) fn turned_by(turn: V, angle: f64, time: f64) -> Matrix3<f64> {
    if angle * time == 0.0 {
        return Matrix3::identity();
    }
    let (sin, cos) = libm::sincos(angle * time / 2.0);
    UnitQuaternion::new_unchecked(Quaternion::from_parts(cos, turn * (sin / angle))).to_rotation_matrix().into_inner()
}

impl Path {
    pub(super) fn new(a: &Motion, b: &Motion) -> Self {
        let frame = Frame::of(&b.start);
        let start = frame.relative(&Frame::of(&a.start));
        let [turn_a, turn_b] = [a.turn, b.turn].map(|turn| frame.axes.tr_mul(&turn.cast()));
        let (centre_a, centre_b) = (a.centre.cast(), b.centre.cast());
        let travel = frame.axes.tr_mul(&(a.travel.cast::<f64>() - b.travel.cast()));
        let (offset, angle_a, angle_b) = (start.outward(centre_a) - centre_b, turn_a.norm(), turn_b.norm());
        Self { start, centre_a, centre_b, offset, travel, turn_a, turn_b, angle_a, angle_b }
    }

    /// A path with no turning. Time may run past 1.
    pub fn straight(start: Frame, travel: V) -> Self {
        let [centre_a, centre_b, turn_a, turn_b] = [V::zeros(); 4];
        Self { start, centre_a, centre_b, offset: start.origin, travel, turn_a, turn_b, angle_a: 0.0, angle_b: 0.0 }
    }

    /// The same motion, as `a` sees it.
    pub fn reversed(&self) -> Self {
        let [offset, travel, turn_a, turn_b] =
            [-self.offset, -self.travel, self.turn_b, self.turn_a].map(|it| self.start.axes.tr_mul(&it));
        let (start, centre_a, centre_b) = (self.start.relative(&Frame::IDENTITY), self.centre_b, self.centre_a);
        Self { start, centre_a, centre_b, offset, travel, turn_a, turn_b, angle_a: self.angle_b, angle_b: self.angle_a }
    }

    /// Where `a` is in `b`'s frame.
    #[inline]
    pub fn at(&self, time: f64) -> Frame {
        let (mut axes, mut offset) = (self.start.axes, self.offset + self.travel * time);
        if self.angle_a * time > 0.0 {
            axes = turned_by(self.turn_a, self.angle_a, time) * axes;
        }
        if self.angle_b * time > 0.0 {
            let back = turned_by(-self.turn_b, self.angle_b, time);
            (axes, offset) = (back * axes, back * offset);
        }
        Frame { axes, origin: self.centre_b + offset - axes * self.centre_a }
    }

    /// The travel of every point within `arm` of `a`'s centre, if they all move in one straight line.
    #[inline]
    pub fn straight_travel(&self, arm: f64) -> Option<V> {
        (self.angle_a * arm == 0.0 && self.angle_b == 0.0).then_some(self.travel)
    }

    /// The most that such a point can move against `normal` in the time `span`.
    pub fn greatest_drop(&self, normal: V, arm: f64, span: f64) -> f64 {
        if self.angle_b > 0.0 {
            return f64::INFINITY;
        }
        (-self.travel.dot(&normal) * span).max(0.0) + (normal.cross(&self.turn_a).norm() * span).min(2.0) * arm
    }

    /// The greatest acceleration along `normal` of such a point.
    pub fn bend(&self, normal: V, arm: f64) -> f64 {
        if self.angle_b == 0.0 {
            return normal.cross(&self.turn_a).norm() * self.angle_a * arm;
        }
        let (a, b) = (self.angle_a, self.angle_b);
        let swing = normal.cross(&self.turn_b).norm();
        let tilt = (normal.cross(&self.turn_a).norm() + swing * a).min(a);
        (tilt * a + 2.0 * swing * a + swing * b) * arm + swing * (b * self.farthest() + 2.0 * self.travel.norm())
    }

    fn farthest(&self) -> f64 {
        self.offset.norm().max((self.offset + self.travel).norm())
    }

    /// A box that moves in a straight line and stays `gap` around a piece of `a`. The piece's `bounds` are in
    /// `b`'s frame at the start, and its core lies within `arm` of `a`'s centre.
    pub fn corridor(&self, (centre, half): (V, V), arm: f64, convex_radius: f64, gap: f64) -> SearchVolume {
        let (pivot, b) = (self.centre_b + self.offset, self.angle_b);
        let swing = (self.angle_a + b).min(2.0) * arm;
        let min = (centre - half).add_scalar(-swing).sup(&pivot.add_scalar(-arm - convex_radius));
        let max = (centre + half).add_scalar(swing).inf(&pivot.add_scalar(arm + convex_radius));
        let (centre, half) = ((min + max) / 2.0, (max - min) / 2.0);
        if b == 0.0 {
            return SearchVolume::cast(centre, half.add_scalar(gap), self.travel);
        }
        let deviation = (b * (b * self.farthest() + 2.0 * self.travel.norm()) / 8.0).min(2.0 * self.farthest());
        SearchVolume::cast(centre, half.add_scalar(gap + deviation), self.at(1.0).outward(self.centre_a) - pivot)
    }
}
