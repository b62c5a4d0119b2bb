//! Taking errors out by displacement: pushes that move the bodies and give them no speed. That is the split impulse, and
//! the pre-stabilisation of Macklin et al. 2014.

use crate::blocks::prelude::*;
use crate::blocks::{
    JointBlock, Largest, Layouts, MAX_PUSH_SPEED, Motion, NO_POINT, PatchBlock, RowColumns, Twist, contact,
    each_register, joint, shares, sparse,
};
use crate::{Problem, Workers};

/// In m/s. One sweep carries a push only one joint further, so a faster one would open the next.
const JOINTED_PUSH_SPEED: f32 = 0.5;
/// The sweeps that it takes when each constraint moves only a share of its bodies.
const SHARED_SWEEPS: u32 = 4;
/// A joint is torn if its error is over `OPEN` tolerances, and has grown by `TEARING` in one step. It is closed to the former.
const OPEN: f32 = 3.0;
const TEARING: f32 = 2.0;
const CLOSING_SWEEPS: u32 = 4;

/// How the constraints of a push take turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turns {
    /// Each sees what those before it have done.
    InOrder,
    /// All read the same displacements and move their shares, after [`shares::split_bodies`].
    AtOnce,
}

/// What the pushes of one substep have come to.
#[derive(Default)]
pub struct Pushes {
    /// By slot.
    displacements: Vec<Twist>,
    /// By slot: the same before a sweep in which all push at once.
    before: Vec<Twist>,
    /// By block of patches.
    patches: Vec<PatchPushes>,
    /// By block of joints: the share of each one's error that is taken out.
    joints: Vec<Column>,
}

impl Pushes {
    /// Gives every joint the same share.
    fn share_out(&mut self, layouts: &Layouts, share: f32) {
        self.joints.clear();
        self.joints.resize(layouts.joints.blocks().len(), Column([share; BLOCK]));
    }
}

impl std::fmt::Debug for Pushes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pushes").finish_non_exhaustive()
    }
}

#[derive(Default)]
struct PatchPushes {
    /// The overlap that is left alone, in m.
    allowed: Column,
    /// Whether any patch is deeper.
    is_deep: bool,
    /// What each point has pushed so far, in kg m.
    points: [Column; 4],
}

/// How a push takes errors out.
#[derive(Clone, Copy)]
struct Shares {
    contacts: f32,
    /// In m.
    most: f32,
    /// For joints over any number of bodies. Each of the others has its own.
    joints: f32,
}

/// Moves the bodies by a `share` of their errors.
pub fn push_apart(problem: &mut Problem<'_>, pushes: &mut Pushes, share: f32, iterations: u32, workers: &Workers<'_>) {
    let layouts = &mut *problem.layouts;
    pushes.patches.clear();
    layouts.patches.fit(&mut pushes.patches);
    layouts.bodies.zeroed(&mut pushes.displacements);
    let shares = Shares { contacts: share, most: MAX_PUSH_SPEED * layouts.clock.substep, joints: share };
    pushes.share_out(layouts, share);
    (0..iterations).for_each(|_| push_in_order(layouts, pushes, shares, workers));
    layouts.bodies.displace(&pushes.displacements, workers);
    // The errors that the push takes out must not be mistaken for curvature after the move.
    layouts.refresh_joints(false, workers);
}

/// At the end of a step, moves the bodies out of the overlap that no load explains: what they were created with, or what came
/// unforeseen. Through a soft contact that would take speed, which one relaxing sweep cannot get back out of a heap.
///
/// A load explains an overlap of `give` s times the speed that its impulse would make.
pub fn take_out_stale(problem: &mut Problem<'_>, pushes: &mut Pushes, give: f32, turns: Turns, workers: &Workers<'_>) {
    let (layouts, simd) = (&mut *problem.layouts, workers.simd());
    if !layouts.patches.blocks().iter().any(|block| block.is_deep) {
        return;
    }
    pushes.patches.clear();
    layouts.patches.fit(&mut pushes.patches);
    let shift = Shared::reading(&layouts.bodies.shift);
    layouts.patches.visit_with(&mut pushes.patches, workers, |blocks, held| {
        each_register!(simd, (blocks, held), |lanes, block, held| {
            if turns == Turns::AtOnce {
                contact::measure(lanes, block, shift);
            }
            let allowed = contact::explained_overlap(lanes, block, give);
            let is_deep = (block.least_gap(lanes) - lanes.load(&block.preload)).simd_lt(-allowed);
            lanes.store(&mut held.allowed, is_deep.select(allowed, lanes.splat(NO_POINT)));
            held.is_deep |= is_deep.any_true();
        });
    });
    if !pushes.patches.iter().any(|held| held.is_deep) {
        return;
    }
    let speed = if problem.mixed { JOINTED_PUSH_SPEED } else { MAX_PUSH_SPEED };
    let shares = Shares { contacts: 0.5, most: speed * layouts.clock.span, joints: 0.0 };
    pushes.share_out(layouts, 0.0);
    layouts.bodies.zeroed(&mut pushes.displacements);
    if turns == Turns::AtOnce {
        (0..SHARED_SWEEPS).for_each(|_| push_at_once(layouts, pushes, shares, workers));
    } else {
        // The deep patches go first, so that one sweep lets their neighbours make room.
        layouts.patches.sweep_with(&mut pushes.patches, &mut pushes.displacements, workers, |blocks, held, moved| {
            each_register!(simd, (blocks, held), |lanes, block, held| {
                if held.is_deep {
                    let mut motion = block.ends.read(lanes, moved);
                    let is_deep = lanes.load(&held.allowed).simd_lt(lanes.splat(NO_POINT));
                    push_patch(lanes, block, held, &mut motion, (shares.contacts, lanes.splat(shares.most)), is_deep);
                    block.ends.write(lanes, moved, motion);
                }
            });
        });
        push_in_order(layouts, pushes, shares, workers);
    }
    // In order the floor has had its whole push, and need only hold. At once it has had a share of it.
    let most = if turns == Turns::AtOnce { shares.most } else { 0.0 };
    keep_out_of_immovable(layouts, pushes, Shares { most, ..shares }, workers);
    layouts.bodies.displace(&pushes.displacements, workers);
}

/// Gives immovable things the last push. The hundreds of others on a body in a crowd would outvote the floor.
fn keep_out_of_immovable(
    Layouts { patches, .. }: &mut Layouts,
    pushes: &mut Pushes,
    by: Shares,
    workers: &Workers<'_>,
) {
    let simd = workers.simd();
    patches.sweep_with(&mut pushes.patches, &mut pushes.displacements, workers, |blocks, held, moved| {
        each_register!(simd, (blocks, held), |lanes, block, held| {
            let is_fixed = block.ends.is_first_immovable(lanes);
            if is_fixed.any_true() {
                held.points.iter_mut().for_each(|point| lanes.store(point, lanes.splat(0.0)));
                let mut motion = block.ends.read(lanes, moved);
                push_patch(lanes, block, held, &mut motion, (by.contacts, lanes.splat(by.most)), is_fixed);
                block.ends.write(lanes, moved, motion);
            }
        });
    });
}

/// At the end of a step, moves the bodies so as to close the joints that it has torn open. Their errors must have been
/// [noted](Layouts::note_joint_errors) at its start.
///
/// A sweep carries a blow only one joint further, so a hard one parts a limb from its neighbour for some steps. A few sweeps
/// of displacement close that for a small part of what more substeps would cost. A gap that a load holds does not grow,
/// and is left to show as an error.
pub fn close_torn_joints(problem: &mut Problem<'_>, pushes: &mut Pushes, workers: &Workers<'_>) {
    let (layouts, simd, widest) = (&mut *problem.layouts, workers.simd(), Largest::default());
    let substep = layouts.clock.substep;
    layouts.joints.fit(&mut pushes.joints);
    layouts.joints.visit_with(&mut pushes.joints, workers, |blocks, shares| {
        each_register!(simd, (blocks, shares) => widest, |lanes, block, shares| {
            let error = block.worst_error(lanes, substep);
            let is_torn = error.simd_gt(lanes.max(lanes.load(&block.first_error) + TEARING, lanes.splat(OPEN)));
            let share = lanes.only(is_torn, (error - OPEN) / error);
            lanes.store(shares, share);
            share
        });
    });
    if widest.get() == 0.0 {
        return;
    }
    pushes.patches.clear();
    let allowed = Column([NO_POINT; BLOCK]);
    pushes.patches.resize_with(layouts.patches.blocks().len(), || PatchPushes { allowed, ..Default::default() });
    layouts.bodies.zeroed(&mut pushes.displacements);
    let shares = Shares { contacts: 1.0, most: 0.0, joints: 0.0 };
    (0..CLOSING_SWEEPS).for_each(|_| push_in_order(layouts, pushes, shares, workers));
    layouts.bodies.displace(&pushes.displacements, workers);
    layouts.refresh_joints(false, workers);
}

fn push_in_order(layouts: &mut Layouts, pushes: &mut Pushes, shares: Shares, workers: &Workers<'_>) {
    let Layouts { patches, joints, sparse, .. } = layouts;
    let (Pushes { displacements: pushes, patches: held, joints: own, .. }, simd) = (pushes, workers.simd());
    patches.sweep_with(held, pushes, workers, |blocks, held, pushes| {
        each_register!(simd, (blocks, held), |lanes, block, held| {
            let mut motion = block.ends.read(lanes, pushes);
            push_patch(lanes, block, held, &mut motion, (shares.contacts, lanes.splat(shares.most)), every(lanes));
            block.ends.write(lanes, pushes, motion);
        });
    });
    sparse::push(sparse, pushes, shares.joints);
    joints.sweep_with(own, pushes, workers, |blocks, own, pushes| {
        each_register!(simd, (blocks, own), |lanes, block, own| {
            let mut motion = block.ends.read(lanes, pushes);
            push_joint(lanes, block, &mut motion, lanes.load(own));
            block.ends.write(lanes, pushes, motion);
        });
    });
}

fn push_at_once(Layouts { patches, joints, .. }: &mut Layouts, pushes: &mut Pushes, by: Shares, workers: &Workers<'_>) {
    let (Pushes { displacements, before, patches: held, .. }, simd) = (pushes, workers.simd());
    before.clone_from(displacements);
    let before = Shared::reading(before);
    patches.sweep_with(held, displacements, workers, |blocks, held, whole| {
        each_register!(simd, (blocks, held), |lanes, block, held| {
            let start = block.ends.read(lanes, before);
            let mut motion = start;
            // A body moves by the mean of its pushes, and should get as far as by their sum.
            let most = lanes.splat(by.most) / block.ends.larger_share(lanes);
            push_patch(lanes, block, held, &mut motion, (by.contacts, most), every(lanes));
            shares::add(lanes, &block.ends, whole, motion.plus(start, lanes.splat(-1.0)));
        });
    });
    joints.sweep(displacements, workers, |blocks, whole| {
        each_register!(simd, blocks, |lanes, block| {
            let start = block.ends.read(lanes, before);
            let mut motion = start;
            push_joint(lanes, block, &mut motion, lanes.splat(by.joints));
            shares::add(lanes, &block.ends, whole, motion.plus(start, lanes.splat(-1.0)));
        });
    });
}

#[inline(always)]
fn every<S: Token>(lanes: Lanes<S>) -> Mask<S> {
    lanes.splat(0.0).simd_eq(lanes.splat(0.0))
}

/// The `chosen` patches take out a `share` of their overlap, up to `most` m.
#[inline(always)]
fn push_patch<S: Token>(
    lanes: Lanes<S>,
    block: &PatchBlock,
    held: &mut PatchPushes,
    motion: &mut Motion<S>,
    (share, most): (f32, Wide<S>),
    chosen: Mask<S>,
) {
    let (axes, zero, normal_shift) = (block.axes(lanes), lanes.splat(0.0), lanes.v3(&block.normal_shift));
    let (mut pushed, mut change) = (axes.normal_motion(motion.relative(lanes, &block.arms)), lanes.zeros());
    let rigid = match block.surface() {
        Some(surface) => (lanes.load(&surface.coefficients[1]) + lanes.load(&surface.coefficients[2])).simd_eq(zero),
        None => every(lanes),
    };
    let allowed = lanes.load(&held.allowed);
    let rigid = rigid & chosen;
    for (point, held) in block.points[..block.points_used.min(4)].iter().zip(&mut held.points) {
        let gap = lanes.load(&point.gap) + point.at(lanes, normal_shift);
        let error = gap.simd_gt(zero).select(gap, lanes.clamp((gap + allowed) * share, -most, zero));
        let before = lanes.load(held);
        let after =
            lanes.only(rigid, lanes.max(before - lanes.load(&point.mass) * (point.at(lanes, pushed) + error), zero));
        lanes.store(held, after);
        pushed += point.effect(lanes, &block.response).scaled(after - before);
        change += point.row_times(lanes, after - before);
    }
    block.apply(lanes, motion, axes.normal_wrench(change));
}

#[inline(always)]
fn push_joint<S: Token>(lanes: Lanes<S>, block: &JointBlock, motion: &mut Motion<S>, share: Wide<S>) {
    let (relative, mut at_point) = (motion.relative(lanes, &block.arms), lanes.zeros());
    if block.layout.point {
        at_point = -(lanes.sym3(&block.point.mass) * (relative.0 + lanes.v3(&block.separation).scaled(share)));
    }
    if let Some(condensed) = block.condensed() {
        let (mut spin, mut torque) = (condensed.spin(lanes, relative), lanes.zeros());
        for row in &block.rows {
            let push = push_of(lanes, row, row.axis(lanes).dot(spin), share);
            (spin, torque) = (spin + row.turning(lanes).scaled(push), torque + row.axis(lanes).scaled(push));
        }
        return block.apply_condensed(lanes, motion, at_point, torque);
    }
    if block.layout.point {
        block.apply_at_point(lanes, motion, at_point);
    }
    for row in &block.rows {
        let jacobian = row.jacobian(lanes);
        *motion = motion.plus(block.ends.effect(lanes, &jacobian), push_of(lanes, row, jacobian.dot(motion), share));
    }
}

/// The push that takes out a `share` of a rigid row's error, and all that the row has been `moved`.
#[inline(always)]
fn push_of<S: Token>(lanes: Lanes<S>, row: &RowColumns, moved: Wide<S>, share: Wide<S>) -> Wide<S> {
    let ([_, damping, compliance], [low, high]) = (lanes.load_all(&row.coefficients), lanes.load_all(&row.bounds));
    let (zero, push) = (lanes.splat(0.0), -lanes.load(&row.mass) * (moved + lanes.load(&row.error) * share));
    let allowed = (push.simd_gt(zero) & high.simd_gt(zero)) | (push.simd_lt(zero) & low.simd_lt(zero));
    lanes.only((damping + compliance).simd_eq(zero) & allowed & !joint::is_slack(lanes, row), push)
}
