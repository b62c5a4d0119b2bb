//! Boxes, hulls and triangles against boxes and hulls, by separating axes (Gregorius, GDC 2013).
//!
//! Edges are the costly part of that search. It is skipped when last time's axis, or the best face, is confirmed
//! by the points that it gives.

use glamx::{Vec3A, Vec4};
use physics_core::internal::Portable;
use smallvec::SmallVec;

use super::clip;
use super::cuboid::has_parallel_axes;
use super::patch::{Axis, CachedAxis, Patch, lesser, mix};
use super::solid::Polyhedron;
use crate::shape::convert::Frame;
use crate::shape::hull::Edge;
use crate::shape::portable::PortableVector;
use crate::shape::wide::{Edges, Vectors, arg_max_lane, blocks_of_four, lanes_in_use, set_bits};

/// An axis from two edges that is this close to a face's normal gets all of that face's points, or it would rock.
pub(super) const NEARLY_FLAT: f32 = 0.985;

/// In an overlap of over this share of the size, last time's axis is not trusted.
const DEEP: f32 = 0.25;

/// The best axes that were found where the nearest features are a vertex and an edge or two vertices, which none of them covers.
#[derive(Clone, Copy)]
pub(super) struct NearCorner {
    pub of_face: Axis,
    pub best: Axis,
}

#[inline]
pub(super) fn touch<A: Polyhedron, B: Polyhedron>(
    a: &A,
    b: &B,
    frame: &Frame,
    last_axis: &mut CachedAxis,
    patch: &mut Patch,
) -> Result<Axis, NearCorner> {
    let pair = Pair { a, b, frame };
    pair.recall(*last_axis, patch).or_else(|clipped| pair.search(last_axis, clipped, patch))
}

/// The face whose points are in the patch.
#[derive(Clone, Copy)]
struct Clipped {
    of_b: bool,
    face: usize,
    axis: Axis,
}

struct Pair<'a, A, B> {
    a: &'a A,
    b: &'a B,
    frame: &'a Frame,
}

impl<A: Polyhedron, B: Polyhedron> Pair<'_, A, B> {
    /// Gives last time's axis if it holds. If not, a search may still come back to the face that was tried.
    #[inline(always)]
    fn recall(&self, last_axis: CachedAxis, patch: &mut Patch) -> Result<Axis, Option<Clipped>> {
        let scale = patch.scale;
        // An overlap that has grown may have come from another side, and a deep one may be left by another.
        let is_no_deeper =
            |axis: Axis, before: f32| axis.gap >= (lesser(before, 0.0) - scale.tolerance).max(-DEEP * scale.size);
        match last_axis {
            CachedAxis::Face { of_b, face, gap } => {
                let face = face as usize;
                if face >= if of_b { self.b.face_count() } else { self.a.face_count() } {
                    return Err(None);
                }
                if gap > 0.0 {
                    let axis = self.along(self.normal_of(of_b, face));
                    if patch.is_clear(axis) {
                        return Ok(axis);
                    }
                }
                let axis = self.clip_face(of_b, face, patch);
                let holds = patch.is_clear(axis) || is_no_deeper(axis, gap) && patch.confirms(axis);
                if holds { Ok(axis) } else { Err(Some(Clipped { of_b, face, axis })) }
            }
            CachedAxis::Edges { a, b, gap } => {
                let edges = self.edges(a as usize, b as usize);
                let axis = edge_axis(&edges).ok_or(None)?;
                let holds = patch.is_clear(axis)
                    || is_no_deeper(axis, gap) && self.cross_edges(&edges, axis, mix(a, !b), patch);
                holds.then_some(axis).ok_or(None)
            }
            CachedAxis::Direction(normal) => {
                Some(self.along(normal.into())).filter(|&it| patch.is_clear(it)).ok_or(None)
            }
            CachedAxis::Nothing => Err(None),
        }
    }

    #[inline(always)]
    fn along(&self, normal: Vec3A) -> Axis {
        let reach = self.a.reach(normal) + self.b.reach(self.frame.local_direction(-normal));
        Axis { normal, gap: normal.dot(self.frame.origin) - reach }
    }

    /// From A to B.
    #[inline(always)]
    fn normal_of(&self, of_b: bool, face: usize) -> Vec3A {
        if of_b { -(self.frame.axes * self.b.plane(face).0) } else { self.a.plane(face).0 }
    }

    #[inline(never)]
    fn search(
        &self,
        last_axis: &mut CachedAxis,
        clipped: Option<Clipped>,
        patch: &mut Patch,
    ) -> Result<Axis, NearCorner> {
        let scale = patch.scale;
        let mut parts = |of_b: bool, face: usize, gap: f32| {
            let axis = Some(Axis { normal: self.normal_of(of_b, face), gap }).filter(|&axis| patch.is_clear(axis))?;
            patch.clear();
            *last_axis = CachedAxis::Face { of_b, face: face as u32, gap };
            Some(axis)
        };
        let (gap_a, face_a) = self.a.best_face(self.b, self.frame);
        if let Some(axis) = parts(false, face_a, gap_a) {
            return Ok(axis);
        }
        let (gap_b, face_b) = self.b.best_face(self.a, &self.frame.inverse());
        if let Some(axis) = parts(true, face_b, gap_b) {
            return Ok(axis);
        }
        let of_b = gap_b > lesser(gap_a + scale.slack(), scale.margin);
        let face = if of_b { face_b } else { face_a };
        let flat = match clipped {
            Some(clipped) if (clipped.of_b, clipped.face) == (of_b, face) => clipped.axis,
            _ => {
                patch.clear();
                self.clip_face(of_b, face, patch)
            }
        };
        *last_axis = CachedAxis::Face { of_b, face: face as u32, gap: flat.gap };
        if patch.is_clear(flat) || flat.gap > scale.shallow() && patch.confirms(flat) {
            return Ok(flat);
        }

        if let Some((axis, [a, b])) = self.best_edges([face_a, face_b], flat.gap + scale.slack(), scale.margin) {
            patch.clear();
            *last_axis = CachedAxis::Edges { a: a as u32, b: b as u32, gap: axis.gap };
            let id = mix(a as u32, !(b as u32));
            let holds = patch.is_clear(axis) || self.cross_edges(&self.edges(a, b), axis, id, patch);
            return if holds { Ok(axis) } else { Err(NearCorner { of_face: flat, best: axis }) };
        }
        // Apart, and near a corner, the face's points may be farther than the nearest ones.
        if patch.is_empty() || flat.gap > 0.0 && patch.least_gap() > flat.gap + scale.tolerance {
            patch.clear();
            return Err(NearCorner { of_face: flat, best: flat });
        }
        Ok(flat)
    }

    fn clip_face(&self, of_b: bool, face: usize, patch: &mut Patch) -> Axis {
        if of_b {
            let axis = clip_against(self.b, face, !0, self.a, &self.frame.inverse(), patch);
            patch.flip(axis, self.frame)
        } else {
            clip_against(self.a, face, 0, self.b, self.frame, patch)
        }
    }

    /// Both edges in A's frame.
    #[inline(always)]
    fn edges(&self, a: usize, b: usize) -> [Edge; 2] {
        let (Edge { start, span, wings }, axes) = (self.b.edge(b), self.frame.axes);
        let wings = [axes * wings[0], axes * wings[1]];
        [self.a.edge(a), Edge { start: self.frame.point(start), span: axes * span, wings }]
    }

    /// The pair of edges with the greatest gap, if that is above `least`. Works in B's frame.
    fn best_edges(&self, [face_a, face_b]: [usize; 2], mut least: f32, margin: f32) -> Option<(Axis, [usize; 2])> {
        if let (Some(a), Some(b)) = (self.a.as_cuboid(), self.b.as_cuboid())
            && !has_parallel_axes(self.frame)
        {
            return a.best_edges(&b, self.frame, least);
        }
        let back = self.frame.inverse();
        let (of_a, of_b) = (self.a.plane(face_a), self.b.plane(face_b));
        let deepest_of_b = || self.frame.point(self.b.farthest(back.axes * -of_a.0));
        let deepest_of_a = || back.point(self.a.farthest(self.frame.axes * -of_b.0));
        let mut own = SmallVec::new();
        Sieve::new(of_b, self.frame, deepest_of_b(), least, margin).sift(self.a, &mut own);

        // The few edges of a hull that are worth trying are packed side by side.
        let (mut theirs, mut blocks) = (SmallVec::new(), SmallVec::<[Edges; 4]>::new());
        if let Some(stored) = self.b.stored_edges() {
            Sieve::new(of_a, &back, deepest_of_a(), least, margin).sift(self.b, &mut theirs);
            blocks_of_four(&theirs).for_each(|four| blocks.push(Edges::picked(stored, four)));
        } else {
            (0..self.b.edge_count().div_ceil(4)).for_each(|block| blocks.push(self.b.edge_block(block)));
        }

        let mut best = None;
        for index in own.iter().map(|&index| index as usize) {
            let Edge { start, span, wings } = self.a.edge(index);
            let wings = [back.axes * wings[0], back.axes * wings[1]];
            let edge = Edge { start: back.point(start), span: back.axes * span, wings };
            if let Some((axis, place)) = best_partner(&edge, &blocks, least) {
                least = axis.gap;
                let other = theirs.get(place).map_or(place, |&other| other as usize);
                best = Some((Axis { normal: -(self.frame.axes * axis.normal), gap: axis.gap }, [index, other]));
            }
        }
        best
    }

    /// Adds the point where two edges cross, and says whether they do.
    fn cross_edges(&self, [a, b]: &[Edge; 2], axis: Axis, id: u32, patch: &mut Patch) -> bool {
        let (across_a, across_b) = (a.span.crossed(axis.normal), b.span.crossed(axis.normal));
        let between = b.start - a.start;
        let (on_a, on_b) =
            (between.dot(across_b) / a.span.dot(across_b), -between.dot(across_a) / b.span.dot(across_a));
        if !((-1e-3..=1.001).contains(&on_a) && (-1e-3..=1.001).contains(&on_b)) {
            return false;
        }
        // The sine between the axis and the normal of a face at either edge.
        let sines = Vectors::new([a.wings[0], a.wings[1], b.wings[0], b.wings[1]]).along(axis.normal);
        if (sines * sines).cmplt(Vec4::splat(1.0 - NEARLY_FLAT * NEARLY_FLAT)).any() {
            let towards_a = self.frame.local_direction(-axis.normal);
            let (face_a, face_b) = (self.a.face_towards(axis.normal).1, self.b.face_towards(towards_a).1);
            let of_b = self.b.plane(face_b).0.dot(towards_a) > self.a.plane(face_a).0.dot(axis.normal);
            self.clip_face(of_b, if of_b { face_b } else { face_a }, patch);
            if (patch.least_gap() - axis.gap).abs() <= patch.scale.tolerance {
                return true;
            }
            patch.clear();
        }
        patch.add(b.start + b.span * on_b, axis.normal, axis.gap, id);
        true
    }
}

/// Rules out the edges of one solid that can give no axis with a gap above some least one. It is in that solid's frame.
struct Sieve {
    /// An edge that stays above this plane is too far outside the other's best face to be near it, or the way out of it.
    up: Vec3A,
    ceiling: f32,
    /// An edge's axes are blends of its faces' normals. So this point of the other must be above `floor` for one of them.
    point: Vec3A,
    floor: f32,
}

impl Sieve {
    /// The other solid lies at `frame`, and has the best face `(up, level)` in its own.
    #[inline(always)]
    fn new((up, level): (Vec3A, f32), frame: &Frame, point: Vec3A, least: f32, margin: f32) -> Self {
        let up = frame.axes * up;
        Self { up, ceiling: level + up.dot(frame.origin) + margin.max(-least), point, floor: lesser(least, 0.0) }
    }

    #[inline(always)]
    fn sift(&self, solid: &impl Polyhedron, kept: &mut SmallVec<[u32; 32]>) {
        let count = solid.edge_count();
        for first in (0..count).step_by(32) {
            let mut bits = 0;
            for start in (first..count.min(first + 32)).step_by(4) {
                let Edges { starts, spans, normals: [left, right] } = solid.edge_block(start / 4);
                let lowest = starts.along(self.up) + spans.along(self.up).min(Vec4::ZERO);
                let offsets = Vectors::splat(self.point) - starts;
                let is_seen = left.dot(offsets).max(right.dot(offsets)).cmpge(Vec4::splat(self.floor));
                let passes = is_seen & lowest.cmple(Vec4::splat(self.ceiling));
                bits |= (passes.bitmask() & lanes_in_use(start, count)) << (start - first);
            }
            set_bits(bits).for_each(|place| kept.push((first + place) as u32));
        }
    }
}

fn clip_against(
    owner: &impl Polyhedron,
    face: usize,
    salt: u32,
    other: &impl Polyhedron,
    frame: &Frame,
    patch: &mut Patch,
) -> Axis {
    let mut store = None;
    let mut face = owner.face(face, &mut store);
    face.id ^= salt;
    clip::polyhedron(&face, other, frame, patch)
}

/// The place among a solid's edges of the one whose axis with `edge` has the greatest gap, if that is above `least`.
///
/// Only an edge on the outline of the solid, as seen along `edge`, can give an axis: the blend of its two normals
/// that is square to `edge`. That is the crossing of their arcs on the Gauss map, and it is sound for parallel edges.
fn best_partner(edge: &Edge, blocks: &[Edges], mut least: f32) -> Option<(Axis, usize)> {
    let mut best = None;
    for (block, edges) in blocks.iter().enumerate() {
        let [left, right] = edges.normals;
        let (left_slope, right_slope) = (left.along(edge.span), right.along(edge.span));
        let axes = left * right_slope.abs() + right * left_slope.abs();
        let supported = axes.along(edge.wings[0]).min(axes.along(edge.wings[1])).cmpge(Vec4::ZERO);
        let valid = (left_slope * right_slope).cmplt(Vec4::ZERO) & supported;
        if valid.any() {
            let lengths = axes.dot(axes).sqrt();
            let gaps = axes.dot(Vectors::splat(edge.start) - edges.starts) / lengths;
            let (gap, lane) = arg_max_lane(Vec4::select(valid & lengths.cmpgt(Vec4::splat(1e-15)), gaps, Vec4::MIN));
            if gap > least {
                least = gap;
                best = Some((Axis { normal: axes.lane(lane) / lengths[lane], gap }, 4 * block + lane));
            }
        }
    }
    best
}

/// The axis of two edges, if both solids reach farthest along it with these edges.
#[inline(always)]
fn edge_axis([a, b]: &[Edge; 2]) -> Option<Axis> {
    let cross = a.span.crossed(b.span);
    let squared = cross.length_squared();
    let outwards = -cross.dot(a.wings[0] + a.wings[1]);
    let normal = cross * (1.0 / squared.sqrt()).with_sign_of(outwards);
    let wings = Vectors::new([a.wings[0], a.wings[1], -b.wings[0], -b.wings[1]]);
    let is_clear = squared > 1e-6 * a.span.length_squared() * b.span.length_squared();
    (is_clear && wings.along(normal).cmple(Vec4::ZERO).all())
        .then(|| Axis { normal, gap: normal.dot(b.start - a.start) })
}
