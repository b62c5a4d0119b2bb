//! Adding a robot's bodies and joints to a world.

use physics_scene::model::{Equality, Frame, Length, Tendon};

use super::coordinates::{frame_of, pose_of};
use super::coupling::{Coupling, Law};
use super::rig::Segment;
use super::{Mount, Robot, RobotState, mass};
use crate::{
    Axis, Ball, Body, Fixed, Hinge, Joint, JointBuilder, JointId, PoseMotor, Result, Rotation, SixAxis, Slider,
    Softness, World,
};

impl RobotState {
    /// With nothing in a world yet.
    pub(super) fn new(Robot { model, rig, .. }: &Robot) -> Self {
        Self {
            model: model.clone(),
            rig: rig.clone(),
            bodies: Vec::new(),
            joints: Vec::new(),
            colliders: Vec::new(),
            tendons: Vec::new(),
            equalities: Vec::new(),
            controls: vec![0.0; model.actuators.len()],
            activations: vec![0.0; model.actuators.len()],
            forces: vec![0.0; rig.velocity_count],
            masses: model.links.iter().map(|link| link.mass).collect(),
            frictions: model.geoms.iter().map(|geom| geom.surface.friction[0]).collect(),
            last_motions: vec![Default::default(); rig.segments.len()],
            coasting: Vec::new(),
            reset_time: 0.0,
            is_restless: false,
        }
    }

    /// Builds it at the rest positions.
    pub(super) fn build(&mut self, robot: &Robot, world: &mut World) -> Result<()> {
        let (model, rig, mut frames) = (&robot.model, &robot.rig, Vec::<Frame>::new());
        let solid = |geom: usize| robot.colliders[geom].mass_properties().ok().flatten();
        for (segment, mass) in rig.segments.iter().zip(mass::of_segments(self, solid)) {
            let frame = frames.get(segment.parent).copied().unwrap_or(frame_of(robot.pose)) * segment.origin();
            let body = match segment.mount {
                Mount::Fixed => Body::fixed(),
                Mount::Kinematic => Body::kinematic(),
                _ => Body::dynamic().mass_properties(mass),
            };
            self.bodies.push(world.add_body(body.pose(pose_of(&frame)))?);
            frames.push(frame);
        }
        for (geom, collider) in model.geoms.iter().zip(&*robot.colliders) {
            let collider = collider.clone().layers(robot.layers).mask(robot.mask);
            self.colliders.push(world.add_collider(self.bodies[rig.hosts[geom.link].0], collider)?);
        }
        self.filter_pairs(world)?;
        // The filters have decided what collides.
        let mut add = |joint: Option<JointBuilder>| joint.map(|joint| world.add_joint(joint.collide(true))).transpose();
        let joints = (0..rig.segments.len()).map(|segment| add(self.mounting(segment)));
        self.joints = joints.collect::<Result<Vec<Option<JointId>>>>()?;
        self.tendons = (0..model.tendons.len()).map(|tendon| add(self.tendon(tendon))).collect::<Result<_>>()?;
        self.equalities =
            model.equalities.iter().map(|equality| add(self.equality(equality))).collect::<Result<_>>()?;
        Ok(())
    }

    /// The joint between a segment and its parent. Springs and dampers come with the actuators' forces.
    fn mounting(&self, index: usize) -> Option<JointBuilder> {
        let Segment { parent, mount, frames, joints, .. } = &self.rig.segments[index];
        let ([first, second], (parent, body)) =
            (frames.each_ref().map(pose_of), (self.bodies[*parent], self.bodies[index]));
        let mut axes = [Axis::LOCKED; 6];
        for (joint, place) in self.model.joints[joints.clone()].iter().zip(&self.rig.places[joints.clone()]) {
            if *mount == Mount::Ball {
                let spring = PoseMotor::new(Rotation::identity(), Softness::spring(joint.stiffness as f32, 0.0));
                let ball = Ball::local(first, second).friction(joint.friction as f32).damping(joint.damping as f32);
                return Some(
                    ball.armature(joint.armature as f32)
                        .motor(Some(spring).filter(|_| joint.stiffness > 0.0))
                        .between(parent, body),
                );
            }
            let axis = &mut axes[place.slot];
            *axis = Axis::FREE.friction(joint.friction as f32).armature(joint.armature as f32);
            let ends = joint.range.map(|range| range.map(|end| (place.sign * (end - joint.reference)) as f32));
            axis.limits = ends.map(|[a, b]| [a.min(b), a.max(b)]);
        }
        let [x, y, z, about_x, about_y, about_z] = axes;
        (*mount == Mount::Gimbal).then(|| match (joints.len(), x.locked) {
            (1, true) => {
                let mut hinge = Hinge::local(first, second);
                hinge.angle = about_x;
                hinge.between(parent, body)
            }
            (1, false) => {
                let mut slider = Slider::local(first, second);
                slider.offset = x;
                slider.between(parent, body)
            }
            _ => SixAxis::local(first, second)
                .gimbal(true)
                .offsets([x, y, z])
                .angles([about_x, about_y, about_z])
                .between(parent, body),
        })
    }

    fn tendon(&self, index: usize) -> Option<JointBuilder> {
        let Tendon { ref terms, range, stiffness, rest, damping, friction, .. } = self.model.tendons[index];
        let acts =
            range.is_some() || stiffness + damping + friction > 0.0 || !self.rig.tendon_drivers[index].is_empty();
        let offset = terms.iter().map(|&(joint, weight)| weight * self.model.joints[joint].reference).sum();
        let law = Law::Tendon { offset, range, friction, stiffness, rest, damping, drive: None };
        acts.then(|| self.coupling([Some(Length::Tendon(index)), None], law))
    }

    fn equality(&self, equality: &Equality) -> Option<JointBuilder> {
        match *equality {
            Equality::Follow { follower, leader, coefficients, is_active, .. } => {
                Some(self.coupling([Some(follower), leader], Law::Follow(coefficients)).enabled(is_active))
            }
            Equality::Attach { links, frames, is_weld, is_active, .. } => {
                let hosts = links.map(|link| self.rig.hosts[link]);
                let [first, second] = [0, 1].map(|side| pose_of(&(hosts[side].1 * frames[side])));
                let [a, b] = hosts.map(|(segment, _)| self.bodies[segment]);
                let joint = if is_weld {
                    Fixed::local(first, second).between(a, b)
                } else {
                    Ball::local(first, second).between(a, b)
                };
                (a != b).then(|| joint.enabled(is_active))
            }
            _ => None,
        }
    }

    fn coupling(&self, sums: [Option<Length>; 2], law: Law) -> JointBuilder {
        let (coupling, segments) = Coupling::new(&self.model, &self.rig, sums, law);
        coupling.joining(segments.into_iter().map(|segment| self.bodies[segment]))
    }
}
