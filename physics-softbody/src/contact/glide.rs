//! Choosing a link's plane anew, for the path that other contacts leave to its point.
//!
//! A link's first plane suits a free path. What rests on a surface glides along it instead, and would trip over a plane
//! that leans against an edge ahead. The new plane also has the whole piece behind it, so it lets nothing through.

use physics_collision::internal::{Piece, Separation};
use physics_constraints::particles::{Link, LinkSurface};
use physics_core::nalgebra::Vector3;

use super::{Approach, inherit};

type V = Vector3<f64>;

/// Nearer to a piece than this share of its radius, a point has no normal that can be trusted.
const NEAREST: f64 = 0.125;
/// A plane that leans against a path by less than this many radians is level with it.
const LEVEL: f64 = 1e-4;
/// A point grazes a piece that it misses by less than this share of its radius.
const GRAZE: f64 = 0.1;
/// From this many radii away, the nearest point of a round side is as good as its top.
const FAR: f64 = 1e3;
/// A link's damping brakes what would reach its plane within this many s.
const FORESIGHT: f64 = 0.004;

/// The straight way of a link's point against the obstacle.
#[derive(Clone, Copy)]
pub(super) struct Glide {
    /// Where the point is now.
    pub at: V,
    /// Where it has come to rest on what holds it, and how it goes on from there.
    pub from: V,
    pub path: V,
    /// How far it has sunk into what holds it, in m.
    sag: f64,
    /// The normal of that.
    ground: V,
    /// How far it may stray, in m, and by what factor the way that its link feels is longer.
    pub doubt: f64,
    stretch: f64,
}

impl Glide {
    /// What is left once a plane with this `normal` has stopped it, after a `gap` in m.
    pub fn along(self, normal: V, gap: f64) -> Self {
        let (fall, room, sag) = (-normal.dot(&self.path), gap.max(0.0), self.sag.max(-gap));
        if fall <= room {
            return Self { sag, ground: normal, ..self };
        }
        let (from, path) = (self.from - normal * room, self.path + normal * fall);
        Self { from, path, sag, ground: normal, ..self }
    }

    /// The way, and as much more as a link feels ahead or the point may stray.
    pub fn ahead(&self) -> V {
        self.path * self.stretch + self.path.try_normalize(0.0).unwrap_or_default() * self.doubt
    }

    /// Whether a link's plane may be in the way.
    pub fn meets(&self, link: &Link) -> bool {
        let normal = link.normal.cast::<f64>();
        let closing = -normal.dot(&self.path);
        let lands = self.from != self.at && normal.cross(&self.ground).norm() > LEVEL;
        (lands || closing > LEVEL * self.path.norm())
            && f64::from(link.gap) + normal.dot(&(self.from - self.at)) < closing.max(0.0) * self.stretch + self.doubt
    }

    /// The plane between a piece and all of the way, if a point of this `radius` clears it but for a `rise` in m.
    pub fn past(&self, piece: &Piece<'_>, radius: f64, rise: f64) -> Option<Separation> {
        let least = (radius - self.sag - rise).max(NEAREST * radius);
        let clears = |plane: &Separation| plane.normal.dot(&(self.at - plane.on_b)) >= least;
        let beside = |path: V| {
            let end = Some(piece.to_point(self.from + path)).filter(|end| end.distance >= least)?;
            let is_nearest = end.normal.dot(&path) <= LEVEL * path.norm();
            let plane = if is_nearest { end } else { piece.to_triangle([self.from; 3], path) };
            Some(plane).filter(|plane| plane.distance >= least)
        };
        let plane = beside(self.ahead()).or_else(|| beside(self.path))?;
        // A way that grazes an edge would be pushed aside by it.
        let level = (plane.distance < (1.0 + GRAZE) * radius && piece.rounding().is_finite()).then(|| {
            let (normal, top) = (self.ground, piece.farthest(self.ground));
            let near = piece.to_point(plane.on_b + normal * (radius * FAR)).on_b;
            Separation { normal, on_b: near + normal * normal.dot(&(top - near)), ..plane }
        });
        level.filter(clears).or(Some(plane).filter(clears))
    }
}

impl Approach<'_> {
    /// The way of a link's point if nothing holds it.
    pub(super) fn glide(&self, link: &Link) -> Glide {
        let (zero, stretch) = (V::zeros(), 1.0 + FORESIGHT / f64::from(self.step));
        let ground = link.normal.cast();
        let mut glide = Glide { at: zero, from: zero, path: zero, sag: 0.0, ground, doubt: 0.0, stretch };
        for (&vertex, weight) in link.particles.iter().zip(link.weights.map(f64::from)).filter(|it| it.1 != 0.0) {
            glide.at += self.at(vertex) * weight;
            glide.path += self.travel(vertex) * weight;
            glide.doubt += f64::from(self.state.motion.doubt[vertex as usize]) * weight;
        }
        Glide { from: glide.at, ..glide }
    }

    /// Puts a link on another `plane`. An overlap with that is taken out along the way, as by a ramp.
    pub(super) fn tilt(&self, link: &mut Link, glide: &Glide, plane: Separation, surfaces: &mut [LinkSurface]) {
        link.gap = (plane.normal.dot(&(glide.at - plane.on_b)) - self.radius()) as f32;
        (link.normal, link.arm) = (plane.normal.cast(), plane.on_b.cast() - self.obstacle.centre);
        if let Some(surface) = surfaces.get_mut(link.surface as usize) {
            surface.round = None;
        }
        inherit(link, self.cache.named(link.key), glide.path.norm() as f32, self.step);
    }
}

/// Whether a link follows a round side or an edge, and is not a plane.
pub(super) fn is_guided(link: &Link, surfaces: &[LinkSurface]) -> bool {
    surfaces.get(link.surface as usize).is_some_and(|surface| surface.round.is_some())
}
