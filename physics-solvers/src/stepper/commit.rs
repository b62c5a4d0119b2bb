//! Accepting the results of a solve, and putting islands to sleep.

use physics_constraints::batch::BodyOutcome;
use physics_constraints::joint::JointConstraint;
use physics_constraints::lanes::{AHEAD, prefetch};
use physics_core::internal::{Effort, Padded, RestSetting};
use physics_core::{BodyId, BodySet, RigidBody, SleepConfig, Workers};

use super::batches::Batch;
use super::effort::Verdict;
use super::survey::Island;
use super::{Constraints, HardIsland, Stepper, Storage};

/// A body that is faster than this, in m/s or rad/s, has run away.
pub const RUNAWAY: f32 = 1e7;
/// An island stays awake while a joint has more play than this many tolerances.
const RESTING_PLAY: f32 = 0.05;
/// The fewest joints whose storing is worth handing to another thread.
const JOINT_GRAIN: usize = 256;

/// What a run of bodies has to say after a solve.
#[derive(Default)]
pub struct Diagnostics {
    /// The islands with a body that is not ready to sleep.
    restless: Vec<u32>,
    runaways: Vec<u32>,
}

impl Stepper {
    /// Pays for the verdicts that ask for more work, best value first. Those that the purse cannot pay for fall back.
    fn grant_requests(&mut self, count: usize) {
        let Storage { batches, islands, requests, .. } = &mut self.storage;
        let tries = batches[..count].iter().flat_map(|batch| batch.islands.iter().zip(&batch.verdicts));
        let demand =
            tries.map(|(&index, &verdict)| u64::from(self.policy.price(&islands[index as usize], verdict))).sum();
        for batch in &mut batches[..count] {
            for (place, verdict) in
                batch.verdicts.iter_mut().enumerate().filter(|(_, verdict)| **verdict != Verdict::Accept)
            {
                let island = Island { errors: batch.errors[place], ..islands[batch.islands[place] as usize] };
                *verdict = self.policy.rationed(&island, *verdict, demand);
                let error = self.policy.urgency(&island).max(1.0);
                requests.push([(self.policy.price(&island, *verdict) as f32 / error).to_bits(), batch.islands[place]]);
            }
        }
        requests.sort_unstable();
        for [_, number] in requests.drain(..) {
            let island = &mut islands[number as usize];
            let (batch, place) = (&mut batches[island.batch as usize], usize::from(island.place));
            island.errors = batch.errors[place];
            if !self.policy.pay(island, batch.verdicts[place]) {
                batch.verdicts[place] = Verdict::FallBack;
            }
        }
    }

    /// Carries out the batches' verdicts.
    pub(super) fn accept(&mut self, count: usize, bodies: &mut BodySet, constraints: &mut Constraints<'_>) {
        self.grant_requests(count);
        let Storage { batches, islands, forest, changed_touches, place_of, .. } = &mut self.storage;
        for batch in &batches[..count] {
            let report = batch.report.clone().unwrap_or_default();
            let (stats, mut all) = (&mut self.stats, true);
            stats.work += u64::from(report.sweeps) * (batch.members.patches.len() + batch.members.joints.len()) as u64;
            stats.refusal = stats.refusal.take().or_else(|| batch.report.clone().err());
            for ((&index, &errors), &verdict) in batch.islands.iter().zip(&batch.errors).zip(&batch.verdicts) {
                let island = &mut islands[index as usize];
                (island.errors, island.accepted) = (errors, verdict == Verdict::Accept);
                match verdict {
                    Verdict::Retry(effort) => {
                        (island.last_effort, island.effort, island.last_overlap) =
                            (island.effort, effort, errors.contacts)
                    }
                    Verdict::Brace(effort) => {
                        (island.last_effort, island.effort, island.is_braced) = (island.effort, effort, true)
                    }
                    Verdict::Iterate(effort) => {
                        (island.effort, island.capped, island.is_sparing) = (effort, true, false)
                    }
                    Verdict::ExactJoints => island.has_exact_joints = true,
                    Verdict::Restore => (island.is_sparing, island.effort.calm) = (false, 0),
                    Verdict::FallBack => (island.effort, island.capped) = (island.last_effort, true),
                    Verdict::Slice(count) => (island.done, island.restless, island.halvings) = (true, true, count),
                    Verdict::Break(_) => island.breakages += 1,
                    Verdict::Skip => (island.done, island.restless) = (true, true),
                    Verdict::Accept => {
                        (island.done, island.restless) = (true, island.restless | (errors.play > RESTING_PLAY))
                    }
                }
                all &= island.accepted;
                if !island.accepted {
                    continue;
                }
                (stats.substeps, stats.residual) =
                    (stats.substeps.max(report.substeps << island.slicing), stats.residual.max(report.residual));
                let (direct, error) = (island.effort.mode > 0 || island.has_exact_joints, self.policy.error(island));
                let raised = island.effort.level > 0 || direct;
                if raised || error > 1.0 {
                    let (body, size) = (bodies.id_at(island.first_body), island.bodies as usize);
                    stats.hard_islands.push(HardIsland {
                        body,
                        bodies: size,
                        substeps: report.substeps << island.slicing,
                        raised,
                        direct,
                        error,
                    });
                }
                island.effort = self.policy.next(island);
            }

            if batch.verdicts.iter().any(|verdict| matches!(verdict, Verdict::Break(_))) {
                batch.break_joints(constraints.joint_constraints, bodies, place_of, &mut self.broken);
            }
            changed_touches.extend_from_slice(&batch.changed_touches);
            batch.commit_sparse(constraints.sparse, forest, islands);
            if all {
                batch.commit_particles(constraints.groups);
            }
        }
    }

    /// Stores the forces of the joints whose islands have just been accepted.
    pub(super) fn commit_joints(&self, constraints: &mut Constraints<'_>, workers: &Workers<'_>) {
        let (Storage { batches, islands, forest, joint_places, .. }, links) = (&self.storage, constraints.joints);
        let (Some(first), Some(last)) = (links.first(), links.last()) else { return };
        let joint_constraints =
            &mut constraints.joint_constraints[first.constraint as usize..=last.constraint as usize];
        workers.for_slices(joint_constraints, JOINT_GRAIN, |offset, joint_constraints| {
            let start = first.constraint as usize + offset;
            let from = links.partition_point(|link| (link.constraint as usize) < start);
            for (link, &place) in links[from..].iter().zip(&joint_places[from..]) {
                let Some(constraint) = joint_constraints.get_mut(link.constraint as usize - start) else { break };
                prefetch(std::ptr::from_ref(constraint).wrapping_add(AHEAD));
                let island = &islands[forest.of_either(link.bodies) as usize];
                if place != u32::MAX && island.accepted {
                    batches[island.batch as usize].outcome.commit_joint(place, constraint);
                }
            }
        });
    }

    /// Moves the bodies of the islands that have just been accepted.
    pub(super) fn commit_bodies(
        &mut self,
        bodies: &mut BodySet,
        step: f32,
        sleep: &SleepConfig,
        workers: &Workers<'_>,
    ) {
        let Storage { batches, islands, forest, place_of, runaways, diagnostics, retries, .. } = &mut self.storage;
        let (batches, forest, place_of, known) = (&batches[..], &*forest, &place_of[..], &islands[..]);
        let (creep, policy) = (self.solver.creep(), &self.policy);
        let commit = move |index: u32, body: &mut RigidBody, diagnostics: &mut Diagnostics| {
            let (number, place) = (forest.of(index), place_of[index as usize]);
            let island = &known[number as usize];
            if place == u32::MAX || !island.accepted {
                return;
            }
            let outcome = &batches[island.batch as usize].outcome.bodies[place as usize];
            let rests = if is_sane(outcome) {
                let setting = || RestSetting {
                    is_supported: island.supported,
                    bodies: island.bodies,
                    creep: if island.patches > 0 { creep } else { 0.0 },
                    is_strained: policy.is_strained(island),
                };
                let rests = sleep.enabled && body.note_rest(sleep, step, outcome, setting());
                let is_marked = index == island.first_jointed && policy.keeps_exact_joints(island);
                body.commit(outcome, if is_marked { Effort { mode: 1, ..Effort::default() } } else { island.effort });
                if island.slicing == 0 {
                    body.clear_step_load();
                }
                rests
            } else {
                diagnostics.runaways.push(index);
                false
            };
            if !rests && diagnostics.restless.last() != Some(&number) {
                diagnostics.restless.push(number);
            }
        };
        bodies.for_awake(Some(&retries.bodies[..]).filter(|only| !only.is_empty()), workers, diagnostics, commit);
        for Padded(diagnostics) in diagnostics {
            diagnostics.restless.drain(..).for_each(|island| islands[island as usize].restless = true);
            runaways.append(&mut diagnostics.runaways);
        }
    }

    /// Puts the islands that have come to rest to sleep.
    pub fn put_to_sleep(&mut self, bodies: &mut BodySet) {
        self.for_islands(bodies, |island| !island.restless && !island.driven, BodySet::put_to_sleep);
    }

    /// Takes the islands in which no body `is_near` out of the step, and names each of their bodies.
    pub fn freeze(
        &mut self,
        bodies: &mut BodySet,
        is_near: impl Fn(&RigidBody) -> bool,
        mut frozen: impl FnMut(BodyId),
    ) {
        let Storage { forest, islands, .. } = &mut self.storage;
        islands.iter_mut().for_each(|island| island.done = true);
        bodies
            .awake()
            .iter()
            .filter(|&&body| is_near(&bodies[body]))
            .for_each(|&body| islands[forest.of(body) as usize].done = false);
        islands.iter_mut().for_each(|island| island.restless = island.done);
        self.for_islands(
            bodies,
            |island| island.done,
            |bodies, island| {
                bodies.freeze(island);
                island.iter().for_each(|&body| frozen(bodies.id_at(body)));
            },
        );
    }

    /// Calls `act` with the bodies of each chosen island.
    fn for_islands(
        &mut self,
        bodies: &mut BodySet,
        chosen: impl Fn(&Island) -> bool,
        mut act: impl FnMut(&mut BodySet, &[u32]),
    ) {
        let Storage { forest, islands, sleepers, ring, .. } = &mut self.storage;
        if !islands.iter().any(&chosen) {
            return;
        }
        sleepers.clear();
        let members = bodies.awake().iter().map(|&body| (forest.of(body), body));
        sleepers.extend(members.filter(|&(island, _)| chosen(&islands[island as usize])));
        sleepers.sort_unstable();
        for island in sleepers.chunk_by(|a, b| a.0 == b.0) {
            ring.clear();
            ring.extend(island.iter().map(|&(_, body)| body));
            act(bodies, ring);
        }
    }
}

impl Batch {
    /// Adds the joints that the verdicts break to a rising list. In the next try each passes on its breaking load.
    fn break_joints(
        &self,
        constraints: &mut [JointConstraint],
        bodies: &mut BodySet,
        place_of: &[u32],
        broken: &mut Vec<u32>,
    ) {
        for (link, &at) in self.members.joints.iter().zip(&self.outcome.joint_places) {
            let (constraint, load) = (&mut constraints[link.constraint as usize], self.outcome.load(at));
            let overload = constraint.overload(load);
            if matches!(self.verdicts[self.place_of(link.bodies, place_of)], Verdict::Break(least) if overload > least)
            {
                [constraint.force, constraint.torque] = load.map(|part| part * (1.001 / overload).min(1.0));
                constraint.has_given_way = true;
                constraint.pass_on_load(bodies);
                broken.push(link.constraint);
            }
        }
        broken.sort_unstable();
    }
}

fn is_sane(outcome: &BodyOutcome) -> bool {
    let speeds = outcome.velocity.norm_squared() + outcome.angular_velocity.norm_squared();
    speeds < RUNAWAY * RUNAWAY && (outcome.travel.sum() + outcome.rotation.coords.sum()).is_finite()
}
