//! Contacts of faces with the rigid pieces that are sharp enough to come between their vertices.

use physics_collision::internal::{Facet, Piece, Separation};
use physics_constraints::particles::{Link, LinkSurface};
use physics_core::nalgebra::Vector3;

use super::nearest::on_triangle;
use super::rigid::{POKE, Probe, SAME, Target};
use super::round::Curve;
use super::surface::Face;
use super::{Approach, Key, LEAST_FREE, inherit};

type V = Vector3<f64>;

impl Approach<'_> {
    /// The piece lies behind each vertex's plane, so it cannot come nearer to the face than the best of them does.
    #[inline]
    pub(super) fn may_poke(&self, face: &Face, probes: &[Probe]) -> bool {
        let (places, probes) = (face.corners.map(|at| self.at(at)), face.corners.map(|at| &probes[at as usize]));
        let nearest = probes[0].distance.min(probes[1].distance).min(probes[2].distance);
        (0..3).all(|from| {
            let Probe { distance, normal, .. } = *probes[from];
            let distances = places.map(|place| distance + normal.dot(&(place - places[from])));
            let may_close = |to: usize| {
                let vertex = face.corners[to];
                distances[to] - self.radius()
                    < (-normal.dot(&self.travel(vertex))).max(0.0) + f64::from(self.state.motion.doubt[vertex as usize])
            };
            distances.iter().any(|&distance| distance < nearest - POKE * self.radius()) && (0..3).any(may_close)
        })
    }

    /// A link that follows a piece round: with the nearest point of a rope's edge, which may pass over any side or
    /// edge, or with the point at these `weights` of a triangle that is small beside a round side.
    fn round_face(
        &self,
        face: &Face,
        target: &Target<'_>,
        found: Separation,
        weights: [f32; 3],
        surfaces: &mut Vec<LinkSurface>,
    ) -> Option<Link> {
        let [first, second, _] = face.corners;
        let blend =
            |of: fn(&Self, u32) -> V| (0..3).map(|at| of(self, face.corners[at]) * f64::from(weights[at])).sum::<V>();
        let (at, is_rope) = (blend(Self::at), !face.is_triangle());
        let curve = Curve::beside(target.piece, at, blend(Self::travel))
            .filter(|curve| is_rope || f64::from(self.state.surface.spacing) < curve.radius)
            .or_else(|| is_rope.then(|| Curve::edge(target.piece, found)).flatten())
            .filter(|curve| curve.matters(blend(Self::slide), found.normal))?;
        let is_free = face.corners.iter().all(|&vertex| self.is_free(vertex));
        if !is_free || (!is_rope && weights.iter().any(|&weight| weight >= 0.99)) {
            return None;
        }
        let key = Key::Face { collider: self.obstacle.collider, part: target.part, face: face.id, corner: 0 };
        let mut link = self.link(key, target, found, at);
        let segment = if is_rope { [self.at(first), self.at(second) - self.at(first)] } else { [at, V::zeros()] };
        // A corner with no weight would not be among the link's particles.
        let share =
            curve.guide(&mut link, segment, self.radius(), self.obstacle.centre, surfaces).clamp(1e-6, 1.0 - 1e-6);
        link.particles[..3].copy_from_slice(&face.corners);
        link.weights[..3].copy_from_slice(&if is_rope { [1.0 - share, share, 0.0] } else { weights });
        Some(link)
    }

    pub(super) fn face_on_piece(
        &self,
        face: &Face,
        target: &Target<'_>,
        links: &mut Vec<Link>,
        surfaces: &mut Vec<LinkSurface>,
    ) {
        let (corners, piece, radius) = (face.corners.map(|at| self.at(at)), target.piece, self.radius());
        let weights_at = |point: V| on_triangle(corners.map(|corner| (corner - point).cast()));
        let blend = |weights: [f32; 3], values: [V; 3]| (0..3).map(|at| values[at] * f64::from(weights[at])).sum::<V>();
        let (start, travels) = (piece.to_triangle(corners, V::zeros()), face.corners.map(|at| self.travel(at)));
        let travel = blend(weights_at(start.on_b), travels);
        let doubt = f64::from(face.corners.iter().map(|&at| self.state.motion.doubt[at as usize]).fold(0.0, f32::max));
        let key = |corner| Key::Face { collider: self.obstacle.collider, part: target.part, face: face.id, corner };
        let before = self.cache.find(key(0));
        if start.distance - radius > travel.norm() + doubt
            || (piece.facet.is_some() && start.distance <= 0.0 && before.is_none())
        {
            return;
        }
        let (found, time) = self.along_path(piece, corners, travel, start, before);
        let weights = weights_at(found.on_b + found.normal * found.distance - travel * time);
        let juts = piece.facet.is_none_or(|facet| is_on_ridge(&facet, found));
        if juts
            && start.distance > 0.0
            && let Some(mut link) = self.round_face(face, target, found, weights, surfaces)
        {
            inherit(&mut link, before, travel.norm() as f32, self.step);
            return links.push(link);
        }
        let mut offer = |key: Key, found: Separation, weights: [f32; 3]| {
            let (at, travel) = (blend(weights, corners), blend(weights, travels));
            let free: f32 =
                (0..3).map(|corner| if self.is_free(face.corners[corner]) { weights[corner] } else { 0.0 }).sum();
            let mut link = self.link(key, target, found, at);
            let may_close = f64::from(link.gap) < (-found.normal.dot(&travel)).max(0.0) + doubt;
            // A vertex has a link of its own.
            if may_close && free >= LEAST_FREE && weights.iter().all(|&weight| weight < 0.99) {
                link.particles[..3].copy_from_slice(&face.corners);
                link.weights[..3].copy_from_slice(&weights);
                inherit(&mut link, self.cache.find(key), travel.norm() as f32, self.step);
                links.push(link);
            }
        };
        if juts {
            offer(key(0), found, weights);
        }

        // One point would let a box or a log rock on a face that is larger than it.
        let Some(normal) = (corners[1] - corners[0]).cross(&(corners[2] - corners[0])).try_normalize(0.0) else {
            return;
        };
        if normal.dot(&found.normal).abs() > SAME {
            piece.feet(found.normal, |corner, on_b| {
                if found.normal.dot(&(found.on_b - on_b)) < travel.norm() + doubt + radius
                    && (on_b - found.on_b).norm() > radius
                {
                    let weights = weights_at(on_b);
                    if !weights.contains(&0.0) {
                        offer(key(corner + 1), Separation { on_b, ..found }, weights);
                    }
                }
            });
        }
    }
}

/// Whether a piece can come between vertices of this `radius` that are `spacing` m apart.
pub fn is_sharp(piece: &Piece<'_>, spacing: f64, radius: f64) -> bool {
    let juts = |facet: &Facet, other: V| (other - facet.normal).norm() * spacing > 4.0 * POKE * radius;
    match &piece.facet {
        Some(facet) => facet.beside.iter().any(|other| other.is_none_or(|other| juts(facet, other))),
        None => spacing * spacing > 8.0 * POKE * radius * piece.rounding(),
    }
}

/// Whether a plane that touches a triangle of a mesh also clears the triangles beside the place where it does.
fn is_on_ridge(facet: &Facet, found: Separation) -> bool {
    (0..3).all(|edge| {
        let (from, span) = (facet.corners[edge], facet.corners[(edge + 1) % 3] - facet.corners[edge]);
        let is_here = span.cross(&(found.on_b - from)).norm_squared() < 1e-10 * span.norm_squared().powi(2);
        let rises = |other: V| other.cross(&span).dot(&found.normal) < -0.05 * span.norm();
        !(is_here && facet.beside[edge].is_some_and(rises))
    })
}
