//! Islands that need the same treatment are solved together, in batches that fit in a core's cache.
//! An island gets the same bits whichever batch it is in.

use physics_constraints::batch::{Layouts, Members, Outcome, Sources};
use physics_constraints::contact::PatchLink;
use physics_constraints::island::{Islands, NO_ISLAND};
use physics_constraints::particles::SolverParticles;
use physics_core::internal::{Effort, make_room, scatter};
use physics_core::{BodySet, Result, Workers};

use super::buckling::Outline;
use super::effort::{Policy, Verdict};
use super::errors::Errors;
use super::sums::Sums;
use super::survey::Island;
use super::{Constraints, Stepper, Storage, schedule};
use crate::problem::Workspace;
use crate::{Problem, Report, Solver};

/// A batch takes no more islands once it has this many bodies and constraints. It then fills some 400 kB.
const FULL: u32 = 1024;
/// A rod's cheap spin about where its length lay `θ` radians ago has `1 + (I₂ / I₁ − 1) θ²` times the energy. Contacts keep
/// the inertias of the start of the step while the second term is under this.
const TUMBLING: f32 = 4.0;

/// What the islands of a batch have in common.
#[derive(Clone, Copy, Debug, Default)]
pub struct Class {
    level: u8,
    mode: u8,
    is_sparing: bool,
    is_at_most: bool,
    is_braced: bool,
    has_exact_joints: bool,
    /// Whether it has joints, and may have contacts.
    mixed: bool,
    /// Whether its bodies may turn so far that its contacts need their inertias anew after each move.
    tumbles: bool,
    /// Whether it has joints, which need the attitudes in every substep.
    jointed: bool,
    /// Whether it has custom joints, which take turns with a stronger mode, and whose loads no jam accounts for.
    custom: bool,
    /// Whether its iterated contacts have no force to start from, nor the short substeps that its joints came with.
    cold: bool,
    unconstrained: bool,
}

/// What the islands that are to be tried again consist of. Each island's patches are in their first order.
#[derive(Default)]
pub struct Retries {
    /// In rising order.
    pub bodies: Vec<u32>,
    patches: Vec<PatchLink>,
}

impl Retries {
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.patches.clear();
    }
}

pub struct Batch {
    class: Class,
    size: u32,
    patches: u32,
    /// What it should cost to solve, in contacts.
    pub work: u32,
    pub islands: Vec<u32>,
    pub members: Members,
    /// For each of its bodies: its island's place among `islands`.
    pub places: Vec<u16>,
    pub outcome: Outcome,
    /// Where the particles are solved, and stay until they are accepted.
    pub particles: SolverParticles,
    /// How many elements and links they have.
    soft_size: usize,
    pub report: Result<Report>,
    /// For each of `islands`.
    pub errors: Vec<Errors>,
    /// Those of the parts of one large island, while they are found.
    pub partial_errors: Vec<Errors>,
    /// For each of `islands`, or for each block of one that is large, while errors are found.
    pub patch_sums: Vec<Sums>,
    /// For each of `islands`.
    pub verdicts: Vec<Verdict>,
    /// The contacts that may have begun or ceased to touch.
    pub changed_touches: Vec<u32>,
    /// For each of `islands`, while errors are found.
    pub motions: Vec<[f32; 2]>,
    pub outlines: Vec<Outline>,
}

impl Default for Batch {
    fn default() -> Self {
        let (class, members, outcome) = Default::default();
        Self {
            class,
            size: 0,
            patches: 0,
            work: 0,
            islands: Vec::new(),
            members,
            places: Vec::new(),
            outcome,
            particles: SolverParticles::default(),
            soft_size: 0,
            report: Ok(Report::default()),
            errors: Vec::new(),
            partial_errors: Vec::new(),
            patch_sums: Vec::new(),
            verdicts: Vec::new(),
            motions: Vec::new(),
            outlines: Vec::new(),
            changed_touches: Vec::new(),
        }
    }
}

impl Class {
    fn of(island: &Island, step: f32) -> Self {
        let Effort { level, mode, .. } = island.effort;
        // Raised islands are few, and would leave most lanes empty. So only what changes their solve keeps them apart.
        let is_raised = level > 0 || mode > 0;
        let mixed = (island.patches > 0 || is_raised) && island.joints + island.sparse > 0;
        let is_fresh = mode == 0 && !(island.joints > 0 && island.first_level > 0);
        let tumbles = island.patches > 0 && !mixed && (island.slicing > 0 || island.tumbling * step * step > TUMBLING);
        Self {
            level,
            mode,
            is_sparing: island.is_sparing,
            is_at_most: island.is_at_most && is_fresh,
            is_braced: island.is_braced,
            has_exact_joints: island.has_exact_joints && mode == 0,
            mixed,
            tumbles,
            jointed: island.joints > 0,
            custom: island.sparse > 0,
            cold: island.patches > 0 && !island.is_warm && is_fresh,
            unconstrained: island.constraints() + island.groups == 0,
        }
    }

    /// A number that no other class has.
    fn key(self) -> u64 {
        let Self { level, mode, is_sparing, is_at_most, is_braced, has_exact_joints, .. } = self;
        let Self { mixed, tumbles, jointed, custom, cold, unconstrained, .. } = self;
        let flags =
            [is_sparing, is_at_most, is_braced, has_exact_joints, mixed, tumbles, jointed, custom, cold, unconstrained];
        flags.into_iter().fold(u64::from(level) << 8 | u64::from(mode), |key, flag| key << 1 | u64::from(flag))
    }
}

impl Batch {
    /// Its bodies and constraints. Those of particles count a third, since they take about that much of a contact's time.
    pub fn size(&self) -> usize {
        self.size as usize + self.soft_size / 3
    }

    /// Whether it is an island so large that it never has company. Its errors can then be summed in parts.
    pub fn is_one_large_island(&self) -> bool {
        self.islands.len() == 1 && self.size >= FULL
    }

    /// The place among `islands` of a constraint between two bodies. `place_of` has the places of the bodies of all batches.
    #[inline]
    pub fn place_of(&self, ends: [u32; 2], place_of: &[u32]) -> usize {
        let [first, second] = ends.map(|body| place_of.get(body as usize).copied().unwrap_or(u32::MAX));
        self.places[first.min(second) as usize] as usize
    }

    pub fn solve(
        &mut self,
        solver: &dyn Solver,
        (given_substeps, is_busy): (Option<u32>, bool),
        sources: &Sources<'_>,
        (forest, islands): (&Islands, &[Island]),
        (layouts, workspace): &mut (Layouts, Workspace),
        workers: &Workers<'_>,
    ) {
        let Class { level, mode, is_sparing, is_at_most, is_braced, has_exact_joints, .. } = self.class;
        let Class { mixed, tumbles, cold, unconstrained, .. } = self.class;
        // The slices have made the substeps shorter already.
        let slicing = islands[self.islands[0] as usize].slicing;
        let (effort, context) =
            (Effort { level: level.saturating_sub(slicing), mode, ..Effort::default() }, sources.context);
        let given_substeps = given_substeps.map(|count| count >> slicing);
        self.solve_with_particles(sources, layouts, |batch, layouts| {
            layouts.load(&batch.members, sources, workers);
            batch.shed_preloads(layouts, islands, level);
            batch.allow_play(layouts, islands, workers);
            workspace.reported_errors.clear();
            workspace.impacts.reset();
            // An exact solve stops a jerk by itself. An island that is raised has paid for more.
            let allowances = |&index: &u32| match &islands[index as usize] {
                island if mode > 0 || has_exact_joints || island.joints == 0 => [island.impact_work, 0],
                island if level > 0 => [island.impact_work; 2],
                island => [island.impact_work, island.jerk_work],
            };
            let may_jerk = batch.class.jointed && batch.islands.iter().any(|index| allowances(index)[1] > 0);
            if may_jerk || layouts.patches.blocks().iter().any(|block| block.awaits_impact) {
                workspace.impacts.islands.extend(batch.places.iter().map(|&place| u32::from(place)));
                workspace.impacts.allowances.extend(batch.islands.iter().map(|it| allowances(it).map(i64::from)));
            }
            let mut problem = Problem {
                layouts,
                workspace,
                context,
                effort,
                is_sparing,
                has_exact_joints,
                is_at_most,
                // A slender stack would sway for ever on what a busy world spares.
                is_busy: is_busy && !is_braced,
                mixed,
                tumbles,
                cold,
                given_substeps,
            };
            batch.report = if unconstrained {
                Ok(problem.integrate_free_bodies(workers))
            } else {
                solver.solve(&mut problem, workers)
            };
            layouts.unload(&mut batch.outcome, workers);
        });
        self.errors.clear();
        self.errors.resize(self.islands.len(), Errors::default());
        self.find_patch_errors(layouts, (sources, islands), effort, workers);
        if !self.members.joints.is_empty() {
            let mode = mode.max(has_exact_joints.into());
            self.find_joint_errors(sources, Effort { level: level.max(slicing), mode, ..effort }, workers);
        }
        self.find_reported_errors(&workspace.reported_errors);
        self.discount_self_stress(&layouts.bodies, sources);
        self.relieve_self_stress(layouts);
        self.find_sparse_errors(sources.sparse, forest);
    }

    /// Leaves the iterated joints of islands that have just become stiffer the gaps that they had.
    fn allow_play(&self, layouts: &mut Layouts, islands: &[Island], workers: &Workers<'_>) {
        // An exact solve stores no energy in a gap, so it adds no play.
        if self.class.mode > 0 || self.class.has_exact_joints {
            return layouts.allow_play(None, None, workers);
        }
        let growth = |index: u32| {
            let Island { effort, first_level, .. } = islands[index as usize];
            1.0 - 0.25f32.powi(effort.level.saturating_sub(first_level).into())
        };
        let first = layouts.bodies.movable.start;
        let by_slots = |[a, b]: [usize; 2]| growth(self.islands[usize::from(self.places[a.max(b) - first])]);
        let any = self.class.jointed && self.islands.iter().any(|&index| growth(index) > 0.0);
        layouts.allow_play(Some(self.class.level), any.then_some(&by_slots), workers);
    }

    /// Gives each island its verdict, from the errors of the solve.
    pub fn judge(&mut self, policy: &Policy, islands: &[Island]) {
        let refused = self.report.is_err();
        let tries = self.islands.iter().zip(&self.errors);
        self.verdicts.clear();
        self.verdicts.extend(tries.map(|(&index, errors)| match &islands[index as usize] {
            island if !refused && policy.is_beyond_doubt(island, errors) => Verdict::Accept,
            island => policy.verdict(&Island { errors: *errors, ..*island }, refused),
        }));
    }
}

impl Stepper {
    /// Puts the islands that are not done into batches, and returns how many there are. After a first try, their bodies and
    /// patches must have been [set aside](Self::set_aside_retries).
    pub(super) fn fill_batches(
        &mut self,
        bodies: &BodySet,
        constraints: &Constraints<'_>,
        step: f32,
        threads: usize,
    ) -> usize {
        let count = self.assign_batches(step, threads);
        if count == 0 {
            return 0;
        }
        let Storage { forest, islands, batches, place_of, joint_places, retries, .. } = &mut self.storage;
        place_of.resize(bodies.places().max(place_of.len()), u32::MAX);
        let (islands, batches, place_of) = (&islands[..], &mut batches[..count], &mut place_of[..]);
        let (awake, patches) = match retries.bodies.is_empty() {
            true => (bodies.awake(), constraints.patches),
            false => (&retries.bodies[..], &retries.patches[..]),
        };
        // An island that is done has no batch.
        let batch_of = |island: &Island| (island.batch | u32::from(island.done).wrapping_neg()) as usize;
        let look_up = |&body: &u32| {
            let island = &islands[forest.of(body) as usize];
            (batch_of(island), island.place)
        };
        scatter(awake, look_up, |&body, (batch, place)| {
            if let Some(Batch { members, places, .. }) = batches.get_mut(batch) {
                places.push(place);
                place_of[body as usize] = members.bodies.len() as u32;
                members.bodies.push(body);
            }
        });
        batches.iter_mut().for_each(|batch| make_room(&mut batch.members.patches, batch.patches as usize));
        if let Some(only) = batches.iter_mut().find(|batch| batch.patches as usize == patches.len()) {
            only.members.patches.extend_from_slice(patches);
        } else {
            let look_up = |link: &PatchLink| batch_of(&islands[forest.of_either(link.bodies) as usize]);
            scatter(patches, look_up, |link, batch| {
                if let Some(batch) = batches.get_mut(batch) {
                    batch.members.patches.push(*link);
                }
            });
        }
        if !bodies.driven().is_empty() {
            for link in patches {
                let island = &islands[forest.of_either(link.bodies) as usize];
                members_for(island, link.bodies.into_iter(), bodies, forest, batches);
            }
        }
        joint_places.clear();
        for (island, run) in forest.runs(constraints.joints, |link| link.bodies) {
            let ends = run.iter().flat_map(|link| link.bodies);
            match members_for(&islands[island as usize], ends, bodies, forest, batches) {
                Some(members) if !self.broken.is_empty() => {
                    for link in run {
                        let holds = self.broken.binary_search(&link.constraint).is_err();
                        joint_places.push(if holds { members.joints.len() as u32 } else { u32::MAX });
                        members.joints.extend(holds.then_some(link));
                    }
                }
                Some(members) => {
                    joint_places.extend((members.joints.len() as u32..).take(run.len()));
                    make_room(&mut members.joints, run.len());
                    members.joints.extend_from_slice(run);
                }
                None => joint_places.resize(joint_places.len() + run.len(), u32::MAX),
            }
        }
        super::sparse::distribute(constraints, bodies, forest, islands, batches);
        for (index, group) in (0..).zip(&*constraints.groups).filter(|(_, group)| group.active) {
            let island = &islands[forest.of(group.proxy) as usize];
            if !island.done {
                let batch = &mut batches[island.batch as usize];
                batch.members.groups.push(index);
                batch.soft_size += group.constraints();
                batch.work = batch.work.saturating_add(group.constraints() as u32);
                let outsiders = group.ties.iter().filter(|&&body| forest.of(body) == NO_ISLAND);
                outsiders.for_each(|&body| batch.members.note_outsider(body, bodies));
            }
        }
        if let Some(seed) = self.shuffle {
            for Members { patches, joints, .. } in batches[..count].iter_mut().map(|batch| &mut batch.members) {
                patches
                    .sort_unstable_by_key(|link| scramble(seed, u64::from(link.contact) << 16 | u64::from(link.patch)));
                joints.sort_unstable_by_key(|link| scramble(seed, link.constraint.into()));
                for (place, link) in (0..).zip(&*joints) {
                    joint_places[constraints.joints.partition_point(|other| other.constraint < link.constraint)] =
                        place;
                }
            }
        }
        count
    }

    /// Notes the bodies and patches of the islands that need another try, so that it need not look through all.
    pub(super) fn set_aside_retries(&mut self, count: usize) {
        let Storage { forest, islands, batches, retries, .. } = &mut self.storage;
        retries.clear();
        let is_left = |island: u32| !islands[island as usize].done;
        for batch in batches[..count].iter().filter(|batch| batch.verdicts.iter().any(|&it| it != Verdict::Accept)) {
            retries.bodies.extend(batch.members.bodies.iter().filter(|&&body| is_left(forest.of(body))));
            retries.patches.extend(batch.members.patches.iter().filter(|link| is_left(forest.of_either(link.bodies))));
        }
        retries.bodies.sort_unstable();
    }

    fn assign_batches(&mut self, step: f32, threads: usize) -> usize {
        let Storage { islands, batches, open, .. } = &mut self.storage;
        let mut count = 0;
        let most_work = schedule::most_work(islands, threads);
        open.clear();
        for (index, island) in (0..).zip(islands.iter_mut()).filter(|(_, island)| !island.done) {
            let (key, size) = (Class::of(island, step).key(), island.bodies + island.constraints());
            let fitting = open.iter().find(|open| open.0 == key).filter(|_| size < FULL && island.groups == 0);
            island.batch = fitting.map(|open| open.1).unwrap_or_else(|| {
                if batches.len() == count {
                    batches.push(Batch::default());
                }
                let batch = &mut batches[count];
                (batch.class, batch.size, batch.patches, batch.work, batch.soft_size) =
                    (Class::of(island, step), 0, 0, 0, 0);
                batch.islands.clear();
                batch.places.clear();
                batch.members.clear();
                open.push((key, count as u32));
                count += 1;
                count as u32 - 1
            });
            let batch = &mut batches[island.batch as usize];
            island.place = batch.islands.len() as u16;
            batch.islands.push(index);
            (batch.size, batch.patches) = (batch.size + size, batch.patches + island.patches);
            // Only the threads ask for it.
            if threads > 1 {
                batch.work = batch.work.saturating_add(schedule::work_of(island));
            }
            if island.groups > 0 || batch.size >= FULL || batch.work > most_work {
                open.retain(|open| open.1 != island.batch);
            }
        }
        count
    }
}

/// The batch that takes some of an island's constraints, between the bodies `ends`, unless the island is done.
#[inline(always)]
fn members_for<'a>(
    island: &Island,
    ends: impl Iterator<Item = u32>,
    bodies: &BodySet,
    forest: &Islands,
    batches: &'a mut [Batch],
) -> Option<&'a mut Members> {
    let members = (!island.done).then(|| &mut batches[island.batch as usize].members)?;
    if island.driven {
        ends.filter(|&body| forest.of(body) == NO_ISLAND).for_each(|body| members.note_outsider(body, bodies));
    }
    Some(members)
}

/// A seeded permutation of the keys: SplitMix64's finaliser.
fn scramble(seed: u32, key: u64) -> u64 {
    let mixed = key.wrapping_add(u64::from(seed).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ (mixed >> 31)
}
