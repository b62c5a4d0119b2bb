//! Buoyancy and drag.
//!
//! A solid or an inflated surface is lifted by the water's pressure on it. Cloth, ropes and beams soak, so only their
//! fibres displace water. Each vertex takes as much of its own force as the solver can follow, and the body as a whole takes
//! the rest, at the velocity that it will have at the end of the step.

use physics_constraints::particles::{Group, Side};
use physics_core::internal::{Id, Portable};
use physics_core::nalgebra::SMatrix;
use physics_core::{BodySet, Pose, SoftBodyId, Vector};

use super::SoftBodySet;
use crate::SoftKind;
use crate::state::State;

/// The least density of fibres, in kg/m³.
const FIBRE: f32 = 1100.0;
/// The most drag that a vertex takes on itself, in 1/s, times the step. The solver's small steps have to resolve it.
const OWN_DRAG: f32 = 2.0;

type Wrench = SMatrix<f32, 6, 1>;
type Spatial = SMatrix<f32, 6, 6>;

/// A box of water, whose top is the surface. Its other fields are those of the world's water.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "they are as in the world's water")]
pub struct Pool {
    pub pose: Pose,
    pub size: Vector,
    pub density: f32,
    pub flow: Vector,
    pub drag: f32,
    pub damping: f32,
}

/// What the water does to one vertex.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wetting {
    /// In m, and no more than the pool's.
    depth: f32,
    is_over_pool: bool,
    /// In N, and by how much that falls for each m/s.
    force: Vector,
    resistance: f32,
}

#[doc(hidden)]
impl SoftBodySet {
    /// Adds the water's forces to a step of `step` s, once the contacts are found.
    pub fn immerse(&mut self, id: SoftBodyId, pool: &Pool, gravity: Vector, step: f32, bodies: &mut BodySet) {
        let (state, group, wet) = (&self.states[id.index()], &mut self.groups[id.index() as usize], &mut self.wetting);
        if !group.active {
            return;
        }
        wet.clear();
        wet.extend((0..group.positions.len()).map(|vertex| {
            let (place, half) = (pool.pose.to_local(group.point(vertex)), pool.size / 2.0);
            let is_over_pool = place.x.abs() <= half.x && place.z.abs() <= half.z;
            Wetting { depth: (half.y - place.y).min(pool.size.y), is_over_pool, ..Wetting::default() }
        }));
        match (&group.gas, state.recipe.kind) {
            (Some(gas), _) => press(&gas.triangles, group, pool, gravity, step, wet),
            (None, SoftKind::Solid) => press(&state.boundary, group, pool, gravity, step, wet),
            _ => state.soak(group, pool, gravity, wet),
        }
        state.drag(group, pool, wet);
        state.take_wetting(group, wet, step);
        let is_held = pool.flow == Vector::zeros() && wet.iter().any(|wet| wet.resistance > 0.0);
        bodies[group.proxy].bear(Vector::zeros(), Vector::zeros(), is_held);
    }
}

/// Each triangle of a closed surface bears the column of water between it and the body's top.
fn press(triangles: &[[u32; 3]], group: &Group, pool: &Pool, gravity: Vector, step: f32, wet: &mut [Wetting]) {
    let (up, top) =
        (pool.pose.rotation * Vector::y(), wet.iter().fold(f32::MAX, |least, it| least.min(it.depth)).max(0.0));
    let (mut volume, mut count) = (0.0, 0.0);
    for corners in triangles.iter().map(|triangle| triangle.map(|corner| corner as usize)) {
        let ([a, b, c], depths) = (corners.map(|it| group.positions[it]), corners.map(|it| wet[it].depth - top));
        let inside = corners.iter().filter(|&&it| wet[it].is_over_pool).count() as f32 / 3.0;
        let (section, [mean, share]) = ((c - a).cross(&(b - a)).dot(&up) / 2.0 * inside, wet_part(depths));
        let sum: f32 = depths.iter().map(|depth| depth.max(0.0)).sum();
        for (corner, depth) in corners.into_iter().zip(depths).filter(|_| sum > 0.0) {
            wet[corner].force -= gravity * (pool.density * section * mean * (sum + depth.max(0.0)) / (4.0 * sum));
            // The lift changes as it sinks, which within a step acts as a damper.
            let sinking = if top > 0.0 { 0.0 } else { (section * share).max(0.0) * gravity.norm() * step / 3.0 };
            wet[corner].resistance += pool.density * sinking;
        }
        volume += section * mean;
    }
    let is_wet = |wet: &Wetting| wet.is_over_pool && wet.depth > 0.0 && wet.depth < pool.size.y;
    wet.iter().for_each(|wet| count += f32::from(is_wet(wet)));
    for (wet, velocity) in wet.iter_mut().zip(&group.velocities) {
        wet.resistance += if is_wet(wet) { pool.density * pool.damping * volume.max(0.0) / count } else { 0.0 };
        wet.force += (pool.flow - velocity) * wet.resistance;
    }
}

/// Over a triangle whose corners have these depths: the mean of the depth where that is positive, and that part's share.
fn wet_part(mut depths: [f32; 3]) -> [f32; 2] {
    depths.sort_unstable_by(f32::order);
    let ([low, middle, high], mean) = (depths, depths.iter().sum::<f32>() / 3.0);
    // The share that is cut off at a corner which is alone on its side.
    let tip = |own: f32, a: f32, b: f32| own * own / ((own - a) * (own - b));
    match (low >= 0.0, middle > 0.0, high > 0.0) {
        (_, _, false) => [0.0; 2],
        (true, ..) => [mean, 1.0],
        (_, true, _) => [mean - tip(low, middle, high) * low / 3.0, 1.0 - tip(low, middle, high)],
        _ => [tip(high, low, middle) * high / 3.0, tip(high, low, middle)],
    }
}

impl State {
    /// How much of a vertex's thickness is in the water.
    fn wet_share(&self, wet: &Wetting, pool: &Pool) -> f32 {
        let is_in = wet.is_over_pool && wet.depth < pool.size.y;
        if is_in { (0.5 + wet.depth / (2.0 * self.radius())).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// A face's area or length times its thickness, in m², and the direction of its normal or its line.
    fn extent_of(&self, corners: &[u32], group: &Group) -> (f32, Vector) {
        let span =
            |to: usize| corners.get(to).map(|&to| group.positions[to as usize] - group.positions[corners[0] as usize]);
        let (direction, scale) = match (span(1), span(2)) {
            (Some(first), Some(second)) => (first.cross(&second), 0.5),
            (line, _) => (line.unwrap_or_default(), 2.0 * self.radius()),
        };
        (direction.norm() * scale, direction.try_normalize(0.0).unwrap_or_default())
    }

    fn soak(&self, group: &Group, pool: &Pool, gravity: Vector, wet: &mut [Wetting]) {
        // The resistance holds each vertex's volume at first.
        for corners in self.surface.faces.iter().map(|face| face.distinct()) {
            let thickness = self.radius() * if corners.len() == 3 { 2.0 } else { std::f32::consts::FRAC_PI_2 };
            let volume = self.extent_of(corners, group).0 * thickness / corners.len() as f32;
            corners.iter().for_each(|&corner| wet[corner as usize].resistance += volume);
        }
        for ((wet, mass), velocity) in wet.iter_mut().zip(&self.masses).zip(&group.velocities) {
            let displaced = pool.density * wet.resistance.min(mass / FIBRE) * self.wet_share(wet, pool);
            wet.resistance = displaced * pool.damping;
            wet.force = (pool.flow - velocity) * wet.resistance - gravity * displaced;
        }
    }

    fn drag(&self, group: &Group, pool: &Pool, wet: &mut [Wetting]) {
        // Only the outside of a closed surface meets the water.
        let exposed = if self.recipe.kind == SoftKind::Solid || group.gas.is_some() { 0.5 } else { 1.0 };
        for corners in self.surface.faces.iter().map(|face| face.distinct()) {
            let (area, direction) = self.extent_of(corners, group);
            for vertex in corners.iter().map(|&corner| corner as usize) {
                let (flow, wet) = (pool.flow - group.velocities[vertex], &mut wet[vertex]);
                let along = direction * direction.dot(&flow);
                let across = if corners.len() == 3 { along } else { flow - along };
                let area = area / corners.len() as f32 * exposed * self.wet_share(wet, pool);
                let resistance = 0.5 * pool.density * pool.drag * area * across.norm();
                (wet.force, wet.resistance) = (wet.force + across * resistance, wet.resistance + resistance);
            }
        }
    }

    fn take_wetting(&self, group: &mut Group, wet: &[Wetting], step: f32) {
        let free = || (0..wet.len()).filter(|&vertex| group.inverse_masses[vertex] > 0.0);
        let masses = free().map(|vertex| (group.inverse_masses[vertex].recip(), group.positions[vertex]));
        let (mass, moment) = masses.fold((0.0, Vector::zeros()), |sum, (mass, at)| (sum.0 + mass, sum.1 + at * mass));
        let centre = moment / mass.max(f32::MIN_POSITIVE);
        // All that acts on the free vertices, and the part of that which they share.
        let (mut whole, mut shared) = (Wrench::zeros(), Wrench::zeros());
        let [mut inertia, mut resistance, mut all_resistance] = [Spatial::zeros(); 3];
        group.drags.resize(wet.len(), 0.0);
        for link in group.links.iter().filter(|link| matches!(link.side, Side::Body(_))) {
            let corners = link.particles.iter().zip(link.weights).filter(|&(_, weight)| weight > 0.0);
            whole += corners
                .map(|(&it, weight)| lever(group.positions[it as usize] - centre) * link.force * weight)
                .sum::<Wrench>();
        }
        for (vertex, wet) in wet.iter().enumerate() {
            let (inverse_mass, lever) = (group.inverse_masses[vertex], lever(group.positions[vertex] - centre));
            if inverse_mass > 0.0 {
                let (own, spread) =
                    ((OWN_DRAG / (wet.resistance * inverse_mass * step)).min(1.0), lever * lever.transpose());
                whole += lever * (group.accelerations[vertex] / inverse_mass + wet.force);
                shared += lever * (wet.force * (1.0 - own));
                inertia += spread / inverse_mass;
                resistance += spread * (wet.resistance * (1.0 - own) * step);
                all_resistance += spread * (wet.resistance * step);
                group.drags[vertex] += wet.resistance * own * inverse_mass;
                group.accelerations[vertex] += wet.force * (own * inverse_mass);
            }
        }
        // The thickness keeps a straight rope's inertia from being singular.
        (3..6).for_each(|axis| {
            inertia[(axis, axis)] += mass * self.radius().powi(2) + 1e-5 * inertia.fixed_view::<3, 3>(3, 3).trace()
        });
        let solvers =
            inertia.cholesky().zip((inertia + all_resistance).cholesky()).filter(|_| resistance[(0, 0)] > 0.0);
        let Some((plain, damped)) = solvers else { return };
        let common = plain.solve(&(shared - resistance * damped.solve(&whole)));
        for vertex in (0..wet.len()).filter(|&vertex| group.inverse_masses[vertex] > 0.0) {
            group.accelerations[vertex] += lever(group.positions[vertex] - centre).tr_mul(&common);
        }
    }
}

/// Takes a force at the end of `arm` to a force and a torque.
fn lever(arm: Vector) -> SMatrix<f32, 6, 3> {
    let mut lever = SMatrix::<f32, 6, 3>::identity();
    lever.fixed_rows_mut::<3>(3).copy_from(&arm.cross_matrix());
    lever
}
