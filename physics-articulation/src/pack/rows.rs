//! Constraints as whitened rows, and those of them that act on the joints' own coordinates.
//!
//! A row's speed is `J v + g · u`, where `v` are the old velocities and `u` is the step's whitened change. An impulse `λ`
//! adds `g λ` to `u`, so the row's inverse effective mass is `K = g · g`.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::curvature::polynomial;
use super::drives::Spring;
use crate::plan::{JointRow, Law, Plan};

/// A gap that stands for no stop at all, in m.
pub(super) const OPEN: f32 = 1e15;
/// A stop comes into play if this many steps at the estimated speed would leave a gap under so many m or rad.
pub(super) const FORESIGHT: f32 = 1.5;
pub(super) const NEARLY: f32 = 1e-4;

/// Where a constraint's dofs and entries lie in the shared lists.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub dofs: usize,
    pub entries: usize,
    pub len: usize,
}

/// With `t = keep · λ − mass · g · u`, its next impulse is `max(t + pulls₀, 0) + min(t + pulls₁, 0)`, within the bounds.
/// So it is zero while the speed lies between two stops, and equal pulls make a spring or an equality.
#[derive(Clone, Copy)]
pub(super) struct Row<S: Token> {
    pub span: Span,
    pub is_active: Mask<S>,
    pub impulse: Wide<S>,
    /// The impulse's change in the last sweep, and the conjugate direction.
    pub delta: Wide<S>,
    pub search: Wide<S>,
    pub inverse_mass: Wide<S>,
    pub mass: Wide<S>,
    pub keep: Wide<S>,
    pub pulls: [Wide<S>; 2],
    pub bounds: [Wide<S>; 2],
    pub old_speed: Wide<S>,
    /// To its lower stop and its upper one, if it has stops.
    pub gaps: Option<[Wide<S>; 2]>,
}

/// Three rows that are solved together.
#[derive(Clone, Copy)]
pub(super) struct Block<S: Token> {
    pub span: Span,
    pub kind: BlockKind,
    pub is_active: Mask<S>,
    pub impulse: V3<S>,
    pub delta: V3<S>,
    pub search: V3<S>,
    pub inverse_mass: Sym3<S>,
    pub mass: Sym3<S>,
    /// The effective mass of the first row alone, and the least of any direction across it.
    pub split_masses: [Wide<S>; 2],
    /// Along the first row, and across it.
    pub frictions: [Wide<S>; 2],
    /// The old speeds, less what they are allowed to be.
    pub bias: V3<S>,
    /// The part of the first bias that lets a contact's gap close, in m/s.
    pub allowance: Wide<S>,
    pub gaps: V3<S>,
    pub axes: [V3<S>; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BlockKind {
    /// An equality.
    Lock,
    /// A contact's normal, and its sliding friction.
    Cone,
    /// The friction against spinning and rolling of the cone before it.
    Twist,
}

pub(super) struct Constraints<S: Token> {
    pub rows: Vec<Row<S>>,
    pub blocks: Vec<Block<S>>,
    /// By the plan's rows: its place among the rows, once some lane needs it.
    pub places: Vec<Option<usize>>,
    /// The order of a sweep. It is the plan's, whichever lane needed a row first.
    pub row_order: Vec<usize>,
    pub block_order: Vec<usize>,
    pub dofs: Vec<usize>,
    pub entries: Vec<Wide<S>>,
    /// By dof: the Jacobian of the constraint that is being built, and the solver's scratch.
    pub jacobian: Vec<[Wide<S>; 3]>,
    pub before: Vec<Wide<S>>,
    pub search: Vec<Wide<S>>,
}

impl<S: Token> Constraints<S> {
    pub fn new(lanes: Lanes<S>, plan: &Plan) -> Self {
        let zeros = vec![lanes.splat(0.0); plan.dofs.len()];
        Self {
            rows: Vec::with_capacity(plan.rows.len()),
            blocks: Vec::new(),
            places: vec![None; plan.rows.len()],
            row_order: Vec::new(),
            block_order: Vec::new(),
            dofs: Vec::new(),
            entries: Vec::new(),
            jacobian: vec![lanes.zeros().0; plan.dofs.len()],
            before: zeros.clone(),
            search: zeros,
        }
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.blocks.clear();
        self.places.fill(None);
        self.dofs.clear();
        self.entries.clear();
    }
}

/// The dofs and entries of `N` rows.
#[derive(Clone, Copy)]
pub(super) struct Sparse<'a, S: Token, const N: usize>(&'a [usize], &'a [[Wide<S>; N]]);

impl<'a, S: Token, const N: usize> Sparse<'a, S, N> {
    #[inline(always)]
    pub fn new(span: Span, dofs: &'a [usize], entries: &'a [Wide<S>]) -> Self {
        Self(&dofs[span.dofs..][..span.len], entries[span.entries..][..N * span.len].as_chunks().0)
    }

    /// `g · u`.
    #[inline(always)]
    pub fn dot(self, lanes: Lanes<S>, change: &[Wide<S>]) -> [Wide<S>; N] {
        let mut sums = [lanes.splat(0.0); N];
        for (&dof, entry) in self.0.iter().zip(self.1) {
            for row in 0..N {
                sums[row] += entry[row] * change[dof];
            }
        }
        sums
    }

    /// `u += g λ`.
    #[inline(always)]
    pub fn push(self, change: &mut [Wide<S>], impulse: [Wide<S>; N]) {
        for (&dof, entry) in self.0.iter().zip(self.1) {
            let mut sum = entry[0] * impulse[0];
            for row in 1..N {
                sum += entry[row] * impulse[row];
            }
            change[dof] += sum;
        }
    }

    #[inline(always)]
    pub fn entries(self) -> &'a [[Wide<S>; N]] {
        self.1
    }
}

/// Whether a stop with this gap, which opens at this speed, comes into play.
#[inline(always)]
pub(super) fn is_reached<S: Token>(lanes: Lanes<S>, step: f32, gap: Wide<S>, speed: Wide<S>) -> Mask<S> {
    lanes.min(gap, gap + speed * (FORESIGHT * step)).simd_lt(lanes.splat(NEARLY))
}

/// Returns a bit for each lane that was not active yet.
#[inline(always)]
pub(super) fn activate<S: Token>(is_active: &mut Mask<S>, is_wanted: Mask<S>) -> u64 {
    let gained = is_wanted & !*is_active;
    *is_active |= is_wanted;
    gained.to_bitmask()
}

impl<S: Token> Row<S> {
    /// Lets the gaps close within the step, and no more.
    #[inline(always)]
    pub fn stop_at(&mut self, lanes: Lanes<S>, step: f32, gaps: [Wide<S>; 2]) {
        let (zero, rate) = (lanes.splat(0.0), 1.0 / step);
        let speeds = [lanes.max(gaps[0], zero) * -rate, lanes.max(gaps[1], zero) * rate];
        self.pulls = [(speeds[0] - self.old_speed) * self.mass, (speeds[1] - self.old_speed) * self.mass];
        self.gaps = Some(gaps);
    }

    /// Of an equality: adds to the speed that it is to cancel.
    #[inline(always)]
    pub fn bend_by(&mut self, speed: Wide<S>) {
        self.old_speed += speed;
        self.pulls = [-self.old_speed * self.mass; 2];
    }

    #[inline(always)]
    fn soften(&mut self, lanes: Lanes<S>, step: f32, spring: &Spring<S>) {
        let [impulse, weight] = spring.implicit(lanes, step, self.mass, self.old_speed);
        let leak = lanes.splat(1.0) / (weight * self.inverse_mass + 1.0);
        (self.mass, self.keep, self.pulls) = (weight * leak, weight * self.inverse_mass * leak, [impulse * leak; 2]);
    }
}

impl<S: Token> Pack<'_, S> {
    /// Whitens the first `N` rows of the Jacobian, over the dofs that were listed from `first` on. Returns their old speeds.
    #[inline(always)]
    pub(super) fn whiten_rows<const N: usize>(&mut self, first: usize) -> (Span, [Wide<S>; N]) {
        let Constraints { dofs, entries, jacobian, .. } = &mut self.constraints;
        let (support, mut speeds) = (&dofs[first..], [self.lanes.splat(0.0); N]);
        let span = Span { dofs: first, entries: entries.len(), len: support.len() };
        for &dof in support {
            for row in 0..N {
                speeds[row] += jacobian[dof][row] * self.velocities[dof];
            }
        }
        for &dof in support {
            let (own, lower) = (jacobian[dof], &self.lower[self.plan.dofs[dof].ancestors.clone()]);
            for (&above, &entry) in self.plan.ancestors_of(dof).iter().zip(lower) {
                for row in 0..N {
                    jacobian[above][row] -= entry * own[row];
                }
            }
            for row in 0..N {
                entries.push(own[row] * self.scales[dof]);
            }
        }
        (span, speeds)
    }

    /// Makes a row of the Jacobian that holds its speed at zero, and warm starts it. `least` is added to its `K`.
    #[inline(always)]
    pub(super) fn new_row(&mut self, first: usize, least: Wide<S>, force: Wide<S>) -> Row<S> {
        let (lanes, zero, impulse) = (self.lanes, self.lanes.splat(0.0), force * self.step);
        let (span, [old_speed]) = self.whiten_rows(first);
        let sparse = Sparse::<S, 1>::new(span, &self.constraints.dofs, &self.constraints.entries);
        let mut inverse_mass = least;
        for &[entry] in sparse.entries() {
            inverse_mass += entry * entry;
        }
        sparse.push(&mut self.change, [impulse]);
        let mass = lanes.splat(1.0) / inverse_mass;
        Row {
            span,
            is_active: zero.simd_lt(zero),
            impulse,
            delta: zero,
            search: zero,
            inverse_mass,
            mass,
            keep: lanes.splat(1.0),
            pulls: [-old_speed * mass; 2],
            bounds: [lanes.splat(f32::MIN), lanes.splat(f32::MAX)],
            old_speed,
            gaps: None,
        }
    }

    /// Brings into play what the estimated velocities reach, and orders the sweep. Returns the lanes that gain a row.
    pub(super) fn activate(&mut self) -> u64 {
        self.collide_deferred();
        self.constraints.row_order.clear();
        self.constraints.block_order.clear();
        self.constraints.block_order.extend(0..self.plan.locks.len());
        self.activate_contacts() | self.activate_joint_rows()
    }

    /// Limits come into play as the estimated velocities reach them. The plan's other rows always act.
    #[inline(never)]
    fn activate_joint_rows(&mut self) -> u64 {
        stage!(self, {
            let mut gained = 0;
            let (lanes, plan, live) = (self.lanes, self.plan, self.live_mask());
            for (index, own) in plan.rows.iter().enumerate() {
                let mut is_wanted = live;
                if let Law::Limit([low, high]) = own.law {
                    let [length, speed] = self.length(&own.terms, &self.estimate);
                    is_wanted &= is_reached(lanes, self.step, length - low, speed)
                        | is_reached(lanes, self.step, -length + high, -speed)
                        | !self.row_forces[index].simd_eq(lanes.splat(0.0));
                }
                if self.constraints.places[index].is_none() && is_wanted.any_true() {
                    self.add_joint_row(index, own);
                }
                if let Some(place) = self.constraints.places[index] {
                    gained |= activate::<S>(&mut self.constraints.rows[place].is_active, is_wanted);
                    self.constraints.row_order.push(place);
                }
            }
            gained
        })
    }

    #[inline(always)]
    fn add_joint_row(&mut self, index: usize, own: &JointRow) {
        let (lanes, step, zero) = (self.lanes, self.step, self.lanes.splat(0.0));
        let (first, [length, _]) = (self.constraints.dofs.len(), self.length(&own.terms, &self.velocities));
        self.constraints.dofs.extend_from_slice(&own.support);
        for &dof in &own.support {
            self.constraints.jacobian[dof][0] = zero;
        }
        for term in &own.terms {
            self.constraints.jacobian[term.dof][0] += lanes.splat(term.weight);
        }
        let mut error = zero;
        if let Law::Follow { leader, rests, coefficients } = &own.law {
            let [value, slope, _] =
                polynomial(lanes, coefficients, self.length(leader, &self.velocities)[0] - rests[1]);
            for term in leader {
                self.constraints.jacobian[term.dof][0] -= slope * term.weight;
            }
            error = length - rests[0] - value;
        }
        let mut row = self.new_row(first, lanes.splat(1e-15), self.row_forces[index]);
        match own.law {
            Law::Limit([low, high]) => row.stop_at(lanes, step, [length - low, -length + high]),
            Law::Follow { .. } => {
                row.gaps = Some([error, -error]);
                row.bend_by(self.bends[index]);
            }
            Law::Friction(force) => row.bounds = [lanes.splat(-force * step), lanes.splat(force * step)],
            Law::Drive(range) => {
                row.soften(lanes, step, &self.row_springs[index]);
                if let Some([low, high]) = range {
                    row.bounds = [lanes.splat(low * step), lanes.splat(high * step)];
                }
            }
            Law::Spring { stiffness, damping, rest: [low, high] } => {
                let stretch = length - lanes.clamp(length, lanes.splat(low), lanes.splat(high));
                let is_slack = length.simd_gt(lanes.splat(low)) & length.simd_lt(lanes.splat(high));
                let stiffness = lanes.only(!is_slack, lanes.splat(stiffness));
                row.soften(
                    lanes,
                    step,
                    &Spring { force: -stretch * stiffness, stiffness, damping: lanes.splat(damping) },
                );
            }
        }
        self.constraints.places[index] = Some(self.constraints.rows.len());
        self.constraints.rows.push(row);
    }
}
