//! Finding the islands of a step, and what each is made of.

use physics_core::BodySet;
use physics_core::internal::{Effort, NO_ISLAND};

use super::particles::ties;
use super::{Constraints, Stepper, Storage, sparse};

/// What is known of an island during a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Island {
    pub first_body: u32,
    pub bodies: u32,
    pub patches: u32,
    pub joints: u32,
    pub joint_rows: u32,
    /// How many joints over any number of bodies it has.
    pub sparse: u32,
    /// How many groups of particles it has.
    pub groups: u32,
    /// Whether its joints close a loop, by way of the fixed frame or not.
    pub looped: bool,
    /// Whether it touches or hangs from something that it cannot move.
    pub supported: bool,
    /// Whether that something moves.
    pub driven: bool,
    pub bouncy: bool,
    /// The most joints on any one of its bodies. They are all coupled, which is what a direct solve pays for.
    pub most_joints: u32,
    pub effort: Effort,
    /// Of the last try.
    pub errors: Errors,
    pub done: bool,
    /// Whether a body is not ready to sleep.
    pub restless: bool,
    pub batch: u32,
    /// How many of its joints hold it to something that it cannot move.
    pub moorings: u32,
}

/// An island's worst errors, in tolerances.
#[derive(Clone, Copy, Debug, Default)]
pub struct Errors {
    pub contacts: f32,
    pub joints: f32,
    /// How far the joints' forces would move their bodies in a step. Only known when they are solved directly.
    pub strain: f32,
}

impl Island {
    pub fn constraints(&self) -> u32 {
        self.patches + self.joints + self.sparse
    }
}

impl Stepper {
    /// Groups the awake bodies. The body set's lists must be up to date.
    pub fn form_islands(&mut self, bodies: &BodySet, constraints: &Constraints<'_>) {
        let Storage { forest, islands, runaways, ring: loops, joint_counts, .. } = &mut self.storage;
        runaways.clear();
        forest.reset(bodies.awake(), bodies.places());
        loops.clear();
        loops.extend(constraints.joints.iter().filter(|link| forest.join(link.bodies)).map(|link| link.bodies[0]));
        constraints.patches.iter().for_each(|link| _ = forest.join(link.bodies));
        sparse::join(constraints, forest);
        ties(constraints.groups).for_each(|ends| _ = forest.join(ends));
        islands.clear();
        islands.resize(
            forest.finish(),
            Island { effort: Effort { calm: u16::MAX, ..Effort::default() }, ..Island::default() },
        );

        for &body in bodies.awake().iter().rev() {
            let (island, effort) = (&mut islands[forest.of(body) as usize], bodies[body].effort());
            (island.first_body, island.bodies) = (body, island.bodies + 1);
            island.effort.level = island.effort.level.max(effort.level);
            island.effort.direct |= effort.direct;
            island.supported |= bodies[body].is_borne();
            island.effort.calm = island.effort.calm.min(effort.calm);
        }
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
        for link in constraints.patches {
            let island = island_of(islands, link.bodies).0;
            islands[island].patches += 1;
            islands[island].bouncy |= link.bouncy;
        }
        joint_counts.resize(bodies.places().max(joint_counts.len()), 0);
        for link in constraints.joints {
            let (island, held) = island_of(islands, link.bodies);
            let island = &mut islands[island];
            (island.joints, island.joint_rows) = (island.joints + 1, island.joint_rows + link.layout.total_rows());
            for body in link.bodies.into_iter().filter(|&body| forest.of(body) != NO_ISLAND) {
                joint_counts[body as usize] += 1;
                island.most_joints = island.most_joints.max(joint_counts[body as usize]);
            }
            island.moorings += u32::from(held);
            island.looped |= island.moorings > 1;
        }
        if !constraints.joints.is_empty() {
            bodies.awake().iter().for_each(|&body| joint_counts[body as usize] = 0);
        }
        sparse::survey(constraints, bodies, forest, islands);
        ties(constraints.groups).for_each(|ends| _ = island_of(islands, ends));
        for group in constraints.groups.iter().filter(|group| group.active) {
            islands[forest.of(group.proxy) as usize].groups += 1;
        }
        loops.iter().for_each(|&body| islands[forest.of(body) as usize].looped = true);
        islands.iter_mut().for_each(|island| self.policy.start(island));

        let stats = &mut self.stats;
        (stats.islands, stats.substeps, stats.work, stats.residual) = (islands.len(), 0, 0, 0.0);
        stats.hard_islands.clear();
    }
}
