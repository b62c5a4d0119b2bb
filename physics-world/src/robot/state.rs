//! What can be read of a robot, whichever method moves it.

use physics_scene::Model;
use physics_scene::model::{Dynamics, Frame, Length, Transmission, Vector};

use super::actuation::{Affine, clamped};
use super::coupling::terms_of;
use super::sensors::Sensing;
use crate::MassProperties;

/// A frame in the world, and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FrameMotion {
    /// In m.
    pub frame: Frame,
    /// Of its origin, in m/s.
    pub velocity: Vector,
    /// In rad/s, in the world's axes.
    pub spin: Vector,
}

/// The readings of one robot: one in a [`World`](crate::World), or one of a batch that is solved in joint space.
///
/// Its [`Model`] has the names, and says how the flat lists are laid out. Only the engine's crates implement this.
pub trait RobotView: Sized {
    /// What it was made from.
    fn model(&self) -> &Model;

    /// Of its joints, in m and rad.
    fn positions(&self) -> Vec<f64>;

    /// Of its joints, in m/s and rad/s.
    fn velocities(&self) -> Vec<f64>;

    /// One for each actuator, as they were set.
    fn controls(&self) -> &[f64];

    /// One for each actuator. Those with no dynamics have 0.
    fn activations(&self) -> &[f64];

    /// The user's own, one for each velocity, in N and N m.
    fn forces(&self) -> &[f64];

    /// Of a link, in kg. Panics if the model has no such link.
    fn mass(&self, link: usize) -> f64;

    /// By geom: the coefficient of sliding friction.
    fn frictions(&self) -> &[f64];

    /// Whether no part of it has run away.
    fn is_whole(&self) -> bool;

    /// Of a frame on a link. Panics if the model has no such link.
    fn motion(&self, link: usize, frame: &Frame) -> FrameMotion;

    /// Writes one joint's positions and velocities. A list that is empty is passed over.
    #[doc(hidden)]
    fn read_joint(&self, joint: usize, positions: &mut [f64], velocities: &mut [f64]);

    /// Visits each point of each contact of its geoms, with the link, the point, the mean force on the link over the last
    /// step, and the part of that along the normal.
    #[doc(hidden)]
    fn for_contacts(&self, visit: impl FnMut(usize, Vector, Vector, f64));

    /// The force and the torque that a `connect` or a `weld` gave its second link in the last step, at its anchor.
    #[doc(hidden)]
    fn attachment_load(&self, equality: usize) -> [Vector; 2];

    /// That of a link's material at a point of the world, less gravity, and the link's angular acceleration.
    #[doc(hidden)]
    fn acceleration(&self, link: usize, point: Vector) -> [Vector; 2];

    /// How far a ray goes before it meets a geom that is not on `link`, in m.
    #[doc(hidden)]
    fn range(&self, link: usize, ray: &crate::Ray) -> Option<f64>;

    /// Since its last reset, in s.
    fn time(&self) -> f64;

    /// By link, in kg.
    fn masses(&self) -> Vec<f64> {
        (0..self.model().links.len()).map(|link| self.mass(link)).collect()
    }

    /// The mass, centre and inertia of a link, in the world. Panics if the model has no such link.
    fn link_mass(&self, link: usize) -> MassProperties {
        self.model().links[link]
            .mass_properties(&self.motion(link, &Frame::identity()).frame)
            .with_mass(self.mass(link))
    }

    /// By link: the force of its contacts in N, and their torque about its origin in N m, over the last step.
    fn contact_loads(&self) -> Vec<[crate::Vector; 2]> {
        let mut loads = vec![[crate::Vector::zeros(); 2]; self.model().links.len()];
        self.for_contacts(|link, point, force, _| {
            let arm = point - self.motion(link, &Frame::identity()).frame.translation.vector;
            loads[link] = [loads[link][0] + force.cast(), loads[link][1] + arm.cross(&force).cast()];
        });
        loads
    }

    /// What the actuators now give the joints, for each velocity, in N and N m. Those at sites are left out.
    fn actuator_forces(&self) -> Vec<f64> {
        let (model, addresses) = (self.model(), self.model().addresses());
        let (mut forces, mut pulls) = (vec![0.0; model.velocity_count()], vec![0.0; model.tendons.len()]);
        for (index, actuator) in model.actuators.iter().enumerate() {
            let sums = match actuator.transmission {
                Transmission::Length(Length::Joint(joint)) => {
                    &mut forces[addresses[joint][1]..][..model.joints[joint].kind.velocities()]
                }
                Transmission::Length(Length::Tendon(tendon)) => &mut pulls[tendon..=tendon],
                _ => continue,
            };
            let size = self.actuator_force(index);
            sums.iter_mut().zip(actuator.gear).for_each(|(sum, gear)| *sum += gear * size);
        }
        for (tendon, pull) in model.tendons.iter().zip(pulls) {
            for &(joint, weight) in &tendon.terms {
                forces[addresses[joint][1]] += weight * clamped(pull, tendon.force_range);
            }
        }
        for (joint, [_, at]) in model.joints.iter().zip(addresses).filter(|(joint, _)| joint.kind.velocities() == 1) {
            forces[at] = clamped(forces[at], joint.force_range);
        }
        forces
    }

    /// The readings of all its sensors, one after another.
    fn sensors(&self) -> Vec<f64> {
        self.model().sensors.iter().flat_map(|sensor| self.reading(sensor)).collect()
    }

    /// The reading of the sensor with this name.
    fn sensor(&self, name: &str) -> Option<Vec<f64>> {
        self.model().sensors.iter().find(|sensor| sensor.name == name).map(|sensor| self.reading(sensor).into_vec())
    }
}

impl<V: RobotView> Actuated for V {}

/// The state of a robot's tendons and actuators.
pub(super) trait Actuated: RobotView {
    /// The value and the rate of a hinge, a slide or a tendon.
    fn length(&self, length: Length) -> [f64; 2] {
        terms_of(self.model(), length).into_iter().fold([0.0; 2], |sum, (joint, weight)| {
            let (mut position, mut speed) = ([0.0], [0.0]);
            self.read_joint(joint, &mut position, &mut speed);
            [sum[0] + weight * position[0], sum[1] + weight * speed[0]]
        })
    }

    /// An actuator's length and speed.
    fn actuator_length(&self, index: usize) -> [f64; 2] {
        let (model, mut velocities) = (self.model(), [0.0; 6]);
        let actuator = &model.actuators[index];
        match actuator.transmission {
            Transmission::Length(Length::Joint(joint)) if model.joints[joint].kind.velocities() > 1 => {
                self.read_joint(joint, &mut [], &mut velocities[..model.joints[joint].kind.velocities()]);
            }
            Transmission::Length(length) => return self.length(length).map(|part| part * actuator.gear[0]),
            Transmission::Site(site) => {
                let site = &model.sites[site];
                let FrameMotion { frame, velocity, spin } = self.motion(site.link, &site.frame);
                let local = [velocity, spin].map(|part| <[f64; 3]>::from(frame.inverse_transform_vector(&part)));
                velocities.copy_from_slice(local.as_flattened());
            }
            _ => {}
        }
        [0.0, velocities.iter().zip(actuator.gear).map(|(speed, gear)| speed * gear).sum()]
    }

    /// An actuator's force at its present activation, before its gear.
    fn affine(&self, index: usize) -> Affine {
        let actuator = &self.model().actuators[index];
        let control = clamped(self.controls()[index], actuator.control_range);
        Affine::of(actuator, if actuator.dynamics == Dynamics::None { control } else { self.activations()[index] })
    }

    /// Before its gear.
    fn actuator_force(&self, index: usize) -> f64 {
        let affine = self.affine(index);
        affine.at(if affine.is_steady() { [0.0; 2] } else { self.actuator_length(index) })
    }
}
