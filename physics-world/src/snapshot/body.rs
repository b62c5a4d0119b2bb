//! The state of single bodies, for a client that sees only part of the world.

use physics_core::internal::{Check, Effort, Id, Progress};
use physics_core::keep::{Keep, Writer};
use physics_core::nalgebra::Quaternion;

use crate::{BodyId, BodyMut, BodyRef, Error, Point, Pose, Result, Rotation, Vector, World};

/// All of one body that steps change: its pose, its velocities, and how near it is to sleep.
///
/// It leaves out the forces in the body's contacts and joints, which the next steps find again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodySnapshot(Progress);

impl BodySnapshot {
    /// The length of [`to_bytes`](Self::to_bytes).
    pub const BYTES: usize = 114;
    /// The length that the first format had, without the wait for sleep.
    const FIRST_BYTES: usize = 100;

    /// Of the body's origin.
    pub fn pose(&self) -> Pose {
        self.0.pose
    }

    /// Of the centre of mass, in m/s.
    pub fn velocity(&self) -> Vector {
        self.0.velocity
    }

    /// In rad/s.
    pub fn angular_velocity(&self) -> Vector {
        self.0.angular_velocity
    }

    /// Whether the body was asleep.
    pub fn is_asleep(&self) -> bool {
        self.0.asleep
    }

    /// Every bit of it, in an order that is the same on every machine.
    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        let Progress { pose, centre, velocity, angular_velocity, asleep, rest, effort } = self.0;
        let doubles = pose.position.iter().chain(centre.iter()).flat_map(|part| part.to_le_bytes());
        let singles = [pose.rotation.coords.as_slice(), velocity.as_slice(), angular_velocity.as_slice()];
        let singles = singles.into_iter().flatten().chain([&rest.time, &rest.velocity[0]]);
        let waiting = [rest.velocity[1], rest.acceleration[0], rest.acceleration[1]].map(f32::to_le_bytes);
        // The mode is in Gray code.
        let flags = u8::from(asleep) | (effort.mode ^ effort.mode >> 1) << 2;
        let mut bytes = [0; Self::BYTES];
        let all = doubles.chain(singles.flat_map(|part| part.to_le_bytes()));
        let all = all.chain([flags, effort.level, effort.calm, effort.wait]);
        let all = all.chain(waiting.into_iter().flatten()).chain([rest.samples, rest.calm]);
        bytes.iter_mut().zip(all).for_each(|(place, byte)| *place = byte);
        bytes
    }

    /// Refuses bytes that no body could have given.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let check = Check("body snapshot");
        if ![Self::BYTES, Self::FIRST_BYTES].contains(&bytes.len()) {
            return Err(Error::invalid(check.0, "length", bytes.len(), "114 bytes"));
        }
        let bytes: [u8; Self::BYTES] = std::array::from_fn(|place| bytes.get(place).copied().unwrap_or(0));
        let (doubles, singles) = (bytes[..48].as_chunks().0, bytes[48..].as_chunks().0);
        let point = |first: usize| Point::from([0, 1, 2].map(|axis| f64::from_le_bytes(doubles[first + axis])));
        let single = |place: usize| f32::from_le_bytes(singles[place]);
        let vector = |first: usize| Vector::from([first, first + 1, first + 2].map(single));
        let rotation = Rotation::new_unchecked(Quaternion::from([0, 1, 2, 3].map(single)));
        let resting = |place: usize| check.finite("motion at rest", single(place));
        let [asleep, stronger, sparing] = [0, 2, 3].map(|bit| bytes[96] >> bit & 1 == 1);
        Ok(Self(Progress {
            pose: Pose::new(check.point("position", point(0))?, check.rotation("rotation", rotation)?),
            centre: check.point("centre_of_mass", point(3))?,
            velocity: check.vector("velocity", vector(4))?,
            angular_velocity: check.vector("angular_velocity", vector(7))?,
            asleep,
            rest: physics_core::internal::Rest {
                time: check.not_negative("time at rest", single(10))?,
                velocity: [resting(11)?, resting(13)?],
                acceleration: [resting(14)?, resting(15)?],
                samples: bytes[112],
                calm: bytes[113],
            },
            effort: Effort {
                level: bytes[97],
                mode: u8::from(sparing) << 1 | u8::from(sparing != stronger),
                calm: bytes[98],
                wait: bytes[99],
            },
        }))
    }
}

impl BodyRef<'_> {
    /// All of it that steps change.
    pub fn snapshot(&self) -> BodySnapshot {
        BodySnapshot(self.progress())
    }
}

impl BodyMut<'_> {
    /// Takes over the state of a body, of this world or another. If it has that state already, nothing wakes.
    pub fn restore(&mut self, snapshot: &BodySnapshot) -> Result<()> {
        let state = &snapshot.0;
        if self.progress() != *state {
            self.set_pose(state.pose)?;
            self.set_velocity(state.velocity)?;
            self.set_angular_velocity(state.angular_velocity)?;
            if !state.asleep && self.is_asleep() {
                self.wake();
            }
            self.world.bodies.resume(self.id.index(), state);
        }
        Ok(())
    }
}

impl World {
    /// A hash of these bodies' poses, velocities and sleep, in the order given. It leaves out their ids, so two
    /// worlds that number their bodies differently can be compared.
    pub fn hash_bodies(&self, bodies: impl IntoIterator<Item = BodyId>) -> Result<u64> {
        bodies.into_iter().try_fold(0, |hash, id| Ok(hash_body(hash, &self.body(id)?.progress())))
    }
}

fn hash_body(before: u64, state: &Progress) -> u64 {
    Writer::hash(&|writer| {
        ((before, state.pose), ([state.velocity, state.angular_velocity], state.asleep)).write(writer);
    })
}
