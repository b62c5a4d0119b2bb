//! Damping, torques and force fields. Only the bodies that have them pay for them.

use std::sync::Arc;

use super::{SolverBodies, StepContext, quad, vector};
use physics_core::{ForceField, Probe, RigidBody, Vector};

#[derive(Default)]
pub(super) struct Forces {
    damped: Vec<Damped>,
    torques: Vec<(usize, Vector)>,
    probed: Vec<Probed>,
    /// Bodies that a field gave no finite force. They go on without it, so that their neighbours are spared.
    pub poisoned: Vec<usize>,
}

struct Damped {
    slot: usize,
    rates: [f32; 2],
    /// The shares of speed and spin that are lost in a quarter of a substep.
    losses: [f32; 2],
}

struct Probed {
    slot: usize,
    at_start: Probe,
    /// The acceleration without the fields.
    steady: Vector,
}

impl Forces {
    pub fn clear(&mut self) {
        self.damped.clear();
        self.torques.clear();
        self.probed.clear();
        self.poisoned.clear();
    }

    pub fn has_torques(&self) -> bool {
        !self.torques.is_empty()
    }

    /// Whether a body may have anything here, fields aside.
    #[inline]
    pub fn concern(body: &RigidBody) -> bool {
        (damping(body) != [0.0; 2]) | body.is_loaded()
    }

    #[inline]
    pub fn add(&mut self, slot: usize, body: &RigidBody, context: &StepContext<'_>) {
        if damping(body) != [0.0; 2] {
            self.damped.push(Damped { slot, rates: damping(body), losses: [0.0; 2] });
        }
        if body.is_loaded() && body.applied_torque() != Vector::zeros() {
            self.torques.push((slot, body.applied_torque()));
        }
        if !context.fields.is_empty() && !body.is_proxy() {
            let (position, velocity, user_data) = (body.centre_of_mass(), body.velocity(), body.user_data());
            let at_start = Probe::new(position, velocity, body.inverse_mass().recip(), 0.0, user_data);
            self.probed.push(Probed { slot, at_start, steady: body.acceleration(context.gravity) });
        }
    }
}

impl SolverBodies {
    pub(super) fn set_substep(&mut self, substep: f32) {
        let mut last = ([0.0; 2], [0.0; 2]);
        for body in &mut self.forces.damped {
            // Most bodies have the rates of the one before, which saves the exponentials.
            if body.rates != last.0 {
                last = (body.rates, body.rates.map(|rate| -libm::expm1f(-rate * substep / 4.0)));
            }
            body.losses = last.1;
        }
    }

    /// Damps the velocities for `quarters` quarters of a substep.
    ///
    /// Half of a kick's damping goes before it and half after, which is second order, and leaves a body whose
    /// forces balance exactly at rest.
    pub fn damp(&mut self, quarters: u32) {
        for body in &self.forces.damped {
            for (part, loss) in self.velocity[body.slot].iter_mut().zip(body.losses) {
                (0..quarters).for_each(|_| *part = part.map(|speed| speed - speed * loss));
            }
        }
    }

    /// The shares of its speed and of its spin that a body keeps through half a substep.
    pub(crate) fn kept_by_damping(&self, slot: usize) -> [f32; 2] {
        let place = self.forces.damped.binary_search_by_key(&slot, |body| body.slot);
        place.map_or([1.0; 2], |place| self.forces.damped[place].losses.map(|loss| (1.0 - loss) * (1.0 - loss)))
    }

    /// Brings the accelerations up to date with the poses.
    pub(super) fn refresh_forces(&mut self, fields: &[Arc<dyn ForceField>], time: f64) {
        for &(slot, torque) in &self.forces.torques {
            self.acceleration[slot][1] = quad(self.response(slot, Vector::zeros(), torque)[1], 0.0);
        }
        for &Probed { slot, at_start, steady } in &self.forces.probed {
            let position = at_start.position + vector(self.shift[slot][0]).cast();
            let probe = Probe::new(position, vector(self.velocity[slot][0]), at_start.mass, time, at_start.user_data);
            let force: Vector = fields.iter().map(|field| field.force(&probe)).sum();
            let acceleration = steady + force.component_mul(&vector(self.mass[slot][0]));
            if acceleration.norm_squared().is_finite() {
                self.acceleration[slot][0] = quad(acceleration, 0.0);
            } else {
                self.forces.poisoned.push(slot);
            }
        }
    }
}

/// The linear and the angular rate, in 1/s.
#[inline]
fn damping(body: &RigidBody) -> [f32; 2] {
    [body.linear_damping(), body.angular_damping()]
}
