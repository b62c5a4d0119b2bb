//! Constraints as plain rows.

use physics_core::Softness;
use physics_core::internal::Coefficients;
use physics_core::nalgebra::Vector6;
use smallvec::SmallVec;

use crate::Problem;

/// One body's part in a [`Row`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Term {
    /// The body's number in the [`Problem`].
    pub body: usize,
    /// Dotted with the body's velocity and spin, it gives the body's part of the row's speed.
    pub jacobian: Vector6<f32>,
}

/// Which impulses a [`Row`] may have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Limit {
    /// From the first to the second, in N s. They may be infinite.
    Between(f32, f32),
    /// The rows of one `disc` in a constraint share a budget: their impulses, each over its `coefficient`, make
    /// a vector no longer than the sum of the constraint's [`Between`](Self::Between) rows.
    #[non_exhaustive]
    Friction {
        /// 0 for sliding, 1 for rolling and 2 for spinning.
        disc: u8,
        /// Coulomb's coefficient, or a lever in m.
        coefficient: f32,
    },
}

/// One scalar condition on the velocities of some bodies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// How far the row is from being met, in m or rad. For a contact point it is the gap.
    pub error: f32,
    /// The speed that the row should have while its error stays as it is.
    pub target_speed: f32,
    /// Which impulses it may have.
    pub limit: Limit,
    /// Over one substep, in N s or N m s.
    pub impulse: f32,
    pub(super) terms: SmallVec<[Term; 2]>,
    pub(super) coefficients: Coefficients,
}

/// The rows of one contact patch, joint or soft element.
#[derive(Clone, Debug)]
pub struct Constraint {
    pub(super) rows: Vec<Row>,
    pub(super) source: Source,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Patch { block: usize, lane: usize },
    Joint { block: usize, lane: usize },
    Sparse { block: usize },
    Element { kind: usize, block: usize, lane: usize },
    Link { block: usize, lane: usize },
}

impl Row {
    /// The bodies that it acts on.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// How it yields over a substep of this many seconds, as ODE's ERP and CFM: the row asks that
    /// `speed − target_speed + erp · error / substep + cfm · impulse / substep` be zero.
    /// `None` for a rigid row, whose error the solver takes out as it sees fit. Friction and motors have two zeros.
    pub fn erp_and_cfm(&self, substep: f32) -> Option<(f32, f32)> {
        let Coefficients { stiffness, damping, compliance } = self.coefficients;
        let whole = stiffness * substep + damping;
        (damping + compliance > 0.0).then(|| (stiffness * substep / whole, compliance / whole))
    }

    /// Its spring, if it has one of finite stiffness.
    pub fn softness(&self) -> Option<Softness> {
        let Coefficients { stiffness, damping, compliance } = self.coefficients;
        (compliance > 0.0).then(|| Softness::spring(stiffness / compliance, damping / compliance))
    }

    /// The Jacobian times the velocities.
    pub fn speed(&self, problem: &Problem<'_>) -> f32 {
        self.terms.iter().map(|term| term.jacobian.dot(&problem.velocity(term.body))).sum()
    }

    /// The change of its speed from a unit impulse.
    pub fn inverse_mass(&self, problem: &Problem<'_>) -> f32 {
        self.terms.iter().map(|term| term.jacobian.dot(&problem.response(term.body, &term.jacobian))).sum()
    }

    /// Pushes its bodies with `impulse`.
    pub fn push(&self, problem: &mut Problem<'_>, impulse: f32) {
        self.terms.iter().for_each(|term| problem.push(term.body, &(term.jacobian * impulse)));
    }
}

impl Constraint {
    /// Its rows. Those of a contact are its points, and then its friction.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Its rows, for setting their impulses.
    pub fn rows_mut(&mut self) -> &mut [Row] {
        &mut self.rows
    }

    /// Brings all its impulses within their limits.
    pub fn project(&mut self) {
        let (mut load, mut squares) = (0.0, [0.0f32; 4]);
        for row in &mut self.rows {
            match row.limit {
                Limit::Between(low, high) => {
                    row.impulse = row.impulse.max(low).min(high);
                    load += row.impulse;
                }
                Limit::Friction { disc, coefficient } if coefficient > 0.0 => {
                    squares[usize::from(disc) % 4] += (row.impulse / coefficient).powi(2);
                }
                Limit::Friction { .. } => row.impulse = 0.0,
            }
        }
        for row in &mut self.rows {
            if let Limit::Friction { disc, .. } = row.limit {
                let length = squares[usize::from(disc) % 4].sqrt();
                row.impulse *= if length > load { load / length } else { 1.0 };
            }
        }
    }
}
