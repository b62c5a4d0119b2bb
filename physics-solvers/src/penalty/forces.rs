//! The force of each row, which is stored as its impulse over a substep.

use crate::blocks::joint::{MAX_PULL_SPEED, bounded, is_slack};
use crate::blocks::prelude::*;
use crate::blocks::{JointBlock, Layouts, Motion, PatchBlock, RowColumns, contact};

/// The damping ratio of joints and of sticking friction.
pub const DAMPING: f32 = 0.5;
/// The share of its error in speed that a motor or a rolling resistance takes out in a substep.
pub const VISCOSITY: f32 = 0.25;
/// The speed in m/s at which a stale overlap is let out. A force that only pushes cannot take it away again, so what
/// is deep goes by displacement.
const EASING: f32 = 0.005;
/// A force explains this many times its own overlap, since a point's share of the mass changes from step to step.
pub const LEEWAY: f32 = 4.0;
/// The most overlap that this adds, in tolerances.
const MOST_LEEWAY: f32 = 4.0;

/// What is found of a block of patches at the start of a step.
#[derive(Default)]
pub struct PatchSprings {
    damping_ratio: Column,
    /// Each point's overlap that no work has gone into, in m.
    stale: [Column; 4],
}

/// What stands in for a rigid row: a spring that swings at `rate` rad/s on the row's own mass.
#[derive(Clone, Copy)]
pub struct Springs {
    pub rate: f32,
    pub substep: f32,
    /// Since the start of the step, in s.
    pub elapsed: f32,
}

/// Finds the damping ratio that gives each patch its restitution.
pub fn choose_damping(layouts: &Layouts, springs: &mut [PatchSprings]) {
    let mut last = (0.0, 1.0);
    for (block, own) in layouts.patches.blocks().iter().zip(springs) {
        for lane in 0..BLOCK {
            let restitution = if lane < block.len() { block.restitution.0[lane] } else { last.0 };
            if restitution != last.0 {
                last = (restitution, damping_ratio(restitution));
            }
            own.damping_ratio.0[lane] = last.1;
        }
    }
}

/// A spring and damper that never pull give back `e = exp(−2 φ / tan φ)`, where `cos φ` is the damping ratio
/// (Schwager and Pöschel 2008). Critical damping is the most that is used, and still leaves `e = 0.135`.
fn damping_ratio(restitution: f32) -> f32 {
    let (mut low, mut high) = (1e-3, std::f32::consts::FRAC_PI_2);
    for _ in 0..20 {
        let angle = (low + high) / 2.0;
        *(if libm::expf(-2.0 * angle / libm::tanf(angle)) < restitution { &mut low } else { &mut high }) = angle;
    }
    libm::cosf(high).max(0.0)
}

/// Returns the fastest that a touching point moves.
#[inline(always)]
pub fn of_patch<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    own: &PatchSprings,
    velocity: (V3<S>, V3<S>),
    moved: (V3<S>, V3<S>),
    Springs { rate, substep, elapsed }: Springs,
) -> Wide<S> {
    let (axes, zero) = (block.axes(lanes), lanes.splat(0.0));
    let (speeds, normal_shift) = (block.normal_speeds(lanes, &axes, velocity), axes.normal_motion(moved));
    let shared = shared_mass(lanes, block, normal_shift);
    let (damping, mut load, mut fastest) = (lanes.load(&own.damping_ratio) * (2.0 * rate), zero, zero);
    for index in 0..block.points_used.min(4) {
        let point = &block.points[index];
        let (start, speed) = (lanes.load(&point.gap), point.at(lanes, speeds));
        let gap = start + point.at(lanes, normal_shift);
        let sunk = gap + lanes.max(lanes.load(&own.stale[index]) - EASING * elapsed, zero);
        // The speed is half a substep old, so the damper's own effect since then is taken off.
        let pull = (sunk * (rate * rate) + speed * damping) / (damping * (substep / 2.0) + 1.0);
        let mut force = lanes.only(sunk.simd_le(zero), -lanes.min(lanes.load(&point.mass), shared) * pull);
        if let Some(surface) = block.surface() {
            let [stiffness, damping, compliance] = lanes.load_all(&surface.coefficients);
            force = compliance.simd_gt(zero).select(-(stiffness * gap + damping * speed) / compliance, force);
        }
        let impulse = lanes.only(gap.simd_lt(zero), lanes.max(force * substep, zero));
        lanes.store(&mut block.points[index].impulse, impulse);
        (load, fastest) = (load + impulse, lanes.max(lanes.only(impulse.simd_gt(zero), speed.abs()), fastest));
    }

    // Friction is a spring to where the patch stuck. When it slides, it drags that place along.
    let (mass, slip) = (lanes.load(&block.friction_mass), contact::slip(lanes, block, &axes, moved, elapsed));
    let (stiffness, damping) = (mass * (rate * rate * substep), mass * (2.0 * DAMPING * rate * substep));
    let pull = slip.scaled(stiffness) + contact::sliding(lanes, block, &axes, velocity).scaled(damping);
    let (impulse, _) = contact::within_friction(lanes, block, lanes.zeros(), pull, load);
    lanes.store_all(&mut block.friction_impulse, impulse.0);
    let (held, slides) = contact::within_friction(lanes, block, slip.scaled(stiffness), lanes.zeros(), load);
    let anchor = lanes.v3(&block.slip);
    lanes.store_all(&mut block.slip, (anchor - slip + held.scaled(lanes.inverse(stiffness))).or(slides, anchor).0);

    if let Some(surface) = block.surface_mut() {
        lanes.store_all(&mut surface.resistance, lanes.zeros().0);
        contact::rolling_resistance(lanes, block, &axes, velocity.1.scaled(lanes.splat(VISCOSITY)), load);
    }
    fastest
}

/// The points that touch share one spring, so that a box bounces as a ball does. This is the most mass that each gets.
#[inline(always)]
fn shared_mass<S: Token>(lanes: Lanes<S>, block: &PatchBlock, normal_shift: V3<S>) -> Wide<S> {
    let (zero, mut touching) = (lanes.splat(0.0), lanes.splat(0.0));
    for point in block.points() {
        touching +=
            lanes.only((lanes.load(&point.gap) + point.at(lanes, normal_shift)).simd_lt(zero), lanes.splat(1.0));
    }
    lanes.inverse(lanes.load(&block.response[0]) * touching)
}

/// Finds each point's stale overlap: the part that the stored force does not explain, as when bodies were created in one
/// another or met unforeseen. No work has gone into it, so no spring may give it back.
#[inline(always)]
pub fn find_stale<S: Token>(
    lanes: Lanes<S>,
    block: &PatchBlock,
    own: &mut PatchSprings,
    velocity: Shared<'_, 2>,
    rate: f32,
    substep: f32,
) {
    let (speeds, zero) =
        (block.normal_speeds(lanes, &block.axes(lanes), block.relative(lanes, velocity)), lanes.splat(0.0));
    let (shared, damping) = (shared_mass(lanes, block, lanes.zeros()), lanes.load(&own.damping_ratio) * (2.0 * rate));
    let parting = lanes.load(&block.dropped_force) * lanes.load(&block.response[0]);
    let most_leeway = lanes.load(&block.tolerance) * MOST_LEEWAY;
    for index in 0..block.points_used.min(4) {
        let point = &block.points[index];
        let push = lanes.load(&point.impulse) * lanes.inverse(lanes.min(lanes.load(&point.mass), shared)) / substep;
        let (force, damper, overlap) = (push + parting, point.at(lanes, speeds) * damping, -lanes.load(&point.gap));
        let held = lanes.max(force + damper, zero) / (rate * rate);
        let most = lanes.min(lanes.max(force * LEEWAY + damper, zero) / (rate * rate), held + most_leeway);
        // A point that is deeper still gets no leeway, or its force would grow by that factor in every step.
        let explained = lanes.clamp(most * 2.0 - overlap, held, most);
        lanes.store(&mut own.stale[index], lanes.max(overlap - explained, zero));
    }
}

/// Returns the fastest that a rigid row moves.
#[inline(always)]
pub fn of_joint<S: Token>(lanes: Lanes<S>, block: &mut JointBlock, motion: Motion<S>, springs: Springs) -> Wide<S> {
    let (Springs { rate, substep, elapsed }, zero) = (springs, lanes.splat(0.0));
    let (damping, most, mut fastest) = (2.0 * DAMPING * rate, lanes.splat(MAX_PULL_SPEED * rate), zero);
    if block.layout.point {
        let (separation, speed) = (lanes.v3(&block.separation), motion.relative(lanes, &block.arms).0);
        let pull = separation.scaled(lanes.min(most / separation.norm(), lanes.splat(rate * rate)))
            + speed.scaled(lanes.splat(damping));
        let impulse = (lanes.sym3(&block.point.mass) * pull).scaled(lanes.splat(-substep));
        lanes.store_all(&mut block.point.impulse, impulse.0);
        fastest = speed.norm();
    }
    for row in &mut block.rows {
        let (error, mass, coefficients) =
            (lanes.load(&row.error), lanes.load(&row.mass), lanes.load_all(&row.coefficients));
        let speed = row.jacobian(lanes).dot(&motion) - lanes.load(&row.speed);
        let rigid = lanes
            .only(!is_slack(lanes, row), mass * (lanes.clamp(error * (rate * rate), -most, most) + speed * damping));
        let mut driven =
            mass * (speed + error * coefficients[0] * lanes.inverse(coefficients[1])) * (VISCOSITY / substep);
        let is_brake = (coefficients[0] + coefficients[2] + lanes.load(&row.speed).abs()).simd_eq(zero);
        if !row.is_rotor && is_brake.any_true() {
            let moved = if elapsed > 0.0 { speed * substep } else { zero };
            driven += stick(lanes, row, is_brake, moved, mass * (rate * rate));
        }
        let firmest = coefficients[2] * mass * (super::stability::SAFE / substep);
        let is_needed = coefficients[0].simd_gt(zero) & lanes.load(&row.bounds[0]).simd_lt(zero);
        let damper = is_needed.select(coefficients[1], lanes.min(coefficients[1], firmest));
        let sprung = (coefficients[0] * error + damper * speed) / coefficients[2];
        let mut force =
            coefficients[2].simd_gt(zero).select(sprung, coefficients[1].simd_gt(zero).select(driven, rigid));
        if row.is_rotor {
            force = mass * speed / ((mass * lanes.load(&row.inverse_armature) + 1.0) * (2.0 * substep));
        }
        let impulse = bounded(lanes, row, force * -substep, substep);
        lanes.store(&mut row.impulse, impulse);
    }
    fastest
}

/// The force of the spring by which the `chosen` rows of dry friction hold on where they stuck, after they have `moved` some
/// more. A damper alone would let a load creep. As in a patch, sliding drags that place along.
///
/// The slip is kept in the place of the curvature, which this solver never measures.
#[inline(always)]
fn stick<S: Token>(
    lanes: Lanes<S>,
    row: &mut RowColumns,
    chosen: Mask<S>,
    moved: Wide<S>,
    stiffness: Wide<S>,
) -> Wide<S> {
    let ([low, high], before) = (lanes.load_all(&row.bounds), lanes.load(&row.curvature));
    let force = lanes.only(chosen, lanes.clamp((before + moved) * stiffness, -high, -low));
    lanes.store(&mut row.curvature, force * lanes.inverse(stiffness));
    force
}
