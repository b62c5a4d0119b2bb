//! As many worlds as a register has lanes, stepped side by side.

/// Runs a body compiled for the lanes' level. Each stage enters the lanes for itself, which keeps its code apart from
/// the others', and the build short. Within it, everything that takes a register must be `#[inline(always)]`.
macro_rules! stage {
    ($pack:ident, $body:block) => {{
        let token = $pack.lanes.token;
        token.vectorize(
            #[inline(always)]
            || $body,
        )
    }};
}

mod algebra;
mod bias;
mod collide;
mod contacts;
mod drives;
mod factor;
mod flutter;
mod kinematics;
mod rows;
mod separate;
mod solids;
mod solve;
mod transfer;

use physics_core::internal::lanes::prelude::*;

use self::algebra::{Placement, Rigid, Spatial};
use self::collide::{Candidate, Deferred, Touch};
use self::drives::Spring;
use self::factor::Articulated;
use self::rows::Constraints;
use self::solids::Solids;
use crate::plan::{Dof, Plan};
use crate::state::State;

/// The most that a joint turns in one substep, in rad. The velocity-product forces converge only for a small turn.
const LONGEST_TURN: f32 = 0.25;
/// The most that taut links flutter in one substep, in rad of their phase. At 2 they would be unstable.
const LONGEST_FLUTTER: f32 = 0.5;
/// The most parts that a substep is cut into for either.
const MOST_PIECES: u32 = 128;
/// A world has run away once a joint turns so many rad in a substep, or slides at so many m/s.
const RUNAWAY_TURN: f32 = 100.0;
const RUNAWAY_SPEED: f32 = 1e6;
/// For each of a step's solves, by how much its tolerance is looser and its sweeps fewer than the settings'. The earlier
/// ones only predict the velocities.
const SOLVES: [(f32, u32); 3] = [(300.0, 8), (30.0, 4), (1.0, 1)];
/// A blow may reach a further stop with each solve, as it runs along a chain.
const MOST_LATE_SOLVES: u32 = 8;

/// Lists are by dof unless they say otherwise.
struct Pack<'a, S: Token> {
    plan: &'a Plan,
    lanes: Lanes<S>,
    /// In s.
    step: f32,
    /// A bit for each lane that holds a world, and for each whose world has run away.
    live: u64,
    failed: u64,

    // The worlds' state, laid out as theirs is.
    positions: Vec<Wide<S>>,
    remainders: Vec<Wide<S>>,
    velocities: Vec<Wide<S>>,
    controls: Vec<Wide<S>>,
    activations: Vec<Wide<S>>,
    own_forces: Vec<Wide<S>>,
    link_masses: Vec<Wide<S>>,
    frictions: Vec<Wide<S>>,
    body_masses: Vec<Wide<S>>,
    row_forces: Vec<Wide<S>>,
    touches: Vec<Touch<S>>,
    flutter: Wide<S>,

    // By node, in the world's axes and about the node's origin.
    placements: Vec<Placement<S>>,
    motions: Vec<Spatial<S>>,
    accelerations: Vec<Spatial<S>>,
    wrenches: Vec<Spatial<S>>,
    articulated: Vec<Articulated<S>>,
    /// By body.
    rigids: Vec<Rigid<S>>,

    /// What acts in each dof, and in each row that is a drive's.
    springs: Vec<Spring<S>>,
    row_springs: Vec<Spring<S>>,
    /// The factor: `L` below its diagonal, and `D^-½`.
    lower: Vec<Wide<S>>,
    scales: Vec<Wide<S>>,
    /// The latest `b`, and what has yet to be added to the step's impulse.
    bias: Vec<Wide<S>>,
    pending: Vec<Wide<S>>,
    /// The step's change of velocity, whitened, and the velocities that this gives.
    change: Vec<Wide<S>>,
    estimate: Vec<Wide<S>>,
    /// What the positions move by beside their velocities.
    shifts: Vec<Wide<S>>,

    /// By geom: the centre and the axis of its capsule.
    capsules: Vec<[V3<S>; 2]>,
    /// Of any point of a geom, in m/s.
    top_speed: Wide<S>,
    /// How near two geoms must be to have a candidate, in m.
    margin: Wide<S>,
    /// In the order of their pairs.
    candidates: Vec<Candidate<S>>,
    deferred: Vec<Deferred<S>>,
    solids: Solids,
    constraints: Constraints<S>,
}

/// Takes every world that is whole through some steps.
pub(crate) fn advance(plan: &Plan, worlds: &mut [State], steps: u64) {
    in_lanes!(plan.config.simd, token => advance_in(Lanes::first_of(token), plan, worlds, steps));
}

#[inline(never)]
fn advance_in<S: Token>(lanes: Lanes<S>, plan: &Plan, worlds: &mut [State], steps: u64) {
    let (mut pack, substeps) = (Pack::new(lanes, plan), u64::from(plan.config.substeps));
    let last = u64::from(plan.senses_acceleration).min(steps);
    for worlds in worlds.chunks_mut(Lanes::<S>::WIDTH) {
        pack.run(worlds, (steps - last).saturating_mul(substeps));
        if last > 0 {
            worlds.iter_mut().for_each(|world| world.before = Some(world.motion.clone()));
            pack.run(worlds, substeps);
        }
        worlds.iter_mut().for_each(|world| world.steps = world.steps.saturating_add(steps));
    }
}

/// A dof's greatest speed in one substep, and the speed at which it has run away.
#[inline(always)]
fn speed_limits(dof: &Dof, step: f32) -> [f32; 2] {
    if dof.turns { [LONGEST_TURN / step, RUNAWAY_TURN / step] } else { [RUNAWAY_SPEED; 2] }
}

/// How many parts a world needs its next substep cut into, or none if it has run away.
fn pieces_for(plan: &Plan, world: &State, step: f32) -> Option<u32> {
    let least = ((world.flutter * step / LONGEST_FLUTTER).ceil() as u32).clamp(1, MOST_PIECES);
    plan.dofs.iter().zip(&world.motion.velocities).try_fold(least, |most: u32, (dof, speed)| {
        let [calm, runaway] = speed_limits(dof, step);
        (speed.abs() <= runaway).then(|| most.max((speed.abs() / calm).ceil() as u32).min(MOST_PIECES))
    })
}

impl<'a, S: Token> Pack<'a, S> {
    fn new(lanes: Lanes<S>, plan: &'a Plan) -> Self {
        let (dofs, nodes, model) = (plan.dofs.len(), plan.dofs.len() + 1, &plan.model);
        let (zero, still) = (lanes.splat(0.0), Spatial::zero(lanes));
        let zeros = |count: usize| vec![zero; count];
        Self {
            plan,
            lanes,
            step: 0.0,
            live: 0,
            failed: 0,
            positions: zeros(plan.start.positions.len()),
            remainders: zeros(plan.start.positions.len()),
            velocities: zeros(dofs),
            controls: zeros(model.actuators.len()),
            activations: zeros(model.actuators.len()),
            own_forces: zeros(dofs),
            link_masses: zeros(if plan.link_loads.is_empty() { 0 } else { model.links.len() }),
            frictions: zeros(model.geoms.len()),
            body_masses: zeros(10 * plan.bodies.len()),
            row_forces: zeros(plan.rows.len() + 3 * plan.locks.len()),
            touches: Vec::new(),
            flutter: zero,
            placements: vec![Placement::identity(lanes); nodes],
            motions: vec![still; nodes],
            accelerations: vec![still; nodes],
            wrenches: vec![still; nodes],
            articulated: vec![Articulated::zero(lanes); nodes],
            rigids: vec![Rigid { mass: zero, centre: lanes.zeros(), inertia: Sym3([zero; 6]) }; plan.bodies.len()],
            springs: vec![Spring::zero(lanes); dofs],
            row_springs: vec![Spring::zero(lanes); plan.rows.len()],
            lower: zeros(plan.ancestors.len()),
            scales: zeros(dofs),
            bias: zeros(dofs),
            pending: zeros(dofs),
            change: zeros(dofs),
            estimate: zeros(dofs),
            shifts: zeros(dofs),
            capsules: vec![[lanes.zeros(); 2]; model.geoms.len()],
            top_speed: zero,
            margin: zero,
            candidates: Vec::new(),
            deferred: Vec::new(),
            solids: Solids::default(),
            constraints: Constraints::new(lanes, plan),
        }
    }

    /// Takes at most a register's worth of worlds through some substeps.
    fn run(&mut self, worlds: &mut [State], mut substeps: u64) {
        let (plan, step) = (self.plan, (self.plan.time_step / f64::from(self.plan.config.substeps)) as f32);
        while substeps > 0 {
            let mut going = Vec::with_capacity(worlds.len());
            for world in worlds.iter_mut().filter(|world| !world.has_failed) {
                match pieces_for(plan, world, step) {
                    Some(pieces) => going.push((pieces, world)),
                    None => world.fail(plan),
                }
            }
            going.sort_by_key(|&(pieces, _)| pieces);
            let Some(&(most, _)) = going.last() else { return };
            // Worlds that need the same cut share the lanes. While none needs any, they stay in them.
            for group in going.chunk_by_mut(|a, b| a.0 == b.0) {
                let pieces = group[0].0;
                self.load(group, step / pieces as f32);
                (0..pieces).for_each(|_| self.substep());
                while most == 1 && substeps > 1 && self.is_calm() {
                    self.substep();
                    substeps -= 1;
                }
                self.store(group);
            }
            substeps -= 1;
        }
    }

    /// The crate's documentation has the equations.
    fn substep(&mut self) {
        self.drift();
        self.advance_activations();
        self.place_nodes();
        self.apply_drives();
        self.factor();
        self.begin_estimate();
        self.move_nodes(true);
        self.add_bias(true);
        self.update_estimate();
        self.move_nodes(true);
        self.collide();
        self.constraints.clear();
        self.add_locks();
        for (solve, (looser, fewer)) in SOLVES.into_iter().enumerate() {
            if solve > 0 {
                self.update_estimate();
                self.move_nodes(false);
                self.add_bias(false);
            }
            self.activate();
            self.solve(self.live, self.plan.config.tolerance * looser, self.plan.config.iterations.div_ceil(fewer));
        }
        self.update_estimate();
        for _ in 0..MOST_LATE_SOLVES {
            self.move_nodes(false);
            let gained = self.activate();
            if gained == 0 {
                break;
            }
            self.solve(gained, self.plan.config.tolerance, self.plan.config.iterations);
            self.update_estimate();
        }
        self.keep_forces();
        self.measure_flutter();
        self.separate();
        self.accept_estimate();
        self.drift();
        self.advance_activations();
    }

    #[inline(always)]
    fn live_mask(&self) -> Mask<S> {
        Mask::<S>::from_bitmask(self.lanes.token, self.live)
    }

    /// Whether every world can take its next substep whole.
    #[inline(never)]
    fn is_calm(&self) -> bool {
        stage!(self, {
            let mut is_calm = self.live_mask() & (self.flutter * self.step).simd_le(self.lanes.splat(LONGEST_FLUTTER));
            for (dof, speed) in self.plan.dofs.iter().zip(&self.velocities) {
                is_calm &= speed.abs().simd_le(self.lanes.splat(speed_limits(dof, self.step)[0]));
            }
            self.failed == 0 && is_calm.to_bitmask() == self.live
        })
    }

    /// A world that has run away stops, so that its positions stay finite.
    #[inline(never)]
    fn accept_estimate(&mut self) {
        /// Slower speeds become +0, which keeps denormals out, and the signs of zeros that masked rows leave.
        const STILL: f32 = 1e-20;
        stage!(self, {
            let (lanes, mut is_sound) = (self.lanes, self.live_mask());
            for (index, dof) in self.plan.dofs.iter().enumerate() {
                let size = self.estimate[index].abs() + self.shifts[index].abs();
                is_sound &= size.simd_le(lanes.splat(speed_limits(dof, self.step)[1]));
            }
            self.failed |= self.live & !is_sound.to_bitmask();
            for (dof, &speed) in self.estimate.iter().enumerate() {
                self.velocities[dof] = lanes.only(is_sound & speed.abs().simd_gt(lanes.splat(STILL)), speed);
                self.shifts[dof] = lanes.only(is_sound, self.shifts[dof]);
            }
        })
    }
}
