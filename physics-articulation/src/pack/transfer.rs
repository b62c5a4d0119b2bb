//! Moving worlds into the lanes and out of them.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::algebra::{lane_of, set_lane};
use super::collide::Touch;
use crate::state::{self, State};

fn put<S: Token>(registers: &mut [Wide<S>], lane: usize, values: &[f32]) {
    registers.iter_mut().zip(values).for_each(|(register, &value)| register.as_mut_slice()[lane] = value);
}

fn put_doubles<S: Token>(registers: &mut [Wide<S>], lane: usize, values: &[f64]) {
    registers.iter_mut().zip(values).for_each(|(register, &value)| register.as_mut_slice()[lane] = value as f32);
}

/// Adding zero takes the sign off a zero, which may be a masked row's doing.
fn take<S: Token>(registers: &[Wide<S>], lane: usize, values: &mut [f32]) {
    registers.iter().zip(values).for_each(|(register, value)| *value = register.as_slice()[lane] + 0.0);
}

impl<S: Token> Pack<'_, S> {
    /// Spare lanes keep what they had, and are masked wherever they could cause work.
    pub(super) fn begin_loading(&mut self, count: usize, step: f32) {
        (self.step, self.live, self.failed) = (step, (1 << count) - 1, 0);
        self.touches.clear();
    }

    pub(super) fn load_lane(&mut self, lane: usize, world: &mut State) {
        self.solids.proximities[lane] = std::mem::take(&mut world.proximities);
        self.pace.as_mut_slice()[lane] = world.pace;
        self.last_step.as_mut_slice()[lane] = world.last_step;
        self.total_mass.as_mut_slice()[lane] = world.bodies.iter().map(|body| body[0]).sum();
        put::<S>(&mut self.positions, lane, &world.motion.positions);
        put::<S>(&mut self.remainders, lane, &world.motion.remainders);
        put::<S>(&mut self.velocities, lane, &world.motion.velocities);
        put::<S>(&mut self.momenta, lane, &world.momenta);
        put::<S>(&mut self.body_masses, lane, world.bodies.as_flattened());
        put::<S>(&mut self.row_forces, lane, &world.row_forces);
        put_doubles::<S>(&mut self.controls, lane, &world.controls);
        put_doubles::<S>(&mut self.activations, lane, &world.activations);
        put_doubles::<S>(&mut self.own_forces, lane, &world.forces);
        put_doubles::<S>(&mut self.link_masses, lane, &world.masses);
        put_doubles::<S>(&mut self.frictions, lane, &world.frictions);
        for own in &world.touches {
            let place = self.touches.binary_search_by_key(&own.key, |touch| touch.key).unwrap_or_else(|place| {
                self.touches.insert(place, Touch::empty(self.lanes, own.key));
                place
            });
            let touch = &mut self.touches[place];
            set_lane(&mut touch.point, lane, own.point);
            set_lane(&mut touch.normal, lane, own.normal);
            set_lane(&mut touch.force, lane, own.force);
            set_lane(&mut touch.torque, lane, own.torque);
        }
    }

    pub(super) fn store_lane(&mut self, lane: usize, world: &mut State) {
        world.pace = self.pace.as_slice()[lane] + 0.0;
        world.last_step = self.last_step.as_slice()[lane];
        take::<S>(&self.positions, lane, &mut world.motion.positions);
        take::<S>(&self.remainders, lane, &mut world.motion.remainders);
        take::<S>(&self.velocities, lane, &mut world.motion.velocities);
        take::<S>(&self.momenta, lane, &mut world.momenta);
        take::<S>(&self.row_forces, lane, &mut world.row_forces);
        for (register, value) in self.activations.iter().zip(&mut world.activations) {
            *value = register.as_slice()[lane].into();
        }
        world.proximities = std::mem::take(&mut self.solids.proximities[lane]);
        world.touches.clear();
        for touch in self.touches.iter().filter(|touch| lane_of(&touch.force, lane) != [0.0; 3]) {
            let [point, normal, force, torque] = [&touch.point, &touch.normal, &touch.force, &touch.torque]
                .map(|vector| lane_of(vector, lane).map(|part| part + 0.0));
            world.touches.push(state::Touch { key: touch.key, point, normal, force, torque });
        }
        if self.failed >> lane & 1 == 1 {
            world.fail(self.plan);
        }
    }
}
