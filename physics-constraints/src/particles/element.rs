//! Constraints among the particles of one group.

use crate::lanes::Block;
use crate::lanes::prelude::*;
use physics_core::Vector;
use physics_core::keep::{CloneInPlace, Keep};

/// `R` rows on `N` particles, with `P` numbers that describe the shape at rest.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
pub struct Element<const N: usize, const R: usize, const P: usize> {
    /// Their indices in the group. No two are the same.
    pub particles: [u32; N],
    /// What the numbers mean is told with each kind.
    pub shape: [f32; P],
    /// Each row's force over its error. It is infinite for a rigid row, and zero for one that has broken.
    pub stiffness: [f32; R],
    /// What each row exerted at the end of the last step, along its gradient.
    pub force: [f32; R],
}

/// Keeps a particle within a ball. Its shape is the centre in the group's frame, its velocity, and the radius.
pub type Leash = Element<1, 1, 7>;
/// Keeps a distance. Its shape is that distance, the force at which it yields, and that at which it breaks.
pub type Edge = Element<2, 1, 3>;
/// Keeps the bend at the middle particle. Its shape is the length of the difference of the two unit tangents.
pub type Kink = Element<3, 1, 1>;
/// Keeps the angle between two triangles on the edge of the first two particles. Its shape is its cosine and sine.
pub type Hinge = Element<4, 1, 2>;
/// Keeps a triangle's size and shape. Its shape is `u`, `v` and `w`: at rest, the edges from the first corner
/// give the plane's axes as `u e₁` and `v e₁ + w e₂`. Its rows are the strain's trace and its two shears.
pub type Membrane = Element<3, 3, 3>;
/// A stable Neo-Hookean solid. Its shape is the gradients of the last three corners' shape functions at rest.
/// Its rows are the distortion, with a stiffness of `2 μ V`, and the change of volume, with `(λ + 2 μ / 3) V`.
pub type Tetrahedron = Element<4, 2, 9>;

impl<const N: usize, const R: usize, const P: usize> Element<N, R, P> {
    /// One that exerts nothing yet.
    pub fn new(particles: [u32; N], shape: [f32; P], stiffness: [f32; R]) -> Self {
        Self { particles, shape, stiffness, force: [0.0; R] }
    }
}

/// The elements of a group, by kind.
#[derive(CloneInPlace, Debug, Default, Keep)]
#[allow(missing_docs, reason = "the types describe the fields")]
pub struct Elements {
    pub leashes: Vec<Leash>,
    pub kinks: Vec<Kink>,
    pub hinges: Vec<Hinge>,
    pub membranes: Vec<Membrane>,
    pub tetrahedra: Vec<Tetrahedron>,
    pub edges: Vec<Edge>,
}

/// The elements of a batch, by kind.
#[derive(Default)]
#[allow(missing_docs, reason = "the types describe the fields")]
pub struct ElementBlocks {
    pub leashes: Coloured<ElementBlock<1, 1, 7>, 1>,
    pub kinks: Coloured<ElementBlock<3, 1, 1>, 3>,
    pub hinges: Coloured<ElementBlock<4, 1, 2>, 4>,
    pub membranes: Coloured<ElementBlock<3, 3, 3>, 3>,
    pub tetrahedra: Coloured<ElementBlock<4, 2, 9>, 4>,
    pub edges: Coloured<ElementBlock<2, 1, 3>, 2>,
}

/// A solver's own state for each row of each block of elements, in the order of [`ElementBlocks`].
#[derive(Default)]
#[allow(missing_docs, reason = "the names describe the fields")]
pub struct PerRow<T> {
    pub leashes: Vec<[T; 1]>,
    pub kinks: Vec<[T; 1]>,
    pub hinges: Vec<[T; 1]>,
    pub membranes: Vec<[T; 3]>,
    pub tetrahedra: Vec<[T; 2]>,
    pub edges: Vec<[T; 1]>,
}

/// Runs `$body` for each kind of element, with each `$name` bound to that kind's field of `$owner`. The stiffest
/// kinds come last, so that a sweep ends with their errors the smallest.
#[doc(hidden)]
#[macro_export]
macro_rules! each_kind {
    (@all $bindings:tt $body:expr, $($kind:ident)*) => {{
        $($crate::each_kind!(@one $kind $bindings $body);)*
    }};
    (@one $kind:ident [$($name:pat = $owner:expr),*] $body:expr) => {{
        $(
            #[allow(clippy::toplevel_ref_arg, reason = "the caller's pattern says how the field is borrowed")]
            let $name = $owner.$kind;
        )*
        $body
    }};
    (@but_edges $bindings:tt $body:expr) => {
        $crate::each_kind!(@all $bindings $body, leashes kinks hinges membranes tetrahedra)
    };
    ($bindings:tt $body:expr) => {
        $crate::each_kind!(@all $bindings $body, leashes kinks hinges membranes tetrahedra edges)
    };
}

/// Elements of one kind, side by side.
#[derive(Clone)]
pub struct ElementBlock<const N: usize, const R: usize, const P: usize> {
    /// Their particles.
    pub slots: Slots<N>,
    /// Whether any can yield or break.
    pub limited: bool,
    /// Whether they are edges of ropes, whose ringing no small step is chosen to resolve.
    pub(super) chained: bool,
    /// Whether they have left for the chains, so that no lane is in use.
    pub(super) lifted: bool,
    /// Where the corners were at the start of the step, from the first one or from a leash's centre.
    pub start: [[Column; 3]; N],
    /// As in [`Element`].
    pub shape: [Column; P],
    /// As in [`Element`].
    pub stiffness: [Column; R],
    /// Each row's force times the small step.
    pub impulse: [Column; R],
    pub(super) gradient: [[[Column; 3]; N]; R],
}

impl<const N: usize, const R: usize, const P: usize> Default for ElementBlock<N, R, P> {
    fn default() -> Self {
        let zero = Column::default();
        Self {
            slots: Slots::default(),
            limited: false,
            chained: false,
            lifted: false,
            start: [[zero; 3]; N],
            shape: [zero; P],
            stiffness: [zero; R],
            impulse: [zero; R],
            gradient: [[[zero; 3]; N]; R],
        }
    }
}

impl<const N: usize, const R: usize, const P: usize> Block<N> for ElementBlock<N, R, P> {
    const COLOURS: usize = 128;
    const GROUNDED_LAST: bool = false;
    const MIXES_CLASSES: bool = false;
    const GRAIN: usize = 24;

    #[inline]
    fn assign(&mut self, slots: &Slots<N>, _: &[u32; BLOCK]) {
        self.slots = *slots;
    }
}

impl<const N: usize, const R: usize, const P: usize> ElementBlock<N, R, P> {
    /// Whether the first row measures a length that is zero at rest, so that its gradient may point anywhere
    /// from one step to the next. What it held along the old gradient is then of no use.
    pub const SWIVELS: bool = matches!((N, R), (3, 1) | (4, 2));

    /// How many lanes are used.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty, reason = "no block is empty")]
    pub fn len(&self) -> usize {
        if N == 2 && self.lifted { 0 } else { self.slots.len() }
    }

    /// Fills a lane, for a group whose particles are at `positions`.
    #[inline]
    pub(super) fn load(&mut self, lane: usize, element: &Element<N, R, P>, positions: &[Vector]) {
        let shape = &element.shape[..];
        let from = if N == 1 { Vector::from_row_slice(&shape[..3]) } else { positions[element.particles[0] as usize] };
        for (corner, &particle) in element.particles.iter().enumerate() {
            let start = positions[particle as usize] - from;
            (0..3).for_each(|axis| self.start[corner][axis].0[lane] = start[axis]);
        }
        (0..P).for_each(|index| self.shape[index].0[lane] = shape[index]);
        for row in 0..R {
            (self.stiffness[row].0[lane], self.impulse[row].0[lane]) = (element.stiffness[row], element.force[row]);
        }
        self.limited |= N == 2 && shape[1].min(shape[2]) < f32::INFINITY;
    }

    /// Stores what a step has changed in a lane. It had `rate` small steps a second.
    #[inline]
    pub(super) fn store(&self, lane: usize, element: &mut Element<N, R, P>, rate: f32) {
        element.force = std::array::from_fn(|row| self.impulse[row].0[lane] * rate);
        if N == 1 {
            element.shape[P - 1] = self.shape[P - 1].0[lane];
        } else if self.limited {
            let shape = &mut element.shape[..];
            shape[0] = if shape[1] < f32::INFINITY { self.shape[0].0[lane] } else { shape[0] };
            element.stiffness[0] = if self.stiffness[0].0[lane] == 0.0 { 0.0 } else { element.stiffness[0] };
        }
    }

    /// The stiffness to solve a row with, in place of its `own`, if the solver can hold the `most`. An elastic row keeps
    /// its own, which the small steps resolve.
    #[inline(always)]
    pub fn stiffness_within<S: Token>(&self, lanes: Lanes<S>, own: Wide<S>, most: Wide<S>) -> Wide<S> {
        let is_resolved = own.simd_lt(lanes.splat(if self.chained { 0.0 } else { f32::INFINITY }));
        (is_resolved & most.simd_gt(lanes.splat(0.0))).select(own, lanes.min(own, most))
    }

    /// Keeps a row's gradients for later sweeps.
    #[inline(always)]
    pub fn keep_gradient<S: Token>(&mut self, lanes: Lanes<S>, row: usize, gradient: &[V3<S>; N]) {
        for corner in usize::from(N == 2)..N {
            lanes.store_all(&mut self.gradient[row][corner], gradient[corner].0);
        }
    }

    /// The gradients that were kept.
    #[inline(always)]
    pub fn kept_gradient<S: Token>(&self, lanes: Lanes<S>, row: usize) -> [V3<S>; N] {
        let mut gradient = [-lanes.v3(&self.gradient[row][N - 1]); N];
        for corner in usize::from(N == 2)..N {
            gradient[corner] = lanes.v3(&self.gradient[row][corner]);
        }
        gradient
    }

    /// The kept gradient at one corner of one element.
    pub fn gradient_of(&self, row: usize, corner: usize, lane: usize) -> Vector {
        let of = |corner: usize| super::link::lane_of(&self.gradient[row][corner], lane);
        if N == 2 && corner == 0 { -of(1) } else { of(corner) }
    }

    /// Lets edges that `stiffness` would load beyond their yield force take a new length. Returns the error left.
    #[inline(always)]
    pub fn flow<S: Token>(&mut self, lanes: Lanes<S>, error: Wide<S>, stiffness: Wide<S>) -> Wide<S> {
        /// The share of its present length at rest that an edge can lose in one small step, so that some remains.
        const MOST_LOSS: f32 = 0.5;
        if N != 2 || !self.limited {
            return error;
        }
        let shape = &mut self.shape[..];
        let (rest, elastic) = (lanes.load(&shape[0]), lanes.load(&shape[1]) / stiffness);
        let plastic = lanes.max(error - lanes.clamp(error, -elastic, elastic), rest * -MOST_LOSS);
        let plastic = lanes.only(error.abs().simd_gt(elastic), plastic);
        lanes.store(&mut shape[0], rest + plastic);
        error - plastic
    }

    /// Holds an impulse over `step` seconds within what the elements can exert, and breaks those that it overloads.
    #[inline(always)]
    pub fn bound<S: Token>(&mut self, lanes: Lanes<S>, impulse: Wide<S>, step: f32) -> Wide<S> {
        if N == 1 {
            return lanes.min(impulse, lanes.splat(0.0));
        } else if N != 2 || !self.limited {
            return impulse;
        }
        let shape = &self.shape[..];
        let (most, strength) = (lanes.load(&shape[1]) * step, lanes.load(&shape[2]) * step);
        let impulse = lanes.clamp(impulse, -most, most);
        let holds = !impulse.abs().simd_gt(strength);
        let stiffness = lanes.only(holds, lanes.load(&self.stiffness[0]));
        lanes.store(&mut self.stiffness[0], stiffness);
        lanes.only(holds, impulse)
    }
}
