//! Finding the islands of a step, and what each is made of.

use physics_constraints::island::NO_ISLAND;
use physics_core::internal::Effort;
use physics_core::{BodySet, Workers};

use super::errors::Errors;
use super::particles::ties;
use super::{Constraints, Stepper, Storage, sparse};
use crate::IslandSize;

/// What is known of an island during a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Island {
    pub first_body: u32,
    /// The first of its bodies that has a joint.
    pub first_jointed: u32,
    pub bodies: u32,
    pub patches: u32,
    pub joints: u32,
    /// How many joints over any number of bodies it has.
    pub sparse: u32,
    /// How many groups of particles it has.
    pub groups: u32,
    /// How many pairs of its bodies a joint or a contact couples.
    pub edges: u32,
    /// Whether it touches or hangs from something that it cannot move.
    pub supported: bool,
    /// Whether any of its contacts touched in the last step, and so has a force to start from.
    pub is_warm: bool,
    /// Whether what it cannot move moves.
    pub driven: bool,
    /// The largest `(I₂ / I₁ − 1) ω²` that any of its bodies may come to, in 1/s².
    pub tumbling: f32,
    /// How many visits to constraints its impacts may make.
    pub impact_work: u32,
    /// The same for the jerks of its joints.
    pub jerk_work: u32,
    /// The solver's work on it in each mode, or `u32::MAX` in one that it has not.
    pub work: [u32; 2],
    /// Whether its joints could be solved exactly among its iterated contacts, for no more than its usual work, and whether they are.
    pub may_have_exact_joints: bool,
    pub has_exact_joints: bool,
    /// The empty lanes that it pays for once it is raised, as work.
    pub idle: u32,
    pub effort: Effort,
    /// How many of its bodies came with a stronger mode, and the highest level among those.
    pub exact_bodies: u32,
    pub exact_level: u8,
    /// Whether its contacts are all new, and it cannot count on more effort, for its own size or for the world's.
    pub is_at_most: bool,
    /// Whether it takes half of the usual substeps.
    pub is_sparing: bool,
    /// Whether it would buckle or tear with fewer substeps.
    pub is_braced: bool,
    /// The extra work that it has been granted in this step.
    pub paid: u32,
    /// The effort of the try before this one.
    pub last_effort: Effort,
    /// The overlap for which it is being solved again, in tolerances.
    pub last_overlap: f32,
    /// The level of its first try.
    pub first_level: u8,
    /// Whether the solver has refused it more effort in this step.
    pub capped: bool,
    /// How often the step that it is in was halved, and how often it has asked for that.
    pub slicing: u8,
    pub halvings: u8,
    /// How often joints have broken in it in this step.
    pub breakages: u8,
    /// Of the last try.
    pub errors: Errors,
    /// Whether it needs no further try.
    pub done: bool,
    /// Whether its last try stands.
    pub accepted: bool,
    /// Whether a body is not ready to sleep.
    pub restless: bool,
    /// The batch of its present try, and its place among the islands of that.
    pub batch: u32,
    pub place: u16,
}

impl Island {
    pub fn constraints(&self) -> u32 {
        self.patches + self.joints + self.sparse
    }

    pub fn size(&self) -> IslandSize {
        let Self { bodies, patches: contacts, joints, sparse: custom_joints, edges, .. } = *self;
        IslandSize { bodies, contacts, joints, custom_joints, loops: (edges + 1).saturating_sub(bodies) }
    }
}

impl Stepper {
    /// Groups the awake bodies. The body set's lists must be up to date.
    pub fn form_islands(&mut self, bodies: &BodySet, constraints: &Constraints<'_>, workers: &Workers<'_>) {
        self.storage.runaways.clear();
        self.broken.clear();
        self.survey(bodies, constraints, 0, workers);
        let stats = &mut self.stats;
        (stats.islands, stats.substeps, stats.work, stats.residual) = (self.storage.islands.len(), 0, 0, 0.0);
        stats.hard_islands.clear();
        stats.refusal = None;
    }

    /// `slicing` is how often the step has been halved.
    pub(super) fn survey(
        &mut self,
        bodies: &BodySet,
        constraints: &Constraints<'_>,
        slicing: u8,
        workers: &Workers<'_>,
    ) {
        let Storage { forest, islands, census, .. } = &mut self.storage;
        forest.reset(bodies.awake(), bodies.places());
        constraints.joints.iter().for_each(|link| _ = forest.join(link.bodies));
        constraints.patches.iter().for_each(|link| _ = forest.join(link.bodies));
        sparse::join(constraints, forest);
        ties(constraints.groups).for_each(|ends| _ = forest.join(ends));
        let count = forest.finish();
        islands.clear();
        islands.resize(count, Island { slicing, ..Island::default() });
        census.take((forest, islands), bodies, constraints, workers);
        sparse::survey(constraints, bodies, forest, islands);
        for ends in ties(constraints.groups) {
            if let Some(&outsider) = ends.iter().find(|&&body| forest.of(body) == NO_ISLAND) {
                let island = &mut islands[forest.of_either(ends) as usize];
                island.supported = true;
                island.driven |= bodies.driven().binary_search(&outsider).is_ok();
            }
        }
        for group in constraints.groups.iter().filter(|group| group.active) {
            islands[forest.of(group.proxy) as usize].groups += 1;
        }
        for island in islands.iter_mut().filter(|island| island.constraints() > 0) {
            island.work = [0, 1].map(|mode| self.solver.work(island.size(), mode).unwrap_or(u32::MAX));
            island.may_have_exact_joints = island.joints > 0
                && self.solver.exact_joint_work(island.joints).is_some_and(|work| work <= island.work[0]);
            // A stronger mode knows nothing of particles, so it would size contacts for the wrong load.
            if island.groups > 0 && island.joints == 0 {
                island.work[1] = u32::MAX;
            }
        }
        if slicing == 0 {
            self.policy.open_purse(islands, constraints.blows);
        }
        self.policy.start(islands);
    }
}
