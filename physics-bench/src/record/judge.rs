//! Works out energy, penetration and joint error from a frame alone, so that no solver marks its own work.

use physics_world::prelude::*;
use physics_world::scene::Simulation;

use super::{Frame, SoftState, soft_overlap};
use crate::results::Reading;

/// Metres. Surfaces closer than this are shown as touching.
const TOUCHING: f32 = 1e-3;

/// Holds a copy of the scene that is never stepped, only posed. It takes frames in the order of their steps.
pub(crate) struct Judge(Simulation);

impl Judge {
    pub fn new(start: &Simulation) -> Self {
        Self(start.clone())
    }

    /// The scene as it is in `frame`.
    pub fn pose(&mut self, frame: &Frame) -> physics_world::Result<&Simulation> {
        while self.0.step_count() < frame.step {
            self.0.step_in_parts(0)?;
        }
        let ids: Vec<BodyId> = self.0.bodies().iter().map(|(_, id)| id).collect();
        let soft: Vec<SoftBodyId> = self.0.soft_bodies().iter().map(|(_, id)| id).collect();
        let joints = self.0.joints().iter().zip(&frame.joints);
        let broken: Vec<JointId> = joints.filter(|(_, state)| state.broken).map(|((_, id), _)| id).collect();
        let world = self.0.world_mut();
        for id in broken {
            world.joint_mut(id).into_iter().try_for_each(|mut joint| joint.set_enabled(false))?;
        }
        for (id, state) in soft.into_iter().zip(&frame.soft) {
            let Ok(mut soft) = world.soft_body_mut(id) else { continue };
            // This copy never tears, so each of its vertices stands for all that were split from it.
            let count = soft.view().vertex_count();
            soft.set_positions(state.positions.iter().copied().take(count))?;
            (0..count as u32)
                .zip(&state.velocities)
                .try_for_each(|(at, &speed)| soft.set_vertex_velocity(at, speed))?;
        }
        for (id, state) in ids.into_iter().zip(&frame.bodies) {
            let (Some(state), Ok(body)) = (state, world.body(id)) else { continue };
            if body.kind() != BodyKind::Fixed {
                let mut body = world.body_mut(id)?;
                body.set_pose(state.pose())?;
                body.set_velocity(state.velocity)?;
                body.set_angular_velocity(state.angular_velocity)?;
            }
        }
        Ok(&self.0)
    }

    /// The gauges, and the points at which shapes touch. A frame that no world could hold reads as infinitely wrong.
    pub fn read(&mut self, frame: &Frame) -> (Reading, Vec<Point>) {
        let worst = f64::INFINITY;
        let impossible = Reading { time: frame.time, energy: worst, penetration: worst, joint_error: None };
        self.pose(frame).map_or((impossible, Vec::new()), |simulation| gauge(simulation, &frame.soft))
    }
}

/// The gauges of a simulation as it is now, and the points at which shapes touch. `soft` gives its soft bodies' shapes.
pub(crate) fn gauge(simulation: &Simulation, soft: &[SoftState]) -> (Reading, Vec<Point>) {
    let (mut deepest, mut touches) = (0f32, Vec::new());
    let mut found = |point, depth| {
        deepest = deepest.max(depth);
        touches.push(point);
    };
    simulation.find_overlaps(TOUCHING, &mut found);
    soft_overlap::find(simulation, soft, TOUCHING, &mut found);
    let energy = simulation.kinetic_energy() + simulation.potential_energy();
    let joint_error = simulation.world().joints().map(|joint| f64::from(joint.gap())).reduce(f64::max);
    (Reading { time: simulation.time(), energy, penetration: deepest.abs().into(), joint_error }, touches)
}
