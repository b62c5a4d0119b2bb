//! The characters, vehicles, robots and water of a world, and their three places in a step.

use std::sync::Arc;

use physics_collision::internal::BoxTree;
use physics_core::internal::Arena;
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, CharacterId, VehicleId, WaterId};
use physics_joints::internal::Support;

use crate::character::{CharacterState, Stride};
use crate::rewind::Rewind;
use crate::surfaces::Surfaces;
use crate::vehicle::{VehicleState, WheelPlan};
use crate::{Hit, Vector, Water, World};

#[derive(CloneInPlace, Debug, Default, Keep)]
pub(crate) struct Parts {
    pub characters: Arena<CharacterId, CharacterState>,
    pub vehicles: Arena<VehicleId, VehicleState>,
    pub waters: Arena<WaterId, Water>,
    #[cfg(feature = "scene")]
    #[keep(default)]
    pub robots: Arena<physics_core::RobotId, crate::robot::RobotState>,
    /// The boxes of the waters, by index. `None` from an edit of them until the next step.
    #[keep(derived)]
    pub water_tree: Option<Arc<BoxTree>>,
    /// A cache, which decides nothing.
    #[keep(scratch)]
    pub surfaces: Surfaces,
    #[keep(scratch)]
    pub rewind: Rewind,
    /// What each character and each wheel is to do in the running step.
    #[keep(scratch)]
    pub strides: Vec<Stride>,
    #[keep(scratch)]
    pub wheel_plans: Vec<WheelPlan>,
}

impl Parts {
    /// Removes the character, the robot and the vehicles that were built on a body.
    pub fn forget_body(&mut self, body: BodyId) {
        self.characters.retain(|character| character.body != body);
        self.vehicles.retain(|vehicle| vehicle.chassis != body);
        #[cfg(feature = "scene")]
        self.robots.retain(|robot| !robot.bodies.contains(&body));
    }
}

impl World {
    /// Runs before contacts are found, because it moves and wakes bodies.
    pub(crate) fn move_parts(&mut self, step: f32) {
        self.mark_parts();
        self.plan_characters(step);
        self.wake_vehicles(step);
        #[cfg(feature = "scene")]
        self.prepare_robots();
    }

    /// Runs once it is known who is awake, and gives the solver their supports.
    pub(crate) fn load_parts(&mut self, step: f32) {
        self.support_characters(step);
        self.float_bodies(step);
        self.support_vehicles(step);
        #[cfg(feature = "scene")]
        self.load_robots(step);
    }

    /// Takes in what the solver has made of the supports.
    pub(crate) fn finish_parts(&mut self, step: f32) {
        self.finish_vehicles(step);
        self.finish_characters(step);
        #[cfg(feature = "scene")]
        self.finish_robots(step);
        self.joints.clear_supports();
    }

    pub(crate) fn add_support(&mut self, support: &Support, step: f32) -> u32 {
        self.joints.add_support(support, (self.dynamics.time(), step), &self.bodies)
    }

    /// The index of the body that a query has hit, if the running step moves it.
    pub(crate) fn moving_body(&self, hit: &Hit) -> Option<u32> {
        self.bodies.index_of(hit.body?).ok().filter(|&index| self.bodies[index].is_moving())
    }

    /// The velocity of the surface that a query has hit, a conveyor belt's run included, in m/s.
    pub(crate) fn surface_velocity(&self, hit: &Hit) -> Vector {
        let carried = hit.body.and_then(|id| self.bodies.get(id).ok()).filter(|body| body.is_moving());
        carried.map_or_else(Vector::zeros, |body| body.velocity_at(hit.point)) + self.belt_velocity(hit)
    }

    pub(crate) fn belt_velocity(&self, hit: &Hit) -> Vector {
        let Ok(collider) = self.colliders().get(hit.collider) else { return Vector::zeros() };
        let run = collider.pose().rotation * collider.part_material(hit.part).surface_velocity;
        run - hit.normal * run.dot(&hit.normal)
    }
}
