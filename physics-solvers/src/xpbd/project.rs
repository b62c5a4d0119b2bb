//! Projections of position. With compliance `α`, a row's correction is `Δλ = −(C + α λ / h²) / (K + α / h²)`.
//! Here `λ` and the corrections are divided by the substep `h`, which makes them impulses and velocities.

use super::motor;
use crate::blocks::contact::EASING_RATE;
use crate::blocks::joint::{MAX_PULL_SPEED, bounded, is_slack};
use crate::blocks::prelude::*;
use crate::blocks::{JointBlock, MAX_PUSH_SPEED, Motion, PatchBlock, RowColumns, contact};

/// The most of a row's speed that its damper takes in the pass over the velocities.
const LATE_DAMPING: f32 = 0.5;

/// What is kept of a block of patches through a step.
#[derive(Default)]
pub struct PatchState {
    /// Each point's overlap that no load explains, in m.
    stale: [Column; 4],
    /// The speed at which each lets that out, in m/s.
    easing: [Column; 4],
    /// The speed at which an overlap from earlier substeps is pushed out, in m/s.
    push_speed: Column,
    /// The slip that each patch will have if it slides in this substep, in m.
    dragged: [Column; 3],
    /// The whole normal impulse of the last substep, in N s.
    last_load: Column,
}

/// Finds how much of each point's overlap its load does not explain: what it was created with,
/// or what a softer solver has left. Projected at once, that would throw the bodies apart. A slip that its
/// friction does not explain is forgotten.
#[inline(always)]
pub fn find_stale<S: Token>(lanes: Lanes<S>, block: &mut PatchBlock, state: &mut PatchState, substep: f32, step: f32) {
    let (load, zero) = (block.pressure(lanes).0[0], lanes.splat(0.0));
    let (speed, rate) = (load * lanes.load(&block.response[0]), EASING_RATE / (1.0 + EASING_RATE * step));
    lanes.store(&mut state.last_load, load);
    lanes.store(&mut state.push_speed, speed + MAX_PUSH_SPEED);
    for (index, point) in block.points().iter().enumerate() {
        let stale = lanes.max(-lanes.load(&point.gap) - speed * (1.5 * substep), zero);
        let eased = lanes.min(contact::eased_overlap::<S>(lanes.load(&block.tolerance), stale), stale);
        lanes.store(&mut state.stale[index], stale);
        lanes.store(&mut state.easing[index], eased * rate);
    }
    let slip = lanes.v3(&block.slip);
    let held =
        lanes.v3(&block.friction_impulse).norm() * lanes.inverse(lanes.load(&block.friction_mass)) * (2.0 * substep);
    lanes.store_all(&mut block.slip, slip.scaled(lanes.min(held / slip.norm(), lanes.splat(1.0))).0);
}

/// Pushes the points out of the surface, and holds a sticking patch where it first stuck.
#[inline(always)]
pub fn patch<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    state: &mut PatchState,
    correction: &mut Motion<S>,
    [shift, velocity]: [Shared<'_, 2>; 2],
    substep: f32,
    elapsed: f32,
) {
    let (axes, zero, rate) = (block.axes(lanes), lanes.splat(0.0), substep.recip());
    let moved = block.relative(lanes, shift);
    let (normal_shift, earlier) = (axes.normal_motion(moved), lanes.v3(&block.normal_shift));
    let mut corrected = axes.normal_motion(correction.relative(lanes, &block.arms));
    let (mut errors, mut load) = ([zero; 4], zero);
    for (index, point) in block.points().iter().enumerate() {
        let allowed = lanes.load(&state.stale[index]) - lanes.load(&state.easing[index]) * elapsed;
        let (gap, push_speed) = (lanes.load(&point.gap) + point.at(lanes, normal_shift), lanes.load(&state.push_speed));
        errors[index] = (gap + allowed) * rate;
        // What the velocities have closed is undone at once, and the rest at a bounded speed. What a neighbour's push has
        // closed is part of the rest: in a jam the two would otherwise outbid each other in every substep.
        if errors[index].simd_lt(-push_speed).any_true() {
            let closing = lanes.min(point.at(lanes, axes.normal_motion(block.relative(lanes, velocity))), zero);
            errors[index] = lanes.max(errors[index], closing - push_speed);
        }
    }
    let mut change = project_pairs(lanes, block, &mut corrected, errors);
    for index in 0..block.points_used.min(4) {
        let point = &block.points[index];
        let (before, mass) = (lanes.load(&point.impulse), lanes.load(&point.mass));
        let (mut error, mut scale) = (errors[index], lanes.splat(1.0));
        if let Some(surface) = block.surface() {
            let gap = lanes.load(&point.gap) + point.at(lanes, normal_shift);
            let closed = point.at(lanes, normal_shift - earlier);
            let coefficients = lanes.load_all(&surface.coefficients);
            let (soft_error, soft_scale) =
                yielding(lanes, coefficients, mass, gap, lanes.only(gap.simd_lt(zero), closed * rate), substep);
            let soft = (coefficients[1] + coefficients[2]).simd_gt(zero);
            (error, scale) = (soft.select(soft_error, error), soft.select(soft_scale, scale));
        }
        let after = lanes.max(scale * (before - mass * (point.at(lanes, corrected) + error)), zero);
        corrected += point.effect(lanes, &block.response).scaled(after - before);
        change += point.row_times(lanes, after - before);
        load += after;
        lanes.store(&mut block.points[index].impulse, after);
    }
    block.apply(lanes, correction, axes.normal_wrench(change));
    lanes.store_all(&mut block.normal_shift, (normal_shift + corrected.scaled(lanes.splat(substep))).0);

    let radius = lanes.load(&block.radius);
    let uncorrected = contact::slip(lanes, block, &axes, moved, elapsed);
    let slipped = uncorrected.scaled(lanes.splat(rate)) + axes.sliding(correction.relative(lanes, &block.arms), radius);
    let (before, mass) = (lanes.v3(&block.friction_impulse), lanes.load(&block.friction_mass));
    // One sweep finds only part of the load, and the pass over the velocities the rest.
    let load = lanes.only(load.simd_gt(zero), lanes.max(load, lanes.load(&state.last_load)));
    let (after, slides) = contact::within_friction(lanes, block, before, slipped.scaled(mass), load);
    lanes.store_all(&mut block.friction_impulse, after.0);
    block.apply(lanes, correction, axes.friction_wrench(after - before, radius));

    // A patch that slides drags its anchor along, if the pass over the velocities agrees that it slides.
    let excess = (before - slipped.scaled(mass) - after).scaled(lanes.only(slides, lanes.inverse(mass) * substep));
    // A huge load could hold any slip, which would fling the bodies once it let go.
    let kept = lanes.min(lanes.splat(MAX_PUSH_SPEED) / slipped.norm(), lanes.splat(1.0));
    let anchor = lanes.v3(&block.slip);
    let bounded = anchor + slipped.scaled((kept - 1.0) * substep);
    lanes.store_all(&mut block.slip, bounded.0);
    lanes.store_all(&mut state.dragged, (anchor + excess).or(slides, bounded).0);
}

/// Projects both points of each rigid patch that has two at once, where both push. Returns the change of the pressure.
///
/// One after the other, the first would take most of a narrow patch's load in every substep, and steer a rolling coin.
#[inline(always)]
fn project_pairs<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    corrected: &mut V3<S>,
    errors: [Wide<S>; 4],
) -> V3<S> {
    /// Below this squared sine between their rows, two points are as good as one.
    const DISTINCT: f32 = 1e-4;
    let (zero, [first, second, third, _]) = (lanes.splat(0.0), &block.points);
    let is_pair = lanes.load(&second.mass).simd_gt(zero)
        & if block.points_used > 2 { lanes.load(&third.mass) } else { zero }.simd_eq(zero);
    if block.points_used < 2 || !is_pair.any_true() {
        return lanes.zeros();
    }
    let effects = [first.effect(lanes, &block.response), second.effect(lanes, &block.response)];
    let (a, b, c) = (first.at(lanes, effects[0]), first.at(lanes, effects[1]), second.at(lanes, effects[1]));
    let residuals = [first.at(lanes, *corrected) + errors[0], second.at(lanes, *corrected) + errors[1]];
    let determinant = a * c - b * b;
    let steps =
        [(b * residuals[1] - c * residuals[0]) / determinant, (b * residuals[0] - a * residuals[1]) / determinant];
    let before = [lanes.load(&first.impulse), lanes.load(&second.impulse)];
    let both_push = lanes.min(before[0] + steps[0], before[1] + steps[1]).simd_gt(zero);
    let acts = is_pair & is_rigid(lanes, block) & determinant.simd_gt(a * c * DISTINCT) & both_push;
    let mut change = lanes.zeros();
    for index in 0..2 {
        let step = lanes.only(acts, steps[index]);
        *corrected += effects[index].scaled(step);
        change += block.points[index].row_times(lanes, step);
        lanes.store(&mut block.points[index].impulse, before[index] + step);
    }
    change
}

#[inline(always)]
fn is_rigid<S: Token>(lanes: Lanes<S>, block: &PatchBlock) -> Mask<S> {
    let zero = lanes.splat(0.0);
    match block.surface() {
        Some(surface) => (lanes.load(&surface.coefficients[1]) + lanes.load(&surface.coefficients[2])).simd_eq(zero),
        None => zero.simd_eq(zero),
    }
}

/// Stops the points that were pushed from opening or closing, and applies rolling friction.
/// Returns by how much that changed the normal velocity.
#[inline(always)]
pub fn solve_velocities<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    state: &mut PatchState,
    motion: &mut Motion<S>,
) -> Wide<S> {
    let (axes, zero) = (block.axes(lanes), lanes.splat(0.0));
    let start = block.normal_speeds(lanes, &axes, motion.relative(lanes, &block.arms));
    let (mut speeds, mut change, mut load) = (start, lanes.zeros(), zero);
    if block.points_used > 1 {
        let deep = block.least_gap(lanes).simd_lt(lanes.load(&block.tolerance) * -0.1);
        if deep.any_true() {
            change = contact::relax_together(lanes, block, &mut speeds, deep);
        }
    }
    let rigid = is_rigid(lanes, block);
    for point in &mut block.points[..block.points_used.min(4)] {
        let before = lanes.load(&point.impulse);
        let stopped = lanes.max(before - lanes.load(&point.mass) * point.at(lanes, speeds), zero);
        let after = (rigid & before.simd_gt(zero)).select(stopped, before);
        speeds += point.effect(lanes, &block.response).scaled(after - before);
        change += point.row_times(lanes, after - before);
        load += after;
        lanes.store(&mut point.impulse, after);
    }
    block.apply(lanes, motion, axes.normal_wrench(change));
    let (wrench, slides) = contact::solve_friction(lanes, block, &axes, motion.relative(lanes, &block.arms), load);
    block.apply(lanes, motion, wrench);
    let anchor = lanes.v3(&state.dragged).or(slides, lanes.v3(&block.slip));
    lanes.store_all(&mut block.slip, anchor.0);
    contact::solve_rolling(lanes, block, &axes, motion, load);
    lanes.store(&mut state.last_load, load);
    (speeds.0[0] - start.0[0]).abs()
}

/// Projects a register of joints, whose rows are those of the uncorrected poses.
#[inline(always)]
pub fn joint<S: Token>(
    lanes: Lanes<S>,
    block: &mut JointBlock,
    correction: &mut Motion<S>,
    velocity: Shared<'_, 2>,
    substep: f32,
    stiffness_scale: f32,
) {
    let (motion, rate) = (block.ends.read(lanes, velocity), lanes.splat(substep.recip()));
    let relative = [motion.relative(lanes, &block.arms), correction.relative(lanes, &block.arms)];
    let mut at_point = lanes.zeros();
    if block.layout.point {
        // All that this substep has opened is undone at once, and an older gap at a bounded speed. In a step that is
        // shorter than usual, that is no faster than it would be in a usual one.
        let speed = relative[0].0;
        let older = lanes.v3(&block.separation).scaled(rate) - speed;
        let pull = older.scaled(lanes.min(lanes.splat(MAX_PULL_SPEED) / older.norm(), lanes.splat(stiffness_scale)));
        at_point = -(lanes.sym3(&block.point.mass) * (relative[1].0 + speed + pull));
        let held = lanes.v3(&block.point.impulse) + at_point;
        lanes.store_all(&mut block.point.impulse, held.0);
    }
    if let Some(condensed) = block.condensed() {
        let (spin, mut corrected) = (condensed.spin(lanes, relative[0]), condensed.spin(lanes, relative[1]));
        let mut torque = lanes.zeros();
        for row in &mut block.rows {
            let speeds = [row.axis(lanes).dot(spin), row.axis(lanes).dot(corrected)];
            let change = correct_row(lanes, row, speeds, substep, stiffness_scale);
            (corrected, torque) =
                (corrected + row.turning(lanes).scaled(change), torque + row.axis(lanes).scaled(change));
        }
        return block.apply_condensed(lanes, correction, at_point, torque);
    }
    if block.layout.point {
        block.apply_at_point(lanes, correction, at_point);
    }
    for row in &mut block.rows {
        let jacobian = row.jacobian(lanes);
        let change =
            correct_row(lanes, row, [jacobian.dot(&motion), jacobian.dot(correction)], substep, stiffness_scale);
        *correction = correction.plus(block.ends.effect(lanes, &jacobian), change);
    }
}

/// Returns the change of a row's impulse, from its speed and from what has been corrected of that.
#[inline(always)]
fn correct_row<S: Token>(
    lanes: Lanes<S>,
    row: &mut RowColumns,
    [speed, corrected]: [Wide<S>; 2],
    substep: f32,
    stiffness_scale: f32,
) -> Wide<S> {
    let (before, mass, mut coefficients) =
        (lanes.load(&row.impulse), lanes.load(&row.mass), lanes.load_all(&row.coefficients));
    let speed = speed - lanes.load(&row.speed);
    coefficients[1] -= late_damping(lanes, row, substep);
    let (error, scale) = yielding(lanes, coefficients, mass, lanes.load(&row.error), speed, substep);
    let error = error + motor::catching_up(lanes, row, substep) * stiffness_scale;
    let older =
        lanes.clamp((error - speed) * stiffness_scale, lanes.splat(-MAX_PULL_SPEED), lanes.splat(MAX_PULL_SPEED));
    // A limit that this substep has reached was not passed before, and has no older error.
    let eased =
        is_slack(lanes, row).select(error, (older * error).simd_gt(lanes.splat(0.0)).select(speed + older, error));
    let error = (coefficients[1] + coefficients[2]).simd_eq(lanes.splat(0.0)).select(eased, error);
    let after = bounded(lanes, row, scale * (before - mass * (corrected + error)), substep);
    lanes.store(&mut row.impulse, after);
    after - before
}

/// A row's error over the substep, with its damping, and the share of the rigid correction that its compliance leaves.
#[inline(always)]
fn yielding<S: Token>(
    lanes: Lanes<S>,
    [stiffness, damping, compliance]: [Wide<S>; 3],
    mass: Wide<S>,
    error: Wide<S>,
    speed: Wide<S>,
    substep: f32,
) -> (Wide<S>, Wide<S>) {
    let weight = lanes.inverse(stiffness * substep + damping);
    let acts = (stiffness + damping).simd_gt(lanes.splat(0.0));
    let scale = lanes.only(acts, lanes.splat(1.0) / (compliance * mass * weight / substep + 1.0));
    ((stiffness * error + damping * speed) * weight, scale)
}

/// Whether any of a block's rows yields to its force.
#[inline(always)]
pub fn has_dampers(block: &JointBlock) -> bool {
    block.rows.iter().any(|row| !row.is_rotor && row.coefficients[2].0[..block.len()].iter().any(|&it| it > 0.0))
}

/// The part of a row's damping that waits for the pass over the velocities (Müller et al. 2020). Until then a light body
/// has a speed that its load will take away again, and a damper that saw that would let the load sink.
#[inline(always)]
fn late_damping<S: Token>(lanes: Lanes<S>, row: &RowColumns, substep: f32) -> Wide<S> {
    let [_, damping, compliance] = lanes.load_all(&row.coefficients);
    let share = if row.is_rotor { 0.0 } else { LATE_DAMPING / substep };
    lanes.min(damping, compliance * lanes.load(&row.mass) * share)
}

/// Applies the late damping.
#[inline(always)]
pub fn damp<S: Token>(lanes: Lanes<S>, block: &mut JointBlock, motion: &mut Motion<S>, substep: f32) {
    for index in 0..block.rows.len() {
        let (jacobian, row) = (block.whole_jacobian(lanes, index), &mut block.rows[index]);
        let before = lanes.load(&row.impulse);
        let damping = late_damping(lanes, row, substep) * lanes.inverse(lanes.load(&row.coefficients[2]));
        let speed = jacobian.dot(motion) - lanes.load(&row.speed);
        let damped = before - damping * speed * substep;
        // A spring that is past its bound stays on it, until the damper outweighs the excess.
        let ([stiffness, whole, compliance], [low, high]) =
            (lanes.load_all(&row.coefficients), lanes.load_all(&row.bounds));
        let wanted = (stiffness * lanes.load(&row.error) + whole * speed) * lanes.inverse(compliance) * -substep;
        let is_bound = before.simd_le(low * substep) | before.simd_ge(high * substep);
        let eased = lanes.clamp(wanted, lanes.min(before, damped), lanes.max(before, damped));
        let after = bounded(lanes, row, is_bound.select(eased, damped), substep);
        lanes.store(&mut row.impulse, after);
        *motion = motion.plus(block.ends.effect(lanes, &jacobian), after - before);
    }
}

/// Whether any of a block's rows is a rigid limit that has pushed in this substep.
#[inline(always)]
pub fn is_at_limit<S: Token>(lanes: Lanes<S>, block: &JointBlock) -> bool {
    let mut any = false;
    for row in &block.rows[block.layout.locked.into()..] {
        any |= has_stopped(lanes, row).any_true();
    }
    any
}

#[inline(always)]
fn has_stopped<S: Token>(lanes: Lanes<S>, row: &RowColumns) -> Mask<S> {
    let ([_, damping, compliance], [low, high]) = (lanes.load_all(&row.coefficients), lanes.load_all(&row.bounds));
    let zero = lanes.splat(0.0);
    (damping + compliance).simd_eq(zero)
        & (low.simd_eq(zero) | high.simd_eq(zero))
        & lanes.load(&row.impulse).abs().simd_gt(zero)
}

/// Takes out the speed that being pushed back from a limit would leave, as is done for contacts.
#[inline(always)]
pub fn rest_on_limits<S: Token>(lanes: Lanes<S>, block: &mut JointBlock, motion: &mut Motion<S>, substep: f32) {
    for index in usize::from(block.layout.locked)..block.rows.len() {
        let acts = has_stopped(lanes, &block.rows[index]);
        if !acts.any_true() {
            continue;
        }
        let (jacobian, row) = (block.whole_jacobian(lanes, index), &mut block.rows[index]);
        let (before, speed) = (lanes.load(&row.impulse), jacobian.dot(motion) - lanes.load(&row.speed));
        let after = acts.select(bounded(lanes, row, before - lanes.load(&row.mass) * speed, substep), before);
        lanes.store(&mut row.impulse, after);
        *motion = motion.plus(block.ends.effect(lanes, &jacobian), after - before);
    }
}
