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
mod curvature;
mod drives;
mod factor;
mod flutter;
mod kinematics;
mod momentum;
mod pace;
mod rescale;
mod rows;
mod segments;
mod separate;
mod solids;
mod solve;
mod transfer;

use physics_core::internal::lanes::prelude::*;

use self::algebra::{Placement, Rigid, Spatial};
use self::collide::{Candidate, Deferred, Touch};
use self::drives::Spring;
use self::factor::Articulated;
use self::momentum::Carried;
use self::pace::Checkpoint;
use self::rows::Constraints;
use self::solids::Solids;
use crate::plan::Plan;
use crate::state::State;

/// For each of a step's solves, by how much its tolerance is looser and its sweeps fewer than the settings', since the
/// earlier ones only predict the velocities; and the share that it takes of the change in `b`.
///
/// In a turn by `θ`, the energy grows by `θ⁴/4` if the last takes none, and falls by as much if it takes all.
const SOLVES: [(f32, u32, f32); 3] = [(300.0, 8, 0.0), (30.0, 4, 1.0), (1.0, 1, 0.5)];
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
    pace: Wide<S>,
    momenta: Vec<Wide<S>>,
    last_step: Wide<S>,
    /// Of all that moves, in kg.
    total_mass: Wide<S>,

    strain: Wide<S>,
    checkpoint: Checkpoint<S>,

    // By node, in the world's axes and about the node's origin.
    placements: Vec<Placement<S>>,
    motions: Vec<Spatial<S>>,
    old_motions: Vec<Spatial<S>>,
    accelerations: Vec<Spatial<S>>,
    carried: Vec<Carried<S>>,
    wrenches: Vec<Spatial<S>>,
    articulated: Vec<Articulated<S>>,
    /// By body.
    rigids: Vec<Rigid<S>>,

    /// What acts in each dof, and in each row that is a drive's.
    springs: Vec<Spring<S>>,
    row_springs: Vec<Spring<S>>,
    pushes: Vec<Wide<S>>,
    /// The factor: `L` below its diagonal, and `D^-½`.
    lower: Vec<Wide<S>>,
    scales: Vec<Wide<S>>,
    /// The latest `b`, and what has yet to be added to the step's impulse.
    bias: Vec<Wide<S>>,
    pending: Vec<Wide<S>>,
    /// What goes with that `b`: the change of velocity that it was taken at; by rail, the force that the links' motion takes;
    /// and laid out as the rows' forces are, the equalities' bends.
    biased_at: Vec<Wide<S>>,
    rail_forces: Vec<Wide<S>>,
    bends: Vec<Wide<S>>,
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
            pace: zero,
            momenta: zeros(plan.rails.len()),
            last_step: zero,
            total_mass: lanes.splat(1.0),
            strain: zero,
            checkpoint: Checkpoint::new(lanes),
            placements: vec![Placement::identity(lanes); nodes],
            motions: vec![still; nodes],
            old_motions: vec![still; nodes],
            accelerations: vec![still; nodes],
            carried: vec![Carried::zero(lanes); nodes],
            wrenches: vec![still; nodes],
            articulated: vec![Articulated::zero(lanes); nodes],
            rigids: vec![Rigid { mass: zero, centre: lanes.zeros(), inertia: Sym3([zero; 6]) }; plan.bodies.len()],
            springs: vec![Spring::zero(lanes); dofs],
            row_springs: vec![Spring::zero(lanes); plan.rows.len()],
            pushes: zeros(dofs),
            lower: zeros(plan.ancestors.len()),
            scales: zeros(dofs),
            bias: zeros(dofs),
            pending: zeros(dofs),
            biased_at: zeros(dofs),
            rail_forces: zeros(plan.rails.len()),
            bends: zeros(plan.rows.len() + 3 * plan.locks.len()),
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

    /// The crate's documentation has the equations.
    fn substep(&mut self) {
        self.drift();
        self.advance_activations();
        self.place_nodes();
        self.apply_drives();
        self.factor();
        self.begin_estimate();
        self.move_nodes(true);
        self.old_motions.copy_from_slice(&self.motions);
        self.add_bias(None);
        self.update_estimate();
        self.move_nodes(true);
        self.collide();
        self.constraints.clear();
        self.add_locks();
        for (looser, fewer, share) in SOLVES {
            if share > 0.0 {
                self.update_estimate();
                self.move_nodes(false);
                self.add_bias(Some(share));
            }
            self.activate();
            self.solve(self.live, self.plan.config.tolerance * looser, self.plan.config.iterations.div_ceil(fewer));
        }
        self.update_estimate();
        self.move_nodes(false);
        for _ in 0..MOST_LATE_SOLVES {
            let gained = self.activate();
            if gained == 0 {
                break;
            }
            self.solve(gained, self.plan.config.tolerance, self.plan.config.iterations);
            self.update_estimate();
            self.move_nodes(false);
        }
        self.keep_forces();
        self.keep_momenta();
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
}
