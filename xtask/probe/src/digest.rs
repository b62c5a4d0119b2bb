//! A hash of numbers as a program reads them from the engine.

use physics_world::prelude::*;

/// FNV-1a, a number at a time.
pub struct Digest(pub u64);

impl Default for Digest {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Digest {
    pub fn word(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(5) ^ word).wrapping_mul(0x0100_0000_01b3);
    }

    /// As in the state hash, −0 counts as 0.
    pub fn numbers<'a, T: Copy + Into<f64> + 'a>(&mut self, numbers: impl IntoIterator<Item = &'a T>) {
        numbers.into_iter().for_each(|&number| self.word((number.into() + 0.0).to_bits()));
    }

    pub fn pose(&mut self, pose: Pose) {
        self.numbers(&pose.position.coords);
        self.numbers(&pose.rotation.coords);
    }
}

/// Where everything is and how it moves, through the public readers.
pub fn motion(world: &World) -> u64 {
    let mut digest = Digest::default();
    for body in world.bodies() {
        digest.pose(body.pose());
        digest.numbers(body.velocity().iter().chain(&body.angular_velocity()));
    }
    for joint in world.joints() {
        digest.numbers([joint.position(), joint.speed(), joint.gap()].iter().chain(&joint.force()));
    }
    for soft in world.soft_bodies() {
        soft.positions().for_each(|position| digest.numbers(&position.coords));
    }
    digest.0
}
