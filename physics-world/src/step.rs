//! What a world adds to the one step, which is in `physics-solvers/src/step.rs`.

use physics_core::Result;
use physics_solvers::internal::{Owner, Sets, step};

use crate::{Event, World};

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
        self.contacts.set_has_hook(self.hooks.rigid.is_some());
        self.record_step(seconds, |world| step(world, seconds, most_threads))?;
        self.events.pending.extend(self.soft.events().iter().copied().map(Event::Soft));
        self.events.report();
        Ok(())
    }
}

impl Owner for World {
    fn sets(&mut self) -> Sets<'_> {
        let Self { dynamics, bodies, contacts, joints, soft, .. } = self;
        Sets { dynamics, bodies, contacts, joints, soft }
    }

    fn before_contacts(&mut self, step: f32) {
        self.follow_jumps();
        self.move_parts(step);
    }

    fn edit_contacts(&mut self) {
        self.run_hook();
    }

    fn before_islands(&mut self, step: f32) {
        self.load_parts(step);
    }

    fn before_solve(&mut self) {
        self.freeze_far_islands();
    }

    fn on_refusal(&mut self) {
        self.rewind_parts();
    }

    fn on_changes(&mut self) {
        self.report_sleep();
    }

    fn on_joints_ended(&mut self, step: f32) {
        self.finish_parts(step);
        self.report_broken_joints();
    }

    fn on_runaway(&mut self, body: u32) {
        self.report_runaway(body);
    }

    fn before_report(&mut self) {
        self.take_contact_events();
    }
}
