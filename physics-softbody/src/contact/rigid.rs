//! Contacts with rigid shapes, one convex piece at a time. Vertices meet every piece. Faces meet those that are
//! sharp enough to come between their vertices.

use physics_collision::ColliderSet;
use physics_collision::internal::{Facet, Piece, Separation, visit_pieces};
use physics_constraints::particles::{Group, Link, LinkSurface, Side};
use physics_core::internal::Portable;
use physics_core::internal::lanes::prelude::*;
use physics_core::nalgebra::Vector3;
use physics_core::{Material, Pose, Simd};

use super::faces::is_sharp;
use super::nearest::on_triangle;
use super::round::Curve;
use super::seams::{Ground, Grounds};
use super::surface::bits;
use super::{Bounds, Key, Obstacle, WarmStartCache, inherit, link};
use crate::state::State;

/// Distances to shapes are found in double precision, since a floor may be kilometres wide.
type V = Vector3<f64>;

/// A link needs this much of its weight on vertices that can move, or it would lever them about the pins.
pub const LEAST_FREE: f32 = 0.3;
/// How far a piece may come between the vertices of a face, as a share of their radius.
pub(super) const POKE: f64 = 0.5;
/// A vertex is over both triangles at an edge within this share of its radius.
const OVER: f64 = 1e-3;
/// The cosine of the angle within which two normals are the same.
pub(super) const SAME: f64 = 0.9999;

/// How each vertex stands to the piece at hand. It is only storage.
#[derive(Clone, Debug, Default)]
pub struct Probes {
    /// Those that the links name.
    pub surfaces: Vec<LinkSurface>,
    pub grounds: Grounds,
    pub(super) each: Vec<Probe>,
    pub(super) faces: Vec<u32>,
    /// Counts the pieces.
    stamp: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Probe {
    stamp: u64,
    pub distance: f64,
    pub normal: V,
    /// The place in the list of the vertex's latest link.
    link: usize,
}

/// A soft body on its way to an obstacle.
pub struct Approach<'a> {
    pub state: &'a State,
    pub group: &'a Group,
    pub cache: &'a WarmStartCache,
    pub obstacle: &'a Obstacle,
    /// How far any vertex may be carried off its path by the rest of the body, or by what strikes it, in m.
    pub margin: f32,
    pub step: f32,
}

/// One piece of the obstacle.
pub(super) struct Target<'a> {
    pub piece: &'a Piece<'a>,
    pub part: u32,
    friction: f32,
}

impl Approach<'_> {
    /// Adds the links to `links`.
    pub fn find(&self, colliders: &ColliderSet, probes: &mut Probes, simd: Simd, links: &mut Vec<Link>) {
        let (surface, collider) = (&self.state.surface, self.obstacle.collider);
        let (placed, own) =
            (colliders.placed(collider), Material::default().friction(self.state.recipe.settings.friction));
        let (closing, spread) = (self.obstacle.travel - self.state.motion.common, self.obstacle.swing + self.margin);
        let region = surface.bounds().swept(-closing).grown(spread).corners().map(|corner| corner.cast());
        probes.each.resize(self.group.positions.len().max(probes.each.len()), Probe::default());
        visit_pieces(&placed.shape, &self.pose(colliders), region, &mut |part, piece| {
            let [low, high] = piece.bounds().map(|corner| corner.cast());
            let reach = Bounds::between(low, high).swept(closing).grown(spread);
            probes.faces.clear();
            surface.search(&|bounds| bounds.overlaps(&reach), &mut |leaf| {
                let found = in_lanes!(simd, token => surface.leaves[leaf].overlapping(token, &reach));
                probes.faces.extend(
                    bits(found)
                        .map(|lane| (leaf * BLOCK + lane) as u32)
                        .filter(|&face| (face as usize) < surface.faces.len()),
                );
            });
            let friction = own.friction_with(colliders.part_material(collider, part)).0;
            let (target, first) = (Target { piece, part, friction }, links.len());
            let approach = Approach { obstacle: &self.obstacle.outline(piece), ..*self };
            approach.meet(&target, probes, links);
            if self.obstacle.is_moving && piece.facet.is_none() {
                approach.ride(&target, probes, links, first);
            }
        });
    }

    /// Of the obstacle's shape, about the body's origin.
    pub(super) fn pose(&self, colliders: &ColliderSet) -> Pose {
        let pose = colliders.placed(self.obstacle.collider).pose;
        Pose::new(pose.position - self.group.origin, pose.rotation)
    }

    pub(super) fn radius(&self) -> f64 {
        self.state.radius().into()
    }

    #[inline]
    pub(super) fn at(&self, vertex: u32) -> V {
        self.group.positions[vertex as usize].cast()
    }

    /// Of a vertex against the obstacle.
    #[inline]
    pub(super) fn travel(&self, vertex: u32) -> V {
        let vertex = vertex as usize;
        (self.state.motion.travel[vertex] - self.obstacle.travel_at(self.group.positions[vertex])).cast()
    }

    /// Whether a link on this vertex can achieve anything.
    #[inline]
    pub(super) fn is_free(&self, vertex: u32) -> bool {
        (self.obstacle.is_dynamic || self.group.inverse_masses[vertex as usize] > 0.0)
            && !self.state.is_held(vertex, self.obstacle.body)
    }

    /// How far a vertex moves in a step at its present velocity, against the obstacle's centre.
    #[inline]
    pub(super) fn slide(&self, vertex: u32) -> V {
        (self.group.velocities[vertex as usize] * self.step - self.obstacle.travel).cast()
    }

    fn meet(&self, target: &Target<'_>, probes: &mut Probes, links: &mut Vec<Link>) {
        let Probes { surfaces, grounds, each, faces, stamp } = probes;
        *stamp += 1;
        let is_sharp = is_sharp(target.piece, self.state.surface.spacing.into(), self.radius());
        for face in faces.iter().map(|&face| &self.state.surface.faces[face as usize]) {
            for &vertex in &face.corners {
                let probe = &mut each[vertex as usize];
                if std::mem::replace(&mut probe.stamp, *stamp) != *stamp {
                    let is_ground = match &target.piece.facet {
                        Some(facet) => self.vertex_on_facet(vertex, target, facet, probe, links),
                        None => self.vertex_on_solid(vertex, target, probe, links, surfaces),
                    };
                    if is_ground {
                        let (piece, gap) = ([self.obstacle.collider, target.part], probe.distance - self.radius());
                        grounds.note(vertex, Ground { piece, normal: probe.normal.cast(), gap: gap as f32 });
                    }
                }
            }
            if is_sharp && face.corners[0] != face.corners[1] && self.may_poke(face, each) {
                self.face_on_piece(face, target, links, surfaces);
            }
        }
    }

    /// Whether a gap can close within the step.
    #[inline]
    pub(super) fn may_close(&self, gap: f64, normal: V, travel: V, vertex: u32) -> bool {
        gap < (-normal.dot(&travel)).max(0.0) + f64::from(self.state.motion.doubt[vertex as usize] + self.margin)
    }

    /// Says whether it has made a link.
    #[inline]
    fn vertex_on_solid(
        &self,
        vertex: u32,
        target: &Target<'_>,
        probe: &mut Probe,
        links: &mut Vec<Link>,
        surfaces: &mut Vec<LinkSurface>,
    ) -> bool {
        let (at, travel) = (self.at(vertex), self.travel(vertex));
        let start = target.piece.to_point(at);
        (probe.distance, probe.normal) = (start.distance, start.normal);
        if !self.may_close(start.distance - self.radius(), start.normal, travel, vertex) || !self.is_free(vertex) {
            return false;
        }
        let curve = Curve::beside(target.piece, at, travel);
        let curve = curve.filter(|curve| start.distance > 0.0 && curve.matters(self.slide(vertex), start.normal));
        links.push(self.vertex_link(vertex, target, start, curve.map(|curve| (curve, surfaces))));
        true
    }

    /// The link follows a `curve`, which is added to a list, or else looks ahead for the best plane.
    #[inline]
    fn vertex_link(
        &self,
        vertex: u32,
        target: &Target<'_>,
        start: Separation,
        curve: Option<(Curve, &mut Vec<LinkSurface>)>,
    ) -> Link {
        let (at, travel) = (self.at(vertex), self.travel(vertex));
        let key = Key::Vertex { collider: self.obstacle.collider, part: target.part, vertex };
        let before = self.cache.find(key);
        let found =
            if curve.is_none() { self.along_path(target.piece, [at; 3], travel, start, before).0 } else { start };
        let mut link = self.link(key, target, found, at);
        if let Some((curve, surfaces)) = curve {
            curve.guide(&mut link, [at, V::zeros()], self.radius(), self.obstacle.centre, surfaces);
        }
        (link.particles[0], link.weights[0]) = (vertex, 1.0);
        inherit(&mut link, before, travel.norm() as f32, self.step);
        link
    }

    /// The plane that best keeps `corners` off a piece as they make their `travel`, and the share of it at which it
    /// matters. The plane at the `start` would also stop what is only passing by.
    #[inline]
    pub(super) fn along_path(
        &self,
        piece: &Piece<'_>,
        corners: [V; 3],
        travel: V,
        start: Separation,
        before: Option<&Link>,
    ) -> (Separation, f64) {
        if let Some(normal) = before.map(|before| before.normal.cast::<f64>())
            && start.distance < 0.0
            && normal.dot(&start.normal) < 0.0
            && piece.rounding().is_finite()
        {
            // It is more than half way through, and goes back the way that it came.
            return (Separation { normal, on_b: piece.farthest(normal), ..start }, 0.0);
        }
        let (radius, mut found, mut time) = (self.radius(), start, 0.0);
        let passing = || {
            let (nearest, centre) = (piece.to_triangle(corners, travel), (corners[0] + corners[1] + corners[2]) / 3.0);
            let time = ((nearest.on_b - centre).dot(&travel) / travel.norm_squared()).clamp(0.0, 1.0);
            (nearest.distance > radius / 2.0).then_some((nearest, time))
        };
        for round in 0..4 {
            let (gap, closing) = (found.distance - radius, -found.normal.dot(&travel));
            if gap <= POKE * radius || closing * (1.0 - time) <= gap {
                break;
            }
            if round == 1
                && let Some(passing) = passing()
            {
                return passing;
            }
            let (moved, normal) = (corners.map(|corner| corner + travel * (time + gap / closing)), found.normal);
            let next =
                if corners[0] == corners[1] { piece.to_point(moved[0]) } else { piece.to_triangle(moved, V::zeros()) };
            if next.normal.dot(&travel) > 0.0 {
                // The path has gone past the piece. That plane has the start behind it, and would push it along.
                return passing().unwrap_or((found, time));
            }
            (found, time) = (next, time + gap / closing);
            if found.normal.dot(&normal) > SAME {
                break;
            }
        }
        (found, time)
    }

    /// A link that keeps the point `at` off the plane that was `found`.
    #[inline]
    pub(super) fn link(&self, key: Key, target: &Target<'_>, found: Separation, at: V) -> Link {
        let gap = found.normal.dot(&(at - found.on_b)) - self.radius();
        let arm = found.on_b.cast() - self.obstacle.centre;
        let link =
            link(key, Side::Body(self.obstacle.body), [found.normal.cast(), arm], gap as f32, self.state.radius());
        Link { friction: target.friction, ..link }
    }

    /// A triangle of a mesh is its plane, except beyond an edge that juts out. So seams catch nothing.
    /// Says whether the vertex is linked to the triangle's nearest point, and not to its plane somewhere beside it.
    fn vertex_on_facet(
        &self,
        vertex: u32,
        target: &Target<'_>,
        facet: &Facet,
        probe: &mut Probe,
        links: &mut Vec<Link>,
    ) -> bool {
        let (at, travel, radius) = (self.at(vertex), self.travel(vertex), self.radius());
        let (height, corners) = (facet.normal.dot(&(at - facet.corners[0])), facet.corners);
        let outwards = [0, 1, 2].map(|edge| (corners[(edge + 1) % 3] - corners[edge]).cross(&facet.normal).normalize());
        let beyond = |point: V| [0, 1, 2].map(|edge| outwards[edge].dot(&(point - corners[edge])));
        let is_over = |point: V, margin: f64| beyond(point).iter().all(|&beyond| beyond <= margin);
        let (key, mut side) =
            (Key::Vertex { collider: self.obstacle.collider, part: target.part, vertex }, height.sign());
        let before = self.cache.find(key);
        if is_over(at, 0.0) {
            let trail = (self.state.motion.trail[vertex as usize] - self.obstacle.travel_at(at.cast())).cast::<f64>();
            let rise = trail.dot(&facet.normal);
            let has_crossed = match before {
                Some(before) => side * facet.normal.dot(&before.normal.cast()) < -SAME,
                None => side * rise > height.abs() && is_over(at - trail * (height / rise), 0.0),
            };
            side *= if has_crossed { -1.0 } else { 1.0 };
        }
        (probe.distance, probe.normal) = (height * side, facet.normal * side);
        let past = |edge: &usize| beyond(at)[*edge] > 0.0;
        let juts = |edge: usize| {
            facet.beside[edge]
                .is_none_or(|other| side * other.dot(&outwards[edge]) > 1e-3 || other.dot(&facet.normal) < -SAME)
        };
        if (0..3).filter(past).any(juts) {
            let weights = on_triangle(corners.map(|corner| (corner - at).cast()));
            let on_b: V = (0..3).map(|corner| (corners[corner] - at) * f64::from(weights[corner])).sum();
            let normal = (-on_b).try_normalize(0.0).unwrap_or(probe.normal);
            (probe.distance, probe.normal) = (on_b.norm(), normal);
            let is_linked = self.may_close(probe.distance - radius, normal, travel, vertex) && self.is_free(vertex);
            if is_linked {
                let start = Separation { distance: probe.distance, normal, on_b: at + on_b };
                links.push(self.vertex_link(vertex, target, start, None));
            }
            return is_linked;
        }
        let (gap, normal) = (probe.distance - radius, probe.normal);
        let is_hidden =
            |edge: usize| facet.beside[edge].is_some_and(|other| side * other.dot(&(at - corners[edge])) < 0.0);
        let closing = -normal.dot(&travel);
        let landing = at + travel * if closing > gap.max(0.0) { gap.max(0.0) / closing } else { 1.0 };
        let doubt = f64::from(self.state.motion.doubt[vertex as usize]);
        // The margins of two edges reach far beyond a sharp corner.
        let is_near = || {
            let ([low, high], foot) = (target.piece.bounds(), landing - normal * normal.dot(&(landing - corners[0])));
            (low - foot).sup(&(foot - high)).max() <= doubt + radius
        };
        let is_wanted =
            is_over(at, 0.0) || (is_over(landing, doubt) && !(0..3).filter(past).any(is_hidden) && is_near());
        if !is_wanted || !self.may_close(gap, normal, travel, vertex) || !self.is_free(vertex) {
            return false;
        }
        let mut link =
            self.link(key, target, Separation { distance: 0.0, normal, on_b: at - normal * probe.distance }, at);
        (link.particles[0], link.weights[0]) = (vertex, 1.0);
        inherit(&mut link, before, travel.norm() as f32, self.step);
        // Triangles in one plane need only one link, which is that of the triangle under the vertex.
        let is_same = |other: &&mut Link| {
            (other.key[0], other.key[1], other.key[3]) == (link.key[0], link.key[1], link.key[3])
                && f64::from(other.normal.dot(&link.normal)) > SAME
                && (other.gap - link.gap).abs() < link.tolerance / 4.0
        };
        match links.get_mut(probe.link).filter(is_same) {
            Some(other) if is_over(at, 0.0) => *other = link,
            Some(_) => {}
            None => {
                probe.link = links.len();
                links.push(link);
            }
        }
        is_over(at, OVER * radius)
    }
}
