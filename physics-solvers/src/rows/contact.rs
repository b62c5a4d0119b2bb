//! The projections of a contact patch: its points, its friction, and its resistance to rolling.
//!
//! A point with effective mass `m`, gap `C`, normal velocity `vₙ` and held normal impulse `λ` gets
//!
//! `λ' = max(0, s (λ − m (vₙ + b)))`.
//!
//! In overlap the bias is `b = β C`, with the bias rate `β` and mass scale `s` of Catto's soft step ("Solver2D", 2024).
//! A speculative point, which is still apart, has `b = C / h` and `s = 1`, so it may just close in the substep `h`.
//!
//! An overlap that is deeper than its load holds is *stale*: no work has gone into it, so it must give none back. There
//! `s (λ − m b)` is held to `λ + m u`. The row is then rigid, and opens at no more than the slight speed `u`, however
//! many others contradict it.
//!
//! The friction impulse `f` has two parts for sliding and one for twisting, and gets `f' = f − m vₜ`, scaled back to
//! `|f'| ≤ μ Σλ`. That ellipsoid approximates the patch's limit surface (Goyal, Ruina and Papadopoulos 1991).

use physics_constraints::batch::{Layouts, Motion, PatchAxes, PatchBlock, Wrench};
use physics_constraints::lanes::prelude::*;

use super::{MAX_PUSH_SPEED, SweepSoftness, each_register, spring};
use physics_core::Workers;

/// The share of an [`eased_overlap`] that is let out in a second, however short the substeps are.
pub const EASING_RATE: f32 = 10.0;
/// Past this many tolerances, the deeper a stale overlap is, the less of it is eased.
const TIGHT_FIT: f32 = 4.0;

/// Solves a register of patches against `motion`, and returns by how much that changed their normal velocity.
#[inline(always)]
pub fn project<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    motion: &mut Motion<S>,
    softness: SweepSoftness,
) -> Wide<S> {
    let (axes, relative) = (block.axes(lanes), motion.relative(lanes, &block.arms));
    let before = block.normal_speeds(lanes, &axes, relative);
    let mut speeds = before;
    let (change, load) = solve_normal(lanes, block, &mut speeds, softness);
    let mut wrench = axes.normal_wrench(change);
    if softness.friction {
        let sliding = sliding(lanes, block, &axes, relative) + block.sliding_from(lanes, change);
        wrench =
            wrench + axes.friction_wrench(resist_sliding(lanes, block, sliding, load).0, lanes.load(&block.radius));
    }
    block.apply(lanes, motion, wrench);
    if softness.friction {
        solve_rolling(lanes, block, &axes, motion, load);
    }
    (speeds.0[0] - before.0[0]).abs()
}

/// Solves the points one after another. Returns the change of their pressure, and their whole impulse.
#[inline(always)]
pub fn solve_normal<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    speeds: &mut V3<S>,
    softness: SweepSoftness,
) -> (V3<S>, Wide<S>) {
    let mut relaxed = None;
    if !softness.springs && block.points_used > 1 && block.is_deep {
        let deep = block.least_gap(lanes).simd_lt(-lanes.load(&block.tolerance));
        if deep.any_true() {
            relaxed = Some(relax_together(lanes, block, speeds, deep));
        }
    }
    let (zero, used) = (lanes.splat(0.0), block.points_used.min(4));
    let easing = if softness.spares_stale { easing_speed(lanes, block, softness) } else { zero };
    let start = PointPass { softness, easing, speeds: *speeds, steps: [zero; 4], change: lanes.zeros(), load: zero };
    let (change, load) = if block.rich {
        let mut pass = start;
        for index in 0..used {
            pass.solve::<true>(lanes, block, index);
        }
        (pass.change, pass.load)
    } else {
        // Written out, so that the pass stays in registers.
        let mut pass = start;
        pass.solve::<false>(lanes, block, 0);
        if used > 1 {
            pass.solve::<false>(lanes, block, 1);
            if used > 2 {
                pass.solve::<false>(lanes, block, 2);
                if used > 3 {
                    pass.solve::<false>(lanes, block, 3);
                }
            }
        }
        (pass.change, pass.load)
    };
    *speeds += lanes.sym3(&block.response) * change;
    (if let Some(relaxed) = relaxed { relaxed + change } else { change }, load)
}

/// One pass over the points of a register of patches.
#[derive(Clone, Copy)]
struct PointPass<S: Token> {
    softness: SweepSoftness,
    /// The speed at which a stale overlap is let out, in m/s.
    easing: Wide<S>,
    /// Of the normal motion, before the pass.
    speeds: V3<S>,
    /// The change of each point's impulse so far, and of their pressure.
    steps: [Wide<S>; 4],
    change: V3<S>,
    /// The sum of their impulses.
    load: Wide<S>,
}

impl<S: Token> PointPass<S> {
    /// A point's step is `idle − gain · vₙ`. The earlier points' steps enter last, since it has to wait for them.
    #[inline(always)]
    fn solve<const IS_RICH: bool>(&mut self, lanes: Lanes<S>, block: &mut PatchBlock, index: usize) {
        let (zero, softness, point) = (lanes.splat(0.0), self.softness, &block.points[index]);
        let (before, mass) = (lanes.load(&point.impulse), lanes.load(&point.mass));
        let gap = lanes.load(&point.gap) + point.at(lanes, lanes.v3(&block.normal_shift));
        // A point that is still apart may close its gap in this substep, and no more.
        let (apart, closing) = (gap.simd_gt(zero), gap * softness.substep.recip());
        // Slowing it ahead of the next substep would rob it of its impact there.
        let mass = if softness.springs { mass } else { (apart & before.simd_eq(zero)).select(zero, mass) };
        let (idle, gain) = if softness.bias_rate == 0.0 && softness.mass_scale == 1.0 {
            (mass * lanes.min(-closing, zero), mass)
        } else {
            let bias = apart.select(closing, lanes.max(gap * softness.bias_rate, lanes.splat(-MAX_PUSH_SPEED)));
            let scale = apart.select(lanes.splat(1.0), lanes.splat(softness.mass_scale));
            let idle = scale * (before - mass * bias) - before;
            (if softness.spares_stale { lanes.min(mass * self.easing, idle) } else { idle }, scale * mass)
        };
        let mut speed = point.at(lanes, self.speeds);
        let mut step = idle - gain * speed;
        for earlier in 0..index {
            let coupling = block.coupling(lanes, earlier, index);
            step -= (gain * coupling) * self.steps[earlier];
            speed += coupling * self.steps[earlier];
        }
        if IS_RICH && let Some(surface) = block.surface() {
            let coefficients = lanes.load_all(&surface.coefficients);
            let mut sprung = zero;
            if softness.springs {
                let (bias, scale) = spring(lanes, coefficients, mass, gap, softness.substep);
                let touches = (gap + speed * softness.substep).simd_lt(zero);
                sprung = lanes.only(touches, scale * (before - mass * (speed + bias))) - before;
            }
            step = (coefficients[1] + coefficients[2]).simd_gt(zero).select(sprung, step);
        }
        let step = lanes.max(step, -before);
        let (after, pressure) = (before + step, point.row_times(lanes, step));
        (self.change, self.load) =
            if index == 0 { (pressure, after) } else { (self.change + pressure, self.load + after) };
        self.steps[index] = step;
        lanes.store(&mut block.points[index].impulse, after);
    }
}

/// The speed `u` at which the patches let a stale overlap out, in m/s.
#[inline(always)]
fn easing_speed<S: Token>(lanes: Lanes<S>, block: &PatchBlock, softness: SweepSoftness) -> Wide<S> {
    let mut eased = lanes.load(&block.tolerance);
    if block.is_deep {
        eased = eased_overlap::<S>(eased, lanes.load(&block.preload) - block.least_gap(lanes));
    }
    eased * (softness.bias_rate.min(EASING_RATE) * softness.mass_scale)
}

/// The most of a stale overlap of this `depth` that is let out with speed, in m. The rest goes by displacement.
///
/// It is a `tolerance`, which gives a tight fit its grip. Far deeper overlaps come in crowds, whose speeds would add up.
#[inline(always)]
pub fn eased_overlap<S: Token>(tolerance: Wide<S>, depth: Wide<S>) -> Wide<S> {
    let tight = tolerance * TIGHT_FIT;
    depth.simd_gt(tight).select(tolerance * tight / depth, tolerance)
}

/// The most overlap that the patches' loads explain, in m, where each gives by `give` s times its impulse over its mass.
#[inline(always)]
pub fn explained_overlap<S: Token>(lanes: Lanes<S>, block: &PatchBlock, give: f32) -> Wide<S> {
    let mut load = lanes.splat(0.0);
    for point in block.points() {
        load += lanes.load(&point.impulse);
    }
    load * lanes.inverse(lanes.load(&block.points[0].mass)) * give + lanes.load(&block.tolerance)
}

/// Scales down all the impulses of the `chosen` rigid patches at once, as far as stops them from opening. Returns the
/// change of their pressure.
///
/// Point by point, one sweep would leave a part of the speed with which an overlap was pushed out.
#[inline(always)]
pub fn relax_together<S: Token>(lanes: Lanes<S>, block: &mut PatchBlock, speeds: &mut V3<S>, chosen: Mask<S>) -> V3<S> {
    let (zero, pressure) = (lanes.splat(0.0), block.pressure(lanes));
    let effect = lanes.sym3(&block.response) * pressure;
    let mut share = lanes.only(chosen, pressure.dot(*speeds) * lanes.inverse(pressure.dot(effect)));
    if let Some(surface) = block.surface() {
        share = lanes
            .only((lanes.load(&surface.coefficients[1]) + lanes.load(&surface.coefficients[2])).simd_eq(zero), share);
    }
    // A single point needs none of this, and must get the same bits in any block.
    let several = lanes.load(&block.points[1].mass).simd_gt(zero);
    let share = -lanes.only(several, lanes.clamp(share, zero, lanes.splat(1.0)));
    for point in &mut block.points[..block.points_used.min(4)] {
        let impulse = lanes.load(&point.impulse);
        lanes.store(&mut point.impulse, impulse + impulse * share);
    }
    *speeds += effect.scaled(share);
    pressure.scaled(share)
}

/// How the surfaces slide past each other, less what a moving surface makes them aim at.
#[inline(always)]
pub fn sliding<S: Token>(lanes: Lanes<S>, block: &PatchBlock, axes: &PatchAxes<S>, relative: (V3<S>, V3<S>)) -> V3<S> {
    let mut sliding = axes.sliding(relative, lanes.load(&block.radius));
    if let Some(surface) = block.surface() {
        sliding.0[0] -= lanes.load(&surface.velocity[0]);
        sliding.0[1] -= lanes.load(&surface.velocity[1]);
    }
    sliding
}

/// Solves friction under a normal impulse of `load`, and returns the change as a wrench, and where the patches slide.
#[inline(always)]
pub fn solve_friction<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    axes: &PatchAxes<S>,
    relative: (V3<S>, V3<S>),
    load: Wide<S>,
) -> (Wrench<S>, Mask<S>) {
    let (change, slides) = resist_sliding(lanes, block, sliding(lanes, block, axes, relative), load);
    (axes.friction_wrench(change, lanes.load(&block.radius)), slides)
}

/// As [`solve_friction`], for a known [`sliding`]. The change is that of the three friction impulses.
#[inline(always)]
pub fn resist_sliding<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    sliding: V3<S>,
    load: Wide<S>,
) -> (V3<S>, Mask<S>) {
    let (before, step) = (lanes.v3(&block.friction_impulse), sliding.scaled(lanes.load(&block.friction_mass)));
    let (after, slides) = within_friction(lanes, block, before, step, load);
    lanes.store_all(&mut block.friction_impulse, after.0);
    (after - before, slides)
}

/// `before − step`, held to what friction can give, and where it had to be held.
///
/// Sliding and twisting draw on one budget, an ellipsoid, so a body that does both stops both together.
#[inline(always)]
pub fn within_friction<S: Token>(
    lanes: Lanes<S>,
    block: &PatchBlock,
    before: V3<S>,
    step: V3<S>,
    load: Wide<S>,
) -> (V3<S>, Mask<S>) {
    let (limit, wanted) = (lanes.load(&block.friction) * load, before - step);
    let Some(surface) = block.surface() else { return within_ball(lanes, wanted, limit) };
    // In units of each axis's own coefficient the ellipsoid is a ball, and the step must be scaled the other way
    // for friction to do the most work that it can. That step is slow to stick, so the plain one is tried first.
    let [along, across] = lanes.load_all(&surface.friction_scale);
    let floor = lanes.splat(1e-6);
    let scale = V3([lanes.max(along, floor), lanes.max(across, floor), (along + across) * 0.5]);
    let unit = V3([lanes.inverse(scale.0[0]), lanes.inverse(scale.0[1]), lanes.inverse(scale.0[2])]);
    let slips = wanted.times(unit).norm().simd_gt(limit);
    let (held, _) = within_ball(lanes, before.times(unit) - step.times(scale), limit);
    (held.times(scale).or(slips, wanted), slips)
}

#[inline(always)]
fn within_ball<S: Token>(lanes: Lanes<S>, wanted: V3<S>, radius: Wide<S>) -> (V3<S>, Mask<S>) {
    let length = wanted.norm();
    let outside = length.simd_gt(radius);
    (wanted.scaled(outside.select(radius / length, lanes.splat(1.0))), outside)
}

/// Solves the resistance to rolling and to spinning of rich surfaces.
#[inline(always)]
pub fn solve_rolling<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    axes: &PatchAxes<S>,
    motion: &mut Motion<S>,
    load: Wide<S>,
) {
    let spin = motion.angular[1] - motion.angular[0];
    if let Some(wrench) = rolling_resistance(lanes, block, axes, spin, load) {
        block.apply(lanes, motion, wrench);
    }
}

/// The change of that resistance against a relative `spin`, if the block has any.
#[inline(always)]
pub fn rolling_resistance<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    axes: &PatchAxes<S>,
    spin: V3<S>,
    load: Wide<S>,
) -> Option<Wrench<S>> {
    let surface = block.surface_mut()?;
    let ([rolling, spinning], [roll_inertia, spin_inertia]) =
        (lanes.load_all(&surface.levers), lanes.load_all(&surface.inertia));
    let before = lanes.v3(&surface.resistance);
    let V3([along, across, about]) = before - axes.parts(spin).times(V3([roll_inertia, roll_inertia, spin_inertia]));
    let (mut after, _) = within_ball(lanes, V3([along, across, lanes.splat(0.0)]), rolling * load);
    after.0[2] = lanes.clamp(about, -(spinning * load), spinning * load);
    lanes.store_all(&mut surface.resistance, after.0);
    Some(Wrench { linear: lanes.zeros(), angular: axes.vector(after - before) })
}

/// Notes how far the patches have opened since the start of the step.
#[inline(always)]
pub fn measure<S: Token>(lanes: Lanes<S>, block: &mut PatchBlock, shift: Shared<'_, 2>) {
    let normal_shift = block.axes(lanes).normal_motion(block.relative(lanes, shift));
    lanes.store_all(&mut block.normal_shift, normal_shift.0);
}

/// Adds `share` of all that the patches hold to the step's total.
#[inline(always)]
pub fn count<S: Token>(lanes: Lanes<S>, block: &mut PatchBlock, share: f32) {
    let mut load = lanes.splat(0.0);
    for point in block.points() {
        load += lanes.load(&point.impulse);
    }
    block.count(lanes, load, share);
}

/// How far the patches are from where they stuck, once the bodies have `moved` for `elapsed` seconds, in m.
#[inline(always)]
pub fn slip<S: Token>(
    lanes: Lanes<S>,
    block: &PatchBlock,
    axes: &PatchAxes<S>,
    moved: (V3<S>, V3<S>),
    elapsed: f32,
) -> V3<S> {
    let mut slip = lanes.v3(&block.slip) + axes.sliding(moved, lanes.load(&block.radius));
    if let Some(surface) = block.surface() {
        slip.0[0] -= surface.travel(lanes, 0, elapsed);
        slip.0[1] -= surface.travel(lanes, 1, elapsed);
    }
    slip
}

/// Carries each sticking patch's slip over to the next step, for the solvers whose friction has a memory.
pub fn keep_slip(Layouts { bodies, patches, clock, .. }: &mut Layouts, workers: &Workers<'_>) {
    let (simd, shift, step) = (workers.simd(), Shared::reading(&bodies.shift), clock.span);
    patches.visit(workers, |blocks| {
        each_register!(simd, blocks, |lanes, block| {
            let slip = slip(lanes, block, &block.axes(lanes), block.relative(lanes, shift), step);
            lanes.store_all(&mut block.slip, slip.0);
        });
    });
}
