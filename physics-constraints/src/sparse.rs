//! Joints over any number of bodies, as they are stored between steps.

use std::fmt::Debug;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::Rows;
use crate::joint::{JointConstraint, JointLink};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{Softness, Vector};

/// Gives one joint's rows. It is pure.
pub trait RowSource: Debug + Send + Sync {
    /// Adds the rows at the poses in `rows`.
    fn write_rows(&self, rows: &mut Rows<'_>);
}

/// A joint over any number of rigid bodies.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub struct SparseJoint {
    /// The bodies' indices.
    #[keep(derived)]
    pub bodies: SmallVec<[u32; 4]>,
    /// What writes the rows, unless the place is unused.
    #[keep(derived)]
    pub source: Option<Arc<dyn RowSource>>,
    /// How the rows that are rigid and unbounded yield.
    #[keep(derived)]
    pub softness: Option<Softness>,
    /// Sweeps in each pass, or 0 for the solver's own number.
    #[keep(derived)]
    pub iterations: u8,
    /// What the source keeps from one call to the next.
    pub state: Vec<f64>,
    /// Each row's force and curvature at the end of the last step.
    #[keep(cache)]
    pub warm_start: Vec<[f32; 2]>,
    /// The force on the last body and the torque about its centre of mass, averaged over the last step.
    #[keep(cache)]
    pub load: [Vector; 2],
}

/// The joints of a step. Each that is linked must have an awake dynamic body, and no sleeping one.
#[derive(Default)]
pub struct Linked<'a> {
    /// Every joint between two bodies.
    pub joint_constraints: &'a mut [JointConstraint],
    /// Those to solve.
    pub links: &'a [JointLink],
    /// Every other joint.
    pub sparse: &'a mut [SparseJoint],
    /// The indices of those to solve.
    pub sparse_links: &'a [u32],
}
