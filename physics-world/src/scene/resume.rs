//! Snapshots of a running scene.

use physics_core::{Error, Result};

use super::Simulation;
use crate::Snapshot;
use crate::snapshot::Origin;

impl Simulation {
    /// A snapshot of the world that also knows which scene this is, and how far it has come.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = self.world.snapshot();
        let (names, first) = (self.checksum_of_names(), self.first.clone());
        snapshot.origin = Some(Origin { names, rate: self.rate, step: self.step, first });
        snapshot
    }

    /// Goes on from a snapshot of the same scene, with the actions that were still to come.
    ///
    /// The items are the snapshot's. The duration and the actions are this scene's, and so is any setting of
    /// `[world]` or `[solver]` in which it differs from the scene that was saved, except that the rate must be the same.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let origin = snapshot.origin.as_ref().filter(|origin| origin.names == self.checksum_of_names());
        let origin = origin.ok_or_else(|| Error::snapshot("it is not of this scene, whose items have other names"))?;
        if origin.rate != self.rate || origin.step > super::limits::STEPS {
            let (step, rate) = (origin.step, origin.rate);
            return Err(Error::snapshot(format!(
                "it is of step {step} at {rate} a second, and the rate is {}",
                self.rate
            )));
        }
        self.world.restore(snapshot);
        self.step = origin.step;
        let (world, (solver, own), saved) = (&mut self.world, &self.first, &origin.first.1);
        if *solver != origin.first.0 {
            world.set_solver(solver.clone())?;
        }
        if own.gravity != saved.gravity {
            world.set_gravity(own.gravity)?;
        }
        if own.sleep != saved.sleep {
            world.set_sleep(own.sleep)?;
        }
        if own.allowed_penetration != saved.allowed_penetration {
            world.set_allowed_penetration(own.allowed_penetration)?;
        }
        if own.bounce_threshold != saved.bounce_threshold {
            world.set_bounce_threshold(own.bounce_threshold)?;
        }
        Ok(())
    }

    fn checksum_of_names(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        let bodies = self.bodies.iter().map(|(name, _)| (name, b'b'));
        let joints = self.joints.iter().map(|(name, _)| (name, b'j'));
        for (name, kind) in bodies.chain(joints).chain(self.soft.iter().map(|(name, _)| (name, b's'))) {
            hasher.update(name.as_bytes());
            hasher.update(&[0, kind]);
        }
        hasher.finalize()
    }
}
