//! How much of a body is under water.
//!
//! Each wet triangle bounds a column of water up to the surface, which counts for or against the volume as the
//! triangle faces down or up (the divergence theorem). The cuts made by the surface and by the box's sides bound no
//! column, so they need no caps. All is in the water's axes, from the body's centre of mass.

use std::f64::consts::PI;

use physics_core::nalgebra::{Isometry3, Matrix3, Matrix6, Vector3, Vector6};
use smallvec::SmallVec;

use crate::surfaces::Surface;

pub(super) type V = Vector3<f64>;
type Polygon = SmallVec<[V; 10]>;

/// Sums over the wet parts of one body.
pub(super) struct Immersion {
    /// The corners of the water's box.
    low: V,
    high: V,
    /// The body's velocity through the water, and its spin.
    motion: Vector6<f64>,
    /// In m³.
    pub volume: f64,
    /// The volume times its centre.
    pub moment: V,
    /// The integral of (1, x, z)(1, x, z)ᵀ over the section that the surface cuts.
    pub section: Matrix3<f64>,
    /// Times ½ ρ C and the motion, this is the drag and its torque.
    pub drag: Matrix6<f64>,
}

impl Immersion {
    pub fn new(low: V, high: V, motion: Vector6<f64>) -> Self {
        Self { low, high, motion, volume: 0.0, moment: V::zeros(), section: Matrix3::zeros(), drag: Matrix6::zeros() }
    }

    /// Adds a ball by formula, and says whether it could: not if the box's sides or floor cut it.
    pub fn add_ball(&mut self, centre: V, radius: f64) -> bool {
        let (below, above) = (centre - self.low, self.high - centre);
        if below.min() < radius || above.x.min(above.z) < radius {
            return false;
        }
        let depth = (above.y + radius).clamp(0.0, 2.0 * radius);
        let volume = PI * depth * depth * (radius - depth / 3.0);
        let sunk = 0.75 * (2.0 * radius - depth) * (2.0 * radius - depth) / (3.0 * radius - depth);
        self.volume += volume;
        self.moment += (centre - V::y() * sunk) * volume;
        let place = V::new(1.0, centre.x, centre.z);
        self.section += place * place.transpose() * (PI * depth * (2.0 * radius - depth));
        // The pressure on a ball's front sums to half of that on a disc.
        let speed = (self.motion.fixed_rows::<3>(0) + self.motion.fixed_rows::<3>(3).cross(&centre)).norm();
        for axis in [V::x(), V::y(), V::z()] {
            let lever = lever(centre, axis);
            self.drag += lever * lever.transpose() * (speed * volume * 0.375 / radius);
        }
        true
    }

    pub fn add_surface(&mut self, surface: &Surface, pose: &Isometry3<f64>) {
        let (axes, weight) = (pose.rotation.to_rotation_matrix(), f64::from(surface.fullness));
        for corners in surface.corners() {
            let mut wet: Polygon =
                corners.iter().map(|corner| axes * corner.cast() + pose.translation.vector).collect();
            for axis in 0..3 {
                clip(&mut wet, |point| point[axis] - self.high[axis]);
            }
            for axis in [0, 2] {
                clip(&mut wet, |point| self.low[axis] - point[axis]);
            }
            let floor = self.low.y;
            if wet.iter().any(|point| point.y < floor) {
                // What lies under the floor bears the column of the whole depth, and no more.
                let mut under = wet.clone();
                clip(&mut under, |point| point.y - floor);
                under.iter_mut().for_each(|point| point.y = floor);
                fan(&under).for_each(|triangle| self.add_column(triangle, weight, false));
                clip(&mut wet, |point| floor - point.y);
            }
            fan(&wet).for_each(|triangle| self.add_column(triangle, weight, true));
        }
    }

    fn add_column(&mut self, [a, b, c]: [V; 3], weight: f64, drags: bool) {
        let area = (b - a).cross(&(c - a)) * (weight / 2.0);
        // The midpoints of the edges integrate any quadratic exactly.
        let share = -area.y / 3.0;
        for point in [a + b, b + c, c + a].map(|sum| sum / 2.0) {
            let (volume, place) = (share * (self.high.y - point.y), V::new(1.0, point.x, point.z));
            self.volume += volume;
            self.moment += V::new(point.x, (point.y + self.high.y) / 2.0, point.z) * volume;
            self.section += place * place.transpose() * share;
        }
        if let Some(normal) = area.try_normalize(1e-30).filter(|_| drags) {
            let lever = lever((a + b + c) / 3.0, normal);
            let closing = lever.dot(&self.motion);
            if closing > 0.0 {
                self.drag += lever * (closing * area.norm()) * lever.transpose();
            }
        }
    }
}

/// The force and the torque of a unit push along `direction` at `point`.
pub(super) fn lever(point: V, direction: V) -> Vector6<f64> {
    stack(direction, point.cross(&direction))
}

pub(super) fn stack(top: V, bottom: V) -> Vector6<f64> {
    Vector6::new(top.x, top.y, top.z, bottom.x, bottom.y, bottom.z)
}

fn fan(polygon: &[V]) -> impl Iterator<Item = [V; 3]> {
    polygon.windows(2).skip(1).map(|edge| [polygon[0], edge[0], edge[1]])
}

/// Keeps the part of a convex polygon where `excess` is not above zero.
#[inline]
fn clip(polygon: &mut Polygon, excess: impl Fn(&V) -> f64) {
    if polygon.iter().all(|point| excess(point) <= 0.0) {
        return;
    }
    let whole = std::mem::take(polygon);
    for (from, to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
        let (here, there) = (excess(from), excess(to));
        if here <= 0.0 {
            polygon.push(*from);
        }
        if (here <= 0.0) != (there <= 0.0) {
            polygon.push(from.lerp(to, here / (here - there)));
        }
    }
}
