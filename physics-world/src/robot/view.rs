//! Reading a robot.

use std::borrow::Cow;
use std::sync::Arc;

use physics_core::internal::Id;
use physics_scene::Model;
use physics_scene::model::{Frame, JointKind, Length, Transmission, Vector};

use super::actuation::clamped;
use super::coordinates::{Gimbal, frame_of, pose_of, velocity_at};
use super::coupling::terms_of;
use super::{Mount, RobotState};
use crate::{BodyId, ColliderId, ContactRef, JointId, MassProperties, Pose, RigidBody, RobotId, World};

/// A view of one robot. Its [`Model`] has the names, and says how the flat lists are laid out.
#[derive(Clone, Copy)]
pub struct RobotRef<'a> {
    pub(super) world: &'a World,
    pub(super) state: &'a RobotState,
    pub(super) id: RobotId,
}

impl std::fmt::Debug for RobotRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RobotRef").field("id", &self.id).field("model", &self.model().name).finish_non_exhaustive()
    }
}

/// One link of a robot, in the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkState {
    /// The body that it is, or is a part of.
    pub body: BodyId,
    /// Of its own frame.
    pub pose: Pose,
    /// Of its origin, in m/s.
    pub velocity: crate::Vector,
    /// In rad/s.
    pub angular_velocity: crate::Vector,
}

/// A frame in the world, the velocity of its origin, and its spin.
pub(super) struct Motion {
    pub frame: Frame,
    pub velocity: Vector,
    pub spin: Vector,
}

impl<'a> RobotRef<'a> {
    /// Its id.
    pub fn id(&self) -> RobotId {
        self.id
    }

    /// What it was made from.
    pub fn model(&self) -> &'a Arc<Model> {
        &self.state.model
    }

    /// Of its joints, in m and rad. A free joint's are in the model's frame, and a hinge counts its turns.
    pub fn positions(&self) -> Vec<f64> {
        let mut positions = vec![0.0; self.state.rig.start_positions.len()];
        self.read(&mut positions, &mut []);
        positions
    }

    /// Of its joints, in m/s and rad/s.
    pub fn velocities(&self) -> Vec<f64> {
        let mut velocities = vec![0.0; self.state.rig.velocity_count];
        self.read(&mut [], &mut velocities);
        velocities
    }

    /// Writes both at once, with no allocation. A list that is too short gets only the joints that fit.
    pub fn read(&self, positions: &mut [f64], velocities: &mut [f64]) {
        let RobotState { model, rig, .. } = self.state;
        for (index, segment) in rig.segments.iter().enumerate().filter(|&(index, _)| rig.moves(index)) {
            let gimbal = self.gimbal(index);
            for joint in segment.joints.clone() {
                let (kind, place) = (model.joints[joint].kind, rig.places[joint]);
                if let Some(own) = positions.get_mut(place.position..place.position + kind.positions()) {
                    self.joint_positions(joint, &gimbal, own);
                }
                if let Some(own) = velocities.get_mut(place.velocity..place.velocity + kind.velocities()) {
                    self.joint_velocities(joint, &gimbal, own);
                }
            }
        }
    }

    /// One for each actuator, as they were set.
    pub fn controls(&self) -> &'a [f64] {
        &self.state.controls
    }

    /// One for each actuator. Those with no dynamics have 0.
    pub fn activations(&self) -> &'a [f64] {
        &self.state.activations
    }

    /// What [`set_forces`](super::RobotMut::set_forces) applies, in N and N m.
    pub fn forces(&self) -> &'a [f64] {
        &self.state.forces
    }

    /// What the actuators now give the joints, for each velocity, in N and N m. Those at sites are left out.
    pub fn actuator_forces(&self) -> Vec<f64> {
        let (RobotState { model, rig, .. }, mut forces) = (self.state, vec![0.0; self.state.rig.velocity_count]);
        for (index, (joint, place)) in model.joints.iter().zip(&rig.places).enumerate() {
            self.joint_forces(index, &mut forces[place.velocity..][..joint.kind.velocities()]);
        }
        for (tendon, drivers) in model.tendons.iter().zip(&rig.tendon_drivers) {
            let pull = drivers.iter().map(|&index| self.actuator_force(index) * model.actuators[index].gear[0]).sum();
            tendon.terms.iter().for_each(|&(joint, weight)| {
                forces[rig.places[joint].velocity] += weight * clamped(pull, tendon.force_range)
            });
        }
        for (joint, place) in model.joints.iter().zip(&rig.places).filter(|(joint, _)| joint.kind.velocities() == 1) {
            forces[place.velocity] = clamped(forces[place.velocity], joint.force_range);
        }
        forces
    }

    /// By link, in kg.
    pub fn masses(&self) -> &'a [f64] {
        &self.state.masses
    }

    /// By geom: the coefficient of sliding friction.
    pub fn frictions(&self) -> &'a [f64] {
        &self.state.frictions
    }

    /// The link with this name.
    pub fn link(&self, name: &str) -> Option<LinkState> {
        self.model().links.iter().position(|link| link.name == name).map(|link| self.link_at(link))
    }

    /// Every link, in the model's order.
    pub fn links(&self) -> impl ExactSizeIterator<Item = LinkState> + Clone + use<'a> {
        let view = *self;
        (0..self.model().links.len()).map(move |link| view.link_at(link))
    }

    /// The mass, centre and inertia of every link, in the world.
    pub fn link_masses(&self) -> impl ExactSizeIterator<Item = MassProperties> + use<'a> {
        let view = *self;
        (0..self.model().links.len()).map(move |link| view.link_mass(link))
    }

    /// By link: the force of its contacts in N, and their torque about its origin in N m, over the last step.
    pub fn contact_loads(&self) -> Vec<[crate::Vector; 2]> {
        let mut loads = vec![[crate::Vector::zeros(); 2]; self.model().links.len()];
        self.for_contacts(|link, point, force, _| {
            let arm = point - self.motion(link, &Frame::identity()).frame.translation.vector;
            loads[link] = [loads[link][0] + force.cast(), loads[link][1] + arm.cross(&force).cast()];
        });
        loads
    }

    /// The pose of the site with this name.
    pub fn site(&self, name: &str) -> Option<Pose> {
        let site = self.model().sites.iter().find(|site| site.name == name)?;
        Some(pose_of(&self.motion(site.link, &site.frame).frame))
    }

    /// Its bodies, each under the name of its topmost link. One between two joints of a link is named `link/joint`.
    pub fn bodies(&self) -> impl Iterator<Item = (Cow<'a, str>, BodyId)> + use<'a> {
        let RobotState { model, rig, bodies, .. } = self.state;
        rig.segments.iter().zip(bodies).map(|(segment, &body)| match &model.links[segment.link].name {
            link if segment.is_between => (format!("{link}/{}", model.joints[segment.joints.start].name).into(), body),
            link => (link.into(), body),
        })
    }

    /// By the model's joints: the engine's joint that holds it, which several may share. A free joint has none.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = Option<JointId>> + use<'a> {
        let state = self.state;
        state.rig.places.iter().map(|place| state.joints[place.segment])
    }

    /// By the model's equalities: the engine's joint, which can be switched on and off.
    pub fn equalities(&self) -> &'a [Option<JointId>] {
        &self.state.equalities
    }

    /// By the model's geoms.
    pub fn colliders(&self) -> &'a [ColliderId] {
        &self.state.colliders
    }

    /// Whether none of its bodies is disabled, as one that has run away is.
    pub fn is_whole(&self) -> bool {
        (0..self.state.bodies.len()).all(|segment| self.body(segment).is_enabled())
    }

    fn link_at(&self, link: usize) -> LinkState {
        let (Motion { frame, velocity, spin }, segment) =
            (self.motion(link, &Frame::identity()), self.state.rig.hosts[link].0);
        LinkState {
            body: self.state.bodies[segment],
            pose: pose_of(&frame),
            velocity: velocity.cast(),
            angular_velocity: spin.cast(),
        }
    }

    pub(super) fn link_mass(&self, link: usize) -> MassProperties {
        self.model().links[link]
            .mass_properties(&self.motion(link, &Frame::identity()).frame)
            .with_mass(self.state.masses[link])
    }

    pub(super) fn body(&self, segment: usize) -> &'a RigidBody {
        &self.world.bodies[self.state.bodies[segment].index()]
    }

    /// Of a frame on a link.
    pub(super) fn motion(&self, link: usize, frame: &Frame) -> Motion {
        let (segment, within) = &self.state.rig.hosts[link];
        let body = self.body(*segment);
        let frame = frame_of(body.pose()) * within * frame;
        Motion { frame, velocity: velocity_at(body, frame.translation.vector), spin: body.angular_velocity().cast() }
    }

    pub(super) fn gimbal(&self, segment: usize) -> Gimbal {
        let own = &self.state.rig.segments[segment];
        Gimbal::new([own.parent, segment].map(|end| self.body(end).pose()), &own.frames)
    }

    pub(super) fn joint_positions(&self, joint: usize, gimbal: &Gimbal, positions: &mut [f64]) {
        let (own, place) = (&self.model().joints[joint], self.state.rig.places[joint]);
        let from = match own.kind {
            JointKind::Free => frame_of(self.body(0).pose()),
            JointKind::Ball => gimbal.frames[0],
            JointKind::Hinge | JointKind::Slide => {
                let counted = self.state.joints[place.segment].and_then(|id| self.world.joints.counted_angles(id));
                let near = counted.map_or(0.0, |angles| angles[usize::from(place.slot == 4)]);
                return positions[0] = own.reference + place.sign * gimbal.value(place.slot, near);
            }
        };
        let frame = from.inv_mul(&gimbal.frames[1]);
        let (at, turn) = (frame.translation, frame.rotation.normalize());
        positions.copy_from_slice(&[at.x, at.y, at.z, turn.w, turn.i, turn.j, turn.k][7 - positions.len()..]);
    }

    pub(super) fn joint_velocities(&self, joint: usize, gimbal: &Gimbal, velocities: &mut [f64]) {
        let place = self.state.rig.places[joint];
        let segment = &self.state.rig.segments[place.segment];
        let ends @ [parent, body] = [segment.parent, place.segment].map(|end| self.body(end));
        if segment.mount == Mount::Gimbal {
            return velocities[0] = place.sign * gimbal.rate(place.slot, ends);
        }
        let velocity = frame_of(self.body(0).pose()).inverse_transform_vector(&velocity_at(body, gimbal.anchor()));
        let spin =
            gimbal.frames[1].inverse_transform_vector(&(body.angular_velocity() - parent.angular_velocity()).cast());
        velocities
            .copy_from_slice(&[velocity.x, velocity.y, velocity.z, spin.x, spin.y, spin.z][6 - velocities.len()..]);
    }

    /// The value and the rate of a hinge, a slide or a tendon.
    pub(super) fn length(&self, length: Length) -> [f64; 2] {
        terms_of(self.model(), length).into_iter().fold([0.0; 2], |sum, (joint, weight)| {
            let (gimbal, mut position, mut speed) = (self.gimbal(self.state.rig.places[joint].segment), [0.0], [0.0]);
            self.joint_positions(joint, &gimbal, &mut position);
            self.joint_velocities(joint, &gimbal, &mut speed);
            [sum[0] + weight * position[0], sum[1] + weight * speed[0]]
        })
    }

    /// An actuator's length and speed.
    pub(super) fn actuator_length(&self, index: usize) -> [f64; 2] {
        let (model, mut velocities) = (self.model(), [0.0; 6]);
        let actuator = &model.actuators[index];
        match actuator.transmission {
            Transmission::Length(Length::Joint(joint)) if model.joints[joint].kind.velocities() > 1 => {
                let gimbal = self.gimbal(self.state.rig.places[joint].segment);
                self.joint_velocities(joint, &gimbal, &mut velocities[..model.joints[joint].kind.velocities()]);
            }
            Transmission::Length(length) => return self.length(length).map(|part| part * actuator.gear[0]),
            Transmission::Site(site) => {
                let Motion { frame, velocity, spin } = self.motion(model.sites[site].link, &model.sites[site].frame);
                let local = [velocity, spin].map(|part| <[f64; 3]>::from(frame.inverse_transform_vector(&part)));
                velocities.copy_from_slice(local.as_flattened());
            }
            _ => {}
        }
        [0.0, velocities.iter().zip(actuator.gear).map(|(speed, gear)| speed * gear).sum()]
    }

    /// Before its gear.
    pub(super) fn actuator_force(&self, index: usize) -> f64 {
        let affine = self.affine(index);
        affine.at(if affine.is_steady() { [0.0; 2] } else { self.actuator_length(index) })
    }

    /// Visits each point of each contact of its geoms, with the link, the point, the mean force on the link over the last
    /// step, and the part of that along the normal.
    pub(super) fn for_contacts(&self, mut visit: impl FnMut(usize, Vector, Vector, f64)) {
        let (World { contacts, bodies, dynamics, .. }, state) = (self.world, self.state);
        let step = f64::from(dynamics.last_step());
        let mut on = |body: BodyId, contact: ContactRef<'_>| {
            let side = usize::from(contact.bodies()[1] == body);
            let Some(geom) = state.colliders.iter().position(|&own| own == contact.colliders()[side]) else { return };
            let (force, pressing) =
                (contact.impulse().cast() * ([-1.0, 1.0][side] / step), contact.impulse().dot(&contact.normal()));
            for point in contact.points().filter(|point| point.impulse > 0.0 && pressing > 0.0) {
                let share = f64::from(point.impulse / pressing);
                visit(
                    state.model.geoms[geom].link,
                    point.position.coords,
                    force * share,
                    f64::from(point.impulse) / step,
                );
            }
        };
        state.bodies.iter().for_each(|&body| contacts.contacts_of(body, bodies).for_each(|contact| on(body, contact)));
    }
}
