//! Rays against soft bodies.

use physics_collision::{QueryFilter, Ray};
use physics_core::internal::Portable;
use physics_core::internal::lanes::BLOCK;
use physics_core::nalgebra::Vector3;
use physics_core::{BodySet, Point, Result, SoftBodyId, Vector};

use super::{SoftBodyRef, SoftBodySet};
use crate::contact::Bounds;

type V = Vector3<f64>;

/// Where a ray meets a soft body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftHit {
    /// The soft body.
    pub soft: SoftBodyId,
    /// Its user data.
    pub user_data: u64,
    /// The corners of the triangle, or the ends of the segment with the last repeated.
    pub vertices: [u32; 3],
    /// The share of each at the point. They sum to one.
    pub weights: [f32; 3],
    /// In m.
    pub point: Point,
    /// The unit vector out of the surface, on the side that the ray came from.
    pub normal: Vector,
    /// How far the ray went, in m.
    pub distance: f32,
}

impl SoftBodySet {
    /// The first soft body along a ray. Triangles are met from either side and have no thickness, while ropes and
    /// beams have theirs. Of the filter, the layers and the mask apply, and soft bodies count as solid and moving.
    pub fn cast_ray(&self, ray: &Ray, filter: &QueryFilter<'_>, bodies: &BodySet) -> Result<Option<SoftHit>> {
        let (origin, direction, mut limit) = ray.parts()?;
        let wanted =
            self.iter(bodies).filter(|soft| soft.is_enabled() && filter.accepts_moving(soft.layers(), soft.mask()));
        Ok(wanted.filter_map(|soft| soft.first_hit(origin, direction, &mut limit)).last())
    }
}

impl SoftBodyRef<'_> {
    /// Lowers `limit` to the hit.
    fn first_hit(&self, origin: Point, direction: V, limit: &mut f64) -> Option<SoftHit> {
        let (start, surface, reach, mut best) = (origin - self.group.origin, &self.state.surface, *limit, None);
        let crosses = |bounds: &Bounds| {
            let [low, high] = bounds
                .plus(self.state.motion.escape)
                .corners()
                .map(|corner| (corner.cast() - start).component_div(&direction));
            let (enter, leave) = (0..3).fold((0.0, reach), |(enter, leave): (f64, f64), axis| {
                (enter.max(low[axis].min(high[axis])), leave.min(low[axis].max(high[axis])))
            });
            enter <= leave
        };
        surface.search(&crosses, &mut |leaf| {
            for face in surface.faces[leaf * BLOCK..].iter().take(BLOCK) {
                let corners = face.corners.map(|corner| self.group.positions[corner as usize].cast() - start);
                let hit = if face.is_triangle() {
                    on_triangle(corners, direction)
                } else {
                    on_segment(corners, direction, self.state.radius().into())
                };
                if let Some((distance, normal, weights)) = hit.filter(|hit| (0.0..=*limit).contains(&hit.0)) {
                    *limit = distance;
                    best = Some(SoftHit {
                        soft: self.id,
                        user_data: self.user_data(),
                        vertices: face.corners,
                        weights: weights.map(|weight| weight as f32),
                        point: origin + direction * distance,
                        normal: normal.cast(),
                        distance: distance as f32,
                    });
                }
            }
        });
        best
    }
}

/// The distance, the normal and the weights, for a ray from the origin.
fn on_triangle([a, b, c]: [V; 3], direction: V) -> Option<(f64, V, [f64; 3])> {
    let (areas, normal) =
        ([b.cross(&c), c.cross(&a), a.cross(&b)].map(|area| area.dot(&direction)), (b - a).cross(&(c - a)));
    let facing = normal.dot(&direction);
    let weights = areas.map(|area| area / facing);
    (facing != 0.0 && weights.iter().all(|&weight| weight >= -1e-9))
        .then(|| (normal.dot(&a) / facing, normal.normalize() * -facing.sign(), weights))
}

/// A ray's hit on a capsule: the first of the hits on its tube and on the balls at its ends.
fn on_segment([a, b, _]: [V; 3], direction: V, radius: f64) -> Option<(f64, V, [f64; 3])> {
    let (span, square) = (b - a, (b - a).norm_squared().max(1e-30));
    let share_at = |distance: f64| (direction * distance - a).dot(&span) / square;
    let enters = |centre: V, direction: V| {
        let nearest = centre.dot(&direction) / direction.norm_squared();
        let depth =
            ((radius * radius - (centre - direction * nearest).norm_squared()) / direction.norm_squared()).sqrt();
        (nearest + depth >= 0.0).then_some((nearest - depth).max(0.0))
    };
    let across = |vector: V| vector - span * (vector.dot(&span) / square);
    let tube = enters(across(a), across(direction)).filter(|&distance| (0.0..=1.0).contains(&share_at(distance)));
    let distance = [tube, enters(a, direction), enters(b, direction)].into_iter().flatten().reduce(f64::min)?;
    let share = share_at(distance).clamp(0.0, 1.0);
    let normal = (direction * distance - a - span * share).try_normalize(0.0).unwrap_or(-direction);
    Some((distance, normal, [1.0 - share, share, 0.0]))
}
