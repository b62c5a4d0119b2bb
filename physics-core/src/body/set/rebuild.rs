//! Checking bodies that were read from a file, and setting one from a copy of its state.

use super::BodySet;
use crate::body::sleep::Rest;
use crate::body::state::Drive;
use crate::body::{BodyKind, Effort, RigidBody};
use crate::check::Check;
use crate::keep::require;
use crate::{BodyId, Point, Pose, Result, Vector};

/// All of a body that steps change.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "`RigidBody` describes the fields")]
pub struct Progress {
    pub pose: Pose,
    pub centre: Point,
    pub velocity: Vector,
    pub angular_velocity: Vector,
    pub asleep: bool,
    pub rest: Rest,
    pub effort: Effort,
}

#[doc(hidden)]
impl RigidBody {
    pub fn progress(&self) -> Progress {
        let Self { centre, velocity, angular_velocity, rest, effort, .. } = *self;
        Progress { pose: self.pose(), centre, velocity, angular_velocity, asleep: self.is_asleep(), rest, effort }
    }
}

impl RigidBody {
    fn rebuild(&mut self, id: BodyId) -> Result<()> {
        let check = Check(id);
        self.damping.iter().try_for_each(|&rate| check.not_negative("damping", rate).map(drop))?;
        self.factors.iter().try_for_each(|&factor| check.factors("factor", factor).map(drop))?;
        check.finite("gravity_scale", self.gravity_scale)?;
        check.not_negative("reach", self.reach)?;
        self.seldom.mass.iter().try_for_each(|mass| mass.validate(&check))?;
        let fits = match self.kind {
            BodyKind::Dynamic => self.seldom.mass.is_some(),
            BodyKind::Kinematic => !self.proxy && !self.frozen,
            BodyKind::Fixed => !self.proxy && !self.frozen && !self.awake && self.is_still(),
        };
        let is_driven = self.seldom.drive != Drive::Velocity;
        let is_free = !self.awake || (self.enabled && !self.frozen);
        require(fits && is_free && (!is_driven || self.kind == BodyKind::Kinematic), "a body's kind and state")?;
        let centre = self.centre;
        self.refresh_mass();
        self.centre = centre;
        Ok(())
    }
}

#[doc(hidden)]
impl BodySet {
    /// Checks a set that was read from a file, and rebuilds what was left out.
    pub fn rebuild(&mut self) -> Result<()> {
        let mut followed = vec![false; self.places()];
        for index in 0..self.places() as u32 {
            let id = self.id_at(index);
            let Ok(body) = self.bodies.get_mut(id) else { continue };
            body.rebuild(id)?;
            let list = if body.kind == BodyKind::Dynamic { &mut self.dynamic } else { &mut self.kinematic };
            list.set(index, body.awake);
            self.proxies += usize::from(body.proxy);
            let (next, is_stopped) = (body.next_sleeper, body.is_stopped());
            let follows = self.at(next).is_some_and(|other| next == index || (is_stopped && other.is_stopped()));
            require(follows && !std::mem::replace(&mut followed[next as usize], true), "the sleeping islands")?;
        }
        self.refresh_lists();
        Ok(())
    }

    /// The body or the stand-in at an index that may be anything.
    pub fn at(&self, index: u32) -> Option<&RigidBody> {
        self.bodies.places().get(index as usize)?.as_ref()
    }

    /// Follows the setting of a body's pose and velocities from `progress`, and takes over the rest of it.
    pub fn resume(&mut self, index: u32, progress: &Progress) {
        if progress.asleep && self[index].kind == BodyKind::Dynamic && self[index].awake {
            self.put_to_sleep(&[index]);
        }
        let body = &mut self[index];
        // The centre and the origin follow from each other only up to rounding. More means another mass.
        if (progress.centre - body.centre).norm() <= 1e-5 * f64::from(body.local_centre.norm()) {
            body.centre = progress.centre;
        }
        (body.rest, body.effort) = (progress.rest, progress.effort);
    }
}
