//! Buoyancy and drag.
//!
//! The water's force on a body is `B − R v`, with the buoyancy `B`, the body's motion through the water `v`, and a
//! resistance `R` that holds the drag, the damping, and the change of `B` within the step. The part of `R` that is weak
//! beside the body's own mass is applied as a force. The rest becomes dampers, which the solver takes with whatever the
//! body carries.

use std::sync::Arc;

use physics_collision::internal::BoxTree;
use physics_core::internal::{Coefficients, Id};
use physics_core::nalgebra::{Matrix3, Matrix6, Matrix6x3, UnitQuaternion, Vector6};
use physics_joints::internal::{Support, SupportRow};
use physics_softbody::internal::Pool;
use smallvec::SmallVec;

use super::Water;
use super::immersion::{Immersion, V, lever, stack};
use crate::surfaces::Surfaces;
use crate::{Geometry, Pose, RigidBody, Vector, World};

/// Up to this share of a body's velocity may be taken in a step by forces found from the velocity at its start.
const EXPLICIT: f64 = 0.5;
/// A damper starts with no more force than would stop its body in this share of a step.
const STOPPING: f64 = 0.25;

type Dampers = SmallVec<[SupportRow; 6]>;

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
                let (body, mut water) = (&self.bodies[index], self.parts.waters[water]);
                if !water.reaches(body.centre_of_mass(), body.reach()) {
                    continue;
                }
                let (is_still, swimmer) = (water.flow == Vector::zeros(), self.swimmer(index));
                let gravity = swimmer.map_or(self.dynamics.settings().gravity, |swimmer| swimmer.gravity);
                if let Some(swimmer) = swimmer {
                    (water.flow, water.density) = (water.flow + swimmer.stroke, water.density * swimmer.fullness);
                }
                let Some(immersion) = self.immerse(index, &water, &mut surfaces) else { continue };
                let (point, (mut load, rows)) = (body.centre_of_mass(), water.load(body, &immersion, gravity, step));
                if let Some(swimmer) = swimmer {
                    load[0] -= self.buoy(swimmer, immersion.volume as f32 * water.density);
                }
                self.parts.rewind.bear(&mut self.bodies, index, load, is_still);
                if !rows.is_empty() {
                    self.add_support(&Support { ground: None, load: index, point, bend: Vector::zeros(), rows }, step);
                }
            }
        }
        self.parts.surfaces = surfaces;
        self.float_soft_bodies(&tree, step);
    }

    fn float_soft_bodies(&mut self, tree: &BoxTree, step: f32) {
        let mut wet = SmallVec::<[_; 16]>::new();
        for soft in self.soft.iter(&self.bodies).filter(|soft| soft.is_enabled() && !soft.is_asleep()) {
            let (first, (low, high)) = (wet.len(), soft.bounds());
            tree.overlapping([low, high], |water| {
                wet.extend((self.parts.waters[water].mask & soft.layers() != 0).then_some((soft.id(), water)));
            });
            wet[first..].sort_unstable_by_key(|&(_, water)| water);
        }
        for (id, water) in wet {
            let Water { pose, size, density, flow, drag, damping, .. } = self.parts.waters[water];
            let pool = Pool { pose, size, density, flow, drag, damping };
            self.soft.immerse(id, &pool, self.dynamics.settings().gravity, step, &mut self.bodies);
        }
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

    /// A force and a torque in the water's axes, in the world's.
    fn outward(&self, load: &Vector6<f64>) -> [Vector; 2] {
        [0, 3].map(|row| self.pose.rotation * load.fixed_rows::<3>(row).into_owned().cast::<f32>())
    }

    /// The force and the torque on a body for one step, and the dampers that act beside them.
    fn load(&self, body: &RigidBody, wet: &Immersion, gravity: Vector, step: f32) -> ([Vector; 2], Dampers) {
        let (inward, step) = (self.inward(), f64::from(step));
        let (centre, down) = (wet.moment / wet.volume, inward * gravity.cast());
        let buoyancy = lever(centre, -down * (wet.volume * f64::from(self.density)));
        let mut resistance = self.resistance(body, wet, down.norm() * step);
        let mut inverse_mass = Matrix6::zeros();
        for axis in 0..3 {
            let unit = self.pose.rotation * Vector::ith(axis, 1.0);
            for (part, change) in body.response(unit, unit).into_iter().enumerate() {
                inverse_mass.fixed_view_mut::<3, 1>(3 * part, 3 * part + axis).copy_from(&(inward * change.cast()));
            }
        }

        // Each damper is a column of the Cholesky factor of `R`, with the stiffest axis that is left as its pivot.
        let (mut dampers, motion) = (Dampers::new(), self.motion_of(body));
        let pushed = inverse_mass * buoyancy + stack(inward * body.acceleration(gravity).cast(), V::zeros());
        while dampers.len() < 6 && step * resistance.dot(&inverse_mass) > EXPLICIT {
            let pivot = resistance.diagonal().component_mul(&inverse_mass.diagonal()).imax();
            let damping = resistance[(pivot, pivot)];
            let column = resistance.column(pivot) / damping;
            let [direction, torque] = self.outward(&column);
            if !(damping > 0.0 && (damping as f32 + direction.norm() + torque.norm()).is_finite()) {
                break;
            }
            resistance -= column * column.transpose() * damping;
            let coefficients = Coefficients { stiffness: 0.0, damping: damping as f32, compliance: 1.0 };
            let speed = direction.dot(&self.flow);
            // It starts from its force at the present speed, unless that is far more than the body could keep up.
            let rate = column.dot(&motion);
            let most =
                (column.dot(&pushed).abs() + rate.abs() / (STOPPING * step)) / column.dot(&(inverse_mass * column));
            let warm_start = [(-damping * rate).max(-most).min(most) as f32, 0.0];
            dampers.push(SupportRow { torque, speed, coefficients, warm_start, ..SupportRow::along(direction) });
        }
        (self.outward(&(buoyancy - resistance * motion)), dampers)
    }

    /// `R`, in the water's axes. `fall` is the speed that gravity gives in a step, in m/s.
    fn resistance(&self, body: &RigidBody, wet: &Immersion, fall: f64) -> Matrix6<f64> {
        let (density, properties) = (f64::from(self.density), body.mass_properties());
        // How a rise, a roll and a pitch lift the point (1, x, z) of the section.
        let lift = Matrix6x3::<f64>::from_columns(&[Vector6::y(), Vector6::b(), -Vector6::w()]);
        let sinking = lift * wet.section * lift.transpose() * (density * fall);
        let mut resistance: Matrix6<f64> = wet.drag * (density * f64::from(self.drag) / 2.0) + sinking;

        let damping = wet.volume * density * f64::from(self.damping);
        let slide = Matrix6x3::from_columns(&[V::x(), V::y(), V::z()].map(|axis| lever(wet.moment / wet.volume, axis)));
        resistance += slide * slide.transpose() * damping;
        let axes = (self.inward() * body.rotation().cast()).to_rotation_matrix().into_inner();
        let turning: Matrix3<f64> = axes * properties.inertia() * axes.transpose() * (damping / properties.mass());
        let mut corner = resistance.fixed_view_mut::<3, 3>(3, 3);
        corner += turning;
        resistance
    }
}
