//! Setting and driving a robot.

use physics_core::BodySet;
use physics_core::internal::{Id, Progress};
use physics_core::nalgebra::Quaternion;
use physics_scene::model::{Frame, Keyframe, Rotation, Vector, turn_about};

use super::coordinates::{frame_of, pose_of, velocity_at};
use super::coupling::Coupling;
use super::lists::{List, ListCheck};
use super::{Mount, RobotRef, RobotState, mass};
use crate::{Result, RobotId, World};

/// Sets or drives one robot. A list of the wrong length, or with a number that is not finite, is refused whole.
pub struct RobotMut<'a> {
    pub(super) world: &'a mut World,
    pub(super) id: RobotId,
    pub(super) index: u32,
}

impl std::fmt::Debug for RobotMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RobotMut").field("id", &self.id).finish_non_exhaustive()
    }
}

impl RobotMut<'_> {
    /// Reads the robot.
    pub fn view(&self) -> RobotRef<'_> {
        RobotRef { world: self.world, state: self.state(), id: self.id }
    }

    /// Sets one control for each actuator. They hold until they are changed, and each acts within its actuator's range.
    pub fn set_controls(&mut self, controls: &[f64]) -> Result<()> {
        self.check().list(List::Controls, controls)?;
        self.state_mut().controls.copy_from_slice(controls);
        self.wake_if_loaded();
        self.drive()
    }

    /// Sets one force or torque for each velocity, in N and N m, beside the actuators'. They hold until they are changed.
    pub fn set_forces(&mut self, forces: &[f64]) -> Result<()> {
        self.check().list(List::Forces, forces)?;
        if self.state().forces != forces {
            self.state_mut().forces.copy_from_slice(forces);
            self.wake();
        }
        self.drive()
    }

    /// Sets any one of its lists, as the method of that name does.
    pub fn set(&mut self, list: List, values: &[f64]) -> Result<()> {
        match list {
            List::Positions => self.set_positions(values),
            List::Velocities => self.set_velocities(values),
            List::Controls => self.set_controls(values),
            List::Forces => self.set_forces(values),
            List::Masses => self.set_masses(values),
            List::Frictions => self.set_frictions(values),
        }
    }

    /// Teleports its joints, which keep their velocities. Its contacts end, and its joints forget their forces.
    pub fn set_positions(&mut self, positions: &[f64]) -> Result<()> {
        self.set_state(positions, &self.view().velocities())
    }

    /// Sets the velocities of its joints, in m/s and rad/s.
    pub fn set_velocities(&mut self, velocities: &[f64]) -> Result<()> {
        self.check().list(List::Velocities, velocities)?;
        let rig = self.state().rig.clone();
        for (index, segment) in rig.segments.iter().enumerate().filter(|&(index, _)| rig.moves(index)) {
            let (view, places) = (self.view(), &rig.places[segment.joints.clone()]);
            let (gimbal, parent) = (view.gimbal(index), view.body(segment.parent));
            let (mut velocity, mut spin) =
                (velocity_at(parent, gimbal.anchor()), parent.angular_velocity().cast::<f64>());
            let triple = |first: usize| Vector::from_column_slice(&velocities[places[0].velocity + first..][..3]);
            match segment.mount {
                Mount::Free => {
                    (velocity, spin) = (frame_of(view.body(0).pose()) * triple(0), gimbal.frames[1] * triple(3))
                }
                Mount::Ball => spin += gimbal.frames[1] * triple(0),
                _ => places.iter().for_each(|place| {
                    *[&mut velocity, &mut spin][place.slot / 3] +=
                        gimbal.direction(place.slot) * (place.sign * velocities[place.velocity]);
                }),
            }
            velocity += spin.cross(&(view.body(index).centre_of_mass().coords - gimbal.anchor()));
            let mut body = self.world.body_mut(self.state().bodies[index])?;
            body.set_velocity(velocity).and(body.set_angular_velocity(spin))?;
        }
        self.world.parts.robots[self.index].note_motions(&self.world.bodies);
        self.state_mut().coasting.clear();
        Ok(())
    }

    /// Sets its positions and its velocities at once. What it then does owes nothing to how it moved before.
    pub fn set_state(&mut self, positions: &[f64], velocities: &[f64]) -> Result<()> {
        self.check().list(List::Velocities, velocities)?;
        let frames = self.frames_at(positions)?;
        for (index, frame) in frames.iter().enumerate() {
            let id = self.state().bodies[index];
            if self.state().rig.moves(index) {
                let mut body = self.world.body_mut(id)?;
                body.set_enabled(true);
                body.set_pose(pose_of(frame))?;
                body.wake();
                let progress = body.progress();
                let centre = progress.pose.to_world(body.local_centre_of_mass());
                let fresh = Progress { centre, rest: Default::default(), effort: Default::default(), ..progress };
                self.world.bodies.resume(id.index(), &fresh);
                self.world.contacts.forget_contacts(id.index(), &mut self.world.bodies);
            }
        }
        self.set_velocities(velocities)?;
        self.restart_joints(positions);
        Ok(())
    }

    /// Goes back to the start: its model's start positions, at rest, with no controls or forces. Its masses and its
    /// friction stay, and a body that ran away comes back.
    pub fn reset(&mut self) -> Result<()> {
        let (rig, zeros) = (self.state().rig.clone(), vec![0.0; self.state().controls.len()]);
        self.start_from(&rig.start_positions, &vec![0.0; rig.velocity_count], [&zeros, &zeros])
    }

    /// The same, but to one of the model's keyframes.
    pub fn reset_to(&mut self, keyframe: &str) -> Result<()> {
        let model = self.state().model.clone();
        let Keyframe { positions, velocities, controls, activations, .. } =
            ListCheck(self.id, &model).keyframe(keyframe)?;
        self.start_from(positions, velocities, [controls, activations])
    }

    /// Sets the mass of each link, in kg. Its inertia is scaled to match, and one with none in the model must keep none.
    pub fn set_masses(&mut self, masses: &[f64]) -> Result<()> {
        self.check().list(List::Masses, masses)?;
        self.state_mut().masses.copy_from_slice(masses);
        let solid = |geom: usize| self.world.collider(self.state().colliders[geom]).ok()?.mass_properties();
        for (index, mass) in mass::of_segments(self.state(), solid).into_iter().enumerate() {
            if self.state().rig.moves(index) {
                self.world.body_mut(self.state().bodies[index])?.set_mass_properties(mass)?;
            }
        }
        Ok(())
    }

    /// Sets each geom's coefficient of sliding friction. Two of one model use the larger, unless one has priority.
    pub fn set_frictions(&mut self, frictions: &[f64]) -> Result<()> {
        self.check().list(List::Frictions, frictions)?;
        self.state_mut().frictions.copy_from_slice(frictions);
        self.state().clone().filter_pairs(self.world)
    }

    pub(super) fn state(&self) -> &RobotState {
        &self.world.parts.robots[self.index]
    }

    pub(super) fn state_mut(&mut self) -> &mut RobotState {
        &mut self.world.parts.robots[self.index]
    }

    fn check(&self) -> ListCheck<'_, RobotId> {
        ListCheck(self.id, &self.state().model)
    }

    fn wake(&mut self) {
        self.world.parts.robots[self.index].bodies.iter().for_each(|body| self.world.bodies.disturb(body.index()));
    }

    /// The actuators that act through no row wake nothing by themselves.
    fn wake_if_loaded(&mut self) {
        if self.state().rig.has_loads {
            self.wake();
        }
    }

    fn start_from(
        &mut self,
        positions: &[f64],
        velocities: &[f64],
        [controls, activations]: [&[f64]; 2],
    ) -> Result<()> {
        let (now, state) = (self.world.time(), self.state_mut());
        state.reset_time = now;
        state.controls.copy_from_slice(controls);
        state.activations.copy_from_slice(activations);
        state.forces.fill(0.0);
        let rig = state.rig.clone();
        for (index, segment) in rig.segments.iter().enumerate().filter(|(_, segment)| segment.mount == Mount::Kinematic)
        {
            let pose = pose_of(&(frame_of(self.view().body(0).pose()) * segment.origin()));
            self.world.body_mut(self.state().bodies[index])?.set_pose(pose)?;
        }
        // Forces that depend on the state need the new one, and the joints must then forget that they changed.
        self.set_state(positions, velocities)?;
        self.drive().map(|()| self.restart_joints(positions))
    }

    /// Where the positions put each segment in the world.
    fn frames_at(&self, positions: &[f64]) -> Result<Vec<Frame>> {
        let (view, rig) = (self.view(), &self.state().rig);
        self.check().list(List::Positions, positions)?;
        let turn = |at: usize| {
            Rotation::new_normalize(Quaternion::new(
                positions[at],
                positions[at + 1],
                positions[at + 2],
                positions[at + 3],
            ))
        };
        let mut frames: Vec<Frame> = Vec::with_capacity(rig.segments.len());
        for (index, segment) in rig.segments.iter().enumerate() {
            let first = rig.places.get(segment.joints.start).map_or(0, |place| place.position);
            let through =
                |motion: Frame| frames[segment.parent] * segment.frames[0] * motion * segment.frames[1].inverse();
            frames.push(match segment.mount {
                Mount::Fixed | Mount::Kinematic => frame_of(view.body(index).pose()),
                Mount::Free => {
                    frames[0]
                        * Frame::from_parts(
                            Vector::from_column_slice(&positions[first..first + 3]).into(),
                            turn(first + 3),
                        )
                }
                Mount::Ball => through(Frame::from_parts(Default::default(), turn(first))),
                Mount::Gimbal => {
                    let [x, y, z, alpha, beta, gamma] = self.coordinates(index, positions);
                    let turn =
                        turn_about(Vector::x(), alpha) * turn_about(Vector::z(), gamma) * turn_about(Vector::y(), beta);
                    through(Frame::from_parts([x, y, z].into(), turn))
                }
            });
        }
        Ok(frames)
    }

    /// The offsets and the angles of a segment's gimbal, by slot.
    fn coordinates(&self, segment: usize, positions: &[f64]) -> [f64; 6] {
        let (RobotState { model, rig, .. }, mut values) = (self.state(), [0.0; 6]);
        for joint in rig.segments[segment].joints.clone().filter(|_| rig.segments[segment].mount == Mount::Gimbal) {
            let place = rig.places[joint];
            values[place.slot] = place.sign * (positions[place.position] - model.joints[joint].reference);
        }
        values
    }

    fn restart_joints(&mut self, positions: &[f64]) {
        let state = self.state();
        let mountings = state
            .joints
            .iter()
            .enumerate()
            .map(|(segment, &id)| (id, self.coordinates(segment, positions)[3..5].to_vec()));
        let others = state.tendons.iter().chain(&state.equalities).map(|&id| {
            let coupling = id.and_then(|id| self.world.joint(id).ok()?.get::<Coupling>());
            let places =
                coupling.into_iter().flat_map(Coupling::joints).filter_map(|joint| state.rig.places.get(joint));
            (id, places.map(|place| self.coordinates(place.segment, positions)[place.slot]).collect())
        });
        for (id, values) in Vec::from_iter(mountings.chain(others)) {
            id.and_then(|id| self.world.joint_mut(id).ok()).into_iter().for_each(|mut joint| joint.restart(&values));
        }
    }
}

impl RobotState {
    /// Keeps the present velocities, for accelerations to be measured from.
    pub(super) fn note_motions(&mut self, bodies: &BodySet) {
        for (last, body) in self.last_motions.iter_mut().zip(&self.bodies) {
            *last = [bodies[body.index()].velocity(), bodies[body.index()].angular_velocity()];
        }
    }
}
