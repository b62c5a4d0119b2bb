//! A robot's sensors. Accelerations and forces are means over the last step.

use physics_scene::model::{Equality, Form, Frame, Length, Quantity, Sensor, Site, Source, Vector};
use smallvec::{SmallVec, smallvec};

use super::state::Actuated;
use super::{FrameMotion, RobotView};
use crate::Ray;

type Reading = SmallVec<[f64; 7]>;

/// A contact counts for a touch sensor up to this far outside its site, in m.
const TOUCH_MARGIN: f64 = 1e-3;

impl<V: RobotView> Sensing for V {}

pub(super) trait Sensing: RobotView {
    fn reading(&self, sensor: &Sensor) -> Reading {
        let (model, quantity) = (self.model(), sensor.quantity);
        let mut reading: Reading = match sensor.source {
            _ if quantity == Quantity::Time => smallvec![self.time()],
            Source::Joint(joint) => self.of_joint(quantity, joint, model.sensor_size(sensor)),
            Source::Tendon(tendon) => {
                smallvec![self.length(Length::Tendon(tendon))[usize::from(quantity == Quantity::Velocity)]]
            }
            Source::Actuator(actuator) if quantity == Quantity::Force => smallvec![self.actuator_force(actuator)],
            Source::Actuator(actuator) => {
                smallvec![self.actuator_length(actuator)[usize::from(quantity == Quantity::Velocity)]]
            }
            Source::Site(site) => self.of_site(quantity, &model.sites[site]),
            Source::Frame { own, reference } => self.of_frame(quantity, own, reference),
            Source::Subtree(root) => numbers(self.of_subtree(quantity, root)),
            _ => Reading::new(),
        };
        reading.resize(model.sensor_size(sensor), 0.0);
        let cutoff = sensor.cutoff.filter(|_| !matches!(quantity, Quantity::Rotation | Quantity::Axis(_)));
        cutoff.into_iter().for_each(|most| reading.iter_mut().for_each(|part| *part = part.clamp(-most, most)));
        reading
    }

    fn of_joint(&self, quantity: Quantity, joint: usize, size: usize) -> Reading {
        let mut reading: Reading = smallvec![0.0; size];
        match quantity {
            Quantity::Position => self.read_joint(joint, &mut reading, &mut []),
            Quantity::Velocity => self.read_joint(joint, &mut [], &mut reading),
            _ => reading.copy_from_slice(&self.actuator_forces()[self.model().addresses()[joint][1]..][..size]),
        }
        reading
    }

    fn of_site(&self, quantity: Quantity, site: &Site) -> Reading {
        let FrameMotion { frame, velocity, spin } = self.motion(site.link, &site.frame);
        let origin = frame.translation.vector;
        let vector = match quantity {
            Quantity::Velocity => velocity,
            Quantity::AngularVelocity => spin,
            Quantity::Acceleration => self.acceleration(site.link, origin)[0],
            Quantity::MagneticField => self.motion(0, &Frame::identity()).frame * self.model().magnetic_field,
            Quantity::Force => self.support(site.link, origin)[0],
            Quantity::Torque => self.support(site.link, origin)[1],
            Quantity::Touch => {
                let mut sum = 0.0;
                self.for_contacts(|link, point, force, pressing| {
                    let [point, inward] = [point - origin, force].map(|vector| frame.inverse_transform_vector(&vector));
                    sum += if link == site.link && feels(&site.form, point, inward) { pressing } else { 0.0 };
                });
                return smallvec![sum];
            }
            _ => return smallvec![self.range(site.link, &Ray::new(origin, frame * Vector::z())).unwrap_or(-1.0)],
        };
        numbers(frame.inverse_transform_vector(&vector))
    }

    fn of_frame(&self, quantity: Quantity, (link, frame): (usize, Frame), reference: (usize, Frame)) -> Reading {
        let (own, base) = (self.motion(link, &frame), self.motion(reference.0, &reference.1));
        let (arm, turn) = (own.frame.translation.vector - base.frame.translation.vector, base.frame.rotation.inverse());
        let vector = match quantity {
            Quantity::Rotation => {
                let turn = (turn * own.frame.rotation).normalize();
                return smallvec![turn.w, turn.i, turn.j, turn.k];
            }
            Quantity::Axis(axis) => own.frame * Vector::ith(axis.into(), 1.0),
            Quantity::Velocity => own.velocity - base.velocity - base.spin.cross(&arm),
            Quantity::AngularVelocity => own.spin - base.spin,
            Quantity::Acceleration => self.acceleration(link, own.frame.translation.vector)[0],
            Quantity::AngularAcceleration => self.acceleration(link, own.frame.translation.vector)[1],
            _ => arm,
        };
        numbers(turn * vector)
    }

    fn of_subtree(&self, quantity: Quantity, root: usize) -> Vector {
        let parts = Vec::from_iter(
            self.subtree(root)
                .map(|link| (self.link_mass(link), self.motion(link, &self.model().links[link].inertial_frame))),
        );
        let total = parts.iter().map(|(mass, _)| mass.mass()).sum::<f64>().max(f64::MIN_POSITIVE);
        let centre = parts.iter().map(|(mass, _)| mass.centre() * mass.mass()).sum::<Vector>() / total;
        let base = self.motion(0, &Frame::identity()).frame;
        base.inverse_transform_vector(&match quantity {
            Quantity::Position => centre - base.translation.vector,
            Quantity::Velocity => {
                parts.iter().map(|(mass, motion)| motion.velocity * mass.mass()).sum::<Vector>() / total
            }
            _ => parts
                .iter()
                .map(|(mass, it)| mass.inertia() * it.spin + (mass.centre() - centre).cross(&it.velocity) * mass.mass())
                .sum(),
        })
    }

    fn subtree(&self, root: usize) -> impl Iterator<Item = usize> {
        (root..self.model().links.len()).filter(move |&link| self.model().descends(link, root))
    }

    /// The force that a link's parent gives it, and the torque about a point: by Newton and Euler, what all below needs
    /// beyond its contacts and its attachments.
    fn support(&self, root: usize, point: Vector) -> [Vector; 2] {
        let (mut force, mut torque) = (Vector::zeros(), Vector::zeros());
        for link in self.subtree(root) {
            let (mass, spin) = (self.link_mass(link), self.motion(link, &Frame::identity()).spin);
            let [linear, angular] = self.acceleration(link, mass.centre());
            force += linear * mass.mass();
            torque += mass.inertia() * angular
                + spin.cross(&(mass.inertia() * spin))
                + (mass.centre() - point).cross(&linear) * mass.mass();
        }
        self.for_contacts(|link, at, push, _| {
            if self.model().descends(link, root) {
                (force, torque) = (force - push, torque - (at - point).cross(&push));
            }
        });
        for (index, equality) in self.model().equalities.iter().enumerate() {
            let Equality::Attach { links, frames, .. } = equality else { continue };
            let [first, second] = links.map(|link| f64::from(u8::from(self.model().descends(link, root))));
            let [push, twist] = self.attachment_load(index).map(|load| load * (second - first));
            let at = self.motion(links[1], &frames[1]).frame.translation.vector;
            (force, torque) = (force - push, torque - twist - (at - point).cross(&push));
        }
        [force, torque]
    }
}

fn numbers(vector: Vector) -> Reading {
    SmallVec::from_slice(vector.as_slice())
}

/// Whether a contact lies in a site, or under it: a site may stand proud of its geom. Both are in the site's frame.
fn feels(form: &Form, point: Vector, inward: Vector) -> bool {
    let outward = -inward.try_normalize(0.0).unwrap_or_default();
    // The place on the ray out of the surface that is nearest to the site's middle.
    let nearest = point + outward * (-point.dot(&outward)).max(0.0);
    [point, nearest].into_iter().any(|at| match *form {
        Form::Sphere(radius) => at.norm() <= radius + TOUCH_MARGIN,
        Form::Capsule([radius, half]) => (at - Vector::z() * at.z.max(-half).min(half)).norm() <= radius + TOUCH_MARGIN,
        Form::Cylinder([radius, half]) => at.xy().norm() <= radius + TOUCH_MARGIN && at.z.abs() <= half + TOUCH_MARGIN,
        Form::Box(half) => (at.abs() - half).max() <= TOUCH_MARGIN,
        Form::Ellipsoid(radii) => at.component_div(&radii.add_scalar(TOUCH_MARGIN)).norm() <= 1.0,
        _ => false,
    })
}
