//! Stepping with no world.

use physics_collision::ColliderSet;
use physics_constraints::ConstraintSet;
use physics_constraints::Lent;
use physics_constraints::batch::StepContext;
use physics_core::{BodySet, Workers};

use super::SoftBodySet;

impl SoftBodySet {
    /// The set as something that can be stepped with no world. Its bodies meet each other and these colliders, whose
    /// poses are the caller's to keep up to date.
    pub fn among<'a>(&'a mut self, colliders: &'a ColliderSet) -> impl ConstraintSet + 'a {
        Among { set: self, colliders }
    }
}

struct Among<'a> {
    set: &'a mut SoftBodySet,
    colliders: &'a ColliderSet,
}

impl ConstraintSet for Among<'_> {
    fn kind(&self) -> &'static str {
        "soft body sets"
    }

    fn begin(&mut self, bodies: &mut BodySet, around: &StepContext<'_>, workers: &Workers<'_>) {
        self.set.begin_step(bodies, self.colliders, around, workers);
    }

    fn follow(&mut self, bodies: &mut BodySet, around: &StepContext<'_>, workers: &Workers<'_>) {
        self.set.take_in_woken(bodies, self.colliders, around, workers);
    }

    fn lend<'a>(&'a mut self, _: &mut BodySet, to: &mut Lent<'a>) {
        to.groups = self.set.for_solver();
    }

    fn end(&mut self, bodies: &mut BodySet) {
        self.set.end_step(bodies);
        self.set.report();
    }
}
