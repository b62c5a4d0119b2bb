//! The soft body set's part in a step.

use std::any::Any;
use std::sync::LazyLock;

use physics_collision::ColliderSet;
use physics_constraints::ConstraintSet;
use physics_constraints::particles::Group;
use physics_constraints::roles::{Joints, Role, SetContext, SoftBodies};
use physics_core::{BodyId, BodySet, Workers};

use super::SoftBodySet;

/// In a step with a contact set, the soft bodies meet its colliders.
impl ConstraintSet for SoftBodySet {
    fn role(&mut self) -> Role<'_> {
        Role::SoftBodies(self)
    }
}

fn or_none(colliders: &dyn Any) -> &ColliderSet {
    static NONE: LazyLock<ColliderSet> = LazyLock::new(ColliderSet::new);
    colliders.downcast_ref().unwrap_or(&NONE)
}

impl SoftBodies for SoftBodySet {
    fn load(&self) -> usize {
        self.groups.iter().filter(|group| group.active).map(Group::constraints).sum()
    }

    fn begin(&mut self, bodies: &mut BodySet, colliders: &dyn Any, context: &SetContext<'_>, workers: &Workers<'_>) {
        self.begin_step(bodies, or_none(colliders), &context.around, workers);
    }

    fn update(&mut self, bodies: &mut BodySet, colliders: &dyn Any, context: &SetContext<'_>, workers: &Workers<'_>) {
        self.take_in_woken(bodies, or_none(colliders), &context.around, workers);
    }

    fn lend(&mut self) -> &mut [Group] {
        &mut self.groups
    }

    fn sweep(
        &mut self,
        bodies: &mut BodySet,
        colliders: &dyn Any,
        joints: &dyn Joints,
        context: &SetContext<'_>,
        workers: &Workers<'_>,
    ) {
        self.check_paths(bodies, or_none(colliders), joints, &context.around, workers.simd());
    }

    fn end(&mut self, bodies: &mut BodySet) {
        self.end_step(bodies);
    }

    fn report_events(&mut self) {
        self.report();
    }

    fn follow_edit(&mut self, body: BodyId, bodies: &mut BodySet) {
        self.review_body(body, bodies);
    }
}

impl SoftBodySet {
    /// The set as it is stepped with no contact set. Its bodies meet each other and these colliders, whose poses are
    /// the caller's to keep up to date.
    pub fn among<'a>(&'a mut self, colliders: &'a ColliderSet) -> impl ConstraintSet + 'a {
        Among { set: self, colliders }
    }
}

struct Among<'a> {
    set: &'a mut SoftBodySet,
    colliders: &'a ColliderSet,
}

impl ConstraintSet for Among<'_> {
    fn role(&mut self) -> Role<'_> {
        Role::SoftBodies(self)
    }
}

impl SoftBodies for Among<'_> {
    fn load(&self) -> usize {
        self.set.load()
    }

    fn begin(&mut self, bodies: &mut BodySet, _: &dyn Any, context: &SetContext<'_>, workers: &Workers<'_>) {
        self.set.begin(bodies, self.colliders, context, workers);
    }

    fn update(&mut self, bodies: &mut BodySet, _: &dyn Any, context: &SetContext<'_>, workers: &Workers<'_>) {
        self.set.update(bodies, self.colliders, context, workers);
    }

    fn lend(&mut self) -> &mut [Group] {
        self.set.lend()
    }

    fn sweep(
        &mut self,
        bodies: &mut BodySet,
        _: &dyn Any,
        joints: &dyn Joints,
        context: &SetContext<'_>,
        workers: &Workers<'_>,
    ) {
        self.set.sweep(bodies, self.colliders, joints, context, workers);
    }

    fn end(&mut self, bodies: &mut BodySet) {
        self.set.end(bodies);
    }

    fn report_events(&mut self) {
        self.set.report_events();
    }

    fn follow_edit(&mut self, body: BodyId, bodies: &mut BodySet) {
        self.set.follow_edit(body, bodies);
    }
}
