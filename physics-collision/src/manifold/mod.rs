//! Contact manifolds between any two shapes.
//!
//! A routine for two convex solids finds the axis along which they are farthest apart, and clips the features
//! that face each other. Meshes and compounds run those routines on their parts, and merge what comes out.

mod clip;
mod composite;
mod convex;
mod cuboid;
mod curved;
mod cylinder;
mod foreign;
mod gjk;
mod graze;
mod hull;
mod lathe;
mod merge;
mod mesh;
mod parting;
mod patch;
mod polyhedra;
mod round;
mod seam;
mod segment;
mod skirt;
mod solid;
mod surface;
mod triangle;
mod two_meshes;
mod valley;

use physics_core::internal::lanes::prefetch;
use physics_core::keep::Keep;
use physics_core::{LocalPose, Vector};

use crate::Shape;
use crate::shape::Kind;
use crate::shape::convert::Frame;
use composite::{Nearby, Part};
use convex::Convex;
pub(crate) use graze::{Passage, graze};
use mesh::Mover;
pub(crate) use parting::stay_parted;
use patch::{CachedAxis, Candidate, Patch, Piece, Scale};
pub(crate) use patch::{Heading, lesser};
pub use seam::smooth_seam;
pub(crate) use skirt::{is_flat_hull, skirt};
pub(crate) use surface::{Curvature, curvature, has_face_under, is_polyhedron};

/// One point of a [`Manifold`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ManifoldPoint {
    /// Midway between the surfaces, in A's frame.
    pub position: Vector,
    /// The distance between the surfaces in m. Below zero they overlap.
    pub gap: f32,
    /// Names the features that meet here, and stays the same while they do.
    pub id: u32,
}

/// Up to four points that share a normal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Manifold {
    /// A unit vector from A to B, in A's frame.
    pub normal: Vector,
    /// The first `len` count.
    pub points: [ManifoldPoint; 4],
    /// From 1 to 4.
    pub len: u8,
    /// Whether another collider that lies flush with A could make this a ghost contact.
    pub near_edge: bool,
    /// The triangle or part of A and of B, and 0 for a convex shape. Of merged parts, the deepest is named.
    pub parts: [u32; 2],
}

impl Manifold {
    /// The smallest gap, in m.
    #[inline]
    pub fn gap(&self) -> f32 {
        self.points().iter().fold(f32::MAX, |least, point| patch::lesser(point.gap, least))
    }

    /// The points that count.
    #[inline]
    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..usize::from(self.len)]
    }
}

/// What one pair of shapes remembers between calls. Reset it when either shape changes.
///
/// It breaks ties between axes that are as good as each other, so it is part of a world's state.
#[derive(Debug, Default, Keep)]
pub struct PairCache(Remembered);

const _: () = assert!(size_of::<PairCache>() <= 16);

#[derive(Clone, Debug, Keep)]
enum Remembered {
    /// Of two convex solids.
    Axis(CachedAxis),
    /// Of a mesh or a compound.
    Parts(Box<Nearby>),
}

impl Default for Remembered {
    fn default() -> Self {
        Self::Axis(CachedAxis::Nothing)
    }
}

impl Clone for PairCache {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        match (&mut self.0, &source.0) {
            (Remembered::Parts(own), Remembered::Parts(theirs)) => own.clone_from(theirs),
            (own, theirs) => *own = theirs.clone(),
        }
    }
}

impl PairCache {
    /// Whether one that was read from a file is safe to use.
    pub fn is_sound(&self) -> bool {
        self.parts().is_none_or(Nearby::is_sound)
    }

    /// Whether it is for a mesh or a compound.
    #[inline(always)]
    pub fn has_parts(&self) -> bool {
        self.parts().is_some()
    }

    /// Starts to fetch what is kept of a mesh or a compound.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.parts().into_iter().for_each(|nearby| prefetch(nearby));
    }

    /// Starts to fetch the list of its parts, some time after [`prefetch`](Self::prefetch).
    #[inline(always)]
    pub fn prefetch_parts(&self) {
        self.parts().into_iter().for_each(|nearby| prefetch(nearby.parts.as_ptr().cast::<[Part; 8]>()));
    }

    /// Starts to fetch the triangles of `shape` that were within `reach` m, some time after the list of them.
    #[inline(always)]
    pub fn prefetch_triangles(&self, shape: &Shape, reach: f32) {
        if let (Some(nearby), Kind::Mesh(mesh)) = (self.parts(), shape.kind()) {
            // The first triangle stands in for those that are not wanted, which saves a branch.
            nearby.parts.iter().for_each(|part| mesh.prefetch(part.index * u32::from(part.clearance < reach)));
        }
    }

    #[inline(always)]
    fn parts(&self) -> Option<&Nearby> {
        if let Remembered::Parts(nearby) = &self.0 { Some(nearby) } else { None }
    }

    #[inline(always)]
    fn last_axis(&mut self) -> &mut CachedAxis {
        if self.has_parts() {
            *self = Self::default();
        }
        let Remembered::Axis(axis) = &mut self.0 else { unreachable!("it was just reset") };
        axis
    }

    #[inline(always)]
    fn nearby(&mut self) -> &mut Nearby {
        if !self.has_parts() {
            self.0 = Remembered::Parts(Nearby::boxed());
        }
        let Remembered::Parts(nearby) = &mut self.0 else { unreachable!("it was just made") };
        nearby
    }
}

/// Buffers that one thread reuses for every pair.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    points: Vec<Candidate>,
    pieces: Vec<Piece>,
    merged: Vec<Candidate>,
    /// The places of the nearby triangles whose boxes are within the margin.
    sighted: Vec<usize>,
    beside: Vec<valley::Beside>,
    /// How far B may move before it gets to a plane that rises from the one that it rides on, in m.
    nearest_valley: f32,
}

/// Appends the manifolds whose points have a gap of at most `margin` m.
///
/// If it appends nothing, it returns a lower bound on the distance between the shapes, in m.
pub fn collide(
    a: &Shape,
    b: &Shape,
    b_in_a: &LocalPose,
    margin: f32,
    cache: &mut PairCache,
    scratch: &mut Scratch,
    out: &mut Vec<Manifold>,
) -> f32 {
    collide_along([a, b], &Frame::new(b_in_a), margin, &mut { Heading::ANY }, cache, scratch, out)
}

/// As [`collide`], for a B whose heading is known.
pub(crate) fn collide_along(
    [a, b]: [&Shape; 2],
    frame: &Frame,
    margin: f32,
    heading: &mut Heading,
    cache: &mut PairCache,
    scratch: &mut Scratch,
    out: &mut Vec<Manifold>,
) -> f32 {
    let scale = Scale::new(a, b, frame, margin);
    scratch.points.clear();
    if let (Some(first), Some(second)) = (Convex::of(a), Convex::of(b)) {
        let mut patch = Patch::headed(&mut scratch.points, scale, heading);
        let axis = convex::touch(&first, &second, frame, cache.last_axis(), &mut patch);
        if patch.is_clear(axis) {
            heading.nearest_passed = axis.gap;
        } else if !scratch.points.is_empty() {
            let manifold = merge::append(axis.normal, &scratch.points, scale, out);
            manifold.near_edge = seam::is_near_edge(&first, frame.point(second.centre()), axis.normal);
        }
        heading.parting = axis.gap + lesser(heading.travel.dot(axis.normal), 0.0);
        return axis.gap.max(0.0);
    }
    if !(frame.origin.is_finite() && frame.axes.is_finite() && margin.is_finite()) {
        return 0.0;
    }
    scratch.pieces.clear();
    scratch.nearest_valley = f32::MAX;
    let distance = match (a.kind(), Convex::of(b)) {
        (Kind::Mesh(mesh), Some(solid)) => {
            mesh::gather((a, mesh), &Mover::new(b, solid, frame), scale, heading, cache, scratch)
        }
        _ => composite::gather(a, b, frame, (margin, heading.sliding), cache, scratch),
    };
    heading.nearest_passed = lesser(scratch.nearest_valley, heading.nearest_passed);
    merge::pieces(scratch, [a, b], scale, out);
    distance.max(0.0)
}
