//! One step of the world, top to bottom.

use physics_constraints::batch::StepContext;
use physics_constraints::sparse::Linked;
use physics_core::internal::Check;
use physics_core::{Error, Result, Vector, Workers};
use physics_solvers::internal::Constraints;

use crate::stats::Stage;
use crate::{Event, World};

/// The longest step, in s.
const LONGEST_STEP: f32 = 1e3;
/// A step shorter than this many seconds moves nothing that an `f32` could show.
const SHORTEST_STEP: f32 = 1e-7;
/// The time in s over which long steps are forgotten, and the longest that counts.
const HABIT: f32 = 0.25;
const LONGEST_USUAL_STEP: f32 = 1.0 / 30.0;
/// Each thread needs about this many moving bodies and pairs to pay for waking it.
const WORK_PER_THREAD: usize = 400;

impl World {
    /// Carries the world `seconds` forward. A steady length, such as 1/60 s, gives the best results.
    ///
    /// A step of under 1e-7 s is counted and reports pending events, but moves nothing. If the solver refuses the
    /// scene, that is the error, and nothing has moved.
    ///
    /// A panic in a hook, a joint, a field or a solver reaches the caller. Every later step is then refused, until the
    /// world is [restored](Self::restore).
    pub fn step(&mut self, seconds: f32) -> Result<()> {
        self.step_on(usize::MAX, seconds)
    }

    pub(crate) fn step_on(&mut self, most_threads: usize, seconds: f32) -> Result<()> {
        Check("step").that((0.0..=LONGEST_STEP).contains(&seconds), "length", seconds, "from 0 to 1000 s")?;
        let _span = tracing::debug_span!("step", number = self.step_count).entered();
        if std::mem::replace(&mut self.interrupted, true) {
            return Err(Error::Interrupted);
        }
        if seconds >= SHORTEST_STEP {
            self.bodies.aim_kinematic(seconds);
            self.move_parts(seconds);
            let threads = (self.bodies.awake().len() + self.stats.pairs + self.soft.work() / 8) / WORK_PER_THREAD;
            let outcome =
                self.executor.clone().run(threads.min(most_threads), |workers| self.run_stages(seconds, workers));
            outcome.inspect_err(|_| self.interrupted = false)?;
            self.last_step = seconds;
            self.usual_step = (self.usual_step / (1.0 + seconds / HABIT)).max(seconds).min(LONGEST_USUAL_STEP);
        }
        self.follow_changes();
        self.report_soft_events();
        self.events.report();
        self.step_count += 1;
        self.time += f64::from(seconds);
        self.interrupted = false;
        Ok(())
    }

    fn run_stages(&mut self, step: f32, workers: &Workers<'_>) -> Result<()> {
        self.stage(Stage::Pairs, |world| world.find_pairs(step, workers));
        self.stage(Stage::Contacts, |world| world.update_all_contacts(step, workers));
        self.stage(Stage::Islands, |world| world.form_islands(step, workers));
        self.stage(Stage::Solve, |world| world.solve(step, workers)).inspect_err(|_| self.rewind_parts())?;
        self.stage(Stage::Sweep, |world| world.sweep_and_follow(step, workers));
        self.stage(Stage::Report, |world| world.report_touches(step));
        self.stage(Stage::Sleep, |world| world.settle());
        Ok(())
    }

    fn form_islands(&mut self, step: f32, workers: &Workers<'_>) {
        self.joints.begin_step(&mut self.bodies);
        self.load_parts(step);
        self.bodies.refresh_lists();
        let (contacts, patches) = self.contacts.for_solver();
        let Linked { joint_constraints, links: joints, sparse, sparse_links } = self.joints.for_solver();
        self.stepper.form_islands(
            &self.bodies,
            &Constraints {
                contacts,
                patches,
                joint_constraints,
                joints,
                sparse,
                sparse_links,
                groups: self.soft.for_solver(),
            },
        );
        self.starts.note(&self.bodies, &self.attached, workers);
        self.freeze_far_islands();
        self.stats.awake_bodies = self.bodies.awake().len();
    }

    fn solve(&mut self, step: f32, workers: &Workers<'_>) -> Result<()> {
        let (gravity, bounce_threshold) = (self.settings.gravity, self.settings.bounce_threshold);
        // Stiffness rises with the substep rate. If it leapt up for one short step, every sag would throw its load.
        let stiffness_scale = (2.0 * step / self.usual_step.max(step)).min(1.0);
        let context =
            StepContext { gravity, fields: &self.field_list, time: self.time, step, bounce_threshold, stiffness_scale };
        let (contacts, patches) = self.contacts.for_solver();
        let Linked { joint_constraints, links: joints, sparse, sparse_links } = self.joints.for_solver();
        let mut constraints = Constraints {
            contacts,
            patches,
            joint_constraints,
            joints,
            sparse,
            sparse_links,
            groups: self.soft.for_solver(),
        };
        constraints.follow_step_length(self.last_step, step);
        let solved = self.stepper.solve(&mut self.bodies, &mut constraints, context, &self.settings.sleep, workers);
        solved.inspect_err(|_| self.contacts.outdate_all())?;
        self.stats.solver.copy_from(self.stepper.stats());
        Ok(())
    }

    /// Puts resting islands to sleep, breaks overloaded joints, and disables the bodies that ran away.
    fn settle(&mut self) {
        self.stepper.put_to_sleep(&mut self.bodies);
        self.break_joints();
        for place in 0..self.stepper.runaways().len() {
            self.quarantine(self.stepper.runaways()[place]);
        }
        self.soft.end_step(&mut self.bodies);
    }

    pub(crate) fn quarantine(&mut self, body: u32) {
        tracing::warn!(body = %self.bodies.id_at(body), "a body ran away, and is disabled");
        self.bodies.set_motion(body, Vector::zeros(), Vector::zeros());
        self.enable(body, false);
        // A soft body's stand-in is reported by its set.
        if self.body(self.bodies.id_at(body)).is_ok() {
            self.events.pending.push(Event::Runaway(self.body_event(body)));
        }
    }
}
