//! What slides on one rigid piece does not catch on the edge of another that is level with it.

use physics_collision::ColliderSet;
use physics_collision::internal::{Facet, Piece, Separation, visit_pieces};
use physics_constraints::particles::{Link, LinkSurface};
use physics_core::Vector;
use physics_core::nalgebra::Vector3;

use super::glide::{Glide, is_guided};
use super::rigid::{POKE, SAME};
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
        let is_mesh = placed.is_mesh();
        for link in links {
            let part = Key::part_of(link);
            // A mesh knows its own seams, but not that its top hides its sides.
            let is_apart = |it: &Ground| !is_mesh || it.normal.dot(&link.normal).abs() < CORNER;
            let is_other = |it: &Ground| it.piece[0] != collider || (it.piece[1] != part && is_apart(it));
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
            let Some(glide) = self.glides(link, planes, is_mesh).next() else { continue };
            let on_b: V = (link.arm + self.obstacle.centre).cast();
            // A link to a triangle's plane lies beside the triangle, and stands for all the others in that plane.
            let reach = if is_mesh { 2.0 * radius + self.glide(link).ahead().norm() + glide.doubt } else { radius };
            let (region, mut way, mut is_barred) = ([-reach, reach].map(|side| on_b.add_scalar(side)), None, false);
            visit_pieces(&placed.shape, &pose, region, &mut |other, piece| {
                let is_in_plane = |facet: &Facet| {
                    facet.normal.dot(&link.normal.cast()).abs() > SAME
                        && facet.normal.dot(&(on_b - facet.corners[0])).abs() < FLUSH * radius
                };
                if !is_barred && (other == part || piece.facet.as_ref().is_some_and(is_in_plane)) {
                    let approach = Approach { obstacle: &self.obstacle.outline(piece), ..*self };
                    let found = approach.pass(link, piece, planes, surfaces);
                    is_barred = found.is_none();
                    way = if other == part { found } else { way };
                }
            });
            if let Some((glide, plane)) = way.filter(|_| !is_barred) {
                self.tilt(link, &glide, plane, surfaces);
            }
        }
    }

    /// The ways along either of two `planes` and along their corner, as long as they may lead into a link's plane.
    /// That of a triangle, if it `is_mesh`, may also overlap a point that is only beside it.
    fn glides<'a>(
        &self,
        link: &'a Link,
        planes: [Option<(V, f64)>; 2],
        is_mesh: bool,
    ) -> impl Iterator<Item = Glide> + use<'a> {
        let free = self.glide(link);
        let [first, second] = planes.map(|plane| plane.map(|(normal, gap)| free.along(normal, gap)));
        let corner = first.zip(planes[0]).zip(planes[1]).and_then(|((held, (floor, _)), (wall, gap))| {
            let across = wall - floor * wall.dot(&floor);
            let gap = gap + wall.dot(&(held.from - free.at));
            Some(held.along(across.try_normalize(FLUSH)?, gap / across.norm()))
        });
        let is_steep = |(floor, _): (V, f64)| floor.dot(&link.normal.cast()).abs() < CORNER.into();
        let overlaps = is_mesh && link.gap < 0.0 && planes[0].is_some_and(is_steep);
        [first, second, corner].into_iter().flatten().take_while(move |glide| overlaps || glide.meets(link))
    }

    /// A way along the `planes` by which a link's point passes the piece, and the plane that lets it.
    fn pass(
        &self,
        link: &Link,
        piece: &Piece<'_>,
        planes: [Option<(V, f64)>; 2],
        surfaces: &[LinkSurface],
    ) -> Option<(Glide, Separation)> {
        // A link that follows a round side is in the way only where that side is.
        if is_guided(link, surfaces) && piece.round_at(self.glide(link).at).is_some() {
            return None;
        }
        let past = |glide: Glide| Some((glide, glide.past(piece, self.radius(), FLUSH * self.radius())?));
        self.glides(link, planes, piece.facet.is_some()).find_map(past)
    }
}
