//! What the routines for pairs of shapes are given, and what they give back.

use std::ops::Range;

use glamx::{Vec3A, Vec4};

use crate::Shape;
use crate::shape::convert::Frame;
use physics_core::keep::Keep;

/// A contact point before the choice of four.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    /// Midway between the surfaces.
    pub position: Vec3A,
    pub gap: f32,
    pub id: u32,
}

/// A unit direction from A to B, and how far apart they are along it. That never exceeds their distance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub normal: Vec3A,
    pub gap: f32,
}

impl Axis {
    /// `other`, if its gap is greater.
    #[inline(always)]
    pub fn or_better(self, other: Self) -> Self {
        if other.gap > self.gap { other } else { self }
    }
}

/// The axis that two convex solids had last time.
#[derive(Clone, Copy, Debug, Default, Keep)]
pub(super) enum CachedAxis {
    #[default]
    Nothing,
    Face {
        of_b: bool,
        face: u32,
        gap: f32,
    },
    Edges {
        a: u32,
        b: u32,
        gap: f32,
    },
    Direction([f32; 3]),
}

/// The lengths, in m, by which one pair of shapes is judged.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub margin: f32,
    /// The inner radius of the thinner shape.
    pub size: f32,
    /// Gaps that differ by less than this are as good as each other.
    pub tolerance: f32,
    /// The share of the tolerance that is for the round-off of positions far from the origin.
    pub round_off: f32,
}

impl Scale {
    #[inline]
    pub fn new(a: &Shape, b: &Shape, frame: &Frame, margin: f32) -> Self {
        let (outer, size) = (lesser(a.outer_radius(), b.outer_radius()), lesser(a.size(), b.size()));
        let round_off = 2e-7 * frame.origin.abs().max_element();
        Self { margin, size, tolerance: 4e-3 * size + 2e-5 * outer + round_off, round_off }
    }

    /// How far past a face's border a point still counts as over it, so that flush corners keep their ids.
    #[inline]
    pub fn slack(self) -> f32 {
        0.25 * self.tolerance
    }

    /// Down to this gap, an axis that no nearby axis beats is taken to be the best of all.
    #[inline]
    pub fn shallow(self) -> f32 {
        -1.5 * self.tolerance
    }
}

/// Where B is headed in A's frame. What it will pass by is left out, even within the margin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heading {
    pub travel: Vec3A,
    /// The same where the shapes are nearest, if the larger one turns.
    pub sliding: Vec3A,
    /// How far it may get in any other direction, in m.
    pub spare: f32,
    /// Is lowered to the distance to the nearest solid or triangle that was left out so, in m.
    pub nearest_passed: f32,
    /// Is raised to a gap in m that two convex shapes keep all along `travel`.
    pub parting: f32,
}

impl Heading {
    /// Leaves nothing out.
    pub const ANY: Self = Self::new(Vec3A::ZERO, f32::MAX);

    pub const fn new(travel: Vec3A, spare: f32) -> Self {
        Self { travel, sliding: travel, spare, nearest_passed: f32::MAX, parting: f32::MIN }
    }
}

/// `f32::min` without its care for NaN, which costs three instructions.
#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The points of one pair of convex solids, at the end of a buffer that may hold others.
pub(super) struct Patch<'a> {
    buffer: &'a mut Vec<Candidate>,
    start: usize,
    pub scale: Scale,
    /// As in a [`Heading`].
    pub travel: Vec3A,
    spare: f32,
}

impl<'a> Patch<'a> {
    #[inline]
    pub fn new(buffer: &'a mut Vec<Candidate>, scale: Scale) -> Self {
        Self::headed(buffer, scale, &Heading::ANY)
    }

    #[inline]
    pub fn headed(buffer: &'a mut Vec<Candidate>, scale: Scale, heading: &Heading) -> Self {
        Self { start: buffer.len(), buffer, scale, travel: heading.travel, spare: heading.spare }
    }

    /// Whether the solids are too far apart along an axis to need any point, which ends the search for a better one.
    #[inline(always)]
    pub fn is_clear(&self, axis: Axis) -> bool {
        axis.gap > lesser(self.spare - lesser(self.travel.dot(axis.normal), 0.0), self.scale.margin)
    }

    /// Adds a contact at `on_b`, a point of B's surface, if it is within the margin.
    #[inline(always)]
    pub fn add(&mut self, on_b: Vec3A, normal: Vec3A, gap: f32, id: u32) {
        if gap <= self.scale.margin {
            self.buffer.push(Candidate { position: on_b - normal * (0.5 * gap), gap, id });
        }
    }

    /// Adds a place midway between the surfaces, followed by its gap.
    #[inline(always)]
    pub fn add_midway(&mut self, point: Vec4, id: u32) {
        self.buffer.push(Candidate { position: Vec3A::from_vec4(point), gap: point.w, id });
    }

    #[inline]
    pub fn points(&self) -> &[Candidate] {
        &self.buffer[self.start..]
    }

    #[inline]
    pub fn points_mut(&mut self) -> &mut [Candidate] {
        &mut self.buffer[self.start..]
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.buffer.len() == self.start
    }

    #[inline]
    pub fn clear(&mut self) {
        self.buffer.truncate(self.start);
    }

    #[inline]
    pub fn retain(&mut self, keep: impl Fn(&Candidate) -> bool) {
        self.buffer.extract_if(self.start.., |point| !keep(point)).for_each(drop);
    }

    #[inline]
    pub fn least_gap(&self) -> f32 {
        least_gap(self.points())
    }

    #[inline]
    pub fn deepest(&self) -> Option<&Candidate> {
        self.points().iter().reduce(|best, point| if point.gap < best.gap { point } else { best })
    }

    /// Whether the points are as close as `axis` says the solids are, which shows that no nearby axis is better.
    #[inline]
    pub fn confirms(&self, axis: Axis) -> bool {
        self.least_gap() <= axis.gap + self.scale.tolerance
    }

    /// Turns a result for B against A, in B's frame, into one for A against B.
    #[inline]
    pub fn flip(&mut self, axis: Axis, b_in_a: &Frame) -> Axis {
        self.points_mut().iter_mut().for_each(|point| point.position = b_in_a.point(point.position));
        Axis { normal: -(b_in_a.axes * axis.normal), gap: axis.gap }
    }

    #[inline]
    pub fn into_piece(self, normal: Vec3A, near_edge: bool) -> Option<Piece> {
        let points = self.start..self.buffer.len();
        (!self.is_empty()).then(|| Piece {
            normal,
            gap: self.least_gap(),
            points,
            parts: [0; 2],
            near_edge,
            is_face: false,
            is_ahead: false,
        })
    }
}

#[inline]
pub(super) fn least_gap(points: &[Candidate]) -> f32 {
    points.iter().fold(f32::INFINITY, |least, point| lesser(point.gap, least))
}

/// The contact of one part with another, before those that share a normal are merged.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub normal: Vec3A,
    pub gap: f32,
    pub points: Range<usize>,
    pub parts: [u32; 2],
    pub near_edge: bool,
    /// Whether the normal is a triangle's own.
    pub is_face: bool,
    /// Whether the solid is not over that triangle yet.
    pub is_ahead: bool,
}

impl Piece {
    /// Is added to its points' ids, to tell them from those of other parts.
    #[inline]
    pub fn salt(&self) -> u32 {
        mix(mix(0, self.parts[0]), self.parts[1])
    }
}

/// One id for two numbers.
#[inline(always)]
pub(super) fn mix(first: u32, second: u32) -> u32 {
    (first.rotate_left(15) ^ second).wrapping_mul(0x9e37_79b1)
}
