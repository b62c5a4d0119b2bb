//! What a model measures.

use physics_core::keep::Keep;

use super::Frame;

/// What a sensor reads. Its [`Source`] says of what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
#[non_exhaustive]
pub enum Quantity {
    /// Of a frame, in m; of a joint, its positions; of a tendon or an actuator, its length.
    Position,
    /// Of a frame, in m/s; of a joint, a tendon or an actuator, its velocities.
    Velocity,
    /// Of an actuator, or of a joint's actuators together, in N. At a site, what its link's parent gives it.
    Force,
    /// At a site, what its link's parent gives it, in N m.
    Torque,
    /// Of a frame, as a quaternion with `w` first.
    Rotation,
    /// The x, y or z axis of a frame.
    Axis(u8),
    /// Of a frame, in rad/s.
    AngularVelocity,
    /// Of a frame, less gravity, in m/s².
    Acceleration,
    /// Of a frame, in rad/s².
    AngularAcceleration,
    /// The model's magnetic field.
    MagneticField,
    /// The sum of the normal forces of the contacts within a site, in N.
    Touch,
    /// How far a site's z axis goes before it meets something, in m, or −1.
    Range,
    /// Of a subtree, about its centre of mass, in N m s.
    AngularMomentum,
    /// In s.
    Time,
}

/// What a sensor is attached to. Numbers are places in the model's lists.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub enum Source {
    /// A joint.
    Joint(usize),
    /// A tendon.
    Tendon(usize),
    /// An actuator.
    Actuator(usize),
    /// A site, in whose own axes it reads.
    Site(usize),
    /// A frame on a link.
    Frame {
        /// The link, and the frame in it.
        own: (usize, Frame),
        /// Likewise, the frame that it is read from.
        reference: (usize, Frame),
    },
    /// The centre of mass of a link and all below it.
    Subtree(usize),
}

/// One sensor. It has no noise.
#[derive(Clone, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Sensor {
    /// Where the file gives none, it is one such as `sensor 3`.
    pub name: String,
    /// What it reads.
    pub quantity: Quantity,
    /// Of what.
    pub source: Source,
    /// No reading is larger than this.
    pub cutoff: Option<f64>,
}

impl super::Model {
    /// How many numbers a sensor of this model gives.
    pub fn sensor_size(&self, sensor: &Sensor) -> usize {
        let joint = |index: usize| self.joints.get(index).map(|joint| joint.kind);
        match (sensor.quantity, sensor.source) {
            (Quantity::Position, Source::Joint(index)) => joint(index).map_or(0, |kind| kind.positions()),
            (_, Source::Joint(index)) => joint(index).map_or(0, |kind| kind.velocities()),
            (Quantity::Touch | Quantity::Range | Quantity::Time, _) | (_, Source::Tendon(_) | Source::Actuator(_)) => 1,
            (Quantity::Rotation, _) => 4,
            _ => 3,
        }
    }
}
