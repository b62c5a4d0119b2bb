//! Buoyancy and drag.

use std::sync::Arc;

use physics_collision::internal::BoxTree;
use physics_core::internal::Id;
use physics_core::nalgebra::{Matrix3, Matrix6, Matrix6x3, UnitQuaternion, Vector6};
use smallvec::SmallVec;

use super::Water;
use super::immersion::{Immersion, V, lever, stack};
use crate::surfaces::Surfaces;
use crate::{Geometry, Pose, RigidBody, Vector, World};

/// Up to this share of a body's velocity may be taken in a step by forces found from the velocity at its start.
const EXPLICIT: f64 = 0.5;
/// A wet body stays awake above this share of the sleep speed, or it would fall asleep at the top of a slow bob.
const BOBBING: f32 = 0.05;

impl World {
    pub(crate) fn float_bodies(&mut self, step: f32) {
        if self.parts.waters.is_empty() {
            return;
        }
        self.bodies.refresh_lists();
        let mut surfaces = std::mem::take(&mut self.parts.surfaces);
        let boxes = self.parts.waters.iter().map(|(id, water)| (id.index(), water.bounds()));
        let tree = self.parts.water_tree.get_or_insert_with(|| Arc::new(BoxTree::new(boxes))).clone();
        for place in 0..self.bodies.awake().len() {
            let index = self.bodies.awake()[place];
            let (centre, reach) = (self.bodies[index].centre_of_mass(), V::repeat(self.bodies[index].reach().into()));
            let mut near = SmallVec::<[u32; 8]>::new();
            tree.overlapping([centre - reach, centre + reach], |water| near.push(water));
            near.sort_unstable();
            for water in near {
                let (body, water) = (&self.bodies[index], &self.parts.waters[water]);
                if water.reaches(body.centre_of_mass(), body.reach())
                    && let Some(immersion) = self.immerse(index, water, &mut surfaces)
                    && let Some(load) = water.load(body, &immersion, self.dynamics.settings().gravity, step)
                {
                    let speed = body.velocity().norm() + body.angular_velocity().norm() * body.reach();
                    if speed > BOBBING * self.dynamics.settings().sleep.speed {
                        self.bodies.disturb(index);
                    }
                    self.parts.rewind.bear(&mut self.bodies, index, load, water.flow == Vector::zeros());
                }
            }
        }
        self.parts.surfaces = surfaces;
    }

    fn immerse(&self, index: u32, water: &Water, surfaces: &mut Surfaces) -> Option<Immersion> {
        let body = &self.bodies[index];
        let frame = Pose::new(body.centre_of_mass(), water.pose.rotation);
        let (centre, half) = (water.inward() * (water.pose.position - frame.position), water.size.cast() / 2.0);
        let mut immersion = Immersion::new(centre - half, centre + half, water.motion_of(body));
        for &collider in self.contacts.collider_indices(index) {
            let collider = self.contacts.colliders().view(collider);
            if collider.is_sensor() || !collider.is_enabled() || collider.layers() & water.mask == 0 {
                continue;
            }
            let pose = frame.relative(&collider.pose()).cast::<f64>();
            match collider.shape().geometry() {
                Geometry::Sphere { radius } if immersion.add_ball(pose.translation.vector, radius.into()) => {}
                _ => immersion.add_surface(surfaces.of(collider), &pose),
            }
        }
        // A body that is wholly under the floor sums to rounding errors.
        (immersion.volume > 1e-12 * f64::from(body.reach() * body.reach() * body.reach())).then_some(immersion)
    }
}

impl Water {
    fn inward(&self) -> UnitQuaternion<f64> {
        self.pose.rotation.inverse().cast()
    }

    fn motion_of(&self, body: &RigidBody) -> Vector6<f64> {
        stack(self.inward() * (body.velocity() - self.flow).cast(), self.inward() * body.angular_velocity().cast())
    }

    /// The force and the torque on a body for one step.
    ///
    /// With the body's mass M, its motion v and all that resists it D, they are buoyancy − D (v + θ Δv). For most
    /// bodies θ is 0. For one as light as a beach ball it nears 1, which is stable at any step.
    fn load(&self, body: &RigidBody, wet: &Immersion, gravity: Vector, step: f32) -> Option<[Vector; 2]> {
        let (inward, step, density) = (self.inward(), f64::from(step), f64::from(self.density));
        let (centre, displaced, down) = (wet.moment / wet.volume, wet.volume * density, inward * gravity.cast());
        let buoyancy = lever(centre, -down * displaced);

        let properties = body.mass_properties();
        let axes = (inward * body.rotation().cast()).to_rotation_matrix().into_inner();
        let inertia = axes * properties.inertia() * axes.transpose();
        let mut mass = Matrix6::from_diagonal_element(properties.mass());
        mass.fixed_view_mut::<3, 3>(3, 3).copy_from(&inertia);

        // How a rise, a roll and a pitch lift the point (1, x, z) of the section.
        let lift = Matrix6x3::<f64>::from_columns(&[Vector6::y(), Vector6::b(), -Vector6::w()]);
        let stiffness = lift * wet.section * lift.transpose() * (density * down.norm());
        let mut resistance: Matrix6<f64> = wet.drag * (density * f64::from(self.drag) / 2.0) + stiffness * step;
        let damping = displaced * f64::from(self.damping);
        let slide = Matrix6x3::from_columns(&[V::x(), V::y(), V::z()].map(|axis| lever(centre, axis)));
        resistance += slide * slide.transpose() * damping;
        let turning: Matrix3<f64> = inertia * (damping / properties.mass());
        let mut corner = resistance.fixed_view_mut::<3, 3>(3, 3);
        corner += turning;

        let mut load = buoyancy - resistance * self.motion_of(body);
        let severity = step * (0..6).map(|axis| resistance[(axis, axis)] / mass[(axis, axis)]).sum::<f64>();
        if severity > EXPLICIT {
            let implicit = resistance * (step * (1.0 - EXPLICIT / severity));
            let others = stack(inward * body.acceleration(gravity).cast() * properties.mass(), V::zeros());
            load -= implicit * (mass + implicit).cholesky()?.solve(&(load + others));
        }
        let load = [0, 3].map(|row| self.pose.rotation * load.fixed_rows::<3>(row).into_owned().cast::<f32>());
        Some(load)
    }
}
