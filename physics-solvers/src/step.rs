//! The one step, top to bottom. `Dynamics::step` and `World::step` both run it.

use physics_constraints::roles::{Contacts, Joints, SoftBodies};
use physics_constraints::sparse::Linked;
use physics_core::internal::Check;
use physics_core::internal::Stopwatch;
use physics_core::{BodySet, Error, Result, Vector, Workers};

use crate::Dynamics;
use crate::stats::{NAMES, Stage};
use crate::stepper::{Constraints, MOST_HALVINGS};

/// The longest step, in s.
const LONGEST_STEP: f32 = 1e3;
/// A step shorter than this many seconds moves nothing that an `f32` could show.
const SHORTEST_STEP: f32 = 1e-7;
/// Each thread needs about this many moving bodies and pairs to pay for waking it.
const WORK_PER_THREAD: usize = 400;

/// All that a step works on.
pub struct Sets<'a> {
    /// The solver, the settings and the clock.
    pub dynamics: &'a mut Dynamics,
    /// The rigid bodies.
    pub bodies: &'a mut BodySet,
    /// The contact set, or `()`.
    pub contacts: &'a mut dyn Contacts,
    /// The joint set, or `()`.
    pub joints: &'a mut dyn Joints,
    /// The soft body set, or `()`.
    pub soft: &'a mut dyn SoftBodies,
}

/// Whoever holds the sets. A step borrows them stage by stage, and calls their owner in between.
#[expect(unused_variables)]
pub trait Owner {
    /// Lends the sets.
    fn sets(&mut self) -> Sets<'_>;

    /// Comes before contacts are found, so it may move and wake bodies.
    fn before_contacts(&mut self, step: f32) {}

    /// May change the contacts that have been found.
    fn edit_contacts(&mut self) {}

    /// Comes once it is known who is awake, and may add loads and supports to bodies.
    fn before_islands(&mut self, step: f32) {}

    /// May freeze islands.
    fn before_solve(&mut self) {}

    /// The solver has refused the step.
    fn on_refusal(&mut self) {}

    /// The body set lists the bodies that began or ceased to move.
    fn on_changes(&mut self) {}

    /// Comes once islands have been put to sleep. The joint set lists the joints that broke.
    fn on_joints_ended(&mut self, step: f32) {}

    /// A body has run away, and was disabled.
    fn on_runaway(&mut self, body: u32) {}

    /// Comes last, before the sets report their events.
    fn before_report(&mut self) {}
}

impl Owner for Sets<'_> {
    fn sets(&mut self) -> Sets<'_> {
        Sets {
            dynamics: self.dynamics,
            bodies: self.bodies,
            contacts: self.contacts,
            joints: self.joints,
            soft: self.soft,
        }
    }
}

/// Carries an owner's sets `seconds` forward, on up to `most_threads` threads.
pub fn step(owner: &mut dyn Owner, seconds: f32, most_threads: usize) -> Result<()> {
    Check("step").that((0.0..=LONGEST_STEP).contains(&seconds), "length", seconds, "from 0 to 1000 s")?;
    let Sets { dynamics, bodies, .. } = owner.sets();
    let _span = tracing::debug_span!("step", number = dynamics.clock.step_count).entered();
    if std::mem::replace(&mut dynamics.interrupted, true) {
        return Err(Error::Interrupted);
    }
    if seconds >= SHORTEST_STEP {
        bodies.aim_kinematic(seconds);
        owner.before_contacts(seconds);
        let Sets { dynamics, bodies, soft, .. } = owner.sets();
        let threads = (bodies.awake().len() + dynamics.stats.pairs + soft.load() / 8 + dynamics.stepper.extra_work())
            / WORK_PER_THREAD;
        let executor = dynamics.executor.clone();
        let outcome = executor.run(threads.min(most_threads), |workers| run_stages(owner, seconds, workers));
        outcome.inspect_err(|_| owner.sets().dynamics.interrupted = false)?;
        owner.sets().dynamics.clock.note_length(seconds);
    }
    follow_changes(owner);
    owner.before_report();
    let Sets { dynamics, contacts, soft, .. } = owner.sets();
    dynamics.clock.step_count += 1;
    dynamics.clock.time += f64::from(seconds);
    contacts.report(dynamics.clock.step_count);
    soft.report_events();
    dynamics.interrupted = false;
    Ok(())
}

fn run_stages(owner: &mut dyn Owner, step: f32, workers: &Workers<'_>) -> Result<()> {
    stage(owner, Stage::Pairs, |owner| find_pairs(owner, step, workers));
    stage(owner, Stage::Contacts, |owner| update_contacts(owner, step, workers));
    stage(owner, Stage::Islands, |owner| form_islands(owner, step, workers));
    stage(owner, Stage::Solve, |owner| solve(owner.sets(), step, workers)).inspect_err(|_| owner.on_refusal())?;
    stage(owner, Stage::Sweep, |owner| {
        let Sets { dynamics: Dynamics { clock, settings, field_list, .. }, bodies, contacts, joints, soft } =
            owner.sets();
        soft.sweep(bodies, contacts.colliders(), joints, &clock.context(step, settings, field_list), workers);
        contacts.sweep(bodies, joints, step, workers);
    });
    stage(owner, Stage::Slices, |owner| (1..=MOST_HALVINGS).for_each(|count| take_slices(owner, count, step, workers)));
    stage(owner, Stage::Report, |owner| {
        let Sets { dynamics, bodies, contacts, .. } = owner.sets();
        dynamics.stats.solver.copy_from(dynamics.stepper.stats());
        contacts.find_touches(dynamics.stepper.changed_touches(), step, bodies);
    });
    stage(owner, Stage::Sleep, |owner| settle(owner, step));
    Ok(())
}

/// Runs one stage inside its span, and notes its time.
fn stage<R>(owner: &mut dyn Owner, stage: Stage, work: impl FnOnce(&mut dyn Owner) -> R) -> R {
    let _span = tracing::debug_span!("stage", name = NAMES[stage as usize]).entered();
    let start = Stopwatch::start();
    let result = work(owner);
    owner.sets().dynamics.stats.times[stage as usize] = start.elapsed();
    result
}

fn find_pairs(owner: &mut dyn Owner, step: f32, workers: &Workers<'_>) {
    let Sets { dynamics: Dynamics { clock, settings, field_list, .. }, bodies, contacts, .. } = owner.sets();
    for body in contacts.predict(bodies, &clock.context(step, settings, field_list), workers) {
        disable_runaway(owner, body);
    }
    let Sets { bodies, contacts, .. } = owner.sets();
    contacts.find_pairs(bodies, workers);
}

/// Rigid and soft contacts can wake bodies, which bring contacts of their own. So both are found until none wakes.
fn update_contacts(owner: &mut dyn Owner, step: f32, workers: &Workers<'_>) {
    let Sets { dynamics: Dynamics { clock, settings, field_list, stats, .. }, bodies, contacts, soft, .. } =
        owner.sets();
    soft.begin(bodies, contacts.colliders(), &clock.context(step, settings, field_list), workers);
    stats.collided_pairs = 0;
    loop {
        follow_changes(owner);
        let Sets { dynamics: Dynamics { clock, settings, field_list, stats, .. }, bodies, contacts, soft, .. } =
            owner.sets();
        let context = &clock.context(step, settings, field_list);
        stats.collided_pairs += contacts.update(bodies, context, workers);
        if bodies.changes().is_empty() {
            soft.update(bodies, contacts.colliders(), context, workers);
        }
        if bodies.changes().is_empty() {
            contacts.finish_update();
            break;
        }
    }
    owner.edit_contacts();
    let Sets { dynamics: Dynamics { stats, .. }, contacts, .. } = owner.sets();
    (stats.pairs, stats.patches) = (contacts.counts().pairs, contacts.counts().patches);
}

fn form_islands(owner: &mut dyn Owner, step: f32, workers: &Workers<'_>) {
    let Sets { bodies, joints, .. } = owner.sets();
    joints.begin(bodies);
    owner.before_islands(step);
    let Sets { dynamics, bodies, contacts, joints, soft } = owner.sets();
    bodies.refresh_lists();
    dynamics.stepper.form_islands(bodies, &constraints(contacts, joints, soft), workers);
    owner.before_solve();
    let Sets { dynamics, bodies, contacts, .. } = owner.sets();
    contacts.record_starts(bodies, workers);
    dynamics.stats.awake_bodies = bodies.awake().len();
}

fn solve(Sets { dynamics, bodies, contacts, joints, soft }: Sets<'_>, step: f32, workers: &Workers<'_>) -> Result<()> {
    let Dynamics { stepper, clock, settings, field_list, .. } = dynamics;
    let mut constraints = constraints(contacts, joints, soft);
    constraints.follow_step_length(clock.last_step, step);
    let around = clock.context(step, settings, field_list).around;
    stepper.solve(bodies, &mut constraints, around, &settings.sleep, workers).inspect_err(|_| contacts.outdate())
}

/// Collides, solves and sweeps the islands that asked for this many halvings of the step, slice by slice.
fn take_slices(owner: &mut dyn Owner, halvings: u8, step: f32, workers: &Workers<'_>) {
    let Sets { dynamics, bodies, contacts, joints, .. } = owner.sets();
    if !dynamics.stepper.begin_slices(halvings, step, bodies, contacts, joints.lend().links) {
        return;
    }
    let count = 1 << halvings;
    for index in 0..count {
        let Sets { dynamics: Dynamics { clock, settings, field_list, stats, .. }, bodies, contacts, .. } = owner.sets();
        let context = clock.context(step, settings, field_list).slice(index, count);
        stats.collided_pairs += contacts.update_slice(bodies, &context, workers);
        owner.edit_contacts();
        let Sets { dynamics: Dynamics { stepper, clock, settings, field_list, .. }, bodies, contacts, joints, .. } =
            owner.sets();
        let around = clock.context(step, settings, field_list).slice(index, count).around;
        contacts.record_starts(bodies, workers);
        stepper.solve_slice(halvings, bodies, (contacts, joints.lend()), around, &settings.sleep, workers);
        contacts.sweep(bodies, joints, around.step, workers);
    }
    let Sets { dynamics, bodies, contacts, joints, .. } = owner.sets();
    dynamics.stepper.end_slices(halvings, bodies, contacts, joints.lend());
}

fn constraints<'a>(
    contacts: &'a mut dyn Contacts,
    joints: &'a mut dyn Joints,
    soft: &'a mut dyn SoftBodies,
) -> Constraints<'a> {
    let blows = contacts.counts().blows;
    let ((contacts, patches), Linked { joint_constraints, links: joints, sparse, sparse_links }) =
        (contacts.lend(), joints.lend());
    Constraints { contacts, patches, blows, joint_constraints, joints, sparse, sparse_links, groups: soft.lend() }
}

/// Puts resting islands to sleep, breaks overloaded joints, and disables the bodies that ran away.
fn settle(owner: &mut dyn Owner, step: f32) {
    let Sets { dynamics, bodies, joints, .. } = owner.sets();
    dynamics.stepper.put_to_sleep(bodies);
    joints.end(bodies);
    let runaways = dynamics.stepper.runaways().to_vec();
    owner.on_joints_ended(step);
    runaways.into_iter().for_each(|body| disable_runaway(owner, body));
    let Sets { bodies, soft, .. } = owner.sets();
    soft.end(bodies);
}

/// Brings the joints and the pairs of the bodies that began or ceased to move into the step, or out of it.
fn follow_changes(owner: &mut dyn Owner) {
    let Sets { bodies, contacts, joints, .. } = owner.sets();
    joints.pass_exclusions(contacts, bodies);
    // A joint may wake its other end, which adds to the changes.
    for place in 0.. {
        let Some(&change) = bodies.changes().get(place) else { break };
        let Ok(body) = bodies.index_of(change.body) else { continue };
        joints.follow_body(body, false, bodies);
        contacts.follow_change(body, change.moving);
    }
    owner.on_changes();
    owner.sets().bodies.clear_changes();
}

fn disable_runaway(owner: &mut dyn Owner, body: u32) {
    let Sets { bodies, contacts, joints, soft, .. } = owner.sets();
    tracing::warn!(body = %bodies.id_at(body), "a body ran away, and is disabled");
    bodies.set_motion(body, Vector::zeros(), Vector::zeros());
    bodies[body].clear_step_load();
    bodies.set_enabled(body, false);
    joints.follow_body(body, true, bodies);
    soft.follow_edit(bodies.id_at(body), bodies);
    contacts.follow_edit(body, bodies);
    owner.on_runaway(body);
}
