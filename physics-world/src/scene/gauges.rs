//! Measures of a simulation that follow from its poses and velocities alone, whatever solver gave them.

use std::collections::BTreeSet;

use physics_collision::internal::{PairCache, Scratch, collide};
use physics_core::Point;
use physics_core::internal::Id;

use super::{Simulation, export};
use crate::{
    Attractor, BodyKind, BodyRef, ColliderRef, ForceField, Pose, QueryFilter, Rotation, Shape, Vector, VehicleRef,
};

impl Simulation {
    /// Of everything that forces can move, in J.
    pub fn kinetic_energy(&self) -> f64 {
        let soft = self.world.soft_bodies().filter(|soft| soft.is_enabled()).map(|soft| soft.kinetic_energy());
        self.dynamic_bodies()
            .map(|body| body.kinetic_energy())
            .chain(soft)
            .fold(0.0, |sum, energy| sum + f64::from(energy))
    }

    /// In J: from gravity, with zero at the origin, and from the attractors. What springs store is left out.
    pub fn potential_energy(&self) -> f64 {
        let attractors: Vec<_> = self.world.fields().filter_map(|(_, field)| as_attractor(field)).collect();
        let per_kilogram = |point: Point, gravity_scale: f32| {
            let pulls = attractors
                .iter()
                .map(|attractor| f64::from(attractor.strength()) / (point - attractor.position()).norm());
            -(self.world.gravity() * gravity_scale).cast().dot(&point.coords)
                - pulls.filter(|pull| pull.is_finite()).sum::<f64>()
        };
        let energies = self
            .dynamic_bodies()
            .map(|body| f64::from(body.mass()) * per_kilogram(body.centre_of_mass(), body.gravity_scale()));
        let soft = self.world.soft_bodies().filter(|soft| soft.is_enabled()).flat_map(|soft| {
            let vertices = soft.positions().zip(soft.masses());
            vertices.map(move |(point, &mass)| f64::from(mass) * per_kilogram(point, soft.gravity_scale()))
        });
        energies.chain(soft).fold(0.0, |sum, energy| sum + energy)
    }

    /// Collides the shapes of dynamic bodies, characters and wheels afresh, and reports the place and the depth in m
    /// of each point whose gap is under `margin`.
    #[doc(hidden)]
    pub fn find_overlaps(&self, margin: f32, mut found: impl FnMut(Point, f32)) {
        let (world, set) = (&self.world, self.world.colliders());
        let (mut scratch, mut manifolds, mut near) = (Scratch::default(), Vec::new(), Vec::new());
        let characters = BTreeSet::from_iter(world.characters().map(|character| character.body()));
        let yields = |body: &BodyRef<'_>| body.kind() == BodyKind::Dynamic || characters.contains(&body.id());
        let is_solid = |own: &ColliderRef<'_>| own.is_enabled() && !own.is_sensor();
        let solids = world.bodies().filter(|body| body.is_enabled() && yields(body)).flat_map(|body| body.colliders());
        for (own, index) in solids.filter(is_solid).map(|own| (own, own.id().index())) {
            let ((low, high), slack) = (own.bounds(), Point::from([f64::from(margin); 3]).coords);
            near.clear();
            set.in_box(low - slack, high + slack, |other| near.push(other));
            near.sort_unstable();
            for (other, theirs) in near.iter().map(|&other| (other, set.view(other))) {
                let Some(owner) = theirs.body().and_then(|id| world.body(id).ok()) else { continue };
                // A pair in which both yield is met twice, and counts once.
                let is_counted = other < index && yields(&owner) || theirs.body() == own.body();
                let layers_meet = own.layers() & theirs.mask() != 0 && theirs.layers() & own.mask() != 0;
                let is_met = layers_meet && owner.is_enabled() && is_solid(&theirs);
                if is_counted || !is_met || world.contacts.ignores([index, other]) {
                    continue;
                }
                let between = theirs.pose().relative(&own.pose());
                manifolds.clear();
                collide(
                    theirs.shape(),
                    own.shape(),
                    &between,
                    margin,
                    &mut PairCache::default(),
                    &mut scratch,
                    &mut manifolds,
                );
                for point in manifolds.iter().flat_map(|manifold| manifold.points()) {
                    found(theirs.pose().to_world(point.position), -point.gap);
                }
            }
        }
        world.vehicles().for_each(|vehicle| self.find_wheel_overlaps(vehicle, &mut found));
    }

    /// A wheel has no mass and rises freely, so it is only as deep as it would be at its rigid stop.
    fn find_wheel_overlaps(&self, vehicle: VehicleRef<'_>, found: &mut impl FnMut(Point, f32)) {
        /// A wheel is a disc, of this thickness over its radius.
        const THICKNESS: f32 = 0.02;
        let (world, described) = (&self.world, export::parts::vehicle(vehicle));
        let Some(chassis) = world.body(vehicle.chassis()).ok().filter(|body| body.is_enabled()) else { return };
        let own = chassis.colliders().next().map(|collider| collider.id().index());
        let meets = |other: ColliderRef<'_>| own.is_none_or(|own| !world.contacts.ignores([own, other.id().index()]));
        let filter = QueryFilter::new().mask(described.mask.0).exclude_body(chassis.id()).predicate(&meets);
        let (up, forward) = (described.up.unwrap_or(Vector::y()), described.forward.unwrap_or(-Vector::z()));
        // A cylinder's axis is y, and this turns it onto the axle.
        let laid = Rotation::face_towards(&forward, &up.cross(&forward));
        for (wheel, own) in vehicle.wheels().zip(&described.wheels) {
            let stop = chassis.pose().to_world(own.position + up * own.travel.unwrap_or(own.radius));
            let (pose, disc) =
                (Pose::new(stop, wheel.pose().rotation * laid), Shape::cylinder(own.radius, THICKNESS * own.radius));
            let hits = disc.and_then(|disc| world.colliders().overlap_all(&disc, pose, &filter));
            hits.into_iter().flatten().for_each(|hit| found(hit.point, -hit.distance));
        }
    }

    fn dynamic_bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.world.bodies().filter(|body| body.kind() == BodyKind::Dynamic && body.is_enabled())
    }
}

pub(super) fn as_attractor(field: &dyn ForceField) -> Option<&Attractor> {
    (field as &dyn std::any::Any).downcast_ref()
}
