//! The loads on a robot that no row of a joint gives. Each is worked out from the state before a step, and held through it.

use std::f64::consts::PI;

use physics_core::internal::Id;
use physics_scene::model::{JointKind, Length, Transmission, Vector};
use smallvec::SmallVec;

use super::state::Actuated;
use super::{RobotRef, RobotView};
use crate::World;

/// A segment, a force on it, the point of the world where that acts, and a torque.
type Load = (usize, Vector, Vector, Vector);

/// The force `−c v` on a mass `m` through a step `h`, and the speed that this alone would leave it with.
///
/// Held through the step, it would reverse the motion once `z = h c / m` is over 1. So the share `s` of it that is beyond
/// `z = ½` is taken at the end of the step. The other forces, those of the joints too, are expected to add as much speed as
/// they did in the last: that is how far `v` is from the last `coasting`. A steady speed then meets exactly `−c v`.
fn drag(coefficient: f64, mass: f64, step: f64, speed: f64, coasting: Option<f32>) -> (f64, f32) {
    let rate = step / mass.max(1e-30);
    let stiffness = coefficient * rate;
    let share = (1.0 - 0.5 / stiffness).max(0.0);
    let gained = coasting.map_or(0.0, |coasting| speed - f64::from(coasting));
    let force = -coefficient * (speed + share * gained) / (1.0 + share * stiffness);
    (force, (speed + force * rate) as f32)
}

impl World {
    pub(crate) fn load_robots(&mut self, step: f32) {
        let (mut loads, mut coastings) = (SmallVec::<[_; 16]>::new(), Vec::new());
        for robot in self
            .robots()
            .filter(|robot| robot.state.rig.has_loads || robot.state.forces.iter().any(|&force| force != 0.0))
        {
            let mut add = |(segment, force, point, torque): Load| {
                let body = robot.state.bodies[segment].index();
                let torque = torque + (point - self.bodies[body].centre_of_mass().coords).cross(&force);
                loads.push((body, [force.cast(), torque.cast()]));
            };
            let has_fluid = robot.model().density + robot.model().viscosity > 0.0;
            let mut coasting = vec![Default::default(); if has_fluid { robot.model().links.len() } else { 0 }];
            (1..robot.model().links.len())
                .for_each(|link| add(robot.link_load(link, step.into(), coasting.get_mut(link))));
            coastings.extend(has_fluid.then_some((robot.id.index(), coasting)));
            robot.joint_loads(step.into(), &mut add);
        }
        coastings.into_iter().for_each(|(robot, coasting)| self.parts.robots[robot].coasting = coasting);
        loads.into_iter().for_each(|(body, load)| self.parts.rewind.bear(&mut self.bodies, body, load, false));
    }
}

impl RobotRef<'_> {
    /// Gravity's compensation, and the drag of the fluid on a box with the link's inertia. The formulas are MuJoCo's:
    /// Stokes's drag on a ball of the box's mean edge, and a quadratic drag on each face.
    fn link_load(&self, index: usize, step: f64, coasting: Option<&mut [crate::Vector; 2]>) -> Load {
        let (model, link) = (self.model(), &self.model().links[index]);
        let motion = self.motion(index, &link.inertial_frame);
        let (turn, wind) = (motion.frame.rotation, self.motion(0, &Default::default()).frame * model.wind);
        let (mut force, mut torque) = (Vector::zeros(), Vector::zeros());
        if let Some(coasting) = coasting.filter(|_| link.mass > 0.0) {
            let edges = link.moments.map(|own| ((link.moments.sum() - 2.0 * own).max(1e-15) * 6.0 / link.mass).sqrt());
            let [velocity, spin] =
                [motion.velocity - wind, motion.spin].map(|vector| turn.inverse_transform_vector(&vector));
            let (mass, size, fourth) = (self.mass(index), edges.mean(), |edge: f64| (edge * edge) * (edge * edge));
            for [i, j, k] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
                let face = model.density * edges[j] * edges[k] / 2.0;
                let paddle = model.density * edges[i] * (fourth(edges[j]) + fourth(edges[k])) / 64.0;
                let last = |part: usize| self.state.coasting.get(index).map(|last| last[part][i]);
                let linear = 3.0 * PI * size * model.viscosity + face * velocity[i].abs();
                let angular = PI * size * size * size * model.viscosity + paddle * spin[i].abs();
                (force[i], coasting[0][i]) = drag(linear, mass, step, velocity[i], last(0));
                (torque[i], coasting[1][i]) = drag(angular, link.moments[i] * mass / link.mass, step, spin[i], last(1));
            }
        }
        let lift = self.world.gravity().cast() * (-link.gravity_compensation * self.mass(index));
        (self.state.rig.hosts[index].0, turn * force + lift, motion.frame.translation.vector, turn * torque)
    }

    /// What acts in free joints and ball joints, and at sites.
    fn joint_loads(&self, step: f64, add: &mut impl FnMut(Load)) {
        let (model, rig) = (self.model(), &self.state.rig);
        for (index, joint) in model.joints.iter().enumerate().filter(|(_, joint)| joint.kind.velocities() > 1) {
            let (place, count, mut forces) = (rig.places[index], joint.kind.velocities(), [0.0; 6]);
            self.joint_forces(index, &mut forces[..count]);
            forces.iter_mut().zip(&self.state.forces[place.velocity..][..count]).for_each(|(sum, own)| *sum += own);
            let [first, second] = [0, 3].map(|at| Vector::from_column_slice(&forces[at..at + 3]));
            let (gimbal, zero) = (self.gimbal(place.segment), Vector::zeros());
            if joint.kind == JointKind::Ball {
                add((place.segment, zero, zero, gimbal.frames[1] * first));
                add((rig.segments[place.segment].parent, zero, zero, gimbal.frames[1] * -first));
                continue;
            }
            // The damper is taken as implicit against the least mass, so that no step can reverse the motion.
            let (body, motion) = (self.body(place.segment), self.motion(joint.link, &Default::default()));
            let [linear, angular] = [body.inverse_mass(), body.inertia().inverse_moments.max()]
                .map(|inverse| joint.damping / (1.0 + joint.damping * step * f64::from(inverse)));
            let force = self.motion(0, &Default::default()).frame * first - motion.velocity * linear;
            add((place.segment, force, gimbal.anchor(), gimbal.frames[1] * second - motion.spin * angular));
        }
        for (index, actuator) in model.actuators.iter().enumerate() {
            let Transmission::Site(site) = actuator.transmission else { continue };
            let (site, size) = (&model.sites[site], self.actuator_force(index));
            let frame = self.motion(site.link, &site.frame).frame;
            let [force, torque] = [0, 3].map(|at| frame * Vector::from_column_slice(&actuator.gear[at..at + 3]) * size);
            add((rig.hosts[site.link].0, force, frame.translation.vector, torque));
        }
    }

    /// What the actuators that act on a ball joint or a free one give it, for each of its velocities.
    fn joint_forces(&self, index: usize, forces: &mut [f64]) {
        let model = self.model();
        forces.fill(0.0);
        let add = |actuator: usize| {
            let size = self.actuator_force(actuator);
            forces.iter_mut().zip(model.actuators[actuator].gear).for_each(|(sum, gear)| *sum += gear * size);
        };
        let own = Transmission::Length(Length::Joint(index));
        (0..model.actuators.len()).filter(|&actuator| model.actuators[actuator].transmission == own).for_each(add);
    }
}
