//! Reading a robot.

use std::borrow::Cow;
use std::sync::Arc;

use physics_core::internal::Id;
use physics_scene::Model;
use physics_scene::model::{Frame, JointKind, Vector};
use smallvec::SmallVec;

use super::coordinates::{Gimbal, frame_of, pose_of, velocity_at};
use super::{FrameMotion, Mount, RobotState, RobotView};
use crate::{
    BodyId, ColliderId, ContactRef, JointId, MassProperties, Pose, QueryFilter, Ray, RigidBody, RobotId, World,
};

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
        RobotView::actuator_forces(self)
    }

    /// The readings of all its sensors, one after another.
    pub fn sensors(&self) -> Vec<f64> {
        RobotView::sensors(self)
    }

    /// The reading of the sensor with this name.
    pub fn sensor(&self, name: &str) -> Option<Vec<f64>> {
        RobotView::sensor(self, name)
    }

    /// By link, in kg. If a body has been given another mass, its links share that in proportion.
    pub fn masses(&self) -> Vec<f64> {
        RobotView::masses(self)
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
        RobotView::contact_loads(self)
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
        let (FrameMotion { frame, velocity, spin }, segment) =
            (self.motion(link, &Frame::identity()), self.state.rig.hosts[link].0);
        LinkState {
            body: self.state.bodies[segment],
            pose: pose_of(&frame),
            velocity: velocity.cast(),
            angular_velocity: spin.cast(),
        }
    }

    pub(super) fn body(&self, segment: usize) -> &'a RigidBody {
        &self.world.bodies[self.state.bodies[segment].index()]
    }

    pub(super) fn gimbal(&self, segment: usize) -> Gimbal {
        let own = &self.state.rig.segments[segment];
        Gimbal::new([own.parent, segment].map(|end| self.body(end).pose()), &own.frames)
    }

    fn joint_positions(&self, joint: usize, gimbal: &Gimbal, positions: &mut [f64]) {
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

    fn joint_velocities(&self, joint: usize, gimbal: &Gimbal, velocities: &mut [f64]) {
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
}

impl RobotView for RobotRef<'_> {
    fn model(&self) -> &Model {
        RobotRef::model(self)
    }

    fn positions(&self) -> Vec<f64> {
        RobotRef::positions(self)
    }

    fn velocities(&self) -> Vec<f64> {
        RobotRef::velocities(self)
    }

    fn controls(&self) -> &[f64] {
        RobotRef::controls(self)
    }

    fn activations(&self) -> &[f64] {
        RobotRef::activations(self)
    }

    fn forces(&self) -> &[f64] {
        RobotRef::forces(self)
    }

    fn mass(&self, link: usize) -> f64 {
        let (RobotState { rig, masses, .. }, segment) = (self.state, self.state.rig.hosts[link].0);
        let set: f64 = rig.segments[segment].links.iter().map(|&link| masses[link]).sum();
        let actual = f64::from(self.body(segment).mass());
        // A body's mass is single precision.
        let is_edited = rig.moves(segment) && set > 0.0 && actual > 0.0 && (actual - set).abs() > 1e-6 * set;
        if is_edited { masses[link] * actual / set } else { masses[link] }
    }

    fn frictions(&self) -> &[f64] {
        RobotRef::frictions(self)
    }

    fn is_whole(&self) -> bool {
        RobotRef::is_whole(self)
    }

    fn motion(&self, link: usize, frame: &Frame) -> FrameMotion {
        let (segment, within) = &self.state.rig.hosts[link];
        let body = self.body(*segment);
        let frame = frame_of(body.pose()) * within * frame;
        FrameMotion {
            frame,
            velocity: velocity_at(body, frame.translation.vector),
            spin: body.angular_velocity().cast(),
        }
    }

    fn read_joint(&self, joint: usize, positions: &mut [f64], velocities: &mut [f64]) {
        let gimbal = self.gimbal(self.state.rig.places[joint].segment);
        if !positions.is_empty() {
            self.joint_positions(joint, &gimbal, positions);
        }
        if !velocities.is_empty() {
            self.joint_velocities(joint, &gimbal, velocities);
        }
    }

    fn for_contacts(&self, mut visit: impl FnMut(usize, Vector, Vector, f64)) {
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

    fn attachment_load(&self, equality: usize) -> [Vector; 2] {
        let joint = self.state.equalities[equality].and_then(|id| self.world.joint(id).ok());
        joint
            .filter(|joint| joint.is_enabled())
            .map(|joint| [joint.force().cast(), joint.torque().cast()])
            .unwrap_or_default()
    }

    fn acceleration(&self, link: usize, point: Vector) -> [Vector; 2] {
        let segment = self.state.rig.hosts[link].0;
        let (body, last, step) =
            (self.body(segment), self.state.last_motions[segment], f64::from(self.world.dynamics.last_step()));
        let [linear, angular] =
            [body.velocity() - last[0], body.angular_velocity() - last[1]].map(|change| change.cast() / step.max(1e-9));
        let (arm, spin): (Vector, Vector) = (point - body.centre_of_mass().coords, body.angular_velocity().cast());
        [linear + angular.cross(&arm) + spin.cross(&spin.cross(&arm)) - self.world.gravity().cast(), angular]
    }

    fn range(&self, link: usize, ray: &Ray) -> Option<f64> {
        let geoms = self.model().geoms.iter().zip(&self.state.colliders).filter(|(geom, _)| geom.link == link);
        let own = SmallVec::<[_; 8]>::from_iter(geoms.map(|(_, &collider)| collider));
        let accepts = |collider: crate::ColliderRef<'_>| !own.contains(&collider.id());
        let first = self.state.colliders.first().and_then(|&id| self.world.collider(id).ok());
        let filter = QueryFilter::new().mask(first.map_or(u64::MAX, |it| it.mask())).predicate(&accepts);
        self.world.colliders().cast_ray(ray, &filter).ok().flatten().map(|hit| hit.distance.into())
    }

    fn time(&self) -> f64 {
        self.world.time() - self.state.reset_time
    }
}
