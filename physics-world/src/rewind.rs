//! Taking back what characters, vehicles and water did in a step that the solver then refused.

use physics_core::BodySet;

use crate::vehicle::WheelState;
use crate::{Hit, Vector, World};

/// It means nothing between steps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rewind {
    /// Each character's momentum and ground.
    characters: Vec<(Vector, Option<Hit>)>,
    wheels: Vec<WheelState>,
    /// By body index: the forces and torques that were added, and the velocities and spins before each push.
    loads: Vec<(u32, [Vector; 2])>,
    motions: Vec<(u32, [Vector; 2])>,
}

impl Rewind {
    /// Loads a body for this step. If the load `holds` it up, it may fall asleep as on the ground.
    pub fn bear(&mut self, bodies: &mut BodySet, index: u32, [force, torque]: [Vector; 2], holds: bool) {
        bodies[index].bear(force, torque, holds);
        self.loads.push((index, [force, torque]));
    }

    pub fn note_motion(&mut self, bodies: &BodySet, index: u32) {
        self.motions.push((index, [bodies[index].velocity(), bodies[index].angular_velocity()]));
    }
}

impl World {
    pub(crate) fn mark_parts(&mut self) {
        let Rewind { characters, wheels, loads, motions } = &mut self.parts.rewind;
        characters.clear();
        wheels.clear();
        loads.clear();
        motions.clear();
        characters.extend(self.parts.characters.iter().map(|(_, state)| (state.momentum, state.ground)));
        self.parts.vehicles.iter().for_each(|(_, vehicle)| wheels.extend_from_slice(&vehicle.wheels));
    }

    pub(crate) fn rewind_parts(&mut self) {
        let Rewind { characters, wheels, loads, motions } = &mut self.parts.rewind;
        for (state, before) in self.parts.characters.places_mut().iter_mut().flatten().zip(characters.drain(..)) {
            (state.momentum, state.ground) = before;
        }
        let mut wheels = wheels.drain(..);
        for vehicle in self.parts.vehicles.places_mut().iter_mut().flatten() {
            vehicle.expected = None;
            vehicle.wheels.iter_mut().zip(&mut wheels).for_each(|(wheel, before)| *wheel = before);
        }
        loads.drain(..).rev().for_each(|(index, [force, torque])| self.bodies[index].bear(-force, -torque, false));
        motions.drain(..).rev().for_each(|(index, [velocity, spin])| self.bodies.set_motion(index, velocity, spin));
    }
}
