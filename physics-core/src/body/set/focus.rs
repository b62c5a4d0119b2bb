//! Narrowing the lists of moving bodies to a few, which then take a step again in slices.

use super::BodySet;
use crate::math::rotation_by;
use crate::{BodyKind, Point, Rotation};

#[derive(Clone, Debug, Default)]
pub(super) struct Focus {
    /// Both in rising order.
    pub dynamic: Vec<u32>,
    pub kinematic: Vec<u32>,
    /// Where the step has left each of the kinematic bodies.
    ends: Vec<(Point, Rotation)>,
}

impl Focus {
    #[inline]
    pub fn is_set(&self) -> bool {
        !self.dynamic.is_empty()
    }
}

#[doc(hidden)]
impl BodySet {
    /// Makes [`awake`](Self::awake) list only these bodies, which have yet to take the step, and
    /// [`driven`](Self::driven) only the moving kinematic ones among their `neighbours`, which are taken back by `step` s.
    pub fn focus(&mut self, dynamic: &[u32], neighbours: &[u32], step: f32) {
        let Self { bodies, focus, .. } = self;
        let drives = |&index: &u32| bodies[index].kind == BodyKind::Kinematic && bodies[index].is_moving();
        dynamic.clone_into(&mut focus.dynamic);
        focus.kinematic.clear();
        focus.kinematic.extend(neighbours.iter().copied().filter(drives));
        focus.kinematic.sort_unstable();
        focus.kinematic.dedup();
        focus.ends.clear();
        for &index in &focus.kinematic {
            let body = &mut bodies[index];
            focus.ends.push((body.centre, body.rotation));
            let rotation = rotation_by(body.angular_velocity * -step) * body.rotation;
            body.place_centre(body.centre - body.velocity.cast() * f64::from(step), rotation);
        }
    }

    /// Ends the step of the bodies in focus. The kinematic ones get back the very poses that they had.
    pub fn finish_focus(&mut self) {
        for (&index, &(centre, rotation)) in self.focus.kinematic.iter().zip(&self.focus.ends) {
            self.bodies[index].place_centre(centre, rotation);
        }
        self.focus.dynamic.iter().for_each(|&index| self.bodies[index].clear_step_load());
    }

    /// Lists all moving bodies again.
    pub fn clear_focus(&mut self) {
        self.focus.dynamic.clear();
    }

    /// Whether a body is at the same moment of the step as those in focus, so that they can meet it.
    #[inline]
    pub fn keeps_time(&self, index: u32) -> bool {
        let Focus { dynamic, kinematic, .. } = &self.focus;
        let is_still = !self[index].is_moving() && self[index].kind != BodyKind::Dynamic;
        !self.focus.is_set() || is_still || [dynamic, kinematic].iter().any(|list| list.binary_search(&index).is_ok())
    }
}
