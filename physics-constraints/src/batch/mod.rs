//! A batch of islands, laid out for the lanes: what a solver works on.
//!
//! It is loaded from the stored bodies and constraints, and its results are read out into [`Outcome`]s.
//! Nothing stored changes until those are accepted, so an island can be solved again with more effort.

mod bodies;
mod carried;
mod condensed;
mod ends;
mod follow;
mod forces;
mod joint_rows;
mod joints;
mod ldl;
mod load_joints;
mod load_patches;
mod mobility;
mod patch_masses;
mod patches;
mod play;
mod refresh_joints;
mod rotation;
mod sparse;
mod store_joints;
mod store_patches;

use std::sync::Arc;

pub use bodies::{SolverBodies, Twist};
pub use condensed::Condensed;
pub use ends::{Ends, Motion, Wrench};
pub use joint_rows::lane_of;
pub use joints::{Jacobian, JointBlock, PointRows, Row, RowColumns};
pub use patches::{PatchAxes, PatchBlock, PointColumns, SurfaceBlock};
pub use physics_core::internal::BodyOutcome;
pub use sparse::{SparseBlock, SparseBlocks, SparseOutcome, SparseRow};
pub use store_joints::{JointMeasures, JointOutcome};

use crate::joint::{Clock, JointConstraint, JointLink, Layout};
use crate::lanes::{Coloured, PatchLinks, SharedContacts};
use crate::particles::{Group, SolverParticles};
use crate::sparse::SparseJoint;
use physics_core::{BodyKind, BodySet, ForceField, Vector, Workers};

/// What acts on every body, and for how long.
#[derive(Clone, Copy)]
pub struct StepContext<'a> {
    /// In m/s².
    pub gravity: Vector,
    /// In the order in which they are summed.
    pub fields: &'a [Arc<dyn ForceField>],
    /// At the start of the step, in s.
    pub time: f64,
    /// The length of the step, or of the slice of it that is being taken, in s.
    pub step: f32,
    /// The length of the whole step, in s.
    pub whole_step: f32,
    /// The slowest impact that bounces, in m/s.
    pub bounce_threshold: f32,
    /// Scales the frequency that rigid rows get from the substep. It is under 1 in a step that is shorter than usual.
    pub stiffness_scale: f32,
}

impl StepContext<'_> {
    /// In 1/s. A patch that closes by more tolerances than this in a second has an impact, and not just a load.
    ///
    /// Shorter steps do not raise it, since at any step a sweep lets a light body between heavy ones spring back.
    pub fn blow_rate(&self) -> f32 {
        (4.0 / self.whole_step).min(240.0)
    }
}

/// The stored state that problems are loaded from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// Every body.
    pub bodies: &'a BodySet,
    /// By body index, the place of each awake body among its batch's.
    pub place_of: &'a [u32],
    /// Every contact.
    pub contacts: SharedContacts<'a>,
    /// Every joint between two bodies.
    pub joint_constraints: &'a [JointConstraint],
    /// Every other joint.
    pub sparse: &'a [SparseJoint],
    /// Every group of particles.
    pub groups: &'a [Group],
    /// What acts on them.
    pub context: StepContext<'a>,
}

/// What a batch consists of.
#[derive(Debug, Default)]
pub struct Members {
    /// The indices of its dynamic bodies.
    pub bodies: Vec<u32>,
    /// The indices of the moving kinematic bodies that it touches, in rising order.
    pub drivers: Vec<u32>,
    /// Its contact patches.
    pub patches: PatchLinks,
    /// Its joints.
    pub joints: Vec<JointLink>,
    /// The indices of its joints over any number of bodies.
    pub sparse: Vec<u32>,
    /// The indices of its groups of particles, in rising order.
    pub groups: Vec<u32>,
}

/// The results of a solve, not yet accepted.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// In the order of [`Members::bodies`].
    pub bodies: Vec<BodyOutcome>,
    /// By block.
    pub joints: Vec<JointOutcome>,
    /// In the order of [`Members::joints`]: the block times [`BLOCK`](crate::lanes::BLOCK), plus the lane.
    pub joint_places: Vec<u32>,
    /// In the order of [`Members::sparse`]. Any after those are left over.
    pub sparse: Vec<SparseOutcome>,
}

/// The bodies and constraints of a batch. The storage is reused from one batch to the next, so it stays in cache.
#[derive(Default)]
pub struct Layouts {
    /// Slot 0 is the fixed frame. The kinematic bodies follow, and then the dynamic ones.
    pub bodies: SolverBodies,
    /// The contact patches.
    pub patches: Coloured<PatchBlock, 2>,
    /// The joints between two bodies.
    pub joints: Coloured<JointBlock, 2>,
    /// The joints over any number of bodies.
    pub sparse: SparseBlocks,
    /// The particles, and their constraints.
    pub particles: SolverParticles,
    /// The constraints hold impulses over `clock.substep`. After loading, that is 1 s: they are forces.
    pub clock: Clock,
    /// A solver sets it if it closes a joint's gaps at once. Limits and springs are then given the errors that they will have
    /// after that, or the closing would pass them unseen, and feed a bounce.
    pub closes_gaps: bool,
    joint_classes: Vec<Layout>,
    /// Whether the last move gave the bodies new inertias.
    has_new_inertias: bool,
    /// The time at the start of the step, if any patch's surface accelerates.
    carrying_since: Option<f64>,
}

impl Layouts {
    /// Loads a batch. The joints' rows are not written until [`refresh_joints`](Self::refresh_joints).
    #[doc(hidden)]
    pub fn load(&mut self, members: &Members, sources: &Sources<'_>, workers: &Workers<'_>) {
        let StepContext { time, step, whole_step, .. } = sources.context;
        self.clock = Clock { time, step: whole_step, span: step, substep: 1.0 };
        (self.has_new_inertias, self.closes_gaps) = (true, false);
        self.bodies.load(members, sources, workers);
        self.load_patches(members, sources, workers);
        self.load_joints(members, sources, workers);
        self.start_rotors(workers);
        self.load_sparse(members, sources);
        if !self.particles.is_empty() {
            self.particles.load(members, sources, &self.bodies);
        }
    }

    /// Sets the substep's length in s. The constraints' impulses are scaled, so that they stay the same forces.
    pub fn set_substep(&mut self, substep: f32, workers: &Workers<'_>) {
        let scale = substep / std::mem::replace(&mut self.clock.substep, substep);
        self.bodies.set_substep(substep);
        self.scale_impulses(scale, workers);
    }

    /// Makes every constraint start from zero.
    pub fn forget_impulses(&mut self, workers: &Workers<'_>) {
        self.scale_impulses(0.0, workers);
    }

    fn scale_impulses(&mut self, scale: f32, workers: &Workers<'_>) {
        self.patches.visit(workers, |blocks| blocks.iter_mut().for_each(|block| block.scale_impulses(scale)));
        self.joints.visit(workers, |blocks| blocks.iter_mut().for_each(|block| block.scale_impulses(scale)));
        self.sparse.iter_mut().flat_map(|block| &mut block.rows).for_each(|row| row.impulse *= scale);
    }

    /// Moves the bodies for one substep at their velocities, and finds the forces at their new poses.
    pub fn advance(&mut self, context: &StepContext<'_>, needs_inertia: bool, workers: &Workers<'_>) {
        self.move_bodies(context, needs_inertia || !self.joints.is_empty() || !self.sparse.is_empty(), workers);
    }

    /// As [`advance`](Self::advance), but not even joints get new inertias unless it `weighs`.
    #[doc(hidden)]
    pub fn move_bodies(&mut self, context: &StepContext<'_>, weighs: bool, workers: &Workers<'_>) {
        self.clock.time += f64::from(self.clock.substep);
        self.has_new_inertias = weighs;
        self.carry_gaps(context.step);
        self.bodies.advance(self.clock.substep, weighs, workers);
        self.bodies.refresh_forces(context.fields, self.clock.time);
    }

    /// Reads the results out, but for the patches'.
    #[doc(hidden)]
    pub fn unload(&mut self, outcome: &mut Outcome, workers: &Workers<'_>) {
        self.bodies.unload(&mut outcome.bodies, workers);
        self.unload_joints(&mut outcome.joints, workers);
        outcome.joint_places.clear();
        outcome.joint_places.extend(self.joints.places());
        self.unload_sparse(&mut outcome.sparse);
    }
}

impl Members {
    /// Empties the lists, and keeps their storage.
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.drivers.clear();
        self.patches.clear();
        self.joints.clear();
        self.sparse.clear();
        self.groups.clear();
    }

    /// The slot of a body that one of the batch's constraints names.
    #[inline]
    pub fn slot(&self, body: u32, sources: &Sources<'_>) -> u32 {
        slot_of(body, sources.place_of, &self.drivers)
    }

    /// As [`slot`](Self::slot), for both ends of many constraints.
    #[inline]
    fn slots<'a>(&'a self, sources: &Sources<'a>) -> impl Fn([u32; 2]) -> [u32; 2] + use<'a> {
        let (place_of, drivers) = (sources.place_of, &self.drivers[..]);
        move |[first, second]| [slot_of(first, place_of, drivers), slot_of(second, place_of, drivers)]
    }

    /// Notes that a constraint names `body`, which is in no island.
    #[inline]
    pub fn note_outsider(&mut self, body: u32, bodies: &BodySet) {
        let drives = || bodies[body].kind() == BodyKind::Kinematic && bodies[body].is_moving();
        if !bodies.driven().is_empty()
            && body != crate::contact::WORLD
            && drives()
            && let Err(place) = self.drivers.binary_search(&body)
        {
            self.drivers.insert(place, body);
        }
    }
}

#[inline(always)]
fn slot_of(body: u32, place_of: &[u32], drivers: &[u32]) -> u32 {
    let place = place_of.get(body as usize).copied().unwrap_or(u32::MAX);
    match place {
        // The fixed frame's slot is the one after `u32::MAX`.
        _ if drivers.is_empty() => place.wrapping_add(1),
        u32::MAX => drivers.binary_search(&body).map_or(0, |place| 1 + place as u32),
        _ => 1 + drivers.len() as u32 + place,
    }
}

/// A vector and the number after it.
#[inline(always)]
pub(crate) fn quad(vector: Vector, last: f32) -> crate::lanes::Quad {
    [vector.x, vector.y, vector.z, last]
}

/// The first three parts of a quad.
#[inline(always)]
pub fn vector([x, y, z, _]: crate::lanes::Quad) -> Vector {
    Vector::new(x, y, z)
}
