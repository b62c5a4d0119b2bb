//! The projection of a joint's rows (Catto, "Soft Constraints", GDC 2011).
//!
//! A row with Jacobian `J`, effective mass `m = 1 / (J M⁻¹ Jᵀ)`, error `C` and held impulse `λ` gets
//!
//! `λ' = clamp(s (λ − m (J v + β C + κ t − u)), low · h, high · h)`, and then `v' = v + M⁻¹ Jᵀ (λ' − λ)`.
//!
//! Here `β` is the bias rate, `s` the mass scale, `u` the target speed and `h` the substep. The curvature `κ` is the
//! part of `C̈` that comes from the path's bending, and `t` the time from the poses to the middle of the motion. The
//! point's three rows are one block, with a 3 × 3 effective mass and no bounds.

use physics_constraints::batch::{Ends, JointBlock, Motion, RowColumns, Wrench};
use physics_constraints::lanes::prelude::*;

use super::{SweepSoftness, implicitness, spring};

/// The fastest that a joint is pulled together, in m/s or rad/s.
pub const MAX_PULL_SPEED: f32 = 30.0;

/// Solves a register of joints against `motion`, and returns by how much that changed a row's speed.
#[inline(always)]
pub fn project<S: Token>(
    lanes: Lanes<S>,
    block: &mut JointBlock,
    motion: &mut Motion<S>,
    softness: SweepSoftness,
) -> Wide<S> {
    if block.condensed().is_none() {
        return project_whole_rows(lanes, block, motion, softness);
    }
    let (wrench, residual) = solve_condensed(lanes, block, motion.relative(lanes, &block.arms), softness);
    block.ends.apply(lanes, motion, &block.arms, wrench);
    residual
}

/// Solves the point against the anchors' relative `velocity`. Returns the change of its impulse, and of their speed.
#[inline(always)]
fn solve_point<S: Token>(
    lanes: Lanes<S>,
    block: &mut JointBlock,
    velocity: V3<S>,
    softness: SweepSoftness,
) -> (V3<S>, Wide<S>) {
    let (speed, before) = (velocity + point_bias(lanes, block, softness), lanes.v3(&block.point.impulse));
    let after = (before - lanes.sym3(&block.point.mass) * speed).scaled(lanes.splat(softness.mass_scale));
    lanes.store_all(&mut block.point.impulse, after.0);
    (after - before, speed.0[0].abs() + speed.0[1].abs() + speed.0[2].abs())
}

/// Solves a register of joints against the `relative` motion at their anchors. Returns the wrench that is due there, and by how
/// much it changes a row's speed.
///
/// # Panics
/// If the block is not [condensed](JointBlock::condensed).
#[inline(always)]
pub fn solve_condensed<S: Token>(
    lanes: Lanes<S>,
    block: &mut JointBlock,
    relative: (V3<S>, V3<S>),
    softness: SweepSoftness,
) -> (Wrench<S>, Wide<S>) {
    const MISUSE: &str = "the joints are not condensed";
    let (at_point, mut residual) = solve_point(lanes, block, relative.0, softness);
    let (mut spin, mut torque) = (block.condensed().expect(MISUSE).spin(lanes, relative), lanes.zeros());
    let mut rows = &mut block.rows[..];
    while let Some((row, rest)) = rows.split_first_mut() {
        let speed = row.axis(lanes).dot(spin);
        let (change, later) = project_with_twin(lanes, row, rest, speed, softness);
        (spin, torque) = (spin + row.turning(lanes).scaled(change), torque + row.axis(lanes).scaled(change));
        (rows, residual) = (later, lanes.max(change.abs() * lanes.inverse(lanes.load(&row.mass)), residual));
    }
    (block.condensed().expect(MISUSE).wrench(lanes, at_point, torque), residual)
}

/// As [`project`], for a block that is not condensed.
#[inline(always)]
pub fn project_whole_rows<S: Token>(
    lanes: Lanes<S>,
    block: &mut JointBlock,
    motion: &mut Motion<S>,
    softness: SweepSoftness,
) -> Wide<S> {
    let mut residual = lanes.splat(0.0);
    if block.layout.point {
        let at_point;
        (at_point, residual) = solve_point(lanes, block, motion.relative(lanes, &block.arms).0, softness);
        block.apply_at_point(lanes, motion, at_point);
    }
    let last_rotor = block.layout.has_rotors.then(|| block.rows.iter().rposition(|row| row.is_rotor)).flatten();
    let plain = last_rotor.map_or(block.rows.len(), |last| last + 1);
    let (earlier, beside_rotors) = block.rows.split_at_mut(plain);
    let mut rows = &mut *earlier;
    while let Some((row, rest)) = rows.split_first_mut() {
        let speed = row.jacobian(lanes).dot(motion);
        let (change, later) = project_with_twin(lanes, row, rest, speed, softness);
        *motion = motion.plus(row.effect(lanes), change);
        (rows, residual) = (later, lanes.max(change.abs() * lanes.inverse(lanes.load(&row.mass)), residual));
    }
    for row in beside_rotors {
        residual = lanes.max(project_with_rotors(lanes, &block.ends, row, earlier, motion, softness), residual);
    }
    residual
}

/// Solves a row, and its twin if that is the first of the `rest`. Returns the change of their impulse, and the rows after them.
#[inline(always)]
fn project_with_twin<'a, S: Token>(
    lanes: Lanes<S>,
    row: &mut RowColumns,
    rest: &'a mut [RowColumns],
    speed: Wide<S>,
    softness: SweepSoftness,
) -> (Wide<S>, &'a mut [RowColumns]) {
    let change = project_row(lanes, row, speed, lanes.splat(0.0), softness);
    if !rest.first().is_some_and(|next| next.is_twin) {
        return (change, rest);
    }
    (change + project_row(lanes, &mut rest[0], speed, change, softness), &mut rest[1..])
}

/// Returns the change of a row's impulse. Its `speed` does not show yet what has been `given` along the same Jacobian.
#[inline(always)]
fn project_row<S: Token>(
    lanes: Lanes<S>,
    row: &mut RowColumns,
    speed: Wide<S>,
    given: Wide<S>,
    softness: SweepSoftness,
) -> Wide<S> {
    let (before, (bias, scale, acts)) = (lanes.load(&row.impulse), row_terms(lanes, row, softness));
    let wanted = scale * ((before - given) - lanes.load(&row.mass) * (speed + bias));
    let after = bounded(lanes, row, (acts & is_engaged(lanes, row, softness)).select(wanted, before), softness.substep);
    lanes.store(&mut row.impulse, after);
    after - before
}

/// Solves a row that comes after a joint's rotors, and lets each of those take its share of the change at once.
///
/// Alone, a limit or a motor would meet only the light link. The heavy rotor would then undo nearly all that it did, and
/// the two would take turns without end. A rotor `r` of armature `a` takes the share `J_r M⁻¹ Jᵀ / (J_r M⁻¹ J_rᵀ + 1 / a)`.
#[inline(always)]
fn project_with_rotors<S: Token>(
    lanes: Lanes<S>,
    ends: &Ends,
    row: &mut RowColumns,
    earlier: &mut [RowColumns],
    motion: &mut Motion<S>,
    softness: SweepSoftness,
) -> Wide<S> {
    let (zero, mut jacobian) = (lanes.splat(0.0), row.jacobian(lanes));
    let (own_effect, mut shares, mut yielding, mut lag) = (ends.effect(lanes, &jacobian), [zero; 6], zero, zero);
    for (share, rotor) in shares.iter_mut().zip(earlier.iter().filter(|row| row.is_rotor)) {
        let (along, inverse_armature) = (rotor.jacobian(lanes), lanes.load(&rotor.inverse_armature));
        *share = along.dot(&own_effect) * lanes.inverse(lanes.inverse(lanes.load(&rotor.mass)) + inverse_armature);
        jacobian = jacobian.plus(along, -*share);
        yielding += *share * *share * inverse_armature;
        lag += *share * (lanes.load(&rotor.speed) - lanes.load(&rotor.impulse) * inverse_armature);
    }
    let effect = ends.effect(lanes, &jacobian);
    let (before, mass) = (lanes.load(&row.impulse), lanes.inverse(jacobian.dot(&effect) + yielding));
    let (bias, scale, acts) = terms_at_mass(lanes, row, mass, softness);
    let wanted = scale * (before - mass * (jacobian.dot(motion) + lag + bias));
    let after = bounded(lanes, row, (acts & is_engaged(lanes, row, softness)).select(wanted, before), softness.substep);
    lanes.store(&mut row.impulse, after);
    *motion = motion.plus(effect, after - before);
    for (share, rotor) in shares.into_iter().zip(earlier.iter_mut().filter(|row| row.is_rotor)) {
        let impulse = lanes.load(&rotor.impulse) - share * (after - before);
        lanes.store(&mut rotor.impulse, impulse);
    }
    (after - before).abs() * lanes.inverse(mass)
}

/// What is added to the anchors' relative velocity to make the point's residual.
#[inline(always)]
pub fn point_bias<S: Token>(lanes: Lanes<S>, block: &JointBlock, softness: SweepSoftness) -> V3<S> {
    let bend = lanes.v3(&block.point.curvature).scaled(lanes.splat(softness.lead));
    if softness.bias_rate == 0.0 {
        return bend;
    }
    let separation = lanes.v3(&block.separation);
    bend + separation
        .scaled(lanes.min(lanes.splat(MAX_PULL_SPEED) / separation.norm(), lanes.splat(softness.bias_rate)))
}

/// What is added to a row's speed to make its residual, its scale, and whether it takes part in this sweep.
#[inline(always)]
pub fn row_terms<S: Token>(lanes: Lanes<S>, row: &RowColumns, softness: SweepSoftness) -> (Wide<S>, Wide<S>, Mask<S>) {
    terms_at_mass(lanes, row, lanes.load(&row.mass), softness)
}

#[inline(always)]
fn terms_at_mass<S: Token>(
    lanes: Lanes<S>,
    row: &RowColumns,
    mass: Wide<S>,
    softness: SweepSoftness,
) -> (Wide<S>, Wide<S>, Mask<S>) {
    let (zero, one, most) = (lanes.splat(0.0), lanes.splat(1.0), lanes.splat(MAX_PULL_SPEED));
    if row.is_rotor {
        let scale = one / (mass * lanes.load(&row.inverse_armature) + 1.0);
        return (-lanes.load(&row.speed), scale, zero.simd_eq(zero));
    }
    let (error, coefficients) = (lanes.load(&row.error), lanes.load_all(&row.coefficients));
    let (rigid, slack) = ((coefficients[1] + coefficients[2]).simd_eq(zero), is_slack(lanes, row));
    let firm = slack.select(error * softness.substep.recip(), lanes.clamp(error * softness.bias_rate, -most, most));
    let ahead = lanes.load(&row.curvature) * softness.lead - lanes.load(&row.speed);
    let scale = slack.select(one, lanes.splat(softness.mass_scale));
    if rigid.all_true() {
        return (firm + ahead, scale, rigid);
    }
    let ahead_by = implicitness(lanes, coefficients[0], coefficients[2] * mass, softness.substep) * softness.substep;
    let (sprung, yielding) =
        spring(lanes, coefficients, mass, error - lanes.load(&row.steady) * ahead_by, softness.substep);
    let (bias, scale) = (rigid.select(firm, sprung) + ahead, rigid.select(scale, yielding));
    let motor = (coefficients[0] + coefficients[2]).simd_eq(zero);
    (bias, scale, if softness.springs { zero.simd_eq(zero) } else { rigid | motor })
}

/// Whether a row that can only push or only pull has room to move.
#[inline(always)]
pub fn is_slack<S: Token>(lanes: Lanes<S>, row: &RowColumns) -> Mask<S> {
    let (zero, error, [low, high]) = (lanes.splat(0.0), lanes.load(&row.error), lanes.load_all(&row.bounds));
    (low.simd_eq(zero) & error.simd_gt(zero)) | (high.simd_eq(zero) & error.simd_lt(zero))
}

/// After the move, a row that is slack and holds nothing is not. Slowing it would rob it of its jerk in the next substep.
#[inline(always)]
fn is_engaged<S: Token>(lanes: Lanes<S>, row: &RowColumns, softness: SweepSoftness) -> Mask<S> {
    let zero = lanes.splat(0.0);
    if softness.springs { zero.simd_eq(zero) } else { !(is_slack(lanes, row) & lanes.load(&row.impulse).simd_eq(zero)) }
}

/// `impulse`, held to the row's bounds. A row that nothing can move holds none.
#[inline(always)]
pub fn bounded<S: Token>(lanes: Lanes<S>, row: &RowColumns, impulse: Wide<S>, substep: f32) -> Wide<S> {
    let [low, high] = lanes.load_all(&row.bounds);
    lanes.only(lanes.load(&row.mass).simd_gt(lanes.splat(0.0)), lanes.clamp(impulse, low * substep, high * substep))
}

/// How many sweeps the joints of a block get, where the solver's own number is `usual`.
#[inline(always)]
pub fn sweeps_of(block: &JointBlock, usual: u32) -> u32 {
    if block.layout.iterations == 0 { usual } else { block.layout.iterations.into() }
}
