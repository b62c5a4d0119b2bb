//! What the editing methods tell a world that is recording. `scene/recorder` turns it into a scene's actions.
//!
//! Only what leaves no mark of its own is told: an impulse or a jump, and which item is about to change. Additions,
//! removals and settings are found by comparing the world with what it was at the last step.

#![cfg_attr(not(feature = "scene"), allow(dead_code, unused_variables))]

use crate::{BodyId, CharacterId, Explosion, JointId, Pose, Result, SoftBodyId, Vector, VehicleId, World};

/// Empty unless the world is recording.
#[derive(Clone, Default)]
pub(crate) struct Journal {
    #[cfg(feature = "scene")]
    pub recorder: Option<Box<crate::scene::Recorder>>,
}

/// An edit that has been accepted.
#[derive(Clone, Copy)]
pub(crate) enum Edit {
    Body(BodyId, Key),
    /// Linear in N s, and angular in N m s about the centre of mass. A point in the world would miss the body under
    /// a solver that has taken it elsewhere.
    Impulses(BodyId, [Vector; 2]),
    /// Likewise, a force and a torque for one step.
    Load(BodyId, [Vector; 2]),
    Target(BodyId, Pose),
    Colliders(BodyId),
    /// Whether the two now ignore each other.
    Pair([BodyId; 2], bool),
    Explosion(Explosion),
    /// In m/s.
    Jump(CharacterId, f32),
    /// In N s.
    Knock(CharacterId, Vector),
    Teleport(CharacterId),
    /// To this gear.
    Shift(VehicleId, i32),
    /// It may be about to change.
    Joint(JointId),
    /// It may be about to change.
    Soft(SoftBodyId),
}

/// What has been set on a body, which holds the new value.
#[derive(Clone, Copy)]
pub(crate) enum Key {
    Kind,
    Enabled,
    Pose,
    Position,
    Rotation,
    Velocity,
    AngularVelocity,
    Force,
    Torque,
    LinearDamping,
    AngularDamping,
    LinearFactor,
    AngularFactor,
    GravityScale,
    Bullet,
    CanSleep,
    Asleep,
    Awake,
    Mass,
    MassProperties,
    ResetMass,
}

impl World {
    #[inline]
    pub(crate) fn note(&mut self, edit: Edit) {
        #[cfg(feature = "scene")]
        if let Some(mut recorder) = self.journal.recorder.take() {
            recorder.note(self, edit);
            self.journal.recorder = Some(recorder);
        }
    }

    /// Does work whose edits a replay will repeat by itself.
    pub(crate) fn unrecorded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let journal = std::mem::take(&mut self.journal);
        let outcome = work(self);
        self.journal = journal;
        outcome
    }

    /// Takes a step of `seconds`, after writing down the edits since the last one.
    pub(crate) fn record_step(&mut self, seconds: f32, step: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        #[cfg(feature = "scene")]
        if let Some(mut recorder) = self.journal.recorder.take() {
            recorder.write_edits(self);
            let outcome = step(self).map(|()| recorder.count_step(seconds));
            self.journal.recorder = Some(recorder);
            return outcome;
        }
        step(self)
    }
}
