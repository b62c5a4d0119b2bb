//! A cylinder's best axis against an edge, a corner or a rim, with no search by GJK.
//!
//! Seen along an edge, a cylinder is an ellipse that is drawn out along its short axis, and the edge is a point. So
//! their axis is the normal from that point to an ellipse. All here are candidates, whose gaps are then measured.

use glamx::{Vec3A, Vec4};
use physics_core::internal::Portable;

use super::convex::{Convex, by_kind};
use super::lathe::Lathe;
use super::patch::{Axis, Scale};
use super::solid::{Polyhedron, Solid};
use crate::shape::convert::Frame;
use crate::shape::portable::PortableVector;
use crate::shape::wide::{Edges, Vectors, arg_max_lane};

const MOST_STEPS: usize = 8;
/// Keeps a length from being zero, and its square from vanishing.
const TINY: Vec4 = Vec4::splat(1e-15);
/// Under this sine, two directions are parallel.
const PARALLEL: f32 = 1e-4;

/// A cylinder, and a solid that lies at `frame` in it. Axes point away from the cylinder.
pub(super) struct Beside<'a> {
    pub cylinder: &'a Lathe,
    pub other: &'a Convex<'a>,
    pub frame: &'a Frame,
}

impl Beside<'_> {
    /// The best axis from the edges and corners of the other solid, where it looks against `normal`.
    pub fn best_axis(&self, normal: Vec3A) -> Axis {
        by_kind!(self.other,
            solid => {
                let mut store = None;
                let face = solid.face(solid.face_towards(self.frame.local_direction(-normal)).1, &mut store);
                self.best_of_outline(face.corners)
            },
            Convex::Round(round) => self.best_of_outline(&round.ends(&Frame::IDENTITY)),
            Convex::Lathe(other) => self.best_of_sides(other),
        )
    }

    /// The best axis from all the edges and corners of a polyhedron. In a deep overlap it may be far from the first guess.
    pub fn best_of_all(&self) -> Option<Axis> {
        let (back, origin) = (self.frame.axes.transpose(), Vectors::splat(self.frame.origin));
        let of_block = |edges: Edges| {
            let (starts, spans) = (edges.starts.seen_from(&back) + origin, edges.spans.seen_from(&back));
            let across = unit(Vectors { x: -spans.z, y: Vec4::ZERO, z: spans.x });
            let others =
                [away_from_points(self.cylinder, starts + spans), across * signed(Vec4::ONE, across.dot(starts))];
            others
                .into_iter()
                .fold(self.best_of_edges(starts, spans), |best, normals| best.or_better(self.best_of(normals)))
        };
        by_kind!(self.other,
            solid => (0..solid.edge_count().div_ceil(4)).map(|block| of_block(solid.edge_block(block))).reduce(Axis::or_better),
            _ => None,
        )
    }

    /// The best axis from four edges, and from the corners at which they start.
    fn best_of_edges(&self, starts: Vectors, spans: Vectors) -> Axis {
        let sizes = [self.cylinder.radius, self.cylinder.half_height].map(Vec4::splat);
        let from_edges = self.best_of(away_from_lines(sizes, starts, unit(spans)));
        from_edges.or_better(self.best_of(away_from_points(self.cylinder, starts)))
    }

    #[inline(always)]
    fn best_of(&self, normals: Vectors) -> Axis {
        let lowest = self.other.lowest(normals.seen_from(&self.frame.axes)) + normals.along(self.frame.origin);
        let (gap, lane) = arg_max_lane(lowest + self.cylinder.lowest(normals));
        Axis { normal: normals.lane(lane), gap }
    }

    fn best_of_outline(&self, corners: &[Vec3A]) -> Axis {
        let mut best = Axis { normal: Vec3A::Y, gap: f32::MIN };
        for first in (0..corners.len()).step_by(4) {
            let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|step| {
                let index = (first + step).min(corners.len());
                self.frame.point(corners[if index < corners.len() { index } else { 0 }])
            });
            let starts = Vectors::new([a, b, c, d]);
            best = best.or_better(self.best_of_edges(starts, Vectors::new([b, c, d, e]) - starts));
        }
        best
    }

    /// Each cylinder's side lies around its axis, which is a line to the other.
    fn best_of_sides(&self, other: &Lathe) -> Axis {
        let (back, both) = (self.frame.inverse(), |own: f32, theirs: f32| Vec4::new(own, theirs, own, theirs));
        let pair = |own: Vec3A, theirs: Vec3A| Vectors::new([own, theirs, own, theirs]);
        let sizes = [both(other.radius, self.cylinder.radius), both(other.half_height, self.cylinder.half_height)];
        let normals = away_from_lines(
            sizes,
            pair(back.origin, self.frame.origin),
            pair(back.axes.y_axis, self.frame.axes.y_axis),
        );
        let (own, theirs) = (-(self.frame.axes * normals.lane(0)), normals.lane(1));
        self.best_of(pair(own, theirs))
    }

    /// The axis between the rims of two cylinders that face each other along about `normal`, by Newton's method.
    ///
    /// The gap's gradient is the offset between the rims' farthest points, across the normal. Its Hessian is the gap, and
    /// each rim's radius of curvature along its tangent.
    pub fn between_rims(&self, other: &Lathe, mut normal: Vec3A, scale: Scale) -> Axis {
        let (own, axes, origin) = (self.cylinder, [Vec3A::Y, self.frame.axes.y_axis], self.frame.origin);
        let height = |axis: Vec3A, half: f32, towards: Vec3A| {
            let slope = normal.dot(axis);
            half.with_sign_of(if slope.abs() > PARALLEL { slope } else { towards.dot(axis) })
        };
        let rims = origin - axes[0] * height(axes[0], own.half_height, origin);
        let rims = rims - axes[1] * height(axes[1], other.half_height, rims);
        // A cap's own normal belongs to the whole rim, so the search starts beside it.
        if axes.iter().any(|axis| normal.dot(*axis).abs() > 0.999) {
            normal = (normal + 0.2 * rims.reject_from_normalized(normal).normalize_or_zero()).unit();
        }
        for _ in 0..MOST_STEPS {
            let [first, second] = axes.map(|axis| axis.crossed(normal));
            let sines = [first, second].map(|around| around.length().max(PARALLEL));
            let tangents = [first / sines[0], second / sines[1]];
            let offset = rims - tangents[0].crossed(axes[0]) * own.radius - tangents[1].crossed(axes[1]) * other.radius;
            let across = normal.crossed(tangents[0]);
            let (x, y) = (offset.dot(tangents[0]), offset.dot(across));
            if x * x + y * y < 0.25 * scale.slack() * scale.slack() {
                break;
            }
            let (cos, sin) = (tangents[1].dot(tangents[0]), tangents[1].dot(across));
            let (gap, bends) =
                (offset.dot(normal).max(scale.slack()), [own.radius / sines[0], other.radius / sines[1]]);
            let (xx, xy, yy) =
                (gap + bends[0] + bends[1] * cos * cos, bends[1] * cos * sin, gap + bends[1] * sin * sin);
            let step = (tangents[0] * (yy * x - xy * y) + across * (xx * y - xy * x)) / (xx * yy - xy * xy);
            normal = (normal + step.clamp_length_max(0.7 * sines[0].min(sines[1]))).normalize_or(normal);
        }
        self.best_of(Vectors::splat(normal))
    }
}

#[inline(always)]
fn signed(sizes: Vec4, like: Vec4) -> Vec4 {
    Vec4::select(like.cmplt(Vec4::ZERO), -sizes, sizes)
}

/// A vector of no length becomes the x axis.
#[inline(always)]
fn unit(vectors: Vectors) -> Vectors {
    let vectors = Vectors { x: vectors.x + TINY, ..vectors };
    vectors * (Vec4::ONE / vectors.dot(vectors).max(TINY * TINY).sqrt())
}

#[inline(always)]
fn away_from_points(cylinder: &Lathe, points: Vectors) -> Vectors {
    let outwards = unit(Vectors { y: Vec4::ZERO, ..points });
    let (side, cap) = (outwards.dot(points) - cylinder.radius, points.y.abs() - cylinder.half_height);
    // From inside the way out is through the side, since the caps' normals are tried anyway.
    let side = Vec4::select(cap.cmpgt(Vec4::ZERO), side.max(Vec4::ZERO), Vec4::ONE);
    unit(Vectors { y: signed(cap.max(Vec4::ZERO), points.y), ..outwards * side })
}

/// The best normals that are square to the lines through `points` along unit `directions`. Each lane has its own cylinder.
///
/// For a point `(x, y)` and half axes `a ≤ 1`, the normal is along `(x / u, y / (u + k))`, where `k = 1 − a²` and `u` is
/// the root of `(a x / u)² + (y / (u + k))² = 1` (Eberly, "Distance from a Point to an Ellipse"). Newton's method is
/// nearly exact on the reciprocal of that sum's square root.
fn away_from_lines([radii, half_heights]: [Vec4; 2], points: Vectors, directions: Vectors) -> Vectors {
    let sine = (directions.x * directions.x + directions.z * directions.z).sqrt();
    // Along its own axis a cylinder is a circle, and any heading will do.
    let is_tilted = sine.cmpgt(Vec4::splat(PARALLEL));
    let (x, z) = (Vec4::select(is_tilted, directions.x, points.z), Vec4::select(is_tilted, directions.z, -points.x));
    let heading = unit(Vectors { x, y: Vec4::ZERO, z });
    let short = Vectors { y: sine, ..heading * -directions.y };
    let long = Vectors { x: -heading.z, y: Vec4::ZERO, z: heading.x };
    let (along_short, along_long, per_radius) = (points.dot(short), points.dot(long), Vec4::ONE / radii);
    let x = (along_short.abs() - sine * half_heights) * per_radius;
    let (y, a, k) = (along_long.abs() * per_radius + 1e-9, directions.y.abs(), sine * sine);
    // Between the two ellipses the side's normal is the answer, unless the point is inside and nearer to a cap.
    let to_cap = a * (1.0 - y * y / k.max(TINY)).max(Vec4::ZERO).sqrt() - x;
    let x = x.max(Vec4::select(y.cmplt(k) & to_cap.cmplt(1.0 - y), Vec4::splat(1e-4), Vec4::ZERO));

    let least = (a * x).max(y - k).max(Vec4::splat(1e-9));
    let mut root = least.max(a * a);
    for _ in 0..MOST_STEPS {
        let inverses = [Vec4::ONE / root, Vec4::ONE / (root + k)];
        let [first, second] = [a * x * inverses[0], y * inverses[1]].map(|term| term * term);
        let sum = first + second;
        let next = (root + (sum.sqrt() - 1.0) * sum / (first * inverses[0] + second * inverses[1])).max(least);
        let is_found = (next - root).abs().cmple(root * 0.02).all();
        root = next;
        if is_found {
            break;
        }
    }
    unit(short * signed(x * (root + k), along_short) + long * signed((y * root).max(Vec4::splat(1e-9)), along_long))
}
