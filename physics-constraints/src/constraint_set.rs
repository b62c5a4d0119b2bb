//! Sets of constraints that can be stepped with no world.

use crate::batch::StepContext;
use crate::particles::Group;
use crate::sparse::Linked;
use physics_core::{BodySet, Workers};

/// Joints or soft bodies, as `physics_solvers::Dynamics` steps them. Only the engine's own crates implement it.
pub trait ConstraintSet {
    /// What it is a set of. A step takes one set of each kind.
    #[doc(hidden)]
    fn kind(&self) -> &'static str;

    /// Comes first in a step.
    #[doc(hidden)]
    fn begin(&mut self, _bodies: &mut BodySet, _around: &StepContext<'_>, _workers: &Workers<'_>) {}

    /// Follows the bodies that have woken or stopped. It is called until none does.
    #[doc(hidden)]
    fn follow(&mut self, bodies: &mut BodySet, around: &StepContext<'_>, workers: &Workers<'_>);

    /// Hands its constraints to the solver.
    #[doc(hidden)]
    fn lend<'a>(&'a mut self, bodies: &mut BodySet, to: &mut Lent<'a>);

    /// Comes last, once islands have been put to sleep.
    #[doc(hidden)]
    fn end(&mut self, bodies: &mut BodySet);
}

/// What the sets of a step have lent.
#[derive(Default)]
pub struct Lent<'a> {
    /// Those of a joint set.
    pub joints: Linked<'a>,
    /// Those of a soft body set.
    pub groups: &'a mut [Group],
}
