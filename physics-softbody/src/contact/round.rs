//! Links that follow a ball, a cylinder or an edge through the step.
//!
//! What slides by `d` round a radius `R` leaves a plane by `d² / 2R`. Under tension it would be lifted that far in
//! every step, and drop back in the next.

use physics_collision::internal::{Piece, Separation};
use physics_constraints::particles::{Link, LinkSurface, Round};
use physics_core::Vector;
use physics_core::nalgebra::Vector3;

type V = Vector3<f64>;

/// A link follows once it goes this many radians round in a step. A plane drags by half of that.
const LEAST_TURN: f64 = 0.004;

/// All the points that are `radius` m from a point, or from a line through it along the unit vector `axis`.
#[derive(Clone, Copy)]
pub struct Curve {
    centre: V,
    axis: V,
    pub radius: f64,
}

impl Curve {
    /// The round side of a piece that is nearest to a point, if it still is after the point's `travel`.
    #[inline]
    pub fn beside(piece: &Piece<'_>, at: V, travel: V) -> Option<Self> {
        let (centre, axis, radius) = piece.round_at(at)?;
        piece.round_at(at + travel).map(|_| Self { centre, axis, radius })
    }

    /// The edge of a polyhedron or of a mesh's triangle on which the nearest point was `found`.
    pub fn edge(piece: &Piece<'_>, found: Separation) -> Option<Self> {
        let mut best = [(f64::MIN, V::zeros()); 2];
        let mut offer = |corner: V| {
            let height = corner.dot(&found.normal);
            best = if height > best[0].0 {
                [(height, corner), best[0]]
            } else if height > best[1].0 {
                [best[0], (height, corner)]
            } else {
                best
            };
        };
        match &piece.facet {
            Some(facet) => facet.corners.into_iter().for_each(offer),
            None => piece.corners(|_, corner| offer(corner)),
        }
        let ([(_, from), (height, to)], radius) = (best, piece.rounding());
        let (axis, way) = ((to - from).try_normalize(0.0)?, found.on_b - found.normal * radius - from);
        let is_on_it = way.cross(&axis).norm() < 1e-4 * (to - from).norm() && axis.dot(&found.normal).abs() < 1e-3;
        (height > f64::MIN && is_on_it).then_some(Self { centre: from + axis * way.dot(&axis), axis, radius })
    }

    /// Whether something with this normal goes far enough round in a step, if it moves by `slide`.
    #[inline]
    pub fn matters(&self, slide: V, normal: V) -> bool {
        slide.cross(&normal).norm_squared() > (LEAST_TURN * self.radius).powi(2)
    }

    /// Makes a link follow this, with the nearest point of the segment from `at` along `span`, which may be zero. That
    /// rests `distance` m from the surface, and the link's arm is from `body`. Returns the point's share of the span.
    pub fn guide(
        &self,
        link: &mut Link,
        [at, span]: [V; 2],
        distance: f64,
        body: Vector,
        surfaces: &mut Vec<LinkSurface>,
    ) -> f32 {
        let across = |vector: V| vector - self.axis * vector.dot(&self.axis);
        let centre = at - across(at - self.centre);
        let square = across(span).norm_squared();
        let share = if square > 0.0 { ((centre - at).dot(&span) / square).clamp(0.0, 1.0) } else { 0.0 };
        let (point, clearance) = (at + span * share, self.radius + distance);
        let way = across(point - centre);
        let normal = way.try_normalize(0.0).unwrap_or(link.normal.cast());
        link.arm = (point - way + normal * self.radius).cast() - body;
        (link.normal, link.gap, link.surface) = (normal.cast(), (way.norm() - clearance) as f32, surfaces.len() as u32);
        let round = Round {
            radius: self.radius as f32,
            clearance: clearance as f32,
            axis: self.axis.cast(),
            centre: centre.cast() - body,
            offset: (at - centre).cast(),
            span: span.cast(),
        };
        surfaces.push(LinkSurface { round: Some(round), ..LinkSurface::default() });
        share as f32
    }
}
