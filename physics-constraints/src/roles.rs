//! The three sets that write constraints, as the one step sees them.
//!
//! A step names no shape, joint or cloth: it calls these traits. Their default methods do nothing, so `()` stands in
//! for a set that a step does not have.

use std::any::Any;

use physics_core::{BodyId, BodySet, Workers};
use smallvec::SmallVec;

use crate::batch::StepContext;
use crate::contact::{Contact, PatchLink};
use crate::particles::Group;
use crate::sparse::Linked;

/// Contacts, joints or soft bodies, as `physics_solvers::Dynamics` steps them. Only the engine's crates implement it.
pub trait ConstraintSet {
    /// Which of the three it is. A step takes at most one of each.
    #[doc(hidden)]
    fn role(&mut self) -> Role<'_>;
}

/// One set of a step.
pub enum Role<'a> {
    /// A contact set.
    Contacts(&'a mut dyn Contacts),
    /// A joint set.
    Joints(&'a mut dyn Joints),
    /// A soft body set.
    SoftBodies(&'a mut dyn SoftBodies),
}

/// What the sets are told of a step.
#[derive(Clone, Copy)]
pub struct SetContext<'a> {
    /// What acts on every body, and for how long.
    pub around: StepContext<'a>,
    /// How far shapes may overlap before they are pushed apart, in m.
    pub allowed_penetration: f32,
    /// A body that is faster than this, in m/s or rad/s, has run away.
    pub speed_limit: f32,
}

impl SetContext<'_> {
    /// That of one of `count` equal slices of the step.
    pub fn slice(mut self, index: u32, count: u32) -> Self {
        self.around.step /= count as f32;
        self.around.time += f64::from(self.around.step) * f64::from(index);
        self
    }
}

/// How much a contact set has in a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct ContactCounts {
    /// The pairs that have a moving body.
    pub pairs: usize,
    /// The patches to solve.
    pub patches: usize,
    /// The bodies that a contact will throw far off their paths.
    pub blows: usize,
}

/// A contact set's part in a step. The methods up to `report` are in the order in which a step calls them.
#[expect(unused_variables)]
pub trait Contacts {
    /// Predicts the path of each moving body. Returns the bodies that have run away.
    fn predict(&mut self, bodies: &BodySet, context: &SetContext<'_>, workers: &Workers<'_>) -> Vec<u32> {
        Vec::new()
    }

    /// Finds the pairs that those paths bring near each other.
    fn find_pairs(&mut self, bodies: &BodySet, workers: &Workers<'_>) {}

    /// The collider set, for soft bodies to meet.
    fn colliders(&self) -> &dyn Any {
        &()
    }

    /// Brings the contacts up to date, and says how many pairs it collided. It is called until it wakes no body.
    fn update(&mut self, bodies: &mut BodySet, context: &SetContext<'_>, workers: &Workers<'_>) -> usize {
        0
    }

    /// Follows the last update.
    fn finish_update(&mut self) {}

    /// What the updates have found.
    fn counts(&self) -> ContactCounts {
        ContactCounts::default()
    }

    /// Every contact, and the patches to solve.
    fn lend(&mut self) -> (&mut [Contact], &[PatchLink]) {
        Default::default()
    }

    /// Notes where the moving bodies are, just before the solve.
    fn record_starts(&mut self, bodies: &BodySet, workers: &Workers<'_>) {}

    /// Has every contact found anew, after a solve that was refused.
    fn outdate(&mut self) {}

    /// Clamps the motion of the bodies that would have passed through something, and moves the colliders.
    fn sweep(&mut self, bodies: &mut BodySet, joints: &dyn Joints, step: f32, workers: &Workers<'_>) {}

    /// Lists the bodies that a body has a pair with.
    fn neighbours(&self, body: u32, found: &mut Vec<u32>) {}

    /// Prepares for the bodies in focus to take the step in slices.
    fn begin_slices(&mut self, bodies: &BodySet) {}

    /// Finds the pairs and the contacts of those bodies for one slice, and says how many pairs it collided.
    fn update_slice(&mut self, bodies: &mut BodySet, context: &SetContext<'_>, workers: &Workers<'_>) -> usize {
        0
    }

    /// Gives their contacts the impulses of all the slices, and lists those contacts.
    fn end_slices(&mut self, bodies: &BodySet, changed: &mut Vec<u32>) {}

    /// Finds what began or ceased to touch. `changed` are the contacts that the solve may have begun or ended.
    fn find_touches(&mut self, changed: &[u32], step: f32, bodies: &BodySet) {}

    /// Makes the events so far those of the step with this number.
    fn report(&mut self, step_number: u64) {}

    /// A body has begun to move, or ceased to.
    fn follow_change(&mut self, body: u32, moves: bool) {}

    /// Follows a joint that now `separates` two bodies, or no longer does.
    fn follow_joint(&mut self, pair: [BodyId; 2], separates: bool, bodies: &mut BodySet) {}

    /// Follows a body whose mass changed, or that was enabled or disabled.
    fn follow_edit(&mut self, body: u32, bodies: &mut BodySet) {}
}

/// A joint set's part in a step.
#[expect(unused_variables)]
pub trait Joints: Sync {
    /// Tells the contacts which pairs of bodies the joints have begun or ceased to keep from colliding.
    fn pass_exclusions(&mut self, contacts: &mut dyn Contacts, bodies: &mut BodySet) {}

    /// Follows a body that began or ceased to move. If it was `edited`, all that it is joined to wakes too.
    fn follow_body(&mut self, body: u32, edited: bool, bodies: &mut BodySet) {}

    /// Finds the joints to solve, once every change of the bodies has been followed.
    fn begin(&mut self, bodies: &mut BodySet) {}

    /// Every joint, and those to solve.
    fn lend(&mut self) -> Linked<'_> {
        Linked::default()
    }

    /// The dynamic bodies that share a working joint with this one.
    fn joined_to(&self, body: u32, bodies: &BodySet) -> SmallVec<[u32; 8]> {
        SmallVec::new()
    }

    /// Whether any joint acts on a body.
    fn holds(&self, body: u32) -> bool {
        false
    }

    /// Breaks the joints that the step overloaded.
    fn end(&mut self, bodies: &mut BodySet) {}
}

/// A soft body set's part in a step. `colliders` are those of the contact set.
#[expect(unused_variables)]
pub trait SoftBodies {
    /// How many elements and links the last step solved.
    fn load(&self) -> usize {
        0
    }

    /// Prepares the awake soft bodies, and wakes all that they may touch.
    fn begin(&mut self, bodies: &mut BodySet, colliders: &dyn Any, context: &SetContext<'_>, workers: &Workers<'_>) {}

    /// Prepares those that have woken since. It is called until no body wakes.
    fn update(&mut self, bodies: &mut BodySet, colliders: &dyn Any, context: &SetContext<'_>, workers: &Workers<'_>) {}

    /// Every group of particles. The active ones are solved.
    fn lend(&mut self) -> &mut [Group] {
        &mut []
    }

    /// Follows the paths that the solve has taken, and undoes all crossings.
    /// It may clamp a body's motion, so it comes before the colliders are moved.
    fn sweep(
        &mut self,
        bodies: &mut BodySet,
        colliders: &dyn Any,
        joints: &dyn Joints,
        context: &SetContext<'_>,
        workers: &Workers<'_>,
    ) {
    }

    /// Tears what was overloaded, and notes what touches, once islands have been put to sleep.
    fn end(&mut self, bodies: &mut BodySet) {}

    /// Makes the events so far those of the step that is ending.
    fn report_events(&mut self) {}

    /// Wakes the soft bodies that touch or hang from a body that was edited.
    fn follow_edit(&mut self, body: BodyId, bodies: &mut BodySet) {}
}

impl Contacts for () {}
impl Joints for () {}
impl SoftBodies for () {}
