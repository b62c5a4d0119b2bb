//! A rigid piece that slides or rolls over a soft surface rides on it, and does not trip over its edges and vertices.

use physics_collision::internal::Separation;
use physics_constraints::particles::Link;
use physics_core::internal::Portable;
use physics_core::nalgebra::Vector3;

use super::glide::is_guided;
use super::nearest::on_triangle;
use super::rigid::{POKE, Probe, SAME, Target};
use super::surface::Face;
use super::{Approach, Key, LEAST_FREE, Probes, inherit};

type V = Vector3<f64>;

/// Distances that differ by less than this share of a vertex's radius are the same.
const FINE: f64 = 0.02;
/// The steepest slope ahead that is taken as a ramp.
const RAMP: f64 = 0.1;
/// A surface wraps a round side if it has this share of that side's curvature.
const WRAPPING: f64 = 0.25;

impl Approach<'_> {
    /// Fits the links from `first` on, which are those of one piece, to the way that it takes over the surface.
    pub(super) fn ride(&self, target: &Target<'_>, probes: &mut Probes, links: &mut Vec<Link>, first: usize) {
        let Some((face, rest)) = self.nearest_face(target, probes) else { return };
        let (radius, gap) = (self.radius(), rest.distance - self.radius());
        let is_flat = face.is_triangle() && !self.wraps(target, probes, rest);
        for link in links[first..].iter_mut() {
            let glide = self.glide(link).along(rest.normal, gap);
            if !glide.meets(link) || (!is_flat && is_guided(link, &probes.surfaces)) {
                continue;
            }
            let rise = (FINE * radius + RAMP * glide.path.norm()).min(POKE * radius);
            if let Some(plane) = glide.past(target.piece, radius, rise) {
                self.tilt(link, &glide, plane, &mut probes.surfaces);
            }
        }
        if is_flat {
            self.carry(target, (face, rest), probes, links, first);
        }
    }

    /// The face that is nearest to a piece, if the two are apart and move against each other.
    fn nearest_face(&self, target: &Target<'_>, probes: &Probes) -> Option<(&Face, Separation)> {
        let (probe, fine) = (|vertex: u32| &probes.each[vertex as usize], FINE * self.radius());
        let corners = self.near(probes).flat_map(|face| face.corners.map(|vertex| (face, vertex)));
        let (face, vertex) = corners.reduce(|a, b| if probe(b.1).distance < probe(a.1).distance { b } else { a })?;
        let Probe { distance, normal, .. } = *probe(vertex);
        let turning = self.obstacle.travel_at(self.at(vertex).cast()) - self.obstacle.travel;
        let slide = self.slide(vertex) - turning.cast();
        if slide.norm() < fine {
            return None;
        }
        let mut best = (face, Separation { distance, normal, on_b: self.at(vertex) - normal * distance });
        for face in self.near(probes).filter(|face| face.corners[0] != face.corners[1]) {
            let places = face.corners.map(|at| self.at(at));
            // The piece lies behind each vertex's plane.
            let may_be_nearer = (0..3).all(|from| {
                let Probe { distance, normal, .. } = *probe(face.corners[from]);
                places
                    .iter()
                    .any(|place| distance + normal.dot(&(place - places[from])) < best.1.distance - fine * FINE)
            });
            if may_be_nearer {
                let found = target.piece.to_triangle(places, V::zeros());
                best = if found.distance < best.1.distance { (face, found) } else { best };
            }
        }
        (best.1.distance > 0.0).then_some(best)
    }

    /// Whether the surface bends round the piece where that `rest`s, so that its points go round with the piece's side.
    fn wraps(&self, target: &Target<'_>, probes: &Probes, rest: Separation) -> bool {
        let Some((.., radius)) = target.piece.spindle().filter(|&(.., radius)| radius > 0.0) else { return false };
        let corners = self.near(probes).flat_map(|face| face.corners);
        corners.map(|vertex| self.at(vertex) - rest.on_b).any(|way| {
            let bend = WRAPPING * way.cross(&rest.normal).norm_squared() / (2.0 * radius);
            rest.distance - way.dot(&rest.normal) > FINE * self.radius() + bend
        })
    }

    /// Links a piece to the faces under it where no plane holds it yet. It would else sink or rock between the vertices.
    fn carry(
        &self,
        target: &Target<'_>,
        (face, rest): (&Face, Separation),
        probes: &Probes,
        links: &mut Vec<Link>,
        first: usize,
    ) {
        let weights_at = |face: &Face, at: V| on_triangle(face.corners.map(|corner| (self.at(corner) - at).cast()));
        let mut offer = |face: &Face, corner: u32, found: Separation, weights: [f32; 3]| {
            let key = Key::Face { collider: self.obstacle.collider, part: target.part, face: face.id, corner };
            let at = (0..3).map(|at| self.at(face.corners[at]) * f64::from(weights[at])).sum();
            let mut link = self.link(key, target, found, at);
            link.particles[..3].copy_from_slice(&face.corners);
            link.weights[..3].copy_from_slice(&weights);
            let holds = |other: &Link| {
                f64::from(other.normal.dot(&link.normal)) > SAME
                    && f64::from(other.gap - link.gap) < FINE * self.radius()
                    && f64::from((other.arm - link.arm).norm()) < self.radius()
                    && !is_guided(other, &probes.surfaces)
            };
            let free: f32 = (0..3).filter(|&at| self.is_free(face.corners[at])).map(|at| weights[at]).sum();
            let travel = self.glide(&link).path;
            let may_close = self.may_close(link.gap.into(), found.normal, travel, face.corners[0]);
            if !may_close || free < LEAST_FREE || links[first..].iter().any(holds) {
                return;
            }
            inherit(&mut link, self.cache.find(key), travel.norm() as f32, self.step);
            match links[first..].iter_mut().find(|other| other.key == link.key) {
                Some(other) => *other = link,
                None => links.push(link),
            }
        };
        target.piece.feet(rest.normal, |foot, on_b| {
            if rest.normal.dot(&(rest.on_b - on_b)) > self.radius() {
                return;
            }
            let under = self.near(probes).filter(|face| face.is_triangle()).filter_map(|face| {
                let [a, b, c] = face.corners.map(|at| self.at(at) - on_b);
                let areas = [b.cross(&c), c.cross(&a), a.cross(&b)].map(|area| area.dot(&rest.normal));
                let is_over = areas.iter().all(|&area| area >= 0.0) || areas.iter().all(|&area| area <= 0.0);
                let normal = is_over.then(|| (b - a).cross(&(c - a)).try_normalize(0.0))??;
                let normal = normal * normal.dot(&rest.normal).sign();
                let is_level = normal.cross(&rest.normal).norm() < RAMP && normal.dot(&a) > 0.0;
                is_level.then(|| (face, Separation { distance: normal.dot(&a), normal, on_b }))
            });
            if let Some((face, found)) = under.reduce(|a, b| if b.1.distance < a.1.distance { b } else { a }) {
                offer(face, foot + 1, found, weights_at(face, on_b));
            }
        });
        offer(face, 0, rest, weights_at(face, rest.on_b + rest.normal * rest.distance));
    }

    /// The faces that the piece at hand may reach.
    fn near(&self, probes: &Probes) -> impl Iterator<Item = &Face> {
        probes.faces.iter().map(|&face| &self.state.surface.faces[face as usize])
    }
}
