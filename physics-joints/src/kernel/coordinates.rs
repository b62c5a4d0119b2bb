//! The value and the Jacobian of each coordinate.
//!
//! Angles are worked out in the first frame's axes, where the second frame has the attitude `q` and the spin `ω`.

use physics_constraints::batch::{Jacobian, JointBlock};
use physics_core::internal::lanes::prelude::*;

use super::angle::{atan2, count_turns, store_if_finite, twist_of};
use super::{Coordinate, Cross, Family};

/// Keeps Jacobians finite where an angle has no meaning, as twist has none when the axes are opposed.
const NEARLY_SINGULAR: f32 = 1e-3;
/// The cosine of the swing beyond which a twist that wraps is no turn: passing near the opposed pose makes it wrap too.
const OPPOSED: f32 = -0.9;

/// A coordinate at the present poses.
#[derive(Clone, Copy)]
pub struct Measure<S: Token> {
    pub jacobian: Jacobian<S>,
    /// The value is the sum of these two. Whole turns are kept apart, so that they cost no precision.
    part: Wide<S>,
    whole: Wide<S>,
    /// Where a hold keeps it.
    pub rest: Wide<S>,
}

impl<S: Token> Measure<S> {
    #[inline(always)]
    fn new(lanes: Lanes<S>, value: Wide<S>, jacobian: Jacobian<S>) -> Self {
        Self { jacobian, part: value, whole: lanes.splat(0.0), rest: lanes.splat(0.0) }
    }

    /// By how much the value exceeds `mark`.
    #[inline(always)]
    pub fn past(&self, mark: Wide<S>) -> Wide<S> {
        (self.whole - mark) + self.part
    }
}

/// What several coordinates share.
pub struct Geometry<S: Token> {
    lanes: Lanes<S>,
    /// From the first frame's axes to the world's.
    frame: Quat<S>,
    /// From the second frame's axes to the first's.
    relative: Quat<S>,
    /// The second frame's x axis, in the first.
    second: V3<S>,
    /// The angle between the x axes and its sine, if a coordinate needs them.
    swing: [Wide<S>; 2],
    /// The twist and its whole turns, if they are counted.
    twist: [Wide<S>; 2],
    /// The turn θ from the target attitude and `(1 − |θ|/2 · cot(|θ|/2)) / θ²`, if a coordinate needs them.
    turn: (V3<S>, Wide<S>),
    /// Where the constants begin among the parameters.
    constants: usize,
}

impl<S: Token> Geometry<S> {
    /// `needs` tells whether the swing and the turn are wanted.
    #[inline(always)]
    pub fn new(lanes: Lanes<S>, family: Family, block: &mut JointBlock, needs: [bool; 2]) -> Self {
        let frames = [Quat::of(lanes.load_all(&block.rotations[0])), Quat::of(lanes.load_all(&block.rotations[1]))];
        let (relative, zero) = (frames[0].inverse() * frames[1], lanes.splat(0.0));
        let (second, constants) = (relative.axes()[0], usize::from(block.layout.state));
        let (mut swing, mut twist, mut turn) = ([zero; 2], [zero; 2], (lanes.zeros(), zero));
        if needs[0] {
            let V3([x, y, z]) = second;
            let sine = Wide::<S>::sqrt(y * y + z * z);
            swing = [atan2(lanes, sine, x), sine];
        }
        if constants == 1 && !family.is_cardan() {
            let (angle, counts) = (twist_of(lanes, relative), second.0[0].simd_gt(lanes.splat(OPPOSED)));
            twist = [angle, count_turns(lanes, angle, counts, &mut block.parameters[0][..2])];
        }
        if needs[1] {
            let off = relative * Quat::of(lanes.load_all(&block.parameters[constants])).inverse();
            let (sine, cosine) = (off.xyz.norm(), off.w.abs());
            let half = atan2(lanes, sine, cosine);
            let ratio = half * lanes.inverse(sine);
            let bend = (-(ratio * cosine) + 1.0) * lanes.inverse(lanes.max(half * half * 4.0, lanes.splat(1e-6)));
            turn = (off.xyz.scaled(off.w.simd_lt(zero).select(-ratio, ratio) * 2.0), bend);
        }
        Self { lanes, frame: frames[0], relative, second, swing, twist, turn, constants }
    }

    /// One of the first frame's axes, in the world.
    #[inline(always)]
    pub fn axis(&self, axis: usize) -> V3<S> {
        self.frame.axes()[axis]
    }

    #[inline(always)]
    fn arms(&self, block: &JointBlock) -> [V3<S>; 2] {
        [self.lanes.v3(&block.arms[0]), self.lanes.v3(&block.arms[1])]
    }

    #[inline(always)]
    pub fn measure(&self, coordinate: Coordinate, block: &mut JointBlock) -> Measure<S> {
        let (lanes, zero, one) = (self.lanes, self.lanes.splat(0.0), self.lanes.splat(1.0));
        let (V3([ux, uy, uz]), [swing, sine]) = (self.second, self.swing);
        let unit = [V3([one, zero, zero]), V3([zero, one, zero]), V3([zero, zero, one])];
        // An angle, its whole turns, and the vector whose product with ω is its rate.
        let (angle, whole, rate) = match coordinate {
            Coordinate::Offset(axis) => return self.offset(axis, block),
            Coordinate::Distance => return self.distance(block),
            Coordinate::Cord => return self.cord(block),
            Coordinate::Mesh => return self.mesh(block),
            Coordinate::Twist | Coordinate::Rack => {
                // This is 1 + ux, without the cancellation.
                let (x, w) = (self.relative.xyz.0[0], self.relative.w);
                let scale = one / lanes.max((x * x + w * w) * 2.0, lanes.splat(NEARLY_SINGULAR * NEARLY_SINGULAR));
                (self.twist[0], self.twist[1], V3([one, uy * scale, uz * scale]))
            }
            Coordinate::Swing(axis) => {
                let inverse = one / lanes.max(sine, lanes.max(swing * NEARLY_SINGULAR, lanes.splat(1e-12)));
                let (ratio, along) = (swing * inverse, self.second.0[axis]);
                let bend = (ratio * ux - 1.0) * inverse * inverse * along;
                let rate = unit[axis] + V3([-(ratio * along), bend * uy, bend * uz]);
                (ratio * if axis == 1 { -uz } else { uy }, zero, rate)
            }
            Coordinate::Cone => (swing, zero, V3([zero, -uz, uy]).scaled(lanes.inverse(sine))),
            Coordinate::Turn(axis) => {
                // A row of the inverse of the exponential map's left Jacobian.
                let (turn, bend) = self.turn;
                let across = turn.cross(unit[axis]);
                (turn.0[axis], zero, unit[axis] + across.scaled(lanes.splat(0.5)) + turn.cross(across).scaled(bend))
            }
            Coordinate::Roll => {
                let (V3([x, y, z]), w) = (self.relative.xyz, self.relative.w);
                (x + x, zero, V3([w, z, -y]))
            }
            Coordinate::Cardan(cross, axis) => self.cardan(cross, axis, block),
        };
        let jacobian = Jacobian::about(lanes, self.frame.rotate(rate));
        if coordinate != Coordinate::Rack {
            return Measure { whole, ..Measure::new(lanes, angle, jacobian) };
        }
        let (offset, radius) = (self.offset(1, block), lanes.load(&block.parameters[self.constants][0]));
        Measure::new(lanes, offset.part + (whole + angle) * radius, offset.jacobian.plus(jacobian, radius))
    }

    /// The errors of the three coordinates that share a motor's force with this one.
    #[inline(always)]
    pub fn triple(&self, coordinate: Coordinate, block: &JointBlock) -> V3<S> {
        match coordinate {
            Coordinate::Turn(_) => self.turn.0,
            _ => self.frame.inverse().rotate(self.lanes.v3(&block.separation)),
        }
    }

    /// The axis turns with the first body, whose arm therefore reaches to the second anchor.
    #[inline(always)]
    fn offset(&self, axis: usize, block: &JointBlock) -> Measure<S> {
        let (axis, [first, second], separation) = (self.axis(axis), self.arms(block), self.lanes.v3(&block.separation));
        Measure::new(self.lanes, axis.dot(separation), Jacobian::along(axis, [first + separation, second]))
    }

    /// With the arms `i` and `j` and their normal `k`, `q = Rᵢ(α) Rₖ(γ) Rⱼ(β)`. The rates are the basis dual to the
    /// first arm, the second arm `v` and their normal.
    #[inline(always)]
    fn cardan(&self, cross: Cross, axis: usize, block: &mut JointBlock) -> (Wide<S>, Wide<S>, V3<S>) {
        let (lanes, zero, Cross(i, j), (k, hand)) = (self.lanes, self.lanes.splat(0.0), cross, cross.normal());
        let second = self.relative.axes();
        let [vi, vj, vk] = [second[j].0[i], second[j].0[j], second[j].0[k]];
        let square = lanes.max(vj * vj + vk * vk, lanes.splat(NEARLY_SINGULAR));
        let (y, x, parts, scale) = match axis {
            _ if axis == i => (vk, vj, [square, -(vi * vj), -(vi * vk)], square),
            _ if axis == j => (second[k].0[i], second[i].0[i], [zero, vj, vk], square),
            _ => (-vi, square.sqrt(), [zero, -vk, vj], square.sqrt()),
        };
        let (angle, mut rate) = (atan2(lanes, y * hand, x), lanes.zeros());
        [rate.0[i], rate.0[j], rate.0[k]] = parts;
        let whole = match Coordinate::Cardan(cross, axis).turns_at() {
            Some(place) => count_turns(lanes, angle, zero.simd_eq(zero), &mut block.parameters[0][place..]),
            None => zero,
        };
        (angle, whole, rate.scaled(lanes.inverse(scale)))
    }

    /// A vector's length and direction. One of no length points along the first frame's x.
    #[inline(always)]
    fn strand(&self, vector: V3<S>) -> (Wide<S>, V3<S>) {
        let length = vector.norm();
        (length, vector.scaled(self.lanes.inverse(length)).or(length.simd_gt(self.lanes.splat(1e-9)), self.axis(0)))
    }

    #[inline(always)]
    fn distance(&self, block: &JointBlock) -> Measure<S> {
        let (length, direction) = self.strand(self.lanes.v3(&block.separation));
        let rest = self.lanes.load(&block.parameters[0][0]);
        Measure { rest, ..Measure::new(self.lanes, length, Jacobian::along(direction, self.arms(block))) }
    }

    #[inline(always)]
    fn cord(&self, block: &JointBlock) -> Measure<S> {
        let (lanes, arms) = (self.lanes, self.arms(block));
        let [rest, ratio, ..] = lanes.load_all(&block.parameters[0]);
        let hanging = V3::of(lanes.load_all(&block.parameters[1])) + (lanes.v3(&block.first_shift) + arms[0]);
        let (first, down) = self.strand(hanging);
        let (second, other) =
            self.strand(hanging + lanes.v3(&block.separation) + V3::of(lanes.load_all(&block.parameters[2])));
        let linear = [down, other.scaled(ratio)];
        let jacobian = Jacobian { linear, angular: [arms[0].cross(linear[0]), arms[1].cross(linear[1])] };
        Measure { rest, ..Measure::new(lanes, first + second * ratio, jacobian) }
    }

    #[inline(always)]
    fn mesh(&self, block: &mut JointBlock) -> Measure<S> {
        let (lanes, ratio) = (self.lanes, self.lanes.load(&block.parameters[self.constants][0]));
        let mut turned = [lanes.splat(0.0); 2];
        for side in 0..2 {
            let (before, now) = (&mut block.parameters[1 + side], lanes.load_all(&block.rotations[side]));
            turned[side] = twist_of(lanes, Quat::of(lanes.load_all(before)).inverse() * Quat::of(now));
            for part in 0..4 {
                store_if_finite(lanes, &mut before[part], now[part]);
            }
        }
        let slip = lanes.load(&block.parameters[0][0]) + (turned[0] + turned[1] * ratio);
        store_if_finite(lanes, &mut block.parameters[0][0], slip);
        let angular = [self.axis(0), self.frame.rotate(self.second).scaled(ratio)];
        Measure::new(lanes, slip, Jacobian { linear: [lanes.zeros(); 2], angular })
    }
}
