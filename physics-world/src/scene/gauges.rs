//! Measures of a simulation that follow from its poses and velocities alone, whatever solver gave them.

use physics_collision::internal::{PairCache, Scratch, collide};
use physics_core::Point;

use super::Simulation;
use crate::{Attractor, BodyKind, BodyRef, ForceField};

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

    /// Collides the shapes afresh, and reports the place and the depth in m of each point whose gap is under `margin`.
    #[doc(hidden)]
    pub fn find_overlaps(&self, margin: f32, mut found: impl FnMut(Point, f32)) {
        let (world, set) = (&self.world, self.world.colliders());
        let (mut scratch, mut manifolds, mut near) = (Scratch::default(), Vec::new(), Vec::new());
        let is_dynamic = |index| {
            set.view(index)
                .body()
                .and_then(|id| world.body(id).ok())
                .is_some_and(|body| body.kind() == BodyKind::Dynamic)
        };
        let solids =
            self.dynamic_bodies().flat_map(|body| body.colliders()).filter(|own| own.is_enabled() && !own.is_sensor());
        for (own, index) in solids.filter_map(|own| Some((own, set.index_of(own.id()).ok()?))) {
            let ((low, high), slack) = (own.bounds(), Point::from([f64::from(margin); 3]).coords);
            near.clear();
            set.in_box(low - slack, high + slack, |other| near.push(other));
            near.sort_unstable();
            // A pair of dynamic bodies is met twice, and counts once.
            for &other in near.iter().filter(|&&other| other > index || !is_dynamic(other)) {
                let theirs = set.view(other);
                if theirs.is_sensor() || !set.may_pair(index, other) || world.contacts.ignores([index, other]) {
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
    }

    fn dynamic_bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.world.bodies().filter(|body| body.kind() == BodyKind::Dynamic && body.is_enabled())
    }
}

pub(super) fn as_attractor(field: &dyn ForceField) -> Option<&Attractor> {
    (field as &dyn std::any::Any).downcast_ref()
}
