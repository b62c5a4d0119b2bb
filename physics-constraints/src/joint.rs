//! Joints between two rigid bodies as they are stored between steps: where joints and the solvers meet.

use std::fmt::Debug;

use smallvec::SmallVec;

use crate::batch::JointBlock;
use crate::contact::WORLD;
use crate::lanes::Quad;
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::math::offset;
use physics_core::{BodySet, Point, Pose, Rotation, Simd, Vector};

/// Writes the rows of one kind of joint, for a block of them at once. It is pure and picks its own lanes.
pub trait RowKernel: Debug + Sync {
    /// Fills `block.rows` from the frames and the parameters in `block`. It may update the state among the
    /// parameters, but may be called any number of times at any one pose.
    fn write_rows(&self, simd: Simd, block: &mut JointBlock, clock: Clock);

    /// Whether every row of a layout is one of the second body's turn against the first's.
    fn only_turns(&self, _layout: Layout) -> bool {
        false
    }
}

/// Where in time rows are asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// Since the simulation began, in s.
    pub time: f64,
    /// The length of the world's step in s, which ERP and CFM refer to.
    pub step: f32,
    /// The time that the solve spans in s: the step, or a slice of it.
    pub span: f32,
    /// The length of the solver's substep, in s.
    pub substep: f32,
}

/// Which rows a joint has. Joints share a block only if their layouts are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Layout {
    /// Tells kernels apart. Equal numbers must mean the same kernel.
    pub kind: u16,
    /// For the kernel's own use, such as a bit for each optional row.
    pub variant: u64,
    /// Whether the two anchors are held together rigidly. These three rows need no kernel.
    pub point: bool,
    /// Whether its rows act along the line between the anchors, as a rope's do.
    pub line: bool,
    /// How many rows the kernel writes.
    pub rows: u8,
    /// How many of them, from the first, are rigid and unbounded. They are solved as one with the point.
    pub locked: u8,
    /// How many quads of parameters there are.
    pub parameters: u8,
    /// How many of those, from the first, are state that the kernel updates.
    pub state: u8,
    /// Sweeps in each pass, or 0 for the solver's own number.
    pub iterations: u8,
    /// Whether a load can break it.
    pub breakable: bool,
    /// Whether its two bodies get equal and opposite loads, which those of a gear or a pulley do not.
    pub is_internal: bool,
    /// Whether any row is a rotor.
    pub has_rotors: bool,
}

impl Layout {
    /// How many quads of [`JointConstraint::warm_start`] it needs.
    #[inline]
    pub fn warm_start(&self) -> usize {
        2 * usize::from(self.point) + usize::from(self.rows).div_ceil(2) + usize::from(self.keeps_play_apart())
    }

    /// Whether it keeps play in a last quad of its own. A point has room for it.
    #[inline]
    pub(crate) fn keeps_play_apart(&self) -> bool {
        !self.point && (self.line || self.locked > 0)
    }

    /// All its rows, the point's included.
    #[inline]
    pub fn total_rows(&self) -> u32 {
        3 * u32::from(self.point) + u32::from(self.rows)
    }
}

/// One end of a joint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    /// The body's index, or [`WORLD`](crate::contact::WORLD).
    pub body: u32,
    /// From the body's origin, in its axes and in m.
    pub anchor: Point,
    /// From the joint's axes to the body's.
    pub rotation: Rotation,
}

/// A joint between two rigid bodies.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub struct JointConstraint {
    /// The two ends.
    #[keep(derived)]
    pub frames: [Frame; 2],
    /// Which rows it has.
    #[keep(derived)]
    pub layout: Layout,
    /// What writes them, if there are any besides the point's.
    #[keep(derived)]
    pub kernel: Option<&'static dyn RowKernel>,
    /// For the kernel: `layout.parameters` quads.
    #[keep(derived)]
    pub parameters: Vec<Quad>,
    /// The force in N and the torque in N m that break it.
    #[keep(derived)]
    pub strength: [f32; 2],
    /// Whether the solve has found it overloaded, and left it out.
    #[keep(scratch)]
    pub has_given_way: bool,
    /// Each row's force and curvature at the end of the last step, and its play: `layout.warm_start()` quads, zero at first.
    pub warm_start: SmallVec<[Quad; 2]>,
    /// On the second body, averaged over the last step, in N.
    pub force: Vector,
    /// On the second body about its anchor, averaged over the last step, in N m.
    pub torque: Vector,
}

impl JointConstraint {
    /// Applies its force and torque to its bodies for this step, as an outside load.
    pub fn pass_on_load(&self, bodies: &mut BodySet) {
        let [first, second] = &self.frames;
        let pose = if second.body == WORLD { Pose::default() } else { bodies[second.body].pose() };
        let anchor = pose.position + pose.rotation.cast::<f64>() * second.anchor.coords;
        for (body, sign) in [(first.body, -1.0), (second.body, 1.0)] {
            if body != WORLD && self.layout.is_internal {
                let torque = self.torque + offset(bodies[body].centre_of_mass(), anchor).cross(&self.force);
                bodies[body].bear(self.force * sign, torque * sign, false);
            }
        }
    }

    /// A force and a torque as a multiple of its strength.
    #[inline]
    pub fn overload(&self, [force, torque]: [Vector; 2]) -> f32 {
        (force.norm() / self.strength[0]).max(torque.norm() / self.strength[1]).clamp(0.0, 1e30)
    }
}

/// One joint of a step, with all that islands and colours need to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JointLink {
    /// The bodies' indices.
    pub bodies: [u32; 2],
    /// Which joint constraint.
    pub constraint: u32,
    /// Which rows it has.
    pub layout: Layout,
}

impl JointLink {
    /// The link to the constraint at `index`.
    #[inline]
    pub fn new(index: u32, constraint: &JointConstraint) -> Self {
        Self {
            bodies: [constraint.frames[0].body, constraint.frames[1].body],
            constraint: index,
            layout: constraint.layout,
        }
    }
}
