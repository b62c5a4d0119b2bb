//! Joints between two bodies, in lanes.
//!
//! A joint is an optional *point*, three rows that hold the anchors together, and any number of single rows.
//! After a kernel has written them, each row is made orthogonal to the point and to the locked rows before it,
//! in the metric of the masses. One pass over the rows then solves the joint as a block, and a limit or a motor
//! meets the inertia that the body really has about its hinge.

use std::mem::offset_of;
use std::ops::Range;

use super::condensed::Condensed;
use super::mobility::Mobility;
use super::store_joints::TURNING;
use super::{Ends, Motion};
use crate::joint::{Layout, RowKernel};
use crate::lanes::Block;
use crate::lanes::prelude::*;
use physics_core::internal::Coefficients;

/// How a row's error changes with the motion of each body.
pub type Jacobian<S> = Motion<S>;

/// A register of rows, as a kernel gives them.
#[derive(Clone, Copy)]
pub struct Row<S: Token> {
    /// The rate of the error is this, dotted with the velocities, less `speed`.
    pub jacobian: Jacobian<S>,
    /// In m or rad. It must be continuous in the poses, unless the row has no stiffness.
    pub error: Wide<S>,
    /// The target of the Jacobian times the velocities, in m/s or rad/s.
    pub speed: Wide<S>,
    /// The least and the greatest force. A row with a bound of zero is slack while its error has the other sign.
    pub bounds: [Wide<S>; 2],
    /// Its softness.
    pub coefficients: Coefficients<Wide<S>>,
}

/// One single row of each joint in a block.
#[derive(Clone, Default)]
pub struct RowColumns {
    /// The Jacobian's linear part for each body.
    pub linear: [[Column; 3]; 2],
    /// Its angular part.
    pub angular: [[Column; 3]; 2],
    /// `M⁻¹ Jᵀ`: the linear parts, and then the angular ones.
    pub(super) effect: [[[Column; 3]; 2]; 2],
    /// In m or rad.
    pub error: Column,
    /// The target speed.
    pub speed: Column,
    /// The least and the greatest force.
    pub bounds: [Column; 2],
    /// Stiffness, damping and compliance. The last is never negative once the effective mass is computed.
    pub coefficients: [Column; 3],
    /// The effective mass, `1 / (J M⁻¹ Jᵀ)`.
    pub mass: Column,
    /// Over one substep.
    pub impulse: Column,
    /// The second derivative of the error that comes from the path's bending, and not from acceleration.
    pub curvature: Column,
    /// The error as the kernel last gave it.
    pub(super) last_error: Column,
    /// What is taken off a rigid row's error, if the block has play.
    pub(super) play: Column,
    /// For a spring: the speed that its implicit step is not to resist. It is zero unless a solver sets it.
    pub steady: Column,
    /// For a rotor.
    pub inverse_armature: Column,
    /// Whether it ties the bodies to a rotor: a mass of one freedom, whose speed is the row's target.
    pub is_rotor: bool,
    /// Whether it is the far side of the limit before it. The two have one Jacobian, so work on that can be shared.
    pub is_twin: bool,
}

/// The three rows that hold each joint's anchors together. Their error is the block's `separation`.
#[derive(Clone, Default)]
pub struct PointRows {
    /// The effective mass at the anchors, in kg.
    pub mass: [Column; 6],
    /// Over one substep, in N s.
    pub impulse: [Column; 3],
    /// As for a single row, in m/s².
    pub curvature: [Column; 3],
}

/// Sixteen joints of one layout.
#[derive(Clone, Default)]
#[repr(C)]
pub struct JointBlock {
    /// The bodies.
    pub ends: Ends,
    /// Which rows they have.
    pub layout: Layout,
    pub(super) kernel: Option<&'static dyn RowKernel>,
    /// Whether `condensed` is in use.
    pub(super) is_condensed: bool,
    /// Whether any joint may have `play`.
    pub(super) has_play: bool,
    /// Kept when it is not in use, so that it need not be allocated again.
    pub(super) condensed: Option<Box<Condensed>>,
    /// The single rows.
    pub rows: Vec<RowColumns>,
    /// The kernel's parameters, a quad to an element.
    pub parameters: Vec<[Column; 4]>,
    /// From each centre of mass to its anchor, in m and the world's axes.
    pub arms: [[Column; 3]; 2],
    /// From the first anchor to the second, in m.
    pub separation: [Column; 3],
    /// In use if the layout says so.
    pub point: PointRows,
    /// The step's impulse on the second body so far, then its moment about the anchor.
    pub total: [[Column; 3]; 2],
    /// The arms in the bodies' axes.
    pub(super) local_arms: [[Column; 3]; 2],
    /// From the first centre of mass to the second, at the start of the step.
    pub(super) offset: [Column; 3],
    /// The gap in m between the anchors that counts as an error.
    pub tolerance: Column,
    /// What the solve does not see of that gap, and of the locked rows' errors, in m.
    pub(super) play: [Column; 2],
    /// The worst error at the start of the step, in tolerances, if the solver has had it noted. Otherwise zero.
    pub first_error: Column,
    /// How far the first centre of mass has moved in the step, in m, if there is a kernel.
    pub first_shift: [Column; 3],
    /// From each joint frame's axes to the world's, if there is a kernel.
    pub rotations: [[Column; 4]; 2],
    pub(super) local_rotations: [[Column; 4]; 2],
}

/// What comes of making a row orthogonal.
#[derive(Clone, Copy)]
pub(super) struct Mixing<S: Token> {
    /// What that takes from its error, its target speed and its curvature.
    pub taken: V3<S>,
    pub mass: Wide<S>,
    /// Its inverse mass on the whole bodies, where a solver has split them.
    pub unsplit: Wide<S>,
}

/// The occasion on which rows are written.
#[derive(Clone, Copy)]
pub(super) struct Refresh {
    /// In s.
    pub substep: f32,
    pub has_new_curvature: bool,
    /// As in the layouts.
    pub closes_gaps: bool,
}

impl Block<2> for JointBlock {
    const COLOURS: usize = 64;
    const GROUNDED_LAST: bool = true;
    const MIXES_CLASSES: bool = false;
    const GRAIN: usize = 6;

    #[inline]
    fn assign(&mut self, slots: &Slots<2>, items: &[u32; BLOCK]) {
        (self.ends.slots, self.ends.items) = (*slots, *items);
    }
}

impl<S: Token> Jacobian<S> {
    /// The product with a motion.
    #[inline(always)]
    pub fn dot(&self, other: &Self) -> Wide<S> {
        (self.linear[0].dot(other.linear[0]) + self.angular[0].dot(other.angular[0]))
            + (self.linear[1].dot(other.linear[1]) + self.angular[1].dot(other.angular[1]))
    }

    /// Of the distance along `direction` from the end of the first arm to the end of the second.
    #[inline(always)]
    pub fn along(direction: V3<S>, arms: [V3<S>; 2]) -> Self {
        Self { linear: [-direction, direction], angular: [direction.cross(arms[0]), arms[1].cross(direction)] }
    }

    /// Takes that of [`along`](Self::along) from it.
    #[inline(always)]
    fn remove_along(&mut self, direction: V3<S>, arms: [V3<S>; 2]) {
        self.linear = [self.linear[0] + direction, self.linear[1] - direction];
        self.angular = [self.angular[0] - direction.cross(arms[0]), self.angular[1] - arms[1].cross(direction)];
    }

    /// Of the second body's turn about `axis`, against the first's.
    #[inline(always)]
    pub fn about(lanes: Lanes<S>, axis: V3<S>) -> Self {
        Self { linear: [lanes.zeros(); 2], angular: [-axis, axis] }
    }
}

impl RowColumns {
    /// Stores what a kernel has worked out.
    #[inline(always)]
    pub fn write<S: Token>(&mut self, lanes: Lanes<S>, row: Row<S>) {
        self.set_jacobian(lanes, row.jacobian);
        self.write_terms(lanes, row);
    }

    /// As [`write`](Self::write), for the far side of the limit before it. It will be given that one's Jacobian.
    #[inline(always)]
    pub fn write_twin<S: Token>(&mut self, lanes: Lanes<S>, row: Row<S>) {
        self.write_terms(lanes, row);
        self.is_twin = true;
    }

    /// Stores all but the Jacobian.
    #[inline(always)]
    pub(super) fn write_terms<S: Token>(&mut self, lanes: Lanes<S>, row: Row<S>) {
        (self.is_rotor, self.is_twin) = (false, false);
        lanes.store(&mut self.error, row.error);
        lanes.store(&mut self.speed, row.speed);
        lanes.store_all(&mut self.bounds, row.bounds);
        lanes.store_all(
            &mut self.coefficients,
            [row.coefficients.stiffness, row.coefficients.damping, row.coefficients.compliance],
        );
    }

    /// Stores a rotor's row. With an armature `a` and a speed `u` it asks for `J v = u − λ / a`, which is what a damper
    /// of `a / h` does in a substep `h`. The rotor's speed then changes by the impulses that are counted.
    #[inline(always)]
    pub fn write_rotor<S: Token>(&mut self, lanes: Lanes<S>, jacobian: Jacobian<S>, armature: Wide<S>, substep: f32) {
        let (zero, endless) = (lanes.splat(0.0), lanes.splat(f32::INFINITY));
        let coefficients = Coefficients { stiffness: zero, damping: armature / substep, compliance: lanes.splat(1.0) };
        self.write(
            lanes,
            Row { jacobian, error: zero, speed: lanes.load(&self.speed), bounds: [-endless, endless], coefficients },
        );
        lanes.store(&mut self.inverse_armature, lanes.inverse(armature));
        self.is_rotor = true;
    }

    /// What the next step needs besides the force: the curvature, or by how much the axis is faster than its rotor.
    #[inline(always)]
    pub(super) fn kept_beside_force<S: Token>(&self, lanes: Lanes<S>, motion: &Motion<S>) -> Wide<S> {
        if self.is_rotor {
            self.jacobian(lanes).dot(motion) - lanes.load(&self.speed)
        } else {
            lanes.load(&self.curvature)
        }
    }

    /// Changes one row's error, in m or rad, for bodies that have been displaced. That does not count as curvature.
    #[inline]
    pub fn add_to_error(&mut self, lane: usize, change: f32) {
        self.error.0[lane] += change;
        self.last_error.0[lane] += change;
    }

    /// The rows' Jacobians.
    #[inline(always)]
    pub fn jacobian<S: Token>(&self, lanes: Lanes<S>) -> Jacobian<S> {
        Motion {
            linear: [lanes.v3(&self.linear[0]), lanes.v3(&self.linear[1])],
            angular: [lanes.v3(&self.angular[0]), lanes.v3(&self.angular[1])],
        }
    }

    /// The change of both bodies' velocities from a unit impulse, once the effective mass is computed. A twin has none.
    #[inline(always)]
    pub fn effect<S: Token>(&self, lanes: Lanes<S>) -> Motion<S> {
        let [linear, angular] = &self.effect;
        Motion {
            linear: [lanes.v3(&linear[0]), lanes.v3(&linear[1])],
            angular: [lanes.v3(&angular[0]), lanes.v3(&angular[1])],
        }
    }

    #[inline(always)]
    fn set_effect<S: Token>(&mut self, lanes: Lanes<S>, effect: Motion<S>) {
        for side in 0..2 {
            lanes.store_all(&mut self.effect[0][side], effect.linear[side].0);
            lanes.store_all(&mut self.effect[1][side], effect.angular[side].0);
        }
    }

    #[inline(always)]
    fn set_jacobian<S: Token>(&mut self, lanes: Lanes<S>, jacobian: Jacobian<S>) {
        for side in 0..2 {
            lanes.store_all(&mut self.linear[side], jacobian.linear[side].0);
            lanes.store_all(&mut self.angular[side], jacobian.angular[side].0);
        }
    }

    /// The error, the target speed and the curvature, which change with the Jacobian when rows are mixed.
    #[inline(always)]
    pub(super) fn targets<S: Token>(&self, lanes: Lanes<S>) -> V3<S> {
        V3([lanes.load(&self.error), lanes.load(&self.speed), lanes.load(&self.curvature)])
    }

    /// Whether any compliance is still given as a share of the row's inverse mass.
    #[inline(always)]
    pub(super) fn has_relative_compliance<S: Token>(&self, lanes: Lanes<S>) -> bool {
        lanes.load(&self.coefficients[2]).simd_lt(lanes.splat(0.0)).any_true()
    }

    /// Takes up what making the row orthogonal has led to. A curvature that is not new belongs to an orthogonal row already.
    #[inline(always)]
    pub(super) fn mix<S: Token>(&mut self, lanes: Lanes<S>, mixing: Mixing<S>, is_locked: bool, refresh: Refresh) {
        let V3([error, speed, curvature]) = self.targets(lanes) - mixing.taken;
        if is_locked || refresh.closes_gaps {
            lanes.store(&mut self.error, error);
        }
        if !self.is_rotor {
            lanes.store(&mut self.speed, speed);
        }
        if refresh.has_new_curvature {
            lanes.store(&mut self.curvature, curvature);
        }
        lanes.store(&mut self.mass, mixing.mass);
        let compliance = lanes.load(&self.coefficients[2]);
        let is_relative = compliance.simd_lt(lanes.splat(0.0));
        lanes.store(&mut self.coefficients[2], is_relative.select(-compliance * mixing.unsplit, compliance));
        let [low, high] = lanes.load_all(&self.bounds);
        let impulse = lanes.clamp(lanes.load(&self.impulse), low * refresh.substep, high * refresh.substep);
        lanes.store(&mut self.impulse, impulse);
    }
}

impl Ends {
    /// The change of both bodies' velocities from a unit impulse along a row.
    #[inline(always)]
    pub fn effect<S: Token>(&self, lanes: Lanes<S>, jacobian: &Jacobian<S>) -> Motion<S> {
        let first = self.response(lanes, 0, jacobian.linear[0], jacobian.angular[0]);
        let second = self.response(lanes, 1, jacobian.linear[1], jacobian.angular[1]);
        Motion { linear: [first.0, second.0], angular: [first.1, second.1] }
    }
}

impl JointBlock {
    /// How many joints there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.ends.slots.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The error of a single row that counts as much as a gap of 1 m. Those of a joint with a point are angles.
    #[inline(always)]
    pub fn row_unit(&self) -> f32 {
        if self.layout.point { TURNING } else { 1.0 }
    }

    /// Where the columns lie that a sweep reads, apart from the single rows.
    #[inline(always)]
    pub fn swept_bytes(&self) -> Range<usize> {
        self.ends.bytes_up_to(offset_of!(Self, total) + size_of::<[Column; 3]>())
    }

    /// Where the columns lie that a refresh reads.
    #[inline(always)]
    pub(super) fn refreshed_bytes(&self) -> Range<usize> {
        self.ends.bytes_up_to(offset_of!(Self, tolerance))
    }

    /// Gives an impulse to the second bodies at their anchors, and takes it from the first.
    #[inline(always)]
    pub fn apply_at_point<S: Token>(&self, lanes: Lanes<S>, motion: &mut Motion<S>, impulse: V3<S>) {
        if !self.ends.grounded {
            let change = self.ends.response(lanes, 0, impulse, lanes.v3(&self.arms[0]).cross(impulse));
            motion.linear[0] -= change.0;
            motion.angular[0] -= change.1;
        }
        let change = self.ends.response(lanes, 1, impulse, lanes.v3(&self.arms[1]).cross(impulse));
        motion.linear[1] += change.0;
        motion.angular[1] += change.1;
    }

    /// Applies `share` of all the impulses that the joints hold.
    #[inline(always)]
    pub fn warm_start<S: Token>(&self, lanes: Lanes<S>, motion: &mut Motion<S>, share: f32) {
        let point = if self.layout.point { lanes.v3(&self.point.impulse) } else { lanes.zeros() };
        if self.rows.is_empty() {
            return self.apply_at_point(lanes, motion, point.scaled(lanes.splat(share)));
        }
        if self.is_condensed {
            let (torque, share) = (self.held_torque(lanes), lanes.splat(share));
            return self.apply_condensed(lanes, motion, point.scaled(share), torque.scaled(share));
        }
        let mut sum = Jacobian::along(point, [lanes.v3(&self.arms[0]), lanes.v3(&self.arms[1])]);
        for index in (0..self.rows.len()).filter(|&index| !self.rows[index].is_twin) {
            sum = sum.plus(self.rows[index].jacobian(lanes), self.impulse_with_twin(lanes, index));
        }
        *motion = motion.plus(self.ends.effect(lanes, &sum), lanes.splat(share));
    }

    #[inline(always)]
    pub(super) fn impulse_with_twin<S: Token>(&self, lanes: Lanes<S>, index: usize) -> Wide<S> {
        let own = lanes.load(&self.rows[index].impulse);
        match self.rows.get(index + 1) {
            Some(twin) if twin.is_twin => own + lanes.load(&twin.impulse),
            _ => own,
        }
    }

    /// Adds `share` of the held impulses to the step's total.
    #[inline(always)]
    pub fn count<S: Token>(&mut self, lanes: Lanes<S>, share: f32) {
        let mut force = lanes.v3(&self.total[0]);
        if self.layout.point {
            force += lanes.v3(&self.point.impulse).scaled(lanes.splat(share));
        }
        if let Some(condensed) = self.condensed() {
            let wrench = condensed.wrench(lanes, force, self.held_torque(lanes).scaled(lanes.splat(share)));
            let torque = lanes.v3(&self.total[1]) + wrench.angular;
            force = wrench.linear;
            lanes.store_all(&mut self.total[1], torque.0);
        } else if !self.rows.is_empty() {
            let (mut linear, mut angular) = (lanes.zeros(), lanes.zeros());
            for index in 0..self.rows.len() {
                if self.rows[index].is_twin {
                    continue;
                }
                let (impulse, row) = (self.impulse_with_twin(lanes, index) * share, &mut self.rows[index]);
                if row.is_rotor {
                    let speed = lanes.load(&row.speed) - impulse * lanes.load(&row.inverse_armature);
                    lanes.store(&mut row.speed, speed);
                }
                linear += lanes.v3(&row.linear[1]).scaled(impulse);
                angular += lanes.v3(&row.angular[1]).scaled(impulse);
            }
            let torque = lanes.v3(&self.total[1]) + (angular - lanes.v3(&self.arms[1]).cross(linear));
            force += linear;
            lanes.store_all(&mut self.total[1], torque.0);
        }
        lanes.store_all(&mut self.total[0], force.0);
    }

    /// Computes each row's effective mass, and makes the rows orthogonal. They must be freshly written.
    #[inline(always)]
    pub(super) fn compute_effective_mass<S: Token>(&mut self, lanes: Lanes<S>, refresh: Refresh) {
        let (mut mobility, mut point) = (Mobility::of(lanes, self), None);
        if self.layout.point {
            let factors = mobility.factor(self.point_response(lanes, 0).0 + self.point_response(lanes, 1).0);
            lanes.store_all(&mut self.point.mass, factors.inverse().0);
            point = Some(factors);
        }
        let (zero, mut jacobian, stand_in) = (lanes.splat(0.0), Jacobian::zero(lanes), mobility.stand_in());
        let mut mixing = Mixing { taken: lanes.zeros(), mass: zero, unsplit: zero };
        for index in 0..self.rows.len() {
            if !self.rows[index].is_twin {
                (jacobian, mixing.taken) = (self.rows[index].jacobian(lanes), lanes.zeros());
                let effect = self.ends.effect(lanes, &jacobian);
                let least = mobility.least_left(&jacobian, jacobian.dot(&effect));
                if let Some(factors) = point {
                    let overlap = factors.solve(effect.relative(lanes, &self.arms).0);
                    jacobian.remove_along(overlap, [lanes.v3(&self.arms[0]), lanes.v3(&self.arms[1])]);
                    mixing.taken.0[0] = overlap.dot(lanes.v3(&self.separation));
                    mixing.taken.0[2] = overlap.dot(lanes.v3(&self.point.curvature));
                }
                let given = jacobian;
                for locked in &self.rows[..index.min(self.layout.locked.into())] {
                    let mut overlap = locked.jacobian(lanes).dot(&effect);
                    if let Some(stand_in) = stand_in {
                        overlap += self.along_locks(lanes, [&locked.jacobian(lanes), &given], stand_in);
                    }
                    let overlap = overlap * lanes.load(&locked.mass);
                    jacobian = jacobian.plus(locked.jacobian(lanes), -overlap);
                    mixing.taken += locked.targets(lanes).scaled(overlap);
                }
                let effect = self.ends.effect(lanes, &jacobian);
                self.rows[index].set_effect(lanes, effect);
                let mut left = jacobian.dot(&effect);
                if let Some(stand_in) = stand_in {
                    left += self.along_locks(lanes, [&jacobian; 2], stand_in);
                }
                mixing.mass = lanes.only(left.simd_gt(least), lanes.inverse(left));
                if self.rows[index].has_relative_compliance(lanes) {
                    mixing.unsplit = jacobian.dot(&self.ends.on_whole(lanes, effect));
                }
            }
            self.rows[index].set_jacobian(lanes, jacobian);
            self.rows[index].mix(lanes, mixing, index < self.layout.locked.into(), refresh);
        }
    }

    /// What the inverse mass and inertia that stand in for locked axes add to `J₁ M⁻¹ J₂ᵀ`.
    #[inline(always)]
    fn along_locks<S: Token>(
        &self,
        lanes: Lanes<S>,
        [a, b]: [&Jacobian<S>; 2],
        [mass, inertia]: [V3<S>; 2],
    ) -> Wide<S> {
        a.linear[1].dot(b.linear[1].times(mass)) + self.torque_of(lanes, a).dot(self.torque_of(lanes, b).times(inertia))
    }

    /// The moment about the second anchor of a unit impulse along a row.
    #[inline(always)]
    fn torque_of<S: Token>(&self, lanes: Lanes<S>, jacobian: &Jacobian<S>) -> V3<S> {
        jacobian.angular[1] - lanes.v3(&self.arms[1]).cross(jacobian.linear[1])
    }

    /// How the velocity of one body's anchor answers an impulse there, and the spin from a unit impulse along each axis.
    #[inline(always)]
    pub(super) fn point_response<S: Token>(&self, lanes: Lanes<S>, side: usize) -> (Sym3<S>, [V3<S>; 3]) {
        let (arm, (mass, Sym3([xx, yy, zz, xy, xz, yz]))) =
            (lanes.v3(&self.arms[side]), self.ends.inverses(lanes, side));
        let V3([x, y, z]) = arm;
        let spins = [
            V3::<S>([xy * z - xz * y, yy * z - yz * y, yz * z - zz * y]),
            V3::<S>([xz * x - xx * z, yz * x - xy * z, zz * x - xz * z]),
            V3::<S>([xx * y - xy * x, xy * y - yy * x, xz * y - yz * x]),
        ];
        let [V3(from_x), V3(from_y), V3(from_z)] = [spins[0].cross(arm), spins[1].cross(arm), spins[2].cross(arm)];
        (Sym3::new(mass + V3([from_x[0], from_y[1], from_z[2]]), V3([from_x[1], from_x[2], from_y[2]])), spins)
    }

    /// Multiplies every impulse that the joints hold.
    #[inline]
    pub fn scale_impulses(&mut self, scale: f32) {
        let rows = self.rows.iter_mut().map(|row| &mut row.impulse);
        self.point.impulse.iter_mut().chain(rows).for_each(|column| column.scale(scale));
    }
}
