//! Finding the islands of a step, and what each is made of.

use physics_constraints::contact::PatchLink;
use physics_constraints::island::NO_ISLAND;
use physics_constraints::lanes::AHEAD;
use physics_core::BodySet;
use physics_core::internal::{Effort, scatter};

use super::effort::SPARING;
use super::errors::Errors;
use super::particles::ties;
use super::{Constraints, Stepper, Storage, sparse};
use crate::IslandSize;

/// What is known of an island during a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Island {
    pub first_body: u32,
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
    /// How many visits to constraints its impacts may make.
    pub impact_work: u32,
    /// The solver's work on it in each mode, or `u32::MAX` in one that it has not.
    pub work: [u32; 2],
    /// The empty lanes that it pays for once it is raised, as work.
    pub idle: u32,
    pub effort: Effort,
    /// How many of its bodies came with a stronger mode.
    pub exact_bodies: u32,
    /// Whether its contacts are all new, and it cannot count on more effort, for its own size or for the world's.
    pub is_at_most: bool,
    /// Whether it takes half of the usual substeps.
    pub is_sparing: bool,
    /// The extra work that it has been granted in this step.
    pub paid: u32,
    /// The effort of the try before this one.
    pub last_effort: Effort,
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
    pub fn form_islands(&mut self, bodies: &BodySet, constraints: &Constraints<'_>) {
        self.storage.runaways.clear();
        self.broken.clear();
        self.survey(bodies, constraints, 0);
        let stats = &mut self.stats;
        (stats.islands, stats.substeps, stats.work, stats.residual) = (self.storage.islands.len(), 0, 0, 0.0);
        stats.hard_islands.clear();
        stats.refusal = None;
    }

    /// `slicing` is how often the step has been halved.
    pub(super) fn survey(&mut self, bodies: &BodySet, constraints: &Constraints<'_>, slicing: u8) {
        let Storage { forest, islands, .. } = &mut self.storage;
        forest.reset(bodies.awake(), bodies.places());
        constraints.joints.iter().for_each(|link| _ = forest.join(link.bodies));
        constraints.patches.iter().for_each(|link| _ = forest.join(link.bodies));
        sparse::join(constraints, forest);
        ties(constraints.groups).for_each(|ends| _ = forest.join(ends));
        islands.clear();
        islands.resize(
            forest.finish(),
            Island {
                effort: Effort { calm: u8::MAX, ..Effort::default() },
                first_body: u32::MAX,
                slicing,
                is_sparing: true,
                ..Island::default()
            },
        );

        let known = &mut islands[..];
        let look_up = |&body: &u32| {
            bodies.prefetch(body + AHEAD as u32);
            (forest.of(body), &bodies[body])
        };
        scatter(bodies.awake(), look_up, |&body, (island, state)| {
            let (island, effort) = (&mut known[island as usize], state.effort());
            island.exact_bodies += u32::from(effort.mode > 0);
            (island.first_body, island.bodies) = (island.first_body.min(body), island.bodies + 1);
            island.effort.level = island.effort.level.max(effort.level);
            island.effort.mode = island.effort.mode.max(effort.mode.min(1));
            island.is_sparing &= effort.mode == SPARING;
            island.supported |= state.is_borne();
            island.effort.wait = island.effort.wait.max(effort.wait);
            island.effort.calm = island.effort.calm.min(effort.calm);
        });
        let drives = |body: u32| !bodies.driven().is_empty() && bodies.driven().binary_search(&body).is_ok();
        let island_of = |islands: &mut [Island], ends: [u32; 2]| {
            let [a, b] = ends.map(|body| forest.of(body));
            let held = a.max(b) == NO_ISLAND;
            if held {
                let island = &mut islands[a.min(b) as usize];
                island.supported = true;
                island.driven |= drives(ends[usize::from(b == NO_ISLAND)]);
            }
            (a.min(b) as usize, held)
        };
        let (mut last, look_up) = ([0; 2], |link: &PatchLink| link.bodies.map(|body| forest.of(body)));
        scatter(constraints.patches, look_up, |link, [a, b]| {
            let (island, is_held) = (&mut known[a.min(b) as usize], a.max(b) == NO_ISLAND);
            island.patches += 1;
            (island.supported, island.is_warm) = (island.supported | is_held, island.is_warm | link.touching);
            let is_new = std::mem::replace(&mut last, link.bodies) != link.bodies;
            island.edges += u32::from(!is_held & is_new);
        });
        if !bodies.driven().is_empty() {
            constraints.patches.iter().for_each(|link| _ = island_of(islands, link.bodies));
        }
        for link in constraints.joints {
            let (island, held) = island_of(islands, link.bodies);
            islands[island].joints += 1;
            islands[island].edges += u32::from(!held);
        }
        sparse::survey(constraints, bodies, forest, islands);
        ties(constraints.groups).for_each(|ends| _ = island_of(islands, ends));
        for group in constraints.groups.iter().filter(|group| group.active) {
            islands[forest.of(group.proxy) as usize].groups += 1;
        }
        for island in islands.iter_mut().filter(|island| island.constraints() > 0) {
            island.work = [0, 1].map(|mode| self.solver.work(island.size(), mode).unwrap_or(u32::MAX));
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
