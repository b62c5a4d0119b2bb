//! What slides on one rigid piece does not catch on the edge of another that is level with it.

use physics_collision::ColliderSet;
use physics_collision::internal::{Piece, visit_pieces};
use physics_constraints::particles::{Link, LinkSurface};
use physics_core::Vector;
use physics_core::nalgebra::Vector3;

use super::glide::{Glide, is_guided};
use super::rigid::POKE;
use super::{Approach, Key, blend};

type V = Vector3<f64>;

/// Two pieces are level if neither stands out by this share of a vertex's radius.
const FLUSH: f64 = 0.1;
/// The cosine of the angle from which two planes make a corner, along which a point can slide.
const CORNER: f32 = 0.7;

/// Where a piece is nearest to a vertex at the start of the step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    /// The collider's index and the part.
    pub piece: [u32; 2],
    pub normal: Vector,
    /// In m.
    pub gap: f32,
}

impl Ground {
    const NONE: Self = Self { piece: [u32::MAX; 2], normal: Vector::new(0.0, 0.0, 0.0), gap: f32::INFINITY };
}

/// By vertex: the nearest piece, which no other can hide, and the nearest that makes a corner with it. It is only storage.
#[derive(Clone, Debug, Default)]
pub struct Grounds(Vec<[Ground; 2]>);

impl Grounds {
    /// Forgets all, and makes room for `count` vertices. Nothing is noted of any others.
    pub fn reset(&mut self, count: usize) {
        self.0.clear();
        self.0.resize(count, [Ground::NONE; 2]);
    }

    #[inline]
    pub(super) fn note(&mut self, vertex: u32, ground: Ground) {
        let Some([first, second]) = self.0.get_mut(vertex as usize) else { return };
        let other = if ground.gap < first.gap { std::mem::replace(first, ground) } else { ground };
        if other.gap < second.gap && other.normal.dot(&first.normal).abs() < CORNER {
            *second = other;
        }
    }
}

impl Approach<'_> {
    /// Fits the obstacle's `links` to the ways that other pieces leave to their points.
    pub fn level(&self, colliders: &ColliderSet, grounds: &Grounds, links: &mut [Link], surfaces: &mut [LinkSurface]) {
        let (collider, radius) = (self.obstacle.collider, self.radius());
        let (placed, pose) = (colliders.placed(collider), self.pose(colliders));
        for link in links {
            let part = Key::part_of(link);
            // A mesh knows its own seams.
            let is_other = |it: &Ground| it.piece[0] != collider || (it.piece[1] != part && !placed.is_mesh());
            let corners = (0..3).filter(|&at| link.weights[at] != 0.0).map(|at| link.particles[at] as usize);
            let held =
                corners.filter(|&vertex| is_other(&grounds.0[vertex][0]) && grounds.0[vertex][0].gap.is_finite());
            let Some(vertex) = held.reduce(|a, b| if grounds.0[b][0].gap < grounds.0[a][0].gap { b } else { a }) else {
                continue;
            };
            let wall = &grounds.0[vertex][1];
            if !is_other(wall) && f64::from(wall.gap) < FLUSH * radius {
                continue;
            }
            let apart = blend(link, &self.group.positions) - self.group.positions[vertex];
            let planes = grounds.0[vertex].map(|ground| {
                let gap = f64::from(ground.gap + ground.normal.dot(&apart));
                let is_under = gap.is_finite() && gap > f64::from(ground.gap).min(0.0) - POKE * radius;
                // What a body presses the point against hides nothing of that body.
                let presses = self.obstacle.is_dynamic && f64::from(ground.normal.dot(&link.normal)) < -FLUSH;
                (is_under && !presses && is_other(&ground)).then(|| (ground.normal.cast(), gap))
            });
            if self.glides(link, planes).next().is_none() {
                continue;
            }
            let on_b: V = (link.arm + self.obstacle.centre).cast();
            let region = [-radius, radius].map(|side| on_b.add_scalar(side));
            visit_pieces(&placed.shape, &pose, region, &mut |other, piece| {
                if other == part {
                    Approach { obstacle: &self.obstacle.outline(piece), ..*self }.pass(link, piece, planes, surfaces);
                }
            });
        }
    }

    /// The ways along either of two `planes` and along their corner, as long as they may lead into a link's plane.
    fn glides<'a>(&self, link: &'a Link, planes: [Option<(V, f64)>; 2]) -> impl Iterator<Item = Glide> + use<'a> {
        let free = self.glide(link);
        let [first, second] = planes.map(|plane| plane.map(|(normal, gap)| free.along(normal, gap)));
        let corner = first.zip(planes[0]).zip(planes[1]).and_then(|((held, (floor, _)), (wall, gap))| {
            let across = wall - floor * wall.dot(&floor);
            let gap = gap + wall.dot(&(held.from - free.at));
            Some(held.along(across.try_normalize(FLUSH)?, gap / across.norm()))
        });
        [first, second, corner].into_iter().flatten().take_while(|glide| glide.meets(link))
    }

    /// Tilts a link so that its point passes the piece, if it can along the `planes`.
    fn pass(&self, link: &mut Link, piece: &Piece<'_>, planes: [Option<(V, f64)>; 2], surfaces: &mut [LinkSurface]) {
        // A link that follows a round side is in the way only where that side is.
        if is_guided(link, surfaces) && piece.round_at(self.glide(link).at).is_some() {
            return;
        }
        let past = |glide: Glide| Some((glide, glide.past(piece, self.radius(), FLUSH * self.radius())?));
        let found = self.glides(link, planes).find_map(past);
        if let Some((glide, plane)) = found {
            self.tilt(link, &glide, plane, surfaces);
        }
    }
}
